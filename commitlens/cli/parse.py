"""`commitlens parse`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import (
    emit,
    screen,
    warn,
)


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
