"""The text of a pull request's page on GitHub, as it is pasted.

    <title> #<n>
    Merged
    Conversation
    <user> force-pushed the <branch> branch [3 times, most recently] from <id> to <id>
    <user> approved these changes <day>
    Description ...

Each link on the page may stand on a line of its own, so any white space parts the words.
"""

import re
from datetime import datetime

from commitlens.mail.message import Message
from commitlens.model import EventAction, EventNotice
from commitlens.notices.comments import set_body
from commitlens.regex import lazy_regex

CLUES = ("Conversation",)
TURN = 25
_HEADING = lazy_regex(
    r"^(?P<title>[^\n]{1,300}?)\s#(?P<number>\d{1,9}) *\n\s*+(?:(?:Edit|New issue)\s++)*+"
    r"(?P<state>Merged|Closed|Open|Draft)\b",
    re.MULTILINE,
)
_ENTRY = lazy_regex(
    r"^(?P<actor>[\w-]{1,39})\s++(?:"
    r"force-pushed\s++the\s++\S++\s++branch\s++(?:(?P<times>\d{1,6}) times, most recently\s++)?"
    r"from\s++(?P<old>[0-9a-f]{7,40})\s++to\s++(?P<new>[0-9a-f]{7,40})(?:\s++Compare)?"
    r"|(?P<verb>reviewed|approved|requested|commented|closed|reopened|merged)"
    r"(?: these changes| changes| this(?: as \w+)?| commit \w+ into\s++\S++"
    r"| \d+ commits? into\s++\S++"
    r"|(?=\s++[A-Z][a-z]{2} \d)))"
    r"(?:\s++(?P<day>[A-Z][a-z]{2} \d\d?, \d{4}))?",
    re.MULTILINE,
)
_ACTIONS: dict[str, EventAction] = {
    "reviewed": "reviewed", "requested": "reviewed", "approved": "approved", "closed": "closed",
    "commented": "commented", "reopened": "reopened", "merged": "merged",
}  # fmt: skip
_COMMAND = lazy_regex(r"^@[\w-]{0,40}bot [^\n|]{1,500}", re.MULTILINE)
_DESCRIPTION = lazy_regex(r"^Description *\n", re.MULTILINE)
_CHROME = lazy_regex(r"^(?:Sign up for free|Add this suggestion|Checklist *$|\| *$)", re.MULTILINE)


def read(message: Message) -> list[EventNotice]:
    text = message.body
    heading = None if message.headers else _HEADING.search(text, 0, 5000)
    if not heading or "Conversation" not in text[:10_000]:
        return []

    def event(action: EventAction, actor: str | None = None) -> EventNotice:
        return EventNotice(
            emitter="github-page",
            action=action,
            actor=actor,
            target="pull_request",
            number=int(heading["number"]),
            title=heading["title"].strip(),
        )

    opened = event("opened")
    if description := _DESCRIPTION.search(text, heading.end()):
        opened.body = _until_next(text, description.end())
    placed = []
    for entry in _ENTRY.finditer(text, heading.end()):
        found = event(_ACTIONS.get(entry["verb"], "force_pushed"), entry["actor"])
        found.old, found.new, found.day = entry["old"], entry["new"], _day(entry["day"])
        found.times = int(entry["times"] or 1) if entry["new"] else None
        if found.action == "commented":
            set_body(found, _until_next(text, entry.end()))
        placed.append((entry.start(), found))
    # The page shows some comments without their author; a command to a bot still stands out.
    signed = {line for _, found in placed for line in (found.body or "").split("\n")}
    for command in _COMMAND.finditer(text, heading.end()):
        if command[0].strip() not in signed:
            set_body(found := event("commented"), command[0].strip())
            placed.append((command.start(), found))

    events = [opened, *(found for _, found in sorted(placed, key=lambda pair: pair[0]))]
    ending = _ACTIONS.get(heading["state"].lower())
    last = next((found for found in events if found.action == ending), None)
    if last and ending == "merged":  # the heading repeats the merge above the conversation
        events = [found for found in events if found.action != ending]
        events.append(max((f for _, f in placed if f.action == ending), key=lambda f: f.day or ""))
    elif ending and not last:
        events.append(event(ending))
    return events


def _until_next(text: str, start: int) -> str | None:
    entry = _ENTRY.search(text, start)
    part = text[start : entry.start() if entry else len(text)]
    return _CHROME.split(part, 1)[0].strip() or None


def _day(text: str | None) -> str | None:
    try:
        return datetime.strptime(text or "", "%b %d, %Y").date().isoformat()
    except ValueError:
        return None
