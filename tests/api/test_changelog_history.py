"""Histories that could make a changelog say the opposite of what happened."""

from datetime import timedelta

import pytest

import commitlens
from fixtures.mailer import Mailer, mbox
from tests.api.test_changelog import LAMP, change, notes_of, omitted, revert, subjects


@pytest.fixture
def repo(repo):
    repo.commit("Start", {"src/core/base.py": "base = 1\n"})
    repo.git("tag", "v1")
    return repo


def test_what_was_undone_by_hand_and_made_again_is_news(repo):
    repo.commit("Enable the lamp", {"lamp.py": LAMP})
    repo.commit("Disable the lamp", {"lamp.py": None})
    repo.git("tag", "v2")
    repo.commit("Enable the lamp", {"lamp.py": LAMP})
    assert subjects(notes_of(repo)) == ["Enable the lamp"]
    assert omitted(notes_of(repo, "v1..HEAD")) == {}


@pytest.mark.parametrize(
    ("note", "files"), [("", {"wick.py": None}), (" partially", {"wick.py": "", "lamp.py": ""})]
)
def test_a_partial_revert_cancels_nothing(repo, note, files):
    id = repo.commit("Add a lamp and a wick", {"lamp.py": LAMP, "wick.py": LAMP * 2})
    repo.commit(f"Revert the wick\n\nThis reverts commit {id}{note}.", files)
    assert omitted(notes_of(repo)) == {}


@pytest.mark.parametrize(("reverted", "left"), [(2, 0), (1, 2)])
def test_a_pull_request_reverted_commit_by_commit(repo, reverted, left):
    repo.git("checkout", "-qb", "lamp")
    ids = [change(repo, "Add a lamp"), change(repo, "Add a wick")]
    repo.git("checkout", "-q", "main")
    repo.merge("lamp", "Merge pull request #5 from ann/lamp\n\nAdd light")
    repo.git("checkout", "-qb", "undo")
    for id in ids[:reverted]:
        revert(repo, id)
    repo.git("checkout", "-q", "main")
    repo.merge("undo", "Merge pull request #6 from ann/undo\n\nRevert the lamp")
    assert len(subjects(notes_of(repo))) == left


def test_a_squash_cancels_only_what_it_takes_back(repo):
    lamp, wick = change(repo, "Add a lamp", "lamp.py"), change(repo, "Add a wick", "wick.py")
    notes = "".join(f"\n\n* Revert\n\nThis reverts commit {id}." for id in (lamp, wick))
    repo.commit(f'Revert "Add a wick" (#7){notes}', {"wick.py": None})
    assert subjects(notes_of(repo)) == ["Add a lamp"]


def test_a_revert_after_the_period_cancels_nothing(repo):
    id = change(repo, "Add a lamp")
    repo.now += timedelta(days=30)
    revert(repo, id)
    assert subjects(notes_of(repo, where=commitlens.Filter(until="2024-05"))) == ["Add a lamp"]


def test_a_commit_that_is_pushed_away_and_back_stays(repo, save):
    (mailer := Mailer(repo)).skip()
    id = change(repo, "Add a lamp")
    for tip in (id, "v1", id):
        repo.git("reset", "-q", "--hard", tip)
        mailer.push()
    assert subjects(commitlens.changelog(repo=False, mail=save(mbox(mailer.sent)))) == [
        "Add a lamp"
    ]


def test_a_wrong_clock_moves_nothing_between_releases(repo):
    change(repo, "Add a lamp")
    repo.git("tag", "v2")
    repo.now -= timedelta(days=1)
    change(repo, "Add a wick")
    repo.git("tag", "v3")
    releases = commitlens.changelog(repo=repo, all_releases=True).releases
    assert [(r.version, subjects(r)) for r in releases[:2]] == [
        ("v3", ["Add a wick"]),
        ("v2", ["Add a lamp"]),
    ]


def test_a_newer_release_on_its_own_branch_is_pointed_out(repo):
    change(repo, "Add a lamp")
    repo.git("checkout", "-qb", "v2.x")
    change(repo, "Fix the lamp")
    repo.git("tag", "v2")
    repo.git("checkout", "-q", "main")
    change(repo, "Add a wick")
    assert "give the range v2..HEAD" in notes_of(repo).warnings[0]
    assert notes_of(repo, "v1..HEAD").warnings == []


