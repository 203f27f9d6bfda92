"""`show`: commits in full, from the mail and the clone together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from commitlens.audit.link import check, find_rewrites, missing
from commitlens.explain.details import View, add_meaning, add_symbols
from commitlens.git.changes import load
from commitlens.git.clone import DEEPEN, Clone, is_hex
from commitlens.history.announced import Announced, gather
from commitlens.history.lacking import unjudged, unseen_history
from commitlens.history.relations import Relations
from commitlens.index.archive import Stored
from commitlens.model import Commit, Detail, FileChange, Link, PushNotice, Summary, same_id
from commitlens.pins.finder import PinFinder
from commitlens.project.lookup import Found, find, in_clone
from commitlens.project.project import Inputs, Project


def show(
    revision: str = "HEAD",
    *,
    paths: Sequence[str] = (),
    ignore_whitespace: bool = False,
    hunks: bool = True,
    **inputs: Unpack[Inputs],
) -> Commit:
    """The commit that an id prefix or any git revision names, from the mail and the clone.

    Where the clone has it, the facts are git's and `link` says whether the mail agrees. Given a
    file or a Message-ID, it returns the first of what `show_all` yields.
    """
    with Project(**inputs) as project:
        return next(show_commits(project, revision, View(paths, ignore_whitespace, hunks)))


def show_all(
    source: str | None = None,
    *,
    paths: Sequence[str] = (),
    ignore_whitespace: bool = False,
    hunks: bool = True,
    **inputs: Unpack[Inputs],
) -> Iterator[Commit]:
    """Yield in full each commit or patch of a file, of "-", or of a Message-ID's mail.

    A revision wins over a file of the same name. `paths` narrows the files to those globs.
    """
    with Project(**inputs) as project:
        yield from show_commits(project, source, View(paths, ignore_whitespace, hunks))


def show_commits(project: Project, name: str | None, view: View) -> Iterator[Commit]:
    """Yield the commit that a revision names, or else those of the mail that `name` names.

    Without a name, that is the one mail that was given, or else HEAD.
    """
    early = in_clone(project, name or "HEAD")
    if (notices := _in_hand(project, name, early)) is not None:
        yield from _of_notices(project, notices, view)
    else:
        yield _in_full(project, name or "HEAD", early, view)


def _in_hand(project: Project, name: str | None, true: Commit | None) -> list[Stored] | None:
    if name is None and project.inputs.get("mail"):
        from commitlens.explain.named_mail import notices_in_file

        source, *others = project.mail
        is_one = source.suffix in (".eml", ".patch", ".diff") or str(source) == "-" or not true
        return notices_in_file(project, source) if is_one and not others else None
    if (
        name is None
        or true
        or (is_hex(name.strip().lower()) and project.archive.about(name.lower()))
    ):
        return None
    from commitlens.explain.named_mail import notices_named

    return notices_named(project, name)


def _of_notices(project: Project, notices: list[Stored], view: View) -> Iterator[Commit]:
    patches = {
        c.id: s for s in notices if s.notice.emitter == "format-patch" for c in s.notice.commits
    }
    for mail in gather(notices):
        if mail.descriptions or mail.arrivals or not any(s.notice.commits for s in notices):
            true = in_clone(project, mail.id)
            known = gather([*notices, *project.archive.about(mail.id)], [mail.id])
            found = Found(next(other for other in known if same_id(other.id, mail.id)), true)
            commit = _in_full(project, found, true, view)
            if (sent := patches.get(mail.id)) and not (commit.link and commit.link.reachable):
                _add_state(project, sent.whole(), commit)
            yield commit
    for stored in notices:
        if not all(commit.id for commit in stored.notice.commits):
            notice = stored.whole()
            for patch in (commit for commit in notice.commits if not commit.id):
                yield _patch_in_full(project, notice, patch, view)


def _patch_in_full(project: Project, notice: PushNotice, patch: Commit, view: View) -> Commit:
    """Return a patch that names no commit, with what became of it if it was mailed."""
    commit = project.describe(replace(patch, warnings=[*patch.warnings, *notice.warnings]))
    (commit.submodules,) = PinFinder(project).of_commits([commit], summaries=True)
    if notice.emitter == "format-patch":
        _add_state(project, notice, commit)
    _add_details(project, commit, view)
    return commit


def _add_state(project: Project, notice: PushNotice, commit: Commit) -> None:
    from commitlens.audit.patches import add_state

    add_state(project, notice, commit)


def _in_full(project: Project, wanted: str | Found, true: Commit | None, view: View) -> Commit:
    """Return a commit with its hunks, pins and discussion, its place in the clone and its fate."""
    repo = project.repo
    # Walking history is the slow part. Git does it while we read the mail and the diff.
    relations = Relations(repo, [true.id], project.releases) if repo and true and true.id else None
    found = find(project, wanted, true) if isinstance(wanted, str) else wanted
    commit = project.describe(_linked(project, found))
    link = commit.link = commit.link or Link("git-only", commit.id)
    (commit.submodules,) = PinFinder(project).of_commits([commit], summaries=True)
    _add_discussion(project, commit)
    files = commit.files
    if files is None and found.mail:
        commit.push_files = _files_of_push(project, found.mail)
    _add_details(project, commit, view)
    if repo and found.true and found.true.id:
        _add_place(commit, link, relations or Relations(repo, [found.true.id], project.releases))
        commit.merged = _merged(repo, commit)
    if repo and found.mail and not link.reachable:
        unread = find_rewrites(repo, [replace(commit, files=files)])
        if link.status == "rewritten" and link.commit:
            _add_place(commit, link, Relations(repo, [link.commit], project.releases))
        else:
            commit.warnings += unjudged(unread, "compared to find a rewrite")
            if not found.true:
                lack = "the commit may be in the part that it lacks"
                commit.warnings += unseen_history(repo, lack)
    if found.mail and (removals := found.mail.removals) and (not link.reachable or link.matched):
        from commitlens.audit.refs import removal_text

        link.explanation = removal_text(removals[-1])
    return commit


def _files_of_push(project: Project, mail: Announced) -> list[FileChange] | None:
    """Return the files of the first push that brought the commit and lists any."""
    files = next((push.files for push in mail.arrivals if push.files), None)
    return files and project.describe(Commit(None, files=[replace(f) for f in files])).files


def _add_details(project: Project, commit: Commit, view: View) -> None:
    doubts = add_meaning(project, commit, view)
    commit.warnings += doubts if commit.files is not None else []
    for change in commit.api_changes or ():
        change.commit = commit.id
    add_symbols(commit)


def _linked(project: Project, found: Found) -> Commit:
    """Return the commit with its patches, and with the verdict on its mail if it has any."""
    if project.repo and found.true:
        load(project.repo, [found.true], Detail.PATCHES)
        return check(found.mail, found.true, project.repo) if found.mail else found.true
    assert found.mail
    commit = missing(found.mail)
    if not project.repo:
        commit.link = Link("mail-only")
    return commit


def _add_place(commit: Commit, link: Link, relations: Relations) -> None:
    """Add where the clone has `link.commit`, and what became of it."""
    id = link.commit or ""
    commit.later, place = relations.later(id), relations.places.link(id)
    link.reachable, link.first_tag, link.branches = place.reachable, place.first_tag, place.branches
    link.copies = relations.copies_by_branch(id) if link.reachable else None
    commit.warnings += relations.warnings


def _merged(repo: Clone, commit: Commit) -> list[Summary] | None:
    """Return the commits that a merge brings; None for any other, or where a clone ends."""
    if not (commit.is_merge and commit.parents) or commit.id in repo.boundary:
        return None
    first, *others = commit.parents
    if not all(repo.history.is_whole_between(first, other) for other in others):
        commit.warnings.append(f"the shallow clone hides what this merge brings; {DEEPEN}")
        return None
    brought = repo.history.walk([*others, f"^{first}"], "--topo-order")
    return [Summary(other.id or "", other.subject or "") for other in brought]


def _add_discussion(project: Project, commit: Commit) -> None:
    if not commit.pull_request or not project.archive.events(commit.pull_request):
        return
    from commitlens.audit.timeline import in_brief, in_order

    repos = {push.repo for push in commit.pushes if push.repo}
    events = (project.archive if repos else project.own_mail).events(commit.pull_request)
    events = [event for event in events if not (repos and event.repo) or event.repo in repos]
    if events and len({event.repo for event in events if event.repo}) <= max(len(repos), 1):
        commit.discussion = in_brief(in_order(events))
        linked = next((e.url for e in events if e.url and e.target == "pull_request"), None)
        commit.pull_request_url = commit.pull_request_url or (linked and linked.partition("#")[0])
