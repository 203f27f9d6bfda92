"""What one side of a manifest or lock file lists."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

from commitlens.semantics.git_pins import GitPin

#: The version of a requirement that names none.
ANY = "*"

_DEVELOPMENT = {
    "dev", "devel", "develop", "development", "test", "tests", "testing", "doc", "docs",
    "documentation", "lint", "linting", "style", "typing", "mypy", "coverage", "ci", "build",
    "release", "bench", "benchmark", "benchmarks", "example", "examples",
}  # fmt: skip


@dataclass(slots=True)
class Entry:
    """One package, at one version or range."""

    name: str
    version: str
    direct: bool | None = True
    development: bool | None = False
    #: The group or workspace member that asks for it. Entries of one scope are paired first.
    scope: str | None = None
    #: When it was committed, for versions that are commit ids.
    time: int | None = None
    #: What else is asked of it: extras, features or another source.
    options: object = None
    #: Where it is, if it pins a git commit or tag.
    pin: GitPin | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.version, str)):
            raise ValueError("a package's name or version is not a string")


@dataclass(slots=True)
class Listing:
    entries: list[Entry] = field(default_factory=list)
    #: The package that a manifest declares.
    name: str | None = None
    #: Packages that are the project's own, or whose version another file gives.
    local: set[str] = field(default_factory=set)
    #: The folders of a workspace's packages, relative to the file. A manifest's may hold `*`.
    members: list[str] = field(default_factory=list)
    #: For each package that a Cargo.toml uses, whether each use is for development.
    uses: dict[str, list[bool]] = field(default_factory=dict)
    #: Whether a tool wrote the exact versions that it chose.
    resolved: bool = False
    #: Lines that should name a package, but could not be read.
    unread: list[str] = field(default_factory=list)
    #: Everything else that a manifest says.
    rest: object = None
    #: The properties that a pom.xml hands down to its modules.
    properties: dict[str, str] = field(default_factory=dict)

    def keeping_rest(self, text: str) -> Self:
        """Set `rest` to the words of `text` without the entries' versions, and return self."""
        versions = {word.strip("()") for entry in self.entries for word in entry.version.split()}
        versions |= {entry.pin.revision for entry in self.entries if entry.pin}
        words = re.findall(r"\w[\w.+-]*+|\S", text)
        self.rest = [word for word in words if word not in versions]
        return self


#: Finds the manifest of a workspace's package by name; for None, the one beside the file.
FindManifest = Callable[[str | None], Listing | None]


def for_development(label: str) -> bool:
    """Whether a word of this extra's or file's name says that only developers need it."""
    return not _DEVELOPMENT.isdisjoint(re.split(r"[-_. /]", label.lower()))


def any_of(flags: Iterable[bool | None]) -> bool | None:
    """Return True if a flag is true, else None if one is unknown, else False."""
    found = set(flags)
    return True if True in found else None if None in found else False


def all_of(flags: Iterable[bool | None]) -> bool | None:
    """Return False if a flag is false, else None if one is unknown or there are none, else True."""
    found = set(flags)
    return False if False in found else True if found == {True} else None
