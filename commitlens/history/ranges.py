"""The two ends of a range."""

from commitlens.git.graph import merge_bases
from commitlens.git.repository import Repository


def split_range(text: str) -> tuple[str | None, str]:
    """Return the ends of `A..B` or `A...B`, HEAD where left out; (None, REV) for a lone one."""
    start, dots, end = text.partition("...") if "..." in text else text.partition("..")
    return (start or "HEAD", end or "HEAD") if dots else (None, text)


def origin_of(repo: Repository, start: str, end: str, *, is_tag: bool) -> str:
    """Return the commit from which the net change of `start..end` counts.

    Users come from a tag. Any other start stands for where the branch forked from it.
    """
    return start if is_tag else next(iter(merge_bases(repo, start, end)), start)
