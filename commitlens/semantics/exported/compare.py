"""Compare the names that a package exports before and after a change."""

import re
from collections.abc import Iterator

from commitlens.model import ApiChange
from commitlens.semantics.exported.records import Export
from commitlens.semantics.exported.signatures import INDIRECT, breakage

#: What the changed files of one package export, by name.
Names = dict[str, list[Export]]


def _counterparts(export: Export, own: Names, other: Names) -> list[Export]:
    """The other side's definitions of this name: in the same file, or else moved."""
    named = other.get(export.name, [])
    here = [each for each in named if each.path == export.path]
    defined = {each.path for each in own[export.name] if each.kind != "re-export"}
    moved = [each for each in named if each.path not in defined]
    return [each for each in here if each.kind != "re-export"] or _direct(moved) or here or moved


def _direct(exports: list[Export]) -> list[Export]:
    return [each for each in exports if each.kind not in INDIRECT]


def _owners(export: Export, names: Names) -> list[Export]:
    """The definitions of the type that `export` is a member of."""
    found = names.get(export.name.rpartition(".")[0], [])
    return [each for each in found if each.path == export.path] or found


def _visible(names: Names) -> Iterator[Export]:
    for export in (export for exports in names.values() for export in exports):
        owners = _owners(export, names)
        if not export.hidden and not (owners and all(owner.hidden for owner in owners)):
            yield export


def compare(old: Names, new: Names, unread: set[str]) -> Iterator[ApiChange]:
    """Yield the breaks and the additions. `unread` has the words of patches that do not parse."""
    came = [now for now in _visible(new) if not _counterparts(now, new, old)]
    suppliers: dict[tuple[str, str], list[Export]] = {}
    for now in came:
        if now.source or now.kind == "re-export":
            suppliers.setdefault(_scope(now), []).append(now)
    for was in _visible(old):
        if candidates := _counterparts(was, old, new):
            if message := _change(was, candidates, _counterparts(candidates[0], new, old)):
                yield ApiChange(was.name, message, True, candidates[0].path)
        elif _is_worth_naming(was, old, new):
            removal = _removal(was, suppliers.get(_scope(was), []), new)
            if removal and was.name.rpartition(".")[2] not in unread:
                yield removal
    for now in came:
        if not now.source and _is_worth_naming(now, new, old):
            yield ApiChange(now.name, f"{now.kind} was added", False, now.path)


def _change(was: Export, candidates: list[Export], before: list[Export]) -> str | None:
    """What breaks the users of `was`, unless one of the new overloads serves them."""
    if not all(breakage(was, now) for now in candidates):
        return None
    fresh = [now for now in candidates if all(breakage(each, now) for each in before)]
    if fresh or len(before) < 2 or was.parameters is None:
        size = len(was.parameters or ())
        nearest = min(fresh or candidates, key=lambda now: abs(len(now.parameters or ()) - size))
        return breakage(was, nearest)
    types = ", ".join(parameter.type for parameter in was.parameters)
    return None if was.inherited else f"overload `({types})` was removed"


def _is_worth_naming(export: Export, own: Names, other: Names) -> bool:
    """Whether an export that came or went is reported.

    False for a member of a type that itself came or went, or that a base type has too.
    """
    if export.inherited:
        return False
    owners = _owners(export, own)
    return not owners or any(_direct(_counterparts(owner, own, other)) for owner in owners)


def _scope(export: Export) -> tuple[str, str]:
    return export.path, export.name.rpartition(".")[0]


def _removal(was: Export, suppliers: list[Export], new: Names) -> ApiChange | None:
    """Return the break that a removal is, unless a new base type is seen to have the member.

    `suppliers` are the new base types and re-exports in the same scope.
    """
    owner, _, short = was.name.rpartition(".")
    if was.source:
        what = "the members of" if was.kind == "embedded" else "all of"
        unless = ", unless what replaces it has them" if suppliers else ""
        message = f"no longer offers {what} `{was.source}`{unless}"
        return ApiChange(owner or was.path, message, True, was.path)
    sources = [supplier.source for supplier in suppliers if supplier.source]
    if any(f"{re.split('[<[]', source)[0]}.{short}" in new for source in sources):
        return None
    unless = f", unless `{sources[0]}` supplies it" if sources else ""
    return ApiChange(was.name, f"{was.kind} was removed{unless}", True, was.path)
