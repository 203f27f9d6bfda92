"""Diffs that git did not write."""

import os
import subprocess

import pytest

from commitlens.diff.parse import parse_diff

OLD = {"gone.txt": "ebb\n", "emptied": "ebb\n", "a and b.png": "\0a", "x/the tide": "low\n"}
NEW = {"new.txt": "flood\n", "emptied": "", "a and b.png": "\0b", "x/the tide": "high\n"}
CHANGED = {"emptied": ("modified", 0, 1), "a and b.png": ("modified", None, None)}
CHANGED["x/the tide"] = ("modified", 1, 1)


def rows(diff):
    return {file.path: (file.status, file.added, file.deleted) for file in diff.files}


def compared(folder, option, zone="UTC"):
    for side, files in (("before", OLD), ("after", NEW)):
        (folder / side / "x").mkdir(parents=True)
        for name, text in files.items():
            (folder / side / name).write_text(text)
    command = ["diff", option, "before", "after"]
    env = os.environ | {"TZ": zone, "LC_ALL": "C"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True).stdout


@pytest.mark.parametrize("zone", ["UTC", "XXX+8", "XXX-5:30"])
@pytest.mark.parametrize("tab", ["\t", "    "])
def test_two_folders(tmp_path, zone, tab):
    diff = parse_diff(compared(tmp_path, "-ruN", zone).replace("\t", tab))
    assert rows(diff) == CHANGED | {"gone.txt": ("deleted", 0, 1), "new.txt": ("added", 1, 0)}
    assert (diff.state, diff.warnings) == ("intact", [])


def test_files_on_one_side_are_named(tmp_path):
    diff = parse_diff(compared(tmp_path, "-ru"))
    assert (rows(diff), diff.state) == (CHANGED, "intact")
    assert diff.warnings[0].endswith("before/gone.txt, after/new.txt")


@pytest.mark.parametrize(
    ("old", "new", "hunk", "status"),
    [
        ("nonexistent", "working copy", "@@ -0,0 +1 @@\n+x", "added"),
        ("revision 7", "working copy", "@@ -0,0 +1 @@\n+x", "modified"),
        ("revision 7", "nonexistent", "@@ -1 +0,0 @@\n-x", "deleted"),
        ("revision 7", "working copy", "@@ -1 +0,0 @@\n-x", None),
    ],
)
def test_subversion(old, new, hunk, status):
    (file,) = parse_diff(f"--- tide\t({old})\n+++ tide\t({new})\n{hunk}\n").files
    assert (file.path, file.status) == ("tide", status)


def test_a_plain_diff_before_one_of_gits_is_named():
    plain = "--- a/ebb\n+++ b/ebb\n@@ -1 +1 @@\n-low\n+lower\n"
    diff = parse_diff(f"{plain}diff --git a/flood b/flood\n{plain.replace('ebb', 'flood')}")
    assert list(rows(diff)) == ["flood"]
    assert [("not git's" in w, "ebb" in w) for w in diff.warnings] == [(True, True)]
