"""Read the shape of one type or value: its signature, members and base types."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from commitlens.semantics.declared.declarations import ALIAS, Declaration, Parameter
from commitlens.semantics.declared.syntax import children, line_of
from commitlens.semantics.declared.typescript.parsing import annotated, documented, written
from commitlens.semantics.grammars import field, text

if TYPE_CHECKING:
    from tree_sitter import Node

VALUE, TYPE = "a value", "a type"
#: The assurance of a member that is not optional.
PRESENT = "always present"

FUNCTIONS = (
    "function_declaration", "generator_function_declaration", "function_signature",
    "function_expression", "generator_function", "arrow_function", "function_type",
)  # fmt: skip
CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_PARAMETERS = ("required_parameter", "optional_parameter")
_UNNAMED = {"call_signature": "()", "construct_signature": "new()", "index_signature": "[]"}
_LITERALS = {
    "string": "string", "template_string": "string", "number": "number", "true": "boolean",
    "false": "boolean", "regex": "RegExp",
}  # fmt: skip


def read_type(node: Node, path: str) -> Declaration:
    """Return an interface or alias. An alias of object types counts as an interface."""
    own = Declaration(field(node, "name"), "interface", path, line_of(node), is_exhaustive=True)
    own.promises = frozenset({TYPE})
    _set_generics(own, node)
    value = node.child_by_field_name("value") or node.child_by_field_name("body")
    parts = list(_intersected(value))
    bodies = [
        part
        for part in parts
        if part.type in ("object_type", "interface_body") and not is_mapped(part)
    ]
    bases = [part for part in parts if part not in bodies]
    is_named = all(each.type.endswith(("type_identifier", "generic_type")) for each in bases)
    if not is_named or (not bodies and len(bases) < 2):
        return replace(own, kind=ALIAS, type=written(value), is_exhaustive=False)
    for clause in children(node, "extends_type_clause"):
        bases += clause.children_by_field_name("type")
    _inherit(own, map(written, bases))
    own.members = [member for body in bodies for member in read_members(body, path)]
    return own


def is_mapped(body: Node) -> bool:
    return any(children(each, "mapped_type_clause") for each in children(body, "index_signature"))


def _intersected(node: Node | None) -> Iterator[Node]:
    if node and node.type in ("intersection_type", "parenthesized_type"):
        for each in node.named_children:
            yield from _intersected(each)
    elif node and node.type != "comment":
        yield node


def _inherit(own: Declaration, bases: Iterable[str]) -> None:
    """Set a type's bases. Their arguments go into `rest` too, as `Omit<T, K>` is not resolved."""
    own.bases = list(bases)
    own.rest = ", ".join(sorted(base[base.index("<") :] for base in own.bases if "<" in base))


def _class(own: Declaration, node: Node) -> None:
    own.kind, own.promises = "class", frozenset({VALUE, TYPE})
    _set_generics(own, node)
    own.is_exhaustive = node.type == "abstract_class_declaration"
    own.demands = frozenset(["abstract"] * own.is_exhaustive)
    clauses = (
        c for each in children(node, "class_heritage") for c in children(each, "extends_clause")
    )
    _inherit(own, (written(clause).removeprefix("extends").strip() for clause in clauses))
    own.members = read_members(node.child_by_field_name("body"), own.path)
    if not own.bases and all(member.name != "constructor" for member in own.members):
        own.members.append(Declaration("constructor", "method", own.path, own.line, parameters=[]))


def read_value(
    name: str, node: Node, type: Node | None, value: Node | None, path: str
) -> Declaration:
    """Return a value with the type that is written, or else with what its initializer shows."""
    own = Declaration(name, "variable", path, line_of(node), promises=frozenset({VALUE}))
    while (
        value
        and not type
        and value.type.endswith(("ized_expression", "as_expression", "fies_expression"))
    ):
        if value.type == "as_expression" and not children(value, "const"):
            type = value.named_children[-1]
        value = value.named_children[0]
    shape = type or value
    if shape is None:
        return own
    if shape.type in FUNCTIONS:
        own.kind = "function"
        _sign(own, shape)
    elif shape.type in CLASSES:
        _class(own, shape)
    elif type:
        own.type = written(type)
    elif shape.type in _LITERALS:
        own.type = _LITERALS[shape.type]
    elif shape.type == "object":
        own.members = read_members(shape, path)
        own.rest = ", ".join(map(written, children(shape, "spread_element")))
        own.bases = [text(each)[3:] for each in children(shape, "spread_element")]
    else:
        own.rest = written(shape)
    return own


