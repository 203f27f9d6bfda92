"""The history of each ref, which the mail keeps and git does not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from commitlens.git.clone import DEEPEN, Clone
from commitlens.git.graph import Graph
from commitlens.model import PushNotice, Revision, same_id

_ONE_PUSH = timedelta(minutes=10)  # within which mails may arrive out of order
_ONE_SERIES = timedelta(hours=6)  # over which a slow mailer may send the mails of one push
_LOOK_AHEAD = 20
_REACH = timedelta(days=2)  # mail older than this affects a push only through a reply
_FIRST = 512


def one_per_push(notices: Iterable[PushNotice]) -> list[PushNotice]:
    """Return one record for each push in `notices`, oldest first, without `commits`."""
    pushes: list[PushNotice] = []
    parts = []
    for notice in notices:
        if notice.action:
            pushes.append(replace(notice, revisions=_rows(notice), commits=[]))
        elif notice.ref:
            parts.append(notice)

    # A mail about one commit belongs to the push that lists it, or that it answers.
    listed: dict[tuple[str | None, str | None, str], list[PushNotice]] = {}

    def lists(push: PushNotice, rows: list[Revision]) -> None:
        for row in rows:
            if not row.is_removal:
                listed.setdefault((push.repo, push.ref, row.id[:7]), []).append(push)

    def is_listed(part: PushNotice, row: Revision) -> bool:
        return any(is_part_of(part, p) for p in listed.get((part.repo, part.ref, row.id[:7]), ()))

    for push in pushes:
        lists(push, push.revisions)
    answered = {(push.message_id, push.ref): push for push in pushes if push.message_id}
    for part in parts:
        rows = [row for row in _rows(part) if not is_listed(part, row)]
        if not rows:
            continue
        lists(part, rows)
        # tip-bot answers the patch on another list, so a reply joins only a named pusher's mail.
        thread = (part.in_reply_to if part.pusher else None) or part.message_id
        if thread and (thread, part.ref) in answered:
            answered[thread, part.ref].revisions += rows
        else:
            push = replace(part, revisions=rows, commits=[])
            push.warnings = [*part.warnings, "no mail gives the two ends of this push"]
            pushes.append(push)
            if thread:
                answered[thread, part.ref] = push

    chains = [_chained(history) for history in by_ref(pushes).values()]
    order = []
    for chain in chains:
        times = sorted(push.when for push in chain)
        order += [
            (time, push.repo or "", push.ref or "", number, push)
            for number, (time, push) in enumerate(zip(times, chain, strict=True))
        ]
    return [entry[-1] for entry in sorted(order, key=lambda entry: entry[:-1])]


def newest_first(
    undated: list[PushNotice], dated: Iterator[PushNotice], since: datetime | None = None
) -> Iterator[PushNotice]:
    """Yield what `one_per_push` gives, in reverse, without waiting for all the notices.

    `dated` has the newest first. It may stop at any push that is older than `since`.
    """
    read: list[PushNotice] = []
    given: Counter[object] = Counter()
    size, is_last = _FIRST, False
    while not is_last:
        read += islice(dated, size - len(read))
        is_last, size = len(read) < size, size * 8
        horizon = None if is_last else _horizon(read)
        seen: Counter[object] = Counter()
        for push in reversed(one_per_push([*undated, *reversed(read)])):
            if horizon and push.when - horizon <= _REACH:
                break
            seen[key := (push.repo, push.ref, push.when, push.source)] += 1
            if seen[key] > given[key]:
                given[key] += 1
                yield push
        if horizon and since and since - horizon > 2 * _REACH:
            return


def _horizon(read: list[PushNotice]) -> datetime:
    """Return the time at or before which unread mail may still change a push."""
    known = {None, *(notice.message_id for notice in read)}
    orphans = (n for n in read if n.ref and not n.action and n.in_reply_to not in known)
    return next(orphans, read[-1]).when


def is_part_of(part: PushNotice, push: PushNotice) -> bool:
    """Whether a mail about a commit can be of `push`, which brought that commit to the same ref."""
    if not (part.date and push.date) or abs(part.date - push.date) <= _ONE_SERIES:
        return True
    return bool(part.in_reply_to) and part.in_reply_to in (push.message_id, push.in_reply_to)


def by_ref(pushes: Iterable[PushNotice]) -> dict[tuple[str | None, str | None], list[PushNotice]]:
    histories: dict[tuple[str | None, str | None], list[PushNotice]] = {}
    for push in pushes:
        histories.setdefault((push.repo, push.ref), []).append(push)
    return histories


def continues(last: PushNotice, push: PushNotice) -> bool | None:
    """Whether `push` starts where `last` ended; None if the mail does not give both."""
    if (not last.new and last.action != "deleted") or (not push.old and push.action != "created"):
        return None
    return same_id(last.new, push.old) if last.new and push.old else last.new == push.old


def _rows(notice: PushNotice) -> list[Revision]:
    known = {row.id[:7] for row in notice.revisions}
    described = (c for c in notice.commits if c.id and c.id[:7] not in known)
    return notice.revisions + [Revision("new", c.id or "", c.subject) for c in described]


def _chained(history: list[PushNotice]) -> list[PushNotice]:
    """Return one ref's pushes by date, reordered where their ids show that mail came late."""
    waiting = sorted(history, key=lambda push: push.when)[::-1]
    chain: list[PushNotice] = []
    while waiting:
        near = [
            p for p in waiting[: -_LOOK_AHEAD - 1 : -1] if p.when - waiting[-1].when <= _ONE_PUSH
        ]
        following = (p for p in near if chain and continues(chain[-1], p))
        unpreceded = (p for p in near if not any(o is not p and continues(o, p) for o in near))
        push = next(following, None) or next(unpreceded, near[0])
        del waiting[-1 - next(n for n, other in enumerate(near) if other is push)]
        if not (chain and _repeats(chain[-1], push)):
            chain.append(push)
    return chain


