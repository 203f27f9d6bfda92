"""Which commits a release is about, under the ways that projects tag and merge."""

from datetime import timedelta

import pytest

import commitlens
from tests.api.test_changelog import change, entries, notes_of, omitted, subjects


@pytest.fixture
def repo(repo):
    repo.commit("Start", {"src/core/base.py": "base = 1\n"})
    repo.git("tag", "v1.0.0")
    return repo


def tagged(repo, message, *tags, path=None):
    id = change(repo, message, path)
    for tag in tags:
        repo.git("tag", tag)
    return id


def merged(repo, branch, message, *changes):
    repo.git("checkout", "-qB", branch)
    for title in changes:
        change(repo, title)
    repo.git("checkout", "-q", "main")
    return repo.merge(branch, message)


def ranges(repo, **options):
    return [r.range for r in commitlens.changelog(repo=repo, all_releases=True, **options).releases]


@pytest.mark.parametrize("between", ["v1.1.0-rc.1", "v1.1.0.dev0", "v1", "nightly", "latest"])
def test_a_final_runs_from_the_previous_final(repo, between):
    tagged(repo, "Add a lamp", between)
    assert notes_of(repo).range == ("v1.0.0..HEAD")
    tagged(repo, "Add a wick", "v1.1.0")
    assert subjects(notes_of(repo)) == ["Add a wick", "Add a lamp"]
    assert ranges(repo) == ["v1.0.0..v1.1.0", "v1.0.0"]


def test_a_candidate_runs_from_the_one_before_it_and_can_be_made_final(repo):
    tagged(repo, "Add a lamp", "v1.1.0rc1")
    tagged(repo, "Add a wick", "v1.1.0rc2")
    assert notes_of(repo).range == "v1.1.0rc1..HEAD"
    final = notes_of(repo, release="1.1.0")
    assert (final.version, final.range) == ("1.1.0", "v1.0.0..HEAD")


def test_a_release_is_not_relabelled_by_a_part_of_its_name(repo):
    tagged(repo, "Add a lamp", "v1.10.1")
    assert notes_of(repo, release="1.10.1").version == "1.10.1"
    with pytest.raises(commitlens.InputError, match="nothing has changed"):
        notes_of(repo, release="v1.1")


def test_the_date_is_the_tags(repo):
    change(repo, "Add a lamp")
    repo.now += timedelta(days=9)
    repo.git("tag", "-am", "1.1", "v1.1.0")
    assert notes_of(repo).date == repo.now


def test_tags_without_versions_follow_the_history(repo):
    repo.git("tag", "-d", "v1.0.0")
    for name in ("zebra", "aardvark", "nightly", "moose"):
        tagged(repo, f"Add a {name}", name)
    assert notes_of(repo).range == "aardvark..HEAD"
    assert ranges(repo) == ["aardvark..moose", "zebra..aardvark", "zebra"]


def test_a_renamed_family_continues_the_old_one(repo):
    tagged(repo, "Add a lamp", "lamp-1.1.0")
    assert notes_of(repo).range == "v1.0.0..HEAD"


@pytest.mark.parametrize("backport_first", [False, True])
def test_each_release_lists_what_its_predecessor_lacks(repo, backport_first):
    fix = change(repo, "Fix an overflow")
    if not backport_first:
        tagged(repo, "Add a lamp", "v1.1.0")
    repo.git("checkout", "-qb", "1.0.x", "v1.0.0")
    repo.pick(fix)
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "-q", "main")
    if backport_first:
        tagged(repo, "Add a lamp", "v1.1.0")
    newest, patch, _ = commitlens.changelog(repo=repo, all_releases=True).releases
    assert (patch.range, subjects(patch)) == ("v1.0.0..v1.0.1", ["Fix an overflow"])
    assert newest.range == f"v1.0.{int(backport_first)}..v1.1.0"
    assert ("Fix an overflow" in subjects(newest)) != backport_first


def test_the_main_branch_follows_releases_that_it_does_not_hold(repo):
    for series in ("1.1", "1.2"):
        change(repo, f"Add lamp {series}")
        repo.git("checkout", "-qb", f"{series}.x")
        tagged(repo, f"Fix lamp {series}", f"v{series}.0")
        repo.git("checkout", "-q", "main")
    change(repo, "Add a wick")
    assert (notes_of(repo).range, notes_of(repo).warnings) == ("v1.2.0..HEAD", [])
    repo.git("checkout", "-q", "1.1.x")
    change(repo, "Fix it again")
    assert notes_of(repo).range == "v1.1.0..HEAD"


