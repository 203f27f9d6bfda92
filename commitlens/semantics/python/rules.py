"""The kinds of Python's declarations, and the rules that only Python has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from commitlens.semantics.declared.declarations import Declaration, Rules, Verdict
from commitlens.semantics.findings import Finding
from commitlens.semantics.python.annotations import judge_types, means_the_same
from commitlens.semantics.python.outline import RESULT, Details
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
}


@dataclass(slots=True)
class Definition(Declaration):
    is_async: bool = False
    #: Those of the definition that counts.
    details: Details | None = None
    #: The overloads, setters and alternatives that its parameters and type do not show.
    others: Sequence[Details] = ()


def _judge_more(old: Declaration, new: Declaration) -> Iterator[Finding]:
    if not (isinstance(old, Definition) and isinstance(new, Definition)):
        return
    is_called = old.parameters is not None and new.parameters is not None
    if (
        old.is_async != new.is_async
        and old.details
        and new.details
        and (is_called or old.kind == new.kind)
    ):
        plain, coroutine = (
            (old.details, new.details) if new.is_async else (new.details, old.details)
        )
        verdict: Verdict = None if plain.may_be_awaited else True
        result = last_name(plain.annotations.get(RESULT, "").partition("[")[0])
        if result in ("AsyncIterator", "AsyncGenerator"):
            verdict = False if coroutine.is_generator else None
        yield Finding(f"is {'now' if new.is_async else 'no longer'} async", verdict)
    # Where overloads give way to one signature or come from one, their parameters tell the change.
    is_regrouped = (old.details in old.others) != (new.details in new.others)
    if old.kind == new.kind and [*old.others] != [*new.others] and not is_regrouped:
        if old.others == [old.details] and new.others == [new.details]:  # a special method
            yield from [Finding("its parameters changed", None)] * (
                not _takes_alike(old.others[0], new.others[0])
            )
            return
        is_kept = all(any(_is_alike(own, other) for other in new.others) for own in old.others)
        yield Finding("its overloads or other definitions changed", False if is_kept else None)


def _is_alike(old: Details, new: Details) -> bool:
    """Whether two definitions have the same value, and annotations that mean the same in turn."""
    results = (own.annotations.get(RESULT, "") for own in (old, new))
    return old.value == new.value and means_the_same(*results) and _takes_alike(old, new)


def _takes_alike(old: Details, new: Details) -> bool:
    was, now = ([t for key, t in own.annotations.items() if key != RESULT] for own in (old, new))
    return len(was) == len(now) and all(map(means_the_same, was, now))


RULES = Rules(
    judge_types=judge_types, is_nominal=True, by_name=True, kinds=_KINDS, judge_more=_judge_more
)
