"""Mailed patches, with what became of each."""

from collections.abc import Iterator, Sequence

from commitlens.audit.log import few_batches, warn_of_no_match
from commitlens.errors import InputError
from commitlens.git.changes import drop_patches
from commitlens.history.filters import Filter
from commitlens.history.landings import FOREIGN, States
from commitlens.history.ranges import split_range
from commitlens.history.relations import add_later
from commitlens.history.series import Mailed, arrange
from commitlens.model import Commit, Detail, Later, PushNotice
from commitlens.project.project import Project


def add_state(project: Project, notice: PushNotice, commit: Commit) -> None:
    """Set `message_id`, `series`, `state` and `later` on `commit`, the patch that `notice` carries.

    `notice` must have its lines, and need not be in the archive. What is unknown goes to warnings.
    """

    def is_same(other: PushNotice) -> bool:
        own = notice.message_id, notice.date, notice.commits[0].subject
        return (other.message_id, other.date, other.commits[0].subject) == own

    patch = Mailed(notice)
    others = (other for other in _mailed(project) if not is_same(other.notice))
    arrange([patch, *others], project.archive.applied())
    states = States(project.repo, project.releases)
    states.judge([patch], [commit])
    commit.message_id, commit.series = notice.message_id, patch.record().series
    commit.warnings += [f"cannot tell whether it landed: {r}" for r in states.unknown.values()]
    commit.warnings += _follow_landings(project, [commit])


def list_patches(
    project: Project, range: str | None, where: Filter, *, pending: bool, fate: bool
) -> Iterator[Commit]:
    """Yield the patches within `where` by series, the newest series first.

    They have landed if they are in `range`, or on the branches of `where`.
    """
    project.need_mail("listing patches")
    ends = [*where.branches, *([split_range(range)[1]] if range else [])]
    tips = [project.clone("a branch or range").resolve(end) for end in ends]
    states = States(project.repo, project.releases, tips)
    arranged = arrange(_mailed(project), project.archive.applied())
    everything = [patch for series in reversed(arranged) for patch in series]
    if where.pusher:
        raise InputError("a mailed patch has no pusher", "choose by --author")
    chosen = (
        patch
        for patch in everything
        if where.in_time(patch.notice.date) and where.takes_words(patch.commit)
    )
    matched = False
    try:
        for batch in few_batches(chosen):
            records = {patch: patch.record(lines=bool(where.symbol)) for patch in batch}
            project.load(list(records.values()), Detail.PATHS)
            records = {
                p: c for p, c in records.items() if where.takes_files(c) and where.takes_diff(c)
            }
            matched = matched or bool(records)
            states.judge(list(records), list(records.values()))
            if fate:
                project.warn_once(_follow_landings(project, list(records.values())))
            for patch, commit in records.items():
                drop_patches(commit)
                is_open = not commit.later and states.unknown.get(patch) != FOREIGN
                if is_open or not pending:
                    yield commit
        if not matched:
            warn_of_no_match(project, where, (patch.commit for patch in everything))
    finally:
        for warning in states.warnings:
            project.warn(warning)


def _mailed(project: Project) -> Iterator[Mailed]:
    return (Mailed(stored.notice, stored) for stored in project.own_mail.patches())


def _follow_landings(project: Project, patches: Sequence[Commit]) -> list[str]:
    """Add to each landed patch's `later` what became of its commit, and return any warnings."""
    landed: list[tuple[list[Later], Commit]] = [
        (p.later, Commit(p.later[0].id)) for p in patches if p.state == "landed" and p.later
    ]
    if not (project.repo and landed):
        return []
    held = project.repo.find_objects((commit.id or "" for _, commit in landed), "commit")
    landed = [(later, commit) for later, commit in landed if commit.id in held]
    warnings = add_later(project.repo, [commit for _, commit in landed], project.releases)
    for later, commit in landed:
        later += commit.later or ()
    return warnings
