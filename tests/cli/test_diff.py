"""`diff`: what it compares, what it says of that, and when it fails."""

import subprocess
import sys

import pytest

import commitlens

GAUGE = """class Gauge:
    def read(self, port, unit="m"):
        return port


def reset():
    return 0
"""
SHIFTED = GAUGE.replace("port, unit", "port, depth=0, unit")
PROJECT = '[project]\nname = "tide"\ndependencies = ["moon>={}"]\n'
BREAK = "tide.Gauge.read: parameter depth was added, which shifts unit"


@pytest.fixture
def ids(repo, monkeypatch, sealed):
    """The tag v1, then a break, a bump and a guide; all in the current folder."""
    repo.commit("Start", {"tide/__init__.py": GAUGE, "pyproject.toml": PROJECT.format(1)})
    repo.git("tag", "v1")
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("COLUMNS", "100")
    return {
        "break": repo.commit("Tidy up", {"tide/__init__.py": SHIFTED}),
        "bump": repo.commit("Need a later moon", {"pyproject.toml": PROJECT.format(2)}),
        "guide": repo.commit("Write a guide", {"docs/guide.md": "# Guide\n"}),
    }


def piped(text, *arguments):
    command = [sys.executable, "-m", "commitlens", "diff", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def paths(result):
    return [file["path"] for file in result.json["files"]]


def test_the_text_view(cli, ids):
    assert (
        cli("diff", "v1..HEAD", "--stat").out
        == f"""\
v1..HEAD

Public API
  breaking  {BREAK} ({ids["break"][:7]})

Dependencies
  moon  >=1 -> >=2  pyproject.toml

3 files, +3 -2
  tide
    M +1 -1 __init__.py  source, Python
            ~ Gauge.read
                was def read(self, port, unit="m")
                now def read(self, port, depth=0, unit="m")
  (root)
    M +1 -1 pyproject.toml  build, TOML
  docs
    A +1 -0 guide.md  docs, Markdown
"""
    )


def test_the_fields(cli, ids):
    found = cli("diff", "v1..", "--format", "json").json
    assert (found["areas"], found["submodules"]) == (["docs", "(root)", "tide"], [])
    assert [(c["name"], c["breaking"], c["commit"]) for c in found["api_changes"]] == [
        ("tide.Gauge.read", True, ids["break"])
    ]
    assert [(d["name"], d["change"]) for d in found["dependencies"]] == [("moon", "upgraded")]
    assert [d["name"] for d in found["files"][2]["definitions"]] == ["Gauge.read"]
    assert found["failed"] is False


@pytest.mark.parametrize(
    ("arguments", "code", "last"),
    [
        (["v1..HEAD"], 1, "Failed: 1 change would break callers"),
        (["HEAD~2"], 1, "Failed: 1 change would break callers"),
        (["HEAD~2..HEAD"], 0, "Passed: no change breaks callers"),
        (["v1..HEAD", "--", "docs"], 0, "Passed: no change breaks callers"),
    ],
)
def test_failing_on_a_break(cli, ids, arguments, code, last):
    done = cli("diff", "--fail-on", "breaking", *arguments)
    assert (done.code, done.out.splitlines()[-1]) == (code, last)


def test_what_cannot_be_judged_fails_only_under_the_rule(cli, ids, repo):
    repo.commit("Slip", {"tide/__init__.py": SHIFTED + "def (\n"})
    done = cli("diff", "HEAD", "--fail-on", "breaking")
    assert (done.code, "tide/__init__.py" in done.err) == (1, True)
    assert "\nCould not look: " in done.out
    assert cli("diff", "HEAD").code == 0


def test_two_dots_compare_the_ends_and_three_start_at_the_fork(cli, ids, repo):
    repo.git("switch", "-qc", "topic", "v1")
    repo.commit("Add notes", {"notes.txt": "ebb\n"})
    assert paths(cli("diff", "main...topic", "--format=json")) == ["notes.txt"]
    assert paths(cli("diff", "--format=json")) == ["notes.txt"]
    direct = cli("diff", "main..topic", "--format=json", "--fail-on=breaking")
    assert paths(direct) == repo.git("diff", "--name-only", "main..topic").split()
    assert "for a pull request, write A...B" in direct.err


def test_the_first_commit(cli, ids):
    assert paths(cli("diff", "v1", "--format=json")) == ["pyproject.toml", "tide/__init__.py"]


def test_what_is_staged_and_not_the_work_tree(cli, ids, repo):
    repo.write({"tide/__init__.py": SHIFTED.partition("\n\ndef")[0]})
    (repo.path / "docs/guide.md").write_text("unstaged\n")
    done = cli("diff", "--staged", "--fail-on=breaking", "--format=json")
    assert (done.code, paths(done)) == (1, ["tide/__init__.py"])
    assert [(c["name"], c["commit"]) for c in done.json["api_changes"]] == [("tide.reset", None)]


def test_staged_before_the_first_commit(cli, repo):
    repo.write({"a.py": "def ebb():\n    pass\n"})
    assert "+ ebb\n" in cli("diff", "--staged", "--repo", repo).out


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_a_patch_on_standard_input(ids, repo, arguments):
    done = piped(repo.git("diff", "v1") + "\n", "--fail-on=breaking", *arguments)
    assert (done.returncode, done.stderr) == (1, "")
    assert BREAK in done.stdout and "moon  >=1 -> >=2" in done.stdout


def test_a_patch_whose_result_the_clone_never_saw(cli, ids, repo, save):
    (repo.path / "tide/__init__.py").write_text(SHIFTED.replace("reset()", "reset(hard)"))
    patch = save(repo.git("diff") + "\n")
    repo.git("checkout", ".")
    found = commitlens.compare(patch=patch)
    assert [(c.name, c.breaking) for c in found.api_changes] == [("tide.reset", True)]
    assert [(d.name, d.guessed) for d in found.files[0].definitions] == [("reset", False)]


def test_a_patch_without_a_clone_is_guessed_at_and_passes_no_rule(cli, ids, repo, save):
    patch = save(repo.git("diff", "v1", "--", "tide") + "\n")
    done = cli("diff", patch, "--no-repo", "--fail-on=breaking", "--format=json")
    assert (done.code, done.json["api_changes"]) == (1, None)
    assert {d["guessed"] for d in done.json["files"][0]["definitions"]} == {True}


def test_a_patch_of_files_that_the_clone_lacks_passes_no_rule(cli, ids, save):
    patch = (
        "--- a/tide/__init__.py\n+++ b/tide/__init__.py\n@@ -1,2 +1,2 @@\n"
        "-def ebb(a):\n+def ebb():\n     pass\n"
    )
    done = cli("diff", save(patch), "--fail-on=breaking")
    assert (done.code, "tide/__init__.py" in done.err) == (1, True)


def test_an_empty_pipe_is_no_patch(ids):
    assert piped("").stdout.startswith("main..HEAD\n")
    assert piped("", "-").returncode == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["v1", "HEAD"], "write v1..HEAD"),
        (["v1..HEAD", "--staged"], "give one of a range, --staged and a patch"),
        (["v1..HEAD", "--fail-on", "typo"], "choose from: breaking"),
        (["v0..HEAD"], "unknown revision 'v0'"),
        (["v1..HEAD", "--no-repo"], "needs a clone"),
        (["docs/guide.md"], "docs/guide.md"),
    ],
)
def test_refusals(cli, ids, arguments, said):
    done = cli("diff", *arguments)
    assert (done.code, done.out, said in done.err) == (2, "", True)


