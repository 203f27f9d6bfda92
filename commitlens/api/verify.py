"""Does the clone still agree with what was announced?"""

from collections.abc import Iterable
from typing import Unpack

from commitlens.audit.verify import ALWAYS, RULES, Audit, run_audit
from commitlens.checks import chosen_rules
from commitlens.history.filters import Filter
from commitlens.workspace.inputs import Inputs, Workspace


def verify(
    *, where: Filter | None = None, fail_on: Iterable[str] = (), **inputs: Unpack[Inputs]
) -> Audit:
    """Check each announced commit and push against the clone. `where` picks branches and dates.

    It fails on a commit that differs, or that is gone or rewritten with no explanation, and on the
    findings that `fail_on` names.
    """
    rules = list(dict.fromkeys([*ALWAYS, *chosen_rules(fail_on, RULES)]))
    with Workspace(**inputs) as space:
        return run_audit(space, where or Filter(), rules)
