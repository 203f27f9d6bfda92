"""How much a revert takes back, whether it took effect, and which changes of a range cancel."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import Literal

from commitlens.diff.loose import changed_lines, squash
from commitlens.diff.paths import CUT
from commitlens.git.changes import load
from commitlens.git.clone import Clone
from commitlens.git.graph import Graph
from commitlens.history.effect import effect_at
from commitlens.history.units import Selection, Unit
from commitlens.messages.prefix import conventional
from commitlens.messages.references import (
    quoted_title,
    reverted_ids,
    reverts_in_part,
    speaks_of_reverting,
)
from commitlens.messages.titles import subject_key, title_of
from commitlens.model import Commit, Detail, FileChange

_MAX_CANDIDATES = 20  # of the earlier changes to the same files, how many are read
#: A marker, and the line without its white space.
_Change = tuple[str, str]
_OPPOSITE = {"+": "-", "-": "+"}


def discarding_merges(
    repo: Clone, graph: Graph, revert: Commit, target: str
) -> Callable[[str], str | None]:
    """Return a function from a branch's tip to the merge that discarded `revert`, if any.

    That is the merge which brought the revert to the branch's first parents, if they had `target`
    before it and its files still have most of what the revert took out.
    """
    after, arrivals = graph.descendants([revert.id or ""]), dict[str, str]()

    @cache
    def discards(merge: str) -> bool:
        if merge == revert.id or not graph.holds(graph.parents[merge][0], target):
            return False
        load(repo, [revert], Detail.PATCHES)
        made, unmade = effect_at(repo, revert, merge)
        return len(unmade) > len(made)

    def merge_of(tip: str) -> str | None:
        line = []
        for id in takewhile(after.__contains__, graph.first_parents(tip)):
            line.append(arrivals.get(id, id))
            if id in arrivals:
                break
        arrivals.update((id, line[-1]) for id in line)
        return line[-1] if line and discards(line[-1]) else None

    return merge_of


def cancel_reverts(
    selections: Sequence[Selection], repo: Clone | None, classify: Callable[[FileChange], None]
) -> None:
    """Omit each change that is reverted, and its revert. Entries need their files and kinds.

    What git words as a revert must touch each hunk of its target. Under any other words, the diff
    must be the inverse.
    """
    found = [(selection, dict(_candidates(selection))) for selection in selections]
    work = [(selection, _RevertTargets(selection), own) for selection, own in found if own]
    compared: dict[str, Commit] = {}
    for selection, named, candidates in work:
        for id, older in candidates.items():
            revert = selection.units[id]
            if targets := [*older, *filter(None, named.targets(revert))]:
                compared |= {u.id: u.commit for u in (revert, *targets) if u.commit.loaded}
    if repo and compared:
        load(repo, list(compared.values()), Detail.PATCHES)
    for file in (file for commit in compared.values() for file in commit.files or ()):
        classify(file)
    for selection, named, candidates in work:
        _cancel(repo, selection, named, candidates)


def _candidates(selection: Selection) -> Iterator[tuple[str, list[Unit]]]:
    """Yield each possible revert, newest first, with the older entries that touch its paths."""
    reverts = [
        unit
        for unit in selection.units.values()
        if unit.commit.kind == "revert" or speaks_of_reverting(unit.commit)
    ]
    alike: dict[frozenset[str], list[Unit]] = {}
    for unit in selection.units.values() if reverts else ():
        alike.setdefault(_paths(unit.commit), []).append(unit)
    for unit in reverts:
        same = alike[_paths(unit.commit)] if unit.commit.files else [unit]
        place = next(place for place, other in enumerate(same) if other is unit)
        yield unit.id, same[place + 1 :][:_MAX_CANDIDATES]


def _cancel(
    repo: Clone | None,
    selection: Selection,
    named: "_RevertTargets",
    candidates: dict[str, list[Unit]],
) -> None:
    """Omit the pairs, newest first, so that a revert which was itself reverted cancels nothing."""
    for id, older in candidates.items():
        if not (unit := selection.units.get(id)):
            continue
        prefix = conventional(title_of(unit.commit))
        is_plain = unit.commit.kind == "revert" or quoted_title(unit.commit) is not None
        disguised = prefix and prefix.kind not in ("revert", None)
        targets = named.targets(unit) if is_plain and not disguised else []
        if not any(targets):
            inverse = (o for o in older if _is_inverse(unit.commit, o.commit))
            targets = [next((o for o in inverse if o.id in selection.units), None)]
        live = [t.id for t in targets if t and t is not unit and t.id in selection.units]
        if repo and live and unit.commit.loaded:
            graph = Graph.of(each.commit for each in selection.all.values())
            if merge := discarding_merges(repo, graph, unit.commit, live[0])(
                next(iter(graph.parents))
            ):
                selection.omit(id, "discarded", f"a revert that the merge {merge[:7]} did not take")
                continue
        for target in dict.fromkeys(live):
            selection.omit(target, "reverted", f"reverted by {id[:7]}")
        # Keep a revert that also undoes released work, or makes changes of its own.
        if live and all(targets) and _is_undone(unit.commit, [t.commit for t in targets if t]):
            ids = ", ".join(dict.fromkeys(target[:7] for target in live))
            selection.omit(id, "revert", f"reverts {ids}")


class _RevertTargets:
    """Finds the entries that a revert's message names."""

    def __init__(self, selection: Selection) -> None:
        self._units = selection.units
        self._order = {id: number for number, id in enumerate(selection.units)}
        self._by_id = {id[:7]: unit for id, unit in selection.units.items()}
        self._by_title: dict[str, list[Unit]] = {}
        self._parts: dict[str, set[str]] = {}  # each commit's pull request, as its commits
        for unit in selection.units.values():
            self._by_title.setdefault(subject_key(title_of(unit.commit)), []).append(unit)
            work = {(commit.id or "")[:7] for commit in unit.members if not commit.is_merge}
            self._by_id |= dict.fromkeys(work, unit)
            self._parts |= dict.fromkeys(work, work)

    def targets(self, unit: Unit) -> list[Unit | None]:
        """Return the entries that `unit` reverts; None for a target that is not one whole entry."""
        title = quoted_title(unit.commit)
        named = [id[:7] for id in reverted_ids(unit.commit, *unit.members)]
        whole = {*named}.issuperset
        targets = [self._by_id.get(id) if whole(self._parts.get(id, ())) else None for id in named]
        if title is not None and not any(targets) and (len(named) != 1 or unit.members):
            alike = self._by_title.get(subject_key(title[1]), [])
            older = (u for u in alike if self._order[u.id] > self._order[unit.id])
            targets = [next((u for u in older if u.id in self._units), None)]
        # A squash names the reverts that its branch made and then took back, too.
        shares = [(t, t and how_much_undone(unit.commit, t.commit)) for t in targets]
        return [t if share == "all" else None for t, share in shares if share != "none"]


