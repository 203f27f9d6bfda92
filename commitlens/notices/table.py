"""Every emitter that commitlens knows."""

from collections.abc import Callable, Sequence

from commitlens.mail.message import Message
from commitlens.model import Notice
from commitlens.notices import (
    adacore,
    github_page,
    github_push,
    gitlab,
    gitwip,
    multimail,
    other,
    patch,
    pgsql,
    post_receive,
    relay,
    relay_legacy,
    tipbot,
)

#: Returns the notices of a message, or none if it is not this emitter's.
Reader = Callable[[Message], Sequence[Notice]]

# Each reader tests how the text opens, never the subject: subjects are configurable, and replies
# quote whole commit mails. The first that answers wins, so those that only need a diff come last.
READERS: list[Reader] = [
    multimail.read,
    relay.read,
    relay_legacy.read,
    github_page.read,
    other.read_known,
    post_receive.read,
    github_push.read,
    gitlab.read,
    tipbot.read,
    adacore.read,
    # These two open with the commit's message, so they search the text.
    gitwip.read,
    pgsql.read,
    patch.read,
    other.read_rest,
]
# How a mail's text begins, which is where a page that holds several is split.
OPENINGS = [
    post_receive.OPENING,  # its first sentence is also multimail's
    multimail.OPENING,
    relay.OPENING,
    relay_legacy.OPENING,
    github_push.OPENING,
    gitlab.OPENING,
    tipbot.OPENING,
    adacore.OPENING,
    gitwip.OPENING,
]


def read_message(message: Message, source: str | None) -> Sequence[Notice]:
    notices = next(filter(None, (reader(message) for reader in READERS)), ())
    for notice in notices:
        notice.message_id = message.header("message-id") or None
        notice.in_reply_to = message.header("in-reply-to") or None
        notice.subject = message.subject or None
        notice.date, notice.day = message.date, notice.day or message.day
        notice.source, notice.pasted = source, message.pasted
        notice.warnings += message.warnings
    return notices
