"""A whole diff: the text, Markdown and GitHub step of `diff`."""

import json
from collections.abc import Iterator

from commitlens.explain.diff import Diff
from commitlens.markup import count, markdown, short
from commitlens.render.changes import (
    api_lines,
    api_markdown,
    api_text,
    file_lines,
    file_table,
    hunk_lines,
    meaning_lines,
    meaning_markdown,
    size,
)
from commitlens.render.github import Step, command
from commitlens.render.terminal import Screen

_TABLE_ROWS = 100
_COMMENT = 65_000  # a pull request's comment may not pass 65,536 characters


def verdict(diff: Diff) -> str:
    """Return what the rules found; empty if there are none."""
    if diff.verdict == "failed":
        verb = "would" if all(change.breaking for change in diff.offending) else "may"
        return f"Failed: {count(len(diff.offending), 'change')} {verb} break callers"
    if diff.failed:
        return f"Could not look: {diff.unseen[0]}"
    changes = diff.api_changes or []
    allowed = sum(bool(change.allowed) for change in changes)
    doubtful = sum(change.breaking is None and not change.allowed for change in changes)
    text = "Passed: no change " + ("is certain to break" if doubtful else "breaks") + " callers"
    text += f", except {allowed:,} allowed by a trailer" * bool(
        allowed
    ) + f"; {doubtful:,} may" * bool(doubtful)
    return text if diff.rules else ""


def _breaks(diff: Diff) -> int:
    return sum(bool(change.breaking) for change in diff.api_changes or ())


def diff_text(diff: Diff, screen: Screen, *, fold: bool = True) -> Iterator[str]:
    yield screen.paint(diff.title, "yellow")
    yield from api_lines(diff, screen)
    yield from meaning_lines(diff, screen)
    yield from ("", screen.paint(size(diff.files), "bold"))
    if diff.files:
        yield from file_lines(diff.files, screen, fold=fold)
    yield from hunk_lines(diff, screen, fold=fold)
    if diff.rules:
        yield from ("", screen.paint(verdict(diff), "red" if diff.failed else "green", "bold"))


def diff_markdown(diff: Diff) -> Iterator[str]:
    """Yield a summary that fits a comment on a pull request, which has the hunks already."""
    room = _COMMENT
    for line in _markdown(diff):
        if (room := room - len(line) - 1) < 0:
            yield from ("", "The rest does not fit in a comment; `commitlens diff` shows it.")
            return
        yield line


def _markdown(diff: Diff) -> Iterator[str]:
    yield f"## Changes in {markdown(diff.title)}"
    yield from ("", f"**{verdict(diff)}.**") if diff.rules else ()
    yield from ("", *(f"- {markdown(text)}" for text in diff.unseen)) if diff.unseen else ()
    yield from api_markdown(diff)
    yield from meaning_markdown(diff)
    if len(diff.files) > _TABLE_ROWS:
        yield from ("", f"### {size(diff.files)}", "", markdown(f"In {', '.join(diff.areas)}."))
    else:
        yield from file_table(diff.files) if diff.files else ("", "No changes.")


def diff_step(diff: Diff) -> Step:
    level = "error" if diff.rules else "warning"
    offending = set(map(id, diff.offending))
    commands = [
        command(
            "error"
            if id(change) in offending
            else "warning"
            if change.breaking and not change.allowed
            else "notice",
            [api_text(change), f"Changed by {short(change.commit)}" if change.commit else ""],
            file=change.path,
            **({"line": str(change.line)} if change.line else {}),
            title="Breaking change" if change.breaking else "Change that may break",
        )
        for change in diff.api_changes or ()
        if change.breaking is not False
    ]
    commands += [command(level, [text], title="Public API") for text in diff.unseen]
    outputs = {"failed": json.dumps(diff.failed), "breaking": json.dumps(_breaks(diff))}
    return Step(commands, list(diff_markdown(diff)), outputs, [verdict(diff)] * bool(diff.rules))
