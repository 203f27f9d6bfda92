"""The version that should follow a release, numbered as the project has numbered its others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from commitlens.errors import InputError
from commitlens.history.releases import Release, numbers_in, read_version
from commitlens.messages.titles import clean
from commitlens.notes.brief.evidence import unnoticed_by_paths
from commitlens.notes.brief.sections import drops_support, section_named
from commitlens.notes.entries import BREAKING, DEPRECATED, REMOVED, TITLES, Entry
from commitlens.notes.entry_form import label_of
from commitlens.notes.past.releases import PastRelease

PARTS = ("major", "minor", "patch")
#: What a release may hold, the gravest first: the part that it raises by semantic versioning, the
#: votes that this rule has, and its name in a reason.
_CONTENTS = {
    "break": (0, 1, "breaking changes"),
    "removal": (0, 0.05, "removals"),
    "feature": (1, 1, "features"),
    "fix": (2, 1, "only fixes"),
}
_FADING = 0.9  # what a release's vote is worth beside that of the next


class Scheme(NamedTuple):
    """What decides a project's next version."""

    last: Release
    past: Sequence[PastRelease]
    #: Whether Cargo reads the version, for which 0.4.0 is incompatible with 0.3.1.
    is_cargo: bool
    #: Whether a release that broke the API without a word raised no major version.
    breaks_api_freely: bool


def raised(release: Release, previous: Release) -> int:
    """Return the index of the first part in which a version differs from the one before."""
    new, old = _numbers(release), _numbers(previous)
    return next((part for part in range(2) if new[part] != old[part]), 2)


def _numbers(release: Release) -> list[int]:
    return [*release.number.version.release, 0, 0][:3]


def part_to_raise(scheme: Scheme, entries: Sequence[Entry], size: int) -> tuple[int, str]:
    """Return the index of the part that `entries` raise, and why. The range has `size` changes."""
    found = [
        (PARTS.index(e.bump), f"the note of {e.id[:7]} asks for a {e.bump} release")
        for e in entries
        if e.bump
    ]
    contents = dict(_content(e, scheme) for e in reversed(entries) if not e.bump)
    if len(contents) > 1:
        contents.pop("fix", None)
    for content, why in (
        contents or ({} if found else {"fix": "nothing was added or broken"})
    ).items():
        part, weight, name = _CONTENTS[content]
        if not scheme.last.number.version.major and (part == 0 or (part == 1 and scheme.is_cargo)):
            part += 1
            why += f", which before 1.0 raises the {PARTS[part]} version"
        alike = list(_votes(scheme, content, size))
        votes = [
            weight * (each == part) + sum(v for p, v in alike if p == each) for each in range(3)
        ]
        usual = max(range(3), key=lambda each: (votes[each], each == part))
        if usual != part:
            why = why.partition(", which")[0] + (
                f", and recent releases of this size with {name} raised the {PARTS[usual]} version"
            )
        found.append((usual, why))
    return min(found, key=lambda each: each[0])


def _votes(scheme: Scheme, content: str, size: int) -> Iterator[tuple[int, float]]:
    """Yield the part that each past release with such `content` raised, and its vote.

    The last release has one vote if it has `size` changes too. Older and unlike ones have less.
    """
    is_stable = scheme.last.number.version.major > 0
    for age, own in enumerate(scheme.past):
        is_alike = own.previous and (own.previous.number.version.major > 0) == is_stable
        if own.previous and is_alike and _past_content(own) == content:
            small, large = sorted((len(own.changes) + 5, size + 5))
            yield raised(own.release, own.previous), _FADING**age * (small / large) ** 3


def _content(entry: Entry, scheme: Scheme) -> tuple[str, str]:
    """Return the key of `_CONTENTS` for an entry, and that in words."""
    id = entry.id[:7]
    if entry.breaking and entry.unannounced and scheme.breaks_api_freely:
        return "feature", f"{id} changes the API, as earlier releases did without a major version"
    if entry.breaking:
        return "break", f"{id} is a breaking change"
    if drops_support(entry.subject) or section_named(entry.filed or "") == REMOVED:
        return "removal", f"{id} takes something away"
    if entry.section == DEPRECATED:
        return "feature", f"{id} deprecates something"
    if entry.kind == "feature" or (
        entry.kind != "fix" and section_named(entry.title or "") == TITLES["feature"]
    ):
        return "feature", f"{id} is a feature"
    if any(change.is_addition for change in entry.api_changes or ()):
        return "feature", f"{id} adds to the public API"
    return "fix", "nothing was added or broken"


def _past_content(release: PastRelease) -> str:
    """Return the gravest key of `_CONTENTS` that a past release's commits or entries show."""
    noticed = [c for c in release.changes if not unnoticed_by_paths(c.unit.commit.files or ())]
    units = [change.unit for change in [c for c in release.changes if c.is_listed] or noticed]
    sections = {section_named(label_of(note.text) or note.section or "") for note in release.notes}
    if BREAKING in sections or any(unit.announced_break()[0] for unit in units):
        return "break"
    texts = [*(clean(unit.headline()[0])[0] for unit in units), *(n.text for n in release.notes)]
    if REMOVED in sections or any(map(drops_support, texts)):
        return "removal"
    has_feature = TITLES["feature"] in sections or any(u.headline()[1] == "feature" for u in units)
    return "feature" if has_feature else "fix"


