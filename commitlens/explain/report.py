"""`report`: a release or a stretch of mail, gathered for one page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Unpack

from commitlens.audit.log import from_clone, from_mail, range_commits
from commitlens.audit.refs import find_moved_tags
from commitlens.audit.verify import Audit, run_audit
from commitlens.errors import InputError
from commitlens.explain.findings import (
    Removed,
    find_removed,
    first_parents,
    flags_of,
    landed_by_mail,
    landed_on_branch,
    reverted_since,
    suspect_pins,
)
from commitlens.explain.folders import LocalFolders
from commitlens.git.clone import contact_of
from commitlens.git.gitmodules import Submodule
from commitlens.history.filters import Filter
from commitlens.history.ranges import origin_of, split_range
from commitlens.history.relations import add_later
from commitlens.model import EPOCH, ApiChange, Commit, Dependency, FileChange, Pin, PushNotice
from commitlens.notes.changelog import write_changelog
from commitlens.notes.entries import Changelog
from commitlens.notes.writer import Request
from commitlens.pins.finder import PinFinder
from commitlens.pins.impact import add_impact
from commitlens.pins.moves import Entries, Move, attribute, without_merged
from commitlens.pins.steps import may_hide_a_move
from commitlens.project.changes import Changes, attribute_api
from commitlens.project.lookup import is_about_mail, push_history
from commitlens.project.project import Inputs, Project
from commitlens.urls import repo_name

#: Following a commit costs about as much as all else that a report does with it.
MOST_FOLLOWED = 5000
#: What CI jobs, containers and mirrors call the folder of any project.
_ANY_PROJECT = {
    "", ".git", "app", "build", "checkout", "clone", "code", "main", "project", "repo",
    "repository", "s", "source", "src", "work", "workspace",
}  # fmt: skip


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
    #: Whether there was a clone to read.
    cloned: bool
    warnings: list[str] = field(default_factory=list)
    #: What `on_warning` was told, such as a message that was skipped.
    input_warnings: list[str] = field(default_factory=list)
    #: The moves that lost commits or changed a URL.
    suspects: list[Pin] = field(default_factory=list)
    #: The words that mark a commit as needing attention, by the first seven digits of its id.
    flags: dict[str, list[str]] = field(default_factory=dict)
    #: The commits whose changes are not all known, and so may hide a move.
    unseen: list[str] = field(default_factory=list)
    #: When each commit reached its branch, in UTC, by its id.
    landed: dict[str, datetime] = field(default_factory=dict)
    #: For each of `forced`, the commits that it took off its branch.
    removed: list[list[Removed]] = field(default_factory=list)
    #: In a report on mail, the clone's commits that no mail mentions.
    unannounced: list[Commit] = field(default_factory=list)
    #: The commits that a commit outside the report reverted. Their `later` names it.
    reverted: list[str] = field(default_factory=list)
    #: The changes to the public API and to dependencies from one end of the range to the other.
    #: None where there are no two ends in a clone to compare.
    api_changes: list[ApiChange] | None = None
    dependencies: list[Dependency] | None = None
    #: What could not be judged of those two, and why. It is among the `warnings` too.
    unjudged: list[str] = field(default_factory=list)
    #: The notes as `changelog --brief` gives them.
    brief: Changelog | None = None

    def imported(self) -> set[str]:
        """Return the commits that a merge brought from another repository's history."""
        return {omitted.id for omitted in self.changelog.omitted if omitted.code == "imported"}

    def every_commit(self) -> list[Commit]:
        """Return `commits` and `unannounced` as one list, the last to land first."""
        commits = [*self.commits, *self.unannounced]
        return sorted(commits, key=lambda c: self.landed.get(c.id or "", EPOCH), reverse=True)


def gather_report(project: Project, range: str | None, where: Filter) -> Report:
    """Return the notes, commits, pins and audit of a range, or of the mail within `where`."""
    if range and ".." not in range:
        raise InputError(f"'{range}' is one commit, not a range", f"write PREVIOUS..{range}")
    if not (range or project.repo):
        project.need_mail("without a clone, report")
    notes = write_changelog(project, Request(range, where))
    read = _of_mail if is_about_mail(project, range, where) else _of_range
    report = read(project, notes, where)

    report.brief = write_changelog(project, Request(range, where, brief=True))
    audit = report.audit
    report.project = project_name(project, report.commits)
    report.forced = audit.forced if audit else report.forced
    report.removed = find_removed(project, report.forced, audit)
    report.warnings += [
        *notes.warnings,
        *(audit.warnings + audit.unseen if audit else ()),
        *report.unjudged,
    ]
    if project.repo:
        _add_fate(project, report)
        _add_impact(project, report)
    report.suspects = suspect_pins(report.moves, notes.submodules)
    report.flags = flags_of(
        report.suspects, notes, audit, report.api_changes or [], report.reverted
    )
    report.unseen = [commit.id or "" for commit in report.commits if may_hide_a_move(commit)]
    report.input_warnings = [*project.warnings]
    _remove_folders(report, LocalFolders(project))
    return report


