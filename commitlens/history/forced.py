"""Force pushes that their mail does not mark as such, told by the clone's history."""

from collections.abc import Sequence

from commitlens.git.commits import read_commits
from commitlens.git.graph import Graph
from commitlens.git.objects import find_objects
from commitlens.git.repository import DEEPEN, Repository
from commitlens.model import PushNotice, Revision


def is_undecided(push: PushNotice) -> bool:
    """Whether a push moved a branch between two known commits, and may have been forced."""
    is_tag = (push.ref or "").startswith("refs/tags/")
    return bool(push.forced is None and push.old and push.new and not is_tag)


def mark_forced(repo: Repository, pushes: Sequence[PushNotice], graph: Graph | None = None) -> None:
    """Set `forced` where the mail left it open and the clone can tell.

    A push was forced unless its old commit is an ancestor of its new one, which a clone that has
    the new one and all its history would have too. Commits that it dropped are added to its rows,
    if the clone still has them. A `graph` must hold the whole history of the pushes' ends.
    """
    pushes = list(filter(is_undecided, pushes))
    full = find_objects(repo, (id or "" for p in pushes for id in (p.old, p.new)), "commit")
    graph = graph or Graph(repo, full.values())
    cut_off = graph.descendants(graph.cut)
    dropped: list[tuple[PushNotice, list[str]]] = []
    for push in pushes:
        old, new = full.get(push.old or ""), full.get(push.new or "")
        if not new:
            continue
        if graph.holds(new, old) if old else _is_ancestor(graph, push.old or "", new):
            push.forced = False
        elif old and not any(id in graph.cut for id in graph.between(old, new)[0]):
            push.forced = True
            dropped.append((push, graph.between(new, old)[0]))
        elif new not in cut_off:
            push.forced = True
    lost = read_commits(repo, (id for _, ids in dropped for id in ids))
    for push, ids in dropped:
        push.revisions = [*(Revision("omit", id, lost[id].subject) for id in ids), *push.revisions]


def undecided_warning(repo: Repository | None, count: int) -> str:
    """Say that `count` pushes may have been forced, and what would tell."""
    reason = "the mail does not say; run it inside a clone, or give --repo DIR"
    if repo:
        reason = (
            f"the clone is shallow; {DEEPEN}" if repo.boundary else "the clone lacks their tips"
        )
    return (
        f"cannot tell whether {count:,} push{'es were' if count != 1 else ' was'} forced: {reason}"
    )


def _is_ancestor(graph: Graph, prefix: str, head: str) -> bool:
    """Whether an id that git could not resolve is an ancestor's: too short, or past the end."""
    hidden = (id for id, parents in graph.cut.items() if any(p.startswith(prefix) for p in parents))
    shared = (id for id in graph.parents if id.startswith(prefix)) if len(prefix) < 12 else ()
    return any(graph.holds(head, id) for id in [*hidden, *shared])
