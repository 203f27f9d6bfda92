"""Compare the type parameters, parameters and type of two versions of a declaration."""

import re
from collections.abc import Iterator

from commitlens.semantics.declared.declarations import (
    ALIAS,
    Parameter,
    Position,
    Rules,
    Types,
    Verdict,
)
from commitlens.semantics.declared.named import (
    Signature,
    compare_by_name,
    is_offered,
    pair_by_name,
)
from commitlens.semantics.declared.resolve import NAME, Seen, Side, Written
from commitlens.semantics.findings import Finding, difference

_VERBS = {"alias": "now stands for", "value": "now has type", "result": "now returns"}


class Signatures:
    def __init__(self, rules: Rules, sides: tuple[Side, Side], old: Seen, new: Seen) -> None:
        self._rules, self._sides, self._old, self._new = rules, sides, old, new

    def findings(self) -> Iterator[Finding]:
        was, now = self._old.own, self._new.own
        if (was.parameters is None) != (now.parameters is None):
            if was.kind == now.kind:  # else the new kind says it
                text = "can now be called" if was.parameters is None else "is no longer a function"
                yield Finding(text, None)
            return
        bounds = list(self._parameters(was.generics, now.generics, "bound"))
        yield from bounds
        # Where a type parameter comes or goes in doubt, so do the types that use it.
        is_told = any(each.change != "changed" and each.breaking is None for each in bounds)
        call = (
            *self._parameters(was.parameters or [], now.parameters or [], "parameter"),
            *self._result(),
        )
        yield from (each for each in call if each.breaking or not is_told)

    def _result(self) -> Iterator[Finding]:
        was, now = self._old.own, self._new.own
        position: Position = (
            "alias" if was.kind == ALIAS else "value" if was.parameters is None else "result"
        )
        if was.type is not None and now.type is not None:
            yield from self._types(was.type, now.type, position, _VERBS[position])
        elif was.type != now.type:
            yield Finding(
                f"its type is {'now' if was.type is None else 'no longer'} written out", None
            )

    def _parameters(self, old: Signature, new: Signature, position: Position) -> Iterator[Finding]:
        pairs = list(zip(old, new, strict=False))
        if self._rules.by_name:
            paired = pair_by_name(old, new)
            yield from compare_by_name(old, new, paired)
            pairs = [(was, now) for was, now in paired.items() if is_offered(was)]
        elif len(old) != len(new):
            short, long = sorted((old, new), key=len)
            names = [each.name for each in short]
            at = next((n for n, each in enumerate(long) if each.name not in names), len(short))
            verdict, is_added = self._judge_count(old, new, at, position), long is new
            what = "optional " * (is_added and long[at].optional) + _named(long[at], at, position)
            if is_added:
                yield Finding(f"{what} was added", verdict, "parameter-added", long[at].name)
            else:
                yield Finding(f"{what} was removed", verdict, "parameter-removed", long[at].name)
            if verdict or at < len(short):
                return
        for at, (was, now) in enumerate(pairs):
            name = _named(now, at, position)
            if was.optional != now.optional:
                text = f"{name} is now {'optional' if now.optional else 'required'}"
                yield Finding(text, not now.optional, parameter=was.name)
            elif was.default != now.default:
                text = difference(f"the default of {name} is now", was.default, now.default)
                yield Finding(text, None, parameter=was.name)
            verb = f"{name} now {'takes' if position == 'parameter' else 'needs'}"
            for finding in self._types(was.type, now.type, position, verb):
                yield finding._replace(parameter=was.name)

    def _judge_count(self, old: Signature, new: Signature, at: int, position: Position) -> Verdict:
        """Judge a parameter that came or went at index `at`, where calls go by place."""
        is_added = len(new) > len(old)
        if is_added and all(each.optional for each in new[len(old) :]):
            if at < len(old):
                return None
            return self._rules.optional_parameter if position == "parameter" else False
        if position == "bound" and self._new.own.parameters is not None:
            return None  # calls mostly leave type arguments to be inferred
        return None if not is_added and new and new[-1].type.startswith("...") else True

    def _types(self, was: str, now: str, position: Position, verb: str) -> Iterator[Finding]:
        """Yield the difference between two types, unless they are written and mean the same."""
        old, new = Written(was, self._old, self._sides[0]), Written(now, self._new, self._sides[1])
        shown = [own.side.spell(own.type, own.seen, expand=False) for own in (old, new)]
        if shown[0] == shown[1]:
            return
        texts = (was, now) if was != now else [re.sub(r"\$+", "T", text) for text in shown]
        before, after = (own.side.spell(own.type, own.seen) for own in (old, new))
        # A type that was renamed may have left an alias.
        meant = (new.side.resolve(name, new.seen.own) for name in NAME.findall(before))
        is_aliased = any(own and own.kind == ALIAS and own.type for own in meant)
        is_same = after == before or (
            is_aliased and after == new.side.spell(before, Seen(new.seen.own, {}))
        )
        verdict: Verdict = False
        if not is_same:
            names = set(NAME.findall(before)) ^ set(NAME.findall(after))
            declared = {
                found.name
                for own in (old, new)
                for name in NAME.findall(own.type)
                if (found := own.side.resolve(name, own.seen.own))
            }
            types = Types(before, after, position, frozenset(names - declared), (old, new))
            verdict = self._rules.judge_types(types)
            # A change that is harmless in an alias suits both those who give and those who take.
            if verdict is False and position in ("parameter", "result"):
                is_same = self._rules.judge_types(types._replace(position="alias")) is False
        message = difference(verb, *texts) + ", which is the same type" * bool(
            is_same and was and now
        )
        if not now and verdict is False and position != "bound":
            message = f"{verb.rpartition('now ')[0]}is no longer annotated with `{was}`"
        yield Finding(message, verdict, types="same" if is_same else "other")


def _named(parameter: Parameter, at: int, position: Position) -> str:
    noun = "parameter" if position == "parameter" else "type parameter"
    return f"{noun} {at + 1}" if parameter.name in ("", "_") else f"{noun} `{parameter.name}`"
