"""`log` and `pushes`: the commits and pushes that a filter lets through, newest first."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar, Unpack

from commitlens.git.changes import drop_patches, with_patches
from commitlens.git.clone import DEEPEN
from commitlens.history.announced import Announced
from commitlens.history.filters import Filter, has_values, unmatched_commits, unmatched_pushes
from commitlens.history.lacking import unjudged, unsearched, unseen_history
from commitlens.history.pushes import is_undecided, mark_forced, newest_first, undecided_warning
from commitlens.history.ranges import split_range
from commitlens.model import Commit, Detail, PushNotice
from commitlens.pins.finder import PinFinder
from commitlens.pins.moves import touches_pins
from commitlens.project.lookup import add_pushes, announced, growing, push_history
from commitlens.project.project import Inputs, Project

_FIRST = 200
_SAMPLE = 5000
T = TypeVar("T")


def log(
    range: str | None = None,
    *,
    where: Filter | None = None,
    fate: bool = False,
    patches: bool = False,
    pending: bool = False,
    **inputs: Unpack[Inputs],
) -> Iterator[Commit]:
    """Yield commits, newest first: those of the mail, or those of a `range` in the clone.

    With no range and no mail, it is the history of HEAD. Patches are not kept. `fate` gives each
    commit its `later`. With `patches`, it yields the patches that were mailed, by series, each with
    its `state`; with `pending`, only those that neither landed nor were superseded.
    """
    with Project(**inputs) as project:
        where = where or Filter()
        if patches or pending:
            from commitlens.audit.patches import list_patches

            yield from list_patches(project, range, where, pending=pending, fate=fate)
        else:
            commits = list_commits(project, range, where)
            yield from with_fate(project, commits) if fate else commits


def pushes(
    *, forced: bool = False, where: Filter | None = None, **inputs: Unpack[Inputs]
) -> list[PushNotice]:
    """Every announced push, newest first. `where` picks by pusher, branch and dates."""
    with Project(**inputs) as project:
        return list(recent_pushes(project, where or Filter(), forced))


def iter_pushes(
    *, forced: bool = False, where: Filter | None = None, **inputs: Unpack[Inputs]
) -> Iterator[PushNotice]:
    """Yield what `pushes` returns, reading older mail only when its turn comes."""
    with Project(**inputs) as project:
        yield from recent_pushes(project, where or Filter(), forced)


def list_commits(project: Project, range: str | None, where: Filter) -> Iterator[Commit]:
    """Yield the commits of `range`; without one those of the mail, or else those of HEAD."""
    by_push = bool(where.pusher or where.branches)
    if range or (project.archive.is_empty() and project.repo):
        if by_push:
            project.need_mail("choosing by pusher or branch")
        commits = from_clone(project, _walk(project, range or "HEAD"), where)
        everything = _walk(project, range or "HEAD")
    else:
        project.need_mail("outside a clone, log")
        commits, by_push = from_mail(project, where), by_push or bool(where.start or where.end)
        everything = (mail.versions(patches=False)[0] for mail in announced(project, Filter()))
    if first := next(commits, None):
        yield from _warning_of_incomplete(project, chain([first], commits))
        return
    warn_of_no_match(project, where, everything)
    if by_push:
        project.warn_once(unmatched_pushes(where, push_history(project)))


def _warning_of_incomplete(project: Project, commits: Iterable[Commit]) -> Iterator[Commit]:
    """Yield `commits`, then warn of those of which the clone has only a part."""
    lacking = []
    try:
        for commit in commits:
            lacking += [Commit(commit.id, lacking=commit.lacking)] if commit.lacking else []
            yield commit
    finally:
        project.warn_once(unjudged(lacking, "listed in full"))


def with_fate(project: Project, commits: Iterable[Commit]) -> Iterator[Commit]:
    """Yield `commits`, each with its `later` if the clone has it."""
    from commitlens.history.relations import add_later

    repo, absent = project.clone("--fate"), 0
    try:
        for batch in few_batches(commits):
            project.warn_once(add_later(repo, batch, project.releases))
            for commit in batch:
                absent += commit.later is None
                yield commit
    finally:
        if absent:
            project.warn(f"the clone lacks {absent:,} of these commits, so their fate is unknown")


def few_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Yield at most three batches of growing size, for work that walks the history each time."""
    remaining = iter(items)
    return filter(None, (list(islice(remaining, size)) for size in (64, 1024, None)))


def warn_of_no_match(project: Project, where: Filter, everything: Iterable[Commit]) -> None:
    """Warn of each filter that matches none of the newest commits, and list valid values."""
    if has_values(where):
        commits = list(islice(everything, _SAMPLE))
        project.load(commits, Detail.PATHS)
        scope = f"in the newest {_SAMPLE:,} commits, " if len(commits) == _SAMPLE else ""
        project.warn_once(scope + line for line in unmatched_commits(where, commits))


def range_commits(project: Project, range: str) -> list[Commit]:
    """Return the commits of `A..B`, or the history of a lone revision, without files."""
    return list(_walk(project, range))


