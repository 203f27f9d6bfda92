"""A release or a stretch of mail, gathered for one page."""

from dataclasses import dataclass, field
from typing import Unpack

from commitlens.analysis.changelog import Changelog
from commitlens.analysis.filters import Filter
from commitlens.analysis.pins import stamp
from commitlens.analysis.pushes import one_per_push
from commitlens.api.changelog import is_about_mail, write_changelog
from commitlens.api.log import from_clone, from_mail, range_commits
from commitlens.api.verify import Audit, run_audit
from commitlens.api.workspace import Inputs, Workspace
from commitlens.errors import InputError
from commitlens.model import Commit, Pin, PushNotice
from commitlens.notices.common import repo_name


@dataclass(slots=True)
class Report:
    project: str | None
    #: The range, or the branches and dates of the mail.
    scope: str
    changelog: Changelog
    #: Newest first, as `log` gives them.
    commits: list[Commit]
    #: Each move of each pin along the branch, oldest first, with its `commit`.
    moves: list[Pin]
    forced: list[PushNotice]
    #: None unless there are both mail and a clone.
    audit: Audit | None
    warnings: list[str] = field(default_factory=list)


def report(
    range: str | None = None, *, where: Filter | None = None, **inputs: Unpack[Inputs]
) -> Report:
    """The results of `changelog`, `log`, `submodules --each` and `verify` for the same commits.

    The range is chosen as `changelog` chooses it. `where` picks branches and dates.
    """
    where = where or Filter()
    if range and ".." not in range:
        raise InputError(f"'{range}' is one commit, not a range", f"write PREVIOUS..{range}")
    with Workspace(**inputs) as space:
        notes = write_changelog(space, range, False, None, where, None, False)
        audited, only = where, None
        if is_about_mail(space, range, where):
            commits = list(from_mail(space, where))
            line = [commit for commit in commits if not commit.is_merge]
            scope = _scope(where)
        else:
            scope = notes.range or "HEAD"
            listed = range_commits(space, scope)
            line = _first_parents(listed)
            commits = list(from_clone(space, listed, Filter(since=where.start, until=where.end)))
            only = {(commit.id or "")[:7] for commit in commits}
            # The pushes that matter are those to the same branches while these commits arrived.
            arrivals = [push for commit in commits for push in commit.pushes]
            dates = [push.date for push in arrivals if push.date]
            refs = sorted({push.ref for push in arrivals if push.ref})
            audited = Filter(
                branches=refs, since=min(dates, default=None), until=max(dates, default=None)
            )

        has_mail = any(commit.pushes for commit in commits)
        audit = run_audit(space, audited, only) if has_mail and space.repo else None
        history = (
            one_per_push(s.notice for s in space.own_mail().pushes())
            if has_mail and not audit
            else []
        )
        forced = (
            audit.forced if audit else [p for p in history if p.forced and audited.takes_push(p)]
        )
        for commit in line:
            stamp(commit.submodules, commit)
        moves = [pin for commit in reversed(line) for pin in commit.submodules]
        warnings = [*notes.warnings, *(audit.warnings if audit else ())]
        return Report(
            _project(space, commits), scope, notes, commits, moves, forced, audit, warnings
        )


def _first_parents(commits: list[Commit]) -> list[Commit]:
    by_id = {commit.id: commit for commit in commits}
    line, commit = [], commits[0] if commits else None
    while commit:
        line.append(commit)
        commit = by_id.get(commit.parents[0]) if commit.parents else None
    return line


def _scope(where: Filter) -> str:
    parts = [f"mail about {', '.join(where.branches)}" if where.branches else "mail"]
    parts += [f"from {where.start:%Y-%m-%d}"] if where.start else []
    parts += [f"to {where.end:%Y-%m-%d}"] if where.end else []
    return " ".join(parts)


def _project(space: Workspace, commits: list[Commit]) -> str | None:
    names = sorted({push.repo for commit in commits for push in commit.pushes if push.repo})
    if names or not space.repo:
        return ", ".join(names) or None
    forge = space.forge()
    return repo_name(
        forge.home
        if forge
        else space.repo.remote_url or str(space.repo.work_tree or space.repo.git_dir)
    )
