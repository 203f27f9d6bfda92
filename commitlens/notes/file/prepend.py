"""Put releases' notes at the top of a changelog, in its form, and keep all that is there."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

import webencodings

from commitlens.errors import InputError
from commitlens.markup import count, listing
from commitlens.notes.entries import Changelog
from commitlens.notes.file.blocks import (
    BLOCK,
    Index,
    as_word,
    checksum,
    is_release_of,
    read_without_blocks,
)
from commitlens.notes.file.fill import body_end, filled, keys_in, keys_of, listed_in
from commitlens.notes.file.form import form_of
from commitlens.notes.file.headings import BULLET
from commitlens.notes.file.links import reference_in, relinked
from commitlens.notes.file.past import is_untagged, text_at_start
from commitlens.notes.file.read import ChangelogFile, Release, markup_of, read_changelog
from commitlens.notes.file.unreleased import Placeholders, placeholders_of, retitled, split_off
from commitlens.notes.past.learn import in_form_of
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

_TITLES = {"markdown": "# Changelog\n", "rst": "Changelog\n=========\n"}


def prepended(
    data: bytes, notes: Changelog, path: Path, format: str | None, template: Path | None,
    period: str,
) -> tuple[bytes, list[str]]:  # fmt: skip
    """Return the content of `path` with each release of `notes`, and remarks for the user.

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
    file = _File(text.replace(newline, "\n"), path, format, template, notes)
    releases = file.releases
    if not (text.strip() or STYLES[file.format].comment):  # else each release means a new reading
        file.text, releases = "\n\n".join(map(file.render, releases)) + "\n", []
    for number, release in reversed(list(enumerate(releases))):
        start, dots, _ = (release.range or "").partition("..")
        file.add(release, as_word(start if dots else period), number)
    file.flush()
    file.relink()
    _check_encoding(text, file.text, path)
    return mark + file.text.replace("\n", newline).encode(codec, "surrogateescape"), file.remarks


def _check_encoding(old: str, new: str, path: Path) -> None:
    """Refuse to add anything but ASCII to a text with bytes that could not be decoded."""
    if not (undecoded := re.search("[\udc80-\udcff]", old)):
        return
    before, after = (Counter(re.findall("[^\0-\x7f\udc80-\udcff]", text)) for text in (old, new))
    if added := after - before:
        line = len(re.findall(r"\r\n?|\n", old[: undecoded.start()])) + 1
        raise InputError(
            f"cannot add '{next(iter(added))}' to {path}: its line {line} is not UTF-8",
            "save the file as UTF-8",
        )


