"""Split raw bytes into messages: one for a mail, any number for the text of an archive's page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from commitlens.mail.message import Message, decode_mail, decode_text, parse_date, unix_lines
from commitlens.regex import lazy_regex

# A mail has nothing but headers at its top. So have some bodies ("Author:", "Commit-ID:"), so
# one of the usual ones must be among them.
_HEADERS = lazy_regex(rb"(?:From [^\n]*+\n)?+(?:[!-9;-~]{1,76}:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_MAIL_HEADER = lazy_regex(rb"^(?:from|subject|message-id|received):", re.IGNORECASE | re.MULTILINE)
_HTML = lazy_regex(r"\s*+(?:<\?xml|<!--|<!doctype html|<html|<head|<body|<pre|<div)", re.IGNORECASE)
# `git-multimail --stdout` puts each mail between rules; a sendmail log, in a here-document.
_PRINTED = lazy_regex(rb"(?:^={75}|<<EOF)\n(?=[\w-]{1,76}:)", re.MULTILINE)
_PRINTED_END = lazy_regex(rb"^(?:={75}|EOF)$", re.MULTILINE)

_COLOUR = lazy_regex(r"\x1b\[[\d;]{0,30}m")
_PROSE = lazy_regex(r"^[^-+ \n][^\n]*+", re.MULTILINE)
_UNBROKEN_HUNK = lazy_regex(r"\n@@(?:\xa0| [^\n]*+\n(?:[-+][^\n]*+\n)*+\xa0)")
_NO_PLAIN_SPACE = lazy_regex(r"^(?![-+])[^ \n\xa0]++\xa0[^ \n]*+$", re.MULTILINE)
_UNPADDED_END = lazy_regex(rb"[^ \r\n]\r?\n")
_LAST_SPACE = lazy_regex(rb" (?=\r?\n)")
_PADDING = lazy_regex(rb"(?<! ) ++(?=\r?\n)")
_PONY_MAIL = lazy_regex(r"Posted to \S+ by .{1,200} on (\d{4})/(\d\d)/(\d\d) ([\d:]{8}) UTC")
_PONY_REPLY = lazy_regex(r"Posted by .{1,200}\.$")
_MAIL_ARCHIVE = lazy_regex(r"(\d{4}-\d\d-\d\d) +Thread\b")
_FULL_DATE = lazy_regex(r".{0,100}?(\w{3}, \d\d? \w{3} \d{4} [\d:]{8} [+-]\d{4})$")
_LIST_END = lazy_regex(r"(?:\d+ - \d+ of )?\d+ match(?:es)?$")
_PAGE_END = ("Mail list logo", "Previous message", "Reply via email to")
_LOOK = 6  # lines that a wrapped subject and the space around it may take


@dataclass(slots=True)
class _Entry:
    """A message's place on a page: its heading starts at `top` and its text at `body`."""

    top: int
    body: int
    subject: str = ""
    date: str = ""
    day: str | None = None


def is_mail(data: bytes) -> bool:
    """Whether `data` starts with a mail's headers."""
    headers = _HEADERS.match(unix_lines(data[:65536]) + b"\n")
    return bool(headers and _MAIL_HEADER.search(headers[0]))


def read_messages(data: bytes, openings: Sequence[str] = ()) -> list[Message]:
    """Return the messages in a mail or a pasted page.

    `openings` are patterns for the first lines of a message, by which a page is split.
    """
    data = _unpadded(data)
    if is_mail(data):
        mail = decode_mail(data)
        if not mail.header("from").startswith("<Saved by "):  # a browser's single-file page
            return [_with_plain_spaces(mail)]
        return _read_page(mail.body, openings, mail.warnings)
    data = unix_lines(data)
    printed = [_PRINTED_END.split(part, 1)[0] for part in _PRINTED.split(data)[1:]]
    if printed and all(map(is_mail, printed)):
        return [decode_mail(part) for part in printed]
    warnings: list[str] = []
    text = decode_text(data, None, warnings)
    if _HTML.match(text):
        from commitlens.mail.html import html_to_text

        text = html_to_text(text)
    return _read_page(text, openings, warnings)


def _unpadded(data: bytes) -> bytes:
    """Take off the spaces that a copy from a terminal puts at the end of every line."""
    if _UNPADDED_END.search(data):
        return data
    once = _LAST_SPACE.sub(b"", data)  # which keeps those that a diff's lines really end in
    return once if _UNPADDED_END.search(once) else _PADDING.sub(b"", data)


