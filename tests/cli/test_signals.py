"""A command that is interrupted or terminated stops, and leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

from fixtures.sample import MAIL

PROGRAM = """
import os, signal, sys
from commitlens.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # as it is, unless the tests run under nohup
{}
main()
"""
IN_A_FINALIZER = """
def trace(frame, event, argument):
    if frame.f_code.co_name == "__del__" and frame.f_globals["__name__"] == "subprocess":
        sys.settrace(None)
        signal.raise_signal(signal.SIGINT)
sys.settrace(trace)
"""
WHILE_WRITING = """
sys.addaudithook(lambda event, _: event == "shutil.copymode" and os.kill(os.getpid(), {}))
"""


def run(setup, *arguments, **env):
    command = [sys.executable, "-c", PROGRAM.format(setup), *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | env)


def test_ctrl_c_in_a_finalizer(sample, tmp_path):
    page = tmp_path / "page.html"
    done = run(IN_A_FINALIZER, "report", "v0.1..v0.2", "-o", page, "--repo", sample.repo)
    assert (done.returncode, done.stderr.strip(), page.exists()) == (130, "", False)


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGHUP, -1)]
)
@pytest.mark.parametrize("command", [("report", "-o"), ("changelog", "--prepend")])
def test_a_signal_while_a_file_is_written(sample, save, command, number, code):
    path = save("# Changelog\n", "out/CHANGELOG.md")
    options = ("v0.1..v0.2", "--repo", sample.repo, "--mail", MAIL)
    done = run(WHILE_WRITING.format(int(number)), *command, path, *options, TMPDIR=str(path.parent))
    assert (done.returncode, list(path.parent.iterdir())) == (code, [path])
    assert "geographic range" in path.read_text()
