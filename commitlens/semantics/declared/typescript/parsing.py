"""Parse TypeScript, and get around the syntax that the grammar lacks."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.declared.syntax import is_broken, top_level, unread
from commitlens.semantics.grammars import GRAMMARS, parse

if TYPE_CHECKING:
    from tree_sitter import Node

#: The name of unread text that was a member of a type.
MEMBER = "<member>"
_BODIES = ("class_body", "interface_body", "object_type")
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
