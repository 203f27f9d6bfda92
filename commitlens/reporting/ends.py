"""The public API and the dependencies, from one end of a report's range to the other."""

from collections.abc import Callable

from commitlens.git.objects import resolve
from commitlens.git.refs import tag_named
from commitlens.history.ranges import origin_of, split_range
from commitlens.model import ApiChange, Commit, Dependency
from commitlens.workspace.inputs import Workspace
from commitlens.workspace.meaning import Sides, attribute_api, net_change


def compare_ends(
    space: Workspace, range: str, commits: list[Commit], warn: Callable[[str], None]
) -> tuple[list[ApiChange] | None, list[Dependency] | None]:
    """Return what a range changes of the two, or None if it has no start or the clone cannot tell.

    Each change to the API names the one of `commits`, given newest first, that made it.
    """
    repo, (start, end) = space.clone("a range"), split_range(range)
    if not start:
        return None, None
    head, is_tag = resolve(repo, end), bool(tag_named(space.refs, start))
    base = origin_of(repo, resolve(repo, start), head, is_tag=is_tag)
    whole = net_change(space, base, head, warn)
    if whole.files is None:
        return None, None
    sides = Sides(space, whole.files, whole.id)
    changes, dependencies = sides.api_changes(warn), sides.dependencies(warn)
    attribute_api(space, changes or (), commits)
    return changes, dependencies
