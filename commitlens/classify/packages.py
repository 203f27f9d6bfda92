"""The packages that a tree holds, found by their manifests."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import webencodings

from commitlens.config import CONTAINERS

#: Gives the content of a tree's file by its path; None if it is absent or cannot be read.
Read = Callable[[str], bytes | None]
#: A package's name, empty if only running code would tell it, and whether it may be published.
_Declared = tuple[str, bool]

MAX_MANIFEST = 1 << 20

_SAMPLES = {
    "test", "tests", "testing", "__tests__", "testdata", "test-data", "test_data", "e2e", "fuzz",
    "fixture", "fixtures", "__fixtures__", "bench", "benches", "benchmark", "benchmarks",
    "example", "examples", "sample", "samples", "demo", "demos", "playground", "templates",
}  # fmt: skip
_VENDORED = {"node_modules", "vendor", "_vendor", "third_party", "third-party", "3rdparty"}


class Package(NamedTuple):
    name: str
    #: Without a trailing slash; empty for the root.
    folder: str


def find_packages(paths: Iterable[str], read: Read) -> list[Package]:
    """Return the packages among a tree's paths, one to a folder, sorted by folder.

    Fixtures, tests, examples and vendored code are left out, and so is a manifest that does not
    parse. A package whose manifest does not spell out a name is named after its folder.
    """
    folders: dict[str, set[str]] = {}
    for path in paths:
        folder, _, file = path.rpartition("/")
        if file in MANIFESTS:
            folders.setdefault(folder, set()).add(file)
    found = ((package_name(folder, folders[folder], read), folder) for folder in sorted(folders))
    return [
        Package(name or folder.rpartition("/")[2], folder)
        for name, folder in found
        if name is not None
    ]


def package_name(folder: str, files: Iterable[str], read: Read) -> str | None:
    """Return the name that the manifests among `files` of `folder` declare.

    Returns None if it is no package.
    """
    parts = folder.lower().split("/")
    # packages/testing is a package for tests to use, and not a folder of tests.
    member = len(parts) == 2 and parts[0] in CONTAINERS
    if not _VENDORED.isdisjoint(parts) or not (member or _SAMPLES.isdisjoint(parts)):
        return None
    for file in (file for file in MANIFESTS if file in files):
        content = read(f"{folder}/{file}" if folder else file)
        if content is None or len(content) > MAX_MANIFEST:
            continue
        try:
            declared = MANIFESTS[file](webencodings.decode(content, "utf-8")[0])
        except (ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        if declared and isinstance(declared[0], str):
            name, published = declared
            # Of the folders named like `stress-test`, only the published ones are packages.
            return name if published or _SAMPLES.isdisjoint(re.split("[-_]", parts[-1])) else None
    return None


def _cargo(text: str) -> _Declared | None:
    import tomllib

    package = tomllib.loads(text).get("package")
    return package and (package["name"], package.get("publish") not in (False, []))


def _pyproject(text: str) -> _Declared | None:
    import tomllib

    data = tomllib.loads(text)
    name = data.get("project", {}).get("name") or data.get("tool", {}).get("poetry", {}).get("name")
    return (name, True) if name else None


def _setup_cfg(text: str) -> _Declared | None:
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
        return parser.get("metadata", "name"), True
    except configparser.Error:
        return None


def _npm(text: str) -> _Declared | None:
    import json

    data = json.loads(text)
    return (data["name"], not data.get("private")) if data.get("name") else None


def _go(text: str) -> _Declared | None:
    match = re.search(r'(?m)^module[ \t]+"?([^\s"]+)', text)
    return (re.sub(r"/v\d+$", "", match[1]), True) if match else None


def _maven(text: str) -> _Declared | None:
    from xml.etree import ElementTree

    name = ElementTree.fromstring(text).findtext("{*}artifactId", "").strip()
    return ("" if "${" in name else name, True) if name else None


#: Where a folder has several, the first that declares a package names it.
MANIFESTS: dict[str, Callable[[str], _Declared | None]] = {
    "Cargo.toml": _cargo,
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "go.mod": _go,
    "pom.xml": _maven,
    "package.json": _npm,
    "setup.py": lambda text: ("", True),
}
