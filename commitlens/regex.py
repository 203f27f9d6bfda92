"""Regular expressions that are compiled on first use.

Compiling takes about half a millisecond a pattern, and a run uses few of those that it imports.
"""

import re
from typing import Any, AnyStr, cast


class _LazyRegex:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Return an attribute of the compiled pattern, and keep it for direct access next time."""
        if name.startswith("_"):  # copy and pickle probe an object that has no pattern yet
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a stand-in for `re.compile(pattern, flags)` that compiles when it is first used.

    Call its methods. The functions of `re` do not accept it, and it is not its matches' `re`.
    """
    return cast("re.Pattern[AnyStr]", _LazyRegex(pattern, flags))


def may_hold(text: str, words: tuple[str, ...]) -> bool:
    """Whether `text` may contain one of the lower-case `words`, in any case.

    A quick test before a pattern with `re.IGNORECASE`, which is slow to search with. Such a pattern
    also takes a few letters outside ASCII for `i`, `k` and `s`, so text that has any passes.
    """
    return not text.isascii() or any(map(text.lower().__contains__, words))
