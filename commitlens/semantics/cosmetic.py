"""Detect changes to a source file that touch only its layout, comments or inline tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.diff.rawhunk import split_hunks
from commitlens.git.trees import Blobs
from commitlens.model import FileChange
from commitlens.regex import lazy_regex
from commitlens.semantics.grammars import (
    GRAMMARS,
    Grammar,
    macro_items,
    parse,
    read_sides,
    with_attributes,
)
from commitlens.semantics.outline import MAX_DEPTH, Outline, without
from commitlens.semantics.preprocessor import c_tokens
from commitlens.semantics.tokens import same, tree_tokens

if TYPE_CHECKING:
    from tree_sitter import Node

# The shapes of a stripped line that prose seldom has.
_CODE = lazy_regex(
    r"(?:def|class|if|elif|for|while|with|except)\b.*:$|(?:import|from) [\w.]++(?:$| import)"
    r"|(?:return|raise) [\w.]++(?:$|[(\[])|[\w.\[\]]++ [-+:|]?= |[\w.]++\(|\w++=\S|\w.*[;{]$"
)
# Signs that the lines around may be an example in a docstring or a comment.
_DOCUMENTATION = (">>>", "```", "code-block::", "::\n", "@example", "\\code")


def is_cosmetic(file: FileChange, blobs: Blobs | None) -> bool:
    """Whether the change touches only white space, comments or docstrings. False when unsure."""
    grammar = GRAMMARS.get(file.language or "")
    if not grammar or file.status != "modified" or file.old_mode != file.new_mode:
        return False
    if _changes_code(file.patch, grammar) or not (sides := read_sides(file, blobs)):
        return False
    if grammar.preprocessed:
        return same(*map(c_tokens, sides))
    outlines = [Outline(side, grammar) for side in sides]
    roots = [outline.root or parse(b"", grammar) for outline in outlines]
    if any(root.has_error for root in roots):
        return False
    # A definition that both sides have letter for letter need not be taken apart.
    old, new = (
        {span.nodes[-1].id: (span.nodes[-1].start_point[1], span.whole_text) for span in o.spans}
        for o in outlines
    )
    shared = set(old.values()) & set(new.values())
    whole = {id for side in (old, new) for id, text in side.items() if text in shared}
    return same(*(tree_tokens(root, grammar, whole=whole) for root in roots))


def changes_reference(file: FileChange) -> bool:
    """Whether the change gives new words to comments that are published as the API's reference."""
    marks = grammar.published_comments if (grammar := GRAMMARS.get(file.language or "")) else ()
    if not marks:
        return False
    lines = [line for line in file.patch.split("\n") if line[1:].lstrip().startswith(marks)]
    old, new = ([w for s in lines if s[0] == side for w in s[1:].split()[1:]] for side in "-+")
    return old != new


def _changes_code(patch: str, grammar: Grammar) -> bool:
    """Whether a changed line looks like code, and is not on the other side in another layout."""
    for hunk in split_hunks(patch):
        if any(map("\n".join(hunk.lines).__contains__, _DOCUMENTATION)):
            continue
        for marker in "+-":
            other = "".join("".join(s[1:].split()) for s in hunk.lines if s[:1] != marker)
            for line in hunk.lines:
                if line[:1] == marker:
                    code = line[1:200].partition(grammar.line_comment)[0].partition("/*")[0]
                    if _CODE.match(code.strip()) and "".join(code.split()) not in other:
                        return True
    return False


def changes_only_tests(file: FileChange, blobs: Blobs | None) -> bool:
    """Whether all that changed is test code kept in a source file. False when unsure."""
    grammar = GRAMMARS.get(file.language or "")
    if not grammar or not grammar.test_attribute or file.old_path:
        return False
    sides = read_sides(file, blobs)
    if not sides or sides[0] == sides[1]:
        return False
    marks = re.compile(grammar.test_attribute)
    if not any(marks.search(side.replace(b" ", b"")) for side in sides):
        return False
    shipped, tests = [], []
    for side in sides:
        root = parse(side, grammar)
        if root.has_error:
            return False
        ranges = list(_tests(root.children, side, marks, 0))
        shipped.append(without(side, ranges, 0, len(side)))
        tests.append([side[start:end] for start, end in ranges])
    if tests[0] == tests[1]:
        return False
    return same(*(tree_tokens(parse(rest, grammar), grammar) for rest in shipped))


def _tests(
    items: list[Node], source: bytes, marks: re.Pattern[bytes], depth: int
) -> Iterator[tuple[int, int]]:
    """Yield the byte ranges of the items that are marked as test code."""
    for item, above in with_attributes(items if depth < MAX_DEPTH else []):
        marked = [node for node in (*above, item) if node.type.endswith("attribute_item")]
        if any(marks.match(b"".join((node.text or b"").split())) for node in marked):
            if item.type == "inner_attribute_item":
                yield (above or [item])[0].start_byte, items[-1].end_byte
                return
            yield above[0].start_byte, item.end_byte
        elif item.type == "macro_invocation":
            yield from _tests(macro_items(item, source), source, marks, depth + 1)
        elif item.type != "function_item" and (body := item.child_by_field_name("body")):
            yield from _tests(body.named_children, source, marks, depth + 1)
