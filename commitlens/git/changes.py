"""What commits change: their paths, which is cheap, and their patches.

A merge is taken against its first parent. What a shallow or partial clone lacks stays None.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

from commitlens.errors import GitError
from commitlens.git.clone import DEEPEN, Clone
from commitlens.git.trees import MAX_FILE, PATCH, RAW, SKIP_LARGE, TREES, Pair
from commitlens.model import GITLINK, Commit, Detail, FileChange, Status

_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "T": "typechanged"}
_LACKS = {
    "parent": f"the shallow clone ends here; {DEEPEN}",
    "trees": "the partial clone lacks its trees",
}
MAX_PATHSPEC = 20_000  # characters, well within every system's command line


def changed_paths(
    repo: Clone, pairs: Sequence[Pair], *, only_pins: bool = False
) -> list[list[FileChange] | None]:
    """Return each pair's files, without counts or renames; None where the clone cannot tell."""
    return [None if text is None else read_raw(text, only_pins) for text in _listings(repo, pairs)]


def _listings(repo: Clone, pairs: Sequence[Pair]) -> Iterator[bytes | None]:
    """Yield each pair's `--raw -z` listing, or None where the clone cannot tell."""
    readable = _readable(repo, pairs)
    texts = repo.diffs.raw([pair for pair in pairs if pair in readable])
    return (next(texts) if pair in readable else None for pair in pairs)


def empty_tree(repo: Clone) -> str:
    return repo.ask("hash-object", "-t", "tree", "--stdin")


def _readable(repo: Clone, pairs: Sequence[Pair]) -> set[Pair]:
    """Return the pairs that have no parent beyond a shallow clone's end, and have their trees."""
    if not (repo.boundary or repo.lacks_trees):
        return set(pairs)
    ids = set(repo.find_objects((id for pair in pairs for id in pair if id), "commit"))
    if repo.lacks_trees:
        roots = {id: repo.tree_id(id) or "" for id in ids}
        present = repo.find_objects(roots.values(), "tree")
        ids = {id for id, root in roots.items() if root in present}
    return {(id, parent) for id, parent in pairs if id in ids and (not parent or parent in ids)}


def read_raw(output: bytes, only_pins: bool = False) -> list[FileChange]:
    """Return the files of `--raw -z` output, or only its gitlinks and .gitmodules."""
    if only_pins and b"160000 " not in output and b".gitmodules" not in output:
        return []
    files, tokens = [], output.decode(errors="backslashreplace").split("\0")
    for token, path in zip(tokens[::2], tokens[1::2], strict=False):
        if only_pins and GITLINK not in token[:14] and path != ".gitmodules":
            continue
        old_mode, new_mode, old, new, letter = token[1:].split(" ")
        file = FileChange(path, None, _STATUS.get(letter, "modified"))
        if letter != "A":
            file.old_mode, file.old_blob = old_mode, old
        if letter != "D":
            file.new_mode, file.new_blob = new_mode, new
        files.append(file)
    return files


def pair_of(commit: Commit) -> Pair:
    return commit.id or "", commit.parents[0] if commit.parents else None


def load(repo: Clone, commits: Sequence[Commit], detail: Detail) -> None:
    """Read what each of the clone's `commits` still lacks of `detail`, or mark it `lacking`."""
    if detail >= Detail.PATCHES:
        deque(with_patches(repo, commits), maxlen=0)
    elif detail >= Detail.PATHS:
        deque(with_paths(repo, commits), maxlen=0)


def with_paths(repo: Clone, commits: Sequence[Commit]) -> Iterator[Commit]:
    """Yield each commit, in no order, once its paths are read. Git works ahead of the caller."""
    unread = [commit for commit in commits if commit.loaded == Detail.MESSAGE]
    yield from [commit for commit in commits if commit.loaded != Detail.MESSAGE]
    for commit, text in zip(unread, _listings(repo, [*map(pair_of, unread)]), strict=True):
        commit.files, commit.loaded = None if text is None else read_raw(text), Detail.PATHS
        if text is None:
            commit.lacking = "parent" if commit.id in repo.boundary else "trees"
            commit.warnings.append(f"its files are unknown, as {_LACKS[commit.lacking]}")
        yield commit


def drop_patches(commit: Commit) -> None:
    """Free a commit's patches. Its counts and renames stay."""
    commit.loaded = commit.loaded and min(commit.loaded, Detail.PATHS)
    for file in commit.files or ():
        file.patch, file.received = "", None


def with_patches(repo: Clone, commits: Sequence[Commit]) -> Iterator[Commit]:
    """Yield each commit as soon as it has `Detail.PATCHES`, in no order.

    With many commits, call `drop_patches` on each before taking the next.
    """
    load(repo, commits, Detail.PATHS)
    unread = [commit for commit in commits if commit.loaded == Detail.PATHS and commit.files]
    yield from [commit for commit in commits if commit.loaded != Detail.PATHS or not commit.files]
    # Git stops at content that it lacks. Where that may happen often, look for it beforehand.
    lacking = lacking_content(repo, unread) if repo.has_filter else {}
    whole = [commit for commit in unread if commit.id not in lacking]
    for commit, text in zip(whole, repo.diffs.patches([*map(pair_of, whole)]), strict=True):
        if text is None:
            lacking[commit.id] = lacking_content(repo, [commit]).get(commit.id, [])
        else:
            commit.files, commit.loaded = _files_of(repo, commit, text), Detail.PATCHES
            yield commit
    damaged = [commit for commit in unread if commit.id in lacking]
    _add_other_patches(repo, damaged, {path for paths in lacking.values() for path in paths})
    for commit in damaged:
        unknown = sum(file.diff == "absent" for file in commit.files or ())
        if not commit.lacking:
            commit.warnings.append(
                f"the clone lacks content, so {unknown} of its files have no counts"
            )
        commit.loaded, commit.lacking = Detail.PATCHES, "blobs"
        yield commit


