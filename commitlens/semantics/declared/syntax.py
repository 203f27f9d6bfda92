"""Helpers that the languages share for reading tree-sitter's nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import UNREAD, Declaration
from commitlens.semantics.grammars import Grammar, parse

if TYPE_CHECKING:
    from tree_sitter import Node

# A line that is flush left, below one that ends a statement or is blank.
_START = lazy_regex(rb"(?<=[^,(\[{=|&\\])\n(?=[A-Za-z_@#/])")
_LEADS = lazy_regex(
    rb"(?:\s*+(?://.*+|/\*(?:[^*]|\*(?!/))*+\*/|#\[.*+|@\w.*+|template\b.*+))*+\s*+"
)
_MOST_PARTS = 2000


def code(node: Node | None, without: tuple[str, ...] = ()) -> str:
    """Return a node's text on one line, without comments and nodes of the types in `without`."""
    if node is None:
        return ""
    written, start, pieces = node.text or b"", 0, []
    stack = [node] if without or b"/" in written else []
    while stack:
        inner = stack.pop()
        if inner.type.endswith("comment") or inner.type in without:
            pieces.append(written[start : inner.start_byte - node.start_byte])
            start = inner.end_byte - node.start_byte
        else:
            stack += reversed(inner.named_children)
    line = " ".join(b" ".join([*pieces, written[start:]]).decode(errors="replace").split())
    return re.sub(r"(?<=[(<\[]) |,? (?=[)>\]])", "", line) if " " in line else line


def children(node: Node | None, *types: str) -> list[Node]:
    """Return the children of `node` that are of one of these types."""
    return [child for child in node.children if child.type in types] if node else []


def line_of(node: Node) -> int:
    """Return the line of a node's name, or else its first."""
    return (node.child_by_field_name("name") or node).start_point[0] + 1


def comments_above(node: Node) -> str:
    """Return the comments that stand right before `node`."""
    found, above = [], node.prev_sibling
    while above and above.type.endswith("comment"):
        found.append((above.text or b"").decode(errors="replace"))
        above = above.prev_sibling
    return "\n".join(reversed(found))


def is_broken(node: Node) -> bool:
    """Whether there is a parse error outside the bodies of functions."""
    stack = [node] if node.has_error else []
    while stack:
        inner = stack.pop()
        if inner.is_error or inner.is_missing:
            return True
        body = (
            inner.child_by_field_name("body") if inner.child_by_field_name("parameters") else None
        )
        stack += [child for child in inner.children if child.has_error and child != body]
    return False


def unread(written: bytes, path: str, line: int) -> Declaration:
    """Return what stands for text that does not parse."""
    return Declaration(
        "", UNREAD, path, line, rest=" ".join(written.decode(errors="replace").split())
    )


def top_level(source: bytes, grammar: Grammar, path: str) -> Iterator[Node | Declaration]:
    """Yield a file's top-level nodes, and an `unread` declaration for each that does not parse.

    An error can swallow its neighbours, so the text around one is parsed again, statement by
    statement.
    """
    root = parse(source, grammar)
    nodes = [root] if root.is_error else root.named_children
    statements: list[list[Node]] = []  # a node that is not flush left goes with the one before
    for node in nodes:
        if node.start_point[1] == 0 or not statements:
            statements.append([])
        statements[-1].append(node)
    for broken, group in groupby(statements, lambda own: any(map(is_broken, own))):
        run = [node for statement in group for node in statement]
        if not broken:
            yield from run
            continue
        first, last = run[0].start_byte, run[-1].end_byte
        starts = [first]
        for match in _START.finditer(source, first, last):
            if len(starts) < _MOST_PARTS and not _LEADS.fullmatch(source, starts[-1], match.end()):
                starts.append(match.end())
        for start, end in pairwise([*starts, last]):
            rows = source.count(b"\n", 0, start)
            part = parse(b"\n" * rows + source[start:end] + b"\n", grammar)
            if not is_broken(part):
                yield from part.named_children
            else:
                lead = _LEADS.match(source, start, end)
                start = lead.end() if lead and lead.end() < end else start
                yield unread(source[start:end], path, source.count(b"\n", 0, start) + 1)
