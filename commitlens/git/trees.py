"""The files that a commit holds."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from commitlens.errors import GitError
from commitlens.git.objects import ObjectReader
from commitlens.git.repository import DEEPEN, REFETCH, Repository

_ROW = {n: re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (n // 2), re.DOTALL) for n in (40, 64)}


class Tree:
    """One commit's files, listed when first needed."""

    def __init__(self, repo: Repository, objects: ObjectReader, commit: str) -> None:
        self._repo, self._objects, self.commit = repo, objects, commit

    @cached_property
    def blobs(self) -> dict[str, str] | None:
        """Each file's blob id by its path; None if a partial clone lacks the trees."""
        try:
            listed = self._repo.run("ls-tree", "-rz", "--full-tree", self.commit)
        except GitError:
            if self._repo.is_partial:
                return None
            raise
        rows = (row.partition("\t") for row in listed.decode(errors="backslashreplace").split("\0"))
        return {path: info[12:] for info, _, path in rows if info[7:11] == "blob"}

    def read(self, path: str) -> bytes | None:
        """Return a file's content; None if there is no such file, or the clone lacks it."""
        blob = (self.blobs or {}).get(path)
        return self._objects.read(blob) if blob else None


def with_folder(repo: Repository, commits: Sequence[str], folder: str) -> set[str]:
    """Return those of `commits` that have this folder."""
    asked = (f"{commit}:{folder}" for commit in commits)
    types = repo.text("cat-file", "--batch-check=%(objecttype)", lines=asked).split("\n")
    return {commit for commit, type in zip(commits, types, strict=False) if type == "tree"}


class Entry(NamedTuple):
    """A file or folder in a tree."""

    mode: str
    id: str


def entry_at(objects: ObjectReader, commit: str, path: str) -> Entry | None:
    """Return what `commit` has at `path`, if anything. Raises if the clone lacks a tree."""
    if not (header := objects.read(commit, "commit")):
        raise GitError(f"cannot tell what changed: the shallow clone lacks {commit[:7]}", DEEPEN)
    found = Entry("40000", header[5 : 5 + len(commit)].decode())
    for name in os.fsencode(path).split(b"/"):
        if found.mode != "40000":
            return None
        if (tree := objects.read(found.id, "tree")) is None:
            raise GitError(
                f"cannot tell what changed: the partial clone lacks the trees of {commit[:7]}",
                REFETCH,
            )
        if not (row := next((r for r in _ROW[len(commit)].finditer(tree) if r[2] == name), None)):
            return None
        found = Entry(row[1].decode(), row[3].hex())
    return found


def is_tracked(repo: Repository, path: str) -> bool:
    """Whether the index has a file of this path, in any case, as some file systems take it."""
    return bool(repo.text("ls-files", "--", f":(top,literal,icase){path}"))
