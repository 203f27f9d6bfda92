import gzip
import os
import random
import subprocess
from pathlib import Path

import pytest

import commitlens
from fixtures.mailer import mbox
from fixtures.sample import MAIL
from tests.index.mails import (
    COMMITLENS,
    comment_text,
    commit_mail,
    contents,
    counts,
    id_of,
    ingest,
    logged,
    mail,
    query,
)

BROKEN = mail("A", 3, "broken", headers="Content-Transfer-Encoding: base64\n")
MIXED = [
    commit_mail(1),
    mail(comment_text("Nice"), 2, "c"),
    BROKEN,
    mail("Hi\n", 4),
    commit_mail(1),
]


@pytest.fixture
def index(tmp_path):
    return tmp_path / "store" / "index"


def test_the_summary_accounts_for_every_message(cli, save, index):
    source = save(mbox(MIXED))
    first = cli("ingest", source, "--index", index)
    assert first.out == (
        "Read 5 messages\n  3 added\n     1 about pushes\n     1 about issues and pull requests\n"
        f"     1 other\n  1 already in the index\n  1 skipped\nIndex: {index}\n"
    )
    assert first.err == f"warning: skipped {source}, message 3: its base64 text is damaged\n"

    before = contents(index)
    again = cli("ingest", source, "--index", index, "--format", "json").json
    assert [again[key] for key in ("read", "added", "duplicates", "skipped")] == [5, 0, 4, 1]
    assert contents(index) == before


def test_all_the_shared_mail_is_added_once(shared, index):
    first = ingest(index, shared)
    before = contents(index)
    assert sum(counts(first)) == first.read > 700
    assert counts(ingest(index, shared)) == (0, first.read - first.skipped, first.skipped)
    assert contents(index) == before
    assert ingest(index, rebuild=True).rebuilt == first.added - first.superseded


@pytest.mark.parametrize(
    "odd", [b"\xff\x00", b"=?utf-7?q?+2AA-?=", b"=?unicode_escape?q?\\ud800?="]
)
def test_headers_that_are_no_text_do_not_stop_it(save, index, odd):
    source = save(mbox([commit_mail(1).replace(b"<1@", b"<1> " + odd + b" <@"), commit_mail(2)]))
    assert ingest(index, source).read == 2
    assert logged(index)[0] == id_of(2)


def test_a_grown_mbox_costs_only_its_new_part(save, index):
    mails = [BROKEN, *map(commit_mail, range(30))]
    source = save(mbox(mails[:21]))
    ingest(index, source)
    source.write_bytes(mbox(mails))
    report = ingest(index, source)
    assert (counts(report), report.unchanged) == ((10, 20, 1), 20)
    assert query(index, "SELECT source FROM mails")[-1] == (f"{source}, message 31",)


@pytest.mark.parametrize("change", ["same size", "removed and grown", "inserted", "shorter"])
def test_a_rewritten_mbox_is_read_again(save, index, change):
    mails = [commit_mail(n, line="y" * 3000) for n in range(100, 200)]
    source = save(mbox(mails))
    os.utime(source, (0, 0))
    ingest(index, source)
    new = commit_mail(999, line="y" * 3000)
    rewritten = {
        "same size": [*mails[:50], new, *mails[51:]],
        "removed and grown": [*mails[:50], new, *mails[52:], mails[0], mails[1]],
        "inserted": [*mails[:50], new, *mails[50:]],
        "shorter": [new, mails[0]],
    }[change]
    source.write_bytes(mbox(rewritten))
    report = ingest(index, source)
    assert (counts(report), report.unchanged) == ((1, len(rewritten) - 1, 0), 0)
    assert len(logged(index)) == 101


def test_an_mbox_read_while_it_is_written_ends_up_whole(save, tmp_path):
    data = mbox(
        [commit_mail(1), mail(comment_text("Nice work"), 2, 2), mail("Hi\n", 3), commit_mail(4)]
    )
    source = save(data)
    ingest(tmp_path / "clean", source)
    ends = [
        end + more
        for end in range(1, len(data))
        if data.startswith(b"From M", end)
        for more in (0, 3, 20, 44, 47)
    ]
    ends += random.Random(1).sample(range(100, len(data)), 20)
    for end in sorted(set(ends)):
        source.write_bytes(data[:end])
        ingest(tmp_path / str(end), source)
        source.write_bytes(data)
        ingest(tmp_path / str(end), source)
        stored = [
            sorted(row[2].rstrip() for row in contents(tmp_path / name)["mails"])
            for name in ("clean", str(end))
        ]
        assert stored[0] == stored[1], end


