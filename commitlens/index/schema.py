"""The index's format, and opening a file only if it is in that format.

`mails` is the source: each mail's bytes, compressed with zlib. `notices`, `mentions` and `words`
are derived from it by the readers that `meta` names, and can be again. `bookmarks` and `months`
only save work.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from commitlens.errors import StorageError
from commitlens.index.codec import REBUILD, stamp

APPLICATION_ID = 0x436C6E73
_PATIENCE = 120  # seconds to wait for another writer's batch
_PERMISSIONS = "check its permissions, or name another file with --index"

#: The statements that lead from each format version to the next. Released ones never change.
MIGRATIONS: list[list[str]] = [
    [
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL)",
        """CREATE TABLE mails (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, data BLOB NOT NULL)""",
        """CREATE TABLE notices (
            id INTEGER PRIMARY KEY, mail INTEGER NOT NULL, part INTEGER NOT NULL,
            topic INTEGER NOT NULL, message_id TEXT, at INTEGER NOT NULL, slack INTEGER NOT NULL,
            detail TEXT NOT NULL, digest INTEGER NOT NULL, quality INTEGER NOT NULL,
            type TEXT NOT NULL, repo TEXT, repo_url TEXT, ref TEXT, number INTEGER,
            record TEXT NOT NULL)""",
        "CREATE INDEX notices_by_topic ON notices (topic)",
        "CREATE INDEX notices_by_mail ON notices (mail)",
        "CREATE INDEX notices_by_number ON notices (number) WHERE number IS NOT NULL",
        "CREATE INDEX notices_by_repo ON notices (repo, at)",
        "CREATE INDEX notices_with_url ON notices (repo, at) WHERE repo_url IS NOT NULL",
        """CREATE TABLE mentions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, notice INTEGER NOT NULL, commit_id TEXT NOT NULL,
            verb TEXT NOT NULL, at INTEGER NOT NULL, repo TEXT, ref TEXT, pusher TEXT,
            pull_request INTEGER, worded INTEGER NOT NULL, author TEXT, subject TEXT,
            paths TEXT)""",
        "CREATE INDEX mentions_by_commit ON mentions (commit_id, verb)",
        "CREATE INDEX mentions_by_time ON mentions (at)",
        "CREATE INDEX mentions_by_repo ON mentions (repo)",
        "CREATE INDEX mentions_by_notice ON mentions (notice)",
        "CREATE INDEX mentions_by_number ON mentions (pull_request) WHERE pull_request IS NOT NULL",
        "CREATE VIRTUAL TABLE words USING fts5 (text, content='', detail=none, tokenize=ascii)",
        """CREATE TABLE bookmarks (
            path TEXT PRIMARY KEY, offset INTEGER NOT NULL, size INTEGER NOT NULL,
            modified TEXT NOT NULL, fingerprint TEXT NOT NULL, messages INTEGER NOT NULL,
            skipped INTEGER NOT NULL, mail INTEGER)""",
        """CREATE TABLE months (
            server TEXT, list TEXT, month TEXT, messages INTEGER NOT NULL,
            PRIMARY KEY (server, list, month))""",
    ],
]


class Damaged(StorageError):
    """The file is an index, and part of it cannot be read."""


def damaged(path: Path | None) -> Damaged:
    return Damaged(f"index {path} is damaged", f"{REBUILD}, which saves the mail that is left")


@contextmanager
def storage_errors(path: Path | None) -> Iterator[None]:
    """Raise SQLite's errors as `StorageError`. Without a `path`, they are the temporary index's."""
    try:
        yield
    except (sqlite3.Error, zlib.error) as error:
        if path is None:
            hint = "free some space in the temporary folder, or name another in TMPDIR"
            raise StorageError(f"cannot keep --mail in a temporary file: {error}", hint) from error
        code = getattr(error, "sqlite_errorname", None) or ""
        name = "_".join(code.replace("IOERR", "FULL").split("_")[:2])
        if name in ("SQLITE_CORRUPT", "SQLITE_NOTADB") or isinstance(error, zlib.error):
            raise damaged(path) if _is_ours(path) else _foreign(path) from error
        hints = {
            "SQLITE_FULL": "free some space and run it again; what was committed is kept",
            "SQLITE_BUSY": "another commitlens is writing to it; try again when that is done",
            "SQLITE_READONLY": _PERMISSIONS,
            "SQLITE_CANTOPEN": _PERMISSIONS,
        }
        raise StorageError(f"index {path}: {error}", hints.get(name)) from error


def _is_ours(path: Path) -> bool:
    """Whether a file that SQLite cannot read has our mark, or our first table after a lost one."""
    with path.open("rb") as file:
        start = file.read(8192)
    mark = int.from_bytes(start[68:72])
    return mark == APPLICATION_ID or (not any(start[:100]) and b"reader" in start[4096:])


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def open_index(path: Path | None, *, write: bool) -> sqlite3.Connection | None:
    """Connect to the index, or without a `path` to a temporary one; None if there is none yet."""
    with storage_errors(path):
        if path is None:
            db = sqlite3.connect("", isolation_level=None)
        else:
            version = _version(path) if path.exists() else 0
            if not write and not version:
                return None
            if write:
                _prepare_to_write(path)
            db = _connect(path, write or version < len(MIGRATIONS))
        try:
            if path and write:
                _use_write_ahead_log(db)
            if db.execute("PRAGMA user_version").fetchone()[0] < len(MIGRATIONS):
                _migrate(db)
        except BaseException:
            db.close()
            raise
        return db


def files_of(path: Path) -> list[Path]:
    """Return the index, and what SQLite keeps beside it."""
    return [Path(f"{path.resolve()}{end}") for end in ("", "-wal", "-journal", "-shm")]


def reader_of(db: sqlite3.Connection) -> str | None:
    """Return the stamp of the readers that derived the notices."""
    row = db.execute("SELECT value FROM meta WHERE key = 'reader'").fetchone()
    return str(row[0]) if row else None


def skipped_in(db: sqlite3.Connection) -> dict[str, str]:
    """Return the mail that `ingest` could not read: the cause, by where the mail was."""
    return dict(db.execute("SELECT substr(key, 9), value FROM meta WHERE key GLOB 'skipped *'"))


def is_stale(db: sqlite3.Connection) -> bool:
    """Whether other readers than today's, older or newer, derived the notices."""
    return reader_of(db) != stamp()


