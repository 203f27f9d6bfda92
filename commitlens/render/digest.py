"""A digest, as text and as Markdown."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from commitlens.markup import code, count, link, listing, markdown, ref_name, short
from commitlens.model import Commit
from commitlens.pins import wording
from commitlens.render.audit import EXPLAINED, HEADINGS, Finding, findings, findings_text
from commitlens.render.lists import push_headline
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.audit.digest import Branch, Digest


def _headline(digest: "Digest") -> str:
    pushes = [push for branch in digest.branches for push in branch.pushes]
    if not pushes:
        return "No new pushes"
    days = sorted({f"{push.date:%Y-%m-%d}" for push in pushes if push.date})
    span = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
    commits = {commit.id for branch in digest.branches for commit in branch.commits}
    what = f"{count(len(pushes), 'push', 'pushes')} with {count(len(commits), 'commit')}"
    return f"{what}, {span}" if span else what


def _title(branch: "Branch", digest: "Digest") -> str:
    several = len({other.repo for other in digest.branches if other.repo}) > 1
    return ref_name(branch.ref) + (f" in {branch.repo}" if several and branch.repo else "")


def _facts(branch: "Branch") -> Iterator[str]:
    """Yield who pushed how much, what else they did to the ref, and which areas changed."""
    if branch.commits:
        pushers = list(dict.fromkeys(push.pusher for push in branch.pushes if push.pusher))
        pushes = count(len(branch.pushes), "push", "pushes")
        by = f" by {listing(pushers, 4)}" if pushers else ""
        yield f"{count(len(branch.commits), 'commit')} in {pushes}{by}"
    for push in branch.pushes:
        if push.action in ("created", "deleted") or not branch.commits:
            yield push_headline(push)
    if branch.areas:
        yield "areas: " + listing([f"{area} ({n:,})" for area, n in branch.areas.items()], 8)


def _credit(commit: Commit) -> str:
    return f" ({commit.author.name})" if commit.author.name else ""


def _attention(digest: "Digest") -> list[Finding]:
    found = [finding for finding in findings(digest.audit) if finding.rule != EXPLAINED]
    for pin in digest.rewinds:
        title = f"{pin.path} {wording.movement(pin)}, {wording.ends(pin)}"
        found.append(Finding("rewind", title, [f"in {short(pin.commit)} {pin.subject or ''}"]))
    return sorted(found, key=lambda finding: list(HEADINGS).index(finding.rule))


def _closing(digest: "Digest") -> Iterator[str]:
    if undecided := len(digest.audit.undecided):
        yield f"Cannot tell whether {count(undecided, 'push was', 'pushes were')} forced."
    yield from (f"Could not look: {text}" for text in digest.unseen)
    if digest.broken:
        yield f"Failed on: {', '.join(digest.broken)}"


def digest_text(digest: "Digest", screen: Screen) -> Iterator[str]:
    yield screen.paint(_headline(digest), "bold")
    for branch in digest.branches:
        yield from ("", screen.paint(_title(branch, digest), "bold"))
        for fact in _facts(branch):
            yield from screen.wrap(fact, 2, "dim")
        for commit in branch.commits:
            text = screen.fit((commit.subject or "") + _credit(commit), 10)
            yield f"  {screen.paint(short(commit.id), 'yellow')} {text}"
    yield from findings_text(_attention(digest), list(HEADINGS), screen)
    for line in _closing(digest):
        yield from ("", screen.paint(line, "red" if digest.failed else "yellow"))


def digest_markdown(digest: "Digest") -> Iterator[str]:
    yield f"## {_headline(digest)}"
    for branch in digest.branches:
        yield from ("", f"### {markdown(_title(branch, digest))}", "")
        yield from (markdown("; ".join(_facts(branch))), "")
        for commit in branch.commits:
            text = markdown((commit.subject or "") + _credit(commit))
            yield f"- {link(code(short(commit.id)), commit.url)} {text}"
    for rule, found in groupby(_attention(digest), key=lambda finding: finding.rule):
        yield from ("", f"### {HEADINGS[rule]}", "")
        for finding in found:
            yield f"- {markdown(finding.title)}"
            yield from (f"  - {markdown(text)}" for text in finding.evidence if text)
    for line in _closing(digest):
        yield from ("", f"**{markdown(line)}**")
