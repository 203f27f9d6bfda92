"""Compare the names that a package exports before and after a change, and their signatures."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.exported.records import Export, Parameter
from commitlens.semantics.findings import Finding, added, removed

#: Kinds that stand for a definition elsewhere, of which nothing is known.
INDIRECT = ("re-export", "alias")
_CALLABLE_VALUES = ("variable", "property")
# What can be spelt otherwise for the same type: a module's path, a lifetime, and the name of a
# parameter in a function type.
_SPELLING = lazy_regex(
    r"\b\w++::|(?<![\w.])(?:[a-z]\w*+\.(?=\w)){2,}+|'\w++(?!')(?:, )?"
    r"|(?:(?<=\()|(?<=, ))\w++(?=\??: )"
)

Words = Callable[[str], frozenset[str]]


def _speller(export: Export) -> Words:
    """Return a function from a type to its alternatives, each in one standard spelling."""
    names = [name for name in export.generics if not name.startswith("'")]
    standard = {name: f"${index}" for index, name in enumerate(names)}
    standard["Self"] = export.name.rpartition(".")[0].rpartition(".")[2]

    def alternatives(type: str) -> frozenset[str]:
        type = _SPELLING.sub("", type.replace("interface{}", "any")).replace('"', "'")
        type = re.sub(r"\w+", lambda word: standard.get(word[0], word[0]), type)
        type = re.sub(r"\s|<>", "", type).replace(";}", "}").replace(",}", "}")
        # A module's `Result<T>` stands for a result with that module's `Error`.
        type = type.replace(",Error>", ">") if "Result<" in type else type
        # `Self` says nothing of its type arguments.
        type = re.sub(rf"\b({re.escape(standard['Self'] or '$')})<[$\d,]*+>", r"\1", type)
        return frozenset(type.split("|")) - {"", "()"}

    return alternatives


def breakage(old: Export, new: Export) -> Finding | None:
    """Return the first difference that breaks the users of `old`, if there is one."""
    if old.kind in INDIRECT or new.kind in INDIRECT:
        return None
    if old.kind != new.kind and (old.parameters is None or new.parameters is None):
        if {old.kind, new.kind} & {*_CALLABLE_VALUES, "embedded"}:
            return None
        return Finding(f"is now {'an' if new.kind[0] in 'aeiou' else 'a'} {new.kind}")
    if lost := sorted(old.modifiers - new.modifiers):
        return Finding(f"is no longer {lost[0]}")
    before, after = _speller(old), _speller(new)
    both_callable = old.parameters is not None and new.parameters is not None
    parameters = (old.parameters or [], new.parameters or [])
    if both_callable and (change := _parameter_change(*parameters, before, after)):
        return change
    if old.type is None or new.type is None or old.type == new.type:
        return None
    was, now = before(old.type), after(new.type)
    if old.parameters is None:
        return None if was <= now else Finding(f"now has type `{new.type}`, not `{old.type}`")
    if was == now or (now and now < was) or (now and was == {"any"}):
        return None
    was_text, now_text = (f"`{type}`" if type else "nothing" for type in (old.type, new.type))
    return Finding(f"now returns {now_text}, not {was_text}")


def _parameter_change(
    old: list[Parameter], new: list[Parameter], before: Words, after: Words
) -> Finding | None:
    """Return the change at the first position where an old call no longer fits, if any."""
    old_names, new_names = {p.name for p in old}, {p.name for p in new}
    for position, (was, now) in enumerate(zip_longest(old, new), 1):
        if was and now and (was.type == now.type or _accepts(before(was.type), after(now.type))):
            shifted = was.name != now.name and was.name in new_names and len(old) < len(new)
            dropped = was.name != now.name and now.name in old_names and len(old) > len(new)
            if was.optional and not now.optional:
                return _about(now, position, "now requires ")
            if not (shifted or dropped):
                continue
        if not was and now.optional:
            continue
        if not now or (len(old) > len(new) and was.name not in new_names - {""}):
            return _about(was, position, "no longer takes ")
        if not was or (len(old) < len(new) and now.name not in old_names - {""}):
            return _about(now, position, "takes a new ")
        if was.name != now.name and was.name in new_names:
            return _about(was, position, "takes ", " in another position")
        message = f"now takes `{now.type}`, not `{was.type}`"
        return Finding(message) if now.name == "self" else _about(now, position, f"{message}, for ")
    return None


def _accepts(old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether the new type has all the old one's alternatives, or either is not written."""
    return not (old and new) or old <= new or bool(new & {"any", "unknown"} and len(new) == 1)


def _about(parameter: Parameter, position: int, before: str, after: str = "") -> Finding:
    """Return a break whose message names a parameter, or gives its position if it has no name."""
    if parameter.name in ("", "_"):
        return Finding(f"{before}parameter {position}{after}")
    return Finding(f"{before}parameter `{parameter.name}`{after}", parameter=parameter.name)


#: What the changed files of one package export, by name.
Names = dict[str, list[Export]]


def _counterparts(export: Export, own: Names, other: Names) -> list[Export]:
    """Return the other side's definitions of this name: in the same file, or else moved."""
    named = other.get(export.name, [])
    here = [each for each in named if each.path == export.path]
    defined = {each.path for each in own[export.name] if each.kind != "re-export"}
    moved = [each for each in named if each.path not in defined]
    return [each for each in here if each.kind != "re-export"] or _direct(moved) or here or moved


def _direct(exports: list[Export]) -> list[Export]:
    return [each for each in exports if each.kind not in INDIRECT]


def _owners(export: Export, names: Names) -> list[Export]:
    """Return the definitions of the type that `export` is a member of."""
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
            if finding := _change(was, candidates, _counterparts(candidates[0], new, old)):
                yield finding.at(was.name, candidates[0].path)
        elif _is_worth_naming(was, old, new):
            removal = _removal(was, suppliers.get(_scope(was), []), new)
            if removal and was.name.rpartition(".")[2] not in unread:
                yield removal
    for now in came:
        if not now.source and _is_worth_naming(now, new, old):
            yield added(now.kind).at(now.name, now.path)


def _change(was: Export, candidates: list[Export], before: list[Export]) -> Finding | None:
    """Return what breaks the users of `was`, unless one of the new overloads serves them."""
    if not all(breakage(was, now) for now in candidates):
        return None
    fresh = [now for now in candidates if all(breakage(each, now) for each in before)]
    if fresh or len(before) < 2 or was.parameters is None:
        size = len(was.parameters or ())
        nearest = min(fresh or candidates, key=lambda now: abs(len(now.parameters or ()) - size))
        return breakage(was, nearest)
    types = ", ".join(parameter.type for parameter in was.parameters)
    message = f"overload `({types})` was removed"
    return None if was.inherited else Finding(message, change="overload-removed")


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
    return removed(was.kind, unless).at(was.name, was.path)
