"""Split a patch into hunks, without checking or numbering their lines."""

from dataclasses import dataclass, field

from commitlens.regex import lazy_regex

HUNK_HEADER = lazy_regex(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


@dataclass(slots=True)
class RawHunk:
    header: str
    #: How many lines of each side come before the hunk, and how many are in it.
    old_before: int
    old_count: int
    new_before: int
    new_count: int
    lines: list[str] = field(default_factory=list)

    @property
    def growth(self) -> int:
        return self.new_count - self.old_count


def split_hunks(text: str) -> list[RawHunk]:
    """Return the hunks of a patch, split at their headers.

    Without its leading space, a context line of a .patch file looks like one. A real header
    comes after the hunk before it, and its two line numbers differ by the growth so far.
    """
    hunks: list[RawHunk] = []
    for line in text.removesuffix("\n").split("\n"):
        hunk = _opened_by(line) if line.startswith("@@") else None
        if hunk and (not hunks or _follows(hunk, hunks[-1])):
            hunks.append(hunk)
        elif hunks:
            hunks[-1].lines.append(line)
    return hunks


def _opened_by(line: str) -> RawHunk | None:
    if not (match := HUNK_HEADER.match(line)):
        return None
    old, old_count, new, new_count = (int(number) for number in match.groups("1"))
    return RawHunk(line, old - bool(old_count), old_count, new - bool(new_count), new_count)


def _follows(hunk: RawHunk, last: RawHunk) -> bool:
    gap = hunk.old_before - last.old_before - last.old_count
    return gap >= 0 and gap == hunk.new_before - last.new_before - last.new_count
