"""Go exports the capitalised names of a package that is neither `main` nor internal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.semantics.exported.records import Export, Parameter, children, code, type_parameters
from commitlens.semantics.grammars import field, text

if TYPE_CHECKING:
    from tree_sitter import Node


def package(path: str) -> str | None:
    folders = path.split("/")[:-1]
    private = any(name == "internal" or name.startswith(("_", ".")) for name in folders)
    return None if private or path.endswith("_test.go") else "/".join(folders)


def read(root: Node, source: bytes) -> Iterator[Export]:
    if any(text(clause) == "package main" for clause in children(root, "package_clause")):
        return
    for export in _declared(root):
        if all(part[:1].isupper() for part in export.name.split(".")):
            yield export


def _declared(root: Node) -> Iterator[Export]:
    for node in root.named_children:
        if node.type == "function_declaration":
            yield _function(node, field(node, "name"), "function")
        elif node.type == "method_declaration":
            for receiver in children(node.child_by_field_name("receiver"), "parameter_declaration"):
                owner, _, generics = field(receiver, "type").lstrip("*").partition("[")
                method = _function(node, f"{owner}.{field(node, 'name')}", "method")
                method.generics = generics.rstrip("]").replace(",", " ").split()
                yield method
        for group in (node, *children(node, "var_spec_list")):
            for spec in children(group, "type_spec", "type_alias"):
                yield from _type(spec)
            for spec in children(group, "const_spec", "var_spec"):
                kind = "constant" if spec.type == "const_spec" else "variable"
                for name in spec.children_by_field_name("name"):
                    yield Export(text(name), kind, type=_written(spec) or None)


def _type(spec: Node) -> Iterator[Export]:
    name, type = field(spec, "name"), spec.child_by_field_name("type")
    if not type or spec.type == "type_alias":
        yield Export(name, "alias")
        return
    kind = {"struct_type": "struct", "interface_type": "interface"}.get(type.type)
    kind = "interface" if text(type) == "any" else kind
    generics = type_parameters(spec)
    yield Export(name, "type", type=kind or _written(spec), generics=generics)
    members = [_function(m, field(m, "name"), "method") for m in children(type, "method_elem")]
    embedded = [text(element) for element in children(type, "type_elem")]
    for fields in children(type, "field_declaration_list"):
        for declaration in children(fields, "field_declaration"):
            names = [text(node) for node in declaration.children_by_field_name("name")]
            members += [Export(each, "field", type=_written(declaration)) for each in names]
            if not names:
                embedded.append(field(declaration, "type"))
    members += [
        Export(each.partition("[")[0].rpartition(".")[2], "embedded", source=each)
        for each in embedded
    ]
    for member in members:
        member.name, member.generics = f"{name}.{member.name}", generics
        yield member


def _written(node: Node) -> str:
    """The type that `node` declares, without the names of a function type's parameters."""
    type = node.child_by_field_name("type")
    if type and type.type == "struct_type":
        return "struct"
    return code(type, without=("identifier",) if "func" in text(type) else ())


def _function(node: Node, name: str, kind: str) -> Export:
    result = node.child_by_field_name("result")
    if result and result.type == "parameter_list":
        types = [parameter.type for parameter in _parameters(result)]
        returned = types[0] if len(types) == 1 else f"({', '.join(types)})"
    else:
        returned = code(result, without=("identifier",))
    parameters = _parameters(node.child_by_field_name("parameters"))
    return Export(name, kind, parameters, returned, generics=type_parameters(node))


def _parameters(listed: Node | None) -> list[Parameter]:
    found = []
    for node in children(listed, "parameter_declaration", "variadic_parameter_declaration"):
        type = "..." * node.type.startswith("variadic") + _written(node)
        names = [text(name) for name in node.children_by_field_name("name")]
        found += [Parameter(name, type) for name in names or [""]]
    return found
