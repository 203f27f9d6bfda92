"""Judge a change of type by whether the values of one type can be assigned to the other."""

from collections.abc import Iterable

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Types, Verdict
from commitlens.semantics.declared.typescript.meanings import (
    ANY,
    UNDEFINED,
    UNKNOWN,
    Reading,
    Type,
    unfolded,
    union,
)
from commitlens.semantics.declared.typescript.shapes import PRESENT, bounds

_EMPTY = ("null", "undefined", "void", "unknown")
_PRIMITIVES = ("string", "number", "boolean", "bigint", "symbol", *_EMPTY)
_LITERAL = lazy_regex(r"(?P<string>'.*)|(?P<boolean>true|false)|(?P<number>[-.\d].*(?<!n))")
#: Built-in objects, each with the others here that it fits if their arguments fit.
_BUILT_IN = {
    "Array": "ReadonlyArray Iterable", "ReadonlyArray": "Iterable", "Set": "ReadonlySet Iterable",
    "ReadonlySet": "Iterable", "Promise": "PromiseLike", "PromiseLike": "", "Iterable": "",
    "AsyncIterable": "", "Date": "", "RegExp": "", "URL": "",
}  # fmt: skip
_OBJECTS = (*_BUILT_IN, "object", "Map", "Error", "Function", "Uint8Array", "ArrayBuffer", "Buffer")
_MOST_STEPS, _DEEPEST = 1000, 30


def judge_types(types: Types) -> Verdict:
    """Return whether a value that one version gives certainly does not fit the other."""
    (before, (was, *_), _), (after, (now, *_), _) = types.written
    read_old, read_new = (Reading(each, {}).type for each in types.written)
    if types.position == "bound":
        old_bound, had = next(bounds(was, each) for each in was.generics if each.type == before)
        new_bound, has = next(bounds(now, each) for each in now.generics if each.type == after)
        narrowed = _Check().misfit(read_old(old_bound), read_new(new_bound), True)
        return _any([narrowed, _doubt(bool(had) and read_old(had) != read_new(has))])
    if before.startswith("...") != after.startswith("..."):
        return None
    old, new = read_old(before.removeprefix("...")), read_new(after.removeprefix("..."))
    if types.position == "parameter":
        is_optional = any(each.optional and each.type == after for each in now.parameters or ())
        return _Check().misfit(old, union(new, *[UNDEFINED] * is_optional), True)
    if types.position == "result":
        new = old if before == "boolean" and after.split()[1:2] == ["is"] else new
        return old.name != "void" and _Check().misfit(new, old, False)
    is_optional = was.kind == "property" and PRESENT not in was.assurances
    old, new = (union(each, *[UNDEFINED] * is_optional) for each in (old, new))
    lost, gained = _Check().misfit(old, new, True), _Check().misfit(new, old, False)
    is_fixed = was.kind == "variable" or "readonly" in was.demands
    if types.position == "alias" or (is_optional and not is_fixed):  # users mostly write these
        return _any([lost, _doubt(gained)])
    return _any([gained, lost if was.required else (is_optional or not is_fixed) and _doubt(lost)])


