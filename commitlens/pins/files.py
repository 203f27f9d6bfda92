"""The moves of pins that are no gitlinks: those in files, and git subtrees."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from pathlib import PurePosixPath

import webencodings

from commitlens.config import PinPattern
from commitlens.errors import GitError
from commitlens.git.clone import Clone
from commitlens.git.gitmodules import Submodule
from commitlens.git.trees import Pair
from commitlens.model import SUBTREE, FileChange
from commitlens.pins.moves import Entries, Move, Step
from commitlens.semantics.git_pins import GitPin, may_hold_pins, read_pins, stand_in
from commitlens.urls import repo_name, repository_key

_MAX_BYTES = 16 << 20
#: Where one name has several revisions on both sides, so many pairs of them are compared.
_MOST_PAIRS = 25
#: The kinds whose lock file pins a commit of the branch that a manifest names.
_LOCKED = ("cargo", "npm", "pip", "poetry", "uv")


class FilePins:
    """Reads the pins in one repository's files and subtrees."""

    def __init__(self, repo: Clone, patterns: Sequence[PinPattern]) -> None:
        self._repo, self._patterns = repo, patterns
        self._read = lru_cache(maxsize=1024)(self._pins_in)
        #: At each commit, the last split commit of each subtree's folder.
        self._subtrees: dict[str, dict[str, str]] = {}
        #: The split commits that each squashed tree was taken from.
        self._trees: dict[str, list[str]] = {}

    def may_hold(self, path: str) -> bool:
        return may_hold_pins(path) or any(own.files.matches(path) for own in self._patterns)

    def step(self, files: Sequence[FileChange]) -> Step:
        """Return the moves that `files` make, and which of them could not be read."""
        step, before, after = Step(), Counter[Submodule](), Counter[Submodule]()
        read = []
        for file in (f for f in files if not f.is_gitlink and self.may_hold(f.path)):
            try:
                old, new = (
                    self._read(file.old_path or file.path, file.old_blob),
                    self._read(file.path, file.new_blob),
                )
            except ValueError as error:
                step.unread.append(f"cannot read the pins in {file.path}: {error}")
            else:
                before.update(old)
                after.update(new)
                read.append(file)
        moves = [self._with_other_side(move, read, after) for move in _moves(before, after)]
        step.moves = sorted(moves, key=lambda move: move.last.key)
        return step

    def _with_other_side(
        self, move: Move, files: Sequence[FileChange], after: Iterable[Submodule]
    ) -> Move:
        """Return `move`, completed if its file names a branch or a Go release in place of a pin."""
        pin = move.last
        if (move.old and move.new) or (move.new and pin.kind != "go") or pin.kind == "custom":
            return move
        if move.old and pin.kind in _LOCKED and any(_locks(other, pin) for other in after):
            return move
        like = GitPin(pin.kind, pin.name or "", pin.fetch_url or "", pin.commit or "")
        for file in files:
            sides = (file.old_path or file.path, file.old_blob), (file.path, file.new_blob)
            (own, _), (path, blob) = sides if move.old else sides[::-1]
            content = self._repo.read(blob) if blob and own == pin.path else None
            if content and (p := stand_in(path, content, like)):
                other = Submodule(path, p.name, p.url, p.branch, p.revision, p.kind)
                return Move(move.old or other, move.new or other, Entries())
        return move

    def _pins_in(self, path: str, blob: str | None) -> list[Submodule]:
        if not blob:
            return []
        if (content := self._repo.read(blob)) is None or len(content) > _MAX_BYTES:
            raise ValueError(f"the clone lacks it, or it is over {_MAX_BYTES >> 20} MiB")
        found = list(read_pins(path, content)) if may_hold_pins(path) else []
        for own in (own for own in self._patterns if own.files.matches(path)):
            for match in own.pattern.finditer(webencodings.decode(content, "utf-8")[0]):
                url = match.groupdict().get("url") or own.url or ""
                name = match.groupdict().get("name") or repo_name(url)
                found.append(GitPin("custom", name, url, match["revision"] or ""))
        return [
            Submodule(path, p.name, p.url, p.branch, p.revision, p.kind)
            for p in found
            if p.revision
        ]

    def subtree_moves(self, pairs: Sequence[Pair]) -> list[list[Move]]:
        """Return each pair's moves, by the `git-subtree-split` trailers in its history."""
        if tips := [id for pair in pairs for id in pair if id and id not in self._subtrees]:
            self._read_subtrees(tips)
        return [
            _subtree_moves(self._subtrees.get(base or "", {}), self._subtrees.get(id, {}))
            for id, base in pairs
        ]

    def merged_subtree_moves(self, first: str, merged: str) -> list[Move]:
        """Return the moves that merging the commit `merged` into `first` brings."""
        base = next(iter(self._repo.history.merge_bases(first, merged)), None)
        (theirs,) = self.subtree_moves([(merged, base)])
        if first not in self._subtrees:
            self._read_subtrees([first])
        ours = self._subtrees[first]
        brought = {move.new.path: move.new.commit or "" for move in theirs if move.new}
        return _subtree_moves(ours, ours | brought)

    def _read_subtrees(self, ids: list[str]) -> None:
        history, tips = self._repo.history, list(self._repo.find_objects(ids, "commit"))
        self._subtrees |= {id: {} for id in ids}
        marked = history.log(tips, "--grep=^git-subtree-split:")
        if not marked.parents:
            return
        graph = history.graph(tips)
        set_by: dict[str, dict[str, tuple[int, str]]] = {}
        split_of: dict[str, str] = {}
        for id, parents in reversed(graph.parents.items()):
            state = set_by.get(parents[0], {}) if parents else {}
            for other in (set_by.get(parent, {}) for parent in parents[1:]):
                state = {
                    path: max(state.get(path, (0, "")), other.get(path, (0, "")))
                    for path in state | other
                }
            trailers = (
                dict(re.findall(r"(?m)^git-subtree-(dir|split): *(\S.*?)/?$", history.text(id)))
                if id in marked
                else {}
            )
            if len(trailers) == 2:  # a commit that descends from another counts for more
                rank = state.get(trailers["dir"], (0, ""))[0] + 1
                state = state | {trailers["dir"]: (rank, trailers["split"])}
                split_of[id] = trailers["split"]
            set_by[id] = state
        names = list(split_of)
        for at in range(0, len(names), 500):
            some = names[at : at + 500]
            trees = self._repo.ask("rev-list", "--no-walk=unsorted", "--format=%H %T", *some)
            for id, tree in re.findall(r"(?m)^([0-9a-f]{40,}) ([0-9a-f]+)$", trees):
                self._trees.setdefault(tree, []).append(split_of[id])
        for id in tips:
            held = (
                (path, split if id in split_of else self._split_held(id, path, split))
                for path, (_, split) in set_by[id].items()
            )
            self._subtrees[id] = {path: split for path, split in held if split}

    def _split_held(self, commit: str, folder: str, last: str) -> str | None:
        """Return the split that a folder holds: `last`, or another whose very files it has.

        A revert writes no trailer, so only the files show it. None if the folder is gone.
        """
        with suppress(GitError):  # a partial clone lacks the tree
            if not (entry := self._repo.entry_at(commit, str(PurePosixPath(folder)))):
                return None
            splits = self._trees.get(entry.id, [last])
            return last if last in splits else splits[-1]
        return last


