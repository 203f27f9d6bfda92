"""Every sort of clone, of the superproject and of the submodule."""

import shutil

import pytest

from fixtures.repo import Repo
from tests.submodules.world import (
    GATE,
    PATH,
    TRAILER,
    Lens,
    Project,
    codes,
    entry,
    messages,
    moves,
    only,
    snapshot,
)

REWIND = [("rewind", 0, 2)]


def test_history_comes_from_the_checkout_or_the_modules_folder(project, lens, check, tmp_path):
    project.bump(lens.c[0])
    project.git("submodule", "-q", "update", "--init")
    assert moves(check("HEAD", history=None)) == REWIND
    project.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    assert moves(check("HEAD", history=None, repo=tmp_path / "linked")) == REWIND
    project.git("submodule", "-q", "deinit", "--all")
    assert moves(check("HEAD", history=None)) == REWIND
    shutil.rmtree(project.path / "vendor")
    assert moves(check("HEAD", history=None)) == REWIND


def test_a_bare_clone(project, lens, check, tmp_path):
    project.bump(lens.c[0])
    bare = project.clone(tmp_path / "bare.git", "--bare")
    assert moves(check("HEAD", repo=bare)) == REWIND
    result = check("--staged", repo=bare)
    assert (result.code, "needs a work tree" in result.err) == (2, True)


def test_sha256(check, tmp_path, local_remotes):
    lens = Lens(tmp_path / "lens", "--object-format=sha256")
    project = Project(tmp_path / "long", lens, "--object-format=sha256")
    project.pin(PATH, lens.c[0])
    assert moves(check("--staged", repo=project, history=lens)) == REWIND
    project.commit("Go back")
    result = check("HEAD", "--fetch", repo=project, history=None)
    assert (moves(result), len(only(result)["new"])) == (REWIND, 64)


