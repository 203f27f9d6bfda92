"""Which changes of API an Allow-Break trailer accepts.

As with the gate's trailer, one in a commit message covers what was done up to that commit, and one
in the description of a pull request covers the whole change.
"""

from collections.abc import Sequence

from commitlens.git.changes import load
from commitlens.git.clone import Clone
from commitlens.git.graph import Graph
from commitlens.messages.footers import trailers
from commitlens.model import ApiChange, Detail
from commitlens.pins.ranges import Comparison
from commitlens.pins.sources import messages_of

TRAILER = "Allow-Break"


def allow_breaks(repo: Clone, ends: Comparison, changes: Sequence[ApiChange]) -> list[str]:
    """Set `allowed` on the changes that a trailer names, and return warnings about the trailers."""
    said = messages_of(repo, ends)
    whole = {name for message in said.whole for name in _names(message)}
    waivers: dict[str, list[str]] = {}
    for commit in said.commits:
        for name in _names(commit.message or ""):
            waivers.setdefault(name, []).append(commit.id or "")
    graph, warnings = Graph.of(reversed(said.commits)), []
    for change in changes:
        if change.name in whole:
            change.allowed = True
        elif change.name in waivers:
            covered = graph.reach(waivers[change.name])
            later = [commit for commit in said.commits if commit.id not in covered]
            load(repo, later, Detail.PATHS)
            touches = (
                c.files is None or any(f.path == change.path for f in c.files) for c in later
            )
            if change.commit in covered or (not change.commit and not any(touches)):
                change.allowed = True
            else:
                warnings.append(f"{change.name} changed again after its {TRAILER} trailer")
    unused = sorted((whole | waivers.keys()) - {change.name for change in changes})
    return [
        *dict.fromkeys(warnings),
        *(f"{TRAILER} names {name}, which nothing breaks" for name in unused),
    ]


def _names(message: str) -> list[str]:
    return [name.strip(" `") for value in trailers(message, TRAILER) for name in value.split(",")]
