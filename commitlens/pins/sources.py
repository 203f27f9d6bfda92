"""The moves that the gate is to judge: of a range, a CI job or a push to a server."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from commitlens.errors import GitError, InputError
from commitlens.git.clone import DEEPEN, REFETCH, Clone
from commitlens.git.graph import Graph
from commitlens.history.ranges import split_range
from commitlens.model import INTERNAL, FileChange, object_id
from commitlens.pins.ci import current_job
from commitlens.pins.moves import Move, Step, add_up_to
from commitlens.pins.ranges import (
    Comparison,
    compare_branch,
    compare_commit,
    compare_job,
    compare_range,
)
from commitlens.pins.rules import RULES
from commitlens.pins.steps import Side, Superproject, keep_own_moves, steps_between
from commitlens.pins.waivers import CommitMessages
from commitlens.regex import lazy_regex

_UPDATE = lazy_regex(r"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) (\S+)")
_HINT = "run it from a pre-receive hook, before anything else reads standard input"


@dataclass(slots=True)
class Compared:
    """Two states that were compared. None is nothing, or the index."""

    base: str | None
    head: str | None
    #: What named them, such as "the arguments" or a CI service's variables.
    source: str
    #: In a push to a server, the ref that moves.
    ref: str | None = field(default=None, metadata=INTERNAL)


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
    return move.first.key, old and (old.commit, old.url, old.branch), not move.new


def some_ids(ids: list[str]) -> str:
    more = f" and {len(ids) - 3:,} more" if ids[3:] else ""
    return ", ".join(id[:7] for id in ids[:3]) + more


def comparison_for(
    repo: Clone, range: str | None, *, direct: bool, each: bool
) -> Comparison | None:
    """Return the ends of `range`; without one, those of this CI job or of this branch.

    None for a push that deleted its ref.
    """
    start, end = split_range(range or "")
    if start:
        return compare_range(repo, start, end, direct=direct)
    if end and each:
        return Comparison(None, repo.resolve(end), f"the history of {end}")
    if end:
        return compare_commit(repo, end)
    if job := current_job(os.environ):
        return compare_job(repo, job, direct=direct, each=each)
    return compare_branch(repo, direct=direct)


def moves_in(top: Superproject, ends: Comparison, rules: Collection[str], *, each: bool) -> Found:
    """Return the moves of a comparison, as a whole or for `each` commit."""
    found = each_commit(top, ends, rules) if each else as_a_whole(top, ends)
    found.branch = ends.branch
    if ends.range_problem and rules:
        found.unseen.append(ends.range_problem)
    elif ends.range_problem and ends.base == ends.head != ends.target:
        found.warnings.append(ends.range_problem)
    return found


def as_a_whole(top: Superproject, ends: Comparison) -> Found:
    """Return the moves from one end to the other, and what merges on the way lost for good."""
    found = Found(ends.title, compared=[Compared(ends.base, ends.head, ends.source)])
    steps = _net_steps(top, ends, found)
    graph = top.repo.history.graph(ends.revisions)
    merged = _merged(graph, ends, found) if ends.base else []
    others = _against_parents(top, graph, merged, found, optional=bool(ends.proposed))
    steps += [
        _still_lost(top, ends.head, *side, step) for side, step in others.items() if step.moves
    ]
    words = messages_of(top.repo, ends) if any(step.moves for step in steps) else CommitMessages()
    for step in steps:
        found.add(step, words)
    return found


def _net_steps(top: Superproject, ends: Comparison, found: Found) -> list[Step]:
    """Return the moves from each merge base to the head. Raises if the clone cannot tell."""
    steps = steps_between(top, [(ends.head, base) for base in (ends.base, *ends.other_bases)])
    if None in steps and ends.base and not top.repo.try_resolve(ends.base):
        cause = "the shallow clone lacks its parent"
        raise GitError(f"cannot tell what {ends.title} changed: {cause}", DEEPEN)
    if None in steps:
        cause = "the partial clone lacks its trees"
        raise GitError(f"cannot tell what {ends.title} changed: {cause}", REFETCH)
    paths = dict.fromkeys(move.last.key for step in steps if step for move in step.moves)
    if paths and ends.target and ends.target != ends.base:
        (theirs,) = steps_between(top, [(ends.target, ends.base)])
        moved = {move.last.key for move in theirs.moves} if theirs else set()
        found.warnings += [f"{p} has changed on the target branch too" for p in paths if p in moved]
    return list(filter(None, steps))


def _still_lost(top: Superproject, head: str, merge: str, parent: str, step: Step) -> Step:
    """Return the moves of `step` measured up to `head`, as a later commit may have fixed them."""
    later = steps_between(top, [(head, parent)])[0] if merge != head else None
    paths = {move.first.key for move in step.moves}
    moves = (move for move in (later or step).moves if move.first.key in paths)
    return Step([replace(move, parent=parent) for move in moves], unread=(later or step).unread)


def _merged(graph: Graph, ends: Comparison, found: Found) -> list[tuple[str, str]]:
    """Return each merge along first parents with each other parent that is new to the range."""
    line = list(graph.first_parents(ends.proposed or ends.head))
    last = line[-1] if line else None
    if last in graph.cut and ends.base not in graph.cut[last or ""] and not ends.proposed:
        found.unseen.append(f"merges before {line[-1][:7]} were not looked at; {DEEPEN}")
    return [
        (id, parent)
        for id in reversed(line)
        for parent in graph.cut.get(id, graph.parents[id])[1:]
        if (parent in graph or id in graph.cut) and parent != ends.base
    ]


def _against_parents(
    top: Superproject, graph: Graph, merged: list[tuple[str, str]], found: Found, *, optional: bool
) -> dict[tuple[str, str], Step]:
    """Return the moves by which each merge departs from what its other parent did.

    A parent that the clone lacks is `unseen`, or only a warning where it is `optional`.
    """
    steps = dict(zip(merged, steps_between(top, merged), strict=True))
    if blind := [id for (id, _), step in steps.items() if step is None]:
        remedy = DEEPEN if top.repo.boundary else REFETCH
        text = f"cannot tell what the merge {some_ids(blind)} kept of its other parent; {remedy}"
        (found.warnings if optional else found.unseen).append(text)
    known = {side: Step(step.moves if step else []) for side, step in steps.items()}
    firsts = {id: graph.cut.get(id, graph.parents[id])[0] for id, _ in merged}
    present = (
        top.repo.find_objects(firsts.values(), "commit")
        if top.repo.boundary
        else {*firsts.values()}
    )
    sides = [
        Side(firsts[id] if firsts[id] in present else None, p, known[id, p]) for id, p in merged
    ]
    keep_own_moves(top, sides)
    return known


def messages_of(repo: Clone, comparison: Comparison) -> CommitMessages:
    """Return the messages of the commits that a comparison covers."""
    commits = repo.history.walk(comparison.revisions, "--topo-order", "--reverse")
    boundary = repo.boundary
    ends = [c.parents for c in commits if boundary and (c.id in boundary or not c.parents)]
    at_base = [comparison.base] if comparison.base else []
    is_whole = len(commits) == comparison.commits
    if comparison.proposed:  # a forge's trial merge has no conflict, and so no move of its own
        commits = [commit for commit in commits if commit.id != comparison.head]
    if is_whole or all(parents == at_base for parents in ends):
        return CommitMessages(comparison.words, commits=commits)
    # The rest may be old commits whose link to the base is cut. Ignore their trailers.
    later: set[str | None] = {comparison.base}
    for commit in commits:
        if not later.isdisjoint(commit.parents or ()):
            later.add(commit.id)
    lacking = f"the shallow clone lacks some of the messages; {DEEPEN}"
    # They are kept without their messages, since they may also be new and move a pin.
    own = [commit if commit.id in later else replace(commit, message="") for commit in commits]
    return CommitMessages(comparison.words, lacking, own)


def each_commit(top: Superproject, ends: Comparison, rules: Collection[str]) -> Found:
    """Return the moves that only the whole range shows, then each first-parent commit's."""
    found = Found(ends.title, compared=[Compared(ends.base, ends.head, ends.source)])
    # For a whole history, one full walk also serves to find the merge bases.
    graph = top.repo.history.graph(ends.revisions, *(["--first-parent"] if ends.base else []))
    line = list(graph.first_parents(ends.head))
    parents = {id: graph.cut.get(id, graph.parents[id]) for id in reversed(line)}
    pairs = [(id, next(iter(ids), None)) for id, ids in parents.items()]
    steps = dict(zip(parents, steps_between(top, pairs), strict=True))
    for id, parent in pairs:
        if id in graph.cut and not (steps[id] and parent == ends.base):
            found.unseen = [f"cannot tell what {id[:7]} and those before it changed; {DEEPEN}"]
    if blind := [id for id, step in steps.items() if not step and id not in graph.cut]:
        cause = f"the partial clone lacks trees; {REFETCH}"
        found.unseen.append(f"cannot tell what {some_ids(blind)} changed: {cause}")
    merged = [(id, parent) for id, ids in parents.items() if steps[id] for parent in ids[1:]]
    others = _against_parents(top, graph, merged, found, optional=False)
    own = {id: [step] if step and not step.is_empty else [] for id, step in steps.items()}
    for (id, _), step in others.items():
        own[id] += [step] if step.moves else []

    reads_words = any("words" in RULES[name].reads for name in rules)
    for id, commit in top.repo.commits(id for id in own if own[id]).items():
        words = CommitMessages([*ends.words, commit.message or ""])
        # What a merge brings is explained in the commits that it brings: a git process each.
        if commit.is_merge and reads_words:
            words = messages_of(top.repo, Comparison(parents[id][0], id, "", words=ends.words))
        elif commit.is_merge:
            words.incomplete = "the merged commits were not read"
        made = Found("")
        for step in own[id]:
            made.add(step, words)
        for move in made.moves:
            move.made_by = commit
        found.steps += made.steps
    if ends.base and not found.unseen:
        # No one commit shows a rewind by force push.
        listed, steps_of_range = len(found.steps), _net_steps(top, ends, found)
        words = (
            messages_of(top.repo, ends)
            if any(step.moves for step in steps_of_range)
            else CommitMessages()
        )
        for step in steps_of_range:
            found.add(step, words)
        found.steps = found.steps[listed:] + found.steps[:listed]
    return found


