"""A waiver is a real trailer, and covers no later move."""

import textwrap

import pytest

from commitlens.messages.footers import trailers
from tests.submodules.world import GATE, TRAILER, codes

LINE = "Allow-It: lens"


@pytest.mark.parametrize(
    "body",
    [
        LINE,
        f"It uses `<details>`.\n\n- ```\n  code\n  ```\n\n{LINE}\n\nCloses https://example.org/7",
        f"Why.\r\n\r\n{LINE.lower()}  \r\n",
        f"Why.\n\nFixes #12\n{LINE}\nAcked-by: A\n(cherry picked from commit abc1234)",
        f"* Go back\n\n{LINE}\n\n---------\n\nCo-authored-by: A <a@example.org>",
        f"```\ncode\n```\n\n{LINE}\n\n<!-- From the template -->\n",
    ],
)
def test_a_trailer(body):
    assert trailers(f"Title\n\n{body}", "Allow-It") == ["lens"]


@pytest.mark.parametrize(
    "body",
    [
        f"> {LINE}",
        f"> CI says\n{LINE}",
        f"    {LINE}",
        f"CI says to write:\n{LINE}",
        f"{LINE}\n\nWhat does that mean?",
        f"```\n\n{LINE}\n\n```",
        f"~~~\n\n{LINE}",
        f"````\n```\n\n{LINE}",
        f"<!--\n\n{LINE}\n\n-->",
        f"<!--\n\n{LINE}",
        f"<pre>\n\n{LINE}",
    ],
)
def test_no_trailer(body):
    assert trailers(f"Title\n\n{body}", "Allow-It") == []


@pytest.mark.parametrize("format", ["text", "markdown", "github", "json"])
def test_our_own_output_is_none(project, lens, check, format):
    project.bump(lens.c[0])
    out = check("HEAD", *GATE, format=format).out
    pasted = [out, textwrap.dedent(out), *(line.strip() for line in out.split("\n"))]
    assert not any(trailers(f"Title\n\n{text}", "Allow-Submodule-Rewind") for text in pasted)


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ("1! 0", 1),
        ("2! 0", 1),
        ("0! 2 0", 1),
        ("1 0!", 0),
        ("0 0!", 0),
        ("0! 1", 0),
        ("0! 0", 0),
    ],
)
def test_it_covers_the_moves_up_to_its_commit(project, lens, check, steps, code):
    """Each step is the commit that is pinned, with ! for a trailer."""
    for step in steps.split():
        project.bump(lens.c[int(step[0])], "Change things" + TRAILER * ("!" in step))
    result = check(f"{project.start}..HEAD", *GATE)
    assert (result.code, "trailer-ignored" in codes(result, "notes")) == (code, bool(code))


@pytest.mark.parametrize(("main", "code"), [(2, 0), (3, 1)])
def test_a_merge_may_lose_no_more_than_was_waived(project, lens, check, main, code):
    project.switch("-b", "topic")
    project.bump(lens.c[1], "Go back" + TRAILER)
    project.switch("main")
    project.bump(lens.c[main])
    project.git("merge", "-q", "--no-commit", "-s", "ours", "topic")
    project.pin("vendor/lens", lens.c[1])
    assert check("--staged", *GATE).code == code
    project.commit("Merge topic")
    assert check("HEAD", *GATE).code == code
