"""The findings of `verify`, each with its evidence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from commitlens.markup import count, listing, ref_name, short, when
from commitlens.model import PushNotice
from commitlens.render.commit import STATUS_STYLES, pushed, status_text
from commitlens.render.lists import push_headline
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.audit.verify import Audit, Checked

EXPLAINED = "explained"
#: Each rule's findings, in the order in which they are shown.
HEADINGS = {
    "differs": "Commits that differ from their mail",
    "missing": "Commits lost without explanation",
    "rewritten": "Commits rewritten without explanation",
    "gap": "Gaps between pushes",
    "unannounced": "Commits that no mail mentions",
    "forced": "Force pushes",
    "rewind": "Submodules that went back",
    "moved-tag": "Tags that moved",
    "unchecked": "Commits and pushes that were not checked in full",
    EXPLAINED: "Commits lost or rewritten, with an explanation",
}
_STATUSES = ("verified", "present", "differs", "rewritten", "missing")
_LISTED = 20
_UNDECIDED = "neither the mail nor the clone tells whether it was forced"


@dataclass(slots=True)
class Finding:
    rule: str
    title: str
    evidence: list[str]


def findings(audit: "Audit") -> list[Finding]:
    found = [finding for commit in audit.commits for finding in _of_commit(commit)]
    for gap in audit.gaps:
        ended = f"ended at {short(gap.expected)}" if gap.expected else "deleted it"
        starts = f"starts from {short(gap.found)}" if gap.found else "creates it"
        mails = " and ".join(filter(None, [gap.after, gap.before]))
        evidence = [f"the last push {ended} but the next {starts}", mails and f"mails {mails}"]
        found.append(Finding("gap", f"{ref_name(gap.ref)}, before {when(gap.date)}", evidence))
    for silent in audit.unannounced_commits:
        evidence = [f"by {silent.author}, on {ref_name(silent.ref)} in the clone"]
        found.append(Finding("unannounced", f"{short(silent.id)} {silent.subject}", evidence))
    found += map(forced_finding, audit.forced)
    for tag in audit.moved_tags:
        told = f"by {tag.pusher or 'someone'}, {when(tag.date)}"
        evidence = [told if tag.announced else "the clone has it there, but no mail says so"]
        found.append(
            Finding(
                "moved-tag", f"{ref_name(tag.ref)} {short(tag.old)} -> {short(tag.new)}", evidence
            )
        )
    found += [
        Finding("unchecked", f"{push_headline(push)}, {when(push.date)}", [_UNDECIDED])
        for push in audit.undecided
    ]
    found += [Finding("unchecked", "Not looked at", [why]) for why in audit.unread]
    # Where the mail has no diffs, that is every commit; they are only counted unless asked for.
    found = [
        finding for finding in found if finding.rule != "unchecked" or "unchecked" in audit.rules
    ]
    return sorted(found, key=lambda finding: list(HEADINGS).index(finding.rule))


def forced_finding(push: PushNotice) -> Finding:
    lost = [row for row in push.revisions if row.is_removal]
    rows = [f"{row.verb} {short(row.id)} {row.subject or ''}" for row in lost[:5]]
    rows += [f"and {len(lost) - 5:,} more"] if len(lost) > 5 else []
    mail = f"mail {push.message_id}" if push.message_id else ""
    return Finding("forced", f"{push_headline(push)}, {when(push.date)}", [*rows, mail])


def _of_commit(commit: "Checked") -> Iterator[Finding]:
    link, title = commit.link, f"{short(commit.id)} {commit.subject or ''}"
    origin = [
        f"pushed {pushed(commit.pushes[0])}" if commit.pushes else "",
        f"mail {commit.evidence}",
    ]
    absent = "in the clone, but no branch or tag leads to it"
    state = absent if link.reachable is False else status_text(link)
    for rule in commit.breaks:
        facts = [problem.message for problem in link.mismatches] if rule == "differs" else [state]
        if rule == "unchecked":
            lines = link.unchecked and f"lines not compared: {listing(link.unchecked, 3)}"
            facts = [lines or link.explanation or state]
        yield Finding(rule, title, [*facts, *origin])
    if commit.is_displaced and link.explanation:
        yield Finding(EXPLAINED, title, [state, link.explanation])


def verdict(audit: "Audit") -> str:
    if audit.broken:
        return f"Failed on: {', '.join(audit.broken)}"
    if audit.failed:
        return "Could not look at everything that the mail announces"
    return f"Passed: nothing found of what would fail ({', '.join(audit.rules)})"


def summary(audit: "Audit") -> str:
    commits = count(len(audit.commits), "announced commit")
    return f"{commits} in {count(audit.pushes, 'push', 'pushes')}"


def partly_checked(audit: "Audit") -> str | None:
    ids = [short(c.id) for c in audit.commits if c.link.status == "verified" and c.link.unchecked]
    if not ids:
        return None
    return (
        f"In {len(ids):,} of the verified, the mail or the clone lacks some changed lines, which"
        f" were not compared: {listing(ids, 3)}."
    )


def _displaced(commits: list["Checked"]) -> str:
    """Return text that counts the lost or rewritten commits, explained and not."""
    gone = [commit for commit in commits if commit.is_displaced]
    explained = sum(bool(commit.link.explanation) for commit in gone)
    in_clone = gone and gone[0].link.reachable is False
    lead = f", {len(gone):,} of them on no branch or tag" if in_clone else ""
    return f"{lead}: {explained:,} explained, {len(gone) - explained:,} not" if gone else ""


def audit_text(audit: "Audit", screen: Screen) -> Iterator[str]:
    found = findings(audit)
    rules = Counter(finding.rule for finding in found)
    width = len(f"{max([len(audit.commits), *rules.values()]):,}") + 2
    yield screen.paint(summary(audit), "bold")
    for status in _STATUSES:
        if own := [commit for commit in audit.commits if commit.link.status == status]:
            text = f"{len(own):>{width},} {status}{_displaced(own)}"
            yield screen.paint(text, STATUS_STYLES.get(status, ""))
    if partly := partly_checked(audit):
        yield from screen.wrap(partly, 0, "yellow")
    if audit.undecided:
        pushes = count(len(audit.undecided), "push", "pushes")
        yield from screen.wrap(f"Of {pushes}, {_UNDECIDED}.", 0, "yellow")
    yield from ("", screen.paint("Findings" if found else "No findings", "bold"))
    for rule, number in rules.items():
        style = "red" if rule in audit.rules else "dim" if rule == EXPLAINED else "yellow"
        yield screen.paint(f"{number:>{width},} {rule:<12} {HEADINGS[rule].lower()}", style)
        lost = [c.link for c in audit.commits if "missing" in c.breaks] if rule == "missing" else []
        if dangling := sum(link.status != "missing" for link in lost):
            parts = f"{len(lost) - dangling:,} not in the clone, {dangling:,} on no branch or tag"
            yield screen.paint(" " * (width + 14) + parts, style)
    yield from ("", screen.paint(verdict(audit), "bold", "red" if audit.failed else "green"))
    for text in audit.unseen[:_LISTED]:
        yield from screen.wrap(text, 2, "yellow")
    if (more := len(audit.unseen) - _LISTED) > 0:
        yield f"  and {more:,} more; --format json has them all"

    yield from findings_text(found, audit.rules, screen)


def findings_text(found: list[Finding], rules: list[str], screen: Screen) -> Iterator[str]:
    """The findings under their headings: all of those that `rules` name, and some of the others."""
    for rule, number in Counter(finding.rule for finding in found).items():
        yield from ("", screen.paint(HEADINGS[rule], "bold"))
        most = number if rule in rules else _LISTED
        for finding in [finding for finding in found if finding.rule == rule][:most]:
            yield f"  {screen.fit(finding.title, 2)}"
            for text in filter(None, finding.evidence):
                yield from screen.wrap(text, 6, "dim")
        if number > most:
            yield f"  and {number - most:,} more; --format json has them all"
