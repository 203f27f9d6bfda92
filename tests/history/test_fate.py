"""What became of a commit, for one at a time and for many."""

import pytest

from commitlens.history.relations import add_later
from commitlens.project.project import Project

TABLE = "def high_water(port):\n    return TABLES[port].highest()\n"
WREN = "Wren Example <wren@example.org>"


@pytest.fixture(params=["alone", "among many"])
def fate(request, repo):
    """Return a commit's `later`. Git narrows the search for a few commits and not for many."""
    filler = [repo.commit(f"Step {n}", {"log.txt": f"{n}\n"}) for n in range(17)]

    def later(id, clone=repo, warnings=()):
        with Project(repo=clone) as project:
            ids = [id] if request.param == "alone" or clone is not repo else [id, *filler]
            commits = project.repo.commits(ids)
            said = add_later(project.repo, list(commits.values()), project.releases)
        assert len(said) == len(warnings)
        assert all(part in text for part, text in zip(warnings, said, strict=True))
        return commits[id].later

    return later


def story(later):
    return [(entry.relation, entry.id) for entry in later]


def revert(repo, *args):
    repo.commit("Let time pass")
    repo.git("revert", "--no-edit", *args)
    return repo.id()


def test_nothing_became_of_it(repo, fate):
    id = repo.commit("Add tables", {"tide.py": TABLE})
    repo.commit(f"Use the tables of {id[:9]}", {"tide.py": TABLE + "USED = True\n"})
    assert fate(id) == []


def test_reverted_and_reapplied_in_turn(repo, fate):
    id = repo.commit("Add tables", {"tide.py": TABLE})
    first = revert(repo, id)
    repo.git("tag", "v1.0.0")
    second = revert(repo, first)
    third = revert(repo, second)
    later = fate(id)
    assert story(later) == [("reverted", first), ("reapplied", second), ("reverted", third)]
    assert [(e.branches, e.first_tag) for e in later[:2]] == [
        (["main"], "v1.0.0"),
        (["main"], None),
    ]


@pytest.mark.parametrize(
    ("subject", "text"), [("Try tables again", TABLE), ('Reland "Add tables"', "BETTER = 1\n")]
)
def test_reapplied_by_an_equal_patch_or_by_its_title(repo, fate, subject, text):
    id = repo.commit("Add tables", {"tide.py": TABLE})
    undone = revert(repo, id)
    again = repo.commit(subject, {"tide.py": text})
    assert story(fate(id)) == [("reverted", undone), ("reapplied", again)]


def test_a_title_reverts_only_the_latest_commit_that_has_it(repo, fate):
    old = repo.commit("Update tables (#1)", {"tide.py": TABLE})
    new = repo.commit("Update tables (#2)", {"tide.py": TABLE + "MORE = 1\n"})
    undone = repo.commit('Revert "Update tables (#2)" (#3)', {"tide.py": TABLE})
    assert (story(fate(old)), story(fate(new))) == ([], [("reverted", undone)])


def test_a_squash_that_only_names_a_revert_undoes_nothing(repo, fate):
    id = repo.commit("Add tables", {"tide.py": TABLE})
    repo.commit(f"Add charts\n\n* Revert\n\nThis reverts commit {id}.", {"chart.py": "X = 1\n"})
    assert fate(id) == []


def test_reverting_a_merge_reverts_what_it_brought(repo, fate):
    repo.git("switch", "-qc", "topic")
    id = repo.commit("Add tables", {"tide.py": TABLE})
    repo.git("switch", "-q", "main")
    undone = revert(repo, "-m1", repo.merge("topic", "Merge topic"))
    assert story(fate(id)) == [("reverted", undone)]


def test_fixed_by_a_trailer(repo, fate):
    id = repo.commit("Add tables", {"tide.py": TABLE})
    fix = repo.commit(f'Mend tables\n\nFixes: {id[:12]} ("Add tables")', {"tide.py": "X = 1\n"})
    repo.commit(f"Mend another\n\nFixes: {id[:7]}fffff\nFixes: https://example.org/{id}")
    assert story(fate(id)) == [("fixed", fix)]


def test_backports_by_note_and_by_patch(repo, fate):
    for branch in ("1.x", "2.x", "3.x", "4.x"):
        repo.git("branch", branch)
    id = repo.commit("Add tables", {"tide.py": TABLE})
    repo.git("switch", "-q", "1.x")
    noted = repo.commit(f"Old tables\n\n(cherry picked from commit {id})", {"old.py": "X = 1\n"})
    repo.git("tag", "v1.0.1")
    repo.git("switch", "-q", "2.x")
    equal = repo.commit("Bring the tables to 2.x", {"tide.py": TABLE}, WREN)
    repo.git("switch", "-q", "3.x")
    repo.commit("Add tables", {"tide.py": "NAMESAKE = True\n"}, WREN)
    later = fate(id)
    assert [(e.relation, e.id, e.branches, e.first_tag, e.changed) for e in later] == [
        ("backported", noted, ["1.x"], "v1.0.1", True),
        ("backported", equal, ["2.x"], None, False),
    ]
    assert fate(equal) == []


def test_thin_clones_say_what_they_cannot_tell(repo, fate, tmp_path):
    repo.git("branch", "1.x")
    id = repo.commit("Add tables", {"tide.py": TABLE})
    repo.git("switch", "-q", "1.x")
    repo.commit("Bring the tables to 1.x", {"tide.py": TABLE + "\n"})
    repo.git("switch", "-q", "main")
    assert len(fate(id)) == 1
    for option, warnings in {
        "--filter=blob:none": ["2 commits could not be compared"],
        "--filter=tree:0": ["lacks their trees"],
        "--depth=2": ["is shallow", "only some branches"],
    }.items():
        assert fate(id, repo.clone(tmp_path / option[2:], "-n", option), warnings) == []
