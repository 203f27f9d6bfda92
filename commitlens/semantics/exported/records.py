"""What each language's reader returns."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


class Parameter(NamedTuple):
    name: str
    #: Empty where it is not written.
    type: str
    optional: bool = False


@dataclass(slots=True)
class Export:
    """A name that other code may use. Each overload is one of these."""

    #: Qualified within its file, as `Gauge.read`.
    name: str
    kind: str
    #: None for what cannot be called.
    parameters: list[Parameter] | None = None
    #: The type of its result or value; None where that is not written.
    type: str | None = None
    #: Words of its declaration that callers depend on, such as `static`.
    modifiers: frozenset[str] = frozenset()
    #: The names of the type parameters in scope, which can change without harm.
    generics: list[str] = field(default_factory=list)
    #: Whether it is defined elsewhere too, so that callers still have it once it is removed.
    inherited: bool = False
    #: Whether it is kept from the documentation. It is no API, but still serves older callers.
    hidden: bool = False
    path: str = ""
    #: For a wildcard export or a base type, what it takes any number of names from.
    source: str | None = None


def code(node: Node | None, without: tuple[str, ...] = ()) -> str:
    """A node's text on one line, without comments and nodes of the types in `without`."""
    if node is None:
        return ""
    written, start, pieces = node.text or b"", 0, []
    stack = [node]
    while stack:
        inner = stack.pop()
        if inner.type.endswith("comment") or inner.type in without:
            pieces.append(written[start : inner.start_byte - node.start_byte])
            start = inner.end_byte - node.start_byte
        else:
            stack += reversed(inner.named_children)
    line = " ".join(b" ".join([*pieces, written[start:]]).decode(errors="replace").split())
    return re.sub(r"(?<=[(<\[]) |,? (?=[)>\]])", "", line)


def children(node: Node | None, *types: str) -> list[Node]:
    """The children of `node` that are of one of these types."""
    return [child for child in node.children if child.type in types] if node else []


def type_parameters(node: Node) -> list[str]:
    """The names of the type parameters that `node` declares."""
    declared = node.child_by_field_name("type_parameters")
    parts = declared.named_children if declared else []
    found = (re.match(r"(?:const |in |out )?('?\w+)", code(part)) for part in parts)
    return [match[1] for match in found if match]


def base_type(owner: str, base: Node) -> Export:
    """Return the export that stands for all that `owner` inherits from `base`."""
    name = code(base).partition("<")[0]
    return Export(f"{owner}.extends {name.rpartition('.')[2]}", "embedded", source=name)


def wildcard(prefix: str, source: str) -> Export:
    """Return the export that stands for every name in the module `source`."""
    return Export(f"{prefix}{source.replace('.', '')} *", "re-export", source=source)
