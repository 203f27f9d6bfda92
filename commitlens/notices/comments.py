"""What GitHub relays have in common: the link, the text of a comment, and commands to bots."""

import re
import textwrap

from commitlens.model import BotCommand, EventNotice

_URL = re.compile(r"(https?://[\w.-]+/[\w.-]+/([\w.-]+))/(pull|issues)/(\d{1,9})(?:[/#?]\S*)?")
_COMMAND = re.compile(
    r"(?:^|(?<=\s))@([\w-]{0,40}bot(?:\[bot\])?)[ ,:]+([a-z][a-z -]{0,30}?)\s*\[([^\[\]]{1,500})\]"
    r"|^@([\w-]{0,40}bot(?:\[bot\])?) +([a-z][a-z -]{0,30})$"
    r"|^(run ci) *\[([^\[\]]{1,500})\]",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_SPAN = re.compile(r"`[^`\n]{1,500}`")
_WRAP_WIDTH = 76


def set_url(event: EventNotice, url: str) -> bool:
    """Take repository, number and target from the link: the words call a pull request an issue."""
    event.url = url or None
    if not (match := _URL.fullmatch(url)):
        return False
    event.repo_url, event.repo, event.number = match[1], match[2], int(match[4])
    event.target = "pull_request" if match[3] == "pull" else "issue"
    return True


def comment_text(text: str, indent: int) -> str | None:
    """A comment without the relay's indentation, its lines joined where an archive wrapped them."""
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
    if body and ("bot" in body or "run ci" in body.lower()):
        event.bot_commands = _commands(_own_words(body, wrapped))


def _own_words(body: str, wrapped: bool) -> str:
    """`body` without quotations and code. In `wrapped` text a quotation runs on unmarked."""
    lines = []
    fenced = runs_on = False
    previous = ""
    for line in body.split("\n"):
        line = line.strip()
        runs_on = (
            wrapped and runs_on and len(previous) + len(line.partition(" ")[0]) >= _WRAP_WIDTH - 4
        )
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif line.startswith(">") or runs_on:
            runs_on = True
        elif not fenced:
            lines.append(_CODE_SPAN.sub("", line))
        previous = line
    return "\n".join(lines)


def _commands(text: str) -> list[BotCommand]:
    commands = []
    for match in _COMMAND.finditer(text):
        listed = match[3] or match[7] or ""
        arguments = [" ".join(item.split()) for item in listed.split(",") if item.strip()]
        command = (match[2] or match[5] or match[6]).strip().lower()
        commands.append(BotCommand(match[1] or match[4], command, arguments))
    return commands
