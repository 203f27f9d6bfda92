"""Look up names in one version of a project, reading a module only when a name leads to it.

Griffe's own loader reads whole packages from disk, so only its visitor is used here.
"""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import griffe

from commitlens.semantics.python.layout import Source
from commitlens.semantics.python.outline import INCIDENTAL, UNREAD, Details, Outline, is_private

Object = griffe.Object | griffe.Alias


@dataclass(frozen=True, slots=True)
class Opaque:
    """Something that exists, but whose definition is not in the project's source."""

    path: str


class Unreadable(Exception):
    """The answer depends on a file that cannot be read. A warning has named it."""


class Module:
    """The members that griffe finds in an outline. A class gets its own when it is looked up."""

    def __init__(self, source: Source, outline: Outline) -> None:
        self.source, self.outline = source, outline
        *packages, last = source.name.split(".")
        parent = None
        for package in packages:
            parent = griffe.Module(package, filepath=Path("__init__.py"), parent=parent)
        # In an outline, only the body of a class is indented.
        self._unvisited = {name: s for name, s in outline.statements.items() if "\n " in s}
        heads = {name: s.partition("\n ")[0] + " pass" for name, s in self._unvisited.items()}
        code = "\n".join((outline.statements | heads).values())
        self._visitor = griffe.Visitor(last, Path(source.path), code, griffe.Extensions(), parent)
        self._visited = self._visitor.get_module()
        self.members = members = members_of(self._visited)
        stars = [members.pop(key) for key in list(members)[::-1] if key.endswith("*")]
        #: The modules that it imports everything from, the last first.
        self.wildcards = [star.target_path for star in stars if isinstance(star, griffe.Alias)]

    def member(self, name: str) -> Object | None:
        """Return the member of this name. Unlike in `members`, a class has its body."""
        if code := self._unvisited.pop(name, None):
            self._visitor.code, self._visitor.current = code, self._visited
            self._visitor.visit(ast.parse(code).body[0])
            self.members[name] = self._visited.members[name]
        return self.members.get(name)


#: What a name stands for: a definition, a module of the project, or something outside it.
Target = griffe.Object | Source | Opaque


