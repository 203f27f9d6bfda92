"""Small mails written to order, and what an index holds."""

import hashlib
import sqlite3
import sys
import zlib
from contextlib import closing
from datetime import timedelta
from email.utils import format_datetime

import commitlens
from fixtures.repo import MIRA, START

COMMITLENS = [sys.executable, "-c", "from commitlens.cli import main; main()"]
INTRO = "This is an automated email from the ASF dual-hosted git repository.\n\n"
FOOTER = "\n-- \nThis is an automated message from the Apache Git Service.\n"


def id_of(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def mail(body, minute=0, id=None, subject="News", headers=""):
    """`minute` counts from START. None leaves out the Date, or the Message-ID."""
    if minute is not None:
        headers += f"Date: {format_datetime(START + timedelta(minutes=minute))}\n"
    if id is not None:
        headers += f"Message-ID: <{id}@example.org>\n"
    return f"From: list@example.org\nSubject: {subject}\n{headers}\n{body}".encode()


def intro(what, pusher="mira", branch="main", repo="lighthouse"):
    return (
        f"{INTRO}{pusher} pushed a {what} to branch {branch}\n"
        f"in repository https://gitbox.example.org/repos/{repo}.git\n\n"
    )


def commit_text(number, subject=None, path="src/light/beam.py", line="x", author=MIRA, **where):
    lines = line.split("\n")
    return (
        f"{intro('commit', **where)}commit {id_of(number)}\nAuthor: {author}\n"
        f"AuthorDate: Mon May 6 09:00:00 2024 +0000\n\n    {subject or f'Change {number}'}\n---\n"
        f" {path} | {len(lines)} +\n 1 file changed, {len(lines)} insertions(+)\n\n"
        f"diff --git a/{path} b/{path}\nindex 1111111..2222222 100644\n--- a/{path}\n+++ b/{path}\n"
        f"@@ -1 +1,{len(lines) + 1} @@\n first\n" + "".join(f"+{text}\n" for text in lines)
    )


def commit_mail(number, **details):
    return mail(commit_text(number, **details), number, number)


def summary_text(old, added=(), discarded=(), **where):
    rows = [("discard", n) for n in discarded] or [("from", old)]
    rows += [("add", n) for n in added]
    table = "".join(f"{verb:>8} {id_of(n)[:7]}  Change {n}\n" for verb, n in rows)
    return f"{intro('change', **where)}{table}\nNo new revisions were added by this update.\n"


def comment_text(said, anchor="", number=7):
    link = f"https://github.com/example/lighthouse/pull/{number}{anchor and '#issuecomment-'}"
    return (
        f"noor commented on pull request #{number}:\nURL: {link}{anchor}\n\n\n   {said}\n{FOOTER}"
    )


def ingest(index, *sources, **options):
    return commitlens.ingest(*sources, index=index, repo=False, **options)


def counts(report):
    assert report.read == report.added + report.duplicates + report.skipped
    assert report.added == report.pushes + report.events + report.other
    return report.added, report.duplicates, report.skipped


def logged(index, **where):
    return [c.id for c in commitlens.log(where=commitlens.Filter(**where), index=index, repo=False)]


def query(index, sql, *values):
    with closing(sqlite3.connect(index)) as db, db:
        return db.execute(sql, values).fetchall()


def contents(index):
    """Every row of a sound index."""
    assert query(index, "PRAGMA integrity_check") == [("ok",)]
    tables = ("meta", "notices", "mentions", "bookmarks", "months")
    rows = {table: query(index, f"SELECT * FROM {table}") for table in tables}
    mails = query(index, "SELECT * FROM mails")
    rows["mails"] = [(id, source, zlib.decompress(data)) for id, source, data in mails]
    rows["words"] = query(index, "SELECT rowid FROM words WHERE words MATCH 'change'")
    return rows