def test_housekeeping_has_no_entry(repo):
    titles = ["chore: Release", "docs: Update changelog", "8.2.1", "Prepare for release 2.0"]
    ids = [change(repo, title) for title in titles]
    change(repo, "Release the lock")
    assert omitted(notes_of(repo)) == dict.fromkeys(ids, "housekeeping")


@pytest.mark.parametrize(
    ("title", "entry"),
    [
        ("X86-64 support", "X86-64 support"),
        ("COVID-19 dashboard", "COVID-19 dashboard"),
        ("LAMP-19 Add a dashboard", "Add a dashboard"),
        ("[beta-1.8] fix(io): close it", "Close it"),
        ("[Numpy] feat: a median", "[Numpy] A median"),
    ],
)
def test_what_leads_a_subject(repo, title, entry):
    change(repo, title)
    assert subjects(notes_of(repo)) == [entry]


LINES = "".join(f"line_{n} = {n}\n" for n in range(40))
BOTH = LINES.replace("line_2 ", "two ").replace("line_38 ", "thirty ")
HALF = LINES.replace("line_38 ", "thirty ")


@pytest.fixture
def lines(repo):
    repo.commit("Add the lines", {"src/lines.py": LINES})
    repo.git("tag", "v2")
    return repo


def test_a_revert_that_leaves_a_hunk_cancels_nothing(lines):
    id = lines.commit("Name two lines", {"src/lines.py": BOTH})
    lines.commit(f'Revert "Name two lines"\n\nThis reverts commit {id}.', {"src/lines.py": HALF})
    assert omitted(notes_of(lines)) == {}


def test_a_revert_that_resolved_a_conflict_cancels(lines):
    id = lines.commit("Name two lines", {"src/lines.py": BOTH})
    lines.commit("Respell", {"src/lines.py": BOTH.replace("two", "second")})
    lines.commit(f'Revert "Name two lines"\n\nThis reverts commit {id}.', {"src/lines.py": LINES})
    assert subjects(notes_of(lines)) == ["Respell"]


def test_a_revert_that_also_does_work_keeps_its_entry(lines):
    id = lines.commit("Name two lines", {"src/lines.py": BOTH})
    files = {"src/lines.py": LINES, "src/export.py": LAMP}
    lines.commit(f"Revert the names and add an exporter\n\nThis reverts commit {id}.", files)
    assert omitted(notes_of(lines)) == {id: "reverted"}


def test_the_revert_of_a_released_change_spares_its_namesake(lines):
    old = lines.commit("Fix the parser", {"src/lines.py": HALF})
    lines.git("tag", "v3")
    lines.commit("Fix the parser", {"src/lines.py": BOTH})
    lines.git("checkout", "-qb", "undo")
    revert(lines, old)
    lines.git("checkout", "-q", "main")
    lines.merge("undo", 'Merge pull request #5 from ann/undo\n\nRevert "Fix the parser"')
    assert sorted(subjects(notes_of(lines))) == ["Fix the parser", 'Revert "Fix the parser"']


@pytest.mark.parametrize(
    ("title", "path"), [("Add news", "src/news.py"), ("Update versions", "requirements.txt")]
)
def test_work_is_no_housekeeping_whatever_its_title(repo, title, path):
    repo.commit(title, {path: LAMP})
    assert subjects(notes_of(repo)) == [title]


def test_a_merge_that_tells_of_a_breaking_change_has_an_entry(repo):
    repo.git("checkout", "-qb", "units")
    change(repo, "Fix the timeout")
    repo.git("checkout", "-q", "main")
    id = repo.merge("units", "feat!: timeouts are in seconds")
    assert [entry.id for entry in notes_of(repo).entries if entry.breaking] == [id]


def test_a_stale_branch_is_not_blamed_for_what_its_target_did(repo):
    repo.pin("lens", "1" * 40)
    repo.commit("Add the lens", {"tide/__init__.py": "def ebb():\n    pass\n"})
    repo.git("branch", "stale")
    repo.pin("lens", "2" * 40)
    repo.commit("Add flow", {"tide/__init__.py": "def ebb():\n    pass\ndef flow():\n    pass\n"})
    repo.git("checkout", "-q", "stale")
    repo.commit("Explain", {"README": "Tides\n"})
    assert notes_of(repo, "main..stale").submodules == []
    assert commitlens.report("main..stale", repo=repo).api_changes == []


def test_the_number_of_a_standard_keeps_its_name(repo):
    change(repo, "RFC 3339 timestamps in the log")
    change(repo, "RFC: drop the log")
    assert sorted(subjects(notes_of(repo))) == ["Drop the log", "RFC 3339 timestamps in the log"]
