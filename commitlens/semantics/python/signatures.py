"""Work out how a function or class may be called, and compare two ways of calling."""

from collections.abc import Iterator
from dataclasses import dataclass

import griffe
from griffe import ParameterKind as Kind

from commitlens.model import ApiCode
from commitlens.semantics.findings import Finding
from commitlens.semantics.python.details import from_to
from commitlens.semantics.python.outline import is_private

_POSITIONAL = (Kind.positional_only, Kind.positional_or_keyword)
_NAMED = (Kind.positional_or_keyword, Kind.keyword_only)
_STARS = {Kind.var_positional: "*", Kind.var_keyword: "**"}
_RECORD_DECORATORS = {"dataclass", "define", "frozen", "mutable"}
_FIELD_CALLS = {"field", "Field", "ib", "attrib"}
_MAX_LISTED = 4


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: Kind
    default: str | None

    @property
    def required(self) -> bool:
        return self.default is None and self.kind not in _STARS

    @property
    def written(self) -> str:
        return _STARS.get(self.kind, "") + self.name

    def __str__(self) -> str:
        return f"parameter `{self.written}`"

    def finding(self, message: str, breaking: bool | None, change: ApiCode = "changed") -> Finding:
        return Finding(message, breaking, change, self.written)


Signature = list[Parameter]


def last_name(dotted: object) -> str:
    """Return `b` for `a.b` and `a.b(c)`."""
    return str(dotted).partition("(")[0].rpartition(".")[2]


def decorators(definition: griffe.Function | griffe.Class) -> set[str]:
    return {last_name(decorator.value) for decorator in definition.decorators}


def signatures(function: griffe.Function) -> list[Signature]:
    """Return the function's parameters, or each overload's if it leaves them to its overloads."""
    own = _signature(function)
    vague = "overload" in decorators(function) or all(p.kind in _STARS for p in own)
    return list(map(_signature, function.overloads)) if function.overloads and vague else [own]


def _signature(function: griffe.Function) -> Signature:
    found = []
    for parameter in function.parameters:
        kind = parameter.kind or Kind.positional_or_keyword
        if kind is Kind.positional_or_keyword and parameter.name.startswith("__"):
            kind = Kind.positional_only
        default = None if parameter.default is None or kind in _STARS else str(parameter.default)
        found.append(Parameter(parameter.name, kind, default))
    bound = isinstance(function.parent, griffe.Class) and "staticmethod" not in function.labels
    if (bound or function.name == "__new__") and found and found[0].kind in _POSITIONAL:
        return found[1:]
    return found


def is_record(cls: griffe.Class) -> bool:
    """Whether the class gets a constructor made from its annotated attributes."""
    if "NamedTuple" in map(last_name, cls.bases):
        return True
    return bool(decorators(cls) & _RECORD_DECORATORS) and _options(cls).get("init") != "False"


def record_signature(ancestors: list[griffe.Class]) -> Signature:
    """Return the parameters of a dataclass or the like, which is the first of `ancestors`."""
    found: dict[str, Parameter] = {}
    for cls in filter(is_record, ancestors[::-1]):
        keyword_only = _options(cls).get("kw_only", "False")
        for name, member in cls.members.items():
            if not isinstance(member, griffe.Attribute) or "property" in member.labels:
                continue
            if str(member.annotation) == "KW_ONLY_":
                keyword_only = "True"
            if str(member.annotation) != "object":
                continue
            default, options = None if member.value is None else str(member.value), {}
            if isinstance(member.value, griffe.ExprCall) and last_name(default) in _FIELD_CALLS:
                options = _keywords(member.value)
                factory = options.get("default_factory") or options.get("factory")
                default = f"{factory}()" if factory else options.get("default")
            if options.get("init") != "False":
                named = options.get("kw_only", keyword_only) == "True"
                kind = Kind.keyword_only if named else Kind.positional_or_keyword
                found[name] = Parameter(name, kind, default)
    return sorted(found.values(), key=lambda parameter: parameter.kind is Kind.keyword_only)


def _options(cls: griffe.Class) -> dict[str, str]:
    calls = (d.value for d in cls.decorators if last_name(d.value) in _RECORD_DECORATORS)
    return _keywords(next(calls, None))


def _keywords(call: object) -> dict[str, str]:
    arguments = call.arguments if isinstance(call, griffe.ExprCall) else ()
    return {a.name: str(a.value) for a in arguments if isinstance(a, griffe.ExprKeyword)}


def compare_calls(old: list[Signature], new: list[Signature]) -> Iterator[Finding]:
    """Compare each old signature with the new one that suits its callers best."""
    for signature in old:
        if signature not in new:
            options = (list(_compare(signature, candidate)) for candidate in new)
            yield from min(options, key=lambda fs: (sum(bool(f.breaking) for f in fs), len(fs)))


