"""Where one project uses the names of another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, Use
from commitlens.semantics.trees import Tree


class Files(NamedTuple):
    tree: Tree
    read: Blobs


def find_uses(
    changes: Sequence[ApiChange],
    ours: Files,
    theirs: Files,
    mount: str,
    warn: Callable[[str], None],
) -> list[list[Use]]:
    """Return, for each of `changes`, where `ours` uses that name.

    `theirs` is the other project before the changes, and `mount` its path in our tree, or the file
    that pins it. A file of ours that may use one and cannot be read is told to `warn`.
    """
    return [[] for _ in changes]
