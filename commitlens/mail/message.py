"""One mail, decoded: the headers that we read, its date and its text."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, timezone
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import webencodings

from commitlens.errors import InputError
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    import email.message

_COLON_ZONE = lazy_regex(r"(?<= [+-]\d\d):(?=\d\d$)")
_ZONE_BEFORE_YEAR = lazy_regex(r"( [+-]\d{4})( \d{4})$")
_RAW = lazy_regex(r"(\d{1,12}) ([+-]\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# "Mon, 6 May 2024 09:00:00 +0200" in mail, and "Mon May 6 09:00:00 2024 +0200" from git.
_USUAL_DATE = lazy_regex(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:, (\d\d?) (\w{3}) ([12]\d{3}) (\d\d:\d\d:\d\d)"
    r"| (\w{3}) (\d\d?) (\d\d:\d\d:\d\d) ([12]\d{3})) ([+-])(\d\d)(\d\d)"
)

MAX_MESSAGE = 64 << 20
MAX_NESTING = 32
_MAX_HEADER = 8192
_MAX_MIME_HEADER = 1000
# A header with its folded lines, or an mbox's "From " line. `email` takes ten times as long.
_HEADER = lazy_regex(r"(?:From |([!-9;-~]*+):[ \t]*+)([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
_SEPARATOR_DATE = lazy_regex(r"\w{3} \w{3} +\d+ \d\d:\d\d:\d\d(?: [+-]\d{4})? \d{4}")
# format-patch and public-inbox write the same date on every mail.
_CONSTANT_DATES = ("Mon Sep 17 00:00:00 2001", "1970")
_ATTACHED_PATCH = ("text/x-patch", "text/x-diff")


def parse_date(text: str) -> datetime | None:
    """Parse a date in RFC 2822, ISO 8601, or git's default or raw format; None if invalid.

    A time without a zone is UTC.
    """
    if not (text := " ".join(text[:100].split())):
        return None
    try:
        if raw := _RAW.fullmatch(text):
            date = datetime.fromtimestamp(int(raw[1]), datetime.strptime(raw[2], "%z").tzinfo)
        elif text[:4].isdigit():
            date = datetime.fromisoformat(re.sub(r" (?=[+-]\d\d)", "", text))
        else:
            date = _rfc_2822_date(text)
    except (ValueError, OverflowError, OSError):
        return None
    if not MINYEAR < date.year < MAXYEAR:  # in another zone, it might not exist
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _rfc_2822_date(text: str) -> datetime:
    """Parse a date in mail's or git's format. The usual spellings avoid the import of `email`."""
    if usual := _USUAL_DATE.fullmatch(text):
        day, month, year, time = usual.group(1, 2, 3, 4) if usual[1] else usual.group(6, 5, 8, 7)
        if month in _MONTHS:
            hour, minute, second = map(int, time.split(":"))
            offset = timedelta(hours=int(usual[10]), minutes=int(usual[11]))
            zone = timezone(-offset if usual[9] == "-" else offset)
            number = _MONTHS.index(month) + 1
            return datetime(int(year), number, int(day), hour, minute, second, tzinfo=zone)
    from email.utils import parsedate_to_datetime

    return parsedate_to_datetime(_ZONE_BEFORE_YEAR.sub(r"\2\1", _COLON_ZONE.sub("", text)))


@dataclass(slots=True)
class Message:
    #: The text, with LF line ends.
    body: str
    #: The first value of each header, by its lower-cased name, still folded and encoded.
    headers: dict[str, str] = field(default_factory=dict)
    #: The mbox "From " line.
    separator: str = ""
    date: datetime | None = None
    day: str | None = None
    #: Text of a web page or a file without headers; as a `snippet`, it may stop anywhere.
    pasted: bool = False
    snippet: bool = False
    warnings: list[str] = field(default_factory=list)
    #: Where in `body` each MIME part after the first begins.
    part_starts: list[int] = field(default_factory=list)

    def header(self, name: str) -> str:
        """Return a header as written, or "" if there is none."""
        value = self.headers.get(name, "")[:_MAX_HEADER]
        value = value.replace("\n\t", " ").replace("\n ", " ").strip()
        if "=?" not in value:
            return value
        from email.policy import default

        try:
            return str(default.header_factory("subject", value))
        except ValueError:  # an encoded word that stands for no text
            return value

    @property
    def subject(self) -> str:
        return self.header("subject")


def decode_text(data: bytes, charset: str | None, warnings: list[str]) -> str:
    """Return `data` as text. Mail that names no charset, or names ASCII, is UTF-8 in practice."""
    named = charset and "ascii" not in charset and webencodings.lookup(charset)
    text: str = webencodings.decode(data, named or "utf-8")[0]
    if "\ufffd" in text and "\ufffd".encode() not in data:
        warnings.append(f"some bytes are not {charset if named else 'UTF-8'} and read as \ufffd")
    return text


def unix_lines(data: bytes) -> bytes:
    """Return `data` with LF line ends. A CR that was part of a diff's line stays."""
    first = data.find(b"\n")
    if first < 0:
        return data.replace(b"\r", b"\n")
    return data.replace(b"\r\n", b"\n") if data[first - 1 : first] == b"\r" else data


