"""The index answers as the mail does, and without reading all of itself."""

import random

import pytest

import commitlens
from commitlens.index.archive import Archive, Search
from commitlens.index.codec import dump_notice, load_notice
from commitlens.index.records import prepare
from commitlens.index.words import words_of
from commitlens.mail.sources import list_files, read_file
from commitlens.model import PushNotice
from commitlens.notices import read_notices
from commitlens.project.project import Project
from fixtures import damage
from fixtures.mailer import Mailer, mbox
from fixtures.sample import MAIL
from tests.index.mails import comment_text, commit_mail, id_of, ingest, mail

QUESTIONS = [
    "show {feature}", "show {lost}", "show {rewind}", "log", "log -S old_reach", "log v0.1..v0.2",
    "pushes", "pr 11", "verify", "changelog v0.1..v0.2", "changelog --branch main",
]  # fmt: skip


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_index_gives_what_the_mail_gives(cli, sample, save, tmp_path, question):
    comments = save(mbox([mail(comment_text("@a-bot run ci", "1", 11), 9, 9)]))
    index, given = tmp_path / "index", ["--mail", MAIL, "--mail", comments]
    ingest(index, MAIL, comments)
    arguments = [*question.format(**sample.ids).split(), "--format", "json"]
    needs_clone = ".." in question or question == "verify"
    for place in [("--repo", sample.repo), ("--no-repo",)][: 2 - needs_clone]:
        direct = cli(*arguments, *place, *given)
        assert (direct.code, direct.out[:1]) == (0, "{")
        assert cli(*arguments, *place, "--index", index) == direct
    assert cli(*arguments, *place, "--index", index, *given) == direct


def assert_records_keep_all_but_patches(source):
    raws = (raw for path in list_files(source) for raw in read_file(path))
    notices = [n for raw in raws if prepare(raw).notices for n in read_notices(raw.data)]
    loaded = [load_notice(dump_notice(notice)) for notice in notices]
    for notice in notices:
        for holder in (notice, *notice.commits) if isinstance(notice, PushNotice) else ():
            for file in holder.files or ():
                file.patch, file.received = "", None
    assert loaded == notices != []


def test_records_of_our_mail():
    assert_records_keep_all_but_patches(MAIL.with_name("mailers"))


def test_records_of_the_shared_mail(shared):
    assert_records_keep_all_but_patches(shared)


def assert_search_drops_nothing(inputs, most):
    """Filters made from each commit's own facts take what they take of the whole list."""
    commits, filters = list(commitlens.log(**inputs)), []
    for commit in commits:
        words = words_of(commit.message or commit.subject or "")
        filters += [{"grep": word} for word in words[:1] + words[-1:]]
        filters += [{"author": who} for who in (commit.author.name, commit.author.email) if who]
        for file in (commit.files or [])[-1:]:
            filters += [{"paths": [file.path]}, {"areas": [file.area or "none"]}]
    filters = list({str(where): where for where in filters}.values())
    for options in random.Random(1).sample(filters, min(most, len(filters))):
        where = commitlens.Filter(**options)
        expected = {c.id for c in commits if where.takes_words(c) and where.takes_files(c)}
        assert {c.id for c in commitlens.log(where=where, **inputs)} == expected, options
    return len(filters)


def test_search_drops_nothing_of_the_shared_mail(shared, tmp_path):
    ingest(tmp_path / "index", shared)
    assert assert_search_drops_nothing({"index": tmp_path / "index", "repo": False}, 50) > 200


def test_search_drops_nothing_that_only_the_clone_tells(repo, save, tmp_path):
    mailer = Mailer(repo)
    files = {"a/one.py": "1\n", "z/two.py": "2\n"}
    repo.commit("Start über", files, author="Jörg <joerg@example.org>")
    text = damage.body_of(mailer.push()[-1])
    # As an archive without the charset leaves it, with no diffstat, cut within the first file.
    text = text[: text.index("---\n")] + "\n" + text[text.index("diff --git") : text.index("+1\n")]
    page = damage.shortened(text).encode("ascii", "replace").decode()
    ingest(tmp_path / "index", save(mail(page)))
    inputs = {"index": tmp_path / "index", "repo": repo}
    assert [len(commit.files) for commit in commitlens.log(**inputs)] == [2]
    assert assert_search_drops_nothing(inputs, 99) == 6


def test_areas_that_the_settings_name(save, tmp_path):
    config = save('[areas]\n"optics/beam" = ["beam.py"]\n')
    source = save(
        mbox([commit_mail(1), commit_mail(2, path="optics/lens.py"), commit_mail(3, path="b")])
    )
    where = commitlens.Filter(areas=["optics"])
    assert [c.id for c in commitlens.log(mail=source, config=config, where=where)] == [
        id_of(2),
        id_of(1),
    ]


def test_search_rules_commits_out(save):
    source = save(
        mbox([commit_mail(1, subject="Fix it", path="a", author="A <b@c.d>"), commit_mail(2)])
    )
    with Project(mail=source, repo=False) as project:
        for search in (
            Search(words=["fi"]),
            Search(author="B@C"),
            Search(paths=[["a"], ["a"]], author="a <"),
        ):
            assert list(project.archive.search(search)) == [id_of(1)]


def test_the_work_of_a_look_up_does_not_grow_with_the_index(save, tmp_path):
    def steps(count):
        index, taken = tmp_path / str(count), []
        mails = [commit_mail(n, subject=f"Change (#{n})") for n in range(1, count)]
        mails += [mail(comment_text("Hi", number=n), n, f"c{n}") for n in range(1, count)]
        ingest(index, save(mbox(mails)), jobs=1)
        with Archive([], index, print) as archive:
            archive.projects = ["lighthouse"]
            archive.stores[0].set_progress_handler(lambda: taken.append(1), 1)
            assert not archive.is_empty()
            assert archive.repos() == ["lighthouse"]
            assert "lighthouse" in archive.repo_url("lighthouse")
            assert len(archive.about(id_of(5))) == len(archive.about_any([id_of(5)])) == 1
            assert len(archive.events(5)) == len(archive.about_pull_request(5)) == 1
            assert next(archive.search(Search(refs=["refs/heads/main"]))) == id_of(count - 1)
            assert next(archive.announced_ids("lighthouse"))[0] == id_of(count - 1)
        return len(taken)

    assert steps(300) == steps(10)
