"""Questions to the mail at hand: the index, and a temporary one for `--mail`, as one."""

import heapq
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from commitlens.errors import InputError
from commitlens.index.identity import Identity
from commitlens.index.records import DESCRIBED, load_notice
from commitlens.index.schema import open_index, storage_errors
from commitlens.model import EventNotice, PushNotice
from commitlens.notices import read_notices

_COLUMNS = "n.id, n.mail, n.part, n.record, n.topic, n.message_id, n.at, n.detail, n.quality"
_SHORTEST_ID = 6


@dataclass(slots=True)
class Stored:
    """A push notice without its patches, and where to get them."""

    notice: PushNotice
    db: sqlite3.Connection
    mail: int
    part: int

    def raw(self) -> tuple[str, bytes]:
        sql = "SELECT source, data FROM mails WHERE id = ?"
        source, data = self.db.execute(sql, (self.mail,)).fetchone()
        return source, zlib.decompress(data)

    def whole(self) -> PushNotice:
        source, data = self.raw()
        try:
            notices = read_notices(data, source)[self.part : self.part + 1]
        except InputError:  # today's readers are not those that made the index
            return self.notice
        return notices[0] if notices and isinstance(notices[0], PushNotice) else self.notice


@dataclass(slots=True)
class Search:
    """Which commits to list. The first four are exact; the rest only rule commits out early."""

    pusher: str | None = None
    refs: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    author: str | None = None
    words: Sequence[str] = ()
    #: Lists of pieces of paths; a commit needs one piece from each list.
    paths: list[list[str]] = field(default_factory=list)


