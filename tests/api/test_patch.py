"""A commit comes back from its mail through the real `git am`."""

import pytest

import commitlens
from fixtures.damage import body_of, stripped
from fixtures.mailer import Mailer
from fixtures.repo import Repo
from fixtures.sample import MAIL, NOOR

CODE = "".join(f"def step_{number}():\n    return {number}\n\n" for number in range(12))


def lost(repo, files, before=None, message="Add a lamp\n\nIt was dark."):
    """The id, tree and mail of a commit that the clone then forgets."""
    repo.commit("Start", before or {"code.py": CODE})
    (mailer := Mailer(repo)).skip()
    id = repo.commit(message, files() if callable(files) else files, author=NOOR)
    tree, mail = repo.id("HEAD^{tree}"), mailer.push()[-1]
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    return id, tree, mail


def applied(repo, patch):
    repo.git("am", "-q", "--keep-non-patch", input=patch.data)
    return repo.id("HEAD^{tree}")


@pytest.mark.parametrize(
    "files",
    [
        {"code.py": CODE.replace("return 4", "return 44"), "né w.py": "lamp = 1\n", "empty": ""},
        {"code.py": None, "moved.py": CODE + "more = 1\n"},
        {"code.py": None},
        {"code.py": CODE + "no line end"},
        {"dos.txt": "one\r\ntwo\r\n"},
        {"code.py": CODE + "From here\n-- \n"},
    ],
)
def test_an_intact_mail_gives_the_same_tree(repo, save, files):
    id, tree, mail = lost(repo, files)
    patch = commitlens.patch(id[:7], repo=repo, mail=save(mail))
    assert (patch.proof, applied(repo, patch)) == ("exact", tree)


def test_modes_links_and_pins(repo, save):
    def change():
        (repo.path / "code.py").unlink()
        (repo.path / "code.py").symlink_to("elsewhere")
        (repo.path / "run").chmod(0o755)
        repo.git("add", "-A")
        repo.pin("lib", "1" * 40)

    id, tree, mail = lost(repo, change, {"code.py": CODE, "run": "true\n"})
    assert applied(repo, commitlens.patch(id, repo=repo, mail=save(mail))) == tree


def test_the_author_date_and_message_are_the_true_ones(repo, save):
    message = "[Lamp] Éclaire ça\n\nFirst paragraph.\n\n    indented"
    id, _, mail = lost(repo, {"lamp.py": "on = 1\n"}, message=message)
    applied(repo, commitlens.patch(id, repo=False, mail=save(mail)))
    assert repo.git("log", "-1", "--format=%an <%ae>|%aI|%B").strip() == (
        f"{NOOR}|2024-05-06T11:00:00+00:00|{message}".replace("+00:00", zone(repo))
    )


def zone(repo):
    """Newer versions of git write UTC as Z."""
    return repo.git("log", "-1", "--format=%cI")[19:]


def test_a_stripped_diff_gets_its_white_space_back_from_the_old_blob(repo, save):
    changed = CODE.replace("    return 4\n", "    if dark:\n        return 44\n")
    id, tree, mail = lost(repo, {"code.py": changed})
    patch = commitlens.patch(id, repo=repo, mail=save(stripped(body_of(mail))))
    assert (patch.proof, applied(repo, patch)) == ("exact", tree)


def test_without_the_old_blob_it_is_not_called_proven(repo, save):
    id, tree, mail = lost(repo, {"code.py": CODE.replace("return 4", "return 44")})
    patch = commitlens.patch(id, repo=False, mail=save(mail))
    assert (patch.proof, applied(repo, patch)) == ("intact", tree)


@pytest.mark.parametrize(
    ("files", "damage", "reason"),
    [
        ({"wide.txt": "x" * 900 + "\n"}, str, "the mailer cut its diff"),
        ({"logo.png": b"\0\1\2"}, str, "it is binary"),
        ({"table.txt": "a      b   c\n"}, stripped, "do not give the blob"),
        ({"lamp.py": "on = 1\n"}, lambda text: text.replace("on = 1", "on = 2"), "do not give"),
    ],
)
def test_what_cannot_be_proven_is_refused(repo, save, cli, files, damage, reason):
    id, _, mail = lost(repo, {**files, "z.txt": "whole\n"})
    arguments = (
        "show",
        id,
        "--format",
        "patch",
        "--repo",
        repo,
        "--mail",
        save(damage(body_of(mail))),
    )
    refused, effort = cli(*arguments), cli(*arguments, "--best-effort")
    assert (refused.code, refused.out) == (2, "")
    assert reason in refused.err
    assert effort.code == 0
    assert "+whole\n" in effort.out
    assert "not proven" in effort.err


def test_the_sample_projects_lost_commit(sample, tmp_path):
    clone = sample.repo.clone(tmp_path / "clone")
    applied(clone, commitlens.patch(sample.ids["lost"][:7], repo=clone, mail=MAIL))
    assert "def sound_foghorn" in (clone.path / "src/light/foghorn.py").read_text()


def test_tidepools_lost_commit_has_its_original_blob(tidepool, tmp_path):
    clone = Repo(tidepool["repo"], exists=True).clone(tmp_path / "clone")
    (file,) = commitlens.show("cfc5e4e", **tidepool).files
    patch = commitlens.patch("cfc5e4e", **tidepool)
    applied(clone, patch)
    assert patch.proof == "exact"
    assert clone.id(f"HEAD:{file.path}").startswith(file.new_blob)


def test_a_deleted_binary_file(repo, save):
    id, tree, mail = lost(repo, {"logo": None}, {"logo": b"\0\1", "code.py": CODE})
    assert applied(repo, commitlens.patch(id, repo=repo, mail=save(mail))) == tree


@pytest.mark.parametrize("line", ["From: Eve <eve@example.org>", "Subject: Other", "[PATCH] x"])
def test_a_message_that_starts_like_a_header(repo, save, line):
    message = f"Add a lamp\n\n{line}\n\nIt was dark."
    id, _, mail = lost(repo, {"lamp": "1\n"}, message=message)
    applied(repo, commitlens.patch(id, repo=repo, mail=save(mail)))
    assert repo.git("log", "-1", "--format=%an <%ae>%n%B") == f"{NOOR}\n{message}\n"


def test_a_pin_must_agree_with_its_index_line(repo, save):
    id, _, mail = lost(repo, lambda: repo.pin("lib", "1" * 40))
    with pytest.raises(commitlens.InputError, match="contradicts"):
        commitlens.patch(id, repo=repo, mail=save(mail.replace(b"1" * 40, b"2" * 40)))


def test_a_stripped_name_with_spaces_is_not_proven(repo, save):
    id, _, mail = lost(repo, {"a  b.txt": "one\n"})
    with pytest.raises(commitlens.InputError, match="white space in its name"):
        commitlens.patch(id, repo=repo, mail=save(stripped(body_of(mail))))


def test_bytes_that_are_not_utf8_need_the_old_blob(repo, save):
    id, _, mail = lost(repo, {"a": b"caf\xe9\ny\n"}, {"a": b"caf\xe9\nx\n"})
    with pytest.raises(commitlens.InputError, match="not UTF-8"):
        commitlens.patch(id, repo=False, mail=save(mail))
