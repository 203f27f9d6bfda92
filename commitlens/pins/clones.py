"""What a clone of a submodule tells: which way a pin moved, and what its remote holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from commitlens.errors import GitError, InputError
from commitlens.git.changes import load, merges_with_edits
from commitlens.git.clone import Clone, is_hex, is_repository
from commitlens.git.gitmodules import Submodule
from commitlens.git.history import Distance
from commitlens.history.copies import blobs_of, find_copies
from commitlens.model import SUBMODULE, SUBTREE, Detail, Dropped, Summary
from commitlens.pins.moves import Move
from commitlens.pins.steps import Superproject, steps_between
from commitlens.urls import public_url, repository_key

_MAX_NESTING = 8


class Remote:
    def __init__(self, clone: Clone, *, fetched: bool = False, given: bool = False) -> None:
        """Read the refs of `clone`. One just `fetched` holds only what the remote does.

        One that the user has `given`, and that has no remote, is taken for the remote itself.
        """
        settings, refs = clone.settings, clone.refs
        remotes = [key[7:-6] for key in settings if re.fullmatch(r"remote\..+\.fetch", key)]
        remote = "origin" if "origin" in remotes or not remotes else remotes[0]
        # A checkout's own branches and tags may be unpushed. A mirror's are the remote's.
        tracking = any("refs/remotes/" in refspec for refspec in clone.refspecs(remote))
        space = f"refs/remotes/{remote}/" if tracking else "refs/heads/"
        self.fetched = fetched
        #: Whether the remote may have changed since the clone last fetched from it.
        self.may_be_stale = bool(remotes) and not fetched
        #: False for a checkout that has no remote, and so tells nothing of one.
        self.is_known = fetched or given or bool(remotes)
        self.url = public_url(settings.get(f"remote.{remote}.url", ""))
        self.branches = {
            ref.name.removeprefix(space): ref.commit for ref in refs if ref.name.startswith(space)
        }
        self.tags = {ref.short: ref.commit for ref in refs if ref.is_tag}
        head = f"{space}HEAD" if tracking else "HEAD"
        self.default_branch = clone.remote_default(remote) if tracking else clone.current_branch
        #: The tip of the remote's default branch.
        self.head = self.branches.get(self.default_branch or "") or clone.try_resolve(head)
        #: What its branches and tags lead to.
        self.graph = clone.history.graph([*self.branches.values(), *self.tags.values()])
        self.tags_are_pushed = fetched or not tracking
        #: Whether the clone is shallow, or fetches only some branches.
        self.is_incomplete = bool(self.graph.cut) or not clone.fetches(remote=remote)
        self._reached: dict[str | None, set[str]] = {}

    def reach(self, tip: str | None = None) -> set[str]:
        """Return the commits that `tip` leads to, or that any branch does."""
        if tip not in self._reached:
            self._reached[tip] = self.graph.reach([tip] if tip else self.branches.values())
        return self._reached[tip]


class SubmoduleClones:
    """The clones of a superproject's submodules: those given, checked out or in `modules/`."""

    def __init__(
        self,
        repo: Clone | None,
        given: Mapping[str, Path],
        open: Callable[[Path], Clone],
        depth: int = 0,
        by_url: Mapping[str, Path] | None = None,
    ) -> None:
        """`given` has folders by a submodule's path, and `by_url` by any pin's URL."""
        self._by_url = {repository_key(url): folder for url, folder in (by_url or {}).items()}
        for url, folder in (by_url or {}).items():
            if not is_repository(folder):
                raise InputError(f"{folder}, given for {public_url(url)}, is not a git repository")
        self._repo, self._open_clone, self._depth = repo, open, depth
        self._given = {path.strip("/").removeprefix("./"): folder for path, folder in given.items()}
        self._opened: dict[Path, Clone | GitError | None] = {}
        self._found: dict[tuple[str | None, ...], list[Clone | GitError]] = {}
        for path, folder in self._given.items():
            if not is_repository(folder):
                raise InputError(f"{folder}, given for submodule {path}, is not a git repository")

    def _candidates(self, move: Move) -> list[Clone | GitError]:
        key = move.last.key, move.first.key, move.last.name, move.last.url, move.first.url
        if key not in self._found:
            folders = self._folders(move)
            self._opened |= {f: self._open(f) for f in folders if f not in self._opened}
            self._found[key] = [clone for f in folders if (clone := self._opened[f])]
            if move.last.kind == SUBTREE and self._repo:  # it has them, unless they were squashed
                self._found[key].append(self._repo)
        return self._found[key]

    def _folders(self, move: Move) -> list[Path]:
        """Return where a pin's history may be: its own clones, and then all others that were given.

        A tag could match in the wrong repository, so a pin in a file has only its own.
        """
        path, name = move.last.path, move.last.name
        keys = [repository_key(side.url or side.path) for side in (move.last, move.first)]
        if move.last.kind != SUBMODULE and not is_hex(move.last.commit or ""):
            del keys[1:]  # the old URL's tags say nothing of the new one's
        by_url = [self._by_url[key] for key in keys if key in self._by_url]
        if move.last.kind not in (SUBMODULE, SUBTREE):
            return list(dict.fromkeys(by_url))
        folders = [self._given[key] for key in (path, move.first.path, name) if key in self._given]
        folders += by_url
        if self._repo:
            names = [text for text in (name, path) if text and _stays_inside(text)]
            if self._repo.work_tree and _stays_inside(path):
                checkout = self._repo.work_tree / path
                folders += [checkout] if (checkout / ".git").exists() else []
            for git_dir in (self._repo.git_dir, self._repo.common_dir):
                folders += [git_dir / "modules" / text for text in names]
        return list(dict.fromkeys([*folders, *self._all_given]))

    @property
    def _all_given(self) -> list[Path]:
        return [*self._given.values(), *self._by_url.values()]

    def remote_of(self, clone: Clone) -> Remote:
        """Return what `clone` tells of its remote."""
        places = (clone.work_tree, clone.git_dir)
        return Remote(clone, given=any(f.resolve() in places for f in self._all_given))

    def _open(self, folder: Path) -> Clone | GitError | None:
        try:
            return self._open_clone(folder) if is_repository(folder) else None
        except GitError as error:  # such as a checkout whose folder in `modules/` is gone
            if folder in self._all_given:
                raise
            return error

    def measure(self, moves: Sequence[Move], *, nested: bool = True) -> None:
        """Give each move its direction, distance and tags, or the reason why it has none."""
        candidates = {move: self._candidates(move) for move in moves}
        for clone in dict.fromkeys(clone for own in candidates.values() for clone in own):
            if isinstance(clone, Clone):
                waiting = [m for m in moves if clone in candidates[m] and not _is_settled(m)]
                self.measure_in(clone, waiting, nested=nested)
        for move in moves:
            if move.change == "unknown" and not move.reason:
                move.reason = self._why_unknown(move, candidates[move])

    def _why_unknown(self, move: Move, candidates: list[Clone | GitError]) -> str:
        if move.last.kind != SUBMODULE:
            option = f"--pin-repo {move.last.url or move.last.path}=DIR"
            is_given = candidates and move.last.kind != SUBTREE
            cause = "our copy has neither revision" if is_given else "its history is not at hand"
            return f"{cause}; give a clone that has both with {option}"
        option = f"--submodule-repo {move.last.path}=DIR"
        if refusal := next((c for c in candidates if isinstance(c, GitError)), None):
            return f"{refusal.message}; mend that, or give {option}"
        if candidates:
            return (
                "the submodule's history at hand has neither commit; fetch there,"
                f" or give another with {option}"
            )
        checked_out = self._repo and self._repo.work_tree
        update = "run `git submodule update --init`, or " if checked_out else ""
        return f"the submodule's history is not at hand; {update}give {option}"

    def measure_in(self, clone: Clone, moves: Sequence[Move], *, nested: bool = True) -> None:
        """Measure those of `moves` whose commits are in `clone`."""
        if not moves:
            return
        found = clone.find_objects((id for move in moves for id in move.ends if id), "commit")
        for move in (move for move in moves if move.last.kind != SUBMODULE):
            _resolve(clone, move, found)
        # Of a commit's tags, the shortest: 1.4.0 and not 1.4.0.rc3.
        by_length = sorted(clone.tags.values() if found else (), key=lambda tag: -len(tag.name))
        tags = {tag.commit: tag.short for tag in by_length}
        pairs: dict[Move, tuple[str, str]] = {}
        for move in moves:
            old, new = (found.get(id or "") for id in move.ends)
            move.old_tag = move.old_tag or tags.get(old or "")
            move.new_tag = move.new_tag or tags.get(new or "")
            if new or (old and not move.new):
                move.clone = clone
            if old and new and old != new:
                pairs[move] = old, new
            elif move.change == "unknown" and (old or new):
                absent = move.ends[bool(old)] or ""
                noun = "submodule" if move.last.kind == SUBMODULE else "dependency"
                how = "fetch --unshallow" if clone.boundary else "fetch"
                absent = absent[:7] if is_hex(absent) else absent
                move.reason = f"our copy of the {noun} lacks {absent}; run `git {how}` in it"
        measured = clone.history.distances(pairs.values())
        for move, pair in pairs.items():
            _set_distance(move, measured[pair])
        for move in pairs:
            if move.lost:
                move.dropped = _dropped(clone, move.lost, move.gained or [])
        pairs = {move: pair for move, pair in pairs.items() if move.last.kind != SUBTREE}
        if nested and pairs and self._depth < _MAX_NESTING:
            self._add_nested(clone, pairs)

    def _add_nested(self, clone: Clone, pairs: dict[Move, tuple[str, str]]) -> None:
        steps = steps_between(Superproject(clone), [(new, old) for old, new in pairs.values()])
        for move, step in zip(pairs, steps, strict=True):
            move.nested = step.moves if step else None
        given = {
            path.removeprefix(prefix): folder
            for path, folder in self._given.items()
            for prefix in {f"{move.last.path}/" for move in pairs}
            if path.startswith(prefix)
        }
        inner = [move for step in steps if step for move in step.moves]
        # What was given for an outer pin may serve an inner one, as only the right ids match.
        by_url = {f"/{folder}": folder for folder in self._all_given}
        SubmoduleClones(clone, given, self._open_clone, self._depth + 1, by_url).measure(inner)


