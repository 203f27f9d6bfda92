"""A difference between two versions of a definition, before it has a public name and a file."""

import re
from typing import Literal, NamedTuple

from commitlens.model import ApiChange, ApiCode

_SHOWN = 60  # characters of a type or value in a message


class Finding(NamedTuple):
    message: str
    breaking: bool | None = True
    change: ApiCode = "changed"
    parameter: str | None = None
    base: str | None = None
    #: Set if it tells of a type: "same" if only its spelling differs.
    types: Literal["same", "other"] | None = None

    def doubted(self, why: object) -> "Finding":
        """Return it as one that only may break, if it is a break and there is a reason `why`."""
        if not (why and self.breaking):
            return self
        return self._replace(message=f"{self.message}, but {why}", breaking=None)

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


def difference(verb: str, old: str, new: str) -> str:
    """Return "`verb` `new`, not `old`". Long texts are cut down to where they differ."""
    if max(len(old), len(new)) > _SHOWN:
        same = next(
            (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
            min(len(old), len(new)),
        )
        start = max(same - _SHOWN // 4, 0)
        old, new = (
            "..." * bool(start) + s[start : start + _SHOWN] + "..." * bool(s[start + _SHOWN :])
            for s in (old, new)
        )
    if not (old and new):
        return f"{verb} `{new}`" if new else f"{verb.replace('now', 'no longer')} `{old}`"
    return f"{verb} `{new}`, not `{old}`"
