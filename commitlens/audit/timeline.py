"""A pull request's events as one timeline, with its state and labels."""

import re
from collections import defaultdict
from datetime import timedelta

from commitlens.diff.loose import squash
from commitlens.model import Discussion, EventNotice

_STATES = {"opened": "open", "reopened": "open", "closed": "closed", "merged": "merged"}
_STAGE = {"opened": 0, "closed": 2, "merged": 2}
_CLOSE_OR_REOPEN = ("closed", "reopened")
_RELAY_LAG = timedelta(days=1)
_SAME_MAIL = timedelta(minutes=2)  # within which it reaches every list
_MAX_REPEATS = 50  # compared with, so that time stays linear


def in_order(events: list[EventNotice]) -> list[EventNotice]:
    """Return each event once, in order. Two relays, and a page, may all tell of the same one."""
    alike: defaultdict[tuple[object, ...], list[EventNotice]] = defaultdict(list)
    for event in sorted(events, key=lambda e: (e.pasted, bool(e.cut), e.actor is None)):
        group = alike[_key(event)]
        if all(_is_posted_twice(earlier, event) for earlier in group[-_MAX_REPEATS:]):
            group.append(event)
    kept = [event for group in alike.values() for event in group]
    # The comments of a page and of the older relay have no link to go by, only their words.
    said: defaultdict[tuple[str, str], list[EventNotice]] = defaultdict(list)
    for event in filter(_comment_number, kept):
        said[event.action, squash(event.body or "")].append(event)
    unique = [
        event
        for event in kept
        if _comment_number(event)
        or not any(
            event.actor in (None, linked.actor) and _is_duplicate(linked, event)
            for linked in said[event.action, squash(event.body or "")]
        )
    ]
    arrived = {id(event): number for number, event in enumerate(events)}
    unique.sort(key=lambda event: arrived[id(event)])
    if all(event.date for event in unique):
        return _without_duplicates(sorted(unique, key=lambda event: event.when))

    # GitHub numbers comments in order; an event with neither time nor number keeps its place.
    places = [n for n, event in enumerate(unique) if "#issuecomment-" in (event.url or "")]
    comments = sorted(
        (unique[n] for n in places), key=lambda e: (_comment_number(e), e.action != "commented")
    )
    for place, comment in zip(places, comments, strict=True):
        unique[place] = comment
    places = [n for n, event in enumerate(unique) if event.date or event.day]
    for place, event in zip(
        places, sorted((unique[n] for n in places), key=lambda e: e.when), strict=True
    ):
        unique[place] = event
    # What was reopened did not end with its first closing.
    stages = _STAGE | ({"closed": 1} if any(e.action == "reopened" for e in unique) else {})
    return _without_duplicates(sorted(unique, key=lambda event: stages.get(event.action, 1)))


def _without_duplicates(events: list[EventNotice]) -> list[EventNotice]:
    """Return `events` with each closing or reopening once.

    Two relays tell of one closing or reopening moments apart, and a page with no time.
    """
    kept: list[EventNotice] = []
    last = None
    for event in events:
        if event.action in _CLOSE_OR_REOPEN:
            if last is not None and _is_duplicate(kept[last], event):
                kept[last] = max(kept[last], event, key=lambda e: (bool(e.date), bool(e.actor)))
                continue
            last = len(kept)
        kept.append(event)
    return kept


def _is_duplicate(first: EventNotice, second: EventNotice) -> bool:
    if first.action != second.action:
        return False
    return not (first.date and second.date) or abs(second.date - first.date) < _RELAY_LAG


def _is_posted_twice(first: EventNotice, second: EventNotice) -> bool:
    """Whether two equal comments were posted twice, and not just mailed twice.

    A "retest this please" that one relay mailed twice, minutes apart, was written twice.
    """
    if first.action != "commented" or _comment_number(first) or first.emitter != second.emitter:
        return False
    return bool(first.date and second.date and abs(second.date - first.date) > _SAME_MAIL)


def _comment_number(event: EventNotice) -> int:
    match = re.search(r"#\D{1,30}(\d{1,18})$", event.url or "")
    return int(match[1]) if match else 0


def _key(event: EventNotice) -> tuple[object, ...]:
    if event.action in ("opened", "merged"):
        return (event.action,)
    if event.action in _CLOSE_OR_REOPEN:
        return (id(event),)  # only their order tells a repeat from a second time
    if number := _comment_number(event):
        return event.action, number, squash(event.body or "") if event.action == "edited" else ""
    return event.action, event.actor, event.new, squash(event.body or ""), event.when.date()


def state_of(events: list[EventNotice]) -> str | None:
    """Return "open", "closed" or "merged" by the last such event. A merge is final."""
    states = [_STATES[event.action] for event in events if event.action in _STATES]
    return "merged" if "merged" in states else states[-1] if states else None


def title_of(events: list[EventNotice]) -> str | None:
    """Return the latest title, preferring one that was not cut."""
    titled = [event for event in events if event.title]
    return max(reversed(titled), key=lambda e: "title" not in e.cut).title if titled else None


def labels_of(events: list[EventNotice]) -> list[str]:
    """Return the labels that commands to a label bot have set. Mail reports no others."""
    labels: dict[str, str] = {}
    for event in events:
        for command in event.bot_commands if event.action != "removed" else ():
            if "label" not in (command.bot or "") + command.command:
                continue
            verb = command.command.split()[0]
            if verb == "update":
                labels.clear()
            for label in command.arguments:
                if verb == "remove":
                    labels.pop(label.casefold(), None)
                elif verb in ("add", "update"):
                    labels[label.casefold()] = label
    return list(labels.values())


def people_of(events: list[EventNotice]) -> list[str]:
    return list(dict.fromkeys(event.actor for event in events if event.actor))


def in_brief(events: list[EventNotice]) -> Discussion:
    return Discussion(
        title=title_of(events),
        state=state_of(events),
        comments=sum(event.action == "commented" for event in events),
        reviews=sum(event.action in ("reviewed", "approved") for event in events),
        people=people_of(events),
    )
