"""Turn a written type into a tree that is the same however the type is spelt."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from commitlens.semantics.declared.declarations import ALIAS, Declaration
from commitlens.semantics.declared.resolve import DEPTH, Written, within
from commitlens.semantics.declared.typescript import shapes
from commitlens.semantics.declared.typescript.parsing import annotated, parse_type, written

if TYPE_CHECKING:
    from tree_sitter import Node

_LARGEST = 5000  # characters of the tree of a name's arguments, which recursion can grow


@dataclass(frozen=True, order=True)
class Type:
    #: "name", "union", "tuple", "object", "function", "item", or the type of a grammar's node.
    kind: str
    #: The text of a name or literal; an item's name, or else its place.
    name: str = ""
    #: Arguments, options or items. A function has its parameters, its result and its bounds.
    parts: tuple[Type, ...] = ()
    #: "?" or "..." on an item, and "readonly" on a tuple.
    mark: str = ""
    #: The declaration of a name, if the repository has it.
    origin: Written | None = field(default=None, compare=False, repr=False)


ANY, UNKNOWN, UNDEFINED = (Type("name", each) for each in ("any", "unknown", "undefined"))


def union(*types: Type) -> Type:
    options = {part for each in types for part in (each.parts if each.kind == "union" else [each])}
    kept = sorted(options & {ANY} or options & {UNKNOWN} or options)
    return kept[0] if len(kept) == 1 else Type("union", "", tuple(kept))


def unfolded(type: Type) -> Type:
    """Return what an alias stands for, or the members of an interface; else `type` itself."""
    if origin := type.origin:
        own, bound = origin.seen.own, {f"${at}": each for at, each in enumerate(type.parts)}
        if own.kind == ALIAS:
            return Reading(origin, bound).type(own.type)
        members, bases = origin.side.members(origin.seen)
        if own.kind == "interface" and all(bases.values()):
            items = (Reading(origin._replace(seen=each), bound).item(each.own) for each in members)
            return Type("object", "", tuple(items), origin=origin)
    return type


@dataclass(frozen=True)
class Reading:
    """Reads the types of one declaration, in which `bound` says what type parameters stand for."""

    place: Written
    bound: dict[str, Type]
    depth: int = 0

    def type(self, text: str | None) -> Type:
        node = parse_type(text) if text and self.depth < DEPTH else None
        return self._read(node) if node else Type("unread", text or "")

    def item(self, own: Declaration) -> Type:
        """Return a member, with its type and then its modifiers."""
        if own.kind == "index signature":
            own = replace(own, name=f"[]{own.rest}", rest="")
        parts = self._value(own), *map(Type, sorted(own.demands))
        return Type("item", own.name, parts, "?" * (shapes.PRESENT not in own.assurances))

    def _read(self, node: Node, readonly: str = "") -> Type:
        inner, path = node.named_children, self.place.seen.own.path
        match node.type:
            case "parenthesized_type" | "readonly_type":
                return self._read(inner[0], "readonly" * (node.type == "readonly_type"))
            case "union_type":  # the grammar lets `readonly` span a whole union
                return union(self._read(inner[0], readonly), *map(self._read, inner[1:]))
            case "type_identifier" | "nested_type_identifier" | "predefined_type" | "literal_type":
                return self._named(written(node))
            case "generic_type":
                return self._named(written(inner[0]), *map(self._read, inner[1].named_children))
            case "array_type":
                return Type("name", f"{readonly.title()}Array", (self._read(inner[0]),))
            case "tuple_type":
                return Type("tuple", "", tuple(map(self._element, enumerate(inner))), readonly)
            case "function_type":
                return self._value(shapes.read_value("", node, node, None, path))
            case "object_type" if not shapes.is_mapped(node):
                items = map(self.item, shapes.read_members(node, path))
                return Type("object", "", tuple(sorted(items, key=lambda each: each.name)))
        parts = tuple(map(self._read, node.children if inner else ()))
        return Type(node.type, "" if inner else written(node), parts)

    def _element(self, numbered: tuple[int, Node]) -> Type:
        at, node = numbered
        mark = "..." if written(node).startswith("...") else "?" * node.type.startswith("optional")
        type = annotated(node) if node.type.endswith("parameter") else mark and node.named_child(0)
        return Type("item", str(at), (self._read(type or node),), mark)

    def _named(self, name: str, *arguments: Type) -> Type:
        _, seen, side = self.place
        if name in self.bound:
            return self.bound[name]
        if name in seen.generics:
            return replace(self, depth=self.depth + 1).type(seen.generics[name])
        if name in ("boolean", "never"):
            return union(*(Type("name", each) for each in ("true", "false") if name == "boolean"))
        if name == "Record" and arguments[:-1] == (Type("name", "string"),):
            return Type("object", "", (Type("item", "[]string", arguments[1:]),))
        if (own := side.resolve(name, seen.own)) is None:
            return Type("name", name, arguments)
        if len(repr(arguments)) > _LARGEST:
            return Type(
                "unread", f"too large in {id(side)}"
            )  # equal to nothing in the other version
        inside = Reading(Written(name, within(own, {}), side), {}, self.depth + 1)
        for at, each in enumerate(own.generics):
            default = own.defaults.get(each.name)
            inside.bound[f"${at}"] = arguments[at] if arguments[at:] else inside.type(default)
        # A short private alias is judged where it is used, so its meaning is part of its name.
        name = own.name + f"={side.spell(name, seen)}" * (own.kind == ALIAS and not own.is_public)
        return Type("name", name, tuple(inside.bound.values()), origin=inside.place)

    def _value(self, own: Declaration) -> Type:
        if own.rest:
            return Type("unread", f"({own.rest})", (self._value(replace(own, rest="")),))
        if own.parameters is None:
            return self.type(own.type)
        names = enumerate(own.generics, sum(each.kind == "generic" for each in self.bound.values()))
        inner = replace(
            self, bound=self.bound | {p.name: Type("generic", str(n)) for n, p in names}
        )
        items = []
        for at, each in enumerate(own.parameters):
            mark = "..." if each.type.startswith("...") else "?" * each.optional
            items.append(Type("item", str(at), (inner.type(each.type.removeprefix("...")),), mark))
        rest = own.type, *(text for p in own.generics for text in shapes.bounds(own, p))
        return Type("function", "", (Type("tuple", "", tuple(items)), *map(inner.type, rest)))
