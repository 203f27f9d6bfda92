"""Add sources to the index, one transaction a batch, resuming a source that has only grown."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from commitlens.errors import InputError
from commitlens.index.records import Prepared, prepared_batches
from commitlens.index.schema import Damaged, files_of, transaction
from commitlens.index.writer import Bookmark, IngestReport, Progress, Writer, writing
from commitlens.mail.message import MAX_MESSAGE
from commitlens.mail.sources import (
    NOT_AN_INBOX,
    NOT_MAIL,
    STDIN,
    TOO_LARGE,
    Raw,
    Skips,
    list_files,
    name_of,
    read_file,
)

_SAMPLE = 1 << 16
_PROBES, _PROBE = 32, 1 << 10
# Where a folder also holds other files, these are meant as mail.
_MAIL_SUFFIXES, _MAILDIR = (".eml", ".mbox", ".patch", ".diff"), ("cur", "new")
_LARGE = 1 << 20

_ABSENT = "the repository lacks it; fetch all its blobs, then run `ingest --rebuild` on it"


@dataclass(slots=True)
class _File:
    path: Path
    size: int
    modified: str
    #: Whether the user named it, rather than its folder.
    named: bool
    mark: Bookmark | None = None
    messages: int = 0
    skipped: int = 0
    #: Set for a public-inbox repository, whose `size` and offsets count mails and not bytes.
    epoch: "Epoch | None" = None


def ingest_into(
    index: Path,
    sources: Sequence[Path],
    *,
    rebuild: bool,
    jobs: int | None,
    progress: Progress | None,
    warn: Callable[[str], None],
) -> IngestReport:
    """Add `sources` to the index at `index`. A request that cannot work creates no index."""
    if jobs is not None and jobs < 1:
        raise InputError(f"cannot read with {jobs} processes")
    if not sources and not rebuild:
        raise InputError("nothing to ingest", "name a mail file, a folder or -")
    if not sources and not index.exists():
        raise InputError(f"there is no index at {index}")
    for source in sources:
        if not source.exists():
            list_files(source)  # raises
    with ExitStack() as stack:
        try:
            writer = stack.enter_context(writing(index, rebuild, jobs, progress))
        except Damaged:
            if not rebuild:
                raise
            from commitlens.index.damage import salvage

            warn(salvage(index))
            writer = stack.enter_context(writing(index, rebuild, jobs, progress))
        if rebuild:
            writer.forget_skipped()
        if sources:
            own = files_of(index)
            ingest_sources(writer, sources, jobs=jobs, progress=progress, warn=warn, leave=own)
        return writer.report


def ingest_sources(
    writer: Writer,
    sources: Sequence[Path],
    *,
    warn: Callable[[str], None],
    jobs: int | None = None,
    lasting: bool = True,
    progress: Progress | None = None,
    leave: Sequence[Path] = (),
) -> None:
    """Add the mail of `sources` to the index.

    An index that is not `lasting` needs no bookmarks, and no warnings about a folder's other files.

    The files in `leave` are not opened: closing one of SQLite's would drop its locks.
    """
    names = {path.name for path in leave}
    files = [
        _file(path, named=path == source)
        for source in sources
        for path in list_files(source, _epochs_of)
        if not (path.name in names and path.resolve() in leave)
    ]
    for file in files:
        if file.path != STDIN and file.path.is_dir():
            mark = writer.bookmark(_key(file.path))
            file.epoch = Epoch(file.path, mark.fingerprint if mark else None)
            file.size = len(file.epoch.entries)
    piped = any(file.named and not file.size for file in files)
    total = None if piped else sum(file.size for file in files)
    skips = Skips(warn)
    done, current = 0, None
    for batch in prepared_batches(_read(writer, files, lasting), jobs):
        with transaction(writer.db):
            for file, mail in batch:
                if file is not current:
                    done, current = done + (current.size if current else 0), file
                _add(writer, file, mail)
                is_mail = (
                    file.named
                    or file.path.suffix in _MAIL_SUFFIXES
                    or file.path.parent.name in _MAILDIR
                )
                if lasting or is_mail or mail.problem not in NOT_MAIL:
                    skips.note(mail.source, mail.problem)
                if lasting and (is_mail or mail.problem not in NOT_MAIL):
                    writer.set_skipped(mail.source, mail.problem)
            for file in {id(file): file for file, _ in batch}.values():
                if lasting and file.mark:
                    file.mark.path = _key(file.path)
                    if not file.epoch:
                        file.mark.fingerprint = _fingerprint(file.path, file.mark)
                    writer.set_bookmark(file.mark)
        if progress:
            file, mail = batch[-1]
            lost = mail.offset is None and file.size > _LARGE  # no telling where, inside gzip
            progress(done + (mail.offset or 0), None if lost else total)
    if progress and total:
        progress(total, total)
    if writer.report.read > writer.report.skipped:
        skips.note("", None)
    skips.finish(sources)


def _epochs_of(folder: Path) -> list[Path] | None:
    from commitlens.git.inbox import epochs_of  # mail that is given as files needs no git

    return epochs_of(folder)


def _file(path: Path, named: bool) -> _File:
    try:
        status = None if path == STDIN else path.stat()
    except OSError:  # a mail program has just moved it; reading it will say so
        status = None
    size, modified = (status.st_size, status.st_mtime_ns) if status else (0, 0)
    return _File(path, size, str(modified), named)


def ingest_raw(writer: Writer, raws: Iterable[Raw], warn: Callable[[str], None]) -> None:
    for batch in prepared_batches(((None, raw) for raw in raws), None):
        with transaction(writer.db):
            for _, mail in batch:
                writer.add(mail)
                if mail.problem:
                    warn(f"skipped {mail.source}: {mail.problem}")


def _add(writer: Writer, file: _File, mail: Prepared) -> None:
    if file.epoch:
        writer.add(mail)
        file.messages, file.skipped = file.messages + 1, file.skipped + bool(mail.problem)
        if mail.offset is not None and (commit := file.epoch.finishes_commit(mail.offset)):
            file.mark = Bookmark("", 0, 0, "", commit, file.messages, file.skipped, None)
        return
    earlier = file.mark.mail if file.mark and file.mark.offset == mail.offset else None
    if earlier:
        writer.drop_if_unfinished(earlier, mail)
    row = writer.add(mail)
    if mail.offset is not None and file.size:
        counts = (file.messages, file.skipped)
        file.mark = Bookmark("", mail.offset, file.size, file.modified, "", *counts, row)
    file.messages += 1
    file.skipped += bool(mail.problem)


def _read(writer: Writer, files: list[_File], resume: bool) -> Iterator[tuple[_File, Raw]]:
    report = writer.report
    for file in files:
        mark = writer.bookmark(_key(file.path)) if resume and (file.size or file.epoch) else None
        if mark and (file.epoch.is_resumed if file.epoch else _has_only_grown(file, mark)):
            file.mark, file.messages, file.skipped = mark, mark.messages, mark.skipped
            report.read += mark.messages
            report.unchanged += mark.messages
            report.skipped += mark.skipped
            report.duplicates += mark.messages - mark.skipped
        offset = file.mark.offset if file.mark else 0
        for raw in file.epoch.read() if file.epoch else read_file(file.path, offset, file.messages):
            yield file, raw


def _has_only_grown(file: _File, mark: Bookmark) -> bool:
    untouched = (mark.size, mark.modified) == (file.size, file.modified)
    if not (untouched or mark.size < file.size):
        return False
    try:
        return mark.fingerprint == _fingerprint(file.path, mark)
    except InputError:  # reading it will say why
        return False


def _key(path: Path) -> str:
    return os.fsencode(path.resolve()).decode(errors="backslashreplace")


def _fingerprint(path: Path, mark: Bookmark) -> str:
    """Return a hash of the file's start, of what precedes the bookmark, and of some places between.

    Mail added or removed anywhere before the bookmark moves the latter.
    """
    import hashlib

    try:
        with path.open("rb") as stream:
            digest = hashlib.sha256(stream.read(min(mark.offset, _SAMPLE)))
            for probe in range(_PROBES if mark.offset > 2 * _SAMPLE else 0):
                stream.seek(mark.offset * probe // _PROBES)
                digest.update(stream.read(_PROBE))
            stream.seek(max(mark.offset - _SAMPLE, 0))
            digest.update(stream.read(min(mark.offset, _SAMPLE) + len("From ")))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return digest.hexdigest()


class Epoch:
    """The mail of one repository that came after the commit `last_read`, if it still has that."""

    def __init__(self, path: Path, last_read: str | None) -> None:
        from commitlens.git.inbox import open_inbox

        self._name = name_of(path)
        self._inbox = inbox = open_inbox(path)
        self.is_resumed = bool(inbox and last_read and inbox.contains(last_read))
        self.entries = inbox.entries(last_read if self.is_resumed else None) if inbox else []

    def read(self) -> Iterator[Raw]:
        """Yield the inbox's mails. A mail's `offset` is its place in `entries`."""
        if not self._inbox:
            yield Raw(self._name, problem=NOT_AN_INBOX)
            return
        for place, data in enumerate(self._inbox.read(self.entries, MAX_MESSAGE)):
            source = f"{self._name}, commit {self.entries[place].commit[:12]}"
            if isinstance(data, bytes):
                yield Raw(source, data, offset=place)
            else:
                yield Raw(source, problem=TOO_LARGE if data else _ABSENT, offset=place)

    def finishes_commit(self, place: int) -> str | None:
        """Return the commit whose last mail is at `place`, if there is one."""
        own, *following = (entry.commit for entry in self.entries[place : place + 2])
        return None if own in following else own
