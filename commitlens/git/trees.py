"""The files that a commit holds, and git's own text for what differs between two commits."""

import os
import re
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import IO, TYPE_CHECKING, Generic, NamedTuple, TypeVar

from commitlens.git.process import Batch

if TYPE_CHECKING:
    from commitlens.git.clone import Clone

#: A commit, and the one to compare it with; None for nothing.
Pair = tuple[str, str | None]
#: Gives a blob's content by its id, if it is at hand.
Blobs = Callable[[str], bytes | None]
#: A larger file is only counted.
MAX_FILE = 16 << 20
SKIP_LARGE = ("-c", f"core.bigFileThreshold={MAX_FILE}")
# `ignore = all` in .gitmodules hides a bump even from plumbing.
RAW = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
PATCH = (
    "-p", "-M", "-l5000", "-U3", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color",
    "--ignore-submodules=none", "--submodule=short", "--diff-algorithm=myers", "--indent-heuristic",
)  # fmt: skip
TREES = ("diff-tree", "--stdin", "-r", "--no-commit-id")
_EMPTY_TREE = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_ROW = r"(\d+) ([^\0]+)\0(.{%d})"
_CACHED = 64 << 20  # bytes of each kind of answer
_CHUNK = 128  # pairs for one git process at a time, where two take turns
K = TypeVar("K", bound=Hashable)


class Cache(Generic[K]):
    """A cache of git's output that drops the oldest entries when it is full."""

    def __init__(self) -> None:
        self._items: dict[K, bytes] = {}
        self._order: deque[K] = deque()
        self._size = 0
        self.get = self._items.get

    def add(self, key: K, value: bytes) -> None:
        if key not in self._items and len(value) < _CACHED // 4:
            self._items[key] = value
            self._order.append(key)
            self._size += len(value)
            while self._size > _CACHED:
                self._size -= len(self._items.pop(self._order.popleft()))


class Entry(NamedTuple):
    """A file, folder or gitlink in a tree."""

    mode: str
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode == "40000"


def entry_in(tree: bytes, name: bytes, digits: int) -> Entry | None:
    """Return the entry of this name in a tree object, whose ids have so many hex `digits`."""
    rows = re.finditer((_ROW % (digits // 2)).encode(), tree, re.DOTALL) if name in tree else ()
    return next((Entry(row[1].decode(), row[3].hex()) for row in rows if row[2] == name), None)


class Tree:
    """One commit's files, listed when first needed."""

    def __init__(self, clone: "Clone", commit: str) -> None:
        self._clone, self.commit = clone, commit

    @cached_property
    def blobs(self) -> dict[str, str] | None:
        """Each file's blob id by its path; None if a partial clone lacks the trees."""
        if (listed := next(self._clone.diffs.raw([(self.commit, None)]))) is None:
            return None
        rows, start = listed.decode(errors="backslashreplace").split("\0"), 16 + len(self.commit)
        pairs = zip(rows[::2], rows[1::2], strict=False)
        return {path: info[start:-2] for info, path in pairs if info[8:10] != "16"}

    def read(self, path: str) -> bytes | None:
        """Return a file's content; None if there is no such file, or the clone lacks it."""
        blob = (self.blobs or {}).get(path)
        return self._clone.read(blob) if blob else None


class TreeDiffs:
    """The output of `git diff-tree` for pairs of commits; None where the clone lacks an object."""

    def __init__(self, clone: "Clone") -> None:
        self._clone = clone
        # Git repeats a line that is no id, and that ends each answer. No file can hold this one.
        self._end = f"end {os.urandom(16).hex()}"
        self._raw = [clone.batch(*TREES, *RAW) for _ in range(2)], Cache[Pair]()
        self._patch = [clone.batch(*SKIP_LARGE, *TREES, *PATCH) for _ in range(2)], Cache[Pair]()

    def raw(self, pairs: Sequence[Pair]) -> Iterator[bytes | None]:
        """Yield the `--raw -z` listing of each pair."""
        return self._answers(pairs, *self._raw)

    def patches(self, pairs: Sequence[Pair]) -> Iterator[bytes | None]:
        """Yield the patch of each pair."""
        return self._answers(pairs, *self._patch)

    def limited_patches(self, pairs: Sequence[Pair], pathspec: list[str]) -> Iterator[bytes | None]:
        """Yield the patch of each pair, as far as it is within `pathspec`."""
        batch = self._clone.batch(*SKIP_LARGE, *TREES, *PATCH, *pathspec)
        try:
            yield from self._answers(pairs, [batch, batch], Cache())
        finally:
            batch.close()

    def _request(self, pair: Pair) -> str:
        """Return the line that asks `diff-tree --stdin` for a pair."""
        id, base = pair
        return f"{id} {base}" if base else f"{_EMPTY_TREE[len(id)]} {self._clone.tree_id(id)}"

    def _answers(
        self, pairs: Sequence[Pair], batches: list[Batch], cache: Cache[Pair]
    ) -> Iterator[bytes | None]:
        """Yield each pair's answer. With many, two processes work ahead of the caller."""
        working: deque[tuple[Sequence[Pair], dict[Pair, bytes | None], _Task | None]] = deque()
        turn = 0
        for start in range(0, len(pairs), _CHUNK):
            share = pairs[start : start + _CHUNK]
            found = {pair: cache.get(pair) for pair in share}
            asked = {pair: self._request(pair) for pair, text in found.items() if text is None}
            task = None
            if asked:
                task = _Task(self._ask, batches[turn % 2], asked, found, now=len(pairs) <= _CHUNK)
                turn += 1
            working.append((share, found, task))
            while len(working) > (4 if start + _CHUNK < len(pairs) else 0):
                share, found, task = working.popleft()
                if task:
                    task.finish()
                for pair in share:
                    if (text := found[pair]) is not None:
                        cache.add(pair, text)
                    yield text

    def _ask(self, batch: Batch, asked: dict[Pair, str], found: dict[Pair, bytes | None]) -> None:
        todo = list(asked)
        while todo:
            answers = batch.ask([f"{asked[pair]}\n{self._end}" for pair in todo], self._split)
            for pair, text in zip(todo, answers, strict=False):
                found[pair] = text if pair[1] else text.partition(b"\n")[2]  # it names two trees
            if todo[len(answers) :] and not self._clone.is_partial:
                raise batch.failure(asked[todo[len(answers)]])
            todo = todo[len(answers) + 1 :]  # git stopped at what a partial clone lacks

    def _split(self, out: IO[bytes]) -> Iterator[bytes]:
        end, waiting = f"{self._end}\n".encode(), bytearray()
        while chunk := os.read(out.fileno(), 1 << 20):
            searched = max(len(waiting) - len(end), 0)
            waiting += chunk
            if waiting.find(end, searched) >= 0:
                *whole, rest = bytes(waiting).split(end)
                waiting = bytearray(rest)
                yield from whole


class _Task(threading.Thread):
    """A call that runs beside its caller, or at once if asked for `now`."""

    def __init__(self, function: Callable[..., None], *args: object, now: bool) -> None:
        super().__init__(daemon=True)
        self._call: Callable[[], None] = lambda: function(*args)
        self._error: Exception | None = None
        self.run() if now else self.start()

    def run(self) -> None:
        try:
            self._call()
        except Exception as error:
            self._error = error

    def finish(self) -> None:
        """Wait for the call, and raise what it raised."""
        if self.is_alive():
            self.join()
        if self._error:
            raise self._error