def _paths(commit: Commit) -> frozenset[str]:
    return frozenset(p for file in commit.files or () for p in (file.path, file.old_path) if p)


def how_much_undone(revert: Commit, target: Commit) -> Literal["all", "some", "none"]:
    """Return how much of its target a revert takes back: all, unless diff or words say less."""
    touched = _paths(revert)
    paths = {file.path for file in target.files or () if not file.path.startswith(CUT)}
    if touched and "files" not in revert.cut and not paths <= touched:
        return "some" if paths & touched else "none"
    return "all" if _is_undone(target, [revert]) and not reverts_in_part(revert, target) else "some"


def _is_inverse(revert: Commit, target: Commit) -> bool:
    """Whether each file gets back its old content, or at least the lines that it had lost."""

    def lines(file: FileChange, marker: str) -> list[str]:
        return sorted(map(squash, changed_lines(file, marker)))

    def undoes(file: FileChange, other: FileChange | None) -> bool:
        if not other:
            return False
        if (file.old_blob or file.new_blob) and file.new_blob == other.old_blob:
            return file.old_blob == other.new_blob
        added, removed = lines(file, "+"), lines(file, "-")
        return added != removed and (added, removed) == (lines(other, "-"), lines(other, "+"))

    if reverts_in_part(revert, target):
        return False
    made = {file.path: file for file in target.files or ()}
    return all(undoes(file, made.get(file.old_path or file.path)) for file in revert.files or ())


def _is_undone(commit: Commit, others: Sequence[Commit]) -> bool:
    """Whether `others` take back some line of each hunk in the source files of `commit`.

    One line is enough, as a conflict may have changed the rest. What a mail has cut is believed.
    """
    if any(not other.files or "files" in other.cut for other in others):
        return True
    theirs: dict[str, list[FileChange]] = {}
    for file in (file for other in others for file in other.files or ()):
        for path in _names(file):
            theirs.setdefault(path, []).append(file)
    return all(
        _is_taken_back(file, [other for path in _names(file) for other in theirs.get(path, ())])
        for file in commit.files or ()
        if file.role == "source" and not file.path.startswith(CUT)
    )


def _names(file: FileChange) -> set[str]:
    return {file.path, file.old_path or file.path}


def _is_taken_back(file: FileChange, others: list[FileChange]) -> bool:
    if not others or any(f.diff in ("absent", "truncated") for f in (file, *others)):
        return bool(others)
    undone = {(_OPPOSITE[mark], line) for other in others for mark, line in _changes(other.patch)}
    net = _net(_changes(file.patch))
    hunks = (net.intersection(_changes(hunk)) for hunk in file.patch.split("\n@@"))
    return all(hunk & undone for hunk in hunks if hunk)


def _changes(patch: str) -> list[_Change]:
    changed = ((s[0], squash(s[1:])) for s in patch.split("\n") if s.startswith(("+", "-")))
    return [(marker, line) for marker, line in changed if any(map(str.isalnum, line))]


def _net(changes: Iterable[_Change]) -> set[_Change]:
    """Return the changed lines that did not just move; two diffs may show a move differently."""
    counts = Counter(changes)
    return {(m, line) for (m, line), n in counts.items() if n > counts[_OPPOSITE[m], line]}
