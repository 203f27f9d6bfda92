"""Find the type that a name means in a Java file."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

from commitlens.semantics.declared.declarations import ALIAS, Declaration, Sources
from commitlens.semantics.declared.java import platform
from commitlens.semantics.declared.java.erasure import PRIMITIVES, erased
from commitlens.semantics.declared.java.reader import types_in


class Names:
    """Gives types under their qualified names. It parses only the files that a name leads to."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.by_folder: dict[str, list[str]] = defaultdict(list)
        for path in sources.tree:
            if path.endswith(".java"):
                folder, _, name = path.rpartition("/")
                self.by_stem[name.removesuffix(".java")].append(path)
                self.by_folder[folder].append(path)
        self._found: dict[tuple[str, str], Declaration | None] = {}
        self._types = cache(self._read_types)
        self._others = cache(self._find_others)

    def package(self, path: str) -> str:
        found = self._sources.declarations(path)
        return next((own.rest for own in found if own.kind == "package"), "")

    def find(self, name: str, path: str) -> Declaration | None:
        """Return the type that `name` means in a file; for an unknown type, an empty alias."""
        if name in PRIMITIVES or name in ("extends", "super"):
            return None
        if (name, path) not in self._found:
            self._found[name, path] = None  # the search through base types may come back here
            found = self._search(name, path)
            if isinstance(found, str):
                found = platform.short(found)
                found = platform.small_type(found, path) or Declaration(found, ALIAS, path)
            self._found[name, path] = found
        return self._found[name, path]

    def ancestors(self, own: Declaration) -> list[Declaration]:
        """Return all the base types of a type, the nearest first."""
        found: dict[str, Declaration] = {}
        waiting = [own]
        for each in waiting:
            for written in each.bases:
                base = self.find(erased(written), each.path)
                if base and base.name not in found:
                    found[base.name] = base
                    waiting.append(base)
        return waiting[1:]

    def _search(self, name: str, path: str) -> Declaration | str:
        """Return the repository's type, or else the fullest name that the file gives it."""
        first, dot, rest = name.partition(".")
        if name.startswith("java."):
            return name
        head = self._simple(first, path)
        if head is None:
            return (dot and self._qualified(name, path)) or name
        if isinstance(head, str):
            return head + dot + rest
        return self._nested(head, rest) or head.name + dot + rest

    def _simple(self, name: str, path: str) -> Declaration | str | None:
        types = self._types(path)
        near = [nested for nested in types if nested.rpartition(".")[2] == name]
        if near:
            return types[min(near, key=len)]
        imports = [own for own in self._sources.declarations(path) if own.kind == "import"]
        for own in imports:
            if own.name == name:
                return self._qualified(own.rest, path) or own.rest
        package = self.package(path)
        if found := self._top_level(package, name, path):
            return found
        if other := self._others(posixpath.dirname(path)).get(name):
            return self._types(other).get(name)
        for full in (f"{own.rest}.{name}" for own in imports if own.name == "*"):
            if (found := self._qualified(full, path)) or full in platform.NAMESAKES:
                return found or full
        return next(filter(None, (self._nested(own, name) for own in types.values())), None)

    def _qualified(self, name: str, path: str) -> Declaration | None:
        parts = name.split(".")
        for at, part in enumerate(parts):
            if at and (found := self._top_level(".".join(parts[:at]), part, path)):
                return self._nested(found, ".".join(parts[at + 1 :]))
        return None

    def _top_level(self, package: str, name: str, user: str) -> Declaration | None:
        """Return the type in the file of its name; of several, the one nearest to `user`."""
        ending = f"/{package.replace('.', '/')}/{name}.java"
        paths = [
            path
            for path in self.by_stem.get(name, ())
            if f"/{path}".endswith(ending) or posixpath.dirname(path) == posixpath.dirname(user)
        ]
        for path in sorted(paths, key=lambda path: -len(posixpath.commonpath([path, user]))):
            if self.package(path) == package and name in self._types(path):
                return self._types(path)[name]
        return None

    def _nested(self, owner: Declaration, name: str) -> Declaration | None:
        """Return the type that `owner` declares or inherits under a dotted name."""
        for part in filter(None, name.split(".")):
            found = self._member(owner, part) or next(
                filter(None, (self._member(base, part) for base in self.ancestors(owner))), None
            )
            if found is None:
                return None
            owner = found
        return owner

    def _member(self, owner: Declaration, name: str) -> Declaration | None:
        inner = owner.name.removeprefix(f"{self.package(owner.path)}.")
        return self._types(owner.path).get(f"{inner}.{name}")

    def _read_types(self, path: str) -> dict[str, Declaration]:
        package = self.package(path)
        return {
            name: replace(own, name=f"{package}.{name}".lstrip("."))
            for name, own in types_in(self._sources.declarations(path))
        }

    def _find_others(self, folder: str) -> dict[str, str]:
        """Return the path of each package-private top-level type in a folder."""
        pattern = r"\n(?:(?:abstract|final|sealed) )*(?:class|interface|enum|record) (\w+)"
        return {
            name: path
            for path in self.by_folder.get(folder, ())
            for name in re.findall(pattern, self._sources.text(path))
        }
