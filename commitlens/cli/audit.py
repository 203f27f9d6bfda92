"""`commitlens verify` and `digest`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_step, screen, was_read
from commitlens.errors import InputError


def verify(
    fail_on: Annotated[
        list[str] | None,
        Option(
            "--fail-on",
            metavar="RULES",
            help="Besides differs, missing and rewritten, exit 1 on: gap, unannounced,"
            " forced, moved-tag, unchecked.",
        ),
    ] = None,
    branch: o.Branch = None,
    since: o.Since = None,
    until: o.Until = None,
    format: Annotated[Literal["text", "json", "github"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
) -> None:
    """Does the clone still agree with what was announced?

    Checks every announced commit, and finds gaps, unannounced commits, force pushes and moved tags.
    """
    from commitlens.render.audit import audit_text
    from commitlens.render.data import as_json
    from commitlens.render.github import for_audit

    where = commitlens.Filter(branches=branch or (), since=since, until=until)
    audit = commitlens.verify(
        where=where, fail_on=fail_on or (), **o.inputs(mail, repo, no_repo, index, project, config)
    )
    if format == "github":
        emit_step(for_audit(audit), audit.warnings)
    else:
        lines = [as_json(audit)] if format == "json" else audit_text(audit, screen())
        emit(lines, [*audit.warnings, *(audit.unseen if format == "json" else ())])
    raise Exit(int(audit.failed))


def digest(
    fail_on: Annotated[
        list[str] | None,
        Option(
            "--fail-on",
            metavar="RULES",
            help="Exit 1 on: differs, missing, rewritten, gap, unannounced, forced, rewind,"
            " moved-tag, unchecked.",
        ),
    ] = None,
    branch: o.Branch = None,
    since: o.Since = None,
    until: o.Until = None,
    state: Annotated[
        Path | None,
        Option("--state", metavar="FILE", help="What was told before. Default: beside the index."),
    ] = None,
    peek: Annotated[bool, Option("--peek", help="Leave it all new for the next run.")] = False,
    format: Annotated[Literal["text", "json", "markdown"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
) -> None:
    """What is new since the last digest?

    Pushes by branch and area, then what needs attention. With nothing new, it prints nothing.
    """
    from commitlens.render.data import as_json
    from commitlens.render.digest import digest_markdown, digest_text

    def deliver(news: "commitlens.Digest") -> None:
        lines: Iterable[str] = []
        if not news.is_empty and format == "text":
            lines = digest_text(news, screen())
        elif not news.is_empty:
            lines = [as_json(news)] if format == "json" else digest_markdown(news)
        remembers = not (peek or since or until)
        is_written = emit(lines, news.warnings)
        if remembers and not (is_written and was_read()):
            raise InputError("the digest was not read to its end, so all of it stays new")

    news = commitlens.digest(
        where=commitlens.Filter(branches=branch or (), since=since, until=until),
        fail_on=fail_on or (),
        state=state,
        peek=peek,
        deliver=deliver,
        **o.inputs(mail, repo, no_repo, index, project, config, submodule_repo),
    )
    raise Exit(int(news.failed))
