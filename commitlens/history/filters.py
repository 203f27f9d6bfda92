"""Choosing commits and pushes by what they touch, who made them and when."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import get_args

from commitlens.classify.files import ROOT_AREA
from commitlens.config import Config, Globs, choose, listed
from commitlens.diff.loose import changed_lines
from commitlens.errors import InputError
from commitlens.history.dates import moment
from commitlens.index.archive import Search
from commitlens.index.words import words_of
from commitlens.model import Commit, FileChange, Kind, Push, PushNotice, Role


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
        """The globs. As in git, `app/[id]` also names the path that is spelt so."""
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
        """The commit must have been described. One file must meet area, role and path together."""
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
        """The commit must have its patches."""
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
        """What the index can rule out by itself."""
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
