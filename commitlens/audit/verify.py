"""`verify`: check every announced commit and push against the clone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Unpack

from commitlens.audit.link import check_all, find_rewrites
from commitlens.audit.refs import AnnouncedRefs, Gap, MovedTag, find_gaps, find_moved_tags
from commitlens.checks import Check, chosen_rules
from commitlens.git.clone import DEEPEN
from commitlens.history.announced import Announced, gather
from commitlens.history.filters import Filter, unmatched_pushes
from commitlens.history.lacking import how_to_fetch, unjudged
from commitlens.history.pushes import is_undecided, mark_forced, one_per_push
from commitlens.history.releases import FirstReleases
from commitlens.index.archive import Stored
from commitlens.index.unread import describe_unread, not_understood
from commitlens.model import INTERNAL, Commit, Link, Notice, Push, PushNotice
from commitlens.project.project import Inputs, Project

RULES = (
    "differs",
    "missing",
    "rewritten",
    "gap",
    "unannounced",
    "forced",
    "moved-tag",
    "unchecked",
)
NO_PUSH = "no mail announces a push within the branches and dates asked for"
WRONG_CLONE = "none of the announced commits is in the clone; is it the right one?"
#: The rules that are always in force for `verify`.
ALWAYS = ("differs", "missing", "rewritten")
#: The rules that need the announced commits in a clone.
OF_COMMITS = (*ALWAYS, "unannounced", "unchecked")


@dataclass(slots=True)
class Checked:
    id: str
    link: Link
    subject: str | None
    pushes: list[Push]
    #: The mail that announced it: its Message-ID, else its file.
    evidence: str | None
    warnings: list[str]
    #: Whether the clone is too old, shallow, partial or narrow to check it.
    beyond_clone: bool = False
    #: If so, what the clone lacks and what would fetch it.
    unseen: str | None = field(default=None, metadata=INTERNAL)

    @property
    def is_lost(self) -> bool:
        """Whether no ref leads to the commit, nor to its change."""
        return not self.link.reachable

    @property
    def is_displaced(self) -> bool:
        """Whether the commit was lost or rewritten, with an explanation or without."""
        return self.is_lost or self.link.status == "rewritten"

    @property
    def breaks(self) -> list[str]:
        """The rules that this commit breaks, in force or not."""
        rules = ["differs"] if self.link.mismatches else []
        if self.is_displaced and not self.link.explanation:
            rules.append("missing" if self.is_lost else "rewritten")
        if self.link.unchecked or self.beyond_clone:
            rules.append("unchecked")
        return rules


@dataclass(slots=True)
class Unannounced:
    id: str
    ref: str
    subject: str | None
    author: str | None


@dataclass(slots=True)
class Audit(Check):
    commits: list[Checked] = field(default_factory=list)
    unannounced: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    forced: list[PushNotice] = field(default_factory=list)
    moved_tags: list[MovedTag] = field(default_factory=list)
    #: How many findings each rule has, in force or not.
    findings: dict[str, int] = field(default_factory=dict)
    #: The commits of `unannounced`, each with its branch.
    unannounced_commits: list[Unannounced] = field(default_factory=list)
    pushes: int = 0
    warnings: list[str] = field(default_factory=list)
    #: The pushes of which neither the mail nor the clone tells whether they were forced.
    undecided: list[PushNotice] = field(default_factory=list)
    #: The mail that was skipped or not understood, and the branches that no mail names, in words.
    unread: list[str] = field(default_factory=list)

    @property
    def broken(self) -> list[str]:
        """The rules in force that have findings."""
        return [rule for rule in self.rules if self.findings[rule]]

    def conclude(self) -> None:
        """Compute `unannounced`, `findings` and the verdict from the lists of findings."""
        broken = Counter(rule for commit in self.commits for rule in commit.breaks)
        self.unannounced = [commit.id for commit in self.unannounced_commits]
        self.findings = {
            **{rule: broken[rule] for rule in ALWAYS},
            "gap": len(self.gaps),
            "unannounced": len(self.unannounced),
            "forced": len(self.forced),
            "moved-tag": len(self.moved_tags),
            "unchecked": broken["unchecked"] + len(self.undecided) + len(self.unread),
        }
        self.decide(broken=bool(self.broken))

    def unchecked_reasons(self, rules: Sequence[str]) -> list[str]:
        """Return a message for each thing that `rules` need and the clone lacks."""
        beyond = [c for c in self.commits if c.beyond_clone] if {*rules} & {*OF_COMMITS} else []
        unseen = [
            f"{number:,} of the announced commits could not be checked: {reason}"
            for reason, number in Counter(commit.unseen for commit in beyond).items()
        ]
        if "forced" in rules and self.undecided:
            number = len(self.undecided)
            unseen.append(
                f"cannot tell whether {number:,} of the pushes were forced; use a clone that has"
                " both their ends and the history between"
            )
        return unseen


class Auditor:
    """Checks the announced commits and pushes against the clone, if there is one."""

    def __init__(self, project: Project, stored: Sequence[Stored]) -> None:
        self.project = project
        self.commits = gather(stored)
        self.history = one_per_push(entry.notice for entry in stored)
        self.clone = AnnouncedRefs(project.repo, self.history) if project.repo else None
        if self.clone:
            mark_forced(self.clone.repo, self.history, self.clone.graph)

    def audit(self, where: Filter, mails: list[Announced], rules: Sequence[str]) -> Audit:
        """Check `mails`, and the refs within `where`. Without a clone, only the refs' mail."""
        history, clone = self.history, self.clone
        pushes = [push for push in history if where.takes_push(push)]
        audit = Audit(rules=list(rules), pushes=len(pushes))
        audit.undecided = list(filter(is_undecided, pushes))
        audit.forced = [push for push in pushes if push.forced and not push.is_tag]
        audit.gaps = [
            gap
            for gap in find_gaps(history)
            if where.takes_ref(gap.ref) and where.in_time(gap.date)
        ]
        audit.moved_tags = [
            tag
            for tag in find_moved_tags(history, clone.refs if clone else ())
            if where.takes_ref(tag.ref) and (not tag.date or where.in_time(tag.date))
        ]
        if clone:
            audit.commits, audit.warnings = _check(self.project, clone, mails)
            audit.unannounced_commits = self._unannounced(clone, where)
            if "unannounced" in rules and not where.end:
                audit.warnings += clone.ahead_of_mail(where, self.project.archive.last_time())
            if clone.repo.boundary and (mails or pushes):
                audit.warnings.append(f"the clone is shallow, so the check is incomplete; {DEEPEN}")
        return audit

    def is_unrelated(self, audit: Audit) -> bool:
        """Whether the clone has no end of any push, and none of the commits that were checked."""
        absent = audit.commits and all(c.link.status == "missing" for c in audit.commits)
        return bool(absent and self.clone and not self.clone.full)

    def _unannounced(self, clone: AnnouncedRefs, where: Filter) -> list[Unannounced]:
        mentioned = {mail.id[:7] for mail in self.commits}
        mentioned |= {push.new[:7] for push in self.history if push.new}
        until = self.project.archive.last_time()
        silent: dict[str, str] = {}
        for ref in clone.pushes:
            if ref.startswith("refs/heads/") and where.takes_ref(ref):
                silent = dict.fromkeys(clone.unannounced(ref, mentioned, until), ref) | silent
        return [
            Unannounced(id, silent[id], commit.subject, commit.author.name)
            for id, commit in clone.repo.commits(silent).items()
            if where.in_time(commit.commit_date)
        ]


