"""A diff for the terminal, with line numbers, syntax colours and the words that changed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise, takewhile
from typing import TYPE_CHECKING, TypeVar

from commitlens.markup import clean
from commitlens.model import FileChange, Hunk, Line
from commitlens.regex import lazy_regex
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.diff.identifiers import Token

T = TypeVar("T")
Span = tuple[int, int]

_WORD = lazy_regex(r"\w+|\s+|.")
_ALIKE = 0.5  # of their characters, for two lines to be versions of one
_LOOK_AHEAD = 8
_MAX_LINE = 500
# A signature is cut after its opening bracket, after each comma and before its closing bracket.
_PART = lazy_regex(r"[(\[{]|[)\]}]|, ")
_LONG_SIGNATURE = 160
_WORTH_ELIDING = 12  # characters
# The terminal's own palette, which suits a light background as well as a dark one.
_TOKEN_STYLES = {
    ("Comment",): "dim", ("Keyword",): "magenta", ("Literal", "String"): "yellow",
    ("Literal", "Number"): "cyan", ("Name", "Function"): "blue", ("Name", "Class"): "blue",
}  # fmt: skip
_DIFF_STYLES = {"+": "green", "-": "red"}


def changed_words(lines: list[Line]) -> dict[int, list[Span]]:
    """Return the spans that changed in each line that has a counterpart, by the line's `id`."""
    spans: dict[int, list[Span]] = {}
    for is_change, run in groupby(lines, key=lambda line: line.marker in ("+", "-")):
        block = [line for line in run if len(line.text) <= _MAX_LINE] if is_change else []
        added, start = [line for line in block if line.marker == "+"], 0
        for old in (line for line in block if line.marker == "-"):
            for place, new in enumerate(added[start : start + _LOOK_AHEAD], start):
                if both := _differences(old.text, new.text):
                    (spans[id(old)], spans[id(new)]), start = both, place + 1
                    break
    return spans


def _differences(old: str, new: str) -> tuple[list[Span], list[Span]] | None:
    """Return the spans that only each line has; None if the lines have too little in common."""
    from difflib import SequenceMatcher

    before, after = _WORD.findall(old), _WORD.findall(new)
    starts, ends = ([0, *accumulate(map(len, words))] for words in (before, after))
    gone, come, shared = [], [], 0
    for action, i, i_end, j, j_end in SequenceMatcher(None, before, after, False).get_opcodes():
        if action == "equal":
            shared += len("".join(before[i:i_end]).strip())
        else:
            gone.append((starts[i], starts[i_end]))
            come.append((ends[j], ends[j_end]))
    return (gone, come) if 2 * shared >= _ALIKE * (len(old.strip()) + len(new.strip())) else None


def split_at(pieces: list[tuple[str, T]], spans: list[Span]) -> Iterator[tuple[str, T, bool]]:
    """Yield the styled `pieces` of a line, cut so that each is within a span or outside all."""
    edges, start = sorted({edge for span in spans for edge in span}), 0
    for text, style in pieces:
        end = start + len(text)
        for cut in [*(edge for edge in edges if start < edge < end), end]:
            yield text[: cut - start], style, any(a <= start < b for a, b in spans)
            text, start = text[cut - start :], cut


def elide_common(old: str, new: str) -> tuple[str, str]:
    """Return two signatures with "..." for the parameters that they share at either end.

    The name stays, and so does one parameter on each side of the change, to say where it is.
    """
    before, after = _parts(old), _parts(new)
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])

    def elided(parts: list[str]) -> str:
        kept = range(start - 1, len(parts) - end + 1)
        shown = []
        for is_spare, run in groupby(
            enumerate(parts), lambda pair: pair[0] not in kept and _is_parameter(*pair)
        ):
            text = "".join(part for _, part in run)
            dots = "..., " if text.endswith(", ") else "..."
            shown.append(dots if is_spare and len(text) > _WORTH_ELIDING else text)
        return "".join(shown)

    old, new = elided(before), elided(after)
    if min(len(old), len(new)) < _LONG_SIGNATURE:
        return old, new
    # What has no parameters, such as a long type, keeps some words on each side of the change.
    before, after = old.split(" "), new.split(" ")
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    head, tail = max(start - 3, 0), max(end - 3, 0)
    old, new = (
        "... " * bool(head) + " ".join(words[head : len(words) - tail]) + " ..." * bool(tail)
        for words in (before, after)
    )
    return old, new


