"""All that the mail says of one commit, from its summary rows and its own mails."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from commitlens.diff.loose import CUT_MARK
from commitlens.history.pushes import is_part_of
from commitlens.index.archive import Archive, Stored
from commitlens.messages.forges import pull_request_of
from commitlens.model import Commit, Detail, Push, PushNotice, Revision, same_id

_DIFF_ORDER = ("intact", "stripped", "truncated", "absent")
_ONE_PUSH = timedelta(hours=1)  # within which one push may reach several lists
_KEY = 6  # digits that every id in a mail has


@dataclass(slots=True)
class Announced:
    #: The longest form that any mail has.
    id: str
    descriptions: list[tuple[Stored, Commit]] = field(default_factory=list)
    rows: list[tuple[PushNotice, Revision]] = field(default_factory=list)

    @property
    def arrivals(self) -> list[PushNotice]:
        """The pushes that brought the commit to a ref, each once, oldest first."""
        mails = [notice for notice, row in self.rows if not row.is_removal]
        mails += [stored.notice for stored, _ in self.descriptions]
        pushes: list[PushNotice] = []
        # Prefer a push's summary mail to its mail about this one commit.
        for mail in sorted(mails, key=lambda n: (n.action is None, n.when)):
            same = (
                _one_push(mail, seen) and not self._removed_between(mail, seen) for seen in pushes
            )
            if (mail.ref or mail.pusher) and not any(same):
                pushes.append(mail)
        return sorted(pushes, key=lambda notice: notice.when)

    def _removed_between(self, mail: PushNotice, seen: PushNotice) -> bool:
        """Whether a push took the commit off the ref between these two."""
        removal = self.removal_of(seen)
        return mail.action is not None and removal is not None and removal.when < mail.when

    @property
    def removals(self) -> list[PushNotice]:
        return [notice for notice, row in self.rows if row.is_removal]

    def removal_of(self, arrival: PushNotice) -> PushNotice | None:
        """Return the push that took the commit off the ref to which `arrival` brought it."""
        later = (r for r in self.removals if r.ref == arrival.ref and r.when >= arrival.when)
        return next(later, None)

    def is_discarded(self, arrivals: Sequence[PushNotice] | None = None) -> bool:
        """Whether every push that brought the commit, or each of `arrivals`, was undone."""
        arrivals = self.arrivals if arrivals is None else arrivals
        return bool(arrivals) and all(map(self.removal_of, arrivals))

    def joined(self, version: Commit, true: Commit | None) -> Commit:
        """Return the clone's commit `true`, or else the mail's `version`, with the mail's facts."""
        if true is None:
            version.pushes = self.pushes
            return version
        commit = replace(true, pushes=self.pushes, diff=version.diff, warnings=[*true.warnings])
        if true.lacking and version.files is not None and version.diff != "absent":
            commit.files, commit.loaded, commit.lacking = version.files, Detail.PATCHES, None
            commit.warnings = ["the clone lacks part of this commit, so its files are the mail's"]
        commit.warnings += version.warnings
        return commit

    @property
    def notices(self) -> list[PushNotice]:
        return [s.notice for s, _ in self.descriptions] + [notice for notice, _ in self.rows]

    @property
    def pushes(self) -> list[Push]:
        return [Push(n.pusher, n.repo, n.ref, n.date) for n in self.arrivals]

    def versions(self, *, patches: bool) -> list[Commit]:
        """Return the commit as each mail describes it, best first; else from its fullest row."""
        versions = []
        for stored, commit in self.descriptions:
            read = stored.whole().commits if patches and commit.diff != "absent" else ()
            fresh = next((c for c in read if c.id == commit.id and c is not commit), None)
            # The archive's own records are shared; the caller may change what it gets.
            files = fresh.files if fresh else commit.files and [copy(f) for f in commit.files]
            commit = fresh or commit
            warnings = [*commit.warnings, *stored.notice.warnings]
            versions.append(replace(commit, id=self.id, files=files, warnings=warnings))
        if versions:
            return sorted(versions, key=lambda c: (len(c.cut), _DIFF_ORDER.index(c.diff)))
        row = max((row for _, row in self.rows), key=lambda r: (not r.cut, len(r.subject or "")))
        subject = (row.subject or "").removesuffix(CUT_MARK) or None
        commit = Commit(self.id, subject, pull_request=pull_request_of(subject or ""))
        commit.cut = ["subject"] if row.cut else []
        return [commit]