def received(
    top: Superproject, lines: Iterable[str], *, each: bool, rules: Collection[str]
) -> Found:
    """Return the moves on each ref of git's `old new ref` lines."""
    updates = [line.strip() for line in lines if line.strip()]
    if not updates:
        raise InputError("--pre-receive was given no refs", _HINT)
    found = Found("this push")
    for line in updates:
        if not (update := _UPDATE.fullmatch(line)):
            raise InputError(f"'{line[:200]}' is not of the form `old new ref`", _HINT)
        old, new, ref = update.groups()
        if not (ends := _ends(top.repo, _commit(top.repo, old), _commit(top.repo, new), ref)):
            continue
        own = moves_in(top, ends, rules, each=each)
        for move in own.moves:
            move.ref = ref
        found.steps += own.steps
        found.compared += [replace(compared, ref=ref) for compared in own.compared]
        found.unseen += own.unseen
        found.warnings += own.warnings
    return found


def _commit(repo: Clone, id: str) -> str | None:
    """Return the commit that a ref's value leads to; None for zeros, a blob or a tree."""
    if not object_id(id):
        return None
    commit = repo.try_resolve(id)
    if not (commit or any(repo.find_objects([id], kind) for kind in ("tag", "tree", "blob"))):
        raise GitError(f"cannot tell what was pushed: the repository lacks {id[:7]}", _HINT)
    return commit


def _ends(repo: Clone, old: str | None, new: str | None, ref: str) -> Comparison | None:
    """Return what to compare; None if the ref is deleted, or made at a commit that is there."""
    if not new:
        return None
    if old:
        return Comparison(old, new, ref, source=ref)
    fresh = repo.history.graph([new], "--not", "--branches", "--tags")
    if not (line := list(fresh.first_parents(new))):
        return None
    fork = next(iter(fresh.parents[line[-1]]), None)
    return Comparison(fork, new, ref, source=f"{ref}, new, from where it forks")
