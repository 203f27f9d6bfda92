"""What the page tells of one commit when it is opened, as data for the script to lay out."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from commitlens.explain.report import Report
from commitlens.markup import ref_name, safe_url, short
from commitlens.model import ApiChange, Commit, FileChange, Later, Link
from commitlens.pins import wording
from commitlens.render.changes import api_text
from commitlens.render.commit import status_text
from commitlens.render.lists import later_text
from commitlens.render.page.rows import author_of, line, moment, paragraphs

#: A label, a text, and the address to which the text leads.
Fact = tuple[str, str, str | None]


class Details(TypedDict):
    facts: list[Fact]
    body: str
    #: Each file's path, and its lines or else what happened to it. None where they are unknown.
    files: list[tuple[str, tuple[int, int] | str]] | None


def details_of(report: Report, commits: Sequence[Commit]) -> Iterator[Details]:
    """Yield each commit's details, so that only a batch of them is in memory at a time."""
    listed = {commit.id for commit in commits}
    links = {short(c.id): c.link for c in report.audit.commits} if report.audit else {}
    omitted = {short(commit.id): commit.reason for commit in report.changelog.omitted}
    imported = report.imported()
    changes: dict[str | None, list[ApiChange]] = {}
    for change in report.api_changes or ():
        changes.setdefault(change.commit, []).append(change)

    def facts(commit: Commit) -> Iterator[Fact]:
        id = short(commit.id)
        yield "Commit", commit.id or "unknown", safe_url(commit.url)
        if commit.pull_request and commit.id not in imported:  # else it is another project's
            yield "Pull request", f"#{commit.pull_request}", safe_url(commit.pull_request_url)
        yield "Landed", moment(report.landed.get(commit.id or "")), None
        yield from _origin(commit, links.get(id))
        if id in omitted:
            yield "Not in notes", omitted[id], None
        for event in commit.later or ():
            place = f"#commit={short(event.id)}" if event.id in listed else None
            yield "Later", later_in_full(event), place
        for change in changes.get(commit.id, ()):
            label = {True: "Breaks API", None: "May break API", False: "API"}[change.breaking]
            yield label, api_text(change).replace("`", ""), None
        for pin in commit.submodules:
            yield "Submodule", f"{pin.path}: {wording.movement(pin)}", safe_url(pin.compare_url)
        yield from (("Warning", warning, None) for warning in commit.warnings)

    return (
        Details(
            facts=[(label, line(text), url) for label, text, url in facts(commit)],
            body=paragraphs((commit.message or "").partition("\n")[2].strip("\n")),
            files=None if commit.files is None else [_file(file) for file in commit.files],
        )
        for commit in commits
    )


def later_in_full(event: Later) -> str:
    return later_text(event) + (f": {event.subject}" if event.subject else "")


def _origin(commit: Commit, link: Link | None) -> Iterator[Fact]:
    for push in commit.pushes:
        by = f"by {push.pusher} " if push.pusher else ""
        yield "Pushed", f"{by}to {ref_name(push.ref)}, {moment(push.date)}", None
    yield "Written", f"by {author_of(commit)}, {moment(commit.author_date)}", None
    if link:
        yield "Mail", status_text(link), None
        yield from (("Mail", problem.message, None) for problem in link.mismatches)
    if commit.kind_reason:
        yield "Kind", f"{commit.kind}: {commit.kind_reason}", None


def _file(file: FileChange) -> tuple[str, tuple[int, int] | str]:
    path = line(f"{file.old_path} → {file.path}" if file.old_path else file.path)
    if file.binary or file.added is None or file.deleted is None:
        return path, "binary" if file.binary else file.status or "unknown"
    return path, (file.added, file.deleted)
