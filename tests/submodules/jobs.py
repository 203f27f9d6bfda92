"""CI jobs as the hosted services set them up: a shallow checkout and a description of the event."""

import json

from fixtures.repo import Repo

ZERO = "0" * 40


def checkout(project, folder, commit, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Repo(folder)
    clone.git("remote", "add", "origin", project.path.as_uri())
    clone.git("fetch", "-q", "--no-tags", *(options or ["--depth=1"]), "origin", commit)
    clone.git("checkout", "-q", "--detach", commit)
    return clone


def trial_merge(project):
    """Of `topic` into `main`, under a ref of its own."""
    project.switch("--detach", "main")
    merge = project.merge("topic", "Trial merge")
    project.git("update-ref", "refs/pull/7/merge", merge)
    project.switch("main")
    return merge


def pull_request(project, body=None):
    pull = {
        "base": {"sha": project.id("main"), "ref": "main"},
        "head": {"sha": project.id("topic")},
        "commits": int(project.git("rev-list", "--count", "main..topic")),
        "title": "Change things",
        "body": body,
    }
    return "pull_request", {"pull_request": pull}


def push(before, after, ref="refs/heads/main", **more):
    return "push", {"before": before, "after": after, "ref": ref, **more}


def merge_group(base, head):
    group = {"base_sha": base, "head_sha": head, "base_ref": "refs/heads/main"}
    return "merge_group", {"merge_group": group}


def github(folder, name, event):
    """The job's environment, and the event as its file has it."""
    event = {"repository": {"default_branch": "main"}, **event}
    (folder / "event.json").write_text(json.dumps(event))
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": name,
        "GITHUB_EVENT_PATH": str(folder / "event.json"),
    }, event
