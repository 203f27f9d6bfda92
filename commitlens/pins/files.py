"""The moves of pins that are no gitlinks: those in files, and git subtrees."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

import webencodings

from commitlens.config import PinPattern
from commitlens.git.clone import Clone
from commitlens.git.gitmodules import Submodule
from commitlens.git.trees import Pair
from commitlens.model import SUBTREE, FileChange
from commitlens.pins.moves import Entries, Move, Step
from commitlens.semantics.git_pins import GitPin, may_hold_pins, read_pins
from commitlens.urls import repo_name, repository_key

_MAX_BYTES = 16 << 20
#: Where one name has several revisions on both sides, so many pairs of them are compared.
_MOST_PAIRS = 25


class FilePins:
    """Reads the pins in one repository's files and subtrees."""

    def __init__(self, repo: Clone, patterns: Sequence[PinPattern]) -> None:
        self._repo, self._patterns = repo, patterns
        self._read = lru_cache(maxsize=1024)(self._pins_in)
        #: At each commit, the last split commit of each subtree's folder.
        self._subtrees: dict[str, dict[str, str]] = {}

    def may_hold(self, path: str) -> bool:
        return may_hold_pins(path) or any(own.files.matches(path) for own in self._patterns)

    def step(self, files: Sequence[FileChange]) -> Step:
        """Return the moves that `files` make, and which of them could not be read."""
        step, before, after = Step(), Counter[Submodule](), Counter[Submodule]()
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
        step.moves = sorted(_moves(before, after), key=lambda move: move.last.key)
        return step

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
        found = []
        for id, base in pairs:
            old, new = self._subtrees.get(base or "", {}), self._subtrees.get(id, {})
            sides = [
                [
                    Submodule(path, path, commit=own[path], kind=SUBTREE) if path in own else None
                    for own in (old, new)
                ]
                for path in sorted(new)
                if old.get(path) != new[path]
            ]
            found.append([Move(before, after, Entries()) for before, after in sides])
        return found

    def _read_subtrees(self, ids: list[str]) -> None:
        history, tips = self._repo.history, list(self._repo.find_objects(ids, "commit"))
        self._subtrees |= {id: {} for id in ids}
        marked = history.log(tips, "--grep=^git-subtree-split:")
        if not marked.parents:
            return
        graph = history.graph(tips)
        set_by: dict[str, dict[str, tuple[int, str]]] = {}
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
            set_by[id] = state
        for id in tips:
            self._subtrees[id] = {path: split for path, (_, split) in set_by[id].items()}


def _moves(before: Counter[Submodule], after: Counter[Submodule]) -> Iterator[Move]:
    """Pair the pins that went with those that came: by file and name, and then by repository.

    So a renamed pin or file hides no rewind.
    """
    gone, came = list(before - after), list(after - before)
    for mark in (lambda pin: pin.key, lambda pin: repository_key(pin.url or "")):
        groups: dict[str, tuple[list[Submodule], list[Submodule]]] = defaultdict(lambda: ([], []))
        for side, pins in enumerate((gone, came)):
            for pin in pins:
                groups[mark(pin)][side].append(pin)
        gone, came = [], []
        for old, new in groups.values():
            if old and new:
                # However many there are, each pin is in some pair.
                pairs = [
                    *islice(product(old, new), _MOST_PAIRS),
                    *product(old, new[:1]),
                    *product(old[:1], new),
                ]
                yield from (Move(a, b, Entries()) for a, b in dict.fromkeys(pairs))
            else:
                gone += old
                came += new
    yield from (Move(pin, None, Entries()) for pin in gone if pin not in after)
    yield from (Move(None, pin, Entries()) for pin in came if pin not in before)
