"""Notes as a string, and in the form of the changelog that they are added to."""

import hashlib
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from docutils.core import publish_doctree

from commitlens.errors import InputError
from commitlens.notes.entries import Changelog, Entry, Section
from commitlens.notes.publish import prepend_changelog, render_changelog

LAMP, WICK = "Add a lamp (aaaaaaa)", "Fix the wick (#7, bbbbbbb)"


def entry(letter, subject, request=None):
    return Entry(letter * 40, subject, "fix", [], request, None, False, None, [], [], None, None)


def notes(version=None, wick=False, range="v1.0..HEAD"):
    sections = [Section("Added", [entry("a", "Add a lamp")])]
    sections += [Section("Security", [entry("b", "Fix the wick", 7)])] * wick
    return Changelog(version, datetime(2024, 9, 3, 8, tzinfo=UTC), range, sections=sections)


def prepend(path, release):
    """The file's text without our comments, after a run that a second one does not change."""
    prepend_changelog(release, path)
    assert not prepend_changelog(release, path).changed
    text = re.sub(r"(?m)^(<!--|\.\.) commitlens .*\n\n?", "", path.read_text())
    return text.rstrip("\n") + "\n"


@pytest.mark.parametrize(
    ("name", "preamble", "old", "new"),
    [
        ("a.md", "", "# 1.0 (May 2nd, 2024)\n\n### Fixed\n\n* A\n",
         f"# 1.1 (September 3rd, 2024)\n\n### Added\n\n* {LAMP}\n"),
        ("a.md", "# Lamp 1.0\n\n", "## v1.0.1 / 2024-05-12\n\n - A\n",
         f"## v1.1 / 2024-09-03\n\n - {LAMP}\n"),
        ("a.md", "News\n====\n\n", "[1.0] - 13/05/2024\n---\n**Fixed**\n+ A\n",
         f"[1.1] - 03/09/2024\n------------------\n**Added**\n+ {LAMP}\n"),
        ("a.rst", "", "Version 1.0\n~~~~~~~~~~~\n\nReleased 2024-05-02\n\n-   A\n",
         f"Version 1.1\n~~~~~~~~~~~\n\nReleased 2024-09-03\n\n-   {LAMP}\n"),
        ("a.rst", "", "===\n1.0\n===\n\nFixed\n^^^^^\n\n- A\n",
         f"====\n1.1\n====\n\nAdded\n^^^^^\n\n- {LAMP}\n"),
        ("ChangeLog", "", "ver 1.0:\n\tA.\n", f"ver 1.1:\n\t{LAMP}\n"),
        ("NEWS", "Read on.\n\n", "* 1.0 (2 Jan 2024)\n\n  Fixes:\n  - A\n",
         f"* 1.1 (3 Sep 2024)\n\n  Added:\n  - {LAMP}\n"),
        ("a.md", "", "## 1.0 (2024-05-02) [YANKED]\n\n- A\n\n---\n\n## 0.9 (2024-01-01)\n",
         f"## 1.1 (2024-09-03)\n\n- {LAMP}\n\n---\n"),
        ("a.md", "", "## lens-v1.1\n\n- A\n", f"## lamp-v1.1\n\n- {LAMP}\n"),
    ],
)  # fmt: skip
def test_a_release_is_written_like_the_one_before(save, name, preamble, old, new):
    assert prepend(save(preamble + old, name), notes("lamp-v1.1")) == f"{preamble}{new}\n{old}"


@pytest.mark.parametrize(
    ("old", "reason"),
    [
        ("2024-05-02  Ada  <ada@example.org>\n\n\t* lamp.c: Light it.\n", "line 3 looks like"),
        ("# News\n\n## Aurora\n\n- A\n", "line 5 looks like"),
        ("Lit it.\nTrimmed it.\n", "line 2 looks like"),
        ("## 1.0 (02/05/2024)\n\n- A\n", "the day or the month"),
    ],
)
def test_an_unknown_form_is_refused(save, old, reason):
    path = save(old, "ChangeLog")
    with pytest.raises(InputError, match=reason):
        prepend_changelog(notes("1.1"), path)
    assert path.read_text() == old


TOP, OLD = "# Changelog\n\n## [Unreleased]\n\n", "## [1.0] - 2024-05-02\n\n### Fixed\n\n- A\n"
NEW = "## [1.1] - 2024-09-03\n\n"


def test_an_empty_unreleased_heading_is_filled_and_outlives_the_release(save):
    path = save(TOP + OLD, "a.md")
    both = f"### Added\n\n- {LAMP}\n\n### Security\n\n- {WICK}\n\n"
    assert prepend(path, notes(wick=True)) == TOP + both + OLD
    assert prepend(path, notes()) == f"{TOP}### Added\n\n- {LAMP}\n\n{OLD}"
    assert prepend(path, notes("v1.1", wick=True)) == TOP + NEW + both + OLD


