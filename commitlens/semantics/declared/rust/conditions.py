"""The `cfg` conditions under which Rust items exist."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product

from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.declared.rust.tokens import split

#: Options that are off when a user builds the crate.
_OFF = ("test", "doc", "doctest", "docsrs")
_MOST_OPTIONS = 10
_LONGEST = 1000


def condition(attributes: Iterable[str], given: Collection[str] = ()) -> str:
    """Return what the `cfg` among `attributes` ask for, apart from those that are `given`."""
    tests = {mark[4:-1] for mark in attributes if mark.startswith("cfg(") and mark not in given}
    return _combined("all", {test for test in tests if not implies("", test)})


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
                found[at] = replace(found[at], condition="" if implies("", either) else either)
                break
        else:
            alike.append(len(found))
            found.append(own)
    return found


@lru_cache(maxsize=1000)
def implies(old: str, new: str) -> bool:
    """Whether every build that meets `old` is known to meet `new`."""
    if len(old) + len(new) > _LONGEST:
        return False
    options = sorted((_options(old) | _options(new)).difference(_OFF))
    return len(options) <= _MOST_OPTIONS and all(
        _holds(new, on) or not _holds(old, on)
        for values in product((False, True), repeat=len(options))
        for on in [{option for option, value in zip(options, values, strict=True) if value}]
    )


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


def _holds(test: str, on: set[str]) -> bool:
    operator, operands = _parts(test)
    values = (_holds(each, on) for each in operands)
    if not operator:
        return test in on
    return all(values) if operator == "all" else any(values) == (operator == "any")
