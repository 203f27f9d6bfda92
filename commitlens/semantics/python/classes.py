"""What Python makes of a class: its constructor, standard bases and required members."""

import abc
import builtins
import collections.abc
import enum
import typing

import griffe

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Verdict
from commitlens.semantics.declared.named import Signature
from commitlens.semantics.python.signatures import (
    ABSTRACT,
    decorators,
    is_harmless,
    is_record,
    last_name,
    record_signature,
    signatures,
)
from commitlens.semantics.python.tree import Opaque, Tree

# Bases that say how a class is made, and give callers nothing.
_MARKERS = {"object", "Generic", "Protocol", "ABC", "NamedTuple", "TypedDict"}
# The standard library's classes whose members and bases we can ask Python for.
_STANDARD = {
    "": builtins, "abc": abc, "enum": enum, "collections": collections,
    "collections.abc": collections.abc, "typing": typing,
}  # fmt: skip
# The bases and metaclasses with which Python refuses a class that lacks an abstract method.
_ENFORCES = lazy_regex(r"\bABC(?:Meta)?\b|^(?:collections\.abc|typing\w*)\.(?!Generic)")


def marker(path: str) -> str | None:
    """Return the name of a base that is one of `_MARKERS`, which `asyncio.Protocol` is not."""
    module, _, name = path.rpartition(".")
    is_standard = module in ("", "builtins", "abc", "typing", "typing_extensions")
    return name if is_standard and name in _MARKERS else None


def standard_class(base: Opaque) -> type | None:
    module, _, name = base.path.rpartition(".")
    found = getattr(_STANDARD.get(module), name, None)
    found = typing.get_origin(found) or found
    return found if isinstance(found, type) else None


def implements(standard: type, name: str) -> bool:
    """Whether a standard class gives its subclasses a member."""
    return name in dir(standard) and name not in getattr(standard, "__abstractmethods__", ())


def constructor_of(tree: Tree, cls: griffe.Class) -> tuple[griffe.Object, list[Signature]]:
    """Return the method or class that decides how `cls` is called, and the ways to call it.

    There are none where a base outside, a decorator or a metaclass decides that.
    """
    ancestors, owner = [each for each in tree.ancestors(cls) if not marker(each.path)], cls
    if any(each.path.startswith("enum.") for each in ancestors):
        return cls, []  # users do not call its `__init__`
    for index, ancestor in enumerate(ancestors):
        if isinstance(ancestor, Opaque):
            return owner, []
        owner = ancestor
        method = owner.members.get("__init__") or owner.members.get("__new__")
        if isinstance(method, griffe.Function):
            return method, signatures(method)
        if not method and is_record(owner):
            classes = [each for each in ancestors[index:] if isinstance(each, griffe.Class)]
            return owner, [record_signature(classes)]
        is_plain = all(map(is_harmless, decorators(owner) - {"total_ordering"}))
        if (
            method
            or not is_plain
            or last_name(owner.keywords.get("metaclass", "ABCMeta")) != "ABCMeta"
        ):
            return owner, []
    return owner, [[]]


def requirement(tree: Tree, cls: griffe.Class, member: griffe.Object) -> Verdict:
    """Return the verdict on adding a member, for those who subclass or build a class."""
    if isinstance(member, griffe.Function) and not decorators(member).isdisjoint(ABSTRACT):
        makers = (
            each.keywords.get("metaclass") if isinstance(each, griffe.Class) else each.path
            for each in tree.ancestors(cls)
        )
        return any(_ENFORCES.search(str(maker)) for maker in makers) or None
    if not isinstance(owner := member.parent, griffe.Class):
        return False
    # Only type checkers hold users to these, or only those who unpack the tuple.
    bases = {marker(base.path) for base in tree.bases(owner)}
    is_field = isinstance(member, griffe.Attribute) and str(member.annotation) == "object"
    is_total = "TypedDict" in bases and str(owner.keywords.get("total")) != "False"
    is_demanded = "Protocol" in bases or (is_field and (is_total or "NamedTuple" in bases))
    return None if is_demanded else False
