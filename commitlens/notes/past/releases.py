"""A project's earlier releases: their changes, and the entries that its changelog gave those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from commitlens.git.clone import Clone
from commitlens.history.lineage import Lineage
from commitlens.history.releases import Release, read_version
from commitlens.history.units import Selection, Unit
from commitlens.messages.references import closed_issues
from commitlens.messages.titles import clean
from commitlens.model import Detail
from commitlens.notes.entry_form import cited_in
from commitlens.notes.file import read
from commitlens.notes.past.features import features_of
from commitlens.notes.spans import Span
from commitlens.notes.written.tie import described, telling_words
from commitlens.project.project import Project

MAX_RELEASES = 24
_MAX_CHANGES = 1200
_MAX_COMMITS = 4000
#: Characters of a changelog that are parsed for their form. All of it is searched for numbers.
_MAX_PARSED = 100_000


@dataclass
class PastChange:
    unit: Unit
    #: Whether the changelog has it.
    is_listed: bool = False
    #: Whether it brought a note of its own, so that nobody had to choose it.
    has_note: bool = False
    #: Its entry, if that is among the releases that were parsed.
    note: read.Note | None = None

    @cached_property
    def features(self) -> list[str]:
        return features_of(self.unit)


@dataclass(slots=True)
class PastRelease:
    release: Release
    previous: Release | None
    #: Newest first.
    changes: list[PastChange]
    notes: list[read.Note]


@dataclass(slots=True)
class Past:
    #: Newest first.
    releases: list[PastRelease] = field(default_factory=list)
    #: The changelog, and the entries of each of its newest releases.
    path: str | None = None
    notes: list[list[read.Note]] = field(default_factory=list)

    @property
    def changes(self) -> list[PastChange]:
        """The changes of the releases whose entries can be told from their commits."""
        told = (r for r in self.releases if _is_traced(r))
        return [change for release in told for change in release.changes]


def _is_traced(release: PastRelease) -> bool:
    listed = sum(change.is_listed for change in release.changes)
    return listed > 0 and 3 * listed >= len(release.notes)


def read_past(
    project: Project, span: Span, last: Release | None, path: str | None, text: str,
    is_note: Callable[[str], bool],
) -> Past:  # fmt: skip
    """Return the releases up to `last`, with what the changelog `text` at `path` says of them.

    `is_note` tells the files in which authors write their notes.
    """
    parsed = read.read_changelog(text[:_MAX_PARSED], path).releases if path else []
    by_version: dict[object, list[read.Note]] = {}
    for own in parsed:
        number = read_version(own.version or "")
        if number and own.notes and (not last or number.version <= last.number.version):
            by_version.setdefault(number.version, own.notes)
    past = Past([], path, list(by_version.values())[:MAX_RELEASES])
    repo, cited = project.clone("a range"), cited_in(text)
    found = list(_selections(project, repo, last)) if last and not repo.boundary else []
    project.load([c for *_, each in found for c in each.described], Detail.PATHS, place=False)
    for release, previous, selection in found:
        selection.omit_housekeeping()
        units = [u for u in selection.units.values() if _is_within(u, span.folder)]
        notes = by_version.get(release.number.version, [])
        changes = [PastChange(unit) for unit in units]
        _tie(changes, notes, cited, is_note)
        past.releases.append(PastRelease(release, previous, changes, notes))
    return past


def _selections(
    project: Project, repo: Clone, last: Release
) -> Iterator[tuple[Release, Release | None, Selection]]:
    """Yield the final releases up to `last`, newest first, each with its commits."""
    lineage = Lineage(repo, project.releases, last.family, last.commit)
    earlier = [r for r in lineage.listed if r.number <= last.number and r.family == last.family]
    forge = project.forge()
    tagged = {release.commit for release in project.releases.families[last.family]}
    commits, changes = _MAX_COMMITS, _MAX_CHANGES
    for release in earlier[::-1][:MAX_RELEASES]:
        previous = lineage.before(release)
        ids = lineage.graph.between(previous.commit if previous else None, release.commit)[0][
            :commits
        ]
        own = list(repo.commits(ids).values())
        selection = Selection(own, tagged=tagged, owner=forge and forge.owner)
        selection.units = dict([*selection.units.items()][:changes])
        yield release, previous, selection
        commits, changes = commits - len(ids), changes - len(selection.units)
        if not (commits and changes):
            return


def _is_within(unit: Unit, folder: str | None) -> bool:
    files = unit.commit.files or ()
    return any(not folder or file.path.startswith(f"{folder}/") for file in files)


def _tie(
    changes: list[PastChange],
    notes: list[read.Note],
    cited: set[str],
    is_note: Callable[[str], bool],
) -> None:
    """Find each change's entry: by what the entry cites, or else by its words."""
    by_name = {name: note for note in reversed(notes) for name in cited_in(note.text)}
    for change in changes:
        names = names_of(change.unit)
        change.note = next((by_name[name] for name in names if name in by_name), None)
        change.has_note = any(is_note(file.path) for file in change.unit.commit.files or ())
        change.is_listed = change.has_note or not cited.isdisjoint(names)
    tied = {id(change.note) for change in changes}
    if loose := [note for note in notes if id(note) not in tied]:
        titles = [(telling_words(clean(c.unit.headline()[0])[0]), c) for c in changes]
        # A pull request that was merged by rebase has a number in its entry, and none in git.
        unnumbered = [each for each in titles if not each[1].unit.commit.pull_request]
        for note in loose:
            if found := described(
                telling_words(note.text), unnumbered if cited_in(note.text) else titles
            ):
                found.note, found.is_listed = found.note or note, True


def names_of(unit: Unit) -> list[str]:
    """Return what a changelog may cite a change by: its numbers, tickets and ids."""
    commits, title = (unit.commit, *unit.members), unit.headline()[0]
    closed = (n for commit in commits for n in closed_issues(commit.message or ""))
    numbers = [unit.commit.pull_request, *re.findall(r"#(\d+)", title), *closed]
    ids = ((commit.id or "")[:7] for commit in commits)
    return [*(f"#{number}" for number in numbers if number), *clean(title)[2], *ids]
