"""Query the index and `--mail` together. The latter goes into a temporary index."""

import heapq
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commitlens.errors import InputError, StorageError
from commitlens.index.codec import (
    DESCRIBED,
    REBUILD,
    RELEASED,
    dump_notice,
    load_notice,
    place_of,
    unpack,
)
from commitlens.index.identity import IDENTITY, Identity
from commitlens.index.schema import is_stale, open_index, reader_of, skipped_in, storage_errors
from commitlens.index.words import identifier_query
from commitlens.model import PATCHWORK_BOT, EventNotice, Notice, PushNotice
from commitlens.notices import read_notices

if TYPE_CHECKING:
    from commitlens.notices.tags import Tags

_COLUMNS = f"at, mail, part, record, type, ref, number, {IDENTITY}, id"
# Where a mail's headers have none of these, a word of its text is in its bytes as it is.
_ENCODINGS = (b"base64", b"quoted-printable", b"flowed", b"html", b"utf-16")
_SHORTEST_ID = 6


@dataclass(slots=True)
class Stored:
    """A push notice without its patches, and where to get them."""

    notice: PushNotice
    db: sqlite3.Connection
    mail: int
    part: int

    @property
    def tags(self) -> "Tags":
        """What the mail's subject says of a patch's version and its place in a series."""
        from commitlens.notices.tags import tags_of

        return tags_of(self.notice.subject or "")

    def raw(self) -> tuple[str, bytes]:
        return _raw(self.db, self.mail)

    def whole(self) -> PushNotice:
        notices = _read_again(self.db, self.mail)[self.part : self.part + 1]
        return notices[0] if notices and isinstance(notices[0], PushNotice) else self.notice

    def may_hold(self, name: str) -> bool:
        """Whether the mail may have `name`. Much faster than reading it."""
        if not (name.isascii() and name.isidentifier()) or self.notice.pasted:
            return True
        data = self.raw()[1]
        if name.encode() in data:
            return True
        head = data.partition(b"\n\n")[0].lower()
        return b"multipart/" in head or b"message/" in head or any(e in head for e in _ENCODINGS)


def _raw(db: sqlite3.Connection, mail: int) -> tuple[str, bytes]:
    source, data = db.execute("SELECT source, data FROM mails WHERE id = ?", (mail,)).fetchone()
    return source, unpack(data)


def _bytes_of(db: sqlite3.Connection, mail: int) -> bytes:
    return _raw(db, mail)[1]


def _read_again(db: sqlite3.Connection, mail: int) -> list[Notice]:
    source, data = _raw(db, mail)
    try:
        return read_notices(data, source)
    except InputError:  # today's readers are not those that made the index
        return []


@dataclass(slots=True)
class Search:
    """Which commits to list. The first four are exact; the rest only rule commits out early."""

    pusher: str | None = None
    refs: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    author: str | None = None
    #: As `words_of` gives them, so letters and digits only.
    words: Sequence[str] = ()
    #: Lists of pieces of paths; a commit needs one piece from each list.
    paths: list[list[str]] = field(default_factory=list)
    #: What a changed line must have, as whole identifiers.
    symbol: str | None = None


