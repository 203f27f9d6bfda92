"""How the files of a TypeScript package lead to each other, from what package.json names."""

import json
import re
from collections.abc import Iterator
from fnmatch import filter as matching
from functools import partial
from posixpath import dirname, join, normpath

from commitlens.regex import lazy_regex
from commitlens.semantics.exported.reach import ALL, Link, Modules, Read
from commitlens.semantics.trees import Tree

DETACHED_MEMBERS = False
_FIELDS = ("exports", "main", "module", "types", "typings", "source", "browser")
_EXTENSION = lazy_regex(r"(?:\.d)?\.[cm]?[jt]sx?$")
_COMMENT = lazy_regex(r"(?m)^\s*+(?:/\*(?s:.*?)\*/|//.*+)|\s//.*+")
_STATEMENT = lazy_regex(
    r"\b(import|export)\s++(?:type\s++)?(\w++)?[\s,]*+(?:(\*)\s*+(?:as (\w++))?|\{([^}]*+)\})?"
    r"\s*+(?:from\s*+[\"']([^\"'\n]++))?"
)
_DEFAULT = lazy_regex(r"\bexport (?:default|=) (\w++)")
_VALUE = lazy_regex(r"\bexport (?:const|type) (\w++)[^=\n]*+= *+(\{[^}]*+|.*+)")


def folder_of(path: str, tree: Tree) -> str | None:
    """Return the nearest folder above `path` that has a package.json."""
    while path:
        if join(path := dirname(path), "package.json") in tree:
            return path
    return None


def modules(package: str, tree: Tree, read: Read) -> Modules | None:
    """Return the modules of the package in a folder; None if its entry points are unknown."""
    try:
        manifest = dict(json.loads(read(join(package, "package.json")) or ""))
    except (ValueError, TypeError, RecursionError):
        return None
    paths = [path for path in tree if path.startswith(join(package, ""))]
    files: dict[str, list[str]] = {}
    for path in filter(_EXTENSION.search, paths):
        stem = _EXTENSION.sub("", path)
        for name in {stem, stem.removesuffix("/index")}:
            files.setdefault(name, []).append(path)
    strings = re.findall(r'"([^"]*)"(:?)', json.dumps([manifest.get(key) for key in _FIELDS]))
    named = [string for string, is_key in strings if not is_key]
    entries = [path for name in named for path in _sources(package, files, name)]
    if not named and manifest.get("private"):
        return Modules([], lambda *_: ())  # an application
    if not (entries := entries or _sources(package, files, "index")):
        return None
    return Modules(entries, partial(_links, package, files))


def _sources(package: str, files: dict[str, list[str]], built: str) -> list[str]:
    """Return the source of a file such as `dist/esm/tide.js`, by the longest end that fits."""
    parts = normpath(_EXTENSION.sub("", built)).split("/")
    for start in range(len(parts)):
        stems = [join(package, folder, *parts[start:]) for folder in ("src", "lib", "source", "")]
        if "*" in built:
            stems = [name for stem in stems for name in matching(files, stem)]
        if found := [path for stem in stems for path in files.get(stem, ())]:
            return found
    return []


def _links(package: str, files: dict[str, list[str]], path: str, text: str) -> Iterator[Link]:
    def targets(specifier: str) -> list[str]:
        if not specifier.startswith("."):  # another package, or an alias from tsconfig.json
            return _sources(package, files, specifier) if "/" in specifier else []
        stem = normpath(join(dirname(path), _EXTENSION.sub("", specifier)))
        return files.get("index" if stem == "." else stem, [])

    text = _COMMENT.sub("", text)
    imported: dict[str, tuple[list[str], str]] = {}
    #: Each exported name, with a name in this file that it stands for or holds.
    exported = [("default", name) for name in _DEFAULT.findall(text)]
    for name, value in _VALUE.findall(text):
        if "=>" not in value:
            exported += [(name, word) for word in re.findall(r"\w+", value)]
    for verb, default, star, namespace, listed, specifier in _STATEMENT.findall(text):
        lists = (each.split() for each in re.sub(r"\btype\s+(?=\w)", "", listed).split(","))
        names = [(words[-1], words[0]) for words in lists if words]
        names += [(namespace or ALL, ALL)] if star else []
        if verb == "import":
            names += [(default, "default")] if default else []
            imported |= {name: (targets(specifier), original) for name, original in names}
        elif specifier:
            yield from (Link(name, targets(specifier), original) for name, original in names)
        else:
            exported += names
    for name, local in exported:
        yield Link(name, *imported.get(local, ([path], local)))
