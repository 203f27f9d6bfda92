import pytest

import commitlens
from fixtures.damage import body_of, shortened, stripped, wrapped
from fixtures.mailer import Mailer, mbox
from fixtures.repo import Repo
from fixtures.sample import LENS, MAIL, NOOR

STAND_IN = MAIL.with_name("213ab09.eml")
OLD = "def old_reach(height):\n    # a remark\n    return height\n"
NEW = "def geographic_range(height):\n    # another comment\n    while height:\n        pass\n"


@pytest.fixture
def pushed(repo):
    """A commit by Noor that Mira pushed, and its mail."""
    mailer = Mailer(repo)
    repo.commit("Start", {"src/light/beam.py": OLD})
    mailer.skip()
    id = repo.commit("Add the range (#7)\n\nWhy.", {"src/light/beam.py": NEW}, author=NOOR)
    return id, mailer.push()[-1]


def check_213ab09(commit):
    assert commit["id"] == "213ab09e7a2924da436c0d0526d62fefeeea6aa7"
    assert (commit["pull_request"], commit["author"]["name"]) == (12764, "Zhennan Qin")
    assert commit["author_date"] == "2018-10-11T12:23:15+08:00"
    assert commit["pushes"] == [
        {
            "pusher": "zhasheng",
            "repo": "incubator-mxnet",
            "ref": "refs/heads/master",
            "date": "2018-10-11T04:23:30+00:00",
        }
    ]
    assert [(f["path"], f["added"], f["deleted"], f["area"]) for f in commit["files"]] == [
        ("3rdparty/tvm", 1, 1, "3rdparty/tvm"),
        ("src/operator/tensor/elemwise_unary_op_basic.cc", 1, 9, "src/operator"),
    ]
    (pin,) = commit["submodules"]
    assert (pin["old"][:7], pin["new"][:7], pin["change"]) == ("5fec9ad", "0f053c8", "unknown")
    assert commit["symbols"]["removed"][0] == "FInplaceIdentity"
    assert commit["link"]["status"] == "mail-only"


def test_the_stand_in_for_213ab09(cli):
    check_213ab09(cli("show", "213ab09", "--mail", STAND_IN, "--format", "json").json)


def test_the_real_page_for_213ab09(cli, shared):
    page = shared / "pages" / "commit-213ab09.txt"
    commit = cli("show", "213ab09", "--mail", page, "--format", "json").json
    check_213ab09(commit)
    assert commit["diff"] == "stripped"
    hunks = commit["files"][1]["hunks"]
    assert [hunk["whitespace_only"] for hunk in hunks] == [True, False, False]
    removed = [line["old"] for hunk in hunks for line in hunk["lines"] if line["marker"] == "-"]
    assert removed == [442, *range(602, 606), *range(617, 621)]


def test_the_author_is_not_the_pusher(repo, pushed, save):
    id, mail = pushed
    commit = commitlens.show(id[:7], repo=False, mail=save(mail))
    assert (commit.author.name, commit.pushes[0].pusher) == ("Noor Sample", "mira")
    assert (commit.pull_request, commit.areas, commit.kind) == (7, ["src/light"], "feature")


def test_identifiers_leave_out_keywords_comments_and_what_both_sides_have(repo, pushed):
    symbols = commitlens.show(repo=repo).symbols
    assert (symbols.added, symbols.removed) == (["geographic_range"], ["old_reach"])


@pytest.mark.parametrize(
    "damage", [str, stripped, shortened, lambda text: stripped(wrapped(shortened(text)))]
)
def test_a_damaged_mail_still_verifies(repo, pushed, save, damage):
    id, mail = pushed
    link = commitlens.show(id, repo=repo, mail=save(damage(body_of(mail)))).link
    assert (link.status, link.commit, link.reachable) == ("verified", id, True)


def test_each_link_status(repo, pushed, save, tmp_path):
    id, mail = pushed
    other = Repo(tmp_path / "other")
    other.commit("Unrelated")

    def status(**inputs):
        return commitlens.show(id, **inputs).link.status

    assert status(repo=repo) == "git-only"
    assert status(repo=False, mail=save(mail)) == "mail-only"
    assert status(repo=other, mail=save(mail)) == "missing"
    assert status(repo=repo, mail=save(mail.replace(b"+    while", b"+    if"))) == "differs"


def test_a_commit_known_only_from_a_row_is_filled_in_from_the_clone(repo, save):
    mailer = Mailer(repo)
    repo.commit("Start")
    mailer.skip()
    repo.git("checkout", "-qb", "topic")
    id = repo.commit("Add a lamp", {"lamp.py": "on = True\n"}, author=NOOR)
    repo.git("branch", "-f", "main")
    mail = save(mbox(mailer.push()))
    alone, linked = (commitlens.show(id[:7], repo=clone, mail=mail) for clone in (False, repo))
    assert (alone.subject, alone.files, alone.author.name) == ("Add a lamp", None, None)
    assert (linked.link.status, linked.id, linked.files[0].added) == ("present", id, 1)


def test_the_first_tag_and_the_links(sample):
    commit = commitlens.show(sample.ids["feature"], repo=sample.repo, mail=MAIL)
    assert (commit.link.first_tag, commit.link.branches) == ("v0.2", ["main"])
    assert commit.url == f"https://github.com/example/lighthouse/commit/{commit.id}"
    assert commit.pull_request_url == "https://github.com/example/lighthouse/pull/11"


def test_a_pin_has_its_direction_and_distance(sample):
    (pin,) = commitlens.show(sample.ids["bump"], repo=sample.repo).submodules
    assert (pin.path, pin.change, pin.ahead, pin.new_tag) == (LENS, "forward", 3, "v1.1")


def test_a_rewritten_commit_leads_to_its_twin(sample):
    link = commitlens.show(sample.ids["rebased"][:7], repo=sample.repo, mail=MAIL).link
    assert (link.status, link.commit, link.first_tag) == ("rewritten", sample.ids["twin"], "v0.2")
    assert "blob ids" in link.matched
    assert "force push" in link.explanation


def test_other_branches_that_the_change_reached(repo, pushed):
    id, _ = pushed
    repo.git("checkout", "-qb", "stable", f"{id}^")
    repo.commit("Prepare", {"VERSION": "1\n"})
    copy = repo.pick(id)
    assert commitlens.show(id, repo=repo).link.copies == {"stable": copy}


def test_a_merge_is_counted_against_its_first_parent(repo):
    repo.commit("Start")
    repo.git("checkout", "-qb", "side")
    repo.commit("Side", {"side.py": "1\n2\n"})
    repo.git("checkout", "-q", "main")
    repo.commit("Main", {"main.py": "1\n"})
    repo.merge("side", "Merge pull request #4 from example/side\n\nAdd a side")
    commit = commitlens.show(repo=repo)
    assert ([(f.path, f.added) for f in commit.files], commit.pull_request) == ([("side.py", 2)], 4)


def test_settings_name_areas_and_roles(repo, pushed):
    settings = '[areas]\noptics = ["src/light/"]\n[roles]\ngenerated = ["beam.py"]\n'
    (repo.path / ".commitlens.toml").write_text(settings)
    (file,) = commitlens.show(repo=repo).files
    assert (file.area, file.role, file.language) == ("optics", "generated", "Python")


def test_an_id_that_two_announced_commits_share_is_refused(pushed, save):
    id, mail = pushed
    twin = mail.replace(id.encode(), id[:8].encode() + b"0" * 32).replace(b"push0", b"push9")
    with pytest.raises(commitlens.RevisionError, match="ambiguous"):
        commitlens.show(id[:7], repo=False, mail=save(mbox([mail, twin])))
