"""Judge a change of type. Types are structural, so only primitives and literals are certain."""

import re

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Types, Verdict

_TOKEN = lazy_regex(r"'[^']*+'|=>|\w++|.")
_PARAMETER_NAME = lazy_regex(r"(?<=[(,])(\.\.\.)?(?!this:)\w++(?=\??:)")
_PLAIN = lazy_regex(
    r"(?:string|number|boolean|bigint|symbol|null|undefined|true|false|'[^']*+'|-?[\d.]++)(?:\[\])*+"
)
_TOP = {"any", "unknown"}


def judge_types(types: Types) -> Verdict:
    """Return whether a value that one version gives certainly does not fit the other."""
    old, new = types.old, types.new
    if types.position == "bound":
        (old, *had), (new, *has) = _split(old, "="), _split(new, "=")
        fits = not new or _misfit(_options(old or "unknown"), _options(new)) is False
        return False if fits and had in ([], has) else None
    if old.startswith("...") != new.startswith("..."):
        return None
    before, after = _options(old), _options(new)
    if before == after:
        return False
    if (had_members := _members(old)) and (has_members := _members(new)):
        gained_members = has_members - had_members
        is_optional = all(re.match(r"(?:readonly )?\w+\?", each) for each in gained_members)
        return False if had_members <= has_members and is_optional else None
    if types.position == "parameter":
        return _misfit(before, after)
    if types.position == "result":
        if old in ("void", "Promise<void>") and new.startswith(old.removesuffix("void>")):
            return False
        return None if old == "void" else True if new == "void" else _misfit(after, before)
    lost, gained = _misfit(before, after), _misfit(after, before)
    if lost and (gained or types.position == "alias"):
        return True
    return None


def _split(type: str, separator: str) -> list[str]:
    """Return the parts of a type between the separators that are outside brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(type):
        depth += (token in "<[({") - (token in ">])}")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _members(type: str) -> set[str]:
    """Return the members of an object type; none for any other type."""
    is_whole = all(len(_split(type, separator)) == 1 for separator in "|&?")
    return set(_split(type[1:-1], ";")) if is_whole and type[:1] + type[-1:] == "{}" else set()


def _options(type: str) -> set[str]:
    """Return the members of a union, without the names of parameters."""
    type = _PARAMETER_NAME.sub(r"\1_", type.removeprefix("..."))
    type = re.sub(r"\bArray<(\w+)>", r"\1[]", type)
    if len(_split(type, "=>")) > 1 or len(_split(type, "?")) > 1:
        return {type}
    options = set(_split(type, "|"))
    return options - {"boolean"} | {"true", "false"} if "boolean" in options else options


def _misfit(given: set[str], wanted: set[str]) -> Verdict:
    """Whether some value of one union does not fit another."""
    left = {each for each in given - wanted - {"never"} if _widened(each) not in wanted}
    if not left or wanted & _TOP:
        return False
    is_plain = all(map(_PLAIN.fullmatch, wanted)) and any(map(_PLAIN.fullmatch, left))
    return True if is_plain else None


def _widened(type: str) -> str:
    """Return the primitive type of a literal; any other type as it is."""
    type = re.sub(r"^(?:true|false)\b", "boolean", type)
    return re.sub(r"^-?[\d.]+", "number", re.sub(r"^'[^']*'", "string", type))
