"""What one side of a manifest or lock file lists, and the order of its versions."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from commitlens.regex import lazy_regex

#: The version of a requirement that names none.
ANY = "*"

_DEVELOPMENT = {
    "dev", "devel", "develop", "development", "test", "tests", "testing", "doc", "docs",
    "documentation", "lint", "linting", "style", "typing", "mypy", "coverage", "ci", "build",
    "release", "bench", "benchmark", "benchmarks", "example", "examples",
}  # fmt: skip


@dataclass(slots=True)
class Entry:
    """One package, at one version or range."""

    name: str
    version: str
    direct: bool | None = True
    development: bool | None = False
    #: The group or workspace member that asks for it. Entries of one scope are paired first.
    scope: str | None = None
    #: When it was committed, for versions that are commit ids.
    time: int | None = None
    #: What else is asked of it: extras, features or another source.
    options: object = None

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.version, str)):
            raise ValueError("a package's name or version is not a string")


@dataclass(slots=True)
class Listing:
    entries: list[Entry] = field(default_factory=list)
    #: The package that a manifest declares.
    name: str | None = None
    #: Packages that are the project's own, or whose version another file gives.
    local: set[str] = field(default_factory=set)
    #: The folders of a workspace's packages, relative to the file. A manifest's may hold `*`.
    members: list[str] = field(default_factory=list)
    #: For each package that a Cargo.toml uses, whether each use is for development.
    uses: dict[str, list[bool]] = field(default_factory=dict)
    #: Whether a tool wrote the exact versions that it chose.
    resolved: bool = False
    #: Lines that should name a package, but could not be read.
    unread: list[str] = field(default_factory=list)
    #: Everything else that a manifest says.
    rest: object = None


#: Finds the manifest of a workspace's package by name; for None, the one beside the file.
FindManifest = Callable[[str | None], Listing | None]


def for_development(label: str) -> bool:
    """Whether a word of this extra's or file's name says that only developers need it."""
    return not _DEVELOPMENT.isdisjoint(re.split(r"[-_. /]", label.lower()))


def any_of(flags: Iterable[bool | None]) -> bool | None:
    """Return True if a flag is true, else None if one is unknown, else False."""
    found = set(flags)
    return True if True in found else None if None in found else False


def all_of(flags: Iterable[bool | None]) -> bool | None:
    """Return False if a flag is false, else None if one is unknown or there are none, else True."""
    found = set(flags)
    return False if False in found else True if found == {True} else None


def python_name(name: str) -> str:
    """The form in which two spellings of a Python package's name are equal (PEP 503)."""
    return re.sub(r"[-_.]+", "-", name).lower()


#: Gives a value to sort a version by, or None if the text is no version.
Order = Callable[[str], Any]

_SEMVER = lazy_regex(r"v?(\d{1,20}(?:\.\d{1,20})*+)(?:\.[xX*])*+(?:-([\w.-]++))?(?:\+[\w.-]++)?")
_BOUND = lazy_regex(r"(?:([<>=!~^]{1,3}) *+)?([^ ,|<>=!~^][^ ,|]*+)")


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
