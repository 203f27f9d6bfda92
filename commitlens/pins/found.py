"""The moves that the gate is to judge, from whichever source."""

from dataclasses import dataclass, field

from commitlens.model import FileChange
from commitlens.pins.moves import Move, Step, add_up_to
from commitlens.pins.waivers import CommitMessages


@dataclass(slots=True)
class Compared:
    """Two states that were held against each other. None is nothing, or the index."""

    base: str | None
    head: str | None
    #: What named them, such as "the arguments" or a CI service's variables.
    source: str


@dataclass(slots=True)
class Found:
    title: str
    #: Each with what its authors said.
    steps: list[tuple[Step, CommitMessages]] = field(default_factory=list)
    compared: list[Compared] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: The superproject's branch, where the CI job names it.
    branch: str | None = None
    #: The files of a change that is in mail, oldest first.
    files: list[FileChange] = field(default_factory=list)

    @property
    def moves(self) -> list[Move]:
        return [move for step, _ in self.steps for move in step.moves]

    def add(self, step: Step, words: CommitMessages) -> None:
        """Add those moves of `step` that the moves so far do not make, one after the other."""
        origins, made = set(map(_origin, self.moves)), [move.ends for move in self.moves]
        step.moves = [
            m for m in step.moves if not (_origin(m) in origins and add_up_to(made, m.ends))
        ]
        self.steps.append((step, words))


def _origin(move: Move) -> tuple[object, ...]:
    old = move.old
    return move.first.path, old and (old.commit, old.url, old.branch), not move.new


def some_ids(ids: list[str]) -> str:
    more = f" and {len(ids) - 3:,} more" if ids[3:] else ""
    return ", ".join(id[:7] for id in ids[:3]) + more
