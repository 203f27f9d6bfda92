"""The identifiers that a change adds or removes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from keyword import iskeyword

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, _TokenType

from commitlens.model import Hunk, Line, Symbols
from commitlens.regex import lazy_regex

Token = tuple[_TokenType, str]

_IDENTIFIER = lazy_regex(r"[^\W\d]\w+")
# Pygments' patterns backtrack, and are slow on minified or generated text. What is past these
# limits is shown plain and gives no identifiers.
MAX_LINE = 500
MAX_LINES = 20_000

_TRIPLE_QUOTE = lazy_regex("\"{3}|'{3}")
_RAW_STRING = lazy_regex(r'R"\w{0,16}\(|^\s*+\)(\w{1,16})"', re.M)
# Four words in a row, which code seldom has unless some are keywords.
_WORDS = lazy_regex(r"(?<![\w.])[A-Za-z]++(?: [a-z]++){3}")
# What only a docstring has at the start of a line: a doctest, an underline, a field, a role.
_DOCSTRING_MARKUP = lazy_regex(r"\s*+(?:>>> |---+$|:\w++[ :]|(?:Args|Returns|Raises):$)")
_PYTHON_STATEMENT = lazy_regex(r"\s*+(?:[#@]|[\w.]++(?:\(|,| =)|[a-z]++\b)")
_PYTHON_SENTENCE = lazy_regex(r"\s*+([A-Za-z]++) ([a-z]++) ([a-z]++)")


@cache
def _lexer(alias: str) -> Lexer:
    return get_lexer_by_name(alias, stripnl=False, startinline=True)


def tokenize(hunk: Hunk, alias: str) -> Iterator[tuple[Line, list[Token]]]:
    """Return each line with its tokens. Each side is lexed whole, as comments span lines."""
    tokens: dict[int, list[Token]] = {}
    for other in "+-":
        side = [s for s in hunk.lines if other not in s.marker and len(s.text) <= MAX_LINE]
        if other == "+" and not any("-" in line.marker for line in side):
            continue
        rows: list[list[Token]] = [[]]
        text = "\n".join(s.text.replace("\r", " ") for s in side)
        opening = _open_above(text, alias)
        # The last line closes a comment that goes on below the hunk.
        for kind, value in _lexer(alias).get_tokens(f"{opening}\n{text}\n*/"):
            first, *others = value.split("\n")
            rows[-1].append((kind, first))
            rows += [[(kind, part)] for part in others]
        tokens.update(zip(map(id, side), rows[1:], strict=False))
    return ((line, tokens.get(id(line), [])) for line in hunk.lines)


def _open_above(text: str, alias: str) -> str:
    """Return the opening of the comment or string that `text` starts in; empty for code."""
    if alias == "python":
        return _open_docstring(text)
    if (raw := _RAW_STRING.search(text)) and raw[1]:
        return f'R"{raw[1]}('
    before, end, after = text.partition("*/")
    ends_line = end and not after.partition("\n")[0].strip() and before[-1:] in " \t\n*"
    return "/*" if ends_line and "/*" not in before else ""


def _open_docstring(text: str) -> str:
    quote = _TRIPLE_QUOTE.search(text)
    before = text[: quote.start()] if quote else text
    for line in before.split("\n"):
        words = _PYTHON_SENTENCE.match(line)
        names = [not iskeyword(word) for word in words.groups()] if words else [False] * 3
        if _DOCSTRING_MARKUP.match(line) or (names[1] and (names[0] or names[2])):
            return quote[0] if quote else '"""'
    if not quote or text[quote.end() :].partition("\n")[0].strip(" ,)"):
        return ""
    # Quotes that end a line open a string only after a `def`, an operator or a bracket.
    code = before.rstrip("rbfu").rstrip()
    if not code:
        return quote[0] if _PYTHON_STATEMENT.match(text, quote.end()) else ""
    return quote[0] if not code.endswith((*":=(,[+\\", "return")) else ""


def find_symbols(hunks: Iterable[tuple[Hunk, str]], message: str) -> Symbols:
    """Return the names that only added lines have, and those that only removed lines have.

    Each hunk comes with its lexer's alias. Comments and strings give no names, and names on lines
    that read as prose sort last.
    """
    names: dict[str, Counter[str]] = {"+": Counter(), "-": Counter(), " ": Counter()}
    defined, in_code = set(), set()
    budget = MAX_LINES
    for hunk, alias in hunks:
        if hunk.whitespace_only or len(hunk.lines) > budget:
            continue
        budget -= len(hunk.lines)
        for line, tokens in tokenize(hunk, alias):
            if line.text.lstrip().startswith(("* ", "*/")):
                continue  # inside a comment that opened above the hunk
            prose = _is_prose(tokens)
            for kind, value in tokens:
                found = _names(kind, value)
                if not prose:
                    in_code.update(found)
                names[line.marker[:1] or " "].update(found)
                if kind[:2] in (Name.Function, Name.Class):
                    defined.update(found)

    mentioned = set(_IDENTIFIER.findall(message))

    def only(side: str, other: str) -> list[str]:
        counts = names[side]
        return sorted(
            (name for name in counts if name not in names[other] and name not in names[" "]),
            key=lambda name: (
                name not in in_code,
                -2 * (name in defined) - (3 if name in mentioned else 1) * _is_compound(name)
                - (name in mentioned),
                -counts[name],
            ),
        )  # fmt: skip

    return Symbols(added=only("+", "-"), removed=only("-", "+"))


def _is_prose(tokens: list[Token]) -> bool:
    """Whether a line that was lexed as code reads as a sentence, as it may in a long string."""
    names = (value if kind[:1] == Name or value == " " else "|" for kind, value in tokens)
    return _WORDS.search("".join(names)) is not None


def _names(kind: _TokenType, value: str) -> list[str]:
    if kind == Comment.Preproc:  # "define NAME", which Pygments does not take apart
        return [word for word in _IDENTIFIER.findall(value) if _is_compound(word)]
    if kind[:1] != Name or kind[:2] == Name.Builtin:
        return []
    return _IDENTIFIER.findall(value)


def _is_compound(name: str) -> bool:
    """Whether a name is in camelCase or snake_case, and so likely the project's own."""
    return "_" in name.strip("_") or not name[1:].islower()
