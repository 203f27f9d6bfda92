"""Find the name by which each Python file is imported, and which files users may import."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from posixpath import basename, dirname, join, split, splitext
from typing import NamedTuple

from commitlens.git.trees import Blobs
from commitlens.regex import lazy_regex
from commitlens.semantics.trees import Trees

SUFFIXES = (".py", ".pyi")
_PACKAGING = ("pyproject.toml", "setup.py", "setup.cfg")
_MARKERS = (*_PACKAGING, "__init__.py", "__init__.pyi")
# These hold programs when they are a top-level package or lie above one.
_PROGRAM_FOLDERS = {"scripts", "script", "tools", "bin", "hack", "devtools", "dev", "misc"}
_NEVER_API = {"migrations", "vendor", "vendored"}
_SCRIPT = lazy_regex(rb"\A#!|\nif __name__ *==")
_DECLARATION = lazy_regex(
    r"\b(?:py[-_]modules|name|module|include)[\"']? *+[=:]\s*+(\[[^\]]{0,2000}+\]|[^\n,]{0,200}+)"
)


class Source(NamedTuple):
    """A file that can be imported as `name` when the folder `root` is on the path."""

    name: str
    root: str
    path: str
    blob: str
    #: False for tests, scripts and the like, which can neither be API nor supply it.
    shipped: bool

    @property
    def is_package(self) -> bool:
        return self.path.endswith(("/__init__.py", "/__init__.pyi"))


#: A packaging file's path and blob id.
_Manifest = tuple[str, str]
#: Gives the source at a path with a blob id, if users can import it.
_Locate = Callable[[str, str], Source | None]


class Layout:
    """Finds the importable files of one project, and remembers what its versions share."""

    def __init__(self, blobs: Blobs, is_source: Callable[[str], bool]) -> None:
        self._blobs, self._is_source = blobs, cache(is_source)
        self._source_at = cache(partial(source_at, self._is_source))
        self._locator = lru_cache(16)(partial(_packaged, blobs, self._source_at))
        self._is_script = cache(lambda blob: bool(_SCRIPT.search(blobs(blob) or b"")))
        self._seen: set[str] = set()
        self._python: list[str] = []
        #: The paths that decide which folders are packages.
        self._markers: set[str] = set()

    def find_sources(self, trees: Trees, warn: Callable[[str], None]) -> list[list[Source]]:
        """Return the importable files of each tree.

        A project that is mostly Python, but has no package and declares no module, is imported from
        its top folder. Its scripts are then known by their content.
        """
        paths = {*trees[0], *trees[1]}
        if fresh := paths - self._seen:
            self._seen |= fresh
            self._python = sorted([*self._python, *(p for p in fresh if p.endswith(SUFFIXES))])
            self._markers.update(
                p for p in fresh if p.endswith(_MARKERS) and basename(p) in _MARKERS
            )
        markers = frozenset(paths & self._markers)
        manifests = frozenset(
            (p, tree[p]) for p in markers if p.endswith(_PACKAGING) for tree in trees if p in tree
        )
        locate, lacking = self._locator(markers, manifests)
        found = [
            [
                source
                for path in self._python
                if path in tree and not (path[-1] == "i" and path[:-1] in tree)
                if (source := locate(path, tree[path]))
            ]
            for tree in trees
        ]
        for path in sorted(lacking):
            warn(f"could not tell which Python modules {path} ships: the clone lacks it")
        if any(source.shipped for side in found for source in side):
            return found
        code = list(filter(self._is_source, paths))
        python = [path for path in code if path.endswith(".py")]
        if 2 * len(python) < len(code):
            return found
        modules = [
            path
            for path in sorted(python)
            if not any(self._is_script(tree[path]) for tree in trees if path in tree)
        ]
        return [
            [s for path in modules if path in tree and (s := self._source_at("", path, tree[path]))]
            for tree in trees
        ]


def source_at(is_source: Callable[[str], bool], root: str, path: str, blob: str) -> Source | None:
    """Return the file as it is imported from `root`; None if its name does not allow that."""
    parts = splitext(path)[0][len(root) :].strip("/").split("/")
    if parts[-1] == "__init__":
        parts.pop()
    if not parts or not all(part.isidentifier() for part in parts):
        return None
    shipped = (
        _PROGRAM_FOLDERS.isdisjoint([*root.split("/"), parts[0]])
        and _NEVER_API.isdisjoint(dirname(path).split("/"))
        and is_source(path)
    )
    return Source(".".join(parts), root, path, blob, shipped)


def _packaged(
    blobs: Blobs, locate: Callable[[str, str, str], Source | None], tree: frozenset[str],
    manifests: frozenset[_Manifest],
) -> tuple[_Locate, set[str]]:  # fmt: skip
    """Return what finds the files in a package, under `src` or declared by the project.

    `tree` has the `__init__` and packaging files of both versions, so a file that stays keeps its
    name. The set gains each packaging file that is needed and missing from the clone.
    """
    lacking: set[str] = set()
    above_packages = {dirname(dirname(path)) for path in tree if path.endswith("/__init__.py")}

    def is_project(folder: str) -> bool:
        return not folder or any(join(folder, name) in tree for name in _PACKAGING)

    @cache
    def root_of(folder: str) -> str | None:
        """Return the folder above the outermost package that `folder` is or lies in."""
        parent, name = split(folder)
        if not folder:
            return None
        if name == "src" and is_project(parent):
            return folder
        if (root := root_of(parent)) is not None and not is_project(folder):
            return root
        is_package = any(f"{folder}/__init__{suffix}" in tree for suffix in SUFFIXES)
        if is_package and root is not None:
            return root
        if not is_package and folder not in above_packages:
            is_package = name in declared(parent)  # a namespace package
        holds_project = f"{folder}/pyproject.toml" in tree
        return parent if is_package and name.isidentifier() and not holds_project else None

    @cache
    def declared(folder: str) -> set[str]:
        """Return the names that the packaging files in `folder` give the project or its modules."""
        text = ""
        for path in tree & {join(folder, name) for name in _PACKAGING}:
            contents = [blobs(blob) for own, blob in manifests if own == path]
            if set(contents) == {None}:
                lacking.add(path)
            text += b"\n".join(filter(None, contents)).decode(errors="replace") + "\n"
        return set(re.findall(r"\w+", " ".join(_DECLARATION.findall(text)).replace("-", "_")))

    @cache
    def source(path: str, blob: str) -> Source | None:
        root = root_of(folder := path.rpartition("/")[0])
        found = locate(folder if root is None else root, path, blob)
        return found if found and (root is not None or found.name in declared(folder)) else None

    return source, lacking
