"""The push mailers other than git-multimail. Each fixture tells the same made-up change."""

import re
from datetime import datetime
from pathlib import Path

import pytest

from commitlens.errors import InputError
from commitlens.mail.sources import read_file
from commitlens.model import Person, Revision
from commitlens.notices import read_notices

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures" / "mailers"
NAMES = sorted(path.stem for path in FIXTURES.glob("*.eml"))
EMITTERS = ["git-wip-us", "post-receive-email", "github", "gitlab", "tip-bot", "adacore", "pgsql"]

A, B, C = "a1" * 20, "b2" * 20, "c3" * 20
TITLE = "Round the tide to whole centimetres"
BODY = "The gauge can't measure anything finer."
ADA, BEN = Person("Ada Marsh", "ada@example.org"), Person("Ben Reed", "ben@example.org")
AUTHORED = datetime.fromisoformat("2024-03-05T10:15:00+01:00")
COMMITTED = datetime.fromisoformat("2024-03-06T08:30:00+00:00")
FILES = [("docs/units.md", "added", 1, 0), ("src/tide.py", "modified", 2, 1)]
PATHS = [(path, status, None, None) for path, status, _, _ in FILES]
COUNTS = [(path, None, added, deleted) for path, _, added, deleted in FILES]
MAIN = "refs/heads/main"


def fixture(name):
    return (FIXTURES / f"{name}.eml").read_text(encoding="utf-8")


def body_of(name):
    return fixture(name).partition("\n\n")[2]


def mail(subject, body):
    return f"From: cleo@example.org\nSubject: {subject}\n\n{body}"


def read(text):
    (notice,) = read_notices(text.encode())
    return notice


def listed(files):
    return files and [(file.path, file.status, file.added, file.deleted) for file in files]


def ends(notice):
    return notice.action, notice.old, notice.new, notice.forced


@pytest.mark.parametrize("x_headers", [True, False])
@pytest.mark.parametrize(
    ("name", "pusher", "repo", "ref", "change"),
    [
        ("git-wip-us", "cleo", "tides", MAIN, ("updated", A[:9], C[:9], None)),
        ("post-receive-email", None, None, MAIN, ("updated", A, B, False)),
        ("github", None, "tides", MAIN, ("updated", A[:12], C, None)),
        ("gitlab", "Cleo Sand", "tides", MAIN, ("updated", None, B, None)),
        ("tip-bot", None, "tip", "refs/heads/sea/core", (None,) * 4),
        ("adacore", "cleo", "tides", "refs/heads/stable", (None,) * 4),
        ("pgsql", None, "tides", MAIN, (None,) * 4),
    ],
)
def test_push(name, pusher, repo, ref, change, x_headers):
    notice = read(fixture(name) if x_headers else re.sub(r"(?m)^X-.*\n", "", fixture(name)))
    assert (notice.emitter, notice.pusher, notice.repo, notice.ref) == (name, pusher, repo, ref)
    assert ends(notice) == change
    assert notice.cut == notice.warnings == []


@pytest.mark.parametrize(
    ("name", "author", "authored", "committer", "committed", "files", "diff"),
    [
        ("git-wip-us", ADA, AUTHORED, BEN, COMMITTED, FILES, "intact"),
        ("post-receive-email", ADA, AUTHORED, None, None, None, "absent"),
        ("github", ADA, None, None, None, PATHS, "absent"),
        ("gitlab", Person("Ada Marsh"), None, None, COMMITTED, FILES, "intact"),
        ("tip-bot", ADA, AUTHORED, BEN, COMMITTED, FILES, "intact"),
        ("adacore", ADA, AUTHORED, None, None, FILES, "intact"),
        ("pgsql", ADA, None, Person("Ben Reed"), None, COUNTS, "absent"),
    ],
)
def test_commit(name, author, authored, committer, committed, files, diff):
    commit = read(fixture(name)).commits[0]
    assert (commit.id, commit.subject, commit.message) == (B, TITLE, f"{TITLE}\n\n{BODY}")
    assert (commit.author, commit.author_date) == (author, authored)
    assert (commit.committer, commit.commit_date) == (committer, committed)
    assert (listed(commit.files), commit.diff) == (files, diff)
    assert commit.parents == ([A[:7]] if name == "git-wip-us" else None)
    assert commit.cut == commit.warnings == []


@pytest.mark.parametrize("name", EMITTERS)
def test_pasted_without_indentation_or_blank_lines(name):
    whole = read(fixture(name)).commits[0]
    notice = read("\n".join(line.strip() for line in body_of(name).split("\n") if line.strip()))
    commit = notice.commits[0]
    assert (notice.emitter, commit.id, commit.author) == (name, B, whole.author)
    assert (commit.subject, commit.message) == (TITLE, f"{TITLE}\n{BODY}")
    assert listed(commit.files) == listed(whole.files)
    assert commit.diff == ("stripped" if whole.diff == "intact" else "absent")


