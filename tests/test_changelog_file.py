"""Reading changelog files."""

import pytest

from commitlens.notes.file.read import is_changelog, read_changelog


def outline(text, name="CHANGELOG.md"):
    releases = read_changelog(text, name).releases
    return [(r.version, [(note.section, note.text) for note in r.notes]) for r in releases]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_notes_are_whole_and_know_their_lines(newline):
    text = """# Lamp 2.0

- [Contents](#contents)

## [Unreleased]

<!-- Write like this:
- Fix a thing -->

### Added

We added:

- A wick that
  burns longer <!-- or not -->
  - in the rain,
    too

  Trim it:

  ```sh
  # 1.0
  trim
  ```
* A lens
and its case

## [2.0.1](https://example.org/2.0.0...2.0.1) - 2024-05-01

Only the docs changed.

[Unreleased]: https://example.org/next
""".replace("\n", newline)
    wick = "A wick that burns longer\n  - in the rain, too\n\nTrim it:\n\n```sh\n# 1.0\ntrim\n```"
    assert outline(text) == [
        (None, [("Added", wick), ("Added", "A lens and its case")]),
        ("2.0.1", [(None, "Only the docs changed.")]),
    ]
    new, old = read_changelog(text, "a.md").releases
    assert [(r.first_line, r.last_line) for r in (new, old)] == [(5, 27), (28, 32)]
    assert [(note.first_line, note.last_line) for note in new.notes] == [(14, 24), (25, 26)]


def test_rst_with_a_date_below_each_heading():
    text = (
        "====\nNews\n====\n\n..\n   0.1\n   ---\n\nVersion 1.1\n-----------\n\nUnreleased\n\n"
        "-   Trim\n    it.\n\n.. _one:\n\nVersion 1.0\n-----------\n\nReleased 2024-05-01\n\n"
        "Fixes\n~~~~~\n\n-   Light it.\n"
    )
    assert outline(text, "a.rst") == [
        (None, [(None, "Trim it.")]),
        ("1.0", [("Fixes", "Light it.")]),
    ]
    new, old = read_changelog(text, "a.rst").releases
    assert (new.planned, old.first_line) == ("1.1", 17)


def test_plain_text_without_bullets():
    text = "Needs Python 3.9\n\nver 1.1:\n\tTrim\n\t\tit.\n\tFill it.\n\nver 1.0:\n\tLight it.\n"
    assert outline(text, "ChangeLog") == [
        ("1.1", [(None, "Trim it."), (None, "Fill it.")]),
        ("1.0", [(None, "Light it.")]),
    ]


def test_releases_and_sections_with_the_same_underline():
    text = (
        "Lamp 1.0 release notes\n======\n\n======\nLamp 1.0 RC1  Released Mon May 6 12:00:00 UTC"
        " 2024\n======\n\nAbout the 1.0 release\n======\n\n* Light it\n"
    )
    assert outline(text, "00-RELEASENOTES") == [
        ("1.0 RC1", [("About the 1.0 release", "Light it")])
    ]


@pytest.mark.parametrize(
    ("title", "version"),
    [
        ("1.2.3 / 2024-05-01", "1.2.3"), ("v1.2.3-rc.1 (May 1st, 2024)", "v1.2.3-rc.1"),
        ("lamp 1.2b1 (1.5.2024)", "1.2b1"), ("2024.5.1", "2024.5.1"), ("Version 12", "12"),
        ("[Aurora] - 2024-05-01", "Aurora"), ("2024-05-01", "2024-05-01"), ("Next", None),
        ("main / unreleased", None), ("v1.3 (FUTURE)", None), ("In development", None),
        ("1.3 - TBD", None), ("1.3 (2024-xx-xx)", None),
    ],
)  # fmt: skip
def test_a_title_gives_its_version(title, version):
    assert outline(f"# News\n\n## {title}\n\n### Python 3.9\n\n- A\n\n## Next steps\n") == [
        (version, [("Python 3.9", "A")])
    ]


def test_an_outer_heading_ends_a_release():
    assert outline("## 1.0\n\n- A\n\n# Thanks\n\n- Ada\n") == [("1.0", [(None, "A")])]


def test_names():
    yes = [
        "CHANGELOG.md", "CHANGES.rst", "NEWS", "HISTORY", "ChangeLog", "docs/changelog.rst",
        "RELEASE-NOTES", "00-RELEASENOTES", "CHANGELOG-1.30.md", "release-notes/version-3.7.md",
    ]  # fmt: skip
    no = [
        "changelog.py", ".github/changelog.yml", "bin/history", "docs/change-logging.md",
        "changelog/123.bugfix.rst", "changes/123.md", "docs/1.0.md", "News-2.html",
    ]  # fmt: skip
    assert [name for name in yes + no if is_changelog(name)] == yes


def test_bare_headings_whose_wording_changed():
    old = "".join(f"= Version 1.{n} released 2015-02-1{n}\n   * Old\n\n" for n in (3, 2, 1))
    new = "= Sea Lamp 2.0 branch released 2025-06-30\n\nSecurity\n   * Mend the lock\n\n"
    releases = read_changelog(new + old, "ChangeLog").releases
    assert [release.version for release in releases] == ["2.0", "1.3", "1.2", "1.1"]
    assert [(note.section, note.text) for note in releases[0].notes] == [
        ("Security", "Mend the lock")
    ]


def test_the_letter_o_as_a_bullet():
    text = "1.1\n---\n\no    Add a lamp\no LAMP-2: Limpar\n  o farol\n"
    (release,) = read_changelog(text, "RELEASE-NOTES.txt").releases
    assert [note.text for note in release.notes] == ["Add a lamp", "LAMP-2: Limpar o farol"]


@pytest.mark.parametrize("name", ["a.md", "a.rst", "NEWS"])
def test_line_ends_do_not_matter(name):
    text = "1.1\n---\n\n- A\n  lamp\n\n1.0\n---\n\n- B\n"
    for newline in ("\r", "\r\n"):
        assert read_changelog(text.replace("\n", newline), name) == read_changelog(text, name)


def test_only_the_newest_releases_are_read_if_asked():
    text = "".join(f"## 1.{n}\n\n" + "- A\n" * 70 + "\n" for n in range(99, 0, -1))
    some = read_changelog(text, "a.md", releases=3).releases
    assert 3 <= len(some) < 20
    assert some == read_changelog(text, "a.md").releases[: len(some)]


@pytest.mark.parametrize("slip", ["```sh", "<!-- to do", "<details>", "[a]:"])
def test_an_unclosed_block_hides_no_release(slip):
    assert outline(f"## 1.1\n\n- A\n\n{slip}\n## 1.0\n\n    - B\n[b]: https://example.org\n") == [
        ("1.1", [(None, "A")]),
        ("1.0", [(None, "B")]),
    ]


def test_sections_at_the_releases_level_or_as_bullets():
    text = "## 1.1\n\n## What's Changed\n* A\n\n## 1.0\n\n* Fixed:\n  * B\n* Trim (#2):\n  * C\n"
    assert outline(text) == [
        ("1.1", [("What's Changed", "A")]),
        ("1.0", [("Fixed", "B"), (None, "Trim (#2):\n  * C")]),
    ]
    assert outline("## Unreleased\n\n- New lamps:\n  - A\n") == [
        (None, [(None, "New lamps:\n  - A")])
    ]
