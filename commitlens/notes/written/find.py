"""The notes that a range's commits wrote, each tied to the commit that it came from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import PurePosixPath

import webencodings
from packaging.version import Version

from commitlens.git.changes import load
from commitlens.history.releases import read_version
from commitlens.messages.footers import notes_in
from commitlens.messages.titles import is_bot, merge_title
from commitlens.model import Commit, Detail, FileChange
from commitlens.notes.file.read import (
    Note,
    Release,
    is_changelog,
    is_placeholder,
    markup_of,
    read_changelog,
)
from commitlens.notes.written.fragments import Fragments
from commitlens.notes.written.note import Written, item_text, read_note, take_cited_urls
from commitlens.notes.written.own import block_lines, listed_comment, own_comments
from commitlens.project.project import Project
from commitlens.regex import lazy_regex

#: A larger file is not read for notes.
MAX_NOTES = 4 << 20
_OF_OTHERS = ("dependency", "test", "example", "generated")
_DOCS = ("doc", "docs", "documentation")
#: How the names of changelogs begin, likeliest first.
_NAMES = ("changelog", "changes", "news", "history", "release")
_BUMP = lazy_regex(rb"(?m)^\S+: *\W?(?:major|minor|patch)\W?\s*$")

_Words = tuple[str, ...]


def changelogs_of(paths: Iterable[str], folder: str | None, configured: str | None) -> list[str]:
    """Return those of `paths` that are changelogs of the released product, likeliest first.

    These are the ones of the package in `folder`, and then the project's: `configured` if that is
    given. Each stands at the top of its package or project, in its docs folder, or in a folder that
    is named as changelogs are.
    """
    ranks = {}
    for path in paths:
        is_in_folder = bool(folder and path.startswith(f"{folder}/"))
        name = PurePosixPath(path.removeprefix(f"{folder}/") if is_in_folder else path)
        if path != configured:
            if (configured and not is_in_folder) or not is_changelog(name):
                continue
            top, *below = name.parts
            is_in_archive = len(below) == 1 and is_changelog(f"{top}.md")
            if below and not (top.lower() in _DOCS or is_in_archive):
                continue
        version = [-int(number) for number in re.findall(r"\d{1,9}", name.name)]
        # Beside NEWS, a ChangeLog without a suffix is GNU's list of every commit.
        stem = "" if name.name == "ChangeLog" else name.name.lower()
        usual = next((n for n, start in enumerate(_NAMES) if stem.startswith(start)), len(_NAMES))
        ranks[path] = not is_in_folder, path != configured, len(name.parts), usual, version, path
    return sorted(ranks, key=ranks.__getitem__)


def in_messages(commits: Iterable[Commit]) -> list[Written]:
    """Return the notes in the commits' messages. Skip bots, which quote other projects'."""
    found = []
    for commit in commits:
        # A forge puts the title in the body, where "changelog: fix a typo" looks like a trailer.
        message = (commit.message or "").replace(merge_title(commit) or "", "", 1)
        for text, category, verbatim in (
            () if is_bot(commit.author.name or "") else notes_in(message)
        ):
            note = Written(None, "message", category, hides=not category)
            if text:
                note = read_note(text, "message", category, rst=False, verbatim=verbatim or text)
            note.commit = commit.id
            found.append(note)
    return found


class NoteFiles:
    """The changelogs and fragments of a project, as it is laid out at the commit `end`.

    `folder` is that of the package that is released, if that is not the whole project.
    """

    def __init__(
        self, project: Project, end: str, warn: Callable[[str], None], folder: str | None = None
    ) -> None:
        self._project, self._warn, self._folder = project, warn, folder
        self._configured = project.config.changelog_file
        self._blobs = project.tree(end).blobs or {}
        self._fragments = Fragments(lambda path: self._text(self._blobs.get(path)), folder, warn)
        #: The changed changelogs that have comments of ours.
        self._commented: set[str] = set()
        #: Why some file's notes could not be read.
        self.unread: str | None = None

    def tool_of(self, path: str) -> str | None:
        """Return "towncrier", "scriv", "reno", "changesets" or "list" for a fragment, else None."""
        tool = self._fragments.tool_of(path)
        return tool.name if tool else None

    def is_fragment(self, path: str) -> bool:
        return bool(self.tool_of(path))

    def spent(self, notes: Iterable[Written]) -> dict[str, bytes]:
        """Return the content of each fragment of `notes` that has no use after their release.

        reno keeps its notes for good, and a changeset may also wait for another package's release.
        """
        found = {}
        for path in sorted({note.source for note in notes} & self._blobs.keys()):
            tool, content = self.tool_of(path), self._project.clone("notes").read(self._blobs[path])
            is_shared = self._folder and len(_BUMP.findall(content or b"")) > 1
            if tool not in (None, "reno") and content is not None and not is_shared:
                found[path] = content
        return found

    def holds_notes(self, file: FileChange) -> bool:
        """Whether `file` is a fragment or a changelog of the released product."""
        if "120000" in (file.old_mode, file.new_mode):
            return False
        if self.is_fragment(file.path) or file.path == self._configured:
            return True
        if not changelogs_of([file.path], self._folder, self._configured):
            return False
        return self._project.describer.classifier.describe(file.path, False)[1] not in _OF_OTHERS

    def gained(self, files: Sequence[FileChange], shipped: Version | None) -> list[Written]:
        """Return the notes that `files`, a range's net change, add. See `gained_notes`."""
        return [
            note
            for file in filter(self.holds_notes, files)
            if file.new_blob and not (file.old_blob and self.is_fragment(file.path))
            for note in self._read(file.path, file.old_blob, file.new_blob, shipped)
        ]

    def _read(
        self, path: str, old_blob: str | None, new_blob: str | None, shipped: Version | None
    ) -> list[Written]:
        """Return the notes that one file gained; none, with a warning, if it cannot be read."""
        old, new = self._text(old_blob) if old_blob else "", self._text(new_blob)
        try:
            if old is None or new is None:
                raise ValueError(f"the clone lacks it, or it is over {MAX_NOTES >> 20} MiB")
            if self.is_fragment(path):
                notes = self._fragments.notes(path, new)
            elif self._is_manual(path, new):
                notes = []
            else:
                notes = gained_notes(path, old, new, shipped)
                self._commented |= {path} if own_comments(new) else set()
        except ValueError as error:
            self.unread = f"cannot read the notes in {path}: {error}"
            self._warn(self.unread)
            return []
        if forge := self._project.forge():
            for note in notes:
                take_cited_urls(note, forge)
        return notes

    def _is_manual(self, path: str, text: str) -> bool:
        """Whether a page is only about changelogs: it names no version, and there is another."""
        if "/" not in path or any(
            r.version or r.planned for r in read_changelog(text, path).releases
        ):
            return False
        return changelogs_of(self._blobs, self._folder, self._configured)[:1] not in ([], [path])

    def trace(self, notes: Sequence[Written], commits: Sequence[Commit]) -> list[Written]:
        """Return the authors' notes among `notes`, each with the commit that wrote most of it.

        `commits` are newest first. Words that a commit only moves do not count, so a note is
        followed through a rewording, and from its fragment into the changelog. Entries that
        commitlens wrote are left out, and the fragments that were removed with them are read again.
        """
        work = [c for c in commits if not c.is_merge] if notes or self._commented else []
        load(self._project.clone("reading notes"), work, Detail.PATHS)
        writers: dict[tuple[str, str], list[int]] = {}
        touched: dict[str, str | None] = {}
        added: set[str] = set()
        removed: dict[str, str | None] = {}
        ours: dict[str | None, set[_Words]] = {}
        for number, commit in enumerate(work):
            files = list(filter(self.holds_notes, commit.files or ()))
            touched |= {file.path: commit.id for file in files}
            added |= {file.path for file in files if not file.old_blob}
            for pair in self._new_pairs(files):
                writers.setdefault(pair, []).append(number)
            if runs := [words for f in files if (words := self._own_entries(f)) is not None]:
                ours[commit.id] = set().union(*runs)
                removed = {f.path: f.old_blob for f in files if not f.new_blob} | removed
        notes = list(notes)
        for path, blob in sorted(removed.items()):
            if path in added and path not in self._blobs and self.is_fragment(path):
                notes += self._read(path, None, blob, None)
        for order, note in enumerate(notes):
            votes = Counter(n for pair in _pairs(note.raw) for n in writers.get(pair, ()))
            best = max(votes, key=lambda number: (votes[number], number), default=None)
            by_file = best is None or self.is_fragment(note.source)
            own = touched.get(note.source) if by_file else None
            note.commit, note.order = own or (None if best is None else work[best].id), order

        def is_ours(note: Written) -> bool:
            words = _words(note.raw)
            is_reworded = get_close_matches(words, ours.get(note.commit, ()), 1, _REWORDED)
            return bool(is_reworded) or any(words in entries for entries in ours.values())

        return [note for note in notes if not (note.source in self._commented and is_ours(note))]

    def _own_entries(self, file: FileChange) -> set[_Words] | None:
        """Return the entries that a commit adds to releases whose `has listed` comment it writes.

        None if it adds or changes no comment of ours in `file`.
        """
        if file.path not in self._commented:
            return None
        old, new = self._text(file.old_blob) or "", self._text(file.new_blob) or ""
        if not (changed := own_comments(new) - own_comments(old)):
            return None
        before, after = (read_changelog(text, file.path).releases for text in (old, new))
        lines = new.split("\n")
        filled = [release for release in after if listed_comment(lines, release) in changed]
        return set(_count(filled)) - set(_count(before))

    def _new_pairs(self, files: Sequence[FileChange]) -> set[tuple[str, str]]:
        """Return the pairs of neighbouring words that `files` add and do not also remove."""
        old, new = (
            Counter(line for id in ids for line in (self._text(id) or "").split("\n"))
            for ids in ([f.old_blob for f in files], [f.new_blob for f in files])
        )
        return _pairs(" ".join(new - old)) - _pairs(" ".join(old - new))

    def _text(self, blob: str | None) -> str | None:
        """Return a blob's text with line feeds; None if it is absent or too large."""
        objects = self._project.clone("reading notes")
        if not blob or (objects.size(blob) or 0) > MAX_NOTES or (raw := objects.read(blob)) is None:
            return None
        return re.sub(r"\r\n?", "\n", webencodings.decode(raw, "utf-8")[0])


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))


