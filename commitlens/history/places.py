"""The branches and the first release that hold each of many commits, from one walk."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from commitlens.git.graph import Graph
from commitlens.git.refs import Ref, merge_base
from commitlens.git.repository import Repository
from commitlens.history.equivalents import CLOCK_SLACK
from commitlens.history.releases import FirstReleases, Releases
from commitlens.model import EPOCH, Commit, Link

#: For more commits than this, looking for a start that they share costs more than it saves.
FEW = 16


class Places:
    """The history from some commits on. It is walked when first needed."""

    def __init__(
        self, repo: Repository, commits: Sequence[Commit], refs: Sequence[Ref], releases: Releases
    ) -> None:
        """Prepare to place `commits`, which were read from the clone."""
        self.repo, self._releases = repo, releases
        ids = [commit.id or "" for commit in commits]
        since = min(((c.commit_date or EPOCH) for c in commits), default=EPOCH) - CLOCK_SLACK
        self._refs = [ref for ref in refs if ref.time >= since.timestamp()]
        base = merge_base(repo, *ids) if 1 < len(ids) <= FEW else ids[0] if len(ids) == 1 else None
        #: What git must walk to see the commits and all that came after them.
        self.revisions = [*(r.commit for r in self._refs), *ids, *([f"^{base}^@"] if base else [])]

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.repo, self.revisions)

    @cached_property
    def _first_releases(self) -> FirstReleases:
        return FirstReleases(self._releases, self.graph)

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
        for number, ref in enumerate(self._refs):
            bits[ref.commit] |= 1 << number
        for id, parents in self.graph.parents.items():
            for parent in parents:
                bits[parent] = bits[parent] | bits[id] if parent in bits else bits[id]
        return bits

    def branches(self, id: str, without: str | None = None) -> list[str]:
        """Return the names of the branches that hold `id`, but not those that hold `without`."""
        bits = self.holders[id] & ~(self.holders[without] if without else 0)
        held = (ref for number, ref in enumerate(self._refs) if bits >> number & 1)
        return list(dict.fromkeys(ref.short for ref in held if not ref.is_tag))

    def is_apart(self, id: str, other: str) -> bool:
        """Whether some ref holds `id` and not `other`."""
        return bool(self.holders[id] & ~self.holders[other])

    def follows(self, id: str, ancestor: str) -> bool:
        """Whether `id` descends from `ancestor`."""
        return id != ancestor and not self.is_apart(id, ancestor) and self.graph.holds(id, ancestor)