def test_entries_join_a_persons_notes_which_then_become_the_release(save):
    path = save(f"{TOP}### Added\n\n- Mine\n\n{OLD}", "a.md")
    assert prepend(path, notes()) == f"{TOP}### Added\n\n- Mine\n- {LAMP}\n\n{OLD}"
    path.write_text(path.read_text().replace(LAMP, "Light"))
    assert prepend(path, notes("v1.1", wick=True)) == (
        f"{TOP}{NEW}### Added\n\n- Mine\n- Light\n\n### Security\n\n- {WICK}\n\n{OLD}"
    )


def test_a_persons_note_stands_for_its_pull_request(save):
    path = save(f"{TOP}- No more smoke (#7)\n\n{OLD}", "a.md")
    assert "wick" not in prepend(path, notes(wick=True))
    assert prepend_changelog(Changelog(), path).remarks == [
        f"{path}: [Unreleased] has entries that these notes lack: aaaaaaa; they stay"
    ]


def test_an_older_release_leaves_unreleased_notes_where_they_are(save):
    path = save(f"{TOP}- Mine\n\n{OLD}", "a.md")
    (remark,) = prepend_changelog(release := notes("v1.1", range="v1.0..v1.1"), path).remarks
    assert "stay there" in remark
    assert prepend(path, release).startswith(f"{TOP}- Mine\n\n{NEW}")


def test_an_announced_version_gets_its_date(save):
    old = "Version 1.0\n-----------\n\nReleased 2024-05-02\n\n-   A\n"
    path = save(f"Version 1.1\n-----------\n\nUnreleased\n\n-   Mine\n\n{old}", "a.rst")
    assert prepend(path, notes("1.1")) == (
        f"Version 1.1\n-----------\n\nReleased 2024-09-03\n\n-   Mine\n-   {LAMP}\n\n{old}"
    )
    assert len(publish_doctree(path.read_text(), settings_overrides={"halt_level": 1})) == 2


def test_plain_text_keeps_one_unreleased_heading(save):
    path = save(old := "ver 1.0:\n\tA.\n", "ChangeLog")
    prepend(path, notes())
    assert prepend(path, notes(wick=True)) == f"Unreleased:\n\t{LAMP}\n\t{WICK}\n\n{old}"
    assert prepend(path, notes("1.1", wick=True)) == f"ver 1.1:\n\t{LAMP}\n\t{WICK}\n\n{old}"


def test_a_template_adds_no_second_unreleased_heading(save):
    path = save(f"{TOP}- Mine\n\n{OLD}", "a.md")
    template = save("## Unreleased\n\n{{ sections | length }} sections", "a.j2")
    prepend_changelog(notes(), path, template=template)
    prepend_changelog(notes(wick=True), path, template=template)
    found = re.findall(r"## \[?Unreleased|Mine|\d sections", path.read_text())
    assert found == ["## [Unreleased", "Mine", "2 sections"]


def test_a_block_in_the_default_form_is_still_ours(save):
    text = render_changelog(notes())
    sum = hashlib.sha256("".join(text.split()).encode()).hexdigest()[:8]
    block = f"<!-- commitlens Unreleased since v1.0 {sum} -->\n\n{text}\n<!-- commitlens end -->\n"
    rest = "# Unreleased\n\n# 1.0\n\n* A\n"
    polished = save(f"{block.replace('a lamp', 'light')}\n{rest}", "b.md")
    assert not prepend_changelog(notes(), polished).changed
    assert prepend(save(f"{block}\n{rest}", "a.md"), notes(wick=True)) == (
        f"# Unreleased\n\n* {LAMP}\n* {WICK}\n\n# 1.0\n\n* A\n"
    )


def test_text_is_wrapped_between_words():
    url = "https://example.org/" + "well-lit/" * 9
    release = Changelog(sections=[Section("Removed", [entry("a", f"{'word ' * 16}{url}")])])
    assert render_changelog(release, format="text").split("\n")[6:] == [
        "- " + " ".join(["word"] * 15), "  word", f"  {url}", "  (aaaaaaa)", "",
    ]  # fmt: skip


def test_an_unknown_format_is_named():
    with pytest.raises(InputError, match="unknown format 'json'"):
        render_changelog(notes(), format="json")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_no_temporary_file(tmp_path, number):
    (path := tmp_path / "NEWS").write_text("old")
    program = f"""
import os, pathlib, signal, sys
from commitlens.replace_file import replace_file
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, _: event == "shutil.copymode" and os.kill(os.getpid(), {number}))
replace_file(pathlib.Path(sys.argv[1]), b"new")
"""
    ended = subprocess.run([sys.executable, "-c", program, path], capture_output=True)
    assert (ended.returncode, path.read_text()) == (-number, "new")
    assert [file.name for file in tmp_path.iterdir() if "NEWS" in file.name] == ["NEWS"]
