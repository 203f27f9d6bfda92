"""Find a repository, and run git in it so that no setting of the user's changes the answer."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from commitlens.errors import GitError
from commitlens.urls import public_url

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
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_HOOK_VARIABLES = (
    *_PLACES, "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
)  # fmt: skip
DEEPEN = "deepen the clone with `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"
REFETCH = "fetch the rest with `git fetch --refetch --no-filter`"


def find_root(start: Path) -> Path | None:
    """The top of the repository around `start`. GitPython is too slow to import for this."""
    return next(filter(is_repository, (start.resolve(), *start.resolve().parents)), None)


def find_repository(start: Path | None = None) -> "Repository | None":
    """Return the repository around `start`; by default the one that git would use here."""
    if start is None and os.environ.get("GIT_DIR"):
        return Repository(None)
    root = find_root(start or Path.cwd())
    return Repository(root) if root else None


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

    def __init__(self, folder: Path | None, *, secondary: bool = False) -> None:
        """Open the repository at `folder`, or else at GIT_DIR. Raises if git refuses it.

        A `secondary` repository, such as a submodule's, ignores the variables of a git hook.
        """
        start = (folder or Path.cwd()).resolve()
        self._git, self._environment = _gitpython().Git(start), dict(_ENVIRONMENT)
        self._options = [*_OPTIONS]
        # GitPython can set a variable, but not remove one.
        hook = (
            _HOOK_VARIABLES if secondary else _PLACES if folder and "GIT_DIR" in os.environ else ()
        )
        unset = [f"-u{name}" for name in hook if name in os.environ]
        self._launcher = ["env", *unset] if unset else []
        if secondary:  # it was named, and so is no "implicit" bare repository
            self._environment["GIT_DIR"] = str(
                start / ".git" if (start / ".git").exists() else start
            )
        query = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel")
        with self.process(*query) as process:
            out, error = process.communicate()
        # Without a work tree, git answers the first two and then fails.
        places = [start / os.fsdecode(line) for line in out.split(b"\n")[:-1]]
        if len(places) < 2:
            raise _failure(f"git cannot open {start}", error)
        self.git_dir, self.common_dir = (place.resolve() for place in places[:2])
        self.work_tree = next((p for p in places[2:] if p != self.git_dir), None)
        if not self.work_tree and self.is_partial:  # git would stop for lack of HEAD:.mailmap
            self._options += ["-c", "mailmap.blob="]
        if not folder:  # the variables may be relative to the current folder
            self._environment["GIT_DIR"] = str(self.git_dir)
            self._environment |= {"GIT_WORK_TREE": str(self.work_tree)} if self.work_tree else {}
            self._git = _gitpython().Git(self.work_tree or start)

    @property
    def boundary(self) -> frozenset[str]:
        """The commits at which a shallow clone ends. Git shows them without parents."""
        shallow = self.common_dir / "shallow"
        return frozenset(shallow.read_text().split() if shallow.exists() else ())

    @property
    def is_partial(self) -> bool:
        """Whether the clone has fetched with a filter. An empty one becomes so by a fetch."""
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    @property
    def lacks_trees(self) -> bool:
        filters = (v for k, v in self.settings.items() if k.endswith(".partialclonefilter"))
        return self.is_partial and any(not value.startswith("blob:") for value in filters)

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        listed = self.text("config", "-z", "--get-regexp", r"^(remote|branch)\.", check=False)
        return [entry.partition("\n")[::2] for entry in listed.split("\0") if entry]

    @cached_property
    def settings(self) -> dict[str, str]:
        """The remotes, and the branches' upstreams. Of several values, the last."""
        return dict(self._settings)

    def has_remote(self, name: str) -> bool:
        return f"remote.{name}.url" in self.settings

    def refspecs(self, remote: str = "origin") -> list[str]:
        return [value for key, value in self._settings if key == f"remote.{remote}.fetch"]

    def fetches(self, ref: str = "refs/heads/*", remote: str = "origin") -> bool:
        """Whether a fetch would get `ref`; by default, every branch. Tags follow their commits."""
        sources = [spec.lstrip("+").partition(":")[0] for spec in self.refspecs(remote)]
        wanted = "refs/heads/*" if ref.startswith("refs/tags/") else ref
        return any(fnmatchcase(wanted, source) for source in sources or ["refs/heads/*"])

    @property
    def skips_tags(self) -> bool:
        return self.settings.get("remote.origin.tagopt") == "--no-tags"

    @property
    def remote_url(self) -> str | None:
        """The URL of origin, or else of the first remote, without secrets."""
        return self.fetch_url and public_url(self.fetch_url)

    @property
    def fetch_url(self) -> str | None:
        """`remote_url` with any credentials that it has. It is only for fetching."""
        urls = {
            k: v for k, v in self.settings.items() if k.startswith("remote.") and k.endswith(".url")
        }
        return urls.get("remote.origin.url") or next(iter(urls.values()), None)

    @contextmanager
    def process(
        self, *args: str, stdin: Any = subprocess.PIPE, env: dict[str, str] = _OFFLINE, **popen: Any
    ) -> Iterator["subprocess.Popen[bytes]"]:
        command = [*self._launcher, self._git.GIT_PYTHON_GIT_EXECUTABLE, *self._options, *args]
        env = self._environment | env
        running = self._git.execute(command, istream=stdin, as_process=True, env=env, **popen)
        with running.proc as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> bytes:
        """Return git's output, given `lines` on its standard input.

        Without `check`, exit code 1 passes: it is how git says "none". Any other failure raises.
        """
        with self.process(*args) as process:
            out, error = process.communicate(_encoded(lines))
        if process.returncode not in ((0,) if check else (0, 1)):
            raise _failure(f"git {args[0]} failed", error)
        return out

    def text(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> str:
        return self.run(*args, lines=lines, check=check).decode(errors="replace").removesuffix("\n")

    def stream(self, *args: str, lines: Iterable[str], config: str = "") -> Iterator[bytes]:
        """Git's output in pieces, while git goes on working. `config` is one NAME=VALUE."""
        command = ("-c", config, *args) if config else args
        with tempfile.TemporaryFile() as stdin:
            stdin.write(_encoded(lines))
            stdin.seek(0)
            with self.process(*command, stdin=stdin, env=_OFFLINE | {"GIT_FLUSH": "0"}) as process:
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
            raise _failure(f"git {args[0]} failed", b"".join(errors))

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
            raise _failure(f"git {args[0]} failed", error)


def _widen(pipe: int) -> None:
    """Let git run further ahead of its reader, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _failure(what: str, stderr: bytes) -> GitError:
    """Return git's reason as the error, and whatever git said after it as the hint."""
    lines = [line.strip() for line in stderr.decode(errors="replace").strip().split("\n")]
    at = next((n for n, line in enumerate(lines) if line.startswith(("fatal:", "error:"))), 0)
    advice = " ".join(filter(None, lines[at + 1 : at + 6]))
    return GitError(f"{what}: {lines[at].removeprefix('fatal: ')}", advice or None)
