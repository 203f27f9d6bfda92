"""A release's commits as sections of entries."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from commitlens.checks import Verdict
from commitlens.config import Config
from commitlens.history.units import Omitted, Unit, areas_of
from commitlens.messages.footers import co_authors
from commitlens.messages.titles import clean, is_bot, title_of
from commitlens.model import INTERNAL, OPTIONAL, ApiChange, Dependency, Kind, Pin, Summary
from commitlens.notes.entry_form import EntryForm
from commitlens.regex import lazy_regex

BREAKING, SECURITY, DEPRECATED, REMOVED = "Breaking changes", "Security", "Deprecated", "Removed"
#: The sections in their order. The first four are Keep a Changelog's.
TITLES: dict[Kind, str] = {
    "feature": "Added",
    "refactor": "Changed",
    "fix": "Fixed",
    "performance": "Performance",
    "revert": "Reverted",
    "docs": "Documentation",
    "dependency": "Dependencies",
    "build": "Build",
    "test": "Tests",
    "ci": "CI",
    "other": "Other changes",
}
#: How the warning begins that an author's note is about a reverted change.
STALE_NOTE = "left out a note"


@dataclass(slots=True)
class Ticket:
    key: str
    url: str | None

    @property
    def is_advisory(self) -> bool:
        return self.key.startswith(("CVE-", "GHSA-"))


@dataclass(slots=True)
class Entry:
    id: str
    subject: str
    kind: Kind
    areas: list[str]
    pull_request: int | None
    scope: str | None
    breaking: bool
    #: The words of a BREAKING CHANGE footer.
    note: str | None
    tickets: list[Ticket]
    authors: list[str]
    url: str | None
    pull_request_url: str | None
    #: Whether only the beginning of the subject is known.
    cut: bool = False
    #: For a pull request without a title, what its other commits say.
    also: list[str] | None = field(default=None, metadata=OPTIONAL)
    #: Where `subject` is a note that someone wrote: its file, "message" or "settings".
    source: str | None = field(default=None, metadata=OPTIONAL)
    api_changes: list[ApiChange] | None = field(default=None, metadata=OPTIONAL)
    #: True if it breaks the public API and does not say so.
    unannounced: bool | None = field(default=None, metadata=OPTIONAL)
    #: The section that its words or its author choose, and whether that holds in every grouping.
    section: str | None = field(default=None, metadata=INTERNAL)
    is_placed: bool = field(default=False, metadata=INTERNAL)
    #: The component that it is mostly about.
    component: str | None = field(default=None, metadata=INTERNAL)
    #: Its note's place in the authors' files.
    order: int = field(default=0, metadata=INTERNAL)
    #: The part of the version that its note asks to raise.
    bump: str | None = field(default=None, metadata=INTERNAL)
    #: The heading or label under which its author filed it, and the changelog's title for it.
    filed: str | None = field(default=None, metadata=INTERNAL)
    title: str | None = field(default=None, metadata=INTERNAL)
    #: Its note exactly as written, and the format that it is written in.
    verbatim: tuple[str, str] | None = field(default=None, metadata=INTERNAL)
    #: Its author's name on the forge.
    handle: str | None = field(default=None, metadata=INTERNAL)


@dataclass(slots=True)
class Section:
    title: str
    entries: list[Entry]


@dataclass(slots=True)
class Changelog:
    """One release. With `--all`, the whole history, and each release in `releases`."""

    #: The tag, or None for what is not released yet.
    version: str | None = None
    date: datetime | None = None
    range: str | None = None
    compare_url: str | None = None
    sections: list[Section] = field(default_factory=list)
    submodules: list[Pin] = field(default_factory=list)
    omitted: list[Omitted] = field(default_factory=list)
    contributors: list[str] = field(default_factory=list)
    #: Whether this is one commit's entry, to go into notes that exist already.
    snippet: bool = False
    releases: "list[Changelog] | None" = field(default=None, metadata=OPTIONAL)
    warnings: list[str] = field(default_factory=list)
    #: The package's folder, where only the changes in it are listed.
    folder: str | None = field(default=None, metadata=OPTIONAL)
    #: The rest is known only of brief notes.
    next_version: str | None = None
    next_version_reason: str | None = field(default=None, metadata=OPTIONAL)
    #: Whether the entries are the notes that the authors keep.
    written: bool | None = field(default=None, metadata=OPTIONAL)
    #: The changes that users would notice, and for which no author wrote a note.
    missing_notes: list[Summary] | None = field(default=None, metadata=OPTIONAL)
    api_changes: list[ApiChange] | None = field(default=None, metadata=OPTIONAL)
    #: The net change of each dependency that reaches users.
    dependencies: list[Dependency] | None = field(default=None, metadata=OPTIONAL)
    #: Those of `contributors` who have no earlier commit.
    new_contributors: list[str] | None = field(default=None, metadata=OPTIONAL)
    #: What the choice and the form of the entries were learned from, in words.
    learned_from: str | None = field(default=None, metadata=OPTIONAL)
    #: The changes that were left out by the narrowest margin.
    close_calls: list[Summary] | None = field(default=None, metadata=OPTIONAL)
    #: Whether a check that was asked for failed.
    failed: bool | None = field(default=None, metadata=OPTIONAL)
    verdict: Verdict | None = field(default=None, metadata=OPTIONAL)
    #: The fragments that these notes take the place of, with their content as it was read.
    fragments: dict[Path, bytes] = field(default_factory=dict, metadata=INTERNAL)
    #: The tag that it has, or will have.
    tag: str | None = field(default=None, metadata=INTERNAL)
    group_by: str = field(default="kind", metadata=INTERNAL)
    #: How the project's changelog writes an entry, and its title for contributors if it lists any.
    entry_form: "EntryForm | None" = field(default=None, metadata=INTERNAL)
    credits_title: str | None = field(default=None, metadata=INTERNAL)
    #: The commits at which the notes start and end; None for notes from mail.
    ends: tuple[str | None, str] | None = field(default=None, metadata=INTERNAL)
    #: Why some of the commits or of the authors' notes could not be read.
    unread: str | Literal[False] = field(default=False, metadata=INTERNAL)
    #: Whether a commit was left out that the filters could not judge.
    unjudged: bool = field(default=False, metadata=INTERNAL)
    #: The folder of the clone that the notes' range is in.
    clone: Path | None = field(default=None, compare=False, metadata=INTERNAL)
    #: Whether filters narrowed the entries.
    is_filtered: bool = field(default=False, metadata=INTERNAL)

    @property
    def entries(self) -> list[Entry]:
        return [entry for section in self.sections for entry in section.entries]


def contacts_of(unit: Unit) -> list[str]:
    """Return an entry's authors. Whoever merged a pull request is not thereby one."""
    commits = [c for c in unit.members + unit.imported if not c.is_merge] or [unit.commit]
    authors = (f"{c.author.name} <{c.author.email or ''}>" for c in commits if c.author.name)
    return [*authors, *(contact for commit in commits for contact in co_authors(commit))]


