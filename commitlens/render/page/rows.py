"""The rows of the table of commits, and text and dates as the page shows them.

The charts count these same rows, so the two always agree.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, TypedDict

from markupsafe import Markup, escape

from commitlens.explain.report import Report
from commitlens.markup import clean, ref_name, short, when
from commitlens.model import Commit, FileChange
from commitlens.render.data import totals

_LONGEST_LINE = 2000
_LONGEST_MESSAGE = 20_000

Facet = Literal["kind", "area", "role", "author", "pusher", "branch", "mark"]
#: What the table can be filtered by, each with its label.
FACETS: dict[Facet, str] = {
    "kind": "Kind", "area": "Area", "role": "Role of files", "author": "Author",
    "pusher": "Pusher", "branch": "Pushed to", "mark": "Mark",
}  # fmt: skip
#: The kind of a commit from another repository's history. Its paths are not this project's.
IMPORTED = "imported"


def line(value: object, most: int = _LONGEST_LINE) -> str:
    """Return `value` on one line, with control characters spelled out and a limit on its length."""
    text = str(value)
    if len(text) <= most and text.isprintable():
        return text
    return clean(text[:most]) + "..." * (len(text) > most)


def paragraphs(text: str) -> str:
    """Return a commit's message as `line` does, but with its line breaks."""
    lines = text[:_LONGEST_MESSAGE].replace("\r\n", "\n").split("\n")
    return "\n".join(map(clean, lines)) + "..." * (len(text) > _LONGEST_MESSAGE)


def prose(text: str) -> Markup:
    """Return a line as HTML, with what stands between backticks set as code."""
    shown = str(escape(line(text)))
    if "`" not in shown:
        return Markup(shown)
    parts = shown.split("`") if shown.count("`") % 2 == 0 else [shown]
    return Markup("".join(f"<code>{p}</code>" if n % 2 else p for n, p in enumerate(parts)))


def moment(date: datetime | None) -> str:
    return when(date and date.astimezone(UTC))


class Row(TypedDict):
    id: str
    subject: str
    #: In UTC, as 2024-05-06T09:00, so that a prefix names a period. Empty where it is unknown.
    landed: str
    lines: tuple[int, int] | None
    #: Other words that a search finds it by.
    also: str
    #: The marks that need attention.
    flags: list[str]
    kind: list[str]
    area: list[str]
    role: list[str]
    author: list[str]
    pusher: list[str]
    branch: list[str]
    mark: list[str]


class Areas:
    """The areas that some commits touch. As for `log --area`, each includes its sub-folders."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        places = {(f.component, f.area) for commit in commits for f in commit.files or ()}
        names = {component or area for component, area in places}
        self._around: dict[tuple[str | None, str | None], list[str]] = {}
        for place in places:
            outer = (
                name.rsplit("/", depth)[0]
                for name in filter(None, place)
                for depth in range(name.count("/") + 1)
            )
            self._around[place] = [name for name in dict.fromkeys(outer) if name in names]

    def of(self, file: FileChange) -> list[str]:
        """Return a file's own area, and then the others that contain it."""
        return self._around[file.component, file.area]


def rows_of(report: Report, commits: Sequence[Commit]) -> list[Row]:
    imported = report.imported()
    areas = Areas(commit for commit in commits if commit.id not in imported)
    return [_row(report, commit, commit.id in imported, areas) for commit in commits]


def author_of(commit: Commit) -> str:
    return (commit.mapped_author or commit.author).name or "unknown"


def _row(report: Report, commit: Commit, imported: bool, areas: Areas) -> Row:
    files = () if imported else commit.files or ()
    landed, flags = report.landed.get(commit.id or ""), report.flags.get(short(commit.id), [])
    later = [event.relation for event in commit.later or ()]
    number = f"#{commit.pull_request}" if commit.pull_request and not imported else ""
    return Row(
        id=commit.id or "",
        subject=line(commit.subject or "(no subject)") + "..." * ("subject" in commit.cut),
        landed=landed.isoformat()[:16] if landed else "",
        lines=totals(commit),
        also=line(f"{number} {commit.author.name or ''}"),
        flags=flags,
        kind=[IMPORTED if imported else commit.kind],
        area=_distinct(name for file in files for name in areas.of(file)),
        role=_distinct(file.role for file in files),
        author=[line(author_of(commit))],
        pusher=_distinct(push.pusher for push in commit.pushes),
        branch=_distinct(push.ref and ref_name(push.ref) for push in commit.pushes),
        mark=_distinct([*flags, *(f"{word} later" for word in later), "merge" * commit.is_merge]),
    )


def _distinct(values: Iterable[str | None]) -> list[str]:
    return [line(value) for value in dict.fromkeys(values) if value]
