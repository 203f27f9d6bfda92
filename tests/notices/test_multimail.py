"""Mail from the real git-multimail, read with its headers and as an archive's page shows it."""

import re
from types import SimpleNamespace

import pytest

from commitlens.model import Person
from fixtures.damage import body_of, stripped, wrapped
from fixtures.mailer import Mailer
from fixtures.repo import Repo
from tests.mail.samples import PUSH, counts, mail, read

MAIN, TOPIC, TAG, RELEASE = "refs/heads/main", "refs/heads/a/b", "refs/tags/t", "refs/tags/v1"
LONG = "Add a second line, in a subject so long that an archive has to wrap the row"
FORMS = {
    "mail": lambda data: data,
    "no x-git": lambda data: re.sub(rb"(?m)^X-Git.*\n", b"", data),
    "pasted": body_of,
    "stripped": lambda data: stripped(wrapped(body_of(data))),
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Pushes of every sort: by name, their mails and what is true of them."""
    repo = Repo(tmp_path_factory.mktemp("multimail") / "project")
    mailer, pushes = Mailer(repo), {}

    def push(name, ref, old, new, forced=False, tagged=None, **rows):
        rows = [(verb.rstrip("_"), id) for verb, ids in rows.items() for id in ids]
        truth = {"ref": ref, "old": old, "new": new, "forced": forced, "tagged": tagged}
        pushes[name] = SimpleNamespace(mails=mailer.push(ref, "cleo"), rows=rows, **truth)

    a = repo.commit("Start", {"f": "1\n"})
    push("created", MAIN, None, a, new_=[a])
    b = repo.commit(LONG, {"f": "1\n2\n"})
    push("single", MAIN, a, b, new_=[b])
    repo.git("checkout", "-q", "-b", "a/b")
    c, d = repo.commit(LONG, {"g": "1\n"}), repo.commit("Two", {"g": "2\n"})
    push("series", TOPIC, None, d, new_=[c, d])
    repo.git("checkout", "-q", "-B", "main")
    push("known", MAIN, b, d, add=[c, d])
    repo.git("reset", "-q", "--hard", c)
    push("rewind", MAIN, d, c, True, omit=[d])
    e = repo.commit("Three", {"g": "3\n"})
    mailer.skip()
    repo.git("branch", "-q", "-D", "a/b")
    push("deleted", TOPIC, d, None, discard=[d])
    repo.git("reset", "-q", "--hard", c)
    f = repo.commit("Four", {"g": "4\n"})
    push("forced", MAIN, e, f, True, discard=[e], new_=[f])
    repo.git("checkout", "-q", "-b", "side", c)
    g = repo.commit("Side", {"h": "1\n2\n"})
    repo.git("checkout", "-q", "main")
    m = repo.merge("side", "Merge pull request #7 from ben/side")
    repo.git("branch", "-q", "-D", "side")
    push("merge", MAIN, f, m, new_=[g, m])
    repo.git("tag", "t", a)
    push("tag", TAG, None, a)
    repo.git("tag", "-f", "t", b)
    push("tag moved", TAG, a, b, add=[b])
    repo.git("tag", "-d", "t")
    push("tag deleted", TAG, b, None)
    repo.git("tag", "-a", "-m", f"Notes\n\n discard {a[:7]}  Not a row", "v1", b)
    one = repo.id("v1")
    push("annotated", RELEASE, None, one, tagged=b)
    repo.git("tag", "-f", "-a", "-m", "Again", "v1", c)
    two = repo.id("v1")
    push("annotated moved", RELEASE, one, two, tagged=c, add=[c])
    repo.git("tag", "-d", "v1")
    push("annotated deleted", RELEASE, two, None)
    return pushes


def short(id):
    return id and id[:7]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "name",
    [
        "created",
        "single",
        "series",
        "known",
        "rewind",
        "deleted",
        "forced",
        "merge",
        "tag",
        "tag moved",
        "tag deleted",
        "annotated",
        "annotated moved",
        "annotated deleted",
    ],
)
def test_push(history, name, form):
    true = history[name]
    notice = read(FORMS[form](true.mails[0]))
    assert (notice.emitter, notice.pusher, notice.repo) == ("gitbox", "cleo", "lighthouse")
    action = "deleted" if not true.new else "updated" if true.old else "created"
    assert (notice.ref, notice.action, notice.forced) == (true.ref, action, true.forced)
    # A mail that also describes the commit has the old tip only in a header.
    old = None if notice.commits and form != "mail" else true.old
    assert [*map(short, (notice.old, notice.new, notice.tagged))] == [
        *map(short, (old, true.new, true.tagged))
    ]
    assert [(row.verb, row.id) for row in notice.revisions] == [
        (v, short(id)) for v, id in true.rows
    ]
    assert notice.cut == notice.warnings == []


@pytest.mark.parametrize("form", FORMS)
def test_series(history, form):
    summary, *parts = (read(FORMS[form](data)) for data in history["series"].mails)
    assert [row.subject for row in summary.revisions] == [LONG, "Two"]
    assert [(n.ref, n.action, n.old, n.new) for n in parts] == [(TOPIC, None, None, None)] * 2
    assert [(c.id, counts(c)) for notice in parts for c in notice.commits] == [
        (history["series"].rows[0][1], [("g", 1, 0)]),
        (history["series"].rows[1][1], [("g", 1, 1)]),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_commit(history, form):
    (commit,) = read(FORMS[form](history["single"].mails[0])).commits
    assert (commit.id, commit.subject) == (history["single"].new, LONG)
    assert commit.author == Person("Mira Example", "mira@example.org")
    assert commit.author_date.isoformat() == "2024-05-06T11:20:00+00:00"
    assert (counts(commit), commit.cut) == ([("f", 1, 0)], [])
    assert commit.diff == ("stripped" if form == "stripped" else "intact")


@pytest.mark.parametrize("form", FORMS)
def test_a_clean_merge_has_counts_and_no_diff(repo, form):
    mailer = Mailer(repo, gitbox=False)
    repo.commit("Start", {"f": "1\n"})
    repo.git("checkout", "-q", "-b", "side")
    side = repo.commit("Side", {"g": "1\n2\n"})
    repo.git("checkout", "-q", "main")
    base = repo.commit("Main", {"f": "2\n"})
    mailer.skip()
    repo.merge("side", "Merge pull request #7 from ben/side")
    notice = read(FORMS[form](mailer.push()[-1]))
    (commit,) = notice.commits
    assert (notice.emitter, notice.repo, notice.repo_url) == ("multimail", "lighthouse", None)
    assert (commit.parents, commit.pull_request) == ([base[:7], side[:7]], 7)
    assert (commit.message, counts(commit)) == (commit.subject, [("g", 2, 0)])
    assert commit.diff == "absent"


def announce(repo, commits, **settings):
    mailer = Mailer(repo)
    repo.commit("Start", {"f": "1\n"})
    mailer.skip()
    for key, value in settings.items():
        repo.git("config", f"multimailhook.{key}", value)
    ids = [repo.commit(message, files) for message, files in commits]
    return ids, [read(data) for data in mailer.push()]


def test_cut_lines(repo):
    _, (notice,) = announce(repo, [("word " * 200, {"f": "x" * 600 + "\n"})])
    (commit,) = notice.commits
    assert (commit.diff, counts(commit)) == ("truncated", [("f", 1, 1)])
    assert (commit.cut, notice.revisions[0].cut) == (["message", "subject"], True)


def test_cut_body(repo):
    files = {"a": "line\n" * 100, "b": "1\n2\n"}
    _, (notice,) = announce(repo, [("Add", files)], emailMaxLines="40")
    (commit,) = notice.commits
    assert (commit.diff, counts(commit)) == ("truncated", [("a", 100, 0), ("b", 2, 0)])
    assert re.fullmatch(r"the mailer left out the last \d+ lines", *notice.warnings)


def test_cut_summary(repo):
    commits = [(f"Step {n}", None) for n in range(9)]
    ids, (notice,) = announce(repo, commits, emailMaxLines="9", maxCommitEmails="1")
    assert (notice.new, notice.cut) == (ids[-1], ["revisions"])
    assert [row.id for row in notice.revisions] == [id[:7] for id in ids[:8]]


@pytest.mark.parametrize(
    "settings",
    [
        {"commitEmailFormat": "html"},
        {"commitBrowseURL": "https://git.example.org/commit/"},
        {"refchangeShowGraph": "true"},
        {"refchangeShowLog": "true"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_options(repo, settings):
    ids, notices = announce(
        repo, [("One <b>", {"f": "a & b\n"}), ("Two", {"g": "1\n"})], **settings
    )
    assert [(row.verb, row.subject) for row in notices[0].revisions] == [
        ("new", "One <b>"),
        ("new", "Two"),
    ]
    assert [(c.id, c.message, counts(c), c.diff) for n in notices[1:] for c in n.commits] == [
        (ids[0], "One <b>", [("f", 1, 1)], "intact"),
        (ids[1], "Two", [("g", 1, 0)], "intact"),
    ]
    logged = [(c.id, c.message) for c in notices[0].commits]
    assert logged == (
        [(ids[1], "Two"), (ids[0], "One <b>")] if "refchangeShowLog" in settings else []
    )


def test_a_message_that_quotes_a_whole_mail(repo):
    ids, (notice,) = announce(repo, [(f"Quote\n\n{PUSH}", {"f": "2\n"})])
    (commit,) = notice.commits
    assert (commit.id, commit.message) == (
        ids[0],
        f"Quote\n\n{PUSH}".replace("\n\n\n", "\n\n").strip(),
    )
    assert counts(commit) == [("f", 1, 1)]


def test_verbs_before_2017(history):
    data = re.sub(rb"(?m)^ *(discard|omit|add) ", rb"  \1s  ", history["forced"].mails[0])
    assert [row.verb for row in read(data).revisions] == ["discard", "new"]


def test_a_person_who_tells_of_a_push():
    body = "I think ben pushed a change to branch main by mistake.\n"
    assert read(mail(body, "Broken build")).type == "other"


def test_a_mail_without_its_last_line_end_says_so():
    notice = read(mail(PUSH.removesuffix("\n")))
    assert notice.commits[0].diff == "truncated"
    assert "last line has no line end" in notice.warnings[0]
