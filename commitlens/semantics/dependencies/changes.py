"""Turn changed manifests and lock files into "name old -> new"."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from commitlens.git.trees import Blobs
from commitlens.model import Dependency, FileChange
from commitlens.semantics.dependencies.formats import (
    REQUIREMENTS,
    Ecosystem,
    Format,
    format_of,
    is_foreign,
    is_unsupported,
)
from commitlens.semantics.dependencies.listing import (
    Entry,
    Listing,
    all_of,
    any_of,
    for_development,
)
from commitlens.semantics.dependencies.sides import (
    Irrelevant,
    Neighbour,
    Side,
    Unreadable,
    join,
    read_sides,
)
from commitlens.semantics.dependencies.versions import pair_versions, rises, tag_order
from commitlens.urls import public_text, public_url, repo_name

_FOR_DEVELOPERS = {
    "test", "tests", "e2e", "fuzz", "doc", "docs", "documentation", "example", "examples",
    "benches", "benchmarks", "ci", ".ci", ".github",
}  # fmt: skip
_SYMLINK = "120000"


@dataclass(slots=True)
class _File:
    """A changed file, read on both sides."""

    path: str
    format: Format
    old: Listing
    new: Listing

    @property
    def folder(self) -> str:
        """The folder of its project: its own, or the parent of a `requirements` folder."""
        folder = posixpath.dirname(self.path)
        return posixpath.dirname(folder) if folder.split("/")[-1] == "requirements" else folder

    @property
    def resolved(self) -> bool:
        return self.old.resolved or self.new.resolved


@dataclass(slots=True)
class _Change:
    file: _File
    old: Entry | None
    new: Entry | None

    @property
    def kind(self) -> tuple[bool, bool]:
        """Return whether the entry is resolved, and whether it is for development.

        A package that goes from one file to another within its kind has only moved.
        """
        entry = self.new or self.old
        return self.file.resolved, bool(entry and entry.development and not self.file.format.lock)


def dependency_changes(
    files: Sequence[FileChange],
    blobs: Blobs | None,
    warn: Callable[[str], None],
    neighbour: Neighbour | None = None,
) -> list[Dependency]:
    """Return the packages that `files` add, remove or move to another version, direct first.

    `neighbour` gives an unchanged file of the tree by its path. A file that cannot be read is
    named to `warn`, and adds nothing.
    """
    sides = Side(files, blobs, neighbour, old=True), Side(files, blobs, neighbour, old=False)
    read = list(_read_files(files, sides, warn))
    locks = [file for file in read if file.format.lock]
    packages: dict[tuple[str, Ecosystem, str], list[_Change]] = {}
    for file in read:
        ecosystem, lock = file.format.ecosystem, _lock_of(file, locks)
        own = set(map(ecosystem.key, lock.old.local | lock.new.local)) if lock else set()
        for key, old, new in _compare(file):
            if file.format.lock or not (
                key in own or any(side.manifest(file.folder, ecosystem, key) for side in sides)
            ):
                project = (lock or file).folder
                packages.setdefault((project, ecosystem, key), []).append(_Change(file, old, new))
    found = [row for changes in packages.values() for row in _merge_duplicates(changes)]
    rank = {True: 0, None: 1, False: 2}
    return sorted(
        found, key=lambda d: (rank[d.direct], bool(d.development), d.name.lower(), d.path)
    )


def is_lock_file(path: str) -> bool:
    """Whether a tool writes this file, and `dependency_changes` tells what changed in it."""
    format = format_of(path)
    return format.lock if format else posixpath.basename(path) == "go.sum"


def summarised_locks(changes: Iterable[Dependency]) -> set[str]:
    """Return the lock files that `changes` summarise, so that their diffs can be left out."""
    told = {re.sub(r"\bgo\.mod$", "go.sum", change.path) for change in changes}
    return set(filter(is_lock_file, told))


def routine_change(file: FileChange, blobs: Blobs | None) -> str | None:
    """Return "dependency" or "tooling" if that is all that changed in a manifest or lock file.

    Comments and layout count as tooling. Any other file, or one that cannot be read, gives None.
    """
    if is_lock_file(file.path):
        return "dependency"
    if not (format := format_of(file.path)):
        return None
    sides = (Side([], blobs, None, old=old) for old in (True, False))
    try:
        old, new = read_sides(file, format, *sides)
    except Unreadable:
        return None
    before = {(entry.scope, entry.name): entry.options for entry in old.entries}
    shipped = (entry for entry in new.entries if not entry.development)
    reconfigured = any(before.get((e.scope, e.name), e.options) != e.options for e in shipped)
    if reconfigured or old.rest != new.rest or old.unread != new.unread:
        return None
    return "tooling" if old.entries == new.entries else "dependency"


def _read_files(
    files: Sequence[FileChange], sides: tuple[Side, Side], warn: Callable[[str], None]
) -> Iterator[_File]:
    for file in files:
        only_moved = file.status in ("renamed", "copied", "modified") and (
            file.old_blob == file.new_blob and (file.old_blob or file.added == file.deleted == 0)
        )
        if (
            only_moved
            or file.is_gitlink
            or is_foreign(file.path)
            or _SYMLINK in (file.old_mode, file.new_mode)
        ):
            continue
        if not (format := format_of(file.path)):
            if is_unsupported(file.path):
                warn(f"{file.path}: dependencies not read: its format is not supported")
            continue
        try:
            old, new = read_sides(file, format, *sides)
        except Irrelevant:
            continue
        except Unreadable as error:
            warn(f"{file.path}: dependencies not read: {error}")
            continue
        if lines := sorted(set(old.unread) ^ set(new.unread)):
            first = public_text(lines[0])[:80]
            warn(
                f"{file.path}: {len(lines)} of its changed lines cannot be read, such as {first!r}"
            )
        _flag_by_path(file.path, format, old.entries + new.entries)
        yield _File(file.path, format, old, new)


def _flag_by_path(path: str, format: Format, entries: list[Entry]) -> None:
    """Set the flags that follow from a path such as docs/package.json or requirements-dev.txt."""
    *folders, name = path.lower().split("/")
    named = format is REQUIREMENTS and for_development(name)
    development = named or not _FOR_DEVELOPERS.isdisjoint(folders)
    for entry in entries:
        entry.development = development or entry.development
        entry.direct = None if "constraints" in name else entry.direct


def _lock_of(file: _File, locks: list[_File]) -> _File | None:
    """Return the changed lock file that covers `file`: one beside it, or that of its workspace."""
    ours = [lock for lock in locks if lock.format.ecosystem == file.format.ecosystem]
    for lock in sorted(ours, key=lambda lock: (lock is not file, -len(lock.folder))):
        members = {join(lock.folder, m) for m in ["", *lock.old.members, *lock.new.members]}
        inside = file.path.startswith(posixpath.join(lock.folder, ""))
        named = {file.old.name, file.new.name} & (lock.old.local | lock.new.local)
        if any(fnmatchcase(file.folder, m) for m in members) or (inside and named):
            return lock
    return None


def _compare(file: _File) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    """Yield each change within one file: the package's key, and its old and new entry."""
    key = file.format.ecosystem.key
    old: dict[str, list[Entry]] = {}
    new: dict[str, list[Entry]] = {}
    skipped: set[str] = set()
    for listing, named in ((file.old, old), (file.new, new)):
        for entry in listing.entries:
            named.setdefault(key(entry.name), []).append(entry)
        # A package is not gone if its line is unreadable, or its version is now given elsewhere.
        lines = (
            repo_name(public_url(line).partition("@")[0]) if "://" in line else line
            for line in listing.unread
        )
        unread = (re.split(r"[^\w./-]", line)[0] for line in lines)
        skipped |= set(map(key, [*listing.local, *unread])) - named.keys()
    for name in sorted((old.keys() | new.keys()) - skipped):
        before, after = old.get(name, []), new.get(name, [])
        if before != after:
            yield from ((name, *pair) for pair in _pair(before, after, file.resolved))


