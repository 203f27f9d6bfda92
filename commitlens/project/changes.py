"""What differs between two commits: files, definitions, API and dependencies."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from commitlens.git.changes import load
from commitlens.git.trees import Blobs
from commitlens.model import GITLINK, ApiChange, Commit, Dependency, Detail, FileChange
from commitlens.project.project import Project


@dataclass
class Changes:
    """A diff's files and what they mean. Each part is worked out on first use, and kept."""

    project: Project
    #: None where they are not known.
    files: list[FileChange] | None = None
    #: A commit whose tree has the unchanged files: either end of the diff will do.
    commit: str | None = None
    #: The commit that the diff starts from, if it compares two.
    base: str | None = None
    #: Told of whatever could not be judged.
    warn: Callable[[str], None] = lambda warning: None
    #: Content that the clone does not have, by blob id.
    known: Mapping[str, bytes] = field(default_factory=dict)
    #: The files whose API counts; None for all.
    api_paths: frozenset[str] | None = None

    @classmethod
    def between(
        cls, project: Project, base: str | None, end: str, warn: Callable[[str], None]
    ) -> Changes:
        """Return the changes from `base` to `end`. With no base, files have only their paths."""
        diffs = project.diffs
        if (base, end) not in diffs:
            diffs[base, end] = Commit(end, parents=[base] if base else [], loaded=Detail.MESSAGE)
            project.load([diffs[base, end]], Detail.PATCHES if base else Detail.PATHS, place=False)
        if (whole := diffs[base, end]).files is None:
            warn(f"cannot compare the two ends of the range: {whole.warnings[0]}")
        return cls(project, whole.files, end, base, warn)

    @cached_property
    def blobs(self) -> Blobs | None:
        """A reader of the content on both sides; None without a clone."""
        if not self.project.repo:
            return None
        return lambda id: (
            self.known[id] if id in self.known else self.project.clone("reading files").read(id)
        )

    @cached_property
    def old_tree(self) -> dict[str, str] | None:
        """Each file's blob id before the diff; None if the clone lacks the trees."""
        tree = self.project.tree(self.commit).blobs if self.commit else {}
        return None if tree is None else _undone(tree, self.files or ())

    @cached_property
    def api_changes(self) -> list[ApiChange] | None:
        """The changes to public names, breaks first; None without the files or a clone."""
        from commitlens.semantics.public_api import ApiReader

        if self.files is None or not self.blobs:
            return None
        project, paths = self.project, self.api_paths
        key = (
            self.base,
            self.commit,
            frozenset(f.path for f in self.files) if paths is None else paths,
        )
        if not (self.base and key in project.api_changes):
            reader = ApiReader(self.blobs, project.config) if self.known else project.api_reader
            warnings: list[str] = []
            found = reader.changes(self.files, lambda: self.old_tree, warnings.append, paths)
            project.api_changes[key] = found, warnings
        found, warnings = project.api_changes[key]
        for warning in warnings:
            self.warn(warning)
        return list(map(replace, found))  # each caller sets `commit` on its own

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """The changes to what manifests and lock files ask for."""
        from commitlens.semantics.dependencies.formats import format_of, is_unsupported

        if not any(format_of(file.path) or is_unsupported(file.path) for file in self.files or ()):
            return []  # before the readers are imported
        from commitlens.semantics.dependencies.changes import dependency_changes

        neighbour = self.project.tree(self.commit).read if self.commit else None
        return dependency_changes(self.files or (), self.blobs, self.warn, neighbour)

    @contextmanager
    def adding_definitions(self, files: Sequence[FileChange]) -> Iterator[None]:
        """Set `definitions` on `files` when the block ends. A large diff is parsed as it runs."""
        from commitlens.semantics.definitions import reading_definitions

        with reading_definitions((f for f in files if f.diff != "absent"), self.blobs) as result:
            yield
            found = result()
        for file in files:
            file.definitions = found.get(file.path)


def attribute_api(project: Project, changes: Sequence[ApiChange], commits: list[Commit]) -> None:
    """Set each API change's `commit` to the commit that made it. `commits` are newest first."""
    from commitlens.semantics.public_api import commits_touching

    work = [commit for commit in commits if not commit.is_merge]
    if len(work) == 1:
        for change in changes:
            change.commit = work[0].id
    elif changes:
        load(project.clone("a range"), work, Detail.PATHS)
        parents = [
            commit.parents[0] for commit in commits_touching(changes, work) if commit.parents
        ]
        project.api_reader.attribute(changes, work, _Listings(project, parents).of)


def _undone(tree: Mapping[str, str], files: Sequence[FileChange]) -> dict[str, str]:
    """Return the blob ids by path that `tree` had before the changes `files`."""
    old = dict(tree)
    for file in files:
        if file.status in ("added", "renamed", "copied"):
            old.pop(file.path, None)
    for file in files:
        if file.old_blob and not file.is_gitlink:
            old[file.old_path or file.path] = file.old_blob
    return old


class _Listings:
    """The files of several commits, from one listing and the diffs from each commit to the next."""

    def __init__(self, project: Project, commits: Sequence[str]) -> None:
        self._project = project
        self._places = {id: place for place, id in enumerate(dict.fromkeys(commits))}
        self._place = 0

    @cached_property
    def _steps(self) -> list[Commit]:
        steps = [Commit(b, parents=[a], loaded=Detail.MESSAGE) for a, b in pairwise(self._places)]
        load(self._project.clone("a range"), steps, Detail.PATHS)
        return steps

    @cached_property
    def _tree(self) -> dict[str, str] | None:
        """The files of the commit at `_place`; None if the clone lacks a tree on the way."""
        first = self._project.tree(next(iter(self._places))).blobs
        return None if first is None or any(s.files is None for s in self._steps) else dict(first)

    def of(self, commit: str) -> dict[str, str] | None:
        """Return each file's blob id by its path; None if the clone lacks the commit's trees."""
        if (tree := self._tree) is None:
            return self._project.tree(commit).blobs
        while self._place != self._places[commit]:
            onward = self._place < self._places[commit]
            for file in self._steps[self._place - (not onward)].files or ():
                mode, blob = (
                    (file.new_mode, file.new_blob) if onward else (file.old_mode, file.old_blob)
                )
                if blob and mode != GITLINK:
                    tree[file.path] = blob
                else:
                    tree.pop(file.path, None)
            self._place += 1 if onward else -1
        return {path: tree[path] for path in sorted(tree)}
