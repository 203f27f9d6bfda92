"""Changes that a changelog would announce twice: cherry-picks of one another."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from commitlens.git.changes import load
from commitlens.git.graph import Graph
from commitlens.git.repository import Repository
from commitlens.history.equivalents import CLOCK_SLACK, find_equivalents, paths_of
from commitlens.history.units import Selection
from commitlens.messages.references import picked_ids, reverted_ids
from commitlens.messages.titles import subject_key
from commitlens.model import Commit, Detail

_MAX_ALIKE = 10  # on each side in time: "Fix typo" must not cost the square of its count


def omit_cherry_picks(
    repo: Repository,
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
            firsts = [
                next((id for id in copies.get(commit.id, ()) if age.get(id, -1) > number
                      or (base and id not in age and holds(base, id))), None)
                for commit in unit.work
            ]  # fmt: skip
            if all(firsts) and (first := firsts[0]):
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
    repo: Repository, commits: Mapping[str, Commit], work: Container[str | None], bases: list[str]
) -> tuple[dict[str | None, list[str]], Callable[[str, str], bool]]:
    """Return the copies of each of `work`, and a test of ancestry among those and `bases`."""
    alike = _alike(commits, work)
    involved = [id for own, others in alike.items() for id in (own, *others)]
    holds = Graph.of(repo, commits.values()).ancestry([*involved, *bases] if involved else ())
    # A change can be made on top of itself only if something took it back, so that is no copy.
    apart = (
        (commits[own], [commits[id] for id in others if not (holds(own, id) or holds(id, own))])
        for own, others in alike.items()
    )
    return _confirmed(repo, [(commit, others) for commit, others in apart if others]), holds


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
    yield (commit.id or "")[:7]
    yield from (id[:7] for id in picked_ids(commit))


def _confirmed(
    repo: Repository, suspects: list[tuple[Commit, list[Commit]]]
) -> dict[str | None, list[str]]:
    """Return, for each suspect, the ids of those beside it that make the same change."""
    compared = {c.id: c for commit, others in suspects for c in [commit, *others]}
    load(repo, list(compared.values()), Detail.PATHS)
    copies: dict[str | None, list[str]] = {}
    unsure: set[tuple[str | None, str | None]] = set()
    for commit, others in suspects:
        for other in others:
            same_paths = bool(commit.files) and paths_of(commit) == paths_of(other)
            noted = _noted(commit, other) or _noted(other, commit)
            if noted or (same_paths and _was_picked(commit, other)):
                copies.setdefault(commit.id, []).append(other.id or "")
            elif same_paths:
                unsure.add((commit.id, other.id))
    originals, candidates = (
        [compared[id] for id in dict.fromkeys(pair[side] for pair in sorted(unsure))]
        for side in (0, 1)
    )
    found = find_equivalents(repo, originals, candidates, lambda a, b: (a.id, b.id) in unsure)
    for id, matches in found.items():
        copies.setdefault(id, []).extend(m.commit.id or "" for m in matches if not m.larger)
    return copies


def _was_picked(one: Commit, other: Commit) -> bool:
    """Whether one was committed anew with the other's author, timestamp and subject."""
    ours, theirs = ((c.author.email, c.author_date, subject_key(c.subject)) for c in (one, other))
    return ours == theirs and one.commit_date != other.commit_date


def _noted(copy: Commit, original: Commit) -> bool:
    """Whether the note of `git cherry-pick -x`, on the copy or on both, ties the two."""
    sources = picked_ids(copy)
    # A squash lists the notes of its parts; only a message that ends with one is a whole copy.
    if len(sources) != 1 or "\n* " in (copy.message or ""):
        return False
    return (original.id or "").startswith(sources[0]) or sources == picked_ids(original)