def test_gzip_a_maildir_and_a_pipe(save, index):
    save(commit_mail(2), "box/cur/1")
    folder = save(commit_mail(3), "box/new/2").parents[1]
    assert counts(ingest(index, save(gzip.compress(mbox([commit_mail(1)]))), folder)) == (3, 0, 0)
    piped = mbox([commit_mail(3), commit_mail(4)])
    subprocess.run([*COMMITLENS, "ingest", "-", "--index", index], input=piped, check=True)
    assert logged(index) == [id_of(n) for n in (4, 3, 2, 1)]


def test_an_index_inside_its_source_is_not_read_as_mail(save):
    folder = save(commit_mail(1), "box/one.eml").parent
    assert counts(ingest(folder / "index", folder)) == (1, 0, 0)


def test_workers_give_what_one_process_gives(save, tmp_path):
    source, steps = save(mbox([commit_mail(n % 1100) for n in range(1300)])), []
    assert counts(ingest(tmp_path / "one", source, jobs=1)) == (1100, 200, 0)
    report = ingest(tmp_path / "two", source, jobs=2, progress=lambda *step: steps.append(step))
    assert counts(report) == (1100, 200, 0)
    clean = contents(tmp_path / "one")
    assert contents(tmp_path / "two") == clean
    size = source.stat().st_size
    assert (len(steps), steps[-1], sorted(steps)) == (5, (size, size), steps)
    assert ingest(tmp_path / "two", rebuild=True, jobs=2).rebuilt == 1100
    assert contents(tmp_path / "two")["notices"] == clean["notices"]


def test_rebuild_needs_no_sources(cli, save, index):
    source = save(MAIL.read_bytes())
    added = ingest(index, source).added
    questions = [("log", "--grep", "foghorn"), ("pushes",), ("pr", "11")]
    before = [cli(*question, "--index", index).out for question in questions]
    source.unlink()
    for table in ("notices", "mentions"):
        query(index, f"DELETE FROM {table}")
    assert cli("ingest", "--rebuild", "--index", index).out == (
        f"Derived {added} notices again from the stored mail\nIndex: {index}\n"
    )
    assert [cli(*question, "--index", index).out for question in questions] == before
    assert all(before)


def test_after_a_rebuild_an_mbox_is_read_from_its_start(save, index):
    source = save(mbox(MIXED))
    ingest(index, source)
    report = ingest(index, source, rebuild=True)
    assert (counts(report), report.unchanged, report.rebuilt) == ((0, 4, 1), 0, 3)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [([], "nothing to ingest"), (["--rebuild"], "there is no index"), (["typo"], "no such file")],
)
def test_mistakes_make_no_index(cli, index, arguments, error):
    result = cli("ingest", *arguments, "--index", index)
    assert (result.code, error in result.err, index.parent.exists()) == (2, True, False)


def test_default_places(repo, tmp_path, monkeypatch):
    home = tmp_path / "home"
    assert home in (own := Path(commitlens.ingest(MAIL).index)).parents
    assert own.parts[-2:] == ("commitlens", "index.sqlite3")
    assert len(commitlens.pushes()) == 8

    repo.commit("Start")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    monkeypatch.chdir(tmp_path / "linked")
    with pytest.raises(commitlens.InputError, match="needs mail"):
        commitlens.pushes()
    assert not (repo.path / ".git/commitlens").exists()
    assert commitlens.ingest(MAIL).index == str(repo.path / ".git/commitlens/index.sqlite3")
    assert len(commitlens.pushes(repo=repo)) == 8

    monkeypatch.setenv("COMMITLENS_INDEX", "~/odd ?#% name")
    assert commitlens.ingest(MAIL).index == str(home / "odd ?#% name")
    assert len(commitlens.pushes()) == 8
    assert [path.name for path in home.glob("odd*")] == ["odd ?#% name"]
    assert commitlens.ingest(MAIL, index="named").index == "named"