def _sign(own: Declaration, node: Node) -> None:
    """Give `own` the signature of a function."""
    _set_generics(own, node)
    own.parameters = []
    own.type = written(annotated(node, "return_type") or annotated(node)) or None
    own.rest = "" if own.type else " ".join(map(text, children(node, "async", "*")))
    if only := field(node, "parameter"):
        own.parameters.append(Parameter(only, ""))
    is_last = True
    for each in reversed(children(node.child_by_field_name("parameters"), *_PARAMETERS)):
        name, default = field(each, "pattern"), each.child_by_field_name("value")
        type = written(annotated(each)) or _LITERALS.get(default.type if default else "", "")
        if name == "this":
            own.rest += f" this: {type}"
            continue
        dots = "..." * name.startswith("...")
        is_last = is_last and bool(each.type == "optional_parameter" or dots or default)
        if type and (is_last or default):
            type = type.removesuffix(" | undefined") + " | undefined" * (not is_last)
        name = "" if name[:1] in "{[" else name.removeprefix("...")
        own.parameters.insert(0, Parameter(name, dots + type, is_last))


def _set_generics(own: Declaration, node: Node) -> None:
    """Give `own` its type parameters, each with "bound = default" for its type."""
    for each in children(node.child_by_field_name("type_parameters"), "type_parameter"):
        bound, default = (written(each.child_by_field_name(f)) for f in ("constraint", "value"))
        type = f"{bound.removeprefix('extends')} {default}".strip()
        own.generics.append(Parameter(field(each, "name"), type, bool(default)))
        own.defaults |= {field(each, "name"): default[1:].strip()} if default else {}


def bounds(own: Declaration, generic: Parameter) -> tuple[str, str]:
    """Return the bound of a type parameter, and its default if it has one."""
    default = own.defaults.get(generic.name, "")
    return generic.type.removesuffix(f"= {default}") or "unknown", default


def read_members(body: Node | None, path: str) -> list[Declaration]:
    """Return the members of a class, interface, object type or object."""
    found: list[Declaration] = []
    accessors: dict[tuple[str, bool], dict[str, Declaration]] = {}
    for node, comments in documented(body.named_children if body else ()):
        if node.type in ("class_static_block", "spread_element"):
            continue
        own = _member(node, path)
        own.is_public &= "@internal" not in comments
        own.deprecated = "@deprecated" in comments
        if words := children(node, "get", "set"):
            key = own.name, "static" in own.promises
            accessors.setdefault(key, {})[words[0].type] = own
        elif own.is_public or own.name == "constructor":
            found.append(own)
        if own.name == "constructor":
            parameters = children(node.child_by_field_name("parameters"), *_PARAMETERS)
            fields = (p for p in parameters if children(p, "accessibility_modifier", "readonly"))
            found += (_member(each, path) for each in fields)
    for pair in accessors.values():
        own = pair.get("get") or pair["set"]
        taken = pair["set"].parameters if "set" in pair else None
        type = own.type or (taken[0].type if taken else None) or None
        own.demands |= {"readonly"} if "set" not in pair else set()
        own.demands |= {"write-only"} if "get" not in pair else set()
        own.rest += f"set {taken[0].type}" if taken and taken[0].type not in ("", type) else ""
        found.append(replace(own, kind="property", type=type, parameters=None))
    return found


def _member(node: Node, path: str) -> Declaration:
    child = node.child_by_field_name
    label = child("name") or child("key") or child("pattern") or node
    name = _UNNAMED.get(node.type) or text(label).strip("'\"")
    if node.type.startswith(("method", "abstract_method", "call", "construct")):
        own = Declaration(name, "method", path, line_of(node))
        _sign(own, node)
    elif node.type == "index_signature":
        own = Declaration(name, "index signature", path, line_of(node))
        own.type, own.rest = written(annotated(node)), written(child("index_type"))
    else:
        value = node if node.type == "shorthand_property_identifier" else child("value")
        own = read_value(name, node, annotated(node), value, path)
        own.kind = {"function": "method", "variable": "property"}.get(own.kind, own.kind)
    words = {text(c) if c.type == "accessibility_modifier" else c.type for c in node.children}
    is_optional = "?" in words
    own.is_public = "private" not in words and not name.startswith(("_", "#"))
    own.demands = frozenset(words & {"protected", "readonly", "abstract", "static"})
    own.promises = own.demands & {"static"}
    if node.parent and node.parent.type in ("class_body", "formal_parameters"):
        own.required = "abstract" in words and not is_optional
    else:
        own.required = None if node.type == "index_signature" else not is_optional
    own.assurances = frozenset([PRESENT] * (not is_optional and name != "constructor"))
    if is_optional and own.type and own.parameters is None:
        own.type = own.type.removesuffix(" | undefined")
    return own
