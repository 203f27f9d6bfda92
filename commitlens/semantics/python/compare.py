"""Compare what public names stand for in two versions of a project."""

import abc
import builtins
import collections.abc
import enum
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import griffe

from commitlens.model import ApiChange
from commitlens.semantics.findings import Finding, added, removed
from commitlens.semantics.python.layout import Source
from commitlens.semantics.python.outline import OVERRIDE, SERVED, is_dunder, is_private
from commitlens.semantics.python.signatures import (
    Signature,
    compare_calls,
    decorators,
    is_record,
    last_name,
    record_signature,
    signatures,
)
from commitlens.semantics.python.tree import Opaque, Target, Tree, Unreadable, is_incidental

# Bases that say how a class is made, and give callers nothing.
_MARKERS = {"object", "Generic", "Protocol", "ABC", "NamedTuple", "TypedDict"}
# The standard library's classes whose members and bases we can ask Python for.
_STANDARD = {
    "": builtins, "abc": abc, "enum": enum, "collections": collections,
    "collections.abc": collections.abc, "typing": collections.abc,
}  # fmt: skip
_CONSTRUCTORS = ("__init__", "__new__")
# Special methods that callers do not depend on, besides those that `object` has.
_HOOKS = {"__post_init__", "__attrs_post_init__", "__del__", "__getattr__", "__setstate__"}
# A function with one of these decorators is called by a framework, and not with its parameters.
_NOT_CALLED = {"command", "group", "fixture", "receiver"}


@dataclass(frozen=True, slots=True)
class Found:
    """A change, as seen through one of the names that lead to it."""

    change: ApiChange
    #: Where the changed thing is defined, which is the same for all its names.
    definition: str
    inherited: bool = False
    #: A clause for the end of the message, which may differ between those names.
    caveat: str = ""


