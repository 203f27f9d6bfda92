"""Commit mail of mailers that have no module, the patchwork bot, and rewritten senders."""

import pytest

import commitlens
from commitlens.model import Person
from commitlens.notices.mailers.general import UNKNOWN_MAILER
from tests.notices.test_mailers import (
    ADA,
    AUTHORED,
    BODY,
    FILES,
    MAIN,
    TITLE,
    A,
    B,
    C,
    body_of,
    fixture,
    listed,
    mail,
    read,
)

STAT, _, DIFF = body_of("tip-bot").partition("\n---\n")[2].partition("\n\n")
CHANGE = f"---\n{STAT}\n\n{DIFF}"
MESSAGE, INDENTED = f"{TITLE}\n\n{BODY}\n", f"    {TITLE}\n    \n    {BODY}\n"
DATE = "Tue Mar 5 10:15:00 2024 +0100"
LINK = f"https://git.example.org/tides/commit/?id={B}"
WHO = f"Author: {ADA}\nDate:   {DATE}\n"
LOG = f"commit {B}\n{WHO}\n{INDENTED}"
HEADERS = f"X-Git-Refname: {MAIN}\nX-Git-Oldrev: {A}\nX-Git-Newrev: {B}\n"
NOBODY = Person()
SHAPES = {
    "links": (
        f"commit: {LINK}\nbranch: {LINK.replace(B, MAIN)}\n\n{BODY}\n{CHANGE}",
        MAIN, NOBODY, None,
    ),
    "fields": (
        f"Gitweb: {LINK}\nCommit: {B}\nParent: {A}\nRefname: {MAIN}\nAuthor: {ADA}\n"
        f"AuthorDate: {DATE}\n\n{INDENTED}{CHANGE}",
        MAIN, ADA, AUTHORED,
    ),
    "paragraphs": (
        f"Module: tides\nBranch: main\nCommit: {B}\nURL:    {LINK}\n\n{WHO}\n{MESSAGE}\n"
        f"---\n\n{STAT}\n\n{DIFF}",
        MAIN, ADA, AUTHORED,
    ),
    "labelled log": (
        f"Author: Ada Marsh\nDate: 2024-03-06T08:30:00Z\nNew Revision: {B}\n\nURL: {LINK}\n\n"
        f"LOG: {MESSAGE}\nAdded: \n    docs/units.md\n\nModified: \n    src/tide.py\n\n"
        f"Removed: \n    \n\n{'#' * 80}\n{DIFF.replace('diff --git', 'diff  --git')}",
        None, Person("Ada Marsh"), None,
    ),
    "sentence": (
        f"The branch main has been updated by cleo:\n\nURL: {LINK}\n\n{LOG}{CHANGE}",
        MAIN, ADA, AUTHORED,
    ),
    "sentences": (
        f"Git commit {B} by Ben Reed.\nCommitted on 06/03/2024 at 08:30.\n"
        f"Pushed by cleo into branch 'main'.\n\n{MESSAGE}\nA  +1    -0    docs/units.md\n"
        f"M  +2    -1    src/tide.py\n\n{LINK}\n\n{DIFF}",
        MAIN, NOBODY, None,
    ),
    "bare link": (
        f"{LINK}\ncommit: {B}\nbranch: main\nauthor: {ADA}\nreviewer: none\nsummary:\n\n{MESSAGE}\n"
        f"files:\nA docs/units.md\nM src/tide.py\n\n{DIFF}",
        MAIN, ADA, None,
    ),
    "commit twice": (
        f"commit:     {B}\nAuthor:     Ada Marsh <ada <AT> example <DOT> org>\n"
        f"AuthorDate: {DATE}\nCommit:     Ben Reed <ben@example.org>\nURL: {LINK}\n\n"
        f"{MESSAGE}\n{STAT}\n\n{DIFF}",
        None, ADA, AUTHORED,
    ),
    "git log": (f"{LOG}\n{STAT}\n---\n{DIFF}", None, ADA, AUTHORED),
    "branch first": (f"branch: main\n{LOG}{CHANGE}", MAIN, ADA, AUTHORED),
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(name):
    body, ref, author, date = SHAPES[name]
    notice = read(mail(f"[tides] {TITLE}", body))
    assert (notice.emitter, notice.ref, notice.warnings) == ("general", ref, [UNKNOWN_MAILER])
    (commit,) = notice.commits
    assert (commit.id, commit.subject, commit.message) == (B, TITLE, MESSAGE.strip())
    assert (commit.author, commit.author_date) == (author, date)
    assert (listed(commit.files), commit.diff, commit.cut) == (FILES, "intact", [])


@pytest.mark.parametrize("name", SHAPES)
def test_quoted_pasted_or_sent_as_a_patch_it_is_no_push(name):
    body = SHAPES[name][0]
    for text in (
        mail(f"Re: [tides] {TITLE}", body),
        mail(TITLE, "".join(f"> {line}" for line in body.splitlines(keepends=True))),
        mail(f"[bisected] {TITLE}", f"This one broke my gauge.\n\n{body}"),
        mail(f"[PATCH 1.x] {TITLE}", body),
    ):
        assert read(text).emitter in (None, "format-patch")


@pytest.mark.parametrize(
    "body",
    [
        f"Commit: {B}\nBranch: main\nAuthor: {ADA}\nStatus: failed\n\nSee the log.\n",
        f"tree: https://git.example.org/tides main\nhead: {A}\ncommit: {B} {TITLE}\n\n{DIFF}",
        f"Link: {LINK}\n\nThat one needs this too:\n\n{DIFF}",
        f"The following commit broke the main branch here:\n\n{LOG}{CHANGE}",
        f"commit {B} upstream.\n\n{BODY}\n{CHANGE}",
    ],
)
def test_mail_that_refers_to_a_commit_is_no_push(body):
    assert read(mail("[tides] Trouble", body)).emitter in (None, "format-patch")


def test_a_title_that_looks_like_a_field_stays():
    body = SHAPES["commit twice"][0].replace(TITLE, "branch: rename")
    notice = read(mail("[tides] branch: rename", body))
    assert (notice.ref, notice.commits[0].subject) == (None, "branch: rename")


def test_headers_give_the_ends_to_the_mail_of_the_last_commit():
    body = f"Greetings from the harbour.\n\n{LOG}{CHANGE}"
    last, other = (read(HEADERS + mail("News", body.replace(B, id))) for id in (B, C))
    assert (last.ref, last.old, last.new, last.commits[0].subject) == (MAIN, A, B, TITLE)
    assert (other.ref, other.new, other.commits[0].id) == (MAIN, None, C)
    alone = read(HEADERS + mail("News", f"All is new.\n\n{STAT}\n"))
    assert (alone.new, alone.commits, len(alone.files)) == (B, [], 2)


def test_a_log_of_several_commits():
    later = LOG.replace(B, C).replace("Mar 5", "Mar 6")
    notice = read(mail("tides: 2 commits", f"{STAT}\n\nNew commits:\n{later}\n{LOG}\n{DIFF}"))
    assert [(c.id, c.subject) for c in notice.commits] == [(B, TITLE), (C, TITLE)]


def test_files_that_are_given_only_for_the_push(cli, save):
    body = (
        "cleo pushed a change to branch main\nin repository tides.\n\n"
        f"    from {A[:7]} Start\n     add {B[:7]} {TITLE}\n\n"
        f"No new revisions were added by this update.\n\nSummary of changes:\n{STAT}\n"
    )
    for text in (mail("branch main updated", body), fixture("gitlab-two-commits")):
        path = save(text.encode())
        commit = commitlens.show(str(path), repo=False)
        assert commit.files is None
        assert "src/tide.py" in [file.path for file in commit.push_files]
        assert "The whole push: " in cli("show", path, "--no-repo").out
        assert "tide.py" in cli("diff", path, "--no-repo").out


@pytest.mark.parametrize(
    ("headers", "author"),
    [
        (f"From: \"'Ada Marsh' via Tides\" <list@example.net>\nX-Original-From: {ADA}", ADA),
        (f"From: Ada Marsh via Tides <list@example.net>\nReply-To: {ADA}", ADA),
        (f"From: list@example.net\nReply-To: list@example.net, {ADA}", ADA),
        (f"From: Ada Marsh via Tides <list@example.net>\nCc: B <b@example.org>, {ADA}", ADA),
        ("From: Ada Marsh via Tides <list@example.net>", Person("Ada Marsh")),
        (f"From: {ADA}\nReply-To: Ben Reed <ben@example.org>", ADA),
    ],
)
def test_a_sender_that_a_list_rewrote(headers, author):
    text = f"{headers}\nList-Post: <mailto:list@example.net>\nSubject: [PATCH] {TITLE}\n\n{CHANGE}"
    assert read(text).commits[0].author == author
