"""Text for the commands that list things: `parse`, `log`, `pushes` and `ingest`."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import TYPE_CHECKING

from commitlens.markup import count, listing, ref_name, short, when
from commitlens.model import Commit, EventNotice, Later, Notice, OtherNotice, PushNotice, Revision
from commitlens.render.data import totals
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.index.writer import IngestReport

_ROWS = 10
_LATER_STYLES: dict[str | None, str] = {
    "reverted": "red",
    "fixed": "yellow",
    "pending": "yellow",
    "landed": "green",
    "superseded": "dim",
}
VERBS = {
    "force_pushed": "force-pushed",
    "commented": "commented on",
    "edited": "edited a comment on",
    "removed": "removed a comment on",
}


def day(notice: Notice) -> str:
    return when(notice.date) if notice.date else notice.day or ""


def push_headline(push: PushNotice) -> str:
    """Return a line that says who did what to which ref."""
    ref, who = ref_name(push.ref), push.pusher or "someone"
    if push.action in ("created", "deleted"):
        id = push.new or push.old
        place = f" {'at' if push.new else 'from'} {short(id)}" if id else ""
        return f"{who} {push.action} {ref}{place}"
    if not (push.ref or push.pusher):
        return {"diff": "a diff", "general": "a commit"}.get(push.emitter or "", "a patch")
    ends = f" {short(push.old)} -> {short(push.new)}" if push.old and push.new else ""
    gained = any(not row.is_removal for row in push.revisions)
    verb = "force-pushed" if gained or not push.revisions else "rewound"
    moved = "moved" if ref.startswith("tag ") and push.action else "pushed to"
    return f"{who} {verb if push.forced else moved} {ref}{ends}"


def row_lines(rows: list[Revision], screen: Screen, most: int = _ROWS) -> Iterator[str]:
    lost = [row for row in rows if row.is_removal]
    gained = [row for row in rows if not row.is_removal]
    for row in lost + gained[:most]:
        verb = screen.paint(f"{row.verb:>9}", "red" if row.is_removal else "dim")
        subject = (row.subject or "") + "..." * row.cut
        yield f"{verb} {screen.paint(short(row.id), 'yellow')} {screen.fit(subject, 18)}".rstrip()
    if len(gained) > most:
        yield screen.paint(f"{'':10}and {len(gained) - most:,} more", "dim")


def _size(commit: Commit) -> str:
    if commit.files is None:
        return ""
    lines = totals(commit)
    return count(len(commit.files), "file") + (" +{:,} -{:,}".format(*lines) if lines else "")


def notices_text(notices: Iterable[Notice], screen: Screen) -> Iterator[str]:
    for number, notice in enumerate(notices):
        if number:
            yield ""
        head = f"{notice.type:<6}"
        if isinstance(notice, PushNotice):
            yield from screen.hang(
                head, push_headline(notice), "bold", "red" * bool(notice.forced), head_style="green"
            )
        elif isinstance(notice, EventNotice):
            what = f"{VERBS.get(notice.action, notice.action)} #{notice.number}"
            yield from screen.hang(
                head, f"{notice.actor or 'someone'} {what}", "bold", head_style="blue"
            )
        else:
            yield from screen.hang(head, notice.subject or "(no subject)", head_style="dim")
        facts = [
            notice.repo,
            day(notice),
            notice.emitter,
            notice.cut and f"cut: {', '.join(notice.cut)}",
        ]
        if text := ", ".join(fact for fact in facts if isinstance(fact, str) and fact):
            yield from screen.wrap(text, 6, "dim")
        yield from _notice_body(notice, screen)
        for warning in notice.warnings:
            yield from screen.hang("      warning: ", warning, head_style="yellow")


def _notice_body(notice: Notice, screen: Screen) -> Iterator[str]:
    if isinstance(notice, OtherNotice):
        yield from screen.wrap(notice.reason, 6)
    elif isinstance(notice, EventNotice):
        said = notice.body and "> " + " ".join(notice.body[:500].split())
        yield from (
            f"      {screen.fit(text, 6)}" for text in (notice.title, notice.path, said) if text
        )
    elif isinstance(notice, PushNotice):
        described = {short(commit.id) for commit in notice.commits}
        yield from row_lines(
            [row for row in notice.revisions if short(row.id) not in described], screen
        )
        for commit in notice.commits:
            if commit.id or commit.subject:
                id = screen.paint(short(commit.id), "yellow") + " " if commit.id else ""
                yield f"   commit {id}{screen.fit(commit.subject or '', 18)}"
            state = f"diff {commit.diff}"
            areas = commit.areas and f"in {listing(commit.areas, 3)}"
            facts = [
                commit.author.name and f"by {commit.author.name}",
                f"{_size(commit)} {areas or ''}".strip(),
                state,
            ]
            yield from screen.wrap("; ".join(filter(None, facts)), 10)
            for warning in commit.warnings:
                yield from screen.hang("          warning: ", warning, head_style="yellow")


def log_text(commits: Iterable[Commit], screen: Screen) -> Iterator[str]:
    for commit in commits:
        date = commit.pushes[0].date if commit.pushes else None
        date = date or commit.author_date
        stamp = f"{date:%Y-%m-%d}" if date else " " * 10
        subject = (commit.subject or "") + "..." * ("subject" in commit.cut)
        id = screen.paint(short(commit.id), "yellow")
        yield f"{id} {screen.paint(stamp, 'dim')} {screen.fit(subject, 19)}"
        refs = list(dict.fromkeys(ref_name(push.ref) for push in commit.pushes))
        pusher = next((f"{push.pusher} " for push in commit.pushes if push.pusher), "")
        facts = [
            commit.kind,
            commit.author.name,
            _size(commit),
            refs and f"{pusher}-> {listing(refs, 2)}",
        ]
        text = "; ".join(
            fact for fact in [*facts, listing(commit.areas, 2)] if isinstance(fact, str) and fact
        )
        yield " " * 8 + screen.paint(screen.fit(text, 8), "dim")
        yield from later_lines(commit.later or (), screen)


def later_text(later: Later) -> str:
    """One thing that became of a change, such as "backported as 1a2b3c4 on 1.x, in v1.0.1"."""
    if later.relation == "superseded":
        return f"superseded by {later.id}"
    word = "by" if later.relation in ("reverted", "reapplied", "fixed") else "as"
    facts = [
        "partly " * bool(later.partial)
        + f"{later.relation} {word} {short(later.id)}"
        + (f" on {listing(later.branches, 2)}" if later.branches else ""),
        later.first_tag and f"first in {later.first_tag}",
        later.changed and not later.partial and "with changes",
    ]
    return ", ".join(fact for fact in facts if isinstance(fact, str) and fact)


def later_lines(later: Iterable[Later], screen: Screen, indent: int = 8) -> Iterator[str]:
    for entry in later:
        yield from screen.wrap(
            later_text(entry), indent, _LATER_STYLES.get(entry.relation, "green")
        )


def patches_text(patches: Iterable[Commit], screen: Screen) -> Iterator[str]:
    last = None
    for patch in patches:
        if (series := patch.series) and (series.id, series.version) != last:
            if last:
                yield ""
            last = series.id, series.version
            facts = [
                patch.author.name or patch.author.email,
                series.version > 1 and f"v{series.version}",
            ]
            stamp = f"{series.sent:%Y-%m-%d} " if series.sent else ""
            yield screen.paint(stamp, "dim") + screen.paint(
                ", ".join(f for f in facts if f), "bold"
            )
        place = f"{series.number}/{series.total} " if series and (series.total or 0) > 1 else ""
        state = screen.paint(f"{patch.state or 'unknown':<10}", _LATER_STYLES.get(patch.state, ""))
        yield f"  {state} {screen.fit(place + (patch.subject or ''), 13)}"
        yield from later_lines(patch.later or (), screen, 13)
        if not patch.later and patch.message_id:
            yield from screen.wrap(patch.message_id, 13, "dim")


def pushes_text(pushes: Iterable[PushNotice], screen: Screen) -> Iterator[str]:
    """Yield the lines for a list of pushes, naming repositories once there are several."""
    pushes, ahead = tee(pushes)
    repos = {push.repo for push in islice(ahead, 20) if push.repo}
    del ahead
    for push in pushes:
        if push.repo and push.repo not in repos:
            if len(repos) == 1:
                yield screen.paint(f"The pushes above are in {min(repos)}.", "dim")
            repos.add(push.repo)
        several = len(repos) > 1
        headline = push_headline(push) + (f" in {push.repo}" if several and push.repo else "")
        yield from screen.hang(
            f"{day(push) or 'date unknown':<22} ",
            headline,
            "red" if push.forced else "bold",
            head_style="dim",
        )
        yield from row_lines(push.revisions, screen, most=5)
        if "revisions" in push.cut:
            yield screen.paint(f"{'':10}the mail is cut here", "dim")


def ingest_text(report: "IngestReport", screen: Screen) -> Iterator[str]:
    if report.rebuilt is not None:
        yield f"Derived {count(report.rebuilt, 'notice')} again from the stored mail"
    if report.read or report.rebuilt is None:
        yield from _tally(report, screen)
    yield screen.paint(f"Index: {report.index}", "dim")


def _tally(report: "IngestReport", screen: Screen) -> Iterator[str]:
    yield screen.paint(f"Read {count(report.read, 'message')}", "bold")
    kinds = [
        (report.pushes, "about pushes"),
        (report.events, "about issues and pull requests"),
        (report.other, "other"),
        (report.superseded, "in place of a poorer copy"),
    ]
    width = len(f"{report.read:,}") + 2
    yield f"{report.added:>{width},} added"
    for number, what in kinds:
        if number:
            yield screen.paint(f"{number:>{2 * width},} {what}", "dim")
    yield f"{report.duplicates:>{width},} already in the index"
    yield screen.paint(f"{report.skipped:>{width},} skipped", "yellow" * bool(report.skipped))
