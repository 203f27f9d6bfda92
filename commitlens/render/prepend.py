"""Put a release's notes at the top of an existing changelog, and keep all that is there.

Comments mark what we wrote, with a checksum, so that a later run can replace it if nobody has
edited it since.
"""

import hashlib
import re
from pathlib import Path

from commitlens.errors import InputError

_COMMENTS = {"markdown": "<!-- {} -->", "rst": ".. {}"}
_TITLES = {"markdown": "# Changelog\n", "rst": "Changelog\n=========\n"}
_BLOCK = re.compile(
    r"^(?:<!--|\.\.) commitlens (?P<version>\S+) since (?P<start>\S+) (?P<sum>\w{8})(?: -->)?\n"
    r"(?P<text>.*?)^(?:<!--|\.\.) commitlens end(?: -->)?$\n?",
    re.MULTILINE | re.DOTALL,
)
_HEADING = re.compile(
    r"^(?:```.*?^```|(?P<atx>#{1,6} [^\n]*)|(?P<set>[^\n]*\w[^\n]*)\n(?:={3,}|-{3,}|~{3,})$"
    r"|(?P<ours>(?:<!--|\.\.) commitlens ))",
    re.MULTILINE | re.DOTALL,
)
_UNRELEASED = "Unreleased"


def _checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:8]


def _word(name: str) -> str:
    return re.sub(r"[^\w.+/@]", "_", name)


def has_own_notes(existing: str, version: str) -> bool:
    """Whether a heading that we did not write names `version`."""
    name = re.compile(rf"(?<![\w.])v?{re.escape(version.removeprefix('v'))}(?![\w+-]|\.\w)")
    headings = (m["atx"] or m["set"] for m in _HEADING.finditer(_BLOCK.sub("", existing)))
    # In a link's target stands the release before.
    return any(name.search(re.sub(r"\]\(\S*\)", "", title)) for title in headings if title)


def with_release(
    existing: str, text: str, version: str | None, start: str | None, format: str, path: Path
) -> str:
    """`existing`, which has LF line ends, with the notes `text` for `version` since `start`."""
    name, since = _word(version or _UNRELEASED), _word(start or "start")
    block = f"{text}\n"
    if comment := _COMMENTS.get(format):
        opening = comment.format(f"commitlens {name} since {since} {_checksum(text)}")
        block = f"{opening}\n\n{text}\n\n{comment.format('commitlens end')}\n"
    if text in existing:
        return existing
    for old in _BLOCK.finditer(existing):
        if old["version"] == name or (old["version"] == _UNRELEASED and old["start"] == since):
            if old["sum"] == _checksum(text):
                return existing  # these notes, as someone has since polished them
            if old["sum"] != _checksum(old["text"]):
                raise InputError(
                    f"{path}: the notes for {old['version']} have edits that would be lost",
                    "merge the new notes yourself, or remove the commitlens comments there",
                )
            return existing[: old.start()] + block + existing[old.end() :]
    if not existing.strip():
        return "\n".join(filter(None, [_TITLES.get(format), block]))
    at = _first_release(existing, skip_unreleased=bool(version))
    before, after = existing[:at], existing[at:]
    gap = "" if not before or before.endswith("\n\n") else "\n" if before.endswith("\n") else "\n\n"
    return before + gap + block + ("\n" + after if after else "")


def _first_release(existing: str, skip_unreleased: bool) -> int:
    """Where the title and the introduction end; a release goes below what is still unreleased."""
    headings = [match for match in _HEADING.finditer(existing) if match.lastgroup]
    for heading in headings:
        title = heading[0].partition("\n")[0]
        if _UNRELEASED.lower() in title.lower():
            if not skip_unreleased:
                return heading.start()
        elif heading["ours"] or re.search(r"\d", title):
            return heading.start()
    return len(existing) if headings else 0
