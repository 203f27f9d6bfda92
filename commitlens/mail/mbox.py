"""Split a stream of mbox data into messages, holding no more than one in memory."""

import re
from collections.abc import Iterable, Iterator

from commitlens.mail.message import MAX_MESSAGE

# Bodies hold unescaped lines that start with "From ". A separator has a time in it and a header
# after it; one without a time must have a blank line before it and two headers after.
_HEADER = rb"[A-Za-z][\w-]{0,75}:"
_DATED = re.compile(
    rb"From (?=[^\n]{0,300}\d\d:\d\d[^\n]{0,40}\d{4})[^\n]{0,400}+\n>?(?:From |%s)" % _HEADER
)
_BARE = re.compile(
    rb"From [^\s]{0,300}+ *+\r?\n%s[^\n]{0,1000}+\n(?:[ \t]|%s)" % (_HEADER, _HEADER)
)
_ESCAPED = re.compile(rb"\n>(>*+From )")
_LOOKAHEAD = 2048


def is_mbox(start: bytes) -> bool:
    return bool(_DATED.match(start) or _BARE.match(start))


def split_mbox(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Each message's offset and bytes, which are None if it is past the size limit."""
    buffer = bytearray()
    start = dropped = searched = 0  # the message's offset; its bytes let go; where to search on

    def take(end: int) -> tuple[int, bytes | None]:
        if dropped + end > MAX_MESSAGE:
            return start, None
        data = bytes(buffer[:end])
        return start, _ESCAPED.sub(rb"\n\1", data) if b">From " in data else data

    stream = iter(chunks)
    failure = None
    while True:
        try:
            chunk = next(stream, None)
        except Exception as error:  # the messages that are whole come first
            chunk, failure = None, error
        buffer += chunk or b""
        limit = len(buffer) if chunk is None else len(buffer) - _LOOKAHEAD
        while 0 <= (found := buffer.find(b"\nFrom ", searched)) < limit:
            searched = end = found + 1
            after_blank = buffer.endswith((b"\n\n", b"\n\r\n"), 0, end)
            if _DATED.match(buffer, end) or (after_blank and _BARE.match(buffer, end)):
                yield take(end)
                del buffer[:end]
                start, dropped, searched, limit = start + dropped + end, 0, 0, limit - end
        searched = max(searched, limit)
        if chunk is None:
            break
        if dropped + searched > MAX_MESSAGE + _LOOKAHEAD:
            keep = max(searched - 4, 0)
            del buffer[:keep]
            dropped, searched = dropped + keep, searched - keep
    if failure:
        raise failure
    if buffer:
        yield take(len(buffer))
