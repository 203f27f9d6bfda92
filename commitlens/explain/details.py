"""Add to a commit what its diff means: API, dependencies, definitions, hunks, identifiers."""

from collections.abc import Sequence
from dataclasses import dataclass

from commitlens.classify.files import lexer_name
from commitlens.history.filters import Filter
from commitlens.model import Commit, FileChange
from commitlens.project.changes import Changes
from commitlens.project.project import Project


@dataclass(frozen=True, slots=True)
class View:
    """How much of a diff is wanted."""

    #: Paths from the repository's root, or globs; none for all.
    paths: Sequence[str] = ()
    ignore_whitespace: bool = False
    hunks: bool = True


def add_meaning(project: Project, commit: Commit, view: View) -> list[str]:
    """Set the API changes, dependencies, definitions and hunks that `view` asks for.

    `commit` is described and has its patches.
    Returns the warnings about what could not be judged of the public API.
    """
    if commit.files is None:
        return ["could not judge the public API: the changed files are not known"]
    at = commit.id if commit.loaded and commit.id else project.head
    if commit.files and at:
        project.place(commit.files, at)
    warnings: list[str] = []
    known = {} if commit.loaded else _rebuilt(project, commit.files)
    changes = Changes(project, commit.files, at, warn=warnings.append, known=known)
    chosen = Filter(paths=view.paths)

    def is_chosen(path: str) -> bool:
        return chosen.takes_file(FileChange(path))

    files = list(filter(chosen.takes_file, commit.files)) if view.paths else commit.files
    with changes.adding_definitions(files):
        if changes.api_changes is not None:
            commit.api_changes = [c for c in changes.api_changes if is_chosen(c.path)]
        unjudged = list(warnings)
        commit.dependencies = [d for d in changes.dependencies if is_chosen(d.path)]
        if view.hunks or view.ignore_whitespace:
            _add_hunks(files, view, from_git=bool(commit.loaded))
    unread = warnings[len(unjudged) :]
    commit.warnings += unread
    commit.unjudged = [*unread, *unjudged] or None
    if view.paths:
        commit.files = files
        commit.areas = list(dict.fromkeys(file.area for file in files if file.area))
        commit.submodules = [pin for pin in commit.submodules if is_chosen(pin.path)]
        if not files:
            commit.warnings.append(f"no changed file matches {', '.join(view.paths)}")
    return unjudged


def _rebuilt(project: Project, files: list[FileChange]) -> dict[str, bytes]:
    """Return the new content of the files whose old content the clone has, by blob id."""
    from commitlens.audit.recover import recover

    found = (recover(file, project.clone("reading files").read) for file in files if project.repo)
    return {r.file.new_blob: r.content for r in found if r.file.new_blob and r.content is not None}


def _add_hunks(files: list[FileChange], view: View, *, from_git: bool) -> None:
    from commitlens.diff.hunks import read_hunks

    for file in files:
        hunks = read_hunks(file, from_git=from_git)
        if view.ignore_whitespace and hunks and not file.is_combined:
            from commitlens.diff.hunks import without_whitespace

            hunks = without_whitespace(hunks)
            if file.diff != "truncated":
                markers = [line.marker for hunk in hunks for line in hunk.lines]
                file.added, file.deleted = markers.count("+"), markers.count("-")
        file.hunks = hunks if view.hunks and not file.only_counted else None


def add_symbols(commit: Commit) -> None:
    """Set `symbols` to the identifiers that a commit's patches add and remove."""
    from commitlens.diff.hunks import read_hunks
    from commitlens.diff.identifiers import MAX_LINES, find_symbols

    code, room = [], MAX_LINES
    for file in commit.files or ():
        alias = lexer_name(file.language) if file.language else None
        if alias and file.role not in ("docs", "generated", "dependency", "other"):
            if room > 0 and (file.hunks is not None or file.patch.count("\n") < 2 * MAX_LINES):
                hunks = file.hunks or read_hunks(file, from_git=bool(commit.loaded))
                code += [(hunk, alias) for hunk in hunks]
            room -= file.patch.count("\n")
    if commit.files is not None and (
        not commit.files or any(f.diff != "absent" for f in commit.files)
    ):
        commit.symbols = find_symbols(code, commit.message or "")
    if room < 0:
        commit.warnings.append(f"identifiers come from only {MAX_LINES:,} lines of the diff")
