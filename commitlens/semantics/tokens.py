"""Compare code while leaving out white space, comments and docstrings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from commitlens.semantics.grammars import Grammar
from commitlens.semantics.outline import Span
from commitlens.semantics.preprocessor import c_tokens

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_SIGNATURE = 1000
# Nodes whose children do not cover all their text.
_LITERALS = {
    "string", "template_string", "string_literal", "raw_string_literal", "char_literal",
    "interpreted_string_literal", "template_literal_type", "regex",
}  # fmt: skip
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'(?!\w)"""
_COMMENTS = {"#": r"#[^\n]*+", "//": r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"}


def same(one: Iterable[object], other: Iterable[object]) -> bool:
    return all(a == b for a, b in zip_longest(one, other))


def span_tokens(span: Span, grammar: Grammar) -> Iterator[object]:
    """Return the tokens of a definition, without those of the definitions in it."""
    if grammar.preprocessed:
        return c_tokens(span.own_text, documented=span.kind == "macro" and "(" in span.name)
    nested = {node.id for child in span.children for node in child.nodes}
    return (token for node in span.nodes for token in tree_tokens(node, grammar, nested))


def tree_tokens(
    root: Node, grammar: Grammar, skip: Collection[int] = (), whole: Collection[int] = ()
) -> Iterator[object]:
    """Yield each token with its depth in the tree, which shows where layout changed the meaning.

    Nodes whose ids are in `skip` are left out, and those in `whole` count as one token.
    """
    margin = root.start_point[1] if root.parent else 0
    preamble = _preamble(root, grammar)
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        type = node.type
        if type.endswith("comment"):
            if node.id in preamble or any(w in (node.text or b"") for w in grammar.directives):
                yield (node.text or b"").rstrip()
        elif type == "block" and grammar.indented:
            statements = _statements(node, skip)
            if statements:
                yield statements[0].start_point[1] - margin
            stack += [(child, depth + 1) for child in reversed(statements)]
        elif type == "module" and grammar.indented:
            stack += [(child, depth + 1) for child in reversed(_statements(node, skip))]
            stack += [(child, depth + 1) for child in node.children[:2] if child.is_extra]
        elif type in _LITERALS or node.id in whole or (depth and not node.child_count):
            if type != "line_continuation":
                yield depth, node.text
        else:
            if node.is_named:
                yield type
            if type == "return_statement" and node.named_child_count:
                # JavaScript ends the statement at a line break, which its grammar may miss.
                yield node.named_children[0].start_point[0] == node.start_point[0]
            stack += [(n, depth + 1) for n in reversed(node.children) if n.id not in skip]


def _preamble(root: Node, grammar: Grammar) -> set[int]:
    """Return the ids of the comments that are code in another language, as cgo's are."""
    comments: set[int] = set()
    for node in root.children if grammar.preamble_of else ():
        if node.type == "comment":
            comments.add(node.id)
        elif node.text == grammar.preamble_of:
            return comments
        else:
            comments.clear()
    return set()


def _statements(block: Node, skip: Collection[int]) -> list[Node]:
    """Return the statements of a Python block, without its docstring."""
    statements = [node for node in block.children if not node.is_extra]
    owner = block.parent
    if statements and (not owner or owner.type.endswith("_definition")):
        first = statements[0]
        parts = [node.type for node in first.children]
        if parts == ["string"] and first.type == "expression_statement":
            prefix = first.children[0].children[0].text or b""
            statements = statements[b"f" not in prefix.lower() :]
    return [node for node in statements if node.id not in skip]


def signature(span: Span, grammar: Grammar) -> str:
    """Return a definition up to its body, on one line and without comments."""
    start, end = span.head
    cut = min(end, start + 10 * MAX_SIGNATURE)
    written = span.source[start:cut].decode(errors="replace")
    pattern = f"({_STRING})|{_COMMENTS[grammar.line_comment]}"
    return one_line(re.sub(pattern, lambda match: match[1] or " ", written) + " ..." * (cut < end))


def one_line(written: str) -> str:
    """Return a signature on one line, without a trailing comma or the `{` or `:` after it."""
    line = " ".join(written.split()).replace("( ", "(").replace(" )", ")").replace(",)", ")")
    line = line.removesuffix("=>").rstrip(" {:;")
    return line if len(line) <= MAX_SIGNATURE else line[: MAX_SIGNATURE - 3] + "..."
