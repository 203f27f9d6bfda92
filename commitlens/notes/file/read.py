"""Read a changelog file, in Markdown, reStructuredText or plain text, into releases and notes.

Lines count from 1, and end at LF, CRLF or CR.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath

from commitlens.notes.file.headings import (
    ANCHOR,
    BULLET,
    Blocks,
    Heading,
    LineKind,
    Markup,
    bullet_title_at,
    indent_of,
    label_at,
    read_title,
)
from commitlens.notes.file.plain import plain_blocks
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
_PLACEHOLDER = lazy_regex(
    r"(?:\[\w{1,20}\])?\W*+"
    r"(?:none|n/?a|tbd|todo|nothing(?: \w+){0,3}|no (?:\w+ ){0,2}changes(?: yet)?)?\W*+",
    re.I,
)
_LINES_A_RELEASE = 40  # a first guess at how much to read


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


def is_placeholder(text: str) -> bool:
    """Whether a note only says that there is none, as "Nothing yet" does."""
    return _PLACEHOLDER.fullmatch(text[:100]) is not None


def read_changelog(text: str, name: str, *, releases: int | None = None) -> ChangelogFile:
    """Return the releases of the changelog `text`, in its order. Only `name`'s suffix matters.

    With `releases`, the result has at least that many if the file does, each of them whole, and
    may lack the rest of the file. Results are cached, so do not change them.
    """
    return _read_text(text, markup_of(name) or "text", releases)


@lru_cache(maxsize=16)
def _read_text(text: str, markup: Markup, releases: int | None) -> ChangelogFile:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = [line.rstrip() for line in text.removesuffix("\n").split("\n")]
    size = len(lines) if releases is None else (releases + 2) * _LINES_A_RELEASE
    while size < len(lines):
        file = _read_lines(lines[:size], markup)
        if len(file.releases) > (releases or 0) + 1:
            file.releases.pop()  # it may be cut short
            return file
        size *= 3
    return _read_lines(lines, markup)


def _read_lines(lines: list[str], markup: Markup) -> ChangelogFile:
    if markup == "markdown":
        from commitlens.notes.file.markdown import markdown_blocks

        blocks = markdown_blocks(lines)
    else:
        blocks = plain_blocks(lines, is_rst=markup == "rst")
    file = ChangelogFile([], blocks.headings, lines, blocks.kinds)
    opening = _release_headings(file.headings) or _bare_headings(file)
    by_line = {heading.first_line: heading for heading in file.headings}
    starts = [*(_with_anchor(lines, heading.first_line) for heading in opening), len(lines) + 1]
    for heading, start, following in zip(opening, starts, starts[1:], strict=False):
        release = Release(heading.title, None, None, start, following - 1, heading)
        _read_version(file, release)
        _read_notes(file, release, blocks, by_line, is_alone=len(opening) == 1)
        file.releases.append(release)
    return file


def _release_headings(headings: list[Heading]) -> list[Heading]:
    """Return the headings that surely name a release, and others with a version at their level."""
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


def _read_notes(
    file: ChangelogFile, release: Release, blocks: Blocks, headings: dict[int, Heading],
    is_alone: bool,
) -> None:  # fmt: skip
    """Add the sections and notes. An outer heading ends the release early."""
    at, section = release.date_line or release.heading.last_line, None
    notes: list[Note] = []
    nested_until = -1  # the index of the last line below a bullet that is a title
    while at < release.last_line:
        heading, last = headings.get(at + 1), at
        if 0 <= nested_until < at:
            section, nested_until = None, -1
        if file.kinds[at] == "text":
            last = min(blocks.note_end(at, release.heading.level is None), release.last_line - 1)
            if nested_until < 0 and not (release.sections and release.sections[-1].level):
                # A text with one item and no version is a single note, as a fragment is.
                is_whole = is_alone and not (release.version or notes or release.sections)
                is_whole = is_whole and "text" not in file.kinds[last + 1 :]
                if not is_whole and (heading := bullet_title_at(file.lines, at)):
                    nested_until = last
                heading = heading or label_at(file.lines, at)
        if heading:
            if heading.level and heading.level < (release.heading.level or 0):
                release.last_line = at
                break
            release.sections.append(heading)
            last, section = heading.last_line - 1, heading.title
        elif file.kinds[at] == "text":
            notes.append(_note(file, at, last, section))
        at = last + 1
    # Prose beside a list only introduces it.
    listed = {note.section for note in notes if note.bullet.strip()}
    prose = {*listed, None} if listed else set()
    release.notes = [note for note in notes if note.bullet.strip() or note.section not in prose]


def _note(file: ChangelogFile, first: int, last: int, section: str | None) -> Note:
    """Return the list item or the paragraph on the lines with the indexes `first` to `last`."""
    lines, kinds = file.lines, file.kinds
    bullet = BULLET.match(lines[first])
    lead = bullet[0] if bullet else lines[first][: -len(lines[first].lstrip())]
    margin = len(lead.expandtabs())
    parts, previous, inner, verbatim = [lines[first][len(lead) :]], first, margin, False
    for at in range(first + 1, last + 1):
        if kinds[at] in ("blank", "comment"):
            continue
        line, depth, gap = lines[at].expandtabs(), indent_of(lines[at]), not lines[at - 1]
        item = BULLET.match(line) if kinds[at] == "text" else None
        verbatim = kinds[at] == "code" or (depth > inner and (gap or verbatim) and not item)
        if item or gap or verbatim or kinds[previous] == "code":
            kept = "  " * bool(item) + line[min(depth, margin) :]
            parts += ["\n\n" if gap and not item else "\n", kept]
        else:
            parts += [" ", line.strip()]
        previous, inner = at, len(item[0]) if item else inner
    return Note(_COMMENT.sub("", "".join(parts)), section, first + 1, previous + 1, lead)
