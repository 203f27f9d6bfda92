"""Real pages and list mail, and mail from the ASF's own mailer, where they are at hand."""

import csv
import re
from collections import Counter

import pytest

import commitlens
from commitlens.model import BotCommand, same_id
from fixtures.repo import Repo
from tests.mail.samples import counts, read


def page(shared, name):
    return list(commitlens.parse(shared / "pages" / f"{name}.txt"))


def test_commit_page(shared):
    (notice,) = page(shared, "commit-213ab09")
    (commit,) = notice.commits
    assert (notice.pusher, notice.ref) == ("zhasheng", "refs/heads/master")
    assert (notice.repo, str(notice.date)) == ("incubator-mxnet", "2018-10-11 04:23:30+00:00")
    assert (commit.id, commit.pull_request) == ("213ab09e7a2924da436c0d0526d62fefeeea6aa7", 12764)
    assert str(commit.author_date) == "2018-10-11 12:23:15+08:00"
    assert (commit.author.name, commit.diff) == ("Zhennan Qin", "stripped")
    assert [row[1:] for row in counts(commit)] == [(1, 1), (1, 9)]
    assert [(p.path, p.old[:7], p.new[:7]) for p in commit.submodules] == [
        ("3rdparty/tvm", "5fec9ad", "0f053c8")
    ]


def test_list_index(shared):
    found = Counter(n.action if n.type == "event" else n.type for n in page(shared, "list-index"))
    assert found == {
        "push": 7,
        "commented": 68,
        "reviewed": 8,
        "edited": 5,
        "opened": 7,
        "closed": 3,
        "merged": 2,
    }


def test_search_results(shared):
    events = page(shared, "search-results")
    assert [(e.number, e.action, e.bot_commands) for e in events] == [(12690, "commented", [])] * 15


def test_comment_thread(shared):
    assert [(e.number, e.bot_commands) for e in page(shared, "comment-thread")] == [
        (18602, [BotCommand("mxnet-bot", "run ci", ["codecov/project"])]),
        (18602, []),
        (18602, [BotCommand("mxnet-bot", "run ci", ["unix-cpu"])]),
    ]


def test_pull_request_page(shared):
    story = commitlens.pr(16774, mail=shared / "pages" / "pull-request-page.txt", repo=False)
    tips = [event.new for event in story.events if event.action == "force_pushed"]
    assert (story.state, story.labels, len(tips), tips[-1]) == ("merged", ["Numpy"], 6, "ae8fe0b")


@pytest.mark.parametrize("x_headers", [True, False])
def test_tidepool_pushes(shared, x_headers):
    table = (shared / "tidepool" / "pushes.tsv").read_text(encoding="utf-8").splitlines()
    assert len(table) == 27
    for true in csv.DictReader(table, delimiter="\t"):
        mails = [path.read_bytes() for path in sorted(shared.glob(f"tidepool/{true['push']}*"))]
        notices = [read(m if x_headers else re.sub(rb"(?m)^X-Git.*\n", b"", m)) for m in mails]
        assert [(n.pusher, n.ref, n.cut) for n in notices] == [
            (true["pusher"], true["ref"], [])
        ] * int(true["mails"])
        for notice in notices[:1]:
            assert notice.forced == (true["forced"] == "yes"), true
            for id, expected in ((notice.old, true["old"]), (notice.new, true["new"])):
                if id or x_headers or not notice.commits:
                    assert same_id(id or "0" * 40, expected), true


def test_tidepool_commits(shared, tidepool):
    clone = Repo(tidepool["repo"], exists=True)
    known = clone.git("rev-list", "--all").split()
    commits = [c for notice in commitlens.parse(shared / "tidepool") for c in notice.commits]
    assert sorted(c.id[:7] for c in commits if c.id not in known) == [
        "57a8125",
        "c03c101",
        "cfc5e4e",
    ]
    for commit in (c for c in commits if c.id in known):
        head = f"{commit.author.name}\n{commit.author_date.timestamp():.0f}\n{commit.message}"
        assert clone.git("show", "-s", "--format=%an%n%at%n%B", commit.id).strip() == head
        rows = clone.git("show", "--first-parent", "-C", "--numstat", "--format=", commit.id)
        assert [tuple("-" if n is None else str(n) for n in row[1:]) for row in counts(commit)] == [
            tuple(row.split("\t")[:2]) for row in rows.split("\n")
        ]


def test_every_public_message_is_read_or_set_aside_with_a_reason(shared):
    skipped = []
    notices = list(commitlens.parse(shared / "public", on_warning=skipped.append))
    assert ["manifest.tsv" in warning for warning in skipped] == [True]
    assert all(notice.reason for notice in notices if notice.type == "other")
    assert Counter(notice.emitter for notice in notices) == {
        "git-wip-us": 88, "gitbox-relay": 71, "asf-relay": 93, "svn": 6, "format-patch": 11,
        "diff": 9, "multimail": 110, "github": 9, "gitlab": 3, "post-receive-email": 1,
        "tip-bot": 4, None: 218,
    }  # fmt: skip
