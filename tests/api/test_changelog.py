from datetime import timedelta

import pytest

import commitlens
from fixtures.mailer import Mailer, mbox
from fixtures.repo import Repo
from fixtures.sample import LENS, MAIL, NOOR

LAMP = "def light_the_lamp(fuel, wick):\n    return fuel and wick\n"


@pytest.fixture
def released(repo):
    repo.commit("Start", {"src/core/base.py": "base = 1\n"})
    repo.git("tag", "v1")
    return repo


def change(repo, message, path=None, **options):
    path = path or f"src/core/{len(repo.git('rev-list', '--all'))}.py"
    return repo.commit(message, {path: f"{LAMP}# {message}\n"}, **options)


def revert(repo, id):
    repo.git("revert", "--no-edit", id)
    return repo.id()


def entries(notes):
    return [entry for section in notes.sections for entry in section.entries]


def subjects(notes):
    return [entry.subject for entry in entries(notes)]


def omitted(notes):
    return {entry.id: entry.code for entry in notes.omitted}


def notes_of(repo, range=None, **options):
    """The changelog, having checked that it accounts for each commit exactly once."""
    notes = commitlens.changelog(range, repo=repo, **options)
    listed = [entry.id for entry in entries(notes) + notes.omitted]
    assert sorted(listed) == sorted(repo.git("rev-list", notes.range).split())
    return notes


def test_the_range_starts_at_the_nearest_reachable_tag(released):
    released.git("checkout", "-qb", "next")
    change(released, "Add the future")
    released.git("tag", "v2")
    released.git("checkout", "-q", "main")
    change(released, "Fix the past")
    notes = notes_of(released)
    assert (notes.range, notes.version, subjects(notes)) == ("v1..HEAD", None, ["Fix the past"])


def test_on_a_tag_it_gives_that_release(released):
    change(released, "Add a lamp")
    released.git("tag", "v2")
    notes = notes_of(released)
    assert (notes.version, subjects(notes)) == ("v2", ["Add a lamp"])


def test_reverts_cancel_inside_the_range_only(repo):
    old = change(repo, "Add an old lamp")
    repo.git("tag", "v1")
    first, second = change(repo, "Add a bell"), change(repo, "Add a horn")
    change(repo, "Add a flag")
    undo = [revert(repo, id) for id in (first, second, old)]
    notes = notes_of(repo)
    assert subjects(notes) == ["Add a flag", 'Revert "Add an old lamp"']
    assert omitted(notes) == {first: "reverted", second: "reverted"} | dict.fromkeys(
        undo[:2], "revert"
    )


def test_a_reverted_revert_leaves_the_change_in(released):
    revert(released, revert(released, change(released, "Add a bell")))
    assert subjects(notes_of(released)) == ["Add a bell"]


def test_the_breaking_note_of_a_squash_is_its_footer(released):
    change(released, "Fix a typo")
    change(
        released,
        "feat(api): new lamps (#5)\n\n* feat: first try\n\n* fix: second try\n\n"
        "BREAKING CHANGE: wicks are now\nmeasured in metres\n\n* tidy up\n\n"
        "Co-authored-by: Noor Sample <noor@example.org>",
    )
    section = notes_of(released).sections[0]
    (entry,) = section.entries
    assert (section.title, entry.note) == ("Breaking changes", "wicks are now measured in metres")
    assert (entry.subject, entry.scope, entry.pull_request) == ("New lamps", "api", 5)
    assert entry.authors == ["Mira Example", "Noor Sample"]


@pytest.mark.parametrize("picked", [(0, 1), (0,), (1,)])
def test_a_long_lived_pull_request_is_released_only_if_all_its_commits_are(repo, picked):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("branch", "stable")
    repo.git("switch", "-qc", "topic")
    for number in (0, 1):
        repo.git("switch", "-q", "topic")
        id = repo.commit(f"Fix part {number}", {f"part{number}.py": f"x = {number}\n"})
        repo.git("switch", "-q", "stable")
        repo.commit(f"Prepare {number}", {"stable.py": f"y = {number}\n"})
        if number in picked:
            repo.pick(id)
        repo.now += timedelta(days=400)
    repo.git("switch", "-q", "main")
    repo.merge("topic", "Merge pull request #5 from mira/topic\n\nFix both parts")
    expected = [] if picked == (0, 1) else ["Fix both parts"]
    assert subjects(notes_of(repo, "stable..main")) == expected


