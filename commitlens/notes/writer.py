"""The notes of a range, of every release, of one commit, or of a stretch of mail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from commitlens.git.changes import load
from commitlens.git.clone import Clone
from commitlens.history.filters import Filter
from commitlens.history.lacking import unjudged
from commitlens.history.releases import Release
from commitlens.history.reverts import cancel_reverts
from commitlens.history.units import Selection
from commitlens.model import GITLINK, Commit, Detail, FileChange, Pin
from commitlens.notes.cherry_picks import omit_cherry_picks
from commitlens.notes.corrections import Corrections
from commitlens.notes.entries import (
    Changelog,
    contacts_of,
    contributors_of,
    make_entry,
    make_sections,
    namer,
)
from commitlens.notes.mailed import mailed_commits
from commitlens.notes.spans import Span, Spans
from commitlens.pins.finder import PinFinder
from commitlens.project.lookup import add_pushes, find, in_clone
from commitlens.project.project import Project

if TYPE_CHECKING:
    from commitlens.notes.past.learn import Habits


@dataclass(slots=True)
class _Draft:
    """Notes, and the commits that may yet get an entry in them."""

    notes: Changelog
    selection: Selection
    span: Span | None = None
    #: The release before the span, where brief notes need it.
    last: Release | None = None


class Request(NamedTuple):
    """Which notes are asked for. `commitlens.changelog` describes each field."""

    range: str | None
    where: Filter
    all_releases: bool = False
    group_by: str | None = None
    release: str | None = None
    pin_commits: bool = False
    package: str | None = None
    brief: bool | None = False
    fail_on: Sequence[str] = ()
    date: datetime | None = None
    pre: str | None = None
    #: The changelog, from the top of the repository.
    file: str | None = None


class Writer:
    def __init__(self, project: Project, request: Request) -> None:
        self.project, self.request, self.where = project, request, request.where
        self.group_by, self.brief = request.group_by or "kind", bool(request.brief)
        self.pins, self.corrections = PinFinder(project), Corrections(project.config.corrections)

    def of_spans(self, repo: Clone, spans: Sequence[Span], found: Spans) -> list[Changelog]:
        """Return each span's notes. Every step asks git once for all of them."""
        forge = self.project.forge()
        owner = forge.owner if forge else None
        tagged = {r.commit for family in self.project.releases.families.values() for r in family}
        selections = [Selection(span.commits, tagged=tagged, owner=owner) for span in spans]
        described = {
            commit.id: commit for selection in selections for commit in selection.described
        }
        by_component = bool(self.where.areas) or self.group_by == "component"
        self.project.load(list(described.values()), Detail.PATHS, place=by_component)
        for selection in selections if self.where.start or self.where.end else ():
            for commit in selection.commits:
                if not self.where.in_time(commit.commit_date):
                    selection.omit(commit.id or "", "filtered", "outside the dates asked for")
        self.omit_reverts_and_housekeeping(selections)
        bases = [span.base for span in spans]
        omit_cherry_picks(repo, list(zip(selections, bases, strict=True)), found.history)
        drafts = [
            _Draft(
                self.headed(span), each, span, found.release_before(span) if self.brief else None
            )
            for span, each in zip(spans, selections, strict=True)
        ]
        for draft in drafts:
            draft.notes.clone = repo.work_tree or repo.git_dir
        self.add_pins(repo, spans, [draft.notes for draft in drafts])
        self.fill(drafts, repo)
        return [draft.notes for draft in drafts]

    def whole(self, releases: list[Changelog], range: str) -> Changelog:
        """Return the releases as one changelog, in which each commit counts once."""
        entries = {(e.id, e.subject): e for notes in releases for e in notes.entries}
        listed = {id for id, _ in entries}
        omitted = {o.id: o for notes in releases for o in notes.omitted if o.id not in listed}
        missing = [change for notes in releases for change in notes.missing_notes or ()]
        return Changelog(
            range=range,
            sections=make_sections(entries.values(), self.group_by),
            omitted=list(omitted.values()),
            contributors=contributors_of(entries.values()),
            releases=releases,
            warnings=list(dict.fromkeys(text for notes in releases for text in notes.warnings)),
            folder=releases[0].folder if releases else None,
            missing_notes=missing if self.brief else None,
            ends=(oldest[0], newest[1])
            if releases and (oldest := releases[-1].ends) and (newest := releases[0].ends)
            else None,
            unread=next((notes.unread for notes in releases if notes.unread), False),
        )

    def of_commit(self, revision: str) -> Changelog:
        found, repo = (
            find(self.project, revision, in_clone(self.project, revision)),
            self.project.repo,
        )
        if repo and found.true:
            load(repo, [found.true], Detail.PATHS)
        commit = found.true
        if found.mail:
            commit = found.mail.joined(found.mail.versions(patches=True)[0], found.true)
        assert commit
        self.project.describe(commit)
        (commit.submodules,) = self.pins.of_commits([commit])
        notes = Changelog(range=revision, snippet=True, submodules=self.shown(commit.submodules))
        selection = Selection([commit], fold_merges=False)
        span = Span.of_commit(found.true) if found.true else None
        notes.ends = (span.base, span.end.commit) if span else None
        self.fill([_Draft(notes, selection, span)], repo if found.true else None)
        if repo and repo.tag_named(revision):
            previous = Spans(self.project, repo, revision, None).latest().start
            range = f"{previous.name if previous else 'PREVIOUS'}..{revision}"
            notes.warnings.append(f"{revision} is one commit; for its release, give {range}")
        return notes

    def of_mail(self) -> Changelog:
        self.project.need_mail("without a clone, changelog")
        commits, gone = mailed_commits(self.project, self.where)
        selection = Selection(commits)
        self.omit_reverts_and_housekeeping([selection])
        selection.omit_copies_in_mail()
        selection.omitted += gone
        dates = [push.date for commit in commits for push in commit.pushes if push.date]
        notes = Changelog(date=max(dates, default=None))
        notes.submodules = self.shown(self.pins.across(commits[::-1]))
        self.fill([_Draft(notes, selection)], self.project.repo)
        return notes

    def omit_reverts_and_housekeeping(self, selections: Sequence[Selection]) -> None:
        cancel_reverts(selections, self.project.repo, self.project.describer.classifier.classify)
        for selection in selections:
            selection.omit_housekeeping()

    def headed(self, span: Span) -> Changelog:
        """Return notes with what follows from the span's two ends alone."""
        start, end, tag = span.start, span.end, span.end.tag
        notes = Changelog(tag.short if tag else None, range=span.range, warnings=span.warnings)
        notes.folder, notes.ends = span.folder, (span.base, end.commit)
        if tag:
            notes.date, notes.tag = tag.date, tag.short
        elif head := next(iter(span.commits), None) or in_clone(self.project, end.commit):
            notes.date = head.commit_date
        if start and (forge := self.project.forge()):
            old, new = (e.tag.short if e.tag else e.commit[:12] for e in (start, end))
            notes.compare_url = forge.compare(old, new)
        return notes

    def fill(self, drafts: Sequence[_Draft], repo: Clone | None) -> None:
        """Apply the filters, and write an entry for what is left."""
        commits = [commit for draft in drafts for commit in draft.selection.commits]
        if self.where.pusher:
            self.project.need_mail("choosing by pusher")
            add_pushes(self.project, [commit for commit in commits if not commit.pushes])
        if self.where.symbol and repo:
            load(repo, commits, Detail.PATCHES)
        for draft in drafts:
            self.narrow(draft)
        units = (unit for draft in drafts for unit in draft.selection.units.values())
        contacts = [contact for unit in units for contact in contacts_of(unit)]
        name = namer(repo.map_people(contacts) if repo else {c: c for c in contacts})
        habits = None
        if self.brief and drafts:
            from commitlens.notes.past.learn import Habits

            habits = Habits(self.project, drafts[0].span, drafts[0].last, self.request.file)
        for draft in drafts:
            self.add_entries(
                draft, name, habits if draft is drafts[0] else habits and habits.of_form()
            )

    def add_entries(
        self, draft: _Draft, name: Callable[[str], str], habits: "Habits | None"
    ) -> None:
        notes, selection, span = draft.notes, draft.selection, draft.span
        entry_of = partial(make_entry, config=self.project.config, name=name)
        entries = list(map(entry_of, selection.units.values()))
        notes.contributors, notes.omitted = contributors_of(entries), selection.omitted
        notes.group_by = self.group_by
        if habits:
            from commitlens.notes.brief.write import Brief

            brief = Brief(self.project, notes, selection, span, draft.last, self.where, habits)
            brief.find_new_contributors(name)
            entries = self.corrections.apply(brief.entries(entry_of, self.corrections), selection)
            habits.shape(notes, entries, selection.all, self.group_by)
            brief.conclude(entries, (self.request.date or datetime.now()).date())
        else:
            entries = self.corrections.apply(entries, selection)
            notes.sections = make_sections(entries, self.group_by)
        if cut := sum(entry.cut for entry in entries):
            notes.warnings.append(f"the mail has only the beginning of {cut} of the subjects")

    def narrow(self, draft: _Draft) -> None:
        where, selection, folder = self.where, draft.selection, draft.notes.folder
        pushed = Filter(pusher=where.pusher).takes_arrival if where.pusher else lambda commit: True
        if folder or where.areas or where.roles or where.paths:
            draft.notes.warnings += unjudged(selection.commits, "matched against the paths")
        else:
            treeless = (commit for commit in selection.commits if commit.lacking == "trees")
            draft.notes.warnings += unjudged(treeless, "given a kind by their files")
        for commit in selection.commits:
            paths = (p for file in commit.files or () for p in (file.path, file.old_path) if p)
            may_match = where.takes_words(commit) and pushed(commit)
            if not (may_match and where.takes_files(commit) and where.takes_diff(commit)):
                unknown = may_match and where.cannot_judge(commit)
                draft.notes.unjudged |= unknown
                why = "its changes are not at hand for" if unknown else "it does not match"
                selection.omit(commit.id or "", "filtered", f"{why} the filters")
            elif folder and commit.files and not any(p.startswith(f"{folder}/") for p in paths):
                selection.omit(commit.id or "", "filtered", f"it changes nothing in {folder}/")

    def add_pins(self, repo: Clone, spans: Sequence[Span], notes: Sequence[Changelog]) -> None:
        """Add each submodule's net move. A shallow clone is measured from where it begins."""
        if self.where.start and not any(span.start for span in spans):
            return  # dates choose commits, but give no one state to measure from
        pairs, boundary = [], repo.boundary
        for span in spans:
            cut = (c.id for c in span.commits if c.id in boundary and c.parents)
            pairs.append((span.end.commit, span.origin(repo) or next(cut, None)))
        for own, pins in zip(notes, self.pins.between(pairs), strict=True):
            if pins is None:
                own.warnings.append("cannot tell how the submodules moved: the clone lacks trees")
            inside = f"{own.folder}/" if own.folder else ""
            own.submodules = self.shown([p for p in pins or () if p.path.startswith(inside)])

    def shown(self, pins: Sequence[Pin]) -> list[Pin]:
        """The pins that the filters let through, each taken as a dependency commit's one file."""
        chosen = []
        for pin in pins:
            file = FileChange(pin.path, pin.old_path, new_mode=GITLINK)
            self.project.describer.classifier.classify(file)
            if self.where.takes_files(Commit(None, kind="dependency", files=[file])):
                chosen.append(
                    pin if self.request.pin_commits else replace(pin, gained=None, lost=None)
                )
        return chosen
