"""Cut a module that does not parse into its top-level statements."""

from collections.abc import Iterator
from keyword import iskeyword

from commitlens.regex import lazy_regex

_TOKEN = lazy_regex(
    r"(?s)#[^\n]*+|\\\n|(\"{3}|'{3})(?:\\.|(?!\1).)*+\1|([\"'])(?:\\.|(?!\2)[^\n])*+\2?"
    r"|[][(){}]|\n(?=[^\s#])"
)
_CLAUSE = lazy_regex(r"(?:else|elif|except|finally)\b")
_OPENER = lazy_regex(r"@\w|(?:class|def|async def|import) |from [\w.]++ import |\w++ = ")
_DEFINED = lazy_regex(r"(?m)^(?:class|def|async def|type) ++(\w++)")
_BOUND = lazy_regex(
    r"(?m)^[ \t]*+(?:(?:class|def|async def|type) ++(\w++)|(\w++) *+[:=]"
    r"|(?:from [\w.]++ )?import (\([^)]{0,20000}+|.*+))"
)
_NAME = lazy_regex(r"[^\W\d]\w*+")


def split_statements(source: str) -> Iterator[str]:
    """Yield each top-level statement. A bracket that is left open ends at the next definition."""
    start = line = depth = 0
    for match in _TOKEN.finditer(source):
        token, end = match[0], match.end()
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
        elif token == "\n" and (not depth or _OPENER.match(source, end)):
            if source[line] != "@" and not _CLAUSE.match(source, end):
                yield source[start : end - 1]
                start = end
            line, depth = end, 0
    yield source[start:]


def guess_names(statement: str) -> list[str]:
    """Return the names that a statement which does not parse seems to bind."""
    found = _DEFINED.findall(statement) or map(" ".join, _BOUND.findall(statement))
    names = _NAME.findall(" ".join(found))
    return [name for name in names if name.isidentifier() and not iskeyword(name)]
