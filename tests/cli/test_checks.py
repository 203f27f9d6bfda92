"""No check passes unless it looked."""

import os
import select
import subprocess
import sys

import pytest

from fixtures.sample import MAIL

CHECKS = {"submodules": "added", "diff": "breaking", "changelog": "missing-note"}
CODE = {"tide/__init__.py": "def rise(): pass\ndef fall(): pass\n"}
HEAD = "From: a@example.org\nMessage-ID: <1@example.org>\nSubject: "


@pytest.mark.parametrize("command", CHECKS)
@pytest.mark.parametrize(
    ("range", "hint"),
    [
        ("v0.2..v0.2", "same commit"),
        ("v0.2..v0.1", "v0.1..v0.2?"),
        ("main", "BASE..main"),
        ("v0.1", "BASE..v0.1"),
    ],
)
def test_a_range_with_nothing_to_check(sample, cli, command, range, hint):
    done = cli(command, range, "--fail-on", CHECKS[command], "--repo", sample.repo)
    assert (bool(done.code), hint in " ".join((done.out + done.err).split())) == (True, True)


@pytest.mark.parametrize("command", [*CHECKS, "verify", "digest"])
@pytest.mark.parametrize("rules", ["", " , "])
def test_empty_rules_are_refused(sample, cli, command, rules):
    done = cli(command, "--fail-on", rules, "--repo", sample.repo)
    assert (done.code, "--fail-on is empty" in done.err) == (2, True)


def test_none_overrides_the_settings(sample, cli, save):
    gate = ("submodules", "HEAD", "--repo", sample.repo)
    settings = ("--config", save('[submodules]\nfail-on = ["any"]'))
    assert [cli(*gate, *settings, *more).code for more in ((), ("--fail-on", "none"))] == [1, 0]


@pytest.mark.parametrize("command", ["diff", "changelog"])
def test_a_change_cannot_call_its_code_a_test(repo, cli, command):
    repo.commit("Start", CODE)
    files = {
        "tide/__init__.py": "def rise(): return 1\n",
        ".commitlens.toml": '[roles]\ntest = ["*"]',
    }
    repo.commit("Change the tide", files)
    done = cli(command, "HEAD~..HEAD", "--fail-on", CHECKS[command], "--repo", repo)
    assert (done.code, "the check uses the base's" in done.err) == (1, True)


@pytest.mark.parametrize("command", ["verify", "digest"])
@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("a.eml", f"{HEAD}r7 is in\n\nCommitted r7.\n", "could-not-look"),
        ("a.eml", "", "could-not-look"),
        ("a.eml", f"{HEAD}Re: branch main updated\n\nA fine commit.\n", "passed"),
        ("a.eml", f"{HEAD}Welcome\n\nYou are on the list.\n", "passed"),
        ("logo.png", "\0", "passed"),
    ],
)
def test_mail_that_was_not_understood(sample, cli, save, command, name, text, verdict):
    mail = ("--mail", MAIL, "--mail", save(text, f"mail/{name}").parent, "--since", "2024")
    done = cli(command, "--fail-on", "gap", *mail, "--repo", sample.repo, "--format", "json")
    assert (done.json["verdict"], done.code) == (verdict, int(verdict != "passed"))


def test_a_patch_in_a_reply_is_not_passed_over(sample, cli, save):
    patch = sample.repo.git("format-patch", "--stdout", "-1").replace(
        "Subject: [", "Subject: Re: ["
    )
    done = cli("submodules", "--mail", save(patch), "--no-repo", "--fail-on", "any")
    assert (done.code, "Could not look" in done.out) == (1, True)


@pytest.mark.parametrize("command", ["verify", "digest"])
def test_a_misspelt_branch(sample, cli, command):
    where = ("--branch", "main", "--branch", "mian", "--mail", MAIL, "--since", "2024")
    done = cli(command, "--fail-on", "gap", *where, "--repo", sample.repo)
    assert (done.code, "matches 'mian'" in done.out) == (1, True)


@pytest.mark.parametrize("thin", ["--depth=1", "--filter=blob:none", "--filter=tree:0", None])
def test_verify_in_a_thin_or_a_wrong_clone(sample, repo, cli, tmp_path, thin):
    repo.commit("Start", CODE)
    clone = sample.repo.clone(tmp_path / "thin", "--no-checkout", thin) if thin else repo
    done = cli("verify", "--mail", MAIL, "--repo", clone, "--format", "json")
    assert (done.code, done.json["failed"]) == (1, True)
    assert not thin or "git fetch" in done.json["unseen"][0]


def test_a_digest_that_nobody_read_stays_new(sample, cli, tmp_path):
    digest = ["digest", "--mail", MAIL, "--repo", sample.repo, "--state", tmp_path / "state"]
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "commitlens", *digest]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.DEVNULL).returncode == 2
    os.close(writer)
    reader, writer = os.pipe()  # this reader leaves only once the digest is in the pipe
    with subprocess.Popen(command, stdout=writer, stderr=subprocess.DEVNULL) as process:
        os.close(writer)
        select.select([reader], [], [])
        os.close(reader)
    assert process.returncode == 2
    assert ["pushes" in cli(*digest).out for _ in range(2)] == [True, False]


def test_mail_that_ingest_skipped_is_not_forgotten(sample, cli, save, tmp_path):
    inputs = ("--index", tmp_path / "index", "--repo", sample.repo)
    cli("ingest", MAIL, save("", "mail/cut.eml").parent, *inputs)
    assert "`ingest` skipped" in cli("verify", *inputs).out
    cli("ingest", "--rebuild", *inputs)
    assert cli("verify", *inputs).code == 0


def test_a_digest_in_the_wrong_clone_checks_nothing(sample, repo, cli, tmp_path):
    repo.now = repo.now.replace(year=2025)
    repo.commit("Start", CODE)
    digest = ("digest", "--fail-on", "differs", "--mail", MAIL, "--state", tmp_path / "state")
    assert [cli(*digest, "--repo", repo).code for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(("path", "code"), [("tide/", 0), ("tied/", 2)])
def test_a_misspelt_path(repo, cli, path, code):
    repo.commit("Start", CODE)
    repo.commit("Add a chart", {"chart/draw.py": "def draw(): pass\n"})
    check = ("changelog", "HEAD~..HEAD", "--fail-on", "missing-note", "--repo", repo)
    assert cli(*check, "--path", path).code == code


@pytest.mark.parametrize(("others", "code"), [({}, 1), (CODE | {"tide/a.py": ""}, 0)])
def test_a_language_whose_api_we_cannot_read(repo, cli, others, code):
    repo.commit("Start", {"src/a.rb": "def rise; end\n", **others})
    repo.commit("Remove it", {"src/a.rb": "\n"})
    done = cli("diff", "HEAD", "--fail-on", "breaking", "--repo", repo)
    assert (done.code, "Ruby code is not judged" in done.err) == (code, True)
