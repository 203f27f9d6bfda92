"""Find commits and pushes in the mail and the clone together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from commitlens.errors import RevisionError
from commitlens.git.clone import ambiguous, is_hex
from commitlens.history.announced import Announced, gather, look_up
from commitlens.history.filters import Filter
from commitlens.history.pushes import one_per_push
from commitlens.index.archive import Archive
from commitlens.model import Commit, PushNotice, same_id
from commitlens.project.project import Project

T = TypeVar("T")


@dataclass(slots=True)
class Found:
    """A commit in the mail, in the clone (without its files yet), or in both."""

    mail: Announced | None
    true: Commit | None


def announced_as(archive: Archive, id: str) -> list[Announced]:
    """Return the announced commits that `id` could be."""
    return [mail for mail in gather(archive.about(id)) if same_id(mail.id, id)]


def mail_of(project: Project, true: Commit) -> Announced | None:
    """Return what the mail says of a commit in the clone."""
    return next(iter(announced_as(project.archive, true.id or "")), None)


def in_clone(project: Project, revision: str) -> Commit | None:
    """Return the commit that `revision` names in the clone, without files. Reads no mail."""
    revision, repo = revision.strip(), project.repo
    if not repo:
        return None
    id = repo.try_resolve(revision) or (
        is_hex(revision.lower()) and repo.try_resolve(revision.lower())
    )
    return repo.commit(id) if id else None


def find(project: Project, revision: str, true: Commit | None) -> Found:
    """Return what the clone and the mail have of `revision`. `true` is what `in_clone` gave."""
    revision, repo = revision.strip(), project.repo
    prefix = revision.lower() if is_hex(revision.lower()) else None
    if true and (id := true.id):
        # Only this repository's mail counts, but finding it is slow, so look in all mail first.
        is_shared = prefix and id.startswith(prefix) and _other_ids(project.archive, prefix, id)
        if prefix and is_shared and (others := _other_ids(project.own_mail, prefix, id)):
            raise ambiguous(prefix, [id, *others])
        return Found(mail_of(project, true), true)
    if prefix:
        mails = announced_as(project.own_mail, prefix)
        if len(mails) > 1:
            raise ambiguous(prefix, [mail.id for mail in mails])
        if mails:
            id = repo.try_resolve(mails[0].id) if repo and len(mails[0].id) > len(prefix) else None
            return Found(mails[0], repo.commit(id) if repo and id else None)
        if not project.archive.is_empty():
            where = "the mail or the clone" if repo else "the mail"
            raise RevisionError(
                f"no commit {prefix} in {where}", "`commitlens log` lists those announced"
            )
    if repo:
        repo.resolve(revision)  # raises, with the hint that fits the clone
    if prefix:
        hint = "give --mail SOURCE, or run it inside a clone"
        raise RevisionError(f"no commit {prefix}: there is no mail and no clone to look in", hint)
    hint = "give four or more digits of its id, or run it inside a clone"
    raise RevisionError(f"'{revision}' is not a commit id, and there is no clone to ask", hint)


def _other_ids(archive: Archive, prefix: str, id: str) -> list[str]:
    return [mail.id for mail in announced_as(archive, prefix) if not same_id(mail.id, id)]


def is_about_mail(project: Project, range: str | None, where: Filter) -> bool:
    """Whether a job with these arguments takes its commits from the mail, and not the clone."""
    if range:
        return False
    by_push = where.start or where.end or where.branches or where.pusher
    return bool(
        project.inputs.get("mail")
        or not project.repo
        or (by_push and not project.archive.is_empty())
    )


def push_history(project: Project) -> list[PushNotice]:
    """Return every announced push once, oldest first."""
    return one_per_push(stored.notice for stored in project.own_mail.pushes(files=False))


def add_pushes(project: Project, commits: Sequence[Commit]) -> None:
    """Give each of the clone's commits the pushes that announced it."""
    for batch in () if project.archive.is_empty() else growing(commits, 256):
        found = look_up(project.archive, [commit.id or "" for commit in batch])
        for commit, mails in zip(batch, found, strict=True):
            for mail in mails[:1]:
                commit.pushes, commit.diff = mail.pushes, mail.versions(patches=False)[0].diff


def announced(project: Project, where: Filter) -> Iterator[Announced]:
    """Yield the commits that pushes within `where` brought, each once, the last pushed first."""
    seen: set[str] = set()
    archive = project.own_mail
    for ids in growing(id for id in archive.search(where.search(project.config)) if id not in seen):
        for id, mails in zip(ids, look_up(archive, ids), strict=True):
            for mail in mails:
                if mail.id not in seen:
                    seen.add(mail.id)
                    if not (arrivals := mail.arrivals) or any(map(where.takes_push, arrivals)):
                        yield mail
            seen.add(id)


def growing(items: Iterable[T], size: int = 2) -> Iterator[list[T]]:
    """Yield batches: small ones first, so that output starts at once, and then large ones."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
        size = min(size * 4, 512)
