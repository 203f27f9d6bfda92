"""Rust exports the `pub` items that a library crate's root leads to, and its Cargo features.

The rules are those of the chapter "SemVer Compatibility" in The Cargo Book.
"""

from commitlens.semantics.declared.declarations import Declaration, Language
from commitlens.semantics.declared.rust.api import Api
from commitlens.semantics.declared.rust.items import read_items
from commitlens.semantics.declared.rust.manifest import read_manifest
from commitlens.semantics.declared.rust.types import judge_types


def read(source: bytes, path: str) -> list[Declaration]:
    if path.endswith("Cargo.toml"):
        return read_manifest(source.decode(errors="replace"), path)
    return read_items(source, path)


LANGUAGE = Language(read, Api, judge_types=judge_types)
