"""TypeScript exports what a module marks `export`, unless it is private or `@internal`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.semantics.exported.records import (
    Export,
    Parameter,
    base_type,
    children,
    code,
    type_parameters,
    wildcard,
)
from commitlens.semantics.grammars import GRAMMARS, field, text
from commitlens.semantics.outline import MAX_DEPTH

if TYPE_CHECKING:
    from tree_sitter import Node

_KINDS = GRAMMARS["TypeScript"].kinds
_GROUPS = ("lexical_declaration", "variable_declaration", "ambient_declaration")
_MEMBERS = {"public_field_definition", "property_signature"} | {
    type for type, kind in _KINDS.items() if kind == "method"
}
_PARAMETERS = ("required_parameter", "optional_parameter")
_OVERLOADS = ("function_signature", "method_signature")


def package(path: str) -> str | None:
    private = any(name == "internal" or name.startswith("_") for name in path.split("/"))
    above, src, _ = f"/{path}".rpartition("/src/")
    top = path.rpartition("/")[0].partition("/")[0]
    return None if private else above + src or top


def read(root: Node, source: bytes) -> Iterator[Export]:
    # Types are compatible by their structure, which only the compiler can tell for these.
    local = {
        field(node, "name")
        for statement in root.named_children
        for node in (statement, *children(statement, "type_alias_declaration"))
        if node.type in ("type_alias_declaration", "interface_declaration")
    }
    opaque = local | {"{", "extends"}
    for export in _module(root, ""):
        if export.type == "void" or not _is_plain(export.type or "", opaque, export):
            export.type = None
        for index, each in enumerate(export.parameters or ()):
            if export.parameters and not _is_plain(each.type, opaque, export):
                export.parameters[index] = each._replace(type="")
        yield export


def _is_plain(type: str, opaque: set[str], export: Export) -> bool:
    return type not in export.generics and opaque.isdisjoint(re.findall(r"\w+|\{", type))


def _visible(body: Node) -> Iterator[Node]:
    """The statements or members, without `@internal` ones and the bodies of overloads."""
    hidden, overloaded = False, None
    for node in body.named_children:
        if node.type == "comment":
            hidden |= "@internal" in text(node)
        elif node.type != "decorator":
            inner = node.child_by_field_name("declaration") or node
            name = field(inner, "name")
            if not hidden and (inner.type in _OVERLOADS or name != overloaded):
                yield node
            hidden, overloaded = False, name if inner.type in _OVERLOADS else None


def _declarations(node: Node) -> list[Node]:
    if node.type in _GROUPS:
        return [each for child in node.named_children for each in _declarations(child)]
    return [node] if node.type in _KINDS else []


def _module(body: Node, prefix: str) -> Iterator[Export]:
    local: dict[str, list[Node]] = {}
    for statement in _visible(body):
        for node in _declarations(statement):
            local.setdefault(field(node, "name"), []).append(node)
    for statement in _visible(body):
        if statement.type != "export_statement":
            continue
        child = statement.child_by_field_name
        #: Each exported name, and its declarations if they are in this file.
        named: list[tuple[str, list[Node]]] = []
        if children(statement, "default") and (value := child("declaration") or child("value")):
            named.append(("default", _declarations(value) or local.get(text(value), [])))
        elif declaration := child("declaration"):
            named += [(field(node, "name"), [node]) for node in _declarations(declaration)]
        elif children(statement, "*"):
            yield wildcard(prefix, field(statement, "source")[1:-1].removesuffix(".js"))
        for clause in children(statement, "namespace_export"):
            named.append((text(clause.named_children[-1]), []))
        for clause in children(statement, "export_clause"):
            for each in children(clause, "export_specifier"):
                here = [] if child("source") else local.get(field(each, "name"), [])
                named.append((field(each, "alias") or field(each, "name"), here))
        for name, nodes in named:
            if not name.startswith(("_", "{", "[")):
                found = [export for node in nodes for export in _define(node, prefix + name, [])]
                yield from found or [Export(prefix + name, "re-export")]


def _define(node: Node, name: str, generics: list[str]) -> Iterator[Export]:
    value = node.child_by_field_name("value")
    type = _annotation(node, "type")
    if value and _KINDS.get(value.type) in ("function", "class") and not type:
        node = value
    kind, generics = _KINDS.get(node.type), generics + type_parameters(node)
    if kind in ("function", "method") and not children(node, "get", "set"):
        yield Export(
            name, kind, _parameters(node), _annotation(node, "return_type"), generics=generics
        )
    elif kind in ("binding", "method", None):
        yield Export(name, "property" if "." in name else "variable", type=type, generics=generics)
    elif (body := node.child_by_field_name("body") or value) and name.count(".") < MAX_DEPTH:
        literal = kind != "type" or body.type == "object_type"
        yield Export(name, "alias" if not literal else "type" if kind == "interface" else kind)
        if kind == "module":
            yield from _module(body, f"{name}.")
        elif literal:
            yield from _members(body, name, generics)
        if heritage := children(node, "class_heritage", "extends_type_clause"):
            for clause in (*heritage, *heritage[0].named_children):
                if clause.type.startswith("extends"):
                    bases = (b for b in clause.named_children if b.type != "type_arguments")
                    yield from (base_type(name, base) for base in bases)


def _members(body: Node, owner: str, generics: list[str]) -> Iterator[Export]:
    for member in _visible(body):
        name = field(member, "name").strip("'\"")
        if body.type == "enum_body":
            yield Export(f"{owner}.{name or text(member)}", "constant")
        elif member.type in _MEMBERS and not _is_private(member, name):
            yield from _define(member, f"{owner}.{name}", generics)
        # A constructor's parameter with a modifier is a property too.
        for each in children(member.child_by_field_name("parameters"), *_PARAMETERS):
            name = field(each, "pattern")
            if children(each, "accessibility_modifier", "readonly") and not _is_private(each, name):
                yield Export(f"{owner}.{name}", "property", type=_annotation(each, "type"))


def _is_private(member: Node, name: str) -> bool:
    words = map(text, children(member, "accessibility_modifier"))
    return name.startswith(("_", "#", "[")) or "private" in words


def _annotation(node: Node, name: str) -> str | None:
    return code(node.child_by_field_name(name)).removeprefix(":").strip() or None


def _parameters(node: Node) -> list[Parameter]:
    if only := field(node, "parameter"):
        return [Parameter(only, "")]
    found = []
    for each in children(node.child_by_field_name("parameters"), *_PARAMETERS):
        name = field(each, "pattern")
        optional = each.type == "optional_parameter" or name.startswith("...")
        if name != "this":
            name, type = name if name[:1] not in "{[" else "", _annotation(each, "type") or ""
            found.append(Parameter(name, type, optional or bool(field(each, "value"))))
    return found
