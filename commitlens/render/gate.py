"""The report of `submodules`, as text and as Markdown."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.render.markup import fenced, markdown
from commitlens.render.pins import pin_lines, pin_section, pin_table
from commitlens.render.terminal import Screen, count, listing, short

if TYPE_CHECKING:
    from commitlens.pins.gate import SubmoduleReport

#: A GitHub comment holds 65,536 characters. The rest is left for the lines around the pins.
_COMMENT_BYTES = 58_000
_PERMIT = "If this is deliberate, pass --allow PATH, or commit it (or --amend) with:"


def verdict(report: "SubmoduleReport") -> str:
    total = len(report.changes)
    changes = count(total, "submodule change")
    failing = [pin for pin in report.changes if pin.problems]
    if failing:
        lead = "Failed" if report.verdict == "failed" else "Could not look"
        codes = dict.fromkeys(problem.code for pin in failing for problem in pin.problems)
        some = changes if len(failing) == total else f"{len(failing):,} of {changes}"
        return f"{lead} ({', '.join(codes)}): {some} in {report.title}."
    if report.failed:
        return f"Could not look: not every change in {report.title} can be seen."
    seen = " seen" if report.unseen else ""
    if not report.changes:
        return f"No submodule changes{seen} in {report.title}."
    return f"{'Passed: ' * bool(report.rules)}{changes}{seen} in {report.title}."


def _commit_command(trailers: list[str]) -> str:
    """Return the command that adds `trailers`. Pasted into a description, it is not one itself."""
    return shlex.join(["git", "commit", *(word for t in trailers for word in ("--trailer", t))])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (not text.endswith("?"))


def report_text(report: "SubmoduleReport", screen: Screen) -> Iterator[str]:
    commit = None
    for pin in report.changes:
        if pin.commit != commit:
            commit = pin.commit
            if commit:
                yield f"{screen.paint(short(commit), 'yellow')} {screen.fit(pin.subject or '', 8)}"
        yield from pin_lines(pin, screen, 2 if commit else 0, 3 if commit else 5)
        yield ""
    for text in report.unseen:
        yield from screen.wrap(_sentence(text), 0, "yellow")
    if ends := compared(report):
        yield from screen.wrap(ends, 0, "dim")
    yield from screen.wrap(verdict(report), 0, "bold", "red" if report.failed else "")
    if trailers := report.trailers:
        yield from screen.wrap(_PERMIT)
        yield f"  {screen.paint(_commit_command(trailers), 'cyan')}"


def report_markdown(report: "SubmoduleReport", room: int = _COMMENT_BYTES) -> Iterator[str]:
    """Yield the report within about `room` bytes. Failures are the last to be left out."""
    yield from ("### Submodules", "", markdown(verdict(report)))
    for text in [compared(report), *map(_sentence, report.unseen[:5])]:
        yield from ("", markdown(text[:600])) if text else ()
    sections = {}
    for number, pin in sorted(enumerate(report.changes), key=lambda entry: not entry[1].problems):
        section = list(pin_section(pin))
        size = len("\n".join([*section, *pin_table([pin]), pin.path * 2]).encode(errors="replace"))
        if size <= room:
            sections[number], room = section, room - size
        elif pin.problems:
            break
    shown = [report.changes[number] for number in sorted(sections)]
    if shown:
        yield from ("", *pin_table(shown))
    if left_out := len(report.changes) - len(shown):
        yield from ("", f"And {left_out:,} more, for which there is no room here.")
    for number in sorted(sections):
        yield from sections[number]
    if trailers := report.trailers[: len(shown)]:
        yield from ("", markdown(_PERMIT), "", *fenced([_commit_command(trailers)], "sh"))


def compared(report: "SubmoduleReport") -> str | None:
    """Return a sentence on which commits were compared, and what named them."""
    pairs = [
        f"{short(ends.base) if ends.base else 'nothing'} with"
        f" {short(ends.head) if ends.head else 'the index'} ({ends.source})"
        for ends in report.compared
    ]
    return f"Compared {listing(pairs, 5)}." if pairs else None
