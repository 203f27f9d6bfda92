"""`commitlens submodules` and `pins`"""

import sys
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_step, screen
from commitlens.errors import InputError
from commitlens.git import hooks
from commitlens.git.clone import find_clone
from commitlens.pins.rules import RULES


def submodules(
    context: Context,
    range: Annotated[
        str | None,
        Argument(
            metavar="[RANGE]",
            help="A..B for what merging B into A would do, or one commit.",
            show_default=False,
        ),
    ] = None,
    pathspec: Annotated[
        list[str] | None,
        Argument(
            metavar="[-- PATH...]",
            help="Only the commits that touch these parts of a pin.",
            show_default=False,
        ),
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option(
            "--fail-on",
            metavar="RULES",
            help=f"Exit 1 on: {', '.join(RULES)}. With none, only report.",
        ),
    ] = None,
    allow: Annotated[
        list[str] | None,
        Option("--allow", metavar="PATH", help="Permit this submodule to go back."),
    ] = None,
    direct: Annotated[
        bool, Option("--direct", help="Compare the two ends, not from the merge base.")
    ] = False,
    each: Annotated[bool, Option("--each", help="Commit by commit, along first parents.")] = False,
    staged: Annotated[
        bool, Option("--staged", help="The index against HEAD, and any MERGE_HEAD.")
    ] = False,
    message_file: Annotated[
        Path | None,
        Option(
            "--message-file", metavar="FILE", help="The commit message that goes with --staged."
        ),
    ] = None,
    commit_msg: Annotated[
        bool,
        Option(
            "--commit-msg",
            help="In a commit-msg hook: read the message from the file given, or else git's own.",
        ),
    ] = False,
    amend: Annotated[
        bool, Option("--amend", help="What is staged replaces HEAD. In a hook, this is noticed.")
    ] = False,
    pre_receive: Annotated[
        bool, Option("--pre-receive", help="In a server's hook: the refs on standard input.")
    ] = False,
    nested: Annotated[
        bool, Option("--nested", help="Apply the rules to pins inside a pin too.")
    ] = False,
    impact: Annotated[
        bool,
        Option("--impact", help="Compare the API at both pins, and find our uses of what broke."),
    ] = False,
    fetch: Annotated[
        bool, Option("--fetch", help="Get the submodules' commits into a cache, as needed.")
    ] = False,
    timeout: Annotated[
        float,
        Option(
            "--timeout", metavar="SECONDS", min=0.1, max=86400, help="For fetching each submodule."
        ),
    ] = 120,
    format: Annotated[Literal["text", "json", "markdown", "github"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
    pin_repo: o.PinRepo = None,
) -> None:
    """Which pins moved, which way, and is that safe?

    With no range: the pins in --mail, else this CI job's pull request or push, else this branch
    against the default one. A rule that cannot be decided fails.
    """
    from commitlens.render.data import as_json
    from commitlens.render.pins import report_markdown, report_text

    if (message_file or commit_msg) and not staged:
        raise InputError(f"{'--commit-msg' if commit_msg else '--message-file'} goes with --staged")
    pathspec = pathspec or []
    if pathspec and "--" not in context.obj:
        raise InputError(f"{context.info_name} takes one range", "put -- before paths")
    if range and o.after_dashes(context, range, pathspec) and range.endswith("/"):
        pathspec, range = [range, *pathspec], None
    if commit_msg and not message_file:
        message_file, range = Path(range) if range else _gits_message(repo), None
    report = commitlens.submodules(
        range,
        direct=direct,
        each=each,
        staged=staged,
        message=_message(message_file) if message_file else None,
        fail_on=fail_on,
        allow=allow or (),
        fetch=fetch,
        timeout=timeout,
        nested=nested,
        amend=amend or (staged and hooks.is_amending()),
        pre_receive=sys.stdin.buffer.read().decode(errors="replace") if pre_receive else None,
        impact=impact,
        paths=pathspec,
        every_kind=context.info_name == "pins",
        **o.inputs(mail, repo, no_repo, index, project, config, submodule_repo, pin_repo),
    )
    if format == "github":
        from commitlens.render.github import for_submodules

        emit_step(for_submodules(report), ())
    elif format == "json":
        emit([as_json(report)], [*report.unseen, *report.warnings])
    else:
        emit(
            report_text(report, screen()) if format == "text" else report_markdown(report),
            report.warnings,
        )
    raise Exit(int(report.failed))


@wraps(submodules, assigned=("__annotations__",))
def pins(**options: Any) -> None:
    """The same, for every git commit or tag that is pinned.

    That is gitlinks, subtrees, and the pins of Nix, Cargo, Go, Python, npm, CMake, Bazel, GitHub
    Actions and pre-commit.
    """
    submodules(**options)


def _gits_message(folder: Path | None) -> Path:
    if not (repo := find_clone(folder)):
        raise InputError("--commit-msg needs a git repository")
    return hooks.message_file(repo)


def _message(path: Path) -> str:
    from commitlens.mail.message import decode_text

    return hooks.without_comments(decode_text(path.read_bytes(), None, []))
