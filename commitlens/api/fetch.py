"""Keep an archive from a Pony Mail server."""

import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Unpack

from commitlens.analysis.filters import Filter
from commitlens.api.ingest import open_writer
from commitlens.api.workspace import Inputs, Workspace
from commitlens.errors import FetchError
from commitlens.index.ingest import ingest_raw
from commitlens.index.writer import IngestReport, Month
from commitlens.mail.ponymail import DEFAULT_SERVER, PonyMail
from commitlens.mail.sources import read_file

_DOWNLOADS = 3  # of a month that keeps arriving short


def fetch(
    address: str,
    *,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    server: str = DEFAULT_SERVER,
    timeout: float = 60,
    pause: float = 1,
    progress: Callable[[int, int | None], None] | None = None,
    **inputs: Unpack[Inputs],
) -> IngestReport:
    """Add a list's mail to the index, month by month, leaving out months that it has whole.

    A month that stays short of the server's own count is kept as far as it came, named in
    `incomplete`, and asked for again next time. `pause` is the first wait after a failure.
    """
    dates = Filter(since=since, until=until)
    first, last = (
        f"{dates.start or datetime.min:%Y-%m}".zfill(7),
        f"{dates.end or datetime.max:%Y-%m}",
    )
    with (
        Workspace(**inputs) as space,
        PonyMail(server, address, timeout=timeout, pause=pause, warn=space.warn) as client,
    ):
        listed = client.months()
        months = {month: count for month, count in listed.items() if first <= month <= last}
        if not months:
            space.warn(f"{client.address} has mail only from {min(listed)} to {max(listed)}")
        with open_writer(space) as writer, tempfile.TemporaryDirectory() as folder:
            for done, (month, expected) in enumerate(months.items(), 1):
                key = Month(client.server, client.address, month)
                if writer.fetched(key) != expected or month >= f"{datetime.now(UTC):%Y-%m}":
                    path, count = _download(client, month, expected, Path(folder))
                    raws = read_file(path, name=f"{client.address} {month}") if count else iter(())
                    ingest_raw(writer, raws, space.warn)
                    if count >= expected:
                        writer.set_fetched(key, expected)
                    else:
                        writer.report.incomplete.append(month)
                        space.warn(f"{month}: the server sent {count} of its {expected} messages")
                if progress:
                    progress(done, len(months))
            return writer.report


def _download(client: PonyMail, month: str, expected: int, folder: Path) -> tuple[Path, int]:
    """The fullest of a few tries, and how many messages it has."""
    tries = []
    for attempt in range(_DOWNLOADS):
        path = folder / f"{attempt}.mbox"
        try:
            with path.open("wb") as stream:
                client.download(month, stream)
        except OSError as error:
            raise FetchError(f"cannot keep the download: {error.strerror}") from error
        count = sum(", message " in raw.source for raw in read_file(path, name=month))
        tries.append((count, path))
        if count >= expected:
            break
    count, path = max(tries)
    return path, count
