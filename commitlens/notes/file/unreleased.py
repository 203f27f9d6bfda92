"""Turn what stands under an Unreleased heading into a release, and leave its placeholders."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from commitlens.notes.file.fill import body_end, listed_in
from commitlens.notes.file.headings import RULE, extra_words, read_title
from commitlens.notes.file.read import ChangelogFile, Note, Release, is_placeholder


class Placeholders(NamedTuple):
    """What stood under an Unreleased heading when the last release was made."""

    notes: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()

    def real_notes(self, release: Release) -> list[Note]:
        """Return the notes of `release` that are no placeholders."""
        return [n for n in release.notes if not (n.text in self.notes or is_placeholder(n.text))]


def placeholders_of(earlier: ChangelogFile) -> Placeholders:
    """Return those of the file as it was at the last release.

    A heading that announces a version, or that we filled, has real notes which are still to ship.
    """
    unnamed = (r for r in earlier.releases if not (r.version or r.planned))
    found = [release for release in unnamed if listed_in(earlier, release)[0] is None]
    return Placeholders(
        frozenset(note.text for release in found for note in release.notes),
        frozenset(s for r in found for s in earlier.lines[r.heading.last_line : r.last_line] if s),
    )


def retitled(
    lines: list[str], file: ChangelogFile, release: Release, heading: list[str]
) -> list[str]:
    """Return `lines` with `heading` for that of `release`, whose own words it gains."""
    old = [release.title, *([file.lines[release.date_line - 1]] if release.date_line else [])]
    known = _words(" ".join(heading))
    extra = [part for title in old for part in extra_words(title) if not _words(part) <= known]
    first, last = release.heading.first_line - 1, release.date_line or release.heading.last_line
    return [*lines[:first], *_with_words(heading, " ".join(extra)), *lines[last:]]


def split_off(
    lines: list[str], file: ChangelogFile, release: Release, heading: list[str],
    placeholders: Placeholders, keeps_empty: bool,
) -> list[str]:  # fmt: skip
    """Return `lines` with the real notes of `release` moved below `heading`, which follows it.

    If nothing else is left, the old heading stays only with `keeps_empty`.
    """
    first = release.date_line or release.heading.last_line
    end = body_end(file, first, release.last_line)
    staying: list[str] = []
    moving: list[str] = []
    for start, stop, stays, moves in _parts(file, release, range(first, end), placeholders):
        for side in [staying] * stays + [moving] * moves:
            if file.kinds[start] != "blank" or not side or side[-1].strip():
                side += lines[start:stop]
    for side in (staying, moving):
        while side and not side[-1].strip():
            side.pop()
    if not (staying or keeps_empty):
        return retitled(lines, file, release, heading)
    return [*lines[:first], *staying, "", *heading, *moving, *lines[end:]]


def _parts(
    file: ChangelogFile, release: Release, body: range, placeholders: Placeholders
) -> Iterator[tuple[int, int, bool, bool]]:
    """Yield each part's slice of the lines, whether it stays and whether it moves; or both."""
    real = {note.first_line for note in placeholders.real_notes(release)}
    owners: dict[int, tuple[int, bool, bool]] = {}
    for note in release.notes:
        moves = note.first_line in real
        for at in range(note.first_line - 1, note.last_line):
            owners[at] = (note.first_line, not moves, moves)
    titles = {at for h in release.sections for at in range(h.first_line - 1, h.last_line)}
    # Other text goes by paragraphs: it stays if all of one was there at the last release.
    loose = (at for at in body if at not in owners and at not in titles and file.lines[at])
    for _, run in groupby(enumerate(list(loose)), lambda pair: pair[1] - pair[0]):
        span = [at for _, at in run]
        stays = all(
            file.lines[at] in placeholders.lines or is_placeholder(file.lines[at]) for at in span
        )
        stays = stays and file.kinds[span[0]] != "trailer"
        owners |= dict.fromkeys(span, (span[0] + 1, stays, not stays))
    for number, section in enumerate(release.sections):
        later = (
            h for h in release.sections[number + 1 :] if (h.level or 9) <= (section.level or 9)
        )
        stop = next((h.first_line - 1 for h in later), body.stop)
        inside = [
            owners[at] for at in range(section.last_line, stop)
            if at in owners and file.kinds[at] != "comment"
        ]  # fmt: skip
        moves = any(part[2] for part in inside)
        stays = not moves or any(part[1] for part in inside)
        stays = stays or (
            bool(inside) and file.lines[section.first_line - 1 + section.overlined]
            in placeholders.lines
        )  # fmt: skip
        for at in range(section.first_line - 1, section.last_line):
            owners[at] = (section.first_line, stays, moves)
    comment_at = listed_in(file, release)[0]
    if comment_at is not None:
        owners[comment_at] = (comment_at + 1, False, True)
    for (_, stays, moves), group in groupby(body, lambda at: owners.get(at, (0, True, True))):
        span = list(group)
        yield span[0], span[-1] + 1, stays, moves


def _with_words(heading: list[str], words: str) -> list[str]:
    """Return the lines of `heading` with `words` after its version, and rules that cover them."""
    if not words:
        return heading
    at = next(n for n, line in enumerate(heading) if not RULE.match(line))
    line, name = heading[at], read_title(heading[at].strip("# ")).name or ""
    found = re.search(rf"{re.escape(name)}(?:\](?:\([^\s()]*\))?)?\**", line) if name else None
    end = found.end() if found else len(line)
    line = f"{line[:end]} {words}{line[end:]}"
    width = len(line.encode())
    return [
        line if n == at else s.ljust(width, s[0]) if RULE.match(s) else s
        for n, s in enumerate(heading)
    ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
