"""Every sort of change that git writes, read from git's own output."""

import pytest

from commitlens.diff.hunks import read_hunks
from commitlens.diff.parse import parse_diff
from commitlens.diff.paths import quote, same_path, stat_paths, unquote
from commitlens.notices.gitlog import read_commits

TEXT = "".join(f"line {number}\n" for number in range(30))


def shown(repo, *options):
    (commit,) = read_commits(repo.git("show", "-C", "--stat", "-p", "--cc", *options) + "\n")
    return commit


def rows(commit):
    return [(f.status, f.path, f.added, f.deleted) for f in commit.files]


@pytest.mark.parametrize(
    "path",
    [
        "with space.txt", "a b/c b/d.txt", "x b/x", "docs/marées.md", 'say "hi".txt', "tab\there",
        "back\\slash", "new\nline", "a => b", "{a}.txt", "bar | 3 +.txt", "-dash", "end ",
        "deep/" * 30 + "file.txt",
    ],
)  # fmt: skip
def test_a_new_file_keeps_its_whole_path(repo, path):
    repo.commit("Add", {path: "one\n", "~": "two\n"})
    commit = shown(repo)
    assert rows(commit) == [("added", path, 1, 0), ("added", "~", 1, 0)]
    assert (commit.diff, commit.warnings) == ("intact", [])


@pytest.mark.parametrize("path", ["marées.md", 'a"b', "a\\b", "a\tb\n", "plain name"])
def test_quoting_goes_both_ways(path):
    assert unquote(quote(path)) == path


@pytest.mark.parametrize("inside", ["\r", "\f", "\v", "\x1c", "\x85", "\u2028"])
def test_only_a_line_feed_ends_a_line(repo, inside):
    repo.commit("Start", {"f": "first\n"})
    repo.commit("Change", {"f": f"first\none{inside}-two{inside}+three\n"})
    (file,) = shown(repo).files
    assert (file.added, file.deleted) == (1, 0)
    assert read_hunks(file)[0].lines[-1].text == f"one{inside}-two{inside}+three"


def test_an_empty_new_file_and_a_file_emptied(repo):
    repo.commit("Start", {"emptied": "one\ntwo\n"})
    repo.commit("Change", {"emptied": "", "empty": ""})
    assert rows(shown(repo)) == [("modified", "emptied", 0, 2), ("added", "empty", 0, 0)]


@pytest.mark.parametrize("options", [(), ("--binary",)])
def test_a_binary_file_first_does_not_cost_the_others(repo, options):
    repo.commit("Add", {"a.png": b"\x89PNG\0\1", "b.txt": "text\n"})
    commit = shown(repo, *options)
    assert rows(commit) == [("added", "a.png", None, None), ("added", "b.txt", 1, 0)]
    assert [file.binary for file in commit.files] == [True, False]


def test_a_binary_file_that_is_only_moved_has_no_line_counts(repo):
    repo.commit("Add", {"a.png": b"\x89PNG\0\1"})
    repo.commit("Move", {"a.png": None, "b.png": b"\x89PNG\0\1"})
    (file,) = shown(repo).files
    assert (file.status, file.binary, file.added) == ("renamed", True, None)


def test_only_the_mode_changes(repo):
    repo.commit("Start", {"run me.sh": "true\n"})
    repo.git("update-index", "--chmod=+x", "run me.sh")
    repo.commit("Mode")
    (file,) = shown(repo).files
    assert (file.path, file.status, file.added) == ("run me.sh", "modified", 0)
    assert (file.old_mode, file.new_mode) == ("100644", "100755")


def test_renames_and_copies(repo):
    other = TEXT.replace("line", "row")
    repo.commit("Start", {"src/old name.py": TEXT, "base.py": other})
    moved = {"src/old name.py": None, "src/né.py": TEXT + "more\n"}
    repo.commit("Move", {**moved, "base.py": other + "x\n", "copy.py": other})
    assert [(f.status, f.old_path, f.path, f.added) for f in shown(repo).files] == [
        ("modified", None, "base.py", 1),
        ("copied", "base.py", "copy.py", 0),
        ("renamed", "src/old name.py", "src/né.py", 1),
    ]


def test_a_file_that_becomes_a_link_is_one_entry(repo):
    repo.commit("Start", {"f": "one\ntwo\n"})
    (repo.path / "f").unlink()
    (repo.path / "f").symlink_to("elsewhere")
    repo.git("add", "f")
    repo.commit("Link")
    commit = shown(repo)
    assert rows(commit) == [("typechanged", "f", 1, 2)]
    assert commit.files[0].new_mode == "120000"


