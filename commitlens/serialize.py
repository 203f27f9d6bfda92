"""Records as the plain data of the JSON contract."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any, overload

from commitlens.model import INTERNAL, OPTIONAL

SCHEMA = 1
_SCALARS = frozenset({str, int, bool, type(None)})


@overload
def to_dict(record: list[Any] | Iterator[Any]) -> list[dict[str, Any]]: ...  # type: ignore[overload-overlap]
@overload
def to_dict(record: object) -> dict[str, Any]: ...
def to_dict(record: object) -> dict[str, Any] | list[dict[str, Any]]:
    """Return any result of the API as the object that `--format json` prints for it.

    Where the command prints an object on each line, this returns a list of them.
    """
    if isinstance(record, list | Iterator):
        return [{"schema": SCHEMA, **_plain(item)} for item in record]
    return {"schema": SCHEMA, **_plain(record)}


def _plain(value: Any) -> Any:
    """Return `value` with records as dicts, and dates and bytes as strings."""
    kind: type = type(value)
    if kind in _SCALARS:
        return value
    if (published := _published(kind)) is not None:
        data = {}
        for name, optional in published:
            if (item := getattr(value, name)) is not None or not optional:
                data[name] = item if type(item) in _SCALARS else _plain(item)
        return data
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat()
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


@cache
def _published(kind: type) -> list[tuple[str, bool]] | None:
    """Return each JSON field's name and whether it is optional; None if `kind` is no record."""
    if not is_dataclass(kind):
        return None
    return [(f.name, f.metadata == OPTIONAL) for f in fields(kind) if f.metadata != INTERNAL]
