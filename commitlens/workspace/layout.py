"""Who each file belongs to in one commit's tree: its component and its owners."""

from collections.abc import Callable, Iterable
from functools import cache

from commitlens.classify.components import Components
from commitlens.classify.owners import LOCATIONS, Owners
from commitlens.config import Config
from commitlens.git.repository import REFETCH
from commitlens.git.trees import Tree
from commitlens.model import FileChange

_LACKING = (
    "the partial clone lacks files that name components or owners, so those may be missing;"
    f" {REFETCH}"
)


class Layout:
    def __init__(self, tree: Tree, config: Config, warn: Callable[[str], None]) -> None:
        self._tree = tree
        self._is_known = tree.blobs is not None
        self._is_lacking = not self._is_known
        self._components = Components(list(tree.blobs or ()), self._read, config)
        self._owners = cache(Owners(tree.read, warn).of)
        listed = (path for path in LOCATIONS if path in (tree.blobs or ()))
        self._has_owners = self._is_known and all(self._read(path) is not None for path in listed)

    def _read(self, path: str) -> bytes | None:
        """Return a file's content. A partial clone may list a file that it cannot read."""
        content = self._tree.read(path)
        self._is_lacking |= content is None and path in (self._tree.blobs or ())
        return content

    def place(self, files: Iterable[FileChange]) -> list[str]:
        """Set `component` and `owners` on files that have their areas; return any warning."""
        for file in files if self._is_known else ():
            file.component = self._components.component(file)
            file.owners = list(self._owners(file.path)) if self._has_owners else None
        return [_LACKING] if self._is_lacking else []
