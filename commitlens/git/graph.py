"""A stretch of history in memory, which answers any number of questions without git."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from heapq import heappop, heappush

from commitlens.model import Commit


class Graph:
    def __init__(
        self, parents: dict[str, list[str]], times: dict[str, int], cut: dict[str, list[str]]
    ) -> None:
        #: Children come before their parents.
        self.parents = parents
        #: When each was committed. It may hold other commits too.
        self.times = times
        #: Commits whose parents a shallow clone hides, with those parents.
        self.cut = cut

    @classmethod
    def of(cls, commits: Iterable[Commit]) -> "Graph":
        """Return the graph of commits that are read already. Children must come first."""
        return cls({commit.id or "": commit.parents or [] for commit in commits}, {}, {})

    def only(self, ids: Iterable[str]) -> "Graph":
        """Return the part that has these commits, in the order of `git rev-list --topo-order`."""
        own = sorted(ids, key=self.position.__getitem__)
        children = Counter(parent for id in own for parent in self.parents[id])
        stack, wanted, parents = [id for id in reversed(own) if not children[id]], set(own), {}
        while stack:
            id = stack.pop()
            parents[id] = self.parents[id]
            for parent in parents[id]:
                children[parent] -= 1
                if not children[parent] and parent in wanted:
                    stack.append(parent)
        return Graph(parents, self.times, {id: p for id, p in self.cut.items() if id in parents})

    def __contains__(self, id: object) -> bool:
        return id in self.parents

    def reach(self, tips: Iterable[str], seen: set[str] | None = None) -> set[str]:
        """Return `tips` and their ancestors, stopping at `seen`, which grows by them."""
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
        """Return a function like `holds` for any two of `ids`, after one pass over the graph."""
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

    def merge_bases(self, one: str, other: str) -> list[str]:
        """Return the merge bases, the newest first. Criss-cross merges give several."""
        own, ends = self.between(one, other)
        latest = [e for e in ends if not any(o != e and self.holds(o, e) for o in ends)]
        return sorted(latest, key=lambda id: -self.times[id]) if own else [other]