def test_develop_follows_the_release_that_merged_it(repo):
    merged(repo, "develop", "Merge branch 'develop'", "Add a lamp")
    repo.git("tag", "v1.1.0")
    repo.git("checkout", "-q", "develop")
    change(repo, "Add a wick")
    assert subjects(notes_of(repo)) == ["Add a wick"]


def test_a_family_of_tags_is_narrowed_to_its_package(repo):
    crates = {f"crates/{n}/Cargo.toml": f'[package]\nname = "{n}"\n' for n in ("gauge", "chart")}
    repo.commit("Add crates", crates)
    tagged(repo, "Add inches", "gauge-1.0.0", "chart-0.3.0", path="crates/gauge/inch.rs")
    tagged(repo, "Add metres", path="crates/gauge/metre.rs")
    tagged(repo, "Add colours", "chart-0.4.0", path="crates/chart/colour.rs")
    tagged(repo, "Add feet", "gauge-1.1.0", path="crates/gauge/foot.rs")
    notes = notes_of(repo)
    assert (notes.folder, subjects(notes)) == ("crates/gauge", ["Add feet", "Add metres"])
    assert subjects(notes_of(repo, "gauge-1.0.0..gauge-1.1.0")) == subjects(notes)
    assert subjects(notes_of(repo, package="chart")) == []
    assert ranges(repo, package="chart")[1:] == ["chart-0.3.0..chart-0.4.0", "chart-0.3.0"]
    with pytest.raises(commitlens.InputError, match="no package 'map'"):
        notes_of(repo, package="map")


@pytest.mark.parametrize(
    ("source", "title", "is_one_change"),
    [
        ("sea/develop", "Develop", False),
        ("sea/release/1.1", "Spring", False),
        ("sea/topic", "Release v1.1.0", False),
        ("sea/topic", "Merge main into next", False),
        ("sea/master", "Master", False),
        ("ann/master", "Add light", True),
        ("ann/develop", "Add light", True),
        ("sea/release-the-lock", "Release the lock early", True),
        ("sea/sync-clocks", "Sync clocks with the tide", True),
    ],
)
def test_a_long_lived_branch_is_not_one_change(repo, source, title, is_one_change):
    repo.git("remote", "add", "origin", "https://github.com/sea/app.git")
    message = f"Merge pull request #9 from {source}\n\n{title}"
    merged(repo, "work", message, "Add a lamp", "Add a wick")
    assert subjects(notes_of(repo)) == ([title] if is_one_change else ["Add a wick", "Add a lamp"])


@pytest.mark.parametrize(
    ("branch", "title", "is_batch"),
    [
        ("picks", "Backports for v1.7", True),
        ("picks", "Another round of cherry picks", True),
        ("picks", "Security release v0.27.5", True),
        ("picks", "Bug fixes for 1.1.x", True),
        ("ann/v1.9.1", "", True),
        ("picks", "Backport fixes for CVE-2018-11235", False),
        ("picks", "Bug fixes", False),
        ("ann/v1.9.1", "Light the lamp", False),
    ],
)
def test_a_batch_of_backports_is_not_one_change(repo, branch, title, is_batch):
    work = ["Fix the lamp", "Fix the wick", "Fix the horn"]
    merged(repo, "work", f"Merge pull request #9 from sea/{branch}\n\n{title}", *work)
    assert subjects(notes_of(repo)) == (work[::-1] if is_batch else [title])


def test_all_is_the_projects_though_a_package_was_released_last(repo):
    repo.commit("Add a crate", {"crates/gauge/Cargo.toml": '[package]\nname = "gauge"\n'})
    tagged(repo, "Add a lamp", "v1.1.0")
    tagged(repo, "Add inches", "gauge-0.1.0", path="crates/gauge/inch.rs")
    assert ranges(repo) == ["v1.1.0..HEAD", "v1.0.0..v1.1.0", "v1.0.0"]
    assert ranges(repo, package="gauge") == ["gauge-0.1.0"]


def test_a_pull_request_that_holds_others_is_unfolded(repo):
    message = "Merge pull request #9 from sea/light\n\nLight"
    merge = merged(repo, "light", message, "Add a lamp (#7)", "Add a wick")
    notes = notes_of(repo)
    assert (subjects(notes), omitted(notes)) == (["Add a wick", "Add a lamp"], {merge: "merge"})


def test_a_merge_without_a_title_speaks_through_its_commits(repo):
    message = "Merge branch 'x' into 'main'\n\nSee merge request sea/app!4"
    merged(repo, "x", message, "docs: explain tides", "fix: round heights")
    (entry,) = entries(notes_of(repo))
    assert (entry.kind, entry.subject, entry.also) == ("fix", "Round heights", ["Explain tides"])


