"""What commits change: their paths, which is cheap, and their patches.

A merge is taken against its first parent. What a shallow or partial clone lacks stays None.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from commitlens.diff.parse import parse_git_output
from commitlens.errors import GitError
from commitlens.git.objects import ObjectReader, find_objects
from commitlens.git.repository import DEEPEN, Repository
from commitlens.model import GITLINK, Commit, Detail, FileChange, Status

#: A commit, and the one to compare it with; None for nothing.
Pair = tuple[str, str | None]

# `ignore = all` in .gitmodules hides a bump even from plumbing.
RAW = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_TREES = ("diff-tree", "--stdin", "-r", "--root", "--always")
_PATCH = (
    "-p", "-M", "-l5000", "-U3", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color",
    "--ignore-submodules=none", "--submodule=short", "--diff-algorithm=myers", "--indent-heuristic",
)  # fmt: skip
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "T": "typechanged"}
_LACKS = {
    "parent": f"the shallow clone ends here; {DEEPEN}",
    "trees": "the partial clone lacks its trees",
}
#: A larger file is only counted.
MAX_FILE = 16 << 20
_SKIP_LARGE = f"core.bigFileThreshold={MAX_FILE}"
MAX_PATHSPEC = 20_000  # characters, well within every system's command line
_SHARE = 1000  # commits for one git process, where several work at once


def changed_paths(
    repo: Repository, pairs: Sequence[Pair], *, only_pins: bool = False
) -> list[list[FileChange] | None]:
    """For each pair, its files without counts or renames; None where the clone cannot tell."""
    readable = _readable(repo, pairs)
    todo = [pair for pair in dict.fromkeys(pairs) if pair in readable]
    if len(todo) <= _SHARE:
        found = _diff_trees(repo, todo, only_pins)
    else:
        shares = (todo[at : at + _SHARE] for at in range(0, len(todo), _SHARE))
        with ThreadPoolExecutor(2) as pool:
            parts = pool.map(lambda share: _diff_trees(repo, share, only_pins), shares)
            found = {pair: files for part in parts for pair, files in part.items()}
    return [found.get(pair) for pair in pairs]


def _diff_trees(
    repo: Repository, todo: list[Pair], only_pins: bool
) -> dict[Pair, list[FileChange]]:
    found: dict[Pair, list[FileChange]] = {}
    while todo:
        chunks: list[bytes] = []
        try:
            chunks.extend(repo.stream(*_TREES, *RAW, lines=_lines(todo)))
        except GitError:
            if not repo.is_partial:
                raise
            # Git stopped at a tree that it lacks. Go on after that commit.
            whole = read_raw(b"".join(chunks), only_pins)[1:-1]
            found.update(zip(todo, whole, strict=False))
            todo = todo[len(whole) + 1 :]
        else:
            found.update(zip(todo, read_raw(b"".join(chunks), only_pins)[1:], strict=True))
            break
    return found


def empty_tree(repo: Repository) -> str:
    return repo.text("hash-object", "-t", "tree", "--stdin")


def all_pins(repo: Repository, commit: str) -> list[FileChange] | None:
    """The commit's gitlinks, as if it had added them; None where the clone cannot tell."""
    empty = empty_tree(repo)
    try:
        return read_raw(repo.run("diff-tree", "-r", *RAW, empty, commit), only_pins=True)[0]
    except GitError:
        if repo.is_partial:
            return None
        raise


def _readable(repo: Repository, pairs: Sequence[Pair]) -> set[Pair]:
    """Leave out pairs with a parent beyond a shallow clone's end, or without their trees."""
    if not (repo.boundary or repo.is_partial):
        return set(pairs)
    ids = {id for pair in pairs for id in pair if id}
    if repo.boundary:
        ids = set(find_objects(repo, ids, "commit"))
    if ids and repo.lacks_trees:
        listed = repo.text("rev-list", "--no-walk", "--format=%T", "--stdin", lines=ids).split()
        trees = find_objects(repo, listed[2::3], "tree")
        ids = {id for id, tree in zip(listed[1::3], listed[2::3], strict=True) if tree in trees}
    return {(id, parent) for id, parent in pairs if id in ids and (not parent or parent in ids)}


def _lines(pairs: Iterable[Pair]) -> Iterator[str]:
    return (f"{id} {parent}" if parent else id for id, parent in pairs)


