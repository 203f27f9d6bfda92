"""A difference between two versions of a definition, before it has a public name and a file."""

from typing import NamedTuple

from commitlens.model import ApiChange, ApiCode


class Finding(NamedTuple):
    message: str
    breaking: bool | None = True
    change: ApiCode = "changed"
    parameter: str | None = None
    base: str | None = None

    def at(self, name: str, path: str) -> ApiChange:
        """Return the change that this is to `name`, which the file at `path` defines."""
        return ApiChange(
            name, self.message, self.breaking, path,
            change=self.change, parameter=self.parameter, base=self.base,
        )  # fmt: skip


def gravity(verdict: bool | None) -> int:
    """Return a key that sorts breaks first, then what may break, then the rest."""
    return 0 if verdict else 1 if verdict is None else 2


def added(kind: str, *, breaking: bool = False) -> Finding:
    return Finding(f"{kind} was added", breaking, "added")


def removed(kind: str, caveat: str = "") -> Finding:
    return Finding(f"{kind} was removed{caveat}", True, "removed")
