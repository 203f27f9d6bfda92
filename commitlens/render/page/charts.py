"""The figures and the geometry of the report's charts.

Every bar counts rows of the table, and leads to just those. Lengths are percentages, so that a
chart fits any width while its text keeps its size.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

from commitlens.model import Commit, Pin
from commitlens.notes.entries import TITLES
from commitlens.render.page.periods import Period, periods_between
from commitlens.render.page.rows import IMPORTED, Areas, Facet, Row, line

_TICKS = 6


@dataclass(slots=True)
class Segment:
    label: str
    value: int
    start: float
    length: float


@dataclass(slots=True)
class Bar:
    """The commits that one setting of the filters lets through."""

    label: str
    filters: dict[str, str]
    kinds: Counter[str] = field(default_factory=Counter)

    @property
    def imported(self) -> int:
        return self.kinds[IMPORTED]

    @property
    def value(self) -> int:
        """How many are the project's own work. An imported history would dwarf them."""
        return self.kinds.total() - self.imported

    def address(self, *, imported: bool = False) -> str:
        """Return the view of the table that has its own commits, or else its imported ones."""
        rest = {"kind": IMPORTED} if imported else {"own": "1"} if self.imported else {}
        return f"#commits&{urlencode(self.filters | rest, errors='replace')}"

    def segments(self, scale: int) -> list[Segment]:
        found, start = [], 0.0
        for kind in filter(self.kinds.get, TITLES):
            length = 100 * self.kinds[kind] / scale
            found.append(Segment(kind, self.kinds[kind], round(start, 2), round(length, 2)))
            start += length
        return found


def bars(rows: Sequence[Row], facet: Facet) -> list[Bar]:
    """Return a bar for each value of `facet`, the longest first."""
    found: dict[str, Bar] = {}
    for row in rows:
        for value in row[facet]:
            if value not in found:
                found[value] = Bar(value, {facet: value})
            found[value].kinds[row["kind"][0]] += 1
    return sorted(found.values(), key=lambda bar: (-bar.value, bar.label.casefold()))


@dataclass(slots=True)
class Activity:
    unit: str
    #: One for each period, the quiet ones too.
    columns: list[tuple[Period, Bar]]
    #: The value at the top of the axis: even, so that the middle line is whole too.
    top: int
    #: The first and last day on which a commit landed.
    first: str
    last: str

    @property
    def step(self) -> int:
        """How many columns there are from one label of the axis to the next."""
        return -(-len(self.columns) // _TICKS)


def activity(rows: Sequence[Row]) -> Activity | None:
    if not (dated := [row for row in rows if row["landed"]]):
        return None
    first, last = min(row["landed"] for row in dated), max(row["landed"] for row in dated)
    unit, periods = periods_between(datetime.fromisoformat(first), datetime.fromisoformat(last))
    starts = [period.first for period in periods]
    columns = [(p, Bar(p.name, {"from": p.first, "to": p.last})) for p in periods]
    for row in dated:
        columns[bisect_right(starts, row["landed"]) - 1][1].kinds[row["kind"][0]] += 1
    top = _axis_top(max(max(bar.value for _, bar in columns), 1))
    return Activity(unit, columns, top, first[:10], last[:10])


@dataclass(slots=True)
class Size:
    """How much changed in an area."""

    #: How often a file of each role changed.
    roles: Counter[str] = field(default_factory=Counter)
    added: int = 0
    deleted: int = 0
    #: How many of those changes have no line counts.
    uncounted: int = 0


def sizes(commits: Sequence[Commit], rows: Sequence[Row]) -> tuple[Size, dict[str, Size]]:
    """Return the size of the whole and of each area.

    A merge's files repeat those of its commits, so merges are left out, as imported history is.
    """
    whole, areas = Size(), dict[str, Size]()
    known = Areas(c for c, row in zip(commits, rows, strict=True) if IMPORTED not in row["kind"])
    for commit, row in zip(commits, rows, strict=True):
        if commit.is_merge or IMPORTED in row["kind"]:
            continue
        whole.uncounted += commit.files is None
        for file in commit.files or ():
            names = known.of(file) or ["unknown"]
            areas |= {name: Size() for name in names if name not in areas}
            for size in (*(areas[name] for name in names), whole):
                size.roles[file.role or "other"] += 1
                size.added += file.added or 0
                size.deleted += file.deleted or 0
                size.uncounted += file.added is None and not file.binary
    ordered = sorted(areas.items(), key=lambda pair: (-pair[1].roles.total(), pair[0]))
    return whole, {line(name): size for name, size in ordered}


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

    def segments(self, pin: Pin) -> list[Segment]:
        """Return the bars of one move.

        Commits lost run left from the middle, and those gained run right.
        """
        scale = max(max(move.ahead or 0, _lost(move), 1) for move in self.moves)
        lost, gained = (round(max(50 * (n or 0) / scale, 1), 2) for n in (_lost(pin), pin.ahead))
        bars = [
            Segment("lost", _lost(pin), round(50 - lost, 2), lost),
            Segment("gained", pin.ahead or 0, 50, gained),
        ]
        return [bar for bar in bars if bar.value]


def _lost(pin: Pin) -> int:
    return (pin.behind or 0) if pin.dropped is None else pin.dropped


def tracks(moves: Sequence[Pin], net: Sequence[Pin]) -> dict[str, Track]:
    """Return each submodule's moves.

    By path, with the submodules whose moves could be measured first.
    """
    found = {pin.path: Track(pin.path, net=pin) for pin in net}
    for pin in moves:
        found.setdefault(pin.path, Track(pin.path)).moves.append(pin)
    order = sorted(
        found.values(), key=lambda t: (not any(p.ahead or p.behind for p in t.moves), t.path)
    )
    return {track.path: track for track in order}