def read_raw(output: bytes, only_pins: bool) -> list[list[FileChange]]:
    """The files of `--raw -z` output: those before any commit's id, then each commit's."""
    groups: list[list[FileChange]] = [[]]
    tokens = iter(output.decode(errors="backslashreplace").split("\0")[:-1])
    for token in tokens:
        if token[0] != ":":
            groups.append([])
            continue
        path = next(tokens, "")
        if only_pins and GITLINK not in token[:14] and path != ".gitmodules":
            continue
        old_mode, new_mode, old, new, letter = token[1:].split(" ")
        file = FileChange(path, status=_STATUS.get(letter, "modified"))
        if letter != "A":
            file.old_mode, file.old_blob = old_mode, old
        if letter != "D":
            file.new_mode, file.new_blob = new_mode, new
        groups[-1].append(file)
    return groups


def pair_of(commit: Commit) -> Pair:
    return commit.id or "", commit.parents[0] if commit.parents else None


def load(repo: Repository, commits: Sequence[Commit], detail: Detail) -> None:
    """Read what each of the clone's `commits` still lacks of `detail`, or mark it `lacking`."""
    if detail >= Detail.PATCHES:
        deque(with_patches(repo, commits), maxlen=0)
    elif detail >= Detail.PATHS:
        _add_paths(repo, [commit for commit in commits if commit.loaded == Detail.MESSAGE])


def _add_paths(repo: Repository, commits: Sequence[Commit]) -> None:
    listed = changed_paths(repo, [pair_of(commit) for commit in commits])
    for commit, files in zip(commits, listed, strict=True):
        commit.files, commit.loaded = files, Detail.PATHS
        if files is None:
            commit.lacking = "parent" if commit.id in repo.boundary else "trees"
            commit.warnings.append(f"its files are unknown, as {_LACKS[commit.lacking]}")


def drop_patches(commit: Commit) -> None:
    """Free a commit's patches. Its counts and renames stay."""
    commit.loaded = commit.loaded and min(commit.loaded, Detail.PATHS)
    for file in commit.files or ():
        file.patch, file.received = "", None


def with_patches(repo: Repository, commits: Sequence[Commit]) -> Iterator[Commit]:
    """Yield each commit as soon as it has `Detail.PATCHES`, in no order.

    With many commits, call `drop_patches` on each before taking the next.
    """
    load(repo, commits, Detail.PATHS)
    unread = [commit for commit in commits if commit.loaded == Detail.PATHS and commit.files]
    yield from [commit for commit in commits if commit.loaded != Detail.PATHS or not commit.files]
    lacking = lacking_content(repo, unread)
    for commit, files in _patches(repo, [commit for commit in unread if commit.id not in lacking]):
        commit.files, commit.loaded = files, Detail.PATCHES
        yield commit

    damaged = [commit for commit in unread if commit.id in lacking]
    avoid = sorted({path for paths in lacking.values() for path in paths})
    if damaged and sum(len(path) + 20 for path in avoid) < MAX_PATHSPEC:
        # A path that is not UTF-8 cannot be named; the counts then stay unknown.
        with suppress(GitError):
            for commit, files in _patches(repo, damaged, avoid):
                commit.files = [f for f in commit.files or () if f.path in avoid] + files
                commit.files.sort(key=lambda file: file.path)
    for commit in damaged:
        unknown = sum(file.diff == "absent" for file in commit.files or ())
        if not commit.lacking:
            commit.warnings.append(
                f"the clone lacks content, so {unknown} of its files have no counts"
            )
        commit.loaded, commit.lacking = Detail.PATCHES, "blobs"
        yield commit


def binary_patch(repo: Repository, commit: Commit) -> bytes | None:
    """The commit's diff byte for byte, binary files and all; None if the clone lacks part of it."""
    load(repo, [commit], Detail.PATHS)
    if commit.files is None or lacking_content(repo, [commit]):
        return None
    options = (*_TREES, *_PATCH, "--binary", "--no-commit-id")
    return repo.run(*options, lines=_lines([pair_of(commit)]))