def run_audit(
    project: Project, where: Filter, rules: Sequence[str] = (), only: set[str] | None = None
) -> Audit:
    """Return the findings within `where`; those of `rules` fail it.

    With `only`, which holds ids' first seven digits, no other commits are checked.
    """

    def is_asked(id: str) -> bool:
        return only is None or id[:7] in only

    project.clone("verify")
    auditor = Auditor(project, list(project.need_mail("verify").pushes()))
    mails = [
        mail
        for mail in auditor.commits
        if is_asked(mail.id) and any(map(where.takes_push, mail.arrivals or mail.notices))
    ]
    audit = auditor.audit(where, mails, rules)
    audit.unannounced_commits = [c for c in audit.unannounced_commits if is_asked(c.id)]
    audit.unread += unread_mail(project, where, auditor.history)
    audit.unseen += [*audit.unread, *audit.unchecked_reasons(rules)]
    if not (mails or audit.pushes):
        audit.unseen.append(NO_PUSH)
        audit.warnings += unmatched_pushes(where, auditor.history)
    elif auditor.is_unrelated(audit):
        audit.unseen.append(WRONG_CLONE)
    audit.conclude()
    return audit


def unread_mail(
    project: Project, where: Filter, pushes: Sequence[PushNotice],
    is_new: Callable[[Notice], bool] = lambda notice: True,
) -> list[str]:  # fmt: skip
    """Return a sentence for each mail that was not read, and each branch that no push names."""
    unknown = not_understood(
        project.archive, lambda notice: not notice.date or where.in_time(notice.date)
    )
    branches = (Filter(branches=[branch]) for branch in where.branches)
    return [
        *project.archive.skipped,
        *map(describe_unread, filter(is_new, unknown)),
        *(text for branch in branches for text in unmatched_pushes(branch, pushes)),
    ]


