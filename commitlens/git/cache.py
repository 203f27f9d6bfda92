"""Fetch a submodule's commits, without trees or blobs, into a cache of our own.

The URL comes from a pull request, which anyone may have written.
"""

import hashlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import git

from commitlens.errors import GitError
from commitlens.git.clone import HOOK_VARIABLES, Clone
from commitlens.git.process import failure
from commitlens.urls import public_url

_ENVIRONMENT = {
    # As `git submodule` does: only http, https, ssh and git, unless the user's settings allow more.
    "GIT_PROTOCOL_FROM_USER": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_FETCH = ("fetch", "--quiet", "--filter=tree:0", "--no-recurse-submodules", "--no-auto-gc")
_REFS = ("--prune", "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
# As git itself fetches what a partial clone lacks.
_FETCH_OBJECTS = (
    "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--filter=blob:none",
    "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "origin",
)  # fmt: skip
_IDS_AT_ONCE = 700
_DEPTHS = ("--depth=100", "--deepen=1000", "--unshallow")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("COMMITLENS_CACHE") or user_cache_path("commitlens")) / "submodules"


def deepening(
    url: str, commits: list[str], timeout: float, keep: Callable[[Clone], Clone]
) -> Generator[Clone, None, None]:
    """Yield the cache for `url`, with more history each time, until it is whole.

    All of it together may take `timeout` seconds. `keep` takes over each clone, to close it.
    """
    deadline = time.monotonic() + timeout
    algorithm = "sha256" if any(len(id) == 64 for id in commits) else "sha1"
    folder, online = _cache_of(url, algorithm, timeout, deadline)

    def reopened() -> Clone:
        """Return the cache as it is now. A clone remembers what it saw before a fetch."""
        return keep(Clone(folder, secondary=True))

    with _claimed(folder, algorithm, deadline):
        fresh = not reopened().refs
        for step, depth in enumerate(_DEPTHS):
            online(*_FETCH, *([depth] if step or fresh else []), *_REFS)
            if not step:  # the remote's HEAD may name no branch
                online("remote", "set-head", "origin", "--auto", needed=False)
            repo = reopened()
            absent = set(commits) - repo.find_objects(commits, "commit").keys()
            # On no branch or tag. Some servers give it all the same.
            if absent and (step == len(_DEPTHS) - 1 or not repo.boundary):
                for id in absent:
                    online(*_FETCH, "origin", id, needed=False)
                repo = reopened()
            yield repo
            if not repo.boundary:
                return


def with_files(
    url: str, commits: list[str], is_wanted: Callable[[str], bool], timeout: float,
    keep: Callable[[Clone], Clone],
) -> Clone:  # fmt: skip
    """Return the cache for `url`, with the trees and the wanted files of `commits`."""
    deadline = time.monotonic() + timeout
    algorithm = "sha256" if len(commits[0]) == 64 else "sha1"
    folder, online = _cache_of(url, algorithm, timeout, deadline)

    def completed(ids: set[str], kind: str) -> Clone:
        """Return the cache once it has these objects."""
        with Clone(folder, secondary=True) as before:
            absent = sorted(ids - before.find_objects(ids, kind).keys())
        for at in range(0, len(absent), _IDS_AT_ONCE):
            online(*_FETCH_OBJECTS, *absent[at : at + _IDS_AT_ONCE])
        return keep(Clone(folder, secondary=True))

    with _claimed(folder, algorithm, deadline):
        with Clone(folder, secondary=True) as repo:
            roots = {repo.tree_id(id) or "" for id in commits}
        repo = completed(roots, "tree")
        listed = (item for id in commits for item in (repo.tree(id).blobs or {}).items())
        return completed({blob for path, blob in listed if is_wanted(path)}, "blob")


def _cache_of(
    url: str, algorithm: str, timeout: float, deadline: float
) -> tuple[Path, Callable[..., None]]:
    """Return the folder for `url`, and a function that runs git there with `url` as its origin."""
    if url.startswith("-") or not url.isprintable():
        raise GitError("the URL is not one that git accepts for a submodule")
    # A job's token is new each time, and must not outlive the job in the cache.
    key = algorithm + public_url(url) + url.partition("?")[2]
    folder = cache_folder().absolute() / hashlib.sha256(key.encode()).hexdigest()[:24]
    slot = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = _ENVIRONMENT | {
        "GIT_CONFIG_COUNT": str(slot + 1),
        f"GIT_CONFIG_KEY_{slot}": "remote.origin.url",
        f"GIT_CONFIG_VALUE_{slot}": url,
    }

    def online(*args: str, needed: bool = True) -> None:
        try:
            _run_online(folder, args, env, max(deadline - time.monotonic(), 0.01))
        except GitError:
            if time.monotonic() >= deadline:
                raise GitError(f"no answer within {timeout:g} seconds; see --timeout") from None
            if needed:
                raise

    return folder, online


def _run_online(folder: Path, args: Sequence[str], env: dict[str, str], timeout: float) -> None:
    """Run a git command that may use the network, with no terminal to ask on."""
    # GitPython can set a variable, but not remove one.
    unset = [f"-u{name}" for name in HOOK_VARIABLES if name in os.environ]
    command = [*(["env", *unset] if unset else []), "git", f"--git-dir={folder}", *args]
    running = git.Git(folder).execute(command, as_process=True, env=env, start_new_session=True)
    assert running.proc
    with running.proc as process:
        try:
            _, error = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise GitError(f"no answer within {timeout:g} seconds") from None
        finally:
            if process.poll() is None and hasattr(os, "killpg"):  # with ssh and other helpers
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    if process.returncode:
        raise failure(f"git {'fetch' if 'fetch' in args else args[0]} failed", error)


@contextmanager
def _claimed(folder: Path, algorithm: str, deadline: float) -> Iterator[None]:
    """Have the cache to ourselves, since jobs on one machine share it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        claim = (folder / "claim").open("w")
    except OSError as error:
        raise GitError(f"cannot create the cache {folder}: {error.strerror}") from error
    with claim:
        if sys.platform != "win32":
            import fcntl

            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if time.monotonic() >= deadline:
                    raise GitError(f"another process is using the cache {folder}")
                time.sleep(0.05)
            for stale in list(folder.rglob("*.lock")):  # of a fetch that ran out of time
                stale.unlink()
        if not (folder / "HEAD").exists():
            _initialise(folder, algorithm)
        yield


def _initialise(folder: Path, algorithm: str) -> None:
    """Write the few files of an empty bare repository. `git init` would heed a hook's variables."""
    (folder / "objects" / "pack").mkdir(parents=True, exist_ok=True)
    (folder / "refs").mkdir(exist_ok=True)
    settings = "[core]\nrepositoryformatversion = 1\nbare = true\n"
    extension = "[extensions]\nobjectformat = sha256\n" if algorithm == "sha256" else ""
    remote = f'[remote "origin"]\nfetch = {_REFS[2]}\n'
    (folder / "config").write_text(settings + extension + remote)
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