def _subtree_moves(old: dict[str, str], new: dict[str, str]) -> list[Move]:
    """Return the moves between two states, which have the split commit of each folder."""

    def side(own: dict[str, str], path: str) -> Submodule | None:
        return Submodule(path, path, commit=own[path], kind=SUBTREE) if path in own else None

    changed = (path for path in sorted(old | new) if old.get(path) != new.get(path))
    return [Move(side(old, path), side(new, path), Entries()) for path in changed]


def _locks(other: Submodule, pin: Submodule) -> bool:
    """Whether `other` pins the same repository in a lock file, in `pin`'s folder or above it."""
    file = PurePosixPath(other.path)
    return (
        "lock" in file.name
        and file.parent in PurePosixPath(pin.path).parents
        and repository_key(other.url or "") == repository_key(pin.url or "")
    )


def _moves(before: Counter[Submodule], after: Counter[Submodule]) -> Iterator[Move]:
    """Pair the pins that went with those that came: by file and name, and then by repository.

    So a renamed pin or file hides no rewind. If as many came as went, they are paired in order.
    """
    gone, came = list((before - after).elements()), list((after - before).elements())
    for mark in (lambda pin: pin.key, lambda pin: repository_key(pin.url or "")):
        groups: dict[str, tuple[list[Submodule], list[Submodule]]] = defaultdict(lambda: ([], []))
        for side, pins in enumerate((gone, came)):
            for pin in pins:
                groups[mark(pin)][side].append(pin)
        gone, came = [], []
        for old, new in groups.values():
            if len(old) == len(new):
                in_order = dict.fromkeys(zip(old, new, strict=True))
                yield from (Move(a, b, Entries()) for a, b in in_order)
            elif old and new:
                # However many there are, each pin is in some pair.
                old, new = list(dict.fromkeys(old)), list(dict.fromkeys(new))
                pairs = [
                    *islice(product(old, new), _MOST_PAIRS),
                    *product(old, new[:1]),
                    *product(old[:1], new),
                ]
                yield from (Move(a, b, Entries()) for a, b in dict.fromkeys(pairs))
            else:
                gone += old
                came += new
    yield from (Move(pin, None, Entries()) for pin in dict.fromkeys(gone) if pin not in after)
    yield from (Move(None, pin, Entries()) for pin in dict.fromkeys(came) if pin not in before)
