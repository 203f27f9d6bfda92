"""Finding commits in the mail and the clone together, for the jobs that need both."""

from dataclasses import dataclass

from commitlens.errors import RevisionError
from commitlens.git.commits import read_commits
from commitlens.git.objects import ambiguous, is_hex, resolve, try_resolve
from commitlens.history.announced import Announced, gather
from commitlens.model import Commit, same_id
from commitlens.workspace.inputs import Workspace


@dataclass(slots=True)
class Found:
    """A commit in the mail, in the clone (without its files yet), or in both."""

    mail: Announced | None
    true: Commit | None


def announced_as(space: Workspace, id: str) -> list[Announced]:
    """The announced commits that `id` could be."""
    return [mail for mail in gather(space.archive.about(id)) if same_id(mail.id, id)]


def mail_of(space: Workspace, true: Commit) -> Announced | None:
    """What the mail says of a commit in the clone."""
    return next(iter(announced_as(space, true.id or "")), None)


def in_clone(space: Workspace, revision: str) -> Commit | None:
    """The commit that `revision` names in the clone, without its files. This reads no mail."""
    revision, repo = revision.strip(), space.repo
    if not repo:
        return None
    id = try_resolve(repo, revision) or (
        is_hex(revision.lower()) and try_resolve(repo, revision.lower())
    )
    return read_commits(repo, [id])[id] if id else None


def find(space: Workspace, revision: str, true: Commit | None) -> Found:
    """Return what the clone and the mail have of `revision`. `true` is what `in_clone` gave."""
    revision, repo = revision.strip(), space.repo
    prefix = revision.lower() if is_hex(revision.lower()) else None
    if true and (id := true.id):
        if prefix and id.startswith(prefix) and _rivals(space, prefix, id):
            space.own_mail()  # another repository's commit is no rival
            if others := _rivals(space, prefix, id):
                raise ambiguous(prefix, [id, *others])
        return Found(mail_of(space, true), true)
    if prefix:
        space.own_mail()
        mails = announced_as(space, prefix)
        if len(mails) > 1:
            raise ambiguous(prefix, [mail.id for mail in mails])
        if mails:
            id = try_resolve(repo, mails[0].id) if repo and len(mails[0].id) > len(prefix) else None
            return Found(mails[0], read_commits(repo, [id])[id] if repo and id else None)
        if not space.archive.is_empty():
            where = "the mail or the clone" if repo else "the mail"
            raise RevisionError(
                f"no commit {prefix} in {where}", "`commitlens log` lists those announced"
            )
    if repo:
        resolve(repo, revision)  # raises, with the hint that fits the clone
    if prefix:
        hint = "give --mail SOURCE, or run it inside a clone"
        raise RevisionError(f"no commit {prefix}: there is no mail and no clone to look in", hint)
    hint = "give four or more digits of its id, or run it inside a clone"
    raise RevisionError(f"'{revision}' is not a commit id, and there is no clone to ask", hint)


def _rivals(space: Workspace, prefix: str, id: str) -> list[str]:
    return [mail.id for mail in announced_as(space, prefix) if not same_id(mail.id, id)]
