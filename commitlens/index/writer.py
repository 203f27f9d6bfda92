"""Put prepared mail into the index, each mail once."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import NamedTuple

from commitlens.index.identity import Identity
from commitlens.index.records import NoticeRow, Prepared, prepare
from commitlens.index.schema import READER_VERSION, open_index, storage_errors, transaction
from commitlens.mail.sources import Raw


@dataclass(slots=True)
class IngestReport:
    """What became of every message: `read` is `added` + `duplicates` + `skipped`."""

    read: int = 0
    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    #: Of those added: how many of each type, and how many replaced a snippet or a poorer copy.
    pushes: int = 0
    events: int = 0
    other: int = 0
    superseded: int = 0
    #: Of those read: how many lie in the part of an mbox that an earlier run had finished.
    unchanged: int = 0
    #: How many notices were derived again from the raw mail, if that was done.
    rebuilt: int | None = None
    #: From `fetch`: the months of which the server sent fewer messages than it counts.
    incomplete: list[str] = field(default_factory=list)
    index: str | None = None


@dataclass(slots=True)
class Bookmark:
    """How far an mbox has been read. The last message is read again: it may have grown."""

    path: str
    offset: int
    size: int
    fingerprint: str
    #: How many messages precede `offset`, and how many of those were skipped.
    messages: int
    skipped: int
    #: The row made of the message at `offset`.
    mail: int | None


class Month(NamedTuple):
    server: str
    list: str
    month: str


class Writer:
    """`add` and `drop_if_unfinished` belong inside a `transaction`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.report = IngestReport()

    def add(self, mail: Prepared, mail_id: int | None = None) -> int | None:
        """Add the notices of `mail` that are new; return its row, if any was."""
        report = self.report
        report.read += len(mail.notices) or 1
        report.skipped += not mail.notices
        for part, row in enumerate(mail.notices):
            rivals = self._same(row.identity)
            if not all(row.identity.better_than(rival) for _, _, rival in rivals):
                report.duplicates += 1
                continue
            if mail_id is None:
                sql = "INSERT INTO mails (source, data) VALUES (?, ?)"
                mail_id = self.db.execute(sql, (mail.source, mail.data)).lastrowid
            for notice, _, _ in rivals:
                self._delete("id", notice)
            self._insert(mail_id, part, row)
            self.db.executemany(
                "DELETE FROM mails WHERE id = ?"
                " AND NOT EXISTS (SELECT 1 FROM notices WHERE mail = mails.id)",
                [(rival_mail,) for _, rival_mail, _ in rivals],
            )
            report.added += 1
            report.superseded += bool(rivals)
            report.pushes += row.type == "push"
            report.events += row.type == "event"
            report.other += row.type == "other"
        return mail_id

    def _same(self, identity: Identity) -> list[tuple[int, int, Identity]]:
        rows = self.db.execute(
            "SELECT id, mail, topic, message_id, at, detail, quality FROM notices"
            " WHERE topic = :topic AND (message_id IS NULL OR :id IS NULL OR message_id = :id)",
            {"topic": identity.topic, "id": identity.message_id},
        )
        known = ((row[0], row[1], Identity(*row[2:])) for row in rows)
        return [entry for entry in known if identity.same_mail(entry[2])]

    def _insert(self, mail: int | None, part: int, row: NoticeRow) -> None:
        notice = self.db.execute(
            "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (mail, part, *row.identity, row.type, row.repo, row.ref, row.number, row.record),
        ).lastrowid
        push = (row.identity.at, row.repo, row.ref, row.pusher)
        for mention in row.mentions:
            id = self.db.execute(
                "INSERT INTO mentions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (notice, *mention[:2], *push, *mention[2:6]),
            ).lastrowid
            if mention.words:
                self.db.execute(
                    "INSERT INTO words (rowid, text) VALUES (?, ?)", (id, mention.words)
                )

    def _delete(self, column: str, value: int) -> None:
        """Rows of `words` stay behind. No mention takes their numbers again, so none finds them."""
        chosen = f"SELECT id FROM notices WHERE {column} = ?"
        self.db.execute(f"DELETE FROM mentions WHERE notice IN ({chosen})", (value,))
        self.db.execute(f"DELETE FROM notices WHERE {column} = ?", (value,))

    def drop_if_unfinished(self, mail_id: int, again: Prepared) -> None:
        """Drop a mail that was read while it was still being written, if `again` has more of it."""
        stored = self.db.execute("SELECT data FROM mails WHERE id = ?", (mail_id,)).fetchone()
        if stored and again.data:
            old, new = (zlib.decompress(data).rstrip() for data in (stored[0], again.data))
            if len(new) > len(old) and new.startswith(old):
                self._delete("mail", mail_id)
                self.db.execute("DELETE FROM mails WHERE id = ?", (mail_id,))

    def bookmark(self, path: str) -> Bookmark | None:
        row = self.db.execute("SELECT * FROM bookmarks WHERE path = ?", (path,)).fetchone()
        return Bookmark(*row) if row else None

    def set_bookmark(self, bookmark: Bookmark) -> None:
        self.db.execute("REPLACE INTO bookmarks VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(bookmark))

    def fetched(self, month: Month) -> int | None:
        """How many messages the month had when it was fetched whole."""
        sql = "SELECT messages FROM months WHERE server = ? AND list = ? AND month = ?"
        row = self.db.execute(sql, month).fetchone()
        return int(row[0]) if row else None

    def set_fetched(self, month: Month, messages: int) -> None:
        self.db.execute("REPLACE INTO months VALUES (?, ?, ?, ?)", (*month, messages))

    def is_stale(self) -> bool:
        """Whether older readers than today's derived the notices."""
        row = self.db.execute("SELECT value FROM meta WHERE key = 'reader'").fetchone()
        return bool(row[0] < READER_VERSION)

    def rederive(self) -> int:
        """Read every stored mail again, as one transaction; return how many notices that gives."""
        fresh = Writer(self.db)
        with transaction(self.db):
            self.db.execute("DELETE FROM mentions")
            self.db.execute("DELETE FROM notices")
            self.db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            last = 0
            sql = "SELECT id, source, data FROM mails WHERE id > ? ORDER BY id LIMIT 1"
            while row := self.db.execute(sql, (last,)).fetchone():
                last = row[0]
                fresh.add(prepare(Raw(row[1], zlib.decompress(row[2]))), last)
            self.db.execute("UPDATE meta SET value = ? WHERE key = 'reader'", (READER_VERSION,))
        return fresh.report.added - fresh.report.superseded


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """A writer for the index at `path`. SQLite's errors leave it as `StorageError`."""
    db = open_index(path, write=True)
    assert db
    with closing(db), storage_errors(path):
        yield Writer(db)
