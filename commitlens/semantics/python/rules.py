"""The kinds of Python's declarations, and the rules that only Python has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from commitlens.semantics.declared.declarations import Declaration, Rules, Verdict
from commitlens.semantics.findings import Finding
from commitlens.semantics.python.annotations import judge_types
from commitlens.semantics.python.outline import Details
from commitlens.semantics.python.signatures import last_name

READ_ONLY = "read-only property"
_METHODS = ("method", "static method", "class method")
_KINDS: dict[tuple[str, str], Verdict] = {
    **{
        pair: True
        for method in _METHODS
        for value in ("property", READ_ONLY)
        for pair in ((method, value), (value, method))
    },
    ("class", "function"): True,
    ("property", READ_ONLY): True,
    ("static method", "method"): True,
    ("class method", "method"): True,
    ("static method", "class method"): False,
    ("class method", "static method"): False,
    ("attribute", "property"): False,
    ("property", "attribute"): False,
    (READ_ONLY, "attribute"): False,
    (READ_ONLY, "property"): False,
    ("attribute", READ_ONLY): None,
}


@dataclass(slots=True)
class Definition(Declaration):
    is_async: bool = False
    #: The last is the one that counts. Any others are overloads, setters or alternatives.
    details: Sequence[Details] = ()


def _judge_more(old: Declaration, new: Declaration) -> Iterator[Finding]:
    if not (isinstance(old, Definition) and isinstance(new, Definition)):
        return
    if not (old.details and new.details and old.kind == new.kind):
        return
    if old.is_async != new.is_async:
        plain, coroutine = (old, new) if new.is_async else (new, old)
        verdict: Verdict = None if plain.details[-1].may_be_awaited else True
        if last_name((plain.type or "").partition("[")[0]) in ("AsyncIterator", "AsyncGenerator"):
            verdict = False if coroutine.details[-1].is_generator else None
        yield Finding(f"is {'now' if new.is_async else 'no longer'} async", verdict)
    if old.details[:-1] != new.details[:-1] and old.details[-1] == new.details[-1]:
        is_added = all(own in new.details for own in old.details)
        yield Finding("its overloads or other definitions changed", False if is_added else None)


RULES = Rules(judge_types=judge_types, is_nominal=True, kinds=_KINDS, judge_more=_judge_more)
