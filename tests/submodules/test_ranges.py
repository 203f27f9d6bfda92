"""What is compared with what."""

import pytest

from tests.submodules.world import GATE, PATH, TRAILER, codes, entry, moves, only


def test_a_bump_has_its_tags_commits_and_link(project, lens, check):
    project.declare(entry("https://github.com/example/lens.git"))
    project.bump(lens.c[0])
    project.bump(lens.c[3])
    result = check("HEAD", *GATE)
    pin = only(result)
    assert (result.code, result.json["schema"], result.json["failed"]) == (0, 1, False)
    assert moves(result) == [("forward", 3, 0)]
    assert (pin["path"], pin["name"]) == (PATH, "optics")
    assert (pin["old"], pin["new"]) == (lens.c[0], lens.c[3])
    assert (pin["old_tag"], pin["new_tag"]) == ("v1.0", "v1.1")
    assert [commit["subject"] for commit in pin["gained"]] == ["Grind 3", "Grind 2", "Grind 1"]
    ends = f"{lens.c[0][:12]}...{lens.c[3][:12]}"
    assert pin["compare_url"] == f"https://github.com/example/lens/compare/{ends}"


def test_the_first_commit_adds_its_pins(check):
    assert moves(check("HEAD")) == [("added", None, None)]


def test_a_stale_branch_changes_nothing_unless_compared_directly(project, lens, check):
    project.switch("-b", "stale")
    project.fill(1)
    project.switch("main")
    project.bump(lens.c[3])
    for range in ("main..stale", "main...stale"):
        result = check(range, "--fail-on", "any")
        assert (result.code, moves(result)) == (0, [])
    result = check("main..stale", "--direct", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 1)])


def test_no_range_is_this_branch_against_the_default(project, lens, cli, monkeypatch):
    project.switch("-b", "topic")
    project.bump(lens.side)
    monkeypatch.chdir(project)
    result = cli("submodules", "--submodule-repo", f"{PATH}={lens.path}", "--format", "json")
    assert (result.code, moves(result)) == (0, [("diverged", 1, 1)])


def test_a_pin_that_moved_on_both_sides_is_warned_of(project, lens, check):
    project.switch("-b", "topic")
    project.bump(lens.stray)
    project.switch("main")
    project.bump(lens.c[3])
    assert f"{PATH} has changed on the target branch too" in check("main..topic").err


def test_each_lists_first_parents_oldest_first(project, lens, check):
    back = project.bump(lens.c[0])
    project.switch("-b", "topic")
    project.bump(lens.c[1])
    project.bump(lens.c[3])
    project.switch("main")
    merge = project.merge("topic", "Merge topic")
    result = check("HEAD", "--each")
    assert [pin["commit"] for pin in result.json["changes"]] == [project.start, back, merge]
    assert moves(result) == [("added", None, None), ("rewind", 0, 2), ("forward", 3, 0)]
    assert check(f"{project.start}..HEAD", *GATE).code == 0
    result = check(f"{project.start}..HEAD", "--each", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 2), ("forward", 3, 0)])


def test_each_takes_a_trailer_only_for_its_own_commit_or_merge(project, lens, check):
    project.switch("-b", "topic")
    project.bump(lens.c[1], "Go back" + TRAILER)
    project.switch("main")
    project.merge("topic", "Merge topic")
    project.bump(lens.c[0])
    pins = check("HEAD~2..HEAD", "--each", *GATE).json["changes"]
    assert [(len(pin["allowed"]), len(pin["problems"])) for pin in pins] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("each", [(), ("--each",)])
def test_a_merge_that_keeps_its_stale_pin_is_a_rewind(project, lens, check, each):
    project.git("branch", "topic")
    project.bump(lens.c[3])
    project.switch("topic")
    project.fill(1)
    project.git("merge", "-q", "-s", "ours", "-m", "Catch up", "main")
    result = check("main..topic", *each, *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 1)])


def test_each_sees_a_rewind_by_force_push(project, lens, check):
    before = project.bump(lens.c[3])
    result = check(f"{before}..{project.start}", "--each", "--direct", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 1)])


def test_each_sees_a_rewind_by_removing_and_adding(project, lens, check):
    project.unpin()
    project.commit("Remove")
    project.bump(lens.c[0])
    result = check("HEAD~2..HEAD", "--each", *GATE)
    assert [move[0] for move in moves(result)] == ["rewind", "removed", "added"]
    assert result.code == 1


@pytest.mark.parametrize("bump_first", [True, False])
def test_every_merge_base_counts(project, lens, check, bump_first):
    ends = {}
    for name in ("bump", "other") if bump_first else ("other", "bump"):
        project.switch("-b", name, project.start)
        ends[name] = project.bump(lens.c[3]) if name == "bump" else project.commit("Other")
    project.switch("other")
    project.git("merge", "-q", "-s", "ours", "-m", "Keep the old pin", "bump")
    project.switch("bump")
    project.merge(ends["other"], "Merge other")
    result = check("bump..other", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 1)])


def test_staged_is_the_index_against_head(project, lens, check):
    assert moves(check("--staged")) == []
    project.pin(PATH, lens.c[0])
    result = check("--staged", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 2)])


def test_staged_before_the_first_commit(project, check):
    project.switch("--orphan", "new")
    pin = only(check("--staged"))
    assert (pin["change"], pin["name"]) == ("added", "optics")


@pytest.mark.parametrize("mark", ["#", ";"])
def test_gits_comments_are_no_part_of_the_message(project, lens, check, save, mark):
    project.pin(PATH, lens.c[3])
    comments = f"\n\n{mark} Changes:\n{mark}\tmodified:   {PATH}\n{mark} ---- >8 ----\n+{PATH}\n"
    rule = ("--staged", "--fail-on", "unmentioned", "--message-file")
    assert codes(check(*rule, save("Tidy" + comments))) == ["unmentioned"]
    assert codes(check(*rule, save("Update lens" + comments))) == []


def test_a_conflict_is_not_a_removal(project, lens, check):
    project.unpin()
    stages = "".join(f"160000 {lens.c[n]} {n}\t{PATH}\n" for n in (1, 2, 3))
    project.git("update-index", "--index-info", input=stages.encode())
    result = check("--staged", *GATE)
    assert (result.code, result.err.split("\n")[0]) == (2, f"error: {PATH} has a merge conflict")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["nowhere..HEAD"], "unknown revision 'nowhere'"),
        (["HEAD", "--staged"], "--staged goes with no range"),
        (["HEAD", "--message-file", "x"], "--message-file goes with --staged"),
        (["HEAD", "--fail-on", "rewinds"], "unknown rule 'rewinds'"),
        (["HEAD", "--submodule-repo", "x=nowhere"], "is not a git repository"),
    ],
)
def test_bad_usage(check, arguments, error):
    result = check(*arguments)
    assert (result.code, result.out) == (2, "")
    assert error in result.err
