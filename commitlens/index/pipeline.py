"""Prepare mail on every core, in order, with only a few batches in memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from commitlens.errors import StorageError
from commitlens.index.records import Prepared, prepare
from commitlens.mail.sources import Raw

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

_BATCH_BYTES = 1 << 20
_BATCH_MESSAGES = 400
_SMALL = 3  # batches that one process finishes before others could start
_MAX_JOBS = 16  # the single writer keeps up with no more


def prepared_batches(
    items: Iterable[tuple[T, Raw]], jobs: int | None
) -> Iterator[list[tuple[T, Prepared]]]:
    """Batches of the prepared mails, each still with the tag that it came with."""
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
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
