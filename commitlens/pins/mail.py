"""Submodule moves as a commit's mail shows them. Of .gitmodules, it has only the hunks."""

import re
from dataclasses import replace

from commitlens.diff.submodules import parent_blobs
from commitlens.git.gitmodules import Module
from commitlens.model import GITLINK, Commit
from commitlens.pins.moves import Entries, Step, read_moves, touches_pins

_SETTING = re.compile(r'(?i)\s*(?:\[submodule "(.*)"\]|(path|url|branch)\s*=\s*"?(.*?)"?$)')


def step_in_mail(commit: Commit, base: str | None = None) -> Step:
    """Return the moves in a commit's diff. Relative URLs are taken from `base`."""
    if not touches_pins(commit.files):
        return Step()
    file = next((f for f in commit.files or () if f.path == ".gitmodules"), None)
    (before, old_rest), (after, new_rest) = (_entries(file.patch if file else "", s) for s in "+-")
    unknown = old_rest != new_rest or bool(file and file.diff in ("absent", "truncated"))
    entries = Entries(before, None, unknown)
    moves = read_moves(commit.files or (), before, after, entries, base)
    for gitlink in (f for f in commit.files or () if f.is_gitlink and f.is_combined):
        first, *others = parent_blobs(gitlink)
        for number, pin in enumerate(others, 1):
            if pin and pin not in (first, gitlink.new_blob):
                side = replace(gitlink, old_blob=pin, old_mode=GITLINK)
                (move,) = read_moves([side], after, after, entries, base)
                parents = commit.parents or []
                move.parent = parents[number] if parents[number:] else f"^{number + 1}"
                moves.append(move)
    return Step(moves, entries)


def may_hide_a_move(commit: Commit) -> bool:
    """Whether the commit may move a pin that we cannot see."""
    if commit.files is None or "files" in commit.cut:
        return True
    # A pin's change is one line each way, so a longer row of a diffstat is not one.
    unread = (f for f in commit.files if f.diff == "absent" and not f.binary)
    short = any(max(file.added or 0, file.deleted or 0) <= 1 for file in unread)
    return short and not (commit.loaded or commit.is_merge)


def _entries(patch: str, other_side: str) -> tuple[dict[str, Module], list[Module]]:
    """Return one side's entries by path, and those whose path is outside the hunks."""
    entries: dict[str, Module] = {}
    modules = [Module()]
    for line in patch.split("\n"):
        if line.startswith("@@"):
            modules.append(Module())
        elif line[:1] != other_side and (match := _SETTING.match(line[1:300].rstrip())):
            if match[1] is not None:
                modules.append(Module(match[1]))
            elif match[2].lower() == "path":
                entries[match[3]] = modules[-1]
            else:
                setattr(modules[-1], match[2].lower().replace("url", "fetch_url"), match[3])
    placed = set(map(id, entries.values()))
    return entries, [m for m in modules if id(m) not in placed and (m.url or m.branch)]
