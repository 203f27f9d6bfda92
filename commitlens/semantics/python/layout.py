"""Find the name by which each Python file is imported, and which files users may import."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from posixpath import dirname, join, split, splitext
from typing import NamedTuple

from commitlens.git.trees import Blobs
from commitlens.regex import lazy_regex
from commitlens.semantics.trees import Tree, Trees

SUFFIXES = (".py", ".pyi")
_PACKAGING = ("pyproject.toml", "setup.py", "setup.cfg")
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


#: `source_at` for one project: takes a root, a path and a blob id.
Locate = Callable[[str, str, str], Source | None]


def find_sources(
    trees: Trees, blobs: Blobs, is_source: Callable[[str], bool], locate: Locate,
    warn: Callable[[str], None],
) -> list[list[Source]]:  # fmt: skip
    """Return the importable files of each tree.

    A project that is mostly Python, but has no package and declares no module, is imported from
    its top folder. Its scripts are then known by their content.
    """
    found = _packaged(trees, blobs, locate, warn)
    if any(source.shipped for side in found for source in side):
        return found
    code = [path for path in {*trees[0], *trees[1]} if is_source(path)]
    python = [path for path in code if path.endswith(".py")]
    if 2 * len(python) < len(code):
        return found
    modules = [
        path
        for path in sorted(python)
        if not any(_SCRIPT.search(blobs(tree[path]) or b"") for tree in trees if path in tree)
    ]
    return [
        [s for path in modules if path in tree and (s := locate("", path, tree[path]))]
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
    trees: Trees, blobs: Blobs, locate: Locate, warn: Callable[[str], None]
) -> list[list[Source]]:
    """Return the files that lie in a package or under `src`, or that the project declares.

    What either tree says of a folder holds for both, so a file that stays keeps its name.
    """
    tree = {*trees[0], *trees[1]}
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
            contents = [blobs(side[path]) for side in trees if path in side]
            if set(contents) == {None}:
                warn(f"could not tell which Python modules {path} ships: the clone lacks it")
            text += b"\n".join(filter(None, contents)).decode(errors="replace") + "\n"
        return set(re.findall(r"\w+", " ".join(_DECLARATION.findall(text)).replace("-", "_")))

    def sources(side: Tree) -> Iterator[Source]:
        for path in side:
            if path.endswith(SUFFIXES) and not (path.endswith(".pyi") and path[:-1] in side):
                root = root_of(folder := path.rpartition("/")[0])
                source = locate(folder if root is None else root, path, side[path])
                if source and (root is not None or source.name in declared(folder)):
                    yield source

    return [list(sources(side)) for side in trees]
