"""A commit's title, that title as a changelog entry, and whether it only makes a release."""

import re

from commitlens.messages.forges import read_merge
from commitlens.messages.prefix import conventional
from commitlens.model import Commit
from commitlens.regex import lazy_regex, may_hold

_NUMBERS = lazy_regex(r"\s*(?:\(#\d+\)\.?\s*)+$")
_CI_MARK = lazy_regex(
    r" ?(?:[\[(](?:(?:skip|no)[ _-](?:ci|actions|tests?|travis|appveyor|azp|circle|cirrus)"
    r"|(?:ci|actions)[ _-]skip)[\])]|\*\*\*NO_CI\*\*\*)",
    re.IGNORECASE,
)
_CI_WORDS = ("skip", "no ", "no_", "no-")
BREAKING_TAG = lazy_regex(
    r"\[(?:(?:api[ -])?breaking(?:[ -]changes?)?|api[ -](?:change|break)s?)\]"
    r"|^breaking(?: change)?:",
    re.IGNORECASE,
)
_TAG = lazy_regex(r"\s*(?:\[([^\]]{0,40})\]|(WIP|RFC(?![ -]?\d))\b)\s*[:-]?\s*")
# Tags that say how the pull request was going or to which branch, or repeat the section's title.
_NOISE = lazy_regex(
    r"wip|rfc|draft|ready(?: (?:for|to) \w+)?|(?:for |needs? )?review(?: ready)?|do not merge"
    r"|dnm|minor|trivial|(?:bug|hot)?[ -]?fix(?:es)?|bug|feat(?:ure)?|docs?|documentation"
    r"|master|main|backport|(?:backport (?:to )?)?"
    r"(?:v?\d+\.[\dx]|(?:beta|stable|release|branch)[ /-]v?\d)[\d.x]*(?: backport)?|",
    re.IGNORECASE,
)
# GitHub makes "Fix/short name" of a branch's name, for want of a title.
_BRANCH_NAME = lazy_regex(r"^((?:bug|hot)?fix)/(?=\S)|^feat(?:ure)?/(?=\S)", re.IGNORECASE)
TICKET = r"[A-Z][A-Z0-9]{1,14}-\d{1,7}"
_NOT_TICKETS = {
    "UTF", "SHA", "ISO", "RFC", "CVE", "AES", "PEP", "MD", "AVX", "FP", "INT", "CUDA", "X86", "TLS",
    "HTTP", "IEEE", "GPT",
}  # fmt: skip
# In "ABC-19 dashboard", a short number that the sentence goes on from is part of a name.
_LEADING_TICKET = lazy_regex(rf"\s*(?![A-Z0-9]+-\d\d? [a-z])({TICKET})\b\s*[:.-]?\s*")
_TRAILING_TICKET = lazy_regex(rf"[\[(]({TICKET})[\])]$")
_SUBJECT_LIMIT = 1000

