"""The commits in a mail that `git am --scissors` would apply.

A patch's own headers count before the mail's. They stand at the top of the text, below a scissors
line, or at the top of a patch that is attached or pasted whole.
"""

import re
from itertools import pairwise

from commitlens.diff.parse import first_section, parse_diff
from commitlens.diff.stat import find_diffstats
from commitlens.mail.message import Message, parse_date
from commitlens.model import Commit, Person, PushNotice, object_id
from commitlens.notices.common import set_diff, set_message, without_footer
from commitlens.notices.gitlog import split_message
from commitlens.notices.tags import PATCH_TAGS, tags_of
from commitlens.regex import lazy_regex

_SEPARATOR = lazy_regex(r">?From (?:([0-9a-f]{40,64})|\S++) Mon Sep 17 00:00:00 2001\n?")
_PASTED = lazy_regex(rf"\n(?={_SEPARATOR.pattern}From: )")
_REPLY_MARKS = lazy_regex(r"(?:re: *)*+", re.IGNORECASE)
_HEADER = lazy_regex(
    r"(from|date|subject|to|cc|message-id|in-reply-to|references|mime-version|content-[\w-]++):"
    r" ([^\n]*+(?:\n[ \t]++[^\n]++)*+)\n|(?=\[PATCH\] )([^\n]++)\n",
    re.IGNORECASE,
)
_SCISSORS = lazy_regex(r"\n(?=[^\n]{0,200}?(?:>8|8<|>%|%<))(?!>[^8%])[^\n]{8,200}+(?=\n)")
_PERFORATION = lazy_regex(r"(?:-|>8|8<|>%|%<)(?:-|>8|8<|>%|%<|[ \t])*+")
_ADDRESS = lazy_regex(r"<([^<>]*+)>(?!.*<)|(?<![^\s(])([^\s()<>\"]++(?<=[^@]) at [\w.-]++|\S+@\S+)")
_LIST_POST = lazy_regex(r"<mailto:([^>?]++)")
_QUOTING = lazy_regex(r'\\(.)|"([^"\\]*+(?:\\.[^"\\]*+)*+)"|(\([^()"]*+"[^()]*+)')


def read_patches(message: Message, *, is_reply: bool = False) -> list[PushNotice]:
    """Return a notice for each patch. In a reply, only a patch with headers or scissors is one."""
    body = without_footer(message.body)
    if not first_section("\n" + body):
        return []
    starts = {match.start() for match in _PASTED.finditer("\n" + body)}
    starts |= {at for at in message.part_starts if "subject" in _own_headers(body[at:])[0]}
    pieces = (body[start:end] for start, end in pairwise(sorted({0, *starts, len(body)})))
    commits = (_commit(message, without_footer(piece), is_reply) for piece in pieces)
    return [PushNotice(emitter="format-patch", commits=[c]) for c in commits if c and c.files]


def _commit(message: Message, text: str, is_reply: bool) -> Commit | None:
    if not (section := first_section("\n" + text)):
        return None
    scissors = _below_scissors(f"\n{text[: section.start()]}")
    text = text[scissors:].lstrip("\n")
    pasted = _SEPARATOR.match(text)
    own, text = _own_headers(text[pasted.end() if pasted else 0 :])
    headers = Message("", message.headers | own)
    separator = pasted or _SEPARATOR.match(message.separator)
    subject = headers.subject
    if marks := _REPLY_MARKS.match(subject):
        subject = subject[marks.end() :]
    tags = PATCH_TAGS.match(subject)
    above = text[: section.start()] if (section := first_section(text := "\n" + text)) else text
    if not (scissors or "subject" in own):
        if is_reply or not (separator or tags or _is_untagged_patch(above)):
            return None  # a diff that someone pasted into a discussion
        if tags and tags_of(subject).number == 0:
            return None  # its diff is against the series' last version

    commit = Commit(object_id(separator[1]) if separator else None)
    description, diff = split_message(text)
    if diff.files is None:
        description, diff = above, parse_diff(text)
    description = f"{description}\n".partition("\n---\n")[0]
    commit.author = _author(headers.header("from")) if "from" in own else _sender(message)
    commit.author_date = parse_date(own["date"]) if "date" in own else message.date
    set_message(commit, f"{subject[tags.end() if tags else 0 :]}\n\n{description.strip()}")
    set_diff(commit, diff)
    return commit


