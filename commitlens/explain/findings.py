"""What a report works out for itself: what needs attention, what force pushes removed, and when
each commit landed.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from commitlens.audit.refs import removal_text
from commitlens.audit.verify import Audit, Checked, run_audit
from commitlens.history.filters import Filter
from commitlens.history.ranges import split_range
from commitlens.model import ApiChange, Commit, Pin, Push, PushNotice
from commitlens.notes.entries import Changelog
from commitlens.project.project import Project

_TURNS = ("reverted", "reapplied")


def loses_commits(pin: Pin) -> bool:
    """Whether a pin left commits behind that are not all known to be on its new side too."""
    return pin.goes_back and pin.dropped != 0


def suspect_pins(moves: list[Pin], net: list[Pin]) -> list[Pin]:
    """Return the pins that lost commits or changed their URL: in a move, or else in the `net`."""

    def is_suspect(pin: Pin) -> bool:
        stayed = pin.change not in ("added", "removed")
        redirected = stayed and pin.url and pin.old_url and pin.url != pin.old_url
        return loses_commits(pin) or bool(redirected)

    moves = list(filter(is_suspect, moves))
    told = {(pin.path, loses_commits(pin)) for pin in moves}
    net = list(filter(is_suspect, net))
    return moves + [pin for pin in net if (pin.path, loses_commits(pin)) not in told]


def reverted_since(commits: list[Commit]) -> list[str]:
    """Return the report's commits that a commit outside the report reverted."""
    ids, reverted = {(commit.id or "")[:7] for commit in commits}, []
    for commit in commits:
        turns = [later for later in commit.later or () if later.relation in _TURNS]
        within = [later for later in turns if later.id[:7] in ids]
        stands = not within or within[-1].relation == "reapplied"
        if commit.id and stands and turns and turns[-1].relation == "reverted":
            reverted.append(commit.id)
    return reverted


def flags_of(
    suspects: list[Pin],
    notes: Changelog,
    audit: Audit | None,
    api_changes: list[ApiChange],
    reverted: list[str],
) -> dict[str, list[str]]:
    """Return the words that mark a commit in the table, by its short id."""
    marks = [
        (pin.commit, f"submodule {pin.change if loses_commits(pin) else 'URL changed'}")
        for pin in suspects
        if pin.commit
    ]
    marks += [(o.id, "discarded") for o in notes.omitted if o.code == "discarded"]
    marks += [(c.commit, "breaks API") for c in api_changes if c.breaking and c.commit]
    marks += [(c.commit, "may break API") for c in api_changes if c.breaking is None and c.commit]
    marks += [(id, "reverted later") for id in reverted]
    if audit:
        marks += [(id, "unannounced") for id in audit.unannounced]
        for checked in audit.commits:
            if checked.link.status in ("differs", "rewritten", "missing"):
                marks.append((checked.id, checked.link.status))
    flags: dict[str, list[str]] = {}
    for id, word in dict.fromkeys(marks):
        flags.setdefault(id[:7], []).append(word)
    return flags


@dataclass(slots=True)
class Removed:
    """A commit that a force push took off its branch."""

    id: str
    subject: str | None
    #: "kept" on some ref, "rewritten" as `commit`, "unreachable" in the clone, or "missing" from
    #: it. None where there is no clone to tell.
    fate: Literal["kept", "rewritten", "unreachable", "missing"] | None = None
    commit: str | None = None


def find_removed(
    project: Project, forced: Sequence[PushNotice], audit: Audit | None
) -> list[list[Removed]]:
    """Return, for each of `forced`, the commits that it removed and where they are now."""
    listed = [[row for row in push.revisions if row.is_removal] for push in forced]
    whole = all(rows and not push.cut for push, rows in zip(forced, listed, strict=True))
    wanted = {row.id[:7] for rows in listed for row in rows}
    checked = {commit.id[:7]: commit for commit in audit.commits} if audit else {}
    if audit and not (whole and wanted <= checked.keys()):  # they arrived outside the report
        branches = Filter(branches=sorted({push.ref for push in forced if push.ref}))
        more = run_audit(project, branches, only=wanted if whole else None)
        checked |= {commit.id[:7]: commit for commit in more.commits}

    found, untold = [], {id: commit for id, commit in checked.items() if commit.link.explanation}
    for push, rows in zip(forced, listed, strict=True):
        subjects = {row.id[:7]: row.subject for row in rows}
        if push.cut or not rows:
            subjects |= {id: c.subject for id, c in untold.items() if _is_blamed(push, c)}
        found.append([_removed(id, subject, checked.get(id)) for id, subject in subjects.items()])
        for id in subjects:
            untold.pop(id, None)
    return found


