"""The two ends of a range."""

import re

from commitlens.git.clone import Clone


def split_range(text: str) -> tuple[str | None, str]:
    """Return the ends of `A..B` or `A...B`, HEAD where left out; (None, REV) for a lone one."""
    start, dots, end = text.partition("...") if "..." in text else text.partition("..")
    return (start or "HEAD", end or "HEAD") if dots else (None, text)


def origin_of(repo: Clone, start: str, end: str, *, is_tag: bool) -> str:
    """Return the commit from which the net change of `start..end` counts.

    Users come from a tag. Any other start stands for where the branch forked from it.
    """
    return start if is_tag else next(iter(repo.history.merge_bases(start, end)), start)


def empty_range(start: str, end: str, *, is_reversed: bool) -> str:
    """Return a message that `start..end` is empty, with the range to write in its place."""
    if is_reversed:
        return f"the range is empty, as {start} has all of {end}; did you mean {end}..{start}?"
    return (
        f"the range is empty, as {start} and {end} are the same commit; start it before the change"
    )


def lone_ref(repo: Clone, name: str) -> str | None:
    """Return a hint to write a range if `revision` is a branch or tag, else None."""
    refs = [name] if name.startswith("refs/") else []
    refs += [f"refs/{space}/{name}" for space in ("heads", "remotes", "tags")]
    if re.search(r"[~^@:]|^HEAD$", name) or not any(repo.try_resolve(ref) for ref in refs):
        return None
    return (
        f"only the last commit of {name} was checked; give BASE..{name} for all that it brings, or"
        f" {name}~0 for that commit alone"
    )
