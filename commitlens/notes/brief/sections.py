"""The section in which a reader looks for an entry."""

import re
from functools import cache

from commitlens.messages.prefix import PREFIXES
from commitlens.messages.references import tells_of_vulnerability
from commitlens.model import Kind
from commitlens.notes.entries import BREAKING, DEPRECATED, REMOVED, SECURITY, TITLES
from commitlens.regex import lazy_regex

# What authors call the sections, without words such as "new" and "changes".
_NAMES = {
    BREAKING: "breaking incompatible major upgrade",
    SECURITY: "security",
    DEPRECATED: "deprecated deprecation deprecations deprecate",
    REMOVED: "removed removal removals remove",
    TITLES["feature"]: f"added add additions new {PREFIXES['feature']}",
    TITLES["refactor"]: "changed change improved improvement improvements enhancement enhancements",
    TITLES["fix"]: f"bugfixes bugs {PREFIXES['fix']}",
    TITLES["performance"]: PREFIXES["performance"],
    TITLES["docs"]: f"documented {PREFIXES['docs']}",
    TITLES["dependency"]: PREFIXES["dependency"],
    TITLES["other"]: "other misc miscellaneous",
}
_BY_NAME = {name: title for title, names in _NAMES.items() for name in names.split()}
_FILLER = {
    "changes",
    "new",
    "notes",
    "and",
    "updates",
    "backward",
    "backwards",
    "improved",
    "issues",
}
_KINDS = {title: kind for kind, title in TITLES.items()}

_LEAD = r"(?:\[[^]]{0,40}\] ?|[\w./ -]{1,30}: ){0,3}"
_REMOVES = lazy_regex(rf"{_LEAD}(?:remove[sd]?|drop(?:s|ped)?|delete[sd]?)\b", re.IGNORECASE)
_IS_REMOVED = lazy_regex(
    r"\b(?:is|are|was|were|been) (?:now )?(?:removed|dropped)\b|no longer supp"
)
_DEPRECATES = lazy_regex(
    r"(?<!un)(?<!un-)\bdeprecat(?:e|es|ing)\b|^deprecated\b|\badd\w* (?:a )?deprecation"
    r"|\b(?:is|are|as|now|been) deprecated\b",
    re.IGNORECASE,
)
_DROPS_SUPPORT = lazy_regex(
    r"\b(?:drop|remov)\w* (?:\S+ ){0,4}support\b|no longer support", re.IGNORECASE
)


def drops_support(text: str) -> bool:
    """Whether an entry says that something is no longer supported."""
    return bool(_DROPS_SUPPORT.search(text[:200]))


@cache
def section_named(category: str) -> str | None:
    """Return our section for an author's heading, tag or type, if it is one of ours."""
    words = re.findall(r"[a-z]+", category.lower().partition("(")[0])
    titles = [_BY_NAME.get(word) for word in [w for w in words if w not in _FILLER] or words]
    if BREAKING in titles and "upgrade" not in words[1:]:
        return BREAKING
    return titles[0] if titles and all(titles) else None


def kind_of(section: str | None) -> Kind | None:
    """Return the kind of change that a section is for, if it is for one."""
    return _KINDS.get(section or "")


def section_by_words(text: str, kind: Kind, scope: str | None = None) -> str | None:
    """Return Security, Deprecated or Removed, if the first sentence of an entry tells of that."""
    sentence = re.sub("`[^`]*`", "``", text[:400]).partition(". ")[0].partition("\n")[0]
    if tells_of_vulnerability(sentence) or (scope or "").lower() == "security":
        return SECURITY
    if kind in ("fix", "performance"):  # "Remove a race" takes nothing from users
        return None
    if _REMOVES.match(sentence) or _IS_REMOVED.search(sentence):
        return REMOVED
    return DEPRECATED if _DEPRECATES.search(sentence) else None
