"""`changelog --brief` where the authors keep no notes."""

import pytest

import commitlens
from fixtures.sample import MAIL, NOOR
from tests.api.test_changelog import entries, notes_of, omitted, subjects

GAUGE = """def read(station):
    # In feet.
    level = station.level_above_datum
    return round(level, 2)
"""
PROJECT = '[project]\nname = "tide"\ndependencies = ["numpy>={}"]\n'


@pytest.fixture
def tide(repo):
    files = {"tide/__init__.py": "", "tide/gauge.py": GAUGE, "pyproject.toml": PROJECT.format(1)}
    repo.commit("Start", files)
    repo.git("tag", "v1.2.3")
    return repo


def edit(repo, message, old, new, path="tide/gauge.py", **options):
    text = (repo.path / path).read_text()
    assert old in text
    return repo.commit(message, {path: text.replace(old, new)}, **options)


def brief(repo, range=None, **options):
    return notes_of(repo, range, brief=True, **options)


def sections(notes):
    return {s.title: [entry.subject for entry in s.entries] for s in notes.sections}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("tests/test_gauge.py", "test"),
        (".github/workflows/ci.yml", "ci"),
        ("docs/guide.md", "docs"),
        ("Makefile", "tooling"),
    ],
)
def test_the_diff_decides_and_not_the_subject(tide, path, code):
    id = tide.commit("fix: read the gauge right", {path: "x = 1\n"})
    notes = brief(tide)
    assert (subjects(notes), omitted(notes)) == ([], {id: code})
    assert subjects(notes_of(tide)) == ["Read the gauge right"]


def test_a_changed_comment_is_left_out_and_a_changed_value_kept(tide):
    comment = edit(tide, "Fix the unit", "# In feet.", "# In metres.")
    edit(tide, "test: round better", "level, 2", "level, 3")
    notes = brief(tide)
    assert (subjects(notes), omitted(notes)) == (["Round better"], {comment: "cosmetic"})


def test_tidying_is_left_out_unless_it_changes_the_api(tide):
    quiet = edit(tide, "Simplify the gauge", "level = station", "level = (station)")
    edit(tide, "Simplify the signature", "def read(station)", "def read(station, datum)")
    notes = brief(tide)
    assert omitted(notes) == {quiet: "internal"}
    assert sections(notes) == {"Breaking changes": ["Simplify the signature"]}
    (entry,) = entries(notes)
    assert entry.unannounced
    assert [change.name for change in entry.api_changes] == ["tide.gauge.read"]
    assert any("unannounced break" in warning for warning in notes.warnings)


def test_an_announced_break_gets_no_warning(tide):
    edit(tide, "feat!: need a datum", "def read(station)", "def read(station, datum)")
    notes = brief(tide)
    assert (entries(notes)[0].unannounced, notes.warnings) == (None, [])


def test_a_fix_to_unreleased_work_is_left_out(tide):
    code = "def forecast(station):\n    return station.tomorrow_at_noon + 1\n"
    tide.commit("Add forecasts", {"tide/forecast.py": code})
    fresh = edit(tide, "Fix forecasts", "noon + 1", "noon + 2", "tide/forecast.py")
    edit(tide, "Fix the rounding", "level, 2", "level, 3")
    notes = brief(tide)
    assert omitted(notes) == {fresh: "unreleased"}
    assert sections(notes) == {"Added": ["Add forecasts"], "Fixed": ["Fix the rounding"]}


def test_the_sections_that_readers_look_for(tide):
    tide.git("remote", "add", "origin", "https://github.com/example/tide")
    edit(tide, "Fix an overflow\n\nThis is CVE-2024-12345. Closes #7", "level, 2", "level, 3")
    edit(tide, "Deprecate readings in feet", "level, 3", "level, 4")
    edit(tide, "Remove support for floats", "= station.level_above_datum", "= int(station)")
    notes = brief(tide)
    assert sections(notes) == {
        "Security": ["Fix an overflow"],
        "Deprecated": ["Deprecate readings in feet"],
        "Removed": ["Remove support for floats"],
    }
    advisory, issue = entries(notes)[0].tickets
    assert advisory.key == "CVE-2024-12345"
    assert "CVE-2024-12345" in advisory.url
    assert (issue.key, issue.url) == ("#7", "https://github.com/example/tide/issues/7")


