"""What a span changes from one end to the other."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from commitlens.history.filters import Filter
from commitlens.history.releases import Release
from commitlens.model import ApiChange, Commit, Dependency, FileChange
from commitlens.notes.spans import Span
from commitlens.project.changes import Sides, attribute_api, net_change
from commitlens.project.project import Project


@dataclass(slots=True)
class Net:
    #: The commit that it starts from.
    base: str | None = None
    #: None where a clone cannot tell.
    files: list[FileChange] | None = None
    #: None where there are no two ends to compare.
    api_changes: list[ApiChange] | None = None
    #: Those that reach the project's users.
    dependencies: list[Dependency] = field(default_factory=list)


def read_net(
    project: Project, span: Span, own: Sequence[Commit], last: Release | None, where: Filter,
    warn: Callable[[str], None],
) -> Net:  # fmt: skip
    """Return the net change of a span that follows the release `last`, and has `own` commits."""
    base, end = span.origin(project.clone("a range")), span.end.commit
    whole = net_change(project, base, end, warn, patches=bool(base))
    net = Net(base, whole.files)
    if not (base and whole.files):
        return net
    inside = f"{span.folder}/" if span.folder else ""
    files = [f for f in whole.files if f.path.startswith(inside) and where.takes_file(f)]
    sides = Sides(project, whole.files, end)
    paths = {path for file in files for path in (file.path, file.old_path)}
    is_versioned = _versioned(project, end, last)
    changes = sides.api_changes(warn, lambda file: file.path in paths and is_versioned(file)) or []
    attribute_api(project, changes, list(own))
    net.api_changes = changes
    net.dependencies = [
        change
        for change in sides.dependencies(warn)
        if change.path in paths and change.direct is not False and not change.development
    ]
    return net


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