def _any(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return True if True in found else None if None in found else False


def _doubt(verdict: Verdict) -> Verdict:
    return None if verdict else verdict


def _sort(type: Type) -> str | None:
    """Return the primitive type that holds `type`, or "object"; None if that is not known."""
    if type.origin:
        return "object" if type.origin.seen.own.kind in ("class", "interface") else None
    if type.kind in ("tuple", "object", "function") or type.name in _OBJECTS:
        return "object"
    literal = _LITERAL.fullmatch(type.name) if type.kind == "name" else None
    return literal.lastgroup if literal else type.name if type.name in _PRIMITIVES else None


class _Check:
    """One comparison. It gives up on types that are too large."""

    def __init__(self) -> None:
        self._steps, self._open = 0, set[object]()

    def misfit(self, given: Type, wanted: Type, is_old: bool) -> Verdict:
        """Whether some value of `given` does not fit `wanted`. `is_old` is true if `given` is."""
        key = is_old, *((e, e.origin and e.origin.seen.own.path) for e in (given, wanted))
        if given == wanted or key in self._open:
            return False
        self._steps += 1
        if self._steps > _MOST_STEPS or len(self._open) > _DEEPEST:
            return None
        self._open.add(key)
        verdict = self._misfit(given, wanted, is_old)
        self._open.remove(key)
        return verdict

    def _misfit(self, given: Type, wanted: Type, is_old: bool) -> Verdict:
        if ANY in (given, wanted):  # old code may have used an `any` as anything
            if given == ANY:
                return is_old and self.misfit(UNKNOWN, wanted, is_old)
            return False if is_old else None
        if given.kind == "union":
            return _any(self.misfit(each, wanted, is_old) for each in given.parts)
        if wanted == UNKNOWN or (wanted.kind == "union" and given in wanted.parts):
            return False
        one, other = _sort(given), _sort(wanted)
        for at, type in enumerate((given, wanted)):
            if type.origin and not _sort(type) and (meant := unfolded(type)) is not type:
                return self.misfit(given if at else meant, meant if at else wanted, is_old)
        if wanted.kind == "union":
            found = [self.misfit(given, each, is_old) for each in wanted.parts]
            # An object whose member is a union may fit several options together, but none alone.
            is_split = sum(_sort(each) not in _PRIMITIVES for each in wanted.parts) > 1
            is_split &= unfolded(given).kind in ("object", "tuple")
            return False not in found and (None if None in found or is_split or not one else True)
        if one == other == "object":
            return wanted.name != "object" and self._objects(given, wanted, is_old)
        if wanted.name == "void":
            return given != UNDEFINED and None
        if not (one and other):  # what an old type parameter stands for, old code has chosen
            return True if one and wanted.name.startswith("$") and not is_old else None
        if one not in _EMPTY and (
            wanted.origin or wanted.kind == "object" or wanted.name == "Iterable"
        ):
            return None  # a primitive has members too
        return wanted.name != one

    def _objects(self, given: Type, wanted: Type, is_old: bool) -> Verdict:
        bases = given.origin.side.members(given.origin.seen)[1] if given.origin else {}
        if wanted.name in bases and not wanted.parts:
            return False
        given, wanted = unfolded(given), unfolded(wanted)
        if given.kind == wanted.kind == "function":
            (passed, result, *generics), (taken, given_back, *others) = wanted.parts, given.parts
            results = result.name != "void" and self.misfit(given_back, result, is_old)
            verdict = _any([results, self._items(passed, taken, not is_old, False)])
            return verdict if generics == others else None
        if given.kind == wanted.kind == "tuple":
            return given.mark > wanted.mark or self._items(given, wanted, is_old, True)
        if given.kind == wanted.kind == "object":  # a literal may not have members to spare
            spare = is_old and (True if wanted.parts and not given.origin else None)
            return self._items(given, wanted, is_old, spare)
        if given.name in _BUILT_IN and wanted.name in (given.name, *_BUILT_IN[given.name].split()):
            pairs = zip(given.parts, wanted.parts, strict=False)
            return _any(self.misfit(one, other, is_old) for one, other in pairs)
        is_known = (each.kind == "function" or each.name in _BUILT_IN for each in (given, wanted))
        return all(is_known) or None

    def _items(self, given: Type, wanted: Type, is_old: bool, spare: Verdict) -> Verdict:
        """Compare members, elements or parameters. `spare` is the verdict on one not wanted."""
        has, needs = ({each.name: each for each in type.parts} for type in (given, wanted))
        is_open = any(e.mark == "..." or e.name[:2] == "[]" for e in given.parts + wanted.parts)
        layouts = [[(each.name, each.mark) for each in type.parts] for type in (given, wanted)]
        is_overloaded = len(has) + len(needs) < len(given.parts + wanted.parts)
        if is_overloaded or (is_open and layouts[0] != layouts[1]):
            return None
        found = [spare for name in has if name not in needs]
        for name, other in needs.items():
            if not (one := has.get(name)):  # old code may read an optional member
                found.append(not other.mark or (wanted.kind == "object" and not is_old))
            elif one.mark > other.mark or (not is_old and one.parts[1:] > other.parts[1:]):
                found.append(True)  # it may be missing, or is now `readonly`
            else:
                fitting = union(other.parts[0], *[UNDEFINED] * (other.mark == "?"))
                found.append(self.misfit(one.parts[0], fitting, is_old))
        return _any(found)
