"""How often a command starts git, and what stands in for it."""

import git
import pytest

import commitlens
from commitlens.git.gitmodules import read_modules

JOBS = [
    ("show", "HEAD"),
    ("changelog",),
    ("changelog", "--brief"),
    ("diff", "v1.0.0..HEAD"),
    ("submodules", "--each", "HEAD"),
    ("log", "--fate"),
]


def module(first):
    return "".join(f"def level_{n}(): pass\n" for n in range(first, 30))


def test_the_number_does_not_grow_with_the_commits(repo, cli, tmp_path, monkeypatch):
    repo.commit("Start", {"tide/__init__.py": module(0)})
    repo.git("tag", "v1.0.0")
    counts = {job: [] for job in JOBS}
    for number in range(1, 21):
        repo.pin("solver", f"{number:040x}")
        repo.commit(f"Drop level {number}", {"tide/__init__.py": module(number)})
        for job in JOBS if number in (4, 20) else ():
            trace = tmp_path / "trace"
            trace.write_text("")
            monkeypatch.setenv("GIT_TRACE", str(trace))
            assert cli(*job, "--repo", repo).code == 0
            counts[job].append(trace.read_text().count("built-in: git "))
    assert {job: few for job, (few, many) in counts.items() if few != many} == {}
    assert 0 < counts[JOBS[0]][0] <= 10
    assert 0 < counts[JOBS[1]][0] <= 10


def test_a_repo_of_gitpython_names_the_clone(repo):
    id = repo.commit("Start", {"a.py": "A = 1\n"})
    with git.Repo(repo.path) as theirs:
        assert commitlens.show("HEAD", repo=theirs).id == id


@pytest.mark.parametrize(
    "url",
    ['"../a b" ; note', "../a # note", '../"a;b"', "../a\\\nb", '"a\\"b\\\\c"', "  a   b  ", "a\r"],
)
def test_gitmodules_is_read_as_git_reads_it(repo, save, url):
    text = f'[Submodule "x"]\n\tPATH = solver\n\turl = old\n[submodule "x"] url = {url}\n'
    theirs = repo.git("config", "-f", save(text), "--get", "submodule.x.url")
    assert read_modules(text.encode())["solver"].url == theirs
