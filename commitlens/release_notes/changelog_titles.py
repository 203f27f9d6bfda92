"""Find the version and the date in the title of a changelog's heading."""

import re
from dataclasses import dataclass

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
_DATE = re.compile(
    rf"(?<![\w.])(?:{_WEEKDAY})?(?:\d{{4}}(?P<a>[-/.])\d\d?(?P=a)\d\d?|\d{{4}}-{_MONTH}-\d\d?"
    rf"|\d\d?(?P<b>[-/.])\d\d?(?P=b)\d{{4}}"
    rf"|(?:{_MONTH} +{_DAY}|(?:{_DAY}[ -])?{_MONTH}),?{_TIME}[ -]+\d{{4}})\b{_TIME}",
    re.IGNORECASE,
)
_SUFFIX = r"(?:[-+~.]?[a-z0-9]++(?:[-+~.][a-z0-9]++)*+| (?:rc|alpha|beta) ?\d++)?"
_VERSION = re.compile(
    rf"(?<![a-z0-9.])(?:v?\d++(?:\.\d++)++{_SUFFIX}|v\d++\b(?!\.)"
    r"|(?:(?<=version )|(?<=release )|^|(?<=^\[))\d++(?=\]| *+$| [-(]))",
    re.IGNORECASE,
)
_TARGET = re.compile(r"(?<=\])\([^\s()]*+\)")
_PENDING = re.compile(
    r"\b(?:unreleased|not (?:yet )?released|(?:in|under) development)\b"
    r"|(?:^|[-(\[/] ?)(?:future|tb[ad]|upcoming|in progress|(?:\d{4}|y{4})-(?:xx|\?\?|mm)\S*)\W*$"
    r"|^\W*(?:(?:v?next|upcoming|development|dev)(?: release| version| changes)?"
    r"|main|master|trunk|head)\W*$",
    re.IGNORECASE,
)
_PLAIN_START = re.compile(r"\W*+(?:(?:version|ver|release)\W++)?", re.IGNORECASE)
_DATE_WORDS = re.compile(r"\b(?:released?|date|on)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Title:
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
