"""Parse a diff, with the diffstat before it if there is one, into file changes."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from commitlens.diff.header import read_header, set_plain_status
from commitlens.diff.loose import is_cut, is_obscured
from commitlens.diff.paths import same_path
from commitlens.diff.rawhunk import HUNK_HEADER, split_hunks
from commitlens.diff.repair import repair
from commitlens.diff.stat import Diffstat, StatRow, find_diffstats
from commitlens.diff.submodules import SUMMARY, expand_summaries, read_pins
from commitlens.model import DiffState, FileChange
from commitlens.regex import lazy_regex

GIT_SECTION = lazy_regex(rf"\n(?:diff --(?:git|cc|combined)[ \n]|{SUMMARY})")
_PLAIN_SECTION = lazy_regex(
    r"\n(?:--- [^\n]++\n\+\+\+ [^\n]++\n@@ -\d|Binary files [^\n]++(?<= differ))"
)
_ONLY_IN = lazy_regex(r"\nOnly in ([^\n]{1,4096}?): ([^\n]++)")
# What `diff -r` and its like may write after a file's last hunk.
_NEXT_ENTRY = ("--", "Index: ", "diff ", "=== ", "Only in ", "Common subdirectories: ", "File ")
_BINARY_PATCH = lazy_regex(r"\nGIT binary patch\n(?:(?:literal|delta) \d+\n(?:\S++\n)*+\n?){1,2}")
_COMBINED_BODY = lazy_regex(r"(?:(?!-- ?\n|-{70}\n)[-+ @\\][^\n]*+\n|\n(?=[-+ @]))*+")
_UNINDENTED = lazy_regex(r"\n[^-+ @\\\n]")
_LISTED = 3
_LOOK_AHEAD = 20  # rows of a diffstat that may have no diff, as in a merge

_BODY = lazy_regex(r"((?:\n[-+ ][^\n]*+)*+)(?:\n\\[^\n]*+)?")
# After the last hunk, these are a signature or a rule, not more of the diff.
_NOT_DIFF = lazy_regex(r"-- ?(?:\n|$)|-{8}|[^-+ ]| *(?:\n|$)")


@dataclass(slots=True)
class Diff:
    #: None where there is neither a diff nor a diffstat.
    files: list[FileChange] | None
    state: DiffState
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Section:
    file: FileChange
    needs_hunks: bool
    #: The text from the first hunk on, and that of later sections that proved to be its content.
    parts: list[str]
    row: StatRow | None = None

    @property
    def has_context(self) -> bool:
        whole = self.file.status in ("added", "deleted") or self.file.is_gitlink
        return bool(self.parts[0]) and not whole


def first_section(text: str) -> re.Match[str] | None:
    """Find the line end before a diff's first file: in git's form, else in that of `diff -u`."""
    return GIT_SECTION.search(text) or _PLAIN_SECTION.search(text)


def section_starts(text: str, start: int = 0) -> list[int]:
    """Return the line end before each file of a diff, in the form that `first_section` finds."""
    starts = [match.start() for match in GIT_SECTION.finditer(text, start)]
    return starts or [match.start() for match in _PLAIN_SECTION.finditer(text, start)]


def parse_diff(
    text: str,
    stat: Diffstat | None = None,
    *,
    stripped: bool = False,
    truncated: bool = False,
) -> Diff:
    """Read every file of the diff in `text`.

    `stripped` and `truncated` pass on what the text around the diff has shown; damage is also
    recognised without them.
    """
    text = f"\n{text}" if text.endswith("\n") else f"\n{text}\n"
    sections = _sections(expand_summaries(text), stat)
    diff = Diff([], "absent")
    files: list[FileChange] = []
    for section in sections:
        _read_body(section, diff, stripped, cut=truncated and section is sections[-1])
        _note_alterations(section.file, stripped)
        _add(files, section.file)
    states = {file.diff for file in files}
    if stat:
        listed = {id(section.row) for section in sections}
        files += [row.as_file() for row in stat.rows if id(row) not in listed]
        truncated |= (
            bool(states) and not sections[0].file.is_combined and files[-1].diff == "absent"
        )
        _check_totals(files, stat, diff)

    if truncated or "truncated" in states:
        diff.state = "truncated"
    elif states:
        diff.state = "stripped" if stripped or "stripped" in states else "intact"
    diff.files = files if files or stat else None
    _warn(diff, "line counts cannot be settled", [f for f in files if _uncounted(f)])
    _warn(diff, "lines are cut or missing", [f for f in files if f.diff == "truncated"])
    _warn(diff, "which lines changed is a best reading", [f for f in files if not f.located])
    if first := GIT_SECTION.search(text):
        _warn(diff, "a diff that is not git's is left out", _plain_files(text[: first.start() + 1]))
    if not any(file.new_blob for file in files) and "\nOnly in " in text:
        unseen = [FileChange(f"{folder}/{name}") for folder, name in _ONLY_IN.findall(text)]
        _warn(diff, "without `diff -N`, what was added or deleted is left out", unseen)
    return diff


def files_from_diffstat(text: str) -> list[FileChange] | None:
    """Return the files of the first diffstat in `text` and any diff below it; None without one."""
    stat = next(find_diffstats(text), None)
    return parse_diff(text[stat.end :], stat).files if stat else None


def parse_git_output(text: str) -> list[FileChange]:
    """Return the files of a diff that git has just written, and that so needs no checking."""
    files: list[FileChange] = []
    for part in f"\n{text}".removesuffix("\n").split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        if not (file := read_header(f"diff --git {header}")[0]):
            continue
        if hunks:
            file.patch = f"@@{hunks}\n"
            file.added, file.deleted = hunks.count("\n+"), hunks.count("\n-")
        elif not file.binary:
            _read_unedited(file, None)
        if file.is_gitlink:
            read_pins(file, file.patch)
        _add(files, file)
    return files


def _add(files: list[FileChange], file: FileChange) -> None:
    if files and _is_typechange(files[-1], file):
        _merge_typechange(files[-1], file)
    else:
        files.append(file)


def _sections(text: str, stat: Diffstat | None) -> list[_Section]:
    starts = section_starts(text)
    sections: list[_Section] = []
    rows = stat.rows if stat else []
    by_path = {name: index for index, row in enumerate(rows) for name in (row.name, row.path)}
    upcoming = 0
    for start, end in zip(starts, [*starts[1:], len(text) - 1], strict=False):
        hunks = text.find("\n@@", start, end)
        file, needs_hunks = read_header(text[start + 1 : end if hunks < 0 else hunks])
        if file and text.startswith("\n--- ", start):
            set_plain_status(file, text[start + 1 : text.find("\n", hunks + 1)])
        row = None
        if file and sections and _is_typechange(sections[-1].file, file):
            row = sections[-1].row
        elif file and rows:
            index = by_path.get(file.path)
            if index is None:  # a shortened or respaced path
                near = range(upcoming, min(upcoming + _LOOK_AHEAD, len(rows)))
                index = next((n for n in near if same_path(rows[n].path, file.path)), None)
            if index is not None:
                row, upcoming = rows[index], index + 1
        # Unindented, the context of a changed .patch file looks like a header; the diffstat tells.
        in_hunk = bool(sections) and sections[-1].has_context
        if file and (
            row or not (in_hunk and stat and stat.indent == 0 and len(starts) > len(rows))
        ):
            if file.binary and (literal := _BINARY_PATCH.search(text, start, end + 1)):
                file.patch = literal[0].strip("\n") + "\n\n"
            body = text[hunks + 1 : end + 1] if hunks >= 0 else ""
            sections.append(_Section(file, needs_hunks, [body], row))
        elif sections and sections[-1].parts[0]:
            sections[-1].parts.append(text[start + 1 : end + 1])
    return sections


def _plain_files(text: str) -> list[FileChange]:
    return [section.file for section in _sections(text, None)]


def _read_body(section: _Section, diff: Diff, stripped: bool, cut: bool) -> None:
    file, row, body = section.file, section.row, "".join(section.parts)
    if file.binary:
        return
    if body.startswith("@@@"):
        kept = _COMBINED_BODY.match(body)
        file.patch = body if stripped or not kept else kept[0]
        file.added, file.deleted = (row and row.counts()) or (None, None)
    elif not body and not section.needs_hunks and not (row and row.total):
        _read_unedited(file, row)
    elif not (
        _count(file, body, row, diff, stripped, cut) or _repair(file, body, row, stripped, cut)
    ):
        file.diff, file.received = "truncated", body
        if row and (stripped or body.count("\n+") + body.count("\n-") <= (row.total or 0)):
            file.added, file.deleted = row.counts() or (None, None)

    if file.is_gitlink or (not file.new_mode and "Subproject commit" in body[:200]):
        read_pins(file, body)


def _read_unedited(file: FileChange, row: StatRow | None) -> None:
    """Count a file that is empty, or has only a new name or mode. A diffstat tells if binary."""
    file.binary = row.total is None if row else None if file.old_path else False
    file.added = file.deleted = None if file.binary else 0


def _note_alterations(file: FileChange, stripped: bool) -> None:
    """Mark `file` for damage that leaves its hunks well-formed."""
    if file.diff == "intact" and (stripped or is_obscured(file.patch)):
        file.diff = "stripped"
    if is_cut(file.patch):
        file.diff = "truncated"


def _count(
    file: FileChange, body: str, row: StatRow | None, diff: Diff, stripped: bool, cut: bool
) -> bool:
    if not (counted := count_hunks(body)):
        return False
    whole_file = file.status in ("added", "deleted")  # half of a type change, perhaps
    if cut and not whole_file and not (row and row.total == counted.added + counted.deleted):
        return False
    if row and row.total not in (None, counted.added + counted.deleted) and not whole_file:
        if stripped or (row.total or 0) > counted.added + counted.deleted:
            return False
        diff.warnings.append(f"{file.path}: the diff has more changes than the diffstat")
    rest = body[counted.end :]
    if rest[:1].strip() and not rest.startswith(_NEXT_ENTRY):
        return False  # the tail of a wrapped last line
    file.added, file.deleted, file.patch = counted.added, counted.deleted, body[: counted.end]
    if counted.has_empty_lines:
        file.patch = file.patch.replace("\n\n", "\n \n").replace("\n\n", "\n \n")
        file.diff = "stripped"
    return True


def _repair(file: FileChange, body: str, row: StatRow | None, stripped: bool, cut: bool) -> bool:
    total = row.total if row else None
    if file.status in ("added", "deleted"):
        total = None  # the header says it all, and the row may cover both halves of a type change
    elif cut and total is None:
        return False
    hunks = split_hunks(body.rstrip("\n"))
    unindented = stripped or ("\n " not in body and _UNINDENTED.search(body) is not None)
    if not (fixed := repair(hunks, total, unindented)):
        return False
    file.diff, file.patch, file.received = "stripped", fixed.patch, body
    file.located = fixed.located
    if fixed.settled:
        file.added, file.deleted = fixed.added, fixed.deleted
    return True


def _is_typechange(first: FileChange, second: FileChange) -> bool:
    return (first.status, second.status) == ("deleted", "added") and first.path == second.path


def _merge_typechange(file: FileChange, second: FileChange) -> None:
    """Fold `second` into `file`.

    Git writes a file that became a link, or the reverse, as a deletion and an addition.
    """
    file.status, file.new_mode, file.new_blob = "typechanged", second.new_mode, second.new_blob
    file.binary = file.binary or second.binary
    file.added, file.deleted = (None, None) if file.binary else (second.added, file.deleted)
    file.patch += second.patch
    if second.diff != "intact":
        file.diff = second.diff


def _check_totals(files: list[FileChange], stat: Diffstat, diff: Diff) -> None:
    stat.settle(files)
    if any(map(_uncounted, files)):
        return
    totals = sum(f.added or 0 for f in files), sum(f.deleted or 0 for f in files)
    if totals != (stat.added, stat.deleted) and all(f.status != "typechanged" for f in files):
        diff.warnings.append(
            f"the diffstat says +{stat.added} -{stat.deleted}, the diff +{totals[0]} -{totals[1]}"
        )
        for file in files:
            if file.received is not None:
                file.added = file.deleted = None


def _uncounted(file: FileChange) -> bool:
    return file.added is None and not file.binary


def _warn(diff: Diff, problem: str, files: list[FileChange]) -> None:
    if files:
        more = f" and {len(files) - _LISTED} more" if len(files) > _LISTED else ""
        diff.warnings.append(f"{problem} in {', '.join(f.path for f in files[:_LISTED])}{more}")


class Counted(NamedTuple):
    added: int
    deleted: int
    #: Where the last hunk ends.
    end: int
    #: Whether an empty line stood for blank context.
    has_empty_lines: bool


def count_hunks(text: str) -> Counted | None:
    """Count the lines added and deleted; None unless every hunk matches its header."""
    added = deleted = position = 0
    has_empty_lines = False
    while header := HUNK_HEADER.match(text, position):
        old, new = int(header[2] or 1), int(header[4] or 1)
        start = text.find("\n", position)
        if start < 0:
            return None
        body = _BODY.match(text, start)
        lines_end, end = (body.end(1), body.end()) if body else (start, start)
        plus, minus = text.count("\n+", start, end), text.count("\n-", start, end)
        context = text.count("\n", start, lines_end) - plus - minus
        if (context + minus, context + plus) != (old, new):
            if not (walked := _walk(text, start, old, new)):
                return None
            plus, minus, end = walked
            has_empty_lines |= "\n\n" in text[start : end + 1]
        added, deleted, position = added + plus, deleted + minus, end + 1
    if not position or not _NOT_DIFF.match(text, position) or "\n@@ -" in text[position - 1 :]:
        return None
    return Counted(added, deleted, position, has_empty_lines)


def _walk(text: str, end: int, old: int, new: int) -> tuple[int, int, int] | None:
    """Take lines until the counts are met. Like git, read an empty line as blank context."""
    plus = minus = 0
    while old > 0 or new > 0 or text.startswith("\n\\", end):
        if end + 1 >= len(text) or (marker := text[end + 1]) not in "+- \n\\":
            return None
        plus, minus = plus + (marker == "+"), minus + (marker == "-")
        old, new = old - (marker in "- \n"), new - (marker in "+ \n")
        end = text.find("\n", end + 1)
        if end < 0:
            end = len(text)
    return (plus, minus, end) if old == new == 0 else None
