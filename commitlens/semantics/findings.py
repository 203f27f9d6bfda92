"""A difference between two versions of a definition, before it has a public name and a file."""

import re
from typing import NamedTuple

from commitlens.model import ApiChange, ApiCode


class Finding(NamedTuple):
    message: str
    breaking: bool | None = True
    change: ApiCode = "changed"
    parameter: str | None = None
    base: str | None = None
    #: Whether it tells of another type for a parameter, a result or a value.
    is_of_type: bool = False

    def at(self, name: str, path: str) -> ApiChange:
        """Return the change that this is to `name`, which the file at `path` defines."""
        return ApiChange(
            name, self.message, self.breaking, path,
            change=self.change, parameter=self.parameter, base=self.base,
        )  # fmt: skip


def gravity(verdict: bool | None) -> int:
    """Return a key that sorts breaks first, then what may break, then the rest."""
    return 0 if verdict else 1 if verdict is None else 2


def new_minimum(old: str, new: str) -> list[Finding]:
    """Return the change between two minimum versions of a language, if they differ."""
    was, now = ([*map(int, re.findall(r"\d{1,9}", each)), 0, 0][:3] for each in (old, new))
    return [Finding(f"is now {new}, not {old}", None if was < now else False)] * (was != now)