def _is_blamed(push: PushNotice, commit: Checked) -> bool:
    """Whether the audit attributes a commit's loss to a push that does not list it."""
    before = any(arrival.date and arrival.date < push.when for arrival in commit.pushes)
    return before and commit.link.explanation == removal_text(push)


def _removed(id: str, subject: str | None, checked: Checked | None) -> Removed:
    if not checked:
        return Removed(id, subject)
    link, removed = checked.link, Removed(checked.id, checked.subject or subject)
    if link.status == "rewritten":
        removed.fate, removed.commit = "rewritten", link.commit
    elif not checked.beyond_clone:
        removed.fate = "kept" if link.reachable else "unreachable" if link.commit else "missing"
    return removed


def first_parents(by_id: Mapping[str | None, Commit], tip: str | None) -> list[Commit]:
    """Return `tip`, its first parent, and so on, as far as `by_id` has them."""
    line = []
    while commit := by_id.get(tip):
        line.append(commit)
        tip = commit.parents[0] if commit.parents else ""
    return line


def landed_on_branch(commits: Sequence[Commit], notes: Changelog) -> dict[str, datetime]:
    """Return when each commit of the notes' range, given newest first, reached its branch.

    That is its first push there. Without one, it is the date of the first parent that brought it,
    so a pull request or an imported history lands with its merge. A branch that takes pull requests
    itself, such as `develop`, is a place to land too.
    """
    waiting = {commit.id: commit for commit in commits}
    unfolded = {omitted.id for omitted in notes.omitted if omitted.code == "merge"}
    named = f"refs/heads/{split_range(notes.range or '')[1]}"
    landed: dict[str, datetime] = {}

    def steps(line: list[Commit], preferred: str | None) -> list[tuple[Commit, str | None]]:
        """Return each commit of a line with the ref to which most of the line was pushed."""
        refs = Counter(push.ref for commit in line for push in commit.pushes)
        branch = max(refs, key=lambda ref: (refs[ref], ref == preferred), default=None)
        return [(commit, branch) for commit in line]

    def pushed(commit: Commit, branch: str | None) -> datetime | None:
        return _first(push for push in commit.pushes if push.ref == branch)

    ahead = steps(first_parents(waiting, commits[0].id), named) if commits else []
    while ahead:
        step, branch = ahead.pop()
        if step.id in unfolded and step.parents:
            unfolded.remove(step.id)
            side = first_parents(waiting, step.parents[-1])
            if any(commit.pull_request for commit in (step, *side)):
                ahead += [(step, branch), *steps(side, None)]
                continue
        date, brought = pushed(step, branch) or step.commit_date, [step.id]
        while brought:
            if commit := waiting.pop(brought.pop(), None):
                brought += commit.parents or ()
                if moment := pushed(commit, branch) or date:
                    landed[commit.id or ""] = moment.astimezone(UTC)
    return landed


def landed_by_mail(commits: Sequence[Commit], where: Filter) -> dict[str, datetime]:
    """Return each commit's first push within `where`; without one, when it was made."""
    landed = {}
    for commit in commits:
        pushed = _first(filter(where.takes_push, commit.pushes))
        if commit.id and (date := pushed or commit.commit_date or commit.author_date):
            landed[commit.id] = date.astimezone(UTC)
    return landed


def _first(pushes: Iterable[Push]) -> datetime | None:
    return min((push.date for push in pushes if push.date), default=None)
