"""The tags before a mailed patch's subject, such as `[PATCH net v3 2/7]`."""

import re
from typing import NamedTuple

from commitlens.regex import lazy_regex

#: Up to the bracket that says PATCH or RFC. Git takes later brackets off too; they may be words.
PATCH_TAGS = lazy_regex(
    r"(?:\[[^\]]{0,100}\] *){0,9}\[[^\]]{0,60}\b(?:PATCH|RFC)[^\]]{0,60}\] *", re.IGNORECASE
)
_BRACKETS = lazy_regex(r"(?:re: *)*+((?:\[[^\]]{0,100}\] *){0,10})", re.IGNORECASE)
_VERSION = lazy_regex(r"(?:\b|(?<=patch)|(?<=rfc)|_)v\.? ?(\d{1,3})(?!\d|\.\d)", re.IGNORECASE)
_PLACE = lazy_regex(r"(?<![\d.])(\d{1,4})(?: ?/ ?| of )(\d{1,4})\b")
_SAYS_NOTHING = lazy_regex(r"patch|[\W_]*", re.IGNORECASE)


class Tags(NamedTuple):
    #: 1 where the subject names none.
    version: int
    #: Its place in a series, 0 for the cover letter, and the length of that; None if not given.
    number: int | None
    total: int | None
    #: The other words in the brackets, such as `RFC`, `RESEND` or the name of a tree.
    words: tuple[str, ...]


def tags_of(subject: str) -> Tags:
    """Read all the brackets that open `subject`."""
    brackets = found[1] if (found := _BRACKETS.match(subject)) else ""
    place = _PLACE.search(brackets)
    version = _VERSION.search(rest := _PLACE.sub(" ", brackets))
    words = re.split(r"[\s,\[\]]+", _VERSION.sub(" ", rest))
    return Tags(
        int(version[1]) if version else 1,
        int(place[1]) if place else None,
        int(place[2]) if place else None,
        tuple(word for word in words if not _SAYS_NOTHING.fullmatch(word)),
    )
