"""A stretch of history in memory, so that any number of questions cost one git process."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush

from commitlens.git.commits import true_parents
from commitlens.git.objects import ObjectReader
from commitlens.git.refs import merge_base
from commitlens.git.repository import Repository
from commitlens.model import Commit, Summary


class Graph:
    def __init__(self, repo: Repository, revisions: Iterable[str], *options: str) -> None:
        """Read the commits' parents.

        `revisions` are full ids, each with ^ before it to leave out.
        """
        #: Children come before their parents.
        self.parents: dict[str, list[str]] = {}
        self.times: dict[str, int] = {}
        revisions = list(dict.fromkeys(revisions))
        command = ("rev-list", "--topo-order", "--parents", "--timestamp", "--stdin", *options)
        for line in repo.text(*command, lines=revisions).splitlines() if revisions else ():
            time, id, *parents = line.split(" ")
            self.parents[id], self.times[id] = parents, int(time)
        #: Commits whose parents a shallow clone hides, with those parents.
        self.cut: dict[str, list[str]] = {}
        with ObjectReader(repo) as objects:
            for id in repo.boundary & self.parents.keys():
                if parents := true_parents(objects, id):
                    self.cut[id] = parents

    @classmethod
    def of(cls, repo: Repository, commits: Iterable[Commit]) -> "Graph":
        """Return the graph of commits that are read already. Children must come first."""
        graph = cls(repo, ())
        graph.parents = {commit.id or "": commit.parents or [] for commit in commits}
        return graph

    def __contains__(self, id: object) -> bool:
        return id in self.parents

    def reach(self, tips: Iterable[str], seen: set[str] | None = None) -> set[str]:
        """`tips` and their ancestors, stopping at `seen`, which grows by them."""
        seen = set() if seen is None else seen
        found, stack = set(), list(tips)
        while stack:
            if (id := stack.pop()) not in seen and id in self.parents:
                seen.add(id)
                found.add(id)
                stack += self.parents[id]
        return found

    def descendants(self, ids: Iterable[str]) -> set[str]:
        """Return `ids` and the commits that lead to one of them."""
        found = set(ids)
        for id, parents in reversed(self.parents.items()) if found else ():
            if not found.isdisjoint(parents):
                found.add(id)
        return found

    def first_parents(self, id: str | None) -> Iterator[str]:
        """Yield `id`, its first parent, and so on, as far as the graph goes."""
        while id and id in self.parents:
            yield id
            id = next(iter(self.parents[id]), None)

    @cached_property
    def position(self) -> dict[str, int]:
        """Each commit's place; a commit's is less than its parents'."""
        return {id: place for place, id in enumerate(self.parents)}

    def between(self, base: str | None, head: str) -> tuple[list[str], list[str]]:
        """Return the commits of `base..head`, children first, and the parents at which they end.

        The work follows the distance between the two, and not the size of the graph.
        """
        position = self.position
        shared = {id: id == base for id in (head, base) if id and id in position}
        queue = sorted((position[id], id) for id in shared)
        own, waiting = [], sum(not is_shared for is_shared in shared.values())
        while waiting:
            _, id = heappop(queue)
            if not shared[id]:
                own.append(id)
                waiting -= 1
            for parent in self.parents[id]:
                if parent not in shared and parent in position:
                    shared[parent] = shared[id]
                    waiting += not shared[id]
                    heappush(queue, (position[parent], parent))
                elif shared[id] and shared.get(parent) is False:
                    shared[parent] = True
                    waiting -= 1
        ends = (p for id in own for p in self.parents[id] if shared.get(p, True))
        return own, list(dict.fromkeys(ends))

    def holds(self, head: str, id: str) -> bool:
        """Whether `head` is `id` or descends from it."""
        if id not in self or head not in self or self.position[id] < self.position[head]:
            return False
        return not self.between(head, id)[0]

    def ancestry(self, ids: Iterable[str]) -> Callable[[str, str], bool]:
        """Return `holds` for any two of `ids`, from one pass over the graph."""
        wanted = set(ids)
        children = Counter(parent for parents in self.parents.values() for parent in parents)
        places: dict[str, int] = {}
        below: dict[str, int] = {}  # one bit for each of `ids` that a commit leads to
        for id, parents in reversed(self.parents.items()) if wanted else ():
            bits = 1 << places.setdefault(id, len(places)) if id in wanted else 0
            for parent in parents:
                bits |= below.get(parent, 0)
                children[parent] -= 1
                if not children[parent] and parent not in wanted:
                    below.pop(parent, None)
            below[id] = bits
        return lambda head, id: id in places and bool(below.get(head, 0) >> places[id] & 1)


def merge_bases(repo: Repository, one: str, other: str) -> list[str]:
    """Return the merge bases. There are several where two branches have each merged the other."""
    return repo.text("merge-base", "--all", one, other, check=False).split()


def merge_bases_of(repo: Repository, pairs: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Return `merge_bases` for each pair; for many, from one walk of the history."""
    if len(pairs) <= 8:
        return [merge_bases(repo, *pair) for pair in pairs]
    graph, found = Graph(repo, (id for pair in pairs for id in pair)), []
    for one, other in pairs:
        own, ends = graph.between(one, other)
        latest = [e for e in ends if not any(o != e and graph.holds(o, e) for o in ends)]
        found.append(latest if own else [other])
    return found


@dataclass(slots=True)
class Distance:
    """The commits that only the new end leads to, and only the old; newest first."""

    gained: list[Summary]
    lost: list[Summary]
    #: False where a shallow clone ends among them, so that there may be more, or fewer.
    exact: bool


def distances(
    repo: Repository, pairs: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], Distance]:
    """The distance between each old and new commit, from one walk of the history between."""
    pairs = list(dict.fromkeys(pairs))
    bits = {id: 1 << n for n, id in enumerate(dict.fromkeys(id for p in pairs for id in p))}
    if not bits:
        return {}
    base = merge_base(repo, *bits) if len(bits) <= 500 else None
    revisions = [*bits, *([f"^{base}"] if base else [])]
    command = ("rev-list", "--topo-order", "--encoding=UTF-8", "--format=%P%x00%s", "--stdin")
    lines = repo.text(*command, lines=revisions).split("\n")

    # Label each commit with the set of ends that lead to it; there are few different sets.
    labels = defaultdict(int, bits)
    groups: dict[int, list[tuple[int, Summary]]] = defaultdict(list)
    for position, (head, body) in enumerate(zip(lines[::2], lines[1::2], strict=False)):
        id = head.removeprefix("commit ")
        parents, _, subject = body.partition("\0")
        groups[labels[id]].append((position, Summary(id, subject)))
        for parent in parents.split():
            labels[parent] |= labels[id]
    boundary = Graph(repo, revisions).cut if repo.boundary else {}

    def only(one: str, other: str) -> list[Summary]:
        chosen = (g for label, g in groups.items() if label & bits[one] and not label & bits[other])
        return [summary for _, summary in sorted(entry for group in chosen for entry in group)]

    found = {}
    for old, new in pairs:
        gained, lost = only(new, old), only(old, new)
        exact = not boundary or all(summary.id not in boundary for summary in gained + lost)
        found[old, new] = Distance(gained, lost, exact)
    return found


def is_whole_between(repo: Repository, one: str, other: str) -> bool:
    """Whether the clone is deep enough to tell which commits only one of the two has."""
    return not repo.boundary or distances(repo, [(one, other)])[one, other].exact
