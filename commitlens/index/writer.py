"""Put prepared mail into the index, each mail once."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from commitlens.index.codec import stamp, unpack
from commitlens.index.identity import IDENTITY, Identity
from commitlens.index.records import NoticeRow, Prepared, prepared_batches
from commitlens.index.schema import is_stale, open_index, skipped_in, storage_errors, transaction
from commitlens.mail.sources import Raw

#: Called with how much is done, and how much there is in all if that is known.
Progress = Callable[[int, int | None], None]


@dataclass(slots=True)
class IngestReport:
    """Counts of the messages in one run: `read` is `added` + `duplicates` + `skipped`."""

    read: int = 0
    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    #: Of those added: how many of each type, and how many replaced a snippet or a poorer copy.
    pushes: int = 0
    events: int = 0
    other: int = 0
    superseded: int = 0
    #: Of those read: how many lie in the part of an mbox or inbox that an earlier run had finished.
    unchanged: int = 0
    #: How many notices were derived again from the raw mail, if that was done.
    rebuilt: int | None = None
    #: From `fetch`: the months of which the server sent fewer messages than it counts.
    incomplete: list[str] = field(default_factory=list)
    index: str | None = None


@dataclass(slots=True)
class Bookmark:
    """How far an mbox has been read. The last message is read again: it may have grown.

    For a public-inbox repository, `fingerprint` is the last commit that was read.
    """

    path: str
    offset: int
    size: int
    modified: str
    fingerprint: str
    #: How many messages precede `offset`, and how many of those were skipped.
    messages: int
    skipped: int
    #: The row that holds the message at `offset`.
    mail: int | None


class Month(NamedTuple):
    server: str
    list: str
    month: str


class _StoredCopy(NamedTuple):
    """A stored notice that may be the same mail as a new one."""

    id: int
    mail: int
    identity: Identity


class Writer:
    """Writes mail to the index. Call `add` and `drop_if_unfinished` in a `transaction`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.report = IngestReport()

    def add(self, mail: Prepared, stored_as: int | None = None) -> int | None:
        """Add the new notices of `mail`; return the row of the mail, or of its duplicate."""
        report, mail_id, duplicate = self.report, stored_as, None
        report.read += len(mail.notices) or 1
        report.skipped += not mail.notices
        for part, (row, copies) in enumerate(
            zip(mail.notices, self._stored_copies(mail), strict=True)
        ):
            if copies and not row.identity.better_than(copies[0].identity):
                report.duplicates += 1
                duplicate = copies[0].mail
                continue
            if mail_id is None:
                sql = "INSERT INTO mails (source, data) VALUES (?, ?)"
                mail_id = self.db.execute(sql, (mail.source, mail.data)).lastrowid
            self._insert(mail_id, part, row)
            for copy in copies:
                self._delete("id", copy.id)
                if stored_as is None:  # a rebuild never deletes raw mail
                    self.db.execute(
                        "DELETE FROM mails WHERE id = ?"
                        " AND NOT EXISTS (SELECT 1 FROM notices WHERE mail = mails.id)",
                        (copy.mail,),
                    )
            report.added += 1
            report.superseded += bool(copies)
            report.pushes += row.type == "push"
            report.events += row.type == "event"
            report.other += row.type == "other"
        return mail_id or duplicate

    def _stored_copies(self, mail: Prepared) -> list[list[_StoredCopy]]:
        """Return, for each notice, its best stored copy and any others that it would replace.

        Two entries of one page are two mails however alike they look, so a stored notice stands for
        one entry only, and a notice replaces one entry of a page only.
        """
        identities = [row.identity for row in mail.notices]
        found = [self._copies_of(identity) for identity in identities]
        chosen: list[list[_StoredCopy]] = [[] for _ in identities]
        taken: set[int] = set()
        for exactly in (True, False):  # so that a page read again finds its own entries
            for part, own in enumerate(identities):
                free = (r for r in found[part] if r.id not in taken)
                free = (r for r in free if r.identity == own or not exactly)
                if chosen[part] or not (best := next(free, None)):
                    continue
                by_mail = {best.mail: best}
                for other in free if own.better_than(best.identity) else ():
                    if all(other.identity.same_mail(r.identity) for r in by_mail.values()):
                        by_mail.setdefault(other.mail, other)
                chosen[part] = list(by_mail.values())
                taken.update(copy.id for copy in chosen[part])
        return chosen

    def _copies_of(self, own: Identity) -> list[_StoredCopy]:
        """Return the stored copies of a notice, by quality and then by nearness in time."""
        rows = self.db.execute(
            f"SELECT id, mail, {IDENTITY} FROM notices"
            " WHERE topic = :topic AND (message_id IS NULL OR :id IS NULL OR message_id = :id)"
            " ORDER BY quality DESC, length(detail) DESC, abs(at - :at), id",
            {"topic": own.topic, "id": own.message_id, "at": own.at},
        )
        known = (_StoredCopy(row[0], row[1], Identity(*row[2:])) for row in rows)
        return [copy for copy in known if own.same_mail(copy.identity)]

    def _insert(self, mail: int | None, part: int, row: NoticeRow) -> None:
        notice = self.db.execute(
            f"INSERT INTO notices (mail, part, {IDENTITY}, type, repo, repo_url, ref, number,"
            " record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (mail, part, *row.identity, *row[1:7]),
        ).lastrowid
        push = (notice, row.identity.at, row.repo, row.ref, row.pusher)
        for *columns, words, identifiers in row.mentions:
            id = self.db.execute(
                "INSERT INTO mentions (notice, at, repo, ref, pusher, commit_id, verb,"
                " pull_request, subject, author, paths, worded)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*push, *columns, words is not None),
            ).lastrowid
            if words or identifiers:
                terms = f"{words or ''} {identifiers}"
                self.db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (id, terms))

    def _delete(self, column: str, value: int) -> None:
        """Delete notices and their mentions.

        Rows of `words` stay behind. No mention takes their numbers again, so none finds them.
        """
        chosen = f"SELECT id FROM notices WHERE {column} = ?"
        self.db.execute(f"DELETE FROM mentions WHERE notice IN ({chosen})", (value,))
        self.db.execute(f"DELETE FROM notices WHERE {column} = ?", (value,))

    def drop_if_unfinished(self, mail_id: int, again: Prepared) -> None:
        """Drop a mail that was read while it was still being written, now that it is `again`."""
        stored = self.db.execute("SELECT data FROM mails WHERE id = ?", (mail_id,)).fetchone()
        if stored and again.data:
            old, new = (unpack(data).rstrip() for data in (stored[0], again.data))
            # It stopped early, or it ran on into a separator that was not whole yet.
            ran_on = old.startswith(new) and b"From ".startswith(old[len(new) :].lstrip()[:5])
            if old != new and (new.startswith(old) or ran_on):
                self._delete("mail", mail_id)
                self.db.execute("DELETE FROM mails WHERE id = ?", (mail_id,))

    @cached_property
    def _skipped(self) -> set[str]:
        return set(skipped_in(self.db))

    def set_skipped(self, source: str, problem: str | None) -> None:
        """Record why a mail could not be read, or that it now could, so that checks know."""
        if problem:
            self.db.execute("REPLACE INTO meta VALUES (?, ?)", (f"skipped {source}", problem))
        elif source in self._skipped:
            self.db.execute("DELETE FROM meta WHERE key = ?", (f"skipped {source}",))

    def forget_skipped(self) -> None:
        self.db.execute("DELETE FROM meta WHERE key GLOB 'skipped *'")

    def bookmark(self, path: str) -> Bookmark | None:
        row = self.db.execute("SELECT * FROM bookmarks WHERE path = ?", (path,)).fetchone()
        return Bookmark(*row) if row else None

    def set_bookmark(self, bookmark: Bookmark) -> None:
        self.db.execute("REPLACE INTO bookmarks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(bookmark))

    def fetched(self, month: Month) -> int | None:
        """Return how many messages the month had when it was fetched whole, if it was."""
        sql = "SELECT messages FROM months WHERE server = ? AND list = ? AND month = ?"
        row = self.db.execute(sql, month).fetchone()
        return int(row[0]) if row else None

    def set_fetched(self, month: Month, messages: int) -> None:
        self.db.execute("REPLACE INTO months VALUES (?, ?, ?, ?)", (*month, messages))

    def rederive(self, jobs: int | None = None, progress: Progress | None = None) -> int:
        """Read every stored mail again, as one transaction; return how many notices that gives."""
        db, fresh, done = self.db, Writer(self.db), 0
        with transaction(db):
            # Without bookmarks, an mbox gives again what the old readers skipped or merged.
            for table in ("mentions", "notices", "bookmarks"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            (total,) = db.execute("SELECT count(*) FROM mails").fetchone()
            for batch in prepared_batches(self._mails(), jobs):
                for id, mail in batch:
                    fresh.add(mail, id)
                done += len(batch)
                if progress:
                    progress(done, total)
            db.execute("REPLACE INTO meta VALUES ('reader', ?)", (stamp(),))
            return int(db.execute("SELECT count(*) FROM notices").fetchone()[0])

    def _mails(self) -> Iterator[tuple[int, Raw]]:
        last, sql = 0, "SELECT id, source, data FROM mails WHERE id > ? ORDER BY id LIMIT 1"
        while row := self.db.execute(sql, (last,)).fetchone():
            last = row[0]
            yield last, Raw(row[1], unpack(row[2]))


@contextmanager
def writing(
    path: Path, rebuild: bool = False, jobs: int | None = None, progress: Progress | None = None
) -> Iterator[Writer]:
    """Yield a writer for the index at `path`, whose notices are first derived again if need be.

    SQLite's errors leave it as `StorageError`, and damage as `Damaged`.
    """
    from commitlens.index.damage import check  # a temporary index is never checked

    db = open_index(path, write=True)
    assert db
    with storage_errors(path), closing(db):
        check(db, path, always=rebuild)
        writer = Writer(db)
        writer.report.index = str(path)
        if rebuild or is_stale(db):
            writer.report.rebuilt = writer.rederive(jobs, progress)
        yield writer
