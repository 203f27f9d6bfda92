"""Group a range's commits into changes: single commits, and merged pull requests."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from commitlens.history.copies import origins_of, paths_of
from commitlens.messages.footers import breaking, own_words
from commitlens.messages.forges import Merge, read_merge
from commitlens.messages.prefix import Conventional, conventional
from commitlens.messages.titles import clean, is_housekeeping, title_of
from commitlens.model import Commit, Kind
from commitlens.regex import lazy_regex

_DOTTED = r"v?\d+(?:\.(?:\d+|x))+"
# Branches that live on after a merge, and those made only to release or to sync them.
_LONG_LIVED = lazy_regex(
    r"dev(?:el(?:op(?:ment)?)?)?|next|staging|stable|prod(?:uction)?|canary|integration"
    rf"|(?:releases?|rel|stable|maint(?:enance)?|support)(?:[-_/].*\d.*)?|{_DOTTED}"
    r"|(?:sync|(?:back-?)?merge)[-_/](?:.*[-_/])?(?:main|master|dev(?:elop)?|upstream|release).*",
    re.IGNORECASE,
)
_MAIN = ("main", "master", "trunk")
_BRANCH = (
    r"\W{0,2}(?:\w+/)?(?:main|master|trunk|dev\w*|upstream|stable|release\S*|next"
    r"|[\w-]{0,40}\d\.[\dx][\w.-]*)\W?"
)
_SYNC_TITLE = lazy_regex(
    r"(?:(?:back-?)?merge|sync|promote)"
    rf"(?: (?:back|branch|with|from|latest|the|release|tag|remote-tracking))* {_BRANCH}"
    rf"(?:,? (?:and )?{_BRANCH}){{0,5}}(?: branch)?(?:$| (?:back )?(?:into|to|with|in|->) )"
    rf"|{_BRANCH} (?:into|to|->|=>) {_BRANCH}$"
    r"|release:? v?\d",
    re.IGNORECASE,
)
# "Backports for v1.7" tells where its commits go, and nothing of what they change.
_VERSION = lazy_regex(rf"v\d+|{_DOTTED}")
_GATHERS = lazy_regex(r"backport(?:s|ed)?|(?:cherry-?)?pick(?:s|ed)?|maint(?:enance)?")
_GATHERS_FOR = lazy_regex(r"(?:bug)?fixes|updates|patches|commits|changes|release")
_FILLER = lazy_regex(
    r"an?|the|for|to|from|of|into|on|and|add|few|some|more|another|additional|various|assorted"
    r"|misc|second|round|batch|branch|bug|bugfix|security|stable|main|master|cherry"
)


def _is_untitled(merge: Merge) -> bool:
    """Whether a merge has only the forge's own words."""
    return bool(merge.service) and not merge.title


def joins_branches(commit: Commit, owner: str | None) -> bool:
    """Whether a pull request's branch or title shows that it releases or syncs a branch.

    `owner` is the repository's on its forge.
    """
    if not (commit.is_merge and commit.pull_request):
        return False
    merge = read_merge(commit.subject or "", commit.message or "")
    title = title_of(commit)
    is_titled = merge and not _is_untitled(merge)
    if is_titled and (is_housekeeping(title) or _SYNC_TITLE.match(clean(title)[0])):
        return True
    if not (merge and merge.branch):
        return False
    # A contributor may work on any branch of their fork, and often does on its main one.
    if merge.is_from_fork(owner):
        return not owner and bool(_LONG_LIVED.fullmatch(merge.branch))
    return merge.branch in _MAIN or bool(_LONG_LIVED.fullmatch(merge.branch))


def only_gathers(commit: Commit) -> bool:
    """Whether a pull request is named only as a batch of backports, or of fixes for a version."""
    merge = read_merge(commit.subject or "", commit.message or "")
    if merge and _is_untitled(merge):
        return bool(_VERSION.fullmatch((merge.branch or "").rpartition("/")[2]))
    words = re.findall(r"\w+(?:[.-]\w+)*", clean(title_of(commit))[0].lower())
    kinds = (_VERSION, _GATHERS, _GATHERS_FOR, _FILLER)
    found = {next((kind for kind in kinds if kind.fullmatch(word)), None) for word in words}
    return None not in found and (_GATHERS in found or found >= {_VERSION, _GATHERS_FOR})


# Of a pull request's commits, the kind that tells best what it is for comes first.
_WEIGHTS = (
    "feature", "fix", "performance", "revert", "refactor", "other", "dependency", "build", "docs",
    "test", "ci",
)  # fmt: skip
_SUPPORTING = ("test", "docs", "ci", "config")

_FEWEST_GATHERED = 3  # commits of a pull request that may be a batch
_MAX_VERSIONED = 3  # source files in which a release's own commit may set the version
_PLAIN_MERGE = lazy_regex(r"Merged? (?:remote-tracking |remote )?(?:branch|tag|commit)e?s? ")


