"""The rules of `submodules --fail-on`. A rule that cannot be decided fails."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from commitlens.git.graph import Graph
from commitlens.git.objects import try_resolve
from commitlens.git.refs import list_refs
from commitlens.git.repository import Repository
from commitlens.model import Pin, Problem
from commitlens.notices.common import repo_name

TRAILER = "Allow-Submodule-Rewind"
UNDECIDED = "undecided"
_TRAILER = re.compile(rf"^[ \t]*{TRAILER}:(.*)$", re.IGNORECASE | re.MULTILINE)
_BACKWARDS = ("rewind", "diverged")


@dataclass(slots=True)
class Finding:
    rule: str
    message: str
    #: False where the rule could not be decided; `message` then says what would decide it.
    certain: bool = True


@dataclass(slots=True)
class Words:
    """What the authors of a change said about it."""

    messages: list[str] = field(default_factory=list)
    #: Why there may be more than `messages`.
    incomplete: str | None = None


class Publication:
    """What a submodule's remote holds, going by one copy of it."""

    def __init__(self, copy: Repository, own_branch: str | None) -> None:
        self._own_branch = own_branch
        refs = list_refs(copy)
        tracking = [ref for ref in refs if ref.is_remote]
        # A checkout's own branches may never have been pushed. A mirror's are the remote's.
        branches = tracking or [ref for ref in refs if not ref.is_tag]
        self._tips = {ref.short: ref.commit for ref in branches}
        self._default = try_resolve(copy, "refs/remotes/origin/HEAD" if tracking else "HEAD")
        self._graph = Graph(copy, [ref.commit for ref in branches + [r for r in refs if r.is_tag]])
        refspec = copy.settings.get("remote.origin.fetch", "*")
        self._partial = bool(self._graph.cut) or "*" not in refspec
        self._reached: dict[str, set[str]] = {}

    def findings(self, pin: Pin, commit: str) -> Iterator[Finding]:
        deeper = "our copy of the submodule has only part of its history; pass --fetch"
        if commit not in self._graph:
            text = f"{commit[:7]} is on no branch or tag of the submodule's remote"
            yield Finding("unpublished", deeper if self._partial else text, not self._partial)
        branch = (self._own_branch or ".") if pin.branch == "." else pin.branch
        name = f"branch {branch}" if branch else "the remote's default branch"
        if not (tip := self._tips.get(branch) if branch else self._default):
            known = branch not in (None, ".") and not self._partial
            text = f"our copy of the submodule does not have {name}; pass --fetch"
            yield Finding("off-branch", f"the remote has no {name}" if known else text, known)
            return
        if tip not in self._reached:
            self._reached[tip] = self._graph.reach([tip])
        if commit not in self._reached[tip]:
            whole = self._reached[tip].isdisjoint(self._graph.cut)
            yield Finding(
                "off-branch", f"{commit[:7]} is not on {name}" if whole else deeper, whole
            )


def examine(
    pin: Pin, words: Words, publication: Publication | None, entries_unknown: bool
) -> list[Finding]:
    """Every rule that `pin` breaks or leaves open."""
    found = [Finding("any", "the submodule changed")]
    if pin.change in ("added", "removed"):
        found.append(Finding(pin.change, f"the submodule was {pin.change}"))
    elif pin.change == "rewind":
        found.append(Finding("rewind", f"the pin went back{_by(pin.behind)}"))
    elif pin.change == "diverged":
        text = f"the pin moved to another line of history, going back{_by(pin.behind)}"
        found.append(Finding("diverged", text))
    elif pin.change == "unknown":
        found += [Finding(rule, f"{pin.reason}, or pass --fetch", False) for rule in _BACKWARDS]

    if entries_unknown:
        text = "the clone lacks a version of .gitmodules; fetch it without --filter"
        found.append(Finding("url-changed", text, False))
    elif pin.change not in ("added", "removed") and pin.old_url != pin.url and pin.url:
        found.append(Finding("url-changed", f"the URL changed from {pin.old_url} to {pin.url}"))

    redirected = (pin.old_url, pin.old_branch) != (pin.url, pin.branch)
    if pin.new and (pin.change != "unchanged" or redirected):
        if publication:
            found += publication.findings(pin, pin.new)
        else:
            text = f"no copy of the submodule has {pin.new[:7]}; pass --fetch"
            found += [Finding(rule, text, False) for rule in ("unpublished", "off-branch")]
    if not _mentions(pin, words.messages):
        text = words.incomplete or "the message does not name the submodule"
        found.append(Finding("unmentioned", text, not words.incomplete))
    return found


