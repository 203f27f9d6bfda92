"""Submodule moves between two commits of a clone."""

from collections.abc import Sequence

from commitlens.git.changes import Pair, all_pins, changed_paths
from commitlens.git.gitmodules import Modules, gitlinks_at, modules_at
from commitlens.git.repository import Repository
from commitlens.model import FileChange
from commitlens.pins.moves import Entries, Step, read_moves, touches_pins


def steps_between(
    repo: Repository,
    pairs: Sequence[Pair],
) -> list[Step | None]:
    """Return the moves of each pair; None where we cannot tell."""
    based = iter(changed_paths(repo, [pair for pair in pairs if pair[1]], only_pins=True))
    listed = [next(based) if base else all_pins(repo, head) for head, base in pairs]
    touched = [pair for pair, files in zip(pairs, listed, strict=True) if touches_pins(files)]
    modules = modules_at(repo, (id for pair in touched for id in pair if id))
    steps: list[Step | None] = []
    for (id, parent), files in zip(pairs, listed, strict=True):
        if files and touches_pins(files):
            steps.append(step_of(repo, files, modules[parent] if parent else {}, modules[id], id))
        else:
            steps.append(None if files is None else Step())
    return steps


def step_of(
    repo: Repository, files: list[FileChange], before: Modules, after: Modules, commit: str | None
) -> Step:
    """Return the moves that `files` make. `commit` has the gitlinks that they leave alone."""
    edited = any(file.path == ".gitmodules" for file in files)
    entries = Entries(before or {}, after, edited and None in (before, after))
    base = repo.fetch_url or str(repo.work_tree or repo.git_dir)
    moves = read_moves(files, before, after, entries, base)
    resting = [move for move in moves if not any(move.ends)]
    if resting and commit:
        pinned = gitlinks_at(repo, commit, [move.last.path for move in resting])
        for move in resting:
            move.first.commit = move.last.commit = pinned.get(move.last.path)
    # An entry without a gitlink is no submodule.
    return Step([move for move in moves if any(move.ends)], entries)
