"""Pull requests whose title or branch shows that they bring many changes, and not one."""

import re

from commitlens.messages.automation import is_housekeeping
from commitlens.messages.forges import Merge, read_merge
from commitlens.messages.titles import clean, title_of
from commitlens.model import Commit

_DOTTED = r"v?\d+(?:\.(?:\d+|x))+"
# Branches that live on after a merge, and those made only to release or to sync them.
_LONG_LIVED = re.compile(
    r"dev(?:el(?:op(?:ment)?)?)?|next|staging|stable|prod(?:uction)?|canary|integration"
    rf"|(?:releases?|rel|stable|maint(?:enance)?|support)(?:[-_/].*\d.*)?|{_DOTTED}"
    r"|(?:sync|(?:back-?)?merge)[-_/](?:.*[-_/])?(?:main|master|dev(?:elop)?|upstream|release).*",
    re.IGNORECASE,
)
_MAIN = ("main", "master", "trunk")
_BRANCH = (
    r"\W{0,2}(?:\w+/)?(?:main|master|trunk|dev\w*|upstream|stable|release\S*|next"
    r"|[\w-]{0,40}\d\.[\dx][\w.-]*)\W?"
)
_SYNC_TITLE = re.compile(
    r"(?:(?:back-?)?merge|sync|promote)"
    rf"(?: (?:back|branch|with|from|latest|the|release|tag|remote-tracking))* {_BRANCH}"
    rf"(?:,? (?:and )?{_BRANCH}){{0,5}}(?: branch)?(?:$| (?:back )?(?:into|to|with|in|->) )"
    rf"|{_BRANCH} (?:into|to|->|=>) {_BRANCH}$"
    r"|release:? v?\d",
    re.IGNORECASE,
)
# "Backports for v1.7" tells where its commits go, and nothing of what they change.
_VERSION = re.compile(rf"v\d+|{_DOTTED}")
_GATHERS = re.compile(r"backport(?:s|ed)?|(?:cherry-?)?pick(?:s|ed)?|maint(?:enance)?")
_GATHERS_FOR = re.compile(r"(?:bug)?fixes|updates|patches|commits|changes|release")
_FILLER = re.compile(
    r"an?|the|for|to|from|of|into|on|and|add|few|some|more|another|additional|various|assorted"
    r"|misc|second|round|batch|branch|bug|bugfix|security|stable|main|master|cherry"
)


def _is_untitled(merge: Merge) -> bool:
    """Whether a merge has only the forge's own words."""
    return bool(merge.service) and not merge.title


def joins_branches(commit: Commit, owner: str | None) -> bool:
    """Whether a pull request's branch or title shows that it releases or syncs a branch.

    `owner` is the repository's on its forge.
    """
    if not (commit.is_merge and commit.pull_request):
        return False
    merge = read_merge(commit.subject or "", commit.message or "")
    title = title_of(commit)
    is_titled = merge and not _is_untitled(merge)
    if is_titled and (is_housekeeping(title) or _SYNC_TITLE.match(clean(title)[0])):
        return True
    if not (merge and merge.branch):
        return False
    # A contributor may work on any branch of their fork, and often does on its main one.
    if merge.owner and merge.owner.lower() != (owner or "").lower():
        return not owner and bool(_LONG_LIVED.fullmatch(merge.branch))
    return merge.branch in _MAIN or bool(_LONG_LIVED.fullmatch(merge.branch))


def only_gathers(commit: Commit) -> bool:
    """Whether a pull request is named only as a batch of backports, or of fixes for a version."""
    merge = read_merge(commit.subject or "", commit.message or "")
    if merge and _is_untitled(merge):
        return bool(_VERSION.fullmatch((merge.branch or "").rpartition("/")[2]))
    words = re.findall(r"\w+(?:[.-]\w+)*", clean(title_of(commit))[0].lower())
    kinds = (_VERSION, _GATHERS, _GATHERS_FOR, _FILLER)
    found = {next((kind for kind in kinds if kind.fullmatch(word)), None) for word in words}
    return None not in found and (_GATHERS in found or found >= {_VERSION, _GATHERS_FOR})
