"""Raw mail as the rows of the index, prepared on every core and in order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from commitlens.errors import InputError, StorageError
from commitlens.index.codec import DESCRIBED, dump_notice, pack, place_of
from commitlens.index.identity import Identity, identify
from commitlens.index.words import ANY_IDENTIFIER, changed_identifiers, searchable
from commitlens.mail.sources import Raw
from commitlens.messages.forges import closed_pull_request, pull_request_of
from commitlens.model import Commit, Notice, PushNotice
from commitlens.notices import own_faults, read_notices
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    from concurrent.futures import Executor

# What an archive leaves of an address, or of a character that it cannot write.
_ALTERED = lazy_regex(r"\.\.\.@|\[email|[?\ufffd\0]")
# The few larger diffs hold half of all the text. Searching their bytes costs less than this would.
_LARGEST_INDEXED = 32 << 10

T = TypeVar("T")

_BATCH_BYTES = 1 << 20
_BATCH_MESSAGES = 400
_SMALL = 3  # batches that one process finishes before others could start
_MAX_JOBS = 16  # the single writer keeps up with no more


class MentionRow(NamedTuple):
    """`author`, `paths` and `words` are None where the mail may not have all that git has."""

    commit_id: str
    verb: str
    pull_request: int | None
    subject: str | None
    author: str | None = None
    paths: str | None = None
    words: str | None = None
    identifiers: str = ""


class NoticeRow(NamedTuple):
    identity: Identity
    type: str
    repo: str | None
    repo_url: str | None
    ref: str | None
    number: int | None
    record: str
    pusher: str | None
    mentions: list[MentionRow]


class Prepared(NamedTuple):
    """A mail that is parsed and compressed, ready for the writer to insert."""

    source: str
    offset: int | None
    data: bytes
    notices: list[NoticeRow]
    problem: str | None = None


def prepare(raw: Raw) -> Prepared:
    try:
        if raw.problem:
            raise InputError(raw.problem)
        notices = enumerate(read_notices(raw.data, raw.source))
        with own_faults():
            rows = [_row(notice, raw.data, part) for part, notice in notices]
    except InputError as error:
        return Prepared(raw.source, raw.offset, b"", [], error.message)
    return Prepared(raw.source, raw.offset, pack(raw.data), rows)


def _row(notice: Notice, raw: bytes, part: int) -> NoticeRow:
    pusher, mentions = None, []
    if isinstance(notice, PushNotice):
        pusher, mentions = notice.pusher and notice.pusher.casefold(), _mentions(notice)
    columns = (notice.type, notice.repo, notice.repo_url, *place_of(notice), dump_notice(notice))
    return NoticeRow(identify(notice, raw, part), *columns, pusher, mentions)


def _mentions(notice: PushNotice) -> list[MentionRow]:
    described = {commit.id[:7] for commit in notice.commits if commit.id}
    rows = [
        MentionRow(row.id, row.verb, pull_request_of(row.subject or ""), row.subject)
        for row in notice.revisions
        if row.id[:7] not in described or row.is_removal
    ]
    for commit in notice.commits:
        if commit.id:
            number = commit.pull_request or closed_pull_request(commit.message or "")
            sure = (_author(commit), _paths(commit), _words(commit), _identifiers(commit))
            rows.append(MentionRow(commit.id, DESCRIBED, number, commit.subject, *sure))
    return rows


def _author(commit: Commit) -> str | None:
    name, email = commit.author.name, commit.author.email
    who = f"{name} <{email}>"
    return who.casefold() if name and email and not _ALTERED.search(who) else None


def _paths(commit: Commit) -> str | None:
    if not commit.files or "files" in commit.cut:
        return None
    # A merge's diff leaves files out, and so does one that stops early with no diffstat before it.
    stops_early = commit.files[-1].diff == "truncated"
    if commit.diff != "intact" and (commit.is_merge or stops_early):
        return None
    paths = "\n".join(path for f in commit.files for path in (f.path, f.old_path) if path)
    return None if "..." in paths or _ALTERED.search(paths) else paths


def _words(commit: Commit) -> str | None:
    if not commit.message or {"message", "subject"} & {*commit.cut}:
        return None
    # An intact diff is never replaced by the clone's commit, so the mail's words are final.
    if (commit.diff != "intact" or commit.cut) and _ALTERED.search(commit.message):
        return None
    return searchable(commit.message)


def _identifiers(commit: Commit) -> str:
    if commit.diff in ("absent", "truncated") or commit.cut:
        return ANY_IDENTIFIER  # the clone may fill it in
    patches = (file.patch or file.received or "" for file in commit.files or () if not file.binary)
    text = "\n".join(patches)
    return changed_identifiers(text) if len(text) <= _LARGEST_INDEXED else ANY_IDENTIFIER


def prepared_batches(
    items: Iterable[tuple[T, Raw]], jobs: int | None
) -> Iterator[list[tuple[T, Prepared]]]:
    """Yield batches of the prepared mails, each still with the tag that it came with."""
    batches = _batches(items)
    head = list(islice(batches, _SMALL))
    jobs = jobs or min(_cores(), _MAX_JOBS)
    pool = _pool(jobs) if len(head) == _SMALL and jobs > 1 else None
    if not pool:
        for tags, raws in chain(head, batches):
            yield list(zip(tags, _prepare_all(raws), strict=True))
        return

    from concurrent.futures import BrokenExecutor, Future

    pending: deque[tuple[list[T], Future[list[Prepared]], int]] = deque()
    try:
        for batch in chain(head, batches, [None]):
            if batch:
                size = sum(len(raw.data) for raw in batch[1])
                pending.append((batch[0], pool.submit(_prepare_all, batch[1]), size))
            while pending and (not batch or _is_full(pending, jobs)):
                tags, future, _ = pending.popleft()
                yield list(zip(tags, future.result(), strict=True))
    except BrokenExecutor as error:
        hint = "run it again, with --jobs 1 if memory is short; what was committed is kept"
        raise StorageError("a worker process died", hint) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(jobs: int) -> "Executor | None":
    """Return a pool of worker processes.

    None where workers cannot be had: in another pool's worker, or without semaphores.
    """
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import current_process

    if current_process().daemon:
        return None
    try:
        return ProcessPoolExecutor(jobs, initializer=_serve_parent)
    except (OSError, NotImplementedError):
        return None


def _is_full(pending: Iterable[tuple[object, object, int]], jobs: int) -> bool:
    return sum(max(size, _BATCH_BYTES) for _, _, size in pending) > 4 * jobs * _BATCH_BYTES


def _batches(items: Iterable[tuple[T, Raw]]) -> Iterator[tuple[list[T], list[Raw]]]:
    tags: list[T] = []
    raws: list[Raw] = []
    size = 0
    for tag, raw in items:
        tags.append(tag)
        raws.append(raw)
        size += len(raw.data)
        if size >= _BATCH_BYTES or len(raws) >= _BATCH_MESSAGES:
            yield tags, raws
            tags, raws, size = [], [], 0
    if raws:
        yield tags, raws


def _prepare_all(raws: list[Raw]) -> list[Prepared]:
    return [prepare(raw) for raw in raws]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve_parent() -> None:
    """Set up a worker: ignore Ctrl-C, and exit when the parent does."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
