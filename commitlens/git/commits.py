"""Commits from a clone, without their files."""

import re
from collections.abc import Iterable
from datetime import datetime

from commitlens.git.objects import ObjectReader
from commitlens.git.repository import Repository
from commitlens.messages.forges import pull_request_of
from commitlens.model import Commit, Detail, Person

_FIELDS = ("%H", "%P", "%s", "%B", *(f"%{role}{part}" for role in "ac" for part in "neNEI"))


def walk(repo: Repository, revisions: Iterable[str], *options: str) -> list[Commit]:
    """The commits of `revisions`, which are full ids, each with ^ before it to leave out."""
    revisions = list(revisions)
    if not revisions:
        return []
    layout = "--format=%x00" + "%x00".join(_FIELDS) + "%x00"
    text = repo.text("rev-list", "--encoding=UTF-8", layout, "--stdin", *options, lines=revisions)
    values, width = text.split("\0"), len(_FIELDS) + 1
    commits = [_commit(*values[i : i + width - 1]) for i in range(1, len(values), width)]
    if boundary := repo.boundary:
        with ObjectReader(repo) as objects:
            for commit in commits:
                if commit.id and commit.id in boundary:
                    commit.parents = true_parents(objects, commit.id)
    return commits


def read_commits(repo: Repository, ids: Iterable[str]) -> dict[str, Commit]:
    return {c.id: c for c in walk(repo, dict.fromkeys(ids), "--no-walk=unsorted") if c.id}


def true_parents(objects: ObjectReader, id: str) -> list[str]:
    """The parents that a shallow clone hides."""
    head = (objects.read(id, "commit") or b"").partition(b"\n\n")[0]
    return [parent.decode() for parent in re.findall(rb"\nparent (\w+)", head)]


def _commit(id: str, parents: str, subject: str, message: str, *people: str) -> Commit:
    author, mapped_author, author_date = _signature(*people[:5])
    committer, mapped_committer, commit_date = _signature(*people[5:])
    return Commit(
        id=id,
        subject=subject,
        message=message.replace("\r\n", "\n").rstrip(),
        author=author,
        mapped_author=mapped_author,
        author_date=author_date,
        committer=committer,
        mapped_committer=mapped_committer,
        commit_date=commit_date,
        parents=parents.split(),
        loaded=Detail.MESSAGE,
        pull_request=pull_request_of(subject, message),
    )


def _signature(
    name: str, email: str, mapped_name: str, mapped_email: str, date: str
) -> tuple[Person, Person, datetime | None]:
    mapped = Person(mapped_name or None, mapped_email or None)
    return Person(name or None, email or None), mapped, iso_date(date)


def iso_date(text: str) -> datetime | None:
    """Return the date that git wrote in strict ISO 8601, unless it is impossible."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:  # old histories hold impossible dates and zones
        return None


def map_people(repo: Repository, contacts: Iterable[str]) -> dict[str, str]:
    """Each `Name <address>` as .mailmap spells it."""
    asked = list(dict.fromkeys(contacts))
    answers = repo.text("check-mailmap", "--stdin", lines=asked).split("\n") if asked else []
    return dict(zip(asked, answers, strict=False))
