import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import sync_playwright

from fixtures.mailer import Mailer, mbox
from fixtures.sample import LENS, MAIL

ROWS = ".commits tbody tr:visible"
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def write(cli, tmp_path):
    def write_report(*arguments):
        result = cli("report", *arguments, "-o", tmp_path / "report.html")
        assert result.code == 0, result.err
        return tmp_path / "report.html"

    return write_report


@pytest.fixture
def release(write, sample):
    return write("v0.1..v0.2", "--repo", sample.repo, "--mail", MAIL)


@pytest.fixture
def visit(browser):
    """Open a report. Every visit must end with no other request, error or dialog."""
    pages, trouble = [], []

    def open_page(path, **options):
        page = browser.new_page(offline=True, **options)
        page.set_default_timeout(5000)
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def section(path, name):
    """A section's words, without a browser."""
    markup = re.search(rf'(?s)<section id="{name}".*?</section>', path.read_text("utf-8"))[0]
    return " ".join(re.sub(r"<[^>]*>", "", markup).split())


def shown(page):
    return page.locator(f"{ROWS} bdi").all_inner_texts()


def overflow(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def test_what_needs_attention_comes_first_and_fits_a_phone(release, visit):
    page = visit(release, viewport=PHONE)
    assert overflow(page) == 0
    order = [element.get_attribute("id") for element in page.locator("section").all()]
    assert order == ["attention", "charts", "changelog", "commits"]
    text = page.inner_text("#attention")
    assert text.startswith("2 findings need attention")
    # Over the whole release the pin went forward; the rewind is one step of that.
    assert f"{LENS} rewound by 2 commits" in text
    assert "Fix glare at dawn" in text
    assert "mira force-pushed main" in text
    assert "Add a foghorn" in text
    assert "Not checked" not in text


def test_each_chart_has_its_figures_in_words(release, visit):
    page = visit(release)
    assert [svg.get_attribute("aria-label") for svg in page.locator("svg").all()] == [
        "3 source",
        "2 dependency",
        "1 docs",
        "1 test",
        "Commits per day from 2024-05-08 to 2024-05-12. The most is 2, for 2024-05-09.",
        "forward by 3 commits",
        "rewound by 2 commits",
    ]
    gained, lost = (page.locator(f"rect.{name}").bounding_box() for name in ("gained", "lost"))
    assert lost["x"] + lost["width"] == pytest.approx(gained["x"], abs=1)
    assert lost["width"] / gained["width"] == pytest.approx(2 / 3, abs=0.01)


def test_search_and_area_narrow_the_table_together(release, visit, sample):
    page = visit(release)
    page.fill("#search", "NÓOR")
    assert shown(page) == ["Write a user guide (#15)", "[LIGHT-7] Add the geographic range (#11)"]
    page.select_option("#area", label=f"{LENS} (2)")
    assert shown(page) == ["Write a user guide (#15)"]
    assert page.inner_text("#tally") == "1 of 5 commits"
    page.fill("#search", "noor foghorn")
    assert shown(page) == []
    assert page.is_visible("#no-match")

    page.click("#by-area a:text('src/light')")
    assert len(shown(page)) == 3
    page.fill("#search", sample.ids["fix"])
    assert [a.get_attribute("href") for a in page.locator(f"{ROWS} a").all()] == [
        f"https://github.com/example/lighthouse/commit/{sample.ids['fix']}",
        "https://github.com/example/lighthouse/pull/12",
    ]


def test_the_keyboard_reaches_everything(release, visit):
    page = visit(release)
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "search"
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert shown(page) == ["Write a user guide (#15)"]
    page.keyboard.press("Tab")
    page.keyboard.type("/third_party/")
    assert page.input_value("#search") == "third_party/"


def test_a_long_table_starts_short_but_is_searched_whole(repo, write, visit):
    history = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.org> {1_700_000_000 + n} +0000\n"
        f"data <<END\nStep{n:02}\nEND\n"
        for n in range(60)
    )
    repo.git("fast-import", "--quiet", input=history.encode())
    path = write("--repo", repo)
    page = visit(path)
    assert len(shown(page)) == 50
    page.fill("#search", "step00")
    assert shown(page) == ["Step00"]
    page.fill("#search", "")
    page.press("#show-all", "Enter")
    assert len(shown(page)) == 60
    assert "Step09" in page.inner_text(":focus")

    plain = visit(path, java_script_enabled=False)
    assert len(shown(plain)) == 60
    assert not plain.is_visible("#search")


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible_in_both_schemes(write, sample, visit, scheme):
    page = visit(write("v0.1..v0.2", "--repo", sample.repo), color_scheme=scheme)
    pairs = page.evaluate("""() => {
        const behind = (e) => {
            const colour = getComputedStyle(e).backgroundColor;
            return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
        };
        return [...document.querySelectorAll("body, body *")]
            .filter((e) => e.textContent.trim())
            .map((e) => [getComputedStyle(e).color, behind(e)]);
    }""")
    assert (luminance(pairs[0][1]) < 0.1) == (scheme == "dark")
    for pair in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_the_policy_lets_no_other_script_run(release, browser):
    intruder = "<script>document.title = 'ran'</script></body>"
    release.write_text(release.read_text("utf-8").replace("</body>", intruder), "utf-8")
    with browser.new_page() as page:
        page.goto(release.as_uri())
        assert page.title() == "lighthouse: v0.1..v0.2"
        assert page.inner_text("#tally") == "5 commits"


