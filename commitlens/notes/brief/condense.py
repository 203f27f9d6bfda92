"""Turn the entries of all changes into those of the brief notes."""

import re
from dataclasses import dataclass, replace

from commitlens.classify.kinds import choose_kind
from commitlens.history.units import Selection, Unit
from commitlens.messages.footers import own_words
from commitlens.messages.forges import CLOSES, Forge
from commitlens.messages.references import advisories, closed_issues
from commitlens.model import ApiChange, Commit
from commitlens.notes.brief.evidence import Reason
from commitlens.notes.brief.sections import kind_of, section_by_words, section_named
from commitlens.notes.entries import BREAKING, REMOVED, SECURITY, TITLES, Entry, Ticket
from commitlens.notes.written.note import Written
from commitlens.regex import lazy_regex

_CLOSING = lazy_regex(rf"{CLOSES} #\d+(?:, #\d+)* ?[:-] +", re.I)
_BUMPED = {"major": BREAKING, "minor": TITLES["feature"]}


@dataclass(slots=True)
class Change:
    """A commit or a pull request, and all that decides about its entries."""

    unit: Unit
    #: As the full notes have it.
    entry: Entry
    notes: list[Written]
    api_changes: list[ApiChange]
    #: Why users would not notice it.
    reason: Reason | None = None
    #: Whether it names a security advisory.
    is_advised: bool = False

    @property
    def is_waived(self) -> bool:
        """Whether its authors say that it needs no note."""
        return bool(self.notes) and all(note.hides for note in self.notes)

    @property
    def breaks(self) -> list[ApiChange]:
        return [change for change in self.api_changes if change.breaking]

    @property
    def words(self) -> str:
        """What its messages say, without what they quote."""
        commits = (self.unit.commit, *self.unit.members)
        return "\n".join(own_words(commit.message or commit.subject or "") for commit in commits)


def entries_of(change: Change, forge: Forge | None) -> list[Entry]:
    """Return an entry for each of the change's notes, or else one from its subject.

    Breaks that none of several notes names get an entry from the subject too.
    """
    notes = [note for note in change.notes if not note.hides]
    entries = [_noted(change, note, forge) for note in notes] or [_unnoted(change)]
    closed = closed_issues(change.words, forge.home if forge else None) if not entries[1:] else []
    for entry, given in zip(entries, [note.numbers for note in notes] or [[]], strict=True):
        secured = advisories(entry.subject if entries[1:] else f"{entry.subject} {change.words}")
        if secured and entry.section != BREAKING:
            entry.section = SECURITY
        issues = [n for n in dict.fromkeys(given + closed) if n != entry.pull_request]
        entry.tickets = [
            *(Ticket(id, url) for id, url in secured.items()),
            *entry.tickets,
            *(Ticket(f"#{n}", forge.issue(n) if forge else None) for n in issues),
        ]
    told = any(entry.breaking and not entry.unannounced for entry in entries)
    named = [api for entry in entries for api in entry.api_changes or ()]
    if not told and (unnamed := [api for api in change.breaks if api not in named]):
        entries.append(_unnoted(replace(change, api_changes=unnamed)))
    return entries


def one_for_each_request(entries: list[Entry], selection: Selection) -> list[Entry]:
    """Return one entry for each pull request, besides notes, and omit its other commits."""
    kept: dict[int | None, Entry] = {}
    for entry in sorted(entries, key=lambda e: (not e.source, not e.breaking, e.kind != "feature")):
        first = kept.setdefault(entry.pull_request, entry)
        if entry.pull_request and first.id != entry.id and not (entry.source or entry.breaking):
            selection.omit(entry.id, "pull-request", f"part of pull request #{entry.pull_request}")
    return [entry for entry in entries if entry.id in selection.units]


def _unnoted(change: Change) -> Entry:
    entry = replace(change.entry, api_changes=change.api_changes or None)
    if closing := _CLOSING.match(entry.subject):
        entry.subject = entry.subject[closing.end() :]
    entry.unannounced = bool(change.breaks and not entry.breaking) or None
    entry.breaking = entry.breaking or bool(change.breaks)
    entry.section = section_by_words(entry.subject, entry.kind, entry.scope)
    return entry


def _noted(change: Change, note: Written, forge: Forge | None) -> Entry:
    entry = _unnoted(change)
    if note.text:
        is_alone = sum(not note.hides for note in change.notes) == 1
        said = choose_kind(Commit(None, note.text.partition("\n")[0][:250]))[0]
        entry = replace(entry, subject=note.text, scope=None, also=None, cut=False)
        entry.kind = said if said in ("feature", "fix") else entry.kind if is_alone else "other"
        entry.kind = entry.kind if entry.kind in ("feature", "fix", "performance") else "refactor"
        entry.section = section_by_words(note.text, entry.kind)
        if not is_alone:  # the break may be another note's
            entry.api_changes = [c for c in change.api_changes if _names(note.text, c)] or None
            entry.breaking = any(c.breaking for c in entry.api_changes or ())
            entry.unannounced, entry.note = entry.unannounced if entry.breaking else None, None
    if note.verbatim and note.text and note.source != "message":
        entry.verbatim = note.verbatim, "rst" if note.is_rst else "markdown"
    entry.source, entry.bump, entry.order = note.source, note.bump, note.order
    if filed := note.category or _BUMPED.get(note.bump or ""):
        ours, entry.filed = section_named(filed), note.category
        own = filed[0].upper() + filed[1:] if note.source != "message" else None
        entry.section = ours or own or entry.section
        entry.kind = kind_of(ours) or entry.kind
        entry.breaking = entry.breaking or ours == BREAKING
    if entry.section in (BREAKING, REMOVED):
        entry.unannounced = None
    if note.pull_requests and entry.pull_request not in note.pull_requests:
        entry.pull_request = note.pull_requests[0]
        entry.pull_request_url = forge.pull_request(entry.pull_request) if forge else None
    return entry


def _names(text: str, change: ApiChange) -> bool:
    return change.name.rpartition(".")[2] in re.findall(r"\w+", text)
