"""A change does not set the rules by which it is judged."""

import pytest

from tests.submodules.world import GATE, PATH, TRAILER, Lens, codes, entry, messages, moves

ALLOW = f'[submodules]\nallow = ["{PATH}"]\n'
STRICT = '[submodules]\nfail-on = ["rewind"]\n'
OFF = ("--fail-on", "off-branch")


def rewind(project, files):
    project.pin(PATH, project.lens.c[0])
    return project.commit("Tidy", files)


@pytest.mark.parametrize(
    "files",
    [
        {".commitlens.toml": ALLOW},
        {"pyproject.toml": ALLOW.replace("[s", "[tool.commitlens.s")},
        {"pyproject.toml": None},
        {".commitlens.toml": "not TOML"},
    ],
)
def test_the_changes_own_settings_do_not_count(project, check, files):
    project.commit("Gate", {"pyproject.toml": STRICT.replace("[s", "[tool.commitlens.s")})
    rewind(project, files)
    result = check("HEAD")
    assert (result.code, codes(result)) == (1, ["rewind"])
    assert "the check uses the base's" in result.err


def test_the_bases_settings_count_as_they_are_now(project, lens, check):
    project.commit("Permit it", {".commitlens.toml": ALLOW})
    project.switch("-b", "topic")
    project.bump(lens.c[0])
    result = check("main..topic", *GATE)
    assert (result.code, result.err) == (0, "")
    project.switch("main")
    project.commit("Forbid it", {".commitlens.toml": None})
    project.switch("topic")
    assert check("main..topic", *GATE).code == 1


def test_the_callers_own_files_are_trusted(project, lens, check):
    rewind(project, {"ours.toml": ALLOW})
    assert check("HEAD", *GATE, "--config", project.path / "ours.toml").code == 0
    (project.path / ".commitlens.toml").write_text(ALLOW)
    assert check("HEAD", *GATE).code == 0


def test_staged_settings_are_the_changes_own(project, lens, check):
    project.write({".commitlens.toml": ALLOW})
    project.pin(PATH, lens.c[0])
    assert check("--staged", *GATE).code == 1


def test_a_mailed_change_that_is_applied_already(project, check, save):
    rewind(project, {".commitlens.toml": ALLOW})
    assert (
        check("--mail", save(project.git("format-patch", "--stdout", "-1") + "\n"), *GATE).code == 1
    )


def test_a_linked_file_is_read_at_the_base(project, check):
    (project.path / ".commitlens.toml").symlink_to("ci/gate.toml")
    project.git("add", ".commitlens.toml")
    project.commit("Gate", {"ci/gate.toml": STRICT})
    rewind(project, {"ci/gate.toml": ALLOW})
    assert codes(check("HEAD")) == ["rewind"]


@pytest.mark.parametrize("pin", ["side", "c"])
def test_another_branch_fails_until_it_is_permitted(project, lens, check, pin):
    project.pin(PATH, lens.side if pin == "side" else lens.c[1])
    project.declare(entry(project.url, branch="side"))
    assert messages(check("HEAD", *OFF)) == ["the change follows side, in place of main"]
    allowed = check("HEAD", *OFF, "--allow", PATH)
    assert (allowed.code, codes(allowed, "allowed")) == (0, ["off-branch"])
    project.git("commit", "-q", "--amend", "-m", "Follow side" + TRAILER)
    assert check("HEAD", *OFF).code == 0


def test_a_permitted_branch_must_still_hold_the_pin(project, lens, check):
    project.declare(entry(project.url, branch="side"))
    result = check("HEAD", *OFF, "--allow", PATH)
    assert messages(result) == [f"{lens.c[2][:7]} is not on branch side"]


def test_naming_the_default_branch_changes_nothing(project, check):
    project.declare(entry(project.url, branch="main"))
    assert check("HEAD", *OFF).code == 0


@pytest.mark.parametrize(("pin", "code"), [(3, 0), (2, 1)])
def test_a_tag_must_be_pinned_exactly(project, lens, check, pin, code):
    project.pin(PATH, lens.c[pin])
    project.declare(entry(project.url, branch="v1.1"))
    assert check("HEAD", *OFF).code == code


def test_another_repository_is_another_branch(project, lens, check, tmp_path, local_remotes):
    fork = lens.clone(tmp_path / "fork", "--bare")
    project.declare(entry(fork.path.as_uri()))
    assert codes(check("HEAD", *OFF, "--fetch", history=None)) == ["off-branch"]


@pytest.mark.parametrize(
    "url",
    ["git@git.example.org:o/lens", "ssh://git@GIT.example.org:22/o/lens.git/", "../lens.git"],
)
def test_a_rewind_behind_a_new_path_and_spelling(project, lens, check, url):
    project.git("remote", "add", "origin", "https://git.example.org/o/project.git")
    project.declare(entry("https://git.example.org/o/lens.git"))
    project.unpin()
    project.pin("ext/glass", lens.c[0])
    project.declare(entry(url, "ext/glass", "glass"))
    assert moves(check("HEAD", *GATE)) == [("rewind", 0, 2)]


def test_fetch_asks_the_remote_and_not_a_stale_checkout(project, check, tmp_path, local_remotes):
    upstream = Lens(tmp_path / "upstream")
    project.declare(entry(upstream.path.as_uri()))
    project.git("clone", "-q", upstream.path, PATH)
    project.bump(upstream.side)
    gate = ("HEAD", "--fail-on", "unpublished", "--fetch")
    assert check(*gate, history=None).code == 0
    upstream.git("branch", "-D", "side")
    assert codes(check(*gate, history=None)) == ["unpublished"]
    upstream.path.rename(tmp_path / "gone")
    assert check(*gate, history=None).json["verdict"] == "could-not-look"


def test_a_bare_clone_has_the_bases_settings_too(project, lens, check, tmp_path):
    project.commit("Gate", {".commitlens.toml": STRICT})
    project.bump(lens.c[0])
    assert codes(check("HEAD", repo=project.clone(tmp_path / "bare", "--bare"))) == ["rewind"]


def test_an_earlier_trailer_permits_no_other_branch(project, lens, check):
    project.bump(lens.c[1], "Go back" + TRAILER)
    project.pin(PATH, lens.side)
    project.declare(entry(project.url, branch="side"))
    assert codes(check(f"{project.start}..HEAD", *OFF)) == ["off-branch"]