class Removals:
    """Finds the push that took a commit off a ref. Run `mark_forced` on the pushes first."""

    def __init__(self, pushes: Sequence[PushNotice]) -> None:
        self._pushes = pushes

    def after(self, mail: Announced, arrival: PushNotice) -> PushNotice | None:
        """Return the first push that removed the commit after `arrival`, or may have."""
        if removal := mail.removal_of(arrival):
            return removal
        sweeps = self._unlisted_removals.get(arrival.ref, [])
        start = bisect_right(sweeps, arrival.when, key=lambda push: push.when)
        found = [
            *sweeps[start : start + 1],
            *self._listed_removals.get((arrival.ref, mail.id[:7]), ()),
        ]
        return min((p for p in found if p.when > arrival.when), key=lambda p: p.when, default=None)

    @cached_property
    def _unlisted_removals(self) -> dict[str | None, list[PushNotice]]:
        """Each ref's deletions, and its force pushes that list only some removals, oldest first."""
        sweeps: dict[str | None, list[PushNotice]] = {}
        for push in sorted(self._pushes, key=lambda push: push.when):
            unlisted = push.cut or not any(row.is_removal for row in push.revisions)
            if push.ref and (push.action == "deleted" or (push.forced and unlisted)):
                sweeps.setdefault(push.ref, []).append(push)
        return sweeps

    @cached_property
    def _listed_removals(self) -> dict[tuple[str | None, str], list[PushNotice]]:
        """The pushes that took a commit off a ref, by the mail or by the clone's history."""
        drops: dict[tuple[str | None, str], list[PushNotice]] = {}
        for push in self._pushes:
            for row in push.revisions:
                if row.is_removal:
                    drops.setdefault((push.ref, row.id[:7]), []).append(push)
        return drops


def _one_push(mail: PushNotice, seen: PushNotice) -> bool:
    if (mail.repo, mail.ref) != (seen.repo, seen.ref):
        return False
    if mail.action is None:
        return is_part_of(mail, seen)
    if not (mail.date and seen.date):
        return True
    return mail.pusher == seen.pusher and abs(mail.date - seen.date) <= _ONE_PUSH


def gather(notices: Iterable[Stored], only: Iterable[str] | None = None) -> list[Announced]:
    """Group what `notices` say by commit, in the order of first mention.

    With `only`, commits that cannot be one of those ids may be left out.
    """
    mentions: list[tuple[str, Stored, Commit | Revision]] = []
    for stored in notices:
        mentions += [(row.id, stored, row) for row in stored.notice.revisions]
        mentions += [(commit.id, stored, commit) for commit in stored.notice.commits if commit.id]
    if only is not None:
        keys = {id[:_KEY] for id in only}
        mentions = [mention for mention in mentions if mention[0][:_KEY] in keys]
    # Long ids first, so that a short one joins every commit that it could be.
    known: dict[str, list[Announced]] = {}
    for id in sorted({id for id, _, _ in mentions}, key=lambda id: (-len(id), id)):
        group = known.setdefault(id[:_KEY], [])
        if not any(other.id.startswith(id) for other in group):
            group.append(Announced(id))
    ordered: dict[str, Announced] = {}
    for id, stored, what in mentions:
        for announced in known[id[:_KEY]]:
            if same_id(id, announced.id):
                ordered[announced.id] = announced
                if isinstance(what, Commit):
                    announced.descriptions.append((stored, what))
                else:
                    announced.rows.append((stored.notice, what))
    return list(ordered.values())


def look_up(archive: Archive, ids: Sequence[str]) -> list[list[Announced]]:
    """Return, for each id, the announced commits that it could abbreviate or extend."""
    known: dict[str, list[Announced]] = {}
    for mail in gather(archive.about_any(ids), ids):
        known.setdefault(mail.id[:_KEY], []).append(mail)
    return [[mail for mail in known.get(id[:_KEY], ()) if same_id(mail.id, id)] for id in ids]
