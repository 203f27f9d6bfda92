"""Describe Python's functions, classes and variables as declarations for the shared comparison."""

from collections.abc import Iterator
from dataclasses import replace

import griffe

from commitlens.semantics.declared.declarations import ALIAS, Declaration
from commitlens.semantics.declared.named import Signature
from commitlens.semantics.python.classes import (
    constructor_of,
    implements,
    marker,
    requirement,
    standard_class,
)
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
    KNOWN_DECORATORS,
    decorators,
    is_harmless,
    last_name,
    signatures,
)
from commitlens.semantics.python.tree import Opaque, Target, Tree, is_incidental

CONSTRUCTOR = "__init__"
_OPEN = frozenset(["open to subclasses"])
# Special methods without which every use of an object still runs, if perhaps otherwise.
_HOOKS = {
    *dir(object), "__post_init__", "__attrs_post_init__", "__del__", "__getattr__", "__setstate__",
    "__unicode__", "__nonzero__", "__cmp__", "__div__",
} - {"__lt__", "__le__", "__gt__", "__ge__"}  # fmt: skip
# A function with one of these decorators is called by a framework, and not with its parameters.
_NOT_CALLED = {"command", "group", "fixture", "receiver"}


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
        if isinstance(own, griffe.Class) and isinstance(counterpart, griffe.Function):
            return [replace(found, parameters=way.parameters) for way in self._constructors(own)]
        if isinstance(own, griffe.Function) and found.kind.endswith(("function", "method")):
            if self._is_old and isinstance(counterpart, griffe.Function):
                added = decorators(counterpart) - decorators(own) - KNOWN_DECORATORS
                found.doubt = f"`@{min(added)}` may accept old calls" if added else None
            return _overloads(found, signatures(own))
        return [found]

    def _definition(self, own: griffe.Object, kind: str) -> Definition:
        details, line = self._tree.details(own)
        if not line and isinstance(own.parent, griffe.Class):  # set by a method
            line = self._tree.details(own.parent)[1]
        last = details[-1] if details else Details(0)
        marks = {last_name(text): text for text in last.decorators}
        rest = [f"@{text}" for name, text in marks.items() if not is_harmless(name)]
        assurances = frozenset() if "final" in marks else _OPEN
        if isinstance(own, griffe.Class):
            rest += (
                f"{key}={value}"
                for key, value in own.keywords.items()
                if last_name(value) != "ABCMeta"
            )
            assurances |= {"generic"} if "Generic" in map(last_name, own.bases) else set()
        return Definition(
            own.name, kind, self._tree.source_of(own).path, line or 0,
            type=last.annotations.get(RESULT) or last.annotations.get(VALUE, ""),
            value=last.value if VALUE in last.annotations else None,
            assurances=assurances, rest=" ".join(rest), deprecated=last.deprecated,
            is_async="async" in own.labels, details=last if details else None, others=details[:-1],
        )  # fmt: skip

    def _constructors(self, cls: griffe.Class) -> list[Declaration]:
        """Return a declaration for each way to call a class."""
        source, ways = constructor_of(self._tree, cls)
        own = self._definition(source, "constructor")
        own.name, own.type, own.is_inherited = (
            CONSTRUCTOR,
            "",
            source is not cls and source.parent is not cls,
        )
        own.deprecated = False  # the class's declaration tells that
        if isinstance(source, griffe.Class):
            own.details, own.others, own.rest, own.assurances = None, (), "", _OPEN
        return _overloads(own, ways) or [replace(own, kind="inherited or generated constructor")]

    def _members(self, cls: griffe.Class, counterpart: griffe.Class) -> Iterator[Declaration]:
        """Yield the public members, with inherited ones, except those that are told with a base."""
        theirs, ancestors = self._other.attributes(counterpart), self._other.ancestors(counterpart)
        outside = [a for a in ancestors if isinstance(a, Opaque) and not marker(a.path)]
        standard = list(filter(None, map(standard_class, outside)))
        unknown = [base.path for base in outside if not standard_class(base)]
        names = {last_name(ancestor.path) for ancestor in ancestors}
        for key, member in self._tree.attributes(cls).items():
            other, owner = theirs.get(key), member.parent
            if not isinstance(owner, griffe.Class) or self.is_same(member, other):
                continue
            is_hook, required = key in _HOOKS, requirement(self._tree, cls, member)
            if is_hook and other is None and not (self._is_old or required):
                continue
            if not (_is_public_member(member) or (other and _is_public_member(other))):
                continue
            doubt = None
            if other is None:
                is_with_base = (
                    owner is not cls and owner.name not in names and self._offering(owner)
                )
                overrides = isinstance(member, griffe.Function) and OVERRIDE in decorators(member)
                is_supplied = (unknown and overrides) or any(implements(c, key) for c in standard)
                if (is_with_base or is_supplied) and (self._is_old or not required):
                    continue
                doubt = supplied(unknown + ["__getattr__"] * ("__getattr__" in theirs))
                doubt = "Python does without it" if is_hook else doubt
            for found in self.declare(member, other, ""):
                found.is_inherited, found.required = owner is not cls, required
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
            base = (standard_class(each) or each) if isinstance(each, Opaque) else each
            path = f"{base.__module__}.{base.__name__}" if isinstance(base, type) else base.path
            name, key = last_name(path), f"class {path}"
            if marker(path):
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
                    later = self._later(base) if self._is_old else base
                    # It may go on under a new name, or be made by a call.
                    own.name = later.name if isinstance(later, griffe.Class) else name
                    own.is_public = bool(self._offering(base)) and not isinstance(
                        later, griffe.Attribute
                    )
                own.bases = [] if isinstance(base, Opaque) else self._bases_of(base)
        return names

    def _offering(self, cls: griffe.Class) -> list[str]:
        """Return those of the class's module and the packages above it that offer it to users."""
        parts = cls.module.path.split(".")
        modules = (".".join(parts[:end]) for end in range(len(parts), 0, -1))
        return [m for m in modules if not is_private(m) and cls.name in self._tree.public_names(m)]

    def _later(self, cls: griffe.Class) -> Target | None:
        """Return what the name of an old class stands for in the other version."""
        modules = [cls.module.path, *self._offering(cls)]
        return next(filter(None, (self._other.lookup(m, cls.name) for m in modules)), None)


def _overloads(own: Definition, ways: list[Signature]) -> list[Declaration]:
    """Return a function's declaration for each way to call it, with its annotations."""
    if not own.details:
        return [replace(own, parameters=way) for way in ways]
    is_special = is_dunder(own.name) and own.name not in (CONSTRUCTOR, "__call__")
    if is_special or ways[1:]:
        own.others = [*own.others, own.details]
    if is_special:  # Python makes the calls, so any list of parameters may do
        return [replace(own, parameters=[])]
    types = {} if ways[1:] else own.details.annotations
    ways = [[p._replace(type=types.get(p.name.lstrip("*"), "")) for p in way] for way in ways]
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
        is_method = isinstance(member, griffe.Function) or is_dunder(
            str(getattr(member, "value", ""))
        )
        return is_method and name not in (CONSTRUCTOR, "__new__")
    return not is_private(name) and not is_incidental(member)


def supplied(suppliers: list[str]) -> str | None:
    """Return the doubt that any of `suppliers` casts on a removal."""
    return f"`{suppliers[0]}` may supply it" if suppliers else None
