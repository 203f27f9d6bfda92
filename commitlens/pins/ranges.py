"""From a range, or from the CI job, to the commits that are to be compared."""

from dataclasses import dataclass, field

from commitlens.errors import GitError, InputError, RevisionError
from commitlens.git.clone import DEEPEN, Clone
from commitlens.history.ranges import empty_range, lone_ref
from commitlens.pins.ci import Job


@dataclass(slots=True)
class Comparison:
    """The change from `base`, or from nothing, to `head`."""

    base: str | None
    head: str
    #: In words, for the report's heading.
    title: str
    #: The branch that `head` would be merged into, where that is not `base` itself.
    target: str | None = None
    words: list[str] = field(default_factory=list)
    #: Merge bases besides `base`.
    other_bases: list[str] = field(default_factory=list)
    #: How many commits it has, where the job says.
    commits: int | None = None
    #: The name of the branch that is to hold `head`, where the job says.
    branch: str | None = None
    #: What named the two ends, such as "the arguments" or a CI service's variables.
    source: str = "the arguments"
    #: Where `head` is a forge's trial merge of a pull request, that pull request's own tip.
    proposed: str | None = None
    #: Why this cannot be the change that the user meant to check, and what to write.
    range_problem: str | None = None
    #: The target branch's tip, where the job names it beside the base.
    target_tip: str | None = None

    @property
    def judge(self) -> str | None:
        """The commit whose settings judge the change."""
        return self.target_tip or self.target or self.base

    @property
    def revisions(self) -> list[str]:
        """The commits between the two ends, as `git rev-list` takes them."""
        return [self.head, *(f"^{id}" for id in (self.base, self.target) if id)]


def compare_range(repo: Clone, start: str, end: str, *, direct: bool) -> Comparison:
    """Return the change to `end` from its merge base with `start`; if `direct`, from `start`."""
    old, new = repo.resolve(start), repo.resolve(end)
    if direct:
        ends = Comparison(old, new, f"{start} to {end}, directly")
    else:
        ends = _merging(repo, old, new, f"{start}..{end}")
    if ends.base == ends.head:
        ends.range_problem = empty_range(start, end, is_reversed=old != new)
    return ends


def compare_commit(repo: Clone, revision: str) -> Comparison:
    """Return the change to a commit from its first parent, or from nothing if it has none."""
    id = repo.resolve(revision)
    parents = repo.commit(id).parents
    problem = lone_ref(repo, revision)
    return Comparison(
        parents[0] if parents else None, id, f"commit {id[:7]}", range_problem=problem
    )


def compare_branch(repo: Clone, *, direct: bool) -> Comparison:
    """Return the change from the default branch to HEAD, as `compare_range` finds it."""
    repo.resolve("HEAD")
    if not (default := repo.default_branch):
        raise RevisionError("cannot tell which branch is the default", "name a range: main..HEAD")
    comparison = compare_range(repo, default, "HEAD", direct=direct)
    name = repo.remote_default()
    comparison.source = f"the default branch, {f'origin/{name}' if name else default}"
    return comparison


def compare_job(repo: Clone, job: Job, *, direct: bool, each: bool = False) -> Comparison | None:
    """Return the change that a CI job is about, or None for a push that deleted its ref.

    Raises InputError if the job gives no range or an empty one, and GitError if the clone lacks
    an end of it. With `each`, a pull request ends at its own tip and never at a trial merge.
    """
    if not job.head:
        return None
    title = f"this {job.event}"
    if job.event == "pull request":
        comparison = _pull_request(repo, job, job.head, title, direct=direct, each=each)
    else:
        head = _present(repo, job.head)
        base = _present(repo, job.base) if job.base else None
        if base and base != head:
            comparison = Comparison(base, head, title, source=" and ".join(job.names))
        elif job.event == "push" and not base and job.branch and job.branch == job.default:
            comparison = Comparison(None, head, title, source="the default branch's first push")
        else:
            comparison = _against_default(repo, job, head, title)
    comparison.words, comparison.branch = job.words, job.branch
    comparison.source = f"{job.service}: {comparison.source}"
    return comparison


def _pull_request(
    repo: Clone, job: Job, head: str, title: str, *, direct: bool, each: bool
) -> Comparison:
    """Return what the trial merge did to the target, or else the change from the merge base."""
    source, forked = " and ".join(job.names), job.forked
    if trial := _trial_merge(repo, job, head):
        merge, base, head = trial
        base, forked, source = _present(repo, base), False, "the checked-out trial merge"
        if not each:
            commits = job.commits and job.commits + 1
            return Comparison(base, merge, title, commits=commits, source=source, proposed=head)
    else:
        base = _target(repo, job)
    head = _present(repo, head)
    if repo.history.merge_bases(base, head) == [head]:
        raise _no_range_error(job, f"{job.branch or 'its target'} has {head[:7]} already")
    whole = forked or direct
    comparison = Comparison(base, head, title) if whole else _merging(repo, base, head, title)
    comparison.source = source
    if forked and job.branch:
        comparison.target_tip = repo.try_resolve(f"refs/remotes/origin/{job.branch}")
    return comparison