def _parts(signature: str) -> list[str]:
    """Return a signature's head, each of its parameters, and its tail."""
    cuts, depth = [0], 0
    for match in _PART.finditer(signature):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth == 1 and match[0] in ("(", ", "):
            cuts.append(match.end())
        elif depth == 0 and match[0] == ")":
            cuts.append(match.start())
    return [signature[a:b] for a, b in pairwise([*cuts, len(signature)]) if a < b] or [""]


def _is_parameter(place: int, part: str) -> bool:
    return place > 0 and not part.startswith(")")


def _shared(one: list[str], other: list[str]) -> int:
    """Return how many parts two lists begin with alike, whether or not a comma follows."""
    alike = (a.removesuffix(", ") == b.removesuffix(", ") for a, b in zip(one, other, strict=False))
    return len(list(takewhile(bool, alike)))


def diff_lines(files: list[FileChange], screen: Screen) -> Iterator[str]:
    """Yield each file's path and hunks. Only the first lines of a huge diff get syntax colours."""
    budget = 0
    if screen.colour:
        from commitlens.classify.files import lexer_name
        from commitlens.diff.identifiers import MAX_LINES, tokenize

        budget = MAX_LINES
    for file in files:
        if not file.hunks or file.is_gitlink:
            continue
        yield ""
        yield screen.paint(file.path, "bold")
        alias = lexer_name(file.language) if screen.colour and file.language else None
        numbers = [n for hunk in file.hunks for s in hunk.lines for n in (s.old, s.new) if n]
        digits = len(str(max(numbers))) if numbers else 0
        for hunk in file.hunks:
            budget -= len(hunk.lines)
            note = (
                screen.paint("  (only white space changes)", "yellow")
                if hunk.whitespace_only
                else ""
            )
            yield screen.paint(screen.fit(hunk.header, 28 * hunk.whitespace_only), "cyan") + note
            lines = hunk.lines
            if file.received is not None:
                # A repair pads with blank lines, but cannot know just where they were.
                lines = [line for line in lines if line.text or line.marker != " "]
            if not (screen.colour or hunk.whitespace_only):
                yield from _plain(lines, digits)
                continue
            lexed = tokenize(hunk, alias) if alias and budget > 0 else ()
            tokens = {id(line): each for line, each in lexed}
            words = changed_words(hunk.lines) if budget > 0 else {}
            for s in lines:
                yield _line(s, tokens.get(id(s), []), words.get(id(s), []), hunk, digits, screen)


def _gutter(line: Line, digits: int) -> str:
    old, new = str(line.old or "").rjust(digits), str(line.new or "").rjust(digits)
    return f"{old} {new} " if digits else ""


def _plain(lines: list[Line], digits: int) -> list[str]:
    rows = [_gutter(line, digits) + line.marker + line.text for line in lines]
    return [row if row.isprintable() else clean(row.removesuffix("\r")) for row in rows]


def _line(
    line: Line, tokens: list[Token], changed: list[Span], hunk: Hunk, digits: int, screen: Screen
) -> str:
    side = _DIFF_STYLES.get(line.marker.strip()[:1], "")
    text = line.text if hunk.whitespace_only and side else line.text.removesuffix("\r")
    pieces: list[tuple[str, tuple[str, ...]]] = [(text, (side,))]
    if side != "red" and tokens:
        pieces = [(value, (_style(kind) or side,)) for kind, value in tokens]
    body = "".join(
        screen.paint(value, *((side, "reverse") if is_changed else styles))
        for value, styles, is_changed in split_at(pieces, changed)
    )
    if hunk.whitespace_only and side and (trailing := len(text) - len(text.rstrip(" \t"))):
        body = screen.paint(text[:-trailing] + "·" * trailing, side)
    return (
        screen.paint(_gutter(line, digits), side or "dim")
        + screen.paint(line.marker, side, "bold" * bool(side))
        + body
    )


def _style(kind: tuple[str, ...]) -> str | None:
    """Return the style of a Pygments token type, which is a tuple such as ("Name", "Class")."""
    return _TOKEN_STYLES.get(kind[:2]) or _TOKEN_STYLES.get(kind[:1])