def after(last: Release, part: int) -> list[int]:
    """Return the numbers that follow `last` if `part` is raised, unless a pre-release did so."""
    numbers = _numbers(last)
    if not last.is_final and not any(numbers[part + 1 :]):
        return numbers
    return [*numbers[:part], numbers[part] + 1, 0, 0][:3]


def with_usual_parts(numbers: list[int], releases: Sequence[Release]) -> list[int]:
    """Return three `numbers` with as many parts as `releases`, oldest first, have of late."""
    recent = [release.number.version.release for release in releases[-6:]]
    width, last = min(map(len, recent)), recent[-1]
    if (
        width > 3
        and any(old[:-1] == new[:-1] for old, new in pairwise(recent))
        and numbers[:2] == [*last[:2]]
    ):
        return [*last[:-1], last[-1] + 1]  # the last part counts the fixes
    return numbers[:2] if width == 2 and not numbers[2] else numbers + [0] * (width - 3)


def by_calendar(releases: Sequence[Release], part: int, today: date) -> list[int] | None:
    """Return the next numbers, if those of `releases`, oldest first, start with their dates."""
    dated = [(r.number.version.release, r.date) for r in releases[-6:] if r.date]
    last = releases[-1].number.version.release
    fields = []
    for at, field in enumerate(("year", "month", "day")[: len(last)]):
        # A later patch release keeps the date of its series, so only the first of each counts.
        firsts = {own[: at + 1]: when for own, when in reversed(dated) if own[at:]}
        equal = sum(own[at] % 2000 == getattr(when, field) % 2000 for own, when in firsts.items())
        is_year = last[0] > 1900 or (last[0] > 12 and 3 * equal >= 2 * len(firsts) > 0)
        # After a year of two digits, a count is as likely as a month, so one match shows nothing.
        is_date = 3 * equal >= 2 * len(firsts) and equal > (last[0] < 1900)
        if not (is_date if at else is_year):
            break
        fields.append(getattr(today, field) - 2000 * (not at and last[0] < 1900))
    if not fields:
        return None
    count = len(fields)
    if tuple(fields) > last[:count]:
        # Counters start again where they did before, or else at 1 after a year and at 0 otherwise.
        restarts = [new for (old, _), (new, _) in pairwise(dated) if old[:count] != new[:count]]
        start = restarts[-1][count:] if restarts else [int(count == 1), 0, 0][: len(last) - count]
        return [*fields, *start]
    at = count if part < 2 or count == len(last) else len(last) - 1
    return [*last[:at], [*last, 0][at] + 1, *[0] * (len(last) - at - 1)]


def spelt_like(tag: str, numbers: Iterable[int], tags: Iterable[str] = ()) -> str:
    """Return a tag for `numbers`, spelt as `tag` is, and padded as `tags` are."""
    found = numbers_in(tag)
    prefix = tag[: found.start()] if found else ""
    dot = next(iter(re.findall(r"\D", found[0] if found else "")), ".")
    parts = (re.findall(r"\d+", name.removeprefix(prefix)) for name in (tag, *tags))
    padded = {at for own in parts for at, part in enumerate(own) if re.fullmatch(r"0\d", part)}
    return prefix + dot.join(f"{n:0{1 + (at in padded)}}" for at, n in enumerate(numbers))


def pre_release(name: str, label: str, family: Sequence[Release]) -> str:
    """Return the next pre-release of the version `name`, spelt as those in `family` are."""
    number = read_version(name)
    if not number or number.version.is_prerelease:
        raise InputError(f"--pre needs the name of a final version, not '{name}'")
    earlier = [(r, pre) for r in family if (pre := r.number.version.pre)]
    suffixes = (
        re.search(r"(?<=\d)([-._]?)([a-z]+)([-._]?)\d+$", r.name, re.I) for r, _ in earlier[::-1]
    )
    suffix = next(filter(None, suffixes), None)
    before, word, between = suffix.groups() if suffix else ("-", "rc", ".")
    is_short = not before and not any(re.search("alpha|beta", r.name, re.I) for r, _ in earlier)
    short = label if label == "rc" else label[0]
    own = [(pre, r) for r, pre in earlier if r.number.version.release == number.version.release]
    if own and (newest := max(own, key=lambda each: each[0]))[0][0] > short:
        raise InputError(f"the next {label} of {name} would come before {newest[1].name}")
    first = min((pre[1] for _, pre in earlier[-6:]), default=1)
    count = max((pre[1] + 1 for pre, _ in own if pre[0] == short), default=min(first, 1))
    written = short if is_short else label
    return f"{name}{before}{written.upper() if word.isupper() else written}{between}{count}"
