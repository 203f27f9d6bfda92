"""Find the blocks that we wrote in a changelog, and the releases that people wrote around them.

Comments mark each block with its version, its start and a checksum, so that a later run can
replace it if it covers the same commits and nobody has edited it since.
"""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, takewhile

from commitlens.history.releases import read_version, same_version
from commitlens.notes.file.headings import read_title, split_tag
from commitlens.notes.file.read import ChangelogFile, Release, read_changelog
from commitlens.notes.text import UNRELEASED
from commitlens.regex import lazy_regex

BLOCK = lazy_regex(
    r"^(?:<!--|\.\.) commitlens (?P<version>\S+) since (?P<start>\S+) (?P<sum>\w{8})(?: -->)?\n"
    r"(?P<text>(?:(?!(?:<!--|\.\.) commitlens )[^\n]*+\n)*+)"
    r"(?:<!--|\.\.) commitlens end(?: -->)?$\n?",
    re.MULTILINE,
)
_PARAGRAPH = lazy_regex(r"\n(?=\n((?:[^\n]++|\n(?!\n))*+))")


class Index:
    """Look-ups into one state of the file, so that no release has to search all of it."""

    def __init__(self, text: str, written: ChangelogFile, versions: Sequence[str]) -> None:
        self._releases, self._versions = written.releases, versions
        self._padded = f"\n\n{text}\n\n"
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.pending = list(takewhile(lambda release: not release.version, self._releases))
        self.pending += [r for r in self._releases if not (r.version or r.planned)]
        self.blocks: dict[str, list[re.Match[str]]] = {}
        for block in BLOCK.finditer(text):
            self.blocks.setdefault(block["version"], []).append(block)
        self._named: dict[object, list[Release]] = defaultdict(list)
        for release in self._releases:
            for key in _version_keys(release.version or release.planned or ""):
                self._named[key].append(release)
        self._paragraphs: dict[str, list[int]] = defaultdict(list)
        for paragraph in _PARAGRAPH.finditer(self._padded):
            self._paragraphs[paragraph[1]].append(paragraph.start(1))

    def holds(self, text: str) -> bool:
        """Whether `text` is in the file, between blank lines."""
        whole = f"{text}\n\n"
        starts = self._paragraphs.get(whole.partition("\n\n")[0], ())
        return any(self._padded.startswith(whole, start) for start in starts)

    def named(self, tag: str) -> list[Release]:
        """Return the releases that people wrote for `tag`."""
        keys = _version_keys(split_tag(tag)[1]) if self._releases else ()
        found = {r.first_line: r for key in keys for r in self._named.get(key, ())}
        return [release for _, release in sorted(found.items()) if is_release_of(release, tag)]

    def first_from(self, rank: int) -> int | None:
        """Return the offset of the first block or release after the first `rank` versions."""
        offsets, ranks = self._ranks
        at = bisect_left(ranks, rank)
        return offsets[at] if at < len(offsets) else None

    @cached_property
    def _ranks(self) -> tuple[list[int], list[int]]:
        """Return the offset of each block and release, and the highest rank up to there.

        A rank is a place in `versions`: -1 for what is unreleased, past the end for what is absent.
        """
        words: dict[str, int] = {UNRELEASED: -1}
        lines: dict[int, int] = {}
        for rank, version in enumerate([UNRELEASED, *self._versions], -1):
            words.setdefault(as_word(version), rank)
            for release in self.named(version):
                lines.setdefault(release.first_line, rank)
        last = len(self._versions)
        found = [(b.start(), words.get(w, last)) for w, own in self.blocks.items() for b in own]
        for release in self._releases:
            rank = lines.get(release.first_line, last) if release.version else -1
            found.append((self.line_starts[release.first_line - 1], rank))
        found.sort()
        return [at for at, _ in found], list(accumulate((rank for _, rank in found), max))


def read_without_blocks(text: str, name: str) -> ChangelogFile:
    """Return the changelog `text` with the lines of our blocks blank. Lines end only at LF."""
    blanked = BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)
    file = read_changelog(blanked.replace("\r", " "), name)
    ours = next((b for b in BLOCK.finditer(text) if b["version"] != UNRELEASED), None)
    line = text.count("\n", 0, ours.start()) if ours else 0
    return replace(file, releases=[_ending_by(line, release) for release in file.releases])


def _ending_by(line: int, release: Release) -> Release:
    """Return `release` without what follows `line`, if that is one of its lines."""
    if not release.first_line <= line < release.last_line:
        return release
    return replace(
        release,
        last_line=line,
        notes=[note for note in release.notes if note.last_line <= line],
        sections=[section for section in release.sections if section.last_line <= line],
    )


def _version_keys(name: str) -> list[object]:
    """Return keys of which two names share one if they are the `same_version`."""
    version = read_version(name.replace(" ", "-"))
    return [name.casefold(), version[1:]] if version else [name.casefold()]


def is_release_of(release: Release, tag: str) -> bool:
    name = release.version or release.planned
    family, version = split_tag(tag)
    if name is None or not same_version(name, version):
        return False
    return not family or read_title(release.title).family in ("", family)


def checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]


def as_word(name: str) -> str:
    """Return `name` as one word that cannot end a comment."""
    return re.sub(r"[^\w.+/@-]|-(?=-)", "_", name)