def test_a_gitlink_has_both_pins_in_full(repo):
    repo.pin("lib", "1" * 40)
    repo.commit("Pin")
    repo.pin("lib", "2" * 40)
    repo.commit("Bump")
    (file,) = shown(repo).files
    assert (file.is_gitlink, file.old_blob, file.new_blob) == (True, "1" * 40, "2" * 40)


def test_a_combined_diff(repo):
    repo.commit("Start", {"f": "base\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit("Side", {"f": "side\n"})
    repo.git("checkout", "-q", "main")
    repo.commit("Main", {"f": "main\n"})
    repo.git("merge", "-s", "ours", "--no-commit", "side")
    repo.commit("Merge", {"f": "both\nsides\n"})
    commit = shown(repo)
    assert rows(commit) == [("modified", "f", 2, 1)]
    assert [(line.marker, line.text) for line in read_hunks(commit.files[0])[0].lines] == [
        ("- ", "main"), (" -", "side"), ("++", "both"), ("++", "sides"),
    ]  # fmt: skip


def test_a_diff_of_a_patch_file_is_one_file(repo):
    repo.commit("Start", {"f": TEXT})
    repo.commit("Change", {"f": TEXT.replace("line 3\n", "")})
    patch = repo.git("show") + "\n"
    repo.commit("Keep the patch", {"fix.patch": patch})
    repo.commit("Edit the patch", {"fix.patch": patch.replace("-line 3", "--- a\n+++ b")})
    assert rows(shown(repo)) == [("modified", "fix.patch", 2, 1)]


@pytest.mark.parametrize(
    "options", [["--no-prefix"], ["--src-prefix=i/", "--dst-prefix=w/"], ["-U0"], ["--full-index"]]
)
def test_other_prefixes_and_context(repo, options):
    repo.commit("Start", {"dir/f g": TEXT})
    repo.commit("Change", {"dir/f g": TEXT.replace("line 3\n", "x\ny\n")})
    assert rows(shown(repo, *options)) == [("modified", "dir/f g", 2, 1)]


def test_a_plain_unified_diff():
    text = "--- old/f.c\t2024-01-01\n+++ new/f.c\t2024-01-02\n@@ -1,2 +1,2 @@\n-a\n+b\n c\n"
    (file,) = parse_diff(text).files
    assert (file.path, file.added, file.deleted) == ("f.c", 1, 1)


def test_hunks_number_their_lines_and_notice_white_space(repo):
    repo.commit("Start", {"f": TEXT})
    repo.commit("Change", {"f": TEXT.replace("line 2\n", "line 2 \n").replace("line 25\n", "")})
    first, second = read_hunks(shown(repo).files[0])
    assert (first.whitespace_only, second.whitespace_only) == (True, False)
    assert [(s.old, s.new) for s in second.lines if s.marker == "-"] == [(26, None)]


@pytest.mark.parametrize(
    "row",
    [
        "src/{old.cu => long_name.cu}", ".../{old.cu => long_name.cu}", ".../long_name.cu",
        "...ld.cu => long_name.cu}", "... => long_name.cu}", "...=> long_name.cu}",
        "...> long_name.cu}", "... long_name.cu}", "...g_name.cu}", "...> src/long_name.cu",
    ],
)  # fmt: skip
def test_a_diffstat_may_cut_a_rename_anywhere(row):
    assert same_path(stat_paths(row)[1], "src/long_name.cu")


@pytest.mark.parametrize(
    ("header", "state"),
    [
        ("b/a\nnew file mode 100644\nindex 0000000..e69de29", "intact"),
        ("b/a\nnew file mode 100644\nindex 0000000..5f3c1aa", "truncated"),
        ("b/a\ndeleted file mode 100644\nindex 5f3c1aa..0000000", "truncated"),
        ("b/b\nsimilarity index 100%\nrename from a\nrename to b", "intact"),
        ("b/b\nsimilarity index 90%\nrename from a\nrename to b", "truncated"),
    ],
)
def test_a_diff_that_ends_where_its_header_promises_lines(header, state):
    (file,) = parse_diff(f"diff --git a/a {header}\n").files
    assert (file.diff, (file.added, file.deleted) == (0, 0)) == (state, state == "intact")
