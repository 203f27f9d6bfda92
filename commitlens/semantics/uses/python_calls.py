"""Tell whether a change to one parameter of a Python function affects a call."""

import ast
from typing import NamedTuple

from commitlens.model import ApiChange
from commitlens.semantics.uses.python_modules import Function, Modules
from commitlens.semantics.uses.references import Call, Name


class _Binding(NamedTuple):
    #: The parameter that each positional argument goes to, with any star.
    positional: list[str]
    #: All the parameters that get an argument.
    given: set[str]
    #: The parameters that are missing or passed wrongly, and "*" for surplus arguments.
    faults: set[str]


def affects(
    change: ApiChange, call: Call, name: Name, versions: tuple[Modules, Modules], *, is_bound: bool
) -> bool | None:
    """Return whether `change` affects a call of `name`; None if it may.

    `is_bound` says that the call is made on an object. Our code may already suit the new version.
    """
    parameter = change.parameter or ""
    old, new = (_bind(call, modules, name, is_bound=is_bound) for modules in versions)
    if not old or not new or call.is_open:
        is_gone = change.change == "parameter-removed" or "was renamed" in change.message
        return (is_gone and parameter in call.keywords) or None
    if parameter in new.faults or (
        new.faults and change.change == "parameter-removed" and parameter in old.given
    ):
        return True
    if change.message.startswith("the default"):
        return parameter not in new.given
    if "*" in new.faults and parameter in old.positional:
        return None if "keyword-only" not in change.message else True
    is_replaced = parameter not in new.given and len(old.given) == len(new.given)
    if old.faults or (is_replaced and "shifts" not in change.message):
        return False
    pairs = zip(old.positional, new.positional, strict=False)
    is_shifted = any(was != now and parameter in (was, now) for was, now in pairs)
    return None if is_shifted else False


def _bind(call: Call, modules: Modules, name: Name, *, is_bound: bool) -> _Binding | None:
    """Return where the arguments go; None if the function is not found."""
    _, node = modules.find(name) or ((), None)
    if isinstance(node, ast.ClassDef):
        return _bind(call, modules, (*name, "__init__"), is_bound=True)
    if not isinstance(node, Function):
        return None
    marks = {each.id for each in node.decorator_list if isinstance(each, ast.Name)}
    skipped = int("classmethod" in marks or (is_bound and "staticmethod" not in marks))
    own = node.args
    ordered = [each.arg for each in own.posonlyargs + own.args]
    required = set(ordered[skipped : len(ordered) - len(own.defaults)])
    required.update(a.arg for a, v in zip(own.kwonlyargs, own.kw_defaults, strict=True) if not v)
    positional = ordered[skipped:][: call.positional]
    keywords = call.keywords & {each.arg for each in own.args + own.kwonlyargs}
    given = {*positional, *keywords}
    faults = (required - given) | (keywords & {*positional})
    if call.positional > len(positional):
        if own.vararg:
            positional += [f"*{own.vararg.arg}"] * (call.positional - len(positional))
        else:
            faults.add("*")
    if others := call.keywords - keywords:
        if own.kwarg:
            given.add(f"**{own.kwarg.arg}")
        else:
            faults |= others
    return _Binding(positional, given.union(positional), faults)
