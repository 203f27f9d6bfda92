"""GitHub events as ASF GitBox relays them, from 2016 on.

<user> <verb> #<n>: <title>         the title left the body in 2020
URL: <link>

   <comment>

-- or a line of dashes
This is an automated message from the Apache Git Service.
"""

import re

from commitlens.mail.message import Message
from commitlens.model import EventAction, EventNotice, ReviewComment
from commitlens.notices.comments import comment_text, set_body, set_url
from commitlens.notices.common import without_footer
from commitlens.regex import lazy_regex

CLUES = ("\nURL:",)
TURN = 20  # its subjects may begin with "Re:"
OPENING = (
    r"[\w.\[\]-]{1,60} (?:opened|reopened|closed|merged|commented|edited|removed)\s"
    r"[a-zA-Z\s,]{1,40}#\d{1,9}:(?=(?:[^\n]*+\n){1,5}?URL:)"
)
_OPENING = lazy_regex(
    r"\s*+(?P<actor>[\w.\[\]-]{1,60}) (?P<verb>(?:opened|reopened|closed|merged|commented|edited"
    r"|removed)\s[a-zA-Z\s,]{1,40})#(?P<number>\d{1,9}):(?P<title>.{0,600}?)"
    r"\nURL:\s*+(?P<url>\S*+)",
    re.DOTALL,
)
_ACTIONS: dict[str, EventAction] = {
    "opened": "opened", "reopened": "reopened", "closed": "closed", "merged": "merged",
    "commented": "commented", "edited": "edited", "removed": "removed",
}  # fmt: skip
_FOOTER = "This is an automated message from the Apache Git Service."
_RULE = lazy_regex(r"\n(?:-{20,}|-- ?)\Z")
# The diff of a closed pull request was never pushed.
_PROVENANCE = lazy_regex(r"^(?:This is a PR merged from a fork|As this is a foreign pull)", re.M)
# Archives shorten the row of # to two.
_REVIEW = lazy_regex(
    r"^ ?#{2,10} *\n ?(?:File path:\s*+(?P<old>[^\n]++)|(?P<new>[^\n]{1,1000}):)"
    r"(?:\n ?#{2,10} *$|\s*\Z)",
    re.MULTILINE,
)
_REVIEW_LABEL = lazy_regex(r"^ ?Review [cC]omment: *$", re.MULTILINE)
_OLD_SUBJECT = lazy_regex(r"\[GitHub\] [^#]{1,200}#\d+: (.+)")
_NEW_SUBJECT = lazy_regex(r"(?:Re: )*\[(?:PR|I|GH)\] (.+) [\[(][\w.-]+[\])]$")


def read(message: Message) -> list[EventNotice]:
    if not (opening := _OPENING.match(message.body)):
        return []
    words = opening["verb"].split()
    is_review = not {"change", "code", "diff"}.isdisjoint(words)
    event = EventNotice(
        emitter="gitbox-relay",
        actor=opening["actor"],
        action="reviewed" if is_review and words[0] == "commented" else _ACTIONS[words[0]],
        number=int(opening["number"]),
        title=" ".join(opening["title"].split()) or _title(message.subject),
    )
    if not set_url(event, opening["url"]):
        event.cut.append("url")
        event.target = None if "issue" in " ".join(words) else "pull_request"
    text, whole = _before_footer(without_footer(message.body[opening.end() :]))
    if provenance := _PROVENANCE.search(text):
        text = text[: provenance.start()]
    if is_review and (comments := _review_comments(text)):
        event.comments = comments
        event.path, event.hunk, body = comments[0].path, comments[0].hunk, comments[0].body
    else:
        body = comment_text(text, 3)
    set_body(event, body, wrapped=message.pasted)
    if message.pasted and not whole:
        event.cut += ["hunk", "body"] if is_review and body is None else ["body"]
    return [event]


def _before_footer(text: str) -> tuple[str, bool]:
    """Return the comment, and whether the footer shows it to be whole.

    A snippet may stop inside it.
    """
    start = text.rfind(f"\n{_FOOTER}")
    whole = start >= 0
    if not whole:
        start = text.rstrip().rfind("\n")
        last = text[start + 1 :].split() if start >= 0 else []
        if len(last) < 2 or last != _FOOTER.split()[: len(last)]:
            if len(last) == 1 and last[0].startswith("-" * 20) and not last[0].strip("-"):
                return text[:start], True
            return text, False
        whole = len(last) > 3  # "This is an" may as well begin a sentence of the comment
    text = text[:start].rstrip()
    rule = _RULE.search(text, max(len(text) - 100, 0))
    return text[: rule.start()] if rule else text, whole


def _review_comments(text: str) -> list[ReviewComment]:
    heads = list(_REVIEW.finditer(text))
    comments = []
    for head, end in zip(heads, [*(h.start() for h in heads[1:]), len(text)], strict=False):
        hunk, *said = _REVIEW_LABEL.split(text[head.end() : end], 1)
        # From 2020, the first line is indented more than the rest.
        body = comment_text("   " + said[0].lstrip(), 3) if said else None
        comments.append(
            ReviewComment((head["old"] or head["new"]).strip(), hunk.strip() or None, body)
        )
    return comments


def _title(subject: str) -> str | None:
    match = _OLD_SUBJECT.search(subject) or _NEW_SUBJECT.match(subject)
    return " ".join(match[1].split()) if match else None
