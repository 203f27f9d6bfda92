"""Mail that is no push and no event, each with the reason."""

import re
from collections.abc import Sequence

from commitlens.mail.message import Message
from commitlens.model import Notice, OtherNotice
from commitlens.notices.patches import read_patches
from commitlens.regex import lazy_regex

TURN = 30
_SVN = lazy_regex(
    r"\s*+Author: [^\n]*+\n(?:Date|Revision): [^\n]*+\n"
    r"(?:New Revision(?!: *+[0-9a-f]{40})|Modified prop)"
)
_DISCUSSION = lazy_regex(r"\s*+GitHub user \S+ [a-z ]{1,40} discussion:")
_REPLY = lazy_regex(r"(?:\[(?![^\]]{0,60}PATCH)[^\]]{0,60}\] *)?(?:[Rr][Ee]|AW|SV|F[Ww][Dd]?): ")
_QUOTED_COMMIT = lazy_regex(
    r"^>[> ]{0,20}(?:diff --git |commit [0-9a-f]{40}|Commit(?:-ID)?: |\S{1,60} pushed a )", re.M
)


def is_reply(subject: str) -> bool:
    """Whether a subject is that of a reply or a forward."""
    return bool(_REPLY.match(subject))


def read(message: Message) -> Sequence[Notice]:
    """Recognise mail that may hold a diff or a commit id, and still announces none."""
    subject, body = message.subject, message.body
    if _SVN.match(body) or subject.startswith(("svn commit:", "svn propchange:", "svn lock:")):
        return [OtherNotice(emitter="svn", reason="a Subversion commit, which has no git id")]
    if subject.startswith("[jira]") or "x-jira-fingerprint" in message.headers:
        return [OtherNotice(emitter="jira", reason="a Jira notification")]
    if _DISCUSSION.match(body):
        return [OtherNotice(emitter="github-discussions", reason="a GitHub discussion")]
    if subject.startswith("[GH] (") and ": Workflow run " in subject:
        return [OtherNotice(emitter="github-actions", reason="the result of a workflow run")]
    if "] Diff for: [GitHub]" in subject:
        return [
            OtherNotice(emitter="gitbox-relay", reason="the diff of a pull request, not a push")
        ]
    if is_reply(subject):
        if patches := read_patches(message, is_reply=True):
            return patches
        quoting = _QUOTED_COMMIT.search(body)
        return [OtherNotice(reason="a reply that quotes a commit" if quoting else "a reply")]
    return []
