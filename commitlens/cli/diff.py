"""`commitlens diff`"""

import io
import sys
from typing import Annotated, Literal

from typer import Argument, Context, Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_step, screen
from commitlens.errors import InputError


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
        Option("--fail-on", metavar="RULE", help="breaking: exit 1 if callers would break."),
    ] = None,
    format: Annotated[Literal["text", "json", "markdown", "github"], o.FORMAT] = "text",
    stat: o.Stat = False,
    ignore_whitespace: o.Whitespace = False,
    color: o.Color = "auto",
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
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
        **o.inputs(None, repo, no_repo, None, None, config, submodule_repo),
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
