"""Read from C and C++ text what their grammars cannot: directives and macro-style definitions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from commitlens.regex import lazy_regex

_COMMENT = rb"//(?:\\\r?\n|[^\n])*+|/\*.*?(?:\*/|\Z)"
_STRING = (
    rb'R"(?P<end>[^\s()\\]{0,16})\(.*?(?:\)(?P=end)"|\Z)|"(?:[^"\\\n]++|\\\r?.)*+"?'
    rb"|'(?<![0-9]')(?:[^'\\\n]|\\.){1,8}+'"
)
_DIRECTIVE = rb'#(?:[^\n\\/"]++|\\\r?\n|"(?:[^"\\\n]|\\\r?.)*+"?|%s|[\\/])*+' % _COMMENT
_NOT_CODE = lazy_regex(b"|".join((_COMMENT, _STRING, _DIRECTIVE)), re.S)
_TOKEN = lazy_regex(
    rb"%s|%s|#[ \t]*+(?:define[ \t]++\w++\(?)?|\\\r?\n|\n|\w++"
    rb"|[-+&|:<>=!*/%%^]=|->|([-+&|:<>])\2|\S" % (_COMMENT, _STRING),
    re.S,
)
_DIRECTIVE_NAME = lazy_regex(rb"#\s*+(\w*+)[ \t]*+(\w*+)(\([^()]*+\))?\s*+(.?)")
_MACRO_CALL = rb"([A-Z][A-Z0-9_]{2,}+)[ \t]*+\("
# A line that opens with a macro call, the brace that opens a function, or `class EXPORT Name`.
_LANDMARK = lazy_regex(
    rb"\n[ \t]*+%s|\)(?:\s*+(?:const|noexcept|override|final))*+\s*+\{"
    rb"|(?:class|struct) ([A-Z][A-Z0-9_]++) (?=\w++\s*+(?:final|[{:]))" % _MACRO_CALL
)
_NEXT = lazy_regex(rb"\s*+(?:(\.|->|[{;])|%s)?" % _MACRO_CALL)
_BRACKETS = {b"(": re.compile(rb"[()]"), b"{": re.compile(rb"[{}]")}
_STATEMENT = lazy_regex(rb"[({;}]")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Macro(NamedTuple):
    name: str
    start: int
    #: Where the signature ends.
    head: int
    end: int


def simplify(source: bytes) -> tuple[bytes, list[Macro]]:
    """Return text that the grammar can parse, with offsets unchanged, and the macros taken out.

    Directives and the insides of functions are blanked too: they cause most parse errors, and
    take most of the time.
    """
    plain, code, macros = _without_directives(source)
    position = last_macro = 0
    code = b"\n" + code  # so that the first line has a start; offsets below are one too high
    source, plain = b"\n" + source, bytearray(b"\n") + plain
    while match := _LANDMARK.search(code, position):
        position = match.end()
        if match[2]:
            _blank(plain, *match.span(2))
        elif not match[1]:
            if (end := _closing(code, position - 1)) is None:
                break
            _blank(plain, position, end - 1)
            position = end
        elif _opens_statement(code, match.start(), last_macro):
            if (head := _closing(code, position - 1)) is None:
                break
            if found := _macro_definition(source, code, match, head):
                name, position = found
                last_macro = position
                _blank(plain, match.start(1), position)
                if name:
                    macros.append(Macro(name, match.start(1) - 1, head - 1, position - 1))
    return bytes(plain[1:]), macros


def _blank(text: bytearray, start: int, end: int) -> None:
    text[start:end] = text[start:end].translate(_BLANK)


def _without_directives(source: bytes) -> tuple[bytearray, bytes, list[Macro]]:
    """Return the source without directives, also without comments and strings, and its macros."""
    plain, code = bytearray(source), bytearray(source)
    defines = []
    #: For each open #if, where its current branch began, if that is not the first.
    branches: list[int | None] = []
    for match in _NOT_CODE.finditer(source):
        start, end = match.span()
        code[start:end] = match[0].translate(_BLANK)
        if not (directive := _DIRECTIVE_NAME.match(match[0])):
            continue
        _blank(plain, start, end)
        word, name, parameters, value = directive.groups()
        if word == b"define" and name and (parameters or value):
            head = start + directive.end(3 if parameters else 2)
            defines.append(Macro(name.decode(), start, head, end))
        elif word.startswith(b"if"):
            branches.append(None)
        elif word.startswith((b"el", b"endif")) and branches:
            # Where each branch opens the same bracket, only the first may count.
            if (since := branches.pop()) and not _balanced(code[since:start]):
                _blank(plain, since, start)
                _blank(code, since, start)
            if word != b"endif":
                branches.append(end)
    return plain, bytes(code), defines


def _balanced(code: bytearray) -> bool:
    return code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")


def _closing(code: bytes, start: int) -> int | None:
    """Return the offset after the bracket that closes the one at `start`."""
    opening, depth = code[start : start + 1], 0
    for match in _BRACKETS[opening].finditer(code, start):
        depth += 1 if match[0] == opening else -1
        if not depth:
            return match.end()
    return None


def _opens_statement(code: bytes, position: int, last_macro: int) -> bool:
    while position > last_macro and code[position - 1 : position].isspace():
        position -= 1
    return position == last_macro or code[position - 1] in b";{}"


def _macro_definition(
    source: bytes, code: bytes, call: re.Match[bytes], head: int
) -> tuple[str | None, int] | None:
    """Return the name and end of `NAME(x) {...}`, `NAME(x).chain(...);` or `NAME(x);`.

    The name is None for a bare call inside a class, which is part of that class.
    """
    at_margin = call.start(1) == call.start() + 1
    if not at_margin and b"_" not in call[1]:
        return None  # the constructor of a class such as `URL`
    arguments = [part.strip() for part in source[call.end() : head - 1].split(b",")]
    end = head
    # A second call about the same thing continues the first.
    while (after := _NEXT.match(code, end)) and after[2]:
        close = _closing(code, after.end() - 1)
        if not close or source[after.end() : close - 1].strip() != arguments[0]:
            break
        end = close
    follower = after[1] if after else None
    if after and follower == b"{":
        end = _closing(code, after.end() - 1) or len(code)
    elif follower:
        end = _statement_end(code, end)
    elif code[end : end + 200].partition(b"\n")[0].strip():
        return None  # part of a declaration, as in `API(int) read();`
    if not at_margin and follower in (b";", None):
        return None, end
    # `TEST(Suite, Case) {` takes two words to tell it from its neighbours.
    two = follower == b"{" and len(arguments) == 2 and all(a.decode("latin-1").isidentifier()
                                                           for a in arguments)  # fmt: skip
    named = b", ".join(
        re.sub(rb"\B | \B", b"", b" ".join(each.split())) for each in arguments[: 1 + two]
    )
    return (b"%s(%s)" % (call[1], named[:100])).decode(errors="replace"), end


def _statement_end(code: bytes, position: int) -> int:
    while match := _STATEMENT.search(code, position):
        if match[0] in b";}":
            return match.end() if match[0] == b";" else match.start()
        position = _closing(code, match.start()) or len(code)
    return len(code)


def c_tokens(source: bytes, *, documented: bool = False) -> Iterator[bytes]:
    """Yield the tokens of C or C++, without comments. A line's end counts only in a directive.

    In a `documented` definition a string of several lines is taken for its description, where
    white space at the end of a line does not count.
    """
    in_directive = False
    for match in _TOKEN.finditer(source + b"\n"):
        token = match[0]
        if token == b"\n":
            if in_directive:
                yield token
            in_directive = False
        elif token.startswith(b"#"):
            in_directive = True
            yield b"".join(token.split())
        elif documented and token.startswith(b'R"'):
            yield b"\n".join(line.rstrip() for line in token.split(b"\n"))
        elif not token.startswith((b"//", b"/*", b"\\\n", b"\\\r")):
            yield token
