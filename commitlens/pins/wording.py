"""A pin's move in words, for the gate, `show` and changelogs alike."""

from commitlens.git.clone import is_hex
from commitlens.markup import count, short
from commitlens.model import Pin


def movement(pin: Pin) -> str:
    if pin.change == "forward":
        return "forward" + (f" by {count(pin.ahead, 'commit')}" if pin.ahead else "")
    if pin.change == "rewind":
        return "rewound" + (f" by {count(pin.behind, 'commit')}" if pin.behind else "")
    if pin.change == "diverged":
        sides = f"diverged, {pin.ahead:,} ahead and {pin.behind:,} behind"
        if pin.dropped is None:
            return sides
        return f"{losses_of(pin) or 'nothing dropped'}; {sides}"
    return {"unknown": "direction unknown", "unchanged": "same commit"}.get(pin.change, pin.change)


def losses_of(pin: Pin) -> str:
    """Return how many commits a pin dropped, and how many came back with other contents."""
    changed = sum(bool(commit.came_back_as) for commit in pin.dropped_commits or ())
    gone = (pin.dropped or 0) - changed
    parts = [f"{count(gone, 'commit')} dropped"] * bool(gone)
    return ", ".join(
        parts + [f"{count(changed, 'commit')} came back with other contents"] * bool(changed)
    )


def ends(pin: Pin) -> str:
    old, new = (
        id and (short(id) if is_hex(id) else id) + (f" ({tag})" if tag else "")
        for id, tag in ((pin.old, pin.old_tag), (pin.new, pin.new_tag))
    )
    return f"{old} -> {new}" if old and new and pin.old != pin.new else new or old or ""


def entry_changes(pin: Pin) -> list[str]:
    """Return in words what changed besides the commit: path, URL, branch or merge parent."""
    changes = [f"moved from {pin.old_path}"] if pin.old_path else []
    if pin.parent:
        changes.append(f"measured from the merged branch, {short(pin.parent)}")
    if pin.change not in ("added", "removed") and pin.old_url:
        if pin.url != pin.old_url and (pin.url or pin.change == "unchanged"):
            changes.append(f"URL changed from {pin.old_url} to {pin.url or 'none'}")
        if pin.branch != pin.old_branch:
            changes.append(
                f"branch changed from {pin.old_branch or 'none'} to {pin.branch or 'none'}"
            )
    return changes
