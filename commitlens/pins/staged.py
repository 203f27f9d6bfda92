"""The moves in the index: what the commit that is being made would do."""

import shlex
from dataclasses import replace

from commitlens.errors import GitError
from commitlens.git import gitmodules
from commitlens.git.clone import DEEPEN, Clone
from commitlens.git.gitmodules import Submodule
from commitlens.git.hooks import merge_heads
from commitlens.model import Summary
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.moves import Entries, Move, Step
from commitlens.pins.ranges import Comparison
from commitlens.pins.sources import Compared, Found, messages_of
from commitlens.pins.steps import Side, Superproject, keep_own_moves, step_of, steps_between
from commitlens.pins.waivers import CommitMessages

_NO_MESSAGE = "there is no message yet; use a commit-msg hook with --message-file"
_OURS, _THEIRS = 2, 3  # stages in the index


def staged(top: Superproject, clones: SubmoduleClones, message: str | None, amend: bool) -> Found:
    """Return the moves from each parent of the next commit to the index."""
    if not top.repo.work_tree:
        raise GitError("--staged needs a work tree, and this repository is bare")
    head = top.repo.try_resolve("HEAD")
    if conflicts := gitmodules.conflicts(top.repo):
        raise _conflict_error(top.repo, clones, head, conflicts)
    parents = [head, *merge_heads(top.repo)] if head else []
    if head and amend:
        parents = top.repo.commit(head).parents or []
        if not all(top.repo.try_resolve(parent) for parent in parents):
            raise GitError(
                "cannot tell what the amended commit changes: its parent is gone", DEEPEN
            )
    first = parents[0] if parents else None
    sides = [Side(first, parent, step_to_index(top, parent)) for parent in parents[1:]]
    keep_own_moves(top, sides)
    steps = [step_to_index(top, first), *(Step(side.step.moves) for side in sides)]
    if top.others and first:
        for parent in parents[1:]:
            steps[0].moves += top.others.merged_subtree_moves(first, parent)
    if head and amend and message is None:  # what it leaves as it was has been judged already
        restaged = {move.last.key for move in step_to_index(top, head).moves}
        for step in steps:
            step.moves = [move for move in step.moves if move.last.key in restaged]

    words = CommitMessages([message or ""], None if message is not None else _NO_MESSAGE)
    merged = [messages_of(top.repo, Comparison(first, side.parent, "")) for side in sides]
    words.remarks = [text for own in merged for text in own.texts]
    found = Found("the amended commit" if amend else "what is staged")
    found.compared = [Compared(parent, None, "--staged") for parent in (first, *parents[1:])]
    # A merged branch's trailers count only for a move that is taken from it as it was made there.
    for side, own in zip(sides, merged, strict=True):
        base = next(iter(top.repo.history.merge_bases(first or side.parent, side.parent)), None)
        (theirs,) = steps_between(top, [(side.parent, base)])
        made = {(move.last.key, move.ends) for move in theirs.moves} if theirs else set()
        taken = [move for move in steps[0].moves if (move.last.key, move.ends) in made]
        steps[0].moves = [move for move in steps[0].moves if move not in taken]
        found.add(Step(taken), replace(words, commits=own.commits))
    for step in steps:
        found.add(step, words)
    return found


def staged_base(repo: Clone, amend: bool) -> str | None:
    """Return the first parent of the commit that is being made."""
    return repo.try_resolve("HEAD^" if amend else "HEAD")


def step_to_index(top: Superproject, commit: str | None) -> Step:
    files, after = gitmodules.staged(top.repo, commit, only_pins=not top.others)
    before = gitmodules.modules_at(top.repo, commit)
    return top.with_others(step_of(top.repo, files, before, after, commit), files)


def _conflict_error(
    repo: Clone,
    clones: SubmoduleClones,
    head: str | None,
    conflicts: dict[str, dict[int, str]],
) -> GitError:
    """Return an error whose hint says, for each gitlink, which commit would lose nothing."""
    modules = gitmodules.modules_at(repo, head) or {}
    moves = []
    for path, stages in conflicts.items():
        if _OURS in stages and _THEIRS in stages:
            name = modules.get(path, Submodule(path)).name
            ours, theirs = (
                Submodule(path, name, commit=stages[stage]) for stage in (_OURS, _THEIRS)
            )
            moves.append(Move(ours, theirs, Entries()))
    clones.measure(moves, nested=False)
    advice = "; ".join(map(_resolution, moves)) or "resolve it, and stage the result"
    verb = "have merge conflicts" if len(conflicts) > 1 else "has a merge conflict"
    return GitError(f"{', '.join(conflicts)} {verb}", advice)


def _resolution(move: Move) -> str:
    """Return in words how our pin and theirs relate, and the command that keeps both."""
    pin, clone = move.as_pin(), move.clone
    ours, theirs = pin.old or "", pin.new or ""
    lead = f"in {pin.path}, ours ({ours[:7]}) and theirs ({theirs[:7]})"
    if pin.change == "unknown" or not clone:
        return f"{lead} cannot be compared: {pin.reason}"
    if pin.change == "diverged":
        lead += f" have diverged, by {pin.behind} and {pin.ahead} commits"
        if not (both := _first_holding(clone, ours, theirs)):
            merge = ["git", "-C", pin.path, "merge", theirs]
            return f"{lead}, and no commit holds both; make one with: {shlex.join(merge)}"
        take, lead = (
            both.id,
            f"{lead}; the first commit that holds both is {both.id[:7]} ({both.subject})",
        )
    else:
        take, side = (theirs, "theirs") if pin.change == "forward" else (ours, "ours")
        lead += f" are on one line, and {side} is ahead by {pin.ahead or pin.behind or 'some'}"
    command = ["git", "update-index", "--cacheinfo", f"160000,{take},{pin.path}"]
    return f"{lead}; take it with: {shlex.join(command)}"


def _first_holding(clone: Clone, *ids: str) -> Summary | None:
    tips = [ref.commit for ref in clone.refs] + list(filter(None, [clone.try_resolve("HEAD")]))
    one, other = (clone.history.graph([*tips, f"^{id}"], "--ancestry-path") for id in ids)
    both = {id for id in one.parents if id in other}
    firsts = [id for id in one.parents if id in both and both.isdisjoint(one.parents[id])]
    if not (first := min(firsts, key=one.times.__getitem__, default=None)):
        return None
    return Summary(first, clone.commit(first).subject or "")
