"""The manifests and lock files that can be read: one entry for each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from commitlens.semantics import lock_files, manifests
from commitlens.semantics.listing import (
    FindManifest,
    Listing,
    Order,
    python_name,
    python_order,
    semver_order,
)


@dataclass(slots=True, frozen=True)
class Ecosystem:
    #: The file that declares a package.
    manifest: str
    order: Order = semver_order
    #: Gives the form in which two names of one package are equal.
    key: Callable[[str], str] = str
    #: Whether a bare `1.2` in a manifest means that version alone.
    bare_is_exact: bool = False


@dataclass(slots=True, frozen=True)
class Format:
    ecosystem: Ecosystem
    read: Callable[[str, FindManifest], Listing]
    lock: bool = False
    #: Whether the lines of a patch can be read without the rest of the file.
    by_line: bool = False


_PYTHON = Ecosystem("pyproject.toml", python_order, python_name, bare_is_exact=True)
_NPM = Ecosystem("package.json")
_CARGO = Ecosystem("Cargo.toml")
# From version 2 on, a module's path ends in its major version.
_GO = Ecosystem("go.mod", key=lambda path: re.sub(r"[/.]v\d+$", "", path))
_NIX = Ecosystem("flake.nix", order=lambda commit: None)

REQUIREMENTS = Format(_PYTHON, manifests.read_requirements, by_line=True)
FORMATS = {
    "pyproject.toml": Format(_PYTHON, manifests.read_pyproject),
    "uv.lock": Format(_PYTHON, lock_files.read_uv_lock, lock=True),
    "poetry.lock": Format(_PYTHON, lock_files.read_poetry_lock, lock=True),
    "package.json": Format(_NPM, manifests.read_package_json),
    "package-lock.json": Format(_NPM, lock_files.read_package_lock, lock=True),
    "npm-shrinkwrap.json": Format(_NPM, lock_files.read_package_lock, lock=True),
    "pnpm-lock.yaml": Format(_NPM, lock_files.read_pnpm_lock, lock=True),
    "Cargo.toml": Format(_CARGO, manifests.read_cargo_toml),
    "Cargo.lock": Format(_CARGO, lock_files.read_cargo_lock, lock=True),
    "go.mod": Format(_GO, manifests.read_go_mod, by_line=True),
    "flake.lock": Format(_NIX, lock_files.read_flake_lock, lock=True),
}


def format_of(path: str) -> Format | None:
    *folders, name = path.split("/")
    if name.endswith((".txt", ".in")):
        words = re.split(r"[-_.]", name.lower())
        in_folder = folders[-1:] == ["requirements"] and words[0] not in ("readme", "license")
        if in_folder or "requirements" in words or words[0] == "constraints":
            return REQUIREMENTS
    return FORMATS.get(name)
