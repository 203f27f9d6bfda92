"""Read the declarations, imports and exports of one TypeScript file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from commitlens.semantics.declared.declarations import ALIAS, Declaration
from commitlens.semantics.declared.syntax import children, line_of
from commitlens.semantics.declared.typescript.packages import MANIFEST, read_manifest
from commitlens.semantics.declared.typescript.parsing import (
    MEMBER,
    annotated,
    documented,
    statements,
    written,
)
from commitlens.semantics.declared.typescript.shapes import (
    CLASSES,
    FUNCTIONS,
    TYPE,
    VALUE,
    read_type,
    read_value,
)
from commitlens.semantics.grammars import field, text

if TYPE_CHECKING:
    from tree_sitter import Node

#: Kinds of link. `type` is the name that it leads to, and `rest` the module, if it is another.
IMPORT, EXPORT = "import", "export"
#: The kind of `declare global` and `declare module`.
AUGMENTATION = "augmentation"
_GROUPS = (
    "lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement",
)  # fmt: skip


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


def _statements(nodes: Iterable[Node], path: str) -> list[Declaration]:
    found: list[Declaration] = []
    links: list[Declaration] = []
    for node, comments in documented(nodes):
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
            declared = [] if is_name else [read_value("default", value, None, value, path)]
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
            own = read_value(bound, node, annotated(node), child("value"), path)
            is_constant = children(node.parent, "const") and own.parameters is None
            if is_constant and not child("type") and own.type in ("string", "number", "boolean"):
                own.rest = written(child("value"))
            yield (
                own
                if is_whole
                else replace(own, type=None, members=[], rest=written(child("value")))
            )
    elif node.type in FUNCTIONS or node.type in CLASSES:
        yield read_value(name or "default", node, None, node, path)
    elif node.type in ("interface_declaration", "type_alias_declaration"):
        yield read_type(node, path)
    elif node.type == "enum_declaration":
        yield _enum(node, path)
    elif node.type in ("internal_module", "module"):
        yield _namespace(written(child("name")), node, child("body"), path)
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
    for each, comments in documented(body.named_children if body else ()):
        if given := written(each.child_by_field_name("value")):
            value, step = given, 0
        name = (field(each, "name") or text(each)).strip("'\"")
        member = Declaration(name, "member", path, line_of(each), "@internal" not in comments)
        member.deprecated = "@deprecated" in comments
        is_number = value.isdecimal() and len(value) < 20
        member.rest = str(int(value) + step) if is_number else value + f" + {step}" * bool(step)
        own.members.append(member)
        step += 1
    return own
