"""The commits that notes from mail are about: those that landed, and why the others did not."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from commitlens.git.changes import load
from commitlens.git.clone import DEEPEN, Clone
from commitlens.git.graph import Graph
from commitlens.history.announced import Announced, Removals
from commitlens.history.filters import Filter, unmatched_pushes
from commitlens.history.landings import States
from commitlens.history.pushes import is_undecided, mark_forced
from commitlens.history.series import Mailed, arrange
from commitlens.history.units import Omitted
from commitlens.model import Commit, Detail, PushNotice, same_id
from commitlens.project.lookup import announced, push_history
from commitlens.project.project import Project

#: The code and the reason of an `Omitted`.
_Why = tuple[str, str]
_DISCARDED = "discarded", "discarded by a later push"
_DELETED = "discarded", "its branch was deleted, and no mail says that it reached another"


def mailed_commits(project: Project, where: Filter) -> tuple[list[Commit], list[Omitted]]:
    """Return the commits that the mail within `where` brought to stay, and those that it did not.

    A mailed patch that landed stands there as the commit that it became.
    """
    repo = project.repo
    pushed = Filter(branches=where.branches, since=where.start, until=where.end)
    mails = list(announced(project, pushed))
    found = repo.find_objects((mail.id for mail in mails), "commit") if repo else {}
    patches = [mail for mail in mails if _is_patch(mail)]
    landed, left_out = _judge_patches(project, patches)
    pushes = [mail for mail in mails if not _is_patch(mail)]
    left_out |= _Pushes(project, pushed).undone(pushes, found)
    listed = {found.get(mail.id) for mail in pushes if mail.id not in left_out}
    for id, commit_id in landed.items():
        if commit_id in listed:
            left_out[id] = "duplicate", f"the same change as {commit_id[:7]}"
        found[id] = commit_id
        listed.add(commit_id)
    true = repo.commits(found[id] for id in found.keys() - left_out) if repo else {}
    if repo:
        load(repo, list(true.values()), Detail.PATHS)
    commits, gone = [], []
    for mail in mails:
        if mail.id in left_out:
            code, reason = left_out[mail.id]
            subject = mail.versions(patches=False)[0].subject
            id = mail.id if mail.id in landed else found.get(mail.id, mail.id)
            gone.append(Omitted(id, reason, code, subject))
        else:
            known = true.get(found.get(mail.id, ""))
            commit = mail.joined(_with_merged(mail, bool(where.symbol)), known)
            commits.append(project.describe(commit))
    if not mails:
        _say_why_none(project, pushed)
    return commits, gone


def _say_why_none(project: Project, where: Filter) -> None:
    history = [push for push in push_history(project) if push.ref]
    for warning in unmatched_pushes(where, history):
        project.warn(warning)
    if not history and any(project.own_mail.patches(files=False)):
        project.warn("the mail has patches and no push; `log --patches` tells which of them landed")


def _is_patch(mail: Announced) -> bool:
    return all(notice.emitter == "format-patch" for notice in mail.notices)


def _judge_patches(
    project: Project, mails: Sequence[Announced]
) -> tuple[dict[str, str], dict[str, _Why]]:
    """Return the commit that each patch became, and why each of the others has none."""
    if not mails:
        return {}, {}
    every = arrange(Mailed(stored.notice, stored) for stored in project.own_mail.patches())
    sent = sorted((patch for series in every for patch in series), key=lambda p: p.notice.when)
    last_sent = {patch.commit.id: patch for patch in sent}
    patches = [last_sent[mail.id] for mail in mails]
    records = [patch.record() for patch in patches]
    states = States(project.repo, project.releases)
    states.judge(patches, records)
    landed: dict[str, str] = {}
    left_out: dict[str, _Why] = {}
    for mail, patch, record in zip(mails, patches, records, strict=True):
        if record.state == "landed" and record.later:
            landed[mail.id] = record.later[0].id
        elif record.state == "superseded":
            left_out[mail.id] = "superseded", "a mailed patch that a later version replaced"
        elif record.state == "pending":
            left_out[mail.id] = "pending", "a mailed patch that has not landed"
        else:
            left_out[mail.id] = "unconfirmed", f"a mailed patch, and {states.unknown[patch]}"
    for warning in states.warnings:
        project.warn(warning)
    return landed, left_out


class _Pushes:
    """Judges whether what the pushes within a filter brought is still there."""

    def __init__(self, project: Project, where: Filter) -> None:
        self._project, self._where = project, where
        self._reached: dict[str | None, set[str]] = {}

    def undone(self, mails: Sequence[Announced], found: dict[str, str]) -> dict[str, _Why]:
        """Return why each commit that did not stay is gone. `found` has the clone's full ids."""
        gone = {mail.id: _DISCARDED for mail in mails if mail.is_discarded(self._arrivals(mail))}
        rest, repo = [mail for mail in mails if mail.id not in gone], self._project.repo
        return gone | (self._by_clone(repo, rest, found) if repo else self._by_mail(rest))

    def _arrivals(self, mail: Announced) -> list[PushNotice]:
        return list(filter(self._where.takes_push, mail.arrivals))

    @cached_property
    def _history(self) -> list[PushNotice]:
        history = push_history(self._project)
        if self._project.repo:
            mark_forced(self._project.repo, history)
        return history

    @cached_property
    def _removals(self) -> Removals:
        return Removals(self._history)

    def _by_mail(self, mails: Sequence[Announced]) -> dict[str, _Why]:
        last_undecided = {push.ref: push.when for push in self._history if is_undecided(push)}

        def is_safe(mail: Announced, push: PushNotice) -> bool:
            is_last = last_undecided.get(push.ref, push.when) <= push.when
            return is_last and not self._removals.after(mail, push)

        gone, doubtful = {}, 0
        for mail in (mail for mail in mails if mail.arrivals):
            removals = (self._removals.after(mail, push) for push in mail.arrivals)
            if all(removal and removal.action == "deleted" for removal in removals):
                gone[mail.id] = _DELETED
            elif not any(is_safe(mail, push) for push in mail.arrivals):
                doubtful += 1
        if doubtful:
            self._project.warn(
                f"cannot tell whether a later push discarded {doubtful:,} of the commits:"
                " the mail does not say; run it inside a clone, or give --repo DIR"
            )
        return gone

    def _by_clone(
        self, repo: Clone, mails: Sequence[Announced], found: dict[str, str]
    ) -> dict[str, _Why]:
        graph = repo.history.graph(ref.commit for ref in self._project.refs if mails)
        gone: dict[str, _Why] = {}
        for mail in mails:
            id, arrivals = found.get(mail.id), self._arrivals(mail)
            homes = [push.ref for push in arrivals] if self._where.branches else [None]
            if any(id in self._reach(graph, home) for home in homes):
                continue
            if arrivals and all(self._removals.after(mail, push) for push in arrivals):
                gone[mail.id] = _DISCARDED
            elif not id:
                gone[mail.id] = "missing", "the clone lacks it"
            elif id in graph:
                gone[mail.id] = "missing", "the clone has it only on other branches"
            else:
                gone[mail.id] = "missing", "no branch or tag of the clone leads to it"
        unexplained = sum(code == "missing" or bool(repo.boundary) for code, _ in gone.values())
        if unexplained:
            cure = f"it is shallow; {DEEPEN}" if repo.boundary else "if it is behind, `git fetch`"
            self._project.warn(
                f"left out {unexplained:,} of the announced commits, which are not on the clone's"
                f" branches: {cure}; or take the mail's word with --no-repo"
            )
        return gone

    def _reach(self, graph: Graph, name: str | None) -> set[str]:
        """Return the commits on the clone's copies of a ref; if it has none, those on any ref."""
        if name not in self._reached:
            short = (name or "").removeprefix("refs/heads/").removeprefix("refs/tags/")
            refs = [ref for ref in self._project.refs if ref.short == short] or self._project.refs
            self._reached[name] = graph.reach(ref.commit for ref in refs)
        return self._reached[name]


def _with_merged(mail: Announced, patches: bool) -> Commit:
    """Return the mail's commit, with what it merged among its parents.

    Mail gives parents only of merges. A push of one merge shows what that merge brought.
    """
    commit = mail.versions(patches=patches)[0]
    for push in mail.arrivals if commit.parents and commit.is_merge else ():
        parents = commit.parents or []
        if push.old and push.new and same_id(push.old, parents[0]) and same_id(push.new, mail.id):
            rows = [row.id for row in push.revisions if not same_id(row.id, mail.id)]
            return replace(commit, parents=[*parents, *rows])
    return commit
