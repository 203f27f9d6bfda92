"""Tell a changelog's headings from its text, and find the version and date in them."""

import re
from collections.abc import Callable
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
RULE = lazy_regex(r"([-=~^*+#_\"'`])\1{2,}+$")
DEFINITION = lazy_regex(r" {0,3}\[(?P<label>[^\]]++)\]: *+(?P<url>\S++)(?: +[\"'(].*)?$")
_BULLET_TITLE = lazy_regex(r"(\*\*|)([^\W\d_]++(?:(?: [&/] |[ /'-])[^\W\d_]++){0,2})(:?\1:?)")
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


def extra_words(title: str) -> list[str]:
    """Return the parts of an unreleased title beside its version, its date and its status."""
    parts = read_title(title)
    text = title
    for known in filter(None, (parts.date, parts.version)):
        text = text.replace(known[0], "\0", 1)
    text = re.sub(r"\[(\0|unreleased)\]\([^\s()]*+\)", "\0", text, flags=re.IGNORECASE)
    while (shorter := _PENDING.sub("\0", text)) != text:
        text = shorter
    pieces = (piece.strip(" -\u2013\u2014/:,*") for piece in re.split(r"[(\[]*\0[)\]]*", text))
    # A bracket may have lost its partner, as in "(Aurora, unreleased)".
    pieces = (p if p.count("(") == p.count(")") else p.strip("()") for p in pieces)
    return [p for p in pieces if not (_PLAIN_START.fullmatch(f"{p} ") or _PENDING.search(p))]


def split_tag(tag: str) -> tuple[str, str]:
    """Return a tag's family and version: "lamp-" and "v1.2". Other names have no family."""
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


class Blocks(NamedTuple):
    """A file's structure, as its markup gives it."""

    kinds: list[LineKind]
    #: Those with # or an underline.
    headings: list[Heading]
    #: The index of a note's last line, from that of its first and whether its release has a
    #: heading without markup.
    note_end: Callable[[int, bool], int]


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def hash_heading(line: str, number: int) -> Heading | None:
    """Return the heading of a line such as "## Fixed"."""
    if len(line) > LONGEST_TITLE or not (marks := _ATX.match(line)):
        return None
    title = re.sub(r" #+$", "", line[marks.end() :]).rstrip()
    after = line[marks.end() + len(title) :]
    return Heading(title, number, number, len(marks[1]), marks[0], after)


def bullet_title_at(lines: list[str], at: int) -> Heading | None:
    """Return the heading of a line such as "* Fixed:", if bullets are nested right below it.

    It has only words: three at most, or two if it has neither stars nor a colon.
    """
    bullet = BULLET.match(lines[at])
    if not (bullet and (title := _BULLET_TITLE.fullmatch(lines[at], bullet.end()))):
        return None
    below = next(filter(None, lines[at + 1 : at + 3]), "")
    if not BULLET.match(below) or indent_of(below) < indent_of(lines[at]) + 2:
        return None
    if not title[3] and len(re.findall(r" \w", title[2])) > 1:
        return None
    return Heading(title[2], at + 1, at + 1, None, bullet[0] + title[1], title[3])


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
