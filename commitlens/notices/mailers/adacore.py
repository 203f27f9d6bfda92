"""AdaCore's git-hooks, as gcc and sourceware run them. The sender is the pusher.

A mail per commit, with the subject `[<repo>/<branch>] <title>` (`[<repo>]` for master):

<url>                                   if configured

<the commit, as `git log` prints it>

Diff:
---
 <diffstat>

diff --git ...

A mail about the ref, unless the commit mails say it all:

The (branch|<kind> tag) '<name>' was (created pointing to|updated to point to|deleted)
 <id>... <subject>
It previously pointed to:
 <id>... <subject>
<lists of the lost and the added commits, newest first>
"""

import re

from commitlens.mail.message import Message
from commitlens.model import PushAction, PushNotice, Revision, object_id
from commitlens.notices.common import sender_login, whole_lines, without_footer
from commitlens.notices.gitlog import COMMIT_LINE, read_commit
from commitlens.regex import lazy_regex

CLUES = ("commit ", "The branch '", " tag '")
OPENING = (
    r"The (?:branch|\w{1,11} tag) '\S{1,500}'\s++(?:was\s++(?:crea|upda|dele)ted|in\s++namespace)"
    r"|(?:https?://\S++\s++)?commit [0-9a-f]{40,64}+ *+\n"
    r"(?=(?:(?!commit [0-9a-f]{40}|Diff:\n)[^\n]*+\n)*+Diff:\n---\n)"
)
_EMITTER = "adacore"
_COMMIT = lazy_regex(r"\s*+(?:(https?://\S++)\s++)?+(?=commit [0-9a-f]{40})")
_DIFF = lazy_regex(r"\nDiff:\n(?=---\n|\s{0,9}+(?:diff --|\Z))")
_TRUNCATED = lazy_regex(r"\[\.\.\.\]\n{1,2}\[diff truncated at (\d{1,12}) bytes\]\s*+\Z")
_INDENTED = lazy_regex(r"(?:[^\n]++\n)++\n(?:    [^\n]*+\n|\n)++")
_NAMESPACE = r"(?:\s++in\s++namespace\s++'(\S{1,500})')?"
_REF = lazy_regex(
    rf"\s*+The (branch|(?:lightweight|annotated|signed|unsigned) tag) '(\S{{1,500}})'{_NAMESPACE}"
    rf"\s++was\s++(created|updated|deleted){_NAMESPACE}"
    r"(?:\s++pointing\s++to|\s++to\s++point\s++to|\.\s++It previously pointed to):"
    r"\s++([0-9a-f]{7,64}+)\.\.\. ?([^\n]*+)"
)
_ACTIONS: dict[str, PushAction] = {"created": "created", "updated": "updated", "deleted": "deleted"}
_PREVIOUS = lazy_regex(r"\s++It previously pointed to:\s++([0-9a-f]{7,64}+)\.\.\.")
_LOST = "\n!!! WARNING: THE FOLLOWING COMMITS ARE NO LONGER ACCESSIBLE (LOST):\n-"
_ADDED = "\nSummary of changes (added commits):\n-"
_ROW = lazy_regex(r"^ {0,2}([0-9a-f]{7,64}+)\.\.\. ?([^\n]*+)(\n?)", re.MULTILINE)
_ROW_WIDTH = 58  # subjects are cut at 59 characters, the last of which may be a space
_UNMAILED = " (*)"
_TAG = lazy_regex(r"\[([\w.+-]{1,200}+)(?:/([^\]\s]{1,500}+)|\((refs/[^)\s]{1,500}+)\))?")


def read(message: Message) -> list[PushNotice]:
    if opening := _COMMIT.match(message.body):
        notice = _read_commit_mail(message, opening)
    else:
        notice = _read_ref_mail(message, intro) if (intro := _REF.match(message.body)) else None
    if not notice:
        return []
    notice.repo = message.header("x-act-checkin") or notice.repo
    notice.ref = message.header("x-git-refname") or notice.ref
    notice.pusher = sender_login(message)
    return [notice]


