"""`digest`: what the mail brought since the last look, and what in it needs attention."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from typing import Unpack

from commitlens.audit.refs import MovedTag, find_moved_tags
from commitlens.audit.verify import NO_PUSH, OF_COMMITS, WRONG_CLONE, Audit, Auditor, unread_mail
from commitlens.audit.verify import RULES as AUDIT_RULES
from commitlens.checks import Check, chosen_rules
from commitlens.config import user_path
from commitlens.errors import InputError
from commitlens.history.announced import Announced
from commitlens.history.filters import Filter, unmatched_pushes
from commitlens.history.lacking import unjudged
from commitlens.history.pushes import by_ref, one_per_push
from commitlens.model import Commit, Detail, Pin, PushNotice
from commitlens.pins.finder import PinFinder
from commitlens.pins.moves import attribute, touches_pins, without_merged
from commitlens.project.project import Inputs, Project, StrPath
from commitlens.replace_file import replace_file

_FIRST_LINE = "commitlens digest 1"
RULES = (*AUDIT_RULES, "rewind")


class Seen:
    """What earlier digests reported. It holds keys and not a time, so late mail is still new."""

    def __init__(self, path: Path | None) -> None:
        """Load what was seen. Without a `path`, nothing was seen before and nothing is kept."""
        self._path = path
        text = path.read_text("utf-8", "replace") if path and path.exists() else ""
        first, *keys = text.splitlines() or [_FIRST_LINE]
        if first != _FIRST_LINE:
            raise InputError(f"{path} is not the state of a digest", "name another with --state")
        self._before, self._added = frozenset(keys), set[str]()

    def has(self, *facts: object) -> bool:
        """Whether an earlier run added these facts."""
        return _key(facts) in self._before

    def add(self, *facts: object) -> bool:
        """Remember these facts, and return whether they are new to this run."""
        if is_new := (key := _key(facts)) not in self._before:
            self._added.add(key)
        return is_new

    def save(self) -> None:
        if self._path and self._added:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            lines = [_FIRST_LINE, *sorted(self._before | self._added), ""]
            replace_file(self._path, "\n".join(lines).encode())


def _key(facts: tuple[object, ...]) -> str:
    text = "\0".join(map(str, facts)).encode(errors="replace")
    return blake2b(text, digest_size=8).hexdigest()


@dataclass(slots=True)
class Branch:
    """What came to one branch or tag."""

    repo: str | None
    ref: str | None
    #: Oldest first, as are the commits that they brought.
    pushes: list[PushNotice]
    commits: list[Commit]
    #: How many of the commits touch each area, the most first.
    areas: dict[str, int]


@dataclass(slots=True)
class Digest(Check):
    branches: list[Branch] = field(default_factory=list)
    #: The new findings. Its `commits` are only those that have one.
    audit: Audit = field(default_factory=Audit)
    #: The submodule moves that left commits behind, each with its `commit`.
    rewinds: list[Pin] = field(default_factory=list)
    findings: dict[str, int] = field(default_factory=lambda: dict.fromkeys(RULES, 0))
    warnings: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.branches or self.failed or any(self.findings.values()))

    @property
    def broken(self) -> list[str]:
        """The rules in force that have findings."""
        return [rule for rule in self.rules if self.findings[rule]]


def make_digest(project: Project, where: Filter, rules: Sequence[str], seen: Seen) -> Digest:
    """Return what is within `where` and not yet `seen`, and add it to that.

    What the clone is too old to check is checked again by later runs, and told only if it is wrong.
    """
    for rule in rules:
        if rule in OF_COMMITS:
            project.clone(f"--fail-on {rule}")
    stored = list(project.need_mail("digest").pushes())
    notices = [entry.notice for entry in stored if entry.notice.ref]
    done = ("checked",) if project.repo else ("checked", "read")
    wanted = filter(where.takes_push, notices)
    unread = [n for n in wanted if not any(seen.has(mark, *_facts(n)) for mark in done)]
    digest = Digest(rules=list(rules))
    if rules:
        digest.unseen = unread_mail(
            project, where, notices, lambda n: seen.add("unread", n.message_id or n.source)
        )
        if not (any(map(where.takes_push, notices)) or digest.unseen):
            digest.unseen.append(NO_PUSH)
    if not (unread or _has_unannounced_tag_move(project, notices, seen)):
        digest.warnings += (
            [] if rules else unmatched_pushes(Filter(branches=where.branches), notices)
        )
        digest.decide(broken=False)
        return digest

    auditor = Auditor(project, stored)
    fresh = {id(notice) for notice in unread}
    mails = [mail for mail in auditor.commits if any(id(n) in fresh for n in mail.notices)]
    audit = auditor.audit(where, mails, [rule for rule in rules if rule in AUDIT_RULES])
    digest.unseen += audit.unchecked_reasons(rules)
    waiting = {commit.id[:7] for commit in audit.commits if commit.beyond_clone}
    if auditor.is_unrelated(audit):
        waiting = {commit.id[:7] for commit in audit.commits}
        (digest.unseen if {*rules} & {*OF_COMMITS} else audit.warnings).append(WRONG_CLONE)
    undecided = [push for push in audit.undecided if project.repo or "forced" in rules]
    digest.audit = _new_findings(audit, seen)
    pushes = [new for p in auditor.history if where.takes_push(p) and (new := _unseen(p, seen))]
    brought = [row.id[:7] for push in pushes for row in push.revisions if not row.is_removal]
    postponed = [mail.id[:7] for mail in mails if seen.has("unmeasured", mail.id[:7])]
    commits = _commits(project, mails, [*postponed, *brought])
    digest.branches = _branches(pushes, commits)

    pins = without_merged((c, attribute(pin, c)) for c in commits.values() for pin in c.submodules)
    back = (pin for pin in pins if pin.goes_back)
    digest.rewinds = [
        pin
        for pin in back
        if (pin.commit or "")[:7] in brought or seen.add("rewind", pin.commit, pin.path)
    ]
    unknown = [pin for pin in pins if pin.change == "unknown"]
    doubts = list(
        dict.fromkeys(f"cannot tell which way {pin.path} moved: {pin.reason}" for pin in unknown)
    )
    if "rewind" in rules:  # they are measured again by later runs, until that succeeds
        unmeasured = {(pin.commit or "")[:7] for pin in unknown}
        for key in unmeasured:
            seen.add("unmeasured", key)
        waiting |= unmeasured
        digest.unseen, doubts = [*digest.unseen, *doubts], []
    _mark_checked(unread, mails, waiting, undecided, seen, cloned=bool(project.repo))
    digest.findings = audit.findings | {
        "unchecked": audit.findings["unchecked"] + len(unknown),
        "rewind": len(digest.rewinds) + sum(map(_only_removes, audit.forced)),
    }
    digest.decide(broken=bool(digest.broken))
    if not digest.is_empty:
        unseen = [commit for commit in commits.values() if commit.files is None and commit.loaded]
        digest.warnings = [*audit.warnings, *unjudged(unseen, "placed in an area")]
        digest.warnings += doubts
    return digest


def _facts(push: PushNotice) -> tuple[object, ...]:
    """Return the fields that identify a push's mail."""
    return push.message_id or push.when.timestamp(), push.repo, push.ref, push.subject, push.new


