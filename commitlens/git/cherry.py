"""The commits on one side of a fork whose patch is not on the other.

`git cherry` ignores indentation, and so takes a line moved into an `if` for the same change.
"""

from collections.abc import Callable, Hashable
from itertools import pairwise

from commitlens.errors import GitError
from commitlens.git.changes import load, with_patches
from commitlens.git.commits import walk
from commitlens.git.repository import Repository
from commitlens.model import Commit, Detail, FileChange


def without_equivalent(repo: Repository, old: str, new: str) -> set[str] | None:
    """Return the commits that only `old` leads to and that have no equal patch in `new`.

    A merge has no patch. It counts if it brings such a commit, or makes changes of its own.
    None if the clone lacks the trees or blobs to tell.
    """
    lost = walk(repo, [old, f"^{new}"], "--topo-order", "--reverse")
    gained = walk(repo, [new, f"^{old}"], "--no-merges")
    own = _unmatched(repo, [commit for commit in lost if not commit.is_merge], gained)
    edited = _with_edits(repo, [commit.id or "" for commit in lost if commit.is_merge])
    if own is None or edited is None:
        return None
    unmatched, after_one = own | edited, set[str]()
    for commit in lost:
        id, follows = commit.id or "", not after_one.isdisjoint(commit.parents or ())
        if follows and commit.is_merge:
            unmatched.add(id)
        if follows or id in unmatched:
            after_one.add(id)
    return unmatched


def _unmatched(repo: Repository, lost: list[Commit], gained: list[Commit]) -> set[str] | None:
    """Return those of `lost` whose change none of `gained` makes. Blob ids settle most."""
    load(repo, [*lost, *gained], Detail.PATHS)
    if any(commit.lacking for commit in (*lost, *gained)):
        return None
    same_blobs = {_key(commit, _blobs) for commit in gained}
    lost = [commit for commit in lost if _key(commit, _blobs) not in same_blobs]
    shared = {_key(c, _modes) for c in lost} & {_key(c, _modes) for c in gained}
    suspects = [commit for commit in (*lost, *gained) if _key(commit, _modes) in shared]
    patches = {commit.id: _key(commit, _patch) for commit in with_patches(repo, suspects)}
    if any(commit.lacking for commit in suspects):
        return None
    made = {patches[commit.id] for commit in gained if commit.id in patches}
    return {commit.id or "" for commit in lost if patches.get(commit.id) not in made}


def _key(commit: Commit, of_file: Callable[[FileChange], Hashable]) -> Hashable:
    return tuple((file.old_path, file.path, of_file(file)) for file in commit.files or ())


def _modes(file: FileChange) -> Hashable:
    return None if file.old_mode == file.new_mode else (file.old_mode, file.new_mode)


def _blobs(file: FileChange) -> Hashable:
    return _modes(file), file.old_blob, file.new_blob


def _patch(file: FileChange) -> Hashable:
    """Return the lines with their context, but not their numbers or trailing white space."""
    lines = tuple(line.rstrip() for line in file.patch.split("\n") if not line.startswith("@@"))
    return (_modes(file), lines) if file.patch or file.old_blob == file.new_blob else _blobs(file)


def _with_edits(repo: Repository, merges: list[str]) -> set[str] | None:
    """Return the merges that make changes of their own; None if a partial clone cannot tell."""
    try:
        combined = merges and repo.text(
            "diff-tree", "--stdin", "--cc", "--no-ext-diff", lines=merges
        )
    except GitError:
        if repo.is_partial:
            return None
        raise
    pairs = pairwise((combined or "").split("\n"))
    return {id for id, after in pairs if after.startswith("diff ")} & {*merges}
