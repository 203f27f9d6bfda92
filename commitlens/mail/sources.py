"""Read raw messages from files, folders, mboxes and standard input, told apart by content."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import webencodings

from commitlens.errors import InputError
from commitlens.mail.message import MAX_MESSAGE
from commitlens.mail.pages import is_mail
from commitlens.regex import lazy_regex

# Bodies hold unescaped lines that start with "From ". A separator has a time in it and a header
# after it; one without a time must have a blank line before it and two headers after.
_HEADER = rb"[A-Za-z][\w-]{0,75}:"
_DATED = lazy_regex(
    rb"From (?=[^\n]{0,300}\d\d:\d\d[^\n]{0,40}\d{4})[^\n]{0,400}+\n>?(?:From |%s)" % _HEADER
)
_BARE = lazy_regex(
    rb"From [^\s]{0,300}+ *+\r?\n%s[^\n]{0,1000}+\n(?:[ \t]|%s)" % (_HEADER, _HEADER)
)
_ESCAPED = lazy_regex(rb"\n>(>*+From )")
_LOOKAHEAD = 2048

STDIN = Path("-")
_CHUNK = 1 << 20
_START = 8192  # bytes that tell what a file is
_BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_GIT_OUTPUT = (b"diff --git ", b"commit ")
_PACKED = (b"\xfd7zXZ\0", b"BZh91AY", b"\x28\xb5\x2f\xfd", b"PK\3\4")  # xz, bzip2, zstd, zip
BINARY = "it is a binary file, not mail"
EMPTY = "it is empty"
UNRECOGNISED = "there is no commit notification, patch or mail in it"
NOT_AN_INBOX = "it is a git repository, but not a public-inbox archive"
NOT_MAIL = (BINARY, EMPTY, UNRECOGNISED, NOT_AN_INBOX)
TOO_LARGE = f"it is larger than the limit of {MAX_MESSAGE >> 20} MiB"


def is_mbox(start: bytes) -> bool:
    return bool(_DATED.match(start) or _BARE.match(start))


def split_mbox(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Yield each message's offset and bytes, which are None if it is past the size limit."""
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


@dataclass(slots=True)
class Raw:
    """The bytes of one mail, or of one page with any number of them."""

    source: str
    data: bytes = b""
    #: Why there are no bytes.
    problem: str | None = None
    #: Where the message starts in a plain mbox file, from which reading can resume.
    offset: int | None = None


def list_files(
    source: Path, instead: Callable[[Path], list[Path] | None] = lambda _: None
) -> list[Path]:
    """Return the files of a folder or Maildir, in natural order; or `source` itself.

    `instead` may give, for any folder, what to list in place of its files.
    """
    if source == STDIN or (source.exists() and not source.is_dir()):
        return [source]
    if not source.exists():
        raise InputError(f"no such file or folder: {source}", "give a mail file, a folder or -")
    maildir = (source / "cur").is_dir() and (source / "new").is_dir()
    files = []
    try:
        if (listed := instead(source)) is not None:
            return listed
        for entry in sorted(source.iterdir(), key=_natural):
            # A Maildir keeps half-written mail in tmp and its server's own files at the top.
            # Its subfolders start with a dot.
            hidden = entry.name.startswith(".") and not (entry / "cur").is_dir()
            if hidden or (maildir and (entry.name == "tmp" or entry.is_file())):
                continue
            if entry.is_file() or (entry.is_dir() and not entry.is_symlink()):
                files += list_files(entry, instead)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error
    return files


def _natural(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else os.fsencode(path).decode(errors="replace")


def read_file(path: Path, offset: int = 0, before: int = 0, name: str = "") -> Iterator[Raw]:
    """Yield the messages of a file from `offset` on, numbered from `before` + 1."""
    name = name or name_of(path)
    try:
        if path == STDIN and sys.stdin is None:
            yield Raw(name, problem=EMPTY)
            return
        if path == STDIN:
            yield from read_stream(sys.stdin.buffer, name)  # type: ignore[arg-type]
            return
        with path.open("rb") as stream:
            if offset:
                stream.seek(offset)
            yield from read_stream(stream, name, offset, before)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Raw(name, problem="its gzip data is damaged or cut short")
    except OSError as error:
        yield Raw(name, problem=f"it cannot be read: {error.strerror or error}")


def read_stream(
    stream: io.BufferedReader, name: str, offset: int = 0, before: int = 0
) -> Iterator[Raw]:
    source: io.BufferedIOBase = stream
    if compressed := stream.peek(2).startswith(b"\x1f\x8b"):
        source = gzip.GzipFile(fileobj=stream)
    # `read1` hands over what precedes the damage in a gzip file; `read` would drop it.
    chunks: Iterator[bytes] = _with_long_start(iter(lambda: source.read1(_CHUNK), b""))
    start = next(chunks)
    chunks = chain([start], chunks)
    if marked := start.startswith(_BOMS):
        chunks = (text.encode() for text in webencodings.iter_decode(chunks, "utf-8")[0])
    start = next(chunks, b"")
    content = start.lstrip() if is_mbox(start.lstrip()) else start.lstrip(b"\r\n")
    chunks = chain([content], chunks)
    if only_cr := b"\r" in content and b"\n" not in content:
        content = content.replace(b"\r", b"\n")
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)

    if is_mbox(content):
        resumable = not (compressed or marked or only_cr or content != start)
        for number, (at, data) in enumerate(split_mbox(chunks), before + 1):
            problem = TOO_LARGE if data is None else None
            place = offset + at if resumable else None
            yield Raw(f"{name}, message {number}", data or b"", problem, place)
    elif content.startswith(_PACKED):
        yield Raw(name, problem="it is compressed, and not by gzip; unpack it first")
    # Git looks for a NUL only at the top of a file, so a diff may hold one.
    elif b"\0" in content[:_START] and not (is_mail(content) or content.startswith(_GIT_OUTPUT)):
        yield Raw(name, problem=BINARY)
    else:
        whole = bytearray()
        for chunk in chunks:
            whole += chunk
            if len(whole) > MAX_MESSAGE:
                yield Raw(name, problem=TOO_LARGE)
                return
        yield Raw(name, bytes(whole)) if whole.strip() else Raw(name, problem=EMPTY)


def _with_long_start(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield `chunks`, the first long enough to tell the file type, even if a read fails."""
    start = b""
    try:
        while len(start) < _START and (chunk := next(chunks, b"")):
            start += chunk
    finally:
        yield start
    yield from chunks


class Skips:
    """Warns of each skipped message; if all are skipped, raises one error instead."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._held: list[tuple[str, str]] | None = []

    def note(self, source: str, problem: str | None) -> None:
        if problem and self._held is not None:
            self._held.append((source, problem))
            return
        for name, cause in [(source, problem)] if problem else self._held or ():
            self._warn(f"skipped {name}: {cause}")
        self._held = None

    def finish(self, sources: Sequence[Path]) -> None:
        if self._held is None:
            return
        hint = "commitlens reads .eml, mbox, Maildir, a patch, or the text of an archive's page"
        if len(sources) == 1 and (sources[0] / ".git").exists():
            raise InputError(f"{sources[0]}: {NOT_AN_INBOX}, and has no mail files", hint)
        if len({cause for _, cause in self._held}) == 1:
            raise InputError("{}: {}".format(*self._held[0]), hint)
        raise InputError(f"there is no mail in {', '.join(map(str, sources))}", hint)
