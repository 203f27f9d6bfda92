"""Order versions and ranges, and pair a package's old versions with its new ones."""

import re
from collections.abc import Callable, Iterable
from typing import Any

#: Gives a value to sort a version by, or None if the text is no version.
Order = Callable[[str], Any]

_SEMVER = re.compile(r"v?(\d{1,20}(?:\.\d{1,20})*+)(?:\.[xX*])*+(?:-([\w.-]++))?(?:\+[\w.-]++)?")
_BOUND = re.compile(r"(?:([<>=!~^]{1,3}) *+)?([^ ,|<>=!~^][^ ,|]*+)")


def semver_order(text: str) -> Any:
    """Return a key to sort versions by.

    Precedence by Semantic Versioning, which also orders Go's pseudo-versions by date.
    """
    if not (match := _SEMVER.fullmatch(text)):
        return None
    release = [int(number) for number in match[1].split(".")]
    words = match[2].split(".") if match[2] else []
    early = [(0, len(word), word) if word.isdigit() else (1, 0, word) for word in words]
    return release + [0] * (3 - len(release)), not early, early


def python_order(text: str) -> Any:
    from packaging.version import Version

    try:
        return Version(text.removesuffix(".*"))
    except ValueError:
        return None


def _bounds(text: str, order: Order) -> tuple[Any, Any]:
    """The highest of the lower bounds that a version or range names, and of its upper bounds."""
    lower: list[Any] = []
    upper: list[Any] = []
    for operator, version in _BOUND.findall(text.replace(" - ", " <=")):
        if operator != "!=" and (value := order(version)) is not None:
            (upper if operator.startswith("<") else lower).append(value)
    return max(lower, default=None), max(upper, default=None)


def rises(old: str, new: str, order: Order) -> bool | None:
    """Whether `new` is the later; None if neither is. Ranges go by lower, then by upper bound."""
    for before, after in zip(_bounds(old, order), _bounds(new, order), strict=True):
        if before is not None and after is not None and before != after:
            return bool(after > before)
    return None


def pair_versions(old: Iterable[str], new: Iterable[str]) -> list[tuple[str, str]]:
    """Pair the versions that left with those that came, highest first.

    Those of one minor release are paired first, then those of one major release, then the rest.
    """
    before, after = set(old), set(new)
    left, came = before - after, after - before
    pairs = []
    for depth in (2, 1, 0):
        waiting: dict[tuple[int, ...], list[str]] = {}
        for version in sorted(came, key=_numbers):
            waiting.setdefault(_numbers(version)[0][:depth], []).append(version)
        for version in sorted(left, key=_numbers, reverse=True):
            if series := waiting.get(_numbers(version)[0][:depth]):
                pairs.append((version, series.pop()))
                left.remove(version)
                came.remove(pairs[-1][1])
    return pairs


def _numbers(version: str) -> tuple[tuple[int, ...], str]:
    return tuple(map(int, re.findall(r"\d{1,20}", version))), version
