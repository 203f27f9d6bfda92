"""Learn a project's habits from its changelog, and give notes that form."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import webencodings

from commitlens.history.releases import Release
from commitlens.history.units import Unit
from commitlens.markup import count
from commitlens.messages.forges import read_merge
from commitlens.notes.entries import TITLES, Changelog, Entry, make_sections
from commitlens.notes.entry_form import EntryForm, cited_in, entry_form_of
from commitlens.notes.file.read import ChangelogFile, markup_of
from commitlens.notes.past.listing import Listing
from commitlens.notes.past.releases import Past, PastChange, read_past
from commitlens.notes.past.titles import Titles
from commitlens.notes.spans import Span
from commitlens.notes.written.find import MAX_NOTES, NoteFiles, changelogs_of
from commitlens.project.project import Project

#: With fewer releases than this, what they lack says nothing.
_FEWEST_RELEASES = 3


class Habits:
    """What the releases before a span show. With no span, only the settings count."""

    def __init__(
        self, project: Project, span: Span | None, last: Release | None, file: str | None
    ) -> None:
        """Learn from the changelog `file`, or else from the project's usual one."""
        self.past, text = Past(), ""
        if span:
            tree = project.tree(span.end.commit)
            named = file if file in (tree.blobs or ()) else project.config.changelog_file
            path = next(iter(changelogs_of(tree.blobs or (), span.folder, named)), None)
            text = webencodings.decode(((path and tree.read(path)) or b"")[:MAX_NOTES], "utf-8")[0]
            files = NoteFiles(project, span.end.commit, lambda warning: None, span.folder)
            self.past = read_past(
                project, span, last, path, text, lambda p: p == path or files.is_fragment(p)
            )
        past, changes = self.past, self.past.changes
        self.form = entry_form_of(past.notes, markup_of(past.path or "") or "text")
        if self.form:
            self.form = self.form._replace(cites_issues=_cites_issues(changes))
        self.listing = Listing(changes)
        self.titles = Titles(
            past.notes if self.form else [], self.form, changes, project.config.sections
        )
        is_known = len(past.notes) >= _FEWEST_RELEASES
        #: Whether each dependency's net change gets a line.
        self.lists_dependencies = not is_known or self.titles.has(TITLES["dependency"])
        self._credits = _credits_title(text) if self.form else None
        self._forge = project.forge()
        self._handles = {
            c.unit.work[0].author.email: found[0]
            for c in reversed(changes)
            if c.note and len(found := re.findall(r"(?<![\w`])@([\w-]+)", c.note.text)) == 1
        }

    def of_form(self) -> "Habits":
        """Return only the form of these habits, for an older release."""
        other = copy(self)
        other.past, other.listing = replace(self.past, releases=[]), Listing([])
        return other

    @property
    def source(self) -> str | None:
        """What was learned from, in words."""
        listing, past = self.listing, self.past
        parts = [f"the form of {count(len(past.notes), 'release')}"] if self.form else []
        if listing.size:
            parts.append(
                f"which {listing.listed:,} of {count(listing.size, 'earlier change')} it lists"
            )
        return f"{past.path}: {', and '.join(parts)}" if parts else None

    def shape(
        self, notes: Changelog, entries: Sequence[Entry], units: Mapping[str, Unit], group_by: str
    ) -> None:
        """Give `notes` their sections, titled and written as the changelog's are."""
        for entry in entries:
            entry.handle = self._handle(units[entry.id]) if entry.id in units else None
        notes.learned_from, notes.credits_title = self.source, self._credits
        _shape(notes, entries, self.form, self.titles, units, group_by)

    def _handle(self, unit: Unit) -> str | None:
        """Return the author's name on the forge, if an address, a merge or an old entry tells."""
        email = unit.work[0].author.email or ""
        if private := re.fullmatch(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com", email):
            return private[1]
        merge = read_merge(unit.commit.subject or "", unit.commit.message or "")
        is_fork = merge and self._forge and merge.is_from_fork(self._forge.owner)
        return self._handles.get(email) or (merge.owner if merge and is_fork else None)


def in_form_of(notes: Changelog, file: ChangelogFile, format: str) -> Changelog:
    """Return `notes` in the form of `file`, unless they have learned one already."""
    past = [release.notes for release in file.releases if release.version and release.notes]
    if not (form := entry_form_of(past, format)):
        return notes
    titles, credits = Titles(past, form), _credits_title("\n".join(file.lines))

    def shaped(own: Changelog) -> Changelog:
        if own.entry_form and own.entry_form.format == format:
            return own
        other = replace(own, credits_title=credits)
        _shape(other, list(map(replace, own.entries)), form, titles, {}, own.group_by)
        return other

    if notes.releases is None:
        return shaped(notes)
    return replace(notes, releases=list(map(shaped, notes.releases)))


def _shape(
    notes: Changelog, entries: Sequence[Entry], form: EntryForm | None, titles: Titles,
    units: Mapping[str, Unit], group_by: str,
) -> None:  # fmt: skip
    for entry in entries if group_by == "kind" else ():
        entry.title = entry.title or titles.choose(entry, units.get(entry.id))
    notes.entry_form = form if group_by == "kind" or not form else form._replace(label=None)
    notes.sections = make_sections(entries, group_by, titles.order)


def _cites_issues(changes: Sequence[PastChange]) -> bool:
    """Whether most entries of pull requests cite another number."""
    cited = [(c.unit.commit.pull_request, cited_in(c.note.text)) for c in changes if c.note]
    others = [f"#{number}" not in names for number, names in cited if number and names]
    return 2 * sum(others) > len(others)


def _credits_title(text: str) -> str | None:
    """Return the title under which the newest releases thank their contributors, if they do."""
    titles = re.findall(r"(?im)^[#* ]*((?:new |first.time )?contributors)[*: ]*$", text[:20_000])
    return titles[0] if titles else None
