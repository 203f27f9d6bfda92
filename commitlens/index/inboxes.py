"""A public-inbox repository as raw mail, from the commit where the last run stopped."""

from collections.abc import Iterator
from pathlib import Path

from commitlens.git.inbox import open_inbox
from commitlens.mail.message import MAX_MESSAGE
from commitlens.mail.sources import NOT_AN_INBOX, TOO_LARGE, Raw, name_of

_ABSENT = "the repository lacks it; fetch all its blobs, then run `ingest --rebuild` on it"


class Epoch:
    """The mail of one repository that came after the commit `last_read`, if it still has that."""

    def __init__(self, path: Path, last_read: str | None) -> None:
        self._name = name_of(path)
        self._inbox = inbox = open_inbox(path)
        self.is_resumed = bool(inbox and last_read and inbox.contains(last_read))
        self.entries = inbox.entries(last_read if self.is_resumed else None) if inbox else []

    def read(self) -> Iterator[Raw]:
        """Yield the inbox's mails. A mail's `offset` is its place in `entries`."""
        if not self._inbox:
            yield Raw(self._name, problem=NOT_AN_INBOX)
            return
        for place, data in enumerate(self._inbox.read(self.entries, MAX_MESSAGE)):
            source = f"{self._name}, commit {self.entries[place].commit[:12]}"
            if isinstance(data, bytes):
                yield Raw(source, data, offset=place)
            else:
                yield Raw(source, problem=TOO_LARGE if data else _ABSENT, offset=place)

    def finishes_commit(self, place: int) -> str | None:
        """The commit whose last mail is at `place`, if there is one."""
        own, *following = (entry.commit for entry in self.entries[place : place + 2])
        return None if own in following else own
