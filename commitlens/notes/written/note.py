"""An author's note: as it was written, and in a portable markup that every format can render.

That markup is a part of Markdown: `code`, [links](https://...), paragraphs, lists and fenced code.
"""

import re
import textwrap
from dataclasses import dataclass, field

from commitlens.messages.forges import Forge
from commitlens.notes.file.headings import BULLET
from commitlens.regex import lazy_regex

_NUMBERS = r"#?\d{1,9}(?:, ?#?\d{1,9}){0,20}"
_ROLE = lazy_regex(r":(?:[\w+.-]{1,30}:){0,2}?([\w-]{1,30}):`([^`]{1,300})`")
_RST_LINK = lazy_regex(r"`([^`<>]{1,200}?) ?<([^`<>\s]{1,500})>`__?|`([^`]{1,200})`__?(?!\w)")
_LINK = lazy_regex(
    r"\[((?:`[^`]{1,200}`|[^][`]){1,300}+)\](?:\(([^()\s]{1,500})\)|\[[^][]{0,99}\])?"
)
_CODE = lazy_regex(r"(`[^`]{1,300}`)")
_STRONG = lazy_regex(r"(?<![\w*])(\*\*?|__)(?=[^\s*_])(.{1,300}?)(?<=[^\s*])\1(?![\w*])")
_OPENS_CODE = lazy_regex(r" *\.\. (?:code-block|code|sourcecode):: *(\S*)|(.*)::$")
_DIRECTIVE = lazy_regex(r"^ *\.\. ([\w-]{1,30}):: *")
_CREDIT = r"(?:by |[Tt]hanks(?: to)? )?@[\w-]{1,40}!?"
_REFERENCE = rf"(?:(?:PR |[Ii]ssue )?#\d{{1,9}}|{_CREDIT})"
_LEADING = lazy_regex(rf"(?:(?:{_REFERENCE}|`[0-9a-f]{{7}}`),? ?){{1,20}}+[:-] ")
_TRAILING = lazy_regex(
    rf"(?:(?<=[.!?])|(?= \())(?: \(?{_REFERENCE}(?:(?:,| and)? {_REFERENCE}){{0,20}}+\)?){{1,9}}"
    r"\.?$"
    rf"|(?<!\bsee)(?<!\bin)(?<!\bof)(?<!\bby)(?<!\bfrom)(?<!\band)(?<!,)(?:,? #\d{{1,9}}){{1,20}}$",
    re.IGNORECASE | re.MULTILINE,
)
# How a forge ends each line of the notes that it generates.
_GENERATED = lazy_regex(
    r" by @[\w\[\]-]{1,50} in (?:https://\S{1,300}/pull/|#)(\d{1,9})\.?$", re.MULTILINE
)
_TAG = lazy_regex(r"\[([A-Z][A-Za-z ]{2,19})\] +|([0-9a-f]{7}): ")
_BARE_URL = lazy_regex(
    r"(?<!\]\()<?(https?://[^\s<>()]{1,300}/(\d{1,9}))/?>?(?=[.,;)]{0,2}(?:\s|$))"
)
_LONGEST = 20_000


@dataclass(slots=True)
class Written:
    #: In the portable markup, without a leading tag or the references at its ends.
    #: None where the commit's subject is the note.
    text: str | None
    #: The file that has it, or "message".
    source: str
    #: The heading, tag or type under which its author filed it.
    category: str | None = None
    #: The numbers that it gives, of issues or of pull requests, and those known to be the latter.
    numbers: list[int] = field(default_factory=list)
    pull_requests: list[int] = field(default_factory=list)
    #: The part of the version that it asks to raise: "major", "minor" or "patch".
    bump: str | None = None
    #: Whether it says that the change needs no entry.
    hides: bool = False
    #: The text in its own markup, with wrapped lines joined.
    raw: str = ""
    #: The commit that wrote it.
    commit: str | None = None
    #: Its place among the notes of files.
    order: int = 0
    #: Exactly as it was written, but for the item's own bullet and margin. None if `text` is.
    verbatim: str | None = None
    #: Whether `verbatim` is reStructuredText, and not Markdown or plain text.
    is_rst: bool = False


def item_text(lines: list[str], *, is_item: bool) -> str:
    """Return the lines of a list item or a paragraph as one text, without its bullet and margin."""
    first, *rest = lines
    bullet = BULLET.match(first) if is_item else None
    lead = bullet[0] if bullet else first[: len(first) - len(first.lstrip())]
    margin = len(lead.expandtabs(4))

    def unindent(line: str) -> str:
        at = 0
        while line[at : at + 1] in (" ", "\t") and len(line[:at].expandtabs(4)) < margin:
            at += 1
        return line[at:]

    return "\n".join([first[len(lead) :], *map(unindent, rest)]).strip()


def read_note(raw: str, source: str, category: str | None, *, rst: bool, verbatim: str) -> Written:
    """Return the note whose text is `verbatim`, and `raw` once its wrapped lines are joined."""
    note = Written(None, source, category and category.strip("_*: "), raw=raw)
    note.verbatim, note.is_rst = verbatim, rst
    blocks = _fenced(raw[:_LONGEST].split("\n"), rst)
    text = "\n".join(b if b.startswith("```") else _inline(b, note, rst) for b in blocks).strip()
    if tag := _TAG.match(text):
        note.category, text = tag[1] or category, text[tag.end() :]

    def take(match: re.Match[str]) -> str:
        note.numbers += map(int, re.findall(r"#(\d+)", match[0]))
        return ""

    if leading := _LEADING.match(text):
        text = take(leading) + text[leading.end() :]
    prose, fence, rest = text.partition("\n```")
    if generated := _GENERATED.search(prose):
        note.pull_requests.insert(0, int(generated[1]))
        prose = prose[: generated.start()] + prose[generated.end() :]
    note.text = (_TRAILING.sub(take, prose) + fence + rest).strip()
    return note


