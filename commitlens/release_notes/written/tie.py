"""Find the change that each note is about."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from commitlens.messages.titles import clean, title_of
from commitlens.release_notes.selection import Unit
from commitlens.release_notes.written.note import Written

#: A commit that adds more notes to a changelog than this tells of other commits' work.
_MOST_OWN = 3
_COMMIT = re.compile(r"\b([0-9a-f]{7})[0-9a-f]{0,57}\b")
_COMMON = {"the", "and", "for", "with", "when", "that", "now", "not", "are", "fix", "add", "use"}


def tie(
    notes: Sequence[Written], unit_of: Mapping[str | None, Unit], listed: Sequence[Unit]
) -> dict[str, list[Written]]:
    """Return the notes by the id of their change, given each commit's and those that are listed.

    That is the pull request that a note names, or else the change of the commit that wrote it. A
    note that was written after the fact goes to the commit that it names, or to the change whose
    title has its words. One that stands in two places counts once.
    """
    by_number = {unit.commit.pull_request: unit for unit in unit_of.values()}
    by_id = {id[:7]: unit for id, unit in unit_of.items() if id}
    written = Counter(note.commit for note in notes)
    titles = [(_words(clean(title_of(unit.commit))[0]), unit) for unit in listed if notes]
    tied: dict[str, list[Written]] = {}
    first: dict[tuple[str, str | None], Written] = {}
    for note in notes:
        unit = unit_of[note.commit]
        named = [by_number[n] for n in (*note.pull_requests, *note.numbers) if n in by_number]
        if note.source == "message" or any(other is unit for other in named):
            pass
        elif named:
            unit = named[0]
        elif written[note.commit] > _MOST_OWN or all(other is not unit for other in listed):
            cited = (by_id[id] for id in _COMMIT.findall(note.raw) if id in by_id)
            unit = next(cited, None) or _described(_words(note.text or ""), titles) or unit
        if first.setdefault((unit.id, note.text or note.category), note) is note:
            tied.setdefault(unit.id, []).append(note)
    return tied


def _described(words: set[str], titles: Sequence[tuple[set[str], Unit]]) -> Unit | None:
    """Return the change whose title shares the most with `words`, if that is half of the title."""
    alike = [(len(own & words), unit) for own, unit in titles if 2 * len(own & words) >= len(own)]
    shared, unit = max(alike, key=lambda pair: pair[0], default=(0, None))
    return unit if shared > 1 else None


def _words(text: str) -> set[str]:
    """Return the beginnings of the telling words, which "close" and "closing" have in common."""
    return {word[:4] for word in re.findall(r"[a-z\d]{3,}", text.lower()) if word not in _COMMON}