def test_a_dependency_has_one_line_for_its_net_change(tide):
    for version in (2, 3):
        tide.commit(f"Bump numpy to {version}", {"pyproject.toml": PROJECT.format(version)})
    notes = brief(tide)
    assert subjects(notes) == []
    assert [(d.name, d.old, d.new) for d in notes.dependencies] == [("numpy", ">=1", ">=3")]
    assert commitlens.render_changelog(notes).count("numpy") == 1
    assert notes.next_version == "v1.2.4"


def test_first_time_contributors(tide):
    edit(tide, "Fix the rounding", "level, 2", "level, 3")
    edit(tide, "Fix it again", "level, 3", "level, 4", author=NOOR)
    notes = brief(tide)
    assert notes.contributors == ["Mira Example", "Noor Sample"]
    assert notes.new_contributors == ["Noor Sample"]


def test_grouping_by_scope(tide):
    edit(tide, "fix(gauge): round better", "level, 2", "level, 3")
    edit(tide, "fix(datum): use the chart's", "above_datum", "above_chart")
    assert sorted(sections(brief(tide, group_by="scope"))) == ["datum", "gauge"]


@pytest.mark.parametrize(
    ("tag", "message", "expected"),
    [
        ("v2.3.4", "fix: round", "v2.3.5"),
        ("v2.3.4", "feat: round", "v2.4.0"),
        ("v2.3.4", "Deprecate feet", "v2.4.0"),
        ("v2.3.4", "fix!: round", "v3.0.0"),
        ("0.3.4", "fix!: round", "0.4.0"),
        ("tide-2.3", "fix: round", "tide-2.3.1"),
    ],
)
def test_the_next_version(tide, tag, message, expected):
    tide.git("tag", "-d", "v1.2.3")
    tide.git("tag", tag)
    edit(tide, message, "level, 2", "level, 3")
    assert brief(tide).next_version == expected


@pytest.mark.parametrize("form", ["--brief", "--full"])
def test_release_auto_names_the_notes(tide, cli, form):
    id = edit(tide, "Add a digit", "level, 2", "level, 3")
    result = cli("changelog", form, "--release", "auto", "--repo", tide)
    assert result.out.startswith("## [v1.3.0]")
    assert f"{id[:7]} is a feature" in result.err


def test_release_auto_refuses_where_nothing_changed_for_users(tide, cli):
    tide.commit("Add a test", {"tests/test_gauge.py": "x = 1\n"})
    result = cli("changelog", "--release", "auto", "--repo", tide)
    assert (result.code, result.out) == (2, "")
    assert "nothing that users would notice" in result.err


def test_a_setting_makes_it_the_default(tide, cli, save):
    tide.commit("Add a test", {"tests/test_gauge.py": "x = 1\n"})
    where = ("--repo", tide, "--config", save("[changelog]\nbrief = true\n"))
    result = cli("changelog", *where)
    assert "Add a test" not in result.out
    assert "without an entry: 1 test" in result.err
    assert "Add a test" in cli("changelog", "--full", *where).out


@pytest.mark.parametrize("is_brief", [True, False])
def test_corrections_reword_move_and_hide(tide, save, is_brief):
    edit(tide, "Fix stuff (#4)", "level, 2", "level, 3")
    by_id = edit(tide, "Fix more", "level, 3", "level, 4")
    by_pattern = edit(tide, "Fix translations", "level, 4", "level, 5")
    wanted = tide.commit("Add a guide", {"docs/guide.md": "Tides\n"})
    tables = [
        'pull-request = 4\ntext = "Readings have three digits"\nsection = "Breaking"',
        f'commit = "{by_id[:8]}"\nhide = true',
        'pattern = "translations$"\nhide = true',
        f'commit = "{wanted[:8]}"\nsection = "Highlights"',
        "pull-request = 99\nhide = true",
    ]
    config = save("".join(f"[[changelog.corrections]]\n{table}\n" for table in tables))
    notes = notes_of(tide, brief=is_brief, config=config)
    assert sections(notes) == {
        "Breaking changes": ["Readings have three digits"],
        "Highlights": ["Add a guide"],
    }
    assert omitted(notes) == {by_id: "hidden", by_pattern: "hidden"}
    (warning,) = notes.warnings
    assert "match no entry" in warning
    assert "99" in warning


