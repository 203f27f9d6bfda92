"""Which pins moved, which way, and is that safe?"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Unpack

from commitlens.checks import chosen_rules
from commitlens.config import listed
from commitlens.errors import ConfigError, InputError
from commitlens.model import FileChange
from commitlens.pins import sources
from commitlens.pins.finder import PinFinder
from commitlens.pins.found import Found
from commitlens.pins.gate import Gate, SubmoduleReport
from commitlens.pins.mailed import mailed
from commitlens.pins.receive import received
from commitlens.pins.rules import RULES
from commitlens.pins.staged import staged as staged_moves
from commitlens.pins.staged import staged_base
from commitlens.workspace.inputs import Inputs, Workspace


def submodules(
    range: str | None = None,
    *,
    direct: bool = False,
    each: bool = False,
    staged: bool = False,
    message: str | None = None,
    fail_on: Iterable[str] | None = None,
    allow: Iterable[str] = (),
    fetch: bool = False,
    timeout: float = 120,
    nested: bool = False,
    amend: bool = False,
    pre_receive: Iterable[str] | None = None,
    **inputs: Unpack[Inputs],
) -> SubmoduleReport:
    """The pins changed by `range`, by the `staged` index, by the `mail` given, or by this CI job.

    `message` is the commit message that goes with what is staged. `fetch` gets the submodules'
    commits from their remotes, each within `timeout` seconds, where those at hand do not decide.
    `nested` applies the rules to pins inside a pin too. With `amend`, what is staged replaces HEAD.
    `pre_receive` is git's `old new ref` lines, which say what to check on a server.
    """
    if staged and (range or each or direct):
        hint = "in a commit-msg hook, the last argument must be --message-file" if range else None
        raise InputError("--staged goes with no range, --each or --direct", hint)
    if pre_receive is not None and (range or staged or inputs.get("mail")):
        raise InputError("--pre-receive goes with no range, --staged or --mail")
    if amend and not staged:
        raise InputError("--amend goes with --staged")
    asked = None if fail_on is None else chosen_rules(fail_on, RULES)
    with Workspace(**inputs) as space:

        def settle(
            base: str | None, head: str | None, files: Sequence[FileChange] = ()
        ) -> tuple[Workspace, list[str]]:
            """Return the workspace that judges the change, and the rules in force."""
            if asked == []:
                return space, []
            judging = space.judged_by(base, head, files)
            own: list[str] = []  # a change may add rules, though it can take none away
            with suppress(ConfigError):
                own = space.config.fail_on
            rules = asked or list(dict.fromkeys([*judging.config.fail_on, *own]))
            if not rules:
                space.settings_warnings = judging.settings_warnings
            return (judging if rules else space), rules

        if staged:
            repo = space.clone("--staged")
            judging, rules = settle(staged_base(repo, amend), None)
            found = staged_moves(repo, PinFinder(judging).clones, message, amend)
        elif pre_receive is not None:
            judging, rules = space, space.config.fail_on if asked is None else asked
            lines = "\n".join(listed(pre_receive)).split("\n")
            found = received(space.clone("--pre-receive"), lines, each=each, rules=rules)
        elif inputs.get("mail") and not range:
            found = mailed(space)
            judging, rules = settle(space.head, None, found.files)
        else:
            repo = space.clone("without --mail, submodules")
            if ends := sources.comparison_for(repo, range, direct=direct, each=each):
                judging, rules = settle(ends.target or ends.base, ends.head)
                found = sources.moves_in(repo, ends, rules, each=each)
            else:
                judging, rules = settle(space.head, None)
                found = Found("this push, which deleted its ref")
        found.warnings += judging.settings_warnings
        gate = Gate(judging, PinFinder(judging).clones, found, rules, allow)
        return gate.run(timeout if fetch else None, nested)
