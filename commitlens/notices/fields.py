"""The labelled fields, links and sentences above a commit's message, in any order.

<a sentence that announces a commit>
<label>: <value>
commit <id>
<link with the id>
"""

import re
from dataclasses import dataclass, field

from commitlens.mail.message import parse_date
from commitlens.model import same_id
from commitlens.regex import lazy_regex

_ID = r"[0-9a-f]{7,64}+"
#: The labels of each field, in lower case and without spaces or hyphens.
_LABELS = {
    "id": "commit commitid commithash gitcommit revision newrevision rev sha sha1 hash id",
    "Author": "author authoredby",
    "Committer": "committer commit committedby",
    "AuthorDate": "authordate authored",
    "CommitDate": "commitdate committerdate committed",
    "Date": "date",
    "Parents": "parent parents merge",
    "ref": "branch branches onbranch ref refname",
    "repo": "repository repo module project",
    "pusher": "pusher pushedby",
    "title": "subject title",
    "message": "log logmessage message commitmessage summary description",
}
_FIELD = lazy_regex(
    r" {0,4}+(?:([A-Za-z][\w-]{0,20}+(?: [A-Za-z]{1,12}+){0,2}+) {0,12}+:(?!//)[ \t]*+"
    rf"|(commit) (?={_ID}(?: \([^\n]*+)? *+\n)|(?=https?://\S++ *+\n))"
    r"(?:\n(?=https?://))?([^\n]*+)\n"  # an archive may wrap a link onto the next line
)
_OWN_ID = lazy_regex(rf"({_ID})(?: \([^\n]*+)?")
_IDS = lazy_regex(rf"(?:{_ID}[ ,]*+)*+")
_LINK = lazy_regex(r"https?://\S{1,600}+")
_LINKED_ID = lazy_regex(
    rf"(?:/commits?/|/c/|/\+/|/ci/|[?&;](?:id|h)=)({_ID})(?![\w-])|/([0-9a-f]{{40,64}}+)(?![\w-])"
)
_LINKED_REF = lazy_regex(r"[=/](refs/(?:heads|tags)/[^\s;&?]++)|/tree/([^\s;&?]++)")
_NAME = lazy_regex(r"[\w][^\s,]{0,300}+")
_SENTENCES = lazy_regex(
    r"The following commit has been merged into the\s++(?P<ref>\S++)\s++branch\s++of\s++"
    r"(?P<repo>[^\s:]++):|"
    r"(?i:new commits?:|(?:the following|a new) commit[^\n]{0,20} (?:been|was|were) "
    r"(?:merged|pushed|added|committed|made)\b[^\n]{0,200}"
    r"|the (?:branch \S++|\S++ branch)[^\n]{0,100} (?:has been|was) updated[^\n]{0,100}"
    r"|this is an automat[^\n]{0,150}"
    rf"|git commit (?P<id>{_ID})(?: by [^\n]{{1,200}})?|committed on \d[^\n]{{0,60}}"
    r"|(?:[^\s>]++ ){0,4}pushed [^\n]{0,100}\bbranch [^\n]{1,200})(?=\n)"
)
_ANNOUNCING = ("new commit", "a new commit", "the following", "git commit")
_SAID = {
    "ref": r"\bbranch ['\"`]?(?!(?:has|was|of|in)\b)(\w[^\s'\"`,:]*+)(?<!\.)|^The (\S+) branch ",
    "pusher": r"(?:updated|[Pp]ushed) by (\S+?)(?:[:.]?$| (?:in)?to )",
}
# Empty lines, rules, and a diffstat above the commits.
_FILLER = lazy_regex(
    r"[ \t]*+\n|>?[-=*#_]{3,}+ *+\n"
    r"| [^\n|]{1,500}+\|[^\n]*+\n| \d{1,9} files? changed[^\n]*+\n"
    r"| (?:(?:create|delete) mode|mode change|rename|copy) [^\n]*+\n"
)
_BLANK = lazy_regex(r"(?:[ \t]*+\n)*+")
_MOST_FIELDS = 30


@dataclass(slots=True)
class Head:
    """What stands above a commit's message."""

    #: By the keys of `_LABELS`, and "url" for the commit's link.
    values: dict[str, str] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    #: Whether a sentence says that a commit has arrived.
    announces: bool = False
    #: Whether the id is on a line as `git log` prints it.
    is_git_log: bool = False
    #: Where the message begins.
    end: int = 0


