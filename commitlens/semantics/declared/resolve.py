"""Resolve aliases, base types and type parameters in one version of a project."""

import re
from collections.abc import Callable
from typing import NamedTuple

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import ALIAS, Declaration

NAME = lazy_regex(r"(?<![\w'$\"])[^\W\d]\w*+(?:(?:\.|::)[^\W\d]\w*+)*+")
_SPACE = lazy_regex(r"(?<!\w) +| +(?!\w)")
DEPTH = 8  # of aliases, base types and nested types


class Seen(NamedTuple):
    """A declaration where users meet it."""

    own: Declaration
    #: The type parameters in scope, each with what it stands for.
    generics: dict[str, str]
    is_inherited: bool = False


class Base(NamedTuple):
    #: False if it lies outside the repository.
    is_known: bool
    #: False if the type has it only through another public base.
    is_nearest: bool = True


#: As `Scope.resolve`.
Resolve = Callable[[str, Declaration], Declaration | None]


class Side:
    """One version: it resolves aliases and base types."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._resolved: dict[tuple[str, str], Declaration | None] = {}

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        if (key := (name, user.path)) not in self._resolved:
            self._resolved[key] = self._resolve(name, user)
        return self._resolved[key]

    def target(self, own: Declaration) -> Declaration:
        """Return the type that an alias names, if that is in the repository; else `own`."""
        found = own
        for _ in range(DEPTH):
            name = re.sub(r"[<\[].*[>\]]$", "", found.type or "") if found.generics else found.type
            if found.kind != ALIAS or not NAME.fullmatch(name or ""):
                break
            if (other := self.resolve(name or "", found)) is None or other is found:
                break
            found = other
        return found

    def spell(self, type: str, seen: Seen, *, expand: bool = True, depth: int = 0) -> str:
        """Return `type` in one spelling. Private aliases are replaced; with `expand`, all are."""

        def spelt(match: re.Match[str]) -> str:
            if (name := match[0]) in seen.generics:
                return seen.generics[name]
            if (found := self.resolve(name, seen.own)) is None:
                return name
            is_replaced = found.kind == ALIAS and (expand or not found.is_public)
            if (
                is_replaced
                and found.type
                and not found.generics
                and depth < DEPTH
                and len(type) < 2000
            ):
                return self.spell(found.type, Seen(found, {}), expand=expand, depth=depth + 1)
            return found.name

        return _SPACE.sub("", NAME.sub(spelt, type))

    def members(self, seen: Seen, depth: int = 0) -> tuple[list[Seen], dict[str, Base]]:
        """Return a type's members with the inherited ones, and all its bases."""
        members = [within(member, seen.generics) for member in seen.own.members]
        bases: dict[str, Base] = {}
        for written in seen.own.bases if depth < DEPTH else ():
            name, arguments = _split_arguments(written)
            base = self.resolve(name, seen.own)
            base = base and self.target(base)
            if not base or base.kind == ALIAS:
                bases[self.spell(name, seen)] = Base(is_known=False)
                continue
            bases |= {base.name: Base(is_known=True)} if base.is_public else {}
            given = (self.spell(argument, seen) for argument in arguments)
            generics = dict(zip((each.name for each in base.generics), given, strict=False))
            inherited, further = self.members(Seen(base, generics), depth + 1)
            names = {member.own.name for member in members}
            hiding = {self.key(member) for member in members}
            members += [
                member._replace(is_inherited=True)
                for member in inherited
                if member.own.kind != "constructor"
                and (
                    member.own.name not in names
                    or (member.own.overrides is not None and self.key(member) not in hiding)
                )
            ]
            if base.is_public:
                further = {key: own._replace(is_nearest=False) for key, own in further.items()}
            bases = further | bases | {key: own for key, own in further.items() if own.is_nearest}
        return members, bases

    def key(self, seen: Seen) -> tuple[str, ...]:
        """Return what tells one overload from another."""
        return seen.own.name, *(self.spell(each.type, seen) for each in seen.own.parameters or ())


class Written(NamedTuple):
    """A type, with the declaration and the version that give its names their meaning."""

    type: str
    seen: Seen
    side: Side


def outside_of(bases: dict[str, Base]) -> list[str]:
    """Return the names of the bases that lie outside the repository."""
    return [name for name, base in bases.items() if not base.is_known]


def within(own: Declaration, outer: dict[str, str]) -> Seen:
    """Return `own` with its type parameters numbered, so that their names do not count."""
    named = [each.name for each in own.generics]
    level = "$" * (1 + (own.parameters is not None))
    generics = outer | {name: f"{level}{n}" for n, name in enumerate(named)} if named else outer
    return Seen(own, generics, own.is_inherited)


def _split_arguments(type: str) -> tuple[str, list[str]]:
    """Return `Map` and its two arguments, from `Map<K, List<V>>`."""
    name, *rest = re.split(r"[<\[]", type, maxsplit=1)
    arguments, depth = [""], 0
    for character in rest[0][:-1] if rest else "":
        depth += (character in "<[({") - (character in ">])}")
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return name.strip(), [argument.strip() for argument in arguments if argument.strip()]