@pytest.mark.parametrize("name", NAMES)
def test_a_mail_cut_at_any_byte_contradicts_nothing(name):
    data = fixture(name).encode()
    whole = read(fixture(name))
    for length in range(1, len(data)):
        try:
            (notice,) = read_notices(data[:length])
        except InputError:
            continue
        for commit in getattr(notice, "commits", []):
            (true,) = (c for c in whole.commits if c.id.startswith(commit.id))
            assert_part_of(commit, true, data[:length])


def assert_part_of(commit, true, data):
    assert commit.author in (Person(), true.author), data
    for field in ("author_date", "committer", "commit_date", "parents"):
        assert getattr(commit, field) in (None, getattr(true, field)), data
    for field in ("subject", "message"):
        given, expected = getattr(commit, field), getattr(true, field)
        if given is not None:
            assert expected.startswith(given) if field in commit.cut else given == expected, data
    files = {file.path: file for file in true.files or []}
    if commit.files is not None and "files" not in commit.cut:
        assert [file.path for file in commit.files] == list(files), data
    for file in commit.files or []:
        for field in ("status", "added", "deleted"):
            assert getattr(file, field) in (None, getattr(files[file.path], field)), data


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("subject", "opening", "prefix"),
    [("Re: {}", "Why?\n\n", "> "), ("A question", "", "> "), ("RE: {}", "Why?\n\n", "")],
)
def test_a_reply_is_no_push(name, subject, opening, prefix):
    quoted = "".join(prefix + line for line in body_of(name).splitlines(keepends=True))
    reply = mail(subject.format(read(fixture(name)).subject), opening + quoted)
    assert read(reply).type == "other"


@pytest.mark.parametrize("name", NAMES)
def test_a_patch_that_describes_a_push_mail_is_a_patch(name):
    description = body_of(name).partition("\n---\n")[0].partition("\ndiff --git")[0]
    patch = body_of("tip-bot").partition("\n---\n")[2]
    notice = read(mail("[PATCH] Add a sample", f"It reads:\n\n{description}\n---\n{patch}"))
    assert notice.emitter == "format-patch"


@pytest.mark.parametrize("outer", ["git-wip-us", "github", "gitlab", "tip-bot", "pgsql"])
@pytest.mark.parametrize("inner", EMITTERS)
def test_markers_in_a_commit_message(outer, inner):
    quoted = re.split(r"\n---\n|\ndiff --git", body_of(inner))[0].replace(B, "d4" * 20)
    quoted = quoted.replace("harbour", "dock").replace("- - - - -", "")
    notice = read(fixture(outer).replace("anything finer.", f"\n{quoted}\nThe end."))
    assert (notice.emitter, notice.commits[0].id) == (outer, B)
    assert notice.commits[0].message.endswith("The end.")


@pytest.mark.parametrize(
    "text",
    ["Ben pushed to branch main at noon, I think.\n\nIs that fine?\n", "Branch x was created.\n"],
)
def test_prose_is_no_push(text):
    assert read(mail("A question", text)).type == "other"


def test_git_wip_us_later_mail_announces_no_ref_change():
    notice = read(mail("[2/2] tides git commit: x", body_of("git-wip-us").partition("\n\n\n")[2]))
    assert (notice.ref, notice.repo, ends(notice)) == (MAIN, "tides", (None,) * 4)
    assert notice.repo_url == "https://git.example.org/repos/asf/tides"
    assert notice.commits[0].subject == TITLE


def test_git_wip_us_forced():
    assert read(fixture("git-wip-us").replace("[1/2]", "[Forced Update!]")).forced is True


def test_git_wip_us_several_refs():
    body = (
        f"Repository: tides\nUpdated Branches:\n  refs/heads/old [deleted] {A[:9]}\n"
        f"Updated Tags:  refs/tags/v1 [created] {B[:9]}\n"
    )
    assert [(n.ref, ends(n)) for n in read_notices(mail("Git Push Summary", body).encode())] == [
        ("refs/heads/old", ("deleted", A[:9], None, None)),
        ("refs/tags/v1", ("created", None, B[:9], None)),
    ]


def test_git_wip_us_part_of_a_large_commit():
    part = body_of("git-wip-us").rstrip().rpartition("\n\n")[2] + "\n"
    (commit,) = read(mail("[2/3] tides git commit: x", part)).commits
    assert (commit.id, commit.cut, listed(commit.files)) == (B[:8], ["files"], FILES[1:])


def test_post_receive_tells_new_commits_from_known_ones():
    notice = read(fixture("post-receive-email"))
    assert notice.revisions == [Revision("add", C), Revision("new", B, TITLE)]
    assert listed(notice.files) == COUNTS


def test_post_receive_rewind():
    body = f"The branch, main has been updated\n  discards  {B} (commit)\n\n * -- * -- N ({A})\n"
    notice = read(mail("x", body))
    assert (ends(notice), notice.revisions) == (("updated", B, A, True), [Revision("discard", B)])


def test_post_receive_annotated_tag():
    body = f"The annotated tag, v1 has been created\n  at  {A} (tag)\n  tagging  {B} (commit)\n"
    notice = read(mail("x", body))
    assert (notice.ref, notice.new, notice.tagged) == ("refs/tags/v1", A, B)


