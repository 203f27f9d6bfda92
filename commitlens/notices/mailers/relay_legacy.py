"""GitHub events as the ASF relayed them before GitBox, about 2015 to 2018.

Github user <user> commented on the issue:

    <link>

    <comment>

---
"""

import re

from commitlens.mail.message import Message
from commitlens.model import EventAction, EventNotice, ReviewComment
from commitlens.notices.comments import comment_text, set_body, set_url
from commitlens.notices.common import without_footer
from commitlens.regex import lazy_regex

CLUES = ("GitHub user ", "Github user ")
TURN = 20  # its subjects may begin with "Re:"
OPENING = r"Git[hH]ub user \S++ (?:opened|commented|closed|reopened) "
_OPENING = lazy_regex(
    r"\s*+Git[hH]ub user (?P<actor>\S++) (?P<verb>opened|reopened|closed|commented)"
    r"(?P<rest>[a-z0-9 ]{1,80}):\s++(?P<url>https?://\S++)"
)
_ACTIONS: dict[str, EventAction] = {
    "opened": "opened", "reopened": "reopened", "closed": "closed", "commented": "commented",
}  # fmt: skip
# An "opened" mail goes on to list the commits proposed, which were not pushed.
_END = lazy_regex(r"^(?:You can merge this pull request into|--- ?$)", re.MULTILINE)
_DIFF = lazy_regex(r"\s*+--- Diff:\s++([^\n]{1,1000}?)\s---\n")
_SUBJECT = lazy_regex(r"\[GitHub\] \S+ (?:issue|pull request)(?: #\d+)?: (.+)")


def read(message: Message) -> list[EventNotice]:
    if not (opening := _OPENING.match(message.body)):
        return []
    event = EventNotice(
        emitter="asf-relay", actor=opening["actor"], action=_ACTIONS[opening["verb"]]
    )
    if not set_url(event, opening["url"]):
        return []  # a comment on a commit, which belongs to no issue
    text = without_footer(message.body[opening.end() :])
    if end := _END.search(text):
        text = text[: end.start()]
    elif message.pasted:
        event.cut.append("body")

    if diff := _DIFF.match(text):
        hunk, _, text = text[diff.end() :].partition("--- End diff --")
        event.action, event.path, event.hunk = "reviewed", diff[1], comment_text(hunk, 4)
        event.comments = [ReviewComment(event.path, event.hunk, comment_text(text, 4))]
    body = comment_text(text, 4)
    if event.action in ("opened", "reopened") and body:
        event.title, _, body = (part.strip() for part in body.partition("\n"))
    elif subject := _SUBJECT.search(message.subject):
        event.title = " ".join(subject[1].split())
        if event.title.endswith("..."):
            event.title = event.title.removesuffix("...")
            event.cut.append("title")
    set_body(event, body or None, wrapped=message.pasted)
    return [event]
