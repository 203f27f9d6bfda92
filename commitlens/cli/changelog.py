"""`commitlens changelog`"""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, note, replace_file
from commitlens.errors import InputError

_SUFFIXES = {".rst": "rst", ".txt": "text"}


def changelog(
    range: Annotated[
        str | None,
        Argument(
            metavar="[RANGE]",
            help="A..B, or one commit for a snippet. Default: since the nearest tag.",
            show_default=False,
        ),
    ] = None,
    all_releases: Annotated[bool, Option("--all", help="Write every release.")] = False,
    group_by: Annotated[
        Literal["kind", "area"] | None,
        Option("--group-by", help="What the sections are. Default: kind."),
    ] = None,
    release: Annotated[
        str | None,
        Option("--release", metavar="NAME", help="The version's name, if it has no tag yet."),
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
) -> None:
    """What do we tell users?

    Release notes from ordinary commit messages. With no range, --mail, --since, --until or
    --branch takes the commits from the mail.
    """
    from commitlens.api.workspace import Workspace
    from commitlens.render.changelog import release_text, releases_of, through_template
    from commitlens.render.data import as_json

    if format == "json" and (prepend or template):
        raise InputError("--format json goes with neither --prepend nor --template")
    inputs = o.inputs(mail, repo, no_repo, index, project, config, submodule_repo)
    where = commitlens.Filter(
        area or (),
        role or (),
        kind or (),
        path or (),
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
        **inputs,
    )
    if format == "json":
        emit([as_json(notes)], notes.warnings)
        return
    template = template or (None if format else Workspace(**inputs).config.template)
    style = format or _SUFFIXES.get(prepend.suffix if prepend else "", "markdown")
    texts = [
        (r, through_template(r, template) if template else release_text(r, style))
        for r in releases_of(notes)
    ]
    if prepend:
        _prepend(prepend, texts, style)
        emit([], notes.warnings)
    else:
        emit("\n\n".join(text for _, text in texts).split("\n"), notes.warnings)
    if notes.omitted:
        note(_left_out(notes))


def _left_out(notes: "commitlens.Changelog") -> str:
    from collections import Counter

    reasons = ", ".join(
        f"{n:,} {code}" for code, n in Counter(o.code for o in notes.omitted).most_common()
    )
    return f"without an entry: {reasons} (`omitted` in --format json says why)"


def _prepend(path: Path, texts: "list[tuple[commitlens.Changelog, str]]", style: str) -> None:
    import webencodings

    from commitlens.render.prepend import has_own_notes, with_release

    data = path.read_bytes() if path.exists() else b""
    # Bytes that are not UTF-8 go back as they came.
    text, encoding = webencodings.decode(data, "utf-8", errors="surrogateescape")
    mark = data[: len(data) - len(text.encode(encoding.codec_info.name, "surrogateescape"))]
    ends = set(re.findall(r"\r\n|\r|\n", text))
    newline = ends.pop() if len(ends) == 1 else "\n"
    updated = original = text.replace(newline, "\n")
    for notes, release in reversed(texts):
        if notes.snippet:
            raise InputError("--prepend needs a release, not one commit", "give a range: A..B")
        if notes.version and release not in updated and has_own_notes(updated, notes.version):
            note(f"{path} has notes of its own for {notes.version}; they stay")
            continue
        start, dots, _ = (notes.range or "").partition("..")
        updated = with_release(
            updated, release, notes.version, start if dots else None, style, path
        )
    if updated != original:
        updated = updated.replace("\n", newline)
        replace_file(path, mark + updated.encode(encoding.codec_info.name, "surrogateescape"))
    note(f"{path} {'is up to date' if updated == original else 'was updated'}")