_VERSION = r"'?(?:[\w@/-]{1,60}[-@])?v?\d+\.\d[\w.+-]*'?"
_NOTES = r"(?:change ?log|changes|release notes|news)(?:\.\w+)?"
_HOUSEKEEPING = lazy_regex(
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
# A title that `_HOUSEKEEPING` or `_PACKAGE` matches has one of these words or a dotted number.
_HOUSEKEEPING_WORDS = ("release", "version", "development", "change", "news", "publish")
_DOTTED = lazy_regex(r"\.\d")
_PACKAGE = lazy_regex(r"(?!release|version)[\w@/-]{1,60}[-@]v?\d+\.\d[\w.+-]*", re.IGNORECASE)
_BOT = lazy_regex(
    r"[a-z]Bot$|(?i:\[bot\]|\(bot\)|(?:^|[ _.-])(?:ro)?bot$|^(?:dependabot|renovate|bors|copilot"
    r"|github[ -]actions?|pre-commit[ .-]ci|semantic-release|greenkeeper|weblate|jenkins)$)"
)


def without_numbers(title: str) -> str:
    """Return `title` without the pull request numbers that merging adds."""
    before, bracket, _ = title.partition("(#")
    numbers = _NUMBERS.search(title, len(before.rstrip())) if bracket else None
    return title[: numbers.start()] if numbers else title


def without_ci_marks(title: str) -> str:
    """Return `title` without `[ci skip]` and similar instructions to CI services."""
    if title[-1:] not in "])*" and "[" not in title:
        return title
    return (_CI_MARK.sub("", title) if may_hold(title, _CI_WORDS) else title).strip()


def merge_title(commit: Commit) -> str | None:
    """Return the pull request's title, if the commit is a forge's merge that gives one."""
    if commit.pull_request is None and not commit.is_merge:
        return None
    merge = read_merge(commit.subject or "", commit.message or "")
    return merge.title[:_SUBJECT_LIMIT] if merge and merge.title else None


def title_of(commit: Commit) -> str:
    """Return the whole subject; for a forge's merge, the title of what was merged."""
    if title := merge_title(commit):
        return title
    subject = (commit.subject or "")[:_SUBJECT_LIMIT]
    first, _, rest = (commit.message or "").partition("\n")
    if subject.endswith("…") or "… (#" in subject:  # GitHub moved the end of a long title down
        tail = rest.strip().partition("\n")[0].removeprefix("* ")
        head = without_numbers(subject).removesuffix("…")
        if tail.startswith("…"):
            return head + tail[1:]
        if tail.startswith(head):
            return tail
    # Without a blank line after the first, git runs a whole list into the subject.
    return (
        first[:_SUBJECT_LIMIT]
        if rest[:1] in ("*", "-") or (len(subject) > 160 and first)
        else subject
    )


def clean(title: str) -> tuple[str, str | None, list[str]]:
    """Return a title's changelog text, its Conventional Commits scope, and its ticket keys."""
    text, scope = without_numbers(without_ci_marks(title)), None
    if branch := _BRANCH_NAME.match(text):
        text = ("Fix " if branch[1] else "") + text[branch.end() :]
    if prefix := conventional(text):
        text, scope = prefix.tags + prefix.rest, prefix.scope
        scope = None if prefix.kind == "dependency" and "dep" in (scope or "") else scope
    tickets: list[str] = []
    tags = []
    while match := (tag := _TAG.match(text)) or _LEADING_TICKET.match(text):
        label = (match[1] or "").strip()
        spelt = re.sub(r" *- *(?=\d)", "-", label.upper())
        keys = [key for key in re.findall(TICKET, spelt) if _is_ticket(key)]
        if not (tag or keys):
            break
        if keys and not re.sub(rf"{TICKET}|[,&/ ]", "", spelt):
            tickets += keys
        elif not (_NOISE.fullmatch(label) or BREAKING_TAG.match(match[0].strip())):
            tags.append(f"[{label}]")
        text = text[match.end() :]
    trailing = _TRAILING_TICKET.search(text)
    if trailing and _is_ticket(trailing[1]):
        tickets.append(trailing[1])
        text = text[: trailing.start()]
    text = " ".join(text.removeprefix("* ").split())
    text = text if text.endswith("..") else text.rstrip(".")
    word = text.partition(" ")[0]
    if word.isalpha() and word.islower():  # not a name from the code, such as np.dot or iOS
        text = text[0].upper() + text[1:]
    return " ".join([*tags, text]).strip() or title, scope, list(dict.fromkeys(tickets))


def _is_ticket(key: str) -> bool:
    return key.partition("-")[0] not in _NOT_TICKETS


def subject_key(subject: str | None) -> str:
    """Return a key to compare subjects by, ignoring spacing, case and pull request numbers."""
    return "".join(without_numbers((subject or "")[:_SUBJECT_LIMIT]).lower().split()).replace(
        "@", "at"
    )


def is_housekeeping(title: str, *, tagged: bool = False) -> bool:
    """Whether a title only announces a release, a version bump or release notes.

    Unless its commit is `tagged`, a title such as "qs@6.1.0" may as well move a dependency.
    """
    if not (may_hold(title, _HOUSEKEEPING_WORDS) or _DOTTED.search(title)):
        return False
    prefix = conventional(title)
    if prefix and (prefix.breaking or prefix.kind not in (None, "docs", "build", "ci")):
        return False
    text = clean(title)[0][:200]
    return tagged if _PACKAGE.fullmatch(text) else bool(_HOUSEKEEPING.fullmatch(text))


def is_bot(name: str) -> bool:
    """Whether an author's name is that of a program."""
    return bool(_BOT.search(name))
