"""The identifiers that a change adds or removes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, _TokenType

from commitlens.model import Hunk, Line, Symbols

Token = tuple[_TokenType, str]

_IDENTIFIER = re.compile(r"[^\W\d]\w+")
# Pygments' patterns backtrack, and are slow on minified or generated text. What is past these
# limits is shown plain and gives no identifiers.
MAX_LINE = 500
MAX_LINES = 20_000


@cache
def _lexer(alias: str) -> Lexer:
    return get_lexer_by_name(alias, stripnl=False, startinline=True)


def tokenize(hunk: Hunk, alias: str) -> Iterator[tuple[Line, list[Token]]]:
    """The tokens of each line. A side is lexed whole, so that a comment may span lines."""
    tokens: dict[int, list[Token]] = {}
    for other in "+-":
        side = [s for s in hunk.lines if other not in s.marker and len(s.text) <= MAX_LINE]
        if other == "+" and not any("-" in line.marker for line in side):
            continue
        rows: list[list[Token]] = [[]]
        for kind, value in _lexer(alias).get_tokens(
            "\n".join(s.text.replace("\r", " ") for s in side)
        ):
            first, *others = value.split("\n")
            rows[-1].append((kind, first))
            rows += [[(kind, part)] for part in others]
        tokens.update(zip(map(id, side), rows, strict=False))
    return ((line, tokens.get(id(line), [])) for line in hunk.lines)


def find_symbols(hunks: Iterable[tuple[Hunk, str]], message: str) -> Symbols:
    """Names on the changed lines of just one side, given each hunk with its lexer's alias."""
    names: dict[str, Counter[str]] = {"+": Counter(), "-": Counter(), " ": Counter()}
    defined = set()
    budget = MAX_LINES
    for hunk, alias in hunks:
        if hunk.whitespace_only or len(hunk.lines) > budget:
            continue
        budget -= len(hunk.lines)
        for line, tokens in tokenize(hunk, alias):
            if line.text.lstrip().startswith(("* ", "*/")):
                continue  # inside a comment that opened above the hunk
            for kind, value in tokens:
                found = _names(kind, value)
                names[line.marker[:1] or " "].update(found)
                if kind[:2] in (Name.Function, Name.Class):
                    defined.update(found)

    mentioned = set(_IDENTIFIER.findall(message))

    def only(side: str, other: str) -> list[str]:
        counts = names[side]
        return sorted(
            (name for name in counts if name not in names[other] and name not in names[" "]),
            key=lambda name: (
                -2 * (name in defined) - (3 if name in mentioned else 1) * _is_compound(name)
                - (name in mentioned),
                -counts[name],
            ),
        )  # fmt: skip

    return Symbols(added=only("+", "-"), removed=only("-", "+"))


def _names(kind: _TokenType, value: str) -> list[str]:
    if kind == Comment.Preproc:  # "define NAME", which Pygments does not take apart
        return [word for word in _IDENTIFIER.findall(value) if _is_compound(word)]
    if kind[:1] != Name or kind[:2] == Name.Builtin:
        return []
    return _IDENTIFIER.findall(value)


def _is_compound(name: str) -> bool:
    """camelCase and snake_case names belong to the project; plain words could be anyone's."""
    return "_" in name.strip("_") or not name[1:].islower()
