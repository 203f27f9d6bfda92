"""Where results and warnings go, and what must not reach a terminal or a CI log with them."""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from commitlens.cli import progress
from commitlens.errors import InputError
from commitlens.markup import clean
from commitlens.render.terminal import Screen

if TYPE_CHECKING:
    from commitlens.render.github import Step

_WIDEST = 120
_PATIENCE = 30  # seconds; a reader may wait for us to end before it reads
# The runner of GitHub Actions obeys `::name` at the start of a line, and `##[name` anywhere.
_LINE_START = r"((?:^|(?<=[\r\n]))(?:[^\S\r\n]|\ufeff)*)"
_COMMANDS = (
    "(?:add-(?:mask|matcher|path)|debug|echo|(?:end)?group|error|internal-set-repo-path|notice"
    "|remove-matcher|save-state|set-env|set-output|stop-commands|warning)"
)
#: While the pager has the terminal, the lines for standard error that wait for it to end.
_waiting: list[str] | None = None


def screen(stream: TextIO | None = None, when: str = "auto") -> Screen:
    terminal = (stream or sys.stdout).isatty()
    colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    colour = colour if when == "auto" else when == "always"
    return Screen(min(shutil.get_terminal_size().columns, _WIDEST), colour)


def warn(message: str) -> None:
    _tell(f"{screen(sys.stderr).paint('warning:', 'yellow')} {clean(message)}")


class Listing:
    """Prints the results of a search, and says that none matches only if nothing was in doubt."""

    def __init__(self) -> None:
        self._warned = False

    def warn(self, message: str) -> None:
        self._warned = True
        warn(message)

    def emit(self, lines: Iterable[str], noun: str) -> None:
        lines = iter(lines)
        if first := list(islice(lines, 1)):
            emit(chain(first, lines))
        else:
            note(f"no {noun} is listed; see above" if self._warned else f"no {noun} matches")


def note(message: str) -> None:
    _tell(clean(message))


def complain(message: str, hint: str | None = None) -> None:
    _tell(f"{screen(sys.stderr).paint('error:', 'red', 'bold')} {clean(message)}")
    if hint:
        _tell(f"{screen(sys.stderr).paint('hint:', 'dim')} {clean(hint)}")


def _tell(line: str) -> None:
    if _waiting is None:
        _write([_without_workflow_commands(line) if _may_be_log(sys.stderr) else line], sys.stderr)
    else:
        _waiting.append(line)


def _is_file(stream: TextIO) -> bool:
    """Whether `stream` goes to a file or to /dev/null, so that nobody reads along."""
    try:
        found = os.fstat(stream.fileno())
        return stat.S_ISREG(found.st_mode) or os.path.samestat(found, Path(os.devnull).stat())
    except (OSError, ValueError):
        return False


def _may_be_log(stream: TextIO) -> bool:
    """Whether the runner of GitHub Actions may read `stream`. Its pipe looks like any other."""
    return os.environ.get("GITHUB_ACTIONS") == "true" and not _is_file(stream)


def _without_workflow_commands(text: str) -> str:
    """Return `text` with GitHub's workflow commands escaped. JSON keeps its value.

    No line of JSON starts with a colon, and it can have `##[` only inside a string.
    """
    if "::" in text:
        text = re.sub(f"{_LINE_START}::", r"\1\\::", text)
    return text.replace("##[", "##\\u005b")


def _write(lines: Iterable[str], stream: TextIO) -> None:
    """Print `lines` as they come, with the progress line out of their way."""
    is_terminal = stream.isatty()
    lines = iter(lines)
    for number, line in enumerate(lines if is_terminal else islice(lines, 20)):
        if is_terminal:
            progress.hide()
        elif not number:
            _leave_terminal_to_reader(stream)
        print(line, file=stream, flush=True)
        if is_terminal:
            progress.resume()
    while block := list(islice(lines, 20)):
        stream.write("\n".join(block) + "\n")


