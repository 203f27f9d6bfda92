"""The notes that a range's commits wrote, each tied to the commit that it came from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise

import webencodings
from packaging.version import Version

from commitlens.git.changes import load
from commitlens.history.releases import read_version
from commitlens.messages.footers import notes_in
from commitlens.messages.titles import is_bot, merge_title
from commitlens.model import Commit, Detail, FileChange
from commitlens.notes.file.read import Release, is_changelog, markup_of, read_changelog
from commitlens.notes.written.fragments import Fragments, read_towncrier
from commitlens.notes.written.note import Written, read_note
from commitlens.project.project import Project
from commitlens.regex import lazy_regex

#: A larger file is not read for notes.
MAX_NOTES = 4 << 20
_OF_OTHERS = ("dependency", "test", "example", "generated")


def in_messages(commits: Iterable[Commit]) -> list[Written]:
    """Return the notes in the commits' messages. A bot's are about another project."""
    found = []
    for commit in commits:
        # A forge puts the title in the body, where "changelog: fix a typo" looks like a trailer.
        message = (commit.message or "").replace(merge_title(commit) or "", "", 1)
        for text, category in () if is_bot(commit.author.name or "") else notes_in(message):
            note = read_note(text, "message", category, rst=False) if text else None
            note = note or Written(None, "message", category, hides=not category)
            note.commit = commit.id
            found.append(note)
    return found


class NoteFiles:
    """The changelogs and fragments of a project, as it is laid out at the commit `end`."""

    def __init__(self, project: Project, end: str, warn: Callable[[str], None]) -> None:
        self._project, self._warn = project, warn
        blobs = project.tree(end).blobs or {}
        self._fragments = Fragments(read_towncrier(lambda path: self._text(blobs.get(path))))
        #: Why some file's notes could not be read.
        self.unread: str | None = None

    def is_fragment(self, path: str) -> bool:
        return bool(self._fragments.tool_of(path))

    def holds_notes(self, file: FileChange) -> bool:
        is_notes = is_changelog(file.path) or self.is_fragment(file.path)
        role = (
            self._project.describer.classifier.describe(file.path, False)[1] if is_notes else None
        )
        return (
            is_notes and role not in _OF_OTHERS and "120000" not in (file.old_mode, file.new_mode)
        )

    def gained(self, files: Sequence[FileChange], shipped: Version | None) -> list[Written]:
        """Return the notes that `files`, a range's net change, add. See `gained_notes`."""
        notes: list[Written] = []
        for file in filter(self.holds_notes, files):
            is_fragment = self.is_fragment(file.path)
            if not file.new_blob or (is_fragment and file.old_blob):
                continue
            old, new = self._text(file.old_blob) if file.old_blob else "", self._text(file.new_blob)
            try:
                if old is None or new is None:
                    raise ValueError(f"the clone lacks it, or it is over {MAX_NOTES >> 20} MiB")
                if is_fragment:
                    notes += self._fragments.notes(file.path, new)
                else:
                    notes += gained_notes(file.path, old, new, shipped)
            except ValueError as error:
                self.unread = f"cannot read the notes in {file.path}: {error}"
                self._warn(self.unread)
        for order, note in enumerate(notes):
            note.order = order
        return notes

    def trace(self, notes: Sequence[Written], commits: Sequence[Commit]) -> None:
        """Set each note's `commit` to the one of `commits`, newest first, that wrote most of it.

        Words that a commit only moves do not count, so a note is followed through a rewording, and
        from its fragment into the changelog.
        """
        work = [commit for commit in commits if not commit.is_merge] if notes else []
        load(self._project.clone("reading notes"), work, Detail.PATHS)
        writers: dict[tuple[str, str], list[int]] = {}
        touched: dict[str, str | None] = {}
        for number, commit in enumerate(work):
            files = list(filter(self.holds_notes, commit.files or ()))
            touched |= {file.path: commit.id for file in files}
            for pair in self._new_pairs(files):
                writers.setdefault(pair, []).append(number)
        for note in notes:
            votes = Counter(n for pair in _pairs(note.raw) for n in writers.get(pair, ()))
            best = max(votes, key=lambda number: (votes[number], number), default=None)
            by_file = best is None or self.is_fragment(note.source)
            own = touched.get(note.source) if by_file else None
            note.commit = own or (None if best is None else work[best].id)

    def _new_pairs(self, files: Sequence[FileChange]) -> set[tuple[str, str]]:
        """Return the pairs of neighbouring words that `files` add and do not also remove."""
        old, new = (
            Counter(line for id in ids for line in (self._text(id) or "").split("\n"))
            for ids in ([f.old_blob for f in files], [f.new_blob for f in files])
        )
        return _pairs(" ".join(new - old)) - _pairs(" ".join(old - new))

    def _text(self, blob: str | None) -> str | None:
        objects = self._project.clone("reading notes")
        if not blob or (objects.size(blob) or 0) > MAX_NOTES or (raw := objects.read(blob)) is None:
            return None
        return str(webencodings.decode(raw, "utf-8")[0]).replace("\r\n", "\n")


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))


_PLACEHOLDER = lazy_regex(
    r"\W*(?:none|n/?a|tbd|todo|nothing(?: \w+){0,3}|no (?:\w+ ){0,2}changes(?: yet)?)?\W*", re.I
)
_CREDITS = lazy_regex(r"\W*(?:new |first.time )?contributors\W*", re.IGNORECASE)
_ALIKE = 0.7  # of the words of a note and of its rewording


def gained_notes(path: str, old: str, new: str, shipped: Version | None) -> list[Written]:
    """Return the notes of `new` that `old` lacks, and that stand under no release made by then.

    `shipped` is the newest version that was tagged by the time of `old`.
    """
    before, after = (read_changelog(text, path).releases for text in (old, new))
    made = [version for release in before if (version := _version(release)) is not None]
    if shipped and shipped in made:
        # A higher number further down is from before the project began its numbers again. One at
        # the top is the next version's, written ahead of its release.
        made = made[made[0] > shipped : made.index(shipped) + 1]
    newest = max(made, default=shipped)
    open_ = [r for r in after if not (newest and (own := _version(r)) and own <= newest)]
    known = Counter(_words(n.text) for release in before for n in release.notes)
    kept = Counter(_words(n.text) for r in after if r not in open_ for n in r.notes)
    waiting = known - kept
    notes = [note for release in open_ for note in release.notes]
    gone = list(waiting - Counter(_words(note.text) for note in notes))
    rst = markup_of(path) == "rst"
    return [
        read_note(note.text, path, note.section, rst=rst)
        for note in notes
        if (words := _words(note.text)) not in waiting
        and not _PLACEHOLDER.fullmatch(note.text[:100])
        and not _CREDITS.fullmatch(note.section or "")
        and not get_close_matches(words, gone, 1, _ALIKE)
    ]


def _version(release: Release) -> Version | None:
    number = read_version(release.version) if release.version else None
    return number.version if number else None


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()))


def changelogs_of(paths: Iterable[str], folder: str | None, configured: str | None) -> list[str]:
    return (
        [configured]
        if configured
        else [p for p in paths if p.rpartition("/")[0] == (folder or "") and is_changelog(p)]
    )