def test_a_revert_in_other_words_cancels_only_by_its_diff(repo):
    repo.commit("Add tables", {"tide.py": "a = 1\n" + "\n" * 9 + "z = 1\n"})
    repo.commit("feat: round", {"tide.py": "a = 2\n" + "\n" * 9 + "z = 1\n"})
    repo.commit("Tune z", {"tide.py": "a = 2\n" + "\n" * 9 + "z = 5\n"})
    repo.commit("fix: revert rounding", {"tide.py": "a = 1\n" + "\n" * 9 + "z = 5\n"})
    assert sorted(subjects(notes_of(repo))) == ["Add tables", "Tune z"]
    wrong = repo.commit("feat: floor", {"floor.py": "f = 1\n"})
    repo.commit(f"fix: floor properly\n\nThis reverts commit {wrong}.", {"floor.py": "f = 2\n"})
    assert len(subjects(notes_of(repo))) == 4


def test_a_package_and_a_version_is_a_release_only_where_it_is_tagged(repo):
    bump = repo.commit("qs@6.13.0", {"package.json": "{}\n", "History.md": "- qs\n"})
    tool = repo.commit("build: clang-3.8", {".travis.yml": "compiler: clang\n"})
    own = repo.commit("gauge-0.2.0", {"gauge/VERSION": "0.2.0\n"})
    repo.git("tag", "gauge-0.2.0")
    repo.commit("Add a lamp", {"lamp.py": "X = 1\n"})
    notes = notes_of(repo, "v1.0.0..HEAD")
    assert {bump, tool} < {entry.id for entry in entries(notes)}
    assert omitted(notes) == {own: "housekeeping"}


@pytest.mark.parametrize("tag", ["3.6", "release/2.1", "Backport 3.6", "release/1.6 backport"])
def test_a_branchs_tag_leaves_the_subject(repo, tag):
    change(repo, f"[{tag}] [GPU] Fix the lamp")
    assert subjects(notes_of(repo)) == ["[GPU] Fix the lamp"]


def test_a_folder_of_release_tags_is_no_package(repo):
    repo.git("tag", "-d", "v1.0.0")
    tagged(repo, "Add a lamp", "project-3.9")
    tagged(repo, "Add a wick", "project-3.10-RC1", "rel/project-3.10")
    tagged(repo, "Add a horn", "project-3.11-RC1", "rel/project-3.11")
    change(repo, "Add a bell")
    assert ranges(repo)[:2] == ["rel/project-3.11..HEAD", "rel/project-3.10..rel/project-3.11"]


def test_a_bare_number_is_a_candidate_where_it_comes_before_its_release(repo):
    tagged(repo, "Add a lamp", "v1.1.0-0")
    tagged(repo, "Add a wick", "v1.1.0-1", "v1.1.0")
    tagged(repo, "Add a horn", "v1.2.0-0")
    assert ranges(repo) == ["v1.1.0..HEAD", "v1.0.0..v1.1.0", "v1.0.0"]


def test_a_bare_number_is_a_rebuild_where_it_comes_after(repo):
    tagged(repo, "Fix the lamp", "v1.0.0-1")
    assert ranges(repo) == ["v1.0.0..v1.0.0-1", "v1.0.0"]


def test_tags_that_a_conversion_made_in_one_second(repo):
    repo.git("tag", "-d", "v1.0.0")
    ends = {"v1.0.0": change(repo, "Add a lamp"), "v1.1.0": change(repo, "Add a wick")}
    for tag, id in ends.items():
        repo.git("tag", tag, repo.git("commit-tree", "-p", id, "-m", tag, f"{id}^{{tree}}"))
    assert ranges(repo)[-2:] == ["v1.0.0..v1.1.0", "v1.0.0"]


def test_an_old_commit_of_a_maintenance_branch_follows_no_later_release(repo):
    for version in ("1.1.0", "1.1.1", "2.0.0", "3.0.0"):
        repo.git("checkout", "-q", "main")
        change(repo, f"Add a lamp for {version}")
        repo.git("checkout", "-qb", f"for-{version}")
        change(repo, f"Mend the lamp for {version}")
        tagged(repo, f"Polish the lamp for {version}", f"v{version}")
    notes = notes_of(repo, where=commitlens.Filter(branches=["v1.1.0^"]))
    assert sorted(subjects(notes)) == ["Add a lamp for 1.1.0", "Mend the lamp for 1.1.0"]


def test_a_release_follows_the_last_one_and_not_its_variant(repo):
    repo.git("checkout", "-qb", "debug")
    tagged(repo, "Add checks", "v1.0.0+debug")
    repo.git("checkout", "-q", "main")
    tagged(repo, "Add a lamp", "v1.0.1")
    assert notes_of(repo).range == "v1.0.0..HEAD"
