"""Footers that announce breaks, and trailers that give or waive a note."""

import pytest

from commitlens.messages.footers import Said, breaking, notes_in


def test_each_breaking_footer_is_a_line():
    message = "Rework\n\nBREAKING CHANGE: metres\nnow\nBREAKING CHANGE: no fathoms"
    assert breaking("Rework", message) == (True, "metres now\nno fathoms")


@pytest.mark.parametrize(
    "body",
    [
        "Changelog: skip",
        "It is internal.\nRelease note: None",
        "Why.\n\nChangelog: skip\nFixes #12\nSigned-off-by: Io <io@example.org>\n",
        "Epic: none\nRelease note: None\n\nRelease justification: low risk",
        "Release note: None - it changes\nno behaviour",
        "Changelog: skip\n\n<!-- Say why -->\n\n(cherry picked from commit 1a2b3c4)",
        "Changelog-None:",
    ],
)
def test_a_closing_trailer_waives_the_note(body):
    assert notes_in(f"Moor the buoys\n\n{body}") == [Said(None)]


@pytest.mark.parametrize(
    "body",
    [
        "Authors may write\nChangelog: skip\nto leave a commit out.",
        "Authors may write\nChangelog: skip",
        "Write this:\n\nChangelog: skip\n\nIt leaves a commit out.",
        "Changelog: skip\nis what authors write.",
        "It used to heed\nChangelog: none, which hid\nthe commit.",
    ],
)
def test_a_line_of_prose_waives_nothing(body):
    assert notes_in(f"Moor the buoys\n\n{body}") == []


def test_a_note_keeps_its_lines():
    (said,) = notes_in("Moor\n\n```release-note\n- **Buoys** stay:\n  - red\n  - green\n```")
    assert said.verbatim == "**Buoys** stay:\n- red\n- green"
