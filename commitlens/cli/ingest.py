"""`commitlens ingest`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, screen
from commitlens.cli.progress import measure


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