def test_github_r_is_removed():
    commit = read(fixture("github")).commits[1]
    assert (commit.message, commit.pull_request) == ("Drop the old tables (#12)", 12)
    assert listed(commit.files) == [("old tables.csv", "deleted", None, None)]


def test_github_created_and_deleted():
    created = fixture("github").replace("a1a1a1-", "000000-").replace(A[:12], B[:12] + "%5E")
    assert ends(read(created)) == ("created", None, C, None)
    deleted = fixture("github").replace("-c3c3c3", "-000000").partition("  Commit:")[0]
    assert ends(read(deleted)) == ("deleted", A[:6], None, None)


def test_gitlab_files_of_several_commits_belong_to_the_push():
    notice = read(fixture("gitlab-two-commits"))
    assert ends(notice) == ("updated", A, C, None)
    assert [(commit.id, commit.files) for commit in notice.commits] == [(B[:8], None), (C, None)]
    more = [("tables.csv", "deleted", 0, 1), ("b.txt", "renamed", None, None)]
    assert listed(notice.files) == FILES + more


def test_gitlab_rewind():
    notice = read(fixture("gitlab-two-commits").replace("Commits:", "Deleted commits:"))
    assert (ends(notice), notice.commits, notice.files) == (("updated", C, A, True), [], None)
    assert [(row.verb, row.id) for row in notice.revisions] == [("omit", C), ("omit", B[:8])]


def test_gitlab_message_that_was_not_escaped():
    text = fixture("gitlab").replace("can&#39;t", 'writes "&amp;", and cannot')
    assert 'writes "&amp;"' in read(text).commits[0].message


def test_gitlab_deleted_tag():
    notice = read(mail("[Git][harbour/tides] Deleted tag v1", "Cleo deleted tag v1 at H / Tides\n"))
    assert (notice.repo, notice.ref, notice.action) == ("tides", "refs/tags/v1", "deleted")


def test_adacore_forced():
    notice = read(fixture("adacore-forced"))
    assert ends(notice) == ("updated", A, C, True)
    assert notice.revisions == [
        Revision("discard", A[:7], "Guess the tide"),
        Revision("add", B[:7], TITLE),
        Revision("new", C[:7], "Drop the old tables"),
    ]


def test_adacore_truncated_diff():
    text = fixture("adacore").replace("nd(value)\n", "[...]\n\n[diff truncated at 400 bytes]\n")
    (commit,) = read(text).commits
    assert (commit.diff, commit.cut, listed(commit.files)) == ("truncated", [], FILES)
    assert [file.diff for file in commit.files] == ["intact", "truncated"]


@pytest.mark.parametrize(
    ("tag", "ref"),
    [
        ("[tides]", "refs/heads/master"),
        ("[list] [tides/a/b]", "refs/heads/a/b"),
        ("[tides(refs/users/ada/heads/x)]", "refs/users/ada/heads/x"),
        ("[tides r14-123]", None),
    ],
)
def test_adacore_ref_from_the_subject(tag, ref):
    notice = read(mail(f"{tag} {TITLE}", body_of("adacore")))
    assert (notice.repo, notice.ref) == ("tides", ref)


def test_pgsql_author_is_the_committer_unless_named():
    text = fixture("pgsql").replace("Author: Ada Marsh <ada@example.org>\n", "")
    assert read(text).commits[0].author == Person("Ben Reed")
    assert read(text.replace("Ben Reed", "Ben Reed via commits")).commits[0].author == Person()


def test_pgsql_several_branches_name_no_ref():
    notice = read(fixture("pgsql").replace("Branch\n------\n", "Branches\n--------\nstable\n"))
    assert (notice.ref, notice.commits[0].id) == (None, B)


def test_pgsql_removed_branch():
    notice = read(mail("x: Branch refs/heads/x was removed", "Branch refs/heads/x was removed."))
    assert (notice.emitter, notice.ref, notice.action) == ("pgsql", "refs/heads/x", "deleted")


@pytest.mark.parametrize(
    ("folder", "emitter"),
    [
        ("asf-git-wip-us", "git-wip-us"),
        ("post-receive-email", "post-receive-email"),
        ("github-push", "github"),
        ("gitlab", "gitlab"),
        ("tip-bot", "tip-bot"),
    ],
)
def test_public_samples(shared, folder, emitter):
    for path in (shared / "public" / folder).glob("*.eml"):
        (notice,) = read_notices(path.read_bytes())
        assert notice.emitter == (None if path.name.startswith("human") else emitter), path
        for commit in getattr(notice, "commits", []):
            assert commit.subject and commit.author.name and not commit.cut, path


def test_a_month_of_git_wip_us(shared):
    path = shared / "public" / "asf-git-wip-us" / "commits_ponymail_apache_org_2016-06.mbox"
    notices = [notice for raw in read_file(path) for notice in read_notices(raw.data)]
    commits = [commit for notice in notices if notice.type == "push" for commit in notice.commits]
    assert len(commits) == 78
    assert all(commit.diff == "intact" or commit.is_merge for commit in commits)
