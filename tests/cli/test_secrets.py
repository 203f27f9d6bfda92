"""A repository cannot make us print what lies outside it, and no URL shows its secrets."""

from pathlib import Path

import pytest

import commitlens
from commitlens.urls import public_url
from fixtures.sample import MAIL

SECRET = "made-up-secret"


@pytest.mark.parametrize("path", ["~/.netrc", "../home/.netrc", "link", ".git/notes", "in/../link"])
def test_a_tracked_template_stays_in_the_work_tree(repo, cli, path):
    for file in (Path.home() / ".netrc", repo.path / ".git/notes"):
        file.write_text(SECRET)
    (repo.path / "link").symlink_to(Path.home() / ".netrc")
    repo.commit("Start", {"in/a": "a"})
    (repo.path / ".commitlens.toml").write_text(f'[changelog]\ntemplate = "{path}"\n')
    assert SECRET in cli("changelog", "--repo", repo).out  # the caller's own
    repo.git("add", ".commitlens.toml")
    done = cli("changelog", "--repo", repo)
    assert (done.code, done.out, "leads out of the work tree" in done.err) == (2, "", True)


def test_tracked_mail_cannot_link_to_other_mail(repo, cli):
    repo.commit("Start", {".commitlens.toml": 'mail = ["mail"]', "mail/README": "Mail\n"})
    (repo.path / "mail/private").symlink_to(MAIL)
    done = cli("log", "--repo", repo)
    assert (done.code, done.out) == (2, "")


@pytest.mark.parametrize(
    ("url", "public"),
    [
        (f"HTTPS://io:{SECRET}@example.org/a.git", "HTTPS://example.org/a.git"),
        (f"git+https://{SECRET}@example.org/a@v1#egg=a", "git+https://example.org/a@v1#egg=a"),
        (f"https://io:a/b#{SECRET}@example.org/a", "https://example.org/a"),
        (f"https://io:a@{SECRET}@example.org:8443/a", "https://example.org:8443/a"),
        (f"ftps://example.org/a.git?x={SECRET}", "ftps://example.org/a.git"),
        (f"ssh://git:{SECRET}@example.org/a", "ssh://git@example.org/a"),
        (f"helper::https://{SECRET}@example.org/a", "helper::https://example.org/a"),
        (f"git:{SECRET}@example.org:a", "git@example.org:a"),
        ("git@example.org:a", "git@example.org:a"),
        ("https://example.org:8443/@a/b", "https://example.org:8443/@a/b"),
        ("https://a.example#@b.example", "https://a.example#@b.example"),
    ],
)
def test_a_url_without_its_secrets(url, public):
    assert public_url(url) == public


def test_a_report_names_no_local_folder(sample, tmp_path, monkeypatch, cli, save):
    clone = sample.repo.clone(tmp_path / "clone")
    clone.commit(
        "Move it", {".gitmodules": '[submodule "a"]\npath = third_party/lens\nurl = ../a\n'}
    )
    monkeypatch.setenv("COMMITLENS_INDEX", str(tmp_path / "gone.db"))
    nameless = MAIL.read_bytes().replace(b"\nMessage-ID:", b"\nX-Was:")
    mail = [save(nameless, "mail/all.mbox"), save("", "mail/empty.eml")]
    report = commitlens.report("v0.1..HEAD", repo=clone, mail=mail)
    text = str(commitlens.to_dict(report))
    assert ("gone.db" in text, "empty.eml" in text, str(tmp_path.parent) in text) == (
        True,
        True,
        False,
    )


def test_tracked_settings_cannot_print_an_untracked_file(repo, cli):
    repo.commit("Start", {".commitlens.toml": '[changelog]\ntemplate = ".env"\n'})
    (repo.path / ".env").write_text(SECRET)
    done = cli("changelog", "--repo", repo)
    assert (done.code, done.out) == (2, "")


def test_prepend_does_not_follow_a_tracked_link_out(repo, cli, save):
    (repo.path / "CHANGELOG.md").symlink_to(outside := save("# Mine\n"))
    repo.git("add", "CHANGELOG.md")
    repo.commit("Start")
    done = cli("changelog", "--repo", repo, "--prepend", repo.path / "CHANGELOG.md")
    assert (done.code, outside.read_text()) == (2, "# Mine\n")