def _connect(path: Path, write: bool) -> sqlite3.Connection:
    path, log, journal, _ = files_of(path)
    if write:
        mode = "rwc"
    elif log.exists() or journal.exists():
        mode = "ro"  # any other would finish or undo a write, in a file that may not be ours
    elif os.access(path.parent, os.W_OK) and os.access(path, os.W_OK):
        mode = "rw"  # "ro" would leave an empty log behind
    else:
        mode = "ro&immutable=1"  # even a reader needs a log, and could not make it or remove it
    uri = f"{path.as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_PATIENCE, isolation_level=None)


def _version(path: Path) -> int:
    """Return the file's format version, 0 if it is empty. Looks without writing."""
    if not path.is_file() or path.stat().st_size == 1:  # SQLite takes one byte for none
        raise _foreign(path)
    db = _connect(path, write=False)
    try:
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK" and path.stat().st_size <= 4096:
            return 0  # killed while it was being created
        raise
    finally:
        db.close()
    if application != APPLICATION_ID and (application or version or tables):
        raise _foreign(path)
    if version > len(MIGRATIONS):
        raise StorageError(
            f"{path} has index format {version}; this commitlens reads up to {len(MIGRATIONS)}",
            "upgrade commitlens, or name another file with --index",
        )
    return int(version)


def _foreign(path: Path | None) -> StorageError:
    return StorageError(f"{path} is not a commitlens index", "name another file with --index")


def _prepare_to_write(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"cannot create {path.parent}: {error.strerror}") from error
    if path.exists() and not os.access(path, os.W_OK):
        raise StorageError(f"index {path} is read-only", _PERMISSIONS)
    # SQLite gives these the mode that the index had when they were made.
    for beside in files_of(path)[1:]:
        if not os.access(beside, os.W_OK):
            with suppress(OSError):
                beside.chmod(path.stat().st_mode)


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """Turn on the log that lets readers work during a write, and wait for the lock to do so."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _migrate(db: sqlite3.Connection) -> None:
    with transaction(db):
        # Read again under the lock: another process may have been here first.
        version = db.execute("PRAGMA user_version").fetchone()[0]
        for statements in MIGRATIONS[version:]:
            for statement in statements:
                db.execute(statement)
        db.execute("INSERT OR IGNORE INTO meta VALUES ('reader', ?)", (stamp(),))
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