def take_cited_urls(note: Written, forge: Forge) -> None:
    """Move the URLs of the project's pull requests and issues that end a note to its numbers."""
    prose, fence, rest = (note.text or "").partition("\n```")
    urls: dict[int, str] = {}

    def as_number(match: re.Match[str]) -> str:
        url, number = match[1].lower(), int(match[2])
        own = (forge.pull_request(number), forge.issue(number))
        if url not in (each.lower() for each in own if each):
            return match[0]
        urls[number] = url
        return f"#{number}"

    lines = prose.split("\n")
    for at, line in enumerate(lines):
        numbered = _BARE_URL.sub(as_number, line)
        if numbered == line or not (trailing := _TRAILING.search(numbered)):
            continue
        for number in map(int, re.findall(r"#(\d+)", trailing[0])):
            note.numbers.append(number)
            if urls.get(number) == (forge.pull_request(number) or "").lower():
                note.pull_requests.append(number)
        lines[at] = numbered[: trailing.start()]
        note.text = "\n".join(lines) + fence + rest


def _fenced(lines: list[str], rst: bool) -> list[str]:
    """Return the lines of prose, and each block of code as one fenced string."""
    blocks, at = [], 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if line.lstrip().startswith(("```", "~~~")):
            fence = line.lstrip()[:3]
            closing = (n for n in range(end, len(lines)) if lines[n].lstrip().startswith(fence))
            end = next(closing, len(lines))
            blocks.append(_fence(line.lstrip(" `~"), lines[at + 1 : end]))
            end += 1
        elif (
            rst and (opens := _OPENS_CODE.match(line)) and not (opens[2] and _DIRECTIVE.match(line))
        ):
            indent = " " * (len(line) - len(line.lstrip()) + 1)
            while end < len(lines) and (not lines[end] or lines[end].startswith(indent)):
                end += 1
            blocks += [opens[2].rstrip() + ":", ""] if opens[2] else []
            blocks += [_fence(opens[1] or "", lines[at + 1 : end]), ""]
        else:
            item = BULLET.match(line)
            blocks.append(f"- {line[item.end() :]}" if item else line.strip())
        at = end
    return blocks


def _fence(language: str, lines: list[str]) -> str:
    return "\n".join([f"```{language}", textwrap.dedent("\n".join(lines)).strip("\n"), "```"])


def _inline(line: str, note: Written, rst: bool) -> str:
    """Return a line of prose in the portable markup. Add the pull requests it links to `note`."""

    def role(match: re.Match[str]) -> str:
        name, content = match.groups()
        label = content.rpartition("<")[0].strip() if content.endswith(">") else ""
        if re.fullmatch(_NUMBERS, content) and name not in ("pep", "rfc", "code", "math"):
            numbers = re.findall(r"\d+", content)
            note.pull_requests += map(int, numbers if name in ("pr", "pull", "mr") else ())
            return ", ".join(f"#{number}" for number in numbers)
        if name in ("pep", "rfc", "cve", "ghsa"):
            prefix = name.upper() + ("-" if name in ("cve", "ghsa") else " ")
            return label or prefix + content.removeprefix(prefix)
        if name in ("ref", "doc", "term"):
            return label or content
        if name.endswith("user"):
            return f"@{content}"
        short = content.rpartition(".")[2] if content.startswith("~") else content.lstrip("!.")
        return f"``{label or short}``"

    def link(label: str, url: str | None) -> str:
        if re.fullmatch(r"#\d{1,9}", label := label.removeprefix("\\")):
            is_request = re.search("/pull/|/merge_requests/", url or "")
            note.pull_requests += [int(label[1:])] if is_request else []
        elif url and url.startswith("http") and not re.fullmatch(r"@\S+|`[0-9a-f]{7}`", label):
            return f"[{label}]({url})"
        return label

    def markdown_link(match: re.Match[str]) -> str:
        inside_code = line.count("`", 0, match.start()) % 2
        is_link = match[0][-1] == ")" or "][" in match[0] or match[1][0] in "#`@"
        return link(match[1], match[2]) if is_link and not inside_code else match[0]

    if rst:
        line = _DIRECTIVE.sub(lambda match: f"{match[1].capitalize()}: ", line)
        parts = re.split(r"(``.{1,300}?``)", _ROLE.sub(role, line))
        parts[::2] = [_RST_LINK.sub(lambda m: link(m[1] or m[3], m[2]), p) for p in parts[::2]]
        line = "".join(parts).replace("\\ ", "")
    else:
        line = _LINK.sub(markdown_link, line)
    parts = _CODE.split(re.sub(r"``(?! ?`)([^`]{1,300})``", r"`\1`", line))
    # Emphasis may span code, so code is set aside while it is taken off.
    prose = re.sub(r"\\([^\w\s]|_)", r"\1", _STRONG.sub(r"\2", "\0".join(parts[::2])))
    if prose.count("\0") == len(parts) // 2:
        parts[::2] = prose.split("\0")
    return "".join(parts)
