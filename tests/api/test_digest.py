"""Digests, and force pushes that only the clone shows."""

from datetime import UTC, datetime, timedelta

import pytest

import commitlens
from commitlens.audit.refs import removal_text
from commitlens.model import PushNotice
from fixtures.mailer import Mailer, mbox
from fixtures.sample import MAIL
from tests.index.mails import mail

HOME = "https://github.com/example/lighthouse"


def github_mail(repo, old, new, minute):
    """GitHub's mail for a push of one commit, which never says that it was forced."""
    commit = repo.git("log", "-1", "--format=%s", new)
    paths = repo.git("diff-tree", "-r", "--name-status", "--no-commit-id", new).replace("\t", " ")
    body = (
        f"  Branch: refs/heads/main\n  Home:   {HOME}\n  Commit: {new}\n      {HOME}/commit/{new}\n"
        "  Author: Mira Example <mira@example.org>\n  Date:   2024-05-06 (Mon, 06 May 2024)\n\n"
        f"  Changed paths:\n    {paths}\n\n  Log Message:\n  -----------\n  {commit}\n\n\n"
    )
    id = f"Message-ID: <example/lighthouse/push/refs/heads/main/{old[:6]}-{new[:6]}@github.com>\n"
    return mail(body, minute, headers=id)


@pytest.fixture
def unconfessed(repo, save):
    """Mail of a push, and of a second one that replaced it."""
    start = repo.commit("Start", {"lamp.py": "LIT = False\n"})
    first = repo.commit("Light the lamp", {"lamp.py": "LIT = True\n"})
    mails = [github_mail(repo, start, first, 130)]
    repo.git("reset", "-q", "--hard", start)
    mails.append(github_mail(repo, first, repo.commit("Add a horn", {"horn.py": "X = 1\n"}), 190))
    return save(mbox(mails)), first


def test_a_pusher_whose_name_starts_with_by_keeps_it():
    push = PushNotice(pusher="byron", ref="refs/heads/main", forced=True)
    assert removal_text(push) == "discarded from refs/heads/main by a force push from byron"


@pytest.mark.parametrize("has_old", [True, False])
def test_a_force_push_is_told_by_ancestry(repo, unconfessed, tmp_path, cli, has_old):
    mail, lost = unconfessed
    inputs = {"repo": repo if has_old else repo.clone(tmp_path / "clone"), "mail": mail}
    audit = commitlens.verify(fail_on=["forced", "missing"], **inputs)
    assert (audit.broken, [push.new for push in audit.forced]) == (["forced"], [repo.id()])
    assert "by a force push" in audit.commits[0].link.explanation
    assert [row.id for row in audit.forced[0].revisions if row.is_removal] == [lost] * has_old
    listed = cli("pushes", "--forced", "--format=json", "--repo", inputs["repo"], "--mail", mail)
    assert [push["new"] for push in listed.json_lines] == [repo.id()]
    assert commitlens.digest(fail_on=["forced"], **inputs).failed


def test_a_shallow_clone_knows_of_no_force_push_and_says_so(repo, unconfessed, tmp_path, cli):
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    audit = commitlens.verify(fail_on=["forced", "unchecked"], repo=clone, mail=unconfessed[0])
    assert (audit.broken, len(audit.undecided)) == (["unchecked"], 2)
    assert "--unshallow" in audit.warnings[0]
    said = cli("pushes", "--forced", "--repo", clone, "--mail", unconfessed[0]).err
    assert "cannot tell whether 2 pushes were forced" in said


@pytest.fixture
def mailer(repo):
    repo.commit("Start", {"docs/lamp.md": "A lamp\n"})
    (mailer := Mailer(repo)).push()
    return mailer


@pytest.mark.parametrize("option", [None, "--filter=blob:none", "--filter=tree:0"])
def test_unchecked_fails_where_lines_were_not_compared(mailer, save, tmp_path, option):
    clone = mailer.repo.clone(tmp_path / "clone", "-n", *[option] * bool(option))
    audit = commitlens.verify(fail_on=["unchecked"], repo=clone, mail=save(mbox(mailer.sent)))
    assert (audit.failed, len(audit.warnings)) == (bool(option), bool(option))
    assert all("1 commit could not be compared" in w and "--refetch" in w for w in audit.warnings)


def subjects(digest):
    return [commit.subject for branch in digest.branches for commit in branch.commits]


