"""Decide whether two notices are the same mail: from two archives, or whole and as a snippet.

A Message-ID alone will not do. Pages have none, and some mailers use one twice.
"""

import re
from typing import NamedTuple

from commitlens.diff.loose import squash
from commitlens.model import EventNotice, Notice, PushNotice
from commitlens.regex import lazy_regex

_WHOLE_MAIL = 8
_UNCUT = 4
_DIFF_QUALITY = {"intact": 3, "stripped": 2, "truncated": 1, "absent": 0}
_DETAIL = 200
# Seconds by which two copies of one mail may differ in their time.
_RESTAMPED = 60  # a list may put its own Date on a mail
_ARRIVAL = 3600  # without a Date, each archive has its own time of arrival
_DAY_ONLY = 36 * 3600  # a page may give only the day, in some zone
_DATE_OR_BODY = lazy_regex(rb"(?i)(?:\A|\n)(?:(date:)|\r?\n)")


class Identity(NamedTuple):
    #: A hash of what even a snippet tells: who did what to what.
    topic: int
    message_id: str | None
    #: When it was sent, or 0; and by how many seconds another copy may say otherwise.
    at: int
    slack: int
    #: What follows in the text, of which a snippet has a beginning.
    detail: str
    #: A hash of all that it says, by which whole mails without a Message-ID are told apart.
    digest: int
    quality: int

    def same_mail(self, other: "Identity") -> bool:
        if not (self.detail.startswith(other.detail) or other.detail.startswith(self.detail)):
            return False
        poorer = min(self.quality, other.quality)
        if self.message_id and other.message_id:
            # Without a Date, a copy's time may be that of any download.
            if self.message_id != other.message_id or max(self.slack, other.slack) > _RESTAMPED:
                return self.message_id == other.message_id
        elif poorer >= _WHOLE_MAIL:
            is_cut = poorer < _WHOLE_MAIL + _UNCUT
            return self.at == other.at and (is_cut or self.digest == other.digest)
        return not (self.at and other.at) or abs(self.at - other.at) <= max(self.slack, other.slack)

    def better_than(self, other: "Identity") -> bool:
        return (self.quality, len(self.detail)) > (other.quality, len(other.detail))


#: The columns of `notices` that hold an identity.
IDENTITY = ", ".join(Identity._fields)


def identify(notice: Notice, raw: bytes, part: int) -> Identity:
    """Return the identity by which duplicates of a notice are found.

    `notice` is number `part`, from 0, of those in `raw`.
    """
    quality = (0 if notice.pasted else _WHOLE_MAIL) + (0 if notice.cut else _UNCUT)
    topic: tuple[object, ...]
    if isinstance(notice, PushNotice):
        topic, detail = _push(notice)
        ends = [end and end[:7] for end in (notice.old, notice.new)]
        said = ascii((ends, [_letters(commit.subject or "") for commit in notice.commits]))
        quality += min((_DIFF_QUALITY[commit.diff] for commit in notice.commits), default=0)
    elif isinstance(notice, EventNotice):
        anchor = (notice.url or "").partition("#")[2]
        topic = (notice.number, notice.action, notice.actor, anchor, notice.new)
        text = (notice.path or "") + (notice.body or "")
        detail, said = _beginning(text), squash(text)
    else:
        from commitlens.mail.pages import read_messages

        messages = read_messages(raw)
        text = messages[part].body if part < len(messages) else ""
        detail, said = _beginning(text), squash(text)
        topic = (_letters(notice.subject or ""), notice.message_id or said)
    key, at = _hash((notice.type, notice.repo, *topic)), int(notice.when.timestamp())
    return Identity(key, notice.message_id, at, _slack(notice, raw), detail, _hash(said), quality)


def _push(notice: PushNotice) -> tuple[tuple[object, ...], str]:
    ids = [row.id for row in notice.revisions] + [c.id for c in notice.commits if c.id]
    describes = bool(notice.commits) or "commits" in notice.cut
    anchor = (ids[0] if ids else "") if describes else notice.old or notice.new or ""
    content = None
    if describes and not ids:  # a patch or a bare diff has nothing to go by but itself
        content = [(f.path, squash(f.patch)) for c in notice.commits for f in c.files or ()]
    topic = (notice.pusher, notice.ref, describes, notice.action == "deleted", anchor[:7], content)
    return topic, "".join(id[:7] for id in ids[:50])


def _slack(notice: Notice, raw: bytes) -> int:
    if not notice.date:
        return _DAY_ONLY
    dated = not notice.pasted and (found := _DATE_OR_BODY.search(raw)) and found[1]
    return _RESTAMPED if dated else _ARRIVAL


def _letters(text: str) -> str:
    """Return the ASCII letters and digits of `text`, which no archive alters."""
    return re.sub(r"[^A-Za-z0-9]+", "", text.replace("@", "at"))


def _beginning(text: str) -> str:
    """Return `text` up to the first address that an archive has shortened."""
    sure = re.split(r"\.\.\.@|\[email", text[: 10 * _DETAIL], maxsplit=1)[0]
    return _letters(sure)[:_DETAIL]


def _hash(value: object) -> int:
    import hashlib  # only a writer needs it

    digest = hashlib.blake2b(ascii(value).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
