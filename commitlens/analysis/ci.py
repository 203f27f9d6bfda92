"""What the CI job that we run in is about."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from commitlens.errors import InputError
from commitlens.notices.common import object_id


@dataclass(slots=True)
class Job:
    #: "pull request", "push" or "merge queue".
    event: str
    #: The target's tip, or the ref before a push; None for a push that created it.
    base: str | None
    #: The proposed or pushed commit; None for a push that deleted the ref.
    head: str | None
    #: Revisions that may name the default branch, for a push that has no `base`.
    default: list[str] = field(default_factory=list)
    #: The title and description, which a squash turns into the commit's message.
    words: list[str] = field(default_factory=list)
    #: Whether `base` is the merge base already.
    forked: bool = False


def current_job(env: Mapping[str, str]) -> Job | None:
    if env.get("GITHUB_ACTIONS") and env.get("GITHUB_EVENT_PATH"):
        path = Path(env["GITHUB_EVENT_PATH"])
        try:
            return _github(env.get("GITHUB_EVENT_NAME", ""), json.loads(path.read_bytes()))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"cannot read the job's event in {path}", "name a range") from error
    return _gitlab(env) if env.get("GITLAB_CI") else None


def _github(name: str, event: dict[str, Any]) -> Job | None:
    if pull := event.get("pull_request"):
        words = [pull.get("title") or "", pull.get("body") or ""]
        ends = object_id(pull["base"]["sha"]), object_id(pull["head"]["sha"])
        return Job("pull request", *ends, words=words)
    if group := event.get("merge_group"):
        return Job("merge queue", object_id(group["base_sha"]), object_id(group["head_sha"]))
    if name == "push":
        default = _branch(event.get("repository", {}).get("default_branch"))
        return Job("push", object_id(event["before"]), object_id(event["after"]), default)
    return None


def _gitlab(env: Mapping[str, str]) -> Job | None:
    head = object_id(env.get("CI_COMMIT_SHA"))
    if base := object_id(env.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")):
        words = [env.get(f"CI_MERGE_REQUEST_{part}", "") for part in ("TITLE", "DESCRIPTION")]
        # In a merged-results pipeline, CI_COMMIT_SHA is a trial merge and these two are set.
        source = object_id(env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"))
        return Job("pull request", base, source or head, words=words, forked=True)
    if env.get("CI_PIPELINE_SOURCE", "push") == "push" and head:
        before = object_id(env.get("CI_COMMIT_BEFORE_SHA"))
        return Job("push", before, head, _branch(env.get("CI_DEFAULT_BRANCH")))
    return None


def _branch(name: str | None) -> list[str]:
    return [f"refs/remotes/origin/{name}", f"refs/heads/{name}"] if name else []