class Comparison:
    def __init__(self, old: Tree, new: Tree) -> None:
        self.old, self.new = old, new
        self._open: set[str] = set()

    def module(self, module: str, names: set[str]) -> Iterator[Found]:
        """Yield the changes to those of `names` that a public module has or had."""
        if module not in self.old.sources or module not in self.new.sources:
            yield from self._whole_module(module)
            return
        before, after = self.old.public_names(module), self.new.public_names(module)
        for name in sorted((before | after) & names | before ^ after):
            with suppress(Unreadable):
                yield from self._name(module, name, name in before, name in after)

    def _whole_module(self, module: str) -> Iterator[Found]:
        """Yield the outermost package that came or went with a module that has public names."""
        is_gone = module in self.old.sources
        having, lacking = (self.old, self.new) if is_gone else (self.new, self.old)
        if having.public_names(module):
            parent = module.rpartition(".")[0]
            while parent in having.sources and not any(
                name == parent or name.startswith(f"{parent}.") for name in lacking.sources
            ):
                module, parent = parent, parent.rpartition(".")[0]
            source = having.sources[module]
            kind = "package" if source.is_package else "module"
            yield Found((removed if is_gone else added)(kind).at(module, source.path), module)

    def _name(self, module: str, name: str, was_public: bool, is_public: bool) -> Iterator[Found]:
        dotted, here = f"{module}.{name}", self.new.sources[module].path
        old, new = self.old.lookup(module, name), self.new.lookup(module, name)
        if not was_public or old is None:
            if is_public and new is not None and not isinstance(new, Source) and old is None:
                path = self._path(self.new, new, self.old) or here
                yield Found(added(_kind(new)).at(dotted, path), new.path)
            return
        if isinstance(old, Source):
            if new is None and old.name != dotted and old.name.startswith(f"{module}."):
                yield Found(removed("name").at(dotted, here), dotted)
            return
        if new is not None:
            if not is_public and name in (self.old.module(module).outline.all or ()):
                message = "is no longer in `__all__`, but can still be imported"
                yield Found(ApiChange(dotted, message, False, here), old.path)
            yield from self._definitions(dotted, old, new)
        elif not (loaded := self.new.module(module)).outline.serves_any:
            if self._was_only_used(module, name, old):
                message = f"is no longer imported here, but is still `{old.path}`"
                yield Found(ApiChange(dotted, message, False, here), dotted)
                return
            outside = [star for star in loaded.wildcards if not self.new.is_own(star)]
            path = self._path(self.old, old, self.new) or self.old.sources[module].path
            yield Found(removed(_kind(old)).at(dotted, path), old.path, caveat=_unless(outside))

    def _was_only_used(self, module: str, name: str, old: Target) -> bool:
        """Whether the module imported the name for its own code, from a public place that stays."""
        loaded = self.old.module(module)
        return (
            isinstance(old, griffe.Object)
            and isinstance(loaded.members.get(name), griffe.Alias)
            and name not in loaded.outline.exported
            and not is_private(old.path)
            and self.new.lookup(old.module.path, old.name) is not None
            and loaded.outline.uses(name)
        )

    @staticmethod
    def _path(tree: Tree, target: Target, other: Tree) -> str | None:
        """Return the file that defines `target`, unless `other` defines it there too."""
        if not isinstance(target, griffe.Object):
            return None
        source = tree.source_of(target)
        if source.name in other.sources:
            member = other.module(source.name).members.get(target.name)
            if isinstance(member, griffe.Object):
                return None
        return source.path

    def _definitions(
        self, name: str, old: Target, new: Target, inherited: bool = False
    ) -> Iterator[Found]:
        if not isinstance(old, griffe.Object) or not isinstance(new, griffe.Object):
            return
        if isinstance(old, griffe.Class) and isinstance(new, griffe.Class):
            if new.path not in self._open:  # a nested class may inherit from the outer one
                self._open.add(new.path)
                try:
                    yield from self._classes(name, old, new, inherited)
                finally:
                    self._open.remove(new.path)
            return
        path = self.new.source_of(new).path
        for finding in self._findings(old, new):
            yield Found(finding.at(name, path), new.path, inherited)

    def _findings(self, old: griffe.Object, new: griffe.Object) -> Iterator[Finding]:
        was, now = _kind(old), _kind(new)
        if was == now == "property":
            if "writable" in old.labels - new.labels and "cached" not in new.labels:
                yield Finding("property can no longer be set")
        elif {was, now} == {"method", "property"} or (was, now) == ("class", "function"):
            yield Finding(f"{was} is now a {now}")
        elif isinstance(old, griffe.Function) and was in ("function", "method"):
            if isinstance(new, griffe.Class) and (made := _constructor(self.new, new)):
                yield from compare_calls(signatures(old), made[1])
            elif isinstance(new, griffe.Function) and now in ("function", "method"):
                yield from _functions(old, new)

    def _classes(
        self, name: str, old: griffe.Class, new: griffe.Class, inherited: bool
    ) -> Iterator[Found]:
        path = self.new.source_of(new).path
        ancestors = self.new.ancestors(new)
        outside = [a for a in ancestors if isinstance(a, Opaque) and _name_of(a) not in _MARKERS]
        standard = [cls for base in outside if (cls := _standard(base))]
        unknown = [base.path for base in outside if not _standard(base)]
        kept = {*map(_name_of, ancestors), *(b.__name__ for cls in standard for b in cls.__mro__)}
        lost = [base for base in self._public_bases(old) if not self._is_among(base, kept)]
        for base in lost:
            short, caveat = _name_of(base), ""
            if isinstance(base, Opaque):
                had = {ancestor.path for ancestor in self.old.ancestors(old)}
                caveat = _unless([other for other in unknown if other not in had])
            finding = Finding(f"base class `{short}` was removed", True, "base-removed", base=short)
            yield Found(finding.at(name, path), new.path, inherited, caveat)

        before, after = _constructor(self.old, old), _constructor(self.new, new)
        if before and after:
            owner = after[0] if before[0].name == after[0].name else new
            for finding in compare_calls(before[1], after[1]):
                change = finding.at(name, self.new.source_of(owner).path)
                yield Found(change, owner.path, inherited or owner is not new)

        was, now = self.old.attributes(old), self.new.attributes(new)
        went = {a.path for b in lost if isinstance(b, griffe.Class) for a in self.old.ancestors(b)}
        stayed = {new.name, *map(_name_of, self.old.ancestors(old))}
        for key, member in (now | was).items():
            if not _is_public_member(member) or member.parent is None:
                continue
            dotted, borrowed = f"{name}.{key}", inherited or member.parent not in (old, new)
            if key in was and key in now:
                if not is_dunder(key) or key == "__call__":
                    borrowed = inherited or now[key].parent is not new
                    yield from self._definitions(dotted, member, now[key], borrowed)
            elif any(hasattr(cls, key) for cls in standard) or (unknown and _overrides(member)):
                continue
            elif key in was and member.parent.path not in went:
                hook = ["__getattr__"] if "__getattr__" in now else []
                change = removed(_kind(member)).at(dotted, self.old.source_of(member).path)
                yield Found(change, member.path, borrowed, _unless(unknown + hook))
            elif key in now and member.parent.name in stayed:
                abstract = "abstractmethod" in member.labels
                finding = added("abstract " * abstract + _kind(member), breaking=abstract)
                change = finding.at(dotted, self.new.source_of(member).path)
                yield Found(change, member.path, borrowed)

    def _public_bases(self, cls: griffe.Class) -> list[griffe.Class | Opaque]:
        """Return the nearest ancestors that users can name."""
        found: list[griffe.Class | Opaque] = []
        reached = {base.path for base in self.old.bases(cls)}
        for ancestor in self.old.ancestors(cls)[1:]:
            name = _name_of(ancestor)
            if ancestor.path not in reached or name in _MARKERS or "(" in ancestor.path:
                continue
            if isinstance(ancestor, griffe.Class) and not self._is_public(ancestor):
                reached |= {base.path for base in self.old.bases(ancestor)}
            elif not is_private(name):
                found.append(ancestor)
        return found

    def _is_public(self, cls: griffe.Class) -> bool:
        """Whether the class's module, or a package above it, offered the class to users."""
        parts = cls.module.path.split(".")
        modules = (".".join(parts[:end]) for end in range(len(parts), 0, -1))
        return any(not is_private(m) and cls.name in self.old.public_names(m) for m in modules)

    def _is_among(self, base: griffe.Class | Opaque, names: set[str]) -> bool:
        """Whether an old base may be one of the classes `names`, be it under a new name."""
        if _name_of(base) in names:
            return True
        if isinstance(base, Opaque):
            return False
        now = self.new.lookup(base.module.path, base.name)
        if isinstance(now, griffe.Attribute):  # served by `__getattr__`, or made by a call
            return True
        return isinstance(now, griffe.Class) and now.name in names