class Archive(ExitStack):
    def __init__(
        self, mail: Sequence[Path], index: Path | None, warn: Callable[[str], None]
    ) -> None:
        super().__init__()
        #: Where both hold the same mail equally well, the first one's counts.
        self.stores: list[sqlite3.Connection] = []
        self._stale: sqlite3.Connection | None = None
        #: The warning for each message or file that could not be read, now or by `ingest`.
        self.skipped: list[str] = []
        with ExitStack() as opening:
            opening.enter_context(storage_errors(index))
            if mail and (db := open_index(None, write=True)):
                from commitlens.index.ingest import ingest_sources
                from commitlens.index.writer import Writer

                self.stores.append(opening.enter_context(closing(db)))
                with storage_errors(None):
                    ingest_sources(Writer(db), mail, warn=self.skipped.append, lasting=False)
                for warning in self.skipped:
                    warn(warning)
            if index and (db := open_index(index, write=False)):
                self.stores.append(opening.enter_context(closing(db)))
                if reader_of(db) in RELEASED and os.access(index, os.W_OK):
                    _upgrade(index, warn)
                db.execute("BEGIN")  # one snapshot, whatever a writer does meanwhile
                self.skipped += [
                    f"`ingest` skipped {source}: {problem}; ingest a sound copy, or accept the"
                    " loss with `commitlens ingest --rebuild`"
                    for source, problem in skipped_in(db).items()
                ]
                if is_stale(db):
                    self._stale = db
                    warn(f"another release wrote {index}; {REBUILD} to bring it up to date")
            self.push(opening.pop_all())
        #: The repositories whose mail counts; None for all.
        self.projects: Sequence[str] | None = None
        self._load = lru_cache(maxsize=16)(load_notice)
        self._read_again = lru_cache(maxsize=4)(_read_again)

    def __enter__(self) -> "Archive":
        return self

    def only(self, projects: Sequence[str] | None) -> "Archive":
        """Return the same mail, as far as it is about these repositories. This one stays whole."""
        view = copy(self)
        view.projects = projects
        return view

    def is_empty(self) -> bool:
        return not any(db.execute("SELECT 1 FROM notices LIMIT 1").fetchone() for db in self.stores)

    def repos(self) -> list[str]:
        """Return the repositories that the mail names.

        Skips from name to name, so that the size of the index does not matter.
        """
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
        """The one that the newest mail gives."""
        sql = """SELECT at, repo_url FROM notices INDEXED BY notices_with_url
            WHERE repo = ? AND repo_url IS NOT NULL ORDER BY at DESC LIMIT 1"""
        rows = [row for db in self.stores for row in db.execute(sql, (repo,))]
        return max(rows)[1] if rows else None

    def about(self, id: str) -> list[Stored]:
        """Notices that mention an id which begins with `id` or begins it; oldest first."""
        shorter = [id[:length] for length in range(_SHORTEST_ID, len(id))]
        where = f"""n.id IN (
            SELECT notice FROM mentions WHERE commit_id >= ? AND commit_id < ? UNION
            SELECT notice FROM mentions WHERE commit_id IN ({_marks(shorter)}))"""
        return list(self._pushes(where, [id, id + "g", *shorter]))

    def about_any(self, ids: Iterable[str]) -> list[Stored]:
        """What `about` gives for each of a few hundred ids, and perhaps more, each notice once."""
        keys = list({id[:_SHORTEST_ID] for id in ids})
        where = f"""n.id IN (
            WITH keys (key) AS (VALUES {", ".join(["(?)"] * len(keys))})
            SELECT notice FROM keys CROSS JOIN mentions
            ON commit_id >= key AND commit_id < key || 'g')"""
        return list(self._pushes(where, keys)) if keys else []

    def about_pull_request(self, number: int) -> list[Stored]:
        return list(
            self._pushes("n.id IN (SELECT notice FROM mentions WHERE pull_request = ?)", [number])
        )

    def pushes(self, files: bool = True) -> Iterator[Stored]:
        """Yield the push notices. Without their commits' `files`, they load much faster."""
        return self._pushes("n.type = 'push'", [], files)

    def push_notices(self) -> tuple[list[PushNotice], Iterator[PushNotice]]:
        """What `pushes(files=False)` holds: the undated, and the rest newest first, as needed."""
        undated: list[tuple[sqlite3.Connection, Any]] = []
        streams = []
        sql = f"""SELECT {_COLUMNS} FROM notices INDEXED BY notices_by_repo
            WHERE repo IS ? AND type = 'push' AND at {{}} 0 ORDER BY at DESC, id DESC"""
        # There is no index on the time alone, so each repository has a cursor.
        for repo in (None, *(self.repos() if self.projects is None else self.projects)):
            for db in self.stores:
                undated += self._unrivalled(db, db.execute(sql.format("="), (repo,)))
                streams.append(self._unrivalled(db, db.execute(sql.format("!="), (repo,))))

        def place(entry: tuple[sqlite3.Connection, Any]) -> tuple[int, int, int]:
            return entry[1][0], self.stores.index(entry[0]), entry[1][-1]

        def load(rows: Iterable[tuple[sqlite3.Connection, Any]]) -> Iterator[PushNotice]:
            notices = (self._notice(db, row, files=False) for db, row in rows)
            return (notice for notice in notices if isinstance(notice, PushNotice))

        dated = heapq.merge(*streams, key=place, reverse=True)
        return list(load(sorted(undated, key=place))), load(dated)

    def patches(self, files: bool = True) -> Iterator[Stored]:
        """Every mailed patch, oldest first. `Stored.whole` gives its lines."""
        found = self._pushes("n.type = 'push' AND n.ref IS NULL", [], files)
        return (stored for stored in found if stored.notice.emitter == "format-patch")

    def applied(self) -> Iterator[PushNotice]:
        """Yield the notices that name the commits which mailed patches became, oldest first."""
        where = "n.type = 'push' AND n.ref IS NOT NULL AND instr(n.record, ?)"
        found = (stored.notice for stored in self._pushes(where, [PATCHWORK_BOT]))
        return (notice for notice in found if notice.emitter == PATCHWORK_BOT)

    def by_message_id(self, id: str) -> list[Stored]:
        """The pushes and patches of the mail with this Message-ID, with or without its brackets."""
        bare = id.strip().removeprefix("<").removesuffix(">").encode(errors="replace").decode()
        return list(self._pushes("n.message_id IN (?, ?)", [f"<{bare}>", bare]))

    def events(self, number: int) -> list[EventNotice]:
        """Return the events of a pull request or issue.

        In the order that they came in, which is all that orders a page's undated events.
        """
        rows = self._rows("n.number = ?", [number])
        ordered = sorted(rows, key=lambda entry: (self.stores.index(entry[0]), *entry[1][1:3]))
        notices = (self._notice(*entry) for entry in ordered)
        return [notice for notice in notices if isinstance(notice, EventNotice)]

    def others(self) -> Iterator[tuple[Notice, Callable[[], bytes]]]:
        """Yield each mail that is no push and no event, with a function that gives its bytes."""
        for db, row in self._rows("n.type = 'other'", []):
            yield self._notice(db, row), partial(_bytes_of, db, row[1])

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
            "m.pusher = ?": search.pusher.casefold() if search.pusher else None,
            "m.at >= ? AND m.at != 0": search.since,
            "m.at <= ? AND m.at != 0": search.until,
        }
        for clause, value in exact.items():
            if value is not None:
                where, values = f"{where} AND {clause}", [*values, value]
        if search.refs:
            where, values = f"{where} AND m.ref IN ({_marks(search.refs)})", [*values, *search.refs]
        if (narrowed := _content(search)) and len(self.stores) == 1 and not self._stale:
            # A summary row stands or falls with the mail that describes its commit, if any does.
            content, more = narrowed
            where += f""" AND CASE m.verb WHEN '{DESCRIBED}' THEN {content.format("m")}
                ELSE coalesce((
                SELECT max({content.format("d")}) FROM mentions d WHERE d.verb = '{DESCRIBED}'
                AND d.commit_id >= m.commit_id AND d.commit_id < m.commit_id || 'g'), 1) END"""
            values += more + more
        sql = f"""SELECT m.at, m.commit_id FROM mentions m INDEXED BY mentions_by_time
            WHERE m.verb NOT IN ('omit', 'discard') AND {where} ORDER BY m.at DESC, m.id DESC"""
        # A command line can hold bytes that are no text; they match nothing.
        values = [v.encode(errors="replace").decode() if isinstance(v, str) else v for v in values]
        cursors = [db.execute(sql, values) for db in self.stores]
        return (id for _, id in heapq.merge(*cursors, key=lambda row: -row[0]))

    def _in_projects(self, table: str) -> tuple[str, list[Any]]:
        if self.projects is None:
            return "1", []
        # The + keeps SQLite from choosing the index on repo over a narrower one.
        return f"(+{table}.repo IS NULL OR +{table}.repo IN ({_marks(self.projects)}))", [
            *self.projects
        ]

    def _pushes(self, where: str, values: list[Any], files: bool = True) -> Iterator[Stored]:
        for db, row in self._rows(where, values):
            if isinstance(notice := self._notice(db, row, files), PushNotice):
                yield Stored(notice, db, row[1], row[2])

    def _notice(self, db: sqlite3.Connection, row: Any, files: bool = True) -> Notice:
        """Return the notice of a row.

        Another release's record counts only where today's readers find no such notice.
        """
        _, mail, part, record, *place = row[:7]
        if db is self._stale:
            for notice in self._read_again(db, mail)[part : part + 1]:
                if [notice.type, *place_of(notice)] == place:
                    record = dump_notice(notice)
        return self._load(record, files)

    def _rows(self, where: str, values: list[Any]) -> Iterator[tuple[sqlite3.Connection, Any]]:
        scope, names = self._in_projects("n")
        sql = f"SELECT {_COLUMNS} FROM notices n WHERE {where} AND {scope} ORDER BY n.at, n.id"
        streams = [self._unrivalled(db, db.execute(sql, values + names)) for db in self.stores]
        return heapq.merge(*streams, key=lambda entry: entry[1][0])

    def _unrivalled(
        self, db: sqlite3.Connection, rows: Iterable[Any]
    ) -> Iterator[tuple[sqlite3.Connection, Any]]:
        """The rows for which no other store has a better copy of the same mail."""
        sql = f"SELECT {IDENTITY} FROM notices WHERE topic = ?"
        others = [
            (o, self.stores.index(o) < self.stores.index(db)) for o in self.stores if o is not db
        ]
        for row in rows:
            own = Identity(*row[7:-1])
            if not any(
                own.same_mail(rival)
                and (not own.better_than(rival) if first else rival.better_than(own))
                for other, first in others
                for rival in map(Identity._make, other.execute(sql, (own.topic,)))
            ):
                yield db, row


