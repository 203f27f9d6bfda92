"""Each rule failing, passing and left open; what permits a rewind; and the way back."""

import subprocess

import pytest

from commitlens.pins.rules import RULES
from fixtures.repo import Repo
from tests.submodules.world import (
    GATE,
    PATH,
    TRAILER,
    Lens,
    codes,
    entry,
    messages,
    only,
)

EVERY_RULE = ("--fail-on", ",".join(RULES))
REMOTE = ("--fail-on", "unpublished,off-branch")


def add(project, lens):
    project.pin("vendor/*", lens.c[3])
    project.declare(entry(project.url, branch="main") + entry("../b", "vendor/*", "b"), "Add b")


def remove(project, lens):
    project.unpin()
    project.commit("Drop lens", {".gitmodules": None})


def move(project, lens):
    project.unpin()
    project.pin("my lib's/glass", lens.c[0])
    project.declare(entry(project.url, "my lib's/glass", "glass"), "Move lens")


CHANGES = {
    "forward": (lambda p, lens: p.bump(lens.c[3], "Update lens"), []),
    "rewind": (lambda p, lens: p.bump(lens.c[0], "Update lens"), ["rewind", "dropped"]),
    "diverged": (
        lambda p, lens: p.bump(lens.side, "Update lens"),
        ["diverged", "dropped", "off-branch"],
    ),
    "stray": (lambda p, lens: p.bump(lens.stray, "Update lens"), ["unpublished", "off-branch"]),
    "silent": (lambda p, lens: p.bump(lens.c[3], "Fix the lenses"), ["unmentioned"]),
    "branch": (lambda p, lens: p.declare(entry(p.url, branch="side"), "lens"), ["off-branch"]),
    "added": (add, ["added"]),
    "removed": (remove, ["removed"]),
    "moved": (move, ["rewind", "dropped"]),
    "url": (lambda p, lens: p.declare(entry("../b"), "lens"), ["url-changed", "undecided"]),
    "no entry": (lambda p, lens: p.declare("", "lens"), ["url-changed", "undecided"]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_breaks_just_its_rules_and_can_be_restored(project, lens, check, name):
    project.declare(entry("../lens.git", branch="main"))
    project.url = "../lens.git"
    entries = sorted(project.git("config", "-f", ".gitmodules", "--list").split("\n"))
    change, broken = CHANGES[name]
    change(project, lens)
    result = check("HEAD", *EVERY_RULE)
    assert (result.code, codes(result)) == (1, ["any", *broken])

    subprocess.run(only(result)["restore"], shell=True, cwd=project, check=True)
    project.commit("Restore")
    assert project.git("diff", "--name-only", "HEAD~2", "HEAD", "--", ":!.gitmodules") == ""
    assert sorted(project.git("config", "--blob", "HEAD:.gitmodules", "-l").split("\n")) == entries


def test_without_rules_it_only_reports(project, lens, check):
    project.bump(lens.side)
    result = check("HEAD")
    assert (result.code, codes(result), only(result)["restore"]) == (0, [], None)
    assert codes(result, "notes") == ["off-branch", "unmentioned"]


def test_no_change_breaks_no_rule(project, check):
    project.declare("# Our submodules\n" + entry(project.url) + entry("../x", "no/gitlink", "x"))
    result = check("HEAD", *EVERY_RULE)
    assert (result.code, result.json["changes"]) == (0, [])


@pytest.mark.parametrize("rule", ["rewind", "diverged", "unpublished", "off-branch"])
def test_without_history_a_rule_fails_and_says_what_would_decide_it(project, lens, check, rule):
    project.bump(lens.c[3])
    result = check("HEAD", "--fail-on", rule, history=None)
    assert (result.code, only(result)["change"], codes(result)) == (1, "unknown", ["undecided"])
    assert messages(result)[0].startswith(f"cannot decide {rule}: ")
    assert "--fetch" in messages(result)[0]


def test_unmentioned_is_open_without_a_message(project, lens, check):
    project.pin(PATH, lens.c[3])
    assert messages(check("--staged", "--fail-on", "unmentioned")) == [
        "cannot decide unmentioned: there is no message yet;"
        " use a commit-msg hook with --message-file"
    ]


def test_a_malformed_gitmodules_leaves_the_url_open(project, check):
    project.declare(entry("../elsewhere") + "[oops\n")
    result = check("HEAD", "--fail-on", "url-changed")
    assert (result.code, len(result.json["unseen"])) == (1, 1)
    result = check("HEAD", *GATE)
    assert result.code == 0
    assert "cannot tell whether a URL or branch changed" in result.err


@pytest.mark.parametrize(
    ("path", "message", "named"),
    [
        ("3rdparty/mkl-dnn", "Upgrade MKLDNN", True),
        ("3rdparty/tvm", "[TVM] sync", True),
        ("3rdparty/cub", "Fix cublas", False),
        ("_", "Fix, things", False),
    ],
)
def test_what_counts_as_naming_it(project, lens, check, path, message, named):
    project.pin(path, lens.c[0])
    project.commit(message)
    assert check("HEAD", "--fail-on", "unmentioned").code == (not named)


@pytest.mark.parametrize(
    ("trailer", "code"),
    [
        (TRAILER, 0),
        (f"\n\nallow-submodule-rewind: other, ./{PATH}/\r\n", 0),
        ("\n\nAllow-Submodule-Rewind: vendor", 1),
        (f"\n\nAllow-Submodule-Rewind: other because {PATH} needs it", 1),
        (f"\n\nDo not add Allow-Submodule-Rewind: {PATH}", 1),
    ],
)
def test_a_trailer_permits_the_rewind_that_it_names(project, lens, check, trailer, code):
    project.bump(lens.c[0], "Go back" + trailer)
    result = check("HEAD", *GATE)
    assert (result.code, codes(result, "problems" if code else "allowed")) == (code, ["rewind"])


def test_a_trailer_permits_nothing_else_and_is_spent_once_merged(project, lens, check):
    project.bump(lens.side, "Go aside" + TRAILER)
    assert codes(check("HEAD", *EVERY_RULE)) == ["any", "off-branch"]
    project.bump(lens.c[0])
    assert codes(check("HEAD~..HEAD", *GATE)) == ["rewind"]


def test_allow_goes_by_path_since_the_commit_chooses_the_name(project, lens, check):
    project.pin(PATH, lens.c[0])
    project.declare(entry(project.url, name="docs"))
    rules = ("HEAD", "--fail-on", "any,rewind", "--allow")
    assert codes(check(*rules, "docs")) == ["any", "rewind"]
    result = check(*rules, f"{PATH}/")
    assert (result.code, codes(result, "allowed")) == (0, ["any", "rewind"])


def test_settings_give_rules_and_the_option_replaces_them(project, lens, check, save):
    project.bump(lens.c[0])
    settings = save('[submodules]\nfail-on = ["rewind"]\n')
    assert codes(check("HEAD", "--config", settings)) == ["rewind"]
    assert check("HEAD", "--config", settings, "--fail-on", "added").code == 0
    allowing = save(f'[submodules]\nallow = ["{PATH}"]\n')
    assert codes(check("HEAD", "--config", allowing, *GATE), "allowed") == ["rewind"]


def test_what_a_checkout_never_pushed_is_not_published(project, lens, check, tmp_path):
    copy = lens.clone(tmp_path / "copy")
    mine = copy.commit("Mine")
    copy.git("remote", "add", "fork", "../fork")
    copy.git("update-ref", "refs/remotes/fork/main", mine)
    project.bump(mine)
    assert codes(check("HEAD", *REMOTE, history=copy)) == ["unpublished", "off-branch"]
    copy.git("tag", "local")
    assert codes(check("HEAD", *REMOTE, history=copy)) == ["off-branch", "undecided"]


def test_a_tag_of_the_remote_publishes(project, check, tmp_path):
    upstream = Lens(tmp_path / "tagged")
    upstream.git("tag", "v1.2", upstream.stray)
    project.bump(upstream.stray)
    mirror = upstream.clone(tmp_path / "mirror", "--bare")
    assert codes(check("HEAD", *REMOTE, history=mirror)) == ["off-branch"]


@pytest.mark.parametrize(
    ("branch", "problems"), [("side", []), ("gone", ["the remote has no branch gone"])]
)
def test_the_declared_branch(project, lens, check, branch, problems):
    project.declare(entry(project.url, branch=branch))
    project.bump(lens.side)
    assert messages(check("HEAD", *REMOTE)) == problems


def test_a_dot_is_the_superprojects_branch(project, lens, check):
    project.declare(entry(project.url, branch="."))
    project.bump(lens.side)
    assert messages(check("HEAD", *REMOTE)) == [f"{lens.side[:7]} is not on branch main"]
    project.switch("-b", "side")
    assert codes(check("HEAD", *REMOTE)) == []
    project.switch("--detach")
    assert codes(check("HEAD", *REMOTE)) == ["undecided"]


def test_each_commit_does_not_hide_a_rewind_by_removing_and_adding(project, lens, check):
    project.bump(lens.c[3])
    project.unpin()
    project.commit("Drop it")
    project.bump(lens.c[0])
    result = check(f"{project.start}..HEAD", "--each", "--fail-on", "rewind")
    assert (result.code, codes(result)) == (1, ["rewind"])


def test_a_checkout_without_a_remote_cannot_vouch_for_a_commit(project, check):
    project.bump(Repo(project.path / PATH).commit("Never pushed", {"a": "1\n"}))
    for rule in ("unpublished", "off-branch"):
        result = check("HEAD", "--fail-on", rule, history=None)
        assert (result.code, codes(result)) == (1, ["undecided"])
        assert "has no remote" in messages(result)[0]


@pytest.mark.parametrize(("line", "dropped"), [("    save()  \n", 0), ("        save()\n", 1)])
def test_a_line_at_another_depth_is_another_change(project, tmp_path, check, line, dropped):
    upstream, code = Repo(tmp_path / "upstream"), "\n" * 9 + "def f(a):\n    if a:\n        g()\n"
    base = upstream.commit("Start", {"f.py": code})
    project.bump(upstream.commit("Save", {"f.py": code + "    save()\n"}))
    upstream.git("checkout", "-q", "-b", "rebased", base)
    upstream.commit("Import", {"f.py": "import g\n" + code})
    project.bump(upstream.commit("Save", {"f.py": "import g\n" + code + line}))
    result = check("HEAD", "--fail-on", "dropped", history=upstream)
    assert (result.code, only(result)["dropped"]) == (dropped, dropped)