class Tree:
    def __init__(
        self, sources: Iterable[Source], load: Callable[[Source], Module], gone: set[str]
    ) -> None:
        """Prepare to `load` modules from `sources`, which may raise `Unreadable`.

        `gone` names modules that were deleted, as opposed to compiled or generated ones.
        """
        self.sources = {source.name: source for source in sources}
        self._packages = {name.partition(".")[0] for name in self.sources}
        self._load, self._gone = load, gone
        self._ancestors: dict[str, list[griffe.Class | Opaque]] = {}
        self.public_names = cache(self._public_names)

    def module(self, name: str) -> Module:
        return self._load(self.sources[name])

    def source_of(self, definition: griffe.Object) -> Source:
        return self.sources[definition.module.path]

    def details(self, definition: griffe.Object) -> tuple[list[Details], int | None]:
        """Return what `Outline.find` does for a definition."""
        module = definition.module.path
        return self.module(module).outline.find(definition.path[len(module) + 1 :].split("."))

    def is_own(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._packages

    def _public_names(self, name: str) -> set[str]:
        """Return the names that a module offers to users."""
        return {offered for offered in self._offered(name, set()) if not is_private(offered)}

    def _offered(self, name: str, seen: set[str]) -> set[str]:
        if name in seen or name not in self.sources:
            return set()
        seen.add(name)
        module = self.module(name)
        if module.outline.all is not None:
            return module.outline.all
        forwards = module.source.is_package or module.outline.only_imports
        names = set(module.outline.exported)
        for key, member in module.members.items():
            if isinstance(member, griffe.Alias):
                if forwards and self.is_own(member.target_path):
                    names.add(key)
            elif not is_incidental(member):
                names.add(key)
        for source in module.wildcards:
            if forwards or is_private(source):
                names |= self._offered(source, seen)
        return names

    def lookup(self, module: str, name: str, seen: set[str] | None = None) -> Target | None:
        """Return what `from module import name` gives, or None if it fails."""
        path, seen = f"{module}.{name}", set() if seen is None else seen
        if module not in self.sources:
            return self.sources.get(path) or (None if module in self._gone else Opaque(path))
        if path in seen:
            return self.sources.get(path)
        seen.add(path)
        loaded = self.module(module)
        member = loaded.member(name)
        if isinstance(member, griffe.Alias):
            source, _, last = member.target_path.rpartition(".")
            if not source:
                return self.sources.get(last) or Opaque(last)
            return self.lookup(source, last, seen)
        if isinstance(member, griffe.Attribute) and isinstance(member.value, griffe.Expr):
            target = self.resolve(module, str(member.value), seen)
            return target if isinstance(target, griffe.Function | griffe.Class) else member
        if isinstance(member, griffe.Attribute) and member.value == UNREAD:
            return Opaque(path)
        if member is not None:
            return member
        for source in loaded.wildcards:
            if source in self.sources:
                listed = self.module(source).outline.all
                offered = not is_private(name) if listed is None else name in listed
                if offered and (found := self.lookup(source, name, seen)) is not None:
                    return found
        return self.sources.get(path)

    def resolve(self, module: str, dotted: str, seen: set[str] | None = None) -> Target | None:
        """Return what an expression such as `a.B` stands for in `module`."""
        first, *rest = dotted.split(".")
        found: Target | None = self.lookup(module, first, seen)
        for name in rest:
            if isinstance(found, Source):
                found = self.lookup(found.name, name, seen)
            elif isinstance(found, Opaque):
                found = self.lookup(found.path, name, seen)
            else:
                member = found.members.get(name) if isinstance(found, griffe.Class) else None
                found = member if isinstance(member, griffe.Class) else None
        return found

    def bases(self, cls: griffe.Class) -> list[griffe.Class | Opaque]:
        found: list[griffe.Class | Opaque] = []
        for written in map(str, cls.bases):
            if isinstance(cls.parent, griffe.Class):
                sibling = cls.parent.members.get(written)
            else:
                sibling = self.module(cls.module.path).member(written)
            base: Target | None
            if isinstance(sibling, griffe.Class) and sibling is not cls:
                base = sibling
            else:
                base = self.resolve(cls.module.path, written)
            known = isinstance(base, griffe.Class | Opaque) and base is not cls
            found.append(base if known else Opaque(written))  # type: ignore[arg-type]
        return found

    def ancestors(self, cls: griffe.Class) -> list[griffe.Class | Opaque]:
        """Return the class and those it inherits from, each before its own bases."""
        if cls.path not in self._ancestors:
            self._ancestors[cls.path] = [cls]  # ends a cycle
            try:
                line = [cls, *(a for base in self.bases(cls) for a in self._line(base))]
            finally:
                del self._ancestors[cls.path]
            self._ancestors[cls.path] = list({a.path: a for a in line[::-1]}.values())[::-1]
        return self._ancestors[cls.path]

    def _line(self, base: griffe.Class | Opaque) -> list[griffe.Class | Opaque]:
        return [base] if isinstance(base, Opaque) else self.ancestors(base)

    def attributes(self, cls: griffe.Class) -> dict[str, griffe.Object]:
        """Return the members of a class, with those that it inherits within the project."""
        found: dict[str, griffe.Object] = {}
        for ancestor in self.ancestors(cls)[::-1]:
            if isinstance(ancestor, griffe.Class):
                for name, member in members_of(ancestor).items():
                    hides = name in found and is_incidental(member)
                    if isinstance(member, griffe.Object) and not hides:
                        found[name] = member
        return found


def members_of(scope: griffe.Module | griffe.Class) -> dict[str, Object]:
    """Return the members, with functions that have overloads and no implementation."""
    members: dict[str, Object] = dict(scope.members)
    for name, overloads in scope.overloads.items():
        if overloads and name not in members:
            members[name] = overloads[0]
            overloads[0].overloads = overloads
    return members


def is_incidental(member: Object) -> bool:
    return isinstance(member, griffe.Attribute) and str(member.value) == INCIDENTAL
