"""Measured pins for the jobs that show them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from commitlens.config import user_path
from commitlens.git.trees import Pair
from commitlens.model import SUBMODULE, Commit, Pin
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.moves import Move, net_moves, touches_pins, without_merged
from commitlens.pins.steps import Superproject, step_in_mail, steps_between, steps_of_commits
from commitlens.project.project import Project

if TYPE_CHECKING:
    from commitlens.pins.files import FilePins


class PinFinder:
    def __init__(self, project: Project, *, every_kind: bool | None = None) -> None:
        """By default, pins other than gitlinks are looked at if the history of any is given."""
        self._project, self._every_kind = project, every_kind

    @cached_property
    def clones(self) -> SubmoduleClones:
        given = self._project.inputs.get("submodule_repos") or {}
        folders = {path: user_path(folder) for path, folder in given.items()}
        config = self._project.config
        named = config.submodule_repos.items()
        configured = {path: config.checked(folder) for path, folder in named if path not in folders}
        by_url = {url: config.checked(folder) for url, folder in config.pin_repos.items()}
        by_url |= {
            url: user_path(f) for url, f in (self._project.inputs.get("pin_repos") or {}).items()
        }
        project = self._project
        return SubmoduleClones(
            project.repo, configured | folders, project.submodule_clone, 0, by_url
        )

    def superproject(self, purpose: str) -> Superproject:
        """Return the clone, with the pins that are looked at. Raises if there is no clone."""
        return Superproject(self._project.clone(purpose), self._others)

    @cached_property
    def _others(self) -> "FilePins | None":
        project, every_kind = self._project, self._every_kind
        if every_kind is None:
            every_kind = bool(project.inputs.get("pin_repos") or project.config.pin_repos)
        if not (every_kind and project.repo):
            return None
        from commitlens.pins.files import FilePins

        return FilePins(project.repo, project.config.pin_patterns)

    def add_to(self, commits: Sequence[Commit]) -> None:
        """Set `submodules` on commits that have their files."""
        for commit, pins in zip(commits, self.of_commits(commits), strict=True):
            commit.submodules = pins

    def of_commits(self, commits: Sequence[Commit], *, summaries: bool = False) -> list[list[Pin]]:
        """Return the pins of each commit, which must have its files."""
        moves = self._moves(commits)
        measured = self._measure([move for own in moves for move in own])
        if summaries and measured:
            from commitlens.pins.summary import summarise

            summarise(measured, in_detail=False)
        return [_pins(own) for own in moves]

    def across(self, commits: Sequence[Commit]) -> list[Pin]:
        """Return each submodule's net move over `commits`, which are oldest first."""
        pairs = zip(commits, self._moves(commits), strict=True)
        moves = net_moves(without_merged((commit, move) for commit, own in pairs for move in own))
        return [move.as_pin() for move in self._measure(moves, nested=False)]

    def between(self, pairs: Sequence[Pair]) -> list[list[Pin] | None]:
        """Return the pins that differ in each pair of commits; None where we cannot tell."""
        steps = steps_between(self.superproject("a range"), pairs)
        self._measure([move for step in steps if step for move in step.moves], nested=False)
        return [_pins(step.moves) if step else None for step in steps]

    def staged(self) -> list[Pin]:
        """Return the pins in which the index differs from HEAD."""
        from commitlens.pins.staged import step_to_index

        moves = step_to_index(self.superproject("--staged"), self._project.head).moves
        return _pins(self._measure(moves, nested=False))

    def _measure(self, moves: list[Move], *, nested: bool = True) -> list[Move]:
        if moves:
            self.clones.measure(moves, nested=nested)
        return moves

    def _moves(self, commits: Sequence[Commit]) -> list[list[Move]]:
        """Return each commit's moves: from the clone where that has it, else from its mail."""
        project = self._project
        top = self.superproject("") if project.repo else None
        is_wide = bool(top and top.others)
        local = [
            c for c in commits if c.loaded and (is_wide or c.is_merge or touches_pins(c.files))
        ]
        cloned = steps_of_commits(top, local) if top and local else []
        steps = {commit.id: step for commit, step in zip(local, cloned, strict=True)}

        def mailed(commit: Commit) -> list[Move]:
            if not touches_pins(commit.files):
                return []
            repo = commit.pushed_repo
            return step_in_mail(commit, project.archive.repo_url(repo) if repo else None).moves

        return [step.moves if (step := steps.get(c.id)) else mailed(c) for c in commits]


def _pins(moves: Sequence[Move]) -> list[Pin]:
    """Return the pins to show. One in a file whose history is not at hand is only a dependency."""
    shown = (move for move in moves if move.last.kind == SUBMODULE or move.clone)
    return [move.as_pin() for move in shown if not move.is_ordinary_merge]
