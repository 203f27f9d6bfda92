"""`commitlens log`"""

from typing import Annotated, Literal

from typer import Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import Listing, emit, screen


def log(
    range: o.Range = None,
    area: o.Area = None,
    role: o.Role = None,
    kind: o.Kind = None,
    path: o.Paths = None,
    author: Annotated[
        str | None, Option("--author", metavar="TEXT", help="Part of the author's name or address.")
    ] = None,
    pusher: o.Pusher = None,
    branch: o.Branch = None,
    since: o.Since = None,
    until: o.Until = None,
    grep: Annotated[
        str | None,
        Option("--grep", metavar="WORDS", help="Words that the message has, or begins words with."),
    ] = None,
    symbol: Annotated[
        str | None,
        Option("-S", "--symbol", metavar="NAME", help="An identifier that is added or removed."),
    ] = None,
    fate: Annotated[
        bool, Option("--fate", help="Tell which were reverted, fixed or backported.")
    ] = False,
    patches: Annotated[
        bool,
        Option("--patches", help="List mailed patches by series: landed, superseded or pending."),
    ] = False,
    pending: Annotated[
        bool, Option("--pending", help="List only the mailed patches that still wait.")
    ] = False,
    limit: Annotated[
        int | None,
        Option("-n", "--limit", metavar="N", min=0, max=10**9, help="Stop after this many."),
    ] = None,
    format: Annotated[Literal["text", "json", "csv"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
) -> None:
    """Which commits? Newest first.

    Those of the mail, or those of a range in the clone with the mail's facts added.
    """
    from itertools import islice

    from commitlens.render.data import csv_lines, json_lines
    from commitlens.render.lists import log_text, patches_text

    where = commitlens.Filter(
        area or (),
        role or (),
        kind or (),
        o.paths(path, repo),
        author,
        pusher,
        branch or (),
        since,
        until,
        grep,
        symbol,
    )
    listing = Listing()
    inputs = o.inputs(mail, repo, no_repo, index, project, config, submodule_repo)
    inputs["on_warning"] = listing.warn
    commits = islice(
        commitlens.log(range, where=where, fate=fate, patches=patches, pending=pending, **inputs),
        limit,
    )
    if format == "text" and (patches or pending):
        listing.emit(patches_text(commits, screen()), "patch")
    elif format == "text":
        listing.emit(log_text(commits, screen()), "commit")
    else:
        emit(json_lines(commits) if format == "json" else csv_lines(commits))
