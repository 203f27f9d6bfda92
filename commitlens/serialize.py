"""Records as the plain data of the JSON contract."""

from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any

from commitlens.model import INTERNAL, OPTIONAL

SCHEMA = 1


def to_dict(record: object) -> dict[str, Any]:
    """Return any result of the API as the object that `--format json` prints for it."""
    return {"schema": SCHEMA, **_plain(record)}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat()
    if not is_dataclass(value):
        return value
    record: type = type(value)
    pairs = ((name, getattr(value, name), optional) for name, optional in _published(record))
    return {name: _plain(item) for name, item, optional in pairs if not (optional and item is None)}


@cache
def _published(record: type) -> list[tuple[str, bool]]:
    return [(f.name, f.metadata == OPTIONAL) for f in fields(record) if f.metadata != INTERNAL]
