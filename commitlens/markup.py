"""Text that stays text in a terminal, in Markdown and in reStructuredText."""

import re
from datetime import datetime

from commitlens.regex import lazy_regex

# Control characters, and the marks that reorder or break a line unseen.
UNSAFE = lazy_regex("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CODE_SPAN = lazy_regex(r"(?<!`)`([^`]{1,200})`(?!`)")
# An underscore inside a word is never emphasis, and escaping it would spoil every identifier.
_MARKDOWN = lazy_regex(r"[\\`*\[\]<>~|$]|&(?=#?\w{1,30};)|(?<![^\W_])_|_(?![^\W_])")
_MAY_BE_MARKDOWN = lazy_regex(r"[\\`*\[\]<>~|$&_@]")
_PLAIN_URL = lazy_regex(r"https?://[A-Za-z0-9_.:/?#=&%+@~,;-]*+")
# GitHub notifies @name even after a backslash, but not inside code.
_MENTION = lazy_regex(r"(?<![\w/])(@[A-Za-z0-9][\w-]*(?:[/.][\w-]+)*)")
_OPENS_BLOCK = lazy_regex(r"^(?:[#+=-]|\d{1,9}(?=[.)](?: |$)))")
_CODE_OR_HTML = lazy_regex(
    r"(?ms)^ *(`{3,}+|~{3,}+)[^`\n]*+\n.*?^ *\1|\\.|(`++)[^`\n]++\2(?!`)|<https?://[^\s<>]++>"
    r"|</?(?:b|br|code|del|details|em|i|kbd|strong|su[bp]|summary) ?/?>|<(?=[A-Za-z!/?])"
)
_RST = lazy_regex(r"[\\`*|]|_(?![^\W_])")
_RST_OPENS_BLOCK = lazy_regex(r"^(?=[^\w\\\[(\"']|\w{1,9}[.)] |\(\w{1,9}\) )")


def clean(text: object) -> str:
    """Return `text` on one line, with control characters written as escapes."""
    shown = str(text)
    return shown if shown.isprintable() else UNSAFE.sub(lambda m: ascii(m[0])[1:-1], shown)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def when(date: datetime | None) -> str:
    if date is None:
        return "date unknown"
    zone = f"{date:%z}" if date.utcoffset() else "UTC"
    return f"{date.year}{date.isoformat(' ')[4:16]} {zone}"  # faster than `strftime`


def short(id: str | None) -> str:
    return (id or "?" * 7)[:7]


def ref_name(ref: str | None) -> str:
    if ref and ref.startswith("refs/tags/"):
        return f"tag {ref.removeprefix('refs/tags/')}"
    return (ref or "an unknown ref").removeprefix("refs/heads/")


def listing(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most + 1 else ""
    return ", ".join(names[:most] if more else names) + more


def markdown(text: object) -> str:
    """Escape `text` for Markdown. Code in backticks stays code, which is text too."""
    shown = clean(text).strip()
    if not _MAY_BE_MARKDOWN.search(shown):
        return _without_block_start(shown)
    out: list[str] = []
    for number, part in enumerate(_CODE_SPAN.split(shown)):
        pieces = ["", part] if number % 2 else _MENTION.split(part)
        for index, piece in enumerate(pieces):
            if index % 2:
                out.append(f"{' ' * (bool(out) and out[-1].endswith('`'))}`{piece}`")
            elif piece:
                out.append(_MARKDOWN.sub(r"\\\g<0>", piece))
    return _without_block_start("".join(out))


def without_html(text: str) -> str:
    """Return an author's Markdown with any HTML escaped, except tags that only format text."""
    return _CODE_OR_HTML.sub(lambda match: "\\<" if match[0] == "<" else match[0], text)


def _without_block_start(line: str) -> str:
    """Escape what would make `line` a heading or a list item."""
    if not (start := _OPENS_BLOCK.match(line)):
        return line
    at = start.end() if line[0].isdigit() else 0
    return f"{line[:at]}\\{line[at:]}"


def code(text: object) -> str:
    shown = clean(text)
    ticks = "`" * (_longest_run(shown) + 1)
    return f"{ticks} {shown} {ticks}" if "`" in shown else f"`{shown}`"


def cell(markup: str) -> str:
    """Escape bars, which end a table's cell even inside code."""
    return re.sub(r"(?<!\\)\|", r"\\|", markup)


def fenced(lines: list[str], language: str = "") -> list[str]:
    shown = [clean(line) for line in lines]
    fence = "`" * max(_longest_run("\n".join(shown)) + 1, 3)
    return [fence + language, *shown, fence]


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def safe_url(url: str | None) -> str | None:
    """Return `url` if it is a web link, with nothing in it that could end one."""
    if not url or not url.startswith(("https://", "http://")):
        return None
    if _PLAIN_URL.fullmatch(url):
        return url
    from urllib.parse import quote

    return quote(url, safe=":/?#=&%+@~,;")


def link(markup: str, url: str | None) -> str:
    return f"[{markup}]({target})" if (target := safe_url(url)) else markup


def rst(text: object) -> str:
    out: list[str] = []
    for number, part in enumerate(_CODE_SPAN.split(clean(text).strip())):
        if number % 2 and part.strip():
            before = out[-1][-1:] if out else ""
            out.append(("\\ " if before.strip() else "") + f"``{part.strip()}``")
        elif part:
            after_code = "\\ " if number and part[0] not in " .,;:)" else ""
            out.append(after_code + _RST.sub(r"\\\g<0>", part))
    joined = re.sub(r"::$", r":\\:", "".join(out))
    return joined if joined.startswith("``") else _RST_OPENS_BLOCK.sub(r"\\", joined)


def rst_link(label: str, url: str | None) -> str:
    target = safe_url(url)
    return f"`{re.sub(r'[`<>]', '', clean(label))} <{target}>`__" if target else rst(label)
