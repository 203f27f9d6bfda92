"""How each format writes text, and how a changelog lays its releases out."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from commitlens import markup
from commitlens.errors import InputError
from commitlens.markup import clean, short
from commitlens.model import SUBMODULE, Dependency, Pin
from commitlens.notes.brief.sections import section_named
from commitlens.notes.entries import BREAKING, TITLES, Changelog, Entry, Section
from commitlens.notes.entry_form import (
    EntryForm,
    cited_in,
)
from commitlens.notes.entry_text import in_form, link_definitions
from commitlens.pins.wording import entry_changes, movement
from commitlens.regex import lazy_regex
from commitlens.serialize import to_dict

# The markup of a note, as `notes.written.note` describes it.
_BLOCK = lazy_regex(r"^```.*?\n```$|^[^\n]+|\A\Z", re.MULTILINE | re.DOTALL)
_NOTE_LINK = r"\[([^][]{1,300})\]\((https?://[^()\s]{1,500})\)"
_MOST_BREAKS = 5

UNRELEASED = "Unreleased"
_EXPRESSION_ERRORS = (TypeError, ValueError, LookupError, ArithmeticError, RecursionError)
NO_CHANGES = "No changes."
_DEPENDENCIES = TITLES["dependency"]


def _indented(lines: list[str], language: str) -> list[str]:
    return [f"    {clean(line)}" for line in lines]


class Style(NamedTuple):
    """How a format writes text, code, links and comments."""

    text: Callable[[object], str]
    code: Callable[[object], str]
    link: Callable[[str, str | None], str]
    #: The lines of a heading, for a release (2) or a section (3).
    heading: Callable[[str, int], list[str]]
    comment: str | None = None
    #: What must stand between an item and a list inside it.
    nest: tuple[str, ...] = ()
    #: Where to wrap lines, if no viewer does it.
    width: int | None = None
    #: The lines of a block of code, from its own lines and its language.
    block: Callable[[list[str], str], list[str]] = _indented


class Form(NamedTuple):
    """How releases are laid out: as the format does by default, or as some file does."""

    style: Style
    #: The lines that open a release.
    heading: Callable[[Changelog], list[str]]
    #: The lines that open a section, with any blank one after them. None gives one plain list.
    section: Callable[[str], list[str]] | None
    #: What stands before an entry: its indentation, and any bullet.
    bullet: str = "- "
    #: The lines below a release's heading, between two entries, and at a release's end.
    gap: tuple[str, ...] = ("",)
    spacing: tuple[str, ...] = ()
    closing: tuple[str, ...] = ()
    #: How an entry is written, where the changelog shows that.
    entry: EntryForm | None = None


def _underlined(title: str, level: int) -> list[str]:
    return [title, "=-"[level - 2] * len(title.encode())]  # bytes, as a character may be wide


STYLES = {
    "markdown": Style(
        markup.markdown,
        markup.code,
        lambda label, url: markup.link(markup.markdown(label).removeprefix("\\"), url),
        lambda title, level: [f"{'#' * level} {title}"],
        comment="<!-- {} -->",
        block=markup.fenced,
    ),
    "rst": Style(
        markup.rst,
        lambda text: f"``{clean(text).replace('``', '').strip()}``",
        markup.rst_link,
        lambda title, level: [title, "-~"[level - 2] * max(len(title.encode()), 4)],
        comment=".. {}",
        nest=("",),
        block=lambda lines, language: ["::", "", *_indented(lines, language)],
    ),
    "text": Style(clean, clean, lambda label, url: clean(label), _underlined, width=79),
}


def entry_lines(entry: Entry, form: Form, say_breaking: bool) -> Iterator[str]:
    """Yield an entry's lines, in the changelog's own form if `form` has that."""
    style, own = form.style, form.entry
    first, *blocks = _BLOCK.findall(entry.subject) if entry.source else [entry.subject]
    inline = {t.key: t.url for t in entry.tickets if t.is_advisory and t.key in first}
    written, format = entry.verbatim or ("", "")
    is_verbatim = STYLES.get(format) is style
    lead = "Breaking: " * (entry.breaking and say_breaking and not is_verbatim)
    if is_verbatim:
        words, rest = _first_paragraph(
            markup.without_html(written) if format == "markdown" else written
        )
    else:
        lead += f"{entry.scope}: " if entry.scope and not own else ""
        words, rest = _prose(lead + first + "..." * entry.cut, entry, style, inline), ""
    cited = cited_in(written) if is_verbatim else set()
    if own:
        words = in_form(words, entry, own, style, is_verbatim=is_verbatim)
    else:
        links = [(t.key, t.url) for t in entry.tickets if t.key not in inline]
        links += [(f"#{entry.pull_request}", entry.pull_request_url)] * bool(entry.pull_request)
        links.append((short(entry.id), entry.url))
        if new := [style.link(*link) for link in links if link[0] not in cited]:
            words += f" ({', '.join(new)})"
    is_told = entry.source and not entry.unannounced  # by its author's own note
    breaks = [change for change in entry.api_changes or () if change.breaking and not is_told]
    said = [f"`{change.name}`: {change.message}" for change in breaks[:_MOST_BREAKS]]
    said += [f"and {len(breaks) - _MOST_BREAKS:,} more"] if breaks[_MOST_BREAKS:] else []
    also = () if own else entry.also or ()
    nested = [style.text(text) for text in (*(entry.note or "").split("\n"), *also, *said) if text]
    if is_verbatim:
        head, *others = map(clean, (words + rest).split("\n"))
        yield form.bullet + head
        yield from ((_margin(form.bullet) + line).rstrip() for line in others)
        yield from islice(item_lines("", nested, form), 1, None)
        return
    yield from item_lines(words, nested, form)
    if blocks:
        yield from _blocks(blocks, entry, form)


def _first_paragraph(text: str) -> tuple[str, str]:
    """Return a note's text up to its first blank line, list, table or code, and the rest."""
    end = re.search(r"\n[ \t]*(?:\n|[-*+] |\d+[.)] |\||```|~~~)|\Z", text := text.strip("\n"))
    assert end
    return text[: end.start()], text[end.start() :]


