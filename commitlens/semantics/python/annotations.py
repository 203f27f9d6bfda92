"""Tell whether code that suited one annotation suits another."""

import ast
import builtins
import collections.abc

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Types, Verdict

_QUALIFIER = lazy_regex(r"\b(?:\w++\.)++(?=\w)")
_DOTTED = lazy_regex(r"\w++(?:\.\w++)++")
_GENERIC = lazy_regex(r"\b(?:List|Dict|Set|FrozenSet|Tuple|Type)\b")


def judge_types(types: Types) -> Verdict:
    """Return False if a parameter takes at least what it did, or a result gives at most that.

    Python does not enforce annotations, so no change of one is a certain break.
    """
    if not (types.old and types.new):
        return False
    before, after = _alternatives(types.old), _alternatives(types.new)
    if types.position == "alias":  # a name of another module may be anything, whatever its end
        return False if before == after and not _DOTTED.fullmatch(types.old) else None
    narrow, wide = (before, after) if types.position == "parameter" else (after, before)
    suits = wide & {"Any", "object"} or all(
        any(_is_within(one, other) for other in wide) for one in narrow
    )
    return False if suits else None


def means_the_same(old: str, new: str) -> bool:
    """Whether two annotations differ only in spelling, or one is not written."""
    return not (old and new) or old == new or _alternatives(old) == _alternatives(new)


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