def _repeats(last: PushNotice, push: PushNotice) -> bool:
    """Whether `push` is `last` again, as announced on another list."""
    same_ends = (last.old, last.new, last.action) == (push.old, push.new, push.action)
    known = all((push.old, push.new)) if push.action == "updated" else any((push.old, push.new))
    return same_ends and known and push.when - last.when <= _ONE_PUSH


def is_undecided(push: PushNotice) -> bool:
    """Whether a push moved a branch between two known commits, and may have been forced."""
    return bool(push.forced is None and push.old and push.new and not push.is_tag)


def mark_forced(repo: Clone, pushes: Sequence[PushNotice], graph: Graph | None = None) -> None:
    """Set `forced` where the mail left it open and the clone can tell.

    A push was forced unless its old commit is an ancestor of its new one, which a clone that has
    the new one and all its history would have too. Commits that it dropped are added to its rows,
    if the clone still has them. A `graph` must hold the whole history of the pushes' ends.
    """
    pushes = list(filter(is_undecided, pushes))
    full = repo.find_objects((id or "" for p in pushes for id in (p.old, p.new)), "commit")
    graph = graph or repo.history.graph(full.values())
    cut_off = graph.descendants(graph.cut)
    dropped: list[tuple[PushNotice, list[str]]] = []
    for push in pushes:
        old, new = full.get(push.old or ""), full.get(push.new or "")
        if not new:
            continue
        if graph.holds(new, old) if old else _is_ancestor(graph, push.old or "", new):
            push.forced = False
        elif old and not any(id in graph.cut for id in graph.between(old, new)[0]):
            push.forced = True
            dropped.append((push, graph.between(new, old)[0]))
        elif new not in cut_off:
            push.forced = True
    lost = repo.commits((id for _, ids in dropped for id in ids))
    for push, ids in dropped:
        push.revisions = [*(Revision("omit", id, lost[id].subject) for id in ids), *push.revisions]


def undecided_warning(repo: Clone | None, count: int) -> str:
    """Return a warning that `count` pushes may have been forced, with the remedy."""
    reason = "the mail does not say; run it inside a clone, or give --repo DIR"
    if repo:
        reason = (
            f"the clone is shallow; {DEEPEN}" if repo.boundary else "the clone lacks their tips"
        )
    return (
        f"cannot tell whether {count:,} push{'es were' if count != 1 else ' was'} forced: {reason}"
    )


def _is_ancestor(graph: Graph, prefix: str, head: str) -> bool:
    """Whether an unresolved id, ambiguous or beyond a shallow clone, is an ancestor of `head`."""
    hidden = (id for id, parents in graph.cut.items() if any(p.startswith(prefix) for p in parents))
    shared = (id for id in graph.parents if id.startswith(prefix)) if len(prefix) < 12 else ()
    return any(graph.holds(head, id) for id in [*hidden, *shared])
