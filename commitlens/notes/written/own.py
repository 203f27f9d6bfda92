"""Find what commitlens wrote into a changelog, by the comments that it left there."""

from commitlens.notes.file.read import Release
from commitlens.regex import lazy_regex

_COMMENT = lazy_regex(
    r"(?:<!--|\.\.) commitlens (?:(?P<listed>has listed)|(?P<end>end)|(?P<start>\S++ since))\b"
)


def own_comments(text: str) -> set[str]:
    """Return the lines of a changelog that are comments of ours."""
    return set(filter(_COMMENT.match, text.split("\n"))) if " commitlens " in text else set()


def block_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines between a `commitlens ... since` comment and its end."""
    found: set[int] = set()
    start = None
    for number, line in enumerate(lines, 1):
        if not (comment := _COMMENT.match(line)) or comment["listed"]:
            continue
        if start and comment["end"]:
            found.update(range(start, number))
        start = number if comment["start"] else None
    return found


def listed_comment(lines: list[str], release: Release) -> str | None:
    """Return the line of the release's `commitlens has listed` comment, if it has one."""
    comments = map(_COMMENT.match, lines[release.first_line - 1 : release.last_line])
    return next((comment.string for comment in comments if comment and comment["listed"]), None)
