"""What a message says below its title: trailers, breaking changes, co-authors and notes."""

import re
from inspect import cleandoc
from typing import NamedTuple

from commitlens.messages.forges import CLOSES
from commitlens.messages.prefix import conventional
from commitlens.messages.titles import BREAKING_TAG
from commitlens.model import Commit
from commitlens.regex import lazy_regex, may_hold

_BREAKING = lazy_regex(r"^ {0,3}(?:\* )?\**BREAKING[ -]CHANGES?\**:\**[ \t]*", re.MULTILINE)
# A trailer ends a note, as the next commit of a squash does. "Before:" and its like are prose.
_NOTE_END = lazy_regex(
    r"\n(?:\n\* |(?!(?i:before|after|old|new|note|example|migration|instead|use|reason):)"
    r"(?:[A-Z][A-Za-z]*|[A-Za-z]+(?:-[A-Za-z]+)+): +\S|-{3,}\s*$|[ *]*BREAKING[ -]CHANGE"
    rf"|(?i:refs?|see|{CLOSES}):? (?:#\d|\S+/\d+\.?$)|\(cherry picked)",
    re.MULTILINE,
)
_NOTHING = lazy_regex(r"(?:none|no|n/?a|nothing)\.?", re.IGNORECASE)
_COMMENT = lazy_regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# What a pull request's template or an update bot folds away, and code blocks.
_FOLDED = lazy_regex(r"(?<!`)<details>.*?(?:</details>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTED = lazy_regex(
    rf"^ {{0,3}}(`{{3,}}+|~{{3,}}+).*?(?:^ {{0,3}}\1|\Z)|{_FOLDED.pattern}",
    re.MULTILINE | re.DOTALL,
)
_IN_QUOTES = lazy_regex(r'"[^"]*"|`[^`]*`')
_LISTED_FENCE = lazy_regex(r"^ *(?:[-*+]|\d+\.) +(?=```|~~~)", re.MULTILINE)
_HTML_QUOTE = lazy_regex(r"(?<!`)<(pre|code|blockquote|details)\b.*?(?:</\1>|\Z)", re.DOTALL | re.I)
_TRAILER = lazy_regex(r"([A-Za-z][\w-]*+)[ \t]*+:[ \t]*+(.*)")
# What git, the forges and Conventional Commits put among trailers, in another form.
_AMONG_TRAILERS = lazy_regex(
    r"\(cherry picked from commit \w+\)|See merge request \S+|-{4,}|[\w-]+ (?:#\d+|https?://\S+)\.?"
    r"|BREAKING CHANGE:.*"
)
_CO_AUTHOR = lazy_regex(r"^ *Co-authored-by: *([^<>\n]{1,200}?) *<([^<>\n]{1,200})>", re.I | re.M)

