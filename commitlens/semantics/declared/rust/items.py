"""The items of one Rust file, as they are written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import ALIAS, WILDCARD, Declaration, Parameter
from commitlens.semantics.declared.rust.tokens import outline, repair, split
from commitlens.semantics.declared.syntax import children, code, is_broken, line_of
from commitlens.semantics.grammars import GRAMMARS, field, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

_KINDS = {
    "function_item": "function", "function_signature_item": "function", "struct_item": "struct",
    "enum_item": "enum", "union_item": "union", "trait_item": "trait", "type_item": ALIAS,
    "associated_type": ALIAS, "const_item": "constant", "static_item": "static",
    "mod_item": "module", "impl_item": "impl", "enum_variant": "variant",
    "field_declaration": "field", "macro_definition": "macro",
}  # fmt: skip
_OTHER_ITEMS = ("use_declaration", "extern_crate_declaration", "macro_invocation")
#: Attributes that do not decide whether a user's code compiles.
_IDLE = lazy_regex(
    r"(?:doc(?!\(hidden)|inline|cold|must_use|track_caller|allow|warn|deny|forbid|expect|macro_use"
    r"|automatically_derived|rustfmt|clippy|diagnostic|default|coverage|no_panic|rustc_\w++)\b"
)
_TEST = lazy_regex(r"(?:\w++::)?test\b|cfg\((?:all\((?:[^()]{0,200},)?)?(?:doc)?test[,)]")
_WRAPS = frozenset({"wraps"})
_DEPTH = 32


@dataclass(slots=True)
class Item(Declaration):
    """A declaration whose names are not yet resolved. `is_public` tells whether it says `pub`.

    A "use" has its path in `rest`. An "impl" has its trait, if any, in `bases`. A "macro" has
    its text in `type`, and a call of one has its arguments in `rest`.
    """

    attributes: tuple[str, ...] = ()
    #: Whether it says `pub(crate)` or the like.
    is_restricted: bool = False
    #: Keywords such as `const`, and "tuple" or "unit" for the form of fields, and "body".
    words: frozenset[str] = frozenset()
    lifetimes: tuple[str, ...] = ()
    #: Each bound as the type that it is on and one trait or lifetime, wherever it is written.
    bounds: tuple[tuple[str, str], ...] = ()

    @property
    def inner(self) -> list[Item]:
        return [member for member in self.members if isinstance(member, Item)]

    def marked(self, name: str) -> list[str]:
        """Return the attributes called `name`."""
        return [mark for mark in self.attributes if re.split(r"[(=]", mark)[0] == name]

    @property
    def is_hidden(self) -> bool:
        """Whether it is `doc(hidden)`. What is also deprecated was public once, and still is."""
        return "doc(hidden)" in self.attributes and not self.deprecated


def read_items(source: bytes, path: str) -> list[Declaration]:
    """Return a file's items. Its inner attributes are on one of the kind "attributes"."""
    root, lost = parse(source, GRAMMARS["Rust"]), list[Declaration]()
    if is_broken(root):
        source, lost = repair(source, path)
        root = parse(source, GRAMMARS["Rust"])
    return [*_Reader(path).items(root.named_children, (), 0), *lost]


def _attributes(written: str, depth: int = 0) -> list[str]:
    """Return the attributes that matter in `written`, taking each `cfg_attr` to apply."""
    if written.startswith("cfg_attr(") and depth < _DEPTH:
        condition, *marks = split(written[9:-1]) or [""]
        if _TEST.match(f"cfg({condition})"):
            return []
        return [
            f"{mark} if {condition}" if mark.startswith("derive(") else mark
            for each in marks
            for mark in _attributes(each, depth + 1)
        ]
    return [] if _IDLE.match(written) else [written]


