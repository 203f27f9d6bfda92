"""`commitlens show`, `diff` and `report`"""

import io
import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_bytes, emit_step, note, screen, warn
from commitlens.errors import InputError
from commitlens.regex import lazy_regex
from commitlens.replace_file import replace_file

if TYPE_CHECKING:
    from commitlens.project.project import Inputs

_COMMIT_URL = lazy_regex(r"https?://\S+?(?:/commits?/|[?;&](?:h|id)=)([0-9a-f]{7,64})\b")
_PROOFS = {
    "exact": "proven exact: every file has the blob id that it should",
    "intact": "not proven: the diff shows no damage, but the old blobs are not at hand to check it",
    "unproven": "not proven: this is a best effort",
}


def show(
    context: Context,
    revision: Annotated[
        str | None,
        Argument(
            metavar="[REV]",
            help="A revision, a commit's URL, a mail or diff (- for stdin), or a Message-ID."
            " Default: HEAD.",
            show_default=False,
        ),
    ] = None,
    pathspec: o.Pathspec = None,
    format: Annotated[Literal["text", "json", "markdown", "patch"], o.FORMAT] = "text",
    stat: o.Stat = False,
    ignore_whitespace: o.Whitespace = False,
    color: o.Color = "auto",
    best_effort: Annotated[
        bool, Option("--best-effort", help="Write a patch even if it is cut or cannot be proven.")
    ] = False,
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
    pin_repo: o.PinRepo = None,
) -> None:
    """Everything about one commit.

    Who wrote it, who pushed it where, whether git agrees with the mail, what it changes, and
    what became of it.
    """
    inputs = o.inputs(mail, repo, no_repo, index, project, config, submodule_repo, pin_repo)
    pathspec = pathspec or []
    if pathspec and "--" not in context.obj:
        raise InputError(
            f"show takes one commit, and '{pathspec[0]}' is another", "put -- before paths"
        )
    if o.after_dashes(context, revision, pathspec) and not _is_revision(revision or "", inputs):
        revision, pathspec = None, [revision or "", *pathspec]
    if link := _COMMIT_URL.match(revision or ""):
        revision = link[1]
    if format == "patch":
        if pathspec or ignore_whitespace:
            raise InputError("a patch is always whole, so it takes neither -w nor paths")
        patch = commitlens.patch(revision or "HEAD", best_effort=best_effort, **inputs)
        emit_bytes(patch.data)
        for warning in patch.warnings:
            warn(warning)
        note(f"{patch.id[:7]}: {_PROOFS[patch.proof]}")
        return
    if best_effort:
        raise InputError("--best-effort goes with --format patch")

    from commitlens.render.commit import commit_markdown, commit_text
    from commitlens.render.data import as_json

    commits = commitlens.show_all(
        revision,
        paths=o.paths(pathspec, repo),
        ignore_whitespace=ignore_whitespace,
        hunks=not stat,
        **inputs,
    )
    if format == "json":
        first, *others = commits
        emit([as_json([first, *others] if others else first)])
        return
    shown = (
        commit_markdown(commit, fold=not pathspec)
        if format == "markdown"
        else commit_text(commit, screen(when=color), fold=not pathspec)
        for commit in commits
    )
    emit(line for number, lines in enumerate(shown) for line in chain([""] * bool(number), lines))


def _is_revision(name: str, inputs: "Inputs") -> bool:
    from commitlens.git.clone import is_hex
    from commitlens.project.lookup import in_clone
    from commitlens.project.project import Project

    with Project(**inputs) as project:
        return is_hex(name) or name.startswith("-") or bool(in_clone(project, name))


def diff(
    context: Context,
    range: Annotated[
        str | None,
        Argument(
            metavar="[RANGE]",
            help="A..B or A...B as in git diff, one commit, or a patch (- for stdin).",
            show_default=False,
        ),
    ] = None,
    pathspec: o.Pathspec = None,
    staged: Annotated[bool, Option("--staged", "--cached", help="What is staged.")] = False,
    fail_on: Annotated[
        list[str] | None,
        Option(
            "--fail-on", metavar="RULE", help="Exit 1 on this: breaking, or may-break for both."
        ),
    ] = None,
    format: Annotated[Literal["text", "json", "markdown", "github"], o.FORMAT] = "text",
    stat: o.Stat = False,
    ignore_whitespace: o.Whitespace = False,
    color: o.Color = "auto",
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
    pin_repo: o.PinRepo = None,
) -> None:
    """What does this diff mean?

    The definitions, public API, dependencies and pins that it changes. With no range: a patch that
    is piped in, else this CI job's pull request or push, else this branch against the default one.
    """
    from commitlens.render.data import as_json
    from commitlens.render.diff import diff_markdown, diff_step, diff_text

    pathspec = pathspec or []
    if pathspec and "--" not in context.obj:
        hint = f"write {range}..{pathspec[0]}, or put -- before paths"
        raise InputError("diff takes one range", hint)
    if o.after_dashes(context, range, pathspec):
        range, pathspec = None, [range or "", *pathspec]
    found = commitlens.compare(
        range or ("-" if not staged and _is_piped() else None),
        staged=staged,
        paths=o.paths(pathspec, repo),
        ignore_whitespace=ignore_whitespace,
        hunks=not stat and format in ("text", "json"),
        fail_on=fail_on or (),
        **o.inputs(None, repo, no_repo, None, None, config, submodule_repo, pin_repo),
    )
    warnings = [*found.unseen, *found.warnings]
    if format == "github":
        emit_step(diff_step(found), found.warnings)
    elif format == "json":
        emit([as_json(found)], warnings)
    elif format == "markdown":
        emit(diff_markdown(found), warnings)
    else:
        emit(diff_text(found, screen(when=color), fold=not pathspec), warnings)
    raise Exit(int(found.failed))


def _is_piped() -> bool:
    """Whether standard input has something to read. A CI job's is often an empty pipe."""
    stream = getattr(sys.stdin, "buffer", None)
    return isinstance(stream, io.BufferedReader) and not stream.isatty() and bool(stream.peek(1))


def report(
    output: Annotated[
        Path,
        Option(
            "-o", "--output", metavar="FILE", help="The page to write, or - for standard output."
        ),
    ],
    range: o.Range = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The page's title, in place of project and range.")
    ] = None,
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
    """A release or a stretch of mail as one HTML page.

    What needs attention, charts, API and dependency changes, the notes and a table of commits.
    The page needs no network.
    """
    from commitlens.render.page.document import page

    where = commitlens.Filter(branches=branch or (), since=since, until=until)
    result = commitlens.report(
        range,
        where=where,
        **o.inputs(mail, repo, no_repo, index, project, config, submodule_repo, pin_repo),
    )
    data = page(result, title).encode(errors="replace")
    if str(output) == "-":
        emit_bytes(data)
    else:
        replace_file(output, data)
        note(f"wrote {output}")
    emit([], result.warnings)
