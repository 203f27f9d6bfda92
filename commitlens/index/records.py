"""Notices as the rows of the index, and back. Patches are left out: the raw mail has them."""

import json
import zlib
from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from commitlens.errors import InputError
from commitlens.index.identity import Identity, identify
from commitlens.mail.sources import Raw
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
)  # fmt: skip
from commitlens.notices import read_notices
from commitlens.notices.common import closed_pull_request, pull_request_of

#: The verb of a mention that comes with the commit's details, as opposed to a summary row.
DESCRIBED = "described"
_NOTICES = {"push": PushNotice, "event": EventNotice, "other": OtherNotice}
_NESTED: dict[str, type] = {
    "commits": Commit, "files": FileChange, "revisions": Revision, "author": Person,
    "committer": Person, "bot_commands": BotCommand, "comments": ReviewComment,
}  # fmt: skip
_DATES = ("date", "author_date", "commit_date")


class MentionRow(NamedTuple):
    commit_id: str
    verb: str
    pull_request: int | None
    author: str | None
    subject: str | None
    paths: str | None
    words: str | None


class NoticeRow(NamedTuple):
    identity: Identity
    type: str
    repo: str | None
    ref: str | None
    pusher: str | None
    number: int | None
    record: str
    mentions: list[MentionRow]


@dataclass(slots=True)
class Prepared:
    """A raw mail with all the work on it done, so that the writer has only to insert."""

    source: str
    offset: int | None
    data: bytes
    notices: list[NoticeRow]
    problem: str | None = None


def prepare(raw: Raw) -> Prepared:
    try:
        if raw.problem:
            raise InputError(raw.problem)
        rows = [_row(notice, raw.data) for notice in read_notices(raw.data, raw.source)]
    except InputError as error:
        return Prepared(raw.source, raw.offset, b"", [], error.message)
    return Prepared(raw.source, raw.offset, zlib.compress(raw.data, 1), rows)


def _row(notice: Notice, raw: bytes) -> NoticeRow:
    ref = pusher = None
    mentions = []
    if isinstance(notice, PushNotice):
        ref, pusher, mentions = notice.ref, notice.pusher, _mentions(notice)
    number = notice.number if isinstance(notice, EventNotice) else None
    record = json.dumps(notice, default=_fields, separators=(",", ":"))
    identity = identify(notice, raw)
    return NoticeRow(identity, notice.type, notice.repo, ref, pusher, number, record, mentions)


def _mentions(notice: PushNotice) -> list[MentionRow]:
    described = {commit.id[:7] for commit in notice.commits if commit.id}
    rows = [
        MentionRow(
            row.id, row.verb, pull_request_of(row.subject or ""), None, row.subject, None, None
        )
        for row in notice.revisions
        if row.id[:7] not in described or row.verb in ("omit", "discard")
    ]
    for commit in notice.commits:
        if commit.id:
            author = f"{commit.author.name or ''} <{commit.author.email or ''}>".casefold()
            paths = [path for f in commit.files or () for path in (f.path, f.old_path) if path]
            number = commit.pull_request or closed_pull_request(commit.message or "")
            # Without the whole of a field, the index must not rule the commit out by it.
            known = commit.files is not None and not commit.cut and "..." not in "".join(paths)
            rows.append(
                MentionRow(
                    commit.id, DESCRIBED, number, author, commit.subject,
                    "\n".join(paths) if known else None, commit.message,
                )
            )  # fmt: skip
    return rows


@cache
def _stored(record: type) -> list[tuple[str, Any]]:
    """Each stored field, with the value that is not worth storing."""
    return [
        (f.name, [] if f.default_factory is list else f.default if f.name != "type" else MISSING)
        for f in fields(record)
        if f.name not in ("patch", "received")
    ]


def _fields(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    record: type = type(value)
    return {
        name: item for name, usual in _stored(record) if (item := getattr(value, name)) != usual
    }


def load_notice(record: str) -> Notice:
    data = json.loads(record)
    notice: Notice = _build(_NOTICES[data["type"]], data)
    return notice


def _build(record: type, data: dict[str, Any]) -> Any:
    for name in data.keys() & _NESTED.keys():
        nested, value = _NESTED[name], data[name]
        data[name] = (
            [_build(nested, v) for v in value] if isinstance(value, list) else _build(nested, value)
        )
    for name in data.keys() & _DATES:
        data[name] = datetime.fromisoformat(data[name])
    return record(**data)
