"""Measured pins for the jobs that show them, and what each bump holds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from commitlens.classify.describe import Describer
from commitlens.config import Config, user_path
from commitlens.git.changes import with_paths
from commitlens.git.trees import Pair
from commitlens.history.releases import Releases
from commitlens.history.reverts import cancel_reverts
from commitlens.history.units import Selection, Unit, areas_of
from commitlens.messages.titles import clean
from commitlens.model import Bump, Commit, Pin, Summary
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.moves import Move, net_moves, touches_pins, without_merged
from commitlens.pins.steps import step_in_mail, steps_between, steps_of_commits
from commitlens.project.project import Project

#: More moves than this are a history to look through, and get no summaries.
MAX_MOVES = 20


class PinFinder:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def clones(self) -> SubmoduleClones:
        given = self._project.inputs.get("submodule_repos") or {}
        folders = {path: user_path(folder) for path, folder in given.items()}
        config = self._project.config
        named = config.submodule_repos.items()
        configured = {path: config.checked(folder) for path, folder in named if path not in folders}
        return SubmoduleClones(
            self._project.repo, configured | folders, self._project.submodule_clone
        )

    def add_to(self, commits: Sequence[Commit]) -> None:
        """Set `submodules` on commits that have their files."""
        for commit, pins in zip(commits, self.of_commits(commits), strict=True):
            commit.submodules = pins

    def of_commits(self, commits: Sequence[Commit], *, summaries: bool = False) -> list[list[Pin]]:
        """Return the pins of each commit, which must have its files."""
        moves = self._moves(commits)
        measured = self._measure([move for own in moves for move in own])
        if summaries and measured:
            summarise(measured)
        return [[move.as_pin() for move in own if not move.is_ordinary_merge] for own in moves]

    def across(self, commits: Sequence[Commit]) -> list[Pin]:
        """Return each submodule's net move over `commits`, which are oldest first."""
        pairs = zip(commits, self._moves(commits), strict=True)
        moves = net_moves(without_merged((commit, move) for commit, own in pairs for move in own))
        return [move.as_pin() for move in self._measure(moves, nested=False)]

    def between(self, pairs: Sequence[Pair]) -> list[list[Pin] | None]:
        """Return the pins that differ in each pair of commits; None where we cannot tell."""
        repo = self._project.clone("a range")
        steps = steps_between(repo, pairs)
        self._measure([move for step in steps if step for move in step.moves], nested=False)
        return [[move.as_pin() for move in step.moves] if step else None for step in steps]

    def staged(self) -> list[Pin]:
        """Return the pins in which the index differs from HEAD."""
        from commitlens.pins.staged import step_to_index

        moves = step_to_index(self._project.clone("--staged"), self._project.head).moves
        return [move.as_pin() for move in self._measure(moves, nested=False)]

    def _measure(self, moves: list[Move], *, nested: bool = True) -> list[Move]:
        if moves:
            self.clones.measure(moves, nested=nested)
        return moves

    def _moves(self, commits: Sequence[Commit]) -> list[list[Move]]:
        """Return each commit's moves: from the clone where that has it, else from its mail."""
        project = self._project
        local = [c for c in commits if c.loaded and (c.is_merge or touches_pins(c.files))]
        cloned = steps_of_commits(project.repo, local) if project.repo and local else []
        steps = {commit.id: step for commit, step in zip(local, cloned, strict=True)}

        def mailed(commit: Commit) -> list[Move]:
            if not touches_pins(commit.files):
                return []
            repo = commit.pushed_repo
            return step_in_mail(commit, project.archive.repo_url(repo) if repo else None).moves

        return [step.moves if (step := steps.get(c.id)) else mailed(c) for c in commits]


def summarise(moves: Sequence[Move]) -> None:
    """Give a summary to each measured move that gained commits."""
    gaining = [m for m in moves if m.gained and not m.is_ordinary_merge]
    if len(gaining) > MAX_MOVES:
        return
    describer = Describer(Config())  # the superproject's settings do not apply to a submodule
    for clone in dict.fromkeys(move.clone for move in gaining if move.clone):
        selections = {
            move: Selection(list(clone.commits(c.id for c in move.gained or ()).values()))
            for move in gaining
            if move.clone is clone
        }
        for commit in with_paths(clone, [c for own in selections.values() for c in own.described]):
            describer.describe(commit, None)
        releases = Releases(clone.tags.values())
        for move, selection in selections.items():
            cancel_reverts([selection], clone, describer.classifier.classify)
            selection.omit_housekeeping()
            move.summary = _bump(selection, releases)


def _bump(selection: Selection, releases: Releases) -> Bump:
    """Return the summary of the commits that one move gained."""

    def summary(unit: Unit) -> Summary:
        return Summary(unit.id, clean(unit.headline()[0])[0])

    units, gained = list(selection.units.values()), selection.all
    kinds = [unit.headline()[1] for unit in units]
    return Bump(
        tags=[r.name for own in releases.families.values() for r in own if r.commit in gained],
        breaking=[summary(unit) for unit in units if unit.announced_break()[0]],
        reverts=[summary(u) for u, kind in zip(units, kinds, strict=True) if kind == "revert"],
        kinds=dict(Counter(kinds).most_common()),
        areas=dict(
            Counter(area for unit in units for area in areas_of(unit.commit)[:1]).most_common()
        ),
    )
