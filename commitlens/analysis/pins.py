"""Gitlink and .gitmodules changes as pins, before any submodule's history is looked at."""

import re
from collections.abc import Iterable
from dataclasses import replace

from commitlens.analysis.forge import Forge, resolve_url, without_credentials
from commitlens.git.gitmodules import Module, Modules
from commitlens.model import GITLINK, Commit, FileChange, Pin

_SETTING = re.compile(r'\s*(?:\[submodule "(.*)"\]|(path|url|branch)\s*=\s*"?(.*?)"?\s*$)')


def touches_pins(files: Iterable[FileChange] | None) -> bool:
    return any(file.is_gitlink or file.path == ".gitmodules" for file in files or ())


def read_pins(files: Iterable[FileChange], before: Modules, after: Modules) -> list[Pin]:
    """The pins that `files` change, and those whose entry changes from `before` to `after`."""
    old_modules, new_modules = before or {}, after or {}
    old: dict[str, str] = {}
    new: dict[str, str] = {}
    pins = []
    for file in files:
        if file.old_mode == GITLINK and file.old_blob and file.status != "copied":
            old[file.old_path or file.path] = file.old_blob
        if file.new_mode == GITLINK and file.new_blob:
            new[file.path] = file.new_blob

    for path, commit in new.items():
        source = (
            path if path in old else _moved_from(path, commit, old, new, old_modules, new_modules)
        )
        previous = old.pop(source, None) if source else None
        pin = Pin(path, source if source != path else None, old=previous, new=commit)
        pin.change = "added" if not previous else "unchanged" if previous == commit else "unknown"
        pins.append(pin)
    pins += [Pin(path, old=commit, change="removed") for path, commit in old.items()]
    listed = {pin.path for pin in pins}
    for path in (old_modules.keys() & new_modules.keys()) - listed:
        was, now = old_modules[path], new_modules[path]
        if (was.url, was.branch) != (now.url, now.branch):
            pins.append(Pin(path, change="unchanged"))

    for pin in pins:
        earlier = old_modules.get(pin.old_path or pin.path) if pin.change != "added" else None
        module = (earlier if pin.change == "removed" else new_modules.get(pin.path)) or Module()
        pin.name, pin.url, pin.branch = module.name, module.url, module.branch
        if earlier:
            pin.old_url, pin.old_branch = earlier.url, earlier.branch
    return sorted(pins, key=lambda pin: pin.path)


def _moved_from(
    path: str, commit: str, old: dict[str, str], new: dict[str, str],
    before: dict[str, Module], after: dict[str, Module],
) -> str | None:  # fmt: skip
    """The path that the submodule left, so that moving it cannot hide a rewind."""
    module = after.get(path, Module())
    for source, pinned in old.items():
        was = before.get(source, Module())
        same = (was.name and was.name == module.name) or (was.url and was.url == module.url)
        if source not in new and (same or pinned == commit):
            return source
    return None


def stamp(pins: Iterable[Pin], commit: Commit) -> None:
    """Mark `pins` as changed by `commit`."""
    for pin in pins:
        pin.commit, pin.subject = commit.id, commit.subject
        pin.date = commit.commit_date or commit.author_date


def net_pins(moves: Iterable[Pin]) -> list[Pin]:
    """One pin a submodule, from where `moves`, oldest first, found it to where they left it."""
    net: dict[str, Pin] = {}
    for move in moves:
        first = net.pop(move.old_path or move.path, move)
        pin = replace(
            move, old=first.old, old_path=first.old_path or move.old_path, compare_url=None
        )
        pin.change = "added" if not pin.old else "removed" if not pin.new else "unknown"
        pin.name, pin.url, pin.reason = move.name or first.name, move.url or first.url, None
        set_urls(pin, None)
        net[pin.path] = pin
    return [pin for _, pin in sorted(net.items()) if pin.old != pin.new]


def set_urls(pin: Pin, base: str | None) -> None:
    """Make the URLs absolute, against the superproject's `base`, and fit to print."""
    pin.fetch_url = pin.url and resolve_url(pin.url, base)
    pin.url = pin.fetch_url and without_credentials(pin.fetch_url)
    pin.old_url = pin.old_url and without_credentials(resolve_url(pin.old_url, base))
    if (forge := Forge.of(pin.url)) and pin.old and pin.new and pin.old != pin.new:
        pin.compare_url = forge.compare(pin.old[:12], pin.new[:12])


def pins_in_mail(commit: Commit, base: str | None = None) -> list[Pin]:
    """The pins of a commit as its mail shows them. Of .gitmodules, that has only the hunks."""
    if not touches_pins(commit.files):
        return []
    patch = next((f.patch for f in commit.files or () if f.path == ".gitmodules"), "")
    pins = read_pins(commit.files or (), _entries(patch, "+"), _entries(patch, "-"))
    for pin in pins:
        set_urls(pin, base)
    return pins


def _entries(patch: str, other_side: str) -> dict[str, Module]:
    entries: dict[str, Module] = {}
    module = Module()
    for line in patch.split("\n"):
        if line.startswith("@@"):
            module = Module()
        elif line[:1] != other_side and (match := _SETTING.match(line[1:300].rstrip())):
            if match[1] is not None:
                module = Module(match[1])
            elif match[2] == "path":
                entries[match[3]] = module
            else:
                setattr(module, match[2], match[3])
    return entries
