"""Which release came before another, and which tags are which package's."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from commitlens.classify.packages import Package, find_packages
from commitlens.errors import InputError
from commitlens.git.clone import Clone
from commitlens.git.graph import Graph
from commitlens.history.releases import Release, Releases


class Lineage:
    """The order of one family's releases. The history is walked only where the tags cannot tell."""

    def __init__(
        self, repo: Clone, releases: Releases, family: str, head: str, *, heir: bool = True
    ) -> None:
        """Follow the releases of `family`.

        An `heir` continues the families that ended before it began, as after a renaming.
        """
        self._repo, self._head, self._releases = repo, head, releases
        self._own = releases.families.get(family, [])
        began = min((release.tag.time for release in self._own), default=0)
        ends = {name: max(r.tag.time for r in own) for name, own in releases.families.items()}
        ended = (name for name in ends if heir and name != family and ends[name] < began)
        self._families = [*sorted(ended, key=ends.__getitem__), family]

    @cached_property
    def graph(self) -> Graph:
        """The whole history of the head and of the releases."""
        tagged = (
            r.commit for name in self._families for r in self._releases.families.get(name, ())
        )
        return self._repo.history.graph([self._head, *tagged])

    @cached_property
    def listed(self) -> list[Release]:
        """The releases that have notes of their own, oldest first: the finals, if there are any."""
        found: dict[str, Release] = {}
        for name in self._families:
            named = self._releases.by_commit(name, final=True) or self._releases.by_commit(name)
            found |= {r.commit: r for r in sorted(named.values(), key=lambda r: r.number)}
        if self._releases.versioned:
            return list(found.values())
        return sorted(found.values(), key=lambda release: -self.graph.position[release.commit])

    def before(self, release: Release) -> Release | None:
        """Return the highest lower version at the time of a release; for a final, a final.

        So 2.0.0 follows 1.4.2 though that is on another branch, and not a later 1.4.3.
        """
        own = self._releases.families[release.family]
        tied = None
        for index in reversed(range(bisect_left(own, release.number, key=lambda r: r.number))):
            lower = own[index]
            if lower.commit == release.commit or (release.is_final and not lower.is_final):
                continue
            twin = own[index - 1] if index else lower
            if "+" in lower.name and "+" not in twin.name and twin.number == lower.number:
                continue  # a variant, as `1.2.0+debug` is of `1.2.0`
            if lower.tag.time < release.tag.time or self.graph.holds(release.commit, lower.commit):
                return lower
            # A conversion from Subversion gives every tag a commit of its own, all in one second.
            if not tied and lower.tag.time == release.tag.time:
                tied = None if self.graph.holds(lower.commit, release.commit) else lower
        if self._releases.versioned and len(self.listed) == 1:
            return None
        return self._nearest(self.graph.parents[release.commit]) or tied

    def latest(self) -> tuple[Release | None, Release | None]:
        """Return the release that the head follows, and a newer one that it may follow instead.

        Where releases are tagged on branches of their own, the main branch holds none of them.
        One such release does not show which of the two branches is the main one. Several do, and
        so does one that only merges what the head has, or a tag such as `v3.dev0` below the head.
        Whatever comes next follows the patch releases of the series that the head has.
        """
        if not self.listed:
            return None, None
        if self._follows_highest():
            return self.listed[-1], None
        graph, head = self.graph, self._head
        held, reached = self._nearest([head]), graph.reach([head])
        # The head is older than the first release that holds it, and than all the next ones.
        later = graph.descendants([head]) - {head}
        older = takewhile(lambda release: release.commit not in later, self.listed)
        series = {(r.family, r.number.version.release[:2]): r for r in older}
        if held and self._releases.versioned:
            patched = series.get((held.family, held.number.version.release[:2]), held)
            time = graph.times[head]
            fixes = (
                r
                for r in self.listed
                if r.tag.time < time and held.number < r.number <= patched.number
            )
            held = max(fixes, key=lambda r: r.number, default=held)
        forks: list[tuple[int, Release]] = []
        merged_only = set()
        for release in series.values() if self._releases.versioned else ():
            if release.commit in reached or (held and not self._is_newer(release, held)):
                continue
            own, ends = graph.between(head, release.commit)
            fork = min(ends, key=graph.position.__getitem__, default=None)
            if fork and not (held and graph.holds(held.commit, fork)):
                forks.append((graph.position[fork], release))
                merged_only |= {release} if all(graph.parents[id][1:] for id in own) else set()
        forked = min(reversed(forks), key=lambda fork: fork[0])[1] if forks else None
        if forked and (
            forks[1:] or not held or forked in merged_only or self._has_left(forked, reached)
        ):
            return forked, None
        return held, forked

    def _follows_highest(self) -> bool:
        """Whether the head descends from the highest release and from none after it."""
        if not self._releases.versioned:
            return False
        highest = self.listed[-1].commit
        since = self._repo.history.graph([self._head, f"^{highest}"])
        follows = any(highest in parents for parents in since.parents.values())
        return follows and not any(release.commit in since for release in self.listed)

    def _is_newer(self, release: Release, other: Release) -> bool:
        return self._rank[release.commit] > self._rank[other.commit]

    def _has_left(self, release: Release, reached: set[str]) -> bool:
        """Whether the head holds a pre-release of a version that comes after `release`."""
        return any(r.commit in reached and r.number > release.number for r in self._own)

    @cached_property
    def _rank(self) -> dict[str, int]:
        return {release.commit: rank for rank, release in enumerate(self.listed)}

    def _nearest(self, commits: Iterable[str]) -> Release | None:
        """Return the highest of the releases that `commits` lead to without passing another."""
        rank = max((self._ranks_below.get(id, -1) for id in commits), default=-1)
        return self.listed[rank] if rank >= 0 else None

    @cached_property
    def _ranks_below(self) -> dict[str, int]:
        ranks: dict[str, int] = {}
        for id, parents in reversed(self.graph.parents.items()):
            ranks[id] = self._rank.get(id, max((ranks.get(p, -1) for p in parents), default=-1))
        return ranks


