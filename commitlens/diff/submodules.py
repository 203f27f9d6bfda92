"""Gitlinks as git writes them: in a hunk, or as the summary of `diff.submodule=log` or `=diff`.

Submodule lib 1a2b3c4..5d6e7f8 (rewind):
  < The subject of a commit
Submodule lib contains modified content
"""

import re

from commitlens.diff.header import write_header
from commitlens.diff.paths import quote
from commitlens.model import GITLINK, FileChange
from commitlens.regex import lazy_regex

_ID = r"[0-9a-f]{4,64}+"
#: Without its line ends. The groups are the path and, unless only the work tree differs, both ids.
SUMMARY = (
    rf"Submodule ([^\n]{{1,4096}}?) (?:({_ID})\.\.\.?({_ID})(?::| \([a-z ]{{1,40}}\):?)"
    r"|contains (?:modified|untracked) content) *+(?=\n|\Z)"
)
_SUMMARY = lazy_regex(rf"\n{SUMMARY}")
_NEXT_FILE = lazy_regex(r"\n(?:diff --(?:git|cc|combined) ([^\n]*+)|Submodule ([^\n]*+))")
_PIN_LINE = lazy_regex(r"^([-+ ]*?)Subproject commit\s+([0-9a-f]{40,64})", re.MULTILINE)


def expand_summaries(text: str) -> str:
    """Replace each submodule summary by a gitlink's diff, and drop the submodule's inner files.

    The ids stay abbreviated. A submodule whose work tree alone differs has no ids.
    """
    pieces, position = [], 0
    while summary := _SUMMARY.search(text, position):
        pieces.append(text[position : summary.start()])
        # "contains modified content" comes before the line with the ids.
        while not summary[2] and (more := _SUMMARY.match(text, summary.end())):
            if more[1] != summary[1]:
                break
            summary = more
        pieces.append("\n" + _as_diff(*summary.groups()))
        position = _end_of_inner_files(text, summary.end(), summary[1])
    return "".join(pieces) + text[position:]


def _as_diff(path: str, old: str | None, new: str | None) -> str:
    file = FileChange(path, status="modified", old_mode=GITLINK, new_mode=GITLINK)
    if not (old and new):
        return f"{write_header(file)}index 0000000..0000000 {GITLINK}\n@@ -0,0 +0,0 @@"
    file.old_blob, file.new_blob = old, new = [id if id.strip("0") else None for id in (old, new)]
    file.status = "added" if not old else "deleted" if not new else "modified"
    lines = [f"{sign}Subproject commit {id}" for sign, id in (("-", old), ("+", new)) if id]
    header = f"@@ -{1 if old else '0,0'} +{1 if new else '0,0'} @@"
    return write_header(file) + "\n".join([header, *lines])


def _end_of_inner_files(text: str, start: int, path: str) -> int:
    """Return the offset of the superproject's next file, after any files under `path`."""
    folder = "|".join(re.escape(name.strip('"')) for name in (f"{path}/", quote(f"{path}/")))
    for header in _NEXT_FILE.finditer(text, start):
        if header[2] is not None:
            if _SUMMARY.match(text, header.start()) and not header[2].startswith(f"{path}/"):
                return header.start()
        elif not re.match(rf'"?(?:[a-z]/(?:{folder})|({folder}).* "?\1)', header[1][:10_000]):
            return header.start()
    return len(text) - 1


def read_pins(file: FileChange, body: str) -> None:
    """Take a gitlink's ids from its hunk, since the `index` line abbreviates them."""
    width = file.marker_width
    for markers, commit in _PIN_LINE.findall(body):
        if not (markers := markers[:width]).strip():
            continue
        is_new = "-" not in markers
        is_old = markers[0] == "-" or (is_new and markers[0] == " ")
        if not commit.startswith((file.new_blob if is_new else is_old and file.old_blob) or ""):
            file.located = False
        if is_old and file.status != "added":
            file.old_blob, file.old_mode = commit, GITLINK
        if is_new and file.status != "deleted":
            file.new_blob, file.new_mode = commit, GITLINK


def parent_blobs(file: FileChange) -> list[str | None]:
    """Return each parent's pin of a gitlink, in the parents' order; None where a parent has none.

    Only a combined diff names more than the first parent's.
    """
    if not file.is_combined:
        return [file.old_blob]
    pins: list[str | None] = [None] * file.marker_width
    for markers, commit in _PIN_LINE.findall(file.patch):
        # A parent has a removed line where its column says "-", and a kept one where it is blank.
        own = "-" if "-" in markers else " "
        for parent, marker in enumerate(markers[: len(pins)]):
            if marker == own:
                pins[parent] = commit
    return pins