_BLOCK = lazy_regex(
    r"^ {0,3}```+ ?release-notes?(?:[:-]([\w-]{1,30}))?[ \t]*\n(.*?)^ {0,3}```",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
# A trailer goes on in the lines below it, up to a blank one or the next trailer.
_NOTE_TRAILER = lazy_regex(
    r"^(?:change-?log|release[- ]notes?)(?:-(?P<key>[a-z]{1,20})| \((?P<remark>[^()\n]{1,60})\))?:"
    r"[ \t]*+(?P<text>\S.*+(?:\n(?![\w-]{1,40}: |\(cherry picked|[*-] |-{3}).++)*+"
    r"|\n++(?:[*-] .++\n?(?: {2}.++\n?)*+)++)?",
    re.IGNORECASE | re.MULTILINE,
)
_NONE = lazy_regex(
    r"(?:none|no|n/?a|skip(?:ped)?|ignore|false|hidden|not needed|no-?changelog)(?:$|[.,;]| [-(])",
    re.IGNORECASE,
)
# Some projects' keys have spaces, as in "Release justification: low risk".
_SPACED_TRAILER = lazy_regex(r"[A-Z][\w-]*+(?: [\w-]++)?: .*+")
_ITEM = lazy_regex(r"^(?:[*-] +|(?=\[[A-Z]+\] ))", re.MULTILINE)


def own_words(message: str, *, code: bool = False) -> str:
    """Return `message` with quoted material masked by `~`, so that offsets stay the same.

    That is code blocks, HTML comments and `<details>`. With `code`, code blocks stay.
    """
    return (_FOLDED if code else _QUOTED).sub(lambda match: "~" * len(match[0]), message)


def breaking(title: str, message: str) -> tuple[bool, str | None]:
    """Return whether a commit is marked as breaking, and its BREAKING footers, one a line."""
    notes = []
    if "BREAKING" in message:
        if message.startswith("Squashed commit of"):  # git indents the messages that it squashes
            message = message.replace("\n    ", "\n")
        own = own_words(message)
        for footer in _BREAKING.finditer(own):
            end = _NOTE_END.search(own, footer.end() - 1)
            note = " ".join(message[footer.end() : end.start() if end else None].split())
            notes += [] if _NOTHING.fullmatch(note) else [note]
    prefix = conventional(title)
    tagged = may_hold(title, ("breaking", "[api")) and BREAKING_TAG.search(
        _IN_QUOTES.sub("", title)
    )
    marked = bool(notes or (prefix and prefix.breaking) or tagged)
    return marked, "\n".join(filter(None, dict.fromkeys(notes))) or None


def trailers(message: str, key: str) -> list[str]:
    """Return the values of the trailers named `key`.

    As in git, trailers start their lines, in paragraphs of their own at the end of the message.
    A line in a quote, a code block or an HTML comment is none.
    """
    if key.lower() not in message.lower():
        return []
    text = _HTML_QUOTE.sub(
        "~", own_words(_LISTED_FENCE.sub("", _COMMENT.sub("", message.replace("\r\n", "\n"))))
    )
    values = []
    for paragraph in reversed(re.split(r"\n(?:[ \t]*+\n)++", text.rstrip())[1:]):
        lines = re.sub(r"\n[ \t]++", " ", paragraph).split("\n")  # a folded value
        found = [_TRAILER.fullmatch(s) for s in lines if not _AMONG_TRAILERS.fullmatch(s.rstrip())]
        if not all(found):
            break
        values += [match[2].strip() for match in found if match and match[1].lower() == key.lower()]
    return values


def co_authors(commit: Commit) -> list[str]:
    message = commit.message or ""
    found = _CO_AUTHOR.findall(message) if "-by:" in message or "-By:" in message else []
    return [f"{name} <{address}>" for name, address in found]


class Said(NamedTuple):
    """One note. With neither text nor category, it says that the commit needs none."""

    #: None where the author gave only a category, and the subject is the note.
    text: str | None
    category: str | None = None
    #: `text` with its line breaks.
    verbatim: str | None = None


def notes_in(message: str) -> list[Said]:
    """Return the notes of `Changelog:` and `Release-Note:` trailers and `release-note` blocks.

    A trailer that waives the note counts only if it interrupts no sentence and no prose follows it.
    """
    lower = message.lower()
    if not ("release" in lower or "log" in lower):
        return []
    blocks = [(match[2], match[1]) for match in _BLOCK.finditer(own_words(message, code=True))]
    body = own_words(message).partition("\n")[2]
    found, prose_end = [], None
    for match in _NOTE_TRAILER.finditer(body):
        text, category = match["text"] or "", match["key"] or match["remark"]
        value = text.partition("\n")[0].rstrip()
        if _NONE.match(value) or _NONE.match(category or ""):
            # Only a reason may go on in the next line, as in "None - it changes\nno behaviour".
            end = match.start("text") + len(value) if _NONE.fullmatch(value) else match.end()
            prose_end = _prose_end(body) if prose_end is None else prose_end
            above = body[body.rfind("\n", 0, max(match.start() - 1, 0)) + 1 : match.start()].strip()
            if end >= prose_end and (above.endswith(".") or not _is_prose(above)):
                found.append(Said(None))
        # A list below "Changelog:" is of a patch's revisions, or of another project's changes.
        elif not (match[0][0] in "cC" and text.startswith("\n")):
            found += _read(text, category)
    return [said for text, category in blocks for said in _read(text, category)] + found


def _is_prose(line: str) -> bool:
    """Whether a line is neither blank, masked by `own_words`, nor one of a message's trailers."""
    forms = (_TRAILER, _SPACED_TRAILER, _AMONG_TRAILERS)
    return bool(line.strip("~ \t\r")) and not any(form.fullmatch(line.rstrip()) for form in forms)


def _prose_end(body: str) -> int:
    """Return the offset at which the last line of prose ends, so that only trailers follow."""
    unfolded = re.sub(r"(?<=\S)\n(?=[ \t]++\S)", " ", body)
    lines = re.finditer(r"[^\r\n]++", unfolded)
    return max((line.end() for line in lines if _is_prose(line[0])), default=0)


def _read(text: str, category: str | None) -> list[Said]:
    """Return the notes in the value of a trailer or in a block, one for each list item."""
    if category and _NONE.match(category):
        return [Said(None)]
    found = []
    for written in _ITEM.split(re.sub("~{4,}", "", text).strip()):
        item = " ".join(written.split())
        if _NONE.match(item):
            found.append(Said(None))
        elif item.isalpha():
            found.append(Said(None, item))
        elif any(map(str.isalnum, item)) and not re.fullmatch(r"<?https?://\S+", item):
            found.append(Said(item, category, cleandoc(written).strip()))
    return found
