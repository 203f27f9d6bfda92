"""Map a function over a list with the help of a second process.

The worker is a new interpreter: a fork is unsafe in a caller that has threads, and
`multiprocessing` would import the caller's main module again. It takes batches from the start of
the list and the caller takes them from the end, so a slow or dead worker costs only time.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_BATCH = 10
_START = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as w; w.serve(sys.argv[1])"


@contextmanager
def mapping(function: Callable[[T], R], items: Sequence[T]) -> Iterator[Callable[[], list[R]]]:
    """Start to apply `function` to `items`, and give a call that returns the results in order.

    The function, the items and the results must be fit for `pickle`.
    """
    batches = [items[at : at + _BATCH] for at in range(0, len(items), _BATCH)]
    folder = None

    def results() -> list[R]:
        done: list[list[R]] = []
        for number in reversed(range(len(batches))):
            if folder and (file := folder / str(number)).exists():
                done.append(pickle.loads(file.read_bytes()))
            else:
                done.append(list(map(function, batches[number])))
        return [result for batch in reversed(done) for result in batch]

    with ExitStack() as stack:
        if _can_start():
            with suppress(OSError):  # no room for the files, or no right to start a process
                folder = _start(stack, (function, batches))
        yield results


def _can_start() -> bool:
    """Whether there is a second core, and a Python to run: an application may embed its own."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1 and Path(sys.executable or "").name.lower().startswith("python")


def _start(stack: ExitStack, job: object) -> Path:
    """Start a worker that ends with `stack`, and return the private folder for its results."""
    folder = Path(
        stack.enter_context(TemporaryDirectory(prefix="commitlens-", ignore_cleanup_errors=True))
    )
    (folder / "job").write_bytes(pickle.dumps(job))
    # With -I it imports from our own path alone, and not from the project that is being read.
    options = ["-I", "-B"] if sys.dont_write_bytecode else ["-I"]
    command = [sys.executable, *options, "-c", _START, str(folder), *map(str, sys.path)]
    quiet = subprocess.DEVNULL
    worker = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return folder


def serve(name: str) -> None:
    """Do the job in the folder `name`, and write each batch's results to a file of its number."""
    gc.set_threshold(100_000)  # collections would walk the whole job again and again
    folder = Path(name)
    function, batches = pickle.loads((folder / "job").read_bytes())
    for number, batch in enumerate(batches):
        (folder / "part").write_bytes(pickle.dumps(list(map(function, batch))))
        (folder / "part").replace(folder / str(number))
