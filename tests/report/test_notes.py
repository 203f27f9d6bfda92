"""The notes on the page, which are the Markdown that it copies."""

import pytest

import commitlens
from tests.report.pages import section, unfold

OLD = "## 1.0.0\n\n- Start\n"


@pytest.fixture
def announce(repo):
    """Return a function that releases 1.1.0 of a project with the given notes."""
    repo.commit("Start", {"NEWS.md": OLD, "sea/__init__.py": "def tide(): ...\n"})
    repo.git("tag", "1.0.0")

    def release(notes):
        repo.commit("Write the news", {"NEWS.md": f"## 1.1.0\n\n{notes}\n\n{OLD}"})
        repo.git("tag", "1.1.0")
        return "1.0.0..1.1.0"

    return release


def test_an_authors_note_keeps_its_lists_and_only_its_safe_links(repo, announce, write, visit):
    repo.commit("Add lamps (#1)", {"lamp.c": "int lamp;\n"})
    range = announce(
        "- Add lamps (#1)\n  - A [red](https://example.org/red) one\n"
        "  - A [green](javascript:alert(1)) ![one](https://example.org/a.png) <img src=x> &#x202e;"
    )
    page = visit(write(range, "--repo", repo), "#notes=brief")
    unfold(page)
    red, green = page.locator("#notes-brief li li").all_inner_texts()
    assert red == "A red one"
    assert green == r"A [green](javascript:alert(1)) !one <img src=x> \u202e"
    assert page.locator("img, a:not([href^='#'], [href^='https://'])").count() == 0


def test_a_note_on_a_reverted_change_is_left_out_and_the_page_says_so(repo, announce, write):
    repo.commit("Add lamps (#1)", {"lamp.c": "int lamp;\n"})
    repo.commit("Add bells (#2)", {"bell.c": "int bell;\n"})
    repo.git("revert", "--no-edit", "HEAD")
    range = announce("- Add lamps (#1)\n- Add bells (#2)")
    notes = commitlens.changelog(range, brief=True, repo=repo)
    assert [entry.subject for entry in notes.entries] == ["Add lamps"]
    text = section(write(range, "--repo", repo), "changelog")
    assert f"(Add bells (#2)) was reverted by {repo.id('HEAD^')[:7]}" in text


def test_a_break_that_none_of_several_notes_names_is_listed(repo, announce):
    repo.commit("Rework the sea (#1)", {"sea/__init__.py": "def ebb(): ...\n"})
    range = announce("- Add waves (#1)\n- Add foam (#1)")
    entries = commitlens.changelog(range, brief=True, repo=repo).entries
    breaks = [(e.subject, [c.name for c in e.api_changes]) for e in entries if e.breaking]
    assert (len(entries), breaks) == (3, [("Rework the sea", ["sea.tide"])])


def test_the_many_headings_of_brief_notes_are_folded(repo, announce, write, visit):
    for n in range(1, 11):
        repo.commit(f"Add lamp {n} (#{n})", {f"lamp{n}.c": "int lamp;\n"})
    notes = "\n\n".join(f"### Deck {n}\n\n- Add lamp {n} (#{n})" for n in range(1, 11))
    page = visit(write(announce(notes), "--repo", repo), "#notes=brief")
    assert page.locator("#notes-brief h3:visible").count() == 6
    unfold(page)
    assert page.locator("#notes-brief li:visible").count() == 10
