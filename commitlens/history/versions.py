"""A tag's name as a family and a version: `tokio-util-0.7.19`, `v1.4.0.rc3`, `REL_16_1`."""

import re
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

# The first that is found is the version: 1.2.3, then 1_2_3 or 2024-05-06, then a last number.
_NUMBERS = (
    re.compile(r"(?<![\d-]\d)(?:\d{4}-\d\d-)?\d{1,18}(?:\.\d{1,18})+"),
    re.compile(r"(?<![^-_/@vV])\d{1,18}(?:[_-]\d{1,18})+"),
    re.compile(r"(?<!\d)\d{1,18}(?=(?:[-_.]?(?:alpha|beta|rc|pre|dev)[-_.]?\d*)?$)", re.I),
)
# What may stand before the version and names no package.
_FILLER = re.compile(r"(?:(?:^|[-_/@. ])(?:releases?|rel|version|ver|tag|stable|[vr])|[-_/@. ])*$")
# Nor does a folder of release tags, such as the `rel/` that Apache's servers protect.
_FOLDER = re.compile(r"^(?:releases?|rel|tags?)/")
_FINAL = re.compile(r"[-_.]?(?:final|release|ga|stable|lts|incubating)\b", re.IGNORECASE)


class Versioned(NamedTuple):
    #: The package or series that the tag names, in lower case; "" for the project as a whole.
    family: str
    version: Version
    #: Orders pre-releases whose suffix, such as `-M2` or `-next.3`, `version` cannot hold.
    suffix: tuple[str, ...] = ()


def read_version(tag: str) -> Versioned | None:
    """Return the family and version in a tag's name; None if it has no version."""
    if not (numbers := next(filter(None, (form.search(tag[:250]) for form in _NUMBERS)), None)):
        return None
    family = _FILLER.sub("", _FOLDER.sub("", tag[: numbers.start()].lower()), count=1)
    release = re.sub("[_-]", ".", numbers[0])
    rest = _FINAL.sub("", tag[numbers.end() :].partition("+")[0])
    if re.fullmatch("[a-z]|[-_.]?(?:p|pl|patch)\\d+", rest):  # 1.1.1w and 9.6p1 follow their base
        rest = f".post{ord(rest) if len(rest) == 1 else rest.lstrip('-_.patchl')}"
    try:
        return Versioned(family, Version(release + rest))
    except InvalidVersion:  # as in semantic versioning, any other suffix marks a pre-release
        parts = re.findall(r"\d+|[a-z]+", rest.lower())
        return Versioned(family, Version(f"{release}.dev0"), tuple(p.zfill(18) for p in parts))


def same_version(one: str, other: str) -> bool:
    """Whether two names spell one version, as `v7.2.0-rc1` and `7.2 RC1` do, of any package."""
    first, second = (read_version(name.replace(" ", "-")) for name in (one, other))
    return first[1:] == second[1:] if first and second else one.casefold() == other.casefold()
