"""The rules of `submodules --fail-on`. To add one, write its function here under `@rule`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from commitlens.history.releases import read_version
from commitlens.markup import listing
from commitlens.model import SUBMODULE, Pin
from commitlens.pins.clones import Remote
from commitlens.pins.moves import Move
from commitlens.pins.waivers import CommitMessages
from commitlens.pins.wording import losses_of
from commitlens.urls import repo_name, repository_key

UNREADABLE = "a version of .gitmodules is malformed, or left out of this partial clone or mail"
_DEEPER = "our copy of it has only part of its history; pass --fetch"


@dataclass(slots=True)
class Evidence:
    """All that a rule may look at."""

    pin: Pin
    move: Move
    messages: CommitMessages
    #: None where no clone has the new commit.
    remote: Remote | None
    #: The superproject's branch, which `branch = .` stands for.
    own_branch: str | None
    #: Whether a trailer, or the job's owner, permits the pin to leave its line of history.
    is_permitted: bool = False

    @property
    def noun(self) -> str:
        return "submodule" if self.pin.kind == SUBMODULE else "dependency"


@dataclass(slots=True)
class Undecided:
    """A rule's answer where it cannot tell. That fails too."""

    #: What would decide it.
    reason: str
    #: Whether more of the submodule's history might.
    fetchable: bool = True


#: How the rule is broken, in words; or None if it is kept.
Answer = str | Undecided | None


@dataclass(frozen=True, slots=True)
class Rule:
    check: Callable[[Evidence], Answer]
    #: Whether it is about lost commits, which a trailer or --allow can permit.
    about_loss: bool = False
    #: Whether breaking it is worth a note when the rule is not in force.
    noted: bool = False
    #: Whether it reads .gitmodules, the commit messages, or the submodule's remote.
    reads: frozenset[str] = frozenset()


RULES: dict[str, Rule] = {}
Check = Callable[[Evidence], Answer]


def rule(
    name: str, *reads: str, about_loss: bool = False, noted: bool = False
) -> Callable[[Check], Check]:
    """Add the decorated function to `RULES`. It `reads` "entries", "words" or "remote"."""

    def register(check: Check) -> Check:
        RULES[name] = Rule(check, about_loss, noted, frozenset(reads))
        return check

    return register


@rule("any", "entries")
def _any(case: Evidence) -> Answer:
    return f"the {case.noun} changed"


@rule("added")
def _added(case: Evidence) -> Answer:
    return f"the {case.noun} was added" if case.pin.change == "added" else None


@rule("removed")
def _removed(case: Evidence) -> Answer:
    return f"the {case.noun} was removed" if case.pin.change == "removed" else None


@rule("rewind", "words", about_loss=True)
def _rewind(case: Evidence) -> Answer:
    pin = case.pin
    if pin.change == "diverged" and _version_order(pin) < 0:
        return f"the pin went back from {pin.old_tag} to {pin.new_tag}"
    return f"the pin went back{_by(pin.behind)}" if pin.change == "rewind" else _direction(pin)


@rule("diverged", "words", about_loss=True)
def _diverged(case: Evidence) -> Answer:
    if case.pin.change != "diverged" or _version_order(case.pin) > 0:
        return _direction(case.pin)
    return f"the pin moved to another line of history, {_loss(case.pin)}"


@rule("dropped", "words", about_loss=True)
def _dropped(case: Evidence) -> Answer:
    pin = case.pin
    if pin.change == "rewind" or pin.dropped:
        return f"the pin lost changes, {_loss(pin)}"
    if pin.goes_back and pin.dropped is None:
        reason = f"telling equal patches takes the {case.noun}'s files; give a full clone of it"
        return Undecided(reason, fetchable=False)
    return _direction(pin)


@rule("impact")
def _impact(case: Evidence) -> Answer:
    if names := [change.name for change in case.move.impact or () if change.breaks_us]:
        return f"we still use what it breaks: {listing(list(dict.fromkeys(names)), 3)}"
    reason = case.move.impact_reason
    return Undecided(reason, fetchable=False) if reason else None


def _version_order(pin: Pin) -> int:
    """Return 1 if a pin in a file moves to a higher release, -1 to a lower one, and else 0.

    Each series of releases has its own branch, so an ordinary upgrade diverges.
    """
    old, new = (read_version(tag or "") for tag in (pin.old_tag, pin.new_tag))
    if pin.kind == SUBMODULE or not (old and new and old.family == new.family):
        return 0
    return (new > old) - (new < old)


def _loss(pin: Pin) -> str:
    if any(commit.came_back_as for commit in pin.dropped_commits or ()):
        return f"leaving {pin.behind:,} commits behind: {losses_of(pin)}"
    if pin.dropped is None or pin.dropped == pin.behind:
        return f"going back{_by(pin.behind)}"
    return f"dropping {pin.dropped:,} of the {pin.behind:,} commits that it leaves behind"


def _direction(pin: Pin) -> Undecided | None:
    return Undecided(f"{pin.reason}, or pass --fetch") if pin.change == "unknown" else None


def _by(commits: int | None) -> str:
    return "" if commits is None else f" by {commits:,} commit{'s' * (commits != 1)}"