def make_entry(unit: Unit, config: Config, name: Callable[[str], str]) -> Entry:
    commit = unit.commit
    title, kind, others = unit.headline()
    subject, scope, keys = clean(title)
    is_breaking, note = unit.announced_break()
    return Entry(
        id=unit.id,
        subject=subject,
        kind=kind,
        areas=areas_of(commit),
        pull_request=commit.pull_request,
        scope=scope,
        breaking=is_breaking,
        note=note,
        tickets=[Ticket(key, _ticket_url(key, config, commit.url)) for key in keys],
        authors=list(dict.fromkeys(map(name, contacts_of(unit)))),
        url=commit.url,
        pull_request_url=commit.pull_request_url,
        cut="subject" in commit.cut,
        component=next(iter(areas_of(commit, "component")), None),
        also=[
            text for text in dict.fromkeys(clean(title_of(c))[0] for c in others) if text != subject
        ]
        or None,
    )


def _ticket_url(key: str, config: Config, commit_url: str | None) -> str | None:
    project = key.partition("-")[0]
    if pattern := config.tickets.get(project) or config.tickets.get("*"):
        return pattern.replace("{key}", key)
    if commit_url and commit_url.startswith("https://github.com/apache/"):
        return f"https://issues.apache.org/jira/browse/{key}"
    return None


def contributors_of(entries: Iterable[Entry]) -> list[str]:
    names = {name for entry in entries for name in entry.authors if not is_bot(name)}
    people = (name for name in names if any(map(str.isalnum, name)))
    return sorted(people, key=lambda name: (name.casefold(), name))


def namer(contacts: dict[str, str]) -> Callable[[str], str]:
    """Name each contact as .mailmap does, with one name for one address."""
    names: dict[str, Counter[str]] = {}
    for mapped in contacts.values():
        name, _, address = mapped.rpartition(" <")
        names.setdefault(address.lower(), Counter())[name] += 1 + (" " in name)

    def name_of(contact: str) -> str:
        name, _, address = contacts.get(contact, contact).rpartition(" <")
        personal = "@" in address and "..." not in address and not address.startswith("noreply@")
        return (
            names[address.lower()].most_common(1)[0][0]
            if personal and address.lower() in names
            else name
        )

    return name_of


_OTHER = TITLES["other"]
_FIRST = [BREAKING, SECURITY]
_BY_KIND = [*TITLES.values()]
_BY_KIND[2:2] = [DEPRECATED, REMOVED]  # as in Keep a Changelog
_MINOR = lazy_regex("other|misc|internal|contrib|trivial", re.IGNORECASE)
# Where there is no Conventional Commits scope: "net/ipv4: ..." or "[Relay] ...".
_SUBSYSTEM = lazy_regex(r"\[([^][]{1,40})\] |([\w./-]{1,40}): ")


def _scope(entry: Entry) -> str | None:
    match = _SUBSYSTEM.match(entry.subject)
    return entry.scope or (match[1] or match[2] if match else None)


_TITLE: dict[str, Callable[[Entry], str | None]] = {
    "kind": lambda entry: entry.section or TITLES[entry.kind],
    "area": lambda entry: next(iter(entry.areas), None),
    "scope": _scope,
    "component": lambda entry: entry.component,
}


def make_sections(
    entries: Iterable[Entry], group_by: str, order: Sequence[str] = ()
) -> list[Section]:
    """Return each entry in one section: what breaks or is about security, then the groups.

    `order` has the changelog's own titles, which keep their order.
    """
    sections: dict[str, Section] = {}
    for entry in entries:
        own = entry.section if entry.is_placed or entry.section in _FIRST else None
        title = BREAKING if entry.breaking else own or _TITLE[group_by](entry) or _OTHER
        title = entry.title or title
        key = title if group_by != "scope" else title.casefold()
        sections.setdefault(key, Section(title, [])).entries.append(entry)

    def place(section: Section) -> tuple[int, str]:
        ours = _FIRST + (_BY_KIND[:-1] if group_by == "kind" else [])
        if section.title in order:
            return len(_FIRST) - 1, f"{order.index(section.title):4}"
        if section.title in ours:
            return ours.index(section.title), ""
        if group_by == "kind" and not _MINOR.match(section.title):  # an author's own
            return ours.index(TITLES["performance"]), "after"
        by_name = section.title.casefold() if group_by != "kind" else ""
        return len(ours) + (section.title == _OTHER), by_name

    return sorted(sections.values(), key=place)
