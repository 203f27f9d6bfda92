"""The commits that notes are about: those of a range, of one release, or of each release."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from commitlens.errors import GitError, InputError
from commitlens.git.changes import pair_of
from commitlens.git.clone import DEEPEN, Clone, Ref
from commitlens.history.lineage import Lineage, Product, folders_of, product_named
from commitlens.history.ranges import origin_of
from commitlens.history.releases import Release, Releases, read_version
from commitlens.model import EPOCH, Commit
from commitlens.project.project import Project


@dataclass(frozen=True, slots=True)
class End:
    """One end of a range."""

    name: str
    commit: str
    tag: Ref | None = None

    @classmethod
    def of(cls, release: Release) -> "End":
        return cls(release.name, release.commit, release.tag)


@dataclass(slots=True)
class Span:
    start: End | None
    end: End
    #: Newest first, children before parents.
    commits: list[Commit]
    #: The folder of the package that it releases, if that is not the whole repository.
    folder: str | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of_commit(cls, commit: Commit) -> "Span":
        id, parent = pair_of(commit)
        return cls(End(parent, parent) if parent else None, End(id, id), [commit])

    @property
    def base(self) -> str | None:
        return self.start.commit if self.start else None

    def is_cut(self, repo: Clone) -> bool:
        """Whether a shallow clone ends before the span's start."""
        boundary = repo.boundary
        return any(c.id in boundary and c.parents not in ([], [self.base]) for c in self.commits)

    def origin(self, repo: Clone) -> str | None:
        """Return the commit from which the span's net change counts."""
        if not (start := self.start):
            return None
        return origin_of(repo, start.commit, self.end.commit, is_tag=bool(start.tag))

    @property
    def range(self) -> str:
        return f"{self.start.name}..{self.end.name}" if self.start else self.end.name


