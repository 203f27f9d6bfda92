"""`changelog`: decide which notes are asked for, and name and check them."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Unpack

from commitlens.checks import Check, chosen_rules
from commitlens.config import GROUPINGS, choose, user_path
from commitlens.errors import InputError
from commitlens.git.clone import REFETCH
from commitlens.history.filters import Filter
from commitlens.history.ranges import empty_range, lone_ref, split_range
from commitlens.history.releases import read_version, same_version
from commitlens.index.unread import describe_unread, not_understood
from commitlens.notes.entries import Changelog
from commitlens.notes.spans import Spans
from commitlens.notes.writer import Request, Writer
from commitlens.project.lookup import is_about_mail
from commitlens.project.project import Inputs, Project, StrPath

RULES = ("missing-note",)


def changelog(
    range: str | None = None,
    *,
    all_releases: bool = False,
    group_by: str | None = None,
    where: Filter | None = None,
    release: str | None = None,
    pin_commits: bool = False,
    package: str | None = None,
    brief: bool | None = None,
    fail_on: Sequence[str] = (),
    date: str | datetime | None = None,
    pre: str | None = None,
    file: StrPath | None = None,
    **inputs: Unpack[Inputs],
) -> Changelog:
    """Release notes for `A..B`, for one commit, or by default since the last release.

    With no range, the commits come from the mail if there is no clone, if `mail` is given, or if
    `where` has dates or branches and there is mail. `release` names what is not tagged yet.
    `pin_commits` lists the commits that each submodule gained and lost. `package` follows that
    package's tags, and lists only the changes in its folder.

    `brief` lists only what users would notice, in the authors' own notes where they keep any; by
    default the settings decide. `release="auto"` takes the next version for the name.
    `fail_on=["missing-note"]` sets `failed` if a change that users would notice has no note.

    `date` is that of a release that has a name and no tag yet; by default today. `pre` makes it the
    next "alpha", "beta" or "rc". `file` is the changelog that brief notes learn from.
    """
    with Project(**inputs) as project:
        request = Request(
            range,
            where or Filter(),
            all_releases,
            group_by,
            release or (pre and "auto"),
            pin_commits,
            package,
            brief,
            fail_on,
            _moment(date),
            pre and choose([pre], ("alpha", "beta", "rc"), "pre-release")[0],
            _tracked_name(project, file),
        )
        return write_changelog(project, request)


def _moment(date: str | datetime | None) -> datetime | None:
    try:
        return datetime.fromisoformat(date) if isinstance(date, str) else date
    except ValueError as error:
        raise InputError(f"'{date}' is no date", "write it as 2024-05-06") from error


def _tracked_name(project: Project, file: StrPath | None) -> str | None:
    """Return a file's path from the top of the work tree, if it lies there."""
    top = project.repo.work_tree if file and project.repo else None
    path = user_path(file or "").resolve()
    return path.relative_to(top).as_posix() if top and path.is_relative_to(top) else None


def write_changelog(project: Project, request: Request) -> Changelog:
    """Return the notes that `commitlens.changelog` describes."""
    range, where, brief = request.range, request.where, request.brief
    (grouping,) = choose([request.group_by or project.config.group_by], GROUPINGS, "grouping")[:1]
    rules, is_auto = chosen_rules(request.fail_on, RULES), request.release == "auto"
    if brief is None:
        brief = project.config.brief and (request.all_releases or not range or ".." in range)
    name = None if is_auto or not request.release else _with_pre(project, request.release, request)
    request = request._replace(group_by=grouping, release=name)

    def write(project: Project, brief: bool) -> Changelog:
        writer = Writer(project, request._replace(brief=brief))
        notes = _write(writer)
        notes.warnings += [] if notes.snippet else writer.corrections.unused()
        notes.is_filtered = where != Filter(branches=where.branches, since=period)
        return notes

    period = None if range else where.since  # with no range it is the start, and so no filter
    notes = write(project, brief)
    chosen = write(project, True) if is_auto and not brief else notes
    if is_auto:
        newest = (notes.releases or [notes])[0]
        _name_by_changes(newest, (chosen.releases or [chosen])[0])
        newest.version = newest.next_version = _with_pre(project, newest.version or "", request)
        if not (range or request.all_releases or where.start or where.branches) and newest.ends:
            spans = Spans(project, project.clone("a range"), "HEAD", request.package)
            if spans.latest(newest.version).base != newest.ends[0]:  # as it will be once tagged
                request = request._replace(release=newest.version)
                notes = write(project, brief)
                notes.next_version, notes.next_version_reason = (
                    newest.version,
                    newest.next_version_reason,
                )
    _date_and_link(project, (notes.releases or [notes])[0], request)
    if rules:
        # Notes from mail have no commits of the clone to stand between, so HEAD is their base.
        base, head = notes.ends or (project.head, None)
        judging = project.judged_by(base, head)
        judged = chosen if judging is project and (brief or is_auto) else write(judging, True)
        check = Check(rules=rules, unseen=_unseen(judging, judged, range, where))
        check.decide(broken=bool(judged.missing_notes) and not check.unseen)
        if check.verdict == "could-not-look":
            raise InputError("cannot tell which changes lack a note", check.unseen[0])
        notes.missing_notes, notes.verdict = judged.missing_notes, check.verdict
        notes.failed = check.failed
        notes.warnings += judging.settings_warnings
    return notes


