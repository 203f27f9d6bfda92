"""Submodule pins and the report of `submodules`, as text and as Markdown."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.markup import cell, code, count, fenced, link, listing, markdown, ref_name, short
from commitlens.model import Pin, Summary
from commitlens.pins.wording import ends, entry_changes, movement
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.pins.gate import SubmoduleReport

_STYLES = {"forward": "green", "rewind": "red", "diverged": "red", "unknown": "yellow"}
_LISTED = 5
#: A GitHub comment holds 65,536 characters. The rest is left for the lines around the pins.
_COMMENT_BYTES = 58_000
_PERMIT = "If this is deliberate, pass --allow PATH, or commit it (or --amend) with:"


def _remarks(pin: Pin) -> list[str]:
    """Return a pin's notes and entry changes, without a URL change that a rule has reported."""
    judged = any(problem.code == "url-changed" for problem in pin.problems + pin.notes)
    changes = [text for text in entry_changes(pin) if not (judged and text.startswith("URL"))]
    return changes + [note.message for note in pin.notes]


def _has_unshown_reason(pin: Pin) -> bool:
    """Whether the pin has a `reason` that no undecided rule already shows."""
    undecided = any(problem.code == "undecided" for problem in pin.problems + pin.allowed)
    return bool(pin.reason) and not (undecided and pin.change == "unknown")


def _nested(pin: Pin, prefix: str = "") -> Iterator[tuple[str, Pin]]:
    """Yield the pins that moved inside `pin`, at any depth, each with its path from there."""
    for inner in pin.nested or ():
        yield prefix + inner.path, inner
        yield from _nested(inner, f"{prefix}{inner.path}/")


def _labelled(screen: Screen, indent: int, label: str, text: str, style: str = "") -> list[str]:
    """Return `text` wrapped after its label.

    Further lines are indented a little, so that a long label leaves room for the text.
    """
    lead = f"{label}: "
    first, *rest = Screen(screen.width).wrap(lead + text, indent + 2)
    first = first.lstrip().removeprefix(lead.rstrip())
    return [" " * indent + screen.paint(lead.rstrip(), style) + first, *rest]


def losses(pin: Pin) -> list[Summary] | None:
    """Return the commits that were truly dropped, where that is known; else all left behind."""
    if pin.dropped is None:
        return pin.lost
    return [
        Summary(c.id, f"(now {short(c.came_back_as)}, with other contents) {c.subject}")
        if c.came_back_as
        else c
        for c in pin.dropped_commits or ()
    ] or None


def _overview(pin: Pin, most: int) -> Iterator[tuple[str, str]]:
    """Yield labelled lines that sum up what a pin gained, if that is over `most` commits."""
    if not (bump := pin.summary) or len(pin.gained or ()) <= most:
        return
    if bump.tags:
        tags = bump.tags if len(bump.tags) <= 8 else [*bump.tags[:3], "...", *bump.tags[-4:]]
        yield "passes", ", ".join(tags)
    for label, counts, shown in (("kinds", bump.kinds, 11), ("areas", bump.areas, 5)):
        if counts:
            yield label, listing([f"{n:,} {name}" for name, n in counts.items()], shown)


def _commit_lines(
    sign: str, style: str, commits: list[Summary] | None, screen: Screen, indent: int, most: int
) -> Iterator[str]:
    pad, commits = " " * indent, commits or []
    for commit in commits[:most]:
        id = screen.paint(f"{sign} {short(commit.id)}", style)
        yield f"{pad}{id} {screen.fit(commit.subject, indent + len(sign) + 9)}"
    if len(commits) > most:
        yield screen.paint(f"{pad}{sign} and {len(commits) - most:,} more", "dim")


