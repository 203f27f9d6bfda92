"""The page as a whole, in a browser: keyboard, phone, paper, export and strangers' text."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from pypdf import PdfReader

from fixtures.mailer import Mailer, mbox
from fixtures.sample import MAIL
from tests.report.pages import (
    PHONE,
    add_steps,
    address,
    focused,
    open_commit,
    overflow,
    shown,
    unfold,
)

WIDE = {"width": 1280, "height": 800}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_bar_stays_in_reach_on_a_phone(release, visit):
    page = visit(release, viewport=PHONE)
    assert overflow(page) == 0
    links = page.locator("nav a:visible").all()
    order = [f"#{section.get_attribute('id')}" for section in page.locator("section").all()]
    assert order == [link.get_attribute("href") for link in links]
    assert order == ["#attention", "#charts", "#changes", "#changelog", "#commits"]
    for link, name in zip(links, order, strict=True):
        link.click()
        bar = page.locator("nav").bounding_box()
        assert bar["y"] == 0 < bar["height"] < page.locator(name).bounding_box()["y"] < 100
        page.wait_for_selector(f"nav a[aria-current][href='{name}']")


def test_the_keyboard_filters_sorts_and_walks_the_commits(release, visit, sample):
    page = visit(release)
    press(page, *["Tab"] * 6, "Enter", "Tab")
    assert focused(page) == "search"
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.focus("[name=author]")
    press(page, "ArrowDown", "ArrowDown")
    assert page.input_value("[name=author]") == "Noor Sample"
    page.focus("#clear")
    press(page, "Enter")
    page.keyboard.type("/src/")
    assert (page.input_value("#search"), len(shown(page))) == ("src/", 3)

    page.focus("th.lines-cell button")
    press(page, "Enter", "Tab", "Enter")
    assert "geographic range" in page.inner_text("dialog[open] h2")
    press(page, "ArrowLeft", "ArrowRight")
    page.wait_for_selector(f'dialog h2:text("{shown(page)[1]}")')
    press(page, "Escape")
    assert not page.is_visible("dialog")
    assert (address(page), focused(page)) == (
        "#commits&q=src%2F&sort=-lines",
        sample.ids["feature"][:7],
    )


@pytest.mark.parametrize(
    ("scheme", "viewport"), [("light", WIDE), ("dark", WIDE), ("light", PHONE)]
)
def test_an_accessibility_checker_finds_nothing(write, visit, sample, scheme, viewport):
    index = ("--index", sample.repo.path / "absent")  # so that something is not checked
    path = write("v0.1..v0.2", "--repo", sample.repo, "--mail", MAIL, *index)
    page = visit(path, "#author=Noor+Sample", color_scheme=scheme, viewport=viewport)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(background[4:].split(",")[0]) < 50) == (scheme == "dark")
    unfold(page)
    whole = Axe().run(page)
    assert whole.violations_count == 0, whole.generate_report()
    open_commit(page, "Write a user guide")
    panel = Axe().run(page)
    assert panel.violations_count == 0, panel.generate_report()


def printed(page):
    sheets = PdfReader(io.BytesIO(page.pdf())).pages
    text = " ".join(" ".join(sheet.extract_text() for sheet in sheets).split())
    return len(sheets), text.replace("\N{LATIN SMALL LIGATURE FI}", "fi")


def test_paper_has_the_notes_in_full_and_the_table_as_filtered(long_report, visit):
    page = visit(long_report, "#q=%22step+1%22")
    sheets, text = printed(page)
    notes, _, table = text.partition("100 of 400 commits")
    assert [n for n in range(400) if f"step {n:03}" in notes] == list(range(400))
    assert [n for n in range(400) if f"step {n:03}" in table] == list(range(100, 200))
    assert "No mail about these commits" in notes
    assert "Copy Markdown" not in text
    assert sheets <= 8
    assert (len(shown(page)), page.locator("details[open]").count()) == (50, 0)


def test_an_open_commit_prints_alone_and_whole(repo, write, visit):
    lines = "\n".join(f"Line {n}." for n in range(200))
    id = repo.commit(f"Trim the wick\n\n{lines}", {"wick.py": "a = 1\n"})
    sheets, text = printed(visit(write("--repo", repo), f"#commit={id}"))
    assert sheets > 1
    assert all(words in text for words in (id, "Line 0.", "Line 199.", "wick.py"))
    assert "Charts" not in text


def test_columns_have_their_numbers_on_a_phone_and_on_paper(long_report, visit):
    page = visit(long_report, viewport=PHONE)
    for media in ("screen", "print"):
        page.emulate_media(media=media)
        assert sum(map(int, page.locator(".column text:visible").all_text_contents())) == 400


def test_paper_says_where_a_very_long_table_stops(repo, write, visit):
    add_steps(repo, 2001)
    page = visit(write("--repo", repo))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.inner_text("#pager") == "1 to 2,000 of 2,001"


def test_the_notes_come_out_as_the_command_writes_them(release, visit, cli, sample):
    page = visit(release, permissions=["clipboard-read", "clipboard-write"])
    heading, _, body = cli("changelog", "v0.1..v0.2", "--repo", sample.repo).out.partition("\n\n")
    removal = f"`light.beam.old_reach`: function was removed ({sample.ids['feature'][:7]})"
    expected = f"{heading}\n\n### Breaks in the public API\n\n- {removal}\n\n{body}"
    page.click("#copy-notes")
    page.wait_for_selector("#export-status:text('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == expected
    with page.expect_download() as download:
        page.click("#save-notes")
    assert download.value.path().read_text("utf-8") == expected


def test_without_a_clipboard_the_notes_are_downloaded(release, visit):
    page = visit(release)
    page.evaluate("delete Navigator.prototype.clipboard")
    with page.expect_download() as download:
        page.click("#copy-notes")
    assert download.value.suggested_filename == "notes-full.md"
    assert "downloaded" in page.inner_text("#export-status")


@pytest.mark.parametrize(
    ("remote", "commit", "pull_request", "compare"),
    [
        ("github.com/sea/app", "commit", "pull", "compare/v1...v2"),
        ("gitlab.com/sea/app", "-/commit", "-/merge_requests", "-/compare/v1...v2"),
        ("codeberg.org/sea/app", "commit", "pulls", "compare/v1...v2"),
        ("bitbucket.org/sea/app", "commits", "pull-requests", "branches/compare/v2%0Dv1"),
        (
            "git.example.org/projects/SEA/repos/app", "commits", "pull-requests",
            "compare/commits?sourceBranch=v2&targetBranch=v1",
        ),
        (
            "dev.azure.com/org/sea/_git/app", "commit", "pullrequest",
            "branchCompare?baseVersion=GTv1&targetVersion=GTv2",
        ),
        ("sea.googlesource.com/app", "+", None, "+log/v1..v2"),
    ],
)  # fmt: skip
def test_links_have_their_forges_form(repo, write, visit, remote, commit, pull_request, compare):
    repo.git("remote", "add", "origin", f"https://{remote}")
    for tag in ("v1", "v2"):
        id = repo.commit(f"Add the tides of {tag} (#41)")
        repo.git("tag", tag)
    page = visit(write("v1..v2", "--repo", repo))
    open_commit(page, "Add the tides")
    pages = [compare, f"{commit}/{id}", *([f"{pull_request}/41"] if pull_request else [])]
    links = {link.get_attribute("href") for link in page.locator("a:not([href^='#'])").all()}
    assert links == {f"https://{remote}/{place}" for place in pages}


def test_the_policy_lets_no_other_script_run(release, browser):
    intruder = "<script>document.title = 'ran'</script></body>"
    release.write_text(release.read_text("utf-8").replace("</body>", intruder), "utf-8")
    with browser.new_page(offline=True) as page:
        page.goto(release.as_uri())
        page.wait_for_selector(".ready")
        assert page.title() == "lighthouse: v0.1..v0.2"


@pytest.mark.parametrize("source", ["clone", "mail", "both"])
def test_hostile_text_stays_text_in_every_field(repo, write, save, visit, source):
    tag = "</noscript></script></title><u>\"'&amp;{{7*7}}"  # has nothing that a ref may not
    ref = tag.replace("*", "x").replace("/", "")
    subject = f"{tag}<img src=x onerror=alert(1)> `<u>` " + "W" * 90
    author = 'Eve" onmouseover="alert(2)" &amp; #co=1'
    folder = '"><svg onload=alert(3)>&kind=x' + "w" * 80
    mailer = Mailer(repo, name=ref)
    module = '[submodule "m"]\npath = <u>lens\nurl = javascript:alert(4)//%s\n'
    repo.pin("<u>lens", "1" * 40)
    start = {".gitmodules": module % 1, "package.json": '{"dependencies": {}}'}
    repo.commit("Start", start | {"sea/__init__.py": "def tide(a='<u>'): ...\n"})
    repo.git("tag", f"v1{ref}")
    repo.git("switch", "-qc", ref)
    mailer.push(f"refs/heads/{ref}", pusher=ref)
    repo.commit(f"Lost {subject}", {"lost.py": "a = 1\n"})
    mailer.push(f"refs/heads/{ref}", pusher=ref)
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.pin("<u>lens", "2" * 40)
    files = {
        f"{folder}/a.py": "a = 1\n",
        ".gitmodules": module % "<u>",
        "package.json": '{"dependencies": {"<u>": "<u>"}}',
        "sea/__init__.py": "def tide(a='</u>'): ...\n",
    }
    repo.commit(f"{subject}\n\n{tag}\n\nBREAKING CHANGE: {tag}", files, f"{author} <e@example.org>")
    repo.commit("[EVE-1] Turn \u202eround and ring \x1b[31m", {"b.py": "b = 1\n"})
    mailer.push(f"refs/heads/{ref}", pusher=ref)
    settings = save('[changelog.tickets]\n"*" = "javascript:alert(5)//{key}"\n', "settings.toml")
    clone = ["--no-repo"] if source == "mail" else [f"v1{ref}..HEAD", "--repo", repo]
    mail = [] if source == "clone" else ["--mail", save(mbox(mailer.sent))]
    page = visit(write(*clone, *mail, "--config", settings, "--title", tag), viewport=PHONE)

    assert page.title() == page.inner_text("h1") == tag
    assert shown(page)[:2] == [r"[EVE-1] Turn \u202eround and ring \x1b[31m", subject]
    for facet, value in {
        "author": author,
        "area": folder,
        **({"pusher": ref} if mail else {}),
    }.items():
        page.locator(f"#by-{facet} a", has_text=value).click()
        assert subject in shown(page)
        assert page.input_value(f"[name={facet}]") == value
    page.click("#clear")
    page.fill("#search", tag)
    assert f"BREAKING CHANGE: {tag}" in open_commit(page, subject)
    assert overflow(page) == 0
    assert page.locator("img, u, [onload], [onerror], [onmouseover]").count() == 0
    assert page.locator("a:not([href^='#'], [href^='https://'])").count() == 0
