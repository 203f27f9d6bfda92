"""Get the two sides of a changed manifest or lock file, from blobs or from its patch."""

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from commitlens.git.trees import Blobs
from commitlens.model import FileChange
from commitlens.semantics.dependencies.formats import FORMATS, Ecosystem, Format, format_of
from commitlens.semantics.dependencies.listing import Listing
from commitlens.semantics.dependencies.parse import parse

Neighbour = Callable[[str], bytes | None]


class Unreadable(Exception):
    """A side of a file is not at hand or does not parse. The message says why."""


class Irrelevant(Unreadable):
    """Only the patch is at hand, and none of its changed lines looks like a dependency."""


class _Absent(Unreadable):
    """The blob is not at hand, though the patch may be."""


class Side:
    """The dependency files of the tree before a change, or of the tree after it."""

    def __init__(
        self,
        files: Sequence[FileChange],
        blobs: Blobs | None,
        neighbour: Neighbour | None,
        *,
        old: bool,
    ) -> None:
        self._blobs, self._neighbour, self._old = blobs, neighbour, old
        self._changed = {self._path(file): file for file in files}
        self._manifests: dict[str, Listing | None] = {}

    def _path(self, file: FileChange) -> str:
        return (self._old and file.old_path) or file.path

    def read(self, file: FileChange, format: Format) -> Listing:
        """Return what `file` lists on this side. Raises Unreadable."""
        path = self._path(file)
        if file.status == ("added" if self._old else "deleted"):
            return Listing()
        blob = file.old_blob if self._old else file.new_blob
        content = self._blobs(blob) if self._blobs and blob else None
        if content is None:
            raise _Absent
        # A renamed file, such as requirements.txt made from reqs.pip, keeps its syntax.
        return self._parse(content, path, format_of(path) or format)

    def read_patch(self, file: FileChange, format: Format) -> Listing:
        """Return what the lines of the patch list on this side. Raises Unreadable."""
        from commitlens.diff.hunks import read_hunks

        whole = file.status in ("added", "deleted")
        if format.clue:
            changed = (x.text for h in read_hunks(file) for x in h.lines if x.marker in "+-")
            if not re.search(format.clue, "\n".join(changed)):
                raise Irrelevant
        if file.binary or file.is_combined or file.diff not in ("intact", "stripped"):
            raise Unreadable("neither its content nor its whole patch is at hand")
        if not whole:
            if not format.line_reader:
                raise Unreadable("that takes the whole file, and only its patch is at hand")
            format = format._replace(reader=format.line_reader)
        if file.status == ("added" if self._old else "deleted"):
            return Listing()
        lines = []
        for hunk in read_hunks(file):
            # Git's hunk header names the block of a go.mod that the hunk begins in.
            if (heading := hunk.header.rpartition("@@")[2].strip()).endswith("("):
                lines.append(heading)
            lines += [line.text for line in hunk.lines if line.marker != "-+"[self._old]]
        listing = self._parse("\n".join(lines).encode(errors="replace"), file.path, format)
        if listing.resolved and not whole:
            for entry in listing.entries:  # the hunk may end within its `# via` comment
                entry.direct = None
        return listing

    def _parse(self, content: bytes, path: str, format: Format) -> Listing:
        side = "old" if self._old else "new"
        folder = posixpath.dirname(path)
        try:
            return parse(format, content, partial(self.manifest, folder, format.ecosystem))
        except ValueError as error:
            raise Unreadable(f"its {side} side does not parse: {error}") from error

    def manifest(self, folder: str, ecosystem: Ecosystem, name: str | None) -> Listing | None:
        """Return the manifest in `folder`, or that of package `name` in a workspace around it."""
        if name is None:
            return self._manifest_in(folder, ecosystem)
        # A member in `crates/*` has its package's name, or that without a prefix.
        last = name.rpartition("/")[2]
        guesses = dict.fromkeys([last, last.partition("-")[2] or last])
        parts = folder.split("/") if folder else []
        for root in ("/".join(parts[:depth]) for depth in range(len(parts), -1, -1)):
            workspace = self._manifest_in(root, ecosystem)
            for member in ["", *workspace.members] if workspace else []:
                for guess in guesses:
                    place = join(root, member.replace("**", "*").replace("*", guess))
                    found = self._manifest_in(place, ecosystem)
                    if found and found.name and ecosystem.key(found.name) == ecosystem.key(name):
                        return found
        return None

    def _manifest_in(self, folder: str, ecosystem: Ecosystem) -> Listing | None:
        path = posixpath.join(folder, ecosystem.manifest)
        if path not in self._manifests:
            self._manifests[path] = None
            format = FORMATS.get(ecosystem.manifest)
            if format and not path.startswith(("../", "/")) and path.isprintable():
                # If it is unreadable, it only leaves flags unknown. A changed one gets a warning.
                with suppress(Unreadable):
                    if path in self._changed:
                        self._manifests[path] = self.read(self._changed[path], format)
                    elif self._neighbour and (content := self._neighbour(path)):
                        self._manifests[path] = self._parse(content, path, format)
        return self._manifests[path]


def read_sides(file: FileChange, format: Format, old: Side, new: Side) -> tuple[Listing, Listing]:
    """Return both sides from their blobs, or both from the patch. Raises Unreadable."""
    try:
        return old.read(file, format), new.read(file, format)
    except _Absent:
        return old.read_patch(file, format), new.read_patch(file, format)


def join(folder: str, relative: str) -> str:
    """Return the folder that `relative` names from `folder`; empty for the root."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path
