"""Fetch a submodule's commits, without trees or blobs, into a cache of our own.

The URL comes from a pull request, which anyone may have written.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from commitlens.errors import GitError
from commitlens.git.objects import find_objects
from commitlens.git.repository import Repository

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
_DEPTHS = ("--depth=100", "--deepen=1000", "--unshallow")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("COMMITLENS_CACHE") or user_cache_path("commitlens")) / "submodules"


def deepening(url: str, commits: list[str], timeout: float) -> Iterator[Repository]:
    """Yield the cache for `url`, with more history each time, until it is whole.

    All of it together may take `timeout` seconds.
    """
    if url.startswith("-") or not url.isprintable():
        raise GitError("the URL is not one that git accepts for a submodule")
    deadline = time.monotonic() + timeout
    repo, fresh = _open(url, "sha256" if len(commits[0]) == 64 else "sha1")

    def online(*args: str) -> None:
        left = round(max(deadline - time.monotonic(), 0.1), 1)
        repo.run_online(*args, env=_ENVIRONMENT, timeout=left)

    for step, depth in enumerate(_DEPTHS):
        deeper = [depth] if step or fresh else []
        online(*_FETCH, *deeper, *_REFS)
        if not step:
            with suppress(GitError):  # the remote's HEAD may name no branch
                online("remote", "set-head", "origin", "--auto")
        present = find_objects(repo, commits, "commit")
        for id in commits:
            # On no branch or tag, or not this near a tip. Some servers give it all the same.
            if id not in present and (step == len(_DEPTHS) - 1 or not repo.boundary):
                with suppress(GitError):
                    online(*_FETCH, "origin", id)
        yield repo
        if not repo.boundary:
            return


def _open(url: str, algorithm: str) -> tuple[Repository, bool]:
    folder = cache_folder() / hashlib.sha256(f"{algorithm} {url}".encode()).hexdigest()[:24]
    try:
        if not (folder / "HEAD").exists():
            folder.mkdir(parents=True, exist_ok=True)
            _initialise(folder, algorithm)
    except OSError as error:
        raise GitError(f"cannot create the cache {folder}: {error.strerror}") from error
    repo = Repository(folder, secondary=True)
    repo.run("config", "--", "remote.origin.url", url)
    repo.run("config", "remote.origin.fetch", _REFS[2])
    return repo, not repo.text("for-each-ref", "--count=1")


def _initialise(folder: Path, algorithm: str) -> None:
    """Write the few files of an empty bare repository. `git init` would heed a hook's variables."""
    (folder / "objects" / "pack").mkdir(parents=True, exist_ok=True)
    (folder / "refs").mkdir(exist_ok=True)
    settings = "[core]\nrepositoryformatversion = 1\nbare = true\n"
    extension = "[extensions]\nobjectformat = sha256\n" if algorithm == "sha256" else ""
    (folder / "config").write_text(settings + extension)
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
