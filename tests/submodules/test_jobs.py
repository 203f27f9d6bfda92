"""With no range, the command finds what the CI job is about."""

import pytest

from tests.submodules import jobs
from tests.submodules.jobs import ZERO
from tests.submodules.world import GATE, PATH, TRAILER, codes, entry, moves

REWIND = (1, [("rewind", 0, 2)])


@pytest.fixture
def github(check, monkeypatch, tmp_path):
    def run(event, *arguments, **where):
        for name, value in jobs.github(tmp_path, *event)[0].items():
            monkeypatch.setenv(name, value)
        return check(*arguments, *GATE, **where)

    return run


@pytest.fixture
def gitlab(check, monkeypatch):
    def run(repo, **variables):
        monkeypatch.setenv("GITLAB_CI", "true")
        for name, value in {"DEFAULT_BRANCH": "main", "COMMIT_SHA": repo.id(), **variables}.items():
            monkeypatch.setenv(f"CI_{name}", value)
        return check(*GATE, repo=repo)

    return run


@pytest.fixture
def rewinding(project, lens):
    """The branch `topic` rewinds the pin, and `main` has moved on."""
    project.switch("-b", "topic")
    project.bump(lens.c[0])
    project.fill(1)
    project.switch("main")
    project.commit("Elsewhere")
    return project


def outcome(result):
    return result.code, moves(result)


def test_a_pull_request_needs_the_trial_merges_parent(rewinding, github, tmp_path):
    merge, event = jobs.trial_merge(rewinding), jobs.pull_request(rewinding)
    result = github(event, repo=jobs.checkout(rewinding, tmp_path / "one", merge))
    assert (result.code, f"git fetch origin {rewinding.id('main')}" in result.err) == (2, True)
    clone = jobs.checkout(rewinding, tmp_path / "two", merge, "--depth=2")
    assert outcome(github(event, repo=clone)) == REWIND
    described = jobs.pull_request(rewinding, "Needed.\r\n" + TRAILER + "\r\n")
    assert codes(github(described, repo=clone), "allowed") == ["rewind"]


def test_a_pull_request_without_its_trial_merge(rewinding, github):
    assert outcome(github(jobs.pull_request(rewinding))) == REWIND


def test_each_goes_through_the_pull_requests_own_commits(rewinding, github):
    rewinding.switch(jobs.trial_merge(rewinding))
    (pin,) = github(jobs.pull_request(rewinding), "--each").json["changes"]
    assert pin["commit"] == rewinding.id("topic~")


def test_a_push_is_compared_directly(project, lens, github):
    before = project.bump(lens.c[3])
    assert outcome(github(jobs.push(project.start, before))) == (0, [("forward", 1, 0)])
    for each in ((), ("--each",)):
        assert outcome(github(jobs.push(before, project.start), *each)) == (1, [("rewind", 0, 1)])


def test_a_new_branch_or_tag_is_compared_with_the_default(rewinding, github, tmp_path):
    head = rewinding.id("topic")
    event = jobs.push(ZERO, head, "refs/heads/topic")
    assert outcome(github(event)) == REWIND
    tag = jobs.push(ZERO, "ab" * 20, "refs/tags/v1", head_commit={"id": head})
    assert outcome(github(tag)) == REWIND
    clone = jobs.checkout(rewinding, tmp_path / "job", head)
    clone.git("update-ref", "-d", "refs/heads/main")
    assert "lacks the default branch" in github(event, repo=clone).err


def test_the_first_push_adds_and_a_deletion_changes_nothing(project, github):
    assert outcome(github(jobs.push(ZERO, project.start))) == (0, [("added", None, None)])
    assert outcome(github(jobs.push(project.start, ZERO))) == (0, [])


def test_a_merge_queue(rewinding, github):
    event = jobs.merge_group(rewinding.id("main"), jobs.trial_merge(rewinding))
    assert outcome(github(event)) == REWIND


@pytest.mark.parametrize(
    "event", [jobs.push(ZERO, "--all"), jobs.merge_group("ab" * 20, ""), ("push", {})]
)
def test_an_unreadable_event_is_an_error(github, event):
    result = github(event)
    assert (result.code, "cannot read the job's event" in result.err) == (2, True)


