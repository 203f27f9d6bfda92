"""Read submodule moves: between two commits, across a merge, or from a mail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from commitlens.diff.submodules import parent_blobs
from commitlens.git.changes import changed_paths, pair_of
from commitlens.git.clone import Clone
from commitlens.git.gitmodules import Modules, Submodule, gitlink_at, modules_at
from commitlens.git.trees import Pair
from commitlens.model import GITLINK, Commit, FileChange
from commitlens.pins.moves import Entries, Step, read_moves, touches_pins
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    from commitlens.pins.files import FilePins

_SETTING = lazy_regex(r'(?i)\s*(?:\[submodule "(.*)"\]|(path|url|branch)\s*=\s*"?(.*?)"?$)')


class Superproject(NamedTuple):
    """A repository, and which of its pins are looked at."""

    repo: Clone
    #: None for only the gitlinks.
    others: "FilePins | None" = None

    def with_others(self, step: Step, files: Sequence[FileChange]) -> Step:
        """Return `step` with the moves of the pins in `files` too."""
        if not self.others:
            return step
        own = self.others.step(files)
        return Step(step.moves + own.moves, step.entries, own.unread)


def steps_between(top: Superproject, pairs: Sequence[Pair]) -> list[Step | None]:
    """Return the moves of each pair; None where we cannot tell."""
    listed = changed_paths(top.repo, pairs, only_pins=not top.others)
    top.repo.read_root_trees(
        id for (id, _), files in zip(pairs, listed, strict=True) if touches_pins(files)
    )
    steps: list[Step | None] = []
    for (id, parent), files in zip(pairs, listed, strict=True):
        if files and touches_pins(files):
            after = modules_at(top.repo, id)
            before = modules_at(top.repo, parent) if _edits_gitmodules(files) else after
            steps.append(step_of(top.repo, files, before, after, id))
        else:
            steps.append(None if files is None else Step())
    subtrees = top.others.subtree_moves(pairs) if top.others else []
    for at, moves in enumerate(subtrees):
        if step := steps[at]:
            steps[at] = step = top.with_others(step, listed[at] or [])
            step.moves += moves
    return steps


def _edits_gitmodules(files: list[FileChange]) -> bool:
    return any(file.path == ".gitmodules" for file in files)


def step_of(
    repo: Clone, files: list[FileChange], before: Modules, after: Modules, commit: str | None
) -> Step:
    """Return the moves that `files` make. `commit` has the gitlinks that they leave alone."""
    entries = Entries(before or {}, after, _edits_gitmodules(files) and None in (before, after))
    base = repo.fetch_url or str(repo.work_tree or repo.git_dir)
    moves = read_moves(files, before, after, entries, base)
    for move in moves:
        if commit and move.old and move.new and not any(move.ends):
            pinned = gitlink_at(repo, commit, move.new.path)
            move.old, move.new = replace(move.old, commit=pinned), replace(move.new, commit=pinned)
    # An entry without a gitlink is no submodule.
    return Step([move for move in moves if any(move.ends)], entries)


@dataclass(slots=True)
class Side:
    """One merged branch."""

    #: The merge's first parent; None if a shallow clone lacks it.
    first: str | None
    parent: str
    #: The moves from `parent` to the merge's result.
    step: Step


def keep_own_moves(top: Superproject, sides: Sequence[Side]) -> None:
    """Keep only the pins that each merged branch moved and that the merge did not take.

    A stale branch, which left a pin as it was at the merge base, has nothing to lose.
    """
    for side in sides:
        side.step.moves = [m for m in side.step.moves if m.change in ("unknown", "removed")]
    sides = [side for side in sides if side.step.moves]
    top.repo.history.prepare(merged := [(side.first or side.parent, side.parent) for side in sides])
    bases = [top.repo.history.merge_bases(*pair) for pair in merged]
    pairs = [(side.parent, base) for side, own in zip(sides, bases, strict=True) for base in own]
    listed = iter(steps_between(top, pairs))
    for side, own in zip(sides, bases, strict=True):
        changes = [next(listed) for _ in own]
        if side.first and own and None not in changes:
            moved = {
                key
                for step in changes
                if step
                for m in step.moves
                for key in (m.first.key, m.last.key)
            }
            side.step.moves = [move for move in side.step.moves if move.first.key in moved]
        else:  # an unrelated or a shallow history
            side.step.moves = [move for move in side.step.moves if move.new]
        for move in side.step.moves:
            move.parent = side.parent


def steps_of_commits(top: Superproject, commits: Sequence[Commit]) -> list[Step | None]:
    """Return each commit's moves against all its parents; None where the clone cannot tell."""
    firsts = steps_between(top, [pair_of(commit) for commit in commits])
    merged = [
        (first, commit, parent)
        for first, commit in zip(firsts, commits, strict=True)
        for parent in (commit.parents or [])[1:]
        if first
    ]
    others = steps_between(top, [(commit.id or "", parent) for _, commit, parent in merged])
    sides = [
        Side(pair_of(commit)[1], parent, step or Step())
        for (_, commit, parent), step in zip(merged, others, strict=True)
    ]
    keep_own_moves(top, sides)
    for (first, _, _), side in zip(merged, sides, strict=True):
        known = {(move.first.key, move.ends) for move in first.moves}
        first.moves += [m for m in side.step.moves if (m.first.path, m.ends) not in known]
    return firsts


