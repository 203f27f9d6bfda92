"""A changelog's section titles or labels, their order, and which changes go under which."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from commitlens.history.units import Unit
from commitlens.messages.titles import clean
from commitlens.notes.brief.sections import section_by_words, section_named
from commitlens.notes.entries import BREAKING, SECURITY, TITLES, Entry
from commitlens.notes.entry_form import EntryForm, label_of
from commitlens.notes.file.read import Note
from commitlens.notes.past.features import features_of
from commitlens.notes.past.regression import Example, Regression
from commitlens.notes.past.releases import PastChange

_RELEASES = 12
_MOST_EXAMPLES = 300
#: The log-odds before learning: of a title that names the change's section, and of another.
_NAMED, _OTHER = 1.0, -2.5
#: Where the file has no title for a section, another must be this likely to be taken.
_LIKELY = 0.2


class Titles:
    def __init__(
        self, releases: Sequence[Sequence[Note]], form: EntryForm | None,
        changes: Sequence[PastChange] = (), configured: Sequence[str] = (),
    ) -> None:  # fmt: skip
        """Learn from `releases`, newest first. `configured` replaces their titles."""
        self._is_labelled, self._is_closed = bool(form and form.label), bool(configured)
        orders = [list(dict.fromkeys(map(self._title, notes))) for notes in releases[:_RELEASES]]
        #: The titles that the file usually has, in its order.
        self.order = list(configured) or _usual([list(filter(None, own)) for own in orders])
        known = {title.casefold(): title for title in self.order}
        titled = ((c, known.get(self._title(c.note).casefold())) for c in changes if c.note)
        pairs = [(change, title) for change, title in titled if title][:_MOST_EXAMPLES]
        rows = [(_features(own := _section(c.unit), c.features), own, t) for c, t in pairs]
        self._models = {
            title: Regression(
                [Example(f, _prior(title, own), t == title) for f, own, t in rows], lambda _: 0.3
            )
            for title in self.order
        }
        self._is_learned = len(rows) >= 20

    def _title(self, note: Note) -> str:
        return (label_of(note.text) if self._is_labelled else note.section or "").strip("*_: ")

    def has(self, section: str) -> bool:
        """Whether one of the titles names this section of ours."""
        return section in map(section_named, self.order)

    def choose(self, entry: Entry, unit: Unit | None) -> str | None:
        """Return the file's title for an entry; None if it has none that fits."""
        own = entry.section or TITLES[entry.kind]
        filed = next(
            (t for t in self.order if t.casefold() == (entry.filed or "").casefold()), None
        )
        if filed:
            return filed
        wanted = BREAKING if entry.breaking and self.has(BREAKING) else own
        if wanted in (BREAKING, SECURITY) or entry.filed or entry.is_placed:
            if named := next((t for t in self.order if section_named(t) == wanted), None):
                return named
            if wanted == SECURITY or entry.is_placed or (entry.filed and not self._is_closed):
                return None
        features = _features(own, features_of(unit)) if unit else []
        chances = {
            title: model.probability(features, _prior(title, own))
            for title, model in self._models.items()
            if entry.breaking or section_named(title) not in (BREAKING, SECURITY)
        }
        best = max(chances, key=chances.__getitem__, default=None)
        if best and (chances[best] >= _LIKELY or self._is_learned):
            return best
        # A file whose only title names no section, such as "What's Changed", has all under it.
        if len(self.order) == 1 and not section_named(self.order[0]):
            return self.order[0]
        return self.order[-1] if self._is_closed else None


def _section(unit: Unit) -> str:
    title, kind, _ = unit.headline()
    subject, scope, _ = clean(title)
    return section_by_words(subject, kind, scope) or TITLES[kind]


def _features(section: str, others: Sequence[str]) -> list[str]:
    return [f"section {section}", *others]


def _prior(title: str, section: str) -> float:
    return _NAMED if section_named(title) == section else _OTHER


def _usual(orders: list[list[str]]) -> list[str]:
    """Return the titles that recur or name a section, each in its usual spelling and place."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for title in (title for order in orders for title in order):
        if not re.search(r"[\d\[`]|contributor", title, re.IGNORECASE):
            spellings[title.casefold()][title] += 1
    kept = {key: own for key, own in spellings.items() if own.total() > 1}
    for key, own in spellings.items():
        if (name := section_named(key)) and name not in map(section_named, kept):
            kept[key] = own
    if not kept and len(orders) == 1:
        kept = spellings
    newest = {title.casefold() for order in orders[:3] for title in order} & kept.keys()
    if len(newest) == 1 and not section_named(*newest):  # one title now has all under it
        kept = {key: kept[key] for key in newest}
    lead: Counter[tuple[str, str]] = Counter()
    for order in orders:
        lead.update(combinations([title.casefold() for title in order], 2))

    def place(key: str) -> float:
        met = [lead[other, key] / n for other in kept if (n := lead[other, key] + lead[key, other])]
        return sum(met) / len(met) if met else 1

    return [kept[key].most_common(1)[0][0] for key in sorted(kept, key=place)]
