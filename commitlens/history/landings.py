"""What became of mailed patches: landed, superseded or pending. A subject alone proves nothing."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from commitlens.git.changes import load
from commitlens.git.clone import DEEPEN, REFETCH, Clone
from commitlens.history.copies import (
    CLOCK_SLACK,
    find_equal,
    likeness,
    paths_of,
    touching,
)
from commitlens.history.places import Places, lasting_tips
from commitlens.history.releases import Releases
from commitlens.history.series import ALIKE, Mailed, patch_key, same_author, without_brackets
from commitlens.messages.references import reverted_ids
from commitlens.model import EPOCH, Commit, Detail, Later, PushNotice, same_id
from commitlens.regex import lazy_regex

_NAMED_MAIL = lazy_regex(r"(?im)^(?:link: *\S*/|message-id: *<?)([^\s/<>]+@[^\s/<>]+)")
_REWORDED = timedelta(days=60)  # within which an edited patch is sought under another subject
_RESENT = timedelta(days=30)  # for which a series may be sent again with what has landed of it
_VERY_ALIKE = 0.75
FOREIGN = "the clone has none of the folders changed; is it the right one?"
_NO_CLONE = "there is no clone to look in; run it inside one, or give --repo DIR"
_SHALLOW = f"the clone is shallow; {DEEPEN}"
_PARTIAL = f"the partial clone lacks commits' content; {REFETCH}"


class Landing(NamedTuple):
    """A commit that a mailed patch may have become. The one with the highest `rank` wins."""

    commit: Commit
    #: Whether the commit names the mail or a bot names the commit, or it has the mail's author,
    #: time and subject as `git am` gives them.
    is_named: bool
    #: The `likeness` of their lines, or more than 1 if they are the same; None if unknown.
    alike: float | None
    has_subject: bool

    @property
    def rank(self) -> tuple[bool, float, bool]:
        return self.is_named, self.alike or 0, self.has_subject

    @property
    def changed(self) -> bool | None:
        return None if self.alike is None else self.alike <= 1


def earliest(patch: Mailed) -> datetime:
    """Return the earliest commit date that fits this patch, unless its mail is a late resend."""
    known = filter(None, [patch.commit.author_date, patch.notice.date])
    return max(min(known, default=EPOCH), EPOCH + 2 * _RESENT) - CLOCK_SLACK


def _time(commit: Commit) -> datetime:
    return commit.commit_date or EPOCH


class Landings:
    """The commits of `tips` that touch the files of some patches, since those were written."""

    def __init__(self, repo: Clone, tips: list[str], patches: Sequence[Mailed]) -> None:
        self._repo, self._patches = repo, patches
        since = int((min(map(earliest, patches), default=EPOCH) - _RESENT).timestamp())
        paths = {path for patch in patches for path in patch.paths}
        self._commits = sorted(touching(repo, paths, tips, f"--max-age={since}"), key=_time)
        self._reverted = {id[:7] for id in reverted_ids(*self._commits)}
        self._index: dict[object, list[Commit]] = {}
        self._ids = repo.find_objects((id for p in patches for _, id in p.applied), "commit")
        for commit in self._commits:
            keys = [patch_key(commit.subject), commit.author_date, *_named_mails(commit)]
            keys.append(commit.id)
            for key in [*keys, *(("path", path) for path in paths_of(commit))]:
                self._index.setdefault(key, []).append(commit)
        #: The patches that might have been found, if the clone had all trees and blobs.
        self.unjudged: set[Mailed] = set()

    def _touching(self, patch: Mailed, within: timedelta = timedelta.max) -> Iterator[Commit]:
        """Yield the commits to the patch's files that came at most `within` after it."""
        for path in patch.paths:
            commits = self._index.get(("path", path), [])
            start = bisect_left(commits, earliest(patch) - _RESENT, key=_time)
            end = bisect_left(commits, within, key=lambda c: _time(c) - patch.notice.when)
            yield from commits[start : end if patch.notice.date else None]

    def _may_be(self, patch: Mailed, commit: Commit) -> bool:
        """Whether the dates let `commit` be `patch`. A patch sent after a revert is a new one."""
        if _time(commit) >= patch.notice.when or commit.author_date == patch.commit.author_date:
            return True
        if (commit.id or "")[:7] in self._reverted:
            return False
        is_namesake = patch_key(commit.subject) == patch_key(patch.commit.subject)
        return _time(commit) >= earliest(patch) - _RESENT * is_namesake

    def find(self) -> dict[Mailed, list[Landing]]:
        """Return what each patch may have become, the best supported first."""
        hopeful = [patch for patch in self._patches if any(self._touching(patch))]
        equal = self._equivalents(hopeful)
        suspects = {patch: self._suspects(patch, equal[patch]) for patch in hopeful}
        unread = {c.id: c for own in suspects.values() for c in own}
        applied = {patch: self._applied(patch) for patch in self._patches}
        unread |= {c.id: c for own in applied.values() for c in own}
        load(self._repo, list(unread.values()), Detail.PATCHES)
        found: dict[Mailed, list[Landing]] = {patch: [] for patch in self._patches}
        for patch in hopeful:
            weighed = (_weigh(patch, commit, equal[patch]) for commit in suspects[patch])
            found[patch] = sorted(filter(None, weighed), key=lambda w: w.rank, reverse=True)
        for patch, commits in applied.items():
            weighed = (_weigh(patch, c, equal.get(patch, {}), is_applied=True) for c in commits)
            found[patch][:0] = filter(None, weighed)
        blind = max((_time(c) for c in self._commits if c.lacking), default=None)
        is_treeless = bool(blind) and self._repo.lacks_trees
        for patch, landings in found.items():
            if blind and not landings and earliest(patch) <= blind:
                near = self._commits if is_treeless else suspects.get(patch, [])
                if any(commit.lacking for commit in near):
                    self.unjudged.add(patch)
        return found

    def _applied(self, patch: Mailed) -> list[Commit]:
        """Return the commits of the tips that a bot names for the patch."""
        ids = (self._ids[id] for _, id in patch.applied if id in self._ids)
        return [commit for id in ids for commit in self._index.get(id, ())]

    def _equivalents(self, patches: list[Mailed]) -> dict[Mailed, dict[str | None, bool]]:
        """Return the commits that contain each patch, and for each whether it changes more."""
        numbered = {f"patch {number}": patch for number, patch in enumerate(patches)}
        found = find_equal(
            self._repo,
            [
                replace(p.whole, id=id, subject=without_brackets(p.commit.subject))
                for id, p in numbered.items()
            ],
            self._commits,
            lambda original, other: self._may_be(numbered[original.id or ""], other),
        )
        return {
            p: {m.commit.id: m.extent == "within" for m in found[id]} for id, p in numbered.items()
        }

    def _suspects(self, patch: Mailed, equal: dict[str | None, bool]) -> list[Commit]:
        """Return the commits with the patch's lines, subject, time, Message-ID or author."""
        keys = patch_key(patch.commit.subject), patch.commit.author_date, patch.name.strip("<>")
        found = {
            commit.id: commit
            for key in filter(None, keys)
            for commit in self._index.get(key, ())
            if not patch.paths.isdisjoint(paths_of(commit))
        }
        if False in equal.values():
            found |= {c.id: c for c in self._touching(patch) if equal.get(c.id) is False}
        else:
            soon = self._touching(patch, _REWORDED)
            found |= {c.id: c for c in soon if c.id in equal or same_author(patch.commit, c)}
        return sorted((c for c in found.values() if self._may_be(patch, c)), key=_time)


