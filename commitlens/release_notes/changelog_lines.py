"""Tell a changelog's headings, code and comments from its text, line by line."""

import re
from dataclasses import dataclass
from typing import Literal

from commitlens.release_notes.changelog_titles import LONGEST_TITLE

Markup = Literal["markdown", "rst", "text"]
#: "trailer" is what may follow a release's text: a rule, a link's definition or an anchor.
LineKind = Literal["blank", "text", "code", "comment", "trailer", "heading"]

#: An "o" is a word in some languages, so it needs more space or a capital after it.
BULLET = re.compile(r"[ \t]*+(?:[-*+•]|o(?=  |\t| [A-Z])|\d{1,3}[.)])[ \t]++(?=\S)")
ANCHOR = re.compile(r"<a (?:name|id)=|\.\. _.*:$|\(\S+\)=$")
_ATX = re.compile(r" {0,3}(#{1,6})[ \t]++(?=\S)")
_RULE = re.compile(r"([-=~^*+#_\"'`])\1{2,}+$")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?=[^`]*+$)|~{3,}+)")
_DEFINITION = re.compile(r" {0,3}\[[^\]]++\]: *+\S++(?: +[\"'(].*)?$")
_LABEL = re.compile(r"( *+\*\*)([^*]{1,60}?)(:?\*\*:?)$|( *+)(\w[\w/-]*+(?: [\w/-]++){0,2})(:?)$")


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading, and how it is written. Lines count from 1."""

    title: str
    first_line: int
    last_line: int
    #: 1 is the outermost. None where only its words or its place make the line a heading.
    level: int | None = None
    #: What stands around the title on its line, such as "## ".
    before: str = ""
    after: str = ""
    underline: str = ""
    overlined: bool = False


def kinds_of(lines: list[str], markup: Markup) -> list[LineKind]:
    """The kind of each line, short of headings. A block that is never closed is text."""
    kinds: list[LineKind] = []
    unclosed: set[str] = set()
    while (at := len(kinds)) < len(lines):
        if not (line := lines[at]):
            kinds.append("blank")
            continue
        kind: LineKind = "text"
        end = at
        if ANCHOR.match(line) or _DEFINITION.match(line) or _RULE.match(line):
            kind = "trailer"
        if markup != "markdown" and (line == ".." or line.startswith(".. ")):
            kind = "trailer" if kind == "trailer" else "comment"
            while end + 1 < len(lines) and lines[end + 1][:1] in ("", " ", "\t"):
                end += 1
            while not lines[end]:
                end -= 1
        elif markup != "rst" and (block := _block(line, at, markup)) and block[1] not in unclosed:
            ends = re.compile(block[1])
            later = range(at + (block[1] != "-->"), len(lines))
            if (last := next((n for n in later if ends.search(lines[n])), None)) is None:
                unclosed.add(block[1])
            else:
                kind, end = block[0], last
        kinds += [kind] * (end - at + 1)
    return kinds


def _block(line: str, at: int, markup: Markup) -> tuple[LineKind, str] | None:
    """The kind of block that `line` opens, and a pattern for its last line."""
    if line.lstrip().startswith("<!--"):
        return "comment", "-->"
    if at == 0 and line == "---":
        return "comment", "^---$"  # front matter
    if markup == "markdown" and (fence := _FENCE.match(line)):
        return "code", rf"^\s*+{fence[1][:9]}"
    return None


def marked_headings(lines: list[str], kinds: list[LineKind], markup: Markup) -> list[Heading]:
    """The headings with # or an underline. Their lines become "heading" in `kinds`."""
    headings = []
    # In Markdown a character has its level; elsewhere levels go by order of first use.
    ranks = ["=", "-"] if markup == "markdown" else []
    for at, line in enumerate(lines):
        if kinds[at] != "text" or len(line) > LONGEST_TITLE:
            continue
        below = lines[at + 1] if at + 1 < len(lines) else ""
        if markup != "rst" and (atx := _ATX.match(line)):
            title = re.sub(r" #+$", "", line[atx.end() :]).rstrip()
            after = line[atx.end() + len(title) :]
            heading = Heading(title, at + 1, at + 1, len(atx[1]), atx[0], after)
        elif _RULE.match(below) and kinds[at + 1] == "trailer" and not BULLET.match(line):
            above = kinds[at - 1] if at else "blank"
            overlined = above == "trailer" and lines[at - 1][:3] == below[:3]
            if not overlined and (above == "text" or line[0].isspace()):
                continue
            ranks += [] if below[0] in ranks else [below[0]]
            level, indent = ranks.index(below[0]) + 1, line[: -len(line.lstrip())]
            first = at + 1 - overlined
            heading = Heading(line.strip(), first, at + 2, level, indent, "", below, overlined)
        else:
            continue
        headings.append(heading)
        for number in range(heading.first_line, heading.last_line + 1):
            kinds[number - 1] = "heading"
    return headings


def label_at(lines: list[str], at: int) -> Heading | None:
    """The heading of a line such as "**Fixed**" or "New features:", if a list follows it.

    Without stars or a colon, the line must be flush left, and the list indented right below it.
    """
    if not (label := _LABEL.match(lines[at])):
        return None
    if not BULLET.match(next(filter(None, lines[at + 1 : at + 3]), "")):
        return None
    before, title, after = (part for part in label.groups() if part is not None)
    if not after and (before or not lines[at + 1][:1].isspace()):
        return None
    return Heading(title, at + 1, at + 1, None, before, after)
