"""What a bump holds that deserves a look."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from commitlens.classify.describe import Describer
from commitlens.config import Config
from commitlens.errors import GitError
from commitlens.git.changes import changed_paths, with_paths
from commitlens.git.clone import Clone
from commitlens.history.filters import Filter
from commitlens.history.places import Places, lasting_branches
from commitlens.history.releases import Releases
from commitlens.history.reverts import cancel_reverts
from commitlens.history.units import Selection, Unit, areas_of
from commitlens.messages.references import advisories, tells_of_vulnerability
from commitlens.messages.titles import clean
from commitlens.model import Bump, Summary
from commitlens.pins.moves import Move

#: More moves than this are a history to look through, and get no summaries.
MAX_MOVES = 20
#: With more than this, their files are not compared and their branches not looked for.
_MOST_IN_DETAIL = 5
_LICENCE = r"(?i)(?:licen[cs]es?/.+|(?:licen[cs]e|copying|unlicense|notice|patents)[\w.-]*)"


def summarise(moves: Sequence[Move], paths: Sequence[str] = (), *, in_detail: bool = True) -> None:
    """Give a summary to each measured move that gained commits.

    With `paths`, it is only of the commits that touch those inside the pinned repository.
    `in_detail` adds its licences, size and branches, which takes a diff and another walk.
    """
    gaining = [m for m in moves if m.gained and not m.is_ordinary_merge]
    if len(gaining) > MAX_MOVES:
        return
    describer = Describer(Config())  # the superproject's settings do not apply to a submodule
    for clone in dict.fromkeys(move.clone for move in gaining if move.clone):
        selections = {
            move: Selection(list(clone.commits(c.id for c in move.gained or ()).values()))
            for move in gaining
            if move.clone is clone
        }
        for commit in with_paths(clone, [c for own in selections.values() for c in own.described]):
            describer.describe(commit, None)
        releases = Releases(clone.tags.values())
        for move, selection in selections.items():
            cancel_reverts([selection], clone, describer.classifier.classify)
            selection.omit_housekeeping()
            where = Filter(paths=[path.removeprefix(f"{move.last.path}/") for path in paths])
            move.summary = _bump(selection, releases, where)
            if in_detail and len(gaining) <= _MOST_IN_DETAIL:
                _add_details(move.summary, clone, move, releases, where)


def _bump(selection: Selection, releases: Releases, where: Filter) -> Bump:
    """Return the summary of the commits that one move gained."""

    def summary(unit: Unit) -> Summary:
        return Summary(unit.id, clean(unit.headline()[0])[0])

    # A commit whose files are unknown may touch anything.
    units = [
        u for u in selection.units.values() if u.commit.files is None or where.takes_files(u.commit)
    ]
    heads, gained = [unit.headline() for unit in units], selection.all
    kinds = [kind for _, kind, _ in heads]
    is_narrowed = where.paths and all(unit.commit.files is not None for unit in units)
    return Bump(
        tags=[r.name for own in releases.families.values() for r in own if r.commit in gained],
        breaking=[summary(unit) for unit in units if unit.announced_break()[0]],
        reverts=[summary(u) for u, kind in zip(units, kinds, strict=True) if kind == "revert"],
        kinds=dict(Counter(kinds).most_common()),
        areas=dict(
            Counter(area for unit in units for area in areas_of(unit.commit)[:1]).most_common()
        ),
        security=[
            summary(unit)
            for unit, (title, _, _) in zip(units, heads, strict=True)
            if tells_of_vulnerability(title)
            or advisories((unit.commit.message or "").partition("<details>")[0])
        ],
        commits=list(map(summary, units)) if is_narrowed else None,
    )


def _add_details(bump: Bump, clone: Clone, move: Move, releases: Releases, where: Filter) -> None:
    """Add where the new pin is, and what differs between the two, as far as the clone tells."""
    old, new = (clone.resolve(id or "") for id in move.ends)
    places = Places(clone, [clone.commit(new)], releases)
    lasting = {ref.short for ref in lasting_branches(clone)}
    bump.branches = [name for name in places.branches(new) if name in lasting]
    bump.first_tag = places.first_tag(new)
    (files,) = changed_paths(clone, [(new, old)])
    if files is None:
        return
    bump.licences = [file.path for file in files if re.fullmatch(_LICENCE, file.path)]
    chosen = {file.path for file in files if where.takes_file(file)}
    bump.files = len(chosen)
    with suppress(GitError):  # a partial clone lacks the content
        listed = clone.git.text("diff-tree", "-r", "-z", "--numstat", "--no-renames", old, new)
        rows = [row.split("\t", 2) for row in listed.split("\0") if row]
        counts = [(int(a), int(d)) for a, d, path in rows if path in chosen and a.isdigit()]
        bump.added, bump.deleted = sum(a for a, _ in counts), sum(d for _, d in counts)
