"""Notes as a string, and in the form of the changelog that they are added to."""

import hashlib
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from docutils.core import publish_doctree

from commitlens import Filter, changelog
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
        ("a.md", "", "## [1.0/0.4] 2024-05-02\n\n- A\n", f"## [1.1] 2024-09-03\n\n- {LAMP}\n"),
        ("a.md", "", "## 1.0\n\n- A\n\n## 0.9\n\n13 Jun 2024\n\n## 0.8\n\n12 Apr 2024\n",
         f"## 1.1\n\n3 Sep 2024\n\n- {LAMP}\n"),
        ("a.md", "", "## [1.0 Aurora]\n\n- A\n", f"## [1.1]\n\n- {LAMP}\n"),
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


def test_one_headings_typo_is_not_copied(save):
    old = "### v1.0.2 -2024/05/13\n\n- A\n\n## 1.0.1 - 2024-05-02\n\n- A\n\n## 1.0 - 2024-05-01\n"
    assert prepend(save(old, "a.md"), notes("v1.1")).startswith("## 1.1 - 2024-09-03\n")


@pytest.mark.parametrize(
    ("title", "new"),
    [
        ('1.1 "Aurora" (unreleased)', '[1.1] "Aurora" - 2024-09-03'),
        ("Version 1.1 - TBD", "[1.1] - 2024-09-03"),
        ("[1.1] (Aurora, in development)", "[1.1] Aurora - 2024-09-03"),
    ],
)
def test_an_announced_version_keeps_its_words(save, title, new):
    text = prepend(save(f"## {title}\n\n- Mine\n\n{OLD}", "a.md"), notes("1.1"))
    assert text.startswith(f"## {new}\n\n- Mine\n")


def test_a_file_in_another_encoding_gets_only_ascii(save):
    path = save(old := f"{OLD}- Caf\xe9\n".encode("cp1252"), "a.md")
    with pytest.raises(InputError, match="line 6 is not UTF-8"):
        prepend_changelog(Changelog(sections=[Section("Added", [entry("a", "Caf\xe9")])]), path)
    assert path.read_bytes() == old


HOME = "https://example.org/lamp"


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("page", ["compare/v{}...v{}", "tag/v{1}"])
def test_definitions_follow_a_release(save, page, step):
    def links(*versions):
        pairs = zip(versions[1:], versions, strict=False)
        lines = [f"[{new}]: {HOME}/{page.format(old, new)}\n" for old, new in pairs]
        return "".join([f"[Unreleased]: {HOME}/compare/v{versions[0]}...main\n", *lines][::step])

    old = f"{OLD}\n## [0.9] - 2024-01-01\n\n"
    path = save(TOP + old + links("1.0", "0.9", "0.8"), "a.md")
    assert prepend(path, notes("v1.1")) == (
        f"{TOP}{NEW}### Added\n\n- {LAMP}\n\n{old}{links('1.1', '1.0', '0.9', '0.8')}"
    )


def test_an_inline_unreleased_link_only_moves_forward(save):
    path = save(f"## [Unreleased]({HOME}/compare/v1.0...HEAD)\n\n{OLD}", "a.md")
    assert "/v1.1...HEAD" in prepend(path, notes("v1.1"))
    assert "/v1.1...HEAD" in prepend(path, notes("v1.0.1", wick=True, range="v1.0..v1.0.1"))


def released(repo, text):
    """The path of a changelog that was `text` at v1.0, one feature ago."""
    repo.commit("Start", {"CHANGELOG.md": text})
    repo.git("tag", "v1.0")
    repo.commit("Add a lamp", {"lamp.py": "1\n"})
    return repo.path / "CHANGELOG.md"


def test_placeholders_stay_under_unreleased(repo):
    top = f"{TOP}Add yours.\n\n### Added\n\n- _Yours here._\n\n### Removed\n\n"
    path = released(repo, top + OLD)
    release = changelog(repo=repo.path, release="v1.1")
    assert prepend(path, release).startswith(f"{top}## [1.1]")
    path.write_text(top.replace("here._\n", "here._\n- Mine\n") + OLD)
    above, below = prepend(path, release).split("## [1.1]")
    assert above == top
    assert re.match(r".*\n\n### Added\n\n- Mine\n- Add a lamp.*\n\n## \[1.0\]", below)


@pytest.mark.parametrize("mine", ["", "- Mine\n\n"])
def test_a_version_that_was_never_tagged_is_replaced(repo, mine):
    links = f"\n[1.0]: {HOME}/compare/v0.9...v1.0\n"
    path = released(repo, TOP + OLD + links)
    path.write_text(TOP + mine + OLD + links)
    prepend(path, changelog(repo=repo.path, release="v1.1"))
    repo.commit("Remove the wick", {"lamp.py": "2\n"})
    text = prepend(path, changelog(repo=repo.path, release="v2.0"))
    assert (text.count("Add a lamp"), text.count("[2.0]"), "[1.1]" in text) == (1, 2, False)
    repo.git("tag", "v2.0")
    repo.commit("Fix the lens", {"lamp.py": "3\n"})
    assert "## [2.0]" in prepend(path, changelog("v1.0..HEAD", repo=repo.path, release="v3.0"))


def test_filtered_notes_do_not_replace_fuller_ones(repo):
    path = released(repo, OLD)
    fixes = Filter(kinds=["fix"])
    for subject in ("Fix the wick", "Fix the lens"):
        repo.commit(subject, {"lamp.py": f"# {subject}\n1 + {len(subject)}\n"})
        assert subject in prepend(path, changelog(repo=repo.path, where=fixes))
    prepend(path, changelog(repo=repo.path))
    with pytest.raises(InputError, match="these filtered notes lack"):
        prepend_changelog(changelog(repo=repo.path, where=fixes), path)
