"""Compare a clone with the history that its mail announced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property

from commitlens.git.clone import DEEPEN, Clone, Ref
from commitlens.git.graph import Graph
from commitlens.history.announced import Announced, Removals
from commitlens.history.filters import Filter
from commitlens.history.pushes import by_ref, continues
from commitlens.model import Commit, PushNotice, same_id


@dataclass(slots=True)
class Gap:
    """A push that does not start where the last one ended. None stands for "no such ref"."""

    ref: str
    expected: str | None
    found: str | None
    date: datetime | None
    #: The Message-IDs of the two mails between which something is missing.
    after: str | None
    before: str | None


@dataclass(slots=True)
class MovedTag:
    ref: str
    old: str | None
    new: str | None
    date: datetime | None
    pusher: str | None
    #: False where no mail tells of the move, and only the clone shows it.
    announced: bool


def find_gaps(pushes: Sequence[PushNotice]) -> Iterator[Gap]:
    for (_, ref), history in by_ref(pushes).items():
        last = None
        for push in history:
            # A push whose ends are unknown may still lead up to the next, by its rows.
            if (
                last
                and not last.action
                and not any(same_id(r.id, push.old or "?") for r in last.revisions)
            ):
                last = None
            if last and ref and continues(last, push) is False:
                yield Gap(ref, last.new, push.old, push.date, last.message_id, push.message_id)
            last = push


def find_moved_tags(pushes: Sequence[PushNotice], refs: Sequence[Ref]) -> Iterator[MovedTag]:
    tags = {ref.name: ref for ref in refs if ref.is_tag}
    for (_, name), history in by_ref(p for p in pushes if p.action).items():
        if not (name and name.startswith("refs/tags/")):
            continue
        values: list[str] = []
        for push in history:
            earlier = push.old or (values[-1] if values else None)  # deleted, then made again
            if push.new and earlier and not same_id(earlier, push.new):
                yield MovedTag(name, earlier, push.new, push.date, push.pusher, announced=True)
            values += filter(None, [push.old, push.tagged, push.new])
        # `git fetch` leaves an existing tag alone, so an earlier value is only a stale clone.
        tag = tags.get(name)
        if (
            tag
            and values
            and not any(same_id(v, id) for v in values for id in (tag.id, tag.commit))
        ):
            yield MovedTag(name, values[-1], tag.id, None, None, announced=False)


class AnnouncedRefs:
    """The clone's refs and history, beside every push that was announced."""

    def __init__(self, repo: Clone, pushes: Sequence[PushNotice]) -> None:
        self.repo = repo
        self.refs = repo.refs
        self.pushes: dict[str, list[PushNotice]] = {}
        for push in pushes:
            self.pushes.setdefault(push.ref or "", []).append(push)
        ends = (id for push in pushes for id in (push.old, push.new) if id)
        self.full = repo.find_objects(ends, "commit")
        self.graph = repo.history.graph([*(ref.commit for ref in self.refs), *self.full.values()])
        self.reachable = self.graph.reach(ref.commit for ref in self.refs)
        self.tip = cache(self._tip)
        self._removals = Removals(pushes)
        self._newest = max(self.graph.times.values(), default=0)
        self._branches: dict[str, set[str]] = {}
        self._behind: dict[str, datetime | None] = {}

    def _tip(self, ref: str) -> Ref | None:
        """Return the clone's copy of the server's `ref`, preferring a remote-tracking branch."""
        name = ref.removeprefix("refs/heads/")
        choices = (f"refs/remotes/origin/{name}", ref)
        named = {other.name: other for other in self.refs}
        tracking = (other for other in self.refs if other.is_remote and other.short == name)
        return named.get(choices[0]) or next(tracking, None) or named.get(ref)

    def on_branch(self, ref: str | None, id: str | None) -> bool:
        if ref and ref not in self._branches:
            tip = self.tip(ref)
            self._branches[ref] = self.graph.reach([tip.commit] if tip else [])
        return bool(ref) and id in self._branches[ref or ""]

    @cached_property
    def _recent(self) -> Graph:
        """The history without what any ref held before its first announced push."""
        bases = (self.full.get(pushes[0].old or "") for pushes in self.pushes.values())
        old = self.graph.reach(filter(None, bases))
        recent = (Commit(id, parents=p) for id, p in self.graph.parents.items() if id not in old)
        return Graph.of(recent)

    def unannounced(self, ref: str, mentioned: set[str], until: int) -> list[str]:
        """Return the commits that reached `ref` in the archive's span and that no mail mentions."""
        history, tip, graph, times = self.pushes[ref], self.tip(ref), self._recent, self.graph.times
        if base := self.full.get(history[0].old or history[0].new or ""):
            seen = graph.reach([base])
        else:
            start = int(history[0].when.timestamp())
            seen = graph.reach(id for id in graph.parents if times[id] <= start)
        found: set[str] = set()
        for push in history:
            before = graph.reach(filter(None, [self.full.get(push.old or "")]), seen)
            within = graph.reach(filter(None, [self.full.get(push.new or "")]), seen)
            found |= before if "revisions" in push.cut else before | within
        if tip and history[-1].action != "deleted":
            found |= {id for id in graph.reach([tip.commit], seen) if times[id] <= until}
        silent = (id for id in found if id[:7] not in mentioned)
        return sorted(silent, key=graph.position.__getitem__, reverse=True)

    def ahead_of_mail(self, where: Filter, until: int) -> list[str]:
        """Return a warning for each announced branch that has commits newer than all the mail."""
        tips = (self.tip(ref) for ref in self.pushes if ref and where.takes_ref(ref))
        return [
            f"{tip.short} has commits that are newer than the newest mail, and were not judged"
            for tip in tips
            if tip and not tip.is_tag and tip.time > until
        ]

    def explain(self, mail: Announced) -> str | None:
        """Return why no ref leads to a commit, if the mail or the clone gives a reason."""
        if not mail.arrivals and not mail.removals:
            return "it was sent as a patch; no mail says that it was pushed"
        reasons = []
        for push in mail.arrivals:
            reasons.append(self._removal(mail, push) or self._absence(push)[0])
        if not reasons:
            return removal_text(mail.removals[-1])
        return reasons[-1] if all(reasons) else None

    def beyond(self, mail: Announced) -> str | None:
        """Return why the clone may not have fetched an unreachable commit, and the remedy."""
        absences = (self._absence(p) for p in mail.arrivals if not self._removal(mail, p))
        return next((f"{reason}; {cure}" for reason, cure in absences if reason), None)

    def _removal(self, mail: Announced, arrival: PushNotice) -> str | None:
        removal = self._removals.after(mail, arrival)
        return removal_text(removal) if removal else None

    def _absence(self, arrival: PushNotice) -> tuple[str | None, str | None]:
        """Return why the clone may lack what a push brought, and what would fetch it."""
        ref, fetch = arrival.ref or "", "run `git fetch`"
        if not (tip := self.tip(ref)):
            if not (ref.startswith(("refs/heads/", "refs/tags/")) and self.repo.fetches(ref)):
                cure = "fetch it, or choose others with --branch"
                return f"the clone does not fetch {ref or 'its branch'}", cure
            if arrival.date and arrival.date.timestamp() > self._newest:
                return f"the clone is behind: it has nothing as new as this push to {ref}", fetch
            return None, None
        if ref not in self._behind:
            self._behind[ref] = self._stops_at(ref, tip)
        if (stop := self._behind[ref]) and arrival.when >= stop:
            return f"the clone is behind: its {tip.short} stops at {tip.commit[:7]}", fetch
        ends = [self.graph.times[id] for id in self.graph.cut]
        if ends and (not arrival.date or self._is_before_boundary(arrival, max(ends))):
            return "the clone is shallow, and ends after this push", DEEPEN
        return None, None

    def _is_before_boundary(self, arrival: PushNotice, end: int) -> bool:
        """Whether `arrival` is at or before the push that brought a shallow boundary commit."""
        for push in reversed(self.pushes.get(arrival.ref or "", [])):
            brought = any(id.startswith(row.id) for id in self.graph.cut for row in push.revisions)
            if brought:
                return arrival.when <= push.when
        return arrival.when.timestamp() <= end

    def _stops_at(self, ref: str, tip: Ref) -> datetime | None:
        """Return when the server's `ref` moved on from the clone's `tip`, if it did."""
        history = self.pushes.get(ref, [])
        for push, following in reversed(list(zip(history, [*history[1:], None], strict=False))):
            if push.new and same_id(push.new, tip.commit):
                return following.when if following else None
            if push.old and same_id(push.old, tip.commit):
                return push.when
        if (
            history
            and tip.time < history[0].when.timestamp()
            and not self.full.get(history[0].old or "")
        ):
            return history[0].when  # older than the archive
        return None


def removal_text(push: PushNotice) -> str:
    """Return in words how a push took a commit off its ref."""
    is_deletion = push.action == "deleted"
    who = f" {'by' if is_deletion else 'from'} {push.pusher}" if push.pusher else ""
    when = f" on {push.date:%Y-%m-%d}" if push.date else ""
    if is_deletion:
        return f"{push.ref} was deleted{who}{when}"
    return f"discarded from {push.ref} by a force push{who}{when}"