def _named_mails(commit: Commit) -> list[str]:
    return _NAMED_MAIL.findall(commit.message or "")


def _weigh(
    patch: Mailed, commit: Commit, equal: dict[str | None, bool], *, is_applied: bool = False
) -> Landing | None:
    """Return a `Landing` if the evidence shows that `patch` became `commit`, else None."""
    mailed = patch.whole
    subject = bool(mailed.subject) and patch_key(mailed.subject) == patch_key(commit.subject)
    author = same_author(mailed, commit)
    moment = author and mailed.author_date is not None and mailed.author_date == commit.author_date
    named = is_applied or patch.name.strip("<>") in _named_mails(commit) or mailed.id == commit.id
    if equal.get(commit.id) is False:
        return Landing(commit, named or moment, 2, subject)
    if commit.lacking:
        return Landing(commit, True, None, subject) if named or (moment and subject) else None
    alike = likeness(mailed, commit)
    if (
        is_applied
        or (named and (subject or alike))
        or (moment and (alike >= ALIKE or (subject and alike)))
    ):
        return Landing(commit, True, alike, subject)
    if _time(commit) < patch.notice.when:  # a patch sent later is a new version
        return None
    # Different fixes delete the same lines, so compare additions too.
    adds = any(file.added for file in mailed.files or ())
    least = min(alike, likeness(mailed, commit, "+")) if adds else alike
    if commit.id in equal or least >= (ALIKE if subject else _VERY_ALIKE if author else 2):
        return Landing(commit, False, alike, subject)
    return None


