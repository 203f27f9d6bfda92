"""A notice as the JSON of the `record` column, and back. Patches are left out: the mail has them.

A record leaves out the fields that have their default, so it means the same only to the model
that wrote it. `stamp` names that model. Under another stamp, the raw mail is what counts.
"""

import json
import zlib
from dataclasses import MISSING, fields
from datetime import datetime
from functools import cache
from typing import Any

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
READER_VERSION = 1
REBUILD = "run `commitlens ingest --rebuild`"

_NOTICES = {"push": PushNotice, "event": EventNotice, "other": OtherNotice}
_NESTED: dict[str, type] = {
    "commits": Commit, "files": FileChange, "revisions": Revision, "author": Person,
    "committer": Person, "bot_commands": BotCommand, "comments": ReviewComment,
}  # fmt: skip
_DATES = ("date", "author_date", "commit_date")


@cache
def stamp() -> str:
    """The readers' version, and a hash that changes by itself with a field or its default."""
    layout = [
        (name, None if usual is MISSING else [usual])
        for record in (*_NOTICES.values(), *_NESTED.values())
        for name, usual in _stored(record).items()
    ]
    return f"{READER_VERSION}-{zlib.crc32(ascii(layout).encode()):08x}"


@cache
def _stored(record: type) -> dict[str, Any]:
    """Each stored field, with the value that is not worth storing."""
    return {
        f.name: [] if f.default_factory is list else f.default if f.name != "type" else MISSING
        for f in fields(record)
        if f.name not in ("patch", "received")
    }


def _fields(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    record: type = type(value)
    usual = _stored(record).items()
    return {name: item for name, default in usual if (item := getattr(value, name)) != default}


_ENCODER = json.JSONEncoder(default=_fields, separators=(",", ":"), check_circular=False)


def dump_notice(notice: Notice) -> str:
    return _ENCODER.encode(notice)


def load_notice(record: str, files: bool = True) -> Notice:
    """Fields that today's model does not have are passed over; commits' `files` too, if asked."""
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
