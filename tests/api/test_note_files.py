"""Which files hold the authors' notes, and what is read from them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import commitlens
from commitlens.notes.written.find import changelogs_of, gained_notes
from commitlens.notes.written.fragments import Fragments
from tests.api.test_changelog import entries, subjects
from tests.api.test_written_notes import OLD, changelog, tide, work  # noqa: F401

# ruff: noqa: F811

HOME = "https://github.com/sea/tide"


def brief(repo):
    return commitlens.changelog(brief=True, repo=repo)


def read(files, folder=None):
    """Return the published notes among `files`."""
    fragments = Fragments(files.get, folder, pytest.fail)
    paths = filter(fragments.tool_of, files)
    return [n for path in paths for n in fragments.notes(path, files[path]) if not n.hides]


def run(repo, tool, *args):
    command = [Path(sys.executable).with_name(tool), *args]
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_same_notes(repo, files, published, count):
    """Check that we and the tool publish the same notes, which all begin with "Note-"."""
    notes = read(files)
    assert len(notes) == published.count("Note-") == count
    for note in notes:
        above, found, _ = published.partition(note.verbatim.split("\n")[0])
        titles = {n.category for n in notes if n.category}
        nearest = max((title for title in titles if title in above), key=above.rfind, default=None)
        assert found and note.category == nearest
    assert sorted(subjects(brief(repo))) == sorted(note.text for note in notes)


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ('directory = "notes"', 5),
        ('directory = "./notes/"\nignore = ["SKIP*", "web", "*.chore.*"]', 4),
        ('package_dir = "src"', 1),
        ('directory = "notes"\n[[tool.towncrier.type]]\nname = "Chore"', 1),
        ('directory = "notes"\n[tool.towncrier.fragment.chore]\n[tool.towncrier.fragment.misc]', 2),
        ('directory = "notes"\n[[tool.towncrier.section]]\nname = "Web"\npath = "web"', 1),
    ],
)
def test_as_towncrier_reads(tide, settings, count):
    names = "1.feature.rst 2.bugfix.1.txt +a.b.doc config.removal skip.bugfix 3.misc 4.chore.rst"
    paths = [f"notes/{name}" for name in (*names.split(), "README.rst", "web/5.feature")]
    paths += ["src/tide/newsfragments/6.bugfix", "changelog/7.bugfix.rst"]
    files = {path: f"Note-{n}x\n" for n, path in enumerate(paths)}
    files["pyproject.toml"] = f'[project]\nname = "tide"\n[tool.towncrier]\n{settings}\n'
    work(tide, "wip", files)
    published = run(tide, "towncrier", "build", "--draft", "--version", "2", "--name", "tide")
    assert_same_notes(tide, files, published, count)


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 6),
        ({"changelog.d/scriv.ini": "[scriv]\nskip_fragments = *.md\n"}, 2),
        ({"setup.cfg": "[tool.scriv]\nfragment_directory = news\n"}, 1),
        ({"pyproject.toml": '[tool.scriv]\nfragment_directory = "news"\n'}, 1),
    ],
)
def test_as_scriv_reads(tide, settings, count):
    files = settings | {
        "changelog.d/20240501_101500_io.marsh_gauge.md": (
            "<!--\n### Removed\n\n- Note-a\n-->\n### Added\n\n- Note-b\n- Note-c\n  wraps\n\n"
            "### Fixed\n\nNote-d is prose\n\n- Note-e\n"
        ),
        "changelog.d/index.rst": ".. - Note-f\n\nChanged\n-------\n\n- Note-g\n\n- Note-h\n",
        "changelog.d/README.txt": "- Note-i\n",
        "changelog.d/old/a.md": "- Note-j\n",
        "news/a.md": "- Note-k\n",
    }
    work(tide, "wip", files)
    run(tide, "scriv", "collect", "--keep", "--version", "2")
    (written,) = [p for p in tide.path.glob("CHANGELOG.*") if "Note-" in p.read_text()]
    assert_same_notes(tide, files, written.read_text(), count)


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 4),
        ({"reno.yaml": "ignore_notes:\n  - b-1111111111111111.yaml\n"}, 3),
        ({"releasenotes/config.yaml": "sections:\n  - [api, Interface]\n"}, 2),
        ({"releasenotes/config.yaml": "notesdir: other\n"}, 1),
    ],
)
def test_as_reno_reads(tide, settings, count):
    files = settings | {
        "releasenotes/notes/a-0000000000000000.yaml": (
            "prelude: Note-a\nfeatures:\n  - Note-b\nissues: Note-c\napi:\n  - Note-d\n"
        ),
        "releasenotes/notes/1.1/b-1111111111111111.yaml": "fixes:\n  - Note-e\n",
        "releasenotes/notes/c-2222222222222222.yml": "fixes:\n  - Note-f\n",
        "releasenotes/other/d-3333333333333333.yaml": "fixes:\n  - Note-g\n",
    }
    work(tide, "wip", files)
    assert_same_notes(tide, files, run(tide, "reno", "report", "--no-show-source"), count)


@pytest.mark.parametrize(
    ("settings", "folder", "bumps"),
    [
        ({}, None, ["major"]),
        ({}, "chart", ["patch"]),
        ({}, "lamp", []),
        ({}, "horn", []),
        ({"ignore": ["@sea/*"]}, None, []),
        ({"fixed": [["@sea/*"]]}, "chart", ["major"]),
        ({"linked": [["@sea/gauge", "@sea/chart"]]}, "chart", ["major"]),
        ({"fixed": [["@sea/*", "!@sea/gauge"]]}, "chart", ["patch"]),
    ],
)
def test_a_changeset_speaks_for_the_packages_that_it_names(settings, folder, bumps):
    files = {f"{n}/package.json": json.dumps({"name": f"@sea/{n}"}) for n in ("chart", "lamp")}
    files[".changeset/config.json"] = json.dumps(settings)
    files[".changeset/AGENTS.md"] = files[".changeset/README.md"] = "Write one for each change."
    front = "\"@sea/gauge\": major\n'@sea/chart': 'patch' # not: minor\n\"@sea/lamp\": none"
    files[".changeset/config-is-required.md"] = f"---\n{front}\n---\n\nMetres\n"
    assert [note.bump for note in read(files, folder)] == bumps


def test_other_files_are_no_fragments():
    paths = "db/changelog/002.sql changelog/002.init.sql changelog/about.md news/feed.py"
    more = "vendor/x/changelog.d/a.md tests/a/.changeset/a.md blog/news/1.intro.md"
    assert read(dict.fromkeys(f"{paths} {more}".split(), "Some text\n")) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"towncrier.toml": "[tool.towncrier]\ndirectory = 3\n"},
        {"pyproject.toml": "[tool.towncrier\n"},
        {"setup.cfg": "[scriv]\nnonsense\n"},
        {"reno.yaml": "- a list\n"},
        {".changeset/config.json": '{"ignore": 3}'},
    ],
)
def test_bad_settings_get_a_warning(settings):
    warnings = []
    Fragments(settings.get, None, warnings.append)
    assert warnings == [f"cannot read the settings for fragments in {next(iter(settings))}"]


NOTE = "A **fast** [mode][m]  \nfor `x` (#4)\n\n- one\n  - two\n\n| a | b |\n| - | - |\n| 1 | 2 |"


def test_the_text_stays_as_it_was_written():
    item = "*   " + NOTE.replace("\n", "\n    ").replace("\n    \n", "\n\n")
    (listed,) = gained_notes("CHANGELOG.md", OLD, f"## Unreleased\n\n{item}\n\n{OLD}", None)
    (filed,) = read({"changelog.d/4.change.md": f"{NOTE}\n"})
    assert [(note.verbatim, note.is_rst) for note in (listed, filed)] == [(NOTE, False)] * 2
    (rst,) = read({"changelog/4.feature.rst": "Use :func:`ebb`::\n\n    ebb()\n"})
    assert (rst.verbatim, rst.is_rst) == ("Use :func:`ebb`::\n\n    ebb()", True)


def test_a_bare_url_is_cited_only_if_it_is_the_projects(tide):
    tide.git("remote", "add", "origin", f"{HOME}.git")
    foreign = "Horns sound https://github.com/sea/horn/pull/9"
    notes = (f"Lamps are lit {HOME}/pull/2", f"Buoys stay (<{HOME}/issues/5>)", foreign)
    work(tide, "wip (#3)", changelog(*notes))
    got = [(e.subject, e.pull_request, [t.key for t in e.tickets]) for e in entries(brief(tide))]
    assert got == [("Lamps are lit", 2, []), ("Buoys stay", 3, ["#5"]), (foreign, 3, [])]


@pytest.mark.parametrize(
    ("folder", "configured", "expected"),
    [
        (None, None, "NEWS ChangeLog changes/1.10.md changes/1.9.md docs/en/history.rst"),
        (None, "perl/Notes.txt", "perl/Notes.txt"),
        ("perl", "NEWS", "perl/Changes NEWS"),
    ],
)
def test_changelogs_of_the_released_product(folder, configured, expected):
    paths = "ChangeLog NEWS changes/1.9.md changes/1.10.md docs/en/history.rst perl/Changes"
    paths += " perl/Notes.txt perl/x/Changes README.md"
    assert changelogs_of(paths.split(), folder, configured) == expected.split()


def test_contents_and_placeholders_are_no_notes():
    waiting = "## Unreleased\n\n- _Your feature here._\n"
    real = "[FEATURE] Buoys stay, see [1.1](#11)"
    added = f"- [1.0.0](#100)\n  - [Fixed](#fixed)\n- [0.9](old/0.9.md)\n- [BUGFIX] ...\n- {real}\n"
    new = f"{waiting}{added}\n{OLD}- _Your feature here._\n"
    notes = gained_notes("CHANGELOG.md", f"{waiting}\n{OLD}", new, None)
    assert [note.verbatim for note in notes] == [real]


def block(*notes):
    listed = "".join(f"- {note}\n" for note in notes)
    ours = f"<!-- commitlens 1.1.0 since v1.0.0 0a1b2c3d -->\n\n## 1.1.0\n\n{listed}"
    return {"CHANGELOG.md": f"# Changes\n\n{ours}\n<!-- commitlens end -->\n\n{OLD}"}


def test_our_block_is_not_the_authors(tide):
    work(tide, "Fix the lamp")
    tide.commit("Update the changelog", block("Fix the lamp"))
    work(tide, "Fix the horn")
    notes = brief(tide)
    assert (notes.written, sorted(subjects(notes))) == (False, ["Fix the horn", "Fix the lamp"])


def test_entries_that_came_with_our_comment_are_not_the_authors(tide):
    comment = f"<!-- commitlens has listed 0a1b2c3 -->\n\n{OLD}"
    work(tide, "wip", changelog("Buoys stay moored"))
    tide.commit("Update", changelog("Buoys stay moored", "Fix the lamp at night", old=comment))
    later = ("Buoys stay moored", "Fix the lamp at dark night", "Horns sound")
    tide.commit("Reword", changelog(*later[:2], old=comment))
    work(tide, "more", changelog(*later, old=comment))
    assert subjects(brief(tide)) == ["Buoys stay moored", "Horns sound"]


def test_fragments_that_went_into_our_block_are_still_the_notes(tide):
    id = work(tide, "wip", {"changelog/1.bugfix.md": "Buoys stay moored\n"})
    tide.commit("Release 1.1.0", {"changelog/1.bugfix.md": None, **block("Buoys stay moored (#1)")})
    assert [(e.subject, e.id) for e in entries(brief(tide))] == [("Buoys stay moored", id)]
