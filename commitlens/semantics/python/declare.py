"""Describe Python's functions, classes and variables as declarations for the shared comparison."""

import abc
import builtins
import collections.abc
import enum
from collections.abc import Iterator
from dataclasses import replace

import griffe

from commitlens.semantics.declared.declarations import ALIAS, Declaration
from commitlens.semantics.declared.named import Signature
from commitlens.semantics.python.outline import (
    OVERRIDE,
    RESULT,
    SERVED,
    VALUE,
    Details,
    is_dunder,
    is_private,
)
from commitlens.semantics.python.rules import READ_ONLY, Definition
from commitlens.semantics.python.signatures import (
    decorators,
    is_record,
    last_name,
    record_signature,
    signatures,
)
from commitlens.semantics.python.tree import Opaque, Target, Tree, is_incidental

CONSTRUCTOR = "__init__"
_OPEN = frozenset(["open to subclasses"])
# Bases that say how a class is made, and give callers nothing.
_MARKERS = {"object", "Generic", "Protocol", "ABC", "NamedTuple", "TypedDict"}
# The standard library's classes whose members and bases we can ask Python for.
_STANDARD = {
    "": builtins, "abc": abc, "enum": enum, "collections": collections,
    "collections.abc": collections.abc, "typing": collections.abc,
}  # fmt: skip
# Special methods without which every use of an object still runs, if perhaps otherwise.
_HOOKS = {
    *dir(object),
    "__post_init__",
    "__attrs_post_init__",
    "__del__",
    "__getattr__",
    "__setstate__",
}
# A function with one of these decorators is called by a framework, and not with its parameters.
_NOT_CALLED = {"command", "group", "fixture", "receiver"}
#: Decorators that show in another field, or that leave every call as it was.
_KNOWN_DECORATORS = {
    "property", "cached_property", "staticmethod", "classmethod", "setter", "deleter", "overload",
    "override", "no_type_check", "wraps", "abstractmethod", "final",
}  # fmt: skip


class Declarer:
    """Declares the definitions of one version.

    A member that the `other` version lacks may still come from a base that cannot be read, so each
    is declared with a look at that version.
    """

    def __init__(self, tree: Tree, other: Tree, *, is_old: bool) -> None:
        self._tree, self._other, self._is_old = tree, other, is_old
        self._bases: dict[str, Declaration] = {}
        self._open: set[str] = set()

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        """Return a base class, without members. Each class has its inherited ones already."""
        return self._bases.get(name)

    def declare(self, own: Target, counterpart: Target | None, here: str) -> list[Declaration]:
        """Return the declaration of `own`, or one for each overload."""
        if not isinstance(own, griffe.Object):
            return [Declaration("", ALIAS if counterpart else "name", here, type=own.path)]
        found = self._definition(own, _kind(own))
        if isinstance(own, griffe.Class) and isinstance(counterpart, griffe.Class):
            found.is_exhaustive, found.bases = True, self._bases_of(own)
            if own.path not in self._open:  # a nested class may inherit from the outer one
                self._open.add(own.path)
                try:
                    found.members = [*self._constructors(own), *self._members(own, counterpart)]
                finally:
                    self._open.remove(own.path)
        if isinstance(own, griffe.Function) and found.kind.endswith(("function", "method")):
            return _overloads(found, signatures(own))
        return [found]

    def _definition(self, own: griffe.Object, kind: str) -> Definition:
        details, line = self._tree.details(own)
        if not line and isinstance(own.parent, griffe.Class):  # set by a method
            line = self._tree.details(own.parent)[1]
        last = details[-1] if details else Details(0)
        marks = {last_name(text): text for text in last.decorators}
        others = (
            t
            for n, t in marks.items()
            if n not in _KNOWN_DECORATORS and "deprecat" not in n.lower()
        )
        return Definition(
            own.name, kind, self._tree.source_of(own).path, line or 0,
            type=last.annotations.get(RESULT) or last.annotations.get(VALUE, ""),
            value=last.value if VALUE in last.annotations else None,
            assurances=frozenset() if "final" in marks else _OPEN,
            rest=" ".join(f"@{text}" for text in others), required="abstractmethod" in marks,
            deprecated=last.deprecated, is_async="async" in own.labels, details=details,
        )  # fmt: skip

    def _constructors(self, cls: griffe.Class) -> list[Declaration]:
        """Return the ways to call a class. What a base outside or a decorator makes is unknown."""
        ancestors = [a for a in self._tree.ancestors(cls) if last_name(a.path) not in _MARKERS]
        owner, method = cls, None
        ways: list[Signature] = [[]]
        for index, ancestor in enumerate(ancestors):
            if isinstance(ancestor, Opaque):
                ways = []
                break
            owner, method = (
                ancestor,
                ancestor.members.get(CONSTRUCTOR) or ancestor.members.get("__new__"),
            )
            if method:
                ways = signatures(method) if isinstance(method, griffe.Function) else []
            elif is_record(owner):
                ways = [
                    record_signature([a for a in ancestors[index:] if isinstance(a, griffe.Class)])
                ]
            elif owner.decorators or "metaclass" in owner.keywords:
                ways = []
            else:
                continue
            break
        own = self._definition(
            method if isinstance(method, griffe.Function) else owner, "constructor"
        )
        own.name, own.type, own.is_inherited = CONSTRUCTOR, "", owner is not cls
        own.deprecated = False  # the class's declaration tells that
        if not isinstance(method, griffe.Function):
            own.details, own.rest, own.assurances = (), "", _OPEN
        return _overloads(own, ways) or [replace(own, kind="constructor that cannot be read")]

    def _members(self, cls: griffe.Class, counterpart: griffe.Class) -> Iterator[Declaration]:
        """Yield the public members, with inherited ones, except those that are told with a base."""
        theirs, ancestors = self._other.attributes(counterpart), self._other.ancestors(counterpart)
        outside = [
            a for a in ancestors if isinstance(a, Opaque) and last_name(a.path) not in _MARKERS
        ]
        standard = list(filter(None, map(_standard, outside)))
        unknown = [base.path for base in outside if not _standard(base)]
        names = {last_name(ancestor.path) for ancestor in ancestors}
        for key, member in self._tree.attributes(cls).items():
            other, owner = theirs.get(key), member.parent
            if not isinstance(owner, griffe.Class) or self.is_same(member, other):
                continue
            is_hook = key in _HOOKS
            if is_hook and other is None and not self._is_old:
                continue
            if not (_is_public_member(member) or (other and _is_public_member(other))):
                continue
            doubt = None
            if other is None:
                is_with_base = (
                    owner is not cls and owner.name not in names and self._is_public(owner)
                )
                overrides = isinstance(member, griffe.Function) and OVERRIDE in decorators(member)
                if (
                    is_with_base
                    or (unknown and overrides)
                    or any(hasattr(c, key) for c in standard)
                ):
                    continue
                doubt = supplied(unknown + ["__getattr__"] * ("__getattr__" in theirs))
                doubt = "Python does without it" if is_hook else doubt
            for found in self.declare(member, other, ""):
                found.is_inherited = owner is not cls
                found.doubt = doubt if self._is_old and other is None else found.doubt
                yield found

    def is_same(self, own: Target, other: Target | None) -> bool:
        """Whether a definition is written the same in both versions, as most are."""
        if isinstance(own, griffe.Function) and isinstance(other, griffe.Function):
            is_alike = own is other or signatures(own) == signatures(other)
        elif isinstance(own, griffe.Attribute) and isinstance(other, griffe.Attribute):
            is_alike = str(own.value) == str(other.value)
        else:
            return False
        return (
            is_alike
            and own.labels == other.labels
            and self._tree.details(own)[0] == self._other.details(other)[0]
        )

    def _bases_of(self, cls: griffe.Class | type) -> list[str]:
        """Return the names of a class's bases, and keep their declarations for `resolve`."""
        names = []
        for each in cls.__bases__ if isinstance(cls, type) else self._tree.bases(cls):
            base = (_standard(each) or each) if isinstance(each, Opaque) else each
            path = f"{base.__module__}.{base.__name__}" if isinstance(base, type) else base.path
            name, key = last_name(path), f"class {path}"
            if name in _MARKERS:
                continue
            if isinstance(base, Opaque) and not ("(" in path or is_private(name)):
                names.append(name)
                continue
            names.append(key)
            if key not in self._bases:
                own = self._bases[key] = Declaration(
                    name, "class", "", is_public=isinstance(base, type)
                )
                if isinstance(base, griffe.Class):
                    later = (
                        self._other.lookup(base.module.path, base.name) if self._is_old else base
                    )
                    # It may go on under a new name, or be made by a call.
                    own.name = later.name if isinstance(later, griffe.Class) else name
                    own.is_public = self._is_public(base) and not isinstance(
                        later, griffe.Attribute
                    )
                own.bases = [] if isinstance(base, Opaque) else self._bases_of(base)
        return names

    def _is_public(self, cls: griffe.Class) -> bool:
        """Whether the class's module, or a package above it, offers the class to users."""
        parts = cls.module.path.split(".")
        modules = (".".join(parts[:end]) for end in range(len(parts), 0, -1))
        return any(not is_private(m) and cls.name in self._tree.public_names(m) for m in modules)


