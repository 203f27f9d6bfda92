"""The table of dependency files: which path has which format, and what reads it.

Readers are named, not imported, so that testing a path loads none of them.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.versions import (
    Order,
    python_name,
    python_order,
    semver_order,
    tag_order,
)


class Ecosystem(NamedTuple):
    name: str
    #: The file that declares a package, if the project can have packages of its own.
    manifest: str = ""
    order: Order = tag_order
    #: Gives the form in which two names of one package are equal.
    key: Callable[[str], str] = str
    #: Whether a bare `1.2` in a manifest means that version alone.
    bare_is_exact: bool = False


class Format(NamedTuple):
    ecosystem: Ecosystem
    #: The function that reads it, as `module.function` in this package.
    reader: str
    lock: bool = False
    #: Whether it can pin a git commit or tag.
    pins: bool = True
    #: The function that reads the lines of a patch without the rest of the file, if one can.
    line_reader: str | None = None
    #: For files that mostly do other things: a pattern without which text names no dependency.
    clue: str | None = None


_PYTHON = Ecosystem("python", "pyproject.toml", python_order, python_name, bare_is_exact=True)
_NPM = Ecosystem("npm", "package.json", semver_order)
_CARGO = Ecosystem("cargo", "Cargo.toml", semver_order)
# From version 2 on, a module's path ends in its major version.
_GO = Ecosystem("go", "go.mod", semver_order, lambda path: re.sub(r"[/.]v\d+$", "", path))
_NIX = Ecosystem("nix", order=lambda commit: None)
_JVM = Ecosystem("jvm", "pom.xml")

REQUIREMENTS = Format(
    _PYTHON, "manifests.read_requirements", line_reader="manifests.read_requirements"
)
_WORKFLOW = Format(
    Ecosystem("action", key=str.lower),
    "workflows.read_workflow",
    line_reader="workflows.read_workflow_lines",
    clue="uses",
)
_PRE_COMMIT = Format(Ecosystem("pre-commit"), "workflows.read_pre_commit", clue=r"repo|rev|sha")
_CMAKE = Format(
    Ecosystem("cmake", key=str.lower),
    "cmake.read_cmake",
    clue=r"(?i)FetchContent_|ExternalProject_Add|CPM\w{3,7}Package|GIT_TAG|/archive/",
)
_BAZEL = Format(
    Ecosystem("bazel"),
    "bazel.read_bazel",
    clue=r"git_repository|_override|http_archive|bazel_dep|\b(?:commit|tag) ?=|/archive/",
)
_DOCKERFILE = Format(
    Ecosystem("image"),
    "dockerfile.read_dockerfile",
    pins=False,
    line_reader="dockerfile.read_dockerfile",
    clue=r"(?i)\b(?:from|arg)\b",
)
_GRADLE = Format(_JVM, "gradle.read_build_script", pins=False)

#: Formats by a file's whole name.
FORMATS = {
    "pyproject.toml": Format(_PYTHON, "manifests.read_pyproject"),
    "uv.lock": Format(_PYTHON, "lock_files.read_uv_lock", lock=True),
    "poetry.lock": Format(_PYTHON, "lock_files.read_poetry_lock", lock=True),
    "package.json": Format(_NPM, "manifests.read_package_json"),
    "package-lock.json": Format(_NPM, "lock_files.read_package_lock", lock=True),
    "npm-shrinkwrap.json": Format(_NPM, "lock_files.read_package_lock", lock=True),
    "pnpm-lock.yaml": Format(_NPM, "lock_files.read_pnpm_lock", lock=True),
    "yarn.lock": Format(_NPM, "yarn.read_yarn_lock", lock=True),
    "Cargo.toml": Format(_CARGO, "manifests.read_cargo_toml"),
    "Cargo.lock": Format(_CARGO, "lock_files.read_cargo_lock", lock=True),
    "go.mod": Format(_GO, "manifests.read_go_mod", line_reader="manifests.read_go_mod"),
    "flake.lock": Format(_NIX, "lock_files.read_flake_lock", lock=True),
    "pom.xml": Format(_JVM, "maven.read_pom", pins=False),
    "gradle.properties": Format(
        _JVM, "gradle.read_properties", pins=False, line_reader="gradle.read_properties"
    ),
    "action.yml": _WORKFLOW,
    "action.yaml": _WORKFLOW,
    ".pre-commit-config.yaml": _PRE_COMMIT,
    ".pre-commit-config.yml": _PRE_COMMIT,
    "CMakeLists.txt": _CMAKE,
    "CMakeLists.txt.in": _CMAKE,
    "WORKSPACE": _BAZEL,
    "WORKSPACE.bazel": _BAZEL,
    "WORKSPACE.bzlmod": _BAZEL,
    "MODULE.bazel": _BAZEL,
    "Dockerfile": _DOCKERFILE,
    "Containerfile": _DOCKERFILE,
}
_BY_ENDING = {
    ".cmake": _CMAKE,
    ".cmake.in": _CMAKE,
    ".bzl": _BAZEL,
    ".MODULE.bazel": _BAZEL,
    ".gradle": _GRADLE,
    ".gradle.kts": _GRADLE,
    ".versions.toml": Format(_JVM, "gradle.read_catalog", pins=False),
    ".dockerfile": _DOCKERFILE,
    ".Dockerfile": _DOCKERFILE,
}
_ENDINGS = tuple(_BY_ENDING)
_ABOUT_A_DOCKERFILE = (".dockerignore", ".md", ".rst", ".j2", ".py", ".go", ".js", ".ts", ".sh")

_UNSUPPORTED = {
    "Gemfile", "gems.rb", "Podfile", "Cartfile", "Cartfile.resolved", "Package.swift",
    "Package.resolved", "composer.json", "mix.exs", "rebar.config", "setup.py", "Pipfile",
    "environment.yml", "environment.yaml", "pixi.toml", "pylock.toml", "pubspec.yaml", "build.sbt",
    "ivy.xml", "project.clj", "deps.edn", "stack.yaml", "conanfile.txt", "conanfile.py",
    "vcpkg.json", "packages.config", "packages.lock.json", "Directory.Packages.props",
    "paket.dependencies", "deno.json", "deno.jsonc", "bower.json", "Gopkg.toml", "glide.yaml",
    "build.zig.zon", "cpanfile", "shard.yml", ".terraform.lock.hcl",
}  # fmt: skip
_UNSUPPORTED_ENDINGS = (
    ".lock", ".lockb", ".lockfile", ".csproj", ".fsproj", ".vbproj", ".gemspec", ".podspec",
    ".nuspec", ".cabal", ".opam", ".rockspec",
)  # fmt: skip
# A file directly in `vendor` is the project's own, such as the CMakeLists.txt that fills it.
_FOREIGN = lazy_regex(r"(?:^|/)(?:node_modules|fixtures|__fixtures__|testdata|vendor/[^/]++)/")


def format_of(path: str) -> Format | None:
    """Return the format of the file at `path`, or None if no reader takes it."""
    folder, _, name = path.rpartition("/")
    if name in FORMATS:
        return FORMATS[name]
    if name.endswith(_ENDINGS):
        return next(format for ending, format in _BY_ENDING.items() if name.endswith(ending))
    if folder == ".github/workflows" and name.endswith((".yml", ".yaml")):
        return _WORKFLOW
    if name.startswith(("Dockerfile.", "Dockerfile-", "Dockerfile_", "Containerfile.")):
        return None if name.endswith(_ABOUT_A_DOCKERFILE) else _DOCKERFILE
    if name.endswith((".txt", ".in")):
        words = re.split(r"[-_.]", name.lower())
        in_folder = f"/{folder}".endswith("/requirements") and words[0] not in ("readme", "license")
        if in_folder or "requirements" in words or words[0] == "constraints":
            return REQUIREMENTS
    return None


def is_unsupported(path: str) -> bool:
    """Whether `path` is plainly a manifest or lock file, and no reader takes it."""
    name = path.rpartition("/")[2]
    return (name in _UNSUPPORTED or name.endswith(_UNSUPPORTED_ENDINGS)) and not format_of(path)


def is_foreign(path: str) -> bool:
    """Whether `path` belongs to a copy of another project, or to a test's input."""
    return bool(_FOREIGN.search(path))