def _with_plain_spaces(mail: Message) -> Message:
    """Undo a web mail's no-break spaces, where they stand in places that only a space can."""
    body = mail.body
    if "\xa0" in body and (" " not in body or _UNBROKEN_HUNK.search(body)):
        mail.body = body.replace("\xa0", " ")
    elif "\xa0" in body:
        mail.body = _NO_PLAIN_SPACE.sub(lambda line: line[0].replace("\xa0", " "), body)
    if mail.body != body:
        mail.warnings.append("its no-break spaces were read as spaces")
    if " " not in (subject := mail.headers.get("subject", " ")):
        mail.headers["subject"] = subject.replace("\xa0", " ")
    return mail


def _read_page(text: str, openings: Sequence[str], warnings: list[str]) -> list[Message]:
    if text.startswith("\x1b["):  # git's output with --color
        text = _COLOUR.sub("", text)
    if "\n\xa0" in text:  # a browser kept the indentation as no-break spaces
        text = text.replace("\xa0", " ")
    elif "\xa0" in text:  # in a line of a diff, it may be what the commit holds
        text = _PROSE.sub(lambda line: line[0].replace("\xa0", " "), text)
    if text.startswith((" ", "\t")) and not re.search(r"\n\S", text):
        import textwrap

        text = textwrap.dedent(text)
    messages = _split_page(text, openings)
    for message in messages:
        message.warnings += warnings
    return messages


def _split_page(text: str, openings: Sequence[str]) -> list[Message]:
    lines = text.split("\n")
    entries = _entries(lines, _opening_lines(text, openings))
    if not entries:
        return [Message(text, pasted=True)]
    end = len(lines)
    listing = len(entries) > 1 and not any(entry.subject for entry in entries)
    for index in range(len(lines) - 1, max(entries[-1].body, len(lines) - 60), -1):
        line = lines[index].strip()
        if line in _PAGE_END or _LIST_END.match(line):
            end = index
    return [
        Message(
            "\n".join(lines[entry.body : stop]).strip("\n") + "\n",
            {"subject": entry.subject} if entry.subject else {},
            date=parse_date(entry.date),
            day=entry.day,
            pasted=True,
            snippet=listing,
        )
        for entry, stop in zip(entries, [*(e.top for e in entries[1:]), end], strict=True)
    ]


def _entries(lines: list[str], opening: set[int]) -> list[_Entry]:
    entries: list[_Entry] = []
    heading: _Entry | None = None  # one whose text has not shown how it opens yet
    for index, line in enumerate(lines):
        floor = max(entries[-1].body + 1 if entries else 0, index - _LOOK)
        if pony := _PONY_MAIL.match(line):
            date = "{}-{}-{}T{}".format(*pony.groups())
            below = range(index + 1, min(index + _LOOK, len(lines)))
            at = next((i for i in below if lines[i].strip()), index)
            has_subject = at != index and at not in opening
            heading = _Entry(index, at + has_subject, lines[at] if has_subject else "", date)
            entries.append(heading)
        elif entries and entries[0].date and _PONY_REPLY.match(line):
            entries.append(heading := _below_subject(lines, floor, index))
        elif (day := _MAIL_ARCHIVE.match(line)) and parse_date(day[1]):
            entries.append(heading := _below_subject(lines, floor, index))
            heading.day = day[1]
        elif index in opening:
            if heading and index - heading.body <= _LOOK:
                heading.subject = _joined([heading.subject, *lines[heading.body : index]])
                heading.body = index
            else:
                entries.append(_Entry(index, index))
                _take_date(entries[-1], lines, floor)
            heading = None
    return entries


def _opening_lines(text: str, openings: Sequence[str]) -> set[int]:
    """Return the lines at which a message opens.

    An opening covers all the lines that it matches, so none is found inside another.
    """
    found = set()
    line = position = 0
    for match in re.finditer(f"(?m)^(?:{'|'.join(openings)})", text) if openings else ():
        line += text.count("\n", position, match.start())
        position = match.start()
        found.add(line)
    return found


def _below_subject(lines: list[str], floor: int, index: int) -> _Entry:
    """Return the entry whose byline is at `index`, with its subject above."""
    above = [i for i in range(floor, index) if lines[i].strip()]
    starts = [i for i in above if lines[i].startswith(("[", "(", "Re:"))] or above[-1:] or [index]
    # A subject's own wrapped tail may start with a bracket too.
    top = next((i for i in starts if "] " in lines[i] or ") " in lines[i]), starts[-1])
    return _Entry(top, index + 1, _joined(lines[top:index]))


def _take_date(entry: _Entry, lines: list[str], floor: int) -> None:
    """Set an entry's date from the lines above it.

    mail-archive.com shows a single message under its subject, sender and full date.
    """
    for index in range(floor, entry.top):
        if dated := _FULL_DATE.match(lines[index].rstrip()):
            heading = _below_subject(lines, floor, index)
            entry.top, entry.subject, entry.date = heading.top, heading.subject, dated[1]


def _joined(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())
