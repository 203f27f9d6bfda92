"""What GitHub relays have in common: the link, the text of a comment, and commands to bots."""

import re
import textwrap

from commitlens.model import BotCommand, EventNotice
from commitlens.regex import lazy_regex

_URL = lazy_regex(r"(https?://[\w.-]+/[\w.-]+/([\w.-]+))/(pull|issues)/(\d{1,9})(?:[/#?]\S*)?")
_COMMAND = lazy_regex(
    r"(?:^|(?<=\s))@([\w-]{0,40}bot(?:\[bot\])?)[ ,:]+([a-z][a-z -]{0,30}?)\s*"
    r"\[([^\[\]]{1,500})\](?!\(\S)"  # not a link
    r"|^@([\w-]{0,40}bot(?:\[bot\])?) +([a-z][a-z -]{0,30})$"
    r"|^(run ci) *\[([^\[\]]{1,500})\]",
    re.IGNORECASE | re.MULTILINE,
)
# Code, and the hidden instructions of a pull request template.
_MARKUP = lazy_regex(r"`[^`\n]{1,500}`|<!--.*?(?:-->|\Z)", re.DOTALL)
_WRAP_WIDTH = 76


def set_url(event: EventNotice, url: str) -> bool:
    """Set an event's repository, number and target from its URL; return whether that worked.

    The mail's text is no guide to the target: it calls a pull request an issue.
    """
    event.url = url or None
    match = _URL.fullmatch(url)
    if not match or event.number not in (None, int(match[4])):  # the link may stop in its number
        return False
    event.repo_url, event.repo, event.number = match[1], match[2], int(match[4])
    event.target = "pull_request" if match[3] == "pull" else "issue"
    return True


def comment_text(text: str, indent: int) -> str | None:
    """Return a comment without the relay's indentation, and with wrapped lines joined."""
    prefix = " " * indent
    if not text.lstrip("\n").startswith(prefix) and f"\n{prefix}" not in text:
        return textwrap.dedent(text).strip() or None
    lines: list[list[str]] = [[]]
    for line in text.replace("\r", "").split("\n"):
        if line[:1].strip() and lines[-1] and lines[-1][-1].endswith(" "):
            lines[-1].append(line)
        else:
            lines.append([line.removeprefix(prefix)])
    return "\n".join("".join(parts).rstrip() for parts in lines).strip("\n") or None


def set_body(event: EventNotice, body: str | None, *, wrapped: bool = False) -> None:
    event.body = body
    if body and ("bot" in body.lower() or "run ci" in body.lower()):
        own = _MARKUP.sub("", without_quotes(_without_code(body), wrapped))
        # A bot that explains its commands gives none.
        event.bot_commands = [c for c in _commands(own) if not c.bot or c.bot != event.actor]


def without_quotes(body: str, wrapped: bool) -> str:
    """Return `body` without the lines that it quotes.

    In `wrapped` text a quotation runs on unmarked.
    """
    lines = []
    quoted = False
    previous = ""
    for line in map(str.strip, body.split("\n")):
        was_full = len(previous) + len(line.partition(" ")[0]) >= _WRAP_WIDTH - 4
        quoted = line.startswith(">") or (wrapped and quoted and was_full)
        if not quoted:
            lines.append(line)
        previous = line
    return "\n".join(lines)


def _without_code(body: str) -> str:
    lines = []
    fenced = False
    for line in body.split("\n"):
        start = line.lstrip()
        if start.startswith(("```", "~~~")) and start[:3] not in start.lstrip("`~"):
            fenced = not fenced
        elif not fenced:
            lines.append(line)
    return "\n".join(lines)


def _commands(text: str) -> list[BotCommand]:
    commands = []
    for match in _COMMAND.finditer(text):
        listed = match[3] or match[7] or ""
        arguments = [" ".join(item.split()) for item in listed.split(",") if item.strip()]
        command = (match[2] or match[5] or match[6]).strip().lower()
        commands.append(BotCommand(match[1] or match[4], command, arguments))
    return commands
