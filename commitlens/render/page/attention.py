"""The top of the page in words: the findings, what was looked into, and what could not be."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC
from typing import TypeVar

from commitlens.audit.refs import Gap, MovedTag
from commitlens.audit.verify import Audit
from commitlens.explain.findings import Removed
from commitlens.explain.report import Report
from commitlens.markup import count, listing, short
from commitlens.model import ApiChange, Pin, Push
from commitlens.render import audit
from commitlens.render.audit import Finding
from commitlens.render.lists import push_headline
from commitlens.render.page.details import later_in_full
from commitlens.render.page.rows import moment
from commitlens.semantics.public_api import LANGUAGES

Dated = TypeVar("Dated", Push, Gap, MovedTag)


@dataclass(slots=True)
class Attention:
    #: How many findings there are. The changes that break the API, or may, count as one.
    total: int
    findings: list[Finding]
    #: Each force push, with the commits that it removed.
    forced: list[tuple[Finding, list[Removed]]]
    breaking: list[ApiChange]
    may_break: list[ApiChange]
    #: The net moves that break, or may break, a name that we use.
    bumps: list[Pin]
    reverted: list[Finding]
    #: Commits lost or rewritten for a known reason, other than one of those pushes.
    explained: list[Finding]


def attention_of(report: Report) -> Attention:
    forced = []
    for push, removed in zip(report.forced, report.removed, strict=True):
        evidence = [
            "" if removed else "The mail does not say which commits it removed.",
            f"mail {push.message_id}" if push.message_id else "",
        ]
        title = f"{push_headline(push)}, {moment(push.date)}"
        forced.append((Finding("forced", title, evidence), removed))
    told = {short(commit.id) for removed in report.removed for commit in removed}
    found = audit.findings(_in_utc(report.audit)) if report.audit else []
    findings = [f for f in found if f.rule not in ("forced", audit.EXPLAINED)]
    explained = [f for f in found if f.rule == audit.EXPLAINED and f.title[:7] not in told]
    breaking = [change for change in report.api_changes or () if change.breaking]
    ids = set(report.reverted)
    reverted = [
        Finding("reverted", f"{short(c.id)} {c.subject}", list(map(later_in_full, c.later or ())))
        for c in report.every_commit()
        if c.id in ids
    ]
    may_break = [change for change in report.api_changes or () if change.breaking is None]
    bumps = [p for p in report.changelog.submodules if any(c.uses for c in p.impact or ())]
    total = len(report.suspects) + len(findings) + len(forced) + len(reverted) + len(bumps)
    total += bool(breaking or may_break)
    return Attention(total, findings, forced, breaking, may_break, bumps, reverted, explained)


def _in_utc(result: Audit) -> Audit:
    def moved(records: list[Dated]) -> list[Dated]:
        return [replace(r, date=r.date and r.date.astimezone(UTC)) for r in records]

    commits = [replace(commit, pushes=moved(commit.pushes)) for commit in result.commits]
    return replace(
        result, commits=commits, gaps=moved(result.gaps), moved_tags=moved(result.moved_tags)
    )


@dataclass(slots=True)
class Check:
    title: str
    text: str
    done: bool = False


def checks_of(report: Report) -> list[Check]:
    return [
        *_mail_checks(report),
        *_pin_checks(report),
        *_api_checks(report),
        *_input_checks(report),
    ]


def _mail_checks(report: Report) -> Iterator[Check]:
    if not report.cloned:
        yield Check("Force pushes", "Looked for in the mail.", done=True)
        yield Check(
            "No clone",
            "The mail was not compared with git, so altered or lost commits, gaps between pushes"
            " and moved tags would not show. Give `--repo DIR`.",
        )
    elif report.commits and not report.audit:
        yield Check(
            "No mail about these commits",
            "Force pushes, gaps between pushes and commits that differ from their announcement"
            " would not show. Give `--mail SOURCE`.",
        )
    elif report.audit:
        statuses = Counter(commit.link.status for commit in report.audit.commits)
        tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
        text = f"{audit.summary(report.audit)}{': ' * bool(tally)}{tally}."
        yield Check("Mail against the clone", text, done=True)
        if bare := statuses["present"]:
            text = f"The mail gives only an id and a subject for {count(bare, 'commit')}."
            yield Check("Contents not compared", text)
        if partly := audit.partly_checked(report.audit):
            yield Check("Contents compared in part", partly)
        if undecided := len(report.audit.undecided):
            text = f"It is not known whether {count(undecided, 'push was', 'pushes were')} forced."
            yield Check("Pushes", text)
        if beyond := sum(commit.beyond_clone for commit in report.audit.commits):
            text = f"It is too old, shallow or narrow to tell of {count(beyond, 'commit')}."
            yield Check("Beyond the clone", text)
        compared = {short(commit.id) for commit in report.audit.commits}
        if silent := sum(short(commit.id) not in compared for commit in report.commits):
            text = f"No announcement was compared with {silent:,} of the commits."
            yield Check("Commits without mail", text)


def _pin_checks(report: Report) -> Iterator[Check]:
    every = [*report.moves, *report.changelog.submodules]
    hidden = len(report.unseen)
    moves = [pin for pin in report.moves if pin.old and pin.new and pin.old != pin.new]
    if known := sum(pin.change != "unknown" for pin in moves):
        share = f"{known:,} of " * (known < len(moves))
        text = f"The direction of {share}{count(len(moves), 'move')} is known."
        yield Check("Submodules", text, done=True)
    elif report.commits and not (every or hidden):
        yield Check("Submodules", "No pin moved.", done=True)
    if paths := sorted({pin.path for pin in every if pin.change == "unknown"}):
        yield Check(
            "No submodule history",
            f"A rewind of {', '.join(paths)} would not show. Give `--submodule-repo PATH=DIR`.",
        )
    if hidden:
        yield Check(
            "Changes not seen",
            f"The changes of {count(hidden, 'commit')} are not all known, so the charts may"
            " count too little and a submodule may have moved unseen.",
        )


def _api_checks(report: Report) -> Iterator[Check]:
    title = "API and dependencies"
    places: dict[str, list[str]] = {}
    for text in dict.fromkeys(report.unjudged):
        place, colon, reason = text.partition(": ")
        if colon and " " not in place:
            places.setdefault(reason, []).append(place)
        else:
            yield Check(title, text[0].upper() + text[1:])
    for reason, paths in places.items():
        paths.sort(key=lambda path: path.count("/"))
        yield Check(title, f"{listing(paths, 4)}: {reason}")
    if report.unjudged or not report.commits:
        return
    if report.api_changes is None:
        yield Check(title, "They are compared only between the ends of a range `A..B` in a clone.")
    else:
        changes = count(len(report.api_changes), "change")
        text = f"{changes} to the public names of {', '.join(LANGUAGES)}, and"
        yield Check(title, f"{text} {len(report.dependencies or ()):,} to dependencies.", done=True)


def _input_checks(report: Report) -> Iterator[Check]:
    warnings = list(dict.fromkeys([*report.warnings, *report.input_warnings]))
    yield from (Check("Warning", warning) for warning in warnings if warning not in report.unjudged)
