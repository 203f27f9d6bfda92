"""What we read from a mail, intact or damaged, is what git reports; or it says that it is not."""

import random
import re

import pytest

from benchmarks.accuracy import FORMS, numstats
from commitlens.diff.hunks import read_hunks
from commitlens.notices import read_notices
from fixtures.damage import body_of, stripped
from fixtures.mailer import Mailer

# Lines that are easily taken for something else once their indentation is gone.
AWKWARD = [
    "", "", "    ", "- item", "  - nested", "+ plus", "\t-x", "--- a/file", "+++ b/file", "-- ",
    "---", "@@ -1,2 +1,2 @@", "From here", "commit " + "a" * 40, " 1 file changed", "\\ slash",
    "Someone <someone@example.org>", "    return value", "}", "é", "word " * 30 + "-tail +tail",
]  # fmt: skip


def read(text):
    return read_notices(text.encode())[0].commits[0]


def announce(repo, before, after):
    mailer = Mailer(repo)
    repo.commit("Start", before)
    mailer.skip()
    repo.commit("Change", after)
    return body_of(mailer.push()[-1])


def random_lines(chance, most):
    return [
        chance.choice(AWKWARD) if chance.random() < 0.5 else f"  value = {chance.randrange(1000)}"
        for _ in range(chance.randrange(most))
    ]


def random_change(chance, tree):
    changes = {}
    for name in chance.sample(["a.txt", "src/b c.py", "src/é.md", "d.yml", "e/f/g.c"], 3):
        lines = list(tree.get(name) or random_lines(chance, 40))
        for _ in range(chance.randrange(1, 4)):
            at = chance.randrange(len(lines) + 1)
            lines[at : at + chance.randrange(3)] = random_lines(chance, 4)
        gone = name in tree and chance.random() < 0.1
        changes[name] = None if gone else "\n".join(lines) + chance.choice(["\n"] * 4 + [""])
        tree[name] = None if gone else lines
    return changes


@pytest.mark.parametrize("seed", range(3))
def test_generated_commits_read_as_git_counts_them(repo, seed):
    chance, tree, mailer = random.Random(seed), {}, Mailer(repo)
    repo.commit("Start")
    mailer.skip()
    ids = [repo.commit(f"Change {n}", random_change(chance, tree)) for n in range(25)]
    truth = numstats(repo.path, ids)
    mails = [body_of(mail) for mail in mailer.push()[1:]]
    assert len(mails) == len(ids)
    for mail in mails:
        for form, damage in FORMS.items():
            commit = read(damage(mail))
            found = [(file.path, file.added, file.deleted) for file in commit.files or ()]
            assert found == truth[commit.id], (form, commit.warnings)
        assert read(mail).diff == "intact"
        assert read(stripped(mail)).diff == "stripped"


def test_context_that_looks_like_a_removal_is_not_one(repo):
    before = "- a\n- b\n- c\n- d\n- e\n- f\n- g\n"
    mail = announce(repo, {"list.md": before}, {"list.md": before.replace("- d", "- D")})
    (file,) = read(stripped(mail)).files
    assert (file.added, file.deleted) == (1, 1)
    assert [s.text for s in read_hunks(file)[0].lines if s.marker != " "] == ["- d", "- D"]


def test_line_numbers_survive_lost_blank_lines(repo):
    before = "".join(f"line {n}\n" if n % 4 else "\n" for n in range(1, 30))
    mail = announce(repo, {"f": before}, {"f": before.replace("line 14\n", "")})
    (file,) = read(stripped(mail)).files
    assert [s.old for s in read_hunks(file)[0].lines if s.marker == "-"] == [14]


def test_without_a_diffstat_an_ambiguous_hunk_has_no_counts():
    diff = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,5 +1,5 @@\nx\n- a\n+ b\n-c\n+d\n"
    commit = read(diff)
    assert (commit.files[0].added, commit.files[0].deleted) == (None, None)
    assert "line counts cannot be settled in f" in commit.warnings


def test_a_mail_cut_at_any_line_never_gives_a_wrong_count(repo):
    text = "".join(f"line {n}\n" for n in range(40))
    changed = text.replace("line 3\n", "x\ny\n").replace("line 30\n", "")
    mail = announce(repo, {"a": text, "b": text + "b\n"}, {"a": changed, "b": changed})
    truth = {"a": (2, 2), "b": (2, 3)}
    lines = mail.split("\n")
    first = next(n for n, line in enumerate(lines) if line.startswith("diff --git"))
    last = max(n for n, line in enumerate(lines) if line == "-b")
    for end in range(first + 2, last):
        for damage in (str, stripped):
            commit = read(damage("\n".join(lines[:end]) + "\n"))
            assert commit.diff == "truncated"
            assert {f.path: (f.added, f.deleted) for f in commit.files} == truth


def test_a_file_that_the_diffstat_lacks_is_not_dropped(repo):
    mail = announce(repo, {"f": "a\n"}, {"f": "b\n"})
    extra = "diff --git a/e b/e\nnew file mode 100644\n--- /dev/null\n+++ b/e\n@@ -0,0 +1 @@\n+x\n"
    commit = read(stripped(re.sub(r"(?=diff --git)", extra, mail)))
    assert [file.path for file in commit.files] == ["e", "f"]
    assert commit.warnings == ["the diffstat says +1 -1, the diff +2 -1"]