def _overloads(own: Definition, ways: list[Signature]) -> list[Declaration]:
    """Return a function's declaration for each way to call it, with its annotations."""
    types = own.details[-1].annotations if own.details and not ways[1:] else {}
    ways = [[p._replace(type=types.get(p.name.lstrip("*"), "")) for p in way] for way in ways]
    if is_dunder(own.name) and own.name not in (CONSTRUCTOR, "__call__"):
        own.doubt = "Python itself makes the calls"
        ways = [
            [p._replace(passing="place") if p.passing == "either" else p for p in way]
            for way in ways
        ]
    return [replace(own, parameters=way) for way in ways]


def _kind(own: griffe.Object) -> str:
    if isinstance(own, griffe.Class):
        return "class"
    names = decorators(own) if isinstance(own, griffe.Function) else set()
    is_property = any(name.lower().endswith(("property", "setter", "attribute")) for name in names)
    if is_property or "property" in own.labels:
        return "property" if own.labels & {"writable", "cached"} else READ_ONLY
    if names & _NOT_CALLED:
        return "name"
    if isinstance(own, griffe.Attribute) and str(own.value) == SERVED:
        return "name that `__getattr__` serves"
    if not isinstance(own.parent, griffe.Class):
        return "function" if isinstance(own, griffe.Function) else "variable"
    if not isinstance(own, griffe.Function):
        return "attribute"
    return next(
        (f"{w} method" for w in ("static", "class") if f"{w}method" in own.labels), "method"
    )


def _is_public_member(member: griffe.Object) -> bool:
    name = member.name
    if is_dunder(name):
        return isinstance(member, griffe.Function) and name not in (CONSTRUCTOR, "__new__")
    return not is_private(name) and not is_incidental(member)


def _standard(base: Opaque) -> type | None:
    module, _, name = base.path.rpartition(".")
    found = getattr(_STANDARD.get(module), name, None)
    return found if isinstance(found, type) else None


def supplied(suppliers: list[str]) -> str | None:
    """Return the doubt that any of `suppliers` casts on a removal."""
    return f"`{suppliers[0]}` may supply it" if suppliers else None
