"""How likely a project is to list a change, judged by the changes that it listed before."""

from collections.abc import Sequence

from commitlens.history.units import Unit
from commitlens.notes.brief.evidence import unnoticed_by_paths
from commitlens.notes.past.features import ANY, features_of
from commitlens.notes.past.regression import Example, Regression
from commitlens.notes.past.releases import PastChange

#: A change is listed from this probability on. It is low, as a lost fix costs more than a line.
THRESHOLD = 0.2
#: What each feature adds to the log-odds in projects at large, as `benchmarks/listing.py` fits it.
_GENERAL = {
    ANY: -1.5, "bot True": -1.3, "closes True": 1.0,
    "kind build": 0.1, "kind ci": -0.8, "kind dependency": -0.3, "kind docs": -0.6,
    "kind feature": 1.3, "kind fix": 0.8, "kind other": 0.1, "kind performance": 0.8,
    "kind refactor": -0.4, "kind revert": -0.1, "kind test": -1.0,
    "only None": 0.9, "only ci": -0.2, "only docs": 0.3, "only test": -0.6, "only tooling": -0.5,
    "role build": -0.4, "role config": -0.7, "role dependency": -0.2, "role docs": 0.2,
    "role generated": -0.1, "role other": 0.6, "role source": 0.2, "role test": 0.8,
}  # fmt: skip
#: The log-odds with no history: of a change that the diff shows to be noticed, and of another.
_NOTICED, _UNNOTICED = 1.0, -3.0
#: What it adds to the log-odds if the diff changes public API, or shows that users see nothing.
#: Past diffs are not read, so these two are not learned.
_API, _QUIET_DIFF = 1.0, -1.2
#: The inverse of the L2 penalty, by a feature's first word. Words of subjects have the least.
_STRENGTHS = {
    "any": 2.4,
    "only": 1.2,
    "bot": 1.2,
    "request": 1.2,
    "by": 0.6,
    "path": 0.6,
    "suffix": 0.6,
}
_STRENGTH = 0.3
_HALF_LIFE = 500  # changes


class Listing:
    def __init__(self, changes: Sequence[PastChange]) -> None:
        """Learn from `changes`, newest first. Those with a note of their own were never chosen."""
        examples = [
            Example(c.features, _general(c.features), c.is_listed, 0.5 ** (age / _HALF_LIFE))
            for age, c in enumerate(changes)
            if not c.has_note
        ]
        self.size, self.listed = len(examples), sum(example.label for example in examples)
        self._model = Regression(examples, _strength)

    def probability(self, unit: Unit, *, is_noticed: bool, changes_api: bool) -> float:
        """Return the chance of an entry. `is_noticed` is the verdict of the diff."""
        features, by_paths = features_of(unit), not unnoticed_by_paths(unit.commit.files or ())
        learned = (
            _general(features)
            + _QUIET_DIFF * (by_paths and not is_noticed)
            + _API * (changes_api or (is_noticed and not by_paths))
        )
        trust, by_diff = min(1, self.size / 100), _NOTICED if is_noticed else _UNNOTICED
        return self._model.probability(features, trust * learned + (1 - trust) * by_diff)


def _general(features: Sequence[str]) -> float:
    return sum(_GENERAL.get(feature, 0) for feature in features)


def _strength(feature: str) -> float:
    word, space, _ = feature.partition(" ")
    return _STRENGTHS.get(word, _STRENGTH) if space else _STRENGTH