@dataclass(slots=True)
class Omitted:
    id: str
    #: In words, for people.
    reason: str
    #: "merge", "pull-request", "imported", "reverted", "revert", "released", "duplicate",
    #: "housekeeping", "discarded", "filtered", "hidden", or one that only brief notes have.
    code: str
    subject: str | None = None


@dataclass(slots=True)
class Unit:
    """What one entry stands for: a commit, or a merged pull request with its commits."""

    commit: Commit
    members: list[Commit] = field(default_factory=list)
    #: For a merge that grafts another repository on, that repository's commits.
    imported: list[Commit] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.commit.id or ""

    @property
    def work(self) -> list[Commit]:
        """The commits that make its change, newest first."""
        return [commit for commit in self.members if not commit.is_merge] or [self.commit]

    @property
    def is_untitled(self) -> bool:
        """Whether it is a merged pull request whose message does not say what it brings."""
        return bool(self.members) and title_of(self.commit).startswith(("Merge ", "Merged "))

    def headline(self) -> tuple[str, Kind, list[Commit]]:
        """Return its title and kind; for a pull request with no title, also its other commits."""
        if self.is_untitled:
            lead, *others = sorted(self.work, key=lambda c: -_WEIGHTS.index(c.kind))[::-1]
            return title_of(lead), lead.kind, others
        title, kind = title_of(self.commit), self.commit.kind
        if kinds := [line.kind for line in self._squashed() if line.kind in _WEIGHTS[:3]]:
            kind = min(kind, *kinds, key=_WEIGHTS.index) if kind in ("other", "refactor") else kind
        if self.imported and title.startswith(("Merge ", "Add '")):  # the words of git, or subtree
            what = next(iter(areas_of(self.commit)), "a repository")
            title = f"Import {what} with its history of {len(self.imported):,} commits"
        return title, "feature" if self.imported and kind == "other" else kind, []

    def announced_break(self) -> tuple[bool, str | None]:
        """Return whether its messages say that it breaks something, and their words for what."""
        said = [breaking(title_of(c), c.message or "") for c in [self.commit, *self.members]]
        notes = "\n".join(dict.fromkeys(note for _, note in said if note))
        marked = any(is_breaking for is_breaking, _ in said)
        return marked or any(line.breaking for line in self._squashed()), notes or None

    def _squashed(self) -> list[Conventional]:
        """Return the Conventional Commits that a squash lists, unless its title is one."""
        message = self.commit.message or ""
        if "\n* " not in message or conventional(title_of(self.commit)):
            return []
        lines = re.findall(r"(?m)^\* (.{1,300})", own_words(message))
        return [line for line in map(conventional, lines) if line and line.kind]


def areas_of(commit: Commit, unit: str = "area") -> list[str]:
    """Return a commit's areas or components, by how much it is about each: code before tests."""
    weights: Counter[str] = Counter()
    for file in commit.files or ():
        if name := getattr(file, unit) or file.area:
            weights[name] += 1 if file.role in _SUPPORTING else 1000
    return [area for area, _ in weights.most_common()]


