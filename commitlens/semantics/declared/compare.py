"""Compare two tables of declarations, in any language: pair their names, members and overloads."""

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
    Rules,
    Table,
)
from commitlens.semantics.declared.differences import base_differences, differences
from commitlens.semantics.declared.resolve import DEPTH, Resolve, Seen, Side, outside_of, within
from commitlens.semantics.findings import Finding, gravity

#: Each overload is tried against each other. Past this many, only equal ones are paired.
_MOST_OVERLOADS = 50


class Comparison:
    def __init__(self, rules: Rules, old: Resolve, new: Resolve) -> None:
        self._rules, self._old, self._new = rules, Side(old), Side(new)

    def changes(self, old: Table, new: Table, unparsed: str = "") -> list[ApiChange]:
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
        declared = {place(change): change for change, inherited in changes[::-1] if not inherited}
        once: dict[object, ApiChange] = {}
        for change, is_inherited in sorted(changes, key=lambda each: gravity(each[0].breaking)):
            key = place(change)
            if is_inherited and key in declared:
                change.name, change.module = declared[key].name, declared[key].module
            once.setdefault((key, change.message, key in declared or change.name), change)
        # Overloads that changed alike are one change.
        alike: dict[object, ApiChange] = {}
        for change in once.values():
            alike.setdefault((change.module, change.name, change.message, change.breaking), change)
        return list(alike.values())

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
                    why = doubt or _other_overload(one, other, now)
                    yield from self._pair(prefix + name, one, other, owner, why)
            else:
                gone, came = was, now
            for seen in gone if now else gone[:1]:
                kind = self._overload(seen) if now else seen.own.kind
                supplier = min(wild[1] - wild[0], default=_namesake(seen, after)) or (
                    new_base if seen.own.overrides is not False else None
                )
                finding = Finding(
                    f"{kind} was removed", True, "overload-removed" if now else "removed"
                )
                if seen.own.kind == WILDCARD:
                    finding = Finding("the names that it gave may be gone", None, "removed")
                elif seen.own.kind == MINIMUM:
                    finding = finding._replace(breaking=False)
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
                    finding = finding.doubted(f"`{supplier}` may supply it")
                elif name in self._unparsed:
                    finding = finding.doubted("it may be in code that does not parse")
                found.append((seen, finding))
            for seen in came if was else sorted(came, key=lambda s: gravity(s.own.required))[:1]:
                verdict = seen.own.required if owner and owner.is_exhaustive else False
                kind = self._overload(seen) if was else seen.own.kind
                finding = Finding(
                    f"{'required ' * bool(verdict)}{kind} was added", verdict, "added"
                )
                found.append(
                    (seen, finding.doubted(lost_base and f"`{lost_base}` may have had it"))
                )
            for seen, finding in found:
                yield _change(
                    prefix + name, seen, finding.doubted(doubt or seen.own.doubt), seen.own, owner
                )

    @staticmethod
    def _overload(seen: Seen) -> str:
        if seen.own.parameters is None:
            return seen.own.kind
        return f"overload `({', '.join(each.type or each.name for each in seen.own.parameters)})`"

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
        # A member that was a type's own changes for that type, even if it is inherited now.
        place = new._replace(is_inherited=old.is_inherited and new.is_inherited)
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
        outside = outside_of(had), outside_of(has)
        gained = [base for base in outside[1] if base not in had]
        if old.own.kind == new.own.kind or has:
            findings += base_differences(self._rules, old.own, had, has)
        for finding in _told(findings, by_name=self._rules.by_name):
            yield _change(name, place, finding.doubted(doubt), old.own, owner)
        is_opaque = old.own.kind != new.own.kind and (
            ALIAS in (old.own.kind, new.own.kind) or not (before and after)
        )
        if (before or after) and name.count(".") < DEPTH and not is_opaque:
            lost = next((base for base in outside[0] if base not in has), None)
            unknown = lost, next(iter(gained or outside[1]), None)
            for change, is_inherited in self._lists(
                f"{name}.", before, after, old.own, unknown, doubt
            ):
                yield change, is_inherited or place.is_inherited

    def _findings(self, old: Seen, new: Seen, owner: Declaration | None) -> Iterator[Finding]:
        return differences(self._rules, (self._old, self._new), old, new, owner)


def _told(findings: list[Finding], *, by_name: bool) -> list[Finding]:
    """Return the gravest findings. With calls `by_name`, each parameter's stay too."""
    if (harmless := [f for f in findings if f.types and f.breaking is False])[1:]:
        findings = [finding for finding in findings if finding not in harmless]
        findings.append(Finding("its types changed, and allow what they did", False))
    worst = min((gravity(finding.breaking) for finding in findings), default=0)
    return [f for f in findings if gravity(f.breaking) == worst or (by_name and f.parameter)]


def _other_overload(old: Seen, new: Seen, overloads: list[Seen]) -> str | None:
    """Return a doubt if `new` needs more arguments than `old`, and another overload does not."""

    def fewest(seen: Seen) -> int:
        return sum(not each.optional for each in seen.own.parameters or ())

    is_same_length = len(old.own.parameters or ()) == len(new.own.parameters or ())
    if not (overloads[1:] and is_same_length and fewest(old) < fewest(new)):
        return None
    takes = (fewest(s) <= fewest(old) <= len(s.own.parameters or ()) for s in overloads)
    return "another overload may take the call" if any(takes) else None


def _namesake(gone: Seen, names: dict[str, list[Seen]]) -> str | None:
    """Return the name that may stand for `gone`: an alias does not show that it is a `macro!`."""
    name = gone.own.name
    other = name[:-1] if name.endswith("!") else f"{name}!"
    return (
        other if any(ALIAS in (s.own.kind, gone.own.kind) for s in names.get(other, ())) else None
    )


def _by_name(members: Sequence[Seen]) -> dict[str, list[Seen]]:
    named: dict[str, list[Seen]] = {}
    for seen in members:
        if seen.own.kind != UNREAD:
            named.setdefault(seen.own.name, []).append(seen)
    return named


def _change(
    name: str, place: Seen, finding: Finding, old: Declaration, owner: Declaration | None
) -> tuple[ApiChange, bool]:
    change = finding.at(name, place.own.path)
    change.line = place.own.line or None
    change.deprecated = finding.change != "added" and (
        old.deprecated or bool(owner and owner.deprecated)
    )
    return change, place.is_inherited
