"""Changes to what Go, Rust, Java and TypeScript files export."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, FileChange
from commitlens.semantics.exported import crates, entry_points, go, java, rust, typescript
from commitlens.semantics.exported.compare import Names, compare
from commitlens.semantics.exported.reach import Packaging, Reach
from commitlens.semantics.exported.records import Export
from commitlens.semantics.grammars import GRAMMARS, parse, read_sides
from commitlens.semantics.trees import Trees

if TYPE_CHECKING:
    from tree_sitter import Node


class _Language(NamedTuple):
    #: The package that a path is in, within which a definition may move; None if it is private.
    package: Callable[[str], str | None]
    read: Callable[[Node, bytes], Iterator[Export]]
    #: Set where an export is API only if an entry point of its package leads to it.
    packaging: Packaging | None = None


_LANGUAGES = {
    "Go": _Language(go.package, go.read),
    "Rust": _Language(rust.package, rust.read, crates),
    "Java": _Language(java.package, java.read),
    "TypeScript": _Language(typescript.package, typescript.read, entry_points),
    "TSX": _Language(typescript.package, typescript.read, entry_points),
}

#: The exports in a file, by its language and content; None if they cannot be told.
Parsed = dict[tuple[str, bytes], list[Export] | None]

#: Each overload is tried against each other, so a file with more of one name is left out.
MAX_OVERLOADS = 200


def export_changes(
    files: Iterable[FileChange],
    blobs: Blobs,
    warn: Callable[[str], None],
    trees: Callable[[], Trees | None] | None = None,
    parsed: Parsed | None = None,
) -> list[ApiChange]:
    """Return the exported definitions that were removed, changed or added, the breaks first.

    A file that cannot be read or parsed is left out, and named to `warn`. With `trees`, exports
    that users cannot import are left out too. `parsed` keeps files from one call to the next.
    """
    parsed = {} if parsed is None else parsed
    packages: dict[tuple[_Language, str], tuple[Names, Names]] = defaultdict(lambda: ({}, {}))
    unread = []
    unread_words: dict[object, set[str]] = defaultdict(set)
    for file in files:
        language = _LANGUAGES.get(file.language or "")
        if not language or file.role != "source":
            continue
        paths = (file.old_path or file.path, file.path)
        if all(language.package(path) is None for path in paths):
            continue
        if (sides := _read(file, blobs, parsed)) is None:
            unread.append(file.path)
            unread_words[language, language.package(file.path)].update(
                re.findall(r"\w+", file.patch)
            )
            continue
        for side in (1,) if file.status == "copied" else (0, 1):
            if (package := language.package(paths[side])) is not None:
                for export in sides[side]:
                    placed = replace(export, path=paths[side])
                    packages[language, package][side].setdefault(export.name, []).append(placed)
    if unread:
        more = f" and {len(unread) - 3} more" if len(unread) > 3 else ""
        warn(
            f"the public API of {', '.join(unread[:3])}{more} is unknown: the content is not at "
            "hand, is too large or does not parse"
        )

    @cache
    def reaches() -> list[Reach]:
        return [Reach(tree, blobs) for tree in (trees and trees()) or ()]

    changes: list[ApiChange] = []
    for key, (old, new) in packages.items():
        found = list(compare(old, new, unread_words[key]))
        if found and (packaging := key[0].packaging):
            for names, reach in zip((old, new), reaches(), strict=False):
                for export in (export for exports in names.values() for export in exports):
                    export.hidden = export.hidden or not reach.offers(packaging, export)
            found = list(compare(old, new, unread_words[key]))
        changes += found
    unique = {(change.path, change.name, change.message): change for change in changes}
    return sorted(unique.values(), key=lambda change: (not change.breaking, change.path))


def related(files: Iterable[FileChange], chosen: Iterable[FileChange]) -> list[FileChange]:
    """Return the files that a definition of the `chosen` ones may have moved to or from."""

    def packages(file: FileChange) -> set[object]:
        language = _LANGUAGES.get(file.language or "")
        paths = (file.path, file.old_path or file.path)
        return {(language, language.package(path)) for path in paths} if language else set()

    wanted = set().union(*map(packages, chosen))
    return [file for file in files if packages(file) & wanted]


def _read(file: FileChange, blobs: Blobs, parsed: Parsed) -> list[list[Export]] | None:
    """Return the file's exports before and after; None unless both are known."""
    found = []
    for side in read_sides(file, blobs) or ():
        if (key := (file.language or "", side)) not in parsed:
            parsed[key] = _exports(*key)
        if (exports := parsed[key]) is None:
            return None
        found.append(exports)
    return found or None


def _exports(language: str, source: bytes) -> list[Export] | None:
    if _is_broken(root := parse(source, GRAMMARS[language])):
        return None
    found = list(_LANGUAGES[language].read(root, source))
    counts = Counter(export.name for export in found)
    return found if max(counts.values(), default=0) <= MAX_OVERLOADS else None


def _is_broken(root: Node) -> bool:
    """Whether there is a parse error outside the bodies of functions."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            return True
        has_parameters = node.child_by_field_name("parameters")
        body = node.child_by_field_name("body") if has_parameters else None
        stack += [child for child in node.children if child.has_error and child != body]
    return False
