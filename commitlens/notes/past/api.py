"""Whether a project's version promises anything about its API, judged by its earlier releases."""

import posixpath
import re
from collections.abc import Sequence
from itertools import dropwhile, islice, takewhile

from commitlens.git.changes import changed_paths
from commitlens.git.trees import Tree
from commitlens.model import ApiChange, Commit
from commitlens.notes.past.releases import PastRelease
from commitlens.notes.past.versions import raised
from commitlens.project.changes import Changes
from commitlens.project.project import Project

_RELEASES = 8
_FILES, _ALONE = 48, 8
#: What declares a program, in each manifest.
_PROGRAMS = {
    "pyproject.toml": rb"(?m)^\[(?:project|tool\.poetry)\.(?:gui-)?scripts\]",
    "setup.cfg": rb"console_scripts",
    "setup.py": rb"console_scripts",
    "package.json": rb'"bin"\s*:',
    "Cargo.toml": rb"\[\[bin\]\]",
}


def builds_program(tree: Tree, folder: str | None) -> bool:
    """Whether the package in `folder` is installed as a program."""
    inside = f"{folder}/" if folder else ""
    main = re.compile(rf"{re.escape(inside)}(?:(?:cmd/[^/]+/)?main\.go|src/main\.rs)")
    declared = (
        re.search(sign, tree.read(inside + name) or b"") for name, sign in _PROGRAMS.items()
    )
    return any(declared) or any(map(main.fullmatch, tree.blobs or ()))


def broke_api_before(
    project: Project, past: Sequence[PastRelease], breaks: Sequence[ApiChange], *, is_program: bool
) -> bool:
    """Whether the latest releases that promised compatibility broke API. It looks near `breaks`."""

    def is_compatible(own: PastRelease) -> bool:
        major = own.release.number.version.major
        return bool(
            own.previous and raised(own.release, own.previous) > (not (major or is_program))
        )

    run = takewhile(is_compatible, dropwhile(lambda own: not is_compatible(own), past))
    if not (releases := list(islice(run, _RELEASES))) or not (first := releases[-1].previous):
        return False
    end = releases[0].release.commit
    (files,) = changed_paths(project.clone("a range"), [(end, first.commit)])
    project.describer.describe(Commit(None, files=files), None)
    paths = {change.path for change in breaks}
    folders, suffixes = {*map(posixpath.dirname, paths)}, {posixpath.splitext(p)[1] for p in paths}
    old = [
        f
        for f in files or ()
        if f.old_blob and f.role == "source" and f.path.endswith(tuple(suffixes))
    ]
    old.sort(key=lambda file: (file.path not in paths, posixpath.dirname(file.path) not in folders))
    # A changed signature shows in its own file. Only all files tell a removal from a move.
    for file in old[:_ALONE]:
        found = Changes(project, [file], end).api_changes or ()
        if any(change.breaking and change.parameter for change in found):
            return True
    near = frozenset(file.path for file in old[:_FILES])
    found = Changes(project, files, end, first.commit, api_paths=near).api_changes or ()
    return any(change.breaking for change in found)
