"""Branches and tags, and which commits they lead to."""

from collections.abc import Iterable
from dataclasses import dataclass

from commitlens.git.objects import try_resolve
from commitlens.git.repository import Repository

_FORMAT = "%(refname) %(symref) %(objectname) %(objecttype) %(committerdate:unix)"
_PEELED = " %(*objectname) %(*objecttype) %(*committerdate:unix) %(creatordate:iso-strict)"
BRANCHES = ("refs/heads", "refs/remotes")
TAGS = ("refs/tags",)


@dataclass(frozen=True, slots=True)
class Ref:
    name: str
    #: What the ref holds: `commit`, or an annotated tag of it.
    id: str
    commit: str
    #: When `commit` was committed.
    time: int
    #: When an annotated tag was made; for any other ref, when `commit` was. In ISO 8601.
    created: str = ""

    @property
    def is_tag(self) -> bool:
        return self.name.startswith("refs/tags/")

    @property
    def is_remote(self) -> bool:
        return self.name.startswith("refs/remotes/")

    @property
    def short(self) -> str:
        """The name that the server knows it by: `main` for refs/remotes/origin/main."""
        return self.name.split("/", 3 if self.is_remote else 2)[-1]


def list_refs(
    repo: Repository, spaces: Iterable[str] = BRANCHES + TAGS, *, containing: str | None = None
) -> list[Ref]:
    """The branches and tags that point at commits, with names in version order."""
    options = [f"--contains={containing}"] if containing else []
    listed = repo.text(
        "for-each-ref", f"--format={_FORMAT}{_PEELED}", "--sort=version:refname", *options, *spaces
    )
    refs = []
    for line in filter(None, listed.split("\n")):
        name, symbolic, id, type, time, peeled, peeled_type, peeled_time, created = line.split(" ")
        if type == "commit" and not symbolic:
            refs.append(Ref(name, id, id, int(time or 0), created))
        elif peeled_type == "commit":
            refs.append(Ref(name, id, peeled, int(peeled_time or 0), created))
        elif peeled_type == "tag" and (commit := try_resolve(repo, name)):  # a tag of a tag
            time = repo.text("rev-list", "-1", "--timestamp", commit).split()[0]
            refs.append(Ref(name, id, commit, int(time), created))
    return refs


def tag_names(tags: Iterable[Ref]) -> dict[str, str]:
    """One name for each tagged commit: 1.4.0 rather than 1.4.0.rc3."""
    return {tag.commit: tag.short for tag in sorted(tags, key=lambda t: -len(t.name)) if tag.is_tag}


def tag_named(refs: Iterable[Ref], name: str) -> Ref | None:
    """Return the tag that a revision names, if it names one."""
    short = name.removeprefix("refs/").removeprefix("tags/")
    return next((ref for ref in refs if ref.is_tag and ref.short == short), None)


def merge_base(repo: Repository, *commits: str) -> str | None:
    return repo.text("merge-base", "--octopus", *commits, check=False) or None


def current_branch(repo: Repository) -> str | None:
    return repo.text("symbolic-ref", "--quiet", "--short", "HEAD", check=False) or None


def default_branch(repo: Repository) -> str | None:
    """A revision for the branch that work is merged into."""
    names = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")
    return next((name for name in names if try_resolve(repo, name)), None)
