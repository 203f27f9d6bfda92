"""Rust exports the `pub` items of a library crate, unless they are only for tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.semantics.exported.records import (
    Export,
    Parameter,
    children,
    code,
    type_parameters,
    wildcard,
)
from commitlens.semantics.grammars import GRAMMARS, field, macro_items, text, with_attributes
from commitlens.semantics.outline import MAX_DEPTH, implemented_type

if TYPE_CHECKING:
    from tree_sitter import Node

_KINDS = GRAMMARS["Rust"].kinds | {
    "const_item": "constant", "static_item": "static", "associated_type": "type",
    "field_declaration": "field", "enum_variant": "variant",
}  # fmt: skip


def package(path: str) -> str | None:
    crate, src, inside = f"/{path}".rpartition("/src/")
    binary = inside == "main.rs" or inside.startswith("bin/")
    return crate if src and not binary else None


def read(root: Node, source: bytes) -> Iterator[Export]:
    return _items(root.named_children, source, "", [], 0)


def _expanded(
    nodes: list[Node], source: bytes, depth: int, outer: str = ""
) -> Iterator[tuple[Node, str]]:
    """The items that are not tests, each with the attributes that apply to it."""
    for node, above in with_attributes(nodes if depth < MAX_DEPTH else []):
        marks = [text(n).replace(" ", "") for n in (*above, node) if "attribute_item" in n.type]
        test = GRAMMARS["Rust"].test_attribute or b""
        attributes = outer + "".join(marks)
        if any(re.match(test, mark.encode()) for mark in marks):
            if node.type == "inner_attribute_item":
                return
        elif node.type == "inner_attribute_item":
            outer += marks[-1]
        elif node.type == "expression_statement":
            yield from _expanded(node.named_children, source, depth + 1, attributes)
        elif node.type == "macro_invocation":
            yield from _expanded(macro_items(node, source), source, depth + 1, attributes)
        else:
            yield node, attributes


def _is_pub(node: Node) -> bool:
    return [text(word) for word in children(node, "visibility_modifier")] == ["pub"]


def _items(
    nodes: list[Node],
    source: bytes,
    prefix: str,
    generics: list[str],
    depth: int,
    all_pub: bool = False,
) -> Iterator[Export]:
    items = list(_expanded(nodes, source, depth))
    types = [node for node, _ in items if node.type in ("struct_item", "enum_item", "union_item")]
    public = {field(node, "name") for node in types if _is_pub(node)}
    private = {field(node, "name") for node in types} - public
    for node, attributes in items:
        if node.type == "impl_item":
            wanted = not field(node, "trait") and implemented_type(node) not in private
        else:
            wanted = all_pub or _is_pub(node) or node.type == "macro_definition"
        # Another macro may add the attribute that exports a macro.
        unmarked = node.type == "macro_definition" and "#[macro_export" not in attributes
        for export in _item(node, source, prefix, generics, depth) if wanted else ():
            export.hidden |= unmarked or "doc(hidden)" in attributes
            yield export


def _item(
    node: Node, source: bytes, prefix: str, generics: list[str], depth: int
) -> Iterator[Export]:
    name, kind = prefix + field(node, "name"), _KINDS.get(node.type)
    generics = generics + type_parameters(node)
    if node.type == "use_declaration":
        for used in _used(node.child_by_field_name("argument")):
            is_glob = used.endswith("*")
            yield wildcard(prefix, _module(used)) if is_glob else Export(prefix + used, "re-export")
    elif kind == "macro":
        yield Export(f"{field(node, 'name')}!", kind)
    elif kind == "function":
        yield _function(node, name, generics)
    elif kind:
        if kind == "impl":
            name = prefix + implemented_type(node)
        elif kind == "type":
            yield Export(name, "alias")
        else:
            yield Export(name, kind, type=_type(node, "type") or None, generics=generics)
        if body := node.child_by_field_name("body"):
            all_pub = kind in ("enum", "variant", "trait")
            yield from _items(body.named_children, source, f"{name}.", generics, depth + 1, all_pub)
            yield from _tuple_fields(body, name, generics, all_pub)


def _tuple_fields(body: Node, owner: str, generics: list[str], all_pub: bool) -> Iterator[Export]:
    types = body.children_by_field_name("type")
    for place, type in enumerate(types):
        before = type.prev_named_sibling
        if all_pub or (before and text(before) == "pub"):
            yield Export(f"{owner}.{place}", "field", type=code(type), generics=generics)


def _module(glob: str) -> str:
    """Return the module of `crate::a::*`, however its path is spelt."""
    return glob.removesuffix("::*").removeprefix("crate::").removeprefix("self::")


def _used(tree: Node | None) -> Iterator[str]:
    """The names that a `use` brings in."""
    stack = [tree] if tree else []
    while stack:
        node = stack.pop()
        if node.type == "scoped_use_list":
            stack += children(node, "use_list")
        elif node.type == "use_list":
            stack += reversed(node.named_children)
        elif node.type == "self" and node.parent and node.parent.parent:
            yield field(node.parent.parent, "path").rpartition("::")[2]
        elif node.type == "use_wildcard":
            yield text(node)
        elif not node.type.endswith("comment"):
            yield field(node, "alias") or field(node, "name") or text(node)


def _function(node: Node, name: str, generics: list[str]) -> Export:
    parameters = []
    for each in children(node.child_by_field_name("parameters"), "parameter", "self_parameter"):
        if each.type == "self_parameter":
            parameters.append(Parameter("self", text(each).removeprefix("mut ")))
        else:
            parameters.append(Parameter(field(each, "pattern"), _type(each, "type")))
    words = {word for each in children(node, "function_modifiers") for word in text(each).split()}
    result = _type(node, "return_type")
    if "async" in words:
        result = f"impl Future<Output = {result or '()'}>"
    kind = "method" if "." in name else "function"
    return Export(
        name,
        kind,
        parameters,
        result,
        frozenset({"safe"} if "unsafe" not in words else ()),
        generics,
    )


def _type(node: Node, name: str) -> str:
    return code(node.child_by_field_name(name))
