"""What a person changed about entries, in the settings."""

from collections.abc import Sequence

from commitlens.config import Correction
from commitlens.history.units import Selection, Unit
from commitlens.messages.titles import title_of
from commitlens.notes.brief.sections import kind_of, section_named
from commitlens.notes.entries import BREAKING, Entry

_LONGEST = 1000  # characters that a pattern is tried on


class Corrections:
    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._all = corrections
        self._used: set[int] = set()

    def of(self, unit: Unit, text: str = "") -> list[Correction]:
        """Return the corrections for a change, of which `text` may be the entry."""
        found = [correction for correction in self._all if _matches(correction, unit, text)]
        self._used.update(map(id, found))
        return found

    def asks_for(self, unit: Unit) -> bool:
        """Whether a person has worded or placed this change, and so wants it listed."""
        return any(not correction.hide for correction in self.of(unit))

    def apply(self, entries: Sequence[Entry], selection: Selection) -> list[Entry]:
        """Return the entries as corrected. A commit that has none left is omitted."""
        kept: list[Entry] = []
        for entry in entries if self._all else ():
            found = self.of(selection.all[entry.id], entry.subject)
            for correction in found:
                _correct(entry, correction)
            # New words for a change that had several notes stand for them all.
            is_repeat = found and any((e.id, e.subject) == (entry.id, entry.subject) for e in kept)
            if not (is_repeat or any(correction.hide for correction in found)):
                kept.append(entry)
        for id in {e.id: 0 for e in entries if self._all}.keys() - {e.id for e in kept}:
            selection.omit(id, "hidden", "a correction in the settings hides it")
        return kept if self._all else list(entries)

    def unused(self) -> list[str]:
        """Return a warning that names the corrections which have matched nothing, if any has."""
        names = ", ".join(str(each) for each in self._all if id(each) not in self._used)
        return [f"in the settings, these corrections match no entry: {names}"] if names else []


def _matches(correction: Correction, unit: Unit, text: str) -> bool:
    if pattern := correction.pattern:
        return any(
            pattern.search(words[:_LONGEST]) for words in (text, title_of(unit.commit)) if words
        )
    if id := correction.commit:
        return any((commit.id or "").startswith(id) for commit in (unit.commit, *unit.members))
    return correction.pull_request == unit.commit.pull_request


def _correct(entry: Entry, correction: Correction) -> None:
    if correction.text:
        entry.subject, entry.source = correction.text, "settings"
        entry.scope, entry.also, entry.cut, entry.verbatim = None, None, False, None
    if correction.section:
        entry.section = section_named(correction.section) or correction.section
        entry.kind = kind_of(entry.section) or entry.kind
        entry.filed = correction.section
        entry.breaking, entry.is_placed = entry.section == BREAKING, True