def _imports(node: Node, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield the name and path of each import in a `use`. A glob's name is `*`."""
    if node.type in ("use_list", "scoped_use_list"):
        path = field(node, "path")
        for each in (node.child_by_field_name("list") or node).named_children:
            yield from _imports(each, f"{prefix}{path}::" if path else prefix)
    elif not node.type.endswith("comment"):
        path = prefix + (field(node, "path") if node.type == "use_as_clause" else text(node))
        path = re.sub(r"\s|r#", "", path).removesuffix("::self")
        name = field(node, "alias").removeprefix("r#") or path.rpartition("::")[2]
        yield name, path.removesuffix("*").removesuffix("::")


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path

    def items(self, nodes: list[Node], outer: tuple[str, ...], depth: int) -> Iterator[Item]:
        """Yield the items that are not for tests. `outer` has attributes that apply to them all."""
        above: list[str] = []
        is_public, place = False, 0
        for node in nodes if depth < _DEPTH else ():
            if node.type.endswith("comment"):
                continue
            if node.type.endswith("attribute_item"):
                written = re.sub(r"(?<!\w) | (?!\w)", "", text(node))
                found = _attributes(written.partition("[")[2][:-1].replace(",)", ")"))
                if node.type == "attribute_item":
                    above += found
                elif any(map(_TEST.match, found)):
                    return
                elif found:
                    yield Item("", "attributes", self._path, attributes=(*found,), is_public=False)
                continue
            if node.type == "visibility_modifier":
                is_public = text(node) == "pub"
                continue
            marks, above = (*outer, *above), []
            if any(map(_TEST.match, marks)):
                continue
            if node.parent and node.parent.type == "ordered_field_declaration_list":
                own = Item(str(place), "field", self._path, line_of(node), is_public, code(node))
                yield replace(own, attributes=marks)
                is_public, place = False, place + 1
            else:
                yield from self._statement(node, marks, depth)

    def _statement(self, node: Node, marks: tuple[str, ...], depth: int) -> Iterator[Item]:
        if node.type in ("expression_statement", "foreign_mod_item"):
            body = node.child_by_field_name("body")
            for own in self.items((body or node).named_children, marks, depth + 1):
                own.words |= {"unsafe"} if body else set()
                yield own
            return
        if node.type not in _KINDS and node.type not in _OTHER_ITEMS:
            return
        name = field(node, "name").removeprefix("r#")
        own = Item(name, _KINDS.get(node.type, "use"), self._path, line_of(node), attributes=marks)
        visibility = "".join(map(text, children(node, "visibility_modifier")))
        own.is_public, own.is_restricted = visibility == "pub", visibility.startswith("pub(")
        own.deprecated = bool(own.marked("deprecated"))
        if node.type == "macro_invocation":
            yield from self._call(node, own, depth)
        elif argument := node.child_by_field_name("argument"):
            for name, path in _imports(argument, ""):
                yield replace(own, name=name, rest=path)
        elif own.kind == "use":
            path = "crate" if name == "self" else f"::{name}"
            own.words = frozenset({"crate"})
            yield replace(own, name=field(node, "alias") or name, rest=path)
        elif own.kind == "macro":
            rules = (rule.child_by_field_name("left") for rule in children(node, "macro_rule"))
            patterns = " ".join(outline(rule.text or b"") for rule in rules if rule)
            own.type, own.rest = outline(node.text or b""), re.sub(r"\$\w+:", "$", patterns)
            own.name, own.is_public = f"{name}!", bool(own.marked("macro_export"))
            yield own
        else:
            self._fill(node, own, depth)
            if own.name != "_":
                yield own

    def _call(self, node: Node, own: Item, depth: int) -> Iterator[Item]:
        """Yield the items in `cfg_if!`. Another call is a wildcard, with any items it wraps."""
        name = field(node, "macro").rpartition("::")[2]
        marks = (*own.attributes, *[f"cfg({name}!)"] * name.startswith("cfg_"))
        if name == "cfg_if":
            stack, condition = node.children[-1].children[::-1], ""
            while stack:
                if text(branch := stack.pop()).startswith("["):
                    condition = outline(branch.text or b"")[1:-1]
                elif branch.type == "token_tree":
                    inner = self._parsed(branch)
                    yield from self.items(inner, (*own.attributes, condition), depth + 1)
                    condition = f"cfg(not({condition[4:-1]}))"
            return
        inner = self._parsed(node.children[-1])
        kinds = {part.type for each in inner for part in (each, *each.children[:1])}
        if name != "compile_error" and "assert" not in name:
            own.name, own.kind = f"{name}!", WILDCARD
            if kinds.intersection([*_KINDS, *_OTHER_ITEMS, "foreign_mod_item"]):
                own.members, own.words = list(self.items(inner, marks, depth + 1)), _WRAPS
            own.rest = outline(node.children[-1].text or b"")[1:-1]
            yield own

    def _parsed(self, braces: Node) -> list[Node]:
        """Return the nodes between braces that the grammar took for a macro's tokens."""
        rows = b"\n" * braces.start_point[0]
        root = parse(rows + (braces.text or b"")[1:-1], GRAMMARS["Rust"])
        return [] if is_broken(root) else root.named_children

    def _fill(self, node: Node, own: Item, depth: int) -> None:
        """Give `own` the signature and the members that `node` has."""
        body = node.child_by_field_name("body")
        value = node.child_by_field_name("value")
        words = [c.type for c in children(node, "unsafe", "!", "mutable_specifier")]
        for modifiers in children(node, "function_modifiers"):
            words += (text(each).replace(' "C"', "") for each in modifiers.children)
        if body or value or node.type == "type_item":
            words.append("body")
        if own.kind in ("struct", "variant") and (not body or body.type.startswith("ordered")):
            words.append("tuple" if body else "unit")
        own.words = frozenset(words)
        own.type = code(node.child_by_field_name("type")) or None
        _add_generics(node, own)
        if own.kind == "function":
            own.type = code(node.child_by_field_name("return_type")) or "()"
            own.parameters = list(_parameters(node.child_by_field_name("parameters")))
        elif body:
            own.members = list(self.items(body.named_children, (), depth + 1))
        if trait := node.child_by_field_name("trait"):
            own.bases = [code(trait)]
            own.name = impl_name(own.bases[0])
            own.members = [member for member in own.inner if member.kind == ALIAS]
        # A value that is computed counts as a body.
        written = code(value) if own.kind != "static" else ""
        if own.kind == "variant" or not re.search(r"[\w!>][({\[]|\{", written):
            own.rest = written


def impl_name(trait: str) -> str:
    """Return the name under which a type lists an implementation of `trait`."""
    return f"impl({trait.partition('<')[0].rpartition('::')[2]})"


def _add_generics(node: Node, own: Item) -> None:
    """Give `own` its type parameters, each with its default as its `type`, and all bounds."""
    bounded = [("Self", node)]
    listed = node.child_by_field_name("type_parameters")
    for each in listed.named_children if listed else ():
        name = field(each, "name")
        bounded.append((name, each))
        if each.type == "lifetime_parameter":
            own.lifetimes += (name,)
        elif name:
            default = field(each, "default_type") or field(each, "value")
            own.generics.append(Parameter(name, default, bool(default)))
            if each.type == "const_parameter":
                own.bounds += ((name, f"const {field(each, 'type')}"),)
    for clause in children(node, "where_clause"):
        bounded += [(field(each, "left"), each) for each in children(clause, "where_predicate")]
    for name, each in bounded:
        written = code(each.child_by_field_name("bounds")).removeprefix(":")
        own.bounds += tuple((name, bound) for bound in split(written, "+"))


def _parameters(listed: Node | None) -> Iterator[Parameter]:
    for node in listed.named_children if listed else ():
        if node.type == "self_parameter":
            yield Parameter("self", code(node).removeprefix("mut ").removesuffix("self") + "Self")
        elif node.type == "parameter":
            name = field(node, "pattern")
            yield Parameter(name * name.isidentifier(), code(node.child_by_field_name("type")))
        elif not node.type.endswith(("comment", "attribute_item")):
            yield Parameter("", code(node))
