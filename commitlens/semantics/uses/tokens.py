"""Cut code with C's kind of comments and braces into tokens."""

import re
from collections.abc import Iterator

from commitlens.regex import lazy_regex
from commitlens.semantics.uses.references import Call

_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,9}+)'"
_CODE = r"\d[\w']*+|[\w$]++|::|->|=>|:=|\.\.\.?|\?\.|&&|\|\||[=!<]=|\S"


def _syntax(literals: str, skipped: str = "(?!)") -> re.Pattern[str]:
    return lazy_regex(rf"(?s)(?P<skip>{_COMMENT}|{skipped})|{literals}|{_STRING}|{_CODE}")


C = _syntax(
    rf'R"(?P<end>[^\s()\\]{{0,16}}+)\(.*?(?:\)(?P=end)"|\Z)|{_CHARACTER}',
    r"#[ \t]*+if[ \t]++0\b.*?(?:#[ \t]*+(?:endif|else|elif)|\Z)"
    r"|#[ \t]*+(?:include|if|el|endif|pragma|error|warning|undef)(?:[^\n\\/]++|\\.|/(?!\*))*+",
)
GO = _syntax(rf"`[^`]*+`?|{_CHARACTER}")
JAVA = _syntax(rf'""".*?(?:"""|\Z)|{_CHARACTER}')
RUST = _syntax(
    rf'b?r(?P<end>#{{0,255}}+)".*?(?:"(?P=end)|\Z)|"(?:[^"\\]++|\\.)*+"?|{_CHARACTER}|\'\w++'
)
TYPESCRIPT = _syntax(
    r"(?P<template>`(?:[^`\\]++|\\.)*+`?)|'(?:[^'\\\n]++|\\.)*+'?"
    r"|(?:(?<=[(,=:!&|?])|(?<=[(,=:!&|?] )|(?<=return ))/(?:[^/\\\n]|\\.){1,500}+/"
)
_PLACEHOLDER = lazy_regex(r"\$\{([^{}]*+)\}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def is_word(token: str) -> bool:
    return token.replace("$", "_").isidentifier()


class Tokens:
    """A file's tokens without its comments. Any place outside the file holds ""."""

    def __init__(self, text: str, syntax: re.Pattern[str]) -> None:
        self.texts: list[str] = []
        self.lines: list[int] = []
        #: The place of the bracket that each token is in, or -1.
        self.parents: list[int] = []
        self._ends: dict[int, int] = {}
        line, counted, opened = 1, 0, [-1]
        for at, (token, start) in enumerate(_scan(text, syntax, 0, len(text))):
            line, counted = line + text.count("\n", counted, start), start
            if token == _CLOSERS.get(self[opened[-1]]):
                self._ends[opened.pop()] = at
            self.texts.append(token)
            self.lines.append(line)
            self.parents.append(opened[-1])
            if token in _CLOSERS:
                opened.append(at)

    def __getitem__(self, at: int) -> str:
        return self.texts[at] if 0 <= at < len(self.texts) else ""

    def places(self, *words: str) -> list[int]:
        return [at for at, token in enumerate(self.texts) if token in words]

    def end(self, at: int) -> int:
        """Return the place of the bracket that closes the one at `at`, or the end of the file."""
        return self._ends.get(at, len(self.texts))

    def chain(self, at: int, separators: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
        """Return the parts of the qualified name at `at`, and the place after it."""
        end = at + 1
        while self[end] in separators and is_word(self[end + 1]):
            end += 2
        return tuple(self.texts[at:end:2]), end

    def items(self, at: int) -> list[list[int]]:
        """Return the places of each item in the bracket at `at`, but not of what is nested."""
        items: list[list[int]] = [[]]
        place, end = at + 1, self.end(at)
        while place < end:
            if self[place] == ",":
                items.append([])
            else:
                items[-1].append(place)
            place = self.end(place) + 1 if self[place] in _CLOSERS else place + 1
        return [item for item in items if item]

    def call(self, at: int) -> Call | None:
        """Return the call whose arguments open at `at`, if there is one."""
        if self[at] != "(":
            return None
        items = self.items(at)
        words = {self[place] for item in items for place in item}
        # Type arguments and Rust's closures have commas of their own.
        is_open = "..." in words or {"<", ">"} <= words or any(self[i[0]] == "|" for i in items)
        return Call(len(items), is_open=is_open)


def _scan(text: str, syntax: re.Pattern[str], start: int, end: int) -> Iterator[tuple[str, int]]:
    for match in syntax.finditer(text, start, end):
        if match.lastgroup == "template":
            for inner in _PLACEHOLDER.finditer(text, *match.span()):
                yield "`", inner.start()
                yield from _scan(text, syntax, *inner.span(1))
            yield "`", match.end() - 1
        elif match.lastgroup != "skip":
            yield match[0], match.start()