def _has_unannounced_tag_move(project: Project, notices: list[PushNotice], seen: Seen) -> bool:
    """Whether the clone shows a moved tag that no mail or earlier digest reported."""
    moved = find_moved_tags(one_per_push(notices), project.refs)
    return any(not (tag.announced or seen.has(*_move(tag))) for tag in moved)


def _move(tag: MovedTag) -> tuple[object, ...]:
    return "moved", tag.ref, tag.old, tag.new


def _only_removes(push: PushNotice) -> bool:
    return bool(push.revisions) and all(row.is_removal for row in push.revisions)


def _mark_checked(
    unread: list[PushNotice], mails: list[Announced], ids: set[str], pushes: list[PushNotice],
    seen: Seen, *, cloned: bool,
) -> None:  # fmt: skip
    """Remember the notices, except those of `ids` and `pushes`, which a later run checks again."""
    waiting = {id(notice) for mail in mails if mail.id[:7] in ids for notice in mail.notices}
    undecided = set(map(_facts, pushes))
    for notice in unread:
        if id(notice) not in waiting and _facts(notice) not in undecided:
            seen.add("checked" if cloned else "read", *_facts(notice))


def _new_findings(audit: Audit, seen: Seen) -> Audit:
    """Remove from `audit` the findings that an earlier run reported, and return it."""

    def is_news(id: str, rules: list[str]) -> bool:
        told = [rule for rule in rules if rule != "unchecked" or rule in audit.rules]
        return sum(seen.add(rule, id[:7]) for rule in told) > 0

    audit.commits = [commit for commit in audit.commits if is_news(commit.id, commit.breaks)]
    audit.forced = [push for push in audit.forced if seen.add("forced", *_facts(push))]
    audit.undecided = [p for p in audit.undecided if seen.add("undecided", *_facts(p))]
    audit.gaps = [gap for gap in audit.gaps if seen.add("gap", gap.ref, gap.expected, gap.found)]
    audit.moved_tags = [t for t in audit.moved_tags if seen.add(*_move(t))]
    audit.unannounced_commits = [c for c in audit.unannounced_commits if seen.add("silent", c.id)]
    audit.conclude()
    return audit


