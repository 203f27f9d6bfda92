"""`commitlens parse`, `ingest`, `fetch`, `log`, `pushes` and `pr`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import (
    Listing,
    emit,
    screen,
    warn,
)
from commitlens.cli.progress import measure
from commitlens.errors import FetchError
from commitlens.urls import DEFAULT_SERVER


def parse(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="A file, a folder, or - for standard input.")
    ],
    format: o.TextOrJson = "text",
    config: o.Config = None,
    no_repo: Annotated[bool, Option("--no-repo", hidden=True)] = True,
) -> None:
    """What is in this mail?

    One notice for each message. It uses no index and no clone.
    """
    from commitlens.render.data import json_lines
    from commitlens.render.lists import notices_text

    notices = commitlens.parse(*sources, config=config, on_warning=warn)
    emit(json_lines(notices) if format == "json" else notices_text(notices, screen()))


def ingest(
    sources: Annotated[
        list[Path] | None,
        Argument(
            metavar="[SOURCE...]",
            help="A file, a folder, a public-inbox archive, or - for standard input.",
            show_default=False,
        ),
    ] = None,
    rebuild: Annotated[
        bool, Option("--rebuild", help="First derive everything again from the stored mail.")
    ] = False,
    jobs: Annotated[
        int | None,
        Option("--jobs", metavar="N", min=1, max=60, help="Processes. Default: one a core."),
    ] = None,
    format: o.TextOrJson = "text",
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    config: o.Config = None,
) -> None:
    """Keep an archive from disk in the index.

    Every other command then reads it without being told. Running it again adds only what is new.
    """
    inputs = o.inputs(None, repo, no_repo, index, None, config)
    report = commitlens.ingest(
        *sources or (), rebuild=rebuild, jobs=jobs, progress=measure, **inputs
    )
    emit_report(report, format)


def emit_report(report: "commitlens.IngestReport", format: str) -> None:
    from commitlens.render.data import as_json
    from commitlens.render.lists import ingest_text

    emit([as_json(report)] if format == "json" else ingest_text(report, screen()))


def fetch(
    address: Annotated[str, Argument(metavar="LIST", help="Such as commits@mxnet.apache.org.")],
    since: o.Since = None,
    until: o.Until = None,
    server: Annotated[
        str, Option("--server", metavar="URL", help="A Pony Mail server.")
    ] = DEFAULT_SERVER,
    timeout: Annotated[
        float,
        Option(
            "--timeout",
            metavar="SECONDS",
            min=0.1,
            max=86400,
            help="How long the server may be silent.",
        ),
    ] = 60,
    format: o.TextOrJson = "text",
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    config: o.Config = None,
) -> None:
    """Keep an archive from a Pony Mail server in the index.

    It goes month by month, resumes where it stopped, and refreshes the current month.
    """
    inputs = o.inputs(None, repo, no_repo, index, None, config)
    report = commitlens.fetch(
        address,
        since=since,
        until=until,
        server=server,
        timeout=timeout,
        progress=measure,
        **inputs,
    )
    emit_report(report, format)
    if report.incomplete:
        months = ", ".join(report.incomplete)
        raise FetchError(
            f"the server did not send all the mail of {months}",
            "what came is kept; run it again for the rest",
        )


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


def pr(
    number: Annotated[
        str, Argument(metavar="NUMBER", help="The pull request or issue, or its URL.")
    ],
    format: Annotated[Literal["text", "json", "markdown"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
) -> None:
    """What happened on this pull request or issue?

    Its state, labels, people and timeline, and the commits that it became.
    """
    from commitlens.render.data import as_json
    from commitlens.render.timeline import pull_request_markdown, pull_request_text

    pull = commitlens.pr(number, **o.inputs(mail, repo, no_repo, index, project, config))
    if format == "json":
        emit([as_json(pull)])
    else:
        emit(pull_request_text(pull, screen()) if format == "text" else pull_request_markdown(pull))