@cache
def _bounded_part() -> "type[email.message.Message]":
    """Return a class for MIME parts that limits nesting and header length.

    It is defined here so that `email` is imported only when needed.
    """
    import email.message

    class Part(email.message.Message):
        depth = 0

        def attach(self, payload: Any) -> None:
            payload.depth = self.depth + 1
            if payload.depth > MAX_NESTING:
                raise InputError(f"its MIME parts nest more than {MAX_NESTING} deep")
            super().attach(payload)

        def get(self, name: str, failobj: Any = None) -> Any:
            """Return a header, of bounded length.

            `email` takes time in the square of a header's length to split its parameters.
            """
            value = super().get(name)
            return failobj if value is None else str(value)[:_MAX_MIME_HEADER]

        def get_param(self, param: str, failobj: Any = None, *args: Any, **options: Any) -> Any:
            """Return a header's parameter.

            `email` fails on some values in RFC 2231's form. None of ours needs its charset.
            """
            try:
                value = super().get_param(param, failobj, *args, **options)
            except (TypeError, ValueError):
                return failobj
            return value[2] if isinstance(value, tuple) else value

    return Part


class _ContentType(NamedTuple):
    name: str
    charset: str | None
    is_flowed: bool
    deletes_space: bool


@lru_cache(maxsize=64)
def _content_type(header: str) -> _ContentType:
    """Parse a Content-Type header. An archive has few different ones."""
    part = _bounded_part()()
    part["content-type"] = header
    flowed, delsp = (str(part.get_param(name)).lower() for name in ("format", "delsp"))
    name, charset = part.get_content_type(), part.get_content_charset()
    return _ContentType(name, charset, flowed == "flowed", delsp == "yes")


def decode_mail(raw: bytes) -> Message:
    head, _, payload = unix_lines(raw).partition(b"\n\n")
    message = Message("")
    headers, warnings = message.headers, message.warnings
    text, position = decode_text(head, None, warnings), 0
    while header := _HEADER.match(text, position):
        if header[1]:
            headers.setdefault(header[1].lower(), header[2].rstrip("\r"))
        elif not position:
            message.separator = header[0].rstrip("\r\n")[:_MAX_HEADER]
        position = header.end()
    if stray := text[position:]:  # the empty line after the headers is missing
        payload = f"{stray}\n\n".encode() + payload
    kind = _content_type(headers.get("content-type", "")[:_MAX_MIME_HEADER])
    if kind.name.startswith(("multipart/", "message/")):
        texts = _texts_of_parts(head + b"\n\n" + payload, warnings)
    else:
        encoding = headers.get("content-transfer-encoding", "").strip().lower()
        texts = [_text(kind, _transfer_decoded(encoding, payload), warnings)]
    message.body = "\n".join(texts)
    message.part_starts = list(accumulate(len(text) + 1 for text in texts[:-1]))
    message.date = _date(message)
    return message


def _transfer_decoded(encoding: str, payload: bytes) -> bytes:
    """Undo a Content-Transfer-Encoding, as `get_payload(decode=True)` does but faster."""
    if encoding == "quoted-printable":
        return binascii.a2b_qp(payload)
    if encoding == "base64":
        # A list may have appended its footer in plain text.
        encoded = re.match(rb"(?:[A-Za-z0-9+/=]*+[ \t\r]*+(?:\n|\Z))*+", payload)
        try:
            return binascii.a2b_base64((encoded[0] if encoded else b"") + b"==")
        except binascii.Error as error:
            raise InputError("its base64 text is damaged") from error
    return payload


def _text(kind: _ContentType, payload: bytes, warnings: list[str]) -> str:
    text = decode_text(payload, kind.charset, warnings)
    if text.partition("\n")[0].endswith("\r"):
        text = text.replace("\r\n", "\n")
    if kind.name == "text/html":
        from commitlens.mail.html import html_to_text

        return html_to_text(text)
    return _unflowed(text, kind.deletes_space) if kind.is_flowed else text


def _texts_of_parts(raw: bytes, warnings: list[str]) -> list[str]:
    import email

    mail = email.message_from_bytes(raw, _bounded_part())
    parts = list(_text_parts(mail))
    plain = [part for part in parts if part.get_content_type() != "text/html"]
    texts = []
    for part in plain or parts:
        if isinstance(data := part.get_payload(decode=True), bytes):
            text = _text(_content_type(part.get("content-type", "")), data, warnings)
            texts.append(text if part is mail else _heading(part) + text)
    return texts


def _heading(part: "email.message.Message") -> str:
    """Return the From, Date and Subject lines of a mail that is attached whole."""
    lines = [f"{name}: {part[name]}\n" for name in ("From", "Date", "Subject") if name in part]
    return "".join([*lines, "\n"]) if lines else ""


def _text_parts(mail: "email.message.Message") -> Iterator["email.message.Message"]:
    for part in mail.walk():
        readable = part.get_content_type() in ("text/plain", "text/html", *_ATTACHED_PATCH)
        # A multipart without its boundary is one piece of text.
        broken = part.get_content_maintype() == "multipart" and not part.is_multipart()
        if readable or broken or (part.get_filename() or "").endswith((".patch", ".diff")):
            yield part


def _unflowed(text: str, delete_space: bool) -> str:
    """Return flowed text with its lines joined.

    RFC 3676: a leading space is stuffing, and a trailing one joins the next line.
    """
    out = []
    for stuffed in text.split("\n"):
        line = stuffed.removeprefix(" ")
        # Senders leave the blank lines of a diff or an indented message as they are.
        if line.endswith(" ") and line.strip() and line != "-- ":
            out.append(line[:-1] if delete_space else line)
        else:
            out.append(line + "\n")
    return "".join(out).removesuffix("\n")


def _date(message: Message) -> datetime | None:
    """Return the Date header, or else the time of arrival: early GitBox mail has no Date."""
    if date := parse_date(message.header("date")):
        return date
    if "date" in message.headers:
        message.warnings.append("the Date header cannot be read")
    if date := parse_date(message.header("received").rpartition(";")[2]):
        return date
    stamp = _SEPARATOR_DATE.search(message.separator)
    return parse_date(stamp[0]) if stamp and not stamp[0].endswith(_CONSTANT_DATES) else None
