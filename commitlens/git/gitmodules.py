"""What .gitmodules says at a commit, or in the index."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from commitlens.errors import GitError
from commitlens.git.changes import MAX_PATHSPEC, RAW, empty_tree, read_raw
from commitlens.git.objects import ObjectReader, find_objects
from commitlens.git.repository import Repository
from commitlens.git.trees import entry_at
from commitlens.model import GITLINK, FileChange
from commitlens.urls import public_url


@dataclass(slots=True)
class Module:
    name: str | None = None
    #: As it is written, with any credentials. It is only for fetching.
    fetch_url: str | None = field(default=None, repr=False)
    branch: str | None = None

    @property
    def url(self) -> str | None:
        return self.fetch_url and public_url(self.fetch_url)


#: Entries by path; None where the file cannot be read.
Modules = dict[str, Module] | None


def modules_at(repo: Repository, commits: Iterable[str]) -> dict[str, Modules]:
    """The entries at each commit. Few versions of the file serve many commits."""
    blobs: dict[str, str | None] = {}
    found: dict[str, Modules] = dict.fromkeys(commits)
    with ObjectReader(repo) as objects:
        for id in found:
            with suppress(GitError):  # a partial clone lacks the tree
                entry = entry_at(objects, id, ".gitmodules")
                blobs[id] = entry.id if entry else None
    present = find_objects(repo, filter(None, blobs.values()), "blob")
    versions = {blob: _read(repo, blob) for blob in present}
    return found | {id: versions.get(blob) if blob else {} for id, blob in blobs.items()}


def gitlinks_at(repo: Repository, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """The commit that each of `paths` is pinned to."""
    # A path that git refuses, such as ../x, would cost the answer for the others.
    inside = (path for path in paths if not {"", ".", ".."} & set(path.split("/")))
    if not (pathspec := [f":(literal){path}" for path in inside]):
        return {}
    # Many paths would overflow the command line.
    chosen = ["--", *pathspec] if sum(map(len, pathspec)) < MAX_PATHSPEC else []
    listed = repo.text("ls-tree", "-z" if chosen else "-rz", "--full-tree", commit, *chosen)
    entries = (entry.partition("\t") for entry in listed.split("\0"))
    return {path: info.split()[2] for info, _, path in entries if info.startswith(GITLINK)}


def conflicts(repo: Repository) -> dict[str, dict[int, str]]:
    """Return the unmerged gitlinks and .gitmodules, each with its pinned commits by stage."""
    found: dict[str, dict[int, str]] = {}
    for entry in repo.text("ls-files", "-z", "--unmerged").split("\0"):
        info, _, path = entry.partition("\t")
        if info.startswith(GITLINK):
            found.setdefault(path, {})[int(info[-1])] = info.split()[1]
        elif path == ".gitmodules":
            found[path] = {}
    return found


def staged(repo: Repository, head: str | None) -> tuple[list[FileChange], Modules]:
    """Return the gitlinks in which the index differs from `head`, and the entries in the index."""
    base = head or empty_tree(repo)
    files = read_raw(repo.run("diff-index", "--cached", *RAW, base, "--"), only_pins=True)[0]
    listed = repo.text("ls-files", "--stage", "--", ".gitmodules").split()
    return files, _read(repo, listed[1]) if listed else {}


def _read(repo: Repository, blob: str) -> Modules:
    """Return the entries of a .gitmodules blob.

    Git reads the file, so that we see in it just what `git submodule` would.
    """
    try:
        listed = repo.text("config", "-z", "--no-includes", f"--blob={blob}", "--list")
    except GitError:
        return None
    sections: dict[str, dict[str, str]] = {}
    for entry in listed.split("\0"):
        key, _, value = entry.partition("\n")
        name, _, setting = key.removeprefix("submodule.").rpartition(".")
        # What git ignores must not cover up what it heeds.
        ignored = not name or ".." in re.split(r"[/\\]", name)
        ignored |= setting in ("path", "url") and value.startswith("-")
        if key.startswith("submodule.") and not ignored:
            if setting == "path":  # of two claims to a path, the later counts
                sections[name] = sections.pop(name, {})
            sections.setdefault(name, {})[setting] = value
    entries = {
        values["path"]: Module(name, values.get("url"), values.get("branch"))
        for name, values in sections.items()
        if "path" in values
    }
    loose = {path.rstrip("/"): module for path, module in entries.items()}
    return {path: entries.get(path, module) for path, module in loose.items()}
