"""What Cargo.toml declares: the library, its features and the oldest Rust that builds it."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from commitlens.semantics.declared.declarations import MINIMUM, Declaration
from commitlens.semantics.declared.syntax import unread

#: Private declarations that tell how to find a crate's code. `rest` has the value.
SETTING, SIBLING = "setting", "sibling"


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
    for name in {"default": []} | implicit | lists:
        enabled, waiting = {name}, [name]
        while waiting:
            further = set(lists.get(waiting.pop(), ())).intersection(lists) - enabled
            enabled |= further
            waiting += further
        line = _line(text, name, text.find("[features]") if name in lists else 0)
        own = Declaration(name, "feature", path, line, is_public=not name.startswith("_"))
        own.promises = frozenset(
            f"turning on `{other}`" for other in enabled - {name} if not other.startswith("_")
        )
        if name in implicit and name not in lists:
            own.promises = frozenset()
            own.doubt = "it only stands for an optional dependency"
        elif re.match(r"(?:unstable|nightly)(?![a-z])|.*[-_]unstable", name):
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