def _by(commits: int | None) -> str:
    return "" if commits is None else f" by {commits:,} commit{'s' * (commits != 1)}"


def _names(pin: Pin) -> set[str]:
    return {name for name in (pin.path, pin.old_path, pin.name) if name}


def _mentions(pin: Pin, messages: Sequence[str]) -> bool:
    names = {repo_name(name) for name in (*_names(pin), pin.url or "")} - {""}
    # mkl-dnn, mkl_dnn and MKLDNN are one name.
    spelt = ("[-_. ]?".join(map(re.escape, re.sub(r"[-_. ]", "", name))) for name in names)
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(spelt)})(?![^\W_])", re.IGNORECASE)
    return any(pattern.search(message) for message in messages)


def judge(
    pin: Pin, findings: list[Finding], rules: Collection[str], allow: Collection[str], words: Words
) -> None:
    """Sort `findings` into the pin's problems, what was allowed, and notes."""
    trailers = (value for text in words.messages for value in _TRAILER.findall(text))
    named = {_tidy(path) for value in trailers for path in (value, *re.split(r"[,\s]+", value))}
    # Whoever writes the commit may permit a rewind. Only the job's owner may permit any change.
    waived = set(_BACKWARDS) if named & _names(pin) else set()
    if {_tidy(path) for path in allow} & _names(pin):
        waived = {"any", *_BACKWARDS}

    pin.problems, pin.allowed, pin.notes = [], [], []
    undecided: dict[str, list[str]] = {}
    for finding in findings:
        problem = Problem(finding.rule, finding.message)
        if finding.rule not in rules:
            if finding.certain and finding.rule not in ("any", "added", "removed", *_BACKWARDS):
                pin.notes.append(problem)
        elif finding.rule in waived:
            pin.allowed.append(problem)
        elif finding.certain:
            pin.problems.append(problem)
        else:
            undecided.setdefault(finding.message, []).append(finding.rule)
    for reason, open_rules in undecided.items():
        pin.problems.append(
            Problem(UNDECIDED, f"cannot decide {' or '.join(open_rules)}: {reason}")
        )
    pin.restore = _restore(pin) if pin.problems else None


def _tidy(path: str) -> str:
    return path.strip().removeprefix("./").rstrip("/")


def _restore(pin: Pin) -> str | None:
    """Commands that stage the submodule as it was. They need no checkout of it."""
    if pin.change == "added":
        return shlex.join(["git", "rm", "--", pin.path])
    commands = []
    if pin.old_path:
        commands.append(["git", "mv", "--", pin.path, pin.old_path])
    if pin.old and pin.old != pin.new:
        entry = f"160000,{pin.old},{pin.old_path or pin.path}"
        add = ["--add"] if pin.change == "removed" else []
        commands.append(["git", "update-index", *add, "--cacheinfo", entry])
    old = {"url": pin.old_url, "branch": pin.old_branch}
    settings: dict[str, str | None]
    if pin.change == "removed":
        settings = {key: value for key, value in {"path": pin.path, **old}.items() if value}
    else:
        new = {"url": pin.url, "branch": pin.branch}
        settings = {key: value for key, value in old.items() if pin.old_url and value != new[key]}
    if pin.name and settings:
        for key, value in settings.items():
            name = f"submodule.{pin.name}.{key}"
            commands.append(
                [
                    "git",
                    "config",
                    "-f",
                    ".gitmodules",
                    *([name, value] if value else ["--unset", name]),
                ]
            )
        commands.append(["git", "add", ".gitmodules"])
    return " && ".join(map(shlex.join, commands)) or None
