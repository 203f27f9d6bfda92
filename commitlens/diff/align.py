"""Align a mail's hunks with the files they came from.

This settles what repair must guess, and it does not depend on how git chose to cut the change
into hunks, which differs between versions and settings.
"""

from collections.abc import Iterator
from typing import NamedTuple

from commitlens.diff.loose import has_gap, matches, may_hide, squash
from commitlens.diff.rawhunk import RawHunk
from commitlens.model import Line

_STEPS_PER_LINE = 40  # bounds the search, so that time stays linear
_MAX_WRAPS = 12

_State = tuple[int, int, int]  # lines used so far: of the mail, the old side and the new side


class Sides(NamedTuple):
    """The lines of a file before a change and, if they are at hand, after it."""

    old: list[str]
    new: list[str] | None = None


def lines_of(content: str) -> list[str]:
    """Split `content` at LF only; a CR or a form feed is content."""
    return content.removesuffix("\n").split("\n") if content else []


class _Alignment:
    def __init__(self, hunk: RawHunk, sides: Sides, open_end: bool) -> None:
        self.hunk = hunk
        self.open_end = open_end
        self.text = [s for s in hunk.lines if s.strip() and not s.startswith("\\ No newline")]
        self.mail = [squash(line) for line in self.text]
        self.last_change = max((n for n, s in enumerate(self.text) if _is_change(s)), default=-1)
        self.old = sides.old[hunk.old_before : hunk.old_before + hunk.old_count]
        self.new = sides.new and sides.new[hunk.new_before : hunk.new_before + hunk.new_count]

    def search(self) -> list[Line] | None:
        """Return the aligned lines, or None. Searches depth first and visits no state twice."""
        hunk = self.hunk
        if len(self.old) < hunk.old_count:
            return None
        # The header's own text may have been wrapped onto the first lines.
        starts = [(skip, 0, 0) for skip in range(3) if not any(map(_is_change, self.text[:skip]))]
        came_from: dict[_State, tuple[_State, Line] | None] = dict.fromkeys(starts)
        stack = starts[::-1]
        for _ in range(_STEPS_PER_LINE * (len(self.mail) + len(self.old) + 1)):
            if not stack:
                break
            state = stack.pop()
            if self.finished(state):
                lines = []
                while step := came_from[state]:
                    state = step[0]
                    lines.append(step[1])
                return lines[::-1]
            for following, line in reversed(list(self.steps(state))):
                if following not in came_from:
                    came_from[following] = state, line
                    stack.append(following)
        return None

    def finished(self, state: _State) -> bool:
        at, old, new = state
        whole = (old, new) == (self.hunk.old_count, self.hunk.new_count)
        return (whole or self.open_end) and at > self.last_change  # the page's text may follow

    def steps(self, state: _State) -> Iterator[tuple[_State, Line]]:
        at, old, new = state
        more_old, more_new = old < self.hunk.old_count, new < self.hunk.new_count
        numbers = self.hunk.old_before + old + 1, self.hunk.new_before + new + 1
        before = self.old[old] if more_old else ""
        after = self.new[new] if self.new is not None and new < len(self.new) else None
        if more_old and more_new and (self.new is None or after == before):
            # Blank context is dropped anywhere, and a careless copy loses the last lines.
            for end in self.spans(at, before) if before.strip() and at < len(self.mail) else [at]:
                yield (end, old + 1, new + 1), Line(" ", before, *numbers)
        if more_old:
            for end in self.spans(at, "-" + before):
                yield (end, old + 1, new), Line("-", before, numbers[0])
        if more_new and after is not None:
            for end in self.spans(at, "+" + after):
                yield (end, old, new + 1), Line("+", after, None, numbers[1])
        elif more_new and self.new is None and at < len(self.text) and self.text[at][0] == "+":
            text = self.text[at][1:]
            for end in range(at + 1, min(at + _MAX_WRAPS, len(self.text)) + 1):
                yield (end, old, new + 1), Line("+", text, None, numbers[1])
                if end == len(self.text) or len(self.text[end - 1]) < 30:
                    break
                text += ("" if text.endswith(" ") else " ") + self.text[end]

    def spans(self, at: int, line: str) -> Iterator[int]:
        """Yield the ends of the runs of mail lines from `at` that spell `line`."""
        wanted, joined = squash(line), ""
        for end in range(at, len(self.mail)):
            joined += self.mail[end]
            # Where the mail stops, its last line may be half there.
            last = self.open_end and end == len(self.mail) - 1
            if matches(joined, wanted, cut=last) and may_hide(joined, line):
                yield end + 1
            if not matches(joined, wanted, cut=True) or (has_gap(joined) and end > at + _MAX_WRAPS):
                return


def _is_change(line: str) -> bool:
    return line[0] in "+-" and bool(line.strip("- "))


def align(hunk: RawHunk, sides: Sides, *, open_end: bool = False) -> list[Line] | None:
    """Return the true lines of `hunk`, or None if it is not a change of these files.

    Without `sides.new`, added lines are as the mail has them.
    """
    return _Alignment(hunk, sides, open_end).search()


def disagreement(hunks: list[RawHunk], old: list[str], new: list[str], *, cut: bool) -> int | None:
    """Return the line of `new` near which `hunks` differ from the change from `old`, or None.

    With `cut`, they need only be the beginning of that change.
    """
    old_at = new_at = 0
    for hunk in hunks:
        if old[old_at : hunk.old_before] != new[new_at : hunk.new_before]:
            return new_at + 1
        if align(hunk, Sides(old, new), open_end=cut and hunk is hunks[-1]) is None:
            return hunk.new_before + 1
        old_at, new_at = hunk.old_before + hunk.old_count, hunk.new_before + hunk.new_count
    return None if cut or old[old_at:] == new[new_at:] else new_at + 1
