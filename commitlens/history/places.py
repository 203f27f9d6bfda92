"""The branches and the first release that hold each of many commits, from one walk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from commitlens.git.clone import Clone, Ref
from commitlens.git.graph import Graph
from commitlens.history.copies import CLOCK_SLACK
from commitlens.history.releases import FirstReleases, Releases
from commitlens.model import EPOCH, Commit, Link
from commitlens.regex import lazy_regex

# Work lands on these. Any other branch may be the author's own, or a robot's trial.
_LASTING = lazy_regex(
    r"(?:^|[-_/])(?:main|master|trunk|develop|devel|next|maint|maintenance|stable|release|lts)"
    r"(?:$|[-_/])|(?:^|/|branch-)v?\d+\.[\dx]+(?:\.[\dxy]+)?$"
)


def lasting_branches(repo: Clone) -> list[Ref]:
    """Return the default branch, and then the branches that are named for releases."""
    branches = [ref for ref in repo.refs if not ref.is_tag]
    names = {ref.short for ref in branches}
    usual = (name for name in ("main", "master", "trunk") if name in names)
    default = repo.remote_default() or next(usual, None)
    lasting = [ref for ref in branches if ref.short == default or _LASTING.search(ref.short)]
    return sorted(lasting, key=lambda ref: ref.short != default)


def lasting_tips(repo: Clone) -> list[str]:
    """Return the commits of the `lasting_branches`, or else of HEAD, and those of the tags."""
    branches = [ref.commit for ref in lasting_branches(repo)] or list(filter(None, [repo.head]))
    return [*branches, *(ref.commit for ref in repo.tags.values())]


class Places:
    """Finds the branches and releases that contain some commits, from one lazy walk."""

    def __init__(self, repo: Clone, commits: Sequence[Commit], releases: Releases) -> None:
        """Prepare to place `commits`, which were read from the clone."""
        self.repo, self.releases = repo, releases
        ids = [commit.id or "" for commit in commits]
        dates = (date or EPOCH for c in commits for date in (c.commit_date, c.author_date))
        since = (min(dates, default=EPOCH) - CLOCK_SLACK).timestamp()
        lasting = lasting_branches(repo)
        #: The refs that may hold the commits or their copies, in the order for naming them.
        self.refs = [ref for ref in dict.fromkeys([*lasting, *repo.refs]) if ref.time >= since]
        #: What git must walk to see the commits and all that came after them.
        self.revisions = [
            *(r.commit for r in self.refs),
            *ids,
            *[f"^{id}^@" for id in ids[:1] if not ids[1:]],
        ]

    @cached_property
    def graph(self) -> Graph:
        return self.repo.history.graph(self.revisions)

    @cached_property
    def _first_releases(self) -> FirstReleases:
        return FirstReleases(self.releases, self.graph)

    def first_tag(self, id: str) -> str | None:
        return self._first_releases.of(id)

    def link(self, id: str) -> Link:
        """Return whether a ref leads to a commit, with its branches and first release."""
        held = bool(self.holders[id])
        return Link("git-only", id, held, self.first_tag(id), branches=self.branches(id))

    @cached_property
    def holders(self) -> dict[str, int]:
        """For each commit, the refs that lead to it, as one bit for each."""
        bits: dict[str, int] = defaultdict(int)
        for number, ref in enumerate(self.refs):
            bits[ref.commit] |= 1 << number
        for id, parents in self.graph.parents.items():
            for parent in parents:
                bits[parent] = bits[parent] | bits[id] if parent in bits else bits[id]
        return bits

    def holding(self, id: str, without: str | None = None) -> list[Ref]:
        """Return the refs that contain `id` and do not contain `without`."""
        bits = self.holders[id] & ~(self.holders[without] if without else 0)
        return [ref for number, ref in enumerate(self.refs) if bits >> number & 1]

    def branches(self, id: str, without: str | None = None) -> list[str]:
        """Return the names of the branches that contain `id` and do not contain `without`."""
        return branch_names(self.holding(id, without))

    def is_apart(self, id: str, other: str) -> bool:
        """Whether some ref holds `id` and not `other`."""
        return bool(self.holders[id] & ~self.holders[other])

    def follows(self, id: str, ancestor: str) -> bool:
        """Whether `id` descends from `ancestor`."""
        return id != ancestor and not self.is_apart(id, ancestor) and self.graph.holds(id, ancestor)


def branch_names(refs: Iterable[Ref]) -> list[str]:
    return list(dict.fromkeys(ref.short for ref in refs if not ref.is_tag))
