"""Choose commits and pushes by what they touch, who made them and when."""

import math
import re
from calendar import monthrange
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import get_args

from commitlens.classify.files import ROOT_AREA
from commitlens.config import Config, Globs, choose, listed
from commitlens.diff.loose import changed_lines
from commitlens.errors import InputError
from commitlens.index.archive import Search
from commitlens.index.words import words_of
from commitlens.model import Commit, FileChange, Kind, Push, PushNotice, Role
from commitlens.regex import lazy_regex

_PERIOD = lazy_regex(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_AGO = lazy_regex(r"(?:(\d{1,6})[ .]?|(?:an?|last)[ .])([a-z]+?)s?(?:[ .]ago)?")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_UNITS = {"min": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_MONTHS = {"month": 1, "year": 12}
_NAMED = 12
_FILES: dict[str, Callable[[Commit], Iterable[str | None]]] = {
    "areas": lambda commit: (name for f in commit.files or () for name in (f.area, f.component)),
    "roles": lambda commit: (file.role for file in commit.files or ()),
    "paths": lambda commit: (file.path for file in commit.files or ()),
    "kinds": lambda commit: [commit.kind],
}


def moment(
    text: str | datetime | None, *, end: bool = False, now: datetime | None = None
) -> datetime | None:
    """Return the start or the `end` of a year, month or day in UTC, or an exact time.

    `today` and `yesterday` are days. An ISO 8601 time, `7d` and `2 weeks ago` are exact.
    """
    if text is None or isinstance(text, datetime):
        return text and (text if text.tzinfo else text.replace(tzinfo=UTC))
    words, now = " ".join(text.lower().split()), now or datetime.now(UTC)
    if words in _DAYS_AGO:
        words = f"{now - timedelta(days=_DAYS_AGO[words]):%Y-%m-%d}"
    try:
        if period := _PERIOD.fullmatch(words):
            return _end_of(period) if end else _start_of(period)
        if ago := _AGO.fullmatch(words):
            return _before(now, int(ago[1] or 1), _UNITS.get(ago[2], ago[2]))
        return now if words == "now" else moment(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        hint = "write 2018, 2018-10, 2018-10-11, 2018-10-11T04:23+00:00, yesterday, 7d, 3mo"
        raise InputError(f"'{text}' is not a date", f"{hint} or '2 weeks ago'") from None


def _start_of(period: re.Match[str]) -> datetime:
    year, month, day = (int(part or 1) for part in period.groups())
    return datetime(year, month, day, tzinfo=UTC)


def _end_of(period: re.Match[str]) -> datetime:
    year, month = int(period[1]), int(period[2] or 12)
    day = int(period[3] or monthrange(year, month)[1])
    return datetime(year, month, day, 23, 59, 59, tzinfo=UTC)


def _before(now: datetime, number: int, unit: str) -> datetime:
    if unit in _MONTHS:
        year, month = divmod(now.year * 12 + now.month - 1 - number * _MONTHS[unit], 12)
        return now.replace(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))
    if unit not in _UNITS.values():  # such as "m", which is minutes to some and months to others
        raise ValueError(unit)
    return now - timedelta(**{f"{unit}s": number})


def _from_root(path: str) -> str:
    return "*" if path in (".", "./") else path.removeprefix("./")


@dataclass
class Filter:
    """Every condition that is set must hold; of several values for one, any may."""

    #: Areas or components; each includes the folders below it.
    areas: Sequence[str] = ()
    roles: Sequence[str] = ()
    kinds: Sequence[str] = ()
    #: Paths from the repository's root, or globs as in .gitignore.
    paths: Sequence[str] = ()
    #: Part of the author's name or address, in any case.
    author: str | None = None
    pusher: str | None = None
    #: Names of branches or tags, or refs in full.
    branches: Sequence[str] = ()
    since: str | datetime | None = None
    until: str | datetime | None = None
    #: Words, each of which begins some word of the message.
    grep: str | None = None
    #: An identifier that is added or removed more often than the reverse, in some file.
    symbol: str | None = None
    start: datetime | None = field(init=False, repr=False)
    end: datetime | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.roles = choose(self.roles, get_args(Role), "role")
        self.kinds = choose(self.kinds, get_args(Kind), "kind")
        self.areas = [area.removeprefix("./").rstrip("/") for area in listed(self.areas)]
        self.paths = [_from_root(path) for path in listed(self.paths)]
        self.branches = listed(self.branches)
        self.start, self.end = moment(self.since), moment(self.until, end=True)
        if self.start and self.end and self.start > self.end:
            raise InputError("--since is later than --until")
        if self.grep is not None and not self.words:
            raise InputError(f"'{self.grep}' has no word to search for")

    @cached_property
    def refs(self) -> list[str]:
        spaces = ("refs/heads/", "refs/tags/")
        return [n if n.startswith("refs/") else s + n for n in self.branches for s in spaces]

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.grep or "")

    @cached_property
    def _globs(self) -> Globs:
        """The path globs. As in git, `app/[id]` also matches the path that is spelt so."""
        literal = (re.sub(r"[][]", r"\\\g<0>", p) for p in self.paths if "[" in p and "\\" not in p)
        return Globs([*self.paths, *literal])

    def in_time(self, date: datetime | None) -> bool:
        if date is None:
            return not (self.start or self.end)
        return (self.start or date) <= date <= (self.end or date)

    def takes_push(self, push: Push | PushNotice) -> bool:
        if self.pusher and self.pusher.casefold() != (push.pusher or "").casefold():
            return False
        date = push.when if isinstance(push, PushNotice) and push.day else push.date
        return self.takes_ref(push.ref) and self.in_time(date)

    def takes_ref(self, ref: str | None) -> bool:
        return not self.refs or ref in self.refs

    def takes_arrival(self, commit: Commit) -> bool:
        """Whether the commit passes the filters on pushes and dates.

        By its pushes; by its commit date where the mail tells of none.
        """
        if commit.pushes:
            return any(map(self.takes_push, commit.pushes))
        return not (self.pusher or self.refs) and self.in_time(
            commit.commit_date or commit.author_date
        )

    def takes_words(self, commit: Commit) -> bool:
        if self.author:
            who = f"{commit.author.name or ''} <{commit.author.email or ''}>"
            if self.author.casefold() not in who.casefold():
                return False
        if not self.words:
            return True
        found = words_of(commit.message or commit.subject or "")
        return all(any(word.startswith(wanted) for word in found) for wanted in self.words)

    def takes_files(self, commit: Commit) -> bool:
        """Whether one file matches area, role and path together. Describe the commit first."""
        return (not self.kinds or commit.kind in self.kinds) and self.takes_paths(commit)

    def takes_paths(self, commit: Commit) -> bool:
        return not (self.areas or self.roles or self.paths) or any(
            map(self.takes_file, commit.files or ())
        )

    def takes_file(self, file: FileChange) -> bool:
        places = [f"{name}/" for name in (file.area, file.component) if name] if self.areas else []
        if self.areas and not any(p.startswith(f"{area}/") for p in places for area in self.areas):
            return False
        if self.roles and file.role not in self.roles:
            return False
        return not self.paths or any(
            self._globs.matches(p) for p in (file.path, file.old_path) if p
        )

    def takes_diff(self, commit: Commit) -> bool:
        """Whether the commit passes the filter on changed lines. It must have its patches."""
        if not self.symbol:
            return True
        pattern = re.compile(rf"(?<!\w){re.escape(self.symbol)}(?!\w)")
        for file in commit.files or ():
            if self.symbol in (file.patch or file.received or ""):
                added, removed = (pattern.findall("\n".join(changed_lines(file, m))) for m in "+-")
                if len(added) != len(removed):
                    return True
        return False

    def cannot_judge(self, commit: Commit) -> bool:
        """Whether a commit might match, if the clone or the mail had all its files or lines."""
        if commit.files is None:
            return bool(self.areas or self.roles or self.paths or self.kinds or self.symbol)
        lacks_lines = (
            commit.lacking
            or (not commit.loaded and commit.diff in ("absent", "truncated"))
            or any(file.is_unread_text for file in commit.files)
        )
        return bool(self.symbol and commit.files and lacks_lines) and self.takes_paths(commit)

    def search(self, config: Config) -> Search:
        """Return the part of the filter that the index can apply."""
        search = Search(self.pusher, self.refs, author=self.author, words=self.words)
        search.symbol = self.symbol
        search.since = math.ceil(self.start.timestamp()) if self.start else None
        search.until = int(self.end.timestamp()) if self.end else None
        named = [
            name for name in config.areas for a in self.areas if f"{name}/".startswith(f"{a}/")
        ]
        if self.areas and not named and ROOT_AREA not in self.areas:
            search.paths.append(list(self.areas))
        if self.paths and not any(re.search(r"[\[\\!]", path) for path in self.paths):
            pieces = (max(re.split(r"[*?]+", path.strip()), key=len) for path in self.paths)
            search.paths.append([piece.strip("/") for piece in pieces])
        return search


def has_values(where: Filter) -> bool:
    """Whether the filter names a value that `unmatched_commits` can check."""
    return bool(where.author) or any(getattr(where, name) for name in _FILES)


def unmatched_commits(where: Filter, commits: Sequence[Commit]) -> Iterator[str]:
    """Yield a line for each filter that none of the described `commits` meets, even by itself."""
    known = [commit for commit in commits if commit.files]
    for name, values in _FILES.items() if known else ():
        wanted = getattr(where, name)
        if wanted and not any(map(Filter(**{name: wanted}).takes_files, known)):
            yield _no_such(name[:-1], wanted, (v for commit in known for v in values(commit)))
    if where.author and commits and not any(map(Filter(author=where.author).takes_words, commits)):
        yield _no_such("author", [where.author], (commit.author.name for commit in commits))


def unmatched_pushes(where: Filter, pushes: Sequence[PushNotice]) -> Iterator[str]:
    """Yield a line for each of pusher, branch and dates that no push meets, even by itself."""

    def is_unmet(alone: Filter) -> bool:
        return bool(pushes) and not any(map(alone.takes_push, pushes))

    if where.pusher and is_unmet(Filter(pusher=where.pusher)):
        yield _no_such("pusher", [where.pusher], (push.pusher for push in pushes))
    if is_unmet(Filter(branches=where.branches)):
        names = (push.ref.split("/", 2)[-1] for push in pushes if push.ref)
        yield _no_such("branch or tag", where.branches, names)
    dates = [push.date for push in pushes if push.date]
    if dates and is_unmet(Filter(since=where.start, until=where.end)):
        yield f"no push is in that period; they go from {min(dates):%F} to {max(dates):%F}"


def _no_such(what: str, wanted: Sequence[str], values: Iterable[str | None]) -> str:
    """Return a message for unmatched values, which lists similar and then common ones."""
    from difflib import get_close_matches

    common = [value for value, _ in Counter(filter(None, values)).most_common()]
    near = [value for word in wanted for value in get_close_matches(word, common)]
    near += [value for value in common if any(w.casefold() in value.casefold() for w in wanted)]
    named = list(dict.fromkeys([*near, *common]))
    more = f" and {len(named) - _NAMED:,} more" if len(named) > _NAMED else ""
    known = f"there are: {', '.join(named[:_NAMED])}{more}" if named else "the mail names none"
    return f"no {what} matches {' or '.join(map(repr, wanted))}; {known}"