def _walk(project: Project, range: str) -> Iterator[Commit]:
    """Yield a range's commits; the first screenfuls without waiting for the rest."""
    repo = project.clone("a range")
    start, end = split_range(range)
    ends = [repo.resolve(end), *([f"^{repo.resolve(start)}"] if start else [])]
    for part in (f"--max-count={_FIRST}", f"--skip={_FIRST}"):
        commits = repo.history.walk(ends, part)
        if any(commit.id in repo.boundary and commit.parents for commit in commits):
            project.warn_once([f"the clone is shallow, so older commits are missing; {DEEPEN}"])
        yield from commits
        if len(commits) < _FIRST:
            return


@contextmanager
def _warning_of_unjudged(project: Project, where: Filter) -> Iterator[list[Commit]]:
    """Give a list for the commits that `where` could not judge, and warn of them at the end."""
    doubts: list[Commit] = []
    try:
        yield doubts
    finally:
        question = f"searched for {where.symbol}" if where.symbol else "matched by their files"
        project.warn_once(unjudged(doubts, question))
        project.warn_once(unsearched(doubts, where.symbol) if where.symbol else ())


def from_clone(project: Project, commits: Iterable[Commit], where: Filter) -> Iterator[Commit]:
    repo, finder = project.clone("a range"), PinFinder(project)
    with _warning_of_unjudged(project, where) as doubts:
        for batch in growing(filter(where.takes_words, commits)):
            add_pushes(project, batch)
            batch = [commit for commit in batch if where.takes_arrival(commit)]
            project.load(batch, Detail.PATHS)
            batch = [commit for commit in batch if _may_take(where, commit)]
            kept = set()
            for commit in with_patches(repo, batch):
                project.load([commit], Detail.PATHS)
                if where.takes_diff(commit) and where.takes_files(commit):
                    kept.add(commit.id)
                elif where.cannot_judge(commit):
                    doubts.append(commit)
                drop_patches(commit)
            batch = [commit for commit in batch if commit.id in kept]
            finder.add_to(batch)
            yield from batch


def _may_take(where: Filter, commit: Commit) -> bool:
    """Whether a commit can match once its patches, which show renames, are read."""
    if commit.files is None:
        return True
    deletes = any(file.status == "deleted" for file in commit.files or ())
    return where.takes_paths(commit) if deletes else where.takes_files(commit)


def from_mail(project: Project, where: Filter) -> Iterator[Commit]:
    with _warning_of_unjudged(project, where) as doubts:
        yield from _from_mail(project, where, doubts)


def _from_mail(project: Project, where: Filter, doubts: list[Commit]) -> Iterator[Commit]:
    finder = PinFinder(project)
    # The index knows paths, and a clone may name a component for its package.
    for batch in growing(announced(project, replace(where, areas=()) if project.repo else where)):
        commits = [mail.versions(patches=_may_hold(mail, where.symbol))[0] for mail in batch]
        filled = _from_git(project, commits)
        chosen = []
        for mail, version in zip(batch, commits, strict=True):
            true = filled.get(mail.id)
            if not true and not where.symbol and touches_pins(version.files):
                version = mail.versions(patches=True)[0]  # for the hunks of .gitmodules
            commit = mail.joined(version, true)
            if not where.takes_words(commit):
                continue
            project.load([commit], Detail.PATHS)
            if where.takes_diff(commit) and where.takes_files(commit):
                chosen.append(commit)
            elif where.cannot_judge(commit):
                doubts.append(commit)
        finder.add_to(chosen)
        for commit in chosen:
            drop_patches(commit)
            yield commit


def _may_hold(mail: Announced, symbol: str | None) -> bool:
    return any(stored.may_hold(symbol) for stored, _ in mail.descriptions) if symbol else False


def _from_git(project: Project, commits: list[Commit]) -> dict[str, Commit]:
    """Return the clone's version of the commits whose mail has no whole diff."""
    partial = [c.id for c in commits if c.id and (c.diff in ("absent", "truncated") or c.cut)]
    if not partial or not (repo := project.repo):
        return {}
    found = repo.find_objects(partial, "commit")
    if found.keys() != set(partial):
        project.warn_once(unseen_history(repo, "some commits have only what their mail tells"))
    true = {c.id: c for c in with_patches(repo, list(repo.commits(found.values()).values()))}
    return {id: true[full] for id, full in found.items()}


def recent_pushes(project: Project, where: Filter, forced: bool) -> Iterator[PushNotice]:
    """Yield the announced pushes within `where`, or only the `forced` ones, newest first."""
    undated, dated = project.need_mail("pushes").push_notices()
    matched, undecided = False, 0
    for batch in few_batches(filter(where.takes_push, newest_first(undated, dated, where.start))):
        if project.repo:
            mark_forced(project.repo, batch)
        matched, undecided = True, undecided + sum(map(is_undecided, batch))
        yield from (push for push in batch if push.forced or not forced)
    if not matched:
        project.warn_once(unmatched_pushes(where, push_history(project)))
    elif forced and undecided:
        project.warn(undecided_warning(project.repo, undecided))
