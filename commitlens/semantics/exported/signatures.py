"""Say how a definition's new signature breaks code that was written for the old one."""

import re
from collections.abc import Callable
from itertools import zip_longest

from commitlens.semantics.exported.records import Export, Parameter

#: Kinds that stand for a definition elsewhere, of which nothing is known.
INDIRECT = ("re-export", "alias")
_CALLABLE_VALUES = ("variable", "property")
# What can be spelt otherwise for the same type: a module's path, a lifetime, and the name of a
# parameter in a function type.
_SPELLING = re.compile(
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


def breakage(old: Export, new: Export) -> str | None:
    """The end of a sentence that starts with the name; None if callers are not affected."""
    if old.kind in INDIRECT or new.kind in INDIRECT:
        return None
    if old.kind != new.kind and (old.parameters is None or new.parameters is None):
        if {old.kind, new.kind} & {*_CALLABLE_VALUES, "embedded"}:
            return None
        return f"is now {'an' if new.kind[0] in 'aeiou' else 'a'} {new.kind}"
    if lost := sorted(old.modifiers - new.modifiers):
        return f"is no longer {lost[0]}"
    before, after = _speller(old), _speller(new)
    both_callable = old.parameters is not None and new.parameters is not None
    parameters = (old.parameters or [], new.parameters or [])
    if both_callable and (change := _parameter_change(*parameters, before, after)):
        return change
    if old.type is None or new.type is None or old.type == new.type:
        return None
    was, now = before(old.type), after(new.type)
    if old.parameters is None:
        return None if was <= now else f"now has type `{new.type}`, not `{old.type}`"
    if was == now or (now and now < was) or (now and was == {"any"}):
        return None
    was_text, now_text = (f"`{type}`" if type else "nothing" for type in (old.type, new.type))
    return f"now returns {now_text}, not {was_text}"


def _parameter_change(
    old: list[Parameter], new: list[Parameter], before: Words, after: Words
) -> str | None:
    """The first position at which a call no longer fits. Names only help to describe it."""
    old_names, new_names = {p.name for p in old}, {p.name for p in new}
    for position, (was, now) in enumerate(zip_longest(old, new), 1):
        if was and now and (was.type == now.type or _accepts(before(was.type), after(now.type))):
            shifted = was.name != now.name and was.name in new_names and len(old) < len(new)
            dropped = was.name != now.name and now.name in old_names and len(old) > len(new)
            if was.optional and not now.optional:
                return f"now requires {_called(now, position)}"
            if not (shifted or dropped):
                continue
        if not was and now.optional:
            continue
        if not now or (len(old) > len(new) and was.name not in new_names - {""}):
            return f"no longer takes {_called(was, position)}"
        if not was or (len(old) < len(new) and now.name not in old_names - {""}):
            return f"takes a new {_called(now, position)}"
        if was.name != now.name and was.name in new_names:
            return f"takes {_called(was, position)} in another position"
        where = "" if now.name == "self" else f", for {_called(now, position)}"
        return f"now takes `{now.type}`, not `{was.type}`{where}"
    return None


def _accepts(old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether the new type has all the old one's alternatives, or either is not written."""
    return not (old and new) or old <= new or bool(new & {"any", "unknown"} and len(new) == 1)


def _called(parameter: Parameter, position: int) -> str:
    named = parameter.name not in ("", "_")
    return f"parameter `{parameter.name}`" if named else f"parameter {position}"
