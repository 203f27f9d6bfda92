"""Parse TypeScript, and get around the syntax that the grammar lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.declared.syntax import is_broken, top_level, unread
from commitlens.semantics.grammars import GRAMMARS, field, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

#: The name of unread text that was a member of a type.
MEMBER = "<member>"
_BODIES = ("class_body", "interface_body", "object_type")
_OVERLOADS = ("function_signature", "method_signature")
#: Valid syntax that the grammar lacks, and what stands in for it on the same lines.
_REPAIRS = (
    # A generic call signature, below a member that has no semicolon.
    (
        lazy_regex(
            rb"(?<=[\w\])}>'\"])(?<!=>)"
            rb"((?:[ \t]{0,80}+(?://.*+)?\n[ \t]*+(?:/\*(?:[^*]|\*(?!/))*+\*/)?){1,20}+"
            rb"<(?=\s*+(?:const )?\w++(?:,|>\(| extends\b| = )))"
        ),
        rb";\1",
    ),
    (lazy_regex(rb"([<,]\s*+)(?:in out|in|out) (?=\w++\s*+(?:[,>=]|extends\b))"), rb"\1"),
    (lazy_regex(rb"(?m)^export type \*"), rb"export /*type*/ *"),
)


def statements(source: bytes, path: str) -> list[Node | Declaration]:
    """Return a file's top-level nodes, and an `unread` declaration for what does not parse."""
    grammar = GRAMMARS["TSX" if path.endswith("x") else "TypeScript"]
    if not is_broken(root := parse(source, grammar)):
        return list(root.named_children)
    for pattern, replacement in _REPAIRS:
        source = pattern.sub(replacement, source)
    lines = source.split(b"\n")
    rows = {row for row in _broken_members(parse(source, grammar)) if lines[row][:1].isspace()}
    kept = b"\n".join(b"" if row in rows else line for row, line in enumerate(lines))
    if rows and not is_broken(root := parse(kept, grammar)):
        lost = (replace(unread(lines[row], path, row + 1), name=MEMBER) for row in sorted(rows))
        return [*root.named_children, *lost]
    return list(top_level(source, grammar, path))


@lru_cache(maxsize=1000)
def parse_type(type: str) -> Node | None:
    root = parse(f"type T = {type}".encode(), GRAMMARS["TypeScript"])
    return None if root.has_error else root.children[0].child_by_field_name("value")


def _broken_members(root: Node) -> set[int]:
    """Return the rows of the members that do not parse and take one line."""
    rows, stack = set(), [root]
    while stack:
        node = stack.pop()
        for child in filter(is_broken, node.children):
            if node.type in _BODIES and child.start_point[0] == child.end_point[0]:
                rows.add(child.start_point[0])
            else:
                stack.append(child)
    return rows


def written(node: Node | None) -> str:
    """Return a type or expression in one layout, without comments and functions' bodies."""
    if node is None or node.type in ("comment", "statement_block"):
        return ""
    if node.type == "string" and node.is_named:
        return f"'{text(node)[1:-1]}'"
    if node.type == "nested_type_identifier":
        return text(node).removeprefix("globalThis.")
    if not node.child_count or node.type.startswith("template"):
        return text(node)
    if node.type in ("object_type", "union_type"):
        parts = filter(None, map(written, node.named_children))
        return " | ".join(parts) if node.type == "union_type" else f"{{{'; '.join(parts)}}}"
    body = node.child_by_field_name("body") if node.type == "arrow_function" else None
    line, end = "", node.start_byte
    for child in node.children:
        if child != body and (part := written(child)):
            if part in (")", ">", "]", "}"):
                line = line.removesuffix(",")
            elif child.start_byte > end and not line.endswith(("(", "<", "[", "{")):
                line += " "
            line, end = line + part, child.end_byte
    return line


def annotated(node: Node, name: str = "type") -> Node | None:
    """Return the type in one of a node's fields, without its colon."""
    found = node.child_by_field_name(name)
    return found.named_children[-1] if found and found.type.endswith("annotation") else found


def documented(nodes: Iterable[Node]) -> Iterator[tuple[Node, str]]:
    """Yield statements or members with their comments. The bodies of overloads are left out."""
    comments, overloaded = "", None
    for node in nodes:
        if node.type == "comment":
            comments += text(node)
        elif node.type != "decorator":
            inner = node.child_by_field_name("declaration") or node
            name = field(inner, "name") or None
            has_body = inner.child_by_field_name("parameters") and inner.child_by_field_name("body")
            if not (has_body and name and name == overloaded):
                yield node, comments
            comments, overloaded = "", name if inner.type in _OVERLOADS else None
