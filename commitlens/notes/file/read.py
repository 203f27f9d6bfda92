"""Read a changelog file, in Markdown, reStructuredText or plain text, into releases and notes.

Lines count from 1 and end at a line feed, as in git.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

from commitlens.notes.file.headings import (
    ANCHOR,
    BULLET,
    Heading,
    LineKind,
    Markup,
    kinds_of,
    label_at,
    marked_headings,
    read_title,
)
from commitlens.regex import lazy_regex

_MARKUPS: dict[str, Markup] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".qmd"), "markdown"),
    ".rst": "rst",
    ".txt": "text",
}
_WORDS = r"change[-_ ]?logs?|changes|news|history|release[-_ ]?notes|releases|what'?s[-_ ]?new"
_NAME = lazy_regex(rf"(?:\d+[-_])?(?:{_WORDS})(?:[-_.]v?\d[\w.-]*)?", re.IGNORECASE)
_NUMBERED = lazy_regex(r"(?:version|release)?[-_]?v?\d+(?:\.(?:\d+|x))+", re.IGNORECASE)
_FILE_TITLE = lazy_regex(r"change ?log|release notes", re.IGNORECASE)
_MOST_WORDS = 4  # beside the version and the date in a heading without markup
_COMMENT = lazy_regex(r" ?(?<!`)<!--[^<>]*+>")


@dataclass(slots=True)
class Note:
    #: Wrapped lines are joined. Nested bullets, paragraphs and code start lines of their own.
    text: str
    #: The title of the nearest heading above it within its release.
    section: str | None
    first_line: int
    last_line: int
    #: What stands before its text: the indentation, and the bullet if it has one.
    bullet: str


@dataclass(slots=True)
class Release:
    title: str
    #: As the title spells it; None for what is not released yet.
    version: str | None
    #: The version that an unreleased heading announces, as in "2.0 (unreleased)".
    planned: str | None
    #: From the heading, or the anchor above it, to the line before the next release.
    first_line: int
    last_line: int
    heading: Heading
    #: A line below the heading that only gives the date, or says "Unreleased".
    date_line: int | None = None
    sections: list[Heading] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


@dataclass(slots=True)
class ChangelogFile:
    #: Empty where no heading names a release.
    releases: list[Release]
    #: Those with # or an underline, of releases or not.
    headings: list[Heading]
    lines: list[str] = field(repr=False)
    kinds: list[LineKind] = field(repr=False)


def is_changelog(path: str | PurePath) -> bool:
    """Whether `path` is named as changelogs are, or for a version in a folder named so."""
    path = PurePath(path)
    is_document = path.suffix.lower() in _MARKUPS
    stem = path.stem if is_document else path.name
    if not is_document and (stem.islower() and stem != "changelog"):
        return False  # a script called `history`
    if not is_document and re.search(r"\.[a-z]{2,}$", stem):
        return False
    in_folder = _NUMBERED.fullmatch(stem) and _NAME.fullmatch(path.parent.name)
    return bool(_NAME.fullmatch(stem) or in_folder)


def markup_of(name: str) -> Markup | None:
    """The markup that a file's suffix tells."""
    return _MARKUPS.get(PurePath(name).suffix.lower())


def read_changelog(text: str, name: str) -> ChangelogFile:
    """The releases of the changelog `text`, in its order. Only the suffix of `name` matters."""
    markup = markup_of(name) or "text"
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n")]
    kinds = kinds_of(lines, markup)
    headings = marked_headings(lines, kinds, markup)
    file = ChangelogFile([], headings, lines, kinds)
    opening = _release_headings(headings) or _bare_headings(file)
    by_line = {heading.first_line: heading for heading in headings}
    starts = [*(_with_anchor(lines, heading.first_line) for heading in opening), len(lines) + 1]
    for heading, start, following in zip(opening, starts, starts[1:], strict=False):
        release = Release(heading.title, None, None, start, following - 1, heading)
        _read_version(file, release)
        _read_notes(file, release, by_line)
        file.releases.append(release)
    return file


def _release_headings(headings: list[Heading]) -> list[Heading]:
    """Those that can only name a release, and those with a version that are written alike."""
    titles = [read_title(heading.title) for heading in headings]
    found: list[Heading] = []
    for number, (heading, title) in enumerate(zip(headings, titles, strict=True)):
        if title.is_certain:
            found.append(heading)
        elif not (title.name or title.pending):
            continue
        elif found:
            last = found[-1]
            if (heading.level or 0) <= (last.level or 0) and heading.overlined == last.overlined:
                found.append(heading)
        elif number or not _is_file_title(headings):
            found.append(heading)
    return found


def _is_file_title(headings: list[Heading]) -> bool:
    """Whether the first heading, such as "Lamp 3.7", stands over the releases."""
    first, *rest = headings
    inner = next((h for h in rest if read_title(h.title).is_certain), None)
    if inner is None:
        return bool(re.search("change ?log", first.title, re.IGNORECASE))
    alone = all(heading.level != first.level for heading in rest)
    return alone or bool(_FILE_TITLE.search(first.title))


