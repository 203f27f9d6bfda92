"""What a message refers to: commits that it reverts, fixes or copies, issues and advisories."""

import re

from commitlens.messages.forges import CLOSES
from commitlens.messages.prefix import conventional
from commitlens.messages.titles import title_of, without_numbers
from commitlens.model import Commit
from commitlens.regex import lazy_regex, may_hold

_REVERTS = lazy_regex(r"This reverts\s+commit\s+([0-9a-f]{7,64})")
_PICKED = lazy_regex(r"cherry[ -]picked from commit ([0-9a-f]{7,64})")
_FIXES = lazy_regex(r"^[ \t]*fixes:[ \t]*(?:commit )?([0-9a-f]{7,64})\b", re.I | re.MULTILINE)
_CLOSES = lazy_regex(rf"\b{CLOSES}:? ((?:#\d{{1,9}}\b(?:,? (?:and )?)?){{1,20}})", re.I)
_BLAMED = lazy_regex(
    r"\b(?:(?:introduced|broken|broke|caused|regressed) (?:in|by)|regression (?:in|from|of))"
    r"\s(?:PR\s)?(?:#|\S{1,200}/pull/)(\d{1,9})\b",
    re.IGNORECASE,
)
_SECURES = lazy_regex(
    r"(?i)\bsecurity (?:fix|issue|hole|bug|flaw)|\bvulnerabilit|^\[?(?:sec|security)[]:]"
)
_ADVISORY = lazy_regex(r"\b(?:CVE-\d{4}-\d{4,9}|GHSA(?:-[0-9a-z]{4}){3})\b", re.IGNORECASE)
_TITLE = lazy_regex(r'(?:\[[^\]]{0,40}\] *)*(revert|re-?apply|re-?land)\b:? *"?(.*?)"?$', re.I)
#: Every message that reverts or reapplies a commit has one of these, in some case.
REVERT_WORDS = ("revert", "reappl", "re-appl", "reland", "re-land")
_UNDOES = lazy_regex(r"\b(?:revert(?:s|ed|ing)?|undo|roll(?:ed)? ?back|back(?:ed)? out)\b", re.I)
_IN_PART = lazy_regex(
    r"\b(?:partial(?:ly)?|partly) revert|\brevert.{0,70}\b(?:partially|partly|in part)\b", re.I
)


def reverted_ids(*commits: Commit) -> list[str]:
    """Return the ids in the "This reverts commit" lines of these commits."""
    return list(dict.fromkeys(id for c in commits for id in _REVERTS.findall(c.message or "")))


def picked_ids(commit: Commit) -> list[str]:
    """Return the ids in the notes that `git cherry-pick -x` left in a message."""
    message = commit.message or ""
    return _PICKED.findall(message) if "picked from" in message else []


def fixed_ids(commit: Commit) -> list[str]:
    """Return the ids in a message's `Fixes:` trailers."""
    message = commit.message or ""
    return [id.lower() for id in _FIXES.findall(message)] if may_hold(message, ("fixes:",)) else []


def blamed_requests(message: str) -> list[int]:
    """Return the pull requests that a message names as the cause of what it mends."""
    return list(map(int, _BLAMED.findall(message))) if "#" in message or "/" in message else []


def closed_issues(message: str, home: str | None = None) -> list[int]:
    """Return the issues that a message closes, by number or by their address under `home`."""
    if home:
        message = re.sub(rf"{re.escape(home)}(?:/-)?/issues/", "#", message)
    return [int(n) for numbers in _CLOSES.findall(message) for n in re.findall(r"\d+", numbers)]


def tells_of_vulnerability(title: str) -> bool:
    """Whether a title says that it mends a weakness in security."""
    return may_hold(title, ("sec", "vuln")) and bool(_SECURES.search(title))


def advisories(text: str) -> dict[str, str]:
    """Return the CVE and GHSA ids in `text`, each with the address of its record."""
    found = {}
    for id in _ADVISORY.findall(text) if may_hold(text, ("cve-", "ghsa-")) else ():
        if id[0] in "Cc":
            found[id.upper()] = f"https://www.cve.org/CVERecord?id={id.upper()}"
        else:
            key = f"GHSA{id[4:].lower()}"
            found[key] = f"https://github.com/advisories/{key}"
    return found


def quoted_title(commit: Commit) -> tuple[bool, str] | None:
    """For `Revert "X"`, `fix: revert X` or `Reapply "X"`, return whether it reverts, and X."""
    title = without_numbers(title_of(commit))
    match = _TITLE.match(title)
    if not match and (prefix := conventional(title)):
        match = _TITLE.match(prefix.rest)
    return (match[1].lower() == "revert", match[2]) if match else None


def speaks_of_reverting(commit: Commit) -> bool:
    """Whether the title has a word for taking a change back, or the body names a reverted id."""
    title = title_of(commit)
    undoes = may_hold(title, ("revert", "undo", "back")) and _UNDOES.search(title)
    return bool(undoes or reverted_ids(commit))


def reverts_in_part(revert: Commit, target: Commit) -> bool:
    """Whether a revert says that it takes back only some of `target`."""
    words = (revert.message or revert.subject or "").replace(title_of(target), "")
    return bool(_IN_PART.search(words))
