"""The hooks under real pre-commit and `git commit`, with commitlens as it is installed here."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.submodules.world import PATH, TRAILER

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
RECIPES = (Path(__file__).parents[2] / "docs/ci-recipes.md").read_text()
DOCUMENTED = yaml.safe_load(RECIPES.partition("default_install_hook_types:")[2].partition("\n")[0])
FILTERS = [{}, {"files": "^src/"}, {"exclude": r"^(\.|vendor/)"}]


def hooked(project, *arguments):
    """Run git, and return its exit code and whether a hook reported the rewind."""
    done = subprocess.run(
        ["git", *arguments], cwd=project, env=project.environment(), capture_output=True, text=True
    )
    return done.returncode, "rewound by 2 commits" in done.stderr


@pytest.fixture
def commit_with(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(Path.home() / "pre-commit"))

    def install(id, filters=None, **overrides):
        hook = next(hook for hook in HOOKS if hook["id"] == id) | {"language": "system"}
        repos = [{"repo": "local", "hooks": [hook | overrides]}]
        settings = yaml.safe_dump(
            {"repos": repos, "default_install_hook_types": DOCUMENTED, **(filters or {})}
        )
        project.commit("Add a hook", {".pre-commit-config.yaml": settings})
        project.git("submodule", "-q", "update", "--init")
        command = [sys.executable, "-m", "pre_commit", "install"]
        subprocess.run(command, cwd=project, check=True, capture_output=True)

        def commit(pin, message, *options):
            project.git("-C", PATH, "checkout", "-q", pin)
            if not options:
                project.git("add", PATH)
            return hooked(project, "commit", "-qm", message, *options)

        return commit

    return install


@pytest.mark.parametrize("filters", FILTERS[:2])
def test_the_pre_commit_hook_runs_for_a_gitlink_alone(lens, commit_with, filters):
    commit = commit_with("submodules", filters)
    # Git names the hook's index by a relative path, or with -a gives it one of its own.
    assert commit(lens.c[0], "Tidy", "-a") == (1, True)
    assert commit(lens.c[0], "Tidy") == (1, True)
    assert commit(lens.c[3], "Update lens") == (0, False)


@pytest.mark.parametrize("filters", FILTERS)
@pytest.mark.parametrize("args", [[], ["--fail-on", "unmentioned", "--message-file"]])
def test_the_commit_msg_hook_heeds_the_trailer(lens, commit_with, filters, args):
    commit = commit_with("submodules-message", filters, args=args)
    assert commit(lens.c[0], "Tidy") == (1, True)
    assert commit(lens.c[0], "Go back" + TRAILER) == (0, False)


def test_a_merge_is_judged_by_its_own_message(project, lens, commit_with):
    project.switch("-b", "topic")
    project.bump(lens.c[0])
    project.switch("main")
    commit_with("submodules-message", {"files": "^src/"})
    project.commit("An earlier permission" + TRAILER)
    assert hooked(project, "merge", "-m", "Merge", "topic") == (1, True)
    assert hooked(project, "commit", "-m", "Merge" + TRAILER) == (0, False)
    project.git("reset", "-q", "--hard", "HEAD~")
    project.commit("No permission")
    assert hooked(project, "merge", "-m", "Merge" + TRAILER, "topic") == (0, False)


@pytest.mark.parametrize("hook", ["submodules", "submodules-message"])
def test_a_merge_that_keeps_our_side_is_caught(project, lens, commit_with, hook):
    project.bump(lens.c[0], "Go back" + TRAILER)
    commit_with(hook)
    project.switch("-b", "topic")
    project.bump(lens.c[2], "Catch up" + TRAILER)
    project.switch("main")
    project.commit("Elsewhere")
    assert hooked(project, "merge", "-s", "ours", "-m", "Merge", "topic") == (1, True)