def _compare(old: Signature, new: Signature) -> Iterator[Finding]:
    kinds = {parameter.kind for parameter in new}
    pairs = _pair(old, new)
    places = {
        before: (old.index(before), new.index(after))
        for before, after in pairs.items()
        if before.kind in _POSITIONAL and after.kind in _POSITIONAL and _is_offered(before)
    }
    moved = {before: (was, now) for before, (was, now) in places.items() if was != now}
    explained: set[Parameter] = set()

    def shifts(parameter: Parameter, index: int, side: int) -> str:
        """Return a clause that lists the parameters which move as `parameter` comes or goes."""
        later = [p for p, place in moved.items() if place[side] > max(index, place[1 - side])]
        if parameter.kind not in _POSITIONAL or not later:
            return ""
        explained.update(later)
        return f", which shifts {_listed(later)}"

    for index, before in enumerate(old):
        if before in pairs:
            yield from _compare_one(before, pairs[before]) if _is_offered(before) else ()
        elif _is_offered(before) and not _absorbed(before, index, new, kinds):
            message = f"{before} was removed{shifts(before, index, 0)}"
            yield before.finding(message, True, "parameter-removed")
    # A wrapper that spells out what it used to pass on may have needed it all along.
    passed_on = {parameter.kind for parameter in old} >= _STARS.keys()
    for index, after in enumerate(new):
        if after in pairs.values():
            continue
        displaces = after.kind in _POSITIONAL and any(p.kind is Kind.var_positional for p in old)
        shifted = shifts(after, index, 1)
        if after.required and not passed_on:
            message, breaking = f"required {after} was added{shifted}", True
        elif shifted:
            message, breaking = f"{after} was added{shifted}", True
        elif displaces and not passed_on and index >= sum(p.kind in _POSITIONAL for p in old):
            message, breaking = f"{after} was added before the variable arguments", True
        elif not is_private(after.name):
            message, breaking = f"{'optional ' if after.default else ''}{after} was added", False
        else:
            continue
        yield after.finding(message, breaking, "parameter-added")
    for before, (was, now) in moved.items():
        if before not in explained:
            yield before.finding(f"{before} moved from position {was + 1} to {now + 1}", True)


def _is_offered(parameter: Parameter) -> bool:
    return parameter.required or not is_private(parameter.name)


def _listed(parameters: list[Parameter]) -> str:
    *names, last = (f"`{parameter.name}`" for parameter in parameters)
    if len(names) > _MAX_LISTED:
        names, last = names[:_MAX_LISTED], f"{len(parameters) - _MAX_LISTED} more"
    return f"{', '.join(names)} and {last}" if names else last


def _pair(old: Signature, new: Signature) -> dict[Parameter, Parameter]:
    """Match parameters by name; else by place, if the name does not count or both are required."""
    by_name = {parameter.name: parameter for parameter in new if parameter.kind not in _STARS}
    by_kind = {parameter.kind: parameter for parameter in new}
    old_names = {parameter.name for parameter in old}
    pairs = {}
    for index, before in enumerate(old):
        in_place = new[index] if index < len(new) and new[index].kind in _POSITIONAL else None
        unnamed = before.kind is Kind.positional_only or is_private(before.name)
        if before.kind in _STARS:
            after = by_kind.get(before.kind)
        elif before.name in by_name:
            after = by_name[before.name]
        elif (
            before.kind in _POSITIONAL
            and in_place
            and (unnamed or (before.required and in_place.required))
        ):
            after = None if in_place.name in old_names else in_place
        else:
            after = None
        if after:
            pairs[before] = after
    return pairs


def _absorbed(before: Parameter, index: int, new: Signature, kinds: set[Kind]) -> bool:
    """Whether `*args` and `**kwargs` now take what callers gave for `before`."""
    by_place = Kind.var_positional in kinds and index >= sum(p.kind in _POSITIONAL for p in new)
    return (
        before.kind not in _STARS
        and (before.kind not in _POSITIONAL or by_place)
        and (before.kind not in _NAMED or Kind.var_keyword in kinds)
    )


def _compare_one(before: Parameter, after: Parameter) -> Iterator[Finding]:
    if before.kind in _NAMED and before.name != after.name and not is_private(before.name):
        yield before.finding(f"{before} was renamed to `{after.name}`", True)
    if before.kind in _POSITIONAL and after.kind not in _POSITIONAL:
        yield before.finding(f"{before} is now keyword-only", True)
    if before.kind in _NAMED and after.kind not in _NAMED:
        yield before.finding(f"{before} is now positional-only", True)
    if after.required and not before.required:
        yield before.finding(f"{before} is now required", True)
    elif before.required and not after.required:
        yield before.finding(f"{before} is now optional", False)
    elif before.default != after.default:
        values = from_to(before.default or "", after.default or "")
        yield before.finding(f"the default of {before} changed{values}", None)
