"""`commitlens verify`"""

from typing import Annotated, Literal

from typer import Exit, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_step, screen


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
