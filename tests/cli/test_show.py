"""The face of `show` and `verify`."""

import os
import pty
import re
import subprocess
import sys

import pytest

from fixtures.sample import MAIL

STAND_IN = MAIL.with_name("213ab09.eml")


def on_a_terminal(*arguments, **env):
    reader, writer = pty.openpty()
    command = [sys.executable, "-m", "commitlens", *arguments]
    with subprocess.Popen(command, stdout=writer, env=os.environ | {"TERM": "xterm"} | env):
        os.close(writer)
        output = b""
        try:
            while chunk := os.read(reader, 65536):
                output += chunk
        except OSError:  # the other end has closed
            pass
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_the_text_view(cli, sample):
    id = sample.ids["feature"]
    out = cli("show", id[:7], "--stat", "--repo", sample.repo, "--mail", MAIL).out
    assert (
        out
        == f"""\
commit {id}
[LIGHT-7] Add the geographic range (#11)

Author    Noor Sample <noor@example.org>, 2024-05-08 11:00 UTC
Pushed    by mira to main of lighthouse, 2024-05-08 11:20 UTC
Git       verified: the clone agrees with the mail
Release   first in v0.2
Branches  main
Kind      feature (the subject starts with 'Add')
PR        #11
Links     https://github.com/example/lighthouse/commit/{id[:10]}
          https://github.com/example/lighthouse/pull/11

    It replaces old_reach, which ignored the eye.

Public API
  breaking  light.beam.old_reach: function was removed
  new       light.beam.geographic_range: function was added

2 files, +6 -2
  src/light
    M +3 -2 beam.py  source, Python
            + geographic_range
            - old_reach
  tests
    A +3 -0 test_beam.py  test, Python
"""
    )


def test_it_fits_eighty_columns(cli):
    out = cli("show", "213ab09", "--stat", "--mail", STAND_IN).out
    assert max(map(len, out.split("\n"))) <= 80


def test_colour_is_for_terminals_and_changes_no_word(cli):
    arguments = ("show", "213ab09", "--mail", str(STAND_IN))
    plain = cli(*arguments).out
    coloured = on_a_terminal(*arguments, PAGER="")
    assert "\x1b[" in coloured and "\x1b" not in plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
    assert on_a_terminal(*arguments, PAGER="", NO_COLOR="1") == plain


def test_long_output_goes_through_the_pager():
    out = on_a_terminal("show", "213ab09", "--mail", STAND_IN, PAGER="sed s/^/paged/", LINES="10")
    assert all(line.startswith("paged") for line in out.splitlines())
    assert "FInplaceIdentity" in out


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_control_characters_never_reach_the_terminal(cli, repo, format):
    nasty = "\x1b]0;title\x07\x9b\u202e"
    repo.commit(
        f"Sub{nasty}\n\nBody{nasty}", {f"f{nasty}.py": f"x = '{nasty}'\n"}, f"A{nasty}z <a@b.c>"
    )
    out = cli("show", "--repo", repo, "--format", format).out
    assert not set("\x1b\x07\x9b\u202e") & set(out)
    assert out.count("0;title") >= 5


def test_markdown_fences_outlast_the_diffs_own(cli, repo):
    repo.commit("Add a | b", {"a|b.md": "```\ncode\n```\n"})
    out = cli("show", "--repo", repo, "--format", "markdown").out
    assert "| `a\\|b.md` | added | +3 -0 | (root) | docs |" in out
    assert out.endswith("````diff\n@@ -0,0 +1,3 @@\n+```\n+code\n+```\n````\n")


def test_verify_has_its_summary_first_and_fails_when_asked(cli, sample, tmp_path, monkeypatch):
    arguments = ("verify", "--repo", sample.repo, "--mail", MAIL)
    passed = cli(*arguments)
    assert passed.code == 0
    assert passed.out.startswith("8 announced commits in 8 pushes\n  6 verified\n  1 rewritten: ")
    assert cli(*arguments, "--fail-on", "gap,forced").code == 1
    assert cli(*arguments, "--format", "json").json["failed"] is False
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "outputs"))
    step = cli(*arguments, "--fail-on", "forced", "--format", "github")
    assert step.out.startswith("::error title=Force pushes::mira force-pushed main")
    assert "failed=true\n" in (tmp_path / "outputs").read_text()
