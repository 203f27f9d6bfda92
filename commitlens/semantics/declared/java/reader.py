"""Read the declarations of one Java file, with those that the compiler adds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from commitlens.semantics.declared.declarations import Declaration, Parameter
from commitlens.semantics.declared.java.erasure import PRIMITIVES
from commitlens.semantics.declared.syntax import (
    children,
    code,
    comments_above,
    is_broken,
    line_of,
    unread,
)
from commitlens.semantics.grammars import GRAMMARS, field, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

OPEN = "open to subtypes"
PROTECTED = "protected"
#: Comes before the exceptions, at the end of a method's `rest`.
THROWS = " throws "

_KINDS = {
    "class_declaration": "class", "interface_declaration": "interface", "enum_declaration": "enum",
    "record_declaration": "record", "annotation_type_declaration": "annotation",
}  # fmt: skip
TYPES = frozenset(_KINDS.values())
_USED_AS = {"class": "a class", "record": "a class"}
_METHODS = ("method_declaration", "constructor_declaration", "annotation_type_element_declaration")
_FIELDS = ("field_declaration", "constant_declaration")
_ANNOTATIONS = ("annotation", "marker_annotation")
#: Annotations that cannot make a user's code fail.
_HARMLESS = ("Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface",
             "Documented", "Serial", "Generated")  # fmt: skip
_UNSTABLE = ("Beta", "Experimental", "Incubating", "Internal", "InternalApi", "VisibleForTesting")


def read(source: bytes, path: str) -> list[Declaration]:
    """Return a file's package, imports and types, or its module."""
    root = parse(source, GRAMMARS["Java"])
    found: list[Declaration] = []
    for node in [root] if root.is_error else root.named_children:
        names = children(node, "identifier", "scoped_identifier")
        name = code(names[0]).replace(" ", "") if names else ""
        if node.type in _KINDS:
            found.append(_type(node, path, None))
        elif is_broken(node):
            found.append(_unread(node, path))
        elif node.type == "package_declaration":
            found.append(Declaration("", "package", path, is_public=False, rest=name))
        elif node.type == "import_declaration":
            last = "*" if children(node, "asterisk") else name.rpartition(".")[2]
            found.append(Declaration(last, "import", path, is_public=False, rest=name))
        elif node.type == "module_declaration":
            found += _module(node, name, path)
    types = list(types_in(found))
    repeated = {name for name, n in Counter(own.name for _, own in types).items() if n > 1}
    for own in found if repeated else ():
        _qualify(own, own.name, repeated, {})
    return found


def types_in(found: list[Declaration], outer: str = "") -> Iterator[tuple[str, Declaration]]:
    """Yield each type with a name such as `Map.Entry`, the nested ones too."""
    for own in found:
        if own.kind in TYPES:
            yield outer + own.name, own
            yield from types_in(own.members, f"{outer}{own.name}.")


def _qualify(own: Declaration, name: str, repeated: set[str], visible: dict[str, str]) -> None:
    """Put the owner before each use of a name that several types in the file have."""

    def qualified(type: str) -> str:
        return re.sub(r"(?<![\w.])\w+", lambda word: visible.get(word[0], word[0]), type)

    own.bases = list(map(qualified, own.bases))
    own.type = own.type and qualified(own.type)
    own.generics = [each._replace(type=qualified(each.type)) for each in own.generics]
    if own.parameters:
        own.parameters = [each._replace(type=qualified(each.type)) for each in own.parameters]
    nested = {each.name for each in own.members if each.kind in TYPES} & repeated
    for member in own.members:
        inner = visible | {each: f"{name}.{each}" for each in nested}
        _qualify(member, f"{name}.{member.name}", repeated, inner)


def _module(node: Node, name: str, path: str) -> Iterator[Declaration]:
    own = Declaration("module", "module", path, line_of(node))
    own.promises = frozenset({f"named `{name}`"})
    body = node.child_by_field_name("body")
    lines = [code(each).rstrip("; ") for each in body.named_children] if body else []
    # What it uses or requires for itself, or gives to named modules, is no matter for its users.
    shared = (line for line in lines if re.search(r"^provides |^opens \S+$| transitive ", line))
    own.rest = "; ".join(sorted(shared))
    yield own
    for line in lines:
        if match := re.fullmatch(r"exports (\S+)", line):
            yield Declaration(match[1], "export", path, is_public=False)


def _unread(node: Node, path: str) -> Declaration:
    own = unread(node.text or b"", path, node.start_point[0] + 1)
    own.is_public = "private" not in _words(node)
    return own


def _words(node: Node) -> set[str]:
    return {word.type for each in children(node, "modifiers") for word in each.children}


