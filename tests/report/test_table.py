"""Filters, sorting, pages and the charts that lead to them, in a browser."""

from collections import Counter

import pytest

import commitlens
from fixtures.mailer import Mailer, mbox
from fixtures.sample import LENS, MAIL
from tests.report.pages import PHONE, add_steps, address, open_commit, shown

GUIDE, RANGE = "Write a user guide (#15)", "[LIGHT-7] Add the geographic range (#11)"


def test_filters_combine_and_one_button_clears_them(release, visit):
    page = visit(release)
    assert (page.inner_text("#tally"), page.is_visible("#clear")) == ("5 commits", False)
    page.fill("#search", "NÓOR")
    assert shown(page) == [GUIDE, RANGE]
    page.select_option("[name=area]", label=f"{LENS} (1)")
    page.select_option("[name=pusher]", "noor")
    page.fill("[name=from]", "2024-05-12")
    assert (shown(page), page.inner_text("#tally")) == ([GUIDE], "1 of 5 commits")
    page.fill("[name=to]", "2024-05-11")
    assert (shown(page), page.is_visible("#no-match")) == ([], True)
    page.click("#clear")
    assert (len(shown(page)), page.input_value("#search"), address(page)) == (5, "", "#commits")


def test_a_search_finds_plain_letters_ids_and_phrases(repo, write, visit):
    repo.commit("Trim the wick", author="Zoë Ørsted <zoe@example.org>")
    id = repo.commit("Wick the trim (#41)", author="Michał Weiß <michal@example.org>")
    page = visit(write("--repo", repo))
    searches = {
        "zoe orsted": 1, "michal weiss": 1, "MICHAŁ": 1, id: 1, id[:4]: 1, id[9:16]: 0, "#41": 1,
        "the wick": 2, '"the wick"': 1, "(": 1, ".*": 0,
    }  # fmt: skip
    for words, matches in searches.items():
        page.fill("#search", words)
        assert len(shown(page)) == matches, words


def test_a_search_finds_messages_paths_and_whole_numbers(repo, write, visit):
    repo.commit("Trim the wick (#12)\n\nIt smoked\nat night.", {"lamp/burner.py": "a = 1\n"})
    id = repo.commit("Oil the gears (#123)", {"gears.py": "a = 1\n"})
    page = visit(write("--repo", repo))
    home = "https://github.com/sea/app"
    searches = {
        '"smoked at night"': "Trim", "burner.py": "Trim", "#12": "Trim", "#123": "Oil", "#1": "",
        f"{home}/pull/12/files": "Trim", f"{home}/commit/{id}": "Oil",
    }  # fmt: skip
    for words, found in searches.items():
        page.fill("#search", words)
        assert " ".join(subject.split()[0] for subject in shown(page)) == found, words


def test_an_area_includes_its_sub_folders(repo, write, visit):
    for path in ("src/a.py", "src/lamp/b.py", "src/lamp/c.py", "srcs/d.py"):
        repo.commit(f"Add {path}", {path: "a = 1\n"})
    page = visit(write("--repo", repo))
    bar = page.locator("#by-area a[href$='area=src']")
    assert bar.locator(".value").inner_text() == "3"
    bar.click()
    assert page.inner_text(".tally p") == "3 of 4 commits area src with its sub-folders"


def test_a_cut_address_opens_no_arbitrary_commit(repo, write, visit):
    add_steps(repo, 2001)  # enough for two ids to begin alike, and for messages to be read late
    path = write("--repo", repo)
    [(start, times)] = Counter(c.id[:4] for c in commitlens.log(repo=repo)).most_common(1)
    assert "too short" in visit(path, f"#commit={start[:3]}").inner_text("dialog[open] h2")
    page = visit(path, f"#commit={start}&q=steps/1999.py")
    assert page.inner_text("dialog[open] h2") == f"{times} commits begin with {start}"
    page.locator("dialog li a").first.click()
    page.wait_for_selector("dialog h2:text('Fix step')")
    page.wait_for_selector("#tally:text-is('1 of 2,001 commits')")


