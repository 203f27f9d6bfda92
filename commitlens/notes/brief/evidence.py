"""Find the commits that a project's users would not notice, from what their diffs touch."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from commitlens.classify.kinds import SCRIPT_FOLDERS
from commitlens.diff.rawhunk import split_hunks
from commitlens.history.units import Unit
from commitlens.messages.prefix import conventional
from commitlens.messages.references import blamed_requests, fixed_ids
from commitlens.messages.titles import title_of
from commitlens.model import Commit, FileChange, same_id
from commitlens.notes.brief.sections import section_by_words
from commitlens.notes.entries import Entry
from commitlens.project.changes import Changes
from commitlens.regex import lazy_regex
from commitlens.semantics.cosmetic import changes_only_tests, changes_reference, is_cosmetic
from commitlens.semantics.dependencies.changes import routine_change

#: A code for `Omitted`, and the reason in words.
Reason = tuple[str, str]

# What a file's change amounts to, in words. A commit is left out as the first that it has.
_UNNOTICED = {
    "dependency": "dependencies",
    "cosmetic": "comments or formatting",
    "docs": "documentation",
    "test": "tests",
    "ci": "CI",
    "tooling": "the project's own tooling",
}
_BY_ROLE = {"test": "test", "ci": "ci", "docs": "docs", "example": "docs"}
# Settings are a tool's at the top, in a hidden place or by such a name. Others ship.
_TOOL_SETTINGS = lazy_regex(r"^[^/]*$|(?:^|/)\.|\.config\.|(?:[jt]sconfig|renovate|OWNERS)[^/]*$")
_TEST_SUPPORT = lazy_regex(
    r"(?:^|[/_-])(?:test_?(?:util|help|support)\w*|mocks?|fuzz(?:ing|ers?)?)[/.]", re.IGNORECASE
)
_MANIFESTS = ("go.mod", "Cargo.toml", "package.json", "pyproject.toml", "setup.py")
_RUNNER = lazy_regex(r"(?:^|/)(?:[Mm]akefile|[Jj]ustfile|Taskfile|noxfile)[\w.]*$|^go\.work")
_SHORTEST = 12  # characters of a line that tell it from others


def unnoticed_by_paths(files: Sequence[FileChange]) -> str | None:
    """Return the key of `_UNNOTICED` for a change, if its paths alone show that it has one."""
    found = {_by_path(f) or ("dependency" if f.role == "dependency" else None) for f in files}
    return None if None in found else next((key for key in _UNNOTICED if key in found), None)


def _by_path(file: FileChange) -> str | None:
    if file.role in _BY_ROLE:
        return _BY_ROLE[file.role]
    if file.role == "config" and _TOOL_SETTINGS.search(file.path):
        return "tooling"
    if _TEST_SUPPORT.search(file.path):
        return "test"
    return "tooling" if file.path.startswith(SCRIPT_FOLDERS) else None


class Evidence:
    def __init__(
        self, changes: Changes, units: Sequence[Unit], takes: Callable[[FileChange], bool]
    ) -> None:
        """Prepare to judge `units`, which together make `changes`.

        `units` have their patches, if there is a clone. Only files that pass `takes` count.
        """
        self._changes, self._units, self._takes = changes, units, takes

    def against(self, unit: Unit, entry: Entry) -> Reason | None:
        """Return why users would not notice a change; None if they would, or if unsure."""
        files = list(filter(self._takes, unit.commit.files or ()))
        if not files:
            return ("empty", "it changes nothing") if unit.commit.files == [] else None
        categories, shipped = set(), []
        for file in files:
            if category := self._category(file):
                categories.add(category)
            else:
                shipped.append(file)
        if not shipped:
            found = [key for key in _UNNOTICED if key in categories]
            return found[0], f"it changes only {', '.join(_UNNOTICED[key] for key in found)}"
        if entry.kind == "dependency" and "dependency" in categories and self._changes.dependencies:
            return "dependency", "it moves dependencies, and adapts the code to them"
        if entry.kind in ("ci", "test", "docs") and all(file.role == "build" for file in shipped):
            return "tooling", "it changes only how the project is built for its developers"
        is_quiet = "docs" not in categories and self._changes.api_changes is not None
        if is_quiet and not unit.commit.lacking and is_tidying(unit.commit, entry, shipped):
            return "internal", "it only tidies the code, and changes no public API"
        if entry.kind != "feature" and self._fixes_unreleased(unit, shipped):
            return "unreleased", "it mends work that was never released"
        return None

    def _category(self, file: FileChange) -> str | None:
        """Return the key of `_UNNOTICED` for a file's change, if it has one."""
        blobs = self._changes.blobs
        if category := _by_path(file):
            return category
        if self._has_manifest and _RUNNER.search(file.path):
            return "tooling"
        if file.role == "source":
            if is_cosmetic(file, blobs):
                return None if changes_reference(file) else "cosmetic"
            return "test" if changes_only_tests(file, blobs) else None
        return "dependency" if file.is_gitlink else routine_change(file, blobs)

    @cached_property
    def _has_manifest(self) -> bool:
        """Whether a package manager builds the project, so that its users run no makefile."""
        blobs = self._changes.old_tree if self._changes.base else None
        return any(name in (blobs or ()) for name in _MANIFESTS)

    def _fixes_unreleased(self, unit: Unit, files: Sequence[FileChange]) -> bool:
        """Whether the commits, pull requests or lines that `unit` fixes are all new here."""
        if named := [id for commit in unit.work for id in fixed_ids(commit)]:
            return all(any(same_id(id, own) for own in self._ids) for id in named)
        if blamed := {n for commit in unit.work for n in blamed_requests(commit.message or "")}:
            return blamed <= {other.commit.pull_request for other in self._units}
        if not (self._changes.base and self._changes.files):
            return False
        places = [place for file in files for place in _anchor_lines(file)]
        return bool(places) and all(place and place <= self._new_lines for place in places)

    @cached_property
    def _ids(self) -> list[str]:
        return [commit.id or "" for unit in self._units for commit in (unit.commit, *unit.members)]

    @cached_property
    def _new_lines(self) -> set[str]:
        """The lines that features added, and that no changed file had at the base."""
        features = (unit.commit for unit in self._units if unit.commit.kind in ("feature", "other"))
        lines = {line for commit in features for line in _added(commit)}
        for file in self._changes.files or ():
            if lines and file.old_blob and file.role == "source":
                old = blobs(file.old_blob) if (blobs := self._changes.blobs) else None
                if old is None:
                    return set()
                lines.difference_update(map(_bare, old.decode(errors="replace").split("\n")))
        return lines


