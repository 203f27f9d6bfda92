"""Mailed patches: which were sent together, and which are later versions of which."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from commitlens.history.copies import likeness, paths_of
from commitlens.index.archive import Stored
from commitlens.messages.titles import subject_key
from commitlens.model import Commit, PushNotice, Series
from commitlens.notices.tags import Tags, tags_of
from commitlens.regex import lazy_regex

#: The `likeness` from which one change is taken for an edit of another.
ALIKE = 0.5
_NEXT_VERSION = timedelta(days=90)  # within which a version under another subject is looked for
_NAMESAKES = 20  # patches of one subject among which the next version is looked for
_ONE_SENDING = timedelta(minutes=10)
_BRACKETS = lazy_regex(r"(?: *\[[^\]]{0,100}\]){0,10}")
_RELEASE = lazy_regex(r"\d\.[\dx]")


def patch_key(subject: str | None) -> str:
    """Return a key to match a patch's subject with its commit's; `git am` drops `[...]` tags."""
    return subject_key(without_brackets(subject)).rstrip(".")


def without_brackets(subject: str | None) -> str:
    return _BRACKETS.sub("", subject or "", count=1)


def same_author(one: Commit, other: Commit) -> bool:
    """Whether the names or the addresses agree. Lists and maintainers rewrite either."""
    pairs = ((one.author.email, other.author.email), (one.author.name, other.author.name))
    return any(ours and theirs and ours.casefold() == theirs.casefold() for ours, theirs in pairs)


@dataclass(eq=False)
class Mailed:
    """One patch in one mail."""

    notice: PushNotice
    #: Where to read its lines; None if `notice` has them.
    stored: Stored | None = None
    series: list["Mailed"] = field(default_factory=list, repr=False)
    #: All patches of its subject, oldest first, and its own place among them.
    namesakes: list["Mailed"] = field(default_factory=list, repr=False)
    place: int = 0
    #: All patches by its author, oldest first.
    authored: list["Mailed"] = field(default_factory=list, repr=False)
    #: The mails that say it was applied, each with the commit's id.
    applied: list[tuple[PushNotice, str]] = field(default_factory=list, repr=False)

    @property
    def commit(self) -> Commit:
        """The patch, perhaps without its lines."""
        return self.notice.commits[0]

    @cached_property
    def whole(self) -> Commit:
        """The patch with its lines."""
        return self.stored.whole().commits[0] if self.stored else self.commit

    @cached_property
    def tags(self) -> Tags:
        return tags_of(self.notice.subject or "")

    @cached_property
    def paths(self) -> frozenset[str]:
        return paths_of(self.commit)

    @property
    def name(self) -> str:
        """Its Message-ID; without one, the commit that it was made from, or its file."""
        return self.notice.message_id or self.commit.id or self.notice.source or ""

    def record(self, *, lines: bool = False) -> Commit:
        """Return the patch with its place in its series, as a record that the caller may change."""
        first, tags, commit = self.series[0], self.tags, self.whole if lines else self.commit
        opener = first.notice.in_reply_to if first.tags.total else None
        place = Series(
            opener or first.name, tags.version, tags.number, tags.total, self.notice.date
        )
        return replace(
            commit,
            files=commit.files and [replace(file) for file in commit.files],
            warnings=[*commit.warnings, *self.notice.warnings],
            message_id=self.notice.message_id,
            series=place,
        )

    @cached_property
    def newer(self) -> "Mailed | None":
        """Its next version under the same subject."""
        later = self.namesakes[self.place + 1 : self.place + 1 + _NAMESAKES]
        return next((new for new in later if new._replaces(self)), None)

    @cached_property
    def older(self) -> list["Mailed"]:
        """The patches whose `newer` this is."""
        return [old for old in self._earlier_namesakes() if old.newer is self]

    def _earlier_namesakes(self) -> list["Mailed"]:
        return self.namesakes[max(self.place - _NAMESAKES, 0) : self.place]

    def _replaces(self, old: "Mailed") -> bool:
        """Whether this is a new version or a resend of `old`, which has the same subject.

        They must share changed lines or a thread. The author's own next version need not, if it
        comes soon and shares none with another patch of that subject.
        """
        signs = same_author(old.commit, self.commit), not old.paths.isdisjoint(self.paths)
        is_newer = self.tags.version > old.tags.version
        if old.series is self.series or not (any(signs) if is_newer else all(signs)):
            return False
        if self.notice.in_reply_to == old.name:
            return True
        if is_newer and signs[0] and self.notice.when - old.notice.when <= _NEXT_VERSION:
            rivals = (o for o in self._earlier_namesakes() if o.tags.version == old.tags.version)
            if not any(rival is not old and self._shares_lines(rival) for rival in rivals):
                return True
        return self._shares_lines(old)

    def _shares_lines(self, other: "Mailed") -> bool:
        if not any(file.added or file.deleted for file in self.commit.files or ()):
            return self.paths == other.paths  # renames, modes and binary files have no lines
        return likeness(self.whole, other.whole) > 0

    @cached_property
    def successor(self) -> "Mailed | None":
        """The next version: by its subject, or else by its author and similar lines."""
        if self.newer:
            return self.newer
        for new in self._authored_within(timedelta(0), _NEXT_VERSION):
            if new.tags.version > self.tags.version and not new.older:
                answers = new.series == [new] and new.notice.in_reply_to == self.name
                if answers or likeness(self.whole, new.whole) >= ALIKE:
                    return new
        return None

    @cached_property
    def predecessors(self) -> list["Mailed"]:
        """The patches whose `successor` this is."""
        if self.older or self.tags.version == 1:
            return self.older
        earlier = self._authored_within(-_NEXT_VERSION, timedelta(0))
        return [o for o in earlier if o.tags.version < self.tags.version and o.successor is self]

    def _authored_within(self, start: timedelta, end: timedelta) -> Iterator["Mailed"]:
        """Yield the author's patches to the same files, sent in that span around this one."""

        def distance(other: Mailed) -> timedelta:
            return other.notice.when - self.notice.when

        first = bisect_left(self.authored, start, key=distance)
        near = self.authored[first : bisect_right(self.authored, end, key=distance)]
        return (other for other in near if not self.paths.isdisjoint(other.paths))

    def later_versions(self) -> Iterator["Mailed"]:
        patch = self
        while patch.successor:
            patch = patch.successor
            yield patch

    def versions(self) -> list["Mailed"]:
        """Return every version of this patch, itself included."""
        found = [[self, *self.later_versions()][-1]]
        for patch in found:
            found += patch.predecessors
        return found

    def replacement(self) -> "Mailed | None":
        """Return the next version, or for a patch that a whole new series left out, that series."""
        if self.successor:
            return self.successor
        for newer in filter(None, (sibling.successor for sibling in self.series)):
            if newer.tags.version > self.tags.version and 1 < len(newer.series) == newer.tags.total:
                return newer.series[0]
        return None


