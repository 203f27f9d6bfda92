"""Judge a change of type. Compiled callers link by the type without its arguments."""

import re

from commitlens.semantics.declared.declarations import Types, Verdict

PRIMITIVES = ("boolean", "byte", "char", "double", "float", "int", "long", "short", "void")


def erased(type: str) -> str:
    """Return `Map[]` for `Map<K, List<V>>[]`."""
    depth, kept = 0, []
    for piece in re.split(r"([<>])", type):
        depth += (piece == "<") - (piece == ">")
        if not depth and piece != ">":
            kept.append(piece)
    return "".join(kept)


def judge_types(types: Types) -> Verdict:
    """Another erasure breaks, and so do other arguments where neither type has a wildcard."""
    old, new = types.old, types.new
    if types.position == "bound":
        return True if not old else None
    # A name that a wildcard import gave has no package here, and may be the qualified one.
    names = {name for type in (old, new) for name in re.findall(r"[\w.]+", type)}
    foreign = (name for name in types.outside if "." in name and not name.startswith("java."))
    if any(name.rpartition(".")[2] in names for name in foreign):
        return None
    before, after = erased(old), erased(new)
    if before != after:
        is_variable = before.startswith("$") or after.startswith("$")  # erased to its bound
        is_primitive = before.rstrip("[]") in PRIMITIVES or after.rstrip("[]") in PRIMITIVES
        is_alike = before.count("[") == after.count("[") and not is_primitive
        return None if is_variable and is_alike else True
    if types.position == "parameter" and _is_wider(old, new):
        return False
    is_raw = old == before or new == after
    return None if is_raw or re.search(r"[?$]", old + new) else True


def _is_wider(old: str, new: str) -> bool:
    """Whether `new` only puts wildcards on the arguments of `old`, which has no nested ones."""
    if old.count("<") != 1 or new.count("<") != 1:
        return False
    before, after = (type.partition("<")[2].partition(">")[0].split(",") for type in (old, new))
    return len(before) == len(after) and all(
        now == "?" or was in (now, re.sub(r"^\?(?:extends|super) ?", "", now))
        for was, now in zip(before, after, strict=True)
    )
