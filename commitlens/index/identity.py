"""When two notices are the same mail: from two archives, or whole and as a page's snippet.

A Message-ID alone will not do. Pages have none, and some mailers use one twice.
"""

import hashlib
import re
from typing import NamedTuple

from commitlens.diff.loose import squash
from commitlens.model import EventNotice, Notice, PushNotice

_WHOLE_MAIL = 8
_DIFF_QUALITY = {"intact": 3, "stripped": 2, "truncated": 1, "absent": 0}
_PAGE_TIME_SLACK = 36 * 3600  # a page may give only the day, in some zone


class Identity(NamedTuple):
    #: A hash of what even a snippet tells: who did what to what.
    topic: int
    message_id: str | None
    at: int
    #: What follows in the text, of which a snippet has a beginning.
    detail: str
    quality: int

    def same_mail(self, other: "Identity") -> bool:
        if not (self.detail.startswith(other.detail) or other.detail.startswith(self.detail)):
            return False
        if self.message_id and other.message_id:
            return self.message_id == other.message_id
        if min(self.quality, other.quality) >= _WHOLE_MAIL:
            return self.at == other.at
        return not (self.at and other.at) or abs(self.at - other.at) <= _PAGE_TIME_SLACK

    def better_than(self, other: "Identity") -> bool:
        return (self.quality, len(self.detail)) > (other.quality, len(other.detail))


def identify(notice: Notice, raw: bytes) -> Identity:
    quality = (0 if notice.pasted else _WHOLE_MAIL) + (0 if notice.cut else 4)
    detail = ""
    topic: tuple[object, ...]
    if isinstance(notice, PushNotice):
        topic, detail = _push(notice)
        quality += min((_DIFF_QUALITY[commit.diff] for commit in notice.commits), default=0)
    elif isinstance(notice, EventNotice):
        anchor = (notice.url or "").partition("#")[2]
        topic = (notice.number, notice.action, notice.actor, anchor, notice.new)
        text = re.split(r"\.\.\.@|\[email", (notice.body or "")[:600], maxsplit=1)[0]
        detail = re.sub(r"[^A-Za-z0-9]", "", squash(text))[:200]
    else:
        topic = (squash(notice.subject or ""), notice.message_id or hashlib.sha256(raw).digest())
    digest = hashlib.blake2b(ascii((notice.type, notice.repo, *topic)).encode(), digest_size=8)
    number = int.from_bytes(digest.digest(), signed=True)
    return Identity(number, notice.message_id, int(notice.when.timestamp()), detail, quality)


def _push(notice: PushNotice) -> tuple[tuple[object, ...], str]:
    ids = [row.id for row in notice.revisions] + [c.id for c in notice.commits if c.id]
    describes = bool(notice.commits) or "commits" in notice.cut
    anchor = (ids[0] if ids else "") if describes else notice.old or notice.new or ""
    content = None
    if describes and not ids:  # a patch or a bare diff has nothing to go by but itself
        content = [(f.path, squash(f.patch)) for c in notice.commits for f in c.files or ()]
    topic = (notice.pusher, notice.ref, describes, notice.action == "deleted", anchor[:7], content)
    return topic, "".join(id[:7] for id in ids[:50])
