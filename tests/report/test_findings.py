"""What the report finds and says, read without a browser."""

import re
from datetime import UTC, datetime, timedelta, timezone

import pytest

import commitlens
from fixtures.mailer import Mailer, mbox
from fixtures.repo import Repo
from fixtures.sample import LENS, MAIL
from tests.report.pages import section


def test_a_range_names_what_was_lost_and_what_became_of_it(release, sample):
    text, ids = section(release, "attention"), {k: id[:7] for k, id in sample.ids.items()}
    # Over the whole release the pin went forward; the rewind is one step of that.
    assert f"{LENS} rewound by 2 commits" in text
    assert "Fix glare at dawn" in text
    assert "mira force-pushed main" in text
    assert f"{ids['lost']} Add a foghorn not in the clone" in text
    assert f"{ids['rebased']} Add the keeper's logbook came back as {ids['twin']}" in text
    assert "Not checked" not in text


@pytest.mark.parametrize("copied", [8, 9])
def test_a_pin_loses_only_the_commits_that_have_no_equivalent(repo, write, tmp_path, copied):
    lens = Repo(tmp_path / "lens")
    base = lens.commit("Start", {"start": "start\n"})
    old = [lens.commit(f"Grind face {n}", {f"face{n}.c": f"int face{n};\n"}) for n in range(9)]
    lens.git("switch", "-qc", "rewritten", base)
    for pin in (old[-1], lens.pick(*old[:copied])):
        repo.pin("lens", pin)
        repo.commit("Move the lens")
    path = write("HEAD^..HEAD", "--repo", repo, "--submodule-repo", f"lens={lens.path}")
    text = section(path, "attention")
    assert re.findall(r"Grind face \d", text) == ["Grind face 8"] * (9 - copied)
    assert ("lens 1 commit dropped" if copied == 8 else "No findings") in text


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
    assert "Add a foghorn removed; fate unknown" in text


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


def test_a_force_push_lists_all_its_commits_whenever_they_came(repo, mailer, attention):
    ids = [repo.commit(f"Add lamp {n}", {f"lamp{n}.py": f"lamp = {n}\n"}) for n in range(9)]
    mailer.push()
    repo.git("branch", "rescued", ids[0])
    repo.git("reset", "-q", "--hard", "HEAD~9")
    repo.now += timedelta(days=2)
    mailer.push()
    for scope in (["v1..main"], ["--since", f"{repo.now:%Y-%m-%d}"]):
        text = attention(*scope)
        assert "Add lamp 0 still on a branch or tag" in text
        assert text.count("in the clone, on no branch or tag") == 8


def test_a_revert_after_the_range_is_a_finding_unless_it_was_undone(repo, write):
    repo.commit("Start")
    repo.git("tag", "v1")
    ids = {
        n: repo.commit(f"Add the {n}", {f"{n}.py": f"{n} = 1\n"}) for n in ("oar", "keel", "mast")
    }
    repo.git("revert", "--no-edit", ids["oar"])
    repo.git("tag", "v2")
    repo.git("revert", "--no-edit", ids["keel"])
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("revert", "--no-edit", ids["mast"])
    repo.git("tag", "v3")
    assert section(write("v1..v2", "--repo", repo), "attention").startswith(
        f"1 finding needs attention Reverted since {ids['mast'][:7]} Add the mast"
        f" reverted by {repo.id()[:7]} on main, first in v3"
    )


def test_past_the_limit_only_the_newest_commits_are_followed(repo, monkeypatch):
    monkeypatch.setattr("commitlens.explain.report.MOST_FOLLOWED", 2)
    for name in "abc":
        repo.commit(f"Add {name}", {name: name})
    report = commitlens.report(repo=repo)
    assert [commit.later for commit in report.commits] == [[], [], None]
    assert "only of the newest 2 commits" in report.warnings[-1]


def test_every_date_is_in_utc(repo, mailer, write, save):
    repo.now = datetime(2024, 6, 1, 1, 0, tzinfo=timezone(timedelta(hours=9)))
    repo.commit("Slip in", {"c.py": "c = 1\n"})
    mailer.skip()
    repo.pin("lens", "1" * 40)
    repo.commit("Add a lens")
    mailer.push()
    repo.git("commit", "-q", "--amend", "-m", "Add the lens")
    mailer.push()
    path = write("v1..main", "--repo", repo, "--mail", save(mbox(mailer.sent)))
    for name in ("top", "attention", "changes", "commits"):
        text = section(path, name)
        assert ("2024-05-31" in text, "2024-06-01" in text) == (True, False), name


