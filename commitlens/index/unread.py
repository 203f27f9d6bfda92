"""Mail that no reader understood, and that a check therefore cannot vouch for."""

import re
from collections.abc import Callable, Iterator

from commitlens.index.archive import Archive
from commitlens.model import Notice
from commitlens.regex import lazy_regex

_DIFF = lazy_regex(r"^(?:diff --(?:git|cc) |[-+]Subproject commit )", re.MULTILINE)
_OF_COMMITS = lazy_regex(
    r"\b(?:commit|push|revision|changeset|refs/|r\d+\b|(?=[a-f]*\d)[0-9a-f]{7,64}\b)", re.I
)


def not_understood(
    archive: Archive, wanted: Callable[[Notice], bool] = lambda notice: True, *, diffs: bool = False
) -> Iterator[Notice]:
    """Yield the `wanted` mail of unknown senders that may announce a commit.

    Only a reply, or a mail that speaks of no commit at all, is known to announce none. With
    `diffs`, a reply that has a diff of its own counts too.
    """
    from commitlens.mail.pages import read_messages
    from commitlens.notices.mailers.no_push import is_reply

    for notice, raw in archive.others():
        replies = is_reply(notice.subject or "")
        if notice.emitter or not wanted(notice) or (replies and not diffs):
            continue
        signs = _DIFF if replies else _OF_COMMITS
        for message in read_messages(raw()):
            text = f"{message.subject}\n{message.body}"
            has_header = not replies and any(name.startswith("x-git") for name in message.headers)
            if has_header or signs.search(text) or _DIFF.search(text):
                yield notice
                break


def describe_unread(notice: Notice) -> str:
    """Return a sentence that names a mail of `not_understood`."""
    name = notice.message_id or notice.source
    return f"the mail {name} was not understood; take it out, or pass it with --since or --until"
