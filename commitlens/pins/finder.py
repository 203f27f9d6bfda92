"""Measured pins for the jobs that show them without judging them."""

from collections.abc import Sequence
from functools import cached_property

from commitlens.config import user_path
from commitlens.git.changes import Pair
from commitlens.model import Commit, Pin
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.mail import step_in_mail
from commitlens.pins.merges import steps_of_commits
from commitlens.pins.moves import Move, net_moves, touches_pins, without_merged
from commitlens.pins.trees import steps_between
from commitlens.workspace.inputs import Workspace


class PinFinder:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    @cached_property
    def clones(self) -> SubmoduleClones:
        given = self._space.inputs.get("submodule_repos") or {}
        folders = {path: user_path(folder) for path, folder in given.items()}
        config = self._space.config
        named = config.submodule_repos.items()
        configured = {path: config.checked(folder) for path, folder in named if path not in folders}
        return SubmoduleClones(self._space.repo, configured | folders)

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

            summarise(measured)
        return [[move.as_pin() for move in own if not move.is_ordinary_merge] for own in moves]

    def across(self, commits: Sequence[Commit]) -> list[Pin]:
        """Return each submodule's net move over `commits`, which are oldest first."""
        pairs = zip(commits, self._moves(commits), strict=True)
        moves = net_moves(without_merged((commit, move) for commit, own in pairs for move in own))
        return [move.as_pin() for move in self._measure(moves, nested=False)]

    def between(self, pairs: Sequence[Pair]) -> list[list[Pin] | None]:
        """Return the pins that differ in each pair of commits; None where we cannot tell."""
        repo = self._space.clone("a range")
        steps = steps_between(repo, pairs)
        self._measure([move for step in steps if step for move in step.moves], nested=False)
        return [[move.as_pin() for move in step.moves] if step else None for step in steps]

    def staged(self) -> list[Pin]:
        """Return the pins in which the index differs from HEAD."""
        from commitlens.pins.staged import step_to_index

        moves = step_to_index(self._space.clone("--staged"), self._space.head).moves
        return [move.as_pin() for move in self._measure(moves, nested=False)]

    def _measure(self, moves: list[Move], *, nested: bool = True) -> list[Move]:
        if moves:
            self.clones.measure(moves, nested=nested)
        return moves

    def _moves(self, commits: Sequence[Commit]) -> list[list[Move]]:
        """Return each commit's moves: from the clone where that has it, else from its mail."""
        space = self._space
        local = [c for c in commits if c.loaded and (c.is_merge or touches_pins(c.files))]
        cloned = steps_of_commits(space.repo, local) if space.repo and local else []
        steps = {commit.id: step for commit, step in zip(local, cloned, strict=True)}

        def mailed(commit: Commit) -> list[Move]:
            if not touches_pins(commit.files):
                return []
            repo = next((push.repo for push in commit.pushes if push.repo), None)
            return step_in_mail(commit, space.archive.repo_url(repo) if repo else None).moves

        return [step.moves if (step := steps.get(c.id)) else mailed(c) for c in commits]
