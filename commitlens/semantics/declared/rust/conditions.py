"""The `cfg` conditions under which Rust items exist."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from commitlens.semantics.declared.declarations import Declaration, Verdict
from commitlens.semantics.declared.rust.manifest import UNSTABLE
from commitlens.semantics.declared.rust.tokens import split

#: Options that are off when a user builds the crate.
_OFF = ("test", "doc", "doctest", "docsrs")
_MOST_OPTIONS = 10
_LONGEST = 1000
#: For each feature that users can ask for, the options that it turns on. "" asks for none.
Features = dict[str, frozenset[str]]


class Condition(str):
    """A declaration's own condition, which messages show, with what is needed to judge it."""

    #: With the conditions of its modules and its owner.
    whole: str
    #: The condition under which it or another declaration of its name exists.
    either: str
    features: Features


def condition(attributes: Iterable[str], given: Collection[str] = ()) -> str:
    """Return what the `cfg` among `attributes` ask for, apart from those that are `given`."""
    tests = {mark[4:-1] for mark in attributes if mark.startswith("cfg(") and mark not in given}
    return _combined("all", {test for test in tests if not _is_always(test)})


def merged(declarations: list[Declaration]) -> list[Declaration]:
    """Return `declarations`, with those that differ only in their conditions as one."""
    found: list[Declaration] = []
    places: dict[object, list[int]] = {}
    for own in declarations:
        alike = places.setdefault((own.name, *(each.type for each in own.parameters or ())), [])
        for at in alike:
            if replace(own, condition=found[at].condition, path=found[at].path) == found[at]:
                either = _combined(
                    "any", {own.condition or "all()", found[at].condition or "all()"}
                )
                found[at] = replace(found[at], condition="" if _is_always(either) else either)
                break
        else:
            alike.append(len(found))
            found.append(own)
    return found


def placed(declarations: list[Declaration], outer: str, features: Features) -> list[Declaration]:
    """Return `declarations`, which exist if `outer` holds, and their members with a `Condition`."""
    alike: dict[object, set[str]] = {}
    keys = [(o.name, *(o.parameters or ()) * o.name.startswith("impl(")) for o in declarations]
    for key, own in zip(keys, declarations, strict=True):
        alike.setdefault(key, set()).add(own.condition or "all()")
    found = []
    for key, own in zip(keys, declarations, strict=True):
        test = Condition(own.condition)
        test.whole, test.features = _combined("all", {outer, own.condition} - {""}), features
        test.either = _combined("all", {outer, _combined("any", alike[key])} - {""})
        members = own.members and placed(own.members, test.whole, features)
        found.append(replace(own, condition=test, members=members))
    return found


def judge_conditions(old: str, new: str) -> Verdict:
    """Whether a choice among the features that both versions have loses the declaration.

    It is certain only for at most one feature besides the default: not every mixture builds.
    """
    if not (isinstance(old, Condition) and isinstance(new, Condition)):
        return None
    if len(old.whole) + len(new.either) > _LONGEST:
        return None
    had, has = old.features, new.features
    both = had.keys() & has.keys()
    named = {f'feature="{name}"' for name in had | has}
    options = _options(old.whole) | _options(new.either)
    choices = [(had[name] & options, has[name] & options) for name in both]
    if _keeps(old.whole, new.whole, choices, options - named):
        return False
    # Code that uses `std` is put behind that feature because it did not build without it.
    off = named - {f'feature="{name}"' for name in ("std", "alloc") if name in had}
    for name in (name for name in both if not re.match(UNSTABLE, name) and name[:1] != "_"):
        for base in both & {"", "default"}:
            was = _holds(old.whole, had[name] | had[base], off)
            if was and _holds(new.either, has[name] | has[base], off) is False:
                return True
    return None


def _keeps(
    old: str, new: str, choices: list[tuple[frozenset[str], frozenset[str]]], free: set[str]
) -> bool:
    """Whether every build that meets `old` is known to meet `new`.

    A build takes any of the `free` options, and any `choices`: what a feature gives each version.
    """
    distinct = {*choices, *((frozenset({each}),) * 2 for each in free.difference(_OFF))}
    if len(distinct) > _MOST_OPTIONS:
        return False
    builds = {(frozenset[str](), frozenset[str]())}
    for before, after in distinct:
        builds |= {(was | before, now | after) for was, now in builds}
    return all(_holds(new, now) or not _holds(old, was) for was, now in builds)


@lru_cache(maxsize=1000)
def _is_always(test: str) -> bool:
    return len(test) <= _LONGEST and _keeps("", test, [], _options(test))


def _combined(operator: str, tests: set[str]) -> str:
    return f"{operator}({','.join(sorted(tests))})" if len(tests) > 1 else "".join(tests)


@lru_cache(maxsize=1000)
def _parts(test: str) -> tuple[str, list[str]]:
    """Return an operator and its operands, or "" for an option."""
    operator, _, rest = (test or "all()").partition("(")
    return (operator, split(rest[:-1])) if operator in ("all", "any", "not") else ("", [])


def _options(test: str) -> set[str]:
    operator, operands = _parts(test)
    return {option for each in operands for option in _options(each)} if operator else {test}


def _holds(test: str, on: Collection[str], off: Collection[str] | None = None) -> bool | None:
    """Whether `test` holds. With `off`, an option in neither is unknown, and may make it None."""
    operator, operands = _parts(test)
    if not operator:
        return test in on or (False if off is None or test in off or test in _OFF else None)
    values = {_holds(each, on, off) for each in operands}
    if (operator != "all") in values:
        return operator == "any"
    return None if None in values else operator != "any"
