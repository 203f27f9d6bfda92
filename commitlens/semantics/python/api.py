"""What a diff changes in the public API of Python code. docs/public-api.md has the rules."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, FileChange
from commitlens.semantics.python.layout import SUFFIXES, Layout, Source
from commitlens.semantics.python.outline import Outliner
from commitlens.semantics.trees import Trees

if TYPE_CHECKING:
    from commitlens.semantics.python.tree import Module


class PythonApi:
    """Compares versions of one project, and parses each blob at most once."""

    def __init__(self, blobs: Blobs, is_source: Callable[[str], bool]) -> None:
        self._blobs, self._is_source = blobs, is_source
        outliner = Outliner()
        self._outlines = cache(lambda blob: outliner.outline(blobs(blob) if blob else None))
        self._layout = Layout(blobs, is_source)
        self._modules: dict[Source, Module] = {}

    def may_change(self, file: FileChange) -> bool:
        """Whether a name, import or signature of this file may differ."""
        paths = (file.path, file.old_path or "")
        if not any(path.endswith(SUFFIXES) and self._is_source(path) for path in paths):
            return False
        if file.status != "modified" or not file.old_blob or not file.new_blob:
            return file.status != "modified" or bool(file.patch) or file.old_mode == file.new_mode
        old, new = self._outlines(file.old_blob), self._outlines(file.new_blob)
        return old != new or isinstance(new, str)

    def changes(
        self, trees: Trees, warn: Callable[[str], None], names: Collection[str] | None = None
    ) -> list[ApiChange]:
        """Return the changes to public names: all of them, or at least those to `names`."""
        from commitlens.semantics.python.changes import Versions  # griffe is slow to import

        old, new = self._layout.find_sources(trees, warn)
        versions = Versions(old, new, self._blobs, self._outlines, self._modules, warn)
        return versions.changes() if names is None else versions.changes_to(names)
