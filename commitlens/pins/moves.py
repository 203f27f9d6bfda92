"""A change to a submodule as we work on it: its two sides, and what its history tells of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from commitlens.git.clone import Clone, is_hex
from commitlens.git.gitmodules import Modules, Submodule
from commitlens.messages.forges import Forge
from commitlens.model import (
    GITLINK,
    Bump,
    Commit,
    Dropped,
    FileChange,
    Impact,
    Pin,
    PinChange,
    Summary,
)
from commitlens.urls import repository_key, resolve_url

#: The pinned commits before and after a move.
Ends = tuple[str | None, str | None]


@dataclass(slots=True)
class Entries:
    """The two versions of .gitmodules, as they are written."""

    before: dict[str, Submodule] = field(default_factory=dict)
    #: None if it cannot be read, or if only a mail's hunks show it.
    after: Modules = None
    #: Whether the file changed in ways that we cannot see.
    unknown: bool = False


@dataclass(slots=True, eq=False)
class Move:
    """A submodule that was added or removed, or whose commit, path or entry changed."""

    old: Submodule | None
    new: Submodule | None
    entries: Entries
    #: The commit that made it, where moves are listed commit by commit.
    made_by: Commit | None = None
    #: Where `old` is from a merge's other parent and not its first, that parent.
    parent: str | None = None
    #: The ref that it is pushed to, in a server's hook.
    ref: str | None = None
    # The rest is what a clone of the submodule tells.
    #: The clone that has the commits.
    clone: Clone | None = None
    direction: PinChange = "unknown"
    gained: list[Summary] | None = None
    lost: list[Summary] | None = None
    #: Those of `lost` that have no equivalent among `gained`.
    dropped: list[Dropped] | None = None
    summary: Bump | None = None
    impact: list[Impact] | None = None
    #: Why the impact is unknown, or known only in part.
    impact_reason: str | None = None
    old_tag: str | None = None
    new_tag: str | None = None
    #: Why the direction or the distance is unknown, and what would tell.
    reason: str | None = None
    nested: "list[Move] | None" = None

    @property
    def last(self) -> Submodule:
        """The submodule after the move; if it was removed, before."""
        side = self.new or self.old
        assert side
        return side

    @property
    def first(self) -> Submodule:
        return self.old or self.last

    @property
    def ends(self) -> Ends:
        return self.old.commit if self.old else None, self.new.commit if self.new else None

    @property
    def change(self) -> PinChange:
        if not (self.old and self.new):
            return "added" if self.new else "removed"
        return "unchanged" if self.old.commit == self.new.commit else self.direction

    @property
    def is_repinned(self) -> bool:
        """Whether it has a commit on each side, and those differ."""
        return self.change not in ("added", "removed", "unchanged")

    @property
    def is_ordinary_merge(self) -> bool:
        """Whether it is measured from a merge's other parent, and loses nothing of that."""
        return bool(self.parent) and self.change in ("forward", "unchanged", "added")

    def inner_moves(self) -> "list[Move]":
        """Return the moves inside this submodule, with their paths from the superproject."""
        inner = []
        for move in self.nested or ():
            old, new = (
                side and replace(side, path=f"{self.last.path}/{side.path}")
                for side in (move.old, move.new)
            )
            inner.append(replace(move, old=old, new=new, made_by=self.made_by, ref=self.ref))
        return inner

    def as_pin(self) -> Pin:
        """Return the move as the API gives it, before the gate's verdict."""
        (old, new), last = self.ends, self.last
        pin = Pin(last.path, None, last.name, last.url, old, new, self.change)
        pin.branch, pin.reason, pin.kind, pin.impact = (
            last.branch,
            self.reason,
            last.kind,
            self.impact,
        )
        if self.old:
            pin.old_path = self.old.path if self.old.path != last.path else None
            pin.old_url, pin.old_branch = self.old.url, self.old.branch
        pin.old_tag, pin.new_tag = self.old_tag, self.new_tag
        if self.gained is not None and self.lost is not None:
            pin.gained, pin.lost = self.gained, self.lost
            pin.ahead, pin.behind = len(self.gained), len(self.lost)
        if self.dropped is not None:
            pin.dropped, pin.dropped_commits = len(self.dropped), self.dropped or None
        elif pin.change in ("forward", "unchanged"):
            pin.dropped = 0
        pin.parent, pin.ref, pin.summary = self.parent, self.ref, self.summary
        if self.nested is not None:
            pin.nested = [move.as_pin() for move in self.nested]
        if (forge := Forge.of(pin.url)) and old and new and old != new:
            # A forge lists what the second end has and the first lacks: here, what a rewind lost.
            ends = (new, old) if pin.change == "rewind" else (old, new)
            pin.compare_url = forge.compare(*(id[:12] if is_hex(id) else id for id in ends))
        return attribute(pin, self.made_by) if self.made_by else pin


M = TypeVar("M", Move, Pin)


