"""What a language supplies: the names that a file of ours refers to."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange
from commitlens.semantics.trees import Tree

#: A qualified name, in parts.
Name = tuple[str, ...]


class Files(NamedTuple):
    tree: Tree
    read: Blobs

    def content(self, path: str) -> bytes | None:
        """Return a file's bytes; None if there is no such file, or the clone lacks it."""
        return self.read(blob) if (blob := self.tree.get(path)) else None

    def text(self, path: str) -> str:
        return (self.content(path) or b"").decode("utf-8-sig", "replace")


class Projects(NamedTuple):
    ours: Files
    #: The pinned project, before and after its changes.
    old: Files
    new: Files
    #: Its path in our tree, or the file that pins it.
    mount: str


class Call(NamedTuple):
    positional: int
    keywords: frozenset[str] = frozenset()
    #: Whether the number of arguments is unknown, as with `*args`.
    is_open: bool = False


class Reference(NamedTuple):
    """A name in our code. An empty first part stands for an object of unknown type."""

    name: Name
    line: int
    call: Call | None = None
    certain: bool = True
    #: How many of the first parts must be modules, as in Python's `import a.b`.
    modules: int = 0


class UnreadableError(Exception):
    """A file of ours does not parse."""


class Reader:
    """Finds references in one language."""

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        self.projects, self.changes = projects, changes

    def names(self, change: ApiChange) -> list[Name]:
        """Return the qualified names of what changed; none if code cannot name it."""
        raise NotImplementedError

    def references(self, path: str, content: bytes) -> list[Reference]:
        """Return what a file of ours refers to; nothing if it cannot use the other project."""
        raise NotImplementedError

    def judge_call(self, change: ApiChange, reference: Reference) -> bool | None:
        """Return whether a change to a parameter affects a call; None if it may."""
        raise NotImplementedError

    def spellings(self, name: Name) -> Iterator[tuple[Name, bool]]:
        """Yield the names that `name` stands for, each with whether that is certain."""
        yield name, True

    def confirm(
        self, change: ApiChange, path: str, reference: Reference, length: int
    ) -> bool | None:
        """Return whether the first `length` parts of a matching name meet `change`, or None."""
        return True


Warn = Callable[[str], None]
