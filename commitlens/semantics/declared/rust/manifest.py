"""What Cargo.toml declares: the library, its features and the oldest Rust that builds it."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from commitlens.semantics.declared.declarations import MINIMUM, Declaration
from commitlens.semantics.declared.syntax import unread

#: Private declarations that tell how to find a crate's code. `rest` has the value.
SETTING, SIBLING, ENABLES = "setting", "sibling", "enables"
UNSTABLE = r"(?:unstable|nightly)(?![a-z])|.*[-_]unstable"


def read_manifest(text: str, path: str) -> list[Declaration]:
    try:
        manifest = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return [unread(text.encode(), path, 1)]
    package, library = _table(manifest, "package"), _table(manifest, "lib")
    settings = {
        "package": package.get("name", ""),
        "name": library.get("name", str(package.get("name", "")).replace("-", "_")),
        "root": library.get("path", "src/lib.rs"),
        "edition": package.get("edition", "2015"),
        "unpublished": "yes" * (package.get("publish") in (False, [])),
    }
    found = [
        Declaration(name, SETTING, path, is_public=False, rest=str(value))
        for name, value in settings.items()
    ]
    optional = []
    for target in (manifest, *_table(manifest, "target").values()):
        for name in _table(target, "dependencies"):
            dependency = _table(target["dependencies"], name)
            optional += [name] * bool(dependency.get("optional"))
            if "path" in dependency or "workspace" in dependency:
                own = Declaration(name.replace("-", "_"), SIBLING, path, is_public=False)
                own.rest = str(dependency.get("package", name))
                found.append(own)
    for section in (package, _table(_table(manifest, "workspace"), "package")):
        if isinstance(version := section.get("rust-version"), str):
            line = _line(text, "rust-version")
            version = re.sub(r"^(\d+\.\d+)\.0$", r"\1", version)
            found.append(Declaration("rust-version", MINIMUM, path, line, type=version))
            break
    return [*found, *_features(_table(manifest, "features"), optional, text, path)]


def _features(
    table: dict[str, Any], optional: list[str], text: str, path: str
) -> Iterator[Declaration]:
    """Yield each feature, with a promise for each other feature that it turns on."""
    lists = {name: list(map(str, own)) for name, own in table.items() if isinstance(own, list)}
    explicit = {entry for entries in lists.values() for entry in entries}
    implicit = {name: list[str]() for name in optional if f"dep:{name}" not in explicit}
    used = {entry.partition("/")[0] for name in lists.keys() - {"default"} for entry in lists[name]}
    known = {"default": list[str]()} | implicit | lists
    for name in known:
        enabled, waiting = {name}, [name]
        while waiting:
            # `dependency/feature` also turns on the feature of an optional dependency.
            entries = (entry.partition("/") for entry in known[waiting.pop()])
            further = {
                a for a, _, b in entries if a in known and (a in optional or not b)
            } - enabled
            enabled |= further
            waiting += further
        yield Declaration(name, ENABLES, path, is_public=False, rest=" ".join(sorted(enabled)))
        line = _line(text, name, text.find("[features]") if name in lists else 0)
        own = Declaration(name, "feature", path, line, is_public=not name.startswith("_"))
        others = enabled.intersection(lists) - {name}
        own.promises = frozenset(f"turning on `{each}`" for each in others if each[:1] != "_")
        if name in used and name not in lists:
            own.doubt = "it only stands for a dependency of another feature"
        elif re.match(UNSTABLE, name):
            own.doubt = "it is marked as unstable"
        yield own


def _table(owner: object, key: str) -> dict[str, Any]:
    found = owner.get(key) if isinstance(owner, dict) else None
    return found if isinstance(found, dict) else {}


def _line(text: str, key: str, start: int = 0) -> int:
    """Return the first line from `start` on that sets `key`; 0 if none does."""
    pattern = re.compile(rf'(?m)^(?:\[[\w.]*\.)?"?{re.escape(key)}"? *[=.\]]')
    match = pattern.search(text, max(start, 0))
    return text.count("\n", 0, match.start()) + 1 if match else 0
