"""Say what a shallow, partial or single-branch clone could not tell, and what would fetch it."""

from collections.abc import Iterable

from commitlens.git.clone import DEEPEN, REFETCH, Clone
from commitlens.git.trees import MAX_FILE
from commitlens.model import Commit

WIDEN = "get the others with `git remote set-branches origin '*' && git fetch`"
_REASONS = {
    "parent": f"the shallow clone ends there; {DEEPEN}",
    "trees": f"the partial clone lacks their trees; {REFETCH}",
    "blobs": f"the partial clone lacks their content; {REFETCH}",
    "mail": "the mail has no whole diff for them, and no clone has them",
}


def how_to_fetch(repo: Clone, commit: Commit) -> str:
    """Return what would fetch the part of `commit` that the clone lacks."""
    return DEEPEN if commit.id in repo.boundary else REFETCH


def unjudged(commits: Iterable[Commit], question: str) -> list[str]:
    """Return warnings that count the `commits` that are not known in full, one for each reason.

    `question` follows "could not be", as in "searched for high_water".
    """
    ids: dict[str, set[str | None]] = {}
    for commit in commits:
        if commit.lacking or (not commit.loaded and commit.diff in ("absent", "truncated")):
            ids.setdefault(commit.lacking or "mail", set()).add(commit.id)
    return [
        f"{len(own):,} commit{'s' * (len(own) != 1)} could not be {question}, as {_REASONS[lack]}"
        for lack, own in ids.items()
    ]


def unsearched(commits: Iterable[Commit], symbol: str) -> list[str]:
    """Return a warning that counts the `commits` with text whose lines were not read, if any."""
    large = sum(any(file.is_unread_text for file in commit.files or ()) for commit in commits)
    warning = (
        f"{large:,} commit{'s' * (large != 1)} could not be searched for {symbol} in a file over"
        f" {MAX_FILE >> 20} MiB or marked as binary; `git log -S` reads those"
    )
    return [warning] if large else []


def unseen_history(repo: Clone, consequence: str) -> list[str]:
    """Return warnings that end in `consequence`, if the clone is shallow or has one branch."""
    warnings = [f"the clone is shallow, so {consequence}; {DEEPEN}"] if repo.boundary else []
    if not repo.fetches():
        warnings.append(f"the clone fetches only some branches, so {consequence}; {WIDEN}")
    return warnings


def unseen_tags(repo: Clone) -> list[str]:
    """Return a warning if the clone was made without tags."""
    warning = "the clone does not fetch tags, so releases may be missing; run `git fetch --tags`"
    return [warning] if repo.skips_tags else []
