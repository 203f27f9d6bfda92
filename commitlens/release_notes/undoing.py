"""Whether other commits take back each hunk of a commit."""

from collections import Counter
from collections.abc import Iterable, Sequence

from commitlens.diff.loose import squash
from commitlens.diff.paths import CUT
from commitlens.model import Commit, FileChange

#: A marker, and the line without its white space.
_Change = tuple[str, str]
_OPPOSITE = {"+": "-", "-": "+"}


def is_undone(commit: Commit, others: Sequence[Commit]) -> bool:
    """Whether `others` take back some line of each hunk in the source files of `commit`.

    One line is enough, as a conflict may have changed the rest. What a mail has cut is believed.
    """
    if any(not other.files or "files" in other.cut for other in others):
        return True
    theirs: dict[str, list[FileChange]] = {}
    for file in (file for other in others for file in other.files or ()):
        for path in _paths(file):
            theirs.setdefault(path, []).append(file)
    return all(
        _is_taken_back(file, [other for path in _paths(file) for other in theirs.get(path, ())])
        for file in commit.files or ()
        if file.role == "source" and not file.path.startswith(CUT)
    )


def _paths(file: FileChange) -> set[str]:
    return {file.path, file.old_path or file.path}


def _is_taken_back(file: FileChange, others: list[FileChange]) -> bool:
    if not others or any(f.diff in ("absent", "truncated") for f in (file, *others)):
        return bool(others)
    undone = {(_OPPOSITE[mark], line) for other in others for mark, line in _changes(other.patch)}
    net = _net(_changes(file.patch))
    hunks = (net.intersection(_changes(hunk)) for hunk in file.patch.split("\n@@"))
    return all(hunk & undone for hunk in hunks if hunk)


def _changes(patch: str) -> list[_Change]:
    changed = ((s[0], squash(s[1:])) for s in patch.split("\n") if s.startswith(("+", "-")))
    return [(marker, line) for marker, line in changed if any(map(str.isalnum, line))]


def _net(changes: Iterable[_Change]) -> set[_Change]:
    """Return the changes of lines that did not just move, which two diffs may show differently."""
    counts = Counter(changes)
    return {(m, line) for (m, line), n in counts.items() if n > counts[_OPPOSITE[m], line]}
