"""What each format prints, and that a stranger's text stays text in it."""

import json

import pytest
from markdown_it import MarkdownIt

from commitlens.model import Pin, Problem, Summary
from commitlens.pins.gate import SubmoduleReport
from commitlens.render.github import for_submodules
from tests.submodules.world import GATE, PATH, Lens, only

HOSTILE = "a|`b` <img src=x> [c](mailto:x) @all \x1b[2J\u202e ##[error]%0A,::"


def test_text(project, lens, check):
    commit = project.bump(lens.c[0])
    c = [id[:7] for id in lens.c]
    assert check("HEAD", *GATE, format="text").out.split("\n") == [
        f"{PATH}  rewound by 2 commits",
        f"  {c[2]} -> {c[0]} (v1.0)",
        f"  - {c[2]} Grind 2",
        f"  - {c[1]} Grind 1",
        "  note: the message does not name the submodule",
        "  FAILED rewind: the pin went back by 2 commits",
        "  to restore it:",
        f"    git update-index --cacheinfo 160000,{lens.c[2]},{PATH}",
        "",
        f"Compared {project.git('rev-parse', 'HEAD~')[:7]} with {commit[:7]} (the arguments).",
        f"Failed (rewind): 1 submodule change in commit {commit[:7]}.",
        "If this is deliberate, pass --allow PATH, or commit it (or --amend) with:",
        f"  git commit --trailer 'Allow-Submodule-Rewind: {PATH}'",
        "",
    ]


def test_verdicts(project, lens, check):
    project.bump(lens.c[0])
    project.bump(lens.c[3])
    project.fill(1)

    def verdict(*arguments):
        return check(*arguments, format="text").out.split("\n\n")[-1].split("\n")[1]

    assert verdict("HEAD~..HEAD") == "No submodule changes in HEAD~..HEAD."
    assert verdict("HEAD~3..HEAD") == "1 submodule change in HEAD~3..HEAD."
    assert verdict("HEAD~3..HEAD", *GATE) == "Passed: 1 submodule change in HEAD~3..HEAD."
    assert verdict("HEAD~3..HEAD", "--each", *GATE) == (
        "Failed (rewind): 1 of 2 submodule changes in HEAD~3..HEAD."
    )


def test_advice_fits_the_screen(project, lens, check):
    project.bump(lens.c[0])
    lines = check("HEAD", *GATE, history=None, format="text").out.split("\n")
    assert lines[3].startswith("  FAILED: cannot decide rewind or diverged: ")
    assert [line for line in lines if len(line) > 80 and "update-index" not in line] == []


@pytest.fixture
def hostile(project, check, tmp_path):
    lens = Lens(tmp_path / "hostile")
    path = f"{HOSTILE}\n::error::forged"
    for commit in (lens.commit(f"``` {HOSTILE}"), lens.c[3]):
        project.pin(path, commit)
        project.commit(HOSTILE)
    project.switch("-b", "moved", "HEAD~")
    project.pin(path, lens.c[0])
    project.commit("Move it too")
    return path, lambda format: check("moved..main", "--each", *GATE, history=lens, format=format)


def test_hostile_text_in_a_terminal_and_in_json(hostile):
    path, run = hostile
    for result in (run("text"), run("json")):
        assert result.code == 1
        assert not {"\x1b", "\u202e"} & set(result.out + result.err)
        assert "\n::error" not in result.out + result.err
    assert only(run("json"))["path"] == path


def test_hostile_text_in_markdown(hostile):
    html = MarkdownIt("commonmark").enable("table").render(hostile[1]("markdown").out)
    assert ("<img" in html, "<a " in html, html.count("<td>")) == (False, False, 4)
    assert "<strong>rewound by 1 commit</strong>" in html


def test_hostile_text_in_a_github_job(hostile, tmp_path, monkeypatch):
    path, run = hostile
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "output"))
    result = run("github")
    error, warning, compared, verdict = result.out.splitlines()
    assert compared.startswith("Compared ")
    assert error.split("::")[1].count(",") == 1
    assert "%250A" in error
    assert warning.startswith("::warning title=Submodules::")
    assert (verdict, result.err) == ("Failed (rewind): 1 submodule change in moved..main.", "")
    assert (tmp_path / "output").read_text().splitlines() == [
        "changed=true",
        "failed=true",
        f"paths={json.dumps([path])}",
    ]


def test_a_job_summary_stays_under_its_limit_and_keeps_the_failure():
    commits = [Summary("ab" * 20, "é" * 5000)] * 30
    pins = [Pin(f"lib{n}", change="forward", ahead=30, gained=commits) for n in range(200)]
    pins.append(Pin("last", change="rewind", problems=[Problem("rewind", "the pin went back")]))
    summary = "\n".join(
        for_submodules(SubmoduleReport("a range", pins, rules=["rewind"], verdict="failed")).summary
    )
    assert len(summary.encode()) < 1 << 20
    assert "| `last` | **rewound** |" in summary
    assert "more, for which there is no room here." in summary
