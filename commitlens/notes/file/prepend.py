"""Put releases' notes at the top of an existing changelog, in its form, and keep all that is there.

Comments mark each block that we wrote, with its start and a checksum, so that a later run can
replace it if it covers the same stretch and nobody has edited it since.
"""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, islice, takewhile
from pathlib import Path

import webencodings

from commitlens.errors import InputError
from commitlens.history.releases import read_version, same_version
from commitlens.markup import count, listing
from commitlens.notes.entries import Changelog
from commitlens.notes.file.fill import body_end, filled, ids_in, ids_of, listed_in
from commitlens.notes.file.form import form_of
from commitlens.notes.file.headings import read_title, split_tag
from commitlens.notes.file.read import (
    ChangelogFile,
    Release,
    markup_of,
    read_changelog,
)
from commitlens.notes.text import (
    NO_CHANGES,
    STYLES,
    UNRELEASED,
    Form,
    body_text,
    default_form,
    release_text,
    releases_of,
    through_template,
)
from commitlens.regex import lazy_regex

_TITLES = {"markdown": "# Changelog\n", "rst": "Changelog\n=========\n"}
_BLOCK = lazy_regex(
    r"^(?:<!--|\.\.) commitlens (?P<version>\S+) since (?P<start>\S+) (?P<sum>\w{8})(?: -->)?\n"
    r"(?P<text>(?:(?!(?:<!--|\.\.) commitlens )[^\n]*+\n)*+)"
    r"(?:<!--|\.\.) commitlens end(?: -->)?$\n?",
    re.MULTILINE,
)
_PARAGRAPH = lazy_regex(r"\n(?=\n((?:[^\n]++|\n(?!\n))*+))")


def prepended(
    data: bytes, notes: Changelog, path: Path, format: str | None, template: Path | None,
    period: str,
) -> tuple[bytes, list[str]]:  # fmt: skip
    """The content of `path` with each release of `notes`; and remarks for the user.

    `period` names the start of notes that have no range.
    """
    # Bytes that are not UTF-8 go back as they came.
    text, encoding = webencodings.decode(data, "utf-8", errors="surrogateescape")
    if "\0" in text:
        raise InputError(f"cannot tell the form of {path}: it has NUL bytes", "save it as UTF-8")
    codec = encoding.codec_info.name
    mark = data[: len(data) - len(text.encode(codec, "surrogateescape"))]
    ends = set(re.findall(r"\r\n|\r|\n", text))
    newline = ends.pop() if len(ends) == 1 else "\n"
    releases = releases_of(notes)
    versions = [release.version or UNRELEASED for release in releases]
    file = _File(text.replace(newline, "\n"), path, format, template, versions)
    if not (text.strip() or STYLES[file.format].comment):  # else each release means a new reading
        file.text, releases = "\n\n".join(map(file.render, releases)) + "\n", []
    for number, release in reversed(list(enumerate(releases))):
        start, dots, _ = (release.range or "").partition("..")
        file.add(release, _word(start if dots else period), number)
    file.flush()
    return mark + file.text.replace("\n", newline).encode(codec, "surrogateescape"), file.remarks


