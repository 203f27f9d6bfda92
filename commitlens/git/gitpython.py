"""Accept a caller's GitPython `Repo`. GitPython is slow to import, so little else loads it."""

from pathlib import Path

from git import Repo

from commitlens.errors import InputError

__all__ = ["Repo", "folder_of"]


def folder_of(repo: object) -> Path:
    """Return the work tree of a `Repo`, or the repository itself if it is bare."""
    if not isinstance(repo, Repo):
        raise InputError(f"repo must be a folder or a git.Repo, not {type(repo).__name__}")
    return Path(repo.working_tree_dir or repo.git_dir)
