"""Who owns a file, by the tree's CODEOWNERS or its MAINTAINERS."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from typing import Generic, NamedTuple, TypeVar

import webencodings

from commitlens.classify.packages import Read
from commitlens.regex import lazy_regex

T = TypeVar("T")

#: In the order in which they are looked for. Only the first that exists counts.
LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
#: GitHub does not load a larger file.
MAX_BYTES = 3_000_000

_HEADING = lazy_regex(r"\^?\[([^\]]++)\](?:\[\d++\])?(?=\s|$)")
_WORD = lazy_regex(r"(?:\\.|\S)++")

_TAGGED = lazy_regex(r"([A-Z]):\s++(\S++)")


class Pattern(NamedTuple):
    """A glob for each part of a path, from the root. A part `**` is any number of folders."""

    parts: tuple[str, ...]
    #: Whether it matches a file of that name, and whether the files below a folder of that name.
    file: bool
    folder: bool

    def matches(self, names: list[str]) -> bool:
        # How many names the parts so far can stand for. Keeping every count avoids backtracking.
        counts = {0}
        for part in self.parts:
            if part == "**":
                counts = set(range(min(counts), len(names) + 1))
            else:
                counts = {n + 1 for n in counts if n < len(names) and _fits(names[n], part)}
            if not counts:
                return False
        return (self.file and len(names) in counts) or (self.folder and min(counts) < len(names))


def is_literal(part: str) -> bool:
    return "*" not in part and "?" not in part and "[" not in part


def _fits(name: str, part: str) -> bool:
    return name == part or (not is_literal(part) and fnmatchcase(name, part))


class Patterns(Generic[T]):
    """Patterns with a value each, indexed by literal prefix so that a path tries few."""

    def __init__(self) -> None:
        self._by_prefix: dict[tuple[str, ...], list[tuple[Pattern, T]]] = {}

    def add(self, pattern: Pattern, value: T) -> None:
        prefix = tuple(takewhile(is_literal, pattern.parts))
        self._by_prefix.setdefault(prefix, []).append((pattern, value))

    def matching(self, path: str) -> Iterator[T]:
        if not self._by_prefix:
            return
        names = path.split("/")
        for depth in range(len(names) + 1):
            for pattern, value in self._by_prefix.get(tuple(names[:depth]), ()):
                if pattern.matches(names):
                    yield value


class _Rule(NamedTuple):
    line: int
    section: int
    owners: list[str]
    excludes: bool


class Owners:
    """Looks up a file's owners in CODEOWNERS.

    GitHub's rules apply, or GitLab's if the file is in .gitlab/ or has section headings.
    """

    def __init__(self, read: Read, warn: Callable[[str], None] = lambda message: None) -> None:
        self._read, self._warn = read, warn

    def of(self, path: str) -> list[str]:
        """Return the owners on the last line that matches `path`, in each section."""
        rules = sorted(self._rules.matching(path))
        excluded = {rule.section for rule in rules if rule.excludes}
        last = {rule.section: rule.owners for rule in rules if rule.section not in excluded}
        return list(dict.fromkeys(owner for section in sorted(last) for owner in last[section]))

    @cached_property
    def _rules(self) -> Patterns[_Rule]:
        for location in LOCATIONS:
            if (content := self._read(location)) is None:
                continue
            if len(content) > MAX_BYTES:
                self._warn(f"{location}: owners not read: it is over {MAX_BYTES // 10**6} MB")
                break
            return _parse(webencodings.decode(content, "utf-8")[0], location)
        return Patterns()


def _parse(text: str, location: str) -> Patterns[_Rule]:
    lines = [line.strip() for line in text.splitlines()]
    gitlab = location.startswith(".gitlab/") or (
        not location.startswith(".github/") and any(map(_HEADING.match, lines))
    )
    rules: Patterns[_Rule] = Patterns()
    sections, section = {"": 0}, 0
    defaults: list[str] = []
    for number, line in enumerate(lines):
        if not line or line.startswith("#"):
            continue
        if gitlab and (heading := _HEADING.match(line)):
            section = sections.setdefault(heading[1].lower(), len(sections))
            defaults = [word for word in line[heading.end() :].split() if "@" in word]
            continue
        glob = _WORD.findall(line)[0]
        words = line[len(glob) :].partition("#")[0].split()
        owners = [word for word in words if "@" in word]
        if not gitlab and (glob.startswith(("!", "\\#")) or "[" in glob or owners != words):
            continue  # GitHub skips a line that it finds invalid
        pattern = _pattern(re.sub(r"\\(.)", r"\1", glob.removeprefix("!")), gitlab)
        rules.add(pattern, _Rule(number, section, owners or defaults, glob.startswith("!")))
    return rules


def _pattern(glob: str, gitlab: bool) -> Pattern:
    parts = [part for part in glob.split("/") if part]
    if parts[-1:] == ["**"]:
        parts.append("*")
    # On GitHub, as in .gitignore, a slash in the middle also ties a pattern to the root.
    if not (glob.startswith("/") or (len(parts) > 1 and not gitlab)):
        parts.insert(0, "**")
    folder_only = glob.endswith("/")
    return Pattern(tuple(parts), file=not folder_only, folder=folder_only or parts[-1] != "*")


class Maintainers:
    """Looks up a file's section in MAINTAINERS.

    A section is a title, then tagged lines: `F:` gives it files, and `X:` takes some away.
    """

    def __init__(self, text: str) -> None:
        self._files: Patterns[tuple[int, int, int, str]] = Patterns()
        self._excluded: Patterns[int] = Patterns()
        title, start = "", 0
        for number, line in enumerate(text.splitlines()):
            if not (tagged := _TAGGED.match(line)):
                if line[:1].strip(" \t-=#"):
                    title, start = line.strip(), number
            # `F: *` and `F: */` take whatever is left, which says nothing about a file.
            elif title and tagged[1] in "FX" and (glob := tagged[2]).strip("*/"):
                parts = tuple(glob.strip("/").split("/"))
                folder = glob.endswith("/") or is_literal(glob)
                pattern = Pattern(parts, not glob.endswith("/"), folder)
                if tagged[1] == "X":
                    self._excluded.add(pattern, start)
                else:
                    self._files.add(pattern, (-len(parts), -len(glob.strip("*")), start, title))

    def section(self, path: str) -> str | None:
        """Return the title of the section with the deepest, then longest, pattern for `path`."""
        excluded = set(self._excluded.matching(path))
        found = [match for match in self._files.matching(path) if match[2] not in excluded]
        return min(found)[3] if found else None
