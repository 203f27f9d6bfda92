"""A project's releases: the version in a tag's name, and which tags are releases."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from commitlens.git.clone import Ref
from commitlens.git.graph import Graph
from commitlens.regex import lazy_regex

# The first that is found is the version: 1.2.3, then 1_2_3 or 2024-05-06, then a last number.
_NUMBERS = (
    re.compile(r"(?<![\d-]\d)(?:\d{4}-\d\d-)?\d{1,18}(?:\.\d{1,18})+"),
    re.compile(r"(?:(?<![^-_/@vV])|(?<=^[rR]))\d{1,18}(?:[_-]\d{1,18})+"),
    re.compile(r"(?<!\d)\d{1,18}(?=(?:[-_.]?(?:alpha|beta|rc|pre|dev)[-_.]?\d*)?$)", re.I),
)
# What may stand before the version and names no package.
_FILLER = lazy_regex(r"(?:(?:^|[-_/@. ])(?:releases?|rel|version|ver|tag|stable|[vr])|[-_/@. ])*$")
# Nor does a folder of release tags, such as the `rel/` that Apache's servers protect.
_FOLDER = lazy_regex(r"^(?:releases?|rel|tags?)/")
_FINAL = lazy_regex(r"[-_.]?(?:final|release|ga|stable|lts|incubating)\b", re.IGNORECASE)
_MOVING = lazy_regex(
    r"(?:^|[-_/@])(?:nightly|latest|stable|edge|canary|continuous|tip|head|next|current|snapshot"
    r"|dev|unstable|rolling|weekly|daily|preview|lts|main|master)(?:[-_]builds?)?$",
    re.IGNORECASE,
)
_NUMBERED = lazy_regex(r"\d-\d+$")
_DORMANT = 365 * 86400  # seconds without a release, while other families went on


class Versioned(NamedTuple):
    #: The package or series that the tag names, in lower case; "" for the project as a whole.
    family: str
    version: Version
    #: Orders pre-releases whose suffix, such as `-M2` or `-next.3`, `version` cannot hold.
    suffix: tuple[str, ...] = ()


def numbers_in(tag: str) -> re.Match[str] | None:
    """Return where a tag's name has the numbers of its version."""
    return next(filter(None, (form.search(tag[:250]) for form in _NUMBERS)), None)


def read_version(tag: str) -> Versioned | None:
    """Return the family and version in a tag's name; None if it has no version."""
    if not (numbers := numbers_in(tag)):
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


_UNVERSIONED = Versioned("", Version("0"))


@dataclass(frozen=True, slots=True)
class Release:
    tag: Ref
    number: Versioned

    @property
    def name(self) -> str:
        return self.tag.short

    @property
    def commit(self) -> str:
        return self.tag.commit

    @property
    def family(self) -> str:
        return self.number.family

    @property
    def is_final(self) -> bool:
        return not self.number.version.is_prerelease

    @property
    def date(self) -> datetime | None:
        """When it was tagged. A lightweight tag has only its commit's date."""
        return self.tag.date

    @property
    def time(self) -> int:
        return int(date.timestamp()) if (date := self.date) else self.tag.time


class Releases:
    """The tags that are releases, by family."""

    def __init__(self, refs: Iterable[Ref], pattern: str = "*", project: str = "") -> None:
        """Find the releases among `refs`.

        Only tags that match `pattern` count. `project` is the repository's name.
        """
        tags = [ref for ref in refs if ref.is_tag and fnmatchcase(ref.short, pattern)]
        self._tags, self._project = tags, project
        #: Each family's releases, in the order of their versions.
        self.families = _families(tags)
        #: Whether the tags have versions. If not, only their history orders them.
        self.versioned = bool(self.families)
        if not self.versioned:
            named = [Release(tag, _UNVERSIONED) for tag in tags if not _MOVING.search(tag.short)]
            self.families = {"": sorted(named, key=lambda r: r.time)} if named else {}
        ends = {name: max(r.tag.time for r in own) for name, own in self.families.items()}
        alive = [name for name in ends if ends[name] > max(ends.values()) - _DORMANT]
        own = [name for name in ("", project.lower()) if name in alive]
        #: Whether `main` is named as the project is, or has no name.
        self.is_own = bool(own)
        #: The family that stands for the project: that of its own name, else the busiest.
        self.main = max(
            own or alive,
            key=lambda name: (0 if own else len(self.families[name]), ends[name]),
            default="",
        )

    def with_tag(
        self, name: str, family: str, commit: str, date: datetime
    ) -> "tuple[Releases, Release | None]":
        """Return the releases with one more of `family`, and that one if `name` is a version."""
        if not (self.versioned and (number := read_version(name))):
            return self, None
        name = f"{family}-{name}" if family and not number.family else name
        tag = Ref(f"refs/tags/{name}", commit, commit, int(date.timestamp()), date.isoformat())
        others = (ref for ref in self._tags if ref.name != tag.name)
        releases = Releases([*others, tag], "*", self._project)
        own = (r for r in releases.families.get(family, ()) if r.tag is tag)
        return releases, next(own, None)

    def earliest(self, refs: Iterable[Ref]) -> str | None:
        """Return the name of the first release among `refs`; a final one, if there is any."""
        wanted = set(refs)
        found = (r for own in self.families.values() for r in own if r.tag in wanted)
        first = min(
            found, key=lambda r: (r.family != self.main, not r.is_final, r.time), default=None
        )
        return first.name if first else None

    def by_commit(self, family: str, *, final: bool | None = None) -> dict[str, Release]:
        """Return the release that names each tagged commit: 1.4.0 and not 1.4.0.rc3 or 1.4.1."""
        chosen = (r for r in self.families.get(family, ()) if final in (None, r.is_final))
        # A Go module may be tagged v0.305.0 as well as v3.5.0.
        ranked = sorted(chosen, key=lambda r: (not r.is_final, -r.number.version.major))
        return {release.commit: release for release in reversed(ranked)}


