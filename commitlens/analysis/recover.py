"""Bring a commit back from its mail, and prove each file against the blob ids that it gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Literal

from commitlens.diff.align import Sides, align, lines_of
from commitlens.diff.loose import squash
from commitlens.diff.rawhunk import RawHunk, split_hunks
from commitlens.git.objects import blob_id
from commitlens.model import FileChange, Line

Proof = Literal["exact", "intact", "unproven"]
#: Gives a blob's content by its id, if it is at hand.
Blobs = Callable[[str], bytes | None]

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


def recover(file: FileChange, blobs: Blobs) -> Recovered:
    if file.diff == "absent":
        return Recovered(file, "unproven", "the mail has no diff for it")
    if file.binary and not file.patch and file.status != "deleted":
        return Recovered(file, "unproven", "it is binary, and the mail does not have its content")
    if file.is_gitlink and file.status != "typechanged":
        whole = all(len(id) >= 40 for id in (file.old_blob, file.new_blob) if id)
        return Recovered(file, "exact") if whole else Recovered(file, "unproven", "its pin is cut")
    if not (file.patch or file.received) and file.diff != "truncated":
        return Recovered(file, "exact")  # only its name or mode changed, or it is empty

    old = blobs(file.old_blob) if file.old_blob else b"" if file.status == "added" else None
    checkable = old is not None and not file.binary and file.status != "typechanged"
    if old is not None and checkable and (patch := _proven(file, old, blobs)):
        return Recovered(replace(file, patch=patch), "exact")
    if file.diff == "truncated":
        return Recovered(file, "unproven", "the mailer cut its diff")
    if checkable and (file.new_blob or file.status == "deleted"):
        return Recovered(file, "unproven", "the mail's lines do not give the blob that it names")
    if file.diff == "stripped":
        return Recovered(
            file, "unproven", "its white space is lost, and its old blob is not at hand"
        )
    return Recovered(file, "intact", "its old blob is not at hand to check against")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _proven(file: FileChange, old: bytes, blobs: Blobs) -> str | None:
    """Hunks that turn `old` into content with the id `file.new_blob`."""
    if not file.new_blob and file.status != "deleted":
        return None
    before = lines_of(_text(old))
    known = blobs(file.new_blob) if file.new_blob else b""
    sides = Sides(before, None if known is None else lines_of(_text(known)))
    raw = split_hunks(file.received or file.patch)
    hunks = [lines for hunk in raw if (lines := align(hunk, sides)) is not None]
    if not raw or len(hunks) < len(raw):
        return None

    added = [line for lines in hunks for line in lines if line.marker == "+"]
    spellings = [[line.text] for line in added]
    if known is None:
        spellings = [s for lines in hunks for s in _spellings(lines, before, file.diff != "intact")]
    tries = min(_GUESSES, _GUESS_BYTES // (len(old) + len(file.patch) + 1) + 2)
    # Transport may have taken every CR for the end of a mail's line.
    guesses = ((texts, cr) for texts in product(*spellings) for cr in ("", "\r"))
    for texts, ending in islice(guesses, tries):
        for line, text in zip(added, texts, strict=True):
            line.text = text + ending
        after = _applied(raw, hunks, before)
        body = "\n".join(after).encode(errors="surrogateescape")
        for content in (body + b"\n", body) if after else (b"",):
            hashes = (blob_id(content, algorithm) for algorithm in ("sha1", "sha256"))
            if content == known or (
                known is None and any(h.startswith(file.new_blob or "?") for h in hashes)
            ):
                ends = (
                    None if data.endswith(b"\n") else n
                    for data, n in ((old, len(before)), (content, len(after)))
                )
                return _written(raw, hunks, *ends)
    return None


def _spellings(lines: list[Line], old: list[str], stripped: bool) -> Iterator[list[str]]:
    """For each added line, how it may have been indented: like a line it replaces or stands by."""
    known = {squash(text): text for text in old} if stripped else {}
    for index, line in enumerate(lines):
        if line.marker != "+":
            continue
        bare = line.text.lstrip()
        if not stripped or not bare or bare == line.text:
            yield [line.text]
            continue
        near = sorted(
            range(max(index - 8, 0), min(index + 8, len(lines))), key=lambda i: abs(i - index)
        )
        texts = [lines[i].text for i in near if lines[i].marker != "+" and lines[i].text.strip()]
        indents = [text[: len(text) - len(text.lstrip())] for text in texts[:4]]
        deeper = [(indents or [""])[0] + step for step in ("    ", "  ", "\t")]
        choices = [
            known.get(squash(bare), ""),
            *(i + bare for i in [*indents, *deeper] if i),
            line.text,
        ]
        yield list(dict.fromkeys(filter(None, choices)))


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
    """`old_end` and `new_end` number a last line that has no line end."""
    out = []
    for hunk, lines in zip(raw, hunks, strict=True):
        out.append(hunk.header)
        for line in lines:
            out.append(line.marker + line.text)
            if (old_end and line.old == old_end) or (new_end and line.new == new_end):
                out.append(_NO_NEWLINE)
    return "\n".join(out) + "\n"