def _trial_merge(repo: Clone, job: Job, head: str) -> tuple[str, str, str] | None:
    """Return the checked-out trial merge, its parent on the target and the proposed tip, if any."""
    merge = repo.resolve("HEAD")
    commit = repo.commit(merge)
    parents = commit.parents or []
    if len(parents) != 2:
        return None
    tip, base = parents[job.tip_parent], parents[1 - job.tip_parent]
    is_head = head == "HEAD" or merge.startswith(head)
    if tip.startswith(head) or (is_head and job.merged):
        return merge, base, tip
    if is_head and job.merger and commit.committer and commit.committer.email == job.merger:
        # Anyone can commit under that address, so the target must really have the other parent.
        on_target = repo.history.merge_bases(_target(repo, job), merge) == [base]
        return (merge, base, tip) if on_target else None
    return None


def _against_default(repo: Clone, job: Job, head: str, title: str) -> Comparison:
    """Return the change from the default branch, for a job that names no earlier commit."""
    untold = f"{job.names[0]} is the commit itself" if job.base else "no earlier commit is named"
    is_push = job.event == "push"  # of a tag, if it has no branch
    branch = job.branch if is_push else job.branch or repo.current_branch
    default = job.default or repo.remote_default()
    if not default:
        raise _no_range_error(job, f"{untold}, and the default branch is unknown")
    if branch == default or not (branch or is_push):
        raise _no_range_error(job, untold)
    target = _branch_tip(repo, default, "the default branch")
    created = is_push and not job.base  # at a commit that is there already, which changes nothing
    if not created and repo.history.merge_bases(target, head) == [head]:
        raise _no_range_error(job, f"{untold}, and {default} has {head[:7]} already")
    comparison = _merging(repo, target, head, title)
    comparison.source = f"the default branch, {default}, and {job.names[1]}"
    return comparison


def _no_range_error(job: Job, cause: str) -> InputError:
    message = f"cannot tell what this {job.event} changed in {job.service}: {cause}"
    return InputError(message, job.hint)


def _target(repo: Clone, job: Job) -> str:
    """Return the commit that a pull request is to be merged into."""
    if job.base:
        return _present(repo, job.base)
    if not job.branch:
        raise _no_range_error(job, f"{job.names[0]} names no branch")
    remote = next((name for name in job.remotes if repo.has_remote(name)), job.remotes[-1])
    return _branch_tip(repo, job.branch, "the target branch", remote)


def _branch_tip(repo: Clone, name: str, role: str, remote: str = "origin") -> str:
    """Return the commit of a remote's branch `name`; for origin, else of the local one."""
    for space in (f"refs/remotes/{remote}", *["refs/heads"] * (remote == "origin")):
        if tip := repo.try_resolve(f"{space}/{name}"):
            return tip
    raise GitError(
        f"cannot tell what changed: the clone lacks {role}, {name}",
        f"fetch it with `git fetch {remote} +refs/heads/{name}:refs/remotes/{remote}/{name}`",
    )


def _present(repo: Clone, id: str) -> str:
    """Return the full id of the commit that `id` names. No ref can stand in for a short id."""
    if id == "HEAD":
        return repo.resolve(id)
    is_full = len(id) in (40, 64)
    if found := repo.try_resolve(id) if is_full else repo.find_objects([id], "commit").get(id):
        return found
    hint = f"fetch it with `git fetch origin {id}`" if is_full else DEEPEN
    raise GitError(f"cannot tell what changed: the clone lacks commit {id[:7]}", hint)


def _merging(repo: Clone, target: str, head: str, title: str) -> Comparison:
    """Return the change from the merge base of `target` and `head` to `head`."""
    bases = repo.history.merge_bases(target, head)
    if repo.boundary and not bases:
        raise GitError("cannot tell what changed: the shallow clone has no merge base", DEEPEN)
    if not bases:
        raise GitError("the two ends share no history", "compare them with --direct")
    forks = bases[0] not in (target, head)
    if forks and not repo.history.is_whole_between(target, head):
        cause = "the shallow clone may hide a later merge base"
        raise GitError(f"cannot tell what changed: {cause}", DEEPEN)
    return Comparison(bases[0], head, title, target, other_bases=bases[1:])