def _with_pre(project: Project, name: str, request: Request) -> str:
    """Return `name`, or its next pre-release if one is asked for."""
    if not request.pre:
        return name
    from commitlens.notes.past.versions import pre_release

    number, releases = read_version(name), project.releases
    family = (number and number.family) or releases.main
    return pre_release(name, request.pre, releases.families.get(family, ()))


def _date_and_link(project: Project, notes: Changelog, request: Request) -> None:
    """Give a release that is named and not tagged its date, and a link that ends at its tag."""
    if request.date:
        notes.date = request.date
    if not (notes.version and notes.ends) or notes.tag or notes.snippet:
        return
    notes.date, notes.tag = request.date or datetime.now().astimezone(), notes.version
    start = project.clone("a range").tag_named((notes.range or "").partition("..")[0])
    if (
        start
        and notes.version[0].isdigit()
        and (prefix := re.match(r"\D*(?=\d+[._]\d)", start.short))
    ):
        notes.tag = prefix[0] + notes.version
    if notes.compare_url and start and (forge := project.forge()) and read_version(notes.tag):
        notes.compare_url = forge.compare(start.short, notes.tag)


def _unseen(project: Project, notes: Changelog, range: str | None, where: Filter) -> list[str]:
    """Return what keeps the check of `notes` from looking, each with what would let it."""
    start, end = split_range(range or "")
    unseen = [notes.unread or None, REFETCH if notes.unjudged else None]
    if notes.snippet and project.repo:
        unseen.append(lone_ref(project.repo, end))
    if not notes.ends:
        unseen += [*project.archive.skipped, *map(describe_unread, not_understood(project.archive))]
    if not (notes.entries or notes.omitted):
        nothing = "no commit is within the branches and dates asked for; check their spelling"
        unseen.append(empty_range(start, end, is_reversed=False) if start else nothing)
    elif all(omitted.code == "filtered" for omitted in notes.omitted) and not notes.entries:
        unseen += project.unmatched(where, notes.ends[1] if notes.ends else None)
    return list(filter(None, unseen))


def _name_by_changes(notes: Changelog, brief: Changelog) -> None:
    """Give `notes` the version that the brief notes of the same commits call for."""
    if notes.version:
        raise InputError(f"these changes are released already, as {notes.version}")
    if not brief.next_version:
        why = brief.next_version_reason or "it takes a range in a clone"
        raise InputError(f"cannot tell the next version: {why}", "give --release NAME")
    notes.version = notes.next_version = brief.next_version
    notes.next_version_reason = brief.next_version_reason


def _write(writer: Writer) -> Changelog:
    project, request = writer.project, writer.request
    range, where, release = request.range, request.where, request.release
    all_releases, package = request.all_releases, request.package
    start, end = split_range(range or "")
    of_mail = not (all_releases or package) and is_about_mail(project, range, where)
    if len(where.branches) + (all_releases or bool(end)) > 1 and not of_mail:
        raise InputError("notes from a clone end at one place", "give a range or one --branch")
    if of_mail:
        notes = writer.of_mail()
    elif end and not (start or all_releases or package):
        notes = writer.of_commit(end)
    else:
        repo = project.clone("--all" if all_releases else "--package" if package else "a range")
        found = Spans(project, repo, end or next(iter(where.branches), "HEAD"), package)
        if all_releases:
            releases = writer.of_spans(repo, found.every(start), found)
            notes = writer.whole(releases, f"{start}..{end}" if start else end or "HEAD")
        else:
            span = found.since(start) if start or where.start else found.latest(release)
            (notes,) = writer.of_spans(repo, [span], found)
    newest = (notes.releases or [notes])[0]
    if release and newest.version and not range and not same_version(release, newest.version):
        hint = f"to give its notes another name, write their range: {newest.range}"
        raise InputError(f"nothing has changed since {newest.version}", hint)
    newest.version = release or newest.version
    return notes
