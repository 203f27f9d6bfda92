import base64
import itertools

import pytest

import commitlens
from commitlens.index.archive import Archive
from fixtures import damage
from fixtures.mailer import mbox
from tests.index.mails import (
    comment_text,
    commit_mail,
    commit_text,
    counts,
    ingest,
    mail,
    query,
    summary_text,
)

LONG = "All of this is the same. " * 20
RECEIVED = "Received: from a by b; Mon, {} May 2024 09:00:00 +0000\n"
BODIES = {
    "commit": commit_text(1),
    "summary": summary_text(1, [2, 3]),
    "comment": comment_text("Ask mira@example.org"),
    "other": "Shall we release? Ask mira@example.org\n",
}
DIFFERENT = {
    "one Message-ID, two commits": (mail(commit_text(1), 0, 1), mail(commit_text(2), 0, 1)),
    "one Message-ID, two comments": (
        mail(comment_text("Yes"), 0, 1),
        mail(comment_text("No"), 0, 1),
    ),
    "one Message-ID, a comment repeated": (
        mail(comment_text("Retest"), 0, 1),
        mail(comment_text("Retest"), 5, 1),
    ),
    "one Message-ID, two letters": (mail("Yes\n", 0, 1), mail("No\n", 0, 1)),
    "no Message-ID, two letters": (mail(f"{LONG}yes\n"), mail(f"{LONG}no\n")),
    "no Message-ID, two letters in Chinese": (mail("好\n"), mail("不\n")),
    "no Message-ID, two comments in Chinese": (mail(comment_text("好")), mail(comment_text("不"))),
    "no Message-ID, a comment repeated": (
        mail(comment_text("Retest"), 0),
        mail(comment_text("Retest"), 1),
    ),
    "no Message-ID, one comment begins the other": (
        mail(comment_text("Good")),
        mail(comment_text("Good, but")),
    ),
    "no Message-ID, long comments": (
        mail(comment_text(f"{LONG}yes")),
        mail(comment_text(f"{LONG}no")),
    ),
    "no Message-ID, one push goes further": (
        mail(summary_text(1, [2])),
        mail(summary_text(1, [2, 3])),
    ),
    "a comment repeated": (mail(comment_text("Retest"), 0, 1), mail(comment_text("Retest"), 0, 2)),
    "a commit on two branches": (mail(commit_text(1)), mail(commit_text(1, branch="next"))),
    "a commit in two repositories": (mail(commit_text(1)), mail(commit_text(1, repo="fork"))),
    "a commit pushed again": (mail(commit_text(1), 0), mail(commit_text(1), 9)),
    "pasted comments with their anchors": (
        comment_text("Retest", "1"),
        comment_text("Retest", "2"),
    ),
}


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.mark.parametrize("kind", BODIES)
@pytest.mark.parametrize("id", [1, None])
def test_the_same_mail_from_other_archives_is_one(save, index, kind, id):
    body = BODIES[kind]
    encoded = base64.encodebytes(body.encode()).decode()
    copies = [
        mail(body, 0, id),
        mbox([mail(body, 0, id, headers=RECEIVED.format(6))]).replace(b"\n", b"\r\n"),
        mail(encoded, 0, id, headers="Content-Transfer-Encoding: base64\n"),
        mail(body.replace("mira@", "mira at "), 0, id),
        mail(body, 0, id).replace(b"09:00:00 +0000\n", b"11:00:00 +0200\n", 1),
    ]
    assert counts(ingest(index, *map(save, copies))) == (1, 4, 0)


def test_without_a_date_the_time_of_arrival_does_not_part_copies(save, index):
    copies = [mail(commit_text(1), None, 1, headers=RECEIVED.format(day)) for day in (6, 20)]
    assert counts(ingest(index, *map(save, copies))) == (1, 1, 0)


def test_three_real_archives_of_one_month(shared, index):
    first, *others = sorted((shared / "public").glob("*/maven_duplicates_2017_*.mbox"))
    added = ingest(index, first).added
    ids = query(index, "SELECT count(DISTINCT message_id) FROM notices")
    assert (len(others), ids) == (2, [(added,)])
    ingest(index, *others)
    assert query(index, "SELECT count(*) - count(DISTINCT message_id) FROM notices") == [(0,)]


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_mails_are_never_merged(save, index, case):
    sources = [save(data) for data in DIFFERENT[case]]
    report = ingest(index, *sources)
    assert (counts(report), report.superseded) == ((2, 0, 0), 0)
    assert counts(ingest(index, *sources)) == (0, 2, 0)


@pytest.mark.parametrize("whole_first", [True, False])
@pytest.mark.parametrize("poorer", ["snippet", "stripped", "cut"])
def test_a_whole_mail_supersedes_a_poorer_copy(save, index, poorer, whole_first):
    text = commit_text(1, line="    indented\nmore")
    copy = {
        "snippet": comment_text("Hi") + text[: text.index("---\n")],
        "stripped": damage.shortened(damage.stripped(text)),
        "cut": mail(text[:-8], 0, 1),
    }[poorer]
    whole = save(mail(text, 0, 1))
    first, second = (whole, save(copy)) if whole_first else (save(copy), whole)
    ingest(index, first)
    # Also where only one of the two is in the index.
    answers = [list(commitlens.log(index=index, mail=second, repo=False))]
    assert ingest(index, second).superseded == (not whole_first)
    answers += [list(commitlens.log(index=index, repo=False))]
    for (commit,) in answers:
        assert (commit.diff, commit.author.email) == ("intact", "mira@example.org")
        assert [push.date.day for push in commit.pushes] == [6]
    assert query(index, "SELECT count(*) FROM mails") == [(1 + (poorer == "snippet"),)]


def test_like_entries_of_a_page_are_each_a_mail_in_any_order(save, tmp_path):
    page = save(comment_text("Retest") * 3 + comment_text("Thanks"))
    wholes = [save(mail(comment_text("Retest"), n, n)) for n in (10, 20)]
    for number, order in enumerate(itertools.permutations([page, *wholes])):
        index = tmp_path / f"index{number}"
        ingest(index, *order)
        assert counts(ingest(index, *order)) == (0, 6, 0)
        with Archive([], index, print) as archive:
            events = archive.events(7)
        assert sorted((e.body, e.message_id or "") for e in events) == [
            ("Retest", ""),
            ("Retest", "<10@example.org>"),
            ("Retest", "<20@example.org>"),
            ("Thanks", ""),
        ]


def test_a_real_page_keeps_all_its_entries(shared, index):
    report = ingest(index, shared / "pages/list-index.txt")
    assert (report.pushes, report.events, report.duplicates) == (7, 93, 0)


def test_mail_both_in_the_index_and_given_counts_once(save, index):
    source = save(mbox([commit_mail(1), mail(comment_text("Hi"), 2, 2)]))
    ingest(index, source)
    extra = save(mail(comment_text("Hi"), 3, 3))
    with Archive([source, extra], index, print) as archive:
        events = archive.events(7)
    assert [event.message_id for event in events] == ["<2@example.org>", "<3@example.org>"]
    assert len(commitlens.pushes(index=index, mail=source, repo=False)) == 1
