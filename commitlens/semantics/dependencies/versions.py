"""Spell, order and pair the versions of a package."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from commitlens.regex import lazy_regex


def python_name(name: str) -> str:
    """Return the form in which two spellings of a Python package's name are equal (PEP 503)."""
    return re.sub(r"[-_.]+", "-", name).lower()


#: Gives a value to sort a version by, or None if the text is no version.
Order = Callable[[str], Any]

_SEMVER = lazy_regex(r"v?(\d{1,20}(?:\.\d{1,20})*+)(?:\.[xX*])*+(?:-([\w.-]++))?(?:\+[\w.-]++)?")
_HEX = lazy_regex(r"[0-9a-fA-F]{7,64}")
_TAG = lazy_regex(
    r"(?:[a-z]++[-_/])*+[vr]?(\d{1,20}(?:[._]\d{1,20})*+)((?:[-._+]|(?:a|b|rc|alpha|beta)\d).*|)"
)
_STAGES = {
    "dev": -6, "alpha": -5, "a": -5, "beta": -4, "b": -4, "milestone": -3, "m": -3, "rc": -2,
    "cr": -2, "pre": -2, "snapshot": -1, "": 0, "sp": 1, "post": 1,
}  # fmt: skip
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


def tag_order(text: str) -> Any:
    """Return a key to sort tags, Maven's versions and images by; None for a commit or a name.

    A suffix counts only if it marks a pre-release or a build, so `3.1-slim` equals `3.1-alpine`.
    """
    if is_commit_id(text) or not (match := _TAG.fullmatch(text.strip("[]()").lower())):
        return None
    release = [int(number) for number in re.split("[._]", match[1])]
    suffix = re.match(r"[-._]?([a-z]*+)[-._]?(\d{0,20})", match[2])
    stage, number = suffix.groups() if suffix else ("", "")
    build = int(number or 0) if stage in _STAGES else 0
    return release + [0] * (6 - len(release)), _STAGES.get(stage, 0), build


def is_commit_id(text: str) -> bool:
    """Whether `text` looks like a commit id. Eight digits or so are taken for a date."""
    return bool(_HEX.fullmatch(text)) and (len(text) >= 12 or not text.isdigit())


def short_revision(revision: str) -> str:
    """Return a commit id cut to 12 digits, and any other revision as it is."""
    return revision[:12] if is_commit_id(revision) else revision


def at_commit(version: str, commit: str | None) -> str:
    """Return a version with its commit or digest, which can change while the version stays."""
    return f"{version} ({commit[:12]})" if commit else version


def _bounds(text: str, order: Order) -> tuple[Any, Any]:
    """Return the highest lower bound of a version or range, and its highest upper bound."""
    lower: list[Any] = []
    upper: list[Any] = []
    for operator, version in _BOUND.findall(text.replace(" - ", " <=")):
        if operator != "!=" and (value := order(version)) is not None:
            (upper if operator.startswith("<") else lower).append(value)
    return max(lower, default=None), max(upper, default=None)


def rises(old: str, new: str, order: Order) -> bool | None:
    """Whether `new` is the later; None if neither is. Ranges go by lower, then by upper bound."""
    if old.startswith("npm:") or new.startswith("npm:"):  # an alias: `npm:package@range`
        (was, _, old), (now, _, new) = old.rpartition("@"), new.rpartition("@")
        if was != now:
            return None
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
