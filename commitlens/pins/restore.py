"""The commands that put a submodule back as it was."""

import shlex

from commitlens.git.gitmodules import Module
from commitlens.model import Pin
from commitlens.pins.moves import Entries


def restore(pin: Pin, entries: Entries) -> str | None:
    """Return a command line that stages the submodule as it was. It needs no checkout of it."""
    home = pin.old_path or pin.path
    commands = []
    if pin.change == "added" or pin.old_path:
        commands.append(["git", "update-index", "--force-remove", "--", pin.path])
    if pin.old and (pin.old != pin.new or pin.old_path):
        add = ["--add"] if pin.change == "removed" or pin.old_path else []
        commands.append(["git", "update-index", *add, "--cacheinfo", f"160000,{pin.old},{home}"])
    if not entries.unknown:
        was = Module() if pin.change == "added" else entries.before.get(home, Module())
        now = entries.after.get(pin.path, Module()) if entries.after else Module()
        if entries.after is None and pin.change != "removed":  # a mail has only the hunks
            now = Module(pin.name, was.url if pin.url == pin.old_url else pin.url, pin.branch)
        if edits := _edits(was, home, now, pin.path):
            commands += [["git", "config", "-f", ".gitmodules", *edit] for edit in edits]
            commands.append(["git", "add", ".gitmodules"])
    return " && ".join(map(shlex.join, commands)) or None


def _edits(was: Module, old_path: str, now: Module, path: str) -> list[list[str]]:
    """Return the arguments to `git config` that turn the entry `now` back into what it `was`."""
    old = {"path": old_path, "url": was.url, "branch": was.branch}
    new = {"path": path, "url": now.url, "branch": now.branch}
    edits = []
    if now.name != was.name:
        edits += [["--remove-section", f"submodule.{now.name}"]] if now.name else []
        new = dict.fromkeys(new)
    for key, value in old.items() if was.name else ():
        if value != new[key]:
            name = f"submodule.{was.name}.{key}"
            edits.append([name, value] if value else ["--unset", name])
    return edits
