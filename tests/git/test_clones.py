"""The same answer from every sort of clone, whatever the user's settings."""

import subprocess

import pytest

import commitlens
from fixtures.mailer import Mailer
from fixtures.repo import Repo

TEXT = "".join(f"line {number}\n" if number % 5 else "\n" for number in range(30))
FILES = [("lib", 1, 1), ("né w.txt", 1, 0), ("src/a.py", 1, 1)]


def history(repo):
    width = 64 if repo.git("rev-parse", "--show-object-format") == "sha256" else 40
    repo.pin("lib", "1" * width)
    repo.commit("Start", {"src/a.py": TEXT, "old.txt": TEXT + "old\n"})
    repo.pin("lib", "2" * width)
    moved = {"old.txt": None, "né w.txt": TEXT + "old\nnew\n"}
    return repo.commit("Fix the line", {"src/a.py": TEXT.replace("line 7", "x"), **moved})


def counts(commit):
    return [(file.path, file.added, file.deleted) for file in commit.files]


def objects(repo):
    return sorted(path for path in (repo.path / ".git" / "objects").rglob("*"))


def test_bare_clones_and_linked_worktrees(repo, tmp_path):
    history(repo)
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    for place in (repo.clone(tmp_path / "bare", "--bare"), tmp_path / "linked", repo.path / "src"):
        assert counts(commitlens.show(repo=place)) == FILES


def test_a_clone_that_borrows_from_a_partial_one_is_partial(repo, tmp_path):
    history(repo)
    repo.clone(tmp_path / "blobless", "-n", "--filter=blob:none")
    repo.git("clone", "-qn", "--shared", tmp_path / "blobless", tmp_path / "borrower")
    notes = commitlens.changelog(brief=True, repo=tmp_path / "borrower")
    assert "Fix the line" in [entry.subject for entry in notes.entries]
    assert any("judged by their diffs" in warning for warning in notes.warnings)


def test_sha256(tmp_path, save):
    repo = Repo(tmp_path / "project", "--object-format=sha256")
    id = history(repo)
    commit = commitlens.show(id[:7], repo=repo, mail=save(repo.git("show", "--stat", "-p") + "\n"))
    assert (len(commit.id), commit.link.status, counts(commit)) == (64, "verified", FILES)
    assert commit.submodules[0].new == "2" * 64


@pytest.mark.parametrize(
    "setting",
    [
        "diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.submodule=log", "color.ui=always",
        "diff.ignoreSubmodules=all", "log.showSignature=true", "diff.external=false",
        "diff.renames=false", "diff.context=0", "diff.suppressBlankEmpty=true", "log.decorate=full",
        "core.quotePath=false", "core.abbrev=4", "diff.algorithm=patience", "diff.relative=true",
        "i18n.logOutputEncoding=latin1", "format.pretty=oneline", "log.mailmap=false",
        "diff.renameLimit=1", "diff.interHunkContext=9", "grep.patternType=perl",
    ],
)  # fmt: skip
def test_the_users_settings_change_nothing(repo, setting):
    history(repo)

    def answers():
        jobs = (commitlens.show(repo=repo), commitlens.changelog(repo=repo))
        return [commitlens.to_dict(result) for result in jobs]

    expected = answers()
    repo.git("config", *setting.split("="))
    assert answers() == expected


def test_a_text_conversion_is_not_run(repo):
    history(repo)
    (repo.path / ".gitattributes").write_text("*.py diff=shout\n")
    repo.git("config", "diff.shout.textconv", "false")
    assert counts(commitlens.show(repo=repo)) == FILES


def test_a_shallow_clones_boundary_does_not_add_every_file(repo, tmp_path):
    history(repo)
    commit = commitlens.show(repo=repo.clone(tmp_path / "shallow", "--depth=1"))
    assert (commit.files, commit.submodules) == (None, [])
    assert "git fetch --unshallow" in commit.warnings[0]


def test_the_mail_fills_in_for_a_shallow_clone(repo, tmp_path, save):
    mailer = Mailer(repo)
    history(repo)
    mail = save(mailer.push()[-1])
    commit = commitlens.show(repo=repo.clone(tmp_path / "shallow", "--depth=1"), mail=mail)
    assert counts(commit) == FILES
    assert any("its files are the mail's" in warning for warning in commit.warnings)


def test_a_missing_blob_costs_only_its_own_counts(repo, tmp_path):
    repo.commit("Small", {"a.txt": "a\n"})
    repo.commit("Large", {"a.txt": "b\n", "large.txt": TEXT * 50})
    repo.commit("Small again", {"a.txt": "c\nd\n"})
    clone = repo.clone(tmp_path / "partial", "--filter=blob:limit=1k", "--no-checkout")
    before = objects(clone)
    newest, large, oldest = commitlens.log("HEAD", repo=clone)
    assert (counts(newest), counts(oldest)) == ([("a.txt", 2, 1)], [("a.txt", 1, 0)])
    assert counts(large) == [("a.txt", 1, 1), ("large.txt", None, None)]
    assert "lacks content" in large.warnings[0]
    assert objects(clone) == before


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_is_never_made_to_fetch(repo, tmp_path, filter):
    history(repo)
    clone = repo.clone(tmp_path / "partial", f"--filter={filter}", "--no-checkout")
    before = objects(clone)
    commit = commitlens.show(repo=clone)
    notes = commitlens.changelog(repo=clone)
    assert all(file.added is None for file in commit.files or () if not file.is_gitlink)
    assert commit.warnings
    assert sum(len(section.entries) for section in notes.sections) == 2
    assert objects(clone) == before


def test_a_revision_is_never_an_option(repo, tmp_path):
    history(repo)
    target = tmp_path / "written"
    for job in (commitlens.show, commitlens.changelog, commitlens.submodules):
        with pytest.raises(commitlens.RevisionError):
            job(f"--output={target}", repo=repo)
    assert not target.exists()


@pytest.mark.parametrize("revision", ["HEAD", "main", "v1", "@", ":/Fix the", "v1^{commit}"])
def test_any_revision(repo, revision):
    id = history(repo)
    repo.git("tag", "-a", "-m", "One", "v1")
    assert commitlens.show(revision, repo=repo).id == id


def test_a_commit_in_another_encoding(repo):
    repo.git("config", "i18n.commitEncoding", "latin1")
    command = ["git", "commit", "-q", "--allow-empty", "-F", "-"]
    message = "Fix marées".encode("latin1")
    subprocess.run(command, cwd=repo.path, env=repo.environment(), input=message, check=True)
    assert commitlens.show(repo=repo).subject == "Fix marées"