def lacking_content(repo: Repository, commits: Sequence[Commit]) -> dict[str | None, list[str]]:
    """The paths, by commit, whose content the clone does not have. Git would stop at them."""
    if not repo.is_partial:
        return {}
    needed = [
        (commit.id, file.path, blob)
        for commit in commits
        for file in commit.files or ()
        for mode, blob in ((file.old_mode, file.old_blob), (file.new_mode, file.new_blob))
        if blob and mode != GITLINK
    ]
    present = find_objects(repo, (blob for _, _, blob in needed), "blob")
    lacking: dict[str | None, list[str]] = {}
    for id, path, blob in needed:
        if blob not in present:
            lacking.setdefault(id, []).append(path)
    return lacking


def _patches(
    repo: Repository, commits: Sequence[Commit], avoid: Sequence[str] = ()
) -> Iterator[tuple[Commit, list[FileChange]]]:
    if not commits:
        return
    pathspec = ["--", *(f":(exclude,literal){path}" for path in avoid)] if avoid else []
    pairs = _lines(map(pair_of, commits))
    output = repo.stream(*_TREES, *_PATCH, *pathspec, lines=pairs, config=_SKIP_LARGE)
    with ObjectReader(repo) as objects:
        for commit, text in zip(commits, _by_commit(output, commits), strict=True):
            files = _with_ids(text, commit.files or [])
            commit.warnings += _count_large(repo, objects, files)
            yield commit, files


def staged_patches(repo: Repository, head: str | None) -> tuple[list[FileChange], list[str]]:
    """Return the files in which the index differs from `head`, with patches, and any warnings."""
    command = ("diff-index", "--cached", "--ita-invisible-in-index")
    base = head or empty_tree(repo)
    listed = read_raw(repo.run(*command, *RAW, base, "--"), only_pins=False)[0]
    text = b"".join(repo.stream(*command, *_PATCH, base, "--", lines=(), config=_SKIP_LARGE))
    with ObjectReader(repo) as objects:
        files = _with_ids(text, listed)
        return files, _count_large(repo, objects, files)


def _with_ids(diff: bytes, listed: list[FileChange]) -> list[FileChange]:
    """Return the files of `diff`. It gives no ids or modes where only a name or a mode changed."""
    files = parse_git_output(diff.decode(errors="replace"))
    by_path = {file.path: file for file in listed}
    for file in files:
        old, new = by_path.get(file.old_path or file.path), by_path.get(file.path)
        if old and new:
            file.old_mode, file.old_blob = old.old_mode, old.old_blob
            file.new_mode, file.new_blob = new.new_mode, new.new_blob
    return files


def _count_large(repo: Repository, objects: ObjectReader, files: list[FileChange]) -> list[str]:
    """Give counts to the text files that git took for binary by their size; return warnings."""
    warnings = []
    for file in (file for file in files if file.binary):
        sides = (file.old_blob, file.new_blob)
        if any((objects.size(id) or 0) > MAX_FILE for id in sides if id):
            counts = _count(repo, *sides)
            if counts:
                file.binary, (file.added, file.deleted) = False, counts
                file.diff, file.patch, file.only_counted = "absent", "", True
                warnings.append(f"{file.path} is only counted, as it is over {MAX_FILE >> 20} MiB")
    return warnings


def _count(repo: Repository, old: str | None, new: str | None) -> tuple[int, int] | None:
    """Return the lines added and deleted between two blobs; None if they are binary."""
    if old and new:
        added, deleted, _ = repo.text("diff", "--numstat", "--no-textconv", old, new).split("\t", 2)
        return (int(added), int(deleted)) if added.isdigit() else None
    lines, last = 0, b""
    for chunk in repo.stream("cat-file", "blob", old or new or "", lines=(), config=_SKIP_LARGE):
        if not last and b"\0" in chunk[:8000]:  # git's own test
            return None
        lines, last = lines + chunk.count(b"\n"), chunk[-1:]
    lines += last != b"\n"
    return (lines, 0) if new else (0, lines)


def _by_commit(chunks: Iterator[bytes], commits: Sequence[Commit]) -> Iterator[bytes]:
    """Split at the lines that are just the next commit's id. No line of a diff is."""
    marks = (f"\n{commit.id}\n".encode() for commit in commits[1:])
    mark, buffer = next(marks, None), bytearray()
    for chunk in chunks:
        position = max(len(buffer) - 70, 0)
        buffer += chunk
        while mark and (end := buffer.find(mark, position) + 1):
            yield bytes(buffer[:end])
            del buffer[:end]
            mark, position = next(marks, None), 0
    yield bytes(buffer)