class Archive(ExitStack):
    def __init__(
        self, mail: Sequence[Path], index: Path | None, warn: Callable[[str], None]
    ) -> None:
        super().__init__()
        #: Where both hold the same mail equally well, the first one's counts.
        self.stores: list[sqlite3.Connection] = []
        with ExitStack() as opening:
            opening.enter_context(storage_errors(index))
            if mail and (db := open_index(None, write=True)):
                from commitlens.index.ingest import ingest_sources
                from commitlens.index.writer import Writer

                self.stores.append(opening.enter_context(closing(db)))
                ingest_sources(Writer(db), mail, warn=warn, lasting=False)
            if index and (db := open_index(index, write=False)):
                self.stores.append(opening.enter_context(closing(db)))
                db.execute("BEGIN")  # one snapshot, whatever a writer does meanwhile
            self.push(opening.pop_all())
        #: The repositories whose mail counts; None for all.
        self.projects: Sequence[str] | None = None
        self._load = lru_cache(maxsize=16)(load_notice)

    def __enter__(self) -> "Archive":
        return self

    def is_empty(self) -> bool:
        return not any(db.execute("SELECT 1 FROM notices LIMIT 1").fetchone() for db in self.stores)

    def repos(self) -> list[str]:
        """Skips from name to name, so that the size of the index does not matter."""
        sql = """
            WITH RECURSIVE names (name) AS (
                SELECT min(repo) FROM notices UNION ALL
                SELECT (SELECT min(repo) FROM notices WHERE repo > name)
                FROM names WHERE name NOT NULL
            ) SELECT name FROM names WHERE name NOT NULL"""
        return sorted({name for db in self.stores for (name,) in db.execute(sql)})

    def announced_ids(self, repo: str) -> Iterator[tuple[str, str | None]]:
        """Ids and subjects, the last ingested first."""
        sql = "SELECT commit_id, subject FROM mentions WHERE repo = ? ORDER BY id DESC"
        return (row for db in self.stores for row in db.execute(sql, (repo,)))

    def repo_url(self, repo: str) -> str | None:
        sql = "SELECT record FROM notices WHERE repo = ? ORDER BY at DESC LIMIT 1"
        records = (record for db in self.stores for (record,) in db.execute(sql, (repo,)))
        return next(filter(None, (load_notice(record).repo_url for record in records)), None)

    def about(self, id: str) -> list[Stored]:
        """Notices that mention an id which begins with `id` or begins it; oldest first."""
        shorter = [id[:length] for length in range(_SHORTEST_ID, len(id))]
        where = f"""n.id IN (
            SELECT notice FROM mentions WHERE commit_id >= ? AND commit_id < ? UNION
            SELECT notice FROM mentions WHERE commit_id IN ({_marks(shorter)}))"""
        return list(self._pushes(where, [id, id + "g", *shorter]))

    def about_pull_request(self, number: int) -> list[Stored]:
        return list(
            self._pushes("n.id IN (SELECT notice FROM mentions WHERE pull_request = ?)", [number])
        )

    def pushes(self) -> Iterator[Stored]:
        return self._pushes("n.type = 'push'", [])

    def events(self, number: int) -> list[EventNotice]:
        notices = (self._load(row[3]) for _, row in self._rows("n.number = ?", [number]))
        return [notice for notice in notices if isinstance(notice, EventNotice)]

    def last_time(self) -> int:
        """When the newest mail was sent, whatever it is about."""
        return max(
            (db.execute("SELECT max(at) FROM notices").fetchone()[0] or 0 for db in self.stores),
            default=0,
        )

    def search(self, search: Search) -> Iterator[str]:
        """Ids of pushed commits that may match, the last pushed first, with repeats."""
        where, values = self._in_projects("m")
        exact = {
            "m.pusher = ? COLLATE NOCASE": search.pusher,
            "m.at >= ?": search.since,
            "m.at <= ? AND m.at != 0": search.until,
        }
        for clause, value in exact.items():
            if value is not None:
                where, values = f"{where} AND {clause}", [*values, value]
        if search.refs:
            where, values = f"{where} AND m.ref IN ({_marks(search.refs)})", [*values, *search.refs]
        if (narrowed := _content(search)) and len(self.stores) == 1:
            # A summary row stands or falls with the mail that describes its commit, if any does.
            content, more = narrowed
            where += f""" AND CASE m.verb WHEN '{DESCRIBED}' THEN {content.format("m")}
                ELSE coalesce((
                SELECT max({content.format("d")}) FROM mentions d WHERE d.verb = '{DESCRIBED}'
                AND d.commit_id >= m.commit_id AND d.commit_id < m.commit_id || 'g'), 1) END"""
            values += more + more
        sql = f"""SELECT m.at, m.commit_id FROM mentions m INDEXED BY mentions_by_time
            WHERE m.verb NOT IN ('omit', 'discard') AND {where} ORDER BY m.at DESC, m.id DESC"""
        cursors = [db.execute(sql, values) for db in self.stores]
        return (id for _, id in heapq.merge(*cursors, key=lambda row: -row[0]))

    def _in_projects(self, table: str) -> tuple[str, list[Any]]:
        if self.projects is None:
            return "1", []
        # The + keeps SQLite from choosing the index on repo over a narrower one.
        return f"(+{table}.repo IS NULL OR +{table}.repo IN ({_marks(self.projects)}))", [
            *self.projects
        ]

    def _pushes(self, where: str, values: list[Any]) -> Iterator[Stored]:
        for db, row in self._rows(where, values):
            if isinstance(notice := self._load(row[3]), PushNotice):
                yield Stored(notice, db, row[1], row[2])

    def _rows(self, where: str, values: list[Any]) -> Iterator[tuple[sqlite3.Connection, Any]]:
        scope, names = self._in_projects("n")
        sql = f"SELECT {_COLUMNS} FROM notices n WHERE {where} AND {scope} ORDER BY n.at, n.id"
        streams = [self._unrivalled(db, db.execute(sql, values + names)) for db in self.stores]
        return heapq.merge(*streams, key=lambda entry: entry[1][6])

    def _unrivalled(
        self, db: sqlite3.Connection, rows: Iterable[Any]
    ) -> Iterator[tuple[sqlite3.Connection, Any]]:
        """The rows for which no other store has a better copy of the same mail."""
        sql = "SELECT topic, message_id, at, detail, quality FROM notices WHERE topic = ?"
        others = [
            (o, self.stores.index(o) < self.stores.index(db)) for o in self.stores if o is not db
        ]
        for row in rows:
            own = Identity(*row[4:])
            if not any(
                own.same_mail(rival)
                and (not own.better_than(rival) if first else rival.better_than(own))
                for other, first in others
                for rival in map(Identity._make, other.execute(sql, (own.topic,)))
            ):
                yield db, row


def _content(search: Search) -> tuple[str, list[Any]] | None:
    """A condition on the mention `{0}`, true of all that match and of those with parts unknown."""
    clauses, values = [], []
    if search.author and "@" not in search.author:  # an archive may have shortened the address
        clauses.append("(instr({0}.author, ?) OR instr({0}.author, '...@'))")
        values.append(search.author.casefold())
    if words := [word for word in search.words if re.fullmatch(r"[A-Za-z0-9]+", word)]:
        clauses.append("{0}.id IN (SELECT rowid FROM words WHERE words MATCH ?)")
        values.append(" ".join(f'"{word}"*' for word in words))
    for pieces in search.paths:
        clauses.append("(" + " OR ".join(["instr({0}.paths, ?)"] * len(pieces)) + ")")
        values += pieces
    return ("({0}.paths IS NULL OR " + " AND ".join(clauses) + ")", values) if clauses else None


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
