"""A clone's commits and how they descend from each other. Only this module walks history."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import dropwhile, takewhile
from operator import not_
from typing import TYPE_CHECKING, NamedTuple

from commitlens.git.graph import Graph
from commitlens.git.process import Pending
from commitlens.messages.forges import pull_request_of
from commitlens.model import Commit, Detail, Person, Summary
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    from commitlens.git.clone import Clone

_GRAPH = ("rev-list", "--stdin", "--timestamp")
_MESSAGES = ("--encoding=UTF-8", "--date=raw", "--format=%x00%an <%ae> %ad%n%cn <%ce> %cd%n%B%x00")
_HEADER = lazy_regex(rb"\n(parent|author|committer|encoding) (.*)")
#: Revisions and options.
_Walk = tuple[tuple[str, ...], tuple[str, ...]]


class Distance(NamedTuple):
    """The commits that only the new end leads to, and only the old; newest first."""

    gained: list[Summary]
    lost: list[Summary]
    #: False where a shallow clone ends among them, so that there may be more, or fewer.
    exact: bool


class History:
    """Remembers each walk and each commit that git has shown.

    Revisions are full ids, each with ^ before it to leave out its history.
    """

    def __init__(self, clone: "Clone") -> None:
        self._clone = clone
        self._parents: dict[str, list[str]] = {}
        #: Each commit's author, committer and message, on lines of their own.
        self._texts: dict[str, str] = {}
        self._pending: dict[_Walk, Pending] = {}
        self._graphs: dict[_Walk, Graph] = {}
        #: The last graph that left nothing out, and so can stand in for any walk within it.
        self._whole = Graph({}, {}, {})

    def __contains__(self, id: object) -> bool:
        return id in self._parents

    def has_message(self, id: str) -> bool:
        return id in self._texts

    def remember(self, id: str, raw: bytes) -> None:
        """Keep a commit that was read as an object."""
        if id in self._texts:
            return
        head, _, message = raw.partition(b"\0")[0].partition(b"\n\n")
        rows = _HEADER.findall(b"\n" + head)
        fields = dict(reversed(rows))
        text = b"\n".join([fields.get(b"author", b""), fields.get(b"committer", b""), message])
        self._parents[id] = [value.decode() for name, value in rows if name == b"parent"]
        try:
            self._texts[id] = text.decode(fields.get(b"encoding", b"utf-8").decode(), "replace")
        except (LookupError, ValueError):
            self._texts[id] = text.decode(errors="replace")

    def text(self, id: str) -> str:
        """Return the author, committer and message of a commit that was read, to search in."""
        return self._texts[id]

    def commit(self, id: str) -> Commit:
        """Return a new record of a commit that was read."""
        author, committer, message = self._texts[id].split("\n", 2)
        message = message.replace("\r\n", "\n").rstrip()
        subject = _subject(message)
        return Commit(
            id, subject, message, *_signature(author), *_signature(committer),
            [*self._parents[id]], pull_request_of(subject, message), loaded=Detail.MESSAGE,
        )  # fmt: skip

    def start(self, revisions: Iterable[str], *options: str) -> None:
        """Start a `log` in the background, for a later call with the same arguments."""
        walk = _key(revisions, (*_MESSAGES, *options))
        if walk[0] and walk not in self._graphs and walk not in self._pending:
            self._pending[walk] = self._clone.enter_context(self._started(walk))

    def graph(self, revisions: Iterable[str], *options: str) -> Graph:
        """Return the commits of `revisions`, children first. `options` are those of rev-list."""
        walk = _key(revisions, ("--topo-order", *options))
        with_messages = walk[0], (*_MESSAGES, *walk[1])
        if with_messages in self._graphs or with_messages in self._pending:
            return self._walked(with_messages)
        return self._from_memory(walk) or self._walked(walk)

    def log(self, revisions: Iterable[str], *options: str) -> Graph:
        """Return the commits of `revisions` in git's order, and read their messages too."""
        return self._walked(_key(revisions, (*_MESSAGES, *options)))

    def walk(self, revisions: Iterable[str], *options: str) -> list[Commit]:
        """Return a new record for each commit that `log` gives."""
        walk = _key(revisions, options)
        graph = self._from_memory(walk) or self.log(walk[0], *options)
        return list(self._clone.commits(graph.parents).values())

    def _started(self, walk: _Walk) -> Pending:
        # With paths, git would name the nearest commits that touch them as parents.
        parents = () if "--" in walk[1] else ("--parents",)
        return Pending(self._clone.git, (*_GRAPH, *parents, *walk[1]), walk[0])

    def _from_memory(self, walk: _Walk) -> Graph | None:
        revisions, options = walk
        whole = self._whole
        if walk in self._graphs or options != ("--topo-order",):
            return self._graphs.get(walk)
        tips = [id for id in revisions if id[0] != "^"]
        bases = [id[1:] for id in revisions if id[0] == "^"]
        if not all(id in whole for id in (*tips, *bases)):
            return None
        if len(tips) == len(bases) == 1:
            return whole.only(whole.between(bases[0], tips[0])[0])
        ids = whole.reach(tips, whole.reach(bases))
        graph = self._graphs[walk] = whole if len(ids) == len(whole.parents) else whole.only(ids)
        return graph

    def _walked(self, walk: _Walk) -> Graph:
        if walk in self._graphs or not walk[0]:
            return self._graphs.get(walk) or Graph({}, {}, {})
        with self._pending.pop(walk, None) or self._started(walk) as pending:
            output = pending.wait().decode(errors="replace")
        parents: dict[str, list[str]] = {}
        times: dict[str, int] = {}
        if _MESSAGES[0] in walk[1]:
            parts = output.split("\0")
            lines = (line.replace(" commit", "") for line in parts[:-1:2])
        else:
            parts, lines = [], (line for line in output.splitlines())
        for line in lines:
            time, id, *own = line.split()
            parents[id], times[id] = own, int(time)
        ends = self._clone.boundary & parents.keys()
        hidden = self._clone.commits(ends)  # as objects, which have their true parents
        if "--" not in walk[1]:
            self._parents = parents | self._parents
            self._texts = dict(zip(parents, parts[1::2], strict=False)) | self._texts
        cut = {id: commit.parents for id, commit in hidden.items() if commit.parents}
        graph = self._graphs[walk] = Graph(parents, times, cut)
        is_plain = {*walk[1]} - {*_MESSAGES} == {"--topo-order"}
        if (
            is_plain
            and all(id.isalnum() for id in walk[0])
            and len(parents) >= len(self._whole.parents)
        ):
            self._whole = graph
        return graph

    def merge_bases(self, one: str, other: str) -> list[str]:
        """Return the merge bases, the newest first. Criss-cross merges give several."""
        if one in self._whole and other in self._whole:
            return self._whole.merge_bases(one, other)
        return self._clone.ask("merge-base", "--all", one, other).split()

    def prepare(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Walk the history of all `pairs` at once, so that `merge_bases` starts no process each."""
        if pairs[1:]:
            self.graph(id for pair in pairs for id in pair)

    def distances(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Distance]:
        """Return the distance between each old and new commit."""
        pairs = list(dict.fromkeys(pairs))
        ends = list(dict.fromkeys(id for pair in pairs for id in pair))
        tips = [ref.commit for ref in self._clone.refs] if pairs[1:] else []  # for later questions
        is_one = len(pairs) == 1 and not all(id in self._whole for id in ends)
        graph = (
            self.log(["...".join(ends)], "--topo-order") if is_one else self.graph([*ends, *tips])
        )
        # Label each commit with the set of ends that lead to it; there are few different sets.
        bits = {id: 1 << number for number, id in enumerate(ends)}
        labels = defaultdict(int, bits)
        groups: dict[int, list[str]] = defaultdict(list)
        for id, parents in graph.parents.items():
            groups[labels[id]].append(id)
            for parent in parents:
                labels[parent] |= labels[id]

        def only(one: str, other: str) -> list[str]:
            own = (
                g for label, g in groups.items() if label & bits[one] and not label & bits[other]
            )
            return list(graph.only(id for group in own for id in group).parents)

        sides = {(old, new): (only(new, old), only(old, new)) for old, new in pairs}
        self._clone.read_commits({id for both in sides.values() for ids in both for id in ids})
        summary = cache(lambda id: Summary(id, _subject(self._texts[id].split("\n", 2)[2])))
        return {
            pair: Distance(
                [*map(summary, gained)],
                [*map(summary, lost)],
                graph.cut.keys().isdisjoint(gained + lost),
            )
            for pair, (gained, lost) in sides.items()
        }

    def is_whole_between(self, one: str, other: str) -> bool:
        """Whether the clone is deep enough to tell which commits only one of the two has."""
        return (
            not self._clone.boundary
            or one == other
            or self.distances([(one, other)])[one, other].exact
        )


def _key(revisions: Iterable[str], options: tuple[str, ...]) -> _Walk:
    return tuple(dict.fromkeys(revisions)), options


def _subject(message: str) -> str:
    """Return a message's first paragraph on one line, as git's `%s` does."""
    first, _, rest = message.partition("\n")
    if first.strip() and rest[:1] in "\n":
        return first.rstrip()
    lines = (line.rstrip() for line in message.split("\n"))
    return " ".join(takewhile(bool, dropwhile(not_, lines)))


def _signature(line: str) -> tuple[Person, datetime | None]:
    """Return who and when, from `Name <address> 1700000000 +0100`."""
    who, _, when = line.rpartition(">")
    name, _, address = who.partition("<")
    person = Person(name.strip() or None, address.partition(">")[0] or None)
    try:
        seconds, offset = when.split()
        return person, datetime.fromtimestamp(int(seconds), _zone(offset))
    except (ValueError, OverflowError, OSError):  # old histories hold impossible dates and zones
        return person, None


@cache
def _zone(offset: str) -> timezone:
    hours, minutes = divmod(abs(int(offset)), 100)
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))
