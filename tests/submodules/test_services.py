"""Each CI service's variables give the right two ends, or a refusal that says what to pass."""

import os

import pytest

from commitlens.errors import GitError, InputError
from commitlens.git.clone import Clone
from commitlens.pins.ci import SERVICES, current_job
from commitlens.pins.ranges import compare_branch, compare_job
from tests.submodules import jobs
from tests.submodules.world import GATE, Project, moves

JENKINS, BUILDKITE, AZURE = "JENKINS_URL=x", "BUILDKITE=true", "TF_BUILD=True"
GITHUB, GITLAB = "GITHUB_ACTIONS=true", "GITLAB_CI=true CI_DEFAULT_BRANCH=main"
BITBUCKET, CIRCLE = "BITBUCKET_BUILD_NUMBER=7", "CIRCLECI=true"
JENKINS_PULL = f"{JENKINS} BRANCH_NAME=PR-7 CHANGE_TARGET=main"
BUILDKITE_PULL = f"{BUILDKITE} BUILDKITE_PULL_REQUEST_BASE_BRANCH=main"
AZURE_PULL = f"{AZURE} BUILD_SOURCEBRANCH=refs/pull/7/merge SYSTEM_PULLREQUEST_TARGETBRANCH"
BITBUCKET_PULL = f"{BITBUCKET} BITBUCKET_PR_DESTINATION_BRANCH=main BITBUCKET_COMMIT={{topic}}"


@pytest.fixture(scope="module")
def history(tmp_path_factory, lens):
    """`topic` rewinds the pin; `trial` merges it into `main`, and the others `main` into it."""
    project = Project(tmp_path_factory.mktemp("services") / "project", lens)
    project.switch("-b", "topic")
    project.bump(lens.c[0])
    ids = {"start": project.start, "topic": project.commit("More"), "zero": jobs.ZERO}
    project.switch("main")
    ids |= {"main": project.commit("Elsewhere"), "trial": jobs.trial_merge(project)}
    project.switch("-b", "own", "topic")
    ids["own"] = project.merge("main", "Merge main")
    tree = project.id("own^{tree}")
    for name, parents in {"jenkins": ("topic", "main"), "forged": ("main", "topic")}.items():
        person = "Jenkins <nobody@nowhere> 1715000000 +0000"
        lines = [f"tree {tree}", *(f"parent {ids[parent]}" for parent in parents)]
        text = "\n".join([*lines, f"author {person}", f"committer {person}", "", "Merge\n"])
        ids[name] = project.git("hash-object", "-wt", "commit", "--stdin", input=text.encode())
        project.git("branch", name, ids[name])
    project.git("branch", "trial", ids["trial"])
    project.switch("main")
    return project, ids


@pytest.fixture
def clone(history, tmp_path):
    return history[0].clone(tmp_path / "job")


@pytest.fixture
def enter(history, clone):
    """Check out a commit, and return the variables with the commits' ids filled in."""

    def run(checkout, variables):
        clone.git("checkout", "-q", "--detach", history[1][checkout])
        return dict(pair.split("=") for pair in variables.format(**history[1]).split())

    return run


def compare(clone, env, each=False):
    return compare_job(Clone(clone.path), current_job(env), direct=False, each=each)


@pytest.mark.parametrize(
    ("variables", "source"),
    [
        (f"{JENKINS_PULL} GIT_COMMIT={{topic}}", "Jenkins: CHANGE_TARGET and GIT_COMMIT"),
        (f"{JENKINS_PULL} GIT_PREVIOUS_SUCCESSFUL_COMMIT={{topic}}", "CHANGE_TARGET and HEAD"),
        (f"{JENKINS} GIT_PREVIOUS_SUCCESSFUL_COMMIT={{start:.7}}", "SUCCESSFUL_COMMIT and HEAD"),
        (f"{JENKINS} GIT_BRANCH=origin/topic", "Jenkins: the default branch, main, and HEAD"),
        (f"{BUILDKITE_PULL} BUILDKITE_COMMIT=HEAD", "REQUEST_BASE_BRANCH and HEAD"),
        (f"{BUILDKITE} BUILDKITE_MERGE_QUEUE_BASE_COMMIT={{start}}", "BASE_COMMIT and HEAD"),
        (f"{BUILDKITE} BUILDKITE_BRANCH=topic BUILDKITE_COMMIT={{topic}}", "and BUILDKITE_COMMIT"),
        (f"{AZURE} BUILD_SOURCEBRANCH=refs/heads/topic", "the default branch, main, and HEAD"),
        (f"{AZURE_PULL}=main", "Azure Pipelines: SYSTEM_PULLREQUEST_TARGETBRANCH and HEAD"),
        (BITBUCKET_PULL, "DESTINATION_BRANCH and BITBUCKET_COMMIT"),
        (
            f"{BITBUCKET_PULL} BITBUCKET_PR_DESTINATION_COMMIT={{main:.12}}",
            "_COMMIT and BITBUCKET_COMMIT",
        ),
        (f"{CIRCLE} CIRCLE_BRANCH=topic CIRCLE_SHA1={{topic}}", "main, and CIRCLE_SHA1"),
        (f"{GITHUB} GITHUB_REF=refs/heads/topic GITHUB_SHA={{topic}}", "main, and GITHUB_SHA"),
        (f"{GITLAB} CI_PIPELINE_SOURCE=web CI_COMMIT_BRANCH=topic", "main, and HEAD"),
        (
            f"{GITLAB} CI_PIPELINE_SOURCE=parent_pipeline CI_COMMIT_BEFORE_SHA={{start}}",
            "GitLab CI: CI_COMMIT_BEFORE_SHA and HEAD",
        ),
        (f"{GITLAB} CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=main", "BRANCH_NAME and HEAD"),
    ],
)
def test_a_branch_is_compared_from_where_it_began(history, clone, enter, variables, source):
    ids, found = history[1], compare(clone, enter("topic", variables))
    assert (found.base, found.head, found.proposed) == (ids["start"], ids["topic"], None)
    assert found.source.endswith(source)


