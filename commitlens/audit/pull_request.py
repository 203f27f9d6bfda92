"""`pr`: what happened on a pull request or issue, and which commits came of it."""

from dataclasses import dataclass, field
from typing import Unpack

from commitlens.audit import timeline
from commitlens.errors import InputError
from commitlens.history.announced import gather
from commitlens.history.lacking import unseen_history
from commitlens.messages.forges import closed_pull_request
from commitlens.messages.titles import title_of, without_numbers
from commitlens.model import Commit, EventNotice, Summary, Target, same_id
from commitlens.project.project import Inputs, Project
from commitlens.regex import lazy_regex
from commitlens.urls import public_url, repo_name

_NAMED = lazy_regex(
    r"#?(\d{1,9})|(https?://\S+?)(?:/-)?/(?:pulls?|issues|merge_requests)/(\d{1,9})\b.*"
)


@dataclass(slots=True)
class PullRequest:
    number: int
    title: str | None
    #: "open", "closed" or "merged", as the last mail that tells has it.
    state: str | None
    target: Target | None
    repo: str | None
    url: str | None
    author: str | None
    labels: list[str]
    people: list[str]
    events: list[EventNotice]
    #: The ids of the commits that it became, oldest first; and the same with their subjects.
    commits: list[str]
    landed: list[Summary]
    #: Why `commits` may be empty or incomplete.
    warnings: list[str] = field(default_factory=list)


def find_pull_request(project: Project, number: int, home: str | None = None) -> PullRequest:
    """Return what the mail and the clone tell of `number`. Raises if neither tells anything.

    `home` is the address of its repository, which must then be the one at hand.
    """
    archive = project.own_mail
    events = timeline.in_order(archive.events(number))
    mails = gather(archive.about_pull_request(number))
    mailed = [(mail, mail.versions(patches=False)[0]) for mail in mails if mail.arrivals]
    mailed = [(mail, commit) for mail, commit in mailed if _closes(commit, number)]
    repos = {e.repo for e in events} | {push.repo for mail, _ in mailed for push in mail.pushes}
    if len(names := sorted(filter(None, repos))) > 1 and not archive.projects:
        raise InputError(f"#{number} is in {' and '.join(names)}", "choose one with --project")
    ours = {name.casefold() for name in (*names, project.name) if name}
    if home and ours and repo_name(home).casefold() not in ours:
        hint = "if the repository was renamed, give just the number"
        raise InputError(f"that address is in {repo_name(home)}, and this is {min(ours)}", hint)

    commits, unseen = [], []
    if project.repo:
        unseen = unseen_history(project.repo, f"commits of #{number} may be missing")
        tips = [ref.commit for ref in project.refs]
        naming = project.repo.history.walk(
            tips, "--reverse", "-E", f"--grep=[#!/ ]{number}([^0-9]|$)"
        )
        commits = [commit for commit in naming if _closes(commit, number)]
    for mail, commit in mailed:
        known = any(same_id(mail.id, other.id or "") for other in commits)
        if not (known or mail.is_discarded()):
            commits.append(commit)
    if not events and not commits:
        where = "the mail or the clone" if project.repo else "the mail"
        hint = unseen[0] if unseen else "give its mail with --mail SOURCE"
        raise InputError(f"nothing about #{number} in {where}", hint)

    targets = [event.target for event in events if event.target]
    target = targets[0] if targets else "pull_request" if commits else None
    forge = project.forge(names[0] if names else None)
    url = next((e.url.partition("#")[0] for e in events if e.url and "url" not in e.cut), None)
    state = timeline.state_of(events)
    warnings = []
    if state == "merged" and not commits:
        warnings.append(
            f"no commit in the mail or the clone names #{number}"
            if project.repo
            else f"no commit in the mail names #{number}; a clone may tell (--repo DIR)"
        )
    return PullRequest(
        number=number,
        title=timeline.title_of(events) or _title(commits, number),
        state="merged" if commits and target == "pull_request" else state,
        target=target,
        repo=names[0] if names else None,
        url=url or (forge.pull_request(number) if forge else None),
        author=next((e.actor for e in events if e.action == "opened"), None),
        labels=timeline.labels_of(events),
        people=timeline.people_of(events),
        events=events,
        commits=[commit.id or "" for commit in commits],
        landed=[Summary(commit.id or "", commit.subject or "") for commit in commits],
        warnings=[*warnings, *unseen],
    )


def _title(commits: list[Commit], number: int) -> str | None:
    """Return the title that a forge's merge or squash gives the pull request."""
    merged = (commit for commit in commits if commit.pull_request == number)
    return next((without_numbers(title_of(c)) for c in merged if "subject" not in c.cut), None)


def _closes(commit: Commit, number: int) -> bool:
    return number in (commit.pull_request, closed_pull_request(commit.message or ""))


def pr(number: int | str, **inputs: Unpack[Inputs]) -> PullRequest:
    """Return the timeline of a pull request or issue, given by its number or its address."""
    named = _NAMED.fullmatch(str(number))
    if not (named and (digits := int(named[1] or named[3]))):
        raise InputError(f"{public_url(str(number))!r} is not the number of a pull request")
    with Project(**inputs) as project:
        return find_pull_request(project, digits, named[2])
