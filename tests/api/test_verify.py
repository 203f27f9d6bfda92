import lzma
import re
from datetime import timedelta

import pytest

import commitlens
from fixtures.damage import body_of, shortened, stripped, wrapped
from fixtures.mailer import Mailer, mbox
from fixtures.repo import Repo
from fixtures.sample import MAIL, NOOR

CODE = "".join(f"def step_{number}():\n    return {number}\n\n" for number in range(12))
LAMP = "def light_the_lamp(fuel, wick):\n    return fuel and wick\n"


@pytest.fixture
def mailer(repo):
    repo.commit("Start", {"code.py": CODE})
    (mailer := Mailer(repo)).push()
    return mailer


@pytest.fixture
def audit(mailer, save):
    def run(repo=mailer.repo, **options):
        return commitlens.verify(repo=repo, mail=save(mbox(mailer.sent)), **options)

    return run


def links(audit):
    return {commit.id: commit.link for commit in audit.commits}


def forget(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def test_the_sample_project(sample):
    audit = commitlens.verify(repo=sample.repo, mail=MAIL, fail_on=["missing", "gap"])
    found = {word: links(audit)[id].status for word, id in sample.ids.items()}
    assert found == dict.fromkeys(sample.ids, "verified") | {
        "lost": "missing",
        "rebased": "rewritten",
    }
    assert (len(audit.forced), audit.gaps, audit.unannounced, audit.failed) == (1, [], [], False)


def test_tidepool(tidepool):
    audit = commitlens.verify(**tidepool)
    fine = ("verified", "present")
    odd = {id[:7]: link for id, link in links(audit).items() if link.status not in fine}
    assert {id: link.status for id, link in odd.items()} == {
        "cfc5e4e": "missing", "c03c101": "rewritten", "57a8125": "missing",
    }  # fmt: skip
    assert odd["c03c101"].commit.startswith("37d4897")
    assert all("force push" in link.explanation for link in odd.values())
    assert [id[:7] for id in audit.unannounced] == ["93099f4"]
    assert [gap.found[:7] for gap in audit.gaps] == ["93099f4"]
    assert (len(audit.forced), audit.failed) == (2, False)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """A commit with a little of everything, and its mail's text."""
    repo = Repo(tmp_path_factory.mktemp("varied") / "project")
    mailer = Mailer(repo)
    repo.pin("lib", "1" * 40)
    repo.commit("Start", {"code.py": CODE, "old.py": LAMP * 9, "wide.txt": "short\n"})
    mailer.skip()
    repo.pin("lib", "2" * 40)
    files = {
        "code.py": CODE.replace("return 4", "return 44  # ask <someone@example.org>"),
        "old.py": None,
        "new.py": LAMP * 9,
        "wide.txt": "long " * 200 + "\nlast line\n",
    }
    repo.commit("Change a little of everything\n\n- one\n- two", files, author=NOOR)
    return repo, body_of(mailer.push()[-1])


DAMAGE = pytest.mark.parametrize(
    "damage", [str, lambda t: stripped(shortened(t)), lambda t: wrapped(shortened(t))]
)


@DAMAGE
def test_damage_is_no_mismatch(varied, save, damage):
    repo, text = varied
    assert " [...]\n" in text
    (commit,) = commitlens.verify(repo=repo, mail=save(damage(text))).commits
    assert (commit.link.status, commit.link.mismatches) == ("verified", [])


@DAMAGE
@pytest.mark.parametrize(
    ("pattern", "planted", "code"),
    [
        ("return 44", "return 45", "lines"),
        ("-    return 4\n", "-    return 5\n", "lines"),
        (r"\+last line", "+lost line", "lines"),
        (r"\+long long", "+long lung", "lines"),
        ("Noor Sample", "Eve Example", "author"),
        ("noor@example.org", "noor@example.net", "author"),
        (" 2024 ", " 2023 ", "date"),
        ("of everything\n *\n", "of nothing\n\n", "subject"),
        ("- two", "- three", "message"),
        ("commit 2{40}", "commit " + "3" * 40, "pin"),
        (
            "(?=diff --git a/code)",
            "diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+x\n",
            "files",
        ),
    ],
)
def test_a_planted_change_is_caught(varied, save, damage, pattern, planted, code):
    repo, text = varied
    forged, changes = re.subn(pattern, planted, text)
    audit = commitlens.verify(repo=repo, mail=save(damage(forged)))
    assert changes
    assert audit.failed
    assert code in [problem.code for problem in audit.commits[0].link.mismatches]


def test_a_file_that_the_mail_leaves_out_is_caught(repo, mailer, save):
    honest = repo.commit("Add a lamp", {"lamp.py": LAMP})
    text = body_of(mailer.push()[-1])
    repo.write({"backdoor.py": "open_door()\n"})
    repo.git("commit", "-q", "--amend", "--no-edit")
    (commit,) = commitlens.verify(
        repo=repo, mail=save(text.replace(honest, repo.id()).replace(honest[:7], repo.id()[:7]))
    ).commits
    assert [problem.message for problem in commit.link.mismatches] == [
        "backdoor.py is changed in git, but not in the mail"
    ]


def test_a_silent_push_is_a_gap_and_an_unannounced_commit(repo, mailer, audit):
    first, silent = repo.id(), repo.commit("Quietly", {"a": "a\n"})
    mailer.skip()
    repo.commit("Loudly", {"b": "b\n"})
    mailer.push()
    repo.git("tag", "later")
    mailer.push("refs/tags/later")
    result = audit()
    assert [(gap.ref, gap.expected, gap.found) for gap in result.gaps] == [
        ("refs/heads/main", first, silent)
    ]
    assert (result.unannounced, result.failed) == ([silent], False)
    assert audit(fail_on=["gap"]).failed
    assert audit(fail_on=["unannounced"]).failed


def test_commits_outside_the_archives_span_are_not_unannounced(repo, save):
    repo.commit("Before")
    (mailer := Mailer(repo)).skip()
    repo.commit("During", {"a": "a\n"})
    mailer.push()
    repo.commit("After", {"b": "b\n"})
    assert commitlens.verify(repo=repo, mail=save(mbox(mailer.sent))).unannounced == []


def test_a_silent_rewrite_is_unexplained(repo, mailer, audit):
    lost = repo.commit("Add a lamp", {"lamp.py": LAMP})
    mailer.push()
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.commit("Something else", {"other": "other\n"})
    forget(repo)
    result = audit(fail_on=["missing"])
    assert (links(result)[lost].status, links(result)[lost].explanation) == ("missing", None)
    assert result.failed


def test_a_clone_that_is_behind_or_shallow_explains_what_it_lacks(repo, mailer, audit, tmp_path):
    first = repo.id()
    behind = repo.clone(tmp_path / "behind")
    last = repo.commit("Add a lamp", {"lamp.py": LAMP})
    mailer.push()
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    for clone, lacking, word in ((behind, last, "behind"), (shallow, first, "shallow")):
        result = audit(repo=clone, fail_on=["missing", "unannounced"])
        assert word in links(result)[lacking].explanation
        assert (result.broken, result.verdict) == ([], "could-not-look")
        assert "git fetch" in result.unseen[0]


def test_a_moved_tag(repo, mailer, audit):
    repo.git("tag", "v1")
    mailer.push("refs/tags/v1")
    moved = repo.commit("More", {"a": "a\n"})
    mailer.push()
    repo.git("tag", "-f", "v1")
    assert [(tag.new, tag.announced) for tag in audit().moved_tags] == [(moved, False)]
    mailer.push("refs/tags/v1")
    assert [(tag.new, tag.announced) for tag in audit().moved_tags] == [(moved, True)]


def test_branches_and_dates_narrow_it(repo, mailer, audit):
    repo.now += timedelta(days=40)
    repo.git("checkout", "-qb", "topic")
    topic = repo.commit("Add a lamp", {"lamp.py": LAMP})
    mailer.push("refs/heads/topic")
    for where in (commitlens.Filter(branches=["topic"]), commitlens.Filter(since="2024-06")):
        assert list(links(audit(where=where))) == [topic]


def lose(repo, mailer, *commits):
    """Announce commits on a branch, then delete it. Returns the first one's id."""
    repo.git("checkout", "-qb", "topic")
    ids = [repo.commit(message, files, author=NOOR) for message, files in commits]
    mailer.push("refs/heads/topic")
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-qD", "topic")
    return ids[0]


@pytest.mark.parametrize("damage", [lambda mail: mail, lambda mail: stripped(body_of(mail))])
def test_a_rebase_over_other_edits_matches_by_changed_lines(repo, mailer, save, damage):
    lost = lose(repo, mailer, ("Add a lamp", {"code.py": CODE + LAMP}))
    repo.commit("Edit the top", {"code.py": CODE.replace("step_0", "first_step")})
    twin = repo.pick(lost)
    forget(repo)
    link = commitlens.show(lost, repo=repo, mail=save(damage(mailer.sent[-1]))).link
    assert (link.status, link.commit) == ("rewritten", twin)
    assert link.matched == ["changed lines", "subject", "author", "author date"]


def test_a_squash_holds_its_parts(repo, mailer, audit):
    lost = lose(
        repo, mailer, ("Add a lamp", {"lamp.py": LAMP}), ("Test it", {"t.py": "assert 1\n"})
    )
    both = {"lamp.py": LAMP, "t.py": "assert 1\n"}
    squash = repo.commit("Lamps (#3)\n\n* Add a lamp\n\n* Test it", both, author=NOOR)
    link = links(audit())[lost]
    assert (link.status, link.commit) == ("rewritten", squash)
    assert "larger commit" in link.matched[0]


def test_a_trivial_change_is_no_match(repo, mailer, audit):
    lost = lose(repo, mailer, ("Poke the build", {"code.py": CODE + "#\n"}))
    repo.commit("Mark the end", {"code.py": CODE + "#\n"})
    forget(repo)
    assert links(audit())[lost].status == "missing"


def test_the_number_of_git_processes_does_not_grow(repo, mailer, audit, tmp_path, monkeypatch):
    counts = []
    for batch in (2, 12):
        for number in range(batch):
            repo.commit(f"Change {batch} {number}", {"code.py": f"{CODE}{batch} {number}\n"})
        mailer.push()
        monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / f"trace{batch}"))
        assert {link.status for link in links(audit()).values()} == {"verified"}
        counts.append(len(re.findall(r"built-in: git (?!version)", trace.read_text())))
    assert counts[0] == counts[1] > 0