def with_entry_form(form: Form, notes: Changelog) -> Form:
    """Return `form` with what the notes learned of their changelog, if that has the same format."""
    own = notes.entry_form
    if not own or STYLES[own.format] is not form.style or form.entry:
        return form
    has_sections = own.has_sections and not own.label
    return form._replace(
        entry=own,
        bullet=own.bullet,
        section=form.section if has_sections or notes.group_by != "kind" else None,
    )


def _prose(text: str, entry: Entry, style: Style, links: dict[str, str | None]) -> str:
    """Return `text` with the words in `links` linked, and in a note its own links too."""
    if not (entry.source or links):
        return style.text(text.strip()).strip()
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
    yield from style.nest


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
    name = style.code(pin.path if pin.key == pin.path else pin.name)
    return item_lines(
        f"{'Submodule ' * (pin.kind == SUBMODULE)}{name}: {details}",
        listed,
        form,
    )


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
    import textwrap

    room = max(width - len(bullet.expandtabs()), 20)
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    return [(_margin(bullet) if number else bullet) + line for number, line in enumerate(lines)]


class Item(NamedTuple):
    """An entry, or the move of a submodule or a dependency, as lines."""

    lines: list[str]
    source: Entry | Pin | Dependency


def default_form(format: str) -> Form:
    style = STYLES[format]
    return Form(
        style,
        lambda notes: style.heading(default_title(notes, format), 2),
        lambda title: [*style.heading(title, 3), ""],
    )


def default_title(notes: Changelog, format: str) -> str:
    title = STYLES[format].text(notes.version or UNRELEASED)
    if format == "markdown":
        title = markup.link(title, notes.compare_url) if notes.compare_url else f"[{title}]"
    return title + (f" - {notes.date:%Y-%m-%d}" if notes.version and notes.date else "")


def releases_of(notes: Changelog) -> list[Changelog]:
    return [notes] if notes.releases is None else notes.releases


