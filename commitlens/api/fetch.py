"""Keep an archive from a Pony Mail server."""

from datetime import datetime
from typing import Unpack

from commitlens.history.filters import Filter
from commitlens.index.fetch import fetch_list
from commitlens.index.writer import IngestReport, Progress
from commitlens.mail.ponymail import PonyMail
from commitlens.urls import DEFAULT_SERVER
from commitlens.workspace.inputs import Inputs, Workspace


def fetch(
    address: str,
    *,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    server: str = DEFAULT_SERVER,
    timeout: float = 60,
    pause: float = 1,
    progress: Progress | None = None,
    **inputs: Unpack[Inputs],
) -> IngestReport:
    """Add a list's mail to the index, month by month, leaving out months that it has whole.

    A month that stays short of the server's own count, or stalls, is kept as far as it came, named
    in `incomplete`, and asked for again next time. So are the months left if the server goes down.
    `pause` is the first wait after a failure.
    """
    dates = Filter(since=since, until=until)
    with (
        Workspace(**inputs) as space,
        PonyMail(server, address, timeout=timeout, pause=pause, warn=space.warn) as client,
    ):
        return fetch_list(
            client, space.index_path, dates.start, dates.end, progress=progress, warn=space.warn
        )
