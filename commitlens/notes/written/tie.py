"""Find the change that each note is about."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from commitlens.history.units import Unit
from commitlens.messages.titles import TICKET, clean, title_of
from commitlens.notes.written.note import Written
from commitlens.regex import lazy_regex

#: A commit that adds more notes than this is taken to describe other commits' work.
_MOST_OWN = 3
#: A ticket's key, or the first digits of a commit's id.
_NAMES = lazy_regex(rf"\b(?:{TICKET}\b|[0-9a-f]{{7}})")
_COMMON = {"the", "and", "for", "with", "when", "that", "now", "not", "are", "fix", "add", "use"}
T = TypeVar("T")


def tie(
    notes: Sequence[Written], unit_of: Mapping[str | None, Unit], listed: Sequence[Unit]
) -> dict[str, list[Written]]:
    """Return the notes by the id of their change. `unit_of` has the change of each commit.

    A note's change is the pull request that it names, or else that of the commit that wrote it. A
    note that was written after the fact goes to the commit or the ticket that it names, or to the
    change whose title has its words. One that stands in two places counts once.
    """
    by_number = {unit.commit.pull_request: unit for unit in unit_of.values()}
    written = Counter(note.commit for note in notes)
    cleaned = [(clean(title_of(unit.commit)), unit) for unit in listed if notes]
    titles = [(telling_words(text), unit) for (text, _, _), unit in cleaned]
    by_name = {key: unit for (_, _, tickets), unit in cleaned for key in tickets}
    by_name |= {id[:7]: unit for id, unit in unit_of.items() if id}
    tied: dict[str, list[Written]] = {}
    first: dict[tuple[str, str | None], Written] = {}
    for note in notes:
        unit = unit_of[note.commit]
        named = [by_number[n] for n in (*note.pull_requests, *note.numbers) if n in by_number]
        if note.source == "message" or any(other is unit for other in named):
            pass
        elif named:
            unit = named[0]
        elif written[note.commit] > _MOST_OWN or not _is_work(unit, listed):
            cited = (by_name[name] for name in _NAMES.findall(note.raw) if name in by_name)
            unit = next(cited, None) or described(telling_words(note.text or ""), titles) or unit
        kept = first.setdefault((unit.id, note.text or note.category), note)
        if kept is note:
            tied.setdefault(unit.id, []).append(note)
        else:
            kept.numbers += [number for number in note.numbers if number not in kept.numbers]
    return tied


def _is_work(unit: Unit, listed: Sequence[Unit]) -> bool:
    """Whether a change is listed, and does more than write documentation."""
    files = unit.commit.files or ()
    return any(other is unit for other in listed) and any(file.role != "docs" for file in files)


def described(words: set[str], titles: Sequence[tuple[set[str], T]]) -> T | None:
    """Return the change whose title shares the most with `words`, if that is half of the title."""
    alike = [(len(own & words), unit) for own, unit in titles if 2 * len(own & words) >= len(own)]
    shared, unit = max(alike, key=lambda pair: pair[0], default=(0, None))
    return unit if shared > 1 else None


def telling_words(text: str) -> set[str]:
    """Return the first four letters of each uncommon word, so that "close" matches "closing"."""
    return {word[:4] for word in re.findall(r"[a-z\d]{3,}", text.lower()) if word not in _COMMON}
