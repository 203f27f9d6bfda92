"""`log` says why nothing matched, and what it could not look at."""

import pytest

import commitlens
from commitlens.model import FileChange
from fixtures.sample import MAIL


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("log", "--area", "doc"), "no area matches 'doc'; there are: docs, "),
        (("log", "HEAD", "--area", "doc"), "no area matches 'doc'; there are: docs, "),
        (("log", "--author", "Myra Example"), "there are: Mira Example"),
        (("log", "--branch", "master"), "no branch or tag matches 'master'; there are: main"),
        (("pushes", "--pusher", "myra"), "no pusher matches 'myra'; there are: mira"),
        (("pushes", "--until", "2020"), "they go from 2024-05-"),
        (("verify", "--branch", "master"), "there are: main"),
        (("digest", "--branch", "master"), "there are: main"),
    ],
)
def test_a_filter_that_matches_nothing_names_the_values(sample, cli, arguments, said):
    assert said in cli(*arguments, "--repo", sample.repo, "--mail", MAIL).err


def test_filters_that_only_exclude_each_other_name_none(sample, cli):
    done = cli("log", "--area", "docs", "--role", "source", "--repo", sample.repo, "--mail", MAIL)
    assert done.err == "no commit matches\n"


@pytest.mark.parametrize(
    ("area", "taken"), [("crates", True), ("tide", True), ("tide/io", True), ("tid", False)]
)
def test_an_area_may_be_a_component(area, taken):
    file = FileChange("crates/t/io.rs", area="crates", component="tide/io")
    assert commitlens.Filter(areas=[area]).takes_file(file) == taken


@pytest.mark.parametrize(
    ("option", "question", "said"),
    [
        ("--filter=blob:none", ("-S", "high_water"), "2 commits could not be searched for high_"),
        ("--filter=tree:0", ("-S", "high_water"), "2 commits could not be searched for high_"),
        ("--filter=tree:0", ("--path", "tables"), "2 commits could not be matched by their files"),
        ("--depth=1", ("--path", "tables"), "1 commit could not be matched by their files"),
    ],
)
def test_a_thin_clone_counts_what_it_could_not_judge(repo, tmp_path, cli, option, question, said):
    repo.commit("Add tide tables", {"tables/tide.py": "def high_water():\n    return 4\n"})
    repo.commit("Add the moon", {"moon.py": "X = 1\n"})
    clone = repo.clone(tmp_path / "thin", "-n", option)
    done = cli("log", *question, "--repo", clone)
    assert (done.out, said in done.err) == ("", True)
    clone.git(*done.err.partition("`git ")[2].partition("`")[0].split())
    done = cli("log", *question, "--repo", clone)
    assert ("Add tide tables" in done.out, done.err) == (True, "")


def test_fate_of_many_commits(repo, cli):
    id = repo.commit("Add tide tables", {"tide.py": "X = 1\n"})
    repo.git("revert", "--no-edit", id)
    listed = cli("log", "--fate", "--format=json", "--repo", repo).json_lines
    assert [[later["id"] for later in c["later"]] for c in listed] == [[], [repo.id()]]
    assert f"reverted by {repo.id()[:7]} on main" in cli("log", "--fate", "--repo", repo).out


def test_code_that_git_takes_for_binary_is_named_as_unsearched(repo, cli):
    repo.commit("Start", {".gitattributes": "*.py -diff\n", "lamp.py": "def trim(): ...\n"})
    said = cli("log", "HEAD", "-S", "trim", "--repo", repo.path).err
    assert "1 commit could not be searched for trim" in said


@pytest.mark.parametrize("path", ["app/[id]", "./link"])
def test_a_path_with_brackets_or_a_symbolic_link_is_itself(repo, cli, monkeypatch, path):
    repo.commit("Start", {"target": "x\n"})
    (repo.path / "link").symlink_to("target")
    repo.git("add", "link")
    wanted = repo.commit("Add a page", {"app/[id]/page.js": "x\n"})
    monkeypatch.chdir(repo.path)
    found = cli("log", "HEAD", "--path", path, "--format", "json").json_lines
    assert [commit["id"] for commit in found] == [wanted]


def test_a_clone_without_tags_says_that_releases_may_be_missing(repo, cli, tmp_path):
    repo.commit("Start", {"lamp.py": "X = 1\n"})
    repo.git("tag", "v1.0")
    clone = repo.clone(tmp_path / "clone", "--no-tags")
    for command in ("show", "changelog"):
        result = cli(command, "--repo", clone.path)
        assert "git fetch --tags" in " ".join((result.out + result.err).split())
