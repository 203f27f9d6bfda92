"""Changes that a changelog would announce twice: cherry-picks of one another."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from commitlens.git.changes import load
from commitlens.git.clone import Clone
from commitlens.git.graph import Graph
from commitlens.history.copies import CLOCK_SLACK, Copy, blobs_of, find_copies
from commitlens.history.effect import lacks_part
from commitlens.history.units import Selection
from commitlens.messages.references import picked_ids, reverted_ids
from commitlens.messages.titles import subject_key
from commitlens.model import Commit, Detail

_MAX_ALIKE = 10  # on each side in time: "Fix typo" must not cost the square of its count


def omit_cherry_picks(
    repo: Clone,
    selections: Sequence[tuple[Selection, str | None]],
    history: Callable[[datetime | None], Mapping[str, Commit]],
) -> None:
    """Omit the entries whose change an older entry makes, or the commit that they follow holds.

    `history` returns the selections' commits and those released since a time, children first.
    """
    works = [unit.work for each, _ in selections for unit in each.units.values()]
    ids, bases = {c.id for work in works for c in work}, [base for _, base in selections if base]
    # An entry goes only if all its commits have copies. Some bring years of history, so look
    # that far back only for those whose newest commit has one.
    since = _earliest_copy(work[0] for work in works)
    copies, holds = _copies(repo, history(since), ids, bases)
    earlier = _earliest_copy(c for work in works if work[0].id in copies for c in work)
    if earlier and not (since and since <= earlier):
        copies, holds = _copies(repo, history(earlier), ids, bases)
    for selection, base in selections if copies else ():
        units = list(selection.units.values())
        age = {commit.id: number for number, unit in enumerate(units) for commit in unit.work}
        for number, unit in enumerate(units):
            firsts = []
            for commit in unit.work:
                for copy in copies.get(commit.id, ()):
                    id = copy.commit.id or ""
                    is_released = base and id not in age and holds(base, id)
                    is_whole = copy.extent in ("same", "adapted") or (
                        # The branch may have taken the rest in a later commit.
                        is_released
                        and copy.extent == "part"
                        and not lacks_part(repo, commit, copy.commit, base or "")
                    )
                    if is_whole and (is_released or age.get(id, -1) > number):
                        firsts.append(id)
                        break
            if len(firsts) == len(unit.work) and (first := firsts[0]):
                if first in age:
                    selection.omit(unit.id, "duplicate", f"the same change as {first[:7]}")
                else:
                    reason = f"already released, by cherry-pick, as {first[:7]}"
                    selection.omit(unit.id, "released", reason)


def _earliest_copy(commits: Iterable[Commit]) -> datetime | None:
    """Return the time before which no copy of any of the commits was made."""
    dates = [date for c in commits for date in (c.author_date, c.commit_date) if date]
    return min(dates) - CLOCK_SLACK if dates else None


def _copies(
    repo: Clone, commits: Mapping[str, Commit], work: Container[str | None], bases: list[str]
) -> tuple[dict[str | None, list[Copy]], Callable[[str, str], bool]]:
    """Return the copies of each of `work`, and a test of ancestry among those and `bases`."""
    alike = _alike(commits, work)
    involved = [id for own, others in alike.items() for id in (own, *others)]
    holds = Graph.of(commits.values()).ancestry([*involved, *bases] if involved else ())
    # A change can be made on top of itself only if something took it back, so that is no copy.
    apart = {
        (own, id) for own, others in alike.items() for id in others
        if not (holds(own, id) or holds(id, own))
    }  # fmt: skip
    sides = [[commits[id] for id in sorted({pair[side] for pair in apart})] for side in (0, 1)]
    load(repo, list({c.id: c for side in sides for c in side}.values()), Detail.PATHS)
    # Equal blobs settle most pairs without their patches.
    equal = {
        (a, b)
        for a, b in apart
        if commits[a].files and blobs_of(commits[a]) == blobs_of(commits[b])
    }
    found = find_copies(
        repo, sides[0], sides[1], lambda a, b: (a.id, b.id) in apart and (a.id, b.id) not in equal
    )
    for own, id in sorted(equal):
        found[own].insert(0, Copy(commits[id], "same", []))
    return {id: copies for id, copies in found.items() if copies}, holds


def _alike(commits: Mapping[str, Commit], work: Container[str | None]) -> dict[str, list[str]]:
    """Return, for each of `work`, those that share its subject, timestamp or cherry-pick note."""
    reverted = {id[:7] for id in reverted_ids(*commits.values())}
    alike: dict[object, list[Commit]] = {}
    for id, commit in commits.items():
        if not commit.is_merge:
            for key in _keys(commit) if id[:7] not in reverted or id in work else ():
                alike.setdefault(key, []).append(commit)
    found: dict[str, list[str]] = {}
    for group in (group for group in alike.values() if group[1:]):
        group.sort(key=lambda commit: commit.author_date.timestamp() if commit.author_date else 0)
        ids = [commit.id or "" for commit in group]
        for place, own in enumerate(ids):
            near = ids[max(place - _MAX_ALIKE, 0) : place + _MAX_ALIKE] if own in work else ()
            if others := [id for id in near if id != own and id[:7] not in reverted]:
                found[own] = list(dict.fromkeys([*found.get(own, ()), *others]))
    return found


def _keys(commit: Commit) -> Iterator[object]:
    yield subject_key(commit.subject)
    yield commit.author.email, commit.author_date
    yield from (id[:7] for id in (commit.id or "", *picked_ids(commit)))