class _Index:
    """Look-ups into one state of the file, so that no release has to search all of it."""

    def __init__(self, text: str, written: ChangelogFile, versions: Sequence[str]) -> None:
        self._releases, self._versions = written.releases, versions
        self._padded = f"\n\n{text}\n\n"
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.pending = list(takewhile(lambda release: not release.version, self._releases))
        self.pending += [r for r in self._releases if not (r.version or r.planned)]
        self.blocks: dict[str, list[re.Match[str]]] = {}
        for block in _BLOCK.finditer(text):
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
        """The releases that people wrote for `tag`."""
        keys = _version_keys(split_tag(tag)[1]) if self._releases else ()
        found = {r.first_line: r for key in keys for r in self._named.get(key, ())}
        return [release for _, release in sorted(found.items()) if _names(release, tag)]

    def first_from(self, rank: int) -> int | None:
        """The offset of the first block or release that is not among the first `rank` versions."""
        offsets, ranks = self._ranks
        at = bisect_left(ranks, rank)
        return offsets[at] if at < len(offsets) else None

    @cached_property
    def _ranks(self) -> tuple[list[int], list[int]]:
        """The offset of each block and release, and the highest rank up to there.

        A rank is a place in `versions`: -1 for what is unreleased, past the end for what is absent.
        """
        words: dict[str, int] = {UNRELEASED: -1}
        lines: dict[int, int] = {}
        for rank, version in enumerate([UNRELEASED, *self._versions], -1):
            words.setdefault(_word(version), rank)
            for release in self.named(version):
                lines.setdefault(release.first_line, rank)
        last = len(self._versions)
        found = [(b.start(), words.get(w, last)) for w, own in self.blocks.items() for b in own]
        for release in self._releases:
            rank = lines.get(release.first_line, last) if release.version else -1
            found.append((self.line_starts[release.first_line - 1], rank))
        found.sort()
        return [at for at, _ in found], list(accumulate((rank for _, rank in found), max))


