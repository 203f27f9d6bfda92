"""Every mailer that commitlens knows: each module in this folder is one.

A module has `read(message)`, which returns no notice for mail that is not its own. It may set three
constants. They must be literals, since they are read from its source: importing a mailer compiles
its patterns, and most runs need only one.

CLUES    Strings of which its text has at least one, or names of headers in lower case. For any
         other mail it is not loaded.
TURN     When it is tried. The lowest comes first, and the first that answers wins.
OPENING  A pattern for how its text begins, which is where a page of several mails is split.
"""

from ast import literal_eval
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from commitlens.mail.message import Message
from commitlens.model import Notice
from commitlens.regex import lazy_regex
from commitlens.urls import public_url

#: After replies are set aside, and before the mailers that search the whole text.
USUAL_TURN = 50
_CONSTANT = lazy_regex(r"\n(CLUES|TURN|OPENING) = (\(\n(?: [^\n]*+\n)++\)|[^\n]++)")
_MESSAGE_ID = lazy_regex(r"<[^<>]++>")

Reader = Callable[[Message], Sequence[Notice]]


class Mailer(NamedTuple):
    turn: int
    name: str
    opening: str | None
    clues: tuple[str, ...]


@cache
def mailers() -> list[Mailer]:
    """Return all the mailers in their order, with none imported."""
    found = []
    for path in Path(__file__).parent.glob("[a-z]*.py"):
        constants = _CONSTANT.findall(path.read_text(encoding="utf-8"))
        given: dict[str, Any] = {name: literal_eval(value) for name, value in constants}
        turn, clues = given.get("TURN", USUAL_TURN), given.get("CLUES", ("",))
        found.append(Mailer(turn, path.stem, given.get("OPENING"), clues))
    return sorted(found)


@cache
def openings() -> list[str]:
    return [mailer.opening for mailer in mailers() if mailer.opening]


@cache
def _reader(name: str) -> Reader:
    read: Reader = import_module(f"{__name__}.{name}").read
    return read


def read_message(message: Message, source: str | None) -> Sequence[Notice]:
    """Return the notices of the first mailer that knows `message`, with what its headers tell."""
    body, headers = message.body, message.headers
    likely = (m for m in mailers() if any(clue in body or clue in headers for clue in m.clues))
    notices = next(filter(None, (_reader(mailer.name)(message) for mailer in likely)), ())
    parent = _MESSAGE_ID.search(message.header("in-reply-to"))  # some clients add a comment
    for notice in notices:
        notice.message_id = message.header("message-id") or None
        notice.in_reply_to = parent[0] if parent else None
        notice.subject = message.subject or None
        notice.date, notice.day = message.date, notice.day or message.day
        notice.source, notice.pasted = source, message.pasted
        notice.repo_url = notice.repo_url and public_url(notice.repo_url)
        notice.warnings += message.warnings
    return notices
