"""What happened on this pull request or issue?"""

import re
from typing import Unpack

from commitlens.browse.pull_request import PullRequest, find_pull_request
from commitlens.errors import InputError
from commitlens.workspace.inputs import Inputs, Workspace

_NAMED = re.compile(
    r"#?(\d{1,9})|(https?://\S+?)(?:/-)?/(?:pulls?|issues|merge_requests)/(\d{1,9})\b.*"
)


def pr(number: int | str, **inputs: Unpack[Inputs]) -> PullRequest:
    """Return the timeline of a pull request or issue, given by its number or its address."""
    named = _NAMED.fullmatch(str(number))
    if not (named and (digits := int(named[1] or named[3]))):
        raise InputError(f"{number!r} is not the number of a pull request")
    with Workspace(**inputs) as space:
        return find_pull_request(space, digits, named[2])
