"""Read what a CI job is about from its service's variables. `SERVICES` has an entry for each."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from commitlens.errors import InputError
from commitlens.model import object_id

Env = Mapping[str, str]
#: A "build" is any other job: scheduled, started by hand, or of a push that is not described.
Event = Literal["pull request", "push", "merge queue", "build"]


@dataclass(slots=True)
class Job:
    event: Event
    #: The id of the target's tip, or of the commit that the branch had before; None if not told.
    base: str | None
    #: The id of the proposed or built commit, or "HEAD"; None for a push that deleted the ref.
    head: str | None
    #: The variables that name the base and the head.
    names: tuple[str, str]
    #: The branch that is built or was pushed to, or that a pull request is to be merged into.
    branch: str | None = None
    #: The default branch's name.
    default: str | None = None
    #: The title and description as one message, which is what a squash makes of them.
    words: list[str] = field(default_factory=list)
    #: Whether `base` is the merge base already.
    forked: bool = False
    #: How many commits the pull request has.
    commits: int | None = None
    #: Which parent of the service's trial merge is the pull request's tip, counted from 0.
    tip_parent: int = 1
    #: Whether the service says that it has checked out a trial merge.
    merged: bool = False
    #: The committer's address on a trial merge that no variable announces.
    merger: str | None = None
    #: The remotes that may be the target's; the first that the clone has counts.
    remotes: tuple[str, ...] = ("origin",)
    service: str = ""
    #: What to pass on this service when the variables give no range.
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Service:
    name: str
    #: Variables, any of which shows that this service runs the job.
    markers: tuple[str, ...]
    read: Callable[[Env], Job]
    #: The service's own way to give a job a range.
    advice: str


def current_job(env: Env) -> Job | None:
    """Return the CI job that `env` describes, or None outside CI."""
    for service in SERVICES:
        if any(_is_on(env, marker) for marker in service.markers):
            hint = (
                f"{service.advice}; or run `commitlens submodules OLD..HEAD --direct`, where OLD is"
                " the last commit checked, or `commitlens submodules HEAD` for one commit alone"
            )
            try:
                return replace(service.read(env), service=service.name, hint=hint)
            except InputError as error:
                raise InputError(error.message, hint) from error
    return None


def _github(env: Env) -> Job:
    path = env.get("GITHUB_EVENT_PATH")
    try:
        event = json.loads(Path(path).read_bytes()) if path else {}
        default = event.get("repository", {}).get("default_branch")
        if pull := event.get("pull_request"):
            ends = _id(pull["base"]["sha"]), _id(pull["head"]["sha"])
            names = "pull_request.base.sha", "pull_request.head.sha"
            job = Job("pull request", *ends, names, pull["base"].get("ref"))
            words = [_message(pull.get("title"), pull.get("body"))]
            return replace(job, words=words, commits=pull.get("commits"))
        if group := event.get("merge_group"):
            ends = _id(group["base_sha"]), _id(group["head_sha"])
            names = "merge_group.base_sha", "merge_group.head_sha"
            return Job("merge queue", *ends, names, _branch_in(group.get("base_ref")))
        if env.get("GITHUB_EVENT_NAME") == "push":
            before, after = (
                _id(event[end]) if event[end].strip("0") else None for end in ("before", "after")
            )
            # For an annotated tag, `after` is the tag's own id, which the checkout may not have.
            head = after and (object_id((event.get("head_commit") or {}).get("id")) or after)
            names = "the push's before", "the push's after"
            return Job("push", before, head, names, _branch_in(event.get("ref")), default)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the job's event in {path}") from error
    if env.get("GITHUB_BASE_REF"):
        return _pull(env, "GITHUB_BASE_REF", "GITHUB_SHA")
    return _build(env, "GITHUB_SHA", _branch_in(env.get("GITHUB_REF")), default)


def _gitlab(env: Env) -> Job:
    head, request = "CI_COMMIT_SHA", "CI_MERGE_REQUEST_"
    if env.get(target := f"{request}TARGET_BRANCH_NAME") or env.get(f"{request}DIFF_BASE_SHA"):
        words = [_message(env.get(f"{request}TITLE"), env.get(f"{request}DESCRIPTION"))]
        if env.get(f"{request}EVENT_TYPE") == "merge_train" and env.get(
            at := f"{request}TARGET_BRANCH_SHA"
        ):
            # A train may squash or rebase, so the source's own commits need not be in it.
            return replace(_pull(env, target, head, at=at), event="merge queue", words=words)
        # In a merged-results pipeline, CI_COMMIT_SHA is a trial merge and the source's id is set.
        job = _pull(env, target, f"{request}SOURCE_BRANCH_SHA", head, at=f"{request}DIFF_BASE_SHA")
        return replace(job, words=words, forked=bool(job.base))
    if env.get(target := "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"):
        return _pull(env, target, head)
    branch, default = env.get("CI_COMMIT_BRANCH"), env.get("CI_DEFAULT_BRANCH")
    job = _build(env, head, branch, default, before="CI_COMMIT_BEFORE_SHA")
    # Zeros mean a new ref in a push, but only "not told" in web, trigger and child pipelines.
    pushed = env.get("CI_PIPELINE_SOURCE", "push") == "push" and env.get("CI_COMMIT_BEFORE_SHA")
    return replace(job, event="push") if pushed else job


def _jenkins(env: Env) -> Job:
    if env.get("CHANGE_TARGET"):
        job, title = _pull(env, "CHANGE_TARGET", "GIT_COMMIT"), env.get("CHANGE_TITLE", "")
        if env.get("CHANGE_FORK"):  # on Bitbucket Cloud, origin is then the fork
            is_cloud = "//bitbucket.org/" in env.get("CHANGE_URL", "")
            job.remotes = ("upstream",) if is_cloud else ("upstream", "origin")
        return replace(job, words=[title], tip_parent=0, merger="nobody@nowhere")
    checked_out = env.get("GIT_BRANCH", "").removeprefix("refs/remotes/").removeprefix("origin/")
    branch = None if env.get("TAG_NAME") else env.get("BRANCH_NAME") or _branch_in(checked_out)
    default = branch if _is_on(env, "BRANCH_IS_PRIMARY") else None
    return _build(env, "GIT_COMMIT", branch, default, before="GIT_PREVIOUS_SUCCESSFUL_COMMIT")


def _buildkite(env: Env) -> Job:
    head = "BUILDKITE_COMMIT"
    if env.get(base := "BUILDKITE_MERGE_QUEUE_BASE_COMMIT"):
        job = _pull(env, "BUILDKITE_MERGE_QUEUE_BASE_BRANCH", head, at=base)
        return replace(job, event="merge queue")
    if env.get(target := "BUILDKITE_PULL_REQUEST_BASE_BRANCH"):
        merged = _is_on(env, "BUILDKITE_PULL_REQUEST_USING_MERGE_REFSPEC")
        return replace(_pull(env, target, head), merged=merged)
    branch = None if env.get("BUILDKITE_TAG") else env.get("BUILDKITE_BRANCH")
    return _build(env, head, branch, env.get("BUILDKITE_PIPELINE_DEFAULT_BRANCH"))


def _azure(env: Env) -> Job:
    head, ref = "BUILD_SOURCEVERSION", env.get("BUILD_SOURCEBRANCH", "")
    if env.get(target := "SYSTEM_PULLREQUEST_TARGETBRANCH"):
        job = _pull(env, target, "SYSTEM_PULLREQUEST_SOURCECOMMITID", head)
        return replace(job, merged=ref.startswith("refs/pull/") and ref.endswith("/merge"))
    return _build(env, head, _branch_in(ref))


def _bitbucket(env: Env) -> Job:
    if env.get(target := "BITBUCKET_PR_DESTINATION_BRANCH"):
        job = _pull(env, target, "BITBUCKET_COMMIT", at="BITBUCKET_PR_DESTINATION_COMMIT")
        return replace(job, tip_parent=0)
    return _build(env, "BITBUCKET_COMMIT", env.get("BITBUCKET_BRANCH"))


def _circleci(env: Env) -> Job:
    return _build(env, "CIRCLE_SHA1", env.get("CIRCLE_BRANCH"))


def _other(env: Env) -> Job:
    return Job("build", None, "HEAD", ("", "HEAD"))


# fmt: off
SERVICES = (
    Service("GitHub Actions", ("GITHUB_ACTIONS",), _github,
            "run on pull_request, merge_group or a branch's push, or set the action's `range`"),
    Service("GitLab CI", ("GITLAB_CI",), _gitlab,
            'run only where $CI_PIPELINE_SOURCE is "merge_request_event", or a branch\'s "push"'),
    Service("Jenkins", ("JENKINS_URL", "JENKINS_SERVER_COOKIE"), _jenkins,
            "set CHANGE_TARGET, or GIT_PREVIOUS_SUCCESSFUL_COMMIT to an earlier build's commit"),
    Service("Buildkite", ("BUILDKITE",), _buildkite,
            "give the step `if: build.pull_request.id != null`"),
    Service("Azure Pipelines", ("TF_BUILD",), _azure,
            "give the step `condition: eq(variables['Build.Reason'], 'PullRequest')`"),
    Service("Bitbucket Pipelines", ("BITBUCKET_BUILD_NUMBER", "BITBUCKET_COMMIT"), _bitbucket,
            "put the step under `pull-requests:`"),
    Service("CircleCI", ("CIRCLECI",), _circleci,
            "run on other branches than the default, after `git remote set-head origin --auto`"),
    Service("CI", ("CI", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"), _other,
            "for a pull request, pass origin/TARGET..HEAD with its target branch's name"),
)
# fmt: on


def _message(title: str | None, description: str | None) -> str:
    return f"{title or '-'}\n\n{description or ''}"


def _pull(env: Env, target: str, *heads: str, at: str = "") -> Job:
    """Return a pull request, given the variables for its target's name and id, and its head."""
    base, (name, head) = _commit(env, at), _head(env, *heads)
    names = at if base else target, name
    return Job("pull request", base, head, names, _branch_in(env.get(target)))


