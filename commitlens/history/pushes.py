"""The history of each ref, which the mail keeps and git does not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from commitlens.model import PushNotice, Revision, same_id

_ONE_PUSH = timedelta(minutes=10)  # over which the mails of one push, or of two, may be shuffled
_ONE_SERIES = timedelta(hours=6)  # over which a slow mailer may send the mails of one push
_LOOK_AHEAD = 20
_REACH = timedelta(days=2)  # past which older mail changes a push only if that answers it
_FIRST = 512


def one_per_push(notices: Iterable[PushNotice]) -> list[PushNotice]:
    """The pushes that `notices` tell of, oldest first, without `commits`."""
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
    """The time of the oldest notice, or of the newest that may belong to one not yet read."""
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
    """One ref's pushes by date, except where their ends show that mails overtook each other."""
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
