"""Which Java types users can reach, and what they get from their base types."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from commitlens.semantics.declared.declarations import ALIAS, Declaration, Sources, Table
from commitlens.semantics.declared.java import platform
from commitlens.semantics.declared.java.erasure import erased
from commitlens.semantics.declared.java.names import Names
from commitlens.semantics.declared.java.reader import OPEN, PROTECTED, THROWS, TYPES

_OBJECT = "java.lang.Object"
_SPECIFIC = "declared to throw a specific checked exception"
_OF_EVERY_CLASS = {("toString", 0), ("hashCode", 0), ("equals", 1)}
_PROTECTED_OF_OBJECT = {("clone", 0), ("finalize", 0)}


class Packages:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._names = sources, Names(sources)
        self._is_exported = cache(self._read_exported)
        self._bases: dict[tuple[str, str], Declaration] = {}

    def table(self, changed: Collection[str]) -> Table:
        table: Table = defaultdict(list)
        for path in sorted(self._affected(changed)):
            for own in self._sources.declarations(path):
                if own.kind == "module":
                    table[_module_folder(path), own.name].append(own)
                elif own.kind in TYPES:
                    is_public = own.is_public and self._is_exported(path)
                    shown = self._shown(own) if is_public else replace(own, is_public=False)
                    table[self._names.package(path), own.name].append(shown)
        return table

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        """Return a type with only the members that its subtypes inherit."""
        own = self._names.find(name, user.path)
        if own is None or own.kind == ALIAS:
            return own
        if (key := (own.name, own.path)) not in self._bases:
            linked = self._linked(own)
            linked.members = [
                each
                for each in linked.members
                if each.kind not in TYPES
                and not (own.kind == "interface" and {"a method", "static"} <= each.promises)
            ]
            linked.is_public = own.is_public and (not own.line or self._is_exported(own.path))
            self._bases[key] = linked
        return self._bases[key]

    def _affected(self, changed: Collection[str]) -> set[str]:
        """Return the changed files, their namesakes, and those that may show what they hide."""
        everything = [path for paths in self._names.by_folder.values() for path in paths]
        found, near = set(changed), set[str]()
        for path in changed:
            if _stem(path) == "module-info":
                found.update(each for each in everything if each.startswith(_module_folder(path)))
                continue
            ending = "/".join(path.split("/")[-2:])
            found.update(p for p in self._names.by_stem.get(_stem(path), ()) if p.endswith(ending))
            near.update(self._names.by_folder.get(posixpath.dirname(path), ()))
        for root in {self._root(p) for p in changed if self._is_hidden_folder(p)}:
            near.update(each for each in everything if each.startswith(root))
        bases = {path: _base_words(self._sources.text(path)) for path in near - found}
        fresh = set(changed)
        while fresh and bases:
            names = {_stem(path) for path in fresh}
            names.update(
                own.name
                for path in fresh
                for own in self._sources.declarations(path)
                if own.kind in TYPES
            )
            fresh = {path for path, words in bases.items() if path not in found and words & names}
            found |= fresh
        return found

    def _is_hidden_folder(self, path: str) -> bool:
        """Whether a file's package is not exported. A file that is absent gets the same answer."""
        folder = posixpath.dirname(path)
        return "internal" in folder.split("/") or any(
            not any(folder.endswith(package.replace(".", "/")) for package in exports)
            for exports in self._exports(self._root(path))
        )

    def _root(self, path: str) -> str:
        """Return the folder, with its slash, that holds the top package of a file."""
        if match := re.match(r"(?:.*?/)??src/\w+/java\d*/", path):
            return match[0]
        folders = map(_module_folder, self._names.by_stem.get("module-info", ()))
        return max((each for each in folders if path.startswith(each)), key=len, default="")

    def _exports(self, root: str) -> Iterator[set[str]]:
        """Yield the exported packages of each module descriptor that governs a source root."""
        for path in self._names.by_stem.get("module-info", ()):
            if _module_folder(path) in (root, _module_folder(root)):
                found = self._sources.declarations(path)
                if any(own.kind == "module" for own in found):
                    yield {own.name for own in found if own.kind == "export"}

    def _read_exported(self, path: str) -> bool:
        package = self._names.package(path)
        modules = list(self._exports(self._root(path)))
        if modules:
            return any(package in exports for exports in modules)
        return "internal" not in package.split(".")

    def _shown(self, own: Declaration) -> Declaration:
        """Return a type as its users meet it."""
        shown, ancestors = self._linked(own), self._names.ancestors(own)
        outside = {base.name for base in ancestors if base.kind == ALIAS}
        for written in own.bases:
            base = self._names.find(erased(written), own.path)
            if "<" in written and base and base.name in outside:
                shown.rest = f"{shown.rest} : {written}".strip()
        shown.bases.append(_OBJECT)
        members = []
        for each in shown.members:
            if each.kind in TYPES and each.is_public:
                each = self._shown(each)
            elif outside and each.kind == "method" and "static" not in each.promises:
                each = replace(each, overrides=each.overrides or None)
            members.append(each)
        if OPEN not in own.promises:  # so nobody outside reaches what is protected
            declared = set(map(_arity, members))
            members += [
                each
                for base in ancestors
                for each in base.members
                if PROTECTED in each.demands and _arity(each) not in declared
            ]
            members = [
                replace(m, is_public=False) if PROTECTED in m.demands else m for m in members
            ]
            members = [m for m in members if m.is_public or _arity(m) not in _PROTECTED_OF_OBJECT]
        shown.members = members
        return shown

    def _linked(self, own: Declaration) -> Declaration:
        """Return a copy of a type, with what follows from its base types and its exceptions."""
        ancestors = self._names.ancestors(own)
        outside = [base.name for base in ancestors if base.kind == ALIAS]
        inherited = {_arity(each) for base in ancestors for each in base.members}
        inherited |= _OF_EVERY_CLASS | _PROTECTED_OF_OBJECT
        members = []
        for each in own.members:
            if each.overrides and (not outside or _arity(each) in inherited):
                each = replace(each, overrides=False)
            elif each.overrides and each.required:
                each = replace(each, required=None)
            if own.kind == "interface" and _arity(each) in _OF_EVERY_CLASS:
                each = replace(each, required=False)
            members.append(self._with_exceptions(each) if each.parameters is not None else each)
        members += list(self._bridges(members, ancestors))
        implied = [base for name in outside for base in platform.small_supertypes(name)]
        bases = [*own.bases, *(f"java.lang.{base}" for base in implied)]
        return replace(own, members=members, bases=bases)

    def _bridges(
        self, members: list[Declaration], ancestors: list[Declaration]
    ) -> Iterator[Declaration]:
        """Yield what the compiler keeps of each inherited method whose result is narrowed."""
        methods = defaultdict(list)
        for base in ancestors:
            for each in base.members:
                if each.kind == "method" and "static" not in each.promises:
                    methods[_arity(each)].append(each)
        variables = {each.name for base in ancestors for each in base.generics}
        for own in members:
            for other in methods.get(_arity(own), ()):
                result, *parameters = self._erasure(own)
                wider, *same = self._erasure(other)
                if parameters == same and result != wider and wider not in variables:
                    rest = f"{own.rest} narrowed to {own.type}".strip()
                    type = wider + (other.type or "").removeprefix(erased(other.type or ""))
                    yield replace(own, type=type, rest=rest)

    def _erasure(self, method: Declaration) -> list[str]:
        """Return the full names of a method's result type and parameter types."""
        written = [method.type or "", *(each.type for each in method.parameters or ())]
        return [
            found.name if (found := self._names.find(name, method.path)) else name
            for name in map(erased, written)
        ]

    def _with_exceptions(self, method: Declaration) -> Declaration:
        """Return a method without the exceptions that nobody has to catch."""
        rest, found, listed = method.rest.rpartition(THROWS)
        if not found or '"' in listed:
            return method
        thrown, checked = {}, set[str]()
        for written in listed.split(", "):
            own = self._names.find(written, method.path)
            lineage = [each.name for each in (own, *self._names.ancestors(own))] if own else []
            if not {"RuntimeException", "Error"}.intersection(lineage):
                thrown[written] = lineage
                if {"Throwable", *platform.CHECKED}.intersection(lineage):
                    checked.add(lineage[0])
        widest = {name for lineage in thrown.values() for name in lineage[:1]}
        kept = sorted(name for name, lineage in thrown.items() if widest.isdisjoint(lineage[1:]))
        demands = method.demands | ({"declared to throw"} if checked else set())
        # To catch a checked exception that cannot be thrown is an error, but for these two.
        is_specific = bool(checked - {"Exception", "Throwable"})
        promises = method.promises | ({_SPECIFIC} if is_specific else set())
        rest = f"{rest}{THROWS}{', '.join(kept)}" if kept else rest
        return replace(method, rest=rest.strip(), promises=promises, demands=demands)


def _arity(own: Declaration) -> tuple[str, int | None]:
    return own.name, None if own.parameters is None else len(own.parameters)


def _stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".java")


def _module_folder(path: str) -> str:
    """Return the folder that a descriptor governs, which for `src/main/java9/` is `src/`."""
    folder = path[: path.rfind("/") + 1]
    return re.sub(
        r"(?<![^/])src/(?:main/)?(?:java[\w-]*|moditect|modules?|jpms)/.*", "src/", folder
    )


def _base_words(source: str) -> set[str]:
    """Return the words that may name a base type in a file, or the type that holds one."""
    clauses = re.findall(r"(?:extends|implements)\s([^{;]{1,500})", source)
    owners = re.findall(r"import [\w. ]{1,300}\.(\w+)\.[\w*]+;", source)
    return {*owners, *re.findall(r"\w+", " ".join(clauses))}