def _check(
    project: Project, clone: AnnouncedRefs, mails: list[Announced]
) -> tuple[list[Checked], list[str]]:
    """Return the verdict on each commit, and warnings for what a partial clone lacks."""
    lacking: list[Commit] = []
    checked: dict[str, Checked] = {}
    lost: list[Commit] = []
    for mail, commit, true in check_all(clone.repo, mails):
        link = commit.link or Link("missing")
        link.reachable = link.commit in clone.reachable if link.commit else None
        lacking += [true] if true and true.lacking in ("trees", "blobs") else []
        if not link.reachable:
            lost.append(commit)
            link.explanation = clone.explain(mail)
        evidence = mail.notices[0].message_id or mail.notices[0].source
        checked[mail.id] = Checked(
            commit.id or mail.id, link, commit.subject, commit.pushes, evidence, commit.warnings
        )
        unseen = None if link.reachable else clone.beyond(mail)
        if true and true.lacking and _hides_lines(true, mail, link):
            unseen = f"the clone lacks their content; {how_to_fetch(clone.repo, true)}"
        checked[mail.id].beyond_clone, checked[mail.id].unseen = bool(unseen), unseen
    lacking += find_rewrites(clone.repo, lost, clone.on_branch)
    releases = FirstReleases(project.releases, clone.graph)
    for entry in checked.values():
        entry.link.first_tag = entry.link.commit and releases.of(entry.link.commit)
    return [checked[mail.id] for mail in mails], unjudged(lacking, "compared with the mail")


def _hides_lines(true: Commit, mail: Announced, link: Link) -> bool:
    """Whether the mail has files or lines that a shallow or partial clone could not compare."""
    files = mail.versions(patches=True)[0].files or ()
    given = {file.path for file in files if file.diff != "absent" and not file.binary}
    lacking = {file.path for file in true.files or () if file.diff == "absent"}
    return bool(files if true.files is None else given & lacking & {*link.unchecked})


def verify(
    *, where: Filter | None = None, fail_on: Iterable[str] = (), **inputs: Unpack[Inputs]
) -> Audit:
    """Check each announced commit and push against the clone. `where` picks branches and dates.

    It fails on a commit that differs, or that is gone or rewritten with no explanation, and on the
    findings that `fail_on` names.
    """
    rules = list(dict.fromkeys([*ALWAYS, *chosen_rules(fail_on, RULES)]))
    with Project(**inputs) as project:
        return run_audit(project, where or Filter(), rules)
