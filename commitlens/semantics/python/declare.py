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
from commitlens.semantics.python.details import compare_details
from commitlens.semantics.python.layout import Source
from commitlens.semantics.python.outline import OVERRIDE, RESULT, SERVED, is_dunder, is_private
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
    #: Why a break is not certain, which may differ between those names.
    doubt: str = ""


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
                yield Found(
                    self._at(added(_kind(new)), dotted, path, None, new), _binding(new, name)
                )
            return
        if isinstance(old, Source):
            if new is None and old.name != dotted and old.name.startswith(f"{module}."):
                yield Found(removed("name").at(dotted, here), dotted)
            return
        if new is not None:
            if not is_public and name in (self.old.module(module).outline.all or ()):
                message = "is no longer in `__all__`, but can still be imported"
                yield Found(self._at(Finding(message, None), dotted, here, old, new), old.path)
            yield from self._definitions(dotted, old, new, here)
        elif self._was_only_used(module, name, old):
            message = f"is no longer imported here, but is still `{old.path}`"
            yield Found(ApiChange(dotted, message, None, here), dotted)
        else:
            loaded = self.new.module(module)
            suppliers = [star for star in loaded.wildcards if not self.new.is_own(star)]
            suppliers += ["__getattr__"] * loaded.outline.serves_any
            path = self._path(self.old, old, self.new) or self.old.sources[module].path
            change = self._at(removed(_kind(old)), dotted, path, old, None)
            if path == self.old.sources[module].path:  # an alias has a line of its own
                change.line = self.old.module(module).outline.find([name])[1] or change.line
            yield Found(change, _binding(old, name), doubt=_supplied(suppliers))

    def _at(
        self, finding: Finding, name: str, path: str, old: Target | None, new: Target | None
    ) -> ApiChange:
        """Return the change, with its line at `path` and whether `old` was deprecated."""
        change = finding.at(name, path)
        tree, place = (self.old, old) if new is None else (self.new, new)
        if isinstance(place, griffe.Object) and tree.source_of(place).path == path:
            change.line = tree.details(place)[1]
            if not change.line and isinstance(place.parent, griffe.Class):  # set by a method
                change.line = tree.details(place.parent)[1]
        if isinstance(old, griffe.Object):
            owners = [old, old.parent] if isinstance(old.parent, griffe.Class) else [old]
            change.deprecated = any(
                d.deprecated for o in owners for d in self.old.details(o)[0][-1:]
            )
        return change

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
        self, name: str, old: Target, new: Target, here: str, inherited: bool = False
    ) -> Iterator[Found]:
        if not isinstance(old, griffe.Object) or not isinstance(new, griffe.Object):
            is_unread = any(isinstance(t, Opaque) and self.new.is_own(t.path) for t in (old, new))
            if old.path != new.path and not is_unread:
                finding = Finding(f"now stands for `{getattr(new, 'name', new.path)}`", None)
                yield Found(self._at(finding, name, here, old, new), _binding(new, last_name(name)))
            return
        path = self.new.source_of(new).path
        findings = list(self._findings(old, new))
        for finding in findings + self._details(old, new, is_told=bool(findings)):
            yield Found(self._at(finding, name, path, old, new), new.path, inherited)
        # A nested class may inherit from the outer one.
        if (
            isinstance(old, griffe.Class)
            and isinstance(new, griffe.Class)
            and new.path not in self._open
        ):
            self._open.add(new.path)
            try:
                yield from self._classes(name, old, new, inherited)
            finally:
                self._open.remove(new.path)

    def _details(self, old: griffe.Object, new: griffe.Object, *, is_told: bool) -> list[Finding]:
        """Return the changes to annotations, decorators and values."""
        before, after = self.old.details(old)[0], self.new.details(new)[0]
        if not (before and after) or before == after:
            return []
        found = list(compare_details(before[-1], after[-1], same_kind=_kind(old) == _kind(new)))
        if not (found or is_told) and before[:-1] != after[:-1]:
            is_added = all(own in after for own in before)
            found.append(
                Finding("its overloads or other definitions changed", False if is_added else None)
            )
        return found

    def _findings(self, old: griffe.Object, new: griffe.Object) -> Iterator[Finding]:
        was, now = _kind(old), _kind(new)
        is_called = was in ("function", "method")
        if was == now == "property":
            if "writable" in old.labels - new.labels and "cached" not in new.labels:
                yield Finding("property can no longer be set")
        elif {was, now} == {"method", "property"} or (was, now) == ("class", "function"):
            yield Finding(f"{was} is now a {now}")
        elif is_called and isinstance(old, griffe.Function) and now in ("function", "method"):
            assert isinstance(new, griffe.Function)
            yield from self._functions(old, new)
        elif was != now:
            made = isinstance(new, griffe.Class) and _constructor(self.new, new)
            if is_called and isinstance(old, griffe.Function) and made:
                yield from compare_calls(signatures(old), made[1])
            is_safe = (was, now) == ("property", "attribute") or (
                was == "attribute" and bool(new.labels & {"writable", "cached"})
            )
            message = f"{was} is now {'an' if now == 'attribute' else 'a'} {now}"
            if isinstance(new, griffe.Attribute) and new.value == SERVED:
                message = "is now served by `__getattr__`"
            yield Finding(message, False if is_safe else None)

    def _functions(self, old: griffe.Function, new: griffe.Function) -> Iterator[Finding]:
        if ("async" in old.labels) != (is_async := "async" in new.labels):
            sides = (self.old, old), (self.new, new)
            verdict = _judge_async(*(sides if is_async else sides[::-1]))
            yield Finding(f"is {'now' if is_async else 'no longer'} async", verdict)
        unbound = {"staticmethod", "classmethod"}
        if old.labels & unbound and not new.labels & unbound:
            yield Finding("now needs an instance")
        elif new.labels & unbound - old.labels:
            message = f"is now a {min(new.labels & unbound)}"
            yield Finding(message, False if old.labels & unbound else None)
        if not is_dunder(old.name) or old.name == "__call__":  # Python calls the others itself
            yield from compare_calls(signatures(old), signatures(new))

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
            short, doubt = _name_of(base), ""
            if isinstance(base, Opaque):
                had = {ancestor.path for ancestor in self.old.ancestors(old)}
                doubt = _supplied([other for other in unknown if other not in had])
            finding = Finding(f"base class `{short}` was removed", True, "base-removed", base=short)
            yield Found(self._at(finding, name, path, old, new), new.path, inherited, doubt)

        before, after = _constructor(self.old, old), _constructor(self.new, new)
        if before and after:
            owner = after[0] if before[0].name == after[0].name else new
            findings = list(compare_calls(before[1], after[1]))
            methods = [cls.members.get("__init__") for cls in (before[0], after[0])]
            if isinstance(methods[0], griffe.Function) and isinstance(methods[1], griffe.Function):
                details = self._details(methods[0], methods[1], is_told=bool(findings))
                findings += details
            place = owner.members.get("__init__")
            place = place if isinstance(place, griffe.Function) else owner
            for finding in findings:
                change = self._at(finding, name, self.new.source_of(owner).path, old, place)
                yield Found(change, owner.path, inherited or owner is not new)

        was, now = self.old.attributes(old), self.new.attributes(new)
        went = {a.path for b in lost if isinstance(b, griffe.Class) for a in self.old.ancestors(b)}
        stayed = {new.name, *map(_name_of, self.old.ancestors(old))}
        for key, member in (now | was).items():
            if not _is_public_member(member) or member.parent is None:
                continue
            dotted, borrowed = f"{name}.{key}", inherited or member.parent not in (old, new)
            if key in was and key in now:
                borrowed = inherited or now[key].parent is not new
                yield from self._definitions(dotted, member, now[key], path, borrowed)
            elif any(hasattr(cls, key) for cls in standard) or (unknown and _overrides(member)):
                continue
            elif key in was and member.parent.path not in went:
                hook = ["__getattr__"] if "__getattr__" in now else []
                change = self._at(
                    removed(_kind(member)), dotted, self.old.source_of(member).path, member, None
                )
                yield Found(change, member.path, borrowed, _supplied(unknown + hook))
            elif key in now and member.parent.name in stayed:
                abstract = "abstractmethod" in member.labels
                finding = added("abstract " * abstract + _kind(member), breaking=abstract)
                change = self._at(finding, dotted, self.new.source_of(member).path, None, member)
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


def _judge_async(
    plain: tuple[Tree, griffe.Function], coroutine: tuple[Tree, griffe.Function]
) -> bool | None:
    """Return whether callers can tell a plain function from the `async def` in its place."""
    outline, other = (tree.module(own.module.path).outline for tree, own in (plain, coroutine))
    details, line = plain[0].details(plain[1])
    result = last_name(details[-1].annotations.get(RESULT, "").partition("[")[0]) if details else ""
    if result in ("AsyncIterator", "AsyncGenerator"):
        return False if other.is_async_generator(coroutine[0].details(coroutine[1])[1]) else None
    return None if outline.may_return_awaitable(line) else True


def _binding(target: Target, name: str) -> str:
    """Return what a name and its re-exports have in common, but not an alias of another name."""
    return target.path if last_name(target.path) == name else f"{target.path}.{name}"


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


def _supplied(suppliers: list[str]) -> str:
    return f"`{suppliers[0]}` may supply it" if suppliers else ""
