"""`parse`, `ingest` and `fetch`: read mail, and keep it in the index."""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Unpack

from commitlens.errors import InputError
from commitlens.git.inbox import epochs_of
from commitlens.history.filters import Filter
from commitlens.index.ingest import Epoch, ingest_into
from commitlens.index.writer import IngestReport, Progress
from commitlens.mail.sources import STDIN, Raw, Skips, list_files, read_file
from commitlens.messages.forges import Forge
from commitlens.model import Notice, Push, PushNotice
from commitlens.notices import read_notices
from commitlens.pins.steps import step_in_mail
from commitlens.project.project import Inputs, Project, StrPath, as_paths
from commitlens.urls import DEFAULT_SERVER


def parse(
    *sources: StrPath,
    config: StrPath | None = None,
    on_warning: Callable[[str], None] | None = None,
) -> Iterator[Notice]:
    """Yield a notice for each message of `sources`: files, folders, or "-" for standard input.

    It uses no index and no clone. A message that cannot be read is named to `on_warning`;
    `InputError` is raised if none can.
    """
    project = Project(repo=False, config=config, on_warning=on_warning)
    yield from notices_in(project, as_paths(sources))


def notices_in(project: Project, paths: list[Path]) -> Iterator[Notice]:
    """Yield a notice for each message in `paths`, with its commits described."""
    describer = project.describer
    files = [file for path in paths for file in list_files(path, epochs_of)]
    skips = Skips(project.warn)
    for raw in (raw for file in files for raw in _read(file)):
        try:
            notices = [] if raw.problem else read_notices(raw.data, raw.source)
        except InputError as error:
            notices, raw.problem = [], error.message
        skips.note(raw.source, raw.problem)
        for notice in notices:
            if isinstance(notice, PushNotice):
                forge = Forge.of(project.config.web_url, any_host=True) or Forge.of(notice.repo_url)
                for file in notice.files or ():
                    describer.classifier.classify(file)
                for commit in notice.commits:
                    describer.describe(commit, forge)
                    moves = step_in_mail(commit, notice.repo_url).moves
                    commit.submodules = [move.as_pin() for move in moves]
                    if notice.ref or notice.pusher:
                        commit.pushes = [Push(notice.pusher, notice.repo, notice.ref, notice.date)]
            yield notice
    skips.finish(paths)


def _read(path: Path) -> Iterator[Raw]:
    return Epoch(path, None).read() if path != STDIN and path.is_dir() else read_file(path)


def ingest(
    *sources: StrPath,
    rebuild: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    **inputs: Unpack[Inputs],
) -> IngestReport:
    """Add the mail of `sources`, or of the settings, to the index; create that if need be.

    `rebuild` first derives everything again from the raw mail that the index keeps. Large input is
    read by `jobs` processes, by default one for each core; as with any use of `multiprocessing`,
    a script then needs its `if __name__ == "__main__"` guard.
    """
    with Project(**inputs) as project:
        paths = as_paths(sources) or ([] if rebuild else project.mail)
        return ingest_into(
            project.index_path,
            paths,
            rebuild=rebuild,
            jobs=jobs,
            progress=progress,
            warn=project.warn,
        )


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
    from commitlens.index.fetch import fetch_list
    from commitlens.mail.ponymail import PonyMail

    dates = Filter(since=since, until=until)
    with (
        Project(**inputs) as project,
        PonyMail(server, address, timeout=timeout, pause=pause, warn=project.warn) as client,
    ):
        return fetch_list(
            client, project.index_path, dates.start, dates.end, progress=progress, warn=project.warn
        )
