"""`changelog --brief` where the authors keep notes."""

import codecs

import pytest

import commitlens
from tests.api.test_brief import brief, sections
from tests.api.test_changelog import entries, omitted, subjects

OLD = "## 1.0.0\n\n- The first gauge\n"
TOWNCRIER = '[tool.towncrier]\ndirectory = "newsfragments"\n'


@pytest.fixture
def tide(repo):
    repo.commit("Start", {"src/gauge.c": "int n = 0;\n", "CHANGELOG.md": f"# Changes\n\n{OLD}"})
    repo.git("tag", "v1.0.0")
    return repo


def work(repo, message, files=None):
    number = repo.git("rev-list", "--count", "--all")
    return repo.commit(message, {"src/gauge.c": f"int n = {number};\n", **(files or {})})


def changelog(*notes, old=OLD):
    listed = "".join(f"- {note}\n" for note in notes)
    return {"CHANGELOG.md": f"# Changes\n\n## Unreleased\n\n### Fixed\n\n{listed}\n{old}"}


def test_a_line_of_the_changelog_is_tied_to_its_commit_and_read_as_it_ends(tide):
    first = work(tide, "wip (#3)", changelog("Gauges no longer drift at neap tide"))
    final = ["Gauges no longer drift at a neap tide", "Buoys stay moored"]
    second = work(tide, "more (#4)", changelog("Gauges no longer drift at neap tide", final[1]))
    tide.commit("Mend the wording", changelog(*final))
    notes = brief(tide)
    assert notes.written
    assert sections(notes) == {"Fixed": final}
    assert [(e.id, e.pull_request, e.source) for e in entries(notes)] == [
        (first, 3, "CHANGELOG.md"),
        (second, 4, "CHANGELOG.md"),
    ]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_changelog_as_editors_save_it(tide, encode):
    work(tide, "wip", {"CHANGELOG.md": encode(changelog("Marées are read")["CHANGELOG.md"])})
    assert subjects(brief(tide)) == ["Marées are read"]


def test_notes_of_a_release_that_were_written_after_its_tag_are_no_news(tide):
    work(tide, "Add a lamp")
    tide.git("tag", "v1.1.0")
    work(tide, "wip", changelog("Buoys stay moored", old=f"## 1.1.0\n\n- A lamp\n\n{OLD}"))
    assert subjects(brief(tide)) == ["Buoys stay moored"]


def test_a_line_under_an_older_release_is_no_news(tide):
    work(tide, "wip", changelog("Buoys stay moored", old=f"{OLD}- A forgotten lamp\n"))
    assert subjects(brief(tide)) == ["Buoys stay moored"]


@pytest.mark.parametrize(
    ("files", "section"),
    [
        ({"changelog/12.bugfix.rst": "Buoys stay\nmoored.\n"}, "Fixed"),
        ({"newsfragments/+x.feature": "Buoys stay moored.", "towncrier.toml": TOWNCRIER}, "Added"),
        ({"changelog.d/buoy.md": "### Removed\n\n- Buoys stay moored.\n"}, "Removed"),
        ({".changeset/calm.md": '---\n"tide": minor\n---\n\nBuoys stay moored.\n'}, "Added"),
        ({"releasenotes/notes/b.yaml": "fixes:\n  - |\n    Buoys stay moored.\n"}, "Fixed"),
    ],
)
def test_fragments(tide, files, section):
    id = work(tide, "wip", files)
    notes = brief(tide)
    assert sections(notes) == {section: ["Buoys stay moored."]}
    assert entries(notes)[0].id == id


def test_a_changeset_sets_the_next_version(tide):
    work(tide, "Add a buoy", {".changeset/a.md": "---\ntide: patch\n---\n\nAdd a buoy\n"})
    assert brief(tide).next_version == "v1.0.1"
    work(tide, "Fix a buoy", {".changeset/b.md": "---\ntide: major\n---\n\nMove a buoy\n"})
    assert brief(tide).next_version == "v2.0.0"


def test_a_fragment_that_was_taken_out_is_no_note(tide):
    gone = work(tide, "Add a buoy", {"changelog/1.feature.rst": "Add a buoy\n"})
    work(tide, "Add a lamp", {"changelog/2.feature.rst": "Add a lamp\n"})
    tide.commit("Not yet", {"changelog/1.feature.rst": None})
    notes = brief(tide)
    assert (subjects(notes), omitted(notes)[gone]) == (["Add a lamp"], "withdrawn")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Release-Note: Fix buoys that\n  drift", {"Fixed": ["Fix buoys that drift"]}),
        ("Changelog: added", {"Added": ["Moor the buoys"]}),
        ("```release-note\n[BUGFIX] Buoys stay\n```", {"Fixed": ["Buoys stay"]}),
        ("Changelog: none", {}),
        ("```release-note\nNONE\n```", {}),
    ],
)
def test_notes_in_messages(tide, body, expected):
    work(tide, f"Moor the buoys\n\n{body}")
    assert sections(brief(tide)) == expected


def test_the_title_of_a_pull_request_is_no_trailer(tide):
    tide.git("checkout", "-qb", "typo")
    tide.commit("Typo", {"docs/guide.md": "Tides\n"})
    tide.git("checkout", "-q", "main")
    tide.merge("typo", "Merge pull request #5 from noor/typo\n\nchangelog: fix a typo")
    assert subjects(brief(tide)) == []


