"""Choose what the brief notes list: the authors' notes if they keep any, or else by evidence."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from commitlens.git.changes import drop_patches
from commitlens.git.clone import DEEPEN, REFETCH, Clone
from commitlens.git.graph import Graph
from commitlens.history.filters import Filter
from commitlens.history.lacking import unjudged
from commitlens.history.releases import Release
from commitlens.history.units import Selection, Unit
from commitlens.markup import count
from commitlens.messages.references import advisories
from commitlens.model import ApiChange, Commit, Detail, FileChange, Summary
from commitlens.notes.brief.condense import Change, entries_of, one_for_each_request
from commitlens.notes.brief.evidence import Evidence
from commitlens.notes.brief.net import release_changes
from commitlens.notes.brief.next_version import next_version, released_elsewhere
from commitlens.notes.corrections import Corrections
from commitlens.notes.entries import STALE_NOTE, Changelog, Entry, contacts_of
from commitlens.notes.past.api import broke_api_before, builds_program
from commitlens.notes.past.learn import Habits
from commitlens.notes.past.listing import THRESHOLD
from commitlens.notes.past.versions import Scheme
from commitlens.notes.spans import Span
from commitlens.notes.written.find import NoteFiles, in_messages
from commitlens.notes.written.note import Written
from commitlens.notes.written.tie import tie
from commitlens.project.changes import Changes
from commitlens.project.project import Project

#: Authors keep notes if at least this share of the changes that need one have one.
KEPT_SHARE = 1 / 3
_NO_NOTE = "no-note", "its authors wrote no note for it"
_WITHDRAWN = "withdrawn", "its note was since taken out, or released"
_UNLISTED = "unlisted", "the project's earlier releases left out changes like it"
#: From so many past changes on, they tell whether the authors' notes are all that is published.
_TELLING = 30
_CLOSE_CALLS = 5
#: Commits that these codes omit from the full notes still bring their authors' notes.
_MAY_HAVE_NOTES = ("housekeeping", "merge")


class Brief:
    """The brief notes of one span, or with no span, of commits from mail."""

    def __init__(
        self, project: Project, notes: Changelog, selection: Selection, span: Span | None,
        last: Release | None, where: Filter, habits: Habits,
    ) -> None:  # fmt: skip
        """Prepare to write brief notes.

        `last` is the release before the span. `notes` get the warnings and the findings.
        """
        self._project, self._notes, self._selection = project, notes, selection
        self._span, self._last, self._where = span, last, where
        self._habits, self._warn = habits, notes.warnings.append
        self._breaks_api_freely = False
        self._size = len(selection.units)
        #: Whether the clone lacks commits or code of the span.
        self._is_blind = False
        self._files = NoteFiles(project, span.end.commit, self._warn, span.folder) if span else None

    def find_new_contributors(self, name: Callable[[str], str]) -> None:
        """Set the notes' `new_contributors`, if there is a whole history to look into."""
        notes, span, repo = self._notes, self._span, self._project.repo
        if span and span.base and repo and not notes.snippet:
            contacts = (c for unit in self._selection.units.values() for c in contacts_of(unit))
            if (new := first_timers(repo, span.base, contacts, name)) is not None:
                notes.new_contributors = [person for person in notes.contributors if person in new]

    def conclude(self, entries: Sequence[Entry], today: date) -> None:
        """Set the notes' `next_version`, from the final `entries`."""
        notes, span, last = self._notes, self._span, self._last
        moved = bool(notes.dependencies or notes.submodules or notes.missing_notes)
        if notes.written or not self._habits.lists_dependencies:
            notes.submodules, notes.dependencies = [], []
        if not span or notes.snippet:
            return
        # A range may pass releases. The next version follows the last of them.
        graph = Graph.of(span.commits)
        tagged = self._project.releases.by_commit(last.family, final=True) if last else {}
        passed = (r for id, r in tagged.items() if id in graph and id != span.end.commit)
        last = max([last, *passed], key=lambda release: release.number) if last else None
        shipped = graph.reach([last.commit]) if last else set()
        new = [entry for entry in entries if entry.id not in shipped]
        if not last:
            notes.next_version_reason = "there is no release with a version to count from"
            return
        manifest = f"{notes.folder}/Cargo.toml" if notes.folder else "Cargo.toml"
        is_cargo = manifest in (self._project.tree(span.end.commit).blobs or ())
        scheme = Scheme(last, self._habits.past.releases, is_cargo, self._breaks_api_freely)
        name, part, why = next_version(self._project, span, scheme, new, self._size, today)
        if self._is_blind and not any(entry.breaking for entry in new) and part:
            notes.next_version_reason = (
                "the clone lacks some of the changes, and they may break callers"
            )
        elif taken := released_elsewhere(self._project, span, last, name):
            notes.next_version_reason = (
                f"{taken.name} would be next, but was released from another branch"
            )
        elif not (new or moved):
            notes.next_version_reason = (
                f"nothing that users would notice has changed since {last.name}"
            )
        else:
            notes.next_version, notes.next_version_reason = name, why

    def entries(self, entry_of: Callable[[Unit], Entry], corrections: Corrections) -> list[Entry]:
        """Return the entries, and omit every other commit from the selection with its reason."""
        project, selection, notes = self._project, self._selection, self._notes
        project.load(selection.commits, Detail.PATCHES, place=False)
        net = self._net()
        self._judge_api(net)
        changes = self._changes(net, entry_of)
        self._weigh(changes, net, corrections)
        noted = [change for change in changes if change.notes and not change.is_waived]
        bare = [c for c in changes if not (c.notes or c.reason or corrections.of(c.unit))]
        lacking = [change for change in bare if not self._wrote_fragment(change.unit)]
        covered = sum(bool(change.notes) for change in changes)
        covered = max(covered, sum(len(change.notes) for change in noted))
        if self._span and self._span.is_cut(project.clone("a range")):
            notes.unread, self._is_blind = DEEPEN, True
        notes.written = bool(noted) and covered >= KEPT_SHARE * (covered + len(lacking))
        notes.missing_notes = [Summary(c.unit.id, c.entry.subject) for c in lacking]
        notes.api_changes = net.api_changes
        notes.dependencies = [] if notes.written else net.dependencies
        self._choose([c for c in changes if not (c.notes or corrections.asks_for(c.unit))])
        entries = []
        for change in changes:
            if change.reason:
                selection.omit(change.unit.id, *change.reason)
            else:
                selection.restore(change.unit.id)
                entries += entries_of(change, project.forge())
            drop_patches(change.unit.commit)
        self._flag_breaks(net, entries)
        if self._files and (top := project.clone("reading notes").work_tree):
            spent = self._files.spent(note for change in changes for note in change.notes)
            notes.fragments = {top / path: content for path, content in spent.items()}
        return sorted(one_for_each_request(entries, selection), key=lambda entry: entry.order)

    def _judge_api(self, net: Changes) -> None:
        """Find out whether earlier releases broke API too. If a program's did, it has no API."""
        breaks = [change for change in net.api_changes or () if change.breaking]
        if breaks and self._span:
            tree, past = self._project.tree(self._span.end.commit), self._habits.past.releases
            is_program = builds_program(tree, self._notes.folder)
            self._breaks_api_freely = broke_api_before(
                self._project, past, breaks, is_program=is_program
            )
            if is_program and self._breaks_api_freely:
                net.api_changes = []
                self._warn(
                    f"{count(len(breaks), 'change')} of API do not count as breaking: this is a"
                    " program, and its earlier releases made such changes too"
                )

    def _choose(self, changes: Sequence[Change]) -> None:
        """Decide on the `changes` that have no note, as the project has decided on its others."""
        listing, notes, margins = self._habits.listing, self._notes, []
        for change in changes:
            if self._wrote_fragment(change.unit) and notes.written:
                change.reason = change.reason or _WITHDRAWN
            elif change.entry.breaking or change.breaks:
                continue
            elif notes.written and listing.size < _TELLING:
                change.reason = change.reason or _NO_NOTE
            elif listing.size and not change.is_advised:
                code = change.reason and change.reason[0]
                if code == "empty" or (code == "dependency" and self._habits.lists_dependencies):
                    continue
                chance = listing.probability(
                    change.unit, is_noticed=not code, changes_api=bool(change.api_changes)
                )
                if chance >= THRESHOLD:
                    change.reason = None
                    continue
                change.reason = change.reason or (_NO_NOTE if notes.written else _UNLISTED)
                margins += [(chance, change)] if chance >= THRESHOLD / 2 else []
        closest = sorted(margins, key=lambda each: -each[0])[:_CLOSE_CALLS]
        notes.close_calls = [Summary(c.unit.id, c.entry.subject) for _, c in closest] or None

    def _net(self) -> Changes:
        if not (span := self._span):
            return Changes(self._project)
        imported = {o.id for o in self._selection.omitted if o.code == "imported"}
        own = [commit for commit in span.commits if commit.id not in imported]
        self._notes.warnings += unjudged(self._selection.commits, "judged by their diffs")
        self._is_blind = any(map(_hides_code, self._selection.commits))
        return release_changes(self._project, span, own, self._last, self._where, self._warn)

    def _takes(self, file: FileChange) -> bool:
        folder = self._notes.folder
        return self._where.takes_file(file) and (not folder or file.path.startswith(f"{folder}/"))

    def _changes(self, net: Changes, entry_of: Callable[[Unit], Entry]) -> list[Change]:
        """Return the listed changes and any others that have notes, with their notes and API."""
        selection = self._selection
        codes = {omitted.id: omitted.code for omitted in selection.omitted}
        units = [u for id, u in selection.all.items() if codes.get(id) != "pull-request"]
        unit_of = {commit.id: unit for unit in units for commit in (unit.commit, *unit.members)}
        listed = list(selection.units.values())
        said = in_messages(c for u in listed for c in (u.commit, *u.members))
        filed = tie(self._filed(net), unit_of, listed)
        # A note in a file is the later word, and a merge often repeats its commits' trailers.
        once = {(unit_of[note.commit].id, note.text, note.category): note for note in said}
        written = tie(list(once.values()), unit_of, listed) | filed
        api: dict[str, list[ApiChange]] = {}
        for change in net.api_changes or ():
            touching = (u for u in listed if _touches(u, change.path))
            if unit := unit_of.get(change.commit) if change.commit else next(touching, None):
                api.setdefault(unit.id, []).append(change)
        for omitted in selection.omitted:
            if omitted.code == "reverted" and omitted.id in filed:
                self._drop_stale_notes(selection.all[omitted.id], omitted.reason, filed)
        wanted = [
            unit
            for unit in units
            if unit.id not in codes
            or (codes[unit.id] in _MAY_HAVE_NOTES and unit.id in written)
            # Its own note outlives a revert or a backport only if the authors mean it to.
            or (codes[unit.id] not in ("filtered", "imported") and unit.id in filed)
        ]
        self._project.load([unit.commit for unit in wanted], Detail.PATHS, place=False)
        return [Change(u, entry_of(u), written.get(u.id, []), api.get(u.id, [])) for u in wanted]

    def _drop_stale_notes(self, unit: Unit, reason: str, filed: dict[str, list[Written]]) -> None:
        """Take a reverted change out of `filed` if its notes were written apart from it.

        Such notes are often made from the log, and so list what the release does not have.
        """
        own, notes = {commit.id for commit in (unit.commit, *unit.members)}, filed[unit.id]
        if not any(note.commit in own for note in notes):
            del filed[unit.id]
            self._warn(
                f"{STALE_NOTE} in {notes[0].source}: its change {unit.id[:7]}"
                f" ({unit.commit.subject}) was {reason}"
            )

    def _filed(self, net: Changes) -> list[Written]:
        """Return the notes that the span adds to files, each with its commit."""
        span, files = self._span, self._files
        if not (span and span.commits and files):
            return []
        # A package's changelog speaks of that package, and the project's of every one.
        chosen = [
            file
            for file in net.files or ()
            if self._takes(file) or "/" not in file.path or files.is_fragment(file.path)
        ]
        notes = files.gained(chosen, self._last.number.version if self._last else None)
        notes = files.trace(notes, span.commits)
        for note in notes:  # one that only a merge wrote goes with the span's last commit
            note.commit = note.commit or span.end.commit
        self._notes.unread = REFETCH if net.files is None else files.unread or False
        return notes

    def _weigh(self, changes: Sequence[Change], net: Changes, corrections: Corrections) -> None:
        """Set the reason of each change that is not to be listed."""
        units = list(self._selection.units.values())
        evidence = Evidence(net, units, self._takes)
        for change in changes:
            if corrections.asks_for(change.unit):
                continue
            if change.is_waived:
                change.reason = "waived", "its authors say that it needs no note"
            elif not (change.notes or change.api_changes or change.entry.breaking):
                reason = evidence.against(change.unit, change.entry)
                is_code = not reason or reason[0] in ("dependency", "unreleased", "internal")
                change.is_advised = is_code and bool(advisories(change.words))
                change.reason = None if change.is_advised else reason

    def _wrote_fragment(self, unit: Unit) -> bool:
        added = (file.path for file in unit.commit.files or () if file.status == "added")
        return bool(self._files and any(map(self._files.is_fragment, added)))

    def _flag_breaks(self, net: Changes, entries: Sequence[Entry]) -> None:
        told = {
            id(c) for entry in entries if not entry.unannounced for c in entry.api_changes or ()
        }
        silent = [c for c in net.api_changes or () if c.breaking and id(c) not in told]
        for change in silent[:10]:
            by = f" by {change.commit[:7]}" if change.commit else ""
            self._warn(f"unannounced break{by}: {change.name}: {change.message}")
        if silent[10:]:
            self._warn(f"{len(silent) - 10:,} more unannounced breaks; `commitlens diff` lists all")


