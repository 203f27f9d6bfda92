"""What .gitmodules says, moves, and pins inside pins."""

import pytest

from tests.submodules.world import GATE, PATH, Project, codes, entry, moves, only

GOOD, OTHER = "https://good.example/lens.git", "https://other.example/lens.git"


def test_ignore_all_hides_nothing(project, lens, check):
    project.declare(entry(project.url, ignore="all"))
    project.pin(PATH, lens.c[0])
    assert moves(check("--staged")) == [("rewind", 0, 2)]
    project.commit("Change things")
    assert moves(check("HEAD")) == [("rewind", 0, 2)]


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://ci:secret@gitlab.example/team/app.git", "https://gitlab.example/team/lens.git"),
        ("git@github.com:team/app.git", "git@github.com:team/lens.git"),
    ],
)
def test_a_relative_url_is_resolved_against_the_remote(project, check, remote, url):
    project.git("remote", "add", "origin", remote)
    project.declare(entry("../lens.git"))
    result = check("HEAD", "--fail-on", "any")
    assert (only(result)["url"], only(result)["old_url"]) == (url, project.url)
    assert "secret" not in result.out


def test_a_changed_branch_is_reported(project, lens, check):
    project.declare(entry(project.url, branch="main"))
    pin = only(check("HEAD"))
    assert (pin["change"], pin["old"], pin["new"]) == ("unchanged", lens.c[2], lens.c[2])
    assert (pin["old_branch"], pin["branch"]) == (None, "main")
    assert "note: branch changed from none to main" in check("HEAD", format="text").out


@pytest.mark.parametrize(
    "text",
    [
        entry('"https://other.example#@good.example/lens.git"'),
        entry(GOOD) + f"\turl = {OTHER}\n",
        f'[submodule "b"]\nurl = {OTHER}\n{entry(GOOD)}[submodule "b"]\npath = {PATH}\n',
        entry(OTHER) + entry(GOOD, name="../ignored"),
        entry(OTHER) + entry(GOOD, path=f"{PATH}/", name="b"),
        entry(OTHER) + "\tpath = -ignored\n" + entry("../x", path="../outside", name="x"),
    ],
    ids=["fragment", "twice", "later claim", "bad name", "slash", "dash"],
)
def test_the_url_is_the_one_that_git_would_use(project, check, text):
    project.declare(entry(GOOD))
    project.declare(text)
    result = check("HEAD", "--fail-on", "url-changed")
    assert codes(result) == ["url-changed"]
    assert only(result)["url"].startswith("https://other.example")


@pytest.mark.parametrize(("name", "url"), [("optics", "../b"), ("b", GOOD[:-4])])
def test_a_move_hides_no_rewind(project, lens, check, name, url):
    project.declare(entry(GOOD))
    project.unpin()
    project.pin("lib/glass", lens.c[0])
    project.declare(entry(url, "lib/glass", name))
    result = check("HEAD", *GATE)
    assert (result.code, moves(result)) == (1, [("rewind", 0, 2)])
    assert (only(result)["old_path"], only(result)["path"]) == (PATH, "lib/glass")


def test_another_project_of_the_same_name_is_no_move(project, lens, check):
    project.declare(entry(GOOD))
    project.unpin()
    project.pin("lib/lens", lens.c[0])
    project.declare(entry(OTHER, "lib/lens", "b"))
    assert codes(check("HEAD", "--fail-on", "added,removed")) == ["added", "removed"]


def test_two_copies_of_one_project_move_by_name(project, lens, check):
    project.pin("a", lens.c[0])
    project.declare(entry(GOOD) + entry(GOOD, "a", "old"))
    project.unpin()
    project.unpin("a")
    project.pin("x", lens.c[2])
    project.pin("y", lens.c[0])
    project.declare(entry(GOOD, "x") + entry(GOOD, "y", "old"))
    pins = check("HEAD").json["changes"]
    assert [(pin["old_path"], pin["path"], pin["change"]) for pin in pins] == [
        (PATH, "x", "unchanged"),
        ("a", "y", "unchanged"),
    ]


def test_a_file_in_place_of_the_gitlink_removes_it(project, check):
    project.unpin()
    project.commit("Vendor it", {PATH: "text\n"})
    assert moves(check("HEAD")) == [("removed", None, None)]


def test_pins_inside_a_pin(project, lens, check, tmp_path):
    middle = Project(tmp_path / "middle", lens)
    project.bump(middle.start)
    project.bump(middle.bump(lens.c[0]))
    inner = ("--submodule-repo", f"{PATH}/{PATH}={lens.path}")
    (nested,) = only(check("HEAD", *inner, history=middle))["nested"]
    assert (nested["path"], nested["change"], nested["behind"]) == (PATH, "rewind", 2)
    text = check("HEAD", *inner, history=middle, format="text").out
    assert f"inside it: {PATH} rewound by 2 commits" in text