def _upgrade(index: Path, warn: Callable[[str], None]) -> None:
    """Derive an earlier release's notices anew. If that fails, they are read from the raw mail."""
    from commitlens.index.writer import writing

    with suppress(StorageError), writing(index, jobs=1):
        warn(f"brought {index} up to date, since an earlier release wrote it")


def _content(search: Search) -> tuple[str, list[Any]] | None:
    """A condition on the mention `{0}`, true of all that match and of those with parts unknown."""
    clauses, values = [], []
    if search.author:
        clauses.append("({0}.author IS NULL OR instr({0}.author, ?))")
        values.append(search.author.casefold())
    if search.words:
        clauses.append(
            "(NOT {0}.worded OR {0}.id IN (SELECT rowid FROM words WHERE words MATCH ?))"
        )
        values.append(" ".join(f'"{word}"*' for word in search.words))
    if search.symbol and (query := identifier_query(search.symbol)):
        clauses.append("{0}.id IN (SELECT rowid FROM words WHERE words MATCH ?)")
        values.append(query)
    for pieces in search.paths:
        clauses.append("({0}.paths IS NULL" + " OR instr({0}.paths, ?)" * len(pieces) + ")")
        values += pieces
    return (f"({' AND '.join(clauses)})", values) if clauses else None


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
