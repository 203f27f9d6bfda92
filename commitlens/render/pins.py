"""Submodule pins, in words and as the `submodules` report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.model import Pin, Summary
from commitlens.render.markup import cell, code, fenced, link, markdown
from commitlens.render.terminal import Screen, count, short

if TYPE_CHECKING:
    from commitlens.api.submodules import SubmoduleReport

_STYLES = {"forward": "green", "rewind": "red", "diverged": "red", "unknown": "yellow"}
_LISTED = 5


def movement(pin: Pin) -> str:
    if pin.change == "forward":
        return "forward" + (f" by {count(pin.ahead, 'commit')}" if pin.ahead else "")
    if pin.change == "rewind":
        return "rewound" + (f" by {count(pin.behind, 'commit')}" if pin.behind else "")
    if pin.change == "diverged":
        return f"diverged, {pin.ahead:,} ahead and {pin.behind:,} behind"
    return {"unknown": "direction unknown", "unchanged": "same commit"}.get(pin.change, pin.change)


def ends(pin: Pin) -> str:
    old, new = (
        id and short(id) + (f" ({tag})" if tag else "")
        for id, tag in ((pin.old, pin.old_tag), (pin.new, pin.new_tag))
    )
    return f"{old} -> {new}" if old and new and pin.old != pin.new else new or old or ""


def entry_changes(pin: Pin) -> list[str]:
    """What changed besides the commit."""
    changes = [f"moved from {pin.old_path}"] if pin.old_path else []
    if pin.change not in ("added", "removed") and pin.old_url:
        if pin.url and pin.url != pin.old_url:
            changes.append(f"URL changed from {pin.old_url} to {pin.url}")
        if pin.branch != pin.old_branch:
            changes.append(
                f"branch changed from {pin.old_branch or 'none'} to {pin.branch or 'none'}"
            )
    return changes


def _remarks(pin: Pin) -> list[str]:
    return entry_changes(pin) + [note.message for note in pin.notes if note.code != "url-changed"]


def pin_lines(pin: Pin, screen: Screen, indent: int = 0, most: int = _LISTED) -> Iterator[str]:
    pad = " " * indent
    moved = screen.paint(movement(pin), _STYLES.get(pin.change, ""))
    yield f"{pad}{screen.paint(pin.path, 'bold')}  {moved}"
    if ends(pin):
        yield from screen.wrap(ends(pin), indent + 2)
    if pin.reason and not any(pin.reason in problem.message for problem in pin.problems):
        yield from screen.wrap(pin.reason, indent + 2, "dim")
    for sign, style, commits in (("-", "red", pin.lost), ("+", "green", pin.gained)):
        for commit in (commits or [])[:most]:
            id = screen.paint(f"{sign} {short(commit.id)}", style)
            yield f"{pad}  {id} {screen.fit(commit.subject, indent + 12)}"
        if most and len(commits or []) > most:
            yield screen.paint(f"{pad}  {sign} and {len(commits or []) - most:,} more", "dim")
    if pin.compare_url:
        yield f"{pad}  {screen.paint(pin.compare_url, 'dim')}"
    for inner in pin.nested or ():
        yield from screen.hang(
            f"{pad}  inside it: ", f"{inner.path} {movement(inner)}, {ends(inner)}"
        )
    for remark in _remarks(pin):
        yield from screen.hang(f"{pad}  note: ", remark, head_style="yellow")
    for problem in pin.allowed:
        yield from screen.hang(
            f"{pad}  allowed {problem.code}: ", problem.message, head_style="yellow"
        )
    for problem in pin.problems:
        yield from screen.hang(f"{pad}  FAILED {problem.code}: ", problem.message, head_style="red")
    if pin.restore:
        yield f"{pad}  to restore it:"
        yield f"{pad}    {screen.paint(pin.restore, 'cyan')}"


def verdict(report: "SubmoduleReport") -> str:
    changes = count(len(report.changes), "submodule change")
    failing = sum(bool(pin.problems) for pin in report.changes)
    if report.failed:
        cause = f"{failing:,} of {changes}" if failing else "not every change can be seen"
        return f"Failed: {cause}, in {report.title}."
    if not report.changes:
        return f"No submodule changes {'seen ' * bool(report.unseen)}in {report.title}."
    return f"{'Passed: ' * bool(report.rules)}{changes} in {report.title}."


def report_text(report: "SubmoduleReport", screen: Screen) -> Iterator[str]:
    commit = None
    for pin in report.changes:
        if pin.commit != commit:
            commit = pin.commit
            yield f"{screen.paint(short(commit), 'yellow')} {screen.fit(pin.subject or '', 8)}"
        yield from pin_lines(pin, screen, 2 if commit else 0, 3 if commit else _LISTED)
        yield ""
    for text in report.unseen:
        yield from screen.wrap(text, 0, "yellow")
    yield from screen.wrap(verdict(report), 0, "bold", "red" if report.failed else "")
    if any(
        problem.code in ("rewind", "diverged") for pin in report.changes for problem in pin.problems
    ):
        yield "To permit a deliberate rewind, pass --allow PATH or add this commit trailer:"
        yield "  Allow-Submodule-Rewind: PATH"


def report_markdown(report: "SubmoduleReport") -> Iterator[str]:
    yield from ("### Submodules", "", markdown(verdict(report)))
    for text in report.unseen:
        yield from ("", markdown(text))
    if report.changes:
        yield ""
        yield from pin_table(report.changes)
    for pin in report.changes:
        remarks = [f"**Failed `{p.code}`**: {markdown(p.message)}" for p in pin.problems]
        remarks += [f"Allowed `{p.code}`: {markdown(p.message)}" for p in pin.allowed]
        remarks += map(
            markdown, _remarks(pin) + ([pin.reason] if pin.reason and not pin.problems else [])
        )
        remarks += [
            f"Inside it, {code(p.path)}: {movement(p)}, {markdown(ends(p))}"
            for p in pin.nested or ()
        ]
        if not (remarks or pin.gained or pin.lost):
            continue
        yield from (
            "",
            f"#### {code(pin.path)}" + (f" in {short(pin.commit)}" if pin.commit else ""),
        )
        if remarks:
            yield from ("", *(f"- {remark}" for remark in remarks))
        if pin.restore:
            yield from ("", "To restore it:", "", *fenced([pin.restore], "sh"))
        yield from _details("lost", pin.lost)
        yield from _details("gained", pin.gained)


def pin_table(pins: list[Pin]) -> Iterator[str]:
    by_commit = any(pin.commit for pin in pins)
    yield "| Commit " * by_commit + "| Submodule | Change | Pin |"
    yield "| --- " * (3 + by_commit) + "|"
    for pin in pins:
        change = f"**{movement(pin)}**" if pin.change in ("rewind", "diverged") else movement(pin)
        cells = [
            code(pin.path),
            change,
            link(markdown(ends(pin).replace("->", "→")), pin.compare_url),
        ]
        yield "| " + " | ".join(map(cell, [short(pin.commit)] * by_commit + cells)) + " |"


def _details(verb: str, commits: list[Summary] | None, most: int = 30) -> Iterator[str]:
    """In a code block, another project's #123 does not link to this one's."""
    if commits:
        lines = [f"{short(commit.id)} {commit.subject}" for commit in commits[:most]]
        lines += [f"and {len(commits) - most:,} more"] if len(commits) > most else []
        yield from ("", f"<details><summary>{count(len(commits), 'commit')} {verb}</summary>", "")
        yield from (*fenced(lines), "", "</details>")