def _annotations(node: Node) -> dict[str, str]:
    """Return the text of each annotation by its simple name."""
    found: dict[str, str] = {}
    for modifiers in children(node, "modifiers"):
        for each in children(modifiers, *_ANNOTATIONS):
            name = field(each, "name").rpartition(".")[2]
            arguments = code(each.child_by_field_name("arguments"))
            found[name] = f"{found.get(name, '')}@{name}{arguments}"
    return found


def _declared(node: Node, kind: str, path: str, owner: Declaration | None) -> Declaration:
    """Return what types and members have in common: a name, visibility and annotations."""
    words, annotations = _words(node), _annotations(node)
    is_implied = kind == "constant" or bool(owner and owner.kind in ("interface", "annotation"))
    own = Declaration(field(node, "name"), kind, path, line_of(node))
    own.is_public = "private" not in words and (is_implied or bool(words & {"public", PROTECTED}))
    own.demands = frozenset(words & {PROTECTED})
    own.deprecated = "Deprecated" in annotations or "@deprecated" in comments_above(node)
    own.doubt = next((f"it is marked `@{n}`" for n in _UNSTABLE if n in annotations), None)
    told = (each for name, each in annotations.items() if name not in _HARMLESS + _UNSTABLE)
    own.rest = " ".join(sorted(told))
    own.generics = _generics(node, is_type=kind in TYPES)
    own.overrides = "Override" in annotations
    return own


def _set_static(own: Declaration, is_static: bool) -> None:
    """To gain `static` breaks compiled callers, as does to lose it."""
    if is_static:
        own.promises |= {"static"}
        own.demands |= {"static"}


def _add_rest(own: Declaration, written: str) -> None:
    own.rest = f"{own.rest} {written}".strip()


def _type(node: Node, path: str, owner: Declaration | None) -> Declaration:
    body, kind, words = node.child_by_field_name("body"), _KINDS[node.type], _words(node)
    if any(is_broken(each) for each in node.children if each != body):
        return _unread(node, path)
    own = _declared(node, kind, path, owner)
    for clause in children(node, "superclass", "super_interfaces", "extends_interfaces"):
        listed = next(iter(children(clause, "type_list")), clause)
        own.bases += filter(None, map(_written, listed.named_children))
    own.bases += {"enum": ["java.lang.Enum"]}.get(kind, [])
    for clause in children(node, "permits"):
        _add_rest(own, code(clause))
    parts = [body, *children(body, "enum_body_declarations")] if body else []
    nodes = [each for part in parts for each in part.named_children]
    own.members = [member for each in nodes for member in _members(each, path, own)]
    own.members += list(_implicit(node, own))
    if kind == "record":
        _add_rest(own, f"({', '.join(each.name for each in _parameters(node))})")

    constructors = [each for each in own.members if each.kind == "constructor" and each.is_public]
    is_open = kind == "interface" or (kind == "class" and bool(constructors))
    is_hindered = any(each.required and not each.is_public for each in own.members)
    is_open = is_open and not is_hindered and not words & {"final", "sealed"}
    is_abstract = kind == "interface" or "abstract" in words
    promises = {
        _USED_AS.get(kind, f"an {kind}"): True,
        OPEN: is_open,
        "instantiable": not is_abstract and any(PROTECTED not in c.demands for c in constructors),
        # A type may become generic, as its raw form remains, but must then keep the number.
        f"generic in {len(own.generics)} type{'s' * (len(own.generics) > 1)}": bool(own.generics),
    }
    own.promises = frozenset(promise for promise, holds in promises.items() if holds)
    if owner and constructors:
        is_static = "static" in words or kind != "class" or owner.kind == "interface"
        for constructor in constructors:
            constructor.promises |= {f"of {'a static' if is_static else 'an inner'} class"}
    own.is_exhaustive = (is_open and is_abstract) or kind in ("enum", "annotation")
    for member in own.members:
        if member.kind == "constructor" and is_abstract:
            member.demands -= {PROTECTED}  # only subclasses call it in either case
        elif member.kind == "method":
            _mark_overridable(member, is_open)
    own.members = [each for each in own.members if each.is_public or each.kind in TYPES]
    return own


def _mark_overridable(method: Declaration, is_open: bool) -> None:
    """Keep `final` only where it stops users, and note the wildcards that an override repeats."""
    if not is_open:
        method.demands -= {"final"}
    elif not method.demands & {"final", "static"}:
        exact = [each.type for each in method.parameters or () if "?" in each.type]
        method.rest = f"overridable with {', '.join(exact)} " * bool(exact) + method.rest


def _implicit(node: Node, own: Declaration) -> Iterator[Declaration]:
    """Yield the default constructor, or a record's canonical constructor and accessors."""
    components = _parameters(node)
    constructors = [_signature(each) for each in own.members if each.kind == "constructor"]
    is_implied = (own.kind == "class" and not constructors) or (
        own.kind == "record" and [each.type for each in components] not in constructors
    )
    if is_implied:
        yield Declaration(
            own.name, "constructor", own.path, own.line, own.is_public, "", components,
            promises=_variadic(node), demands=own.demands, overrides=False,
        )  # fmt: skip
    written = {each.name for each in own.members if each.kind == "method" and not each.parameters}
    for name, type, *_ in components:
        if name not in written:
            yield Declaration(
                name, "method", own.path, own.line, True, type, [],
                promises=frozenset({"a method"}), overrides=False,
            )  # fmt: skip