def test_a_merged_pull_request_is_one_entry_under_its_title(released):
    released.git("checkout", "-qb", "topic")
    parts = [change(released, "wip", author=NOOR), change(released, "more", author=NOOR)]
    released.git("checkout", "-q", "main")
    released.merge("topic", "Merge pull request #9 from noor/topic\n\nAdd a foghorn")
    notes = notes_of(released)
    assert [(e.subject, e.kind, e.pull_request) for e in entries(notes)] == [
        ("Add a foghorn", "feature", 9)
    ]
    assert omitted(notes) == dict.fromkeys(parts, "pull-request")
    assert notes.contributors == ["Noor Sample"]
    assert subjects(commitlens.changelog("HEAD", repo=released)) == ["Add a foghorn"]


def test_a_forks_own_pull_requests_are_part_of_the_one_that_brings_them(released):
    released.git("checkout", "-qb", "topic")
    change(released, "Try a horn (#2)")
    change(released, "Tune the horn (#4)")
    released.git("checkout", "-q", "main")
    released.merge("topic", "Merge pull request #900 from noor/topic\n\nAdd a foghorn")
    found = [(e.subject, e.pull_request) for e in entries(notes_of(released))]
    assert found == [("Add a foghorn", 900)]


def test_a_plain_merge_leaves_its_commits_listed(released):
    released.git("checkout", "-qb", "topic")
    change(released, "Add a bell")
    released.git("checkout", "-q", "main")
    merge = released.merge("topic", "Merge branch 'topic'")
    notes = notes_of(released)
    assert (subjects(notes), omitted(notes)) == (["Add a bell"], {merge: "merge"})


def test_another_repositorys_history_is_one_entry(released, tmp_path):
    other = Repo(tmp_path / "other")
    theirs = [change(other, f"Fix bug {n} (#{n})", f"julia/{n}.jl", author=NOOR) for n in (1, 2)]
    released.git("fetch", "-q", other.path, "main:julia")
    released.git("merge", "-q", "--allow-unrelated-histories", "julia")
    notes = notes_of(released)
    assert subjects(notes) == ["Import julia with its history of 2 commits"]
    assert (omitted(notes), notes.contributors) == (
        dict.fromkeys(theirs, "imported"),
        ["Noor Sample"],
    )


@pytest.mark.parametrize("options", [(), ("-x",)])
def test_a_change_released_by_cherry_pick_is_not_announced_twice(released, options):
    fix = change(released, "Fix the wick")
    change(released, "Add a bell")
    released.git("checkout", "-qb", "stable", "v1")
    released.pick(*options, fix)
    released.git("tag", "v1.1")
    notes = notes_of(released, "v1.1..main")
    assert (subjects(notes), omitted(notes)) == (["Add a bell"], {fix: "released"})


def test_the_same_subject_is_not_the_same_change(repo):
    repo.commit("Fix typo", {"a.py": LAMP})
    repo.git("tag", "v1")
    repo.commit("Fix typo", {"a.py": LAMP + "another_line_of_code = True\n"})
    assert subjects(notes_of(repo)) == ["Fix typo"]


@pytest.mark.parametrize(
    ("written", "subject", "tickets"),
    [
        ("[LIGHT-7] add a lamp. (#3)", "Add a lamp", ["LIGHT-7"]),
        ("[WIP][LIGHT -7][Numpy] Add a lamp", "[Numpy] Add a lamp", ["LIGHT-7"]),
        ("[v1.4.x] LIGHT-7: Add a lamp [skip ci]", "Add a lamp", ["LIGHT-7"]),
        (":sparkles: np.dot is faster", "np.dot is faster", []),
        ("Fix/wick length", "Fix wick length", []),
        ("UTF-8 names work", "UTF-8 names work", []),
        ("Add a lamp that is ver… (#3)\n\n…y bright", "Add a lamp that is very bright", []),
    ],
)
def test_subjects_are_cleaned(released, written, subject, tickets):
    change(released, written)
    (entry,) = entries(notes_of(released))
    assert (entry.subject, [ticket.key for ticket in entry.tickets]) == (subject, tickets)


