"""How likely a project is to list a change, judged by the changes that it listed before."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from commitlens.history.units import Unit
from commitlens.messages.references import closed_issues
from commitlens.messages.titles import is_bot, without_numbers
from commitlens.notes.brief.evidence import unnoticed_by_paths
from commitlens.notes.past.regression import Example, Regression
from commitlens.notes.past.releases import PastChange

#: A change is listed from this probability on. It is low, as a lost fix costs more than a line.
THRESHOLD = 0.18
#: The log-odds before learning: of a change that general evidence keeps, and of one that it drops.
_NOTICED, _UNNOTICED = 1.0, -3.0
#: What it adds to the log-odds if the diff changes public API, or shows that users see nothing.
#: Past diffs are not read, so these two are not learned.
_API, _QUIET_DIFF = 1.0, -1.5
_STRENGTH = 0.5  # the inverse of the L2 penalty
_HALF_LIFE = 500  # changes
_MOST_FILES = 12


class Listing:
    def __init__(self, changes: Sequence[PastChange]) -> None:
        """Learn from `changes`, newest first. Those with a note of their own were never chosen."""
        examples = [
            Example(features_of(c.unit), _prior(c.unit), c.is_listed, 0.5 ** (age / _HALF_LIFE))
            for age, c in enumerate(changes)
            if not c.has_note
        ]
        self.size, self.listed = len(examples), sum(example.label for example in examples)
        self._model = Regression(examples, _STRENGTH)

    def probability(self, unit: Unit, *, is_noticed: bool, changes_api: bool) -> float:
        """Return the chance of an entry. `is_noticed` is the verdict of general evidence."""
        by_paths, general = _prior(unit), _NOTICED if is_noticed else _UNNOTICED
        learned = (
            by_paths
            + _QUIET_DIFF * (general < by_paths)
            + _API * (changes_api or general > by_paths)
        )
        trust = min(1, self.size / 100)
        return self._model.probability(features_of(unit), trust * learned + (1 - trust) * general)


def _prior(unit: Unit) -> float:
    return _UNNOTICED if unnoticed_by_paths(unit.commit.files or ()) else _NOTICED


def features_of(unit: Unit) -> list[str]:
    """Return what is known of a change without its diff, as words."""
    commit, (title, kind, _) = unit.commit, unit.headline()
    files, author = commit.files or [], unit.work[0].author
    words = [word[:6] for word in re.findall(r"[^\W\d_]{2,}", without_numbers(title[:200]).lower())]
    paths = [PurePosixPath(file.path) for file in files[:_MOST_FILES]]
    roles = sorted({file.role or "" for file in files})
    closes = any(closed_issues(each.message or "") for each in (commit, *unit.members))
    found = [
        "", "every", *words, f"first {words[:1]}", f"kind {kind}", f"by {author.name}",
        f"bot {is_bot(author.name or '')}", f"request {bool(commit.pull_request)}",
        f"closes {closes}", f"files {min(len(files).bit_length(), 5)}", f"roles {roles}",
        f"only {unnoticed_by_paths(files)}", *(f"role {role}" for role in roles),
        *(f"suffix {path.suffix}" for path in paths),
        *(f"path {path.parts[:depth]}" for path in paths for depth in (1, 2, 3)),
    ]  # fmt: skip
    return list(dict.fromkeys(found))