def _add_other_patches(repo: Clone, commits: list[Commit], avoid: set[str]) -> None:
    """Give `commits` the patches of their files other than those to `avoid`."""
    if not commits or sum(len(path) + 20 for path in avoid) >= MAX_PATHSPEC:
        return
    pathspec = ["--", *(f":(exclude,literal){path}" for path in sorted(avoid))]
    texts = repo.diffs.limited_patches([*map(pair_of, commits)], pathspec)
    for commit, text in zip(commits, texts, strict=True):
        if text is not None:  # a path that is not UTF-8 cannot be named
            kept = [file for file in commit.files or () if file.path in avoid]
            commit.files = sorted(kept + _files_of(repo, commit, text), key=lambda file: file.path)


def binary_patch(repo: Clone, commit: Commit) -> bytes | None:
    """Return the commit's diff byte for byte, binary files too; None if the clone lacks a part."""
    load(repo, [commit], Detail.PATHS)
    if commit.files is None or lacking_content(repo, [commit]):
        return None
    return repo.git.run(*TREES, *PATCH, "--binary", "--root", lines=[commit.id or ""])


def merges_with_edits(repo: Clone, merges: list[str]) -> set[str] | None:
    """Return the merges that make changes of their own; None if a partial clone cannot tell."""
    command = ("diff-tree", "--stdin", "--cc", "--no-ext-diff")
    try:
        combined = repo.git.text(*command, lines=merges) if merges else ""
    except GitError:
        if repo.is_partial:
            return None
        raise
    return {id for id, after in pairwise(combined.split("\n")) if after.startswith("diff ")} & {
        *merges
    }


def lacking_content(repo: Clone, commits: Sequence[Commit]) -> dict[str | None, list[str]]:
    """Return the paths, by commit, whose content the clone does not have."""
    if not repo.is_partial:
        return {}
    needed = [
        (commit.id, file.path, blob)
        for commit in commits
        for file in commit.files or ()
        for mode, blob in ((file.old_mode, file.old_blob), (file.new_mode, file.new_blob))
        if blob and mode != GITLINK
    ]
    present = repo.find_objects((blob for _, _, blob in needed), "blob")
    lacking: dict[str | None, list[str]] = {}
    for id, path, blob in needed:
        if blob not in present:
            lacking.setdefault(id, []).append(path)
    return lacking


def _files_of(repo: Clone, commit: Commit, patch: bytes) -> list[FileChange]:
    files = _with_ids(patch, commit.files or [])
    commit.warnings += _count_large(repo, files)
    return files


def staged_patches(repo: Clone, head: str | None) -> tuple[list[FileChange], list[str]]:
    """Return the files in which the index differs from `head`, with patches, and any warnings."""
    command = ("diff-index", "--cached", "--ita-invisible-in-index")
    base = head or empty_tree(repo)
    listed = read_raw(repo.git.run(*command, *RAW, base, "--"))
    files = _with_ids(repo.git.run(*SKIP_LARGE, *command, *PATCH, base, "--"), listed)
    return files, _count_large(repo, files)


def _with_ids(diff: bytes, listed: list[FileChange]) -> list[FileChange]:
    """Return the files of `diff`. It gives no ids or modes where only a name or a mode changed."""
    from commitlens.diff.parse import parse_git_output

    files = parse_git_output(diff.decode(errors="replace"))
    by_path = {file.path: file for file in listed}
    for file in files:
        old, new = by_path.get(file.old_path or file.path), by_path.get(file.path)
        if old and new:
            file.old_mode, file.old_blob = old.old_mode, old.old_blob
            file.new_mode, file.new_blob = new.new_mode, new.new_blob
    return files


def _count_large(repo: Clone, files: list[FileChange]) -> list[str]:
    """Give counts to the text files that git took for binary by their size; return warnings."""
    warnings = []
    for file in (file for file in files if file.binary):
        sides = (file.old_blob, file.new_blob)
        if any((repo.size(id) or 0) > MAX_FILE for id in sides if id):
            counts = _count(repo, *sides)
            if counts:
                file.binary, (file.added, file.deleted) = False, counts
                file.diff, file.patch, file.only_counted = "absent", "", True
                warnings.append(f"{file.path} is only counted, as it is over {MAX_FILE >> 20} MiB")
    return warnings


def _count(repo: Clone, old: str | None, new: str | None) -> tuple[int, int] | None:
    """Return the lines added and deleted between two blobs; None if they are binary."""
    if old and new:
        added, deleted, _ = repo.git.text("diff", "--numstat", "--no-textconv", old, new).split(
            "\t", 2
        )
        return (int(added), int(deleted)) if added.isdigit() else None
    lines, last = 0, b""
    for chunk in repo.git.stream(*SKIP_LARGE, "cat-file", "blob", old or new or ""):
        if not last and b"\0" in chunk[:8000]:  # git's own test
            return None
        lines, last = lines + chunk.count(b"\n"), chunk[-1:]
    lines += last != b"\n"
    return (lines, 0) if new else (0, lines)


def blob_id(content: bytes, algorithm: str) -> str:
    import hashlib  # loading OpenSSL would slow every command

    return hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()
