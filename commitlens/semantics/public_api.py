"""What a diff changes in a project's public API, and which commit did it.

docs/public-api.md has the rules. A language's modules load only when one of its files changed.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import product
from posixpath import basename
from typing import TYPE_CHECKING

from commitlens.classify.files import Classifier
from commitlens.config import Config
from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, Commit, FileChange
from commitlens.semantics.findings import gravity
from commitlens.semantics.trees import Tree, Trees, both_trees

if TYPE_CHECKING:
    from commitlens.semantics.declared.changes import DeclaredApi
    from commitlens.semantics.python.api import PythonApi

_PYTHON = (".py", ".pyi")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
#: The module of `declared` that reads each language, and each manifest.
_MODULES = {
    "Go": "go", "Rust": "rust", "Java": "java", "TypeScript": "typescript", "TSX": "typescript",
    "C": "c", "C++": "c", "C/C++": "c",
}  # fmt: skip
_MANIFESTS = {"go.mod": "go", "Cargo.toml": "rust", "package.json": "typescript"}
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")
#: The languages whose API is read.
LANGUAGES = ("Python", *_MODULES)


class ApiReader:
    """Compares versions of one project, in all its languages. It keeps what it has parsed."""

    def __init__(self, blobs: Blobs, config: Config | None = None) -> None:
        self._blobs = blobs
        self._classifier = Classifier(config or Config())

    def changes(
        self,
        files: Sequence[FileChange],
        listing: Callable[[], Tree | None],
        warn: Callable[[str], None],
        paths: Collection[str] | None = None,
    ) -> list[ApiChange]:
        """Return what `files`, or those at `paths`, change of the public names; breaks first.

        `listing` gives the blob id of every path in the old tree, or None if the clone cannot. It
        is called at most once, and only if needed. Whatever could not be judged is told to `warn`.
        """
        found = self._compare(files, listing, warn, paths)
        found = sorted(found, key=lambda change: (gravity(change.breaking), change.is_addition))
        others = set() if paths is None else {file.path for file in files}.difference(paths)
        return [change for change in found if change.path not in others]

    def attribute(
        self,
        changes: Sequence[ApiChange],
        commits: Sequence[Commit],
        listing: Callable[[str], Tree | None],
    ) -> None:
        """Set each change's `commit` to the newest of `commits` that makes it, if one does.

        `commits` are a range's non-merge commits with their `files`, newest first. `listing` gives
        a commit's tree by its id, and is asked only for parents of the `commits_touching` changes.
        Where several commits made a change in steps, it goes to the last.
        """
        by_path = _by_path(changes, commits)
        for change in changes:
            change.commit = None
        for commit in commits:
            files = [f for f in commit.files or () if f.path in by_path and self._module_of(f.path)]
            if waiting := [c for file in files for c in by_path[file.path] if not c.commit]:
                names = self._declared.names_changed_in(files)
                for change in waiting:
                    if change.name.rpartition(".")[2] in names:
                        change.commit = commit.id
        by_path = {path: own for path, own in by_path.items() if not self._module_of(path)}
        nearest: dict[object, str | None] = {}
        # Most changes are on a line that names them, which spares parsing the other commits.
        for quick, commit in product((True, False), commits):
            asked = {}
            for file in commit.files or ():
                waiting = [change for change in by_path.get(file.path, ()) if not change.commit]
                if waiting and quick and (words := _changed_words(file, self._blobs)) is not None:
                    waiting = [change for change in waiting if _word(change) in words]
                if waiting:
                    asked[file.path] = waiting
            if not asked:
                continue
            waiting = [change for each in asked.values() for change in each]
            before = partial(listing, commit.parents[0]) if commit.parents else dict[str, str]
            names = {change.name for change in waiting}
            made = self._compare(commit.files or [], before, lambda _: None, asked, names)
            topics = set(map(_topic, made))
            for change in waiting:
                if _topic(change) in topics:
                    change.commit = commit.id
            for subject, _ in topics:
                nearest.setdefault(subject, commit.id)
        # Such as a parameter that was removed, and came back in another place.
        for change in changes:
            change.commit = change.commit or nearest.get(_topic(change)[0])

    @cached_property
    def _declared(self) -> DeclaredApi:
        from commitlens.semantics.declared.changes import DeclaredApi

        return DeclaredApi(self._blobs, cache(self._module_of))

    def may_read(self, path: str) -> bool:
        """Whether a comparison may need the content of the file at `path`."""
        is_setting = basename(path) in ("pyproject.toml", "setup.cfg", "tsconfig.json")
        return is_setting or path.endswith(_PYTHON) or bool(self._module_of(path))

    def _module_of(self, path: str) -> str | None:
        """Return the module of `declared` that reads a path, if it can declare API."""
        if module := _MANIFESTS.get(basename(path)):
            sibling = posixpath.join(posixpath.dirname(path), "lib.rs")
            return module if self._classifier.describe(sibling, False)[1] == "source" else None
        # Only `_test.go` makes a Go file a test, and users import a package called `testing`.
        is_go = path.endswith(".go") and not path.endswith("_test.go")
        folder = f"/{posixpath.dirname(path)}/".replace("/testing/", "/").lstrip("/")
        shipped = f"{folder}any.go" if is_go else path
        file = self._classified(FileChange(shipped))
        module = _MODULES.get(file.language or "") if file.role in ("source", "generated") else None
        return None if module == "c" and not path.endswith(_HEADERS) else module

    @cached_property
    def _python(self) -> PythonApi:
        from commitlens.semantics.python.api import PythonApi

        def is_source(path: str) -> bool:
            return self._classifier.describe(path, False)[1] == "source"

        return PythonApi(self._blobs, is_source)

    def _compare(
        self,
        files: Sequence[FileChange],
        listing: Callable[[], Tree | None],
        warn: Callable[[str], None],
        paths: Collection[str] | None = None,
        names: Collection[str] | None = None,
    ) -> list[ApiChange]:
        """Return all changes, or at least those that the files at `paths` make to `names`."""

        @cache
        def trees() -> Trees | None:
            if (old := listing()) is None:
                warn("could not judge the public API: the project's files are not at hand")
            return None if old is None else both_trees(old, files)

        found: list[ApiChange] = []
        files = list(map(self._classified, files))
        chosen = [file for file in files if paths is None or file.path in paths]
        python = (file for file in chosen if self._is_python(file))
        if any(self._python.may_change(file) for file in python) and (both := trees()):
            found += self._python.changes(both, warn, names)
        if manifests := [file for file in chosen if self._is_python_manifest(file.path)]:
            from commitlens.semantics.python.minimum import minimum_changes

            found += minimum_changes(manifests, self._blobs)
        if declared := [
            file
            for file in chosen
            if self._module_of(file.path) or self._module_of(file.old_path or file.path)
        ]:
            found += self._declared.changes(declared, trees, warn) if names is None else []
        return found

    def _is_python_manifest(self, path: str) -> bool:
        if basename(path) not in _PYTHON_MANIFESTS:
            return False
        sibling = posixpath.join(posixpath.dirname(path), "lib.py")
        return self._classifier.describe(sibling, False)[1] == "source"

    @staticmethod
    def _is_python(file: FileChange) -> bool:
        return file.path.endswith(_PYTHON) or (file.old_path or "").endswith(_PYTHON)

    def _classified(self, file: FileChange) -> FileChange:
        if not file.role:
            self._classifier.classify(file := replace(file))
        return file


def commits_touching(changes: Sequence[ApiChange], commits: Sequence[Commit]) -> list[Commit]:
    """Return those of `commits` that touch the file of one of `changes`, under any of its names."""
    paths = _by_path(changes, commits)
    return [c for c in commits if any(file.path in paths for file in c.files or ())]


def _by_path(changes: Sequence[ApiChange], commits: Sequence[Commit]) -> dict[str, list[ApiChange]]:
    """Return the changes under each path that their files had in `commits`."""
    names_of = _file_names(commits)
    by_path = defaultdict(list)
    for change in changes:
        for path in names_of.get(change.path, [change.path]):
            by_path[path].append(change)
    return by_path


def _changed_words(file: FileChange, blobs: Blobs) -> set[str] | None:
    """Return the words on the lines that only one side has; None unless both are at hand."""
    old, new = (blobs(id) if id else None for id in (file.old_blob, file.new_blob))
    if old is None or new is None:
        return None
    before, after = Counter(old.split(b"\n")), Counter(new.split(b"\n"))
    lines = b" ".join(line for line, _ in before.items() ^ after.items())
    return set(re.findall(r"\w+", lines.decode(errors="replace")))


def _word(change: ApiChange) -> str:
    """Return the name of the parameter that a change is about, or else its own last word."""
    parameter = (change.parameter or "").lstrip("*")
    return parameter if parameter.isidentifier() else change.name.rpartition(".")[2].rstrip("!")


def _topic(change: ApiChange) -> tuple[object, object]:
    """Return what a change is about and what became of that, without the details."""
    subject = change.name, change.parameter, change.base
    if change.change == "changed":
        return subject, change.breaking
    return subject, "added" if change.is_addition else "removed"


def _file_names(commits: Sequence[Commit]) -> dict[str, set[str]]:
    """Return all the paths that each renamed file had. Content is not read, so some are missed."""
    names: dict[str, set[str]] = {}
    for commit in commits:
        files = commit.files or []
        gone = {
            key: file.path
            for file in files
            if file.status == "deleted"
            for key in (file.old_blob, basename(file.path))
        }
        for file in files:
            old = file.old_path if file.status == "renamed" else None
            if file.status == "added":
                old = gone.get(file.new_blob) or gone.get(basename(file.path))
            if old:
                same = names.get(old, {old}) | names.get(file.path, {file.path})
                names.update(dict.fromkeys(same, same))
    return names
