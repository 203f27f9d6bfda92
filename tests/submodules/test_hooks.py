"""The hooks under real pre-commit and `git commit`, with commitlens as it is installed here."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.submodules.world import PATH, TRAILER

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


@pytest.fixture
def commit_with(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(Path.home() / "pre-commit"))

    def install(id):
        hook = next(hook for hook in HOOKS if hook["id"] == id) | {"language": "system"}
        settings = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
        project.commit("Add a hook", {".pre-commit-config.yaml": settings})
        project.git("submodule", "-q", "update", "--init")
        command = [sys.executable, "-m", "pre_commit", "install", "-t", *hook["stages"]]
        subprocess.run(command, cwd=project, check=True, capture_output=True)

        def commit(pin, message, *options):
            project.git("-C", PATH, "checkout", "-q", pin)
            if not options:
                project.git("add", PATH)
            command = ["git", "commit", "-qm", message, *options]
            done = subprocess.run(
                command, cwd=project, env=project.environment(), capture_output=True, text=True
            )
            return done.returncode, "rewound by 2 commits" in done.stderr

        return commit

    return install


def test_the_pre_commit_hook_runs_for_a_gitlink_alone(lens, commit_with):
    commit = commit_with("submodules")
    # Git names the hook's index by a relative path, or with -a gives it one of its own.
    assert commit(lens.c[0], "Tidy", "-a") == (1, True)
    assert commit(lens.c[0], "Tidy") == (1, True)
    assert commit(lens.c[3], "Update lens") == (0, False)


def test_the_commit_msg_hook_heeds_the_trailer(lens, commit_with):
    commit = commit_with("submodules-message")
    assert commit(lens.c[0], "Tidy") == (1, True)
    assert commit(lens.c[0], "Go back" + TRAILER) == (0, False)