def arrange(patches: Iterable[Mailed], applied: Iterable[PushNotice] = ()) -> list[list[Mailed]]:
    """Link each patch to its series, its versions and the mails that say it was `applied`.

    Returns the series, the oldest first.
    """
    ordered = sorted(patches, key=lambda patch: (patch.notice.when, patch.tags.version))
    series = _group(ordered)
    _link_by_subject(ordered)
    _link_applied(series, applied)
    by_author: dict[str | None, list[Mailed]] = {}
    for patch in ordered:
        patch.authored = by_author.setdefault(patch.commit.author.email, [])
        patch.authored.append(patch)
    return series


def _group(patches: list[Mailed]) -> list[list[Mailed]]:
    """Group by thread; or, since some servers break threads, by author and time."""
    by_id = {patch.notice.message_id: patch for patch in patches if patch.notice.message_id}

    def thread(patch: Mailed) -> str | None:
        while (parent := by_id.get(patch.notice.in_reply_to or "")) and (
            parent.tags.version == patch.tags.version
            and (parent.tags.number or 0) < (patch.tags.number or 0)
        ):
            patch = parent
        return patch.notice.in_reply_to or patch.name

    series: list[list[Mailed]] = []
    latest: dict[object, Mailed] = {}
    for patch in patches:
        version, number, total, _ = patch.tags
        keys = [(thread(patch), version, total), (patch.commit.author.email, version, total)]
        threaded, authored = map(latest.get, keys) if (total or 0) > 1 else (None, None)
        is_near = authored and patch.notice.when - authored.notice.when <= _ONE_SENDING
        sibling = threaded or (authored if is_near else None)
        if sibling and all(other.tags.number != number for other in sibling.series):
            patch.series = sibling.series
        else:
            series.append(patch.series)
        patch.series.append(patch)
        latest |= dict.fromkeys(keys, patch)
    for group in series:
        group.sort(key=lambda patch: patch.tags.number or 0)
    return series


def _link_by_subject(patches: list[Mailed]) -> None:
    """Give each patch its namesakes."""
    by_subject: dict[object, list[Mailed]] = {}
    for patch in patches:
        # `[PATCH 5.10]` is for another branch than `[PATCH 5.4]`, and does not replace it.
        releases = frozenset(filter(_RELEASE.search, patch.tags.words))
        patch.namesakes = by_subject.setdefault((patch_key(patch.commit.subject), releases), [])
        patch.place = len(patch.namesakes)
        patch.namesakes.append(patch)


def _link_applied(series: list[list[Mailed]], applied: Iterable[PushNotice]) -> None:
    """Give each row of `applied` to the patch of that subject in the series that it answers."""
    threads: dict[str | None, list[Mailed]] = {}
    for group in series:
        cover = group[0].notice.in_reply_to if group[0].tags.total else None
        for name in {cover, *(patch.notice.message_id for patch in group)} - {None}:
            threads.setdefault(name, []).extend(group)
    for notice in applied:
        version = tags_of(notice.subject or "").version
        waiting = sorted(
            threads.get(notice.in_reply_to, ()), key=lambda p: p.tags.version != version
        )
        for row in notice.revisions:
            key = patch_key(row.subject)
            if patch := next((p for p in waiting if patch_key(p.commit.subject) == key), None):
                waiting.remove(patch)
                patch.applied.append((notice, row.id))
