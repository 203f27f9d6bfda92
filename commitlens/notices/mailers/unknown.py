"""Mail that no mailer knows."""

from commitlens.mail.message import Message
from commitlens.model import OtherNotice

TURN = 100


def read(message: Message) -> list[OtherNotice]:
    """Return a notice for mail that no other mailer reads.

    Text without headers is no mail, unless it is one entry of many.
    """
    if not message.headers and not message.snippet:
        return []
    if "\ndiff -" in message.body:
        return [OtherNotice(reason="discussion that includes a diff")]
    return [OtherNotice(reason="discussion, or a mailer that commitlens does not know")]
