"""Repair hunks that a web archive has stripped or wrapped.

An archive drops indentation and blank lines, and wraps long lines. Context then has no leading
space, and context or the tail of a wrapped line may begin with `+` or `-`. The hunk headers give
added minus deleted, and the diffstat gives added plus deleted, so the counts follow by arithmetic
whatever the lines look like. Which of those lines are context is a guess, and flagged as one.
"""

from typing import NamedTuple

from commitlens.diff.rawhunk import RawHunk

CONTEXT = 3  # lines that git keeps on each side of a change
_WRAP_WIDTH = 60  # no archive wraps narrower than this


class Repair(NamedTuple):
    patch: str
    added: int
    deleted: int
    #: Whether the counts are the only ones that fit.
    settled: bool
    #: Whether it is also certain which lines changed, and where.
    located: bool


class _HunkRepair:
    """One hunk, and which of its lines are taken for changes."""

    def __init__(self, hunk: RawHunk, stripped: bool) -> None:
        self.hunk = hunk
        self.stripped = stripped
        lines = hunk.lines
        # Lines most likely to be context sort last.
        self.plus = sorted(
            (i for i, s in enumerate(lines) if s[:1] == "+"), key=self.context_likelihood
        )
        self.minus = sorted(
            (i for i, s in enumerate(lines) if s[:1] == "-"), key=self.context_likelihood
        )
        self.certain = True
        self.fits = True
        self.padding = 0
        surplus = len(self.plus) - len(self.minus) - hunk.growth
        self.mark_as_context(self.plus if surplus > 0 else self.minus, abs(surplus))
        self.mark_pairs_as_context(len(self.minus) - hunk.old_count)

    def context_likelihood(self, index: int) -> tuple[bool, bool, bool, bool, int]:
        """Return a sort key: how likely line `index` is to be context and not a change."""
        lines = self.hunk.lines
        edge = min(index if self.hunk.old_before else len(lines), len(lines) - 1 - index)
        # Within a block, git writes all removals first.
        around = "".join(line[:1] for line in lines[max(index - 1, 0) : index + 2])
        after_wrap = self.could_be_continuation(index) and self.before(index).endswith(" ")
        return (
            after_wrap,
            edge < CONTEXT and self.stripped,
            "+-" in around,
            "-+" not in around,
            -edge,
        )

    def before(self, index: int) -> str:
        return self.hunk.lines[index - 1] if index else self.hunk.header

    def could_be_continuation(self, index: int) -> bool:
        word = self.hunk.lines[index].strip().partition(" ")[0]
        return len(self.before(index)) + len(word) >= _WRAP_WIDTH

    def mark_as_context(self, side: list[int], count: int) -> None:
        if count <= 0:
            return
        self.fits &= count <= len(side)
        self.certain &= count >= len(side)
        self.fits &= self.stripped or all(map(self.could_be_continuation, side[-count:]))
        del side[-count:]

    def mark_pairs_as_context(self, count: int) -> None:
        self.mark_as_context(self.plus, count)
        self.mark_as_context(self.minus, count)

    def spare_pairs(self) -> int:
        """Return how many more pairs of `+` and `-` lines could be context, leaving one change."""
        most = min(len(self.plus), len(self.minus))
        return most - (len(self.plus) == len(self.minus) and most > 0)

    def could_hide_a_pair(self) -> bool:
        if not self.spare_pairs():
            return False
        if not self.stripped:
            return self.could_be_continuation(self.plus[-1]) and self.could_be_continuation(
                self.minus[-1]
            )
        visible = sum(line[:1] != "\\" for line in self.hunk.lines) - len(self.plus)
        return visible < self.hunk.old_count

    def write(self) -> list[str]:
        """Return the hunk's lines, with wrapped lines joined and lost blank lines put back."""
        changes = {*self.plus, *self.minus}
        room = self.hunk.old_count - len(self.minus)
        lines = self.hunk.lines
        rest = [i for i, s in enumerate(lines) if i not in changes and not s.startswith("\\ No ")]
        continuations = (
            set() if self.stripped else {i for i in rest if lines[i][:1] not in ("", " ")}
        )
        if (excess := len(rest) - len(continuations) - room) > 0:
            # What cannot continue a line is the page's own text, after the diff.
            likely = [(self.could_be_continuation(i) and len(self.before(i)), i) for i in rest]
            continuations |= {
                i for _, i in sorted(x for x in likely if x[1] not in continuations)[-excess:]
            }
            self.certain &= not self.stripped

        out = [[self.hunk.header]]
        context = set(rest)
        for index, line in enumerate(lines):
            if index not in continuations:
                bare = index in context and (self.stripped or not line)
                out.append([" " + line if bare else line])
            elif self.could_be_continuation(index):
                out[-1].append(line if self.before(index).endswith(" ") else " " + line)
        header, *body = ("".join(parts) for parts in out)
        return [header, *self.padded(body, room - len(rest) + len(continuations))]

    def padded(self, body: list[str], blanks: int) -> list[str]:
        """Put `blanks` lines back: first where git's three lines of context are short."""
        marks = [i for i, line in enumerate(body) if line[:1] in ("+", "-")]
        if blanks <= 0 or not marks:
            return body
        self.padding = blanks
        first, last = marks[0], marks[-1]
        lead = min(blanks, max(CONTEXT - first, 0)) if self.hunk.old_before else 0
        trail = min(blanks - lead, max(CONTEXT - (len(body) - 1 - last), 0))
        inner = blanks - lead - trail
        gaps = [i for i in marks[1:] if body[i - 1][:1] == " "]
        self.certain &= not inner or (len(gaps) == 1 and self.hunk.old_before > 0)
        self.certain &= bool(self.hunk.old_before) or first >= CONTEXT
        if inner > 2 * CONTEXT * len(marks):  # more than any hunk could hold: lines are missing
            self.fits = False
            return body
        at = gaps[0] if gaps else last + 1
        return [" "] * lead + body[:at] + [" "] * inner + body[at:] + [" "] * trail


def repair(hunks: list[RawHunk], total: int | None, stripped: bool) -> Repair | None:
    """Read damaged `hunks` so that they change `total` lines; None if lines must be missing."""
    readings = [_HunkRepair(hunk, stripped) for hunk in hunks]
    if total is None:
        settled = not any(reading.could_hide_a_pair() for reading in readings)
    else:
        pairs, odd = divmod(sum(len(r.plus) + len(r.minus) for r in readings) - total, 2)
        candidates = [
            (min(r.context_likelihood(r.plus[-n]), r.context_likelihood(r.minus[-n])), index)
            for index, r in enumerate(readings)
            for n in range(1, min(r.spare_pairs(), pairs) + 1)
        ]
        if odd or not 0 <= pairs <= len(candidates):
            return None
        for _, index in sorted(candidates, reverse=True)[:pairs]:
            readings[index].mark_pairs_as_context(1)
        settled = True
    lines = [line for reading in readings for line in reading.write()]
    if not readings or not all(r.fits and (r.plus or r.minus) for r in readings):
        return None
    if total is None and not stripped and any(reading.padding for reading in readings):
        return None  # nothing shows that the missing lines were only blank context
    return Repair(
        patch="\n".join(lines) + "\n",
        added=sum(len(reading.plus) for reading in readings),
        deleted=sum(len(reading.minus) for reading in readings),
        settled=settled,
        located=settled and all(reading.certain for reading in readings),
    )