def _read_commit_mail(message: Message, opening: re.Match[str]) -> PushNotice | None:
    """Return the notice of one commit's mail.

    Its X-Git-Oldrev is the commit's parent, so it tells nothing of the push's ends.
    """
    text = without_footer(message.body[opening.end() :])
    if not (first := COMMIT_LINE.match(text)):
        return None
    marker = _DIFF.search(text)
    linked = opening[1] and first[1][:7] in opening[1] and message.subject.startswith("[")
    if "x-act-checkin" not in message.headers and (
        not (marker or linked) or message.subject.startswith("[PATCH")
    ):
        return None  # plain `git show`
    log = text[first.end() : marker.start() + 1 if marker else text.rfind("\n") + 1]
    if indented := _INDENTED.match(log):
        log = indented[0]  # what follows is git's notes or the site's own text
    notice = PushNotice(emitter=_EMITTER)
    patch = text[marker.end() :] if marker else ""
    if limit := _TRUNCATED.search(patch, max(len(patch) - 200, 0)):
        patch = patch[: patch.rfind("\n", 0, limit.start()) + 1]
        notice.warnings.append(f"the mailer cut the diff at {limit[1]} bytes")
    patch, truncated = whole_lines(message, patch) if patch else ("", message.snippet)
    truncated |= bool(limit)
    if patch.strip() == "---":
        patch = ""
    titles = (message.subject.partition("] ")[2],) if "] " in message.subject else ()
    commit = read_commit(first[1], log + patch, truncated, titles)
    commit.url = opening[1]
    if not marker and "message" not in commit.cut:
        commit.cut.append("message")  # diffs are switched off, or the mail stops early
    if "message" in commit.cut and "\n\n" not in (commit.message or ""):
        commit.cut.append("subject")
    if commit.diff == "truncated" and "\ndiff --" not in patch and "files" not in commit.cut:
        commit.cut.append("files")
    notice.commits = [commit]
    if tag := _subject_tag(message.subject, commit.subject or ""):
        notice.repo, notice.ref = tag[1], _tagged_ref(tag)
    return notice


def _subject_tag(subject: str, title: str) -> re.Match[str] | None:
    """Find the mailer's tag in the subject.

    A list may put another before it, and the title may begin with one.
    """
    end = subject.find(f" {title[:20]}") if title else -1
    return (
        _TAG.match(subject, subject.rfind("[", 0, end)) if "[" in subject[: max(end, 0)] else None
    )


def _tagged_ref(tag: re.Match[str]) -> str | None:
    if tag[2]:
        return f"refs/heads/{tag[2]}"
    # GCC writes [gcc r14-123], for master and for release branches alike.
    return tag[3] or ("refs/heads/master" if tag.string.startswith("]", tag.end(1)) else None)


def _read_ref_mail(message: Message, intro: re.Match[str]) -> PushNotice:
    kind, name, namespace, verb, late_namespace, tip, title = intro.groups()
    namespace = namespace or late_namespace or ("refs/heads" if kind == "branch" else "refs/tags")
    notice = PushNotice(emitter=_EMITTER, ref=f"{namespace}/{name}", action=_ACTIONS[verb])
    heading = title if (kind, verb) == ("branch", "updated") else f"{verb.capitalize()} "
    if tag := _subject_tag(message.subject, heading):
        notice.repo = tag[1]
    text = without_footer(message.body[intro.end() :])
    previous = _PREVIOUS.match(text)
    if kind not in ("branch", "lightweight tag"):  # the rows name the commit, not the tag object
        notice.tagged = None if verb == "deleted" else tip
    elif verb == "deleted":
        notice.old = tip
    else:
        notice.old, notice.new = previous[1] if previous else None, tip
    notice.old = object_id(message.header("x-git-oldrev")) or notice.old
    notice.new = object_id(message.header("x-git-newrev")) or notice.new

    before, _, added = text.rpartition(_ADDED) if _ADDED in text else (text, "", "")
    lost = before.rpartition(_LOST)[2] if _LOST in before else ""
    notice.revisions = [_revision(row, lost=True) for row in _ROW.finditer(lost)]
    notice.revisions += reversed([_revision(row, lost=False) for row in _ROW.finditer(added)])
    if lost and verb == "updated":
        notice.forced = True
    return notice


def _revision(row: re.Match[str], lost: bool) -> Revision:
    subject = row[2].removesuffix(_UNMAILED)
    cut = len(subject) >= _ROW_WIDTH or (not row[3] and subject == row[2])
    if lost:
        return Revision("discard", row[1], subject or None, cut)
    return Revision("new" if subject == row[2] else "add", row[1], subject or None, cut)