class _File:
    """The file being edited. Whole blocks are queued, as reading it after each is quadratic."""

    def __init__(
        self, text: str, path: Path, format: str | None, template: Path | None,
        versions: Sequence[str],
    ) -> None:  # fmt: skip
        self.path, self.template, self.versions = path, template, versions
        self.remarks: list[str] = []
        self.text = text
        self.original = self.written
        self.format = format or markup_of(path.name) or _format_of(self.written)
        #: The blocks for each span of `text`, oldest first; and the versions and texts in them.
        self.edits: dict[tuple[int, int], list[str]] = defaultdict(list)
        self.queued: set[str] = set()

    def set_text(self, text: str) -> None:
        if text == self.text:
            return
        self.text = text
        vars(self).pop("index", None)
        # Blocks add no headings of a person's.
        if self.written.releases or not STYLES[self.format].comment:
            del self.written

    def flush(self) -> None:
        """Apply the queued edits."""
        text, pieces, done = self.text, [], 0
        for (start, end), blocks in sorted(self.edits.items()):
            new = "\n".join(reversed(blocks))
            if not text.strip():
                pieces, done = ["\n".join(filter(None, [_TITLES.get(self.format), new]))], len(text)
                break
            if start == end:  # an insertion needs a blank line on either side
                before = text[max(min(start, len(text)) - 2, 0) : start]
                gap = "\n" * (2 - len(before) + len(before.rstrip("\n"))) if before else ""
                new = gap + new + "\n" * (text[end : end + 1] not in "\n")
            pieces += [text[done:start], new]
            done = end
        self.edits.clear()
        self.queued.clear()
        self.set_text("".join(pieces) + text[done:])

    @cached_property
    def index(self) -> _Index:
        return _Index(self.text, self.written, self.versions)

    @cached_property
    def written(self) -> ChangelogFile:
        """The file as people wrote it: the lines of our blocks are blank."""
        return _read_without_blocks(self.text, self.path.name)

    @cached_property
    def form(self) -> Form:
        if not self.original.releases and _BLOCK.search(self.text):
            return default_form(self.format)
        return form_of(self.original, self.format, str(self.path))

    def add(self, notes: Changelog, start: str, rank: int) -> None:
        """Add the release that is number `rank` of `versions`."""
        # These depend on the queued edits, or make edits of their own by line number.
        if not notes.version or self.is_entangled(notes, start):
            self.flush()
        version, pending = notes.version or UNRELEASED, self.pending(notes.version)
        if notes.version and (own := self.own(notes.version)) and (self.template or own != pending):
            if not self.template and listed_in(self.written, own)[0] is not None:
                self.fill(own, notes)
            elif not self.holds(self.render(notes)):
                self.remarks.append(f"{self.path} has notes of its own for {version}; they stay")
            return
        is_body = pending is not None and not notes.version
        text = self.body(notes) if is_body else self.render(notes)
        if notes.version and self.holds(text):
            return
        if old := self.superseded(_word(version), start):
            if self.is_current(old, notes, text):
                return
            if not (pending and old["version"] == UNRELEASED):
                self.queue(old.span(), text, version, start)
                return
            before, after = self.text[: old.start()], self.text[old.end() :]
            self.set_text(before + after.removeprefix("\n") if after else before[:-1])
            pending = self.pending(notes.version)
        elif self.holds(text):
            return
        if pending and not self.template and self.takes(pending, notes):
            self.fill(pending, notes)
        elif pending and is_body:
            end = body_end(self.written, pending.heading.last_line, pending.last_line)
            at = self.index.line_starts[end]
            self.queue((at, at), text, version, start)
        else:
            is_newest = all(newer == UNRELEASED for newer in islice(self.versions, rank))
            if pending and pending.notes and is_newest:
                self.remarks.append(
                    f"{self.path}: the notes under {pending.title} stay there;"
                    f" move those that belong to {version}"
                )
            at = self.place(rank if notes.version else -1)
            self.queue((at, at), text, version, start)

    def is_entangled(self, notes: Changelog, start: str) -> bool:
        """Whether adding `notes` may do more than insert or replace a block of their own."""
        tag = notes.version or UNRELEASED
        own, pending = self.own(tag), self.pending(tag)
        return bool(
            _word(tag) in self.queued
            or any(block["start"] == start for block in self.index.blocks.get(UNRELEASED, ()))
            or (own and listed_in(self.written, own)[0] is not None)
            or (pending and self.takes(pending, notes))
        )

    def queue(self, span: tuple[int, int], text: str, version: str, start: str) -> None:
        """Put a block in place of `span`, at the next `flush` if it is a release in comments."""
        self.edits[span].append(self.block(text, version, start))
        self.queued |= {_word(version), text}
        replaces_unreleased = any(b.span() == span for b in self.index.blocks.get(UNRELEASED, ()))
        if version == UNRELEASED or replaces_unreleased or not STYLES[self.format].comment:
            self.flush()

    def render(self, notes: Changelog) -> str:
        if self.template:
            return through_template(notes, self.template)
        return release_text(notes, self.form)

    def body(self, notes: Changelog) -> str:
        """Unreleased notes without their heading."""
        if not self.template:
            return body_text(notes, self.form)
        text = self.render(notes)
        first = next(iter(read_changelog(text, self.path.name).releases), None)
        skip = (first.date_line or first.heading.last_line) if first and not first.version else 0
        return "\n".join(text.split("\n")[skip:]).strip("\n")

    def holds(self, text: str) -> bool:
        """Whether a whole release's text is there as it stands."""
        return text != NO_CHANGES and (text in self.queued or self.index.holds(text))

    def own(self, tag: str) -> Release | None:
        """The release that a person wrote for `tag`."""
        return next(iter(self.index.named(tag)), None)

    def pending(self, tag: str | None) -> Release | None:
        """The heading for what is not released yet; the one that announces `tag`, if any does."""
        return min(self.index.pending, key=lambda r: not (tag and _names(r, tag)), default=None)

    def takes(self, pending: Release, notes: Changelog) -> bool:
        """Whether `notes` join what stands under the heading `pending`, entry by entry."""
        if not notes.version:
            is_marked = STYLES[self.format].comment is not None
            has_text = pending.notes or pending.sections or listed_in(self.written, pending)[1]
            return bool(has_text or not is_marked)
        ids = ids_in(pending)
        if _names(pending, notes.version) or (ids and ids <= ids_of(notes)):
            return True
        if pending.planned or (ids and not ids & ids_of(notes)):
            return False
        # An older release was made before some of those notes were written.
        return bool(pending.notes) and (notes.range or "").rpartition("..")[2] == "HEAD"

    def fill(self, release: Release, notes: Changelog) -> None:
        """Add the entries that `release` lacks. If it was unreleased and is no more, retitle it."""
        if stale := sorted(ids_in(release) - ids_of(notes)):
            self.remarks.append(
                f"{self.path}: {release.title} has entries that these notes lack:"
                f" {listing(stale, 5)}; they stay"
            )
        lines = filled(self.text.split("\n"), self.written, release, notes, self.form)
        if notes.version and not release.version:
            first, last = release.heading.first_line - 1, release.heading.last_line
            keeps_heading = STYLES[self.format].comment and not release.planned
            empty = [*lines[first:last], ""] if keeps_heading else []
            lines[first : release.date_line or last] = [*empty, *self.form.heading(notes)]
            if release.notes and not _names(release, notes.version):
                self.remarks.append(
                    f"{self.path}: {count(len(release.notes), 'note')} moved from"
                    f" {release.title} to {notes.version}"
                )
        self.set_text("\n".join(lines))

    def block(self, text: str, version: str, start: str) -> str:
        if not (comment := STYLES[self.format].comment):
            return f"{text}\n"
        opening = f"commitlens {_word(version)} since {start} {_checksum(text)}"
        return f"{comment.format(opening)}\n\n{text}\n\n{comment.format('commitlens end')}\n"

    def superseded(self, version: str, start: str) -> re.Match[str] | None:
        """Our earlier notes on the same stretch. Those on another hold entries that these lack."""
        blocks = self.index.blocks
        for block in blocks.get(version, []) + blocks.get(UNRELEASED, []):
            if block["start"] == start:
                return block
            if block["version"] == version:
                raise InputError(
                    f"{self.path}: its notes for {version} start at {block['start']}, and these"
                    f" at {start}",
                    "first write those again as the release that they became (with --all, or their"
                    " range and --release NAME), or remove them",
                )
        return None

    def is_current(self, block: re.Match[str], notes: Changelog, text: str) -> bool:
        """Whether `block` has these notes, even if polished since. Raises if it has other edits."""
        form = default_form("rst" if block[0].startswith("..") else "markdown")
        whole = self.render(notes) if self.template else release_text(notes, form)
        if block["sum"] in (_checksum(text), _checksum(whole)):
            return True
        if block["sum"] != _checksum(block["text"]):
            raise InputError(
                f"{self.path}: the notes for {block['version']} have edits that would be lost",
                "merge the new notes yourself, or remove the commitlens comments there",
            )
        return False

    def place(self, rank: int) -> int:
        """The offset for a new block: below the preamble and the first `rank` versions."""
        if (at := self.index.first_from(rank)) is not None:
            return at
        if self.template and not (self.written.headings or self.index.blocks):
            return 0
        return self.index.line_starts[-1]