def test_the_users_settings_change_nothing(project, lens, check, save, monkeypatch):
    project.bump(lens.c[1], "Go back, café")
    project.pin(PATH, lens.c[0])
    runs = [("HEAD",), ("HEAD", "--each"), ("--staged",)]
    plain = [check(*run, *GATE) for run in runs]
    settings = save(
        "[diff]\nnoprefix\nmnemonicPrefix\nsubmodule = log\nignoreSubmodules = all\n"
        "external = false\nrenames = copies\nrelative\n[color]\nui = always\n"
        "[log]\nshowSignature\n[i18n]\nlogOutputEncoding = UTF-16\n[core]\nabbrev = 5\n"
        '[submodule "optics"]\nignore = all\n[submodule]\nrecurse\n[format]\npretty = oneline\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    assert [check(*run, *GATE) for run in runs] == plain
    assert [result.code for result in plain] == [1, 1, 1]


def test_a_partial_clone_is_read_without_fetching(project, lens, check, tmp_path):
    project.bump(lens.side)
    project.declare(entry("../elsewhere"))
    clone = project.clone(tmp_path / "blobless", "--filter=blob:none")
    before = snapshot(clone.path)
    assert moves(check("HEAD~", repo=clone)) == [("diverged", 1, 1)]
    assert codes(check("HEAD~", "--fail-on", "off-branch", repo=clone)) == ["undecided"]
    for arguments in (["HEAD"], ["HEAD~..HEAD", "--each"]):
        result = check(*arguments, "--fail-on", "url-changed", repo=clone)
        assert (result.code, len(result.json["unseen"])) == (1, 1)
    assert snapshot(clone.path) == before


def test_a_clone_without_trees_cannot_tell(project, lens, check, tmp_path):
    project.bump(lens.c[0])
    clone = project.clone(tmp_path / "treeless", "--filter=tree:0")
    result = check("HEAD", *GATE, repo=clone)
    assert (result.code, "--no-filter" in result.err) == (2, True)
    result = check("HEAD", "--each", *GATE, repo=clone)
    assert (result.code, "--no-filter" in result.json["unseen"][0]) == (1, True)


def test_the_end_of_a_shallow_clone_adds_nothing_and_never_passes(project, lens, check, tmp_path):
    project.bump(lens.c[0])
    clone = project.clone(tmp_path / "shallow", "--depth=1")
    result = check("HEAD", *GATE, repo=clone)
    assert (result.code, "cannot tell" in result.err, "--unshallow" in result.err) == (
        2,
        True,
        True,
    )
    result = check("HEAD", "--each", *GATE, repo=clone)
    assert (result.code, moves(result)) == (1, [])
    assert "--unshallow" in result.json["unseen"][0]


@pytest.mark.parametrize("each", [(), ("--each",)])
def test_a_shallow_clone_without_a_merge_base(project, lens, check, tmp_path, each):
    project.switch("-b", "topic")
    project.bump(lens.c[0])
    project.switch("main")
    project.fill(1)
    clone = project.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    result = check("main..origin/topic", *each, *GATE, repo=clone)
    assert (result.code, "no merge base" in result.err) == (2, True)


def test_a_shallow_clone_that_shows_too_early_a_merge_base(project, lens, check, tmp_path):
    project.bump(lens.c[3])
    project.switch("-b", "topic")
    project.bump(lens.c[2])
    project.switch("-b", "old", project.start)
    project.commit("Old work")
    project.switch("main")
    project.fill(4)
    project.merge("old", "Merge old work")
    clone = project.clone(tmp_path / "shallow", "--depth=3", "--no-single-branch")
    assert clone.git("merge-base", "main", "origin/topic") == project.start
    assert check("main..topic", *GATE).code == 1
    assert check("main..origin/topic", *GATE, repo=clone).code == 2


@pytest.mark.parametrize("depth", ["--depth=2", "--no-tags"])
def test_an_old_trailer_permits_nothing_where_the_base_is_cut_off(
    project, lens, check, tmp_path, depth
):
    project.bump(lens.c[1], "Go back" + TRAILER)
    project.switch("-b", "before")
    project.fill(1)
    before = project.bump(lens.c[3])
    project.switch("main")
    project.commit("Overwrite")
    clone = project.clone(tmp_path / "shallow", depth, "--single-branch")
    clone.git("fetch", "-q", "--depth=1", "origin", before)
    result = check(f"{before}..HEAD", "--direct", "--fail-on", "rewind,unmentioned", repo=clone)
    assert (codes(result), codes(result, "notes")) == (["rewind", "undecided"], ["trailer-unread"])


def test_a_shallow_submodule_never_passes_a_rewind(project, lens, check, tmp_path):
    project.bump(lens.c[0])
    copy = lens.clone(tmp_path / "copy", "--depth=2", "--no-tags")
    assert f"lacks {lens.c[0][:7]}" in messages(check("HEAD", *GATE, history=copy))[0]
    copy.git("fetch", "-q", "--depth=1", "origin", lens.c[0])
    result = check("HEAD", *GATE, history=copy)
    assert (result.code, moves(result)) == (1, [("unknown", None, None)])
    assert "--unshallow" in messages(result)[0]
    assert codes(check("HEAD", "--fail-on", "off-branch", history=copy)) == ["undecided"]


def test_a_shallow_submodule_that_is_deep_enough(project, lens, check, tmp_path):
    project.bump(lens.c[3])
    copy = lens.clone(tmp_path / "copy", "--depth=2")
    result = check("HEAD", "--fail-on", "rewind,unpublished,off-branch", history=copy)
    assert (result.code, moves(result)) == (0, [("forward", 1, 0)])


def test_a_name_cannot_lead_out_of_the_modules_folder(project, lens, check, tmp_path):
    lens.clone(tmp_path / "outside", "--bare")
    (project.path / ".git" / "modules").mkdir()
    project.pin(PATH, lens.c[3])
    project.declare(entry(project.url, name="../../../outside"))
    assert only(check("HEAD", history=None))["change"] == "unknown"


def test_an_unrelated_history_diverges(project, lens, check, tmp_path):
    copy = lens.clone(tmp_path / "copy")
    other = Repo(tmp_path / "other")
    project.bump(other.commit("Start again"))
    copy.git("fetch", "-q", other)
    assert moves(check("HEAD", history=copy)) == [("diverged", 1, 3)]
