"""Compare the annotations, decorators and values of two versions of a definition."""

import ast
import builtins
import collections.abc
from collections.abc import Iterator

from commitlens.regex import lazy_regex
from commitlens.semantics.findings import Finding
from commitlens.semantics.python.outline import RESULT, VALUE, Details

#: Decorators that `compare` judges by their effect, or that leave every call as it was.
_KNOWN_DECORATORS = {
    "property", "cached_property", "staticmethod", "classmethod", "setter", "deleter", "overload",
    "override", "no_type_check", "wraps",
}  # fmt: skip
_QUALIFIER = lazy_regex(r"\b(?:\w++\.)++(?=\w)")
_GENERIC = lazy_regex(r"\b(?:List|Dict|Set|FrozenSet|Tuple|Type)\b")
_MAX_SHOWN = 40


def compare_details(old: Details, new: Details, *, same_kind: bool) -> Iterator[Finding]:
    """Yield what differs, apart from parameters' names and defaults."""
    if new.deprecated and not old.deprecated:
        yield Finding("is now deprecated", False)
    if not same_kind:
        return
    was, now = ({d.partition("(")[0]: d for d in side.decorators} for side in (old, new))
    for name in was | now:
        if was.get(name) != now.get(name) and name.rpartition(".")[2] not in _KNOWN_DECORATORS:
            if "deprecat" in name.lower():
                continue
            if name in was and name in now:
                yield Finding(f"the arguments of decorator `{name}` changed", None)
            else:
                is_relaxed = name in was and name.endswith(("abstractmethod", "final"))
                message = f"decorator `{name}` was {'added' if name in now else 'removed'}"
                yield Finding(message, False if is_relaxed else None)
    if old.value and new.value and old.value != new.value:
        yield Finding(f"its value changed{from_to(old.value, new.value)}", None)
    elif old.value and not new.value:
        yield Finding("no longer has a value", None)
    yield from _annotations(old.annotations, new.annotations)


def from_to(old: str, new: str) -> str:
    """Return " from `old` to `new`", or nothing if one of them is long."""
    return f" from `{old}` to `{new}`" if max(len(old), len(new)) <= _MAX_SHOWN else ""


def _annotations(old: dict[str, str], new: dict[str, str]) -> Iterator[Finding]:
    """Yield each annotation that may not suit old code, or else one finding for all the rest."""
    changed = [key for key in old if key in new and old[key] != new[key]]
    risky = [key for key in changed if not _suits(key, old[key], new[key])]
    for key in risky or changed[:1]:
        subject = {RESULT: "its result", VALUE: "its value"}.get(key, f"parameter `{key}`")
        if not risky and len(changed) > 1:
            yield Finding("its annotations changed, and allow what they did", False)
            return
        verb = f"changed{from_to(old[key], new[key])}"
        verb = "was added" if not old[key] else verb if new[key] else "was removed"
        parameter = None if key in (RESULT, VALUE) else key
        message = f"the annotation of {subject} {verb}"
        yield Finding(message, None if risky else False, parameter=parameter)


def _suits(key: str, old: str, new: str) -> bool:
    """Whether a parameter takes at least what it did, or a result gives at most that."""
    if not (old and new):
        return True
    before, after = _alternatives(old), _alternatives(new)
    narrow, wide = (after, before) if key in (RESULT, VALUE) else (before, after)
    return bool(wide & {"Any", "object"}) or all(
        any(_is_within(one, other) for other in wide) for one in narrow
    )


def _is_within(narrow: str, wide: str) -> bool:
    """Whether each value of one type has the other, as far as the standard library tells."""
    (name, _, arguments), (other, _, expected) = narrow.partition("["), wide.partition("[")
    if name == "Self" or (name, other) == ("int", "float"):
        return True
    if arguments and expected and not f"{arguments[:-1]},".startswith(f"{expected[:-1]},"):
        return False
    one, base = (
        getattr(collections.abc, n, None) or getattr(builtins, n, None) for n in (name, other)
    )
    return name == other or (
        isinstance(one, type) and isinstance(base, type) and issubclass(one, base)
    )


def _alternatives(annotation: str) -> set[str]:
    """Return the members of a union in one spelling, without modules or quotes."""
    plain = _GENERIC.sub(lambda match: match[0].lower(), _QUALIFIER.sub("", annotation))
    try:
        return _members(ast.parse(plain, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {plain}


def _members(node: ast.expr) -> set[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _alternatives(node.value)
    if isinstance(node, ast.BinOp):
        return _members(node.left) | _members(node.right)
    if isinstance(node, ast.List):
        return {f"[{_arguments(node.elts)}]"}
    if not isinstance(node, ast.Subscript):
        return {ast.unparse(node)}
    name = ast.unparse(node.value)
    items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name == "Literal":
        return {f"Literal[{ast.unparse(item)}]" for item in items}
    if name in ("Union", "Optional", "Final", "ClassVar"):
        return set[str]().union(*map(_members, items), ["None"] * (name == "Optional"))
    arguments = _arguments(items)
    return {name if set(arguments.split(",")) <= {"Any", "..."} else f"{name}[{arguments}]"}


def _arguments(items: list[ast.expr]) -> str:
    return ",".join("|".join(sorted(_members(item))) for item in items)
