"""Gather the declarations of public headers by namespace, and resolve the names of types."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.c.declarators import BUILT_IN, TAGS
from commitlens.semantics.declared.c.layout import Layout
from commitlens.semantics.declared.c.statements import COMPLETE, NAMESPACE
from commitlens.semantics.declared.declarations import (
    ALIAS,
    UNREAD,
    WILDCARD,
    Declaration,
    Sources,
    Table,
)

_PRIVATE = lazy_regex(r"(?i)(?:^|[:_])(?:details?|internal|impl|private|priv)(?:$|[:_])")
# Text that may name a new type or a macro for a namespace.
_NAMING = lazy_regex(
    r"(?:class|struct|union|enum|using) [^:;{=*.]{0,200}+(?=[:;{=])"
    r"|typedef [^;{]{0,300}+|\}[ \w,*]++[;(]|define \w{0,60}NAMESPACE\w*+"
)
_Named = dict[str, list[tuple[str, Declaration]]]


@lru_cache(maxsize=1024)
def _type_names(text: str) -> frozenset[str]:
    """Return words among which are the names of the types that a header declares."""
    return frozenset(re.findall(r"\w+", " ".join(_NAMING.findall(text))))


def repeats(sources: Sources, names: Collection[str]) -> list[str]:
    """Return the public headers that mention one of `names`."""
    layout, wanted = Layout(sources), set(names)
    return [
        path
        for path in layout.headers
        if layout.is_public(path) and not wanted.isdisjoint(re.findall(r"\w+", sources.text(path)))
    ]


class Headers:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._layout = sources, Layout(sources)
        self._named = cache(self._read_named)

    def table(self, changed: Collection[str]) -> Table:
        table: Table = defaultdict(list)
        for path in sorted(self._layout.headers.intersection(changed)):
            is_public, is_secondary = self._layout.is_public(path), self._layout.is_secondary(path)
            for name, found in self._named(path).items():
                for space, own in found:
                    if own.kind == "include":
                        if not self._is_at_hand(name):
                            table["", name].append(replace(own, kind=WILDCARD))
                    elif not is_public:
                        doubt = "a public header may include it"
                        table[space, name].append(replace(own, is_public=False, doubt=doubt))
                    elif not _PRIVATE.search(space) and not self._is_defined_apart(space, own):
                        if is_secondary:
                            own = replace(own, doubt="its header may not be installed")
                        table[space, name].append(own)
        return {key: _distinct(found) for key, found in table.items()}

    def _is_at_hand(self, include: str) -> bool:
        """Whether an included header is the system's or the repository's."""
        if include.startswith("<") and ("/" not in include or include.startswith("<sys/")):
            return True
        return posixpath.basename(include.strip('<>"')) in self._file_names

    @cached_property
    def _file_names(self) -> set[str]:
        return set(map(posixpath.basename, self._layout.headers))

    def _is_defined_apart(self, space: str, own: Declaration) -> bool:
        """Whether `own` only announces a type that a public header defines."""
        return _is_forward(own) and any(
            where == space and not _is_forward(other) and self._layout.is_public(other.path)
            for where, other in self._types(own.name)
        )

    def _read_named(self, path: str) -> _Named:
        """Return a header's declarations by name, each with its namespace."""
        named: _Named = {}
        for space, own in self._walk(self._sources.declarations(path), ()):
            named.setdefault(own.name, []).append((space, own))
        return named

    def _walk(
        self, found: list[Declaration], space: tuple[str, ...]
    ) -> Iterator[tuple[str, Declaration]]:
        for own in found:
            if own.kind == NAMESPACE:
                yield from self._walk(own.members, (*space, *self._opened_by(own.name)))
            elif own.kind != UNREAD:
                yield "::".join(space), own

    def _opened_by(self, name: str) -> list[str]:
        """Return the namespaces that a macro opens, or else `name` itself."""
        for path in self._index.get(name, ()) if "NAMESPACE" in name else ():
            for own in self._sources.declarations(path):
                if own.kind == "macro" and own.name == name:
                    opened = re.findall(r"(?<!inline )\bnamespace ([\w:]+)", own.rest)
                    return opened or re.findall(r"^[\w:]+(?= #|$)", own.rest)
        return [name]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        """The headers that may declare each type."""
        index = defaultdict(list)
        for path in sorted(self._layout.headers):
            for name in _type_names(self._sources.text(path)):
                index[name].append(path)
        return index

    def _types(self, name: str) -> list[tuple[str, Declaration]]:
        return [
            (space, own)
            for path in self._index.get(name, ())
            for space, own in self._named(path).get(name, ())
            if own.kind in TAGS or own.kind == ALIAS
        ]

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        """Return the type under its full name. The namespaces of the user's file are searched."""
        if name in BUILT_IN or name == "const" or name.startswith("std::"):
            return None
        written, _, last = name.rpartition("::")
        if not (types := self._types(last)):
            return None
        spaces = {""}
        for space in {space for found in self._named(user.path).values() for space, _ in found}:
            parts = space.split("::")
            spaces.update("::".join(parts[: n + 1]) for n in range(len(parts)))
        reached = {f"{space}::{written}".strip(":") for space in spaces}
        found = [(space, own) for space, own in types if space in reached]
        if not found:
            return None
        space, own = max(
            found, key=lambda e: (not _is_forward(e[1]), e[1].path == user.path, len(e[0]))
        )
        if own.kind == ALIAS and own.doubt and "#" in own.condition + own.rest:
            return None  # what it stands for depends on the build
        full_name = f"{space}::{own.name}".lstrip(":")
        return replace(own, name=full_name, is_public=not _PRIVATE.search(space))


def _is_forward(own: Declaration) -> bool:
    return own.kind in TAGS and COMPLETE not in own.promises


def _distinct(found: list[Declaration]) -> list[Declaration]:
    """Return one declaration for each thing, as C lets headers repeat them."""
    distinct: dict[object, Declaration] = {}
    if len(found) > 1 and all(own.kind == "macro" and own.is_public for own in found):
        return [replace(found[0], rest="; ".join(dict.fromkeys(own.rest for own in found)))]
    for own in sorted(found, key=lambda each: (not each.is_public, -len(each.assurances))):
        types = tuple(each.type for each in own.parameters or ())
        distinct.setdefault((own.kind, types, own.type, own.rest, own.condition, own.promises), own)
    return list(distinct.values())
