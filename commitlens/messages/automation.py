"""The commits that only make a release, and the authors that are programs."""

import re

from commitlens.messages.prefix import conventional
from commitlens.messages.titles import clean

_VERSION = r"'?(?:[\w@/-]{1,60}[-@])?v?\d+\.\d[\w.+-]*'?"
_NOTES = r"(?:change ?log|changes|release notes|news)(?:\.\w+)?"
_HOUSEKEEPING = re.compile(
    rf"(?:(?:prep(?:are|aring)?|cut|tag|start|begin|open) (?:for |to )?(?:the |a )?)?"
    rf"(?:(?:next|new) )?(?:release|version|development(?: iteration| cycle| version)?"
    rf"|{_VERSION}(?: release| development)?)(?: version| candidate)?"
    rf"(?::? (?:of |for )?{_VERSION})?"
    rf"|(?:bump|bumped|increment|set|setting|update) (?:the |up )?(?:(?:major|minor|patch) )?"
    rf"versions?"
    rf"(?: number)?(?::? (?:to |for |from )?{_VERSION}(?: (?:→|->|to) {_VERSION})?)?"
    rf"|(?:update|prepare|add|finali[sz]e) (?:the )?{_NOTES}"
    rf"(?: (?:to |for )?(?:release|{_VERSION}))?"
    r"|(?:prepare|release|publish) [\w@/-]+ v?\d+\.\d+\.\d[\w.+-]*(?: release)?"
    # As maven-release-plugin, gradle-release, cargo-release, Changesets, release-please, Lerna
    # and zest.releaser word theirs.
    r"|\[(?:maven-release-plugin|gradle release plugin)\].*|\(cargo-release\).*|version packages"
    rf"|release (?:main|master)|publish(?: {_VERSION})?|back to development(?:: {_VERSION})?"
    r"|post-release version bump",
    re.IGNORECASE,
)
_PACKAGE = re.compile(r"(?!release|version)[\w@/-]{1,60}[-@]v?\d+\.\d[\w.+-]*", re.IGNORECASE)
_BOT = re.compile(
    r"[a-z]Bot$|(?i:\[bot\]|\(bot\)|(?:^|[ _.-])(?:ro)?bot$|^(?:dependabot|renovate|bors|copilot"
    r"|github[ -]actions?|pre-commit[ .-]ci|semantic-release|greenkeeper|weblate|jenkins)$)"
)


def is_housekeeping(title: str, *, tagged: bool = False) -> bool:
    """Whether all that a title tells is that there was a release, or notes for one.

    Unless its commit is `tagged`, a title such as "qs@6.1.0" may as well move a dependency.
    """
    prefix = conventional(title)
    if prefix and (prefix.breaking or prefix.kind not in (None, "docs", "build", "ci")):
        return False
    text = clean(title)[0][:200]
    return tagged if _PACKAGE.fullmatch(text) else bool(_HOUSEKEEPING.fullmatch(text))


def is_bot(name: str) -> bool:
    """Whether an author's name is that of a program."""
    return bool(_BOT.search(name))