def test_every_release_at_once(tide):
    edit(tide, "Fix the rounding", "level, 2", "level, 3")
    tide.commit("Add a test", {"tests/test_gauge.py": "x = 1\n"})
    tide.git("tag", "v1.2.4")
    edit(tide, "Add a digit", "level, 3", "level, 4")
    notes = commitlens.changelog(all_releases=True, brief=True, repo=tide)
    assert [subjects(release) for release in notes.releases[:2]] == [
        ["Add a digit"],
        ["Fix the rounding"],
    ]


def test_from_mail_alone():
    notes = commitlens.changelog(mail=MAIL, repo=False, brief=True)
    assert "Add the geographic range" in subjects(notes)
    assert (notes.api_changes, notes.next_version) == (None, None)


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_keeps_what_it_cannot_judge_and_says_so(tide, tmp_path, filter):
    edit(tide, "Fix the unit", "# In feet.", "# In metres.")
    clone = tide.clone(tmp_path / "thin", f"--filter={filter}", "--no-checkout")
    notes = commitlens.changelog(brief=True, repo=clone)
    assert subjects(notes) == ["Fix the unit"]
    assert any("could not be" in warning for warning in notes.warnings)


def test_rendering_and_prepending_from_python(tide, save):
    edit(tide, "Fix the rounding " + "of very high water " * 8, "level, 2", "level, 3")
    notes = brief(tide, release="auto")
    assert max(map(len, commitlens.render_changelog(notes, format="text").split("\n"))) <= 100
    path = save("# Changes\n\n## 1.2.3\n\n- First\n", "CHANGELOG.md")
    assert commitlens.prepend_changelog(notes, path).changed
    assert not commitlens.prepend_changelog(notes, path).changed
    assert path.read_text().index("## 1.2.4") < path.read_text().index("## 1.2.3")


@pytest.mark.parametrize(
    ("title", "listed"),
    [
        ("fix: crash when the license header is missing", True),
        ("feat: run ruff on generated code", True),
        ("Move the rounding to three digits", True),
        ("Clean up the rounding", False),
    ],
)
def test_a_word_of_tidying_does_not_hide_a_change(tide, title, listed):
    edit(tide, title, "level, 2", "level, 3")
    assert bool(brief(tide).entries) == listed


@pytest.mark.parametrize(
    ("path", "listed"),
    [
        ("src/main/java/com/example/Cart.java", True),
        ("tide/defaults.yaml", True),
        ("examples/shop/src/main/java/Cart.java", False),
        ("web/.eslintrc.yml", False),
        ("tox.ini", False),
    ],
)
def test_files_that_ship_count(tide, path, listed):
    tide.commit("fix: raise the timeout", {path: "timeout = 5;\n"})
    assert bool(brief(tide).entries) == listed


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_thin_clone_gives_no_next_version(tide, tmp_path, cli, option):
    edit(tide, "Call it level", "def read", "def level")
    tide.commit("Explain", {"README.md": "Tides\n"})
    assert brief(tide).next_version == "v2.0.0"
    thin = tide.clone(tmp_path / "thin", option)
    assert cli("changelog", "--release", "auto", "--repo", thin).code == 2


def test_a_shallow_clone_cannot_tell_that_no_note_is_missing(tide, tmp_path, cli):
    edit(tide, "feat: round finer", "level, 2", "level, 3")
    tide.commit("Explain", {"README.md": "Tides\n"})
    check = ("changelog", "--fail-on", "missing-note", "--repo")
    assert cli(*check, tide).code == 1
    done = cli(*check, tide.clone(tmp_path / "thin", "--depth=1"))
    assert (done.code, "--unshallow" in done.err) == (2, True)


@pytest.mark.parametrize("test", [{}, {"tests/test_queue.c": "check(queue);\n"}])
def test_a_rework_that_brings_a_test_is_noticed(repo, test):
    repo.commit("Start", {"src/queue.c": "push(field);\n"})
    repo.git("tag", "v1.0.0")
    repo.commit("Simplify the last field", {"src/queue.c": "pop();\npush(field);\n", **test})
    assert len(brief(repo).entries) == len(test)
