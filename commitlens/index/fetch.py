"""Download a Pony Mail server's months into the index."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO

from commitlens.errors import FetchError
from commitlens.index.ingest import ingest_raw
from commitlens.index.writer import IngestReport, Month, Progress, Writer, writing
from commitlens.mail.ponymail import NoAnswer, PonyMail
from commitlens.mail.sources import Raw, read_file

_DOWNLOADS = 3  # of a month that keeps arriving short


def fetch_list(
    client: PonyMail,
    index: Path,
    since: datetime | None,
    until: datetime | None,
    *,
    progress: Progress | None,
    warn: Callable[[str], None],
) -> IngestReport:
    """Add each month between the dates that the index does not have whole."""
    first, last = _month(since) or "0000", _month(until) or "9999-12"
    listed = client.months()
    months = {month: count for month, count in listed.items() if first <= month <= last}
    if not months:
        warn(f"{client.address} has mail only from {min(listed)} to {max(listed)}")
    with writing(index) as writer, tempfile.TemporaryDirectory() as folder:
        path, is_down = Path(folder, "month"), False
        for done, (month, expected) in enumerate(months.items()):
            if progress:
                progress(done, len(months))
            key = Month(client.server, client.address, month)
            if writer.fetched(key) == expected and month < _month(datetime.now(UTC)):
                continue
            if is_down:
                writer.report.incomplete.append(month)
                continue
            try:
                problem = _fetch_month(client, writer, month, expected, path, warn)
            except NoAnswer as error:
                problem = error.message
                if is_down := not client.is_up():
                    problem += "; the server is down, so no later month was asked for"
            if problem:
                writer.report.incomplete.append(month)
                warn(f"{month}: {problem}")
            else:
                writer.set_fetched(key, expected)
        if progress:
            progress(len(months), len(months))
        return writer.report


def _month(date: datetime | None) -> str:
    """Return a date as YYYY-MM in UTC, which the server goes by."""
    return date.astimezone(UTC).isoformat()[:7] if date else ""


def _fetch_month(
    client: PonyMail,
    writer: Writer,
    month: str,
    expected: int,
    path: Path,
    warn: Callable[[str], None],
) -> str | None:
    """Download and ingest a month, retrying if it is short; return the problem, if any."""
    have: Counter[bytes] = Counter()
    visible = None

    def keep(stream: IO[bytes], *, has_ended: bool) -> None:
        stream.flush()
        stream.seek(max(stream.tell() - 2, 0))
        is_whole = stream.read() == b"\n\n" and has_ended
        ingest_raw(writer, _unseen(path, f"{client.address} {month}", is_whole, have), warn)

    for attempt in range(_DOWNLOADS):
        try:
            with path.open("w+b") as stream:
                client.download(month, stream, partial(keep, stream, has_ended=False))
                keep(stream, has_ended=True)
        except OSError as error:
            raise FetchError(f"cannot keep the download: {error.strerror}") from error
        except NoAnswer as error:
            came = f"{have.total()} of its {expected} messages came"
            raise NoAnswer(f"{error.message}; {came}", error.hint) from error
        if have.total() < expected and attempt == 0:
            visible = client.visible(month)
        if have.total() >= expected or have.total() == visible:
            return None
    return f"the server sent {have.total()} of its {expected} messages"


def _unseen(path: Path, name: str, is_whole: bool, have: Counter[bytes]) -> Iterator[Raw]:
    """Yield the messages that no earlier download had, without one that is cut short."""
    now: Counter[bytes] = Counter()
    raws = (raw for raw in read_file(path, name=name) if raw.source != name)
    for raw in raws if is_whole else (raw for raw, _ in pairwise(raws)):
        digest = hashlib.sha256(raw.data.rstrip()).digest()
        now[digest] += 1
        if now[digest] > have[digest]:
            have[digest] += 1
            yield raw