class States:
    """Sets the state of patches that `arrange` has linked. It can be called batch by batch."""

    def __init__(
        self,
        repo: Clone | None,
        releases: Releases,
        tips: list[str] | None = None,
    ) -> None:
        """Prepare to judge patches.

        A patch has landed once `tips` lead to it; by default, the `lasting_tips`. Without
        `tips`, a bot's word that it was applied counts too.
        """
        self._repo, self._releases = repo, releases
        self._is_anywhere = not tips
        self._tips = tips or (lasting_tips(repo) if repo else [])
        self._folders = _top_folders(repo, self._tips) if repo else None
        ends = repo.commits(repo.boundary).values() if repo else ()
        self._cut = max((c.commit_date for c in ends if c.parents and c.commit_date), default=None)
        #: Why it is not known of a patch whether it landed.
        self.unknown: dict[Mailed, str] = {}

    @property
    def warnings(self) -> list[str]:
        return [
            f"cannot tell whether {count:,} patch{'es' * (count != 1)} landed: {reason}"
            for reason, count in Counter(self.unknown.values()).items()
        ]

    def judge(self, patches: Sequence[Mailed], records: Sequence[Commit]) -> None:
        """Set `state` and `later` on the record of each patch. An unknown state stays None."""
        found: dict[Mailed, list[Landing]] = {}
        unjudged: set[Mailed] = set()
        if self._repo:
            rivals = dict.fromkeys(version for patch in patches for version in patch.versions())
            search = Landings(self._repo, self._tips, list(rivals))
            found, unjudged = search.find(), search.unjudged
        landed = {p: landing for p in patches if found and (landing := _own_landing(p, found))}
        # The lines of a superseded patch may have landed as they were, in its next version.
        shown = {
            p: e for p in patches for e in found.get(p, [])[::-1] if e.changed is False
        } | landed
        commits = list({entry.commit.id: entry.commit for entry in shown.values()}.values())
        places = Places(self._repo, commits, self._releases) if self._repo else None
        for patch, record in zip(patches, records, strict=True):
            record.later = []
            if landed.get(patch):
                record.state = "landed"
            elif patch.applied and self._is_anywhere:
                record.state = "landed"
                if patch not in shown:
                    _add_applied(record, *patch.applied[-1])
            elif newer := patch.replacement():
                record.state = "superseded"
                record.later.append(Later("superseded", newer.name, subject=newer.notice.subject))
            elif reason := self._doubt(patch, patch in unjudged):
                self.unknown[patch] = reason
            else:
                record.state = "pending"
            if places and (landing := shown.get(patch)):
                id, subject = landing.commit.id or "", landing.commit.subject
                where = places.branches(id), places.first_tag(id)
                record.later.append(Later("landed", id, *where, subject, landing.changed))

    def _doubt(self, patch: Mailed, is_unjudged: bool) -> str | None:
        """Return why a patch that was not found may have landed all the same."""
        if not self._repo:
            return _NO_CLONE
        old = [f.old_path or f.path for f in patch.commit.files or () if f.status != "added"]
        tops = {path.partition("/")[0] for path in old}
        if self._folders and old and all("/" in p for p in old) and tops.isdisjoint(self._folders):
            return FOREIGN
        if self._cut and earliest(patch) <= self._cut:
            return _SHALLOW
        return _PARTIAL if is_unjudged else None


def _add_applied(record: Commit, notice: PushNotice, id: str) -> None:
    """Add a landing for which there is only the word of the bot that sent `notice`."""
    branch = (notice.ref or "").removeprefix("refs/heads/")
    record.later = [Later("landed", id, [branch], subject=record.subject)]
    who = f" by {notice.pusher}" if notice.pusher else ""
    record.warnings.append(
        f"only the patchwork bot says that it was applied{who} to {branch} of {notice.repo}"
    )


def _top_folders(repo: Clone, tips: list[str]) -> set[str] | None:
    if repo.lacks_trees or not tips:
        return None
    return {path.partition("/")[0] for path in repo.tree(tips[0]).blobs or ()}


def _own_landing(patch: Mailed, found: dict[Mailed, list[Landing]]) -> Landing | None:
    """Return the patch's best landing that no other version of it has a better claim to.

    Of versions that fit a commit equally well, the last one sent before the commit has it.
    """

    def claim(version: Mailed, landing: Landing) -> tuple[object, ...]:
        sent, committed = version.notice.when, landing.commit.commit_date
        in_time = not committed or sent <= committed
        return landing.rank, in_time, sent if in_time else None, version.tags.version * in_time

    for landing in found[patch]:
        if any(same_id(id, landing.commit.id or "") for _, id in patch.applied):
            return landing
        best, winner = max(
            (
                (claim(version, other), version)
                for version in patch.versions()
                for other in found[version]
                if other.commit is landing.commit
            ),
            key=lambda entry: entry[0],
        )
        # A resend of what has landed is in the history too, and nothing supersedes it.
        is_resend = landing.changed is False and winner not in patch.later_versions()
        if best == claim(patch, landing) or is_resend:
            return landing
    return None