def _read_without_blocks(text: str, name: str) -> ChangelogFile:
    file = read_changelog(_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text), name)
    # What follows a release of ours is no part of the release above it.
    ours = next((b for b in _BLOCK.finditer(text) if b["version"] != UNRELEASED), None)
    line = text.count("\n", 0, ours.start()) if ours else 0
    for release in file.releases:
        if release.first_line <= line < release.last_line:
            release.last_line = line
            release.notes = [note for note in release.notes if note.last_line <= line]
            release.sections = [each for each in release.sections if each.last_line <= line]
    return file


def _format_of(file: ChangelogFile) -> str:
    """The format of a file whose name does not tell: text, unless its releases have # headings."""
    is_text = file.releases and "#" not in file.releases[0].heading.before
    return "text" if is_text else "markdown"


def _version_keys(name: str) -> list[object]:
    """Return keys of which two names share one if they are the `same_version`."""
    version = read_version(name.replace(" ", "-"))
    return [name.casefold(), version[1:]] if version else [name.casefold()]


def _names(release: Release, tag: str) -> bool:
    name = release.version or release.planned
    family, version = split_tag(tag)
    if name is None or not same_version(name, version):
        return False
    return not family or read_title(release.title).family in ("", family)


def _checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]


def _word(name: str) -> str:
    """`name` as one word that cannot end a comment."""
    return re.sub(r"[^\w.+/@-]|-(?=-)", "_", name)
