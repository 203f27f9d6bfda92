"""The moves in a push, as a server's pre-receive hook is told of it."""

import re
from collections.abc import Collection, Iterable

from commitlens.errors import GitError, InputError
from commitlens.git.graph import Graph
from commitlens.git.objects import find_objects, try_resolve
from commitlens.git.repository import Repository
from commitlens.model import object_id
from commitlens.pins.found import Found
from commitlens.pins.ranges import Comparison
from commitlens.pins.sources import moves_in

_UPDATE = re.compile(r"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) (\S+)")
_HINT = "run it from a pre-receive hook, before anything else reads standard input"


def received(
    repo: Repository, lines: Iterable[str], *, each: bool, rules: Collection[str]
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
        if not (ends := _ends(repo, _commit(repo, old), _commit(repo, new), ref)):
            continue
        own = moves_in(repo, ends, rules, each=each)
        for move in own.moves:
            move.ref = ref
        found.steps += own.steps
        found.compared += own.compared
        found.unseen += own.unseen
        found.warnings += own.warnings
    return found


def _commit(repo: Repository, id: str) -> str | None:
    """Return the commit that a ref's value leads to; None for zeros, a blob or a tree."""
    if not object_id(id):
        return None
    commit = try_resolve(repo, id)
    if not (commit or any(find_objects(repo, [id], kind) for kind in ("tag", "tree", "blob"))):
        raise GitError(f"cannot tell what was pushed: the repository lacks {id[:7]}", _HINT)
    return commit


def _ends(repo: Repository, old: str | None, new: str | None, ref: str) -> Comparison | None:
    """Return what to compare; None if the ref is deleted, or made at a commit that is there."""
    if not new:
        return None
    if old:
        return Comparison(old, new, ref, source=ref)
    fresh = Graph(repo, [new], "--not", "--branches", "--tags")
    if not (line := list(fresh.first_parents(new))):
        return None
    fork = next(iter(fresh.parents[line[-1]]), None)
    return Comparison(fork, new, ref, source=f"{ref}, new, from where it forks")
