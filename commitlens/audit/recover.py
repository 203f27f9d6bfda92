"""Bring a commit back from its mail, and prove each file against the blob ids that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal

from commitlens.diff.align import Sides, align, lines_of
from commitlens.diff.guess import readings
from commitlens.diff.paths import quote
from commitlens.diff.rawhunk import RawHunk, split_hunks
from commitlens.git.changes import blob_id
from commitlens.git.trees import Blobs
from commitlens.model import FileChange, Line

Proof = Literal["exact", "intact", "unproven"]

_HASHES = ("sha1", "sha256")
_NEW_PATH = ("added", "renamed", "copied")
_NO_NEWLINE = "\\ No newline at end of file"
# An `index` line has 28 bits or more, so this many guesses pass a wrong one about once in 100,000.
_GUESSES = 2000
_GUESS_BYTES = 50_000_000


@dataclass(slots=True)
class Recovered:
    file: FileChange
    #: "exact" hashes to the mail's blob id. "intact" shows no damage, but could not be hashed.
    proof: Proof
    reason: str | None = None
    #: The file's new content, where it was proven.
    content: bytes | None = None


def recover(file: FileChange, blobs: Blobs) -> Recovered:
    if file.diff == "absent":
        return Recovered(file, "unproven", "the mail has no diff for it")
    if file.binary and not file.patch and file.new_blob:
        return Recovered(file, "unproven", "it is binary, and the mail does not have its content")
    if file.diff == "stripped" and " " in file.path and file.status in _NEW_PATH:
        return Recovered(file, "unproven", "the white space in its name may have been changed")
    if file.binary and not file.patch and file.status == "deleted":
        return _deleted_binary(file, blobs)
    if file.is_gitlink and not file.located:
        return Recovered(file, "unproven", "its pin contradicts its `index` line")
    if file.is_gitlink and file.status != "typechanged":
        whole = all(len(id) >= 40 for id in (file.old_blob, file.new_blob) if id)
        return Recovered(file, "exact") if whole else Recovered(file, "unproven", "its pin is cut")
    if not (file.patch or file.received) and file.diff != "truncated":
        return Recovered(file, "exact")  # only its name or mode changed, or it is empty

    old = blobs(file.old_blob) if file.old_blob else b"" if file.status == "added" else None
    checkable = old is not None and not file.binary and file.status != "typechanged"
    if old is not None and checkable and (proven := _proven(file, old, blobs)):
        return Recovered(replace(file, patch=proven[0]), "exact", content=proven[1])
    if file.diff == "truncated":
        return Recovered(file, "unproven", "the mailer cut its diff")
    if checkable and (file.new_blob or file.status == "deleted"):
        return Recovered(file, "unproven", "the mail's lines do not give the blob that it names")
    if file.diff == "stripped":
        return Recovered(
            file, "unproven", "its white space is lost, and its old blob is not at hand"
        )
    if "\ufffd" in file.patch:
        return Recovered(file, "unproven", "it is not UTF-8, and its old blob is not at hand")
    return Recovered(file, "intact", "its old blob is not at hand to check against")


def _deleted_binary(file: FileChange, blobs: Blobs) -> Recovered:
    """Recover the deletion of a binary file.

    `git am` removes a binary file only given its whole id.
    """
    old = blobs(file.old_blob or "")
    ids = (blob_id(old, name) for name in _HASHES) if old is not None else ()
    if not (whole := next((id for id in ids if id.startswith(file.old_blob or "?")), None)):
        return Recovered(file, "unproven", "it is binary, and its old blob is not at hand")
    marker = f"Binary files {quote('a/' + file.path)} and /dev/null differ\n"
    return Recovered(replace(file, old_blob=whole, patch=marker), "exact")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _proven(file: FileChange, old: bytes, blobs: Blobs) -> tuple[str, bytes] | None:
    """Return hunks that turn `old` into the blob `file.new_blob`, and that blob's content."""
    if not file.new_blob and file.status != "deleted":
        return None
    before = lines_of(_text(old))
    known = blobs(file.new_blob) if file.new_blob else b""
    raw = split_hunks(file.received or file.patch)
    tries = min(_GUESSES, _GUESS_BYTES // (len(old) + len(file.patch) + 1) + 2)
    for hunks in islice(_readings(file, raw, before, known), tries):
        after = _applied(raw, hunks, before)
        body = "\n".join(after).encode(errors="surrogateescape")
        for content in (body + b"\n", body) if after else (b"",):
            if content == known if known is not None else _hashes_to(content, file.new_blob):
                old_end = None if old.endswith(b"\n") else len(before)
                new_end = None if content.endswith(b"\n") else len(after)
                return _written(raw, hunks, old_end, new_end), content
    return None


def _hashes_to(content: bytes, id: str | None) -> bool:
    return any(blob_id(content, name).startswith(id or "?") for name in _HASHES)


def _readings(
    file: FileChange, raw: list[RawHunk], old: list[str], new: bytes | None
) -> Iterator[list[list[Line]]]:
    """Yield candidate repairs of the hunks, the likeliest first."""
    sides = Sides(old, None if new is None else lines_of(_text(new)))
    aligned = [lines for hunk in raw if (lines := align(hunk, sides)) is not None]
    if not raw or len(aligned) < len(raw):
        return
    if new is not None:
        yield aligned
        return
    written = [[_over(hunk, old) for hunk in raw]] if file.received is None else []
    guessed = readings(aligned, old) if file.diff != "intact" else ()
    for number, hunks in enumerate(chain(written, guessed, [aligned])):
        yield hunks
        # Transport may have taken every CR for the end of a mail's line.
        if number < 2 or (old and old[0].endswith("\r")):
            yield [[_with_cr(line) for line in lines] for lines in hunks]


def _over(hunk: RawHunk, old: list[str]) -> list[Line]:
    """Return a hunk's lines, with context and removed lines taken from the old file."""
    theirs = iter(old[hunk.old_before : hunk.old_before + hunk.old_count])
    marked = (line for line in hunk.lines if not line.startswith("\\"))
    return [Line(s[0], s[1:] if s[0] == "+" else next(theirs, "")) for s in marked]


def _with_cr(line: Line) -> Line:
    return Line("+", line.text + "\r") if line.marker == "+" else line


def _applied(raw: list[RawHunk], hunks: list[list[Line]], old: list[str]) -> list[str]:
    new: list[str] = []
    position = 0
    for hunk, lines in zip(raw, hunks, strict=True):
        new += old[position : hunk.old_before]
        new += [line.text for line in lines if line.marker != "-"]
        position = hunk.old_before + hunk.old_count
    return new + old[position:]


def _written(
    raw: list[RawHunk], hunks: list[list[Line]], old_end: int | None, new_end: int | None
) -> str:
    """Return the hunks as the text of a patch.

    `old_end` and `new_end` number a last line that has no line end.
    """
    out = []
    for hunk, lines in zip(raw, hunks, strict=True):
        out.append(hunk.header)
        old, new = hunk.old_before, hunk.new_before
        for line in lines:
            out.append(line.marker + line.text)
            in_old, in_new = line.marker != "+", line.marker != "-"
            old, new = old + in_old, new + in_new
            if (in_old and old == old_end) or (in_new and new == new_end):
                out.append(_NO_NEWLINE)
    return "\n".join(out) + "\n"