def _pair(
    old: list[Entry], new: list[Entry], resolved: bool
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Pair the entries of one package: within each scope, then the versions that are left."""
    before, after = _by_version(old), _by_version(new)
    scopes: dict[str, tuple[list[str], list[str]]] = {}
    for side, entries in enumerate((old, new)):
        for entry in entries:
            if entry.scope is not None:
                scopes.setdefault(entry.scope, ([], []))[side].append(entry.version)
    pairs = dict.fromkeys(pair for both in scopes.values() for pair in pair_versions(*both))
    left = before.keys() - after.keys() - {version for version, _ in pairs}
    came = after.keys() - before.keys() - {version for _, version in pairs}
    rest = dict(pair_versions(left, came))
    pairs |= dict.fromkeys(rest.items())
    left, came = left - rest.keys(), came - set(rest.values())
    if not (resolved or pairs or left or came):
        # Users gain or lose a package that moves out of or into the development ones.
        was, now = (all_of(entry.development for entry in side) for side in (old, new))
        if {was, now} == {True, False}:
            left, came = set(before), set(after)
    yield from ((before[one], after[other]) for one, other in pairs)
    yield from ((before[version], None) for version in sorted(left))
    yield from ((None, after[version]) for version in sorted(came))


def _by_version(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Return one entry for each version: direct if any is, and for development if all are."""
    found: dict[str, Entry] = {}
    for entry in entries:
        kept = found.setdefault(entry.version, replace(entry))
        kept.direct = any_of([kept.direct, entry.direct])
        kept.development = all_of([kept.development, entry.development])
    return found


def _merge_duplicates(changes: list[_Change]) -> list[Dependency]:
    """Return one row for each distinct change that a project's files make to one package.

    Where a manifest and a lock file agree, the lock file's exact versions are kept.
    """
    ecosystem = changes[0].file.format.ecosystem
    locked: list[Dependency] = []
    asked: list[Dependency] = []
    for change in sorted(_join_moves(changes), key=lambda change: not change.file.format.lock):
        row, rows = _dependency(change), locked if change.file.resolved else asked
        same = (d for d in locked + rows if (d.old, d.new) == (row.old, row.new))
        if not (kept := next(same, None)):
            rows.append(row)
        elif not is_lock_file(kept.path):
            kept.direct = any_of([kept.direct, row.direct])
            kept.development = all_of([kept.development, row.development])
    told, direct = [], [row for row in locked if row.direct is not False]
    for row in asked:
        exact = ecosystem.bare_is_exact and (row.new or row.old or "")[:1].isdigit()
        # A range that only gained or lost a bound agrees with a move in either direction.
        fitting = (
            {row.change, "upgraded", "downgraded"} if row.change == "changed" else {row.change}
        )
        agreeing = [other for other in direct if other.change in fitting and not exact]
        for other in agreeing:
            other.direct = True
            other.development = row.development if other.development is None else other.development
        if not agreeing:
            told.append(row)
    return told + locked


def _join_moves(changes: list[_Change]) -> list[_Change]:
    """Join a removal from one file with an addition to another, as from poetry.lock to uv.lock."""
    kept = list(changes)
    for kind in dict.fromkeys(change.kind for change in changes):
        alike = [change for change in changes if change.kind == kind]
        left = {c.old.version: c for c in alike if c.old and not c.new}
        came = {c.new.version: c for c in alike if c.new and not c.old}
        for old, new in [*pair_versions(left, came), *((v, v) for v in left if v in came)]:
            if left[old].file is not came[new].file:
                kept = [
                    c
                    for c in kept
                    if c.kind != kind
                    or (c.old and c.old.version, c.new and c.new.version)
                    not in ((old, None), (None, new))
                ]
                if old != new:
                    kept.append(_Change(came[new].file, left[old].old, came[new].new))
    return kept


def _dependency(change: _Change) -> Dependency:
    file, old, new = change.file, change.old, change.new
    entry = new or old
    assert entry
    row = Dependency(
        public_text(entry.name),
        public_text(old.version) if old else None,
        public_text(new.version) if new else None,
        "added" if new else "removed",
        entry.direct,
        file.path,
        entry.development,
    )
    if old and new:
        later = rises(old.version, new.version, file.format.ecosystem.order)
        if later is None and old.pin and new.pin and old.pin.url == new.pin.url:
            later = rises(old.pin.revision, new.pin.revision, tag_order)
        if old.time and new.time and old.time != new.time:
            later = new.time > old.time
        row.change = "changed" if later is None else "upgraded" if later else "downgraded"
    return row