def _bare(line: str) -> str:
    return "".join(line.split())


def _added(commit: Commit) -> Iterator[str]:
    for file in commit.files or ():
        if file.role == "source":
            yield from (_bare(line[1:]) for line in file.patch.split("\n") if line[:1] == "+")


def _anchor_lines(file: FileChange) -> Iterator[set[str]]:
    """Yield for each hunk the lines that it replaces, or else those among which it inserts."""
    for hunk in [hunk.lines for hunk in split_hunks(file.patch)] or [[]]:
        lines = [line for line in hunk if len(_bare(line)) > _SHORTEST]
        removed, around = ({_bare(s[1:]) for s in lines if s[0] == mark} for mark in "- ")
        yield removed or around


_TIDIES = lazy_regex(
    r"\b(?:refact|simplif|clean(?:ed|s)? ?up|tid(?:y|ie)|dead code|unused)", re.IGNORECASE
)
_NOTICED = ("feature", "fix", "performance", "revert")
# What users may see of code without calling it: its options, keys, messages and defaults.
_LITERAL = lazy_regex(r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\]|\\.)*+'|(?<![\w.])\d[\d.]*+""")
_NO_CODE = lazy_regex(r"""\s*+(?:#|//|\*|/\*|import\b|(?:\w+ )?"[\w./-]+"$|["']{3})""")


def is_tidying(commit: Commit, entry: Entry, files: Sequence[FileChange]) -> bool:
    """Whether it is a refactoring: its title says so, or suggests it and no literal differs."""
    prefix = conventional(title_of(commit))
    # A new test shows that the code now does something else, whatever the title says.
    tests = [file for file in commit.files or () if file.role == "test"]
    if entry.kind in _NOTICED or any(file.added and not file.deleted for file in tests):
        return False
    if _TIDIES.search(entry.subject[:300]):
        return True
    # What is removed or deprecated may have had users.
    if entry.kind not in ("test", "ci") and section_by_words(entry.subject, entry.kind):
        return False
    if prefix and prefix.written.lower().startswith(("refac", "style")):
        return True
    is_same = _literals(files, "+") == _literals(files, "-")
    return entry.kind in ("refactor", "test", "ci") and is_same


def _literals(files: Sequence[FileChange], marker: str) -> set[str]:
    """Return the strings and numbers in the lines of code that `files` add, or remove."""
    lines = (line[1:1000] for f in files for line in f.patch.split("\n") if line[:1] == marker)
    return {found for line in lines if not _NO_CODE.match(line) for found in _LITERAL.findall(line)}