@pytest.mark.parametrize("source", ["clone", "mail"])
def test_hostile_text_stays_text(repo, write, save, visit, source):
    subject = "</script><img src=x onerror=alert(1)> {{ 7*7 }} `<u>` " + "W" * 90
    author = 'Eve" onmouseover="alert(2)" &amp; co'
    folder = '"><svg onload=alert(3)>' + "w" * 80
    repo.commit(subject, {f"{folder}/a.py": "a = 1\n"}, author=f"{author} <eve@example.org>")
    repo.commit("Turn \u202eround and ring \x1b[31m", {"b.py": "b = 1\n"})
    if source == "mail":
        path = write("--no-repo", "--mail", save(mbox(Mailer(repo).push())))
    else:
        settings = save(
            '[changelog.tickets]\n"*" = "javascript:alert(4)//{key}"\n', "settings.toml"
        )
        repo.commit("[EVE-1] Follow a ticket")
        path = write("--repo", repo, "--config", settings)
        assert "EVE-1" in section(path, "changelog")

    page = visit(path, viewport=PHONE)
    assert shown(page)[-2:] == [r"Turn \u202eround and ring \x1b[31m", subject]
    assert author in page.inner_text(".commits")
    assert folder in page.inner_text("#by-area")
    assert page.locator("img, u, [onload], [onerror], [onmouseover]").count() == 0
    assert page.locator("a:not([href^='#'], [href^='https://'])").count() == 0
    assert overflow(page) == 0


def test_without_mail_there_is_no_all_clear(repo, write):
    repo.commit("Start", {"a.py": "a = 1\n"})
    text = section(write("--repo", repo), "attention")
    assert text.startswith("No findings, but not everything was checked")
    assert "No mail about these commits" in text


def test_mail_alone_shows_force_pushes_and_what_it_cannot_tell(write):
    path = write("--no-repo", "--mail", MAIL)
    text = section(path, "attention")
    assert "mira force-pushed main" in text
    assert "No clone." in text
    assert f"A rewind of {LENS} would not show" in text
    assert "Add a foghorn discarded" in section(path, "commits")


def test_with_nothing_to_read_no_page_is_written(cli, tmp_path):
    result = cli("report", "--no-repo", "-o", tmp_path / "report.html")
    assert (result.code, (tmp_path / "report.html").exists()) == (2, False)
    assert "report needs mail" in result.err


def test_an_empty_range_says_so(write, sample):
    path = write("v0.2..v0.2", "--repo", sample.repo)
    assert section(path, "attention") == "Nothing to check"
    assert "There are no commits in v0.2..v0.2." in path.read_text("utf-8")


def test_a_rewind_between_the_ends_shows_though_no_commit_makes_it(write, sample, tmp_path):
    clone = sample.repo.clone(tmp_path / "clone", "--branch", "v0.1")
    clone.commit("Branch off the older release")
    lens = ("--submodule-repo", f"{LENS}={sample.lens.path}")
    text = section(write("v0.2..HEAD", "--repo", clone, *lens), "attention")
    assert f"{LENS} rewound by 1 commit" in text


@pytest.fixture
def mailer(repo):
    """A project with one announced commit since its tag v1."""
    mailer = Mailer(repo)
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("tag", "v1")
    mailer.skip()
    repo.commit("Add b", {"b.py": "b = 1\n"})
    mailer.push()
    return mailer


@pytest.fixture
def attention(repo, mailer, write, save):
    def read(*arguments, edit=lambda mail: mail):
        mail = save(edit(mbox(mailer.sent)))
        return section(write(*arguments, "--repo", repo, "--mail", mail), "attention")

    return read


def test_the_all_clear_needs_everything_read_and_checked(repo, attention):
    assert attention("v1..main").startswith("Nothing needs attention")
    text = attention("v1..main", "--index", repo.path / "absent.sqlite3")
    assert "Not checked Warning. there is no index" in text
    repo.commit("Add c", {"c.py": "c = 1\n"})
    assert "No announcement was compared with 1 of the commits" in attention("v1..main")


def test_a_mismatch_is_a_finding(attention):
    text = attention("v1..main", edit=lambda mail: mail.replace(b"+b = 1", b"+b = 2"))
    assert text.startswith("1 finding needs attention Commits that differ from their mail")


def test_a_gap_is_a_finding(repo, mailer, attention):
    repo.commit("Slip in", {"c.py": "c = 1\n"})
    mailer.skip()
    repo.commit("Add d", {"d.py": "d = 1\n"})
    mailer.push()
    text = attention("v1..main")
    assert "Gaps between pushes" in text
    assert f"Commits that no mail mentions {repo.id('HEAD^')[:7]} Slip in" in text


def test_a_rewind_after_the_last_commit_arrived_is_a_finding(repo, mailer, attention):
    repo.commit("Add c", {"c.py": "c = 1\n"})
    mailer.push()
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.now += timedelta(days=2)
    mailer.push()
    assert "mira rewound main" in attention("v1..main")
    assert "mira rewound main" in attention("--since", f"{repo.now:%Y-%m-%d}")


def test_a_release_tag_that_moved_is_a_finding(repo, mailer, attention):
    for commit in ("v1", "main"):
        repo.git("tag", "-f", "v2", commit)
        mailer.push("refs/tags/v2")
    assert "Tags that moved tag v2" in attention("v1..v2")


@pytest.mark.parametrize(
    ("days", "unit", "columns"),
    [(0, "day", 1), (70, "week", 11), (731, "month", 25), (3653, "year", 11)],
)
def test_activity_takes_the_period_that_fits(repo, write, days, unit, columns):
    for day in (0, days):
        repo.now = datetime(2001, 1, 1, tzinfo=UTC) + timedelta(days=day)
        repo.commit("Tick")
    text = section(write("--repo", repo), "charts")
    assert f"Commits per {unit}," in text
    assert len(re.findall(r"20\d\d", text.partition("As a table")[2])) == columns