def _below_scissors(text: str) -> int:
    """Return the offset after the last scissors line, `-- >8 --`, or 0.

    As in git, dashes and scissors must make up over a third of the line.
    """
    end = 0
    for line in _SCISSORS.finditer(text.partition("\n---\n")[0] + "\n"):
        marks = [run for run in _PERFORATION.findall(line[0].strip()) if len(run.strip()) > 2]
        has_scissors = any(run.strip("- \t") for run in marks)
        if has_scissors and 3 * sum(map(len, marks)) > len(line[0].strip()):
            end = line.end()
    return end


def _own_headers(text: str) -> tuple[dict[str, str], str]:
    """Return the headers at the top of `text`, and the rest.

    Prose such as "Date: unknown" is none.
    """
    headers: dict[str, str] = {}
    position = 0
    while match := _HEADER.match(text, position):
        name, value = (match[1] or "subject").lower(), match[2] or match[3] or ""
        is_prose = (
            name in headers
            or (name == "from" and not _ADDRESS.search(value[:500]))
            or (name == "date" and not parse_date(value))
            or (not headers and name not in ("from", "date", "subject"))
        )
        if is_prose:
            break
        headers[name], position = value, match.end()
    return headers, text[position:]


def _is_untagged_patch(description: str) -> bool:
    """Whether a diff without a [PATCH] tag is the sender's patch.

    Text that names an author is a pasted commit or an unknown mailer's, and not the sender's.
    """
    has_rule = description.rstrip().endswith("\n---") or (
        "\n---\n" in description and any(find_diffstats(description))
    )
    return (has_rule or "\nSigned-off-by: " in description) and "\nAuthor:" not in description


def _sender(message: Message) -> Person:
    """Return who wrote a mail, even if a list has put its own address into From."""
    sender = _author(message.header("from"))
    post = _LIST_POST.search(message.header("list-post"))
    is_list = bool(post and sender.email and post[1].casefold() == sender.email.casefold())
    name, via, _ = (sender.name or "").rpartition(" via ")
    name = name.strip("'") if via else sender.name or ""
    if (original := _author(message.header("x-original-from"))).email:
        return Person(original.name or name or None, original.email)
    if not (via or is_list):
        return sender
    from email.utils import getaddresses

    lists = {address.casefold() for address in (sender.email, post and post[1]) if address}
    # Where replies go to the list, Mailman puts the author into Cc.
    for header in ("reply-to", "cc"):
        for written, address in getaddresses([message.headers.get(header, "")[:2000]]):
            other = Message("", {"name": written}).header("name")
            is_author = other == name or (header == "reply-to" and not (other and via))
            if "@" in address and address.casefold() not in lists and is_author:
                return Person(other or name or None, address)
    return Person(name or None) if is_list else sender


def _author(header: str) -> Person:
    """Return the person in a From header.

    As git reads it: the name is all but the address, comments included.

    The header is decoded already, so a comma in the name is no longer quoted.
    """
    header = header[:500]
    found = list(_ADDRESS.finditer(header))
    if not found:
        return Person(header or None)
    address = found[-1] if found[-1][1] is not None else found[0]
    rest = f"{header[: address.start()]} {header[address.end() :]}"
    unquoted = _QUOTING.sub(lambda m: m[1] or m[3] or re.sub(r"\\(.)", r"\1", m[2]), rest)
    name = " ".join(unquoted.split())
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    return Person(name or None, (address[1] or address[2] or "").replace(" at ", "@") or None)
