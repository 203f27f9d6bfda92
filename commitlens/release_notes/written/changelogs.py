"""The notes that a changelog file gained from one version of it to another."""

import re
from collections import Counter
from difflib import get_close_matches

from packaging.version import Version

from commitlens.history.versions import read_version
from commitlens.release_notes.changelog_file import Release, markup_of, read_changelog
from commitlens.release_notes.written.note import Written, read_note

_PLACEHOLDER = re.compile(
    r"\W*(?:none|n/?a|tbd|todo|nothing(?: \w+){0,3}|no (?:\w+ ){0,2}changes(?: yet)?)?\W*", re.I
)
_CREDITS = re.compile(r"\W*(?:new |first.time )?contributors\W*", re.IGNORECASE)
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
