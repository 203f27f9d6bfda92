"""Notice that an index is damaged, and find the mail that its file still holds."""

import mmap
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from commitlens.errors import StorageError
from commitlens.index.codec import unpack
from commitlens.index.schema import damaged, files_of, open_index, storage_errors, transaction

_SMALL = 256 << 20  # bytes of index that are checked in about the time it takes to start
_DAY = 86400
# SQLite's own check follows each value's chain of pages, and passes a last page that is all zeros.
_BLANK_ENDS = """
    SELECT 1 FROM mails WHERE substr(data, -4) = zeroblob(4) UNION ALL
    SELECT 1 FROM notices WHERE substr(CAST(record AS BLOB), -1) = zeroblob(1) UNION ALL
    SELECT 1 FROM words_data WHERE substr(block, -16) = zeroblob(16) UNION ALL
    SELECT 1 FROM mentions WHERE substr(CAST(paths AS BLOB), -1) = zeroblob(1)"""
_TABLE_LEAF = 13
_PAGE_SIZES = [512 << n for n in range(7)]


def check(db: sqlite3.Connection, path: Path, *, always: bool) -> None:
    """Raise `Damaged` if the index is. A large one is read through once a day, unless `always`."""
    is_large, now = path.stat().st_size > _SMALL, int(time.time())
    last = db.execute("SELECT value FROM meta WHERE key = 'checked'").fetchone()
    if is_large and not always and last and 0 <= now - last[0] < _DAY:
        return
    is_sound = db.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    if not is_sound or db.execute(_BLANK_ENDS).fetchone():
        raise damaged(path)
    if is_large:
        with transaction(db):
            db.execute("REPLACE INTO meta VALUES ('checked', ?)", (now,))


def salvage(path: Path) -> str:
    """Replace the index by one with only its whole mails, for a rebuild; say what was done.

    The damaged file is kept beside it.
    """
    path = path.resolve()
    names = (Path(f"{path}.damaged{n or ''}") for n in count())
    fresh, kept = Path(f"{path}.new"), next(name for name in names if not name.exists())
    try:
        for file in files_of(fresh):
            file.unlink(missing_ok=True)
        # The newest mail may be only in the log.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as old:
            old.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        db = open_index(fresh, write=True)
        assert db
        with storage_errors(fresh), closing(db), transaction(db):
            sql = "INSERT OR IGNORE INTO mails VALUES (?, ?, ?)"
            saved = db.executemany(sql, _surviving_mails(path)).rowcount
            db.execute("UPDATE meta SET value = 'none' WHERE key = 'reader'")
        shutil.copymode(path, fresh)
        for file, aside in zip(files_of(path), files_of(kept), strict=True):
            if file.exists():
                file.rename(aside)
        fresh.rename(path)
    except OSError as error:
        raise StorageError(f"cannot replace {path}: {error.strerror}") from error
    return (
        f"the index was damaged, and is kept as {kept}; mails saved: {saved:,}."
        " Ingest or fetch again to bring back any that were lost"
    )


def _surviving_mails(path: Path) -> Iterator[tuple[int, str, bytes]]:
    """Yield the rows of `mails` that are whole, in the order of the file.

    It reads the pages themselves, as sqlite.org/fileformat.html lays them out. SQL reaches a row
    only through the pages above it, so one lost page could hide every mail.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        size = int.from_bytes(data[16:18])
        size = size if size in _PAGE_SIZES else 4096
        for start in range(size, len(data) - size + 1, size):
            if data[start] != _TABLE_LEAF:
                continue
            page = data[start : start + size]
            for cell in range(8, min(8 + 2 * int.from_bytes(page[3:5]), size), 2):
                id, record = _cell(data, page, int.from_bytes(page[cell : cell + 2]))
                if mail := _mail(record):
                    yield id, *mail


def _cell(data: mmap.mmap, page: bytes, at: int) -> tuple[int, bytes]:
    """Return the number and the record of the row at `at`, with its overflow pages."""
    size = len(page)
    length, at = _varint(page, at)
    id, at = _varint(page, at)
    if length <= size - 35 or length > len(data):
        return id, page[at : at + length]
    least = (size - 12) * 32 // 255 - 23
    local = least + (length - least) % (size - 4)
    local = local if local <= size - 35 else least
    parts, following = [page[at : at + local]], page[at + local : at + local + 4]
    for _ in range(local, length, size - 4):
        if (start := (int.from_bytes(following) - 1) * size) < 0:
            break
        following = data[start : start + 4]
        parts.append(data[start + 4 : start + size])
    return id, b"".join(parts)[:length]


def _mail(record: bytes) -> tuple[str, bytes] | None:
    """Return the source and data of a record, if it is an intact row of `mails`.

    Such a row is a null, a text and a blob that passes its checksum.
    """
    body, at = _varint(record, 0)
    types = []
    for _ in range(3):
        type, at = _varint(record, at)
        types.append(type)
    if at != body or types[0] or types[2] % 2:
        return None
    blob = body + max(types[1] - 13, 0) // 2
    try:
        unpack(record[blob:])
    except zlib.error:
        return None
    return record[body:blob].decode(errors="replace"), record[blob:]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Return the number at `at`, and where it ends.

    No size or row of an index needs a ninth byte.
    """
    value = 0
    for byte in data[at : at + 8]:
        value, at = value << 7 | byte & 127, at + 1
        if byte < 128:
            break
    return value, at