def _signature(own: Declaration) -> list[str]:
    return [each.type for each in own.parameters or ()]


def _members(node: Node, path: str, owner: Declaration) -> Iterator[Declaration]:
    if node.type in _KINDS:
        yield _type(node, path, owner)
    elif node.is_error or (node.type in _METHODS and is_broken(node)):
        yield _unread(node, path)
    elif node.type in _METHODS:
        yield _method(node, path, owner)
    elif node.type in _FIELDS:
        yield from _fields(node, path, owner)
    elif node.type == "enum_constant":
        own = _declared(node, "constant", path, owner)
        own.type, own.required = owner.name, None  # a switch without a default may now lack it
        own.promises, own.demands = frozenset({"a field"}), frozenset({"final"})
        _set_static(own, True)
        yield own


def _method(node: Node, path: str, owner: Declaration) -> Declaration:
    is_constructor, words = node.type == "constructor_declaration", _words(node)
    own = _declared(node, "constructor" if is_constructor else "method", path, owner)
    own.type, own.parameters = _typed(node), _parameters(node)
    own.promises = _variadic(node) | (set() if is_constructor else {"a method"})
    _set_static(own, "static" in words)
    if "final" in words and "static" not in words:
        own.demands |= {"final"}
    if owner.kind == "annotation":
        own.required = not children(node, "default")
    else:
        own.required = not node.child_by_field_name("body") and "native" not in words
    if default := code(node.child_by_field_name("value")):
        _add_rest(own, f"default {default}")
    for at, each in enumerate(children(node.child_by_field_name("parameters"), "formal_parameter")):
        marks = [mark for name, mark in _annotations(each).items() if name not in _HARMLESS]
        if marks:
            _add_rest(own, f"{' '.join(sorted(marks))} on parameter {at + 1}")
    for clause in children(node, "throws"):
        own.rest += THROWS + ", ".join(filter(None, map(_written, clause.named_children)))
    return own


def _fields(node: Node, path: str, owner: Declaration) -> Iterator[Declaration]:
    words = _words(node) | ({"static", "final"} if node.type == "constant_declaration" else set())
    common = _declared(node, "field", path, owner)
    if not common.is_public:
        return
    variables = children(node, "variable_declarator")
    if any(is_broken(each) for each in node.children if each not in variables):
        yield _unread(node, path)
        return
    for each in variables:
        own = replace(common, name=field(each, "name"), line=line_of(each))
        own.type = _typed(node) + _written(each.child_by_field_name("dimensions"))
        own.promises = frozenset({"a field"})
        own.demands |= words & {"final"}
        _set_static(own, "static" in words)
        value = each.child_by_field_name("value")
        if value and "final" in words and own.type in (*PRIMITIVES, "String", "java.lang.String"):
            # The compiler copies a constant into its users, but not the result of a call.
            bare = code(value, without=("string_literal",))
            if not re.search(r"\w ?\(", bare):
                _add_rest(own, f"= {code(value)}")
        yield own


def _written(node: Node | None) -> str:
    return code(node, without=_ANNOTATIONS).replace(" [", "[").replace(". ", ".")


def _typed(node: Node) -> str:
    return "".join(_written(node.child_by_field_name(name)) for name in ("type", "dimensions"))


def _variadic(node: Node) -> frozenset[str]:
    spread = children(node.child_by_field_name("parameters"), "spread_parameter")
    return frozenset(["variadic"] if spread else [])


def _parameters(node: Node) -> list[Parameter]:
    found = []
    listed = node.child_by_field_name("parameters")
    for each in children(listed, "formal_parameter", "spread_parameter"):
        if each.type == "spread_parameter":
            type = code(each, without=("modifiers", "variable_declarator", *_ANNOTATIONS))
            found.append(Parameter(text(each.named_children[-1]), type.rstrip(". ") + "[]"))
        elif field(each, "name") != "this":
            found.append(Parameter(field(each, "name"), _typed(each)))
    return found


def _generics(node: Node, *, is_type: bool) -> list[Parameter]:
    """Return the type parameters. A method may gain its first, as no call spells that out."""
    found: list[Parameter] = []
    for each in children(node.child_by_field_name("type_parameters"), "type_parameter"):
        name = "".join(map(text, children(each, "type_identifier")))
        bound = "".join(map(_written, children(each, "type_bound"))).removeprefix("extends").strip()
        found.append(Parameter(name, "" if bound == "Object" else bound, is_type or not found))
    return found