def test_a_commit_lands_when_it_reaches_the_branch(repo, mailer, save):
    repo.git("switch", "-qc", "topic")
    id = repo.commit("Add c", {"c.py": "c = 1\n"})
    mailer.push("refs/heads/topic")
    repo.git("switch", "-q", "main")
    repo.now += timedelta(days=9)
    repo.merge("topic", "Merge branch 'topic'")
    merged = repo.now
    mailer.push()
    assert commitlens.report("v1..main", repo=repo).landed[id] == merged
    mail = save(mbox(mailer.sent))
    assert commitlens.report("v1..main", repo=repo, mail=mail).landed[id] == repo.now > merged


def test_work_on_a_long_lived_branch_lands_before_the_release_merges_it(repo):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("tag", "v1")
    repo.git("switch", "-qc", "develop")
    direct, made = repo.commit("Add b", {"b.py": "b = 1\n"}), repo.now
    repo.git("switch", "-qc", "topic")
    proposed = repo.commit("Add c", {"c.py": "c = 1\n"})
    repo.git("switch", "-q", "develop")
    repo.merge("topic", "Merge pull request #1 from sea/topic\n\nAdd c")
    accepted = repo.now
    repo.git("switch", "-q", "main")
    release = repo.merge("develop", "Merge pull request #2 from sea/develop\n\nRelease v2")
    landed = commitlens.report("v1..main", repo=repo).landed
    assert [landed[id] for id in (direct, proposed, release)] == [made, accepted, repo.now]


@pytest.mark.parametrize(
    ("remote", "name"),
    [(None, None), ("https://github.com/tide/app", "tide/app"), ("/srv/tide.git", "tide")],
)
def test_a_name_that_any_project_could_have_is_not_the_title(tmp_path, remote, name):
    repo = Repo(tmp_path / "sea" / "repo")
    repo.commit("Start")
    if remote:
        repo.git("remote", "add", "origin", remote)
    assert commitlens.report(repo=repo).project == name


@pytest.mark.parametrize(
    ("days", "unit", "last"),
    [
        (1, "hour", "from=2001-01-02T01&to=2001-01-02T01"),
        (30, "day", "from=2001-01-31&to=2001-01-31"),
        (72, "week", "from=2001-03-12&to=2001-03-18"),
        (1130, "month", "from=2004-02-01&to=2004-02-29"),
        (3800, "quarter", "from=2011-04-01&to=2011-06-30"),
        (7400, "year", "from=2021-01-01&to=2021-12-31"),
        (22000, "2 years", "from=2060-01-01&to=2061-12-31"),
    ],
)
def test_activity_takes_the_period_that_fits(repo, write, days, unit, last):
    for day in (0, days):
        repo.now = datetime(2001, 1, 1, tzinfo=UTC) + timedelta(days=day)
        repo.commit("Tick")
    path = write("--repo", repo)
    assert f"Commits landed per {unit} " in section(path, "charts")
    columns = re.findall(r'class="column" href="#commits&amp;(.*?)"', path.read_text("utf-8"))
    assert columns[1:] == [last.replace("&", "&amp;")]


def test_a_change_that_may_break_is_never_called_compatible(repo, write):
    repo.commit("Start", {"include/sea.h": "void tide(long height);\n"})
    repo.commit("Widen the tide", {"include/sea.h": "void tide(int height);\nvoid ebb(void);\n"})
    changes = commitlens.report("HEAD^..HEAD", repo=repo).api_changes
    assert {change.name: change.breaking for change in changes} == {"tide": None, "ebb": False}
    path = write("HEAD^..HEAD", "--repo", repo)
    assert "1 finding needs attention Public API 1 change may break" in section(path, "attention")
    compatible = section(path, "changes").partition("These are compatible:")[2]
    assert ("ebb" in compatible, "tide" in compatible) == (True, False)


def test_a_bump_shows_what_it_breaks_from_one_end_to_the_other(repo, write, tmp_path):
    lens = Repo(tmp_path / "lens")
    for names in (["focus", "blur"], ["blur"], ["focus"]):
        code = "".join(f"def {name}(): ...\n" for name in names)
        repo.pin("lens", lens.commit("Grind", {"lens/__init__.py": code}))
        repo.commit("Move the lens")
    path = write("HEAD~2..HEAD", "--repo", repo, "--submodule-repo", f"lens={lens.path}")
    text = section(path, "changes")
    assert "Impact overall: we use none of 1 break" in text
    assert "breaks lens.blur: function was removed" in text
    assert "lens.focus" not in text
    assert "Impact" not in section(write("HEAD~2..HEAD", "--repo", repo), "changes")
