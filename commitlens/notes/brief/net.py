"""The changes between the two ends of a release that reach its users."""

import posixpath
import re
from collections.abc import Callable, Sequence

from commitlens.history.filters import Filter
from commitlens.history.lineage import folders_of
from commitlens.history.releases import Release
from commitlens.model import Commit, FileChange
from commitlens.notes.spans import Span
from commitlens.project.changes import Changes, attribute_api
from commitlens.project.project import Project


def release_changes(
    project: Project, span: Span, own: Sequence[Commit], last: Release | None, where: Filter,
    warn: Callable[[str], None],
) -> Changes:  # fmt: skip
    """Return the changes of a span that follows the release `last`, and has `own` commits.

    The API changes and dependencies are only those in the span's folder that reach users.
    """
    base, end = span.origin(project.clone("a range")), span.end.commit
    changes = Changes.between(project, base, end, warn)
    if not (base and changes.files):
        changes.api_changes, changes.dependencies = None, []
        return changes
    inside = f"{span.folder}/" if span.folder else ""
    files = [f for f in changes.files if f.path.startswith(inside) and where.takes_file(f)]
    paths = {path for file in files for path in (file.path, file.old_path)}
    versioned = filter(_versioned(project, end, last), changes.files)
    # A package that has tags of its own makes its own promises.
    folders = folders_of(project.clone("a range"), project.releases, end) if last else {}
    others = tuple(
        f"{f}/"
        for name, f in folders.items()
        if f and last and name != last.family and not inside.startswith(f"{f}/")
    )
    own_paths = (file.path for file in versioned if not file.path.startswith(others))
    changes.api_paths = frozenset(path for path in own_paths if path in paths)
    attribute_api(project, changes.api_changes or (), list(own))
    changes.dependencies = [
        change
        for change in changes.dependencies
        if change.path in paths and change.direct is not False and not change.development
    ]
    return changes


def _versioned(project: Project, end: str, last: Release | None) -> Callable[[FileChange], bool]:
    """Return a test for the files whose API the release's version makes a promise about.

    From version 2 on, Go takes a tag for a module's release only if the module's path ends in it.
    """
    major = last.number.version.major if last else 0
    blobs = (project.tree(end).blobs or {}) if major > 1 else {}
    modules = {
        posixpath.dirname(path): bool(re.search(rb'(?m)^module .*[/.]v\d+"?\s*$', text))
        for path, blob in blobs.items()
        if posixpath.basename(path) == "go.mod"
        and (text := project.clone("reading files").read(blob))
    }

    def is_versioned(file: FileChange) -> bool:
        folder = file.path if file.language == "Go" else None
        while folder:
            if (folder := posixpath.dirname(folder)) in modules:
                return modules[folder]
        return True

    return is_versioned