@pytest.mark.parametrize(
    ("merge", "variables"),
    [
        ("jenkins", f"{JENKINS_PULL} GIT_COMMIT={{jenkins}}"),
        ("jenkins", f"{JENKINS_PULL} GIT_COMMIT={{topic}}"),
        ("own", BITBUCKET_PULL),
        ("trial", f"{AZURE_PULL}=refs/heads/main SYSTEM_PULLREQUEST_SOURCECOMMITID={{topic}}"),
        ("trial", f"{AZURE_PULL}=main BUILD_SOURCEVERSION={{trial}}"),
        ("trial", f"{BUILDKITE_PULL} BUILDKITE_PULL_REQUEST_USING_MERGE_REFSPEC=true"),
    ],
)
def test_a_trial_merge_is_compared_with_the_target(history, clone, enter, merge, variables):
    ids, env = history[1], enter(merge, variables)
    found, each = compare(clone, env), compare(clone, env, each=True)
    assert (found.base, found.head, found.proposed) == (ids["main"], ids[merge], ids["topic"])
    assert (each.base, each.head, each.proposed) == (ids["start"], ids["topic"], None)


@pytest.mark.parametrize("merge", ["own", "forged"])
@pytest.mark.parametrize("variables", [JENKINS_PULL, BUILDKITE_PULL])
def test_the_authors_own_merge_is_no_trial_merge(history, clone, enter, merge, variables):
    ids, found = history[1], compare(clone, enter(merge, variables))
    assert (found.base, found.head, found.proposed) == (ids["main"], ids[merge], None)


@pytest.mark.parametrize(
    ("variables", "hint"),
    [
        (f"{GITHUB} GITHUB_EVENT_NAME=schedule GITHUB_REF=refs/heads/main", "`range`"),
        (f"{GITHUB} GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=main", "`range`"),
        *(
            (
                f"{GITLAB} CI_PIPELINE_SOURCE={source} CI_COMMIT_BRANCH=main"
                " CI_COMMIT_BEFORE_SHA={zero}",
                "merge_request_event",
            )
            for source in ("web", "trigger", "parent_pipeline")
        ),
        (f"{GITLAB} CI_COMMIT_BRANCH=main", "merge_request_event"),
        (f"{GITLAB} CI_MERGE_REQUEST_DIFF_BASE_SHA={{main}}", "merge_request_event"),
        (f"{JENKINS} BRANCH_NAME=main GIT_PREVIOUS_SUCCESSFUL_COMMIT={{main}}", "CHANGE_TARGET"),
        (f"{JENKINS} GIT_PREVIOUS_SUCCESSFUL_COMMIT=--all", "CHANGE_TARGET"),
        (f"{JENKINS_PULL} GIT_COMMIT={{start}}", "CHANGE_TARGET"),
        (f"{BUILDKITE} BUILDKITE_BRANCH=v1 BUILDKITE_TAG=v1", "build.pull_request.id"),
        (f"{AZURE} BUILD_SOURCEBRANCH=refs/heads/main", "Build.Reason"),
        (f"{BITBUCKET} BITBUCKET_BRANCH=merged BITBUCKET_COMMIT={{start}}", "pull-requests:"),
        (f"{CIRCLE} CIRCLE_BRANCH=main", "set-head"),
        ("CI=true", "origin/TARGET..HEAD"),
    ],
)
def test_a_job_with_nothing_to_compare_is_refused(clone, enter, variables, hint):
    with pytest.raises(InputError) as caught:
        compare(clone, enter("main", variables))
    assert hint in caught.value.hint


def test_a_stale_default_branch_is_not_taken_for_the_previous_commit(history, clone, enter):
    clone.git("update-ref", "refs/remotes/origin/main", history[1]["start"])
    with pytest.raises(InputError, match="no earlier commit is named"):
        compare(clone, enter("main", f"{BUILDKITE} BUILDKITE_BRANCH=main"))


def test_the_default_branch_is_not_guessed_from_its_name(clone, enter):
    clone.git("remote", "set-head", "origin", "--delete")
    with pytest.raises(InputError, match="the default branch is unknown"):
        compare(clone, enter("topic", f"{CIRCLE} CIRCLE_BRANCH=topic"))


def test_a_missing_target_is_named(clone, enter):
    with pytest.raises(GitError, match="lacks the target branch, stable"):
        compare(clone, enter("topic", f"{JENKINS} CHANGE_TARGET=stable"))


def test_a_tag_cannot_stand_in_for_a_short_id(history, clone, enter):
    ids = history[1]
    clone.git("tag", ids["start"][:12], ids["own"])
    env = enter("topic", f"{JENKINS} GIT_PREVIOUS_SUCCESSFUL_COMMIT={{start:.12}}")
    with pytest.raises(GitError, match="the clone lacks commit"):
        compare(clone, env)


def test_the_command_fails_the_rewind_on_an_unknown_service(clone, check, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert check(*GATE, repo=clone).code == 2
    clone.git("checkout", "-q", "topic")
    result = check(*GATE, repo=clone)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 2)])


def test_outside_ci_the_default_branch_is_named(clone):
    assert current_job({"CI": "false"}) is None
    found = compare_branch(Clone(clone.path), direct=False)
    assert found.source == "the default branch, origin/main"


def test_no_test_sees_a_real_job():
    assert [name for service in SERVICES for name in service.markers if name in os.environ] == []
