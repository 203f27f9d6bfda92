"""Compare two tables of declarations, in any language.

Every difference is a change. It breaks, or is harmless, only where a rule here shows that; so a
kind of difference that has no rule may break.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from commitlens.model import ApiChange
from commitlens.semantics.declared.declarations import (
    ALIAS,
    MINIMUM,
    REACHED,
    UNREAD,
    WILDCARD,
    Declaration,
    Language,
    Parameter,
    Position,
    Scope,
    Table,
    Types,
    Verdict,
)
from commitlens.semantics.declared.resolve import DEPTH, NAME, Seen, Side, Written, within
from commitlens.semantics.findings import Finding, gravity

#: Each overload is tried against each other. Past this many, only equal ones are paired.
_MOST_OVERLOADS = 50
_SHOWN = 60  # characters of a type in a message
_SAME = ", which is the same type"


class Comparison:
    def __init__(self, language: Language, old: Scope, new: Scope) -> None:
        self._language, self._old, self._new = language, Side(old), Side(new)

    def changes(self, old: Table, new: Table, unparsed: str) -> list[ApiChange]:
        """Return what differs. `unparsed` is the new version's text that could not be read."""
        self._unparsed = set(re.findall(r"\w+", unparsed))
        modules: dict[str, tuple[list[Seen], list[Seen]]] = {}
        for side, table in enumerate((old, new)):
            for (module, name), found in table.items():
                if module.startswith(REACHED) and (module, name) not in (new, old)[side]:
                    continue
                named = (each if each.name == name else replace(each, name=name) for each in found)
                modules.setdefault(module, ([], []))[side].extend(within(e, {}) for e in named)
        changes = []
        for module, (before, after) in modules.items():
            for change, is_inherited in self._lists("", before, after, None, None):
                change.module = module
                changes.append((change, is_inherited))

        def place(change: ApiChange) -> object:
            return change.path, change.line, change.name.rpartition(".")[2]

        # What a type inherits from a public one is told only there, and a second export only once.
        declared = {place(change): change.name for change, inherited in changes if not inherited}
        once: dict[object, ApiChange] = {}
        for change, is_inherited in sorted(changes, key=lambda each: gravity(each[0].breaking)):
            key = place(change)
            change.name = declared.get(key, change.name) if is_inherited else change.name
            once.setdefault((key, change.message, key in declared or change.name), change)
        return list(once.values())

    def _lists(
        self, prefix: str, old: Sequence[Seen], new: Sequence[Seen], owner: Declaration | None,
        outside: tuple[str | None, str | None] | None, doubt: str | None = None,
    ) -> Iterator[tuple[ApiChange, bool]]:  # fmt: skip
        """Yield the changes among the names of a module or type, each with whether it is inherited.

        `owner` is the old type. `outside` has for each version a base that could not be resolved.
        """
        before, after = _by_name(old), _by_name(new)
        wild = [{s.own.name for s in side if s.own.kind == WILDCARD} for side in (old, new)]
        lost_base, new_base = outside or (None, None)
        for name in before | after:
            was, now = (
                [s for s in side.get(name, ()) if s.own.is_public] for side in (before, after)
            )
            found: list[tuple[Seen, Finding]] = []
            if was and now:
                pairs, gone, came = self._paired(was, now)
                for one, other in pairs:
                    yield from self._pair(prefix + name, one, other, owner, doubt)
            else:
                gone, came = was, now
            for seen in gone if now else gone[:1]:
                kind = self._overload(seen) if now else seen.own.kind
                supplier = min(wild[1] - wild[0], default=None) or (
                    new_base if seen.own.overrides is not False else None
                )
                finding = Finding(
                    f"{kind} was removed", True, "overload-removed" if now else "removed"
                )
                if seen.own.kind == WILDCARD:
                    finding = Finding("the names that it gave may be gone", None, "removed")
                elif not now and after.get(name):
                    is_hidden = after[name][0].own.doubt
                    finding = Finding(
                        f"{kind} is no longer public", None if is_hidden else True, "removed"
                    )
                elif seen.own.overrides and new_base:
                    finding = finding._replace(
                        message=f"{kind} is now inherited", breaking=False, change="changed"
                    )
                elif supplier:
                    finding = _doubted(finding, f"`{supplier}` may supply it")
                elif name in self._unparsed:
                    finding = _doubted(finding, "it may be in code that does not parse")
                found.append((seen, finding))
            for seen in came if was else sorted(came, key=lambda s: gravity(s.own.required))[:1]:
                verdict = seen.own.required if owner and owner.is_exhaustive else False
                kind = self._overload(seen) if was else seen.own.kind
                finding = Finding(
                    f"{'required ' * bool(verdict)}{kind} was added", verdict, "added"
                )
                found.append(
                    (seen, _doubted(finding, lost_base and f"`{lost_base}` may have had it"))
                )
            for seen, finding in found:
                yield _change(
                    prefix + name, seen, _doubted(finding, doubt or seen.own.doubt), seen.own
                )

    @staticmethod
    def _overload(seen: Seen) -> str:
        if seen.own.parameters is None:
            return seen.own.kind
        return f"overload `({', '.join(each.type for each in seen.own.parameters)})`"

    def _paired(
        self, old: list[Seen], new: list[Seen]
    ) -> tuple[list[tuple[Seen, Seen]], list[Seen], list[Seen]]:
        """Pair each old overload with the new one that serves it best. Return the others too."""
        if len(old) == len(new) == 1:
            return [(old[0], new[0])], [], []
        keys = [self._new.key(seen) for seen in new]
        known = {self._old.key(seen) for seen in old}
        fresh = [seen for seen, key in zip(new, keys, strict=True) if key not in known]
        pairs, gone = [], []
        for seen in old:
            own = self._old.key(seen)
            same = [other for other, key in zip(new, keys, strict=True) if key == own]

            def rank(other: Seen, seen: Seen = seen) -> tuple[int, bool, bool, bool]:
                worst = min(
                    (gravity(f.breaking) for f in self._findings(seen, other, None)), default=3
                )
                return (
                    worst,
                    other.own.kind == seen.own.kind,
                    other.own.path == seen.own.path,
                    other in fresh,
                )

            alike = [other for other in new if other.own.kind == seen.own.kind]
            same = [other for other in same if not alike or other.own.kind == seen.own.kind]
            best = max(same or (alike or new)[:_MOST_OVERLOADS], key=rank)
            if same or rank(best)[0] or best in fresh:
                pairs.append((seen, best))
            else:
                gone.append(seen)
        return pairs, gone, [seen for seen in fresh if all(seen is not other for _, other in pairs)]

    def _pair(
        self, name: str, old: Seen, new: Seen, owner: Declaration | None, doubt: str | None
    ) -> Iterator[tuple[ApiChange, bool]]:
        """Yield the gravest changes to one declaration, and those to its members."""
        place = new
        if ALIAS in (old.own.kind, new.own.kind) and (
            old.own.kind != new.own.kind or not self._new.target(new.own).is_public
        ):
            old = within(self._old.target(old.own), old.generics)
            new = within(self._new.target(new.own), new.generics)
        for each in new.own.generics[len(old.own.generics) :]:
            if each.name in new.own.defaults:  # old code leaves it out
                default = self._new.spell(new.own.defaults[each.name], new, expand=False)
                new = new._replace(generics=new.generics | {each.name: default})
        doubt = doubt or old.own.doubt
        findings = list(self._findings(old, new, owner))
        (before, had), (after, has) = self._old.members(old), self._new.members(new)
        outside = [[base for base, is_known in side.items() if not is_known] for side in (had, has)]
        gained = [base for base in outside[1] if base not in had]
        for base in (base for base in had if base not in has):
            if self._language.is_nominal:
                finding = Finding(
                    f"base type `{base}` was removed", True, "base-removed", base=base
                )
                others = gained if had[base] else gained or outside[1]
                findings.append(_doubted(finding, others and f"`{others[0]}` may have it"))
            elif not had[base]:
                findings.append(
                    Finding(
                        f"no longer has the members of `{base}`", None, "base-removed", base=base
                    )
                )
        for base in (base for base in has if base not in had):
            verdict = (
                None
                if base in gained
                and old.own.is_exhaustive
                and old.own.kind in ("interface", "trait")
                else False
            )
            findings.append(Finding(f"has a new base type `{base}`", verdict, base=base))
        worst = min((gravity(finding.breaking) for finding in findings), default=0)
        for finding in (each for each in findings if gravity(each.breaking) == worst):
            yield _change(name, place, _doubted(finding, doubt), old.own)
        is_opaque = ALIAS in (old.own.kind, new.own.kind) and old.own.kind != new.own.kind
        if (before or after) and name.count(".") < DEPTH and not is_opaque:
            lost = next((base for base in outside[0] if base not in has), None)
            unknown = lost, next(iter(gained or outside[1]), None)
            for change, is_inherited in self._lists(
                f"{name}.", before, after, old.own, unknown, doubt
            ):
                yield change, is_inherited or place.is_inherited

    def _findings(self, old: Seen, new: Seen, owner: Declaration | None) -> Iterator[Finding]:
        """Yield each difference between two declarations, apart from members and base types."""
        was, now = old.own, new.own
        if was.kind == MINIMUM:
            if was.type != now.type:
                numbers = [
                    list(map(int, re.findall(r"\d{1,9}", each.type or ""))) for each in (was, now)
                ]
                yield Finding(
                    f"is now {now.type}, not {was.type}", None if numbers[0] < numbers[1] else False
                )
            return
        if was.kind != now.kind:
            yield Finding(f"is now {'an' if now.kind[0] in 'aeiou' else 'a'} {now.kind}", None)
            if ALIAS in (was.kind, now.kind):
                return
        for words, text, verdict in (
            (was.promises - now.promises, "is no longer", True),
            (now.demands - was.demands, "is now", True),
            (was.assurances - now.assurances, "is no longer", None),
            (now.assurances - was.assurances, "is now", False),
            (now.promises - was.promises, "is now", False),
            (was.demands - now.demands, "is no longer", False),
        ):
            yield from (Finding(f"{text} {word}", verdict) for word in sorted(words))
        is_implemented = bool(owner and owner.is_exhaustive)
        if is_implemented and gravity(now.required) < gravity(was.required):
            yield Finding("is now required", now.required)
        if now.deprecated and not was.deprecated:
            yield Finding("is now deprecated", False)
        if now.doubt and not was.doubt:
            yield Finding(f"is now in doubt, as {now.doubt}", None)
        if was.condition != now.condition:
            yield Finding(
                _difference("now depends on", was.condition, now.condition),
                self._language.judge_types(
                    Types(was.condition, now.condition, "condition", frozenset())
                ),
            )
        for finding in self._signature(old, new):
            # What suits callers need not suit those who implement it.
            is_risky = (
                is_implemented
                and was.parameters is not None
                and was.required
                and finding.breaking is False
                and not finding.message.endswith(_SAME)
                and (self._language.is_nominal or finding.change != "parameter-added")
            )
            yield finding._replace(breaking=None) if is_risky else finding
        if (was.type is None) != (now.type is None) and not (was.rest and now.rest):
            return  # `rest` stood in for the type, whose change is told
        if was.rest != now.rest and self._old.spell(was.rest, old) != self._new.spell(
            now.rest, new
        ):
            yield Finding(_difference("is now written", was.rest, now.rest), None)

    def _signature(self, old: Seen, new: Seen) -> Iterator[Finding]:
        was, now = old.own, new.own
        if (was.parameters is None) != (now.parameters is None):
            if was.kind == now.kind:  # else the new kind says it
                text = "can now be called" if was.parameters is None else "is no longer a function"
                yield Finding(text, None)
            return
        bounds = list(self._parameters(old, new, was.generics, now.generics, "bound"))
        yield from bounds
        # Where a type parameter comes or goes in doubt, so do the types that use it.
        is_told = any(each.change != "changed" and each.breaking is None for each in bounds)
        yield from (each for each in self._call(old, new) if each.breaking or not is_told)

    def _call(self, old: Seen, new: Seen) -> Iterator[Finding]:
        """Yield the differences in parameters and type."""
        was, now = old.own, new.own
        yield from self._parameters(
            old, new, was.parameters or [], now.parameters or [], "parameter"
        )
        position: Position = (
            "alias" if was.kind == ALIAS else "value" if was.parameters is None else "result"
        )
        verb = {"alias": "now stands for", "value": "now has type", "result": "now returns"}[
            position
        ]
        if was.type is None or now.type is None:
            if was.type != now.type:
                yield Finding(
                    f"its type is {'now' if was.type is None else 'no longer'} written out", None
                )
        elif finding := self._types(old, new, was.type, now.type, position, verb):
            yield finding

    def _parameters(
        self,
        old: Seen,
        new: Seen,
        before: list[Parameter],
        after: list[Parameter],
        position: Position,
    ) -> Iterator[Finding]:
        noun = "parameter" if position == "parameter" else "type parameter"

        def named(parameter: Parameter, at: int) -> str:
            return (
                f"{noun} {at + 1}" if parameter.name in ("", "_") else f"{noun} `{parameter.name}`"
            )

        if len(before) != len(after):
            is_added = len(after) > len(before)
            short, long = sorted((before, after), key=len)
            names = [each.name for each in short]
            at = next((n for n, each in enumerate(long) if each.name not in names), len(short))
            verdict: Verdict = True
            if is_added and all(each.optional for each in after[len(before) :]):
                verdict = (
                    self._language.optional_parameter
                    if at >= len(before) and position == "parameter"
                    else None
                    if at < len(before)
                    else False
                )
            elif position == "bound" and new.own.parameters is not None:
                verdict = None  # calls mostly leave type arguments to be inferred
            elif not is_added and after and after[-1].type.startswith("..."):
                verdict = None
            kind = f"{'optional ' * (is_added and long[at].optional)}{named(long[at], at)}"
            if is_added:
                yield Finding(f"{kind} was added", verdict, "parameter-added", long[at].name)
            else:
                yield Finding(f"{kind} was removed", verdict, "parameter-removed", long[at].name)
            if verdict or at < len(short):
                return
        for at, (was, now) in enumerate(zip(before, after, strict=False)):
            if was.optional != now.optional:
                text = f"{named(now, at)} is now {'optional' if now.optional else 'required'}"
                yield Finding(text, not now.optional, parameter=now.name)
            verb = f"{named(now, at)} now {'takes' if position == 'parameter' else 'needs'}"
            if finding := self._types(old, new, was.type, now.type, position, verb):
                yield finding._replace(parameter=now.name)

    def _types(
        self, old: Seen, new: Seen, was: str, now: str, position: Position, verb: str
    ) -> Finding | None:
        """Return the difference between two types, unless they are written and mean the same."""
        shown = self._old.spell(was, old, expand=False), self._new.spell(now, new, expand=False)
        if shown[0] == shown[1]:
            return None
        message = _difference(
            verb, *((was, now) if was != now else (re.sub(r"\$+", "T", s) for s in shown))
        )
        before, after = self._old.spell(was, old), self._new.spell(now, new)
        # A type that was renamed may have left an alias.
        meant = (self._new.resolve(name, new.own) for name in NAME.findall(before))
        is_aliased = any(own and own.kind == ALIAS and own.type for own in meant)
        if after == before or (is_aliased and after == self._new.spell(before, Seen(new.own, {}))):
            return Finding(message + _SAME, False)
        names = set(NAME.findall(before)) ^ set(NAME.findall(after))
        declared = {
            found.name
            for side, seen, type in ((self._old, old, was), (self._new, new, now))
            for name in NAME.findall(type)
            if (found := side.resolve(name, seen.own))
        }
        written = Written(was, old, self._old), Written(now, new, self._new)
        types = Types(before, after, position, frozenset(names - declared), written)
        verdict = self._language.judge_types(types)
        if (
            verdict is False
            and position in ("parameter", "result")
            and not self._language.is_nominal
        ):
            is_same = self._language.judge_types(types._replace(position="alias")) is False
            message += _SAME * is_same
        return Finding(message, verdict)