class _File:
    """The file being edited. Whole blocks are queued, as reading it after each is quadratic."""

    def __init__(
        self, text: str, path: Path, format: str | None, template: Path | None,
        notes: Changelog,
    ) -> None:  # fmt: skip
        self.path, self.template, self.is_filtered = path, template, notes.is_filtered
        #: The releases that got a heading, oldest first; and the link labels of replaced ones.
        self.added: list[Changelog] = []
        self.replaced: list[str] = []
        self.remarks: list[str] = []
        self.text = text
        self.original = self.written
        self.format = format or markup_of(path.name) or _format_of(self.written)
        self.releases = releases_of(
            notes if template else in_form_of(notes, self.original, self.format)
        )
        self.versions = [release.version or UNRELEASED for release in self.releases]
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
    def index(self) -> Index:
        return Index(self.text, self.written, self.versions)

    @cached_property
    def written(self) -> ChangelogFile:
        """The file as people wrote it: the lines of our blocks are blank."""
        return read_without_blocks(self.text, self.path.name)

    @cached_property
    def form(self) -> Form:
        if not self.original.releases and BLOCK.search(self.text):
            return default_form(self.format)
        return form_of(self.original, self.format, str(self.path))

    @cached_property
    def placeholders(self) -> Placeholders:
        """What stood under Unreleased at the start of the newest release."""
        text = text_at_start(self.releases[0], self.path)
        return placeholders_of(read_changelog(BLOCK.sub("", text), self.path.name, releases=2))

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
        is_newest = all(newer == UNRELEASED for newer in islice(self.versions, rank))
        is_next = is_newest and bool(
            (notes.version and notes.version == notes.next_version) or _ends_at_head(notes)
        )
        if is_next and (draft := self.filled_draft(notes)):
            self.rename(draft.title, version)
            self.fill(draft, notes, is_renamed=True)
            return
        is_body = pending is not None and not notes.version
        text = self.body(notes) if is_body else self.render(notes)
        if notes.version and self.holds(text):
            return
        old = self.superseded(as_word(version), start)
        if old := old or (self.draft_block(notes, start) if is_next else None):
            if self.is_current(old, notes, text):
                return
            self.check_filters(old, text)
            if old["version"] not in (UNRELEASED, as_word(version)):
                self.rename(old["version"], version, old["text"].strip().partition("\n")[0])
            if not (pending and old["version"] == UNRELEASED):
                self.queue(old.span(), text, notes, start)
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
            self.queue((at, at), text, notes, start)
        else:
            if pending and is_newest and self.has_notes(pending):
                self.remarks.append(
                    f"{self.path}: the notes under {pending.title} stay there;"
                    f" move those that belong to {version}"
                )
            at = self.place(rank if notes.version else -1)
            self.queue((at, at), text, notes, start)

    def is_entangled(self, notes: Changelog, start: str) -> bool:
        """Whether adding `notes` may do more than insert or replace a block of their own."""
        tag = notes.version or UNRELEASED
        own, pending = self.own(tag), self.pending(tag)
        return bool(
            as_word(tag) in self.queued
            or any(block["start"] == start for block in self.index.blocks.get(UNRELEASED, ()))
            or (own and listed_in(self.written, own)[0] is not None)
            or (pending and self.takes(pending, notes))
        )

    def queue(self, span: tuple[int, int], text: str, notes: Changelog, start: str) -> None:
        """Put a block in place of `span`, at the next `flush` if it is a release in comments."""
        version = notes.version or UNRELEASED
        self.added += [notes] if notes.version else []
        self.edits[span].append(self.block(text, version, start))
        self.queued |= {as_word(version), text}
        replaces_unreleased = any(b.span() == span for b in self.index.blocks.get(UNRELEASED, ()))
        if version == UNRELEASED or replaces_unreleased or not STYLES[self.format].comment:
            self.flush()

    def render(self, notes: Changelog) -> str:
        if self.template:
            return through_template(notes, self.template)
        return release_text(notes, self.form)

    def body(self, notes: Changelog) -> str:
        """Return unreleased notes without their heading."""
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
        """Return the release that a person wrote for `tag`."""
        return next(iter(self.index.named(tag)), None)

    def pending(self, tag: str | None) -> Release | None:
        """Return the unreleased heading that announces `tag`, or else the first one."""
        return min(
            self.index.pending, key=lambda r: not (tag and is_release_of(r, tag)), default=None
        )

    def takes(self, pending: Release, notes: Changelog) -> bool:
        """Whether `notes` join what stands under the heading `pending`, entry by entry."""
        if not notes.version:
            is_marked = STYLES[self.format].comment is not None
            has_text = pending.notes or pending.sections or listed_in(self.written, pending)[1]
            return bool(has_text or not is_marked)
        keys = keys_in(self.written, pending)
        own = keys_of(notes, self.form) if keys and not self.template else set()
        if is_release_of(pending, notes.version) or (keys and keys <= own):
            return True
        if pending.planned or (keys and not keys & own):
            return False
        # An older release was made before some of those notes were written.
        return _ends_at_head(notes) and self.has_notes(pending)

    def has_notes(self, pending: Release) -> bool:
        """Whether there is more than placeholders under the heading `pending`."""
        return bool(pending.notes and self.placeholders.real_notes(pending))

    def fill(self, release: Release, notes: Changelog, is_renamed: bool = False) -> None:
        """Add the entries that `release` lacks. If it was unreleased and is no more, retitle it."""
        stale = sorted(keys_in(self.written, release) - keys_of(notes, self.form))
        if stale and not self.is_filtered:
            self.remarks.append(
                f"{self.path}: {release.title} has entries that these notes lack:"
                f" {listing(stale, 5)}; they stay"
            )
        number = self.written.releases.index(release)
        self.set_text("\n".join(filled(self.lines, self.written, release, notes, self.form)))
        if not notes.version or (release.version and not is_renamed):
            return
        self.added.append(notes)
        moved = self.placeholders.real_notes(release)
        if moved and not (is_renamed or is_release_of(release, notes.version)):
            self.remarks.append(
                f"{self.path}: {count(len(moved), 'note')} moved from"
                f" {release.title} to {notes.version}"
            )
        file, heading = self.written, self.form.heading(notes)
        release = file.releases[number]
        if release.planned or is_renamed:
            lines = retitled(self.lines, file, release, heading)
        else:
            keeps_empty = STYLES[self.format].comment is not None
            lines = split_off(self.lines, file, release, heading, self.placeholders, keeps_empty)
        self.set_text("\n".join(lines))

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def draft_block(self, notes: Changelog, start: str) -> re.Match[str] | None:
        """Return our block with the same start as `notes`, for a version that was never tagged."""
        if not (notes.version and notes.ends and notes.ends[0]):
            return None
        blocks = (block for own in self.index.blocks.values() for block in own)
        same = (block for block in blocks if block["start"] == start)
        return next((block for block in same if is_untagged(block["version"], notes)), None)

    def filled_draft(self, notes: Changelog) -> Release | None:
        """Return the newest release if we filled it with some of `notes`, and it has no tag."""
        top = next((release for release in self.written.releases if release.version), None)
        if self.template or not (notes.version and top and top.version):
            return None
        listed = set(listed_in(self.written, top)[1])
        is_same = listed and listed & keys_of(notes, self.form)
        return top if is_same and is_untagged(top.version, notes) else None

    def rename(self, old: str, new: str, title: str | None = None) -> None:
        """Record that the untagged release `old`, with the heading `title`, becomes `new`."""
        self.remarks.append(f"{self.path}: {old} has no tag, so its notes are now those of {new}")
        self.replaced += filter(None, [reference_in(title or old)])

    def check_filters(self, block: re.Match[str], text: str) -> None:
        """Refuse to replace `block` with a filtered `text` that lacks some of its entries."""
        if not self.is_filtered:
            return
        lines = list(filter(None, block["text"].split("\n")))
        if set(list(filter(BULLET.match, lines)) or lines[1:]) - set(text.split("\n")):
            raise InputError(
                f"{self.path}: its notes for {block['version']} have entries that these filtered"
                " notes lack",
                "run without the filters, or remove those notes first",
            )

    def relink(self) -> None:
        """Define the new headings' links, and start the Unreleased link at the newest of them."""
        if not self.added or self.format != "markdown" or not self.original.releases:
            return
        added = [
            (notes, None if self.template else reference_in(self.form.heading(notes)[0]))
            for notes in reversed(self.added)
        ]
        whole = read_changelog(self.text.replace("\r", " "), self.path.name)
        self.text = "\n".join(relinked(self.lines, whole, added, self.replaced))

    def block(self, text: str, version: str, start: str) -> str:
        if not (comment := STYLES[self.format].comment):
            return f"{text}\n"
        opening = f"commitlens {as_word(version)} since {start} {checksum(text)}"
        return f"{comment.format(opening)}\n\n{text}\n\n{comment.format('commitlens end')}\n"

    def superseded(self, version: str, start: str) -> re.Match[str] | None:
        """Return our block for `version` or Unreleased from `start`. Raises if it starts apart."""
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
        if block["sum"] in (checksum(text), checksum(whole)):
            return True
        if block["sum"] != checksum(block["text"]):
            raise InputError(
                f"{self.path}: the notes for {block['version']} have edits that would be lost",
                "merge the new notes yourself, or remove the commitlens comments there",
            )
        return False

    def place(self, rank: int) -> int:
        """Return the offset for a new block: below the preamble and the first `rank` versions."""
        if (at := self.index.first_from(rank)) is not None:
            return at
        if self.template and not (self.written.headings or self.index.blocks):
            return 0
        return self.index.line_starts[-1]


def _ends_at_head(notes: Changelog) -> bool:
    return (notes.range or "").rpartition("..")[2] == "HEAD"


def _format_of(file: ChangelogFile) -> str:
    """Return the format of a file with no known suffix: text, unless it has # headings."""
    is_text = file.releases and "#" not in file.releases[0].heading.before
    return "text" if is_text else "markdown"