def _remove_folders(report: Report, folders: LocalFolders) -> None:
    folders.remove_from_all(report.warnings, report.input_warnings, report.unjudged)
    folders.remove_from_pins(report.moves)
    records: list[Commit | Changelog] = [*report.every_commit(), report.changelog]
    for record in (*records, report.brief or report.changelog):
        folders.remove_from_all(record.warnings)
        folders.remove_from_pins(record.submodules)
    for push in (*report.forced, *(report.audit.undecided if report.audit else ())):
        push.source = push.source and folders.removed_from(push.source)
    if audit := report.audit:
        folders.remove_from_all(audit.warnings, audit.unread, audit.unseen)
        for checked in audit.commits:
            checked.evidence = checked.evidence and folders.removed_from(checked.evidence)


def _of_mail(project: Project, notes: Changelog, where: Filter) -> Report:
    commits = list(from_mail(project, where))
    report = Report(None, mail_scope(where), notes, commits, [], [], None, bool(project.repo))
    if project.repo:
        report.audit = run_audit(project, where)
        silent = project.repo.commits(report.audit.unannounced).values()
        report.unannounced = list(from_clone(project, silent, Filter()))
    else:
        report.forced = [p for p in push_history(project) if p.forced and where.takes_push(p)]
    report.landed = landed_by_mail([*commits, *report.unannounced], where)
    report.moves = _moves(report.every_commit())
    project.place(_files(report.every_commit()))
    return report


def _of_range(project: Project, notes: Changelog, where: Filter) -> Report:
    scope = notes.range or "HEAD"
    listed = range_commits(project, scope)
    commits = list(from_clone(project, listed, Filter(since=where.start, until=where.end)))
    line = first_parents({c.id: c for c in listed}, listed[0].id) if listed else []
    moves, audit = _moves(line), _audit_range(project, commits, notes)
    report = Report(None, scope, notes, commits, moves, [], audit, cloned=True)
    landed = landed_on_branch(listed, notes)
    report.landed = {c.id: landed[c.id] for c in commits if c.id and c.id in landed}
    if listed:
        project.place(_files(commits), listed[0].id)
    imported = report.imported()
    own = [commit for commit in listed if commit.id not in imported]
    report.api_changes, report.dependencies = compare_ends(
        project, scope, own, report.unjudged.append
    )
    return report


def _add_fate(project: Project, report: Report) -> None:
    """Set `later` on the newest of the project's own commits, and note those reverted since."""
    imported, commits = report.imported(), report.every_commit()
    own = [commit for commit in commits if commit.id not in imported]
    report.warnings += add_later(project.clone("fate"), own[:MOST_FOLLOWED], project.releases)
    report.reverted = reverted_since(commits)
    repo, cloned = project.clone("a report"), [commit for commit in commits if commit.loaded]
    repo.map_people(contact_of(commit.author) for commit in cloned)
    for commit in cloned:
        commit.mapped_author = repo.mapped(commit.author)
    if len(own) > MOST_FOLLOWED:
        report.warnings.append(
            f"later reverts, fixes and backports were looked for only of the newest"
            f" {MOST_FOLLOWED:,} commits; `log --fate` follows them all"
        )