def _families(tags: list[Ref]) -> dict[str, list[Release]]:
    families: dict[str, list[Release]] = {}
    for tag in tags:
        if (number := read_version(tag.short)) and not _MOVING.search(tag.short):
            families.setdefault(number.family, []).append(Release(tag, number))
    # `before-py3` is no version, and `nightly-2024-05-06` no release where there are others.
    real = {
        name: sorted(
            _without_floating(_with_candidates(own)), key=lambda r: (r.number, len(r.name))
        )
        for name, own in families.items()
        if not name or own[1:] or own[0].number.version.release[1:]
    }
    return {name: own for name, own in real.items() if not _MOVING.search(name)} or real


def _with_candidates(family: list[Release]) -> list[Release]:
    """Return the family with each `1.2.3-1` read as a pre-release, as in semantic versioning.

    Some projects give that name to a rebuild. It shows in such tags coming after their `1.2.3`, or
    in a project that goes on to higher versions without ever tagging that.
    """
    finals = {release.number.version: release for release in family}
    revised = (release for release in family if release.number.version.is_postrelease)
    numbered = {r.name: r.number.version for r in revised if _NUMBERED.search(r.name)}
    lead = sum(
        1 if release.commit == final.commit or release.time < final.time else -1
        for release in family
        if (own := numbered.get(release.name)) and (final := finals.get(Version(own.base_version)))
    )

    def as_candidate(release: Release) -> Release:
        if not (own := numbered.get(release.name)):
            return release
        candidate = Version(f"{own.base_version}rc{own.post}")
        return Release(release.tag, release.number._replace(version=candidate))

    awaited = {Version(own.base_version) for own in numbered.values()} - finals.keys()
    is_npm = any(own.post == 0 for own in numbered.values())
    is_pending = (
        len(awaited) == 1
        and max(finals).base_version == str(min(awaited))
        and len(numbered) < len(family)
    )
    is_candidate = lead > 0 or (lead == 0 and (is_npm or is_pending))
    return list(map(as_candidate, family)) if is_candidate else family


def _without_floating(family: list[Release]) -> list[Release]:
    """Return the releases without moving tags, such as a `v1` that follows each `v1.x`."""
    series: dict[tuple[int, ...], list[Release]] = {}
    for release in family:
        numbers = release.number.version.release
        for length in range(1, len(numbers)) if release.is_final else ():
            series.setdefault(numbers[:length], []).append(release)

    def floats(release: Release) -> bool:
        return release.is_final and any(
            other.number == release.number or other.tag.time < release.tag.time
            or other.commit == release.commit
            for other in series.get(release.number.version.release, ())
        )  # fmt: skip

    return [release for release in family if not floats(release)]


class FirstReleases:
    """The release that first shipped each commit of `graph`, which must hold its descendants."""

    def __init__(self, releases: Releases, graph: Graph) -> None:
        self._releases, self._graph = releases, graph
        self._firsts = cache(self._find)

    def of(self, id: str) -> str | None:
        """Return the earliest final release that holds the commit, or else a pre-release."""
        releases = self._releases
        others = [name for name in releases.families if name != releases.main]
        for families in ([releases.main], others):
            for final in (True, False):
                found = (self._firsts(family, final).get(id) for family in families)
                if first := min(filter(None, found), key=lambda r: r.time, default=None):
                    return first.name
        return None

    def _find(self, family: str, final: bool) -> dict[str, Release]:
        """Return the first release of a family that has each commit.

        A release counts as earlier than all that descend from it, whatever the clocks said.
        """
        tagged = self._releases.by_commit(family, final=final)
        best: dict[str, tuple[int, int, Versioned, str]] = {}
        for id, parents in self._graph.parents.items() if tagged else ():
            first = best.get(id)
            if release := tagged.get(id):
                own = (release.time, 0)
                time, steps = min(own, (first[0], first[1] - 1)) if first else own
                first = best[id] = (time, steps, release.number, id)
            for parent in parents if first else ():
                if first and (parent not in best or first < best[parent]):
                    best[parent] = first
        return {id: tagged[first[-1]] for id, first in best.items()}