def _bare_headings(file: ChangelogFile) -> list[Heading]:
    """Lines such as "ver 5.66:" that open a paragraph, in the wording that most of them share.

    Projects change that wording, so a line with little but a version and a date counts in any.
    """
    found = []
    for at, line in enumerate(file.lines):
        if file.kinds[at] == "text" and not line[0].isspace():
            if at and file.kinds[at - 1] == "text" and not file.lines[at - 1][0].isspace():
                continue
            title = read_title(line)
            is_short = title.version and not title.remark and len(title.prefix.split()) <= 3
            if title.is_certain or (is_short and not line.endswith(".")):
                found.append((Heading(line, at + 1, at + 1), title))
    prefixes = Counter(title.prefix for _, title in found if title.version)
    prefix, times = next(iter(prefixes.most_common(1)), ("", 0))
    return [
        heading
        for heading, title in found
        if not title.version
        or (title.prefix == prefix and (times > 1 or title.is_certain))
        or (title.date and len(f"{title.prefix} {title.remark}".split()) <= _MOST_WORDS)
    ]


def _with_anchor(lines: list[str], line: int) -> int:
    above = line - 1
    while above > 0 and not lines[above - 1]:
        above -= 1
    return above if above and ANCHOR.match(lines[above - 1]) else line


def _read_version(file: ChangelogFile, release: Release) -> None:
    title = read_title(release.title)
    pending = title.pending
    body = range(release.heading.last_line, release.last_line)
    at = next((n for n in body if file.kinds[n] not in ("blank", "comment")), None)
    if at is not None and file.kinds[at] == "text" and not BULLET.match(file.lines[at]):
        line = read_title(file.lines[at])
        if (line.date and not line.remark) or (line.pending and len(line.remark.split()) <= 3):
            release.date_line, pending = at + 1, pending or line.pending
    release.version, release.planned = (None, title.name) if pending else (title.name, None)


def _read_notes(file: ChangelogFile, release: Release, headings: dict[int, Heading]) -> None:
    """Add the sections and notes. An outer heading ends the release early."""
    at, section = release.date_line or release.heading.last_line, None
    notes: list[Note] = []
    while at < release.last_line:
        is_text = file.kinds[at] == "text"
        is_in_section = release.sections and release.sections[-1].level
        label = label_at(file.lines, at) if is_text and not is_in_section else None
        if heading := headings.get(at + 1, label):
            if heading.level and heading.level < (release.heading.level or 0):
                release.last_line = at
                break
            release.sections.append(heading)
            at, section = heading.last_line, heading.title
        elif is_text:
            notes.append(_note(file, at, release, section))
            at = notes[-1].last_line
        else:
            at += 1
    # Prose beside a list only introduces it.
    listed = {note.section for note in notes if note.bullet.strip()}
    prose = {*listed, None} if listed else set()
    release.notes = [note for note in notes if note.bullet.strip() or note.section not in prose]


def _note(file: ChangelogFile, first: int, release: Release, section: str | None) -> Note:
    """The list item or the paragraph that starts at the index `first`."""
    lines, kinds = file.lines, file.kinds
    bullet = BULLET.match(lines[first])
    lead = bullet[0] if bullet else lines[first][: -len(lines[first].lstrip())]
    indent, margin = _indent(lines[first]), len(lead.expandtabs())
    # Below a bare heading, indented lines without bullets are a note each.
    by_line = not bullet and indent > 0 and release.heading.level is None
    parts, last, inner, verbatim = [lines[first][len(lead) :]], first, margin, False
    for at in range(first + 1, release.last_line):
        if kinds[at] == "blank" or (kinds[at] == "comment" and _indent(lines[at]) > indent):
            continue
        line, depth, gap = lines[at].expandtabs(), _indent(lines[at]), not lines[at - 1]
        item = BULLET.match(line) if kinds[at] == "text" else None
        if item:
            belongs = bool(bullet) and depth >= indent + 2
        elif kinds[at] == "code":
            belongs = depth > indent or (at == last + 1 and kinds[last] == "code")
        else:
            is_lazy = kinds[at] == "text" and not (gap or by_line)
            belongs = kinds[at] != "heading" and (depth > indent or is_lazy)
        if not belongs:
            break
        verbatim = kinds[at] == "code" or (depth > inner and (gap or verbatim) and not item)
        if item or gap or verbatim or kinds[last] == "code":
            kept = "  " * bool(item) + line[min(depth, margin) :]
            parts += ["\n\n" if gap and not item else "\n", kept]
        else:
            parts += [" ", line.strip()]
        last, inner = at, len(item[0]) if item else inner
    return Note(_COMMENT.sub("", "".join(parts)), section, first + 1, last + 1, lead)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
