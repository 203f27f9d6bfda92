"""Find a repository, and run git in it so that no setting of the user's changes the answer."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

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
DEEPEN = "deepen the clone with `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"


def find_root(start: Path) -> Path | None:
    """The top of the repository around `start`. GitPython is too slow to import for this."""
    return next(filter(is_repository, (start.resolve(), *start.resolve().parents)), None)


def find_repository(start: Path) -> "Repository | None":
    return Repository(root) if (root := find_root(start)) else None


def is_repository(folder: Path) -> bool:
    bare = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")  # noqa: PTH112, PTH113
    return bare or os.path.exists(folder / ".git")  # noqa: PTH110


def _gitpython() -> Any:
    try:
        import git
    except ImportError as error:
        raise GitError(
            "git is not installed, or not on PATH", "install it, or read mail alone with --no-repo"
        ) from error
    return git


class Repository:
    """A work tree, linked worktree or bare repository. Only plumbing runs in it."""

    def __init__(self, folder: Path, *, secondary: bool = False) -> None:
        """A `secondary` repository, such as a submodule's, ignores the variables of a git hook."""
        git = _gitpython()
        try:
            found = git.Repo(folder, expand_vars=False)
        except (git.GitError, OSError, ValueError) as error:
            raise GitError(f"not a git repository: {folder}") from error
        self.git_dir = Path(found.git_dir).resolve()
        self.common_dir = Path(found.common_dir).resolve()
        self.work_tree = folder.resolve() if (folder / ".git").exists() else None
        self._git = git.Git(self.work_tree or self.git_dir)
        self._environment = dict(_ENVIRONMENT)
        if secondary or "GIT_DIR" in os.environ:
            self._environment["GIT_DIR"] = str(self.git_dir)
        if secondary:
            self._environment |= {
                "GIT_WORK_TREE": str(self.work_tree or self.git_dir),
                "GIT_INDEX_FILE": str(self.git_dir / "index"),
                "GIT_OBJECT_DIRECTORY": str(self.common_dir / "objects"),
            }

    @property
    def boundary(self) -> frozenset[str]:
        """The commits at which a shallow clone ends. Git shows them without parents."""
        shallow = self.common_dir / "shallow"
        return frozenset(shallow.read_text().split() if shallow.exists() else ())

    @cached_property
    def is_partial(self) -> bool:
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    @cached_property
    def lacks_trees(self) -> bool:
        filters = (v for k, v in self.settings.items() if k.endswith(".partialclonefilter"))
        return self.is_partial and any(not value.startswith("blob:") for value in filters)

    @cached_property
    def settings(self) -> dict[str, str]:
        """The remotes, and the branches' upstreams."""
        listed = self.text("config", "-z", "--get-regexp", r"^(remote|branch)\.", check=False)
        return dict(entry.partition("\n")[::2] for entry in listed.split("\0") if entry)

    @property
    def remote_url(self) -> str | None:
        urls = {
            k: v for k, v in self.settings.items() if k.startswith("remote.") and k.endswith(".url")
        }
        return urls.get("remote.origin.url") or next(iter(urls.values()), None)

    @contextmanager
    def process(
        self, *args: str, stdin: Any = subprocess.PIPE, env: dict[str, str] = _OFFLINE, **popen: Any
    ) -> Iterator["subprocess.Popen[bytes]"]:
        command = [self._git.GIT_PYTHON_GIT_EXECUTABLE, *_OPTIONS, *args]
        env = self._environment | env
        running = self._git.execute(command, istream=stdin, as_process=True, env=env, **popen)
        with running.proc as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> bytes:
        """Git's output, given `lines` on its standard input."""
        with self.process(*args) as process:
            out, error = process.communicate(_encoded(lines))
        if check and process.returncode:
            raise _failure(args, error)
        return out

    def text(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> str:
        return self.run(*args, lines=lines, check=check).decode(errors="replace").removesuffix("\n")

    def stream(self, *args: str, lines: Iterable[str]) -> Iterator[bytes]:
        """Git's output in pieces, while git goes on working."""
        with tempfile.TemporaryFile() as stdin:
            stdin.write(_encoded(lines))
            stdin.seek(0)
            with self.process(*args, stdin=stdin, env=_OFFLINE | {"GIT_FLUSH": "0"}) as process:
                out, err = process.stdout, process.stderr
                assert out and err
                _widen(out.fileno())
                errors: list[bytes] = []
                drain = threading.Thread(target=lambda: errors.append(err.read()), daemon=True)
                drain.start()
                try:
                    yield from iter(lambda: os.read(out.fileno(), 1 << 20), b"")
                    process.wait()
                finally:
                    process.kill()
                    drain.join()
        if process.returncode:
            raise _failure(args, b"".join(errors))

    def run_online(self, *args: str, env: dict[str, str], timeout: float) -> None:
        """Run a command that may use the network, with no terminal to ask on."""
        with self.process(*args, env=env, start_new_session=True) as process:
            try:
                _, error = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                raise GitError(f"no answer within {timeout:g} seconds") from None
            finally:
                if process.poll() is None and hasattr(os, "killpg"):  # with ssh and other helpers
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise _failure(args, error)


def _widen(pipe: int) -> None:
    """Let git run further ahead of its reader, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _failure(args: tuple[str, ...], stderr: bytes) -> GitError:
    lines = stderr.decode(errors="replace").strip().split("\n")
    cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
    return GitError(f"git {args[0]} failed: {cause.removeprefix('fatal: ')}")
