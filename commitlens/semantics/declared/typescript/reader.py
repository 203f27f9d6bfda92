"""Read the declarations, imports and exports of one TypeScript file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from commitlens.semantics.declared.declarations import ALIAS, Declaration, Parameter
from commitlens.semantics.declared.syntax import children, line_of
from commitlens.semantics.declared.typescript.packages import MANIFEST, read_manifest
from commitlens.semantics.declared.typescript.parsing import MEMBER, statements
from commitlens.semantics.grammars import field, text

if TYPE_CHECKING:
    from tree_sitter import Node

#: Kinds of link. `type` is the name that it leads to, and `rest` the module, if it is another.
IMPORT, EXPORT = "import", "export"
#: The kind of `declare global` and `declare module`.
AUGMENTATION = "augmentation"
VALUE, TYPE = "a value", "a type"

_FUNCTIONS = (
    "function_declaration", "generator_function_declaration", "function_signature",
    "function_expression", "generator_function", "arrow_function", "function_type",
)  # fmt: skip
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_GROUPS = (
    "lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement",
)  # fmt: skip
_PARAMETERS = ("required_parameter", "optional_parameter")
_OVERLOADS = ("function_signature", "method_signature")
_UNNAMED = {"call_signature": "()", "construct_signature": "new()", "index_signature": "[]"}
_LITERALS = {
    "string": "string", "template_string": "string", "number": "number", "true": "boolean",
    "false": "boolean", "regex": "RegExp",
}  # fmt: skip


def read(source: bytes, path: str) -> list[Declaration]:
    if path.endswith(MANIFEST):
        return read_manifest(source, path)
    parts = statements(source, path)
    unread = [part for part in parts if isinstance(part, Declaration)]
    found = _statements([part for part in parts if not isinstance(part, Declaration)], path)
    exported = {own.type for own in found if own.kind == EXPORT}
    for own in unread:
        head = re.match(r"(export|declare|type|interface)\b|(?:\w+ )?\w+\*? ([\w$]+)", own.rest)
        own.is_public = bool(head and (head[1] or head[2] in exported))
        own.is_public |= own.name == MEMBER
    return found + unread


def _written(node: Node | None) -> str:
    """Return a type or expression in one layout, without comments and functions' bodies."""
    if node is None or node.type in ("comment", "statement_block"):
        return ""
    if node.type == "string" and node.is_named:
        return f"'{text(node)[1:-1]}'"
    if not node.child_count or node.type.startswith("template"):
        return text(node)
    if node.type in ("object_type", "union_type"):
        parts = filter(None, map(_written, node.named_children))
        return " | ".join(parts) if node.type == "union_type" else f"{{{'; '.join(parts)}}}"
    body = node.child_by_field_name("body") if node.type == "arrow_function" else None
    line, end = "", node.start_byte
    for child in node.children:
        if child != body and (part := _written(child)):
            if part in (")", ">", "]", "}"):
                line = line.removesuffix(",")
            elif child.start_byte > end and not line.endswith(("(", "<", "[", "{")):
                line += " "
            line, end = line + part, child.end_byte
    return line


def _annotated(node: Node, name: str = "type") -> Node | None:
    """Return the type in one of a node's fields, without its colon."""
    found = node.child_by_field_name(name)
    return found.named_children[-1] if found and found.type.endswith("annotation") else found


def _documented(nodes: Iterable[Node]) -> Iterator[tuple[Node, str]]:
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


def _statements(nodes: Iterable[Node], path: str) -> list[Declaration]:
    found: list[Declaration] = []
    links: list[Declaration] = []
    for node, comments in _documented(nodes):
        value = node.child_by_field_name("value")
        if node.type != "export_statement":
            declared = list(_declared(node, path))
            own_links = list(_links(node, path)) if node.type == "import_statement" else []
        elif declaration := node.child_by_field_name("declaration"):
            declared = list(_declared(declaration, path))
            default = "default" * bool(children(node, "default"))
            own_links = [_link(EXPORT, default or o.name, o.name, node, path) for o in declared]
        elif value := value or (node.named_children[-1] if children(node, "=") else None):
            is_name = value.type == "identifier"
            declared = [] if is_name else [_value("default", value, None, value, path)]
            target = text(value) if is_name else "default"
            own_links = [_link(EXPORT, "default", target, node, path)]
        else:
            declared, own_links = [], list(_links(node, path))
        for own in declared:
            own.deprecated = "@deprecated" in comments
        found += declared
        links += [] if "@internal" in comments else own_links
    once = {(link.kind, link.name, link.type, link.rest): link for link in links}
    return _merged(found) + list(once.values())


def _merged(found: list[Declaration]) -> list[Declaration]:
    """Return declarations with the parts of each interface, namespace or enum joined."""
    merged: list[Declaration] = []
    first: dict[tuple[str, str], Declaration] = {}
    for own in found:
        key = own.name, "class" if own.kind == "interface" else own.kind
        if key[1] in ("class", "namespace", "enum") and first.setdefault(key, own) is not own:
            whole = first[key]
            whole.members += own.members
            whole.bases += own.bases
            whole.promises |= own.promises
            whole.rest += own.rest
        else:
            merged.append(own)
    return merged


