"""Whether code that was written for one C or C++ type compiles with another."""

import re
from typing import NamedTuple

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.c.declarators import BUILT_IN
from commitlens.semantics.declared.declarations import Types, Verdict

_NUMBER = lazy_regex(r"(?:std::)?(?:u?int(?:\d++|ptr|max)_t|s?size_t|ptrdiff_t)")
_LIBRARY = lazy_regex(r"std::(?:string|vector|map|unordered_map|set|list|(?:unique|shared)_ptr)\b")


class _Shape(NamedTuple):
    name: str
    is_const: bool
    pointers: int
    reference: str

    @property
    def is_number(self) -> bool:
        words = set(self.name.split())
        return bool(_NUMBER.fullmatch(self.name) or (words and words <= BUILT_IN - {"void"}))


def _shape(type: str) -> _Shape:
    value = type.rstrip("&")
    name = value.removesuffix("*const").rstrip("*")
    pointers = value[len(name) :].count("*")
    return _Shape(
        name.removeprefix("const "), name.startswith("const "), pointers, type[len(value) :]
    )


def judge_types(types: Types) -> Verdict:
    """A type breaks where no implicit conversion can bridge the difference."""
    if types.position == "condition":  # it is harmless to depend on fewer directives
        return False if not types.new or types.old.startswith(f"{types.new} #") else None
    old, new = _shape(types.old), _shape(types.new)
    if types.position == "bound" or any(re.search(r"\$|\bauto\b|\.\.\.", t) for t in types[:2]):
        return None
    if types.position == "result" and "void" in (types.old, types.new):
        return True if types.new == "void" else None if not types.old else False
    if all(type.endswith(")") and "(*)(" in type for type in types[:2]):
        return True if types.old.count(",") != types.new.count(",") else None
    if old.name == new.name and old.pointers == new.pointers:
        return _judge_qualifiers(old, new, types)
    if not (_is_known(old, types) and _is_known(new, types)):
        return None
    # The type that old code has in hand, and the one that it must become.
    given, wanted = (old, new) if types.position == "parameter" else (new, old)
    if wanted.name == "bool" and not wanted.pointers:
        return True if _LIBRARY.match(given.name) and "_ptr" not in given.name else None
    if given.pointers and wanted.pointers:
        if "void" in (old.name, new.name):
            return None
        if old.is_number and new.is_number and old.pointers == new.pointers:
            is_synonym = _NUMBER.fullmatch(old.name) or _NUMBER.fullmatch(new.name)
            return None if is_synonym else True
        return True if old.pointers != new.pointers or old.is_number or new.is_number else None
    if all(each.pointers or each.is_number for each in (old, new)):
        return True if old.pointers != new.pointers else None
    heads = [_LIBRARY.match(each.name) for each in (old, new)]
    if any(heads) and any(each.is_number and not each.pointers for each in (old, new)):
        return True
    if heads[0] and heads[1] and heads[0][0] != heads[1][0] and "_ptr" not in wanted.name:
        return True
    return True if old.name == new.name and wanted.pointers else None


def _is_known(shape: _Shape, types: Types) -> bool:
    """Whether a type is surely no alias that is declared outside the repository."""
    if shape.is_number or shape.name == "void" or _LIBRARY.match(shape.name):
        return True
    return bool(re.fullmatch(r"[\w:]+", shape.name)) and shape.name not in types.outside


def _judge_qualifiers(old: _Shape, new: _Shape, types: Types) -> Verdict:
    """Judge two types that differ only in `const` and `&`."""
    if types.position == "value":
        return True if new.is_const and not old.is_const else None
    if types.position == "alias":
        return None
    given, wanted = (old, new) if types.position == "parameter" else (new, old)
    if old.pointers:
        if given.is_const and not wanted.is_const:
            return True
        return False if old.pointers == 1 and old.reference == new.reference else None
    if wanted.reference == "&" and not wanted.is_const:
        return True
    if wanted.reference == "&&" or given.reference == "&&":
        return True if given.reference == "&" and types.position == "parameter" else None
    is_shared = given.reference == "&" and not given.is_const and not wanted.reference
    return None if is_shared or (types.position == "result" and not wanted.reference) else False
