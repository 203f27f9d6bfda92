"""Java exports the public and protected members of public types, outside `internal` packages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.semantics.exported.records import (
    Export,
    Parameter,
    base_type,
    children,
    code,
    type_parameters,
)
from commitlens.semantics.grammars import GRAMMARS, field, text
from commitlens.semantics.outline import MAX_DEPTH

if TYPE_CHECKING:
    from tree_sitter import Node

_ANNOTATIONS = ("annotation", "marker_annotation")


def package(path: str) -> str | None:
    folder = f"/{path}".rpartition("/")[0]
    return None if "internal" in folder.split("/") else folder.rpartition("/java/")[2]


def read(root: Node, source: bytes) -> Iterator[Export]:
    return _members(root, "", [], all_public=False)


def _members(body: Node, prefix: str, generics: list[str], *, all_public: bool) -> Iterator[Export]:
    nested = children(body, "enum_body_declarations")
    for node in (child for part in (body, *nested) for child in part.named_children):
        words = {text(word) for each in children(node, "modifiers") for word in each.children}
        name, kind = prefix + field(node, "name"), GRAMMARS["Java"].kinds.get(node.type)
        if node.type == "enum_constant":
            yield Export(name, "constant")
        if "private" in words or not (all_public or words & {"public", "protected"}):
            continue
        modifiers = frozenset(words & {"public", "static"} | ({"public"} if all_public else set()))
        in_scope, type = generics + type_parameters(node), _type(node.child_by_field_name("type"))
        if kind == "method" and node.type != "compact_constructor_declaration":
            kind = "method" if type else "constructor"
            overrides = "@Override" in words
            yield Export(name, kind, _parameters(node), type, modifiers, in_scope, overrides)
        elif kind and kind != "method" and (inside := node.child_by_field_name("body")):
            yield Export(name, kind)
            for base in children(node, "superclass", "extends_interfaces"):
                listed = next(iter(children(base, "type_list")), base)
                yield from (base_type(name, each) for each in listed.named_children)
            if node.type == "record_declaration":
                yield from _record(node, name, in_scope)
            elif kind == "class" and not children(inside, "constructor_declaration"):
                yield Export(f"{name}.{field(node, 'name')}", "constructor", [], "")
            if name.count(".") < MAX_DEPTH:
                yield from _members(inside, f"{name}.", in_scope, all_public=kind == "interface")
        for each in children(node, "variable_declarator"):
            yield Export(prefix + field(each, "name"), "field", None, type, modifiers, generics)


def _record(node: Node, name: str, generics: list[str]) -> Iterator[Export]:
    components = _parameters(node)
    yield Export(f"{name}.{field(node, 'name')}", "constructor", components, "", generics=generics)
    for component in components:
        yield Export(f"{name}.{component.name}", "method", [], component.type, generics=generics)


def _type(node: Node | None) -> str:
    return code(node, without=_ANNOTATIONS)


def _parameters(node: Node) -> list[Parameter]:
    found = []
    for each in children(
        node.child_by_field_name("parameters"), "formal_parameter", "spread_parameter"
    ):
        if each.type == "formal_parameter":
            type = _type(each.child_by_field_name("type")) + field(each, "dimensions")
            found.append(Parameter(field(each, "name"), type))
        else:
            type = code(each, without=("modifiers", "variable_declarator", *_ANNOTATIONS))
            found.append(Parameter(text(each.named_children[-1]), type))
    return found
