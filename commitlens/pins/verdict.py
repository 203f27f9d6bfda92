"""Apply the rules to one pin, and sort the answers into problems, permissions and notes."""

import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from commitlens.git.gitmodules import Submodule
from commitlens.model import SUBMODULE, Pin, Problem
from commitlens.pins.moves import Entries
from commitlens.pins.rules import RULES, Evidence, Undecided
from commitlens.pins.waivers import TRAILER, tidy_path

_NOT_FETCHED = "the remote was not asked, so this goes by our copy's last fetch; --fetch asks it"
_IGNORED = (
    f"an {TRAILER} line counts only if it names this submodule, stands unquoted in the last"
    " paragraph with other trailers alone, and comes no earlier than the move"
)


@dataclass(slots=True)
class Judged:
    #: With its problems, notes and the command that restores it.
    pin: Pin
    #: Whether more of the submodule's history might settle something.
    is_open: bool
    #: Whether a trailer would permit something that failed.
    wants_trailer: bool


def judge(
    case: Evidence,
    rules: Collection[str],
    allow: Collection[str],
    has_trailer: Callable[[], bool],
    cause: str | None = None,
) -> Judged:
    """Return the verdict of `rules` on one move.

    `cause` says why history could not be fetched, in place of the advice to fetch it.
    """
    pin, allowed = case.pin, set(map(tidy_path, allow))
    # The job's owner permits by path only, since a commit can give a submodule any name.
    paths = {case.move.first.key, case.move.last.key}
    allowed |= paths if {pin.path, pin.old_path or pin.path} <= allowed else set()
    strict = {name: rule.check(case) for name, rule in RULES.items()}
    permitted = replace(case, is_permitted=True)
    lenient = {name: None if r.about_loss else r.check(permitted) for name, r in RULES.items()}
    waivable = {name for name in rules if strict[name] and strict[name] != lenient[name]}
    answers = lenient if waivable and (allowed & paths or has_trailer()) else strict
    waived = {name for name in waivable if answers is lenient and not lenient[name]}
    waived |= {"any"} if paths <= allowed else set()
    answers = strict | {name: answers[name] for name in waivable - waived}
    asked = {name: answer for name, answer in answers.items() if answer and name in rules}
    fetchable = [a for a in asked.values() if isinstance(a, Undecided) and a.fetchable]
    for answer in fetchable:
        answer.reason = cause or answer.reason
    pin.problems = _problems({name: a for name, a in asked.items() if name not in waived})
    pin.allowed = _problems({name: a for name, a in asked.items() if name in waived})
    pin.notes = [
        Problem(name, answer)
        for name, answer in answers.items()
        if isinstance(answer, str) and RULES[name].noted and name not in rules
    ]
    asks_remote = any("remote" in RULES[name].reads for name in rules)
    if asks_remote and case.remote and case.remote.may_be_stale and pin.new and not pin.problems:
        pin.notes.append(Problem("not-fetched", _NOT_FETCHED))
    wants_trailer = any(p.code in waivable and p.message != lenient[p.code] for p in pin.problems)
    if wants_trailer and case.messages.incomplete:
        text = f"no trailer was seen, but {case.messages.incomplete}"
        pin.notes.append(Problem("trailer-unread", text))
    elif wants_trailer and any(TRAILER.lower() in text.lower() for text in case.messages.texts):
        pin.notes.append(Problem("trailer-ignored", _IGNORED))
    pin.restore = (
        restore(pin, case.move.entries) if pin.problems and pin.kind == SUBMODULE else None
    )
    return Judged(pin, bool(pin.reason or fetchable), wants_trailer)


def _problems(answers: dict[str, str | Undecided]) -> list[Problem]:
    undecided: dict[str, list[str]] = {}
    for name, answer in answers.items():
        if isinstance(answer, Undecided):
            undecided.setdefault(answer.reason, []).append(name)
    return [
        Problem(name, answer) for name, answer in answers.items() if isinstance(answer, str)
    ] + [
        Problem("undecided", f"cannot decide {' or '.join(names)}: {reason}")
        for reason, names in undecided.items()
    ]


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
        was = Submodule("") if pin.change == "added" else entries.before.get(home, Submodule(""))
        now = entries.after.get(pin.path, Submodule("")) if entries.after else Submodule("")
        if entries.after is None and pin.change != "removed":  # a mail has only the hunks
            now = Submodule(
                pin.path, pin.name, was.url if pin.url == pin.old_url else pin.url, pin.branch
            )
        if edits := _edits(was, home, now, pin.path):
            commands += [["git", "config", "-f", ".gitmodules", *edit] for edit in edits]
            commands.append(["git", "add", ".gitmodules"])
    return " && ".join(map(shlex.join, commands)) or None


def _edits(was: Submodule, old_path: str, now: Submodule, path: str) -> list[list[str]]:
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
