"""Submodule pins and the report of `submodules`, as text and as Markdown."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.markup import cell, code, count, fenced, link, listing, markdown, ref_name, short
from commitlens.model import SUBMODULE, Impact, Pin, Summary
from commitlens.pins.wording import ends, entry_changes, movement
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.pins.gate import SubmoduleReport

_STYLES = {"forward": "green", "rewind": "red", "diverged": "red", "unknown": "yellow"}
_LISTED = 5
_MOST_IMPACT = 20
#: The subjects of a bump with no more commits than this are all listed.
_SMALL_BUMP = 12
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


def _gained(pin: Pin) -> list[Summary]:
    narrowed = pin.summary.commits if pin.summary else None
    return (pin.gained or []) if narrowed is None else narrowed


def _inner_text(inner: Pin) -> str:
    return f"{movement(inner)}, {ends(inner)}" + f", from {inner.url}" * (
        inner.change == "added" and bool(inner.url)
    )


def impact_rows(pin: Pin) -> tuple[list[tuple[Impact, str, str]], str]:
    """Return each change that we use with its verdict and places, and a sentence on the rest."""
    used = [change for change in pin.impact or () if change.uses]
    rows = [
        (
            change,
            "breaks us" if change.breaks_us else "may break us",
            listing([f"{use.path}:{use.line}" for use in change.uses], 6),
        )
        for change in used[:_MOST_IMPACT]
    ]
    unused = [change for change in pin.impact or () if not change.uses]
    certain = sum(bool(change.breaking) for change in unused)
    more = f"{len(used) - len(rows):,} more that we use are in the JSON; " * (len(used) > len(rows))
    rest = f"we use none of {count(certain, 'other break' if used else 'break')}"
    rest += f" and {count(len(unused) - certain, 'change')} that may break"
    return rows, more + (
        rest
        if unused
        else "no other change of API can break"
        if used
        else "no change of API can break"
    )


def _overview(pin: Pin, most: int) -> Iterator[tuple[str, str]]:
    """Yield labelled lines on what a pin gained. With over `most` commits, they are counted."""
    if not (bump := pin.summary):
        return
    if bump.licences:
        yield "licence changed", listing(bump.licences, 4)
    if bump.branches is not None:
        release = (
            ""
            if pin.new_tag
            else f"first in {bump.first_tag}"
            if bump.first_tag
            else "in no release"
        )
        yield (
            "now on",
            "; ".join(
                filter(None, [listing(bump.branches, 2) or "no default or release branch", release])
            ),
        )
    if bump.files is not None:
        lines = "" if bump.added is None else f", +{bump.added:,} -{bump.deleted:,}"
        narrowed = (
            ""
            if bump.commits is None
            else f", by {count(len(bump.commits), 'commit')} in the paths given"
        )
        yield "changes", count(bump.files, "file") + lines + narrowed
    if bump.tags not in ([], [pin.new_tag]):
        tags = bump.tags if len(bump.tags) <= 8 else [*bump.tags[:3], "...", *bump.tags[-4:]]
        yield "passes", ", ".join(tags)
    if len(_gained(pin)) <= most:
        return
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
    yield f"{pad}{screen.paint(pin.key, 'bold')}  {moved}{where}"
    if ends(pin):
        yield from screen.wrap(ends(pin), indent + 2)
    if pin.reason and _has_unshown_reason(pin):
        yield from screen.wrap(pin.reason, indent + 2, "dim")
    if pin.impact is not None:
        rows, rest = impact_rows(pin)
        for change, label, places in rows:
            text = f"{change.name}: {change.message}".replace("`", "")
            yield from _labelled(
                screen, indent + 2, label, text, "red" if change.breaks_us else "yellow"
            )
            yield from screen.wrap(places, indent + 6, "dim")
        yield from _labelled(screen, indent + 2, "impact", rest, "dim")
    yield from _commit_lines("-", "red", losses(pin), screen, indent + 2, most)
    small = most if pin.commit else _SMALL_BUMP
    if bump := pin.summary:
        for label, text in _overview(pin, small):
            yield from _labelled(screen, indent + 2, label, text, "dim")
        yield from _commit_lines("security:", "red", bump.security, screen, indent + 2, 2 * most)
        yield from _commit_lines("breaking:", "red", bump.breaking, screen, indent + 2, 2 * most)
        yield from _commit_lines("revert:", "yellow", bump.reverts, screen, indent + 2, most)
    if not (bump and len(_gained(pin)) > small):
        yield from _commit_lines("+", "green", _gained(pin), screen, indent + 2, small)
    if pin.compare_url:
        yield f"{pad}  {screen.paint(pin.compare_url, 'dim')}"
    for path, inner in _nested(pin):
        yield from _labelled(screen, indent + 2, "inside it", f"{path} {_inner_text(inner)}")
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
        f"Inside it, {code(path)}: {markdown(_inner_text(inner))}" for path, inner in _nested(pin)
    ]
    if not (remarks or pin.gained or pin.lost):
        return
    yield from ("", f"#### {code(pin.key)}" + (f" in {short(pin.commit)}" if pin.commit else ""))
    if remarks:
        yield from ("", *(f"- {remark}" for remark in remarks))
    if pin.restore:
        yield from ("", "To restore it:", "", *fenced([pin.restore], "sh"))
    if pin.impact is not None:
        rows, rest = impact_rows(pin)
        yield ""
        for change, label, places in rows:
            text = markdown(f"{change.message}. Used in {places}")
            yield f"- **{label.capitalize()}:** {code(change.name)}: {text}"
        yield f"- {_sentence(rest)}"
    yield from pin_commits(pin)


def pin_commits(pin: Pin) -> Iterator[str]:
    """Yield Markdown on what a pin lost and gained: what matters first, and the rest folded."""
    if overview := [
        f"- {label.capitalize()}: {markdown(text)}" for label, text in _overview(pin, 3)
    ]:
        yield from ("", *overview)
    yield from _details("lost", losses(pin), unfolded=True)
    if pin.summary:
        yield from _details("about security", pin.summary.security, unfolded=True)
        yield from _details("marked as breaking", pin.summary.breaking, unfolded=True)
        yield from _details("reverting earlier work", pin.summary.reverts, unfolded=True)
    yield from _details("gained", _gained(pin), 100)


def pin_table(pins: list[Pin]) -> Iterator[str]:
    noun = "Submodule" if all(pin.kind == SUBMODULE for pin in pins) else "Dependency"
    by_commit = any(pin.commit for pin in pins)
    yield ("| Commit " * by_commit + f"| {noun} | Change | Pin |")
    yield "| --- " * (3 + by_commit) + "|"
    for pin in pins:
        change = f"**{movement(pin)}**" if pin.goes_back else movement(pin)
        cells = [
            code(pin.key),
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
    changes = count(total, f"{report.noun} change")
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
        return f"No {report.noun} changes{seen} in {report.title}."
    broken = sum(change.breaks_us for pin in report.changes for change in pin.impact or ())
    impact = f" We still use {count(broken, 'name')} that broke." * bool(broken)
    return f"{'Passed: ' * bool(report.rules)}{changes}{seen} in {report.title}.{impact}"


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
    yield f"### {markdown(verdict(report))}"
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
