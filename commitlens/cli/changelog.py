"""`commitlens changelog`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, note
from commitlens.errors import InputError


def changelog(
    range: Annotated[
        str | None,
        Argument(
            metavar="[RANGE]",
            help="A..B, or one commit for a snippet. Default: since the last release.",
            show_default=False,
        ),
    ] = None,
    all_releases: Annotated[bool, Option("--all", help="Write every release.")] = False,
    brief: Annotated[
        bool | None,
        Option(
            "--brief/--full",
            help="List only what users would notice, in the authors' own notes if they keep any.",
            show_default=False,
        ),
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option("--fail-on", metavar="RULE", help="Exit 1 on this: missing-note."),
    ] = None,
    group_by: Annotated[
        Literal["kind", "area", "scope", "component"] | None,
        Option("--group-by", help="What the sections are. Default: kind."),
    ] = None,
    release: Annotated[
        str | None,
        Option("--release", metavar="NAME", help="The untagged version's name, or `auto`."),
    ] = None,
    pre: Annotated[
        Literal["alpha", "beta", "rc"] | None,
        Option("--pre", help="Name it as the next pre-release of this kind."),
    ] = None,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="The release's date. Default: today.")
    ] = None,
    package: Annotated[
        str | None,
        Option("--package", metavar="NAME", help="Follow this package's tags and folder."),
    ] = None,
    pin_commits: Annotated[
        bool, Option("--submodule-commits", help="List the commits that each pin gained and lost.")
    ] = False,
    format: Annotated[
        Literal["markdown", "rst", "text", "json"] | None,
        Option("--format", help="The output's format. Default: markdown."),
    ] = None,
    template: Annotated[
        Path | None, Option("--template", metavar="FILE", help="Render with this Jinja template.")
    ] = None,
    prepend: Annotated[
        Path | None, Option("--prepend", metavar="FILE", help="Add the notes to this changelog.")
    ] = None,
    consume: Annotated[
        bool, Option("--consume", help="With --prepend, remove the fragments that were written.")
    ] = False,
    area: o.Area = None,
    role: o.Role = None,
    kind: o.Kind = None,
    path: o.Paths = None,
    branch: o.Branch = None,
    since: o.Since = None,
    until: o.Until = None,
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
    pin_repo: o.PinRepo = None,
) -> None:
    """What do we tell users?

    Release notes from ordinary commit messages. With no range, --mail, --since, --until or
    --branch takes the commits from the mail.
    """
    from commitlens.notes.publish import prepend_changelog, render_changelog
    from commitlens.project.project import Project
    from commitlens.project.settings import template_of
    from commitlens.render.data import as_json

    if format == "json" and (prepend or template):
        raise InputError("--format json goes with neither --prepend nor --template")
    if consume and not prepend:
        raise InputError("--consume needs --prepend", "the notes must be in a file before they go")
    inputs = o.inputs(mail, repo, no_repo, index, project, config, submodule_repo, pin_repo)
    where = commitlens.Filter(
        area or (),
        role or (),
        kind or (),
        o.paths(path, repo),
        branches=branch or (),
        since=since,
        until=until,
    )
    notes = commitlens.changelog(
        range,
        all_releases=all_releases,
        group_by=group_by,
        where=where,
        release=release,
        pin_commits=pin_commits,
        package=package,
        brief=brief,
        fail_on=fail_on or (),
        date=date,
        pre=pre,
        file=prepend,
        **inputs,
    )
    if format == "json":
        emit([as_json(notes)], notes.warnings)
        _conclude(notes)
        return
    if not (template or format):
        with Project(**inputs) as settings:
            template = template_of(settings.config)
    if prepend:
        period = "/".join([since or "start", *(branch or ())])
        result = prepend_changelog(
            notes, prepend, format=format, template=template, period=period, consume=consume
        )
        for remark in result.remarks:
            note(remark)
        note(f"{prepend} {'was updated' if result.changed else 'is up to date'}")
        emit([], notes.warnings)
    else:
        text = render_changelog(notes, format=format or "markdown", template=template)
        emit(text.removesuffix("\n").split("\n"), notes.warnings)
    if notes.range and not (range or all_releases):
        note(f"range: {notes.range}")
    if notes.folder and not package:
        note(f"these are the changes in {notes.folder}/; --package chooses another package")
    if notes.missing_notes is None and notes.entries and not notes.snippet:
        note("only announced breaking changes are marked; --brief also compares the public API")
    if notes.learned_from:
        note(f"learned from {notes.learned_from}")
    for change in notes.close_calls or ():
        note(f"close call, left out: {change.id[:7]} {change.subject}")
    if notes.omitted:
        note(_left_out(notes))
    newest = (notes.releases or [notes])[0]
    if newest.next_version and (release == "auto" or (pre and not release) or not newest.version):
        note(f"next version: {newest.next_version}, as {newest.next_version_reason}")
    _conclude(notes)


def _conclude(notes: "commitlens.Changelog") -> None:
    """Name the changes that lack a note, where notes are kept or asked for, and fail if asked."""
    for release in [notes] if notes.failed else notes.releases or [notes]:
        for change in release.missing_notes or () if notes.failed or release.written else ():
            note(f"no note: {change.id[:7]} {change.subject}")
    if notes.failed:
        raise Exit(1)


def _left_out(notes: "commitlens.Changelog") -> str:
    from collections import Counter

    reasons = ", ".join(
        f"{n:,} {code}" for code, n in Counter(o.code for o in notes.omitted).most_common()
    )
    return f"without an entry: {reasons} (`omitted` in --format json says why)"