def test_patches_that_change_one_file_are_not_added_up(cli, ids, repo, save):
    repo.commit("Go back", {"tide/__init__.py": GAUGE})
    done = cli("diff", save(repo.git("format-patch", "--stdout", "v1") + "\n"))
    assert (done.code, "4 patches that change the same files" in done.err) == (2, True)


def test_markdown_and_github(cli, ids, tmp_path, monkeypatch):
    arguments = ("diff", "v1..HEAD", "--fail-on=breaking", "--format")
    text = cli(*arguments, "markdown").out
    assert text.startswith("## Changes in v1..HEAD\n\n**Failed: 1 change would break callers.**\n")
    assert "- **Breaking:** `tide.Gauge.read`: parameter `depth` was added" in text
    assert "| `moon` | `>=1 -> >=2` |  | `pyproject.toml` |" in text
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "outputs"))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    step = cli(*arguments, "github")
    assert step.out.startswith("::error file=tide/__init__.py,line=2,title=Breaking change::`")
    assert (tmp_path / "outputs").read_text() == "failed=true\nbreaking=1\n"
    assert (tmp_path / "summary").read_text() == text


def test_markdown_fits_a_comment(cli, ids, repo):
    many = "".join(f"def {'long_' * 20}{number}():\n    pass\n" for number in range(600))
    repo.commit("Add many", {"tide/many.py": many + "def last():\n    pass\n"})
    repo.commit("Remove many", {"tide/many.py": "def last():\n    pass\n"})
    text = cli("diff", "HEAD", "--format=markdown", "--fail-on=breaking").out
    assert len(text) < 65_536 and "600 changes would break callers" in text
    assert text.endswith("does not fit in a comment; `commitlens diff` shows it.\n")


def test_a_pin(cli, sample):
    found = cli("diff", sample.ids["rewind"], "--repo", sample.repo, "--format=json").json
    assert [(pin["path"], pin["change"]) for pin in found["submodules"]] == [
        ("third_party/lens", "rewind")
    ]


def test_a_staged_change_of_a_submodule_s_url_alone(cli, repo):
    entry = '[submodule "lens"]\n\tpath = lens\n\turl = https://example.org/{}\n'
    repo.pin("lens", "1" * 40)
    repo.commit("Start", {".gitmodules": entry.format("old")})
    repo.write({".gitmodules": entry.format("new")})
    (pin,) = cli("diff", "--staged", "--repo", repo, "--format=json").json["submodules"]
    assert (pin["old_url"], pin["url"]) == ("https://example.org/old", "https://example.org/new")