def pin_lines(pin: Pin, screen: Screen, indent: int = 0, most: int = _LISTED) -> Iterator[str]:
    pad = " " * indent
    moved = screen.paint(movement(pin), _STYLES.get(pin.change, ""))
    where = screen.paint(f"  on {ref_name(pin.ref)}", "dim") if pin.ref else ""
    yield f"{pad}{screen.paint(pin.path, 'bold')}  {moved}{where}"
    if ends(pin):
        yield from screen.wrap(ends(pin), indent + 2)
    if pin.reason and _has_unshown_reason(pin):
        yield from screen.wrap(pin.reason, indent + 2, "dim")
    yield from _commit_lines("-", "red", losses(pin), screen, indent + 2, most)
    if bump := pin.summary:
        for label, text in _overview(pin, most):
            yield from _labelled(screen, indent + 2, label, text, "dim")
        yield from _commit_lines("breaking:", "red", bump.breaking, screen, indent + 2, 2 * most)
        yield from _commit_lines("revert:", "yellow", bump.reverts, screen, indent + 2, most)
    if not (bump and len(pin.gained or ()) > most):
        yield from _commit_lines("+", "green", pin.gained, screen, indent + 2, most)
    if pin.compare_url:
        yield f"{pad}  {screen.paint(pin.compare_url, 'dim')}"
    for path, inner in _nested(pin):
        yield from _labelled(
            screen, indent + 2, "inside it", f"{path} {movement(inner)}, {ends(inner)}"
        )
    for remark in _remarks(pin):
        yield from _labelled(screen, indent + 2, "note", remark, "yellow")
    for word, style, problems in (
        ("allowed", "yellow", pin.allowed),
        ("FAILED", "red", pin.problems),
    ):
        for problem in problems:
            label = word if problem.code == "undecided" else f"{word} {problem.code}"
            yield from _labelled(screen, indent + 2, label, problem.message, style)
    if pin.restore:
        yield f"{pad}  to restore it:"
        yield f"{pad}    {screen.paint(pin.restore, 'cyan')}"


def pin_section(pin: Pin) -> Iterator[str]:
    remarks = [f"**Failed `{p.code}`**: {markdown(p.message)}" for p in pin.problems]
    remarks += [f"Allowed `{p.code}`: {markdown(p.message)}" for p in pin.allowed]
    remarks += map(markdown, _remarks(pin) + [pin.reason] * _has_unshown_reason(pin))
    remarks += [
        f"Inside it, {code(path)}: {movement(inner)}, {markdown(ends(inner))}"
        for path, inner in _nested(pin)
    ]
    if not (remarks or pin.gained or pin.lost):
        return
    yield from ("", f"#### {code(pin.path)}" + (f" in {short(pin.commit)}" if pin.commit else ""))
    if remarks:
        yield from ("", *(f"- {remark}" for remark in remarks))
    if pin.restore:
        yield from ("", "To restore it:", "", *fenced([pin.restore], "sh"))
    yield from pin_commits(pin)


def pin_commits(pin: Pin) -> Iterator[str]:
    """Yield Markdown on what a pin lost and gained: what matters first, and the rest folded."""
    if overview := [f"- {label.title()}: {markdown(text)}" for label, text in _overview(pin, 3)]:
        yield from ("", *overview)
    yield from _details("lost", losses(pin), unfolded=True)
    if pin.summary:
        yield from _details("marked as breaking", pin.summary.breaking, unfolded=True)
        yield from _details("reverting earlier work", pin.summary.reverts, unfolded=True)
    yield from _details("gained", pin.gained)


def pin_table(pins: list[Pin]) -> Iterator[str]:
    by_commit = any(pin.commit for pin in pins)
    yield "| Commit " * by_commit + "| Submodule | Change | Pin |"
    yield "| --- " * (3 + by_commit) + "|"
    for pin in pins:
        change = f"**{movement(pin)}**" if pin.goes_back else movement(pin)
        cells = [
            code(pin.path),
            change,
            link(markdown(ends(pin).replace("->", "→")), pin.compare_url),
        ]
        yield "| " + " | ".join(map(cell, [(pin.commit or "")[:7]] * by_commit + cells)) + " |"


def _details(
    verb: str, commits: list[Summary] | None, most: int = 30, *, unfolded: bool = False
) -> Iterator[str]:
    """Yield commits in a code block, where another project's #123 does not link to this one's."""
    if commits:
        lines = [f"{short(commit.id)} {commit.subject[:200]}" for commit in commits[:most]]
        lines += [f"and {len(commits) - most:,} more"] if len(commits) > most else []
        label = f"<summary>{count(len(commits), 'commit')} {verb}</summary>"
        yield from ("", f"<details{' open' * unfolded}>{label}", "")
        yield from (*fenced(lines), "", "</details>")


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