class Product(NamedTuple):
    """The repository, or the package in it, that a family of tags releases."""

    family: str
    #: None where it is the whole repository, or the manifests do not tell.
    folder: str | None = None


def packages_at(repo: Clone, commit: str) -> list[Package]:
    tree = repo.tree(commit)
    return find_packages(tree.blobs or (), tree.read)


def family_of(package: Package, releases: Releases) -> str | None:
    """Return the family of tags that is named after the package or its folder."""
    names = (package.name, package.folder, package.name.rpartition("/")[2])
    spelt = (name.lower() for name in (*names, package.folder.rpartition("/")[2]) if name)
    return next((name for name in spelt if name in releases.families), None)


def folders_of(repo: Clone, releases: Releases, commit: str) -> dict[str, str]:
    """Return each family's folder at `commit`.

    A project with one family of tags releases all of itself, whatever its packages are called.
    """
    if len(releases.families) < 2:
        return {}
    by_depth = sorted(packages_at(repo, commit), key=lambda package: -package.folder.count("/"))
    folders = {family: p.folder for p in by_depth if (family := family_of(p, releases))}
    return folders if len(folders.keys() | {releases.main}) > 1 else {}


def product_named(name: str, repo: Clone, releases: Releases, commit: str) -> Product:
    """Return the family and folder of `--package NAME`, which may name either or a package."""
    packages, wanted = packages_at(repo, commit), name.lower().removeprefix("./").rstrip("/")
    for package in sorted(packages, key=lambda package: package.folder.count("/")):
        family = family_of(package, releases)
        if wanted in (package.name.lower(), package.folder.lower(), family):
            return Product(family or releases.main, package.folder or None)
    if wanted in releases.families:
        return Product(wanted)
    raise InputError(f"there is no package '{name}'", _choices(packages, releases))


def _choices(packages: Sequence[Package], releases: Releases) -> str:
    names = sorted({package.name for package in packages} | releases.families.keys() - {""})
    return f"choose from: {', '.join(names)}" if names else "no manifest or tag names one"
