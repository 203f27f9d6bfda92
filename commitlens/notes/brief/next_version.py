"""Name the version that a span's entries call for."""

from collections.abc import Sequence
from datetime import date

from commitlens.history.releases import Release, same_version
from commitlens.notes.entries import Entry
from commitlens.notes.past.versions import (
    Scheme,
    after,
    by_calendar,
    part_to_raise,
    spelt_like,
    with_usual_parts,
)
from commitlens.notes.spans import Span
from commitlens.project.project import Project


def next_version(
    project: Project, span: Span, scheme: Scheme, entries: Sequence[Entry], size: int, today: date
) -> tuple[str, int, str]:
    """Return the next tag's name, the index of the part that it raises, and the reason."""
    last, family = scheme.last, project.releases.families[scheme.last.family]
    part, why = part_to_raise(scheme, entries, size)
    finals = [r for r in family if r.is_final and r.number < last.number] + [last]
    if last.is_final and (numbers := by_calendar(finals, part, today)):
        return (
            spelt_like(last.name, numbers, (r.name for r in finals[-6:])),
            0,
            "the versions follow the calendar",
        )
    numbers = after(last, part)
    for candidate in [last, *_awaited(project, span, family, last)]:
        own = after(candidate, 2)
        if not candidate.is_final and own >= numbers:
            numbers, why = own, f"it completes {candidate.name}"
    numbers = with_usual_parts(numbers, finals) if last.is_final else numbers
    return spelt_like(last.name, numbers), part, why


def released_elsewhere(project: Project, span: Span, last: Release, name: str) -> Release | None:
    """Return the release of the version `name`, if there is one that lacks the span's end."""
    family = project.releases.families[last.family]
    taken = next((release for release in family if same_version(release.name, name)), None)
    if not taken or span.end.tag:
        return None
    ahead = project.clone("a range").history.graph([span.end.commit, f"^{taken.commit}"])
    return taken if ahead.parents else None


def _awaited(
    project: Project, span: Span, family: Sequence[Release], last: Release
) -> list[Release]:
    """Return the pre-releases after `last` that hold commits of the span, and have no final yet."""
    done = {release.number.version.release for release in family if release.is_final}
    pending = [r for r in family if r.number > last.number and r.number.version.release not in done]
    if not pending:
        return []
    tips = [release.commit for release in pending]
    graph = project.clone("a range").history.graph([*tips, f"^{last.commit}"])
    ids = {commit.id for commit in span.commits}
    return [r for r in pending if not ids.isdisjoint(graph.reach([r.commit]))]
