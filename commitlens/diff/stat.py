"""Parse a diffstat, against which the diff after it is checked.

path | 10 +---------
path | Bin 0 -> 7 bytes
2 files changed, 2 insertions(+), 10 deletions(-)
create mode 100644 path
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from commitlens.diff.paths import stat_paths
from commitlens.model import FileChange
from commitlens.regex import lazy_regex

_SUMMARY = lazy_regex(
    r"\n( *)(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?"
    r"(?:, (\d{1,9}) deletions?\(-\))? *(?=\n|\Z)"
)
_AMOUNT = lazy_regex(r" *(?:Bin(?: +\d+ +-> +\d+ +bytes)?|(\d{1,9})((?: +[+-]+(?= |$))*))(?: +|$)")
_MAX_WRAPS = 4
_FIRST_HEADER = 2000  # characters after a diffstat, within which its first file is named


class StatRow(NamedTuple):
    path: str
    old_path: str | None
    #: Lines added plus deleted; None for a binary file.
    total: int | None
    graph: str
    #: The paths as written. A file may really be called `a => b`.
    name: str

    def counts(self) -> tuple[int, int] | None:
        """Return the lines added and deleted, if the graph determines them.

        Git scales a wide graph down, but always keeps one sign of each sort that occurs.
        """
        plus, minus = self.graph.count("+"), self.graph.count("-")
        if self.total is None:
            return None
        if plus + minus == self.total:
            return plus, minus
        if bool(plus) == bool(minus):
            return None
        return (self.total, 0) if plus else (0, self.total)

    def as_file(self) -> FileChange:
        added, deleted = self.counts() or (None, None)
        return FileChange(
            self.path, self.old_path, added=added, deleted=deleted, binary=self.total is None
        )


@dataclass(slots=True)
class Diffstat:
    rows: list[StatRow]
    added: int
    deleted: int
    #: Where it stands in the text that was searched.
    start: int
    end: int
    #: Git indents a diffstat by one space; a web page takes that away.
    indent: int

    def settle(self, files: list[FileChange]) -> None:
        """Fill in the counts of the only file that lacks them, from the summary line."""
        unknown = [file for file in files if file.added is None and not file.binary]
        if len(unknown) == 1 and len(files) == len(self.rows):
            added = self.added - sum(file.added or 0 for file in files)
            deleted = self.deleted - sum(file.deleted or 0 for file in files)
            if min(added, deleted) >= 0:
                unknown[0].added, unknown[0].deleted = added, deleted


def find_diffstats(text: str, start: int = 0) -> Iterator[Diffstat]:
    """Yield every summary line after `start` that has as many rows above it as it claims."""
    for summary in _SUMMARY.finditer(text, start):
        count = int(summary[2])
        top = _top_of_rows(text, start, summary.start(), count)
        start = summary.end()
        if top is None:
            continue
        top = _with_wrapped_path(text, top, summary.end())
        rows = read_rows(text[top : summary.start()])
        if len(rows) == count:
            added, deleted = int(summary[3] or 0), int(summary[4] or 0)
            yield Diffstat(rows, added, deleted, top, summary.end(), len(summary[1]))


def _top_of_rows(text: str, floor: int, end: int, count: int) -> int | None:
    """Walk up from `end` over `count` rows, any of which may be wrapped."""
    wraps = 0
    while end > floor and wraps <= _MAX_WRAPS:
        top = max(text.rfind("\n", floor, end) + 1, floor)
        line = text[top:end]
        if " | " in f" {line} ":
            count, wraps = count - 1, 0
        else:
            wraps += 1
        if count <= 0 and not line.lstrip().startswith("|"):
            return top
        end = top - 1
    return None


def _with_wrapped_path(text: str, top: int, end: int) -> int:
    """Return `top`, or the start of the line above it if the first row's path begins there.

    One line between `---` and the rows is that, or else a note to reviewers such as `v2: Reworded`.
    It is a note if the row kept git's indentation, or names the first file of the diff at `end`.
    """
    rule = text.rfind("\n---\n", max(0, top - 200), top)
    if rule < 0 or text.count("\n", rule + 5, top) != 1 or text.startswith(" ", top):
        return top
    name = text[top : text.find("\n", top)].rpartition(" | ")[0].strip()
    return top if f" b/{name}\n" in text[end : end + _FIRST_HEADER] else rule + 5


def read_rows(block: str) -> list[StatRow]:
    """Return the rows of `block`, up to the first thing that is not one."""
    rows: list[StatRow] = []
    for line in block.split("\n"):
        name, _, amount = line.rpartition(" | ")
        if not (name and (match := _AMOUNT.fullmatch(amount))):
            return max(rows, _unwrapped_rows(block), key=len)
        rows.append(_row(name, match))
    return rows


def _unwrapped_rows(block: str) -> list[StatRow]:
    name, *pieces = " ".join(block.split()).split(" | ")
    rows = []
    for piece in pieces:
        if not (match := _AMOUNT.match(piece)):
            break
        rows.append(_row(name, match))
        name = piece[match.end() :]
    return rows


def _row(name: str, amount: re.Match[str]) -> StatRow:
    old_path, path = stat_paths(name.strip())
    return StatRow(
        path, old_path, int(amount[1]) if amount[1] else None, amount[2] or "", name.strip()
    )