def _resolve(clone: Clone, move: Move, found: dict[str, str]) -> None:
    """Replace the tags, branches and short ids of a move by full ids, and add those to `found`."""

    def resolved(side: Submodule | None) -> tuple[Submodule | None, str | None]:
        written = (side and side.commit) or ""
        is_id = is_hex(written) and len(written) >= 40  # of a commit or a tag, and no tag's name
        tag = None if is_id else clone.tag_named(written)
        full = clone.try_resolve(written) if is_id else tag.commit if tag else found.get(written)
        if side and not full and written in (side.branch, "HEAD"):  # it follows that branch
            names = (
                f"refs/remotes/origin/{written}",
                f"refs/heads/{written}" if side.branch else written,
            )
            full = next(filter(None, map(clone.try_resolve, names)), None)
        if not (side and full):
            return side, None
        found[full] = full
        return replace(side, commit=full), tag.short if tag else None

    (old, old_tag), (new, new_tag) = resolved(move.old), resolved(move.new)
    move.old, move.old_tag = old, old_tag or move.old_tag
    move.new, move.new_tag = new, new_tag or move.new_tag


def _is_settled(move: Move) -> bool:
    return bool(move.clone) and move.change != "unknown" and not move.reason


def _set_distance(move: Move, distance: Distance) -> None:
    gained, lost = distance.gained, distance.lost
    move.reason = None
    if not distance.exact:
        move.reason = "our copy of the submodule is shallow; run `git fetch --unshallow` in it"
        if gained and lost:
            return  # what looks like a fork may be one line with its middle missing
    move.direction = "diverged" if gained and lost else "forward" if gained else "rewind"
    if distance.exact:
        move.gained, move.lost = gained, lost


