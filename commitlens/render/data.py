"""JSON and CSV."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from commitlens.markup import UNSAFE, clean
from commitlens.model import Commit
from commitlens.serialize import to_dict

_COLUMNS = (
    "id", "author_date", "author", "email", "subject", "kind", "pull_request", "areas", "files",
    "added", "deleted", "pusher", "ref", "pushed",
)  # fmt: skip


def as_json(record: object) -> str:
    return _dumped(to_dict(record), indent=2)


def _dumped(data: object, indent: int | None = None) -> str:
    import json

    text = json.dumps(data, ensure_ascii=False, indent=indent)
    if text.isascii() and "\x7f" not in text:
        return text
    # JSON escapes only the first 32 control characters by itself.
    return UNSAFE.sub(
        lambda match: match[0] if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text
    )


def json_lines(records: Iterable[object], without: str = "") -> Iterator[str]:
    for data in map(to_dict, records):
        data.pop(without, None)
        yield _dumped(data)


def totals(commit: Commit) -> tuple[int, int] | None:
    """Return the lines added and deleted, if every file's are known."""
    text = [file for file in commit.files or () if not file.binary]
    if commit.files is None or "files" in commit.cut or any(file.added is None for file in text):
        return None
    return sum(file.added or 0 for file in text), sum(file.deleted or 0 for file in text)


def csv_lines(commits: Iterable[Commit]) -> Iterator[str]:
    remaining = iter(commits)
    first = list(islice(remaining, 1))  # so that an error comes before the header, not after
    yield _row(_COLUMNS)
    for commit in chain(first, remaining):
        push = commit.pushes[0] if commit.pushes else None
        yield _row([
            commit.id, commit.author_date and commit.author_date.isoformat(), commit.author.name,
            commit.author.email, commit.subject, commit.kind, commit.pull_request,
            "; ".join(commit.areas), None if commit.files is None else len(commit.files),
            *(totals(commit) or (None, None)),
            *((push.pusher, push.ref, push.date and push.date.isoformat()) if push else [None] * 3),
        ])  # fmt: skip


def _row(cells: Iterable[object]) -> str:
    import csv

    out = io.StringIO()
    csv.writer(out, lineterminator="").writerow(map(_cell, cells))
    return out.getvalue()


def _cell(value: object) -> str:
    """Return a value as a CSV cell.

    A spreadsheet runs a cell that starts like a formula; an apostrophe makes it text.
    """
    text = "" if value is None else clean(value)
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t" else text
    )
