"""The differences between two versions of one declaration, apart from its members.

Each breaks, or is harmless, only where a rule here shows that. So one that has no rule may break.
"""

from collections.abc import Iterator

from commitlens.semantics.declared.declarations import ALIAS, MINIMUM, Declaration, Rules, Types
from commitlens.semantics.declared.resolve import Base, Seen, Side, outside_of
from commitlens.semantics.declared.signatures import Signatures
from commitlens.semantics.findings import Finding, difference, gravity, new_minimum


def differences(
    rules: Rules, sides: tuple[Side, Side], old: Seen, new: Seen, owner: Declaration | None
) -> Iterator[Finding]:
    """Yield each difference, apart from base types. `owner` is the old type that has it."""
    was, now = old.own, new.own
    if was.kind == MINIMUM:
        yield from new_minimum(was.type or "", now.type or "")
        return
    if was.kind != now.kind:
        kind = f"{'an' if now.kind[0] in 'aeiou' else 'a'} {now.kind}"
        kind += f" of `{now.type[:60]}`" if now.kind == ALIAS and now.type else ""
        yield Finding(f"{was.kind} is now {kind}", rules.kinds.get((was.kind, now.kind)))
        if ALIAS in (was.kind, now.kind):
            return
    is_implemented = bool(owner and owner.is_exhaustive)
    yield from _modifiers(rules, was, now)
    if is_implemented and gravity(now.required) < gravity(was.required):
        yield Finding("must now be given by those who implement it", now.required)
    is_overridden = is_implemented and was.required and was.parameters is not None
    for finding in Signatures(rules, sides, old, new).findings():
        # What suits callers need not suit those who implement it.
        suits_all = finding.types == "same" or (
            finding.change == "parameter-added" and not rules.is_nominal
        )
        is_risky = is_overridden and finding.breaking is False and not suits_all
        yield finding._replace(breaking=None) if is_risky else finding
    yield from rules.judge_more(was, now)
    if was.value and now.value is not None and was.value != now.value:
        yield Finding(difference("its value is now", was.value, now.value), None)
    is_partial = not (was.rest and now.rest)
    # `rest` may have stood in for a type that is not written, whose change is told.
    if was.rest == now.rest or (is_partial and (was.type is None) != (now.type is None)):
        return
    if sides[0].spell(was.rest, old) != sides[1].spell(now.rest, new):
        yield Finding(difference("is now written" + " with" * is_partial, was.rest, now.rest), None)


def _modifiers(rules: Rules, was: Declaration, now: Declaration) -> Iterator[Finding]:
    for words, text, verdict in (
        (was.promises - now.promises, "is no longer", True),
        (now.demands - was.demands, "is now", True),
        (was.assurances - now.assurances, "is no longer", None),
        (now.assurances - was.assurances, "is now", False),
        (now.promises - was.promises, "is now", False),
        (was.demands - now.demands, "is no longer", False),
    ):
        yield from (Finding(f"{text} {word}", verdict) for word in sorted(words))
    if now.deprecated and not was.deprecated:
        yield Finding("is now deprecated", False)
    if was.condition != now.condition:
        verdict = rules.judge_types(Types(was.condition, now.condition, "condition", frozenset()))
        yield Finding(difference("now depends on", was.condition, now.condition), verdict)
    elif now.doubt and not was.doubt and was.kind == now.kind:
        yield Finding(f"is now in doubt, as {now.doubt}", None)


def base_differences(
    rules: Rules, old: Declaration, had: dict[str, Base], has: dict[str, Base]
) -> Iterator[Finding]:
    """Yield the bases that came or went. Those of a public base are told there."""
    outside = outside_of(has)
    gained = [name for name in outside if name not in had]
    for name, base in had.items():
        if name in has:
            continue
        if rules.is_nominal and base.is_nearest:
            lost = Finding(f"base type `{name}` was removed", True, "base-removed", base=name)
            others = gained if base.is_known else gained or outside
            yield lost.doubted(others and f"`{others[0]}` may have it")
        elif not (rules.is_nominal or base.is_known):
            yield Finding(f"no longer has the members of `{name}`", None, "base-removed", base=name)
    is_implemented = old.is_exhaustive and old.kind in ("interface", "trait")
    for name, base in has.items():
        is_risky = is_implemented and name in gained
        if name not in had and (base.is_nearest or is_risky):
            yield Finding(f"has a new base type `{name}`", None if is_risky else False, base=name)
