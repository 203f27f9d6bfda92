"""A notice as the JSON of the `record` column, and back. Patches are left out: the mail has them.

A record leaves out the fields that have their default, so it means the same only to the model
that wrote it. `stamp` names that model. Under another stamp, the raw mail is what counts.
"""

import json
import zlib
from collections.abc import Callable
from dataclasses import MISSING, fields
from datetime import datetime
from functools import cache
from itertools import compress
from operator import attrgetter, ne
from typing import Any

from isal import isal_zlib

from commitlens.errors import StorageError
from commitlens.model import (
    BotCommand,
    Commit,
    EventNotice,
    FileChange,
    Notice,
    OtherNotice,
    Person,
    PushNotice,
    ReviewComment,
    Revision,
)

#: Raise this when the same mail gives other notices or other rows; `ingest` then derives anew.
READER_VERSION = 7
#: Stamps of earlier releases. The first command to open such an index derives it anew.
RELEASED = ("1-facaa298", "4-facaa298", "5-facaa298", "6-facaa298")
#: The verb of a mention that comes with the commit's details, as opposed to a summary row.
DESCRIBED = "described"
REBUILD = "run `commitlens ingest --rebuild`"

_NOTICES = {"push": PushNotice, "event": EventNotice, "other": OtherNotice}
_NESTED: dict[str, type] = {
    "commits": Commit, "files": FileChange, "revisions": Revision, "author": Person,
    "committer": Person, "bot_commands": BotCommand, "comments": ReviewComment,
}  # fmt: skip
_NOTICE = (
    "type emitter message_id date day repo repo_url subject source cut warnings pasted in_reply_to"
)
#: The fields that a record holds. A field of the model that is not here never reaches the index.
STORED: dict[type, str] = {
    PushNotice: f"{_NOTICE} pusher ref old new forced action tagged revisions commits files",
    EventNotice: f"{_NOTICE} actor action target number title url body path hunk bot_commands"
    " comments old new times",
    OtherNotice: f"{_NOTICE} reason",
    Commit: "id subject message author author_date committer commit_date parents pull_request kind"
    " kind_reason files areas submodules pushes diff url pull_request_url symbols link discussion"
    " cut warnings mapped_author",
    FileChange: "path old_path status added deleted binary area role language old_mode new_mode"
    " old_blob new_blob hunks diff located",
    Revision: "verb id subject cut",
    Person: "name email",
    BotCommand: "bot command arguments",
    ReviewComment: "path hunk body",
}
_DATES = ("date", "author_date", "commit_date")


def place_of(notice: Notice) -> tuple[str | None, int | None]:
    """Return the ref of a push, and the number of an event."""
    ref = notice.ref if isinstance(notice, PushNotice) else None
    return ref, notice.number if isinstance(notice, EventNotice) else None


def pack(mail: bytes) -> bytes:
    """Compress a raw mail in zlib's format. ISA-L does that three times as fast as zlib."""
    return isal_zlib.compress(mail, 1)


def unpack(data: bytes) -> bytes:
    """Decompress a stored mail. Raises `zlib.error` if `data` is damaged."""
    try:
        return isal_zlib.decompress(data)
    except (isal_zlib.error, TypeError) as error:  # type: ignore[misc]
        raise zlib.error("a stored mail is damaged") from error


@cache
def stamp() -> str:
    """Return the readers' version, and a hash of the stored fields and their defaults."""
    layout = [
        (name, None if usual is MISSING else [usual])
        for record in (*_NOTICES.values(), *_NESTED.values())
        for name, usual in _stored(record).items()
    ]
    return f"{READER_VERSION}-{zlib.crc32(ascii(layout).encode()):08x}"


@cache
def _stored(record: type) -> dict[str, Any]:
    """Return each stored field, with the value that is not worth storing."""
    return {
        f.name: [] if f.default_factory is list else f.default if f.name != "type" else MISSING
        for f in fields(record)
        if f.name in STORED[record].split()
    }


@cache
def _getter(record: type) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*_stored(record))


def _fields(value: Any) -> Any:
    """Return the stored fields of `value` that do not have their default."""
    if isinstance(value, datetime):
        return value.isoformat()
    record: type = type(value)
    usual, items = _stored(record), _getter(record)(value)
    return dict(compress(zip(usual, items, strict=True), map(ne, items, usual.values())))


_ENCODER = json.JSONEncoder(default=_fields, separators=(",", ":"), check_circular=False)


def dump_notice(notice: Notice) -> str:
    return _ENCODER.encode(notice)


def load_notice(record: str, files: bool = True) -> Notice:
    """Return the notice that a record holds.

    Fields that today's model does not have are passed over; commits' `files` too, if asked.
    """
    try:
        data = json.loads(record)
        for commit in () if files else data.get("commits", ()):
            commit.pop("files", None)
        notice: Notice = _build(_NOTICES[data["type"]], data)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise StorageError("the index holds a record that cannot be read", REBUILD) from error
    return notice


def _build(record: type, data: dict[str, Any]) -> Any:
    if not data.keys() <= _stored(record).keys():
        data = {name: value for name, value in data.items() if name in _stored(record)}
    for name in data.keys() & _NESTED.keys():
        nested, value = _NESTED[name], data[name]
        if value is not None:
            many = isinstance(value, list)
            data[name] = [_build(nested, v) for v in value] if many else _build(nested, value)
    for name in data.keys() & _DATES:
        data[name] = data[name] and datetime.fromisoformat(data[name])
    return record(**data)
