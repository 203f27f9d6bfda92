"""Pins in mail, with and without a clone."""

import pytest

import commitlens
from fixtures import sample as lighthouse
from fixtures.mailer import Mailer, mbox
from tests.submodules.world import GATE, PATH, codes, entry, moves, only


@pytest.fixture
def mailed(cli, lens, save):
    def run(mail, *arguments):
        given = ("--submodule-repo", f"{PATH}={lens.path}", "--format", "json")
        return cli("submodules", "--mail", save(mail), *given, *arguments)

    return run


@pytest.fixture
def mailer(project):
    mailer = Mailer(project)
    mailer.skip()
    return mailer


def test_the_sample_from_mail_and_from_the_clone(sample):
    history = {lighthouse.LENS: sample.lens.path}
    mail = commitlens.submodules(mail=lighthouse.MAIL, repo=False, submodule_repos=history)
    clone = commitlens.submodules("HEAD", each=True, repo=sample.repo, fail_on="rewind")
    expected = [("added", None, None), ("forward", 3, 0), ("rewind", 0, 2)]
    for report in (mail, clone):
        assert [(pin.change, pin.ahead, pin.behind) for pin in report.changes] == expected
        assert report.unseen == []
    assert (mail.failed, clone.failed) == (False, True)


def test_mail_alone_gives_whole_ids_and_cannot_tell_the_way(project, lens, mailer, cli, save):
    project.bump(lens.c[0])
    result = cli("submodules", "--mail", save(mbox(mailer.push())), *GATE, "--format", "json")
    pin = only(result)
    assert (pin["old"], pin["new"], pin["change"]) == (lens.c[2], lens.c[0], "unknown")
    assert (result.code, codes(result)) == (1, ["undecided"])
    assert pin["restore"] == f"git update-index --cacheinfo 160000,{lens.c[2]},{PATH}"


def test_a_bare_diff_does_not_say_which_branch_is_declared(project, lens, mailed):
    project.bump(lens.c[0])
    result = mailed(project.git("diff", "HEAD~", "HEAD") + "\n", "--fail-on", "rewind,off-branch")
    assert (moves(result), codes(result)) == ([("rewind", 0, 2)], ["rewind", "undecided"])


def test_a_changed_url_in_a_patch(project, mailed):
    project.declare(entry("https://other.example/lens.git"))
    rule = ("--fail-on", "url-changed")
    result = mailed(project.git("format-patch", "--stdout", "-1"), *rule)
    assert (codes(result), only(result)["old_url"]) == (["url-changed"], project.url)
    result = mailed(project.git("format-patch", "--stdout", "-1", "-U0"), *rule)
    assert (result.code, len(result.json["unseen"])) == (1, 1)


def test_a_summary_without_its_diffs_does_not_pass(project, lens, mailer, mailed):
    project.fill(1)
    project.bump(lens.c[0])
    summary = mailer.push()[0]
    result = mailed(summary, *GATE)
    assert (result.code, moves(result)) == (1, [])
    assert "the mail lacks the diff of" in result.json["unseen"][0]
    assert moves(mailed(summary, "--repo", project)) == [("rewind", 0, 2)]


def test_a_force_push_that_drops_a_bump(project, lens, mailer, mailed):
    project.bump(lens.c[3])
    mailer.skip()
    project.git("reset", "-q", project.start)
    mail = mbox(mailer.push())
    result = mailed(mail, *GATE)
    assert (result.code, "force push" in result.json["unseen"][-1]) == (1, True)
    result = mailed(mail, *GATE, "--repo", project)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 1)])


def test_a_merge_counts_only_for_a_move_of_its_own(project, lens, mailer, mailed):
    project.switch("-b", "topic")
    project.bump(lens.c[3])
    project.bump(lens.stray)
    project.switch("main")
    project.merge("topic", "Merge topic")
    project.switch("topic")
    project.fill(1)
    project.switch("main")
    project.git("merge", "-q", "--no-commit", "--no-ff", "topic")
    project.bump(lens.c[3], "Merge topic again")
    result = mailed(mbox(mailer.push()), "--repo", project)
    assert moves(result) == [("forward", 1, 0), ("forward", 1, 0), ("rewind", 0, 1)]


@pytest.mark.parametrize("source", ["clone", "mail", "both"])
def test_tidepool(tidepool, source):
    without = {"clone": {"mail": None}, "mail": {"repo": False}, "both": {}}[source]
    range = "HEAD" if source == "clone" else None
    report = commitlens.submodules(range, each=True, **tidepool | without)
    moved = [pin for pin in report.changes if pin.change != "added"]
    assert [(pin.commit[:7], pin.change, pin.ahead, pin.behind) for pin in moved] == [
        ("8dcd865", "forward", 3, 0),
        ("a0a2680", "rewind", 0, 2),
        ("1f22e5f", "diverged", 1, 1),
    ]
    assert (moved[0].old_tag, moved[0].new_tag) == ("v1.0", "v1.1")
    notes = [[note.code for note in pin.notes] for pin in moved]
    assert ["unmentioned" in found for found in notes[:2]] == [False, True]
    assert ["off-branch" in found for found in notes] == [False, False, source != "mail"]


def test_a_merge_that_keeps_the_older_of_two_bumps_is_a_rewind(project, lens, mailer, mailed):
    base = project.bump(lens.c[0])
    mailer.skip()
    ours = project.bump(lens.c[3])
    mails = mailer.push()
    project.switch("--detach", base)
    theirs = project.bump(lens.c[1])
    merge = project.git("commit-tree", "-p", ours, "-p", theirs, "-m", "Merge", "HEAD^{tree}")
    project.switch("-B", "main", merge)
    result = mailed(mbox(mails + mailer.push()), *GATE, "--repo", project)
    assert (result.code, moves(result)[-1]) == (1, ("rewind", 0, 2))