def read_head(text: str, start: int = 0) -> Head:
    """Return the fields from `start` up to the first line that is prose."""
    head = Head(end=start)
    position = start
    while "message" not in head.values and len(head.labels) < _MOST_FIELDS:
        before = position
        while not head.values.get("id") and (filler := _FILLER.match(text, position)):
            position = filler.end()
        if blank := _BLANK.match(text, position):
            position = blank.end()
        may_announce = "Author" not in head.values and (
            position == before or "id" not in head.values
        )
        end = _take_sentence(head, text, position) if may_announce else None
        if (end := end or _take_fields(head, text, position)) == position:
            break
        head.end = position = end
    return head


def linked_id(text: str) -> str | None:
    """Return the commit that `text` leads to, if it is one link."""
    found = _LINKED_ID.search(text) if _LINK.fullmatch(text) else None
    return found and (found[1] or found[2])


def _take_sentence(head: Head, text: str, position: int) -> int | None:
    """Add what an announcing sentence says to `head`, and return its end."""
    if not (sentence := _SENTENCES.match(text, position)):
        return None
    said = {name: value for name, value in sentence.groupdict().items() if value}
    for name, pattern in _SAID.items():
        if found := re.search(pattern, sentence[0]):
            said.setdefault(name, found[found.lastindex or 0])
    head.values = said | head.values
    head.labels.append("")
    head.announces |= "ref" in said or sentence[0].lower().startswith(_ANNOUNCING)
    return text.find("\n", sentence.end()) + 1


def _take_fields(head: Head, text: str, start: int) -> int:
    """Add a run of fields to `head`, and return its end.

    Unknown labels are passed over in a paragraph that has only fields. Once the id is known, a
    lone field may be the message's first line, and counts only if it links to the commit.
    """
    lines: list[re.Match[str]] = []
    end = start
    while len(lines) < _MOST_FIELDS and (line := _FIELD.match(text, end)):
        lines.append(line)
        end = line.end()
    is_paragraph = text.startswith("\n", end)
    values, taken = dict(head.values), 0
    for count, line in enumerate(lines):
        label = re.sub(r"[ _-]", "", (line[1] or line[2] or "").lower())
        found = _meaning(label, line[3].strip(), values)
        if "message" in found:
            lines, end = lines[: count + 1], line.start(3) if line[3].strip() else line.end()
        elif not (found or is_paragraph):
            lines, end = lines[:count], line.start()
        values = found | values
        taken += 2 if found.keys() & {"url", "message"} or line[2] else bool(found)
        if count + 1 >= len(lines):
            break
    if taken < (2 if "id" in head.values and text.endswith("\n\n", 0, start) else 1):
        return start
    if len(own := _longest_form(lines, values.get("id", ""))) > len(values.get("id", "")):
        values["id"] = own
    head.values = values
    head.labels += [line[1] or "" for line in lines]
    head.is_git_log |= any(line[2] for line in lines)
    return end


def _longest_form(lines: list[re.Match[str]], id: str) -> str:
    """Return the longest form of `id` on these lines."""
    ids = (other for line in lines for other in re.findall(_ID, line[3]))
    return max((other for other in ids if id and other.startswith(id)), key=len, default="")


def _meaning(label: str, value: str, known: dict[str, str]) -> dict[str, str]:
    """Return what a field adds to `known`. Its value must have the form that its label asks."""
    names = [name for name, labels in _LABELS.items() if label in labels.split()]
    if "message" in names:
        return {"message": ""} if "id" in known else {}
    own = _OWN_ID.fullmatch(value) if "id" in names else None
    if "Parents" not in names and label != "tree" and (id := own[1] if own else linked_id(value)):
        if not same_id(id, known.get("id", id)) or (len(id) < 40 and id.isdigit()):
            return {}
        return {"id": id} if own else {"id": id, "url": value}
    for name in names:
        if name not in known and (checked := _checked(name, label, value)) is not None:
            return {name: checked}
    return {}


def _checked(name: str, label: str, value: str) -> str | None:
    """Return the value of a field, or None if it cannot be one."""
    if name.endswith("Date"):
        return value if parse_date(value) else None
    if name == "Parents":
        return value if _IDS.fullmatch(value) else None
    if name == "ref" and _LINK.fullmatch(value):
        return (found := _LINKED_REF.search(value)) and (found[1] or found[2])
    if name in ("ref", "repo"):
        return value if _NAME.fullmatch(value) else None
    if name in ("Author", "Committer"):
        value = value.replace(" <AT> ", "@").replace(" <DOT> ", ".")
        who, bracket, _ = value.partition(">")
        return who + bracket if bracket or (who and label != "commit") else None
    return None if name == "id" else value or None