def _add_impact(project: Project, report: Report) -> None:
    """Set `impact` on each pin's net move, where the pinned history is at hand."""
    repo, notes = project.clone("a report"), report.changelog
    pins = [pin for pin in notes.submodules if pin.change == "forward" or pin.goes_back]
    if not pins:
        return
    moves = [
        Move(
            Submodule(pin.old_path or pin.path, pin.name, pin.old_url, None, pin.old, pin.kind),
            Submodule(pin.path, pin.name, pin.url, None, pin.new, pin.kind),
            Entries(),
        )
        for pin in pins
    ]
    PinFinder(project).clones.measure(moves, nested=False)
    ends = [notes.ends[1]] if notes.ends else (c.id for c in report.every_commit() if c.id)
    end = next(filter(None, map(repo.try_resolve, ends)), None)
    ours = repo.tree(end).blobs if end else None
    for pin, move in zip(pins, moves, strict=True):
        add_impact(move, repo, ours, project.config)
        pin.impact = move.impact
        if move.impact_reason:
            reason = move.impact_reason.removesuffix(", or pass --fetch")
            report.warnings.append(f"the impact of {pin.key} is not fully known: {reason}")


def _audit_range(project: Project, commits: list[Commit], notes: Changelog) -> Audit | None:
    """Audit `commits`, the pushes to their branches while they arrived, and the range's tags."""
    arrivals = [push for commit in commits for push in commit.pushes]
    if not arrivals:
        return None
    ids = {(commit.id or "")[:7] for commit in commits}
    refs = sorted({push.ref for push in arrivals if push.ref})
    history = push_history(project)
    dates = [push.date for push in arrivals if push.date]
    # A rewind to one of the commits brings none, and may come after the last that did.
    dates += [p.date for p in history if p.date and p.ref in refs and p.new and p.new[:7] in ids]
    window = Filter(branches=refs, since=min(dates, default=None), until=max(dates, default=None))
    audit = run_audit(project, window, only=ids)

    # The tags at either end define the range, so it matters if they moved, no matter when.
    names = [*split_range(notes.range or ""), notes.version]
    ends = {f"refs/tags/{name.removeprefix('refs/tags/')}" for name in names if name}
    moved = find_moved_tags(history, project.refs)
    audit.moved_tags += [tag for tag in moved if tag.ref in ends and tag not in audit.moved_tags]
    audit.findings["moved-tag"] = len(audit.moved_tags)
    return audit


def _files(commits: list[Commit]) -> list[FileChange]:
    return [file for commit in commits for file in commit.files or ()]


def _moves(commits: list[Commit]) -> list[Pin]:
    """Return the pins that `commits`, newest first, move: oldest first, each with its commit."""
    return without_merged((c, attribute(pin, c)) for c in reversed(commits) for pin in c.submodules)


def report(
    range: str | None = None, *, where: Filter | None = None, **inputs: Unpack[Inputs]
) -> Report:
    """The results of `changelog`, `log`, `submodules --each` and `verify` for the same commits.

    The range is chosen as `changelog` chooses it. `where` picks branches and dates.
    """
    with Project(**inputs) as project:
        return gather_report(project, range, where or Filter())


def compare_ends(
    project: Project, range: str, commits: list[Commit], warn: Callable[[str], None]
) -> tuple[list[ApiChange] | None, list[Dependency] | None]:
    """Return a range's API and dependency changes; None without a start or a full clone.

    Each change to the API names the one of `commits`, given newest first, that made it.
    """
    repo, (start, end) = project.clone("a range"), split_range(range)
    if not start:
        return None, None
    head, is_tag = repo.resolve(end), bool(repo.tag_named(start))
    base = origin_of(repo, repo.resolve(start), head, is_tag=is_tag)
    changes = Changes.between(project, base, head, warn)
    if changes.files is None:
        return None, None
    attribute_api(project, changes.api_changes or (), commits)
    return changes.api_changes, changes.dependencies


def project_name(project: Project, commits: Sequence[Commit]) -> str | None:
    """Return the project's name from the mail, else the clone's first name that is not generic.

    Where every name could be any project's, its owner on the forge is added.
    """
    if mailed := sorted({push.repo for commit in commits for push in commit.pushes if push.repo}):
        return ", ".join(mailed)
    if not (repo := project.repo):
        return None
    folder, forge = (repo.work_tree or repo.git_dir).as_posix(), project.forge()
    for name in (project.config.project, project.name, None if forge else repo_name(folder)):
        if name and name.lower() not in _ANY_PROJECT:
            return name
    return "/".join(forge.home.split("/")[-2:]) if forge else None


def mail_scope(where: Filter) -> str:
    """Return the branches and dates of `where` in words."""
    parts = [f"mail about {', '.join(where.branches)}" if where.branches else "commit mail"]
    parts += [f"from {where.start:%Y-%m-%d}"] if where.start else []
    parts += [f"to {where.end:%Y-%m-%d}"] if where.end else []
    return " ".join(parts)
