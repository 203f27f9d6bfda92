"""Which commits reverted, reapplied, fixed or copied some others, and on which branches."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from commitlens.git.changes import load
from commitlens.git.clone import Clone, Ref
from commitlens.history.copies import (
    CLOCK_SLACK,
    Copy,
    find_copies,
    first_paths,
    paths_of,
    touching,
)
from commitlens.history.lacking import unjudged, unseen_history
from commitlens.history.places import Places, branch_names, lasting_tips
from commitlens.history.releases import Releases
from commitlens.history.reverts import discarding_merges, how_much_undone
from commitlens.messages.references import (
    REVERT_WORDS,
    fixed_ids,
    picked_ids,
    quoted_title,
    reverted_ids,
)
from commitlens.messages.titles import subject_key, title_of, without_numbers
from commitlens.model import EPOCH, Commit, Detail, Later

_ChainLink = tuple[Literal["reverted", "reapplied"], Commit]
#: For more commits than this, reading every message is faster than searching them for each.
_FEW = 16


def add_later(repo: Clone, commits: Sequence[Commit], releases: Releases) -> list[str]:
    """Set `later` on each of `commits` that the clone has, and return any warnings."""
    full = repo.find_objects((commit.id or "" for commit in commits), "commit")
    if not full:
        return []
    relations = Relations(repo, list(full.values()), releases)
    for commit in commits:
        if commit.id in full:
            commit.later = relations.later(full[commit.id])
    return relations.warnings


def _id(commit: Commit) -> str:
    return commit.id or ""


class Relations:
    """The reverts, fixes and copies of some commits. Git starts on their history at once."""

    def __init__(self, repo: Clone, ids: Sequence[str], releases: Releases) -> None:
        self.repo, self._originals = repo, repo.commits(ids)
        self.places = Places(repo, list(self._originals.values()), releases)
        repo.history.start(self.places.revisions, "--topo-order")
        self._in_force: dict[str, list[Ref]] = {}
        self._compared: list[Commit] = []

    @property
    def warnings(self) -> list[str]:
        """Warnings on what the clone lacked for the questions so far."""
        return [
            *unseen_history(self.repo, "later reverts, fixes and backports may be missing"),
            *unjudged(self._compared, "compared to find backports"),
        ]

    def later(self, id: str) -> list[Later]:
        """Return a commit's reverts, reapplications, fixes and backports, oldest first."""
        original, places = self._originals[id], self.places
        turns, found = [*self._revert_chains[id]], []
        reverts = [commit for relation, commit in turns if relation == "reverted"]
        known = {commit.id for _, commit in turns}
        for copy, extent, _ in self._copies[id]:
            if copy.id in known or not self._is_later(copy, original):
                continue
            if not self._follows(copy, original):
                changed = None if extent in ("within", None) else extent != "same"
                branches, tag = places.branches(_id(copy), id), places.first_tag(_id(copy))
                found.append(Later("backported", _id(copy), branches, tag, copy.subject, changed))
                found[-1].partial = extent == "part" or None
            elif any(self._follows(copy, revert) for revert in reverts):
                turns += [("reapplied", copy), *self._revert_chain(copy)]
        for relation, commit in {commit.id: (turn, commit) for turn, commit in turns}.values():
            found.append(self._entry(relation, commit))
            if any(commit is revert for revert in reverts) and not original.is_merge:
                load(self.repo, [original, commit], Detail.PATCHES)
                found[-1].partial = how_much_undone(commit, original) == "some" or None
        fixes = {fix.id: fix for fix in self._naming("fixes", original) if not fix.is_merge}
        found += [self._entry("fixed", fix) for fix in fixes.values()]
        graph = places.graph
        return sorted(found, key=lambda e: (graph.times[e.id], -graph.position[e.id]))

    def copies_by_branch(self, id: str) -> dict[str, str]:
        """Return the branches that have a commit's change but not the commit, with their ids."""
        own, found = self.places.branches(id), dict[str, str]()
        for copy, extent, _ in self._copies[id]:
            for name in self.places.branches(_id(copy)) if extent not in ("part", None) else ():
                if name not in own:
                    found.setdefault(name, _id(copy))
        return found

    def _entry(self, relation: Literal["reverted", "reapplied", "fixed"], commit: Commit) -> Later:
        id, places = _id(commit), self.places
        holding = places.holding(id)
        refs, first = self._in_force.get(id, holding), places.first_tag(id)
        if len(refs) < len(holding) and all(ref.short != first for ref in refs):
            first = places.releases.earliest(refs)
        return Later(relation, id, branch_names(refs), first, commit.subject)

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[tuple[str, Commit]]]:
        """The commits that may have come after the originals, by what their messages refer to."""
        history, originals = self.repo.history, self._originals.values()
        ids = list(history.log(self.places.revisions, "--topo-order").parents)
        if len(originals) <= _FEW:
            titles = [without_numbers(title_of(o)).strip().lower() for o in originals]
            named = (id[:7] for o in originals for id in (_id(o), *picked_ids(o)))
            texts = {id: history.text(id).lower() for id in ids}
            words = {*REVERT_WORDS, *named, *filter(None, titles)}
            naming = {id for word in words for id, text in texts.items() if word in text}
            ids = [id for id in ids if id in naming]
        index: dict[tuple[str, str], list[tuple[str, Commit]]] = {}
        for commit in reversed(self.repo.commits(ids).values()):
            for relation, name in self._references(commit):
                key = name if relation.endswith("title") else name[:7]
                index.setdefault((relation, key), []).append((name, commit))
        return index

    def _references(self, commit: Commit) -> Iterator[tuple[str, str]]:
        yield from (("fixes", id) for id in fixed_ids(commit))
        yield from (("picks", id) for id in picked_ids(commit))
        if commit.is_merge:  # it repeats the words of the commits that it brings
            return
        yield "title", subject_key(title_of(commit))
        graph, named = self.places.graph, reverted_ids(commit)
        for id in named:
            yield "reverts", id
            if len(parents := graph.parents.get(id, [])) > 1:
                yield from (("reverts", part) for part in graph.between(parents[0], id)[0])
        # An id that the history lacks was rebased or squashed away, and then the title must do.
        if (quoted := quoted_title(commit)) and not any(id in graph for id in named):
            yield "reverts title" if quoted[0] else "reapplies title", subject_key(quoted[1])

    def _naming(self, relation: str, target: Commit) -> list[Commit]:
        """Return the commits that refer to `target` by its id."""
        found = self._index.get((relation, _id(target)[:7]), ())
        return [commit for id, commit in found if _id(target).startswith(id)]

    def _titled(self, relation: str, target: Commit) -> list[Commit]:
        """Return the commits that refer to the title of `target`."""
        found = self._index.get((relation, subject_key(title_of(target))), ())
        return [commit for title, commit in found if title and commit.id != target.id]

    def _follows(self, commit: Commit, ancestor: Commit) -> bool:
        return self.places.follows(_id(commit), _id(ancestor))

    @cached_property
    def _revert_chains(self) -> dict[str, list[_ChainLink]]:
        return {id: list(self._revert_chain(original)) for id, original in self._originals.items()}

    def _revert_chain(self, original: Commit) -> Iterator[_ChainLink]:
        """Yield the reverts of `original`, the reverts of those, and so on."""
        waiting, seen = [(True, original)], {original.id}
        while waiting:
            applies, target = waiting.pop()
            found = self._reverts_of(target)
            if not applies:
                again = self._titled("reapplies title", original)
                found += [commit for commit in again if self._follows(commit, target)]
            for commit in found:
                if commit.id not in seen:
                    seen.add(commit.id)
                    waiting.append((not applies, commit))
                    yield "reverted" if applies else "reapplied", commit

    def _reverts_of(self, target: Commit) -> list[Commit]:
        """Return the commits that say that they revert `target`, and that took effect."""
        found = {commit.id: commit for commit in self._naming("reverts", target)}
        for revert in self._titled("reverts title", target):
            namesakes = self._titled("title", target)
            if self._follows(revert, target) and not any(
                self._follows(revert, other) and self._follows(other, target) for other in namesakes
            ):
                found[revert.id] = revert
        if not found:
            return []
        load(self.repo, [target, *found.values()], Detail.PATHS)
        # A squash also names the reverts that its branch made and then took back.
        return [
            revert
            for revert in found.values()
            if not (target.files and revert.files and paths_of(target).isdisjoint(paths_of(revert)))
            and self._took_effect(revert, target)
        ]

    def _took_effect(self, revert: Commit, target: Commit) -> bool:
        """Whether a revert is in force on a lasting branch, or on any if `target` is on none."""
        places, lasting = self.places, set(lasting_tips(self.repo))
        refs = places.holding(_id(revert))
        discarded = discarding_merges(self.repo, places.graph, revert, _id(target))
        in_force = self._in_force[_id(revert)] = [ref for ref in refs if not discarded(ref.commit)]
        if any(ref.commit in lasting for ref in places.holding(_id(target))):
            return any(ref.commit in lasting for ref in in_force)
        return bool(in_force) or not refs

    def _is_later(self, copy: Commit, original: Commit) -> bool:
        """Whether `copy` is the later of the two. A cherry-pick note tells, or else the dates."""
        if any(_id(copy).startswith(source) for source in picked_ids(original)):
            return False
        times, is_noted = (
            self.places.graph.times,
            any(c.id == copy.id for c in self._naming("picks", original)),
        )
        return is_noted or times[_id(copy)] >= times[_id(original)]

    @cached_property
    def _copies(self) -> dict[str | None, list[Copy]]:
        originals, places = list(self._originals.values()), self.places
        related = {
            o.id: {_id(c) for c in self._naming("picks", o) + self._titled("title", o)}
            for o in originals
        }

        def may_copy(original: Commit, other: Commit) -> bool:
            id, other_id = _id(original), _id(other)
            if other_id in related[id]:
                return True
            is_in_time = other_id != id and places.graph.times[other_id] >= _written(original)
            return is_in_time and (bool(self._revert_chains[id]) or places.is_apart(other_id, id))

        named = {id for own in related.values() for id in own}
        elsewhere = sorted({*self._backport_candidates(), *named})
        load(self.repo, originals, Detail.PATHS)
        candidates = touching(self.repo, first_paths(originals), elsewhere, "--no-walk")
        candidates += self.repo.commits(sorted(named - {c.id for c in candidates})).values()
        load(self.repo, candidates, Detail.PATHS)
        self._compared = [*originals, *candidates] if elsewhere else []
        return find_copies(self.repo, originals, candidates, may_copy)

    def _backport_candidates(self) -> Iterator[str]:
        """Yield the possible backports: commits on a ref that lacks or has reverted an original."""
        holders, graph = self.places.holders, self.places.graph
        waiting = sorted(((_written(c), id) for id, c in self._originals.items()), reverse=True)
        common = -1
        for id in sorted(graph.parents, key=graph.times.__getitem__):
            while waiting and waiting[-1][0] <= graph.times[id]:
                _, original = waiting.pop()
                common &= 0 if self._revert_chains[original] else holders[original]
            if holders[id] & ~common:
                yield id


def _written(commit: Commit) -> float:
    """Return the time before which no copy of a commit was made."""
    dates = filter(None, [commit.author_date, commit.commit_date])
    return (min(dates, default=EPOCH) - CLOCK_SLACK).timestamp()
