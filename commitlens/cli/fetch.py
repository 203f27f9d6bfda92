"""`commitlens fetch`"""

from typing import Annotated

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.ingest import emit_report
from commitlens.cli.progress import measure
from commitlens.errors import FetchError
from commitlens.urls import DEFAULT_SERVER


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
