"""Whether a commit's change is in effect: whether the files of another commit have its edits."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from commitlens.classify.files import Classifier
from commitlens.config import Config
from commitlens.diff.rawhunk import split_hunks
from commitlens.errors import GitError
from commitlens.git.clone import Clone
from commitlens.model import Commit, FileChange

#: Lines with fewer letters and digits than this could be anywhere in a file.
_DISTINCT = 12
#: How many edits of one file are located in their blocks. The cost is quadratic.
_LOCATED = 20
_ACCOMPANYING = ("test", "docs", "example", "ci", "generated")


class Edit(NamedTuple):
    """A run of changed lines and its context, without blank lines and with spaces collapsed."""

    before: list[str]
    removed: list[str]
    added: list[str]
    after: list[str]
    #: Where it starts in the old file and in the new, counted from 0.
    rows: tuple[int, int]


def edits_of(file: FileChange) -> Iterator[Edit]:
    """Yield the edits of a file whose patch is as git wrote it."""
    for hunk in split_hunks(file.patch):
        marked = (line for line in hunk.lines if line[:1] != "\\")
        runs = [list(run) for _, run in groupby(marked, lambda line: line[:1] in ("+", "-"))]
        old, new = hunk.old_before, hunk.new_before
        for number, run in enumerate(runs):
            before, after = (
                runs[number - 1] if number else [],
                [*runs[number + 1 : number + 2], []][0],
            )
            removed, added = _normalised(run, "-"), _normalised(run, "+")
            if removed != added:
                yield Edit(
                    _normalised(before, " "), removed, added, _normalised(after, " "), (old, new)
                )
            old += sum(line[:1] != "+" for line in run)
            new += sum(line[:1] != "-" for line in run)


def _normalised(lines: list[str], marker: str) -> list[str]:
    return [" ".join(words) for line in lines if line[:1] == marker and (words := line[1:].split())]


def effect_at(repo: Clone, commit: Commit, at: str) -> tuple[list[Edit], list[Edit]]:
    """Return the edits of `commit` that the files of `at` have, and those that they still lack.

    `commit` needs its patches. An edit to code that `at` has in neither form is in neither list.
    Tests and documentation count only in a commit that changes nothing else.
    """
    made: list[Edit] = []
    unmade: list[Edit] = []
    files = commit.files or []
    for file in [f for f in files if _role(f) not in _ACCOMPANYING] or files:
        edits = list(edits_of(file)) or [Edit([], [], [], [], (0, 0))]
        with suppress(GitError):  # a partial clone lacks the tree
            entry = repo.entry_at(at, file.path) or repo.entry_at(at, file.old_path or file.path)
            blob = entry.id if entry else None
            if blob in (file.new_blob, file.old_blob):
                (made if blob == file.new_blob else unmade).extend(edits)
            elif blob and file.status == "deleted":
                unmade += edits
            elif blob and file.status == "added":
                made += edits
            elif blob and (content := repo.read(blob)):
                lines = (" ".join(s.split()) for s in content.decode(errors="replace").split("\n"))
                text = _joined(list(filter(None, lines)))
                for edit in edits:
                    if (is_made := _is_made(edit, text)) is not None:
                        (made if is_made else unmade).append(edit)
    return made, unmade


@cache
def _classifier() -> Classifier:
    return Classifier(Config())


def _role(file: FileChange) -> str:
    return file.role or _classifier().describe(file.path, file.is_gitlink)[1]


def _joined(lines: list[str]) -> str:
    return "\n".join(["", *lines, ""])


def _is_made(edit: Edit, text: str) -> bool | None:
    """Whether `text` has the edit's new lines and not its old ones; None if that is not clear."""
    for size in (3, 1):
        before, after = edit.before[-size:], edit.after[:size]
        old, new = (_joined(before + lines + after) in text for lines in (edit.removed, edit.added))
        if old != new:
            return new

    def has(lines: list[str]) -> bool | None:
        is_distinct = len(re.findall(r"\w", "".join(lines))) >= _DISTINCT
        return _joined(lines) in text if is_distinct else None

    # The context differs, so the changed lines must tell by themselves.
    has_old, has_new = has(edit.removed), has(edit.added)
    if bool(has_old) != bool(has_new):
        return bool(has_new)
    has_place = has(edit.before[-2:]) or has(edit.after[:2])
    return False if has_new is False and not edit.removed and has_place else None


def lacks_part(repo: Clone, original: Commit, copy: Commit, at: str) -> bool:
    """Whether `at` lacks an edit of `original`, and `copy` has no similar edit in its place."""
    made, unmade = effect_at(repo, original, at)
    added = (line for file in copy.files or () for edit in edits_of(file) for line in edit.added)
    spare = _words(list(Counter(added) - Counter(line for edit in made for line in edit.added)))
    wanted = (_words(edit.added) - _words(edit.removed) for edit in unmade)
    return any(2 * len(words & spare) < len(words) or not words for words in wanted)


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def in_same_places(repo: Clone, one: FileChange, other: FileChange) -> bool:
    """Whether two changes with the same lines make them in the same blocks of the file.

    A block is told by indentation. It is the same if the lines that open it and the blocks around
    it are; or, where those were edited, if their names are, and a line beside the edit too.
    """
    ours, theirs = (list(islice(_places(repo, file), _LOCATED)) for file in (one, other))
    for (edit, blocks), (twin, others) in zip(ours, theirs, strict=False):
        if (edit.removed, edit.added) != (twin.removed, twin.added):
            break  # git has cut the two diffs differently
        beside = edit.before[-1:] == twin.before[-1:] or edit.after[:1] == twin.after[:1]
        if blocks != others and not (beside and [*map(_name, blocks)] == [*map(_name, others)]):
            return False
    return True


def _places(repo: Clone, file: FileChange) -> Iterator[tuple[Edit, list[str]]]:
    """Yield each edit with the lines that open the blocks around it, the innermost first."""
    sides = cache(lambda blob: (repo.read(blob) or b"").decode(errors="replace").split("\n"))
    for edit in edits_of(file) if file.old_blob and file.new_blob else ():
        is_new = bool(edit.added)
        lines, row = sides(file.new_blob if is_new else file.old_blob), edit.rows[is_new]
        depth, blocks = _indent(next((s for s in islice(lines, row, None) if s.strip()), "")), []
        for line in reversed(lines[:row]):
            if not depth:
                break
            if re.match(r"\s*+[\w\"'<]", line) and _indent(line) < depth:
                depth = _indent(line)
                blocks.append(" ".join(line.split()))
        yield edit, blocks


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _name(opening: str) -> list[str]:
    """Return the word before a line's first parenthesis, or else its first two words."""
    words = re.findall(r"\w+", opening.partition("(")[0])
    return words[-1:] if "(" in opening else words[:2]
