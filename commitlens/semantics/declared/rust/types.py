"""Whether old code fails where one Rust type or bound replaces another."""

import re

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Types, Verdict
from commitlens.semantics.declared.rust.conditions import judge_conditions
from commitlens.semantics.declared.rust.standard import KNOWN_TRAITS, PRIMITIVE, TRAITS, implied
from commitlens.semantics.declared.rust.tokens import split

_WORD = lazy_regex(r"\$++\d++|\w++(?:::\w++)*+|[!|]")
#: A type parameter of a declaration, or of an implementation.
_GENERIC = lazy_regex(r"(?:\$++|\b_)\d++")
_LENGTH = lazy_regex(r";([^;\[\]]++)\]")
#: References that coerce to references of another type.
_COERCED = lazy_regex(r"&(?:mut\b)? ?(?:Vec|String|Box|A?[Rr]c|Cow|\w+Buf|\w+String|\[.*;)")


def judge_types(types: Types) -> Verdict:
    old, new = types.old, types.new
    if types.position == "condition":
        return judge_conditions(old, new)
    if types.position == "bound":
        return _judge_bounds(old, new)
    if types.position == "parameter" and len(split(old, "for")) > 1:  # an implementation
        (old, had, *_), (new, has, *_) = ([*split(each, "where"), ""] for each in (old, new))
        if old == new or _takes_any_length(old, new, has):
            return _judge_bounds(had, has)
    words = set(_WORD.findall(old)), set(_WORD.findall(new))
    differing = words[0] ^ words[1]
    # Another crate's name, a macro, a constant or an associated type may stand for anything.
    if any(map(_is_opaque, differing & types.outside)) or differing & {"!", "as", "|"}:
        return None
    if re.sub(r"\w+::", "", old) == re.sub(r"\w+::", "", new) and "std::" not in old + new:
        return None
    if types.position == "alias" and not re.search(rf"\W|^(?:{PRIMITIVE})$", old + new):
        return None if differing & types.outside else True
    if sorted(re.findall(r"\w+|\S", old)) == sorted(re.findall(r"\w+|\S", new)) and "+" in old:
        return None
    # A new type parameter may have the old type as its default, or be inferred.
    if any(map(_GENERIC.fullmatch, words[1] - words[0])) and (
        _matches(new, old) or _matches(re.sub(r",[$_]+\d+(?=[,>])|<[$_]+\d+>", "", new), old)
    ):
        return None
    # An `impl` block for some type arguments may cover the same uses as one for all.
    every, some = (old, new) if "Self" in words[0] else (new, old)
    applied = set(re.findall(r"([\w:]++)<", some)) & (differing - types.outside)
    if "Self" in differing and applied and _matches(re.sub(r"\bSelf\b", "_0", every), some):
        return None
    if types.position == "parameter":
        return None if _may_accept(old, new) else True
    if types.position == "result" and "impl" in words[0]:
        return True if "Future" in differing and _is_plain(new) else None
    return True


def _is_opaque(name: str) -> bool:
    is_foreign = "::" in name and not name.startswith("std::")
    return is_foreign or "::c_" in name or (name.isupper() and len(name) > 1)


def _takes_any_length(old: str, new: str, bounds: str) -> bool:
    """Whether `new` is `old` with a parameter, on which nothing depends, as its array's length."""
    length = "".join(_LENGTH.findall(new))
    is_free = bool(_GENERIC.fullmatch(length)) and (new + bounds).count(length) == 1
    return is_free and length[0] == "_" and _LENGTH.sub("", old) == _LENGTH.sub("", new)


def _is_plain(type: str) -> bool:
    return bool(re.match(rf"(?:{PRIMITIVE}|Result|Option|String|Vec)\b|[(&]", type))


def _matches(pattern: str, type: str) -> bool:
    """Whether `type` may be `pattern` with something in place of each type parameter."""
    first, *parts = _GENERIC.split(pattern)
    if not parts or not (type.startswith(first) and type.endswith(parts[-1])):
        return pattern == type
    at = len(first)
    for part in parts:
        at = type.find(part, at + 1)
        if at < 0:
            return False
    return True


def _may_accept(old: str, new: str) -> bool:
    """Whether the arguments that suited `old` may suit `new`."""
    if _matches(new, old) or re.search(r"\b(?:impl|dyn|fn)\b", new):
        return True
    if old == "Self":
        return new.endswith("Self")
    if old.startswith("&mut") and new[0] in "&*":
        old = "&" + old[4:].lstrip()
        if old == new:
            return True
    return new[0] == "*" or (new[0] == "&" and "&mut" not in new[:4] and bool(_COERCED.match(old)))


def _judge_bounds(old: str, new: str) -> Verdict:
    """A new bound breaks, unless the old ones imply it. Each is `Trait` or `Type: Trait`."""
    before, after = _by_subject(old), _by_subject(new)
    verdicts: set[Verdict] = set()
    # A bound on an associated type, such as `A::Item`, may have moved to a type parameter.
    moved = {bound for on in before.keys() - after.keys() if "::" in on for bound in before[on]}
    for subject in before | after:
        had, has = before.get(subject, set()), after.get(subject, set())
        if "?Sized" in had - has:
            verdicts.add(True)
        for bound in has - implied(had) - {"?Sized"}:
            is_known = all(re.split("[<(]", each)[0] in KNOWN_TRAITS for each in had)
            is_simple = not subject or bool(_GENERIC.fullmatch(subject))
            is_new = (is_known and bound in TRAITS) or (not had and bound[:1] != "'")
            is_new &= bool(had) or f"({subject}):" not in new
            verdicts.add(True if is_simple and is_new and bound not in moved else None)
    return True if True in verdicts else None if None in verdicts else False


def _by_subject(bounds: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for each in split(bounds):
        *subject, bound = re.split(r"(?<!:):(?!:)", each, maxsplit=1)
        found.setdefault(re.sub(r"^\((\$\d+)\)$", r"\1", "".join(subject)), set()).add(bound)
    return found
