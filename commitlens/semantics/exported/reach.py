"""Follow a package's re-exports from its entry points, to learn which names users can import.

What cannot be followed is taken to be reachable, so that a doubt never hides a break.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from commitlens.git.trees import Blobs
from commitlens.semantics.exported.records import Export
from commitlens.semantics.trees import Tree

ALL = "*"
#: Gives a file's text by its path; None if the clone lacks it.
Read = Callable[[str], str | None]


class Link(NamedTuple):
    """A file offers as `name` what one of `targets` calls `original`.

    `name` is ALL for a wildcard, and `original` is ALL for that and for a whole module.
    """

    name: str
    targets: Sequence[str]
    original: str


class Modules(NamedTuple):
    """How the files of one package lead to each other."""

    #: The files that users import; empty for a program.
    entries: Sequence[str]
    #: Finds the links of a file, given its path and text.
    links: Callable[[str, str], Iterable[Link]]


def _reachable(modules: Modules, read: Read) -> dict[str, set[str]] | None:
    """Return the names, or ALL, that users can import of each file; None if one is missing."""
    found: dict[str, set[str]] = defaultdict(set)
    links: dict[str, list[Link]] = {}
    todo = [(entry, ALL) for entry in modules.entries]
    while todo:
        path, name = todo.pop()
        if name in found[path] or ALL in found[path]:
            continue
        found[path].add(name)
        if path not in links:
            if (text := read(path)) is None:
                return None
            links[path] = list(modules.links(path, text))
        for link in links[path]:
            if link.name == ALL or name in (ALL, link.name):
                wanted = name if link.name == ALL else link.original
                todo += [(target, wanted) for target in link.targets]
    return found


class Packaging(Hashable, Protocol):
    """A module that knows a language's packages."""

    #: Whether the members of a type may be defined in another file than the type.
    DETACHED_MEMBERS: bool

    def folder_of(self, path: str, tree: Tree) -> str | None: ...
    def modules(self, folder: str, tree: Tree, read: Read, /) -> Modules | None: ...


class Reach:
    """Tells which exports of one tree its users can import."""

    def __init__(self, tree: Tree, blobs: Blobs) -> None:
        self._tree, self._blobs = tree, blobs
        self._names, self._read = cache(self._names_in), cache(self._text)

    def offers(self, packaging: Packaging, export: Export) -> bool:
        """Whether users can name `export`, or the type that it is a member of."""
        folder = packaging.folder_of(export.path, self._tree)
        if folder is None or (found := self._names(packaging, folder)) is None:
            return True
        name, here = export.name.partition(".")[0], found.get(export.path, set())
        if export.kind == "macro" or ALL in here or name in here:
            return True
        defines = re.compile(rf"\b(?:struct|enum|union|type) {re.escape(name)}\b").search
        if (
            packaging.DETACHED_MEMBERS
            and "." in export.name
            and not defines(self._read(export.path) or "")
        ):
            offering = (path for path, names in found.items() if names & {ALL, name})
            return any(defines(self._read(path) or "") for path in offering)
        return False

    def _names_in(self, packaging: Packaging, folder: str) -> dict[str, set[str]] | None:
        modules = packaging.modules(folder, self._tree, self._read)
        return modules and _reachable(modules, self._read)

    def _text(self, path: str) -> str | None:
        content = self._blobs(self._tree[path]) if self._tree.get(path) else None
        return None if content is None else content.decode("utf-8-sig", errors="replace")
