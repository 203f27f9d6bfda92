"""Run git so that no setting of the user's changes the answer, and nothing is fetched."""

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

from commitlens.errors import GitError

_OPTIONS = (
    "--no-replace-objects",
    "-c", f"core.attributesFile={os.devnull}",
    "-c", "core.fsmonitor=false",
    "-c", "core.bigFileThreshold=512m",
    "-c", "diff.suppressBlankEmpty=false",
)  # fmt: skip
_ENVIRONMENT = {"GIT_DIFF_OPTS": "", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "0"}
# A partial clone fetches what it lacks, unasked. Older versions heed only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_PIPE_ROOM = 4096  # bytes that any empty pipe takes without blocking
T = TypeVar("T")


class Git:
    """Starts git in one folder."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder, self.environment = folder, environment | _ENVIRONMENT
        self.options = [*_OPTIONS]

    def popen(self, args: Sequence[str], **streams: Any) -> "subprocess.Popen[bytes]":
        command, env = ["git", *self.options, *args], self.environment | _OFFLINE
        try:
            return subprocess.Popen(command, cwd=self.folder, env=env, **streams)
        except FileNotFoundError as error:
            hint = "install it, or read mail alone with --no-repo"
            raise GitError("git is not installed, or not on PATH", hint) from error

    def attempt(self, *args: str, lines: Iterable[str] = ()) -> tuple[int, bytes, bytes]:
        """Return git's exit code, output and error output, given `lines` on its standard input."""
        with self.popen(args, stdin=-1, stdout=-1, stderr=-1) as process:
            try:
                out, error = process.communicate(_encoded(lines))
            finally:
                process.kill()
        return process.returncode, out, error

    def run(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> bytes:
        """Return git's output.

        Without `check`, exit code 1 passes: it is how git says "none". Any other failure raises.
        """
        code, out, error = self.attempt(*args, lines=lines)
        if code not in ((0,) if check else (0, 1)):
            raise failure(f"git {_command_in(args)} failed", error)
        return out

    def text(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> str:
        return self.run(*args, lines=lines, check=check).decode(errors="replace").removesuffix("\n")

    def stream(self, *args: str, lines: Iterable[str] = ()) -> Iterator[bytes]:
        """Yield git's output in pieces, while git goes on working."""
        with Pending(self, args, lines, stdout=subprocess.PIPE) as pending:
            out = pending.process.stdout
            assert out
            yield from iter(lambda: os.read(out.fileno(), 1 << 20), b"")
            pending.wait()


class Pending(ExitStack):
    """A git command that works while we do other things. Its output waits in a file."""

    def __init__(
        self, git: Git, args: Sequence[str], lines: Iterable[str], stdout: int | None = None
    ) -> None:
        super().__init__()
        self._name = _command_in(args)
        given, self._out, self._error = (self.enter_context(TemporaryFile()) for _ in range(3))  # noqa: SIM115
        given.write(_encoded(lines))
        given.seek(0)
        self.process = git.popen(args, stdin=given, stdout=stdout or self._out, stderr=self._error)
        self.callback(_end, self.process)

    def __enter__(self) -> "Pending":
        return self

    def wait(self) -> bytes:
        """Return the output once git has ended. Raises if it failed."""
        code = self.process.wait()
        (file := self._error if code else self._out).seek(0)
        if code:
            raise failure(f"git {self._name} failed", file.read())
        return file.read()


class Batch:
    """A git process that answers one line after another. It starts when it is first asked."""

    def __init__(self, git: Git, *args: str) -> None:
        self._git, self._args = git, args
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self.close: Callable[[], object] = lambda: None

    def ask(self, lines: Sequence[str], read: Callable[[IO[bytes]], Iterator[T]]) -> list[T]:
        """Return what `read` makes of git's answers. They are fewer if git stopped on the way."""
        with self._lock:
            process = self._running()
            assert process.stdin and process.stdout
            data, writer = _encoded(lines), None
            if len(data) <= _PIPE_ROOM:
                _feed(process.stdin, data)
            else:
                writer = threading.Thread(target=_feed, args=(process.stdin, data), daemon=True)
                writer.start()
            answers: list[T] = []
            try:
                answers.extend(a for _, a in zip(lines, read(process.stdout), strict=False))
            finally:
                if len(answers) < len(lines):
                    process.kill()
                    process.wait()
                if writer:
                    writer.join()
            return answers

    def failure(self, line: str) -> GitError:
        """Return git's reason for stopping at `line`."""
        error = self._git.attempt(*self._args, lines=[line])[2]
        return failure(f"git {_command_in(self._args)} failed", error)

    def _running(self) -> "subprocess.Popen[bytes]":
        if not self._process or self._process.returncode is not None:
            self.close()
            streams = {"stdin": -1, "stdout": -1, "stderr": subprocess.DEVNULL, "bufsize": 1 << 16}
            self._process = process = self._git.popen(self._args, **streams)
            self.close = weakref.finalize(self, _end, process)
            if sys.platform == "linux" and process.stdout:
                import fcntl

                with suppress(OSError):  # so that git can run further ahead of its reader
                    fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
        return self._process


def _feed(stdin: IO[bytes], data: bytes) -> None:
    with suppress(BrokenPipeError):  # the reader sees that git has stopped
        stdin.write(data)
        stdin.flush()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _command_in(args: Sequence[str]) -> str:
    return args[2] if args[0] == "-c" else args[0]


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def failure(what: str, stderr: bytes) -> GitError:
    """Return git's reason as the error, and whatever git said after it as the hint."""
    lines = [line.strip() for line in stderr.decode(errors="replace").strip().split("\n")]
    at = next((n for n, line in enumerate(lines) if line.startswith(("fatal:", "error:"))), 0)
    advice = " ".join(filter(None, lines[at + 1 : at + 6]))
    return GitError(f"{what}: {lines[at].removeprefix('fatal: ')}", advice or None)