def test_a_change_without_a_note_is_named_and_can_fail(tide, cli):
    work(tide, "wip", changelog("Buoys stay moored"))
    tide.commit("Add a test", {"tests/test_gauge.py": "x = 1\n"})
    work(tide, "Fix a hinge\n\nChangelog: none")
    check = ("changelog", "--fail-on", "missing-note", "--repo", tide)
    assert cli(*check).code == 0
    bare = work(tide, "Fix the lamp")
    result = cli("changelog", "--brief", "--repo", tide)
    assert (result.code, "Fix the lamp" in result.out) == (0, False)
    assert f"no note: {bare[:7]} Fix the lamp" in result.err
    assert cli(*check).code == 1
    assert cli(*check, "HEAD^..HEAD", "--format", "json").json["failed"]


def test_a_stray_note_does_not_hide_the_other_changes(tide):
    work(tide, "wip\n\nRelease-Note: Buoys stay moored")
    for part in ("lamp", "horn", "bell"):
        work(tide, f"Fix the {part}")
    notes = brief(tide)
    assert (notes.written, len(entries(notes))) == (False, 4)


def test_the_check_does_not_pass_where_notes_cannot_be_read(tide):
    work(tide, "wip", {"releasenotes/notes/b.yaml": "fixes: [unclosed\n"})
    with pytest.raises(commitlens.InputError, match="cannot tell which changes lack a note"):
        commitlens.changelog(fail_on=["missing-note"], repo=tide)


@pytest.mark.parametrize("format", ["markdown", "rst", "text"])
def test_markup_in_a_note_stays_text(tide, format):
    work(tide, "wip", changelog("Escape <script>x</script> in `a<b` \x1b[31m"))
    text = commitlens.render_changelog(brief(tide), format=format)
    assert "a<b" in text
    assert "\x1b" not in text
    assert format != "markdown" or "<script>" not in text.replace("\\<", "")


def test_notes_that_a_forge_generated(tide):
    home = "https://github.com/sea/tide/pull"
    drift, buoy = work(tide, "Stop the drift (#3)"), work(tide, "Moor the buoys")
    lines = f"* Stop the drift by @ann in {home}/3\n* Moor the buoys by @bo[bot] in #4\n"
    credit = f"### New Contributors\n\n* @ann made their first contribution in {home}/3\n"
    text = f"# Changes\n\n## 1.0.1\n\n### Fixed\n\n{lines}\n{credit}\n{OLD}"
    tide.commit("Update the changelog", {"CHANGELOG.md": text})
    assert [(e.subject, e.id, e.pull_request) for e in entries(brief(tide))] == [
        ("Stop the drift", drift, 3),
        ("Moor the buoys", buoy, 4),
    ]


def test_a_break_that_a_note_does_not_announce_is_named_under_it(tide):
    tide.commit("Add a package", {"tide/__init__.py": "def ebb():\n    pass\n"})
    tide.git("tag", "v1.1.0")
    work(tide, "wip", {"tide/__init__.py": "", **changelog("Buoys stay moored")})
    text = commitlens.render_changelog(brief(tide), format="text")
    assert "Breaking changes" in text and "`tide.ebb`: function was removed" in text


def test_a_fragment_that_went_into_a_file_we_cannot_read_leaves_its_change_listed(tide):
    work(tide, "Fix an overflow", {"changelog.d/overflow.txt": "An overflow is mended\n"})
    tide.commit("Release 1.0.1", {"changelog.d/overflow.txt": None, "notes.html": "<p>Mended"})
    assert subjects(brief(tide)) == ["Fix an overflow"]


def test_a_late_note_in_two_files_is_one_entry_of_the_commit_that_it_names(tide):
    fix = work(tide, "wip")
    (text,) = changelog(f"Buoys stay moored, as of {fix}").values()
    tide.commit("Update the changelog", {"CHANGELOG.md": text, "docs/changes.md": text})
    assert [entry.id for entry in entries(brief(tide))] == [fix]


def test_a_changelog_whose_numbers_began_again(tide):
    old = f"{OLD}\n## 3.0.0\n\n- Under its former name\n"
    tide.commit("Keep the old notes", {"CHANGELOG.md": old})
    tide.git("tag", "-f", "v1.0.0")
    work(tide, "wip", {"CHANGELOG.md": f"## 1.0.1\n\n- Buoys stay moored\n\n{old}"})
    assert subjects(brief(tide)) == ["Buoys stay moored"]


def test_a_note_under_a_candidate_and_under_its_release_is_one_entry(tide):
    both = "".join(f"## {v}\n\n- Buoys stay moored\n\n" for v in ("2.0.0", "2.0.0-next.1"))
    work(tide, "wip", {"CHANGELOG.md": f"# Changes\n\n{both}{OLD}"})
    assert subjects(brief(tide)) == ["Buoys stay moored"]


def test_late_notes_find_their_changes_by_ticket_by_number_and_by_words(tide):
    ids = [work(tide, title) for title in ("TIDE-7. wip", "more (#8)", "Moor the drifting buoys")]
    link = "[\\#8](https://github.com/sea/tide/pull/8)"
    notes = ("TIDE-7 - Gauges read metres", f"Lamps are lit {link}", "Drifting buoys are moored")
    tide.commit("Tell of the spring's work", changelog(*notes))
    assert {entry.id for entry in entries(brief(tide))} == set(ids)
    assert brief(tide).missing_notes == []