def test_a_dot_is_the_jobs_branch_though_head_is_detached(project, lens, github):
    project.pin(PATH, lens.c[3])
    project.switch("--detach", project.declare(entry(project.url, branch=".")))
    result = github(jobs.push(project.start, project.id()), "--fail-on", "off-branch")
    assert outcome(result) == (0, [("forward", 1, 0)])


def test_a_gitlab_merge_request(rewinding, gitlab, tmp_path):
    head = rewinding.id("topic")
    request = {
        "PIPELINE_SOURCE": "merge_request_event",
        "COMMIT_BEFORE_SHA": ZERO,
        "MERGE_REQUEST_DIFF_BASE_SHA": rewinding.start,
        "MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
    }
    clone = jobs.checkout(rewinding, tmp_path / "detached", head, "--depth=20")
    assert outcome(gitlab(clone, **request)) == REWIND
    merged = jobs.checkout(rewinding, tmp_path / "merged", jobs.trial_merge(rewinding), "--depth=2")
    request["MERGE_REQUEST_SOURCE_BRANCH_SHA"] = head
    assert outcome(gitlab(merged, **request)) == REWIND
    assert gitlab(merged, **request, MERGE_REQUEST_DESCRIPTION=TRAILER).code == 0


def test_a_gitlab_push(rewinding, gitlab):
    rewinding.switch("topic")
    for before in (rewinding.start, ZERO):
        push = {"PIPELINE_SOURCE": "push", "COMMIT_BRANCH": "topic", "COMMIT_BEFORE_SHA": before}
        assert outcome(gitlab(rewinding, **push)) == REWIND


def test_pull_request_target_checks_the_pull_request_and_not_the_checkout(rewinding, github):
    _, event = jobs.pull_request(rewinding)
    assert outcome(github(("pull_request_target", event))) == REWIND
    rewinding.merge("topic", "Merge topic")
    rewinding.commit("Later")
    result = github(("pull_request_target", jobs.pull_request(rewinding)[1]))
    assert (result.code, "already" in result.err) == (2, True)


def test_a_new_tag_on_the_default_branch_changes_nothing(project, github):
    result = github(jobs.push(ZERO, project.start, "refs/tags/v1"))
    assert (result.code, result.json["verdict"]) == (0, "passed")


def test_a_first_push_is_checked_whole(project, lens, github):
    project.bump(lens.stray)
    event = {"before": ZERO, "after": project.commit("More"), "ref": "refs/heads/main"}
    event["repository"] = {"default_branch": "main"}
    assert codes(github(("push", event), "--fail-on", "unpublished")) == ["unpublished"]


@pytest.mark.parametrize(("pin", "code"), [(0, 1), (3, 0)])
def test_a_merge_train_that_squashes(project, lens, gitlab, pin, code):
    ahead = project.commit("The entry before ours")
    project.bump(lens.c[pin], "Squashed")
    told = {"EVENT_TYPE": "merge_train", "TARGET_BRANCH_NAME": "main", "TARGET_BRANCH_SHA": ahead}
    told |= {"SOURCE_BRANCH_SHA": "1" * 40, "DIFF_BASE_SHA": project.start}
    result = gitlab(project, **{f"MERGE_REQUEST_{name}": value for name, value in told.items()})
    assert (result.code, result.json["compared"][0]["base"]) == (code, ahead)


def test_a_forks_target_on_jenkins_is_upstreams(project, lens, check, monkeypatch):
    target = project.bump(lens.c[3])
    project.bump(lens.c[2])
    for remote, tip in (("origin", project.start), ("upstream", target)):
        project.git("remote", "add", remote, f"https://git.example.org/{remote}/project")
        project.git("update-ref", f"refs/remotes/{remote}/main", tip)
    for name, value in {"JENKINS_URL": "x", "CHANGE_TARGET": "main", "CHANGE_FORK": "a"}.items():
        monkeypatch.setenv(name, value)
    assert outcome(check(*GATE)) == (1, [("rewind", 0, 1)])
