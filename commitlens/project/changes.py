"""What a diff means, from as much of the files on both its sides as is at hand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from commitlens.git.changes import load
from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, Commit, Dependency, Detail, FileChange
from commitlens.project.project import Project


@dataclass(slots=True)
class Sides:
    """A diff's files, and where to read them and the files around them."""

    project: Project
    files: Sequence[FileChange]
    #: A commit whose tree has the unchanged files: either end of the diff will do.
    commit: str | None
    #: Content that the clone does not have, by blob id.
    known: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def blobs(self) -> Blobs | None:
        if not self.project.repo:
            return None
        return lambda id: (
            self.known[id] if id in self.known else self.project.clone("reading files").read(id)
        )

    def add_definitions(self, files: Sequence[FileChange]) -> None:
        """Set `definitions` on those of `files` of which something can be said."""
        from commitlens.semantics.definitions import definitions_by_path

        found = definitions_by_path((file for file in files if file.diff != "absent"), self.blobs)
        for file in files:
            file.definitions = found.get(file.path)

    def dependencies(self, warn: Callable[[str], None]) -> list[Dependency]:
        from commitlens.semantics.dependency_formats import format_of

        files = (file for file in self.files if not file.is_gitlink)
        if not any(file.role == "dependency" or format_of(file.path) for file in files):
            return []
        from commitlens.semantics.dependencies import dependency_changes

        neighbour = self.project.tree(self.commit).read if self.commit else None
        return dependency_changes(self.files, self.blobs, warn, neighbour)

    def api_changes(
        self, warn: Callable[[str], None], within: Callable[[FileChange], bool] = lambda file: True
    ) -> list[ApiChange] | None:
        """Return what the files `within` change of the public API; None without a clone to tell."""
        from commitlens.semantics.public_api import api_changes

        if not (blobs := self.blobs):
            return None
        paths = {file.path for file in self.files if within(file)}
        return api_changes(self.files, self._old_tree, blobs, warn, self.project.config, paths)

    def _old_tree(self) -> dict[str, str] | None:
        tree = self.project.tree(self.commit).blobs if self.commit else {}
        if tree is None:
            return None
        old = dict(tree)
        for file in self.files:
            if file.status in ("added", "renamed", "copied"):
                old.pop(file.path, None)
        for file in self.files:
            if file.old_blob and not file.is_gitlink:
                old[file.old_path or file.path] = file.old_blob
        return old


def net_change(
    project: Project, base: str | None, end: str, warn: Callable[[str], None], *,
    patches: bool = True,
) -> Commit:  # fmt: skip
    """Return the change from `base` to `end` as one commit. If its files are unknown, say why."""
    whole = Commit(end, parents=[base] if base else [], loaded=Detail.MESSAGE)
    project.load([whole], Detail.PATCHES if patches else Detail.PATHS, place=False)
    if whole.files is None:
        warn(f"cannot compare the two ends of the range: {whole.warnings[0]}")
    return whole


def attribute_api(project: Project, changes: Sequence[ApiChange], commits: list[Commit]) -> None:
    """Set each change's `commit` to the one of `commits`, newest first, that made it."""
    from commitlens.semantics.public_api import attribute

    work = [commit for commit in commits if not commit.is_merge]
    if len(work) == 1:
        for change in changes:
            change.commit = work[0].id
    elif changes:
        load(project.clone("a range"), work, Detail.PATHS)
        attribute(
            changes,
            work,
            lambda id: project.tree(id).blobs,
            project.clone("reading files").read,
            project.config,
        )
