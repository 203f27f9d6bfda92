"""The version that should follow a release, by semantic versioning."""

import re
from collections.abc import Sequence

from commitlens.history.releases import Release
from commitlens.notes.entries import DEPRECATED, Entry

_PARTS = ("major", "minor", "patch")


def next_version(
    last: Release | None, entries: Sequence[Entry], others_changed: bool, *, is_blind: bool
) -> tuple[str | None, str]:
    """Return the next version, in the format of the tag of `last`, and the reason for it.

    `others_changed` says whether anything changed that has no entry, such as a dependency.
    `is_blind` says that some changes could not be read, and so may break callers.
    """
    if not last:
        return None, "there is no release with a version to count from"
    version, name = last.number.version, last.name
    if version.major > 1900 or (last.date and 12 < version.major == last.date.year % 100):
        return None, f"{name} is numbered by the calendar"
    parts = [_part(entry) for entry in entries]
    part, why = min(parts, key=lambda found: found[0], default=(2, "nothing was added or broken"))
    if is_blind and part:
        return None, "the clone lacks some of the changes, and they may break callers"
    if not (entries or others_changed):
        return None, f"nothing that users would notice has changed since {name}"
    if part == 0 and version.major == 0:
        part, why = 1, f"{why}, which before 1.0 raises the minor version"
    numbers = [*version.release, 0, 0][:3]
    if version.is_prerelease and not any(numbers[part + 1 :]):
        why = f"it completes {name}"
    else:
        numbers = [*numbers[:part], numbers[part] + 1, 0, 0][:3]
    spelt = re.search(r"\d+([._-])\d|\d+\D*$", name)
    prefix, dot = (name[: spelt.start()], spelt[1] or ".") if spelt else ("", ".")
    return prefix + dot.join(map(str, numbers)), why


def _part(entry: Entry) -> tuple[int, str]:
    """Return the index of the part of the version that an entry raises, and why."""
    id = entry.id[:7]
    if entry.breaking:
        return 0, f"{id} is a breaking change"
    if entry.bump:
        return _PARTS.index(entry.bump), f"the note of {id} asks for a {entry.bump} release"
    if entry.section == DEPRECATED:
        return 1, f"{id} deprecates something"
    if entry.kind == "feature":
        return 1, f"{id} is a feature"
    if any(change.is_addition for change in entry.api_changes or ()):
        return 1, f"{id} adds to the public API"
    return 2, "nothing was added or broken"