def _unseen(push: PushNotice, seen: Seen) -> PushNotice | None:
    """Return `push` if it is new; else a copy with only its new rows, or None."""
    rows = [row for row in push.revisions if seen.add("row", push.repo, push.ref, row.id[:7])]
    if seen.add("push", *_facts(push)):
        return push
    return replace(push, revisions=rows) if rows and not push.action else None


def _commits(project: Project, mails: list[Announced], ids: list[str]) -> dict[str, Commit]:
    """Return the commits of `ids`, which have seven digits, in that order."""
    by_id = {mail.id[:7]: mail for mail in mails}
    brought = {id: by_id[id] for id in ids if id in by_id}
    repo = project.repo
    full = repo.find_objects((mail.id for mail in brought.values()), "commit") if repo else {}
    true = repo.commits(full.values()) if repo else {}
    project.load(list(true.values()), Detail.PATHS)
    commits = {}
    for id, mail in brought.items():
        version = mail.versions(patches=False)[0]
        if touches_pins(version.files):
            version = mail.versions(patches=True)[0]  # for the hunks of .gitmodules
        commits[id] = mail.joined(version, true.get(full.get(mail.id, "")))
    project.load(list(commits.values()), Detail.PATHS)
    PinFinder(project).add_to(list(commits.values()))
    return commits


def _branches(pushes: list[PushNotice], commits: dict[str, Commit]) -> list[Branch]:
    """Group `pushes` by their ref, the ref with the most commits first."""
    branches = []
    for (repo, ref), own in by_ref(pushes).items():
        ids = (row.id[:7] for push in own for row in push.revisions if not row.is_removal)
        brought = [commits[id] for id in dict.fromkeys(ids) if id in commits]
        areas = Counter(area for commit in brought for area in commit.areas)
        branches.append(Branch(repo, ref, own, brought, dict(areas.most_common())))
    return sorted(branches, key=lambda branch: -len(branch.commits))


def digest(
    *,
    where: Filter | None = None,
    fail_on: Iterable[str] = (),
    state: StrPath | None = None,
    peek: bool = False,
    deliver: Callable[[Digest], object] | None = None,
    **inputs: Unpack[Inputs],
) -> Digest:
    """Return the pushes and findings that no earlier call told of, and remember them unless `peek`.

    They are remembered in the file `state`, by default beside the index. `where` picks pushers,
    branches and dates. With dates, it tells of that period and neither reads nor writes the file.
    `deliver` gets the result before it is remembered, so that nothing is lost if that raises.
    """
    where, rules = where or Filter(), chosen_rules(fail_on, RULES)
    with Project(**inputs) as project:
        path = user_path(state) if state else Path(f"{project.index_path}.digest")
        seen = Seen(None if where.start or where.end else path)
        result = make_digest(project, where, rules, seen)
        if deliver:
            deliver(result)
        if not peek:
            seen.save()
        return result