class Spans:
    """Finds the spans that end at `end`, of `package` or of the project as a whole."""

    def __init__(self, project: Project, repo: Clone, end: str, package: str | None) -> None:
        self._repo, self._releases = repo, project.releases
        self._tag = repo.tag_named
        self._head = repo.resolve(end)
        self._named = product_named(package, repo, self._releases, self._head) if package else None
        self._release = self._release_at(end)
        self._end = End(end, self._head, self._release.tag if self._release else self._tag(end))
        self._commits: dict[str, Commit] = {}
        #: Where reading stopped, if it did.
        self._base: str | None = None

    def latest(self, name: str | None = None) -> Span:
        """Return the release that is tagged at the end, or else what is new since the last one.

        `name` is that of the release to come. It starts where it will once it is tagged.
        """
        product = self._product()
        lineage, release, newer = self._lineage(product), self._release, None
        tagged, coming = self._once_tagged(name, product) if name else (self._releases, None)
        is_final = bool(name) and (not coming or coming.is_final)
        if release and (release.is_final or not is_final):
            previous = lineage.before(release)
        elif coming:
            self._end = End(self._end.name, self._head)
            previous = self._lineage(product, tagged).before(coming)
        else:
            self._end = End(self._end.name, self._head)
            previous, newer = lineage.latest()
            previous = None if previous and is_final and not previous.is_final else previous
        span = self._read(End.of(previous) if previous else None, product)
        if newer:
            span.warnings.append(
                f"{newer.name} was released from a branch of its own since then;"
                f" for only what is newer, give the range {newer.name}..{self._end.name}"
            )
        return span

    def since(self, start: str | None) -> Span:
        """Return `start..end`. Two tags of one package narrow it to that package."""
        first = self._start(start)
        number = read_version(first.tag.short) if first and first.tag else None
        is_release = number and self._release and number.family == self._release.family
        span = self._read(first, self._product() if is_release or self._named else None)
        if first and first.commit != self._head and not span.commits:
            end = self._end.name
            raise InputError(f"{end} comes before {start}", f"did you mean {end}..{start}?")
        return span

    def every(self, start: str | None) -> list[Span]:
        """Return each release since its own predecessor, and what is unreleased; newest first."""
        at_package = self._release and self._release.family != self._releases.main
        if at_package and self._releases.is_own and self._end.name == "HEAD" and not self._named:
            # The project's history stays its own when a package's tag happens to be the newest.
            self._release, self._end = None, End("HEAD", self._head)
        product, first = self._product(), self._start(start)
        lineage = self._lineage(product)
        graph = lineage.graph
        # Releases are often tagged on branches of their own, which the main one does not lead to.
        wanted = graph.reach([self._head]) if first or self._end.name != "HEAD" else graph.parents
        older = set(self._repo.history.graph([first.commit]).parents) if first else set()
        ends = [(lineage.before(release), End.of(release)) for release in lineage.listed]
        if all(end.commit != self._head for _, end in ends):
            ends.append((lineage.latest()[0], self._end))
        self._commits = self._repo.commits(graph.parents)
        spans = []
        for previous, end in reversed(ends):
            if end.commit in wanted and end.commit not in older:
                own = End.of(previous) if previous and previous.commit not in older else first
                ids = graph.between(previous.commit if previous else None, end.commit)[0]
                spans.append(Span(own, end, [self._commits[id] for id in ids if id not in older]))
        self._narrow(spans, product)
        if self._repo.boundary and spans:
            spans[0].warnings.append(
                f"the clone is shallow, so older releases are missing; {DEEPEN}"
            )
        return spans

    def history(self, since: datetime | None) -> dict[str, Commit]:
        """Return the spans' commits and at least those released `since`, children first."""
        if not (self._base and since):
            return self._commits
        recent = f"--max-age={max(int(since.timestamp()), 0)}"
        released = self._repo.history.walk([self._base], "--topo-order", recent)
        return self._commits | {commit.id or "": commit for commit in released}

    def release_before(self, span: Span) -> Release | None:
        """Return the versioned release at the span's start, or else the last one before that."""
        if not (span.start and self._releases.versioned):
            return None
        tagged = (r for own in self._releases.families.values() for r in own)
        if own := next(
            (r for r in tagged if r.name == (span.start.tag and span.start.tag.short)), None
        ):
            return own
        return Lineage(
            self._repo, self._releases, self._product().family, span.start.commit
        ).latest()[0]

    def _read(self, start: End | None, product: Product | None) -> Span:
        repo, base = self._repo, start.commit if start else None
        commits = repo.history.walk([self._head, *([f"^{base}"] if base else [])], "--topo-order")
        self._commits, self._base = {commit.id or "": commit for commit in commits}, base
        span = Span(start, self._end, commits)
        self._narrow([span], product)
        if repo.boundary:
            span.warnings.append(
                f"the clone is shallow, so commits and tags may be missing; {DEEPEN}"
            )
        return span

    def _narrow(self, spans: list[Span], product: Product | None) -> None:
        """Give each span the package's folder, unless the package was elsewhere at either end."""
        if product and product.folder:
            ends = [[end.commit for end in (span.start, span.end) if end] for span in spans]
            there = {
                id for both in ends for id in both if _has_folder(self._repo, id, product.folder)
            }
            for span, both in zip(spans, ends, strict=True):
                span.folder = product.folder if self._named or there.issuperset(both) else None

    def _product(self) -> Product:
        if self._named:
            return self._named
        family = self._release.family if self._release else self._releases.main
        if not (self._release or self._releases.is_own):  # no package is more the project's
            return Product(family)
        return Product(family, folders_of(self._repo, self._releases, self._head).get(family))

    def _once_tagged(self, name: str, product: Product) -> tuple[Releases, Release | None]:
        """Return the releases as they will be once the end is tagged `name`, and that release."""
        date = self._repo.commit(self._head).commit_date or EPOCH
        return self._releases.with_tag(name, product.family, self._head, date)

    def _lineage(self, product: Product, releases: Releases | None = None) -> Lineage:
        heir = not product.folder or product.family == self._releases.main
        return Lineage(
            self._repo, releases or self._releases, product.family, self._head, heir=heir
        )

    def _release_at(self, end: str) -> Release | None:
        """Return the release that `end` names, or else one whose tag is at its commit."""
        releases, tag = self._releases, self._tag(end)
        families = [self._named.family] if self._named else [releases.main, *releases.families]
        named = (r for name in families for r in releases.families.get(name, ()) if r.tag is tag)
        there = (releases.by_commit(name).get(self._head) for name in families)
        return next(named, None) or next(filter(None, there), None)

    def _start(self, name: str | None) -> End | None:
        return End(name, self._repo.resolve(name), self._tag(name)) if name else None


def _has_folder(repo: Clone, commit: str, folder: str) -> bool:
    with suppress(GitError):  # a partial clone lacks the tree
        return bool((entry := repo.entry_at(commit, folder)) and entry.is_folder)
    return False