# Nothing but links to headings or to releases' pages, or a directive that makes such links.
_CONTENTS = lazy_regex(
    r"(?:[-*+\d.\s]*+(?:\[(?:[^][]|\[[^][]*+\])++\]\(#[^()\s]*+\)"
    r"|\[[^][\d]*+\d++\.\d[^][]*+\]\((?!\w++:)[^()\s]++\)|`[^`<]++`_|:(?:ref|doc):`[^`]++`))++"
    r"\s*+\Z|\.\. (?:contents|toctree)::|\[\[?_?TOC_?\]"
)
_OTHER_SECTION = lazy_regex(
    r"\W*+(?:(?:new |first.time )?contributors|(?:table of )?contents)\W*+", re.IGNORECASE
)
_ALIKE = 0.7  # of the words of a note and of its rewording
_REWORDED = 0.5  # the same, where one commit is known to have written both


def gained_notes(path: str, old: str, new: str, shipped: Version | None) -> list[Written]:
    """Return the notes of `new` that `old` lacks, and that stand under no release made by then.

    `shipped` is the newest version that was tagged by the time of `old`. Placeholders, credits,
    tables of contents and the blocks that commitlens wrote are left out.
    """
    before, after = (read_changelog(text, path).releases for text in (old, new))
    made = [version for release in before if (version := _version(release)) is not None]
    if shipped and shipped in made:
        # A higher number further down is from before the project began its numbers again. One at
        # the top is the next version's, written ahead of its release.
        made = made[made[0] > shipped : made.index(shipped) + 1]
    # Notes of the last release may have been added only after its tag.
    late = [shipped] if shipped and shipped in map(_version, after) else []
    newest = max(made + late, default=shipped)
    open_ = [r for r in after if not (newest and (own := _version(r)) and own <= newest)]
    waiting = _count(before) - _count(r for r in after if r not in open_)
    gone = list(waiting - _count(open_))
    old_words = {*waiting, *_count(release for release in before if not release.version)}
    lines, rst = new.split("\n"), markup_of(path) == "rst"
    ours = block_lines(lines)
    return [
        read_note(note.text, path, note.section, rst=rst, verbatim=_verbatim(note, lines))
        for release in open_
        for note in release.notes
        if note.first_line not in ours
        and (words := _words(note.text)) not in old_words
        and not is_placeholder(note.text)
        and not _CONTENTS.match(note.text)
        and not _OTHER_SECTION.fullmatch(note.section or "")
        and not get_close_matches(words, gone, 1, _ALIKE)
    ]


def _verbatim(note: Note, lines: list[str]) -> str:
    return item_text(lines[note.first_line - 1 : note.last_line], is_item=bool(note.bullet.strip()))


def _count(releases: Iterable[Release]) -> Counter[_Words]:
    """Return how often the words of each note stand in `releases`."""
    return Counter(_words(note.text) for release in releases for note in release.notes)


def _version(release: Release) -> Version | None:
    number = read_version(release.version) if release.version else None
    return number.version if number else None


def _words(text: str) -> _Words:
    return tuple(re.findall(r"\w+", text.lower()))