def test_a_kind_in_the_search_agrees_with_its_chart(repo, write, visit):
    repo.commit("Repair the lamp", {"lamp.py": "on = 1\n"})
    repo.commit("fix: the lens", {"lens.py": "on = 1\n"})
    repo.commit("docs: fix a prefix", {"README.md": "Light\n"})
    repo.commit("feat: add a fixture", {"fixture.py": "on = 1\n"})
    page = visit(write("--repo", repo))
    charted = page.inner_text("#by-kind a[href$='kind=fix'] .value")
    page.fill("#search", "Fix")
    assert page.inner_text("#tally") == f"{charted} of 4 commits"
    assert "docs: fix a prefix" not in shown(page)
    page.click("#as-word")
    assert "docs: fix a prefix" in shown(page)


@pytest.fixture
def with_import(repo, write):
    """A release of three commits in May 2024, one of which brings two from years before."""
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("tag", "v1")
    now, repo.now = repo.now, repo.now.replace(year=2015)
    repo.git("switch", "-q", "--orphan", "buoy")
    repo.commit("Fix the float", {"buoy/float.py": "up = 1\n"})
    repo.commit("Fix the bell (#3)", {"buoy/bell.py": "ring = 1\n"})
    repo.git("switch", "-q", "main")
    repo.now = now
    repo.commit("Fix a", {"a.py": "a = 2\n"})
    repo.git("merge", "-q", "--allow-unrelated-histories", "-m", "Bring in the buoy", "buoy")
    repo.commit("Document it", {"docs/buoy.md": "Buoy\n"})
    return write("v1..main", "--repo", repo)


@pytest.mark.parametrize("report", ["release", "with_import"])
def test_every_bar_leads_to_as_many_commits_as_it_counts(request, visit, report):
    page = visit(request.getfixturevalue(report), "#q=stale")
    links = page.locator("#charts a").all()
    assert len(links) > 8
    for link in links:
        counted = link.locator(".value, text").all_text_contents() or [link.inner_text()[1]]
        link.click()
        assert [str(len(shown(page)))] == counted, link.get_attribute("href")
        assert page.locator("#commits").bounding_box()["y"] < 100


def test_imported_history_lands_with_its_merge(with_import, visit):
    page = visit(with_import)
    assert "Landed on 2024-05-06." in page.inner_text("header")
    assert "2015" not in page.inner_text("main")
    assert page.inner_text("#activity h3") == "Commits landed per hour"
    page.click("header a:text('2 imported')")
    assert shown(page) == ["Fix the bell (#3)", "Fix the float"]
    text = open_commit(page, "Fix the bell")
    assert "Landed 2024-05-06 11:00 UTC Written by Mira Example, 2015-05-06" in text
    assert "Pull request" not in text


def test_columns_sort_and_pages_reach_every_commit(long_report, visit):
    page = visit(long_report)
    seen = shown(page)
    while page.get_attribute("#next-page", "aria-disabled") == "false":
        page.click("#next-page")
        seen += shown(page)
    assert seen == [f"Fix step {n:03}" for n in reversed(range(400))]
    assert page.inner_text("#extent") == "351 to 400 of 400"

    for column, order, first in [
        ("subject", "ascending", ["000", "001"]),
        ("subject", "descending", ["399", "398"]),
        ("lines", "descending", ["399", "199"]),
        ("author", "ascending", ["360", "300"]),
        ("landed", "descending", ["399", "398"]),
        ("landed", "ascending", ["000", "001"]),
    ]:
        page.click(f"th.{column}-cell button")
        assert [subject[-3:] for subject in shown(page)[:2]] == first
        assert page.get_attribute(f"th.{column}-cell[aria-sort]", "aria-sort") == order


