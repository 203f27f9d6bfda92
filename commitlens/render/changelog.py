"""Release notes as Markdown, reStructuredText or text, or through the user's template."""

from dataclasses import dataclass, replace
from pathlib import Path

from commitlens.errors import InputError
from commitlens.model import Dependency, Pin
from commitlens.release_notes.entries import BREAKING, TITLES, Changelog, Entry, Section
from commitlens.render import markup
from commitlens.render.changelog_items import (
    dependency_text,
    entry_lines,
    inner_bullet,
    item_lines,
    pin_lines,
    wrapped,
)
from commitlens.render.changelog_style import STYLES, Form
from commitlens.render.terminal import clean
from commitlens.serialize import to_dict

UNRELEASED = "Unreleased"
_EXPRESSION_ERRORS = (TypeError, ValueError, LookupError, ArithmeticError, RecursionError)
NO_CHANGES = "No changes."
_DEPENDENCIES = TITLES["dependency"]


@dataclass(frozen=True, slots=True)
class Item:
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
    if notes.snippet:
        lines = [
            line for entry in notes.entries for line in entry_lines(entry, form, say_breaking=True)
        ]
        inner = replace(form, bullet=inner_bullet(form))
        pins = [line for pin in notes.submodules for line in pin_lines(pin, inner)]
        return "\n".join([*lines, *(form.style.nest if pins else ()), *pins] if lines else [])
    return "\n".join([*form.heading(notes), *form.gap, body_text(notes, form), *form.closing])


def body_text(notes: Changelog, form: Form) -> str:
    """What stands below a release's heading."""
    sections = items_of(notes, form)
    parts = [section_lines(title, items, form) for title, items in sections]
    if notes.contributors and form.section:
        new = set(notes.new_contributors or ())
        names = ", ".join(
            form.style.text(n) + " (first time)" * (n in new) for n in notes.contributors
        )
        parts.append([*form.section("Contributors"), *wrapped("", names, form.style.width)])
    if not sections:
        parts.append([form.bullet * (not form.bullet.strip()) + empty_text(notes)])
    return "\n\n".join("\n".join(part) for part in parts).strip("\n")


def empty_text(notes: Changelog) -> str:
    """Return the sentence that stands in notes with no entry."""
    return "The changes could not be told." if notes.unjudged else NO_CHANGES


def items_of(notes: Changelog, form: Form) -> list[tuple[str | None, list[Item]]]:
    """Each section's title and items; one list with no title if the form has no sections."""
    sections = list(notes.sections)
    if (notes.submodules or notes.dependencies) and all(
        section.title != _DEPENDENCIES for section in sections
    ):
        later = list(TITLES.values())[list(TITLES).index("dependency") :]
        place = next((n for n, s in enumerate(sections) if s.title in later), len(sections))
        sections.insert(place, Section(_DEPENDENCIES, []))
    found: list[tuple[str | None, list[Item]]] = []
    for section in sections:
        pins = notes.submodules if section.title == _DEPENDENCIES else []
        say_breaking = section.title != BREAKING or not form.section
        items = [Item(list(pin_lines(pin, form)), pin) for pin in pins]
        if section.title == _DEPENDENCIES:
            rows = {
                dependency_text(change, form.style): change for change in notes.dependencies or ()
            }
            items += [
                Item(list(item_lines(text, [], form)), change) for text, change in rows.items()
            ]
        items += [Item(list(entry_lines(e, form, say_breaking)), e) for e in section.entries]
        found.append((form.style.text(section.title), items))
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