def test_each_push_is_told_once_however_late_its_mail(mailer, save, cli):
    repo = mailer.repo
    repo.commit("Add a horn", {"horn/horn.py": "X = 1\n"})
    late = mailer.push()
    repo.commit("Add a bell", {"bell/bell.py": "X = 1\n"})
    mailer.push()

    def run(mails=mailer.sent, **options):
        return commitlens.digest(repo=repo, mail=save(mbox(mails)), **options)

    early = [mail for mail in mailer.sent if mail not in late]
    assert subjects(run(early, peek=True)) == ["Start", "Add a bell"]
    first = run(early, fail_on=["gap"])
    assert (first.branches[0].areas, first.broken) == ({"docs": 1, "bell": 1}, ["gap"])
    assert run(early, fail_on=["gap"]).is_empty
    assert subjects(run()) == ["Add a horn"]
    for format in ("text", "markdown", "json"):
        done = cli("digest", "--repo", repo, "--mail", save(mbox(mailer.sent)), "--format", format)
        assert (done.code, done.out, done.err) == (0, "", "")
    assert len(subjects(run(where=commitlens.Filter(since="2024")))) == 3


def test_what_the_clone_was_behind_on_is_checked_again(mailer, save, tmp_path):
    clone = mailer.repo.clone(tmp_path / "clone")
    mailer.repo.commit("Add a horn", {"horn.py": "LOUD = True\n"})
    mailer.push()
    inputs = {"repo": clone, "mail": save(mbox(mailer.sent).replace(b"+LOUD", b"+SOFT"))}
    assert commitlens.digest(fail_on=["differs", "unchecked"], **inputs).broken == ["unchecked"]
    again = commitlens.digest(fail_on=["differs"], **inputs)
    assert (again.branches, again.verdict) == ([], "could-not-look")
    clone.git("fetch", "-q")
    later = commitlens.digest(fail_on=["differs"], **inputs)
    assert (later.branches, later.broken) == ([], ["differs"])
    assert commitlens.digest(**inputs).is_empty


def test_since_takes_a_relative_date(repo, save, cli):
    repo.now = datetime.now(UTC).replace(microsecond=0) - timedelta(days=10)
    repo.commit("Start", {"lamp.py": "X = 1\n"})
    (mailer := Mailer(repo)).push()
    repo.now += timedelta(days=7)
    repo.commit("Tell @everyone *this*", {"lamp.py": "X = 2\n"})
    mailer.push()
    options = ("--no-repo", "--mail", save(mbox(mailer.sent)), "--format=markdown")
    out = cli("digest", "--since", "1 week ago", *options).out
    assert out.startswith("## 1 push with 1 commit")
    assert r"Tell `@everyone` \*this\* (Mira Example)" in out


def test_the_sample_project(sample, tmp_path, cli):
    done = cli(
        "digest", "--repo", sample.repo, "--mail", MAIL, "--state", tmp_path / "state",
        "--submodule-repo", f"third_party/lens={sample.lens.path}", "--fail-on", "rewind,forced",
    )  # fmt: skip
    assert done.code == 1
    places = [done.out.index(text) for text in ("\nmain\n", "Force pushes", "lens rewound by")]
    assert places == sorted(places)


def test_refusals(mailer, save, cli):
    mail, other = save(mbox(mailer.sent)), save("my notes\n")
    assert "needs a clone" in cli("digest", "--mail", mail, "--fail-on", "differs").err
    assert "is not the state" in cli("digest", "--mail", mail, "--state", other).err
    assert other.read_text() == "my notes\n"


def test_news_that_was_not_delivered_is_still_new(mailer, save):
    inputs = {"repo": mailer.repo, "mail": save(mbox(mailer.sent))}
    with pytest.raises(ZeroDivisionError):
        commitlens.digest(deliver=lambda _: 1 / 0, **inputs)
    assert subjects(commitlens.digest(**inputs)) == ["Start"]


def test_a_digest_without_a_clone_leaves_the_checks_to_one_with(mailer, save, tmp_path):
    forged = mbox(mailer.sent).replace(b"+A lamp", b"+A lump")
    inputs = {"mail": save(forged), "state": tmp_path / "seen"}
    assert subjects(commitlens.digest(repo=False, **inputs)) == ["Start"]
    later = commitlens.digest(repo=mailer.repo, fail_on=["differs"], **inputs)
    assert (subjects(later), later.failed) == ([], True)


def test_a_tag_that_moves_without_mail_is_told_once(mailer, save):
    repo = mailer.repo
    repo.git("tag", "v1")
    mailer.push("refs/tags/v1")
    repo.commit("Add a horn", {"horn.py": "X = 1\n"})
    mailer.push()
    inputs = {"repo": repo, "mail": save(mbox(mailer.sent)), "fail_on": ["moved-tag"]}
    assert not commitlens.digest(**inputs).failed
    repo.git("tag", "-f", "v1")
    assert [commitlens.digest(**inputs).failed for _ in range(2)] == [True, False]
