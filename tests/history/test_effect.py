"""Copies and reverts count by what they do to the files."""

import commitlens

TABLE = "".join(f"height_at_hour_{hour} = {hour}\n" for hour in range(48))
EARLY = TABLE.replace("hour_2 = 2\n", "hour_2 = clamp_below(2)\n")
BOTH = EARLY.replace("hour_40 = 40", "hour_40 = wrap_around(40)")


def subjects(repo, *args, **options):
    return sorted(e.subject for e in commitlens.changelog(*args, repo=repo, **options).entries)


def backported(repo, content):
    """Fix two hunks on main, and release `content` as the backport. Returns the fix."""
    repo.commit("Start", {"table.py": TABLE})
    repo.git("tag", "v1.0.0")
    fix = repo.commit("Fix the table's ends", {"table.py": BOTH})
    repo.git("checkout", "-qb", "1.0.x", "v1.0.0")
    repo.commit(f"Fix the table's ends\n\n(cherry picked from commit {fix})", {"table.py": content})
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "-q", "main")
    repo.commit("Add a legend", {"legend.py": "WIDTH = 3\n"})
    return fix


def test_a_backport_that_lost_a_hunk_does_not_release_the_fix(repo):
    fix = backported(repo, EARLY)
    assert subjects(repo, "v1.0.1..main") == ["Add a legend", "Fix the table's ends"]
    (later,) = commitlens.show(fix, repo=repo).later
    assert (later.relation, later.partial) == ("backported", True)


def test_a_whole_backport_releases_the_fix(repo):
    backported(repo, BOTH)
    assert subjects(repo, "v1.0.1..main") == ["Add a legend"]


def test_the_same_line_in_another_function_is_another_change(repo):
    code = "def rise(gauge):\n%s    return 1\n\n\ndef fall(gauge):\n%s    return 2\n"
    line = "    gauge.calibrate_against_reference()\n"
    repo.commit("Start", {"tide.py": code % ("", "")})
    repo.git("checkout", "-qb", "1.0.x")
    repo.commit("Calibrate first", {"tide.py": code % (line, "")})
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "-q", "main")
    repo.commit("Calibrate first", {"tide.py": code % ("", line)})
    assert subjects(repo, "v1.0.1..main") == ["Calibrate first"]


def test_a_revert_that_its_merge_did_not_take_is_none(repo):
    repo.commit("Start", {"table.py": TABLE})
    repo.git("tag", "v1.0.0")
    feature = repo.commit("Add clamping", {"table.py": BOTH})
    repo.git("checkout", "-qb", "doubt")
    repo.git("revert", "--no-edit", feature)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "-s", "ours", "--no-edit", "doubt")
    repo.git("branch", "-qD", "doubt")
    assert commitlens.show(feature, repo=repo).later == []
    assert subjects(repo) == ["Add clamping"]


def test_notes_are_the_same_before_the_tag_as_after(repo):
    for subject, tag in (("Start", "v1.0.0"), ("Add tables", "v2.0.0-alpha.1"), ("Add moons", "")):
        repo.commit(subject, {f"{subject[-3:]}.py": "ON = 1\n"})
        if tag:
            repo.git("tag", tag)
    before = subjects(repo, release="v2.0.0-beta.1")
    repo.git("tag", "v2.0.0-beta.1")
    assert before == subjects(repo) == ["Add moons"]