def _build(
    env: Env, commit: str, branch: str | None, default: str | None = None, before: str = ""
) -> Job:
    """Return a build of `branch`, given the variables for its commit and the one before."""
    name, head = _head(env, commit)
    return Job("build", _commit(env, before), head, (before, name), branch or None, default or None)


def _head(env: Env, *names: str) -> tuple[str, str]:
    """Return the first of these variables that holds an id, and the id; else "HEAD" for both."""
    return next(((name, id) for name in names if (id := _commit(env, name))), ("HEAD", "HEAD"))


def _commit(env: Env, name: str) -> str | None:
    """Return the id in a variable, or None if that is unset, zeros or "HEAD"."""
    text = env.get(name, "")
    if text == "HEAD" or not text.strip("0"):
        return None
    if len(text) < 7 or not object_id(text):
        raise InputError(f"{name} does not hold a commit id of 7 or more digits")
    return text


def _id(text: str) -> str:
    """Return `text` if it is an id. Raise if not, or it would pass for a deleted ref."""
    if not (id := object_id(text)):
        raise ValueError(text)
    return id


def _is_on(env: Env, name: str) -> bool:
    return env.get(name, "").lower() not in ("", "0", "false")


def _branch_in(ref: str | None) -> str | None:
    """Return the branch's name in `main` or `refs/heads/main`, and None for any other ref."""
    name = (ref or "").removeprefix("refs/heads/")
    return name if name and not name.startswith("refs/") else None
