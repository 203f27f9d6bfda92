"""Blank the macros in C and C++ declarations that stand for attributes, keywords or nothing."""

import re

from commitlens.regex import lazy_regex

_NAME = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_ARGUMENTS = rb"\((?:[^();{}]++|\((?:[^();{}]++|\([^();{}]*+\))*+\))*+\)"
_MACRO = lazy_regex(rb"\b%s\b(%s)?" % (_NAME, _ARGUMENTS))
_CLASS = lazy_regex(rb"\b(?:class|struct)\s++(?:%s\s++)?(\w++)" % _NAME)
_KEYWORD = lazy_regex(
    rb"\s++(?:~|(?:template|namespace|class|struct|enum|using|typedef|extern|static|inline"
    rb"|constexpr|explicit|friend|virtual|auto|void|public|private|protected|operator \w++)\b)"
)
_TYPE_AND_NAME = lazy_regex(rb"\s++(?!const\b|operator\b)\w++(?:[ \t*&]++\w|::\w++[ <]|<)")
_CALLED = lazy_regex(rb"\s++(\w++)\(")
_NAMED_CLASS = lazy_regex(rb" (?!final\b)\w++\s*+(?:final|[{:])")
# The end of a paragraph, or a line with another macro.
_NOTHING = lazy_regex(rb"[ \t\r]*+(?:\Z|\n[ \t]*+(?:%s)?[ \t\r]*+(?:\n|\Z))" % _NAME)
_NOT_LINE_BREAK = lazy_regex(rb"[^\n]")
_LOOK_BACK = 100


def without_bare_macros(code: bytes) -> bytes:
    """Return `code` with the same offsets, and without the macros that its grammar trips on."""
    classes = set(_CLASS.findall(code))

    def replacement(match: re.Match[bytes]) -> bytes:
        start, end = match.span()
        before = code[max(start - _LOOK_BACK, 0) : start].rstrip()
        blank = _NOT_LINE_BREAK.sub(b" ", match[0])
        if before.endswith((b"class", b"struct")):
            return blank if _NAMED_CLASS.match(code, end) else match[0]
        if match[1] and before.endswith((b",", b"<")) and code[end : end + 1] == b">":
            return b"int" + blank[3:]  # a template parameter
        is_bare = _KEYWORD.match(code, end) or (
            not match[1]
            and (
                _TYPE_AND_NAME.match(code, end)
                or _NOTHING.match(code, end)
                or ((called := _CALLED.match(code, end)) and called[1] in classes)
            )
        )
        return blank if is_bare else match[0]

    return _MACRO.sub(replacement, code)