def test_contributors_go_through_mailmap(released):
    released.commit("Map", {".mailmap": "Noor Sample <noor@example.org> <n@old.example.org>\n"})
    change(released, "Add a bell", author="noor <n@old.example.org>")
    change(released, "Add a horn\n\nCo-authored-by: N <n@old.example.org>")
    assert notes_of(released).contributors == ["Mira Example", "Noor Sample"]


def test_grouping_and_filters(released):
    change(released, "Add a bell", "src/sound/bell.py")
    change(released, "Fix the lamp", "src/light/lamp.py")
    change(released, "Explain lamps", "docs/lamps.md")
    titles = [section.title for section in notes_of(released, group_by="area").sections]
    assert titles == ["docs", "src/light", "src/sound"]
    for where, expected in [
        ({"areas": ["src/sound"]}, "Add a bell"),
        ({"roles": ["docs"]}, "Explain lamps"),
        ({"kinds": ["fix"]}, "Fix the lamp"),
        ({"paths": ["**/lamp.py"]}, "Fix the lamp"),
    ]:
        assert subjects(notes_of(released, where=commitlens.Filter(**where))) == [expected]


def test_every_release_by_reachability(released):
    change(released, "Add a bell")
    released.git("checkout", "-qb", "slow", "v1")
    change(released, "Add a slow horn")  # written before v2, merged after it
    released.git("checkout", "-q", "main")
    change(released, "Fix the bell")
    released.git("tag", "v2")
    released.merge("slow", "Merge branch 'slow'")
    releases = commitlens.changelog(repo=released, all_releases=True).releases
    assert [(notes.version, subjects(notes)) for notes in releases] == [
        (None, ["Add a slow horn"]),
        ("v2", ["Add a bell", "Fix the bell"]),
        ("v1", ["Start"]),
    ]


def test_a_shallow_clone_gets_a_warning(released, tmp_path):
    for name in ("bell", "horn", "flag"):
        change(released, f"Add a {name}")
    notes = commitlens.changelog(repo=released.clone(tmp_path / "shallow", "--depth=2"))
    assert "shallow" in notes.warnings[0]
    assert sorted(subjects(notes)) == ["Add a flag", "Add a horn"]


def test_dependencies_give_each_pins_net_move(sample):
    (pin,) = notes_of(sample.repo, "v0.1..v0.2").submodules
    assert (pin.path, pin.old_tag, pin.change, pin.ahead, pin.gained) == (
        LENS,
        "v1.0",
        "forward",
        1,
        None,
    )
    (pin,) = notes_of(sample.repo, "v0.1..v0.2", pin_commits=True).submodules
    assert [commit.subject for commit in pin.gained] == ["Add a red filter"]


def test_mail_alone_gives_what_the_clone_gives(sample):
    where = commitlens.Filter(branches=["main"], since="2024-05-07")
    mailed = commitlens.changelog(repo=False, mail=MAIL, where=where)
    cloned = notes_of(sample.repo, "v0.1..v0.2")
    assert [(e.id, e.subject, e.kind) for e in entries(mailed)] == [
        (e.id, e.subject, e.kind) for e in entries(cloned)
    ]
    assert omitted(mailed) == dict.fromkeys(
        [sample.ids["lost"], sample.ids["rebased"]], "discarded"
    )
    assert [(p.old, p.new) for p in mailed.submodules] == [
        (p.old, p.new) for p in cloned.submodules
    ]


def test_mail_alone_folds_a_merged_pull_request(released, save):
    (mailer := Mailer(released)).skip()
    released.git("checkout", "-qb", "topic")
    change(released, "wip")
    change(released, "more")
    released.git("checkout", "-q", "main")
    released.merge("topic", "Merge pull request #9 from noor/topic\n\nAdd a foghorn")
    notes = commitlens.changelog(repo=False, mail=save(mbox(mailer.push())))
    assert (subjects(notes), len(notes.omitted)) == (["Add a foghorn"], 2)