def _functions(old: griffe.Function, new: griffe.Function) -> Iterator[Finding]:
    if ("async" in old.labels) != ("async" in new.labels):
        yield Finding(f"is {'now' if 'async' in new.labels else 'no longer'} async")
    unbound = {"staticmethod", "classmethod"}
    if old.labels & unbound and not new.labels & unbound:
        yield Finding("now needs an instance")
    yield from compare_calls(signatures(old), signatures(new))


def _constructor(tree: Tree, cls: griffe.Class) -> tuple[griffe.Class, list[Signature]] | None:
    """Return the class whose constructor `cls` uses, and its signatures; None if unknown."""
    ancestors = tree.ancestors(cls)
    for index, ancestor in enumerate(ancestors):
        if isinstance(ancestor, Opaque):
            if _name_of(ancestor) not in _MARKERS:
                return None
            continue
        for name in _CONSTRUCTORS:
            if name in ancestor.members:
                method = ancestor.members[name]
                known = isinstance(method, griffe.Function)
                return (ancestor, signatures(method)) if known else None  # type: ignore[arg-type]
        if is_record(ancestor):
            own = [a for a in ancestors[index:] if isinstance(a, griffe.Class)]
            return ancestor, [record_signature(own)]
        if ancestor.decorators or ancestor.keywords:
            return None  # a decorator or metaclass may make one
    return cls, [[]]


def _kind(target: Target) -> str:
    if isinstance(target, griffe.Class):
        return "class"
    if not isinstance(target, griffe.Object):
        return "name"
    in_class = isinstance(target.parent, griffe.Class)
    if isinstance(target, griffe.Function):
        names = decorators(target)
        if any(name.lower().endswith(("property", "setter", "attribute")) for name in names):
            return "property"
        return "name" if names & _NOT_CALLED else "method" if in_class else "function"
    if isinstance(target, griffe.Attribute) and str(target.value) == SERVED:
        return "name"
    return "property" if "property" in target.labels else "attribute" if in_class else "variable"


def _is_public_member(member: griffe.Object) -> bool:
    name = member.name
    if is_dunder(name):
        return isinstance(member, griffe.Function) and not (name in _HOOKS or name in dir(object))
    return not is_private(name) and not is_incidental(member)


def _overrides(member: griffe.Object) -> bool:
    return isinstance(member, griffe.Function) and OVERRIDE in decorators(member)


def _name_of(cls: griffe.Class | Opaque) -> str:
    return last_name(cls.path)


def _standard(base: Opaque) -> type | None:
    module, _, name = base.path.rpartition(".")
    found = getattr(_STANDARD.get(module), name, None)
    return found if isinstance(found, type) else None


def _unless(suppliers: list[str]) -> str:
    return f", unless `{suppliers[0]}` supplies it" if suppliers else ""
