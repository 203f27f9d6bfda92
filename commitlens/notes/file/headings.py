"""Tell a changelog's headings from its text, and find the version and date in them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from commitlens.regex import lazy_regex

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
LONGEST_TITLE = 300

_MONTH = "(?:{}|Sept)\\b\\.?".format("|".join(f"{name}|{name[:3]}" for name in MONTHS))
_WEEKDAY = "(?:{}),? +".format("|".join(f"{name}|{name[:3]}" for name in WEEKDAYS))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"(?: \d\d:\d\d(?::\d\d)?(?: (?-i:[A-Z]{3,4}|[+-]\d{4})\b)?)?"
_DATE = lazy_regex(
    rf"(?<![\w.])(?:{_WEEKDAY})?(?:\d{{4}}(?P<a>[-/.])\d\d?(?P=a)\d\d?|\d{{4}}-{_MONTH}-\d\d?"
    rf"|\d\d?(?P<b>[-/.])\d\d?(?P=b)\d{{4}}"
    rf"|(?:{_MONTH} +{_DAY}|(?:{_DAY}[ -])?{_MONTH}),?{_TIME}[ -]+\d{{4}})\b{_TIME}",
    re.IGNORECASE,
)
_SUFFIX = r"(?:[-+~.]?[a-z0-9]++(?:[-+~.][a-z0-9]++)*+| (?:rc|alpha|beta) ?\d++)?"
_VERSION = lazy_regex(
    rf"(?<![a-z0-9.])(?:v?\d++(?:\.\d++)++{_SUFFIX}|v\d++\b(?!\.)"
    r"|(?:(?<=version )|(?<=release )|^|(?<=^\[))\d++(?=\]| *+$| [-(]))",
    re.IGNORECASE,
)
_TARGET = lazy_regex(r"(?<=\])\([^\s()]*+\)")
_PENDING = lazy_regex(
    r"\b(?:unreleased|not (?:yet )?released|(?:in|under) development)\b"
    r"|(?:^|[-(\[/] ?)(?:future|tb[ad]|upcoming|in progress|(?:\d{4}|y{4})-(?:xx|\?\?|mm)\S*)\W*$"
    r"|^\W*(?:(?:v?next|upcoming|development|dev)(?: release| version| changes)?"
    r"|main|master|trunk|head)\W*$",
    re.IGNORECASE,
)
_PLAIN_START = lazy_regex(r"\W*+(?:(?:version|ver|release)\W++)?", re.IGNORECASE)
_DATE_WORDS = lazy_regex(r"\b(?:released?|date|on)\b", re.IGNORECASE)

Markup = Literal["markdown", "rst", "text"]
#: "trailer" is what may follow a release's text: a rule, a link's definition or an anchor.
LineKind = Literal["blank", "text", "code", "comment", "trailer", "heading"]

#: An "o" is a word in some languages, so it needs more space or a capital after it.
BULLET = lazy_regex(r"[ \t]*+(?:[-*+•]|o(?=  |\t| [A-Z])|\d{1,3}[.)])[ \t]++(?=\S)")
ANCHOR = lazy_regex(r"<a (?:name|id)=|\.\. _.*:$|\(\S+\)=$")
_ATX = lazy_regex(r" {0,3}(#{1,6})[ \t]++(?=\S)")
_RULE = lazy_regex(r"([-=~^*+#_\"'`])\1{2,}+$")
_FENCE = lazy_regex(r"[ \t]*+(`{3,}+(?=[^`]*+$)|~{3,}+)")
_DEFINITION = lazy_regex(r" {0,3}\[[^\]]++\]: *+\S++(?: +[\"'(].*)?$")
_LABEL = lazy_regex(r"( *+\*\*)([^*]{1,60}?)(:?\*\*:?)$|( *+)(\w[\w/-]*+(?: [\w/-]++){0,2})(:?)$")


class Title(NamedTuple):
    """A title in its parts. A link's target is cut down to "()"."""

    text: str
    version: re.Match[str] | None
    date: re.Match[str] | None
    #: Whether it says that the release is not out yet.
    pending: bool

    @property
    def name(self) -> str | None:
        """The version, or else what stands before the date, or else the date."""
        if self.version:
            return self.version[0]
        if self.date and not self.pending:
            return self.text[: self.date.start()].strip(" []()-/:,*") or self.date[0]
        return None

    @property
    def prefix(self) -> str:
        return self.text[: self.version.start()] if self.version else ""

    @property
    def family(self) -> str:
        """What is joined to the version as in a tag: "lamp-" in "lamp-1.2"."""
        joined = re.search(r"@?\w[\w./@-]*+$", self.prefix)
        return joined[0] if joined else ""

    @property
    def remark(self) -> str:
        """The words after the version that are no part of a date."""
        rest = self.text[self.version.end() :] if self.version else self.text
        rest = rest.replace(self.date[0], "") if self.date else rest
        return " ".join(re.findall(r"\w+", _DATE_WORDS.sub("", rest)))

    @property
    def is_certain(self) -> bool:
        """Whether it can only be a release's, unlike "Python 3.9" or "3.9 support"."""
        if not self.version:
            return self.pending and len(self.remark.split()) == 1
        if self.date or self.pending:
            return True
        return bool(_PLAIN_START.fullmatch(self.prefix)) and not self.remark


@lru_cache(maxsize=4096)  # a heading is read to find releases, their versions and their form
def read_title(title: str) -> Title:
    text = _TARGET.sub("()", title)[:LONGEST_TITLE]
    dates = list(_DATE.finditer(text))
    date = dates[-1] if dates else None
    # A date with dots looks like a version, and is one if there is no other.
    version = _VERSION.search(text.replace(date[0], "\0" * len(date[0])) if date else text)
    if date and not version and (version := _VERSION.fullmatch(text, *date.span())):
        date = None
    return Title(text, version, date, _PENDING.search(text) is not None)


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's family and its version: "lamp-" and "v1.2". Any other name is its own version."""
    version = _VERSION.search(tag)
    return (tag[: version.start()], tag[version.start() :]) if version else ("", tag)


class Heading(NamedTuple):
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
