"""What a bump holds: the commits that a pin gained, as their changelog would tell them."""

from collections import Counter
from collections.abc import Sequence

from commitlens.classify.describe import Describer
from commitlens.config import Config
from commitlens.git.changes import load
from commitlens.git.commits import read_commits
from commitlens.git.refs import TAGS, list_refs
from commitlens.git.repository import Repository
from commitlens.history.releases import Releases
from commitlens.model import Bump, Detail, Summary
from commitlens.pins.moves import Move
from commitlens.release_notes.entries import make_entry
from commitlens.release_notes.reverts import cancel_reverts
from commitlens.release_notes.selection import Selection

#: More moves than this are a history to look through, and get no summaries.
MAX_MOVES = 20


def summarise(moves: Sequence[Move]) -> None:
    """Give a summary to each measured move that gained commits."""
    gaining = [m for m in moves if m.measure.gained and not m.is_ordinary_merge]
    for move in gaining if len(gaining) <= MAX_MOVES else ():
        if clone := move.measure.clone:
            move.measure.summary = _bump(clone, [c.id for c in move.measure.gained or ()])


def _bump(clone: Repository, ids: list[str]) -> Bump:
    config, commits = Config(), read_commits(clone, ids)  # the superproject's settings are its own
    selection = Selection([commits[id] for id in ids])
    load(clone, selection.telling, Detail.PATHS)
    describer = Describer(config)
    for commit in selection.telling:
        describer.describe(commit, None)
    cancel_reverts([selection], clone, describer.classifier.classify)
    selection.omit_housekeeping()
    entries = [make_entry(unit, config, str) for unit in selection.units.values()]
    releases = Releases(list_refs(clone, TAGS))
    return Bump(
        tags=[r.name for own in releases.families.values() for r in own if r.commit in commits],
        breaking=[Summary(entry.id, entry.subject) for entry in entries if entry.breaking],
        reverts=[Summary(entry.id, entry.subject) for entry in entries if entry.kind == "revert"],
        kinds=dict(Counter(entry.kind for entry in entries).most_common()),
        areas=dict(Counter(entry.areas[0] for entry in entries if entry.areas).most_common()),
    )