def release_text(notes: Changelog, form: Form) -> str:
    """One release, without a final line end."""
    form = with_entry_form(form, notes)
    if notes.snippet:
        lines = [
            line for entry in notes.entries for line in entry_lines(entry, form, say_breaking=True)
        ]
        inner = form._replace(bullet=inner_bullet(form))
        pins = [line for pin in notes.submodules for line in pin_lines(pin, inner)]
        return "\n".join([*lines, *(form.style.nest if pins else ()), *pins] if lines else [])
    return "\n".join([*form.heading(notes), *form.gap, body_text(notes, form), *form.closing])


def body_text(notes: Changelog, form: Form) -> str:
    """What stands below a release's heading."""
    form = with_entry_form(form, notes)
    sections = items_of(notes, form)
    parts = [section_lines(title, items, form) for title, items in sections]
    title, new = notes.credits_title if form.entry else "Contributors", notes.new_contributors or ()
    only_new = bool(title) and (title or "").lower() != "contributors"
    people = [name for name in notes.contributors if name in new or not only_new]
    if people and title and form.section:
        names = ", ".join(
            form.style.text(n) + " (first time)" * (n in new and not only_new) for n in people
        )
        parts.append([*form.section(title), *wrapped("", names, form.style.width)])
    if definitions := link_definitions(notes.entries, form.entry, form.style):
        parts.append(definitions)
    if not sections:
        parts.append([form.bullet * (not form.bullet.strip()) + empty_text(notes)])
    return "\n\n".join("\n".join(part) for part in parts).strip("\n")


def empty_text(notes: Changelog) -> str:
    """Return the sentence that stands in notes with no entry."""
    return "The changes could not be told." if notes.unjudged else NO_CHANGES


def items_of(notes: Changelog, form: Form) -> list[tuple[str | None, list[Item]]]:
    """Each section's title and items; one list with no title if the form has no sections."""
    form, sections = with_entry_form(form, notes), list(notes.sections)
    moves = next(
        (s.title for s in sections if section_named(s.title) == _DEPENDENCIES), _DEPENDENCIES
    )
    if (notes.submodules or notes.dependencies) and all(s.title != moves for s in sections):
        later = list(TITLES.values())[list(TITLES).index("dependency") :]
        place = next((n for n, s in enumerate(sections) if s.title in later), len(sections))
        sections.insert(place, Section(_DEPENDENCIES, []))
    found: list[tuple[str | None, list[Item]]] = []
    for section in sections:
        pins = notes.submodules if section.title == moves else []
        is_shown = form.section or (form.entry and form.entry.label)
        say_breaking = section_named(section.title) != BREAKING or not is_shown
        items = [Item(list(pin_lines(pin, form)), pin) for pin in pins]
        if section.title == moves:
            rows = {
                dependency_text(change, form.style): change for change in notes.dependencies or ()
            }
            items += [
                Item(list(item_lines(text, [], form)), change) for text, change in rows.items()
            ]
        items += [Item(list(entry_lines(e, form, say_breaking)), e) for e in section.entries]
        is_own = form.entry and any(entry.title for entry in section.entries)
        found.append((clean(section.title) if is_own else form.style.text(section.title), items))
    if found and not form.section:
        return [(None, [item for _, items in found for item in items])]
    return found


def section_lines(title: str | None, items: list[Item], form: Form) -> list[str]:
    """The items as a list, below a heading if there is a title."""
    lines = [line for item in items for line in (*form.spacing, *item.lines)]
    heading = form.section(title) if form.section and title is not None else []
    return [*heading, *lines[len(form.spacing) :]]


def through_template(notes: Changelog, path: Path) -> str:
    """The template sees the JSON object, with the filters `markdown` and `rst` to escape text."""
    import webencodings
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=".html" in path.suffixes,
    )
    environment.filters |= {"markdown": markup.markdown, "rst": markup.rst}
    try:
        source = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
        text = environment.from_string(source).render(to_dict(notes))
    except OSError as error:
        raise InputError(f"cannot read the template {path}: {error.strerror}") from error
    except (TemplateError, *_EXPRESSION_ERRORS) as error:
        line = f", line {number}" if (number := getattr(error, "lineno", None)) else ""
        raise InputError(
            f"template {path}{line}: {error}", "docs/changelog.md lists what it can use"
        ) from error
    return "\n".join(map(clean, text.strip("\n").split("\n")))
