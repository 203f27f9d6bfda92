"""A pull request's timeline, as text and Markdown."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from commitlens.markup import code, link, listing, markdown, short
from commitlens.model import EventNotice
from commitlens.notices.comments import without_quotes
from commitlens.render.lists import day
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.audit.pull_request import PullRequest

_STYLES = {"merged": "magenta", "approved": "green", "closed": "red", "force_pushed": "yellow"}
_ACTION_TEXTS = {"edited": "edited a comment", "removed": "removed a comment"}
_EXCERPT = 400


def _action_text(event: EventNotice) -> str:
    if event.action == "force_pushed":
        times = f" {event.times} times, last" if (event.times or 1) > 1 else ""
        return f"force-pushed{times} from {short(event.old)} to {short(event.new)}"
    paths = list(dict.fromkeys(c.path for c in event.comments or () if c.path))
    return _ACTION_TEXTS.get(event.action, event.action) + (
        f" {listing(paths, 2)}" if paths else ""
    )


def _excerpts(event: EventNotice) -> list[str]:
    """Return each comment in brief, without what it quotes."""
    said = []
    for body in [comment.body for comment in event.comments] if event.comments else [event.body]:
        text = " ".join(without_quotes(body or "", event.pasted).split() or (body or "").split())
        if text:
            said.append(
                text[:_EXCERPT] + "..." * (len(text) > _EXCERPT) + " [cut]" * ("body" in event.cut)
            )
    return said


def _facts(pull: "PullRequest") -> Iterator[tuple[str, list[str]]]:
    yield "State", [pull.state or "unknown: no mail says that it was opened, closed or merged"]
    yield "Author", [pull.author or ""]
    yield "Labels", [", ".join(pull.labels)]
    yield "People", [listing(pull.people, 12)]
    landed = [f"{short(commit.id)} {commit.subject}" for commit in pull.landed]
    yield "Landed", landed or [f"unknown: {warning}" for warning in pull.warnings]


def _heading(pull: "PullRequest") -> str:
    noun = {"issue": "Issue ", "pull_request": "Pull request "}.get(pull.target or "", "")
    return f"{noun}#{pull.number}" + (f" of {pull.repo}" if pull.repo else "")


def pull_request_text(pull: "PullRequest", screen: Screen) -> Iterator[str]:
    yield screen.paint(_heading(pull), "yellow")
    if pull.title:
        yield from screen.wrap(pull.title, 0, "bold")
    yield ""
    for label, values in _facts(pull):
        yield from screen.field(label, *values)
    yield from screen.field("Link", pull.url or "")
    if pull.events:
        yield from ("", screen.paint("Timeline", "bold"))
    for event in pull.events:
        stamp = screen.paint(f"  {day(event)}", "dim") if day(event) else ""
        action = screen.paint(_action_text(event), _STYLES.get(event.action, ""))
        yield f"  {screen.paint(event.actor or 'someone', 'bold')} {action}{stamp}"
        for text in _excerpts(event):
            yield from screen.wrap(text, 6)


def pull_request_markdown(pull: "PullRequest") -> Iterator[str]:
    title = f": {markdown(pull.title)}" if pull.title else ""
    yield from (f"## {link(markdown(_heading(pull)), pull.url)}{title}", "")
    for label, values in _facts(pull):
        if any(values):
            yield f"- **{label}:** {'; '.join(map(markdown, values))}"
    if pull.events:
        yield from ("", "### Timeline", "")
    for event in pull.events:
        who = code(event.actor) if event.actor else "Someone"
        yield f"- {who} {link(markdown(_action_text(event)), event.url)}" + (
            f", {day(event)}" if day(event) else ""
        )
        yield from (f"  > {markdown(text)}" for text in _excerpts(event))