def _link(kind: str, name: str, target: str, node: Node, path: str) -> Declaration:
    return Declaration(name, kind, path, line_of(node), type=target, promises=frozenset({VALUE}))


def _links(node: Node, path: str) -> Iterator[Declaration]:
    """Yield each name of an `import` or of an `export` that declares nothing."""
    kind = IMPORT if node.type == "import_statement" else EXPORT
    is_type = children(node, "type") or text(node).startswith("export /*type*/")
    named = [("*", "*", node)] if children(node, "*") else []
    for clause in (node, *children(node, "import_clause")):
        if clause != node:
            named += [(text(each), "default", each) for each in children(clause, "identifier")]
        for each in children(clause, "namespace_import", "namespace_export"):
            named.append((text(each.children[-1]), "*", each))
        for listed in children(clause, "named_imports", "export_clause"):
            for each in children(listed, "import_specifier", "export_specifier"):
                named.append(
                    (field(each, "alias") or field(each, "name"), field(each, "name"), each)
                )
    for name, target, each in named:
        link = _link(kind, name, target, each, path)
        link.rest = field(node, "source")[1:-1]
        yield replace(link, promises=frozenset()) if is_type or children(each, "type") else link


def _declared(node: Node, path: str) -> Iterator[Declaration]:
    """Yield what a statement declares."""
    name, child = field(node, "name"), node.child_by_field_name
    if node.type in _GROUPS:
        for each in node.named_children:
            if each.type == "statement_block":
                yield _namespace("global", each, each, path)
            elif node.type != "expression_statement" or each.type == "internal_module":
                yield from _declared(each, path)
    elif node.type == "variable_declarator":
        for bound in _bound(child("name")):
            is_whole = bound == name
            own = _value(bound, node, _annotated(node), child("value"), path)
            is_constant = bool(children(node.parent, "const"))
            if is_constant and not child("type") and own.type in ("string", "number", "boolean"):
                own.rest = _written(child("value"))
            yield (
                own
                if is_whole
                else replace(own, type=None, members=[], rest=_written(child("value")))
            )
    elif node.type in _FUNCTIONS or node.type in _CLASSES:
        yield _value(name or "default", node, None, node, path)
    elif node.type in ("interface_declaration", "type_alias_declaration"):
        yield _type(node, path)
    elif node.type == "enum_declaration":
        yield _enum(node, path)
    elif node.type in ("internal_module", "module"):
        yield _namespace(_written(child("name")), node, child("body"), path)
    elif node.type == "import_alias":
        name, target = text(node.named_children[0]), text(node.named_children[-1])
        yield Declaration(name, ALIAS, path, line_of(node), type=target)


def _bound(pattern: Node | None) -> Iterator[str]:
    """Yield the names that a pattern binds."""
    if pattern and pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield text(pattern)
    elif pattern:
        only = pattern.child_by_field_name("left") or pattern.child_by_field_name("value")
        for each in [only] if only else pattern.named_children:
            yield from _bound(each)


def _namespace(name: str, node: Node, body: Node | None, path: str) -> Declaration:
    inner = _statements(body.named_children if body else (), path)
    exports = {each.type: each.name for each in inner if each.kind == EXPORT}
    is_ambient = ".d." in path or bool(node.parent and node.parent.type == "ambient_declaration")
    own = Declaration(name, "namespace", path, line_of(node))
    own.members = [
        replace(each, name=exports.get(each.name, each.name))
        for each in inner
        if each.kind not in (IMPORT, EXPORT) and (is_ambient or each.name in exports)
    ]
    own.promises = frozenset({VALUE} & {word for each in own.members for word in each.promises})
    if name == "global" or name[:1] == "'":
        own.kind, own.doubt = AUGMENTATION, "it adds to another module"
        own.name = re.sub(r"\.[cm]?[jt]sx?'$", "'", name)
    return own


def _enum(node: Node, path: str) -> Declaration:
    own = Declaration(field(node, "name"), "enum", path, line_of(node))
    own.promises, own.rest = frozenset({VALUE, TYPE}), "const" * bool(children(node, "const"))
    body = node.child_by_field_name("body")
    value, step = "0", 0
    for each, comments in _documented(body.named_children if body else ()):
        if written := _written(each.child_by_field_name("value")):
            value, step = written, 0
        name = (field(each, "name") or text(each)).strip("'\"")
        member = Declaration(name, "member", path, line_of(each), "@internal" not in comments)
        member.deprecated = "@deprecated" in comments
        is_number = value.isdecimal() and len(value) < 20
        member.rest = str(int(value) + step) if is_number else value + f" + {step}" * bool(step)
        own.members.append(member)
        step += 1
    return own


