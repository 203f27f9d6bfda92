"""Write an entry in the form that the project's changelog has."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from commitlens.classify.kinds import choose_kind
from commitlens.model import Commit
from commitlens.notes.entries import BREAKING, TITLES, Entry
from commitlens.notes.entry_form import (
    HANDLE,
    ID,
    KEY,
    NAME,
    NUMBER,
    URL,
    VALUE,
    EntryForm,
    cited_in,
    filled,
    label_of,
)

if TYPE_CHECKING:
    from commitlens.notes.text import Style


def in_form(words: str, entry: Entry, form: EntryForm, style: "Style", *, is_verbatim: bool) -> str:
    """Return `words` with the label, scope, links and credit that the changelog's entries have.

    An author's own words get only the label and the links that they lack.
    """
    label = ""
    if form.label and not (is_verbatim and label_of(words)):
        ours = BREAKING if entry.breaking else entry.section or TITLES[entry.kind]
        label = form.label.replace(
            VALUE, entry.title or (ours.upper() if form.label[0] == "[" else ours)
        )
    if is_verbatim and _cites(entry):
        return label + words
    lead, tail = filled(form, _parts(entry, form, style))
    if is_verbatim:
        has_stop = "." in tail[:1] + tail[-1:]
        return label + lead + _joined(_without_stop(words) if has_stop else words, tail)
    scope = form.scope.replace(VALUE, style.text(entry.scope)) if form.scope and entry.scope else ""
    unnamed = (t for t in entry.tickets if t.is_advisory and t.key not in entry.subject)
    advisories = ", ".join(style.link(ticket.key, ticket.url) for ticket in unnamed)
    words = _cased(_without_stop(words), form) + f" ({advisories})" * bool(advisories)
    return label + lead + scope + _joined(words, tail)


def _without_stop(words: str) -> str:
    """Return `words` without a final full stop. An ellipsis stays."""
    return words if words.endswith("..") else words.removesuffix(".")


def _joined(words: str, tail: str) -> str:
    """Return `words` and `tail`, with no full stop after other closing punctuation."""
    return words + (tail.removeprefix(".") if words.endswith((".", "?", "!")) else tail)


def _cites(entry: Entry) -> bool:
    """Whether the author's own words cite a number."""
    return any(name[0] == "#" for name in cited_in(entry.verbatim[0] if entry.verbatim else ""))


def _cased(words: str, form: EntryForm) -> str:
    """Return `words` with the usual case of the first. Code and proper names keep theirs."""
    match = re.match(r"((?:[\w./-]+: )?)([A-Za-z][a-z]+) ", words)
    if not match or form.capital is None or (match[1] and not form.scope):
        return words
    is_verb = choose_kind(Commit(None, f"{match[2]} it"))[0] != "other"
    word = match[2].capitalize() if form.capital else match[2].lower() if is_verb else match[2]
    return match[1] + word + words[match.end(2) :]


def _parts(
    entry: Entry, form: EntryForm, style: "Style"
) -> dict[str, list[tuple[str, str | None]]]:
    """Return the values and URLs for each placeholder of the form."""
    issues = [(t.key[1:], t.url) for t in entry.tickets if t.key[0] == "#"]
    request = [(str(entry.pull_request), entry.pull_request_url)] * bool(entry.pull_request)
    shape = form.shapes.get(NUMBER, "")
    if "/merge_requests/" in (entry.pull_request_url or "") and "#" in shape and URL not in shape:
        request = []  # on GitLab, #12 is an issue and never the merge request !12
    elif shape.lstrip("[`").startswith("!"):
        issues = []
    home = re.match(r"https://[^/]+/", entry.url or "")
    return {
        NUMBER: (issues or request) if form.cites_issues else (request or issues),
        ID: [(entry.id[:7], entry.url)],
        KEY: [(t.key, t.url) for t in entry.tickets if t.key[0] != "#" and not t.is_advisory],
        HANDLE: [(entry.handle, home and home[0] + entry.handle)] if entry.handle else [],
        NAME: [(style.text(name), None) for name in entry.authors[:1]],
    }


def link_definitions(entries: Iterable[Entry], form: EntryForm | None, style: "Style") -> list[str]:
    """Return the definitions that the reference links of `entries` need."""
    if not form:
        return []
    shapes = {
        placeholder: shape.removesuffix("[]")
        for placeholder, shape in form.shapes.items()
        if placeholder in form.lead + form.tail and shape.endswith("]") and URL not in shape
    }
    found = {
        f"{shapes[placeholder].replace(VALUE, value)}: {url}"
        for entry in entries
        if shapes and not _cites(entry)
        for placeholder, values in _parts(entry, form, style).items()
        for value, url in values
        if url and placeholder in shapes
    }
    return sorted(found, key=lambda line: (len(line), line))
