"""Compare two lists of parameters where calls may give arguments by name."""

from collections.abc import Iterator

from commitlens.model import ApiCode
from commitlens.semantics.declared.declarations import Parameter
from commitlens.semantics.findings import Finding

_BY_PLACE, _BY_NAME, _STARRED = ("place", "either"), ("either", "name"), ("places", "names")
_MAX_LISTED = 4

Signature = list[Parameter]


def is_offered(parameter: Parameter) -> bool:
    """Whether callers give it. An optional one with an underscore is the function's own."""
    return not (parameter.optional and parameter.name.startswith("_"))


def pair_by_name(old: Signature, new: Signature) -> dict[Parameter, Parameter]:
    """Match parameters by name; else by place, if the name does not count or both are required."""
    by_name = {parameter.name: parameter for parameter in new}
    by_passing = {parameter.passing: parameter for parameter in new}
    old_names = {parameter.name for parameter in old}
    pairs = {}
    for index, before in enumerate(old):
        after = (
            by_passing.get(before.passing)
            if before.passing in _STARRED
            else by_name.get(before.name)
        )
        if not after and before.passing in _BY_PLACE and index < len(new):
            other = new[index]
            is_unnamed = before.passing == "place" or before.name.startswith("_")
            is_free = other.passing in _BY_PLACE and other.name not in old_names
            if is_free and (is_unnamed or not (before.optional or other.optional)):
                after = other
        if after:
            pairs[before] = after
    return pairs


def compare_by_name(
    old: Signature, new: Signature, pairs: dict[Parameter, Parameter]
) -> Iterator[Finding]:
    """Yield the parameters that came, went, moved or are given in another way."""
    places = {
        before: (old.index(before), new.index(after))
        for before, after in pairs.items()
        if before.passing in _BY_PLACE and after.passing in _BY_PLACE and is_offered(before)
    }
    moved = {before: (was, now) for before, (was, now) in places.items() if was != now}
    explained: set[Parameter] = set()

    def shifts(parameter: Parameter, index: int, side: int) -> str:
        """Return a clause that lists the parameters which move as `parameter` comes or goes."""
        later = [p for p, place in moved.items() if place[side] > max(index, place[1 - side])]
        if parameter.passing not in _BY_PLACE or not later:
            return ""
        explained.update(later)
        return f", which shifts {_listed(later)}"

    for index, before in enumerate(old):
        if is_offered(before) and before in pairs:
            yield from _ways(before, pairs[before])
        elif is_offered(before) and not _is_absorbed(before, index, new):
            yield _finding(before, f"was removed{shifts(before, index, 0)}", "parameter-removed")
    had = {parameter.passing for parameter in old}
    # A wrapper that spells out what it used to pass on may have needed it all along.
    passed_on = had.issuperset(_STARRED)
    for index, after in enumerate(new):
        if after in pairs.values():
            continue
        displaces = after.passing in _BY_PLACE and "places" in had and index >= _places(old)
        shifted, sort, breaking = shifts(after, index, 1), "", True
        if not (after.optional or passed_on):
            sort = "required "
        elif not shifted and displaces and not passed_on:
            shifted = " before the variable arguments"
        elif not shifted and after.name.startswith("_"):
            continue
        elif not shifted:
            sort, breaking = "optional " * bool(after.default), False
        message = f"{sort}parameter `{after.name}` was added{shifted}"
        yield Finding(message, breaking, "parameter-added", after.name)
    for before, (was, now) in moved.items():
        if before not in explained:
            yield _finding(before, f"moved from position {was + 1} to {now + 1}")


def _finding(parameter: Parameter, what: str, change: ApiCode = "changed") -> Finding:
    return Finding(f"parameter `{parameter.name}` {what}", True, change, parameter.name)


def _places(signature: Signature) -> int:
    return sum(parameter.passing in _BY_PLACE for parameter in signature)


def _listed(parameters: Signature) -> str:
    *names, last = (f"`{parameter.name}`" for parameter in parameters)
    if len(names) > _MAX_LISTED:
        names, last = names[:_MAX_LISTED], f"{len(parameters) - _MAX_LISTED} more"
    return f"{', '.join(names)} and {last}" if names else last


def _is_absorbed(before: Parameter, index: int, new: Signature) -> bool:
    """Whether `*args` and `**kwargs` now take what callers gave for `before`."""
    has = {parameter.passing for parameter in new}
    return (
        before.passing not in _STARRED
        and (before.passing not in _BY_PLACE or ("places" in has and index >= _places(new)))
        and (before.passing not in _BY_NAME or "names" in has)
    )


def _ways(before: Parameter, after: Parameter) -> Iterator[Finding]:
    """Yield each way to give a parameter that no longer works."""
    is_named = before.passing in _BY_NAME
    if is_named and before.name != after.name and not before.name.startswith("_"):
        yield _finding(before, f"was renamed to `{after.name}`")
    if before.passing in _BY_PLACE and after.passing not in _BY_PLACE:
        yield _finding(before, "is now keyword-only")
    if is_named and after.passing not in _BY_NAME:
        yield _finding(before, "is now positional-only")