@dataclass(slots=True)
class Step:
    """The moves between two states of the superproject."""

    moves: list[Move] = field(default_factory=list)
    entries: Entries = field(default_factory=Entries)
    #: Why some file's pins are not among the moves.
    unread: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.moves or self.entries.unknown or self.unread)


def touches_pins(files: Iterable[FileChange] | None) -> bool:
    return any(file.is_gitlink or file.path == ".gitmodules" for file in files or ())


def read_moves(
    files: Iterable[FileChange], before: Modules, after: Modules, entries: Entries, base: str | None
) -> list[Move]:
    """Return the moves of the gitlinks in `files`, and of the entries from `before` to `after`.

    Relative URLs are taken from `base`. A move of an entry alone has no commits.
    """
    was, now = before or {}, after or {}
    old: dict[str, str] = {}
    new: dict[str, str] = {}
    for file in files:
        if file.old_mode == GITLINK and file.old_blob and file.status != "copied":
            old[file.old_path or file.path] = file.old_blob
        if file.new_mode == GITLINK and file.new_blob:
            new[file.path] = file.new_blob

    def side(path: str, commits: dict[str, str], modules: dict[str, Submodule]) -> Submodule:
        module = modules.get(path, Submodule(path))
        url = module.fetch_url and resolve_url(module.fetch_url, base)
        return Submodule(path, module.name, url, module.branch, commits.get(path))

    sources = _renames(
        [side(p, old, was) for p in old if p not in new],
        [side(p, new, now) for p in new if p not in old],
    )
    pairs: list[tuple[str | None, str | None]] = [
        (path if path in old else sources.get(path), path) for path in new
    ]
    pairs += [(path, None) for path in old.keys() - {source for source, _ in pairs} if path]
    if before is not None and after is not None:
        for path in (was.keys() | now.keys()) - old.keys() - new.keys():
            one, other = was.get(path, Submodule(path)), now.get(path, Submodule(path))
            if (one.fetch_url, one.branch) != (other.fetch_url, other.branch):
                pairs.append((path, path))
    moves = (
        Move(side(a, old, was) if a else None, side(b, new, now) if b else None, entries)
        for a, b in pairs
    )
    return sorted(moves, key=lambda move: move.last.path)


def _renames(removed: list[Submodule], added: list[Submodule]) -> dict[str, str]:
    """Return the path that each renamed submodule left, so that a rename cannot hide a rewind."""

    def marks(link: Submodule) -> tuple[str | None, ...]:
        """Return what may show two paths to be one submodule, the surest first."""
        return link.name, link.commit, link.url and repository_key(link.url)

    left = {link.path: marks(link) for link in removed}
    sources: dict[str, str] = {}
    for rank in range(3):
        waiting = {found[rank]: path for path, found in left.items() if found[rank]}
        for link in added:
            if link.path not in sources and (source := waiting.pop(marks(link)[rank], None)):
                sources[link.path] = source
                del left[source]
    return sources


def attribute(pin: Pin, commit: Commit) -> Pin:
    """Mark `pin` as changed by `commit`, and return it."""
    pin.commit, pin.subject = commit.id, commit.subject
    pin.date = commit.commit_date or commit.author_date
    return pin


def without_merged(series: Iterable[tuple[Commit | None, M]]) -> list[M]:
    """Return the commits' moves, oldest first, without those that a merge only repeats."""
    made: dict[str, list[Ends]] = {}
    kept = []
    for commit, move in series:
        pin = move.as_pin() if isinstance(move, Move) else move
        earlier, ends = made.setdefault(pin.key, []), (pin.old, pin.new)
        may_repeat = commit and commit.is_merge and earlier and pin.old != pin.new == earlier[-1][1]
        if pin.parent:
            kept.append(move)
        elif not (may_repeat and add_up_to(earlier, ends)):
            earlier.append(ends)
            kept.append(move)
    return kept


def add_up_to(moves: Iterable[Ends], whole: Ends) -> bool:
    """Whether some of `moves`, in their order, lead from one end of `whole` to the other.

    If so, they show all that it loses. That does not hold across a removal.
    """
    start, end = whole
    reached = {start}
    for old, new in moves:
        if old in reached:
            if new == end:
                return True
            reached.add(new or start)
    return False


def net_moves(moves: Iterable[Move]) -> list[Move]:
    """Return each submodule's net move over `moves`, which are oldest first."""
    net: dict[str, Move] = {}
    for move in moves:
        if move.parent:
            continue
        first = net.pop(move.first.key, move)
        if not any(move.ends):  # only its entry changed
            net[move.last.key] = first
            continue
        new = move.new and replace(
            move.new,
            name=move.new.name or first.last.name,
            fetch_url=move.new.fetch_url or first.last.fetch_url,
        )
        old = first.old if any(first.ends) else move.old
        if old or new:
            net[move.last.key] = Move(old, new, move.entries)
    return [move for _, move in sorted(net.items()) if move.ends[0] != move.ends[1]]
