"""One item of a changelog as lines: an entry, a submodule or a dependency."""

import re
import textwrap
from collections.abc import Iterator

from commitlens.model import Dependency, Pin
from commitlens.release_notes.entries import Entry
from commitlens.render.changelog_style import Form, Style
from commitlens.render.pins import entry_changes, movement
from commitlens.render.terminal import short

# The markup of a note, as `release_notes.written.note` describes it.
_BLOCK = re.compile(r"^```.*?\n```$|^[^\n]+|\A\Z", re.MULTILINE | re.DOTALL)
_NOTE_LINK = r"\[([^][]{1,300})\]\((https?://[^()\s]{1,500})\)"
_MOST_BREAKS = 5


def entry_lines(entry: Entry, form: Form, say_breaking: bool) -> Iterator[str]:
    style = form.style
    first, *blocks = _BLOCK.findall(entry.subject) if entry.source else [entry.subject]
    inline = {
        t.key: t.url for t in entry.tickets if t.key[:4] in ("CVE-", "GHSA") and t.key in first
    }
    links = [style.link(t.key, t.url) for t in entry.tickets if t.key not in inline]
    if entry.pull_request:
        links.append(style.link(f"#{entry.pull_request}", entry.pull_request_url))
    links.append(style.link(short(entry.id), entry.url))
    lead = "Breaking: " * (entry.breaking and say_breaking)
    lead += f"{entry.scope}: " if entry.scope else ""
    words = _prose(lead + first + "..." * entry.cut, entry, style, inline)
    is_told = entry.source and not entry.unannounced  # by its author's own note
    breaks = [change for change in entry.api_changes or () if change.breaking and not is_told]
    said = [f"`{change.name}`: {change.message}" for change in breaks[:_MOST_BREAKS]]
    said += [f"and {len(breaks) - _MOST_BREAKS:,} more"] if breaks[_MOST_BREAKS:] else []
    nested = [style.text(text) for text in (entry.note, *(entry.also or ()), *said) if text]
    yield from item_lines(f"{words} ({', '.join(links)})", nested, form)
    yield from _blocks(blocks, entry, form)


def _prose(text: str, entry: Entry, style: Style, links: dict[str, str | None]) -> str:
    """Return `text` with the words in `links` linked, and in a note its own links too."""
    forms = [*([_NOTE_LINK] if entry.source else []), *map(re.escape, links)]
    parts, done = [], 0
    for match in re.finditer("|".join(["`[^`]*`", *forms]), text):
        if match[0][0] != "`":
            label, url = (match[0], links[match[0]]) if match[0] in links else match.groups()
            parts += [_spaced(text[done : match.start()], style), style.link(label, url)]
            done = match.end()
    return "".join([*parts, _spaced(text[done:], style)]).strip()


def _spaced(text: str, style: Style) -> str:
    """Return `text` in the style, with the spaces at its ends."""
    return (
        " " * text.startswith(" ")
        + style.text(text.strip())
        + " " * (text.endswith(" ") and text != " ")
    )


def _blocks(blocks: list[str], entry: Entry, form: Form) -> Iterator[str]:
    """Yield the lines of a note's further paragraphs, list items and code."""
    style, margin, in_list = form.style, _margin(form.bullet), False
    for block in blocks:
        is_item = block.startswith("- ")
        yield from [] if is_item and in_list else [""]
        if block.startswith("```"):
            language, *code = block.removesuffix("```").rstrip("\n").split("\n")
            lines = style.block(code, re.sub(r"[^\w+-]", "", language))
            yield from ((margin + line).rstrip() for line in lines)
        else:
            text = _prose(block.removeprefix("- "), entry, style, {})
            yield from wrapped(inner_bullet(form) if is_item else margin, text, style.width)
        in_list = is_item
    yield from style.nest if blocks else ()


def dependency_text(change: Dependency, style: Style) -> str:
    old, new = (style.code(v) if v else "any version" for v in (change.old, change.new))
    if change.change == "added":
        return f"{style.code(change.name)}: added" + f" at {new}" * bool(change.new)
    return f"{style.code(change.name)}: " + (
        "removed" if change.change == "removed" else f"{old} to {new}"
    )


def pin_lines(pin: Pin, form: Form) -> Iterator[str]:
    style = form.style
    old, new = pin.old_tag or short(pin.old), pin.new_tag or short(pin.new)
    if pin.change in ("added", "removed"):
        what = f"added at {style.text(new)}" if pin.new else "removed"
    elif pin.change == "unchanged":
        what = ""
    else:
        what = style.link(f"{old} to {new}", pin.compare_url)
        what += f", {movement(pin)}" if pin.change != "unknown" else ""
    details = "; ".join(filter(None, [what, *map(style.text, entry_changes(pin))]))
    details = details or "its entry in .gitmodules changed"
    listed = [
        f"{verb} {short(commit.id)}: {style.text(commit.subject)}"
        for verb, commits in (("Lost", pin.lost), ("Gained", pin.gained))
        for commit in commits or ()
    ]
    return item_lines(f"Submodule {style.code(pin.path)}: {details}", listed, form)


def item_lines(text: str, nested: list[str], form: Form) -> Iterator[str]:
    # With no bullet, a second line would read as a second entry.
    width = form.style.width if form.bullet.strip() else None
    yield from wrapped(form.bullet, text, width)
    if nested:
        yield from form.style.nest
        yield from (line for inner in nested for line in wrapped(inner_bullet(form), inner, width))
        yield from form.style.nest


def inner_bullet(form: Form) -> str:
    """What stands before an item inside another."""
    return _margin(form.bullet) + (form.bullet.lstrip() or form.bullet)


def _margin(bullet: str) -> str:
    return re.sub(r"\S", " ", bullet)


def wrapped(bullet: str, text: str, width: int | None) -> list[str]:
    """Wrap `text` only at spaces, so that links and ids stay whole."""
    if width is None:
        return [bullet + text]
    room = max(width - len(bullet.expandtabs()), 20)
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    return [(_margin(bullet) if number else bullet) + line for number, line in enumerate(lines)]
