"""Bad input gets one clear line, perhaps a hint, and exit 2."""

import os
import subprocess
import sys

import pytest

import commitlens
from fixtures.sample import MAIL

COMMAND = [sys.executable, "-m", "commitlens"]


def refusal(result):
    error, *rest = result.err.splitlines()
    assert (result.code, result.out) == (2, "")
    assert error.startswith("error: ")
    assert [line[:5] for line in rest] in ([], ["hint:"])
    assert "a bug in commitlens" not in result.err
    return error


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"\x89PNG\0\0", "binary"), (b"Dear diary\n", "no commit notification")],
)
@pytest.mark.parametrize("command", [["parse"], ["show", "abcdef0", "--mail"], ["ingest"]])
def test_a_file_without_mail(cli, save, command, content, cause):
    assert cause in refusal(cli(*command, save(content)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "abcdef0", "--mail", MAIL], "no commit abcdef0 in the mail"),
        (["show", "abcdef0"], "no mail and no clone"),
        (["show", "HEAD", "--mail", MAIL], "not a commit id"),
        (["show", "abcdef0", "--mail", "nowhere"], "no such file"),
        (["show", "--repo", "nowhere"], "not a git repository"),
        (["show", "--format", "yaml"], "--format"),
        (["show", "--submodule-repo", "lib"], "PATH=DIR"),
        (["show", "abcdef0", "--mail", MAIL, "--project", "other"], "no repository 'other'"),
        (["shwo"], "shwo"),
        (["changelog", "a..b"], "needs a clone"),
        (["changelog"], "needs mail"),
        (["verify", "--mail", MAIL], "needs a clone"),
        (["verify", "--fail-on", "typo"], "unknown rule 'typo'"),
        (["log", "--since", "01/02/2024"], "not a date"),
    ],
)
def test_a_job_that_cannot_be_done(cli, arguments, cause):
    assert cause in refusal(cli(*arguments))


def test_revisions(cli, repo):
    assert "no commits yet" in refusal(cli("show", "--repo", repo))
    repo.commit("Start")
    assert "unknown revision 'nope'" in refusal(cli("changelog", "nope..HEAD", "--repo", repo))


def test_an_id_that_two_commits_of_the_clone_share(cli, repo):
    commits = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.org> {n} +0000\ndata 0\n\n"
        for n in range(900)
    )
    repo.git("fast-import", "--quiet", input=commits.encode())
    prefixes = [id[:4] for id in repo.git("rev-list", "main").split()]
    shared = next(prefix for prefix in prefixes if prefixes.count(prefix) > 1)
    assert "ambiguous" in refusal(cli("show", shared, "--repo", repo))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("areas = [", "settings.toml"),
        ("aeras = {}", "unknown setting 'aeras'"),
        ("mail = 3", "'mail' must be a string"),
        ("[roles]\nmagic = ['x']", "unknown setting 'roles.magic'"),
        ("[[kinds]]\nkind = 'fix'\nsubject = '('", "no regular expression"),
        ("[submodules]\nfail-on = ['rewnd']", "unknown rule 'rewnd'"),
        ("project = 'caf\xe9'".encode("latin1"), "not UTF-8"),
    ],
)
def test_broken_settings(cli, save, settings, cause):
    assert cause in refusal(cli("parse", MAIL, "--config", save(settings, "settings.toml")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(save, encoding):
    settings = save('[areas]\r\n"phare é" = ["src/"]\r\n'.encode(encoding))
    commits = [c for notice in commitlens.parse(MAIL, config=settings) for c in notice.commits]
    assert "phare é" in commits[0].areas


def test_without_git(sample):
    def show(*options):
        arguments = [*COMMAND, "show", sample.ids["fix"], "--mail", MAIL, *options]
        return subprocess.run(
            arguments, env=os.environ | {"PATH": ""}, capture_output=True, text=True
        )

    needing, alone = show("--repo", sample.repo), show("--no-repo")
    assert needing.returncode == 2
    assert needing.stderr.startswith("error: git is not installed")
    assert (alone.returncode, alone.stderr) == (0, "")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "parse", MAIL], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_version_help_and_completion(cli):
    assert cli("--version").out == f"commitlens {commitlens.__version__}\n"
    assert "--stat" in cli("show", "-h").out
    asking = {
        "_COMMITLENS_COMPLETE": "complete_bash",
        "COMP_WORDS": "commitlens su",
        "COMP_CWORD": "1",
    }
    done = subprocess.run(COMMAND, env=os.environ | asking, capture_output=True, text=True)
    assert done.stdout.split() == ["submodules"]