@pytest.mark.parametrize("move", [("mv", "code.py", "steps.py"), ("add", "--chmod=+x", "code.py")])
def test_lines_that_change_behind_a_mailed_rename_or_mode_are_caught(repo, mailer, save, move):
    repo.git(*move)
    repo.git("commit", "-qm", "Tidy")
    honest, text = repo.id(), body_of(mailer.push()[-1])
    assert not commitlens.verify(repo=repo, mail=save(text)).failed
    repo.git("reset", "-q", "--hard")
    (repo.path / move[-1]).write_text(CODE + "open_door()\n")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    forged = text.replace(honest, repo.id()).replace(honest[:7], repo.id()[:7])
    (commit,) = commitlens.verify(repo=repo, mail=save(forged)).commits
    assert [problem.code for problem in commit.link.mismatches] == ["lines"]


def test_mail_that_was_not_read_is_unchecked(repo, mailer, save, cli):
    whole = save(mbox(mailer.sent))
    packed = save(lzma.compress(whole.read_bytes()), "later.mbox.xz")
    check = ("verify", "--repo", repo.path, "--fail-on", "unchecked", "--mail", whole)
    assert cli(*check).code == 0
    result = cli(*check, "--mail", packed)
    assert (result.code, "unpack it first" in " ".join(result.out.split())) == (1, True)
    assert cli(*check, "--branch", "main", "--branch", "mian").code == 1


def test_a_shallow_clone_with_tags_has_lost_nothing(tidepool, tmp_path):
    clone = Repo(tidepool["repo"], exists=True).clone(
        tmp_path / "thin", "--depth=1", "--no-single-branch"
    )
    audit = commitlens.verify(repo=clone, mail=tidepool["mail"], fail_on=["missing"])
    assert (audit.findings["missing"], "shallow" in " ".join(audit.warnings)) == (0, True)


@pytest.mark.parametrize(
    ("pattern", "planted", "codes"),
    [
        ("Start", "Start", []),
        (r"Commit: +\w+", "Commit: Eve", ["committer"]),
        (r"(CommitDate:.*) 2024", r"\1 2023", ["date"]),
    ],
)
def test_another_committer_is_caught(repo, save, pattern, planted, codes):
    repo.commit("Start", {"code.py": CODE})
    text = re.sub(pattern, planted, repo.git("log", "-p", "--format=fuller") + "\n")
    link = commitlens.show("HEAD", repo=repo, mail=save(text)).link
    assert [problem.code for problem in link.mismatches] == codes