def _leave_terminal_to_reader(stream: TextIO) -> None:
    """End the progress line if `stream` is a pipe, whose reader may be a pager."""
    if not _is_file(stream):
        progress.end()


@contextmanager
def _quiet_pipe() -> Iterator[list[BrokenPipeError]]:
    """Catch a broken pipe on standard output, and put the error in the list that is yielded."""
    errors: list[BrokenPipeError] = []
    try:
        yield errors
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC) or error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or it fails again at exit
        if not isinstance(error, BrokenPipeError):
            raise
        errors.append(error)  # the reader has had enough


def was_read() -> bool:
    """Wait until the reader of a pipe has taken all our output; False if it left without."""
    if sys.platform == "win32":
        return True
    import fcntl
    import select
    import termios

    with suppress(OSError):
        if stat.S_ISFIFO(os.fstat(pipe := sys.stdout.fileno()).st_mode):
            (closing := select.poll()).register(pipe, select.POLLERR)
            for _ in range(_PATIENCE * 100):
                is_closed = closing.poll(10)
                if not any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))):
                    break
                if is_closed:
                    return False
    return True


def emit(lines: Iterable[str], warnings: Iterable[str] = ()) -> bool:
    """Print `lines` as they come, through the pager if they overflow a terminal.

    Returns whether the reader took them all.
    """
    lines = map(_without_workflow_commands, lines) if _may_be_log(sys.stdout) else iter(lines)
    pager = os.environ.get("PAGER", "less").strip() if sys.stdout.isatty() else ""
    page = bool(pager and shutil.which(pager.split()[0]))
    height = shutil.get_terminal_size().lines
    first = list(islice(lines, height if page else 1))
    if page and len(first) == height:
        delivered = _page(chain(first, lines), pager)
    else:
        with _quiet_pipe() as errors:
            _write(chain(first, lines), sys.stdout)
        delivered = not errors
    for warning in warnings:
        warn(warning)
    return delivered


def emit_bytes(data: bytes) -> None:
    """Write `data` unchanged, except to a terminal. Raises if a CI log might obey part of it."""
    if sys.stdout.isatty():
        emit(map(clean, data.decode(errors="replace").removesuffix("\n").split("\n")))
        return
    command = rf"(?i){_LINE_START}::{_COMMANDS}[ :]|##\[{_COMMANDS}[ \]]"
    if _may_be_log(sys.stdout) and re.search(command, data.decode(errors="replace")):
        raise InputError(
            "the output has a line that GitHub Actions would run as a workflow command",
            "redirect it to a file",
        )
    _leave_terminal_to_reader(sys.stdout)
    with _quiet_pipe():
        sys.stdout.buffer.write(data)


def _page(lines: Iterator[str], pager: str) -> bool:
    """Give `lines` to the pager, and return whether it took them all."""
    import subprocess

    global _waiting
    progress.end()
    environment = {"LESS": "FRX", **os.environ}
    process = subprocess.Popen(
        pager,
        shell=True,
        stdin=subprocess.PIPE,
        env=environment,
        text=True,
        errors="backslashreplace",
    )
    assert process.stdin
    _waiting = []
    try:
        with process.stdin:
            process.stdin.writelines(f"{line}\n" for line in lines)
    except BrokenPipeError:
        return False
    finally:
        while process.returncode is None:
            with suppress(KeyboardInterrupt):  # it is the pager's to handle
                process.wait()
        held, _waiting = _waiting, None
        for line in held:
            _tell(line)
    return not process.returncode


def emit_step(step: "Step", warnings: Iterable[str]) -> None:
    with _quiet_pipe():
        _write([*step.commands, *map(_without_workflow_commands, step.text)], sys.stdout)
    emit([], warnings)
    outputs = [f"{name}={value}" for name, value in step.outputs.items()]
    for variable, lines in (("GITHUB_STEP_SUMMARY", step.summary), ("GITHUB_OUTPUT", outputs)):
        if path := os.environ.get(variable):
            with Path(path).open("a", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in lines)
