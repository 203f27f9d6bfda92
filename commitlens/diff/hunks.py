"""A file's well-formed patch as hunks of numbered lines, with or without changes of white space."""

from collections.abc import Iterator
from itertools import groupby

from commitlens.diff.rawhunk import split_hunks
from commitlens.model import FileChange, Hunk, Line


def read_hunks(file: FileChange, *, from_git: bool = False) -> list[Hunk]:
    """Return a file's hunks. A line number that a repair could not settle is None.

    A patch `from_git` is known to be well formed. unidiff checks those from mail and files.
    """
    if file.binary:
        return []
    if file.is_combined:
        return _combined(file.patch, file.marker_width)
    if from_git and file.diff == "intact" and file.received is None:
        return _numbered(file.patch)
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        # Paths come from git's header lines: unidiff misreads quoted and spaced ones.
        parsed = PatchSet(f"--- a\n+++ b\n{file.patch}")[0] if file.patch else None
    except UnidiffParseError:
        parsed = None
    if not parsed:
        return _as_received(file.received or file.patch)
    headers = [line for line in file.patch.split("\n") if line.startswith("@@")]
    hunks = []
    for header, hunk in zip(headers, parsed, strict=False):
        lines = []
        for line in hunk:
            if line.line_type in ("+", "-", " "):
                # A repair knows how many blank lines went, but not between which context lines.
                known = file.received is None or (file.located and not line.is_context)
                numbers = (line.source_line_no, line.target_line_no) if known else (None, None)
                lines.append(Line(line.line_type, line.value.removesuffix("\n"), *numbers))
        hunks.append(Hunk(header, lines, _whitespace_only(lines)))
    return hunks


def _numbered(patch: str) -> list[Hunk]:
    """Return the hunks of a patch as git wrote it."""
    hunks = []
    for text in f"\n{patch}".removesuffix("\n").split("\n@@ -")[1:]:
        header, *rows = f"@@ -{text}".split("\n")
        old, new = (int(side[1:].partition(",")[0]) for side in header.split(" ", 3)[1:3])
        lines = []
        for row in rows:
            if (marker := row[:1]) == "+":
                lines.append(Line("+", row[1:], None, new))
                new += 1
            elif marker == "-":
                lines.append(Line("-", row[1:], old, None))
                old += 1
            elif marker != "\\":
                lines.append(Line(" ", row[1:], old, new))
                old, new = old + 1, new + 1
        hunks.append(Hunk(header, lines, _whitespace_only(lines)))
    return hunks


def _whitespace_only(lines: list[Line]) -> bool:
    old = "".join([line.text for line in lines if line.marker != "+"])
    new = "".join([line.text for line in lines if line.marker != "-"])
    # Most hunks differ in their count of some common letter, which is quicker to see.
    return old.count("e") == new.count("e") and "".join(old.split()) == "".join(new.split())


def _as_received(text: str) -> list[Hunk]:
    """Return hunks without line numbers, for a patch whose counts do not match its lines."""
    return [
        Hunk(raw.header, [Line(s[0], s[1:]) if s[:1] in ("+", "-", " ") else Line(" ", s)
                          for s in raw.lines])
        for raw in split_hunks(text)
    ]  # fmt: skip


def _combined(patch: str, width: int) -> list[Hunk]:
    """Return the hunks of a merge's diff.

    unidiff does not read `diff --cc`, whose lines have one marker per parent.
    """
    hunks = []
    for line in patch.removesuffix("\n").split("\n"):
        if line.startswith("@@@"):
            hunks.append(Hunk(line, []))
        elif line[:width].strip("+- "):
            hunks[-1].lines.append(Line(" " * width, line))
        else:
            hunks[-1].lines.append(Line(line[:width], line[width:]))
    return hunks


def without_whitespace(hunks: list[Hunk]) -> list[Hunk]:
    """Return the hunks that change more than white space, with respaced lines as context."""
    redone = (Hunk(hunk.header, list(_respaced(hunk.lines))) for hunk in hunks)
    return [hunk for hunk in redone if any(line.marker.strip() for line in hunk.lines)]


def _respaced(lines: list[Line]) -> Iterator[Line]:
    from difflib import SequenceMatcher

    for is_change, run in groupby(lines, key=lambda line: line.marker in ("+", "-")):
        if not is_change:
            yield from run
            continue
        block = list(run)
        old, new = ([line for line in block if line.marker == marker] for marker in "-+")
        bare = [["".join(line.text.split()) for line in side] for side in (old, new)]
        for action, i, i_end, j, j_end in SequenceMatcher(None, bare[0], bare[1]).get_opcodes():
            if action == "equal":
                pairs = zip(old[i:i_end], new[j:j_end], strict=True)
                yield from (Line(" ", now.text, was.old, now.new) for was, now in pairs)
            else:
                yield from old[i:i_end] + new[j:j_end]
