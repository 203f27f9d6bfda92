"""What a mail leaves out or hides is never counted as agreeing."""

import re
from contextlib import suppress

import pytest

import commitlens
from fixtures.damage import body_of, stripped, wrapped
from fixtures.mailer import Mailer

LINES = "".join(f"line {number}\n" for number in range(40))


@pytest.fixture
def mailed(repo):
    """The mail of a commit with two hunks."""
    repo.commit("Start", {"a.py": LINES})
    (mailer := Mailer(repo)).skip()
    changed = LINES.replace("line 3\n", "ok()\n").replace("line 30\n", "backdoor()\n")
    repo.commit("Tidy", {"a.py": changed})
    return body_of(mailer.push()[-1])


def link_of(repo, path):
    return commitlens.show(repo=repo, mail=path).link


@pytest.mark.parametrize(
    ("true", "gap"),
    [
        ("+backdoor()", "+[...]"),
        ("+backdoor()", "+back [...]"),
        ("+backdoor()", "+[email protected]"),
        ("Mira Example", "Mira [...]"),
    ],
)
def test_a_gap_stands_only_for_what_damage_takes(repo, mailed, save, true, gap):
    assert link_of(repo, save(mailed.replace(true, gap))).status == "differs"


@pytest.mark.parametrize(
    ("pattern", "instead"),
    [
        ("@@ -28.*?(?=\n-- \n)", ""),
        ("diff --git.*?(?=\n-- \n)", ""),
        ("--- a/a.py.*?(?=\n-- \n)", "Binary files a/a.py and b/a.py differ\n"),
    ],
)
def test_lines_that_the_mail_lacks_are_unchecked(cli, repo, mailed, save, pattern, instead):
    assert link_of(repo, save(mailed)).unchecked == []
    path = save(re.sub(pattern, instead, mailed, flags=re.DOTALL))
    assert link_of(repo, path).unchecked == ["a.py"]
    assert "In 1 of the verified" in cli("verify", "--repo", repo, "--mail", path).out
    assert "could be compared in a.py" in cli("show", "--repo", repo, "--mail", path).out


@pytest.mark.parametrize("damage", [str, stripped, wrapped])
def test_what_a_merge_adds_is_checked(repo, save, damage):
    long = "a long line of - words + signs " * 9
    repo.commit("Start", {"a": "1\n2\n3\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit("Side", {"a": f"1\n{long}\n3\n"})
    repo.git("checkout", "-q", "main")
    repo.commit("Main", {"a": "1\nmain\n3\n"})
    (mailer := Mailer(repo)).skip()
    with suppress(RuntimeError):  # the conflict
        repo.git("merge", "side")
    repo.commit("Merge side", {"a": f"1\nbackdoor()\nmain\n{long}\n3\n"})
    text = body_of(mailer.push()[-1])
    assert link_of(repo, save(damage(text))).status == "verified"
    assert link_of(repo, save(damage(text.replace("++backdoor", "++fine")))).status == "differs"


def test_a_merge_that_moves_another_history_into_a_folder(repo, save):
    repo.commit("Elsewhere", {"b": LINES})
    repo.git("checkout", "-q", "--orphan", "home")
    repo.commit("Start", {"a": "1\n", "b": None})
    (mailer := Mailer(repo)).skip("refs/heads/home")
    repo.git("merge", "-q", "--no-commit", "--allow-unrelated-histories", "main")
    repo.commit("Merge elsewhere", {"b": None, "sub/b": LINES})
    path = save(mailer.push("refs/heads/home")[-1])
    assert link_of(repo, path).status == "verified"
    (file,) = commitlens.show(repo.id(), repo=False, mail=path).files
    assert (file.path, file.status) == ("sub/b", "added")


def test_a_merge_with_a_plain_diff_has_its_old_blob_checked(repo, save):
    repo.commit("Start", {"a": "1\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit("Side", {"a": "2\n"})
    repo.git("checkout", "-q", "main")
    repo.merge("side", "Merge side")
    text = repo.git("show", "--diff-merges=first-parent") + "\n"
    assert link_of(repo, save(text)).status == "verified"
    altered = re.sub(r"\nindex \w+", "\nindex 1234567", text)
    assert [problem.code for problem in link_of(repo, save(altered)).mismatches] == ["blob"]


@pytest.mark.parametrize("options", [(), ("--signoff",)])
def test_a_patch_has_the_message_that_git_am_would_take(repo, save, options):
    repo.commit("Start", {"a": "1\n"})
    repo.commit("Bump a\n\nWhy.\n\n---\nupdated-dependencies:\n- a", {"a": "2\n"})
    patch = repo.git("format-patch", "--stdout", "-1", *options) + "\n"
    assert link_of(repo, save(patch)).status == "verified"
    assert link_of(repo, save(patch.replace("Why.", "Because."))).status == "differs"


@pytest.mark.parametrize(
    "amended",
    [
        "x\ngrant_the_access()\ncheck_the_password()\ny\n",
        "x\nunsafe_call()\ncheck_the_password()\ngrant_the_access()\ny\n",
    ],
)
def test_the_same_lines_to_another_effect_are_no_rewrite(repo, save, amended):
    repo.commit("Start", {"a.py": "x\nunsafe_call()\ny\n"})
    (mailer := Mailer(repo)).skip()
    id = repo.commit("Log in", {"a.py": "x\ncheck_the_password()\ngrant_the_access()\ny\n"})
    path = save(mailer.push()[-1])
    repo.write({"a.py": amended})
    repo.git("commit", "-q", "--amend", "--no-edit")
    link = commitlens.show(id, repo=repo, mail=path).link
    assert (link.status, link.reachable) == ("verified", False)
