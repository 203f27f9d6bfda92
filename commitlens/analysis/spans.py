"""From a range, or from the CI job, to the commits that are to be compared."""

from dataclasses import dataclass, field

from commitlens.analysis.ci import Job
from commitlens.errors import GitError, RevisionError
from commitlens.git.commits import read_commits
from commitlens.git.objects import resolve, try_resolve
from commitlens.git.refs import default_branch, merge_base
from commitlens.git.repository import DEEPEN, Repository


@dataclass(slots=True)
class Span:
    """The change from `base`, or from nothing, to `head`."""

    base: str | None
    head: str
    #: In words, for the report's heading.
    title: str
    #: The branch that `head` would be merged into, where that is not `base` itself.
    target: str | None = None
    words: list[str] = field(default_factory=list)


def split_range(text: str) -> tuple[str | None, str]:
    """`A..B` or `A...B`, either end being HEAD if left out; (None, REV) for a lone revision."""
    start, dots, end = text.partition("...") if "..." in text else text.partition("..")
    return (start or "HEAD", end or "HEAD") if dots else (None, text)


def span_of_range(repo: Repository, start: str, end: str, *, direct: bool) -> Span:
    old, new = resolve(repo, start), resolve(repo, end)
    if direct:
        return Span(old, new, f"{start} to {end}, directly")
    return Span(_fork(repo, old, new), new, f"{start}..{end}", target=old)


def span_of_commit(repo: Repository, revision: str) -> Span:
    id = resolve(repo, revision)
    parents = read_commits(repo, [id])[id].parents
    return Span(parents[0] if parents else None, id, f"commit {id[:7]}")


def span_of_branch(repo: Repository, *, direct: bool) -> Span:
    resolve(repo, "HEAD")
    if not (default := default_branch(repo)):
        raise RevisionError("cannot tell which branch is the default", "name a range: main..HEAD")
    return span_of_range(repo, default, "HEAD", direct=direct)


def span_of_job(repo: Repository, job: Job, *, direct: bool) -> Span | None:
    """None for a push that deleted its ref."""
    if not job.head:
        return None
    checkout = read_commits(repo, [resolve(repo, "HEAD")]).popitem()[1]
    parents = checkout.parents or []
    title = f"this {job.event}"
    if job.event == "pull request" and parents[1:] == [job.head] and checkout.id:
        # The job has checked out the trial merge, which is just what merging would do.
        return Span(_present(repo, parents[0]), checkout.id, title, words=job.words)
    head = _present(repo, job.head)
    if job.event != "pull request" and job.base:
        return Span(_present(repo, job.base), head, title)
    if job.base:
        base = _present(repo, job.base)
        return Span(
            base if job.forked or direct else _fork(repo, base, head), head, title, words=job.words
        )
    if not (default := next(filter(None, (try_resolve(repo, r) for r in job.default)), None)):
        raise GitError(
            "cannot tell what this new branch changed: the clone lacks the default branch",
            "fetch it (in GitHub Actions, `fetch-depth: 0`), or name a range",
        )
    return Span(_fork(repo, default, head), head, title, target=default)


def _present(repo: Repository, id: str) -> str:
    if found := try_resolve(repo, id):
        return found
    hint = f"fetch it with `git fetch --depth=1 origin {id}`"
    raise GitError(f"cannot tell what changed: the clone lacks commit {id[:7]}", hint)


def _fork(repo: Repository, old: str, new: str) -> str:
    if base := merge_base(repo, old, new):
        return base
    if repo.boundary:
        raise GitError("cannot tell what changed: the shallow clone has no merge base", DEEPEN)
    raise GitError("the two ends share no history", "compare them with --direct")
