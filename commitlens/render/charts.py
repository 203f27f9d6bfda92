"""The figures and the geometry of the report's charts.

Lengths are percentages, so that a chart fits any width while its text keeps its size.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import get_args

from commitlens.model import Commit, Pin, Role
from commitlens.render.terminal import count

_AREAS = 12
_COLUMNS = 60


@dataclass(slots=True)
class Bar:
    label: str
    value: int
    start: float
    length: float


@dataclass(slots=True)
class Area:
    name: str
    #: How often a file of each role changed.
    roles: Counter[str] = field(default_factory=Counter)
    added: int = 0
    deleted: int = 0
    #: How many of those changes have no line counts.
    uncounted: int = 0

    @property
    def changes(self) -> int:
        return self.roles.total()

    def bars(self, scale: int) -> list[Bar]:
        bars, start = [], 0.0
        for role in get_args(Role):
            if value := self.roles[role]:
                bars.append(Bar(role, value, round(start, 2), round(100 * value / scale, 2)))
                start += 100 * value / scale
        return bars


@dataclass(slots=True)
class AreaChart:
    #: The most changed first.
    areas: list[Area]
    whole: Area
    #: How many areas are shown before the rest are folded away.
    shown: int = _AREAS


def by_area(commits: Iterable[Commit]) -> AreaChart:
    """Merges are left out: their files repeat those of the commits that they bring."""
    areas: dict[str, Area] = {}
    whole = Area("")
    for file in (file for commit in commits if not commit.is_merge for file in commit.files or ()):
        name = file.area or "unknown"
        for area in (areas.setdefault(name, Area(name)), whole):
            area.roles[file.role or "other"] += 1
            area.added += file.added or 0
            area.deleted += file.deleted or 0
            area.uncounted += file.added is None and not file.binary
    return AreaChart(sorted(areas.values(), key=lambda area: (-area.changes, area.name)), whole)


def arrival(commit: Commit) -> datetime | None:
    """When it was first pushed, or else made."""
    pushed = min((push.date for push in commit.pushes if push.date), default=None)
    return pushed or commit.commit_date or commit.author_date


@dataclass(slots=True)
class Activity:
    unit: str
    #: One for each period, the quiet ones too. `start` is across and `length` is up.
    columns: list[Bar]
    #: The value at the top of the axis: even, so that the middle line is whole too.
    top: int

    @property
    def busiest(self) -> Bar:
        return max(self.columns, key=lambda column: column.value)


def activity(commits: Iterable[Commit]) -> Activity | None:
    days = [moment.date() for moment in map(arrival, commits) if moment]
    if not days:
        return None
    first, last = min(days), max(days)
    years = 1 + (last.year - first.year) // (_COLUMNS - 1)
    for unit in ("day", "week", "month", "year"):
        periods = range(_period(first, unit, years), _period(last, unit, years) + 1)
        if len(periods) <= _COLUMNS:
            break
    counts = Counter(_period(day, unit, years) for day in days)
    top = _axis_top(max(counts.values()))
    columns = [
        Bar(
            _period_name(period, unit, years),
            counts[period],
            round(100 * place / len(periods), 2),
            round(100 * counts[period] / top, 2),
        )
        for place, period in enumerate(periods)
    ]
    return Activity(count(years, "year") if years > 1 else unit, columns, top)


def _period(day: date, unit: str, years: int) -> int:
    if unit == "day":
        return day.toordinal()
    if unit == "week":
        return (day.toordinal() - 1) // 7  # the first ordinal is a Monday
    return day.year * 12 + day.month - 1 if unit == "month" else day.year // years


def _period_name(period: int, unit: str, years: int) -> str:
    if unit in ("day", "week"):
        return date.fromordinal(period if unit == "day" else period * 7 + 1).isoformat()
    return f"{period // 12}-{period % 12 + 1:02}" if unit == "month" else str(period * years)


def _axis_top(peak: int) -> int:
    step = 2 * 10 ** max(len(str(peak // 2)) - 1, 0)
    return int(-(-peak // step) * step)


@dataclass(slots=True)
class Track:
    """One submodule's moves, oldest first."""

    path: str
    moves: list[Pin] = field(default_factory=list)
    #: From one end of the report to the other, if those differ.
    net: Pin | None = None

    def bars(self, pin: Pin) -> list[Bar]:
        """Commits lost run left from the middle, and those gained run right."""
        scale = max(max(move.ahead or 0, move.behind or 0, 1) for move in self.moves)
        lost, gained = (round(max(50 * (n or 0) / scale, 1), 2) for n in (pin.behind, pin.ahead))
        bars = [
            Bar("lost", pin.behind or 0, round(50 - lost, 2), lost),
            Bar("gained", pin.ahead or 0, 50, gained),
        ]
        return [bar for bar in bars if bar.value]


def tracks(moves: Sequence[Pin], net: Sequence[Pin]) -> dict[str, Track]:
    """By path, with the submodules whose moves could be measured first."""
    found = {pin.path: Track(pin.path, net=pin) for pin in net}
    for pin in moves:
        found.setdefault(pin.path, Track(pin.path)).moves.append(pin)
    order = sorted(
        found.values(), key=lambda t: (not any(p.ahead or p.behind for p in t.moves), t.path)
    )
    return {track.path: track for track in order}