def test_a_long_menu_and_a_long_list_are_whole_once_opened(long_report, visit):
    page = visit(long_report)
    page.focus("[name=author]")
    page.select_option("[name=author]", label="Coder59 (6)")
    assert len(shown(page)) == 6
    page.click("#notes-full summary:text('395 more')")
    page.locator("#notes-full li", has_text="Fix step 000").locator("a").click()
    assert page.inner_text("dialog[open] h2") == "Fix step 000"


def test_the_address_restores_the_view_and_back_undoes_it(long_report, visit):
    page = visit(long_report)
    page.locator("#search").press_sequentially("step 1")
    page.click("th.lines-cell button")
    page.click("#next-page")
    page.click("nav a:text('Charts')")
    assert address(page) == "#charts&q=step+1&sort=-lines&page=2"
    again = visit(long_report, address(page))
    assert (shown(again), again.input_value("#search")) == (shown(page), "step 1")
    assert 0 < again.locator("#charts").bounding_box()["y"] < 100

    for _ in range(4):
        page.go_back()
    assert (page.inner_text("#tally"), page.input_value("#search")) == ("400 commits", "")


def test_an_address_that_fits_nothing_says_so(release, visit):
    page = visit(release, "#nowhere&author=Nobody&sort=constructor&page=-7&notes=%&x=%E0%A4")
    assert page.inner_text(".tally p") == "0 of 5 commits author Nobody"
    page = visit(release, "#commit=0000000")
    assert page.inner_text("dialog[open] h2") == "This report has no such commit"


def test_each_commit_has_an_address_and_says_who_pushed_it(release, visit, sample):
    id = sample.ids["feature"]
    page = visit(release)
    assert page.locator("td.pusher-cell").first.inner_text() == "noor\nto main"
    text = open_commit(page, RANGE)
    assert address(page) == f"#commit={id[:7]}"
    assert "Landed 2024-05-08 11:20 UTC Pushed by mira to main, 2024-05-08 11:20 UTC" in text
    assert "It replaces old_reach" in text
    assert "tests/test_beam.py +3 \N{MINUS SIGN}0" in text
    assert visit(release, f"#commit={id}").inner_text("dialog[open] h2") == RANGE


def test_a_commit_that_no_mail_announced_is_in_the_table(repo, write, save, visit):
    mailer = Mailer(repo)
    for subject, tell in (("Start", mailer.push), ("Slip in", mailer.skip), ("End", mailer.push)):
        repo.commit(subject)
        tell()
    page = visit(write("--repo", repo, "--mail", save(mbox(mailer.sent))))
    assert shown(page) == ["End", "Slip in", "Start"]
    page.select_option("[name=mark]", "unannounced")
    assert shown(page) == ["Slip in"]


def test_a_commit_tells_what_became_of_it(repo, write, visit):
    repo.commit("Start")
    id = repo.commit("Add a lamp", {"lamp.py": "on = 1\n"})
    fix = repo.commit(f'Dim it\n\nFixes: {id[:12]} ("Add a lamp")', {"lamp.py": "on = 0.5\n"})
    page = visit(write("--repo", repo), "#mark=fixed+later")
    assert shown(page) == ["Add a lamp"]
    assert f"Later fixed by {fix[:7]} on main: Dim it" in open_commit(page, "Add a lamp")
    page.click("dialog a:text('fixed by')")
    page.wait_for_selector("dialog h2:text('Dim it')")


def test_a_phone_has_the_filters_behind_a_button(write, visit):
    page = visit(write("--no-repo", "--mail", MAIL), viewport=PHONE)
    assert not page.is_visible("[name=mark]")
    page.click("#more-filters")
    page.select_option("[name=mark]", "discarded")
    assert shown(page) == ["Add the keeper's logbook", "Add a foghorn"]


def test_without_scripts_every_commit_and_entry_is_there(long_report, visit):
    page = visit(long_report, java_script_enabled=False)
    assert page.locator("#commits li:visible").count() == 400
    assert not page.is_visible("#search")
    page.click("#notes-full summary:text('395 more')")
    assert page.locator("#notes-full .entries li").count() == 400
