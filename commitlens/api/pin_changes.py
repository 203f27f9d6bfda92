"""The pins that the index, a range or a mail changes, each with what its authors said."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from commitlens.analysis.announced import gather
from commitlens.analysis.ci import current_job
from commitlens.analysis.gate import Words
from commitlens.analysis.gatekeeper import Change
from commitlens.analysis.histories import PinStep, completed, pins_between
from commitlens.analysis.pins import pins_in_mail, read_pins, stamp
from commitlens.analysis.spans import (
    Span,
    span_of_branch,
    span_of_commit,
    span_of_job,
    span_of_range,
    split_range,
)
from commitlens.api.workspace import Workspace
from commitlens.errors import GitError
from commitlens.git import gitmodules
from commitlens.git.changes import pair_of
from commitlens.git.commits import read_commits, walk
from commitlens.git.graph import Graph
from commitlens.git.objects import find_objects, resolve, try_resolve
from commitlens.git.repository import DEEPEN, Repository
from commitlens.model import Commit

_RULES_ABOUT_WORDS = {"unmentioned", "rewind", "diverged"}


@dataclass(slots=True)
class Found:
    title: str
    changes: list[Change] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def staged(repo: Repository, message: str | None) -> Found:
    head = try_resolve(repo, "HEAD")
    files, after = gitmodules.staged(repo, head)
    before = gitmodules.modules_at(repo, [head])[head] if head else {}
    step = PinStep(completed(repo, read_pins(files, before, after), head), None in (before, after))
    unknown = None if message is not None else "there is no message yet; give --message-file"
    return Found("the staged changes", [Change(step, Words([message or ""], unknown))])


def ranged(
    repo: Repository, range: str | None, *, direct: bool, each: bool, rules: Collection[str]
) -> Found:
    start, end = split_range(range or "")
    span: Span | None
    if start and each:
        span = Span(resolve(repo, start), resolve(repo, end), f"{start}..{end}")
    elif start:
        span = span_of_range(repo, start, end, direct=direct)
    elif end and each:
        span = Span(None, resolve(repo, end), f"the history of {end}")
    elif end:
        span = span_of_commit(repo, end)
    elif job := current_job(os.environ):
        span = span_of_job(repo, job, direct=direct)
    else:
        span = span_of_branch(repo, direct=direct)
    if not span:
        return Found("this push, which deleted its ref")
    base = span.base and try_resolve(repo, span.base)
    revisions = [span.head, f"^{base}"] if base else [span.head]
    return _each(repo, span, revisions, rules) if each else _whole(repo, span, revisions)


def _whole(repo: Repository, span: Span, revisions: list[str]) -> Found:
    (step,) = pins_between(repo, [(span.head, span.base)])
    if step is None:
        cause = "shallow clone lacks the parent" if repo.boundary else "partial clone lacks trees"
        raise GitError(f"cannot tell what {span.title} changed: the {cause}", DEEPEN)
    commits = walk(repo, revisions) if step.pins else []
    words = Words([*span.words, *(commit.message or "" for commit in commits)])
    ends = [commit.parents for commit in commits if commit.id in repo.boundary]
    if any(parents and parents != [span.base] for parents in ends):
        words.incomplete = f"the shallow clone lacks some of the messages; {DEEPEN}"
    found = Found(span.title, [Change(step, words)])
    if step.pins and span.target and span.target != span.base:
        (theirs,) = pins_between(repo, [(span.target, span.base)])
        moved = {pin.path for pin in theirs.pins} if theirs else set()
        both = [pin.path for pin in step.pins if pin.path in moved]
        found.warnings = [f"{path} has changed on the target branch too" for path in both]
    return found


def _each(repo: Repository, span: Span, revisions: list[str], rules: Collection[str]) -> Found:
    graph = Graph(repo, revisions, "--first-parent")
    parents = {id: next(iter(graph.cut.get(id, ids)), None) for id, ids in graph.parents.items()}
    pairs = list(reversed(parents.items()))
    steps = dict(zip(reversed(parents), pins_between(repo, pairs), strict=True))
    found = Found(span.title)
    ends = [
        id for id, parent in pairs if not steps[id] or (id in graph.cut and parent != span.base)
    ]
    if ends:
        found.unseen = [f"cannot tell what {ends[-1][:7]} and those before it changed; {DEEPEN}"]
    moving = {id: step for id, step in steps.items() if step and step.pins}
    for id, commit in read_commits(repo, moving).items():
        words = Words([*span.words, commit.message or ""])
        # What a merge brings is explained in the commits that it brings: a git process each.
        if commit.is_merge and _RULES_ABOUT_WORDS.isdisjoint(rules):
            words.incomplete = "the merged commits were not read"
        elif commit.is_merge:
            words.messages += [c.message or "" for c in walk(repo, [id, f"^{parents[id]}"])]
        stamp(moving[id].pins, commit)
        found.changes.append(Change(moving[id], words))
    return found


def mailed(space: Workspace) -> Found:
    """Only the mail given counts, not the index. A clone, if there is one, fills in for it."""
    stored = list(space.own_mail(space.open_archive(None)).pushes())
    mails = [mail for mail in gather(stored) if mail.descriptions or mail.arrivals]
    commits = [(mail.versions(patches=True)[0], mail.notices[0].repo_url) for mail in mails]
    nameless = (entry for entry in stored if any(not c.id for c in entry.notice.commits))
    commits += [(commit, None) for entry in nameless for commit in entry.whole().commits]
    cloned: dict[str | None, tuple[Commit, PinStep | None]] = {}
    if repo := space.repo:
        full = find_objects(repo, (mail.id for mail in mails), "commit")
        true = read_commits(repo, full.values())
        steps = pins_between(repo, [pair_of(true[id]) for id in full.values()])
        cloned = {id: (true[full[id]], step) for id, step in zip(full, steps, strict=True)}

    found, unseen = Found("the mail"), []
    for mailed_commit, base in commits:
        commit, step = cloned.get(mailed_commit.id, (mailed_commit, None))
        if step is None and _may_hide_a_pin(mailed_commit):
            unseen.append((commit.id or "the diff")[:7])
        step = step or PinStep(pins_in_mail(mailed_commit, base))
        # A merge repeats the moves of the commits that it brings, unless it makes one of its own.
        earlier = {(pin.path, pin.new) for change in found.changes for pin in change.step.pins}
        step.pins = [p for p in step.pins if not (commit.is_merge and (p.path, p.new) in earlier)]
        whole = commit.message is not None and "message" not in commit.cut
        words = Words([commit.message or ""], None if whole else "the mail lacks the message")
        stamp(step.pins, commit)
        found.changes += [Change(step, words)] if step.pins else []
    if unseen:
        named = ", ".join(unseen[:3]) + (f" and {len(unseen) - 3} more" if unseen[3:] else "")
        found.unseen = [f"the mail lacks the diff of {named}; give a clone with --repo"]
    return found


def _may_hide_a_pin(commit: Commit) -> bool:
    """A pin's change is two lines at most, so a longer row of a diffstat is not one."""
    if commit.files is None or "files" in commit.cut:
        return True
    unread = (f for f in commit.files if f.diff == "absent" and not f.binary)
    return not commit.is_merge and any(max(f.added or 0, f.deleted or 0) <= 1 for f in unread)
