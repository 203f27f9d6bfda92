"""How the modules of a Rust crate lead to each other, by `pub mod` and `pub use`.

These are found in the text, since they often stand inside macro calls that no grammar reads.
"""

import re
from collections.abc import Iterator
from functools import partial
from posixpath import dirname, join, normpath

from commitlens.regex import lazy_regex
from commitlens.semantics.exported.reach import ALL, Link, Modules, Read
from commitlens.semantics.trees import Tree

DETACHED_MEMBERS = True
_COMMENT = lazy_regex(r"(?m)^\s*+/\*(?s:.*?)\*/|//.*+")
_ITEM = lazy_regex(
    r"(#\[doc\(hidden\)\]\s*+(?:#\[.{0,200}\]\s*+){0,9})?"
    r"\bpub\s++(?:mod (?:r#)?(\w++)\s*+;|use\b([^;]*+);|type (\w++)([^;]*+);)"
)
_LIBRARY = lazy_regex(r"(?m)^\[lib\](?:\n(?!\[).*+)*?\npath *= *[\"'](.+?)[\"']")


def folder_of(path: str, tree: Tree) -> str | None:
    """Return the folder of the crate that `path` is in."""
    return f"/{path}".rpartition("/src/")[0].lstrip("/")


def modules(crate: str, tree: Tree, read: Read) -> Modules | None:
    """Return the modules of the crate in the folder `crate`; None if its root is unknown."""
    source = join(crate, "src")
    named = _LIBRARY.search((read(join(crate, "Cargo.toml")) or "").replace("\r", ""))
    root = normpath(join(crate, named[1])) if named else f"{source}/lib.rs"
    files = [path for path in tree if path.startswith(f"{source}/") and path.endswith(".rs")]
    if root not in files and (named or f"{source}/main.rs" not in files):
        return None
    by_module = {re.sub(r"(/mod)?\.rs$", "", path): path for path in files}
    by_module[dirname(root)] = root
    return Modules([root] if root in files else [], partial(_links, root, by_module))


def _links(root: str, files: dict[str, str], path: str, text: str) -> Iterator[Link]:
    """Yield a module's links to others.

    `files` has the path of each module, by the folder that its submodules would be in.
    """
    here = dirname(root) if path == root else re.sub(r"(/mod)?\.rs$", "", path)
    text = _COMMENT.sub("", text)

    def locate(segments: list[str]) -> tuple[str, bool]:
        """Return the module that `segments` lead to, or the last one that they pass."""
        module = here
        for segment in segments:
            steps = {"crate": dirname(root), "super": dirname(module), "self": module}
            if (step := steps.get(segment, f"{module}/{segment}")) not in files:
                return module, False
            module = step
        return module, True

    def targets(segments: list[str]) -> list[str]:
        module, exact = locate(segments)
        if not exact and not locate(segments[:1])[1]:
            if f"{dirname(root)}/{segments[0]}" in files:  # as the 2015 edition writes it
                return targets(["crate", *segments])
            if not re.search(rf"\b(?:mod|as|use[^;]{{0,500}}?)\s*\b{segments[0]}\s*[;,{{}}]", text):
                return []  # another crate
            module = here if re.search(rf"\b(?:mod|as) {segments[0]}\b", text) else dirname(root)
        if exact:
            return [files[module]]
        return [file for name, file in files.items() if f"{name}/".startswith(f"{module}/")]

    for hidden, module, used, alias, aliased in _ITEM.findall(text):
        if hidden:
            continue
        if module:
            yield Link(module, targets([module]), ALL)
        for type in re.findall(r"\b[A-Z]\w+", aliased):
            yield Link(alias, list(files.values()), type)
        for segments, name in _imports(used):
            if name == ALL:
                yield Link(name, targets(segments), ALL)
            else:
                *owner, last = segments
                yield Link(name, targets(owner) if owner else list(files.values()), last)


def _imports(tree: str) -> Iterator[tuple[list[str], str]]:
    """Yield the path and the name of each import in `a::{b as c, d::*}`."""
    prefixes: list[list[str]] = [[]]
    words: list[str] = []
    for token in re.findall(r"\w+|[{},*]", tree.replace("r#", "") + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + words)
        elif token not in ",}":
            words.append(token)
            continue
        elif words:
            path = prefixes[-1] + (words[:-2] if "as" in words else words)
            path = path[:-1] if path[-1:] in ([ALL], ["self"]) else path
            if path:
                yield path, path[-1] if words[-1] == "self" else words[-1]
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        words = []
