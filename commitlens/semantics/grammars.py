"""The languages that are parsed, and which nodes of each tree-sitter grammar are definitions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

from commitlens.git.trees import Blobs
from commitlens.model import FileChange
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Range

#: A file with more bytes than this on either side is not parsed.
MAX_BYTES = 1 << 20
_BLANK_LINES = lazy_regex(rb"\n[ \n]{100,}+")


class Grammar(NamedTuple):
    #: The wheel's module, and its function that returns the language.
    wheel: str
    #: The kind of definition that each type of node is.
    kinds: dict[str, str]
    #: Nodes, other than a definition's body, to look into for definitions.
    containers: str
    #: Nodes that belong to the one definition in them, such as `export ...`.
    wrappers: str = ""
    #: Nodes that belong to the definition right below them.
    leading: str = "comment"
    line_comment: str = "//"
    #: A comment that holds one of these is read by a compiler, and so counts as code.
    directives: tuple[bytes, ...] = ()
    #: The statement above which all comments are code.
    preamble_of: bytes | None = None
    #: Whether the C preprocessor runs first.
    preprocessed: bool = False
    #: Whether blocks are marked by indentation, and may open with a docstring.
    indented: bool = False
    #: Matches an attribute, without white space, that marks the next item as test code.
    test_attribute: bytes | None = None
    #: What opens a comment that the compiler takes in, and that is published with each release.
    published_comments: tuple[str, ...] = ()


def _kinds(**types: str) -> dict[str, str]:
    return {type: kind.rstrip("_") for kind, listed in types.items() for type in listed.split()}


_C = Grammar(
    "tree_sitter_c.language",
    _kinds(
        function="function_definition",
        declaration="declaration field_declaration",
        class_="class_specifier",
        struct="struct_specifier",
        union="union_specifier",
        enum="enum_specifier",
        type="type_definition alias_declaration concept_definition",
    ),
    containers="namespace_definition linkage_specification declaration_list declaration "
    "field_declaration",
    wrappers="template_declaration friend_declaration",
    preprocessed=True,
)
_CPP = _C._replace(wheel="tree_sitter_cpp.language")
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript.language",
    _kinds(
        function="function_declaration generator_function_declaration function_signature "
        "function_expression generator_function arrow_function",
        method="method_definition method_signature abstract_method_signature",
        class_="class_declaration abstract_class_declaration class",
        interface="interface_declaration",
        enum="enum_declaration",
        type="type_alias_declaration",
        module="internal_module module",
        test="call_expression",
        # Takes the kind of its value, as in `const read = () => {}`.
        binding="variable_declarator assignment_expression pair field_definition "
        "public_field_definition",
    ),
    containers="statement_block if_statement else_clause try_statement object",
    wrappers="export_statement lexical_declaration variable_declaration expression_statement "
    "ambient_declaration",
    leading="comment decorator",
    directives=(b"/// <reference", b"@jsx", b"__PURE__", b"webpack"),
)
_TYPESCRIPT = _JAVASCRIPT._replace(wheel="tree_sitter_typescript.language_typescript")

#: By `FileChange.language`.
GRAMMARS = {
    "Python": Grammar(
        "tree_sitter_python.language",
        _kinds(function="function_definition", class_="class_definition"),
        containers="block if_statement elif_clause else_clause try_statement except_clause "
        "finally_clause with_statement for_statement while_statement match_statement case_clause",
        wrappers="decorated_definition",
        leading="",
        line_comment="#",
        directives=(b"#!/", b"coding:", b"coding="),
        indented=True,
    ),
    "C": _C,
    "C++": _CPP,
    "C/C++": _CPP,
    "CUDA": _CPP,
    "Go": Grammar(
        "tree_sitter_go.language",
        _kinds(
            function="function_declaration",
            method="method_declaration",
            type="type_spec type_alias",
        ),
        containers="",
        wrappers="type_declaration",
        directives=(b"//go:", b"// +build", b"//export ", b"#include", b"#cgo"),
        preamble_of=b'import "C"',
    ),
    "Rust": Grammar(
        "tree_sitter_rust.language",
        _kinds(
            function="function_item function_signature_item",
            struct="struct_item",
            union="union_item",
            enum="enum_item",
            trait="trait_item",
            type="type_item",
            impl="impl_item",
            module="mod_item",
            macro="macro_definition",
        ),
        containers="foreign_mod_item declaration_list macro_invocation",
        leading="line_comment block_comment attribute_item",
        published_comments=("///", "//!"),
        test_attribute=rb"#!?\[(?:(?:\w++::)*+(?:test|bench|rstest)[](]"
        rb"|cfg\((?:test\)|all\((?:[^()]*,)?test[,)]))",
    ),
    "Java": Grammar(
        "tree_sitter_java.language",
        _kinds(
            method="method_declaration constructor_declaration compact_constructor_declaration "
            "annotation_type_element_declaration",
            class_="class_declaration record_declaration",
            interface="interface_declaration annotation_type_declaration",
            enum="enum_declaration",
        ),
        containers="enum_body_declarations",
        leading="line_comment block_comment",
    ),
    "JavaScript": _JAVASCRIPT,
    "JSX": _JAVASCRIPT,
    "TypeScript": _TYPESCRIPT,
    "TSX": _TYPESCRIPT._replace(wheel="tree_sitter_typescript.language_tsx"),
}


def read_sides(file: FileChange, blobs: Blobs | None) -> tuple[bytes, bytes] | None:
    """Return the file before and after; None if a side is missing, binary or too large."""
    if blobs is None or file.binary or file.is_combined:
        return None
    if any(mode and not mode.startswith("100") for mode in (file.old_mode, file.new_mode)):
        return None
    sides = []
    for id, absent in ((file.old_blob, "added"), (file.new_blob, "deleted")):
        content = b"" if file.status == absent else blobs(id) if id else None
        if content is None or len(content) > MAX_BYTES or b"\0" in content:
            return None
        sides.append(content)
    return sides[0], sides[1]


@cache
def _language(wheel: str) -> Language:
    from tree_sitter import Language

    module, _, function = wheel.partition(".")
    return Language(getattr(import_module(module), function)())


def parse(source: bytes, grammar: Grammar) -> Node:
    from tree_sitter import Parser

    # A parser takes microseconds to make, and threads cannot share one.
    parser = Parser(_language(grammar.wheel))
    if grammar.preprocessed:
        parser.included_ranges = _without_blank_lines(source)
    return parser.parse(source).root_node


def _without_blank_lines(source: bytes) -> list[Range]:
    """Return the ranges around long runs of blank lines, which most of simplified C is."""
    from tree_sitter import Range

    edges = [0]
    for match in _BLANK_LINES.finditer(source):
        if (last := source.rfind(b"\n", *match.span())) > match.start():
            edges += [match.start() + 1, last]
    edges.append(len(source))
    # The parser weighs an error by the lines that it covers, so the rows must be true.
    rows = accumulate((source.count(b"\n", a, b) for a, b in pairwise(edges)), initial=0)
    points = [(r, at - source.rfind(b"\n", 0, at) - 1) for r, at in zip(rows, edges, strict=True)]
    return [
        Range(points[i], points[i + 1], edges[i], edges[i + 1]) for i in range(0, len(edges), 2)
    ]


def macro_items(call: Node, source: bytes) -> list[Node]:
    """Return the items in a Rust macro call such as `cfg_unix! { ... }`, if its body parses."""
    from tree_sitter import Parser, Range

    body = call.children[-1]
    if body.child_count < 3 or body.children[0].type != "{":
        return []
    first, last = body.children[0], body.children[-1]
    parser = Parser(_language(GRAMMARS["Rust"].wheel))
    parser.included_ranges = [
        Range(first.end_point, last.start_point, first.end_byte, last.start_byte)
    ]
    root = parser.parse(source).root_node
    return [] if root.has_error else root.named_children


def with_attributes(items: list[Node]) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each Rust item, with the attributes and comments above it."""
    above: list[Node] = []
    for item in items:
        if item.type in ("attribute_item", "line_comment", "block_comment"):
            above.append(item)
        else:
            yield item, above
            above = []


def text(node: Node | None) -> str:
    """Return a node's text on one line; empty for no node."""
    return " ".join((node.text or b"").decode(errors="replace").split()) if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))