def _by_name(members: Sequence[Seen]) -> dict[str, list[Seen]]:
    named: dict[str, list[Seen]] = {}
    for seen in members:
        if seen.own.kind != UNREAD:
            named.setdefault(seen.own.name, []).append(seen)
    return named


def _doubted(finding: Finding, why: object) -> Finding:
    """Return `finding` as one that only may break, if it is a break and there is a reason `why`."""
    if not (why and finding.breaking):
        return finding
    return finding._replace(message=f"{finding.message}, but {why}", breaking=None)


def _change(name: str, place: Seen, finding: Finding, old: Declaration) -> tuple[ApiChange, bool]:
    change = finding.at(name, place.own.path)
    change.line, change.deprecated = (
        place.own.line or None,
        old.deprecated and finding.change != "added",
    )
    return change, place.is_inherited


def _difference(verb: str, old: str, new: str) -> str:
    """Return "`verb` `new`, not `old`". Long texts are cut down to where they differ."""
    if max(len(old), len(new)) > _SHOWN:
        same = next(
            (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
            min(len(old), len(new)),
        )
        start = max(same - _SHOWN // 4, 0)
        old, new = (
            "..." * bool(start) + s[start : start + _SHOWN] + "..." * bool(s[start + _SHOWN :])
            for s in (old, new)
        )
    before, after = (f"`{text}`" if text else "nothing" for text in (old, new))
    return f"{verb} {after}, not {before}"
