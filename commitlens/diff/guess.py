"""Generate the possible originals of a stripped hunk, likeliest first.

Aligning it with the old file restores context and removals. What stays open is where the lost
blank lines stood among the added ones, and how those were indented. Only a hash can tell.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby, islice, pairwise, product

from commitlens.diff.loose import squash
from commitlens.diff.repair import CONTEXT
from commitlens.model import Line

_ORDERS = 20  # of one run of added and blank lines
_INDENTS = 6


def readings(hunks: list[list[Line]], old: list[str]) -> Iterator[list[list[Line]]]:
    """Yield `hunks` with their added lines placed and indented in every likely way."""
    runs = [list(_orders(lines)) for lines in hunks]
    indented = sum(_lost_indent(line) for lines in hunks for line in lines)
    sizes = [len(orders) for hunk in runs for orders in hunk] + [_INDENTS] * indented
    indenter = _Indenter(old)
    for picks in _fewest_changes_first(sizes):
        pick = iter(picks)
        placed = [[line for orders in hunk for line in orders[next(pick)]] for hunk in runs]
        yield [list(indenter.indent(lines, pick)) for lines in placed]


def _fewest_changes_first(sizes: list[int]) -> Iterator[list[int]]:
    """Yield every choice of one index below each size, those with fewest non-zeros first."""
    open_places = [place for place, size in enumerate(sizes) if size > 1]
    for count in range(len(open_places) + 1):
        for places in combinations(open_places, count):
            for values in product(*(range(1, sizes[place]) for place in places)):
                picks = [0] * len(sizes)
                for place, value in zip(places, values, strict=True):
                    picks[place] = value
                yield picks


def _orders(lines: list[Line]) -> Iterator[list[list[Line]]]:
    """Yield, for each run of lines, the orders that it may have had."""
    changes = [number for number, line in enumerate(lines) if line.marker != " "]
    start = 0
    for _, group in groupby(lines, lambda s: s.marker == "+" or not (s.marker + s.text).strip()):
        run = list(group)
        added = [line for line in run if line.marker == "+"]
        blank = [line for line in run if line.marker != "+"]
        end = start + len(run)
        if added and blank:
            # Git puts additions right after removals, and three lines of context at each end.
            first, last = changes[0] >= start, changes[-1] < end
            before = (
                CONTEXT - start if first else len(blank) + len(lines) - end - CONTEXT if last else 0
            )
            splits = sorted(range(len(blank) + 1), key=lambda split: abs(split - before))
            blocks = [blank[:split] + added + blank[split:] for split in splits[:_ORDERS]]
            yield blocks + list(islice(_interleaved(added, blank), _ORDERS))
        else:
            yield [run]
        start = end


def _interleaved(added: list[Line], blank: list[Line]) -> Iterator[list[Line]]:
    for gap, count in product(range(1, len(added)), range(len(blank))):
        yield blank[:count] + added[:gap] + [blank[count]] + added[gap:] + blank[count + 1 :]


def _margin(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _lost_indent(line: Line) -> bool:
    """Whether an added line may have lost indentation.

    Stripping leaves one space of an added line's indentation, after the sign.
    """
    return line.marker == "+" and line.text[:1] == " " and bool(line.text.strip())


class _Indenter:
    def __init__(self, old: list[str]) -> None:
        self._old = {squash(text): text for text in old if _margin(text)}
        margins = pairwise(_margin(text) for text in old if text.strip())
        steps = Counter(b[len(a) :] for a, b in margins if len(b) > len(a) and b != a + " ")
        self._step = steps.most_common(1)[0][0] if steps else "    "

    def indent(self, lines: list[Line], picks: Iterator[int]) -> Iterator[Line]:
        """Yield `lines` with lost indentation restored.

        Each line is indented relative to the one above, so one right pick fixes a whole block.
        """
        above, replaced = "", ""
        for previous, line in zip([None, *lines], lines, strict=False):
            if line.marker == "-" and not (previous and previous.marker == "-"):
                replaced = line.text
            if _lost_indent(line):
                choices = self._choices(line.text, above, replaced)
                line = Line("+", choices[next(picks) % len(choices)])
            if line.marker != "-" and line.text.strip():
                above, replaced = line.text, ""
            yield line

    def _choices(self, text: str, above: str, replaced: str) -> list[str]:
        bare, level, step = text.lstrip(), _margin(above), self._step
        deeper, shallower = level + step, level.removesuffix(step)
        opens = above.rstrip().endswith((":", "{", "(", "[", "then", "do"))
        closes = bare.startswith(("}", ")", "]", "else", "elif", "except", "end", "fi"))
        likely = level if opens == closes else deeper if opens else shallower
        margins = [
            _margin(replaced),
            likely,
            level,
            shallower,
            deeper,
            shallower.removesuffix(step),
        ]
        known = self._old.get(squash(bare))
        first, *others = [margin + bare for margin in margins if margin]
        if known and _margin(known) == _margin(first):
            first = known  # with the spacing inside it
        return list(dict.fromkeys([first, *filter(None, [known]), *others, text]))
