"""The git commits and tags that a dependency file pins."""

from typing import NamedTuple

from commitlens.semantics.dependencies.formats import format_of, is_foreign


class GitPin(NamedTuple):
    #: "flake", "cargo", "go", "pip", "uv", "poetry", "npm", "cmake", "bazel", "action" or
    #: "pre-commit".
    kind: str
    #: Its name in that file, which may repeat.
    name: str
    #: A URL that git can fetch. It keeps its credentials.
    url: str
    #: As written: a full or short commit id, a tag, or a variable that the file does not set.
    revision: str
    #: The branch that it follows, where the file says.
    branch: str | None = None


def may_hold_pins(path: str) -> bool:
    """Whether `path` is one of the project's own files, in a format that can pin a commit."""
    format = format_of(path)
    return format is not None and format.pins and not is_foreign(path)


def read_pins(path: str, content: bytes) -> list[GitPin]:
    """Return the pins of a file, each as often as it stands there.

    Raises ValueError if the file does not parse.
    """
    from commitlens.semantics.dependencies.parse import parse

    if not (format := format_of(path)) or not format.pins:
        return []
    return [entry.pin for entry in parse(format, content).entries if entry.pin]


def stand_in(path: str, content: bytes, pin: GitPin) -> GitPin | None:
    """Return the branch or Go release at which a file takes `pin`'s dependency, if it does."""
    from commitlens.semantics.dependencies.git_sources import loose_pin
    from commitlens.semantics.dependencies.parse import parse

    if not (format := format_of(path)) or not format.pins:
        return None
    entries = (e for e in parse(format, content).entries if e.name == pin.name and not e.pin)
    return next(filter(None, (loose_pin(entry, pin) for entry in entries)), None)