class Selection:
    def __init__(
        self, commits: Sequence[Commit], *, fold_merges: bool = True,
        tagged: Container[str | None] = (), owner: str | None = None,
    ) -> None:  # fmt: skip
        """Group commits into units. `commits` are newest first, children before parents.

        `tagged` are the commits of releases, and `owner` is the repository's on its forge.
        """
        self._tagged, self._owner = tagged, owner
        self.units = {commit.id or "": Unit(commit) for commit in commits}
        #: Also those that are omitted.
        self.all = dict(self.units)
        self.omitted: list[Omitted] = []
        if fold_merges:
            self._fold_imports()
            self._fold_merges()

    @property
    def commits(self) -> list[Commit]:
        """The commits that have an entry so far."""
        return [unit.commit for unit in self.units.values()]

    @property
    def described(self) -> list[Commit]:
        """The commits from which the entries take their words and kinds."""
        untitled = (unit for unit in self.units.values() if unit.is_untitled)
        return [*self.commits, *(commit for unit in untitled for commit in unit.members)]

    def omit(self, id: str, code: str, reason: str) -> None:
        """Take a commit's entry away. One that has none keeps its first reason."""
        if unit := self.units.pop(id, None):
            self.omitted.append(Omitted(id, reason, code, unit.commit.subject))

    def restore(self, id: str) -> None:
        """Give a commit its entry back."""
        if id not in self.units:
            self.units[id] = self.all[id]
            self.omitted[:] = [omitted for omitted in self.omitted if omitted.id != id]

    def _fold_imports(self) -> None:
        """Omit the commits that a merge brings from another repository.

        Another repository's years are no news here, and its #123 is not ours.
        """
        if not any(unit.commit.parents == [] for unit in self.units.values()):
            return
        # The first commits that each leads to; None stands for all that lies before the range.
        roots: dict[str, frozenset[str | None]] = {}
        before: frozenset[str | None] = frozenset([None])
        for id, unit in reversed(list(self.units.items())):
            parents = unit.commit.parents or []
            first, *others = [roots.get(p, before) for p in parents] or [frozenset([id])]
            roots[id] = first.union(*others)
            for parent, theirs in zip(parents[1:], others, strict=True):
                if None in first and first.isdisjoint(theirs):
                    self._import(unit, parent)

    def _import(self, merge: Unit, tip: str) -> None:
        stack = [tip]
        while stack:
            if unit := self.units.get(stack.pop()):
                merge.imported.append(unit.commit)
                stack += unit.commit.parents or ()
                self.omit(
                    unit.id, "imported", f"history that {merge.id[:7]} brought from elsewhere"
                )

    def _fold_merges(self) -> None:
        """Make one entry of each pull request that is one change. List any other's commits."""
        merged = list(self._with_merges())
        wide = {unit.id for unit in self.units.values() if joins_branches(unit.commit, self._owner)}
        sizes = Counter(merge.id for commit, merge in merged if merge and not commit.is_merge)
        several = (self.units[id] for id, size in sizes.items() if size >= _FEWEST_GATHERED)
        wide |= {unit.id for unit in several if only_gathers(unit.commit)}
        for commit, merge in reversed(merged):
            other = merge and commit.pull_request not in (None, merge.commit.pull_request)
            if merge and (other or commit.id in wide or commit.id in self._tagged):
                wide.add(merge.id)
        bringing = {merge.id for _, merge in merged if merge}
        for commit, merge in merged:
            id = commit.id or ""
            if merge and merge.id not in wide:
                merge.members.append(commit)
                self.omit(id, "pull-request", f"part of pull request #{merge.commit.pull_request}")
            elif self.units[id].imported or not _is_plain_merge(commit) or _announces(commit):
                continue
            elif not commit.pull_request or (id in wide and (id in bringing or commit.loaded)):
                self.omit(id, "merge", "a merge; its commits are listed themselves")

    def _with_merges(self) -> Iterator[tuple[Commit, Unit | None]]:
        """Each commit, with the innermost merged pull request that brought it in.

        First parents are walked first, so a merge's other parents lead only to what it added.
        """
        full = {id[:7]: id for id in self.units}  # mail abbreviates parents
        seen = set()
        stack: list[tuple[str, Unit | None]] = [(id, None) for id in reversed(self.units)]
        while stack:
            id, merge = stack.pop()
            if id in seen or id not in self.units:
                continue
            seen.add(id)
            unit = self.units[id]
            if merge and _is_forks_own(unit.commit, merge.commit, self._owner):
                unit.commit.pull_request = unit.commit.pull_request_url = None
            yield unit.commit, merge
            parents = [
                p if p in self.units else full.get(p[:7], p) for p in unit.commit.parents or ()
            ]
            inner = unit if unit.commit.pull_request else merge
            stack += [(parent, inner) for parent in parents[:0:-1]]
            stack += [(parent, merge) for parent in parents[:1]]

    def omit_housekeeping(self) -> None:
        """Omit what only makes a release. A squash of a release's work is no such commit."""
        for unit in list(self.units.values()):
            commits = unit.work if unit.is_untitled else [unit.commit]
            tagged = any(commit.id in self._tagged for commit in (unit.commit, *unit.members))
            titled = all(is_housekeeping(title_of(commit), tagged=tagged) for commit in commits)
            if titled and not _is_work(unit.commit):
                self.omit(unit.id, "housekeeping", "it only makes a release or its notes")

    def omit_copies_in_mail(self) -> None:
        """Omit the later copies of a change.

        Mail alone shows a cherry-pick by its subject, its author's timestamp and its paths.
        """
        first: dict[object, str] = {}
        for unit in reversed(list(self.units.values())):
            commit = unit.commit
            key = next(origins_of(commit)), paths_of(commit)
            if commit.author_date and first.setdefault(key, unit.id) != unit.id:
                self.omit(unit.id, "duplicate", f"the same change as {first[key][:7]}")


def _is_forks_own(commit: Commit, merge: Commit, owner: str | None) -> bool:
    """Whether a commit's number is of a fork's pull request, as it is far below its merge's."""
    if not (commit.pull_request and 10 * commit.pull_request < (merge.pull_request or 0)):
        return False
    read = read_merge(merge.subject or "", merge.message or "")
    return bool(read and read.is_from_fork(owner))


def _is_plain_merge(commit: Commit) -> bool:
    """Whether a commit is a merge. A summary row shows that only by its words."""
    return commit.is_merge or (
        commit.parents is None and bool(_PLAIN_MERGE.match(commit.subject or ""))
    )


def _announces(merge: Commit) -> bool:
    """Whether a merge made by hand tells of a breaking change, as its commits may not."""
    return not merge.pull_request and breaking(title_of(merge), merge.message or "")[0]


def _is_work(commit: Commit) -> bool:
    """Whether a commit changes more than a release's own does, or its title names its code."""
    files = commit.files or ()
    code = [PurePosixPath(file.path).stem.lower() for file in files if file.role == "source"]
    named = {*title_of(commit).lower().split()} - {"version", "versions", "release"}
    if len(code) > _MAX_VERSIONED or not named.isdisjoint(code):
        return True
    return bool(files) and all(file.role == "dependency" for file in files)