def _dropped(clone: Clone, lost: list[Summary], gained: list[Summary]) -> list[Dropped] | None:
    """Return the `lost` commits whose patch is not among the `gained`; None if we cannot tell.

    A merge has no patch. It counts if it brings such a commit, or makes changes of its own.
    """
    if not gained:
        return [Dropped(commit.id, commit.subject) for commit in lost]
    old, new = (list(clone.commits(c.id for c in side).values()) for side in (lost, gained))
    work, candidates = ([commit for commit in side if not commit.is_merge] for side in (old, new))
    load(clone, [*work, *candidates], Detail.PATHS)
    made = {*map(blobs_of, candidates), ()}
    work = [commit for commit in work if commit.lacking or blobs_of(commit) not in made]
    copies = find_copies(clone, work, candidates, lambda one, other: True, by_anyone=True)
    edited = merges_with_edits(clone, [commit.id or "" for commit in old if commit.is_merge])
    if edited is None or (work and any(commit.lacking for commit in (*work, *candidates))):
        return None
    dropped = edited | {id for id, own in copies.items() if all(c.extent != "same" for c in own)}
    after_one = set[str | None]()
    for commit in reversed(old):
        follows = not after_one.isdisjoint(commit.parents or ())
        if follows and commit.is_merge:
            dropped.add(commit.id)
        if follows or commit.id in dropped:
            after_one.add(commit.id)
    again = {id: own[0].commit.id for id, own in copies.items() if own}
    return [Dropped(c.id, c.subject, again.get(c.id)) for c in lost if c.id in dropped]


def _stays_inside(name: str) -> bool:
    """Whether a name from .gitmodules or a mail is safe to use as a folder below the clone."""
    parts = name.replace("\\", "/").split("/")
    return ".." not in parts and bool(parts[0]) and name.isprintable() and len(name) < 250
