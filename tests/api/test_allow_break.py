"""`diff` as a required check."""

import pytest

import commitlens


@pytest.fixture
def sea(repo):
    repo.commit("Start", {"go.mod": "module example.org/sea\n"})
    declare(repo, "Add two", "func Ebb() {}\nfunc Flow() {}")
    repo.git("tag", "base")
    return repo


def declare(repo, message, code):
    repo.commit(message, {"sea.go": f"package sea\n\n{code}\n"})


def verdict(repo, rule="breaking"):
    return commitlens.compare("base..HEAD", fail_on=[rule], repo=repo).verdict


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("Drop\n\nAllow-Break: Ebb, `Flow`", "passed"),
        ("Drop\n\nAllow-Break: Ebb", "failed"),
        ("Drop\n\n> Allow-Break: Ebb, Flow", "failed"),
        ("Drop\n\nAllow-Break: Ebb, Flow\n\nThat would be the trailer.", "failed"),
    ],
)
def test_a_trailer_accepts_only_what_it_names(sea, message, wanted):
    declare(sea, message, "")
    assert verdict(sea) == wanted


def test_a_trailer_does_not_cover_later_commits(sea):
    declare(sea, "Widen\n\nAllow-Break: Ebb", "func Ebb(a int) {}\nfunc Flow() {}")
    declare(sea, "Add", "func Ebb(a int) {}\nfunc Flow() {}\nfunc Surge() {}")
    assert verdict(sea) == "passed"
    declare(sea, "Drop", "func Flow() {}")
    assert verdict(sea) == "failed"


def test_doubt_fails_only_may_break(sea, cli):
    declare(sea, "Take options", "func Ebb() {}\nfunc Flow(a ...int) {}")
    assert (verdict(sea), verdict(sea, "may-break")) == ("passed", "failed")
    done = cli("diff", "HEAD", "--fail-on", "may-break", "--format", "github", "--repo", sea)
    assert "::error file=sea.go,line=4," in done.out


def test_show_leads_with_breaks_and_source_and_folds_html(sea, cli):
    sea.write({"README.md": "Seas\n"})
    declare(sea, "Drop\n\n<details>\n<summary>Commits</summary>\n<li>one</li>\n</details>", "")
    out = cli("show", "HEAD", "--repo", sea).out
    assert (
        out.index("breaking  Ebb")
        < out.index("2 files")
        < out.rindex("sea.go")
        < out.rindex("README.md")
    )
    assert ("[Commits: 4 lines of HTML" in out, "<li>" in out) == (True, False)
