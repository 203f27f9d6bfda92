"""What is new?"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Unpack

from commitlens.audit.digest import RULES, Digest, make_digest
from commitlens.audit.seen import Seen
from commitlens.checks import chosen_rules
from commitlens.config import user_path
from commitlens.history.filters import Filter
from commitlens.workspace.inputs import Inputs, StrPath, Workspace


def digest(
    *,
    where: Filter | None = None,
    fail_on: Iterable[str] = (),
    state: StrPath | None = None,
    peek: bool = False,
    deliver: Callable[[Digest], object] | None = None,
    **inputs: Unpack[Inputs],
) -> Digest:
    """Return the pushes and findings that no earlier call told of, and remember them unless `peek`.

    They are remembered in the file `state`, by default beside the index. `where` picks pushers,
    branches and dates. With dates, it tells of that period and neither reads nor writes the file.
    `deliver` gets the result before it is remembered, so that nothing is lost if that raises.
    """
    where, rules = where or Filter(), chosen_rules(fail_on, RULES)
    with Workspace(**inputs) as space:
        path = user_path(state) if state else Path(f"{space.index_path}.digest")
        seen = Seen(None if where.start or where.end else path)
        result = make_digest(space, where, rules, seen)
        if deliver:
            deliver(result)
        if not peek:
            seen.save()
        return result
