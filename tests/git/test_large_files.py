"""A file over the limit is only counted, and no answer takes its unread lines for none."""

import pytest

import commitlens
from commitlens.git.trees import MAX_FILE

ROW = "neap," + "0" * 1018 + "\n"
ROWS = MAX_FILE // len(ROW)
LARGE = ROW * ROWS + "high_water\n"
SAID = "data.csv is only counted, as it is over 16 MiB"


def counts(commit):
    return [(file.path, file.added, file.deleted, file.binary) for file in commit.files]


def test_added_changed_and_deleted(repo, cli):
    added = repo.commit("Add", {"data.csv": LARGE, "note.txt": "small\n"})
    changed = repo.commit("Change", {"data.csv": LARGE.replace("high_water\n", "a\nb")})
    deleted = repo.commit("Delete", {"data.csv": None})
    for id, lines in ((added, (ROWS + 1, 0)), (changed, (2, 1)), (deleted, (0, ROWS + 2))):
        commit = commitlens.show(id, repo=repo)
        assert counts(commit)[0] == ("data.csv", *lines, False)
        assert (commit.files[0].hunks, commit.warnings) == (None, [SAID])
    out = cli("show", added, "--repo", repo).out
    assert SAID in out and "+small" in out and "neap" not in out


def test_a_file_at_the_limit_is_read(repo):
    repo.commit("Add", {"data.csv": ROW * ROWS})
    commit = commitlens.show(repo=repo)
    assert (len(commit.files[0].hunks[0].lines), commit.warnings) == (ROWS, [])


def test_a_large_binary_file_stays_binary(repo):
    repo.commit("Add", {"data.bin": "\0" + LARGE})
    commit = commitlens.show(repo=repo)
    assert (commit.files[0].binary, commit.warnings) == (True, [])


@pytest.mark.parametrize("options", [[], ["-w"]])
def test_staged(repo, cli, options):
    repo.write({"data.csv": LARGE})
    done = cli("diff", "--staged", "--repo", repo, *options)
    assert f"1 file, +{ROWS + 1:,} -0" in done.out and SAID in done.err


def test_a_search_says_that_it_did_not_look(repo, cli):
    repo.commit("Add", {"data.csv": LARGE})
    done = cli("log", "-S", "high_water", "--repo", repo)
    assert "1 commit could not be searched for high_water in a file over 16 MiB" in done.err


def test_two_different_changes_are_no_backport(repo):
    repo.commit("Add", {"data.csv": LARGE})
    repo.git("branch", "stable")
    id = repo.commit("Update the data", {"data.csv": LARGE + "spring\n"})
    repo.git("switch", "-q", "stable")
    repo.commit("Update the data", {"data.csv": LARGE + "autumn\n"})
    assert commitlens.show(id, repo=repo).later == []
    repo.git("reset", "-q", "--hard", "HEAD^")
    copy = repo.pick(id)
    assert [later.id for later in commitlens.show(id, repo=repo).later] == [copy]
