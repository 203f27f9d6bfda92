"""Rust as text and brackets, for types, macros and whatever the grammar lacks."""

import re
from collections.abc import Iterator

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.declared.syntax import is_broken, unread
from commitlens.semantics.grammars import GRAMMARS, parse

_TOKEN = lazy_regex(
    rb"""(?s)//[^\n]*+|/\*.*?(?:\*/|\Z)|[bc]?r(#*+)".*?(?:"\1|\Z)|"(?:[^"\\]|\\.)*+"?"""
    rb"|'(?:\\.[^'\n]{0,8}+|[^'\\\x80-\xff]|[\x80-\xff]{2,4}+)'|[\w\x80-\xff]++|::|[-=]>|\S"
)
_PIECE = lazy_regex(r'"(?:[^"\\]|\\.)*+"?|[-=]>|\w++|(?s:.)')
_OPEN, _CLOSE = (b"(", b"[", b"{"), (b")", b"]", b"}")
_DEPTH = 8


def split(text: str, separator: str = ",") -> list[str]:
    """Return the parts of `text` between the separators that are outside brackets and strings."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("<", "(", "[", "{")) - (piece in (">", ")", "]", "}"))
        if piece == separator and depth <= 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]


def arguments_at(text: str, start: int) -> tuple[list[str], int]:
    """Return the type arguments that open at `start`, if any do, and where they end."""
    depth = 0
    for piece in _PIECE.finditer(text, start) if text.startswith("<", start) else ():
        depth += (piece[0] == "<") - (piece[0] == ">")
        if not depth:
            return split(text[start + 1 : piece.start()]), piece.end()
    return [], start


def outline(written: bytes) -> str:
    """Return a macro's text without its comments, documentation and bodies of functions."""
    kept: list[bytes] = []
    depth, skipped, function = 0, None, None
    for token in _tokens(written, 0, len(written)):
        word = token[0]
        depth += (word in _OPEN) - (word in _CLOSE)
        if skipped is not None:
            skipped = None if depth < skipped else skipped
        elif word == b"{" and function == depth - 1:
            skipped, function = depth, None
            kept.append(b"{}")
        elif word in (b"doc", b"inline", b"allow") and kept[-2:] == [b"#", b"["]:
            skipped, kept = depth, kept[:-2]
        else:
            if word == b"fn" or (function is not None and depth < function + (word == b";")):
                function = depth if word == b"fn" else None
            kept.append(word)
    return re.sub(
        r"(?<!\w)(?<!:) | (?![\w$:])|(?<=::) |(?<=\w) (?=:)|(?<=:) (?!:)",
        "",
        b" ".join(kept).decode(errors="replace"),
    )


def words(text: str) -> list[str]:
    """Return the tokens of `text`. A lifetime is one token."""
    found: list[str] = []
    for token in _tokens(source := text.encode(), 0, len(source)):
        lead = found.pop() if found[-1:] == ["'"] else ""
        found.append(lead + token[0].decode(errors="replace"))
    return found


def repair(source: bytes, path: str) -> tuple[bytes, list[Declaration]]:
    """Return `source` with blanks for each item or member that does not parse, and those."""
    repaired, lost = bytearray(source), []

    def blank(start: int, end: int) -> None:
        repaired[start:end] = re.sub(rb"[^\n]", b" ", repaired[start:end])

    def parses(start: int, end: int) -> bool:
        return not parse(bytes(repaired[start:end]), GRAMMARS["Rust"]).has_error

    def mend(first: int, last: int, depth: int, is_open: bool) -> None:
        for above, start, body, end in _items(source, first, last):
            head = source[start : body or end]
            if re.match(rb"[\w:]+!", head):
                repaired[start:end] = repaired[start:end].replace(b"~", b"^")
            if parses(above, end):
                continue
            if body and source[end - 1 : end] == b"}":
                if re.search(rb"\bfn\b", head) and not re.match(rb"(?:unsafe )?impl\b", head):
                    blank(body + 1, end - 1)
                elif depth < _DEPTH and (
                    word := re.search(rb"\b(?:impl|trait|mod|extern)\b", head)
                ):
                    header = parse(head + b"{}", GRAMMARS["Rust"])
                    if not is_broken(header):
                        mend(body + 1, end - 1, depth + 1, word[0] == b"trait")
            if not parses(above, end):
                own = unread(b"", path, source.count(b"\n", 0, start) + 1)
                own.rest = " ".join(re.findall(r"\w+|\S", outline(source[above:end])))
                own.is_public = is_open or bool(
                    re.match(rb"pub\s|(?:unsafe )?impl\b", head) or "macro_export" in own.rest
                )
                lost.append(own)
                blank(above, end)

    mend(0, len(source), 0, False)
    return bytes(repaired), lost


def _tokens(source: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    return (t for t in _TOKEN.finditer(source, start, end) if t[0][:2] not in (b"//", b"/*"))


def _items(source: bytes, first: int, last: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield where each item's attributes, its own text and its braces start, and where it ends."""
    above = start = body = -1
    depth, needs_semicolon, previous = 0, False, b""
    for token in _tokens(source, first, last):
        word, at = token[0], token.start()
        if not depth:
            above = at if above < 0 else above
            start = at if start < 0 and word not in (b"#", b"!", b"[") else start
            body = at if word == b"{" else body
            needs_semicolon |= word == b"use" and previous != b"+"
            needs_semicolon |= word == b"=" and b"<" not in source[max(start, at - 200) : at]
        depth = max(depth + (word in _OPEN) - (word in _CLOSE), 0)
        previous = word
        if not depth and (word == b";" or (word == b"}" and not needs_semicolon)):
            yield above, start, max(body, 0), token.end()
            above = start = body = -1
            needs_semicolon = False
    if start >= 0:
        yield above, start, 0, last
