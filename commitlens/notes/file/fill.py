"""Add entries below a heading that a person wrote, each to its section. Nothing is removed.

One comment lists the entries that were dealt with, so that one which a person has since reworded
or deleted does not come back.
"""

import hashlib
import re
from collections import defaultdict

from commitlens.markup import short
from commitlens.notes.entries import Changelog, Entry
from commitlens.notes.entry_text import link_definitions
from commitlens.notes.file.read import ChangelogFile, Release, is_changelog
from commitlens.notes.text import Form, Item, items_of, section_lines, with_entry_form
from commitlens.regex import lazy_regex

_LISTED = lazy_regex(r"(?:<!--|\.\.) commitlens has listed((?: \w++)*+)(?: -->)?$")
_ID = lazy_regex(r"[( \[`]([0-9a-f]{7})(?:\]\(\S{1,500}\)| <\S{1,500}>`__)?\)$", re.MULTILINE)
_PULL_REQUEST = lazy_regex(r"(?:(?<![\w/])[#!]|\bpr\W{1,2}|/pull/)(\d{1,9})\b", re.IGNORECASE)


def listed_in(file: ChangelogFile, release: Release) -> tuple[int | None, list[str]]:
    """Return the index of our comment's line in `release`, and the keys that it lists."""
    for at in range(release.first_line, release.last_line):
        if match := _LISTED.match(file.lines[at]):
            return at, match[1].split()
    return None, []


def keys_in(file: ChangelogFile, release: Release) -> set[str]:
    """Return the keys of the entries that we wrote in `release`: their ids, else our comment's."""
    return _ids_in(release) or set(listed_in(file, release)[1])


def keys_of(notes: Changelog, form: Form) -> set[str]:
    return {_key(item) for _, items in items_of(notes, form) for item in items}


def _ids_in(release: Release) -> set[str]:
    return {id for note in release.notes for id in _ID.findall(note.text)}


def body_end(file: ChangelogFile, first: int, last: int) -> int:
    """Return the last line from `first` to `last` that is no blank, rule or link definition."""
    while last > first and file.kinds[last - 1] in ("blank", "trailer"):
        last -= 1
    return last


def filled(
    lines: list[str], file: ChangelogFile, release: Release, notes: Changelog, form: Form
) -> list[str]:
    """Return `lines`, read as `file`, with the entries of `notes` that `release` lacks."""
    form = with_entry_form(form, notes)
    comment_at, listed = listed_in(file, release)
    known = {*listed, *_ids_in(release)}
    words = "\n".join(" ".join(note.text.split()) for note in release.notes)
    theirs = "\n".join(note.text for note in release.notes if not _ID.search(note.text))
    all_words = _words(words)
    requests = {int(number) for number in _PULL_REQUEST.findall(theirs)}

    def is_new(item: Item) -> bool:
        source = item.source
        if _key(item) in known:
            return False
        text = " ".join("\n".join(item.lines).removeprefix(form.bullet).split())
        if f"\n{text}\n" in f"\n{words}\n":
            return False
        if not isinstance(source, Entry):
            return text not in words
        if source.source and is_changelog(source.source) and _words(source.subject) <= all_words:
            return False  # it was read from here
        is_quoted = re.search(rf"(?m)^{re.escape(source.subject)}\.?(?: \(|$)", theirs)
        return source.pull_request not in requests and not is_quoted

    end = body_end(file, release.heading.last_line, release.last_line)
    below: dict[int, list[str]] = defaultdict(list)  # what to put after each line
    sections: list[str] = []
    keys: list[str] = []
    entries: list[Entry] = []
    for title, items in items_of(notes, form):
        if not (new := list(filter(is_new, items))):
            continue
        keys += map(_key, new)
        entries += [item.source for item in new if isinstance(item.source, Entry)]
        if (at := _section_end(file, release, title)) is None:
            sections += ["", *section_lines(title, new, form)]
            continue
        in_list = any(note.last_line == at and note.bullet for note in release.notes)
        gap = form.spacing if in_list else form.gap if at == release.heading.last_line else [""]
        below[at] += [*gap, *section_lines(None, new, form)]
    if not keys:
        return lines
    below[end] += sections
    if definitions := [
        s for s in link_definitions(entries, form.entry, form.style) if s not in lines
    ]:
        below[end] += ["", *definitions]
    if form.style.comment:
        comment = form.style.comment.format(" ".join(["commitlens has listed", *listed, *keys]))
        if comment_at is None:
            below[end] += ["", comment]
        else:
            lines = [*lines[:comment_at], comment, *lines[comment_at + 1 :]]
    result = []
    for number, line in enumerate(lines, 1):
        result += [line, *below.get(number, ())]
        if below.get(number) and number < len(lines) and file.kinds[number:][:1] != ["text"]:
            result += [""] * bool(result[-1] and lines[number].strip())
    return result


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text.lower()))


def _key(item: Item) -> str:
    if not isinstance(item.source, Entry):
        return hashlib.sha256("".join(item.lines).encode(errors="replace")).hexdigest()[:7]
    return short(item.source.id)


def _section_end(file: ChangelogFile, release: Release, title: str | None) -> int | None:
    """Return the line that new entries of the section `title` follow; None if it is absent."""
    headings = [release.heading, *release.sections]
    titles = [None, *(heading.title.casefold() for heading in release.sections)]
    if (wanted := title and title.casefold()) not in titles:
        return None
    number = titles.index(wanted)
    first = headings[number].last_line
    last = [*(heading.first_line - 1 for heading in release.sections), release.last_line][number]
    own = (note for note in release.notes if note.section or not number)
    items = [note.last_line for note in own if first < note.first_line <= last]
    return max(items, default=body_end(file, first, last))
