"""What .gitmodules says at a commit, or in the index."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from commitlens.errors import GitError
from commitlens.git.changes import empty_tree, read_raw
from commitlens.git.clone import Clone
from commitlens.git.trees import RAW
from commitlens.model import GITLINK, SUBMODULE, FileChange, pin_key
from commitlens.urls import public_url

# One piece of a file in the form of git-config(1): blank, a comment, a section or a variable.
_PIECE = r"""(?x) [ \t\r\n]++ | [#;][^\n]*+
    | \[ (?P<section>[A-Za-z0-9.-]++) (?: [ \t\r]++ "(?P<name>(?:[^"\\\n]|\\[^\n])*+)" )? \]
    | (?P<key>[A-Za-z][A-Za-z0-9-]*+) [ \t]*+
      (?: = (?P<value>(?:[^"\\\n#;]|\\[\n"\\ntb]|"(?:[^"\\\n]|\\[\n"\\ntb])*+")*+) (?=[\n#;])
        | (?=\n) )
"""
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}


@dataclass(frozen=True, slots=True)
class Submodule:
    """A submodule in one state of its superproject: its entry in .gitmodules, and its gitlink."""

    path: str
    name: str | None = None
    #: With any credentials that it has. It is only for fetching.
    fetch_url: str | None = field(default=None, repr=False)
    branch: str | None = None
    #: None where only the entry is known.
    commit: str | None = None
    #: For a pin that is no gitlink, such as "flake". Its `path` is then the file that holds it, and
    #: its `commit` is as written, until a clone tells the full id.
    kind: str = SUBMODULE

    @property
    def key(self) -> str:
        return pin_key(self.kind, self.path, self.name)

    @property
    def url(self) -> str | None:
        return self.fetch_url and public_url(self.fetch_url)


#: Entries by path; None where the file cannot be read.
Modules = dict[str, Submodule] | None


def modules_at(repo: Clone, commit: str | None) -> Modules:
    """Return the entries at a commit, or in no commit."""
    with suppress(GitError):  # a partial clone lacks the tree
        entry = repo.entry_at(commit, ".gitmodules") if commit else None
        return read_modules(repo.read(entry.id)) if entry else {}
    return None


def gitlink_at(repo: Clone, commit: str, path: str) -> str | None:
    """Return the commit that `path` is pinned to, if it is a gitlink."""
    entry = repo.entry_at(commit, path)
    return entry.id if entry and entry.mode == GITLINK else None


def conflicts(repo: Clone) -> dict[str, dict[int, str]]:
    """Return the unmerged gitlinks and .gitmodules, each with its pinned commits by stage."""
    found: dict[str, dict[int, str]] = {}
    for entry in repo.ask("ls-files", "-z", "--unmerged").split("\0"):
        info, _, path = entry.partition("\t")
        if info.startswith(GITLINK):
            found.setdefault(path, {})[int(info[-1])] = info.split()[1]
        elif path == ".gitmodules":
            found[path] = {}
    return found


def staged(
    repo: Clone, head: str | None, *, only_pins: bool = True
) -> tuple[list[FileChange], Modules]:
    """Return the gitlinks in which the index differs from `head`, and the entries in the index."""
    base = head or empty_tree(repo)
    files = read_raw(repo.git.run("diff-index", "--cached", *RAW, base, "--"), only_pins)
    listed = repo.ask("ls-files", "--stage", "--", ".gitmodules").split()
    return files, read_modules(repo.read(listed[1])) if listed else {}


@lru_cache(maxsize=64)
def read_modules(content: bytes | None) -> Modules:
    """Return the entries that `git submodule` would see in a .gitmodules; None if it is broken."""
    if content is None or b"\0" in content:
        return None
    sections: dict[str, dict[str, str]] = {}
    try:
        for section, setting, value in _variables(content.decode("utf-8-sig", "replace")):
            kind, _, name = section.partition(".")
            # Skip what git ignores, so that it cannot override a valid entry.
            ignored = not name or ".." in re.split(r"[/\\]", name)
            ignored |= setting in ("path", "url") and value.startswith("-")
            if kind == "submodule" and not ignored:
                if setting == "path":  # of two claims to a path, the later counts
                    sections[name] = sections.pop(name, {})
                sections.setdefault(name, {})[setting] = value
    except ValueError:
        return None
    entries = {
        own["path"]: Submodule(own["path"].rstrip("/"), name, own.get("url"), own.get("branch"))
        for name, own in sections.items()
        if "path" in own
    }
    return {module.path: entries.get(module.path, module) for module in entries.values()}


def _variables(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield the section, name and value of each variable. Raises ValueError as git would."""
    text, at, section = text.replace("\r\n", "\n") + "\n\n", 0, ""
    while at < len(text):
        if not (piece := re.compile(_PIECE).match(text, at)):
            raise ValueError(at)
        if piece["section"]:
            name = "" if piece["name"] is None else "." + re.sub(r"\\(.)", r"\1", piece["name"])
            section = piece["section"].lower() + name
        elif piece["key"]:
            yield section, piece["key"].lower(), _unquoted(piece["value"] or "")
        at = piece.end()


def _unquoted(written: str) -> str:
    """Return a value without its quotes and escapes, and without unquoted space at its ends."""
    value, space, quoted = "", "", False
    for token in re.findall(r"(?s)\\.|.", written):
        if token in " \t\r" and not quoted:
            space += " " * bool(value)
            continue
        quoted ^= token == '"'
        own = _ESCAPES.get(token[1], token[1]) if token[0] == "\\" else token.strip('"')
        value, space = value + space + own, ""
    return value