def _touches(unit: Unit, path: str) -> bool:
    return any(file.path == path for file in unit.commit.files or ())


def _hides_code(commit: Commit) -> bool:
    """Whether the clone lacks what a commit did to the source."""
    absent = (file for file in commit.files or () if file.diff == "absent")
    return bool(commit.lacking) and (not commit.files or any(f.role == "source" for f in absent))


_PEOPLE = "--format=%an <%ae>%n%aN <%aE>%n%(trailers:key=Co-authored-by,valueonly,unfold)"


def first_timers(
    repo: Clone, base: str, contacts: Iterable[str], name: Callable[[str], str]
) -> set[str] | None:
    """Return the names of the `contacts` that wrote nothing up to `base`; None if unknown."""
    if repo.boundary:
        return None
    listed = repo.git.text("rev-list", "--encoding=UTF-8", _PEOPLE, "--stdin", lines=[base])
    known = {part for line in set(listed.split("\n")) if "<" in line for part in _parts(line)}
    people = {contact: name(contact) for contact in contacts}
    old = {n for c, n in people.items() if n.casefold() in known or known & _parts(c)}
    return set(people.values()) - old


def _parts(contact: str) -> set[str]:
    return {part.strip(" >") for part in contact.casefold().rsplit("<", 1)} - {""}
