"""What `show` takes besides a revision, and how it and `diff` lay out a change."""

import re
import subprocess
import sys

import pytest

from commitlens.render.highlight import elide_common
from fixtures.sample import MAIL

EBB = "def ebb(port):\n    level = measure(port, 12)\n    return level\n"


@pytest.fixture(autouse=True)
def inside(repo, monkeypatch, sealed):
    repo.commit("Start", {"src/ebb.py": EBB, "docs/guide.md": "# Guide\n"})
    monkeypatch.chdir(repo.path)


@pytest.fixture
def change(repo):
    files = {"src/ebb.py": EBB.replace("12", "24"), "docs/guide.md": "# The guide\n"}
    return repo.commit("Measure for a day", files)


def paths(result):
    return [file["path"] for file in result.json["files"]]


def test_a_file_with_a_commit(cli, repo, change, save):
    mail = save(repo.git("format-patch", "-1", "--stdout") + "\n")
    found = cli("show", mail, "--format=json").json
    assert (found["id"], found["link"]["status"]) == (change, "verified")


def test_a_file_with_several_commits(cli, repo, change, save):
    later = repo.commit("Add notes", {"notes.txt": "neap\n"})
    mail = save(repo.git("format-patch", "-2", "--stdout") + "\n")
    assert [commit["id"] for commit in cli("show", mail, "--format=json").json] == [change, later]


def test_a_bare_diff_on_standard_input(repo, change):
    command = [sys.executable, "-m", "commitlens", "show", "-"]
    diff = repo.git("diff", "HEAD^") + "\n"
    out = subprocess.run(command, input=diff, capture_output=True, text=True, check=True).stdout
    assert out.startswith("patch\n") and "~ ebb\n" in out


def test_a_revision_wins_over_a_file(cli, repo, change):
    (repo.path / "main").write_text("no mail\n")
    assert cli("show", "main", "--format=json").json["id"] == change


@pytest.mark.parametrize("form", ["{}", "<{}>", "id:{}", "https://lists.example.org/all/{}/"])
def test_a_message_id(cli, repo, change, save, form):
    first, _, rest = repo.git("format-patch", "-1", "--stdout").partition("\n")
    mail = save(f"{first}\nMessage-ID: <day.1@example.org>\n{rest}\n")
    repo.commit("Go on")
    found = cli("show", form.format("day.1@example.org"), "--mail", mail, "--format=json").json
    assert found["id"] == change


def test_an_unknown_message_id(cli):
    done = cli("show", "nobody@example.org", "--mail", MAIL)
    assert (done.code, "no mail with the Message-ID" in done.err) == (2, True)


@pytest.mark.parametrize("command", [["show"], ["show", "HEAD"], ["diff", "HEAD^..HEAD"]])
@pytest.mark.parametrize("path", ["src", "src/ebb.py", "*.py", "./src/"])
def test_only_some_paths(cli, change, command, path):
    assert paths(cli(*command, "--format=json", "--", path)) == ["src/ebb.py"]


def test_a_path_from_a_subfolder(cli, change, monkeypatch):
    monkeypatch.chdir("src")
    assert paths(cli("show", "--format=json", "--", ".")) == ["src/ebb.py"]
    assert paths(cli("show", "--format=json", "--", "../docs")) == ["docs/guide.md"]


def test_a_path_that_matches_nothing_is_named(cli, change):
    assert "no changed file matches scr" in cli("show", "--", "scr").out
    assert "no changed file matches scr" in cli("diff", "HEAD", "--", "scr").err


@pytest.mark.parametrize("command", ["show", "diff"])
def test_ignoring_white_space_counts_as_git_does(cli, repo, command):
    wrapped = "def ebb(port):\n    if port:\n" + EBB.partition("\n")[2].replace("    ", " " * 8)
    repo.commit("Check the port", {"src/ebb.py": wrapped, "docs/guide.md": "#  Guide \n"})
    files = cli(command, "HEAD", "-w", "--format=json").json["files"]
    counted = [f"{f['added']}\t{f['deleted']}\t{f['path']}" for f in files if f["hunks"]]
    assert counted == repo.git("show", "-w", "--numstat", "--format=").split("\n")[-1:]
    out = cli(command, "HEAD", "-w").out
    assert "  2 +    if port:\n2 3          level" in out and "Guide" not in out


