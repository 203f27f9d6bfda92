"""Apply the rules to one pin, and sort the answers into problems, permissions and notes."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from commitlens.model import Pin, Problem
from commitlens.pins.restore import restore
from commitlens.pins.rules import RULES, Evidence, Undecided

TRAILER = "Allow-Submodule-Rewind"
_TRAILER = re.compile(rf"^[ \t]*{TRAILER}:(.*)$", re.IGNORECASE | re.MULTILINE)


@dataclass(slots=True)
class Verdict:
    #: With its problems, notes and the command that restores it.
    pin: Pin
    #: Whether more of the submodule's history might settle something.
    is_open: bool


def judge(
    case: Evidence, rules: Collection[str], allow: Collection[str], cause: str | None = None
) -> Verdict:
    """Return the verdict of `rules` on one move.

    `cause` says why history could not be fetched, in place of the advice to fetch it.
    """
    pin = case.pin
    answers = {name: rule.check(case) for name, rule in RULES.items()}
    asked = {name: answer for name, answer in answers.items() if answer and name in rules}
    fetchable = [a for a in asked.values() if isinstance(a, Undecided) and a.fetchable]
    for answer in fetchable:
        answer.reason = cause or answer.reason
    waived = _waived(case, allow)
    pin.problems = _problems({name: a for name, a in asked.items() if name not in waived})
    pin.allowed = _problems({name: a for name, a in asked.items() if name in waived})
    pin.notes = [
        Problem(name, answer)
        for name, answer in answers.items()
        if isinstance(answer, str) and RULES[name].noted and name not in rules
    ]
    if case.words.incomplete and needs_trailer(pin):
        text = f"no trailer was seen, but {case.words.incomplete}"
        pin.notes.append(Problem("trailer-unread", text))
    pin.restore = restore(pin, case.entries) if pin.problems else None
    return Verdict(pin, bool(pin.reason or fetchable))


def needs_trailer(pin: Pin) -> bool:
    """Whether the pin broke a rule that the trailer would waive."""
    return any(p.code in RULES and RULES[p.code].about_loss for p in pin.problems)


def _waived(case: Evidence, allow: Collection[str]) -> set[str]:
    """Return the rules that a trailer or `allow` lifts for this pin.

    Whoever writes the commit may permit a rewind. Only the job's owner may permit any change, and
    so only by path: the commit can give a submodule any name, or move it.
    """
    pin = case.pin
    trailers = (value for text in case.words.messages for value in _TRAILER.findall(text))
    named = {_tidy(path) for value in trailers for path in (value, *value.split(","))}
    paths, allowed = {pin.path, pin.old_path or pin.path}, set(map(_tidy, allow))
    may_lose = named & {*paths, pin.name} or allowed & paths
    waived = {name for name, rule in RULES.items() if rule.about_loss and may_lose}
    return waived | {"any"} if paths <= allowed else waived


def _tidy(path: str) -> str:
    return path.strip().removeprefix("./").rstrip("/")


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
