"""Mail in public-inbox's git repositories, as lore.kernel.org serves them.

In version 2, `git/0.git`, `git/1.git` and so on are epochs. Each commit holds one mail as the file
`m`, or as `d` to take it back. Version 1 is one repository, with each mail at the hash of its
Message-ID.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from commitlens.git.clone import Clone, is_repository
from commitlens.regex import lazy_regex

_TOP_LEVEL = lazy_regex(r"[md]|[0-9a-f]{2}")
_MAIL_PATH = lazy_regex(r"m|[0-9a-f]{2}/[0-9a-f]{38}")


class Entry(NamedTuple):
    commit: str
    blob: str


def epochs_of(folder: Path) -> list[Path] | None:
    """The repositories to read for `folder`; None where it is a folder of files.

    A work tree that is no inbox may hold mail files. Any other bare repository cannot, so it is
    returned, for `open_inbox` to refuse.
    """
    epochs = [path for path in folder.glob("git/*.git") if path.stem.isdecimal()]
    if epochs := [path for path in epochs if is_repository(path)]:
        return sorted(epochs, key=lambda path: int(path.stem))
    if not is_repository(folder):
        return None
    if not (folder / ".git").exists():
        return [folder]
    names = (path.name for path in folder.iterdir() if path.name != ".git")
    return [folder] if all(map(_TOP_LEVEL.fullmatch, names)) and open_inbox(folder) else None


def open_inbox(folder: Path) -> "Inbox | None":
    """Return the public-inbox archive in `folder`; None if it is not laid out as one."""
    repo = Clone(folder, secondary=True)
    tip = repo.try_resolve("refs/heads/master") or repo.try_resolve("HEAD")
    names = repo.git.text("ls-tree", "--name-only", tip).split() if tip else []
    return Inbox(repo, tip) if tip and names and all(map(_TOP_LEVEL.fullmatch, names)) else None


class Inbox(NamedTuple):
    repo: Clone
    tip: str

    def contains(self, commit: str) -> bool:
        """Whether `commit` is still in the history. Purging a mail rewrites that."""
        if not self.repo.find_objects([commit], "commit"):
            return False
        return not self.repo.git.text("rev-list", "-1", commit, f"^{self.tip}")

    def entries(self, after: str | None) -> list[Entry]:
        """The mail added since the commit `after` and not taken back, oldest first."""
        commits = self.repo.git.text(
            "rev-list", "--reverse", self.tip, *([f"^{after}"] * bool(after))
        )
        options = ("--stdin", "-r", "--root", "--no-renames", "--no-abbrev")
        added: dict[str, Entry] = {}
        commit = ""
        for line in self.repo.git.text("diff-tree", *options, lines=commits.split()).splitlines():
            change, _, path = line.partition("\t")
            if not path:
                commit = change
                continue
            _, _, old, new, status = change.split()
            if status == "D":
                if path not in ("m", "d"):  # those two only make way for each other
                    added.pop(old, None)
            elif path == "d":
                added.pop(new, None)
            elif _MAIL_PATH.fullmatch(path):
                added.setdefault(new, Entry(commit, new))
        return list(added.values())

    def read(self, entries: Sequence[Entry], limit: int) -> Iterator[bytes | int | None]:
        """Each mail's bytes; its size where that is over `limit`; None where it is not here."""
        blobs = [entry.blob for entry in entries]
        present = self.repo.find_objects(blobs, "blob")
        listed = self.repo.git.text("cat-file", "--batch-check=%(objectsize)", lines=present)
        sizes = dict(zip(present, map(int, listed.split()), strict=True))
        wanted = [blob for blob, size in sizes.items() if size <= limit]
        # Each blob comes between two line ends.
        chunks = self.repo.git.stream("cat-file", "--batch=", "--buffer", lines=wanted)
        buffer = bytearray()
        for size in map(sizes.get, blobs):
            if size is None or size > limit:
                yield size
                continue
            while len(buffer) < size + 2:
                buffer += next(chunks)
            yield bytes(buffer[1 : size + 1])
            del buffer[: size + 2]
