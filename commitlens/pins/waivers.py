"""Whether a trailer permits a pin to go back.

A trailer in a commit message covers the moves up to that commit. One in the description of a pull
request, or in the message of the commit being made, covers the whole change.
"""

from dataclasses import dataclass, field

from commitlens.git.graph import Graph
from commitlens.messages.footers import trailers
from commitlens.model import Commit
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.moves import Ends, Move, add_up_to
from commitlens.pins.steps import Superproject, steps_between

TRAILER, PIN_TRAILER = "Allow-Submodule-Rewind", "Allow-Pin-Rewind"


@dataclass(slots=True)
class CommitMessages:
    """What the authors of a change said about it."""

    #: The messages that speak of the whole change.
    whole: list[str] = field(default_factory=list)
    #: Why there may be more messages than these.
    incomplete: str | None = None
    #: The change's commits, oldest first.
    commits: list[Commit] = field(default_factory=list)
    #: Other text that may name a submodule, but permits nothing.
    remarks: list[str] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        return [*self.whole, *(commit.message or "" for commit in self.commits), *self.remarks]


def tidy_path(path: str) -> str:
    """Return a submodule's path as git has it, from the way that a person may write it."""
    return path.strip().strip("`").removeprefix("./").rstrip("/")


def is_waived(
    move: Move, said: CommitMessages, top: Superproject | None, clones: SubmoduleClones
) -> bool:
    """Whether a trailer names the submodule, and no commit after that trailer redirects it
    or takes it back.
    """
    names = _names(move)

    def waives(message: str) -> bool:
        values = [*trailers(message, TRAILER), *trailers(message, PIN_TRAILER)]
        return any(tidy_path(path) in names for v in values for path in (v, *v.split(",")))

    if any(map(waives, said.whole)):
        return True
    waivers = [commit.id or "" for commit in said.commits if waives(commit.message or "")]
    if not (waivers and top):
        return False
    covered = Graph.of(reversed(said.commits)).reach(waivers)
    pairs = [(c, p or None) for c in said.commits for p in c.parents or [""]]
    steps = steps_between(top, [(commit.id or "", parent) for commit, parent in pairs])
    made: list[Ends] = []
    same: list[Move] = []
    for (commit, _), step in zip(pairs, steps, strict=True):
        is_later = commit.id not in covered
        if is_later and (
            not step
            or step.unread
            or any(move.last.path.startswith(f"{o.last.path}/") for o in step.moves)
        ):
            return False
        for other in (o for o in step.moves if names & _names(o)) if step else ():
            # A merge repeats the moves of the commits that it brings.
            if is_later and not (commit.is_merge and add_up_to(made, other.ends)):
                same.append(other)
            made.append(other.ends)
    if clone := move.clone:
        clones.measure_in(clone, same, nested=False)
    return all(
        other.change in ("forward", "unchanged")
        and (other.first.url, other.first.branch) == (other.last.url, other.last.branch)
        for other in same
    )


def _names(move: Move) -> set[str | None]:
    return {move.first.key, move.last.key, move.last.name} - {None}
