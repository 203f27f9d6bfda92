"""The release notes as Markdown, and that same Markdown as the page shows it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from commitlens import markup
from commitlens.model import ApiChange
from commitlens.notes.entries import STALE_NOTE, Changelog
from commitlens.notes.text import default_form, release_text
from commitlens.regex import lazy_regex
from commitlens.render.changes import api_text

BREAKS_TITLE = "Breaks in the public API"
_MOST_REMARKS = 10
_SHORT_ID = lazy_regex(r"\b([0-9a-f]{7})\b")


@dataclass(slots=True)
class Part:
    """What stands below one heading of the notes."""

    title: Markup | None
    #: Each block's items if it is a list, and else its HTML.
    blocks: list[list[Markup] | Markup] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(len(block) for block in self.blocks if isinstance(block, list))


@dataclass(slots=True)
class Notes:
    markdown: str
    heading: Markup
    parts: list[Part]
    #: Sentences on where the text comes from. They are no part of it.
    remarks: list[str]


def notes_of(notes: Changelog, breaking: Sequence[ApiChange], listed: Container[str]) -> Notes:
    """Return the notes with each of the `breaking` changes. Ids in `listed` open their commits."""
    text, remarks = release_text(notes, default_form("markdown")) + "\n", []
    if filed := [e.source for e in notes.entries if e.source and e.source != "message"]:
        files = markup.listing(sorted(set(filed)), 2)
        share = f"{len(filed):,} of {markup.count(len(notes.entries), 'entry', 'entries')}"
        remarks.append(f"From the authors' own notes in {files}, uncut: {share}.")
    remarks += [
        f"{warning[0].upper()}{warning[1:]}."
        for warning in notes.warnings
        if warning.startswith(STALE_NOTE)
    ][:_MOST_REMARKS]
    if untold := _untold(notes, text, breaking):
        heading, _, body = text.partition("\n\n")
        items = "\n".join(map(_break_line, untold))
        text = f"{heading}\n\n### {BREAKS_TITLE}\n\n{items}\n\n{body}"
        remarks.append(f"The report adds “{BREAKS_TITLE}” to what `changelog` prints.")
    return Notes(text, *_parts(text, listed), remarks)


def _untold(notes: Changelog, text: str, breaking: Sequence[ApiChange]) -> list[ApiChange]:
    """Return the changes that `text` does not list, and that no author's note announces."""
    lines = {line.strip().lstrip("-*+ ") for line in text.split("\n")}
    announced = {
        (change.name, change.message)
        for entry in notes.entries
        if entry.source and not entry.unannounced
        for change in entry.api_changes or ()
    }
    return [
        change
        for change in breaking
        if (change.name, change.message) not in announced
        and markup.markdown(f"`{change.name}`: {change.message}") not in lines
    ]


def _break_line(change: ApiChange) -> str:
    cause = f" ({markup.short(change.commit)})" if change.commit else ""
    return f"- {markup.markdown(api_text(change))}{cause}"


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return markup.safe_url(url) is not None


@cache
def _parser() -> MarkdownIt:
    """Return a parser that leaves HTML as text, loads no image, and links only to the web."""
    parser = _Parser("commonmark", {"html": False})
    return parser.enable(["table", "strikethrough"]).disable("image")


def _parts(text: str, listed: Container[str]) -> tuple[Markup, list[Part]]:
    """Return the release's heading and its sections."""
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a column's alignment, which the page's policy forbids
        if token.level and token.type.startswith("heading"):
            token.tag = "h4"
        if token.children:
            token.children = list(_inline(token.children, listed))

    def html(run: Sequence[Token]) -> Markup:
        return Markup(parser.renderer.render(run, parser.options, {}))

    first, *blocks = _blocks(tokens)
    parts: list[Part] = []
    for block in blocks:
        if block[0].type == "heading_open":
            parts.append(Part(html(block[1:-1])))
            continue
        parts = parts or [Part(None)]
        is_list = block[0].type == "bullet_list_open"
        items = [html(item[1:-1]) for item in _blocks(block[1:-1])] if is_list else None
        parts[-1].blocks.append(items or html(block))
    return html(first[1:-1]), parts


def _blocks(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Yield the tokens of each outermost block."""
    start = depth = 0
    for end, token in enumerate(tokens, 1):
        depth += token.nesting
        if not depth:
            yield tokens[start:end]
            start = end


def _inline(tokens: Sequence[Token], listed: Container[str]) -> Iterator[Token]:
    """Yield `tokens` with control characters spelled out, and each listed id opening its commit."""
    link = None
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            link = token if token.nesting > 0 else None
        elif token.type == "text":
            token.content = markup.clean(token.content)
            if link and token.content in listed:
                link.attrs = {"class": "id", "href": f"#commit={token.content}"}
            elif not link:
                token.type, token.content = "html_inline", _with_ids(token.content, listed)
        yield token


def _with_ids(text: str, listed: Container[str]) -> str:
    parts = _SHORT_ID.split(str(escape(text)))
    parts[1::2] = [
        f'<a class="id" href="#commit={id}">{id}</a>' if id in listed else id for id in parts[1::2]
    ]
    return "".join(parts)
