"""`commitlens pushes`"""

from typing import Annotated

from typer import Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import Listing, emit, screen


def pushes(
    forced: Annotated[bool, Option("--forced", help="Only force pushes and rewinds.")] = False,
    pusher: o.Pusher = None,
    branch: o.Branch = None,
    since: o.Since = None,
    until: o.Until = None,
    format: o.TextOrJson = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
) -> None:
    """Which pushes? Newest first.

    The server's history of each ref, which git does not keep: who, when, from what to what.
    """
    from commitlens.render.data import json_lines
    from commitlens.render.lists import pushes_text

    where = commitlens.Filter(pusher=pusher, branches=branch or (), since=since, until=until)
    listing, inputs = Listing(), o.inputs(mail, repo, no_repo, index, project, config)
    inputs["on_warning"] = listing.warn
    history = commitlens.iter_pushes(forced=forced, where=where, **inputs)
    if format == "json":
        emit(json_lines(history, without="commits"))
    else:
        listing.emit(pushes_text(history, screen()), "push")