def _type(node: Node, path: str) -> Declaration:
    """Return an interface or alias. An alias of object types counts as an interface."""
    own = Declaration(field(node, "name"), "interface", path, line_of(node), is_exhaustive=True)
    own.promises, own.generics = frozenset({TYPE}), _generics(node)
    value = node.child_by_field_name("value") or node.child_by_field_name("body")
    parts = list(_intersected(value))
    bodies = [
        part
        for part in parts
        if part.type in ("object_type", "interface_body")
        and not any(children(i, "mapped_type_clause") for i in children(part, "index_signature"))
    ]
    bases = [part for part in parts if part not in bodies]
    is_named = all(each.type.endswith(("type_identifier", "generic_type")) for each in bases)
    if not is_named or (not bodies and len(bases) < 2):
        return replace(own, kind=ALIAS, type=_written(value), is_exhaustive=False)
    for clause in children(node, "extends_type_clause"):
        bases += clause.children_by_field_name("type")
    _inherit(own, map(_written, bases))
    own.members = [member for body in bodies for member in _members(body, path)]
    return own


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
    own.kind, own.generics, own.promises = "class", _generics(node), frozenset({VALUE, TYPE})
    own.is_exhaustive = node.type == "abstract_class_declaration"
    own.demands = frozenset(["abstract"] * own.is_exhaustive)
    clauses = (
        c for each in children(node, "class_heritage") for c in children(each, "extends_clause")
    )
    _inherit(own, (_written(clause).removeprefix("extends").strip() for clause in clauses))
    own.members = _members(node.child_by_field_name("body"), own.path)
    if not own.bases and all(member.name != "constructor" for member in own.members):
        own.members.append(Declaration("constructor", "method", own.path, own.line, parameters=[]))


def _value(name: str, node: Node, type: Node | None, value: Node | None, path: str) -> Declaration:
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
    if shape.type in _FUNCTIONS:
        own.kind = "function"
        _sign(own, shape)
    elif shape.type in _CLASSES:
        _class(own, shape)
    elif type:
        own.type = _written(type)
    elif shape.type in _LITERALS:
        own.type = _LITERALS[shape.type]
    elif shape.type == "object":
        own.members = _members(shape, path)
        own.rest = ", ".join(map(_written, children(shape, "spread_element")))
        own.bases = [text(each)[3:] for each in children(shape, "spread_element")]
    else:
        own.rest = _written(shape)
    return own


def _sign(own: Declaration, node: Node) -> None:
    """Give `own` the signature of a function."""
    own.generics, own.parameters = _generics(node), []
    own.type = _written(_annotated(node, "return_type") or _annotated(node)) or None
    own.rest = "" if own.type else " ".join(map(text, children(node, "async", "*")))
    if only := field(node, "parameter"):
        own.parameters.append(Parameter(only, ""))
    is_last = True
    for each in reversed(children(node.child_by_field_name("parameters"), *_PARAMETERS)):
        name, default = field(each, "pattern"), each.child_by_field_name("value")
        type = _written(_annotated(each)) or _LITERALS.get(default.type if default else "", "")
        if name == "this":
            own.rest += f" this: {type}"
            continue
        dots = "..." * name.startswith("...")
        is_last = is_last and bool(each.type == "optional_parameter" or dots or default)
        if is_last or default:
            type = type.removesuffix(" | undefined")
        name = "" if name[:1] in "{[" else name.removeprefix("...")
        own.parameters.insert(0, Parameter(name, dots + type, is_last))


def _generics(node: Node) -> list[Parameter]:
    """Return the type parameters, each with "bound = default" for its type."""
    found = []
    for each in children(node.child_by_field_name("type_parameters"), "type_parameter"):
        bound, default = (_written(each.child_by_field_name(f)) for f in ("constraint", "value"))
        type = f"{bound.removeprefix('extends')} {default}".strip()
        found.append(Parameter(field(each, "name"), type, bool(default)))
    return found


def _members(body: Node | None, path: str) -> list[Declaration]:
    """Return the members of a class, interface, object type or object."""
    found: list[Declaration] = []
    accessors: dict[tuple[str, bool], dict[str, Declaration]] = {}
    for node, comments in _documented(body.named_children if body else ()):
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
        own.type, own.rest = _written(_annotated(node)), _written(child("index_type"))
    else:
        value = node if node.type == "shorthand_property_identifier" else child("value")
        own = _value(name, node, _annotated(node), value, path)
        own.kind = {"function": "method", "variable": "property"}.get(own.kind, own.kind)
    words = {text(c) if c.type == "accessibility_modifier" else c.type for c in node.children}
    is_optional = "?" in words
    own.is_public = "private" not in words and not name.startswith(("_", "#"))
    own.demands = frozenset(words & {"protected", "readonly", "abstract"})
    own.promises = frozenset()
    if node.parent and node.parent.type in ("class_body", "formal_parameters"):
        own.required = "abstract" in words and not is_optional
        if name != "constructor":
            own.promises = frozenset({"static" if "static" in words else "an instance member"})
    else:
        own.required = None if node.type == "index_signature" else not is_optional
    if is_optional:
        own.rest = f"optional {own.rest}".strip()
        own.type = (
            own.type.removesuffix(" | undefined")
            if own.type and own.parameters is None
            else own.type
        )
    return own