def step_in_mail(commit: Commit, base: str | None = None) -> Step:
    """Return the moves in a commit's diff. Relative URLs are taken from `base`."""
    if not touches_pins(commit.files):
        return Step()
    file = next((f for f in commit.files or () if f.path == ".gitmodules"), None)
    (before, old_rest), (after, new_rest) = (_entries(file.patch if file else "", s) for s in "+-")
    unknown = old_rest != new_rest or bool(file and file.diff in ("absent", "truncated"))
    entries = Entries(before, None, unknown)
    moves = read_moves(commit.files or (), before, after, entries, base)
    for gitlink in (f for f in commit.files or () if f.is_gitlink and f.is_combined):
        first, *others = parent_blobs(gitlink)
        for number, pin in enumerate(others, 1):
            if pin and pin not in (first, gitlink.new_blob):
                side = replace(gitlink, old_blob=pin, old_mode=GITLINK)
                (move,) = read_moves([side], after, after, entries, base)
                parents = commit.parents or []
                move.parent = parents[number] if parents[number:] else f"^{number + 1}"
                moves.append(move)
    return Step(moves, entries)


def may_hide_a_move(commit: Commit) -> bool:
    """Whether the commit may move a pin that we cannot see."""
    if commit.files is None or "files" in commit.cut:
        return True
    # A pin's change is one line each way, so a longer row of a diffstat is not one.
    unread = (f for f in commit.files if f.diff == "absent" and not f.binary)
    short = any(max(file.added or 0, file.deleted or 0) <= 1 for file in unread)
    return short and not (commit.loaded or commit.is_merge)


def _entries(patch: str, other_side: str) -> tuple[dict[str, Submodule], list[Submodule]]:
    """Return one side's entries by path, and those whose path is outside the hunks."""
    sections: list[dict[str, str]] = [{}]
    for line in patch.split("\n"):
        if line.startswith("@@"):
            sections.append({})
        elif line[:1] != other_side and (match := _SETTING.match(line[1:300].rstrip())):
            if match[1] is not None:
                sections.append({"name": match[1]})
            else:
                sections[-1][match[2].lower()] = match[3]
    modules = [
        Submodule(s.get("path", ""), s.get("name"), s.get("url"), s.get("branch")) for s in sections
    ]
    return {m.path: m for m in modules if m.path}, [
        m for m in modules if not m.path and (m.url or m.branch)
    ]