@pytest.mark.parametrize("command", ["show", "diff"])
def test_colour_on_request_marks_the_changed_words(cli, change, command, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    coloured = cli(command, "--color", "HEAD").out
    assert re.findall(r"\x1b\[(3[12]);7m(.*?)\x1b", coloured) == [("31", "12"), ("32", "24")]
    assert coloured == cli(command, "HEAD", "--color=always").out
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == cli(command, "HEAD", "--color", "never").out


def test_a_merge_lists_what_it_brings(cli, repo):
    repo.git("switch", "-qc", "topic")
    brought = [repo.commit(f"Add port {n}", {f"port{n}": "x\n"}) for n in range(22)][::-1]
    repo.git("switch", "-q", "main")
    repo.commit("Meanwhile", {"other": "x\n"})
    merge = repo.merge("topic", "Merge the ports")
    assert [other["id"] for other in cli("show", "--format=json").json["merged"]] == brought
    out = cli("show", "--stat").out
    assert f"Brings 22 commits\n  {brought[0][:7]} Add port 21\n" in out
    assert f"`commitlens log {merge[:7]}^..{merge[:7]}` lists them\n\n22 files" in out
    assert "merged" not in cli("show", "HEAD^", "--format=json").json


def test_no_line_says_that_there_is_no_mail(cli, change):
    assert "git-only" not in cli("show").out


def cargo_lock(version, checksum="0"):
    source = 'source = "registry+https://example.org/index"'
    return (
        f'version = 3\n\n[[package]]\nname = "moon"\nversion = "{version}"\n{source}\n'
        f'checksum = "{checksum}"\n'
    )


def test_a_lock_file_is_folded_only_behind_its_own_summary(cli, repo):
    locks = [f"{folder}/Cargo.lock" for folder in ("bumped", "rehashed", "broken")]
    repo.commit("Lock", dict.fromkeys(locks, cargo_lock("1.0.0")))
    after = [cargo_lock("1.1.0"), cargo_lock("1.0.0", "f00d"), "<<<<<<< ours\n"]
    repo.commit("Update", dict(zip(locks, after, strict=True)))
    out = cli("show").out
    assert "moon  1.0.0 -> 1.1.0" in out and '+version = "1.1.0"' not in out
    assert out.count("summed up under Dependencies") == 1
    assert '+checksum = "f00d"' in out and "+<<<<<<< ours" in out
    assert '+version = "1.1.0"' in cli("show", "--", locks[0]).out


def test_a_named_file_lists_all_its_definitions(cli, repo):
    repo.commit("Add", {"many.py": "".join(f"def f{n}():\n    pass\n" for n in range(20))})
    assert "+ f11\n             and 8 more\n" in cli("show", "--stat").out
    assert "+ f19\n" in cli("show", "--stat", "--", "many.py").out


def test_an_impl_is_not_taken_for_its_type(cli, repo):
    repo.commit("Add", {"a.rs": "struct Gauge;\n"})
    repo.commit(
        "Drop", {"a.rs": "struct Gauge;\nimpl Drop for Gauge {\n  fn drop(&mut self) {}\n}\n"}
    )
    assert "+ impl Drop for Gauge\n" in cli("show", "--stat").out


def test_a_long_signature_shows_where_it_changed(cli, repo):
    old = "def read(self, harbour: str, *, datum: str = 'LAT', unit: str = 'm', retries=3, **rest):"
    repo.commit("Add", {"a.py": f"{old}\n    pass\n"})
    repo.commit("Change", {"a.py": f"{old.replace('unit: str', 'unit: Unit')}\n    pass\n"})
    out = " ".join(cli("show", "--stat").out.split())
    assert "now def read(..., datum: str = 'LAT', unit: Unit = 'm', retries=3, **rest)" in out


WORDS = "alpha, bravo, charlie, delta"


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (f"f({WORDS})", f"f({WORDS}, x)", ("f(..., delta)", "f(..., delta, x)")),
        (f"f(x, {WORDS})", f"f({WORDS})", ("f(x, alpha, ...)", "f(alpha, ...)")),
        (f"f({WORDS}) -> A", f"f({WORDS}) -> B", ("f(..., delta) -> A", "f(..., delta) -> B")),
        (f"f({WORDS})", f"async f({WORDS})", ("f(alpha, ...)", "async f(alpha, ...)")),
        (
            f"f({WORDS}, x: T[a, b], {WORDS}) -> R",
            f"f({WORDS}, x: T[a, c], {WORDS}) -> R",
            tuple(f"f(..., delta, x: T[a, {letter}], alpha, ...) -> R" for letter in "bc"),
        ),
        (
            f"func (g *Gauge) Read({WORDS}) error",
            f"func (g *Gauge) Read({WORDS}, x) error",
            ("func (g *Gauge) Read(..., delta) error", "func (g *Gauge) Read(..., delta, x) error"),
        ),
        (f"f(a, {WORDS}, b)", f"f(x, {WORDS}, y)", (f"f(a, {WORDS}, b)", f"f(x, {WORDS}, y)")),
        ("type A = B", "type A = C", ("type A = B", "type A = C")),
        ("f(a, b, c)", "f(a, b, d)", ("f(a, b, c)", "f(a, b, d)")),
    ],
)  # fmt: skip
def test_eliding(old, new, shown):
    assert elide_common(old, new) == shown