@rule("url-changed", "entries", noted=True)
def _url_changed(case: Evidence) -> Answer:
    pin = case.pin
    if pin.change in ("added", "removed"):
        return None
    if case.move.entries.unknown:
        return Undecided(UNREADABLE, fetchable=False)
    if pin.old_url == pin.url:
        old, new = (
            (s.fetch_url or "").partition("?")[2] for s in (case.move.first, case.move.last)
        )
        return None if old == new else f"the query string of {pin.url} changed"
    return f"the URL changed from {pin.old_url or 'none'} to {pin.url or 'none'}"


def _remote_to_ask(case: Evidence) -> Remote | Undecided | None:
    """Return the remote that must have the new commit; None if the move asks nothing of it."""
    pin, remote = case.pin, case.remote
    redirected = (pin.old_url, pin.old_branch) != (pin.url, pin.branch)
    if pin.change == "removed" or (pin.change == "unchanged" and not redirected):
        return None
    if not pin.new:
        reason = "the mail does not say which commit is pinned; give a clone with --repo"
        return Undecided(reason, fetchable=False)
    if not remote:
        return Undecided(f"no copy of the {case.noun} has {pin.new[:7]}; pass --fetch")
    if not remote.is_known:
        return Undecided(f"the {case.noun}'s checkout has no remote; pass --fetch")
    if pin.old_url and pin.url not in (pin.old_url, remote.url) and not remote.fetched:
        return Undecided(f"our copy of the {case.noun} is not from its new URL; pass --fetch")
    return remote


@rule("unpublished", "entries", "remote", noted=True)
def _unpublished(case: Evidence) -> Answer:
    if not isinstance(remote := _remote_to_ask(case), Remote):
        return remote
    commit = case.pin.new or ""
    if commit not in remote.graph:
        text = f"{commit[:7]} is on no branch or tag of the {case.noun}'s remote"
        return Undecided(_DEEPER) if remote.is_incomplete else text
    if remote.tags_are_pushed or commit in remote.reach():
        return None
    return Undecided(f"only a tag leads to {commit[:7]}, and it may not be pushed; pass --fetch")


@rule("off-branch", "entries", "remote", "words", noted=True)
def _off_branch(case: Evidence) -> Answer:
    if not isinstance(remote := _remote_to_ask(case), Remote):
        return remote
    commit, branch = case.pin.new or "", case.pin.branch
    if case.move.entries.after is None or case.move.entries.unknown:
        reason = "its branch is in .gitmodules, which is not at hand; use a clone that has it"
        return Undecided(reason, fetchable=False)
    if branch == "." and not (branch := case.own_branch):
        reason = "it follows the superproject's branch, and none is checked out"
        return Undecided(reason, fetchable=False)
    is_tag = branch in remote.tags and branch not in remote.branches
    if case.pin.kind != SUBMODULE and not branch and case.pin.new_tag:  # a release, on any branch
        branch, is_tag = case.pin.new_tag, case.pin.new_tag in remote.tags
    if not case.is_permitted and (other := _other_line(case, remote, is_tag=is_tag)):
        return other
    if branch and is_tag:
        return (
            _unpublished(case)
            if remote.tags[branch] == commit
            else f"{commit[:7]} is not the tag {branch}"
        )
    name = f"branch {branch}" if branch else "the remote's default branch"
    if not (tip := remote.branches.get(branch) if branch else remote.head):
        if branch and (remote.fetched or not remote.is_incomplete):
            return f"the remote has no {name}"
        return Undecided(f"our copy of the {case.noun} does not have {name}; pass --fetch")
    if commit in remote.reach(tip):
        return None
    whole = remote.reach(tip).isdisjoint(remote.graph.cut)
    return f"{commit[:7]} is not on {name}" if whole else Undecided(_DEEPER)


def _other_line(case: Evidence, remote: Remote, *, is_tag: bool) -> str | None:
    """Return in words how the change names another repository or branch than its base does."""
    pin = case.pin
    if pin.change == "added":
        return None
    if pin.old_url and repository_key(pin.old_url) != repository_key(pin.url or ""):
        return f"the change follows another repository, in place of {pin.old_url}"
    old, new = (
        case.own_branch if name == "." else name or remote.default_branch
        for name in (pin.old_branch, pin.branch)
    )
    if is_tag or old == new:
        return None
    old, new = (name or "the default branch" for name in (old, new))
    return f"the change follows {new}, in place of {old}"


@rule("unmentioned", "entries", "words", noted=True)
def _unmentioned(case: Evidence) -> Answer:
    pin, words = case.pin, case.messages
    names = {repo_name(name or "") for name in (pin.key, pin.old_path, pin.name, pin.url)} - {""}
    # mkl-dnn, mkl_dnn and MKLDNN are one name.
    letters = (re.sub(r"[-_. ]", "", name) or name for name in names)
    spelt = ("[-_. ]?".join(map(re.escape, name)) for name in letters)
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(spelt)})(?![^\W_])", re.IGNORECASE)
    if names and any(map(pattern.search, words.texts)):
        return None
    if words.incomplete:
        return Undecided(words.incomplete, fetchable=False)
    return f"the message does not name the {case.noun}"
