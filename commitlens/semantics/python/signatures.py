"""Work out how a function or class may be called."""

import griffe
from griffe import ParameterKind as Kind

from commitlens.semantics.declared.declarations import Parameter, Passing
from commitlens.semantics.declared.named import Signature

_PASSING: dict[Kind | None, Passing] = {
    Kind.positional_only: "place", Kind.keyword_only: "name",
    Kind.var_positional: "places", Kind.var_keyword: "names",
}  # fmt: skip
_STARS = {"places": "*", "names": "**"}
_RECORD_DECORATORS = {"dataclass", "define", "frozen", "mutable"}
ABSTRACT = ("abstractmethod", "abstractproperty", "abstractclassmethod", "abstractstaticmethod")
#: Decorators that show in a declaration's other fields, or that leave every call as it was.
KNOWN_DECORATORS = {
    "property", "cached_property", "staticmethod", "classmethod", "setter", "deleter", "overload",
    "override", "no_type_check", "wraps", "final", "runtime_checkable", *ABSTRACT,
}  # fmt: skip
_FIELD_CALLS = {"field", "Field", "ib", "attrib"}


def last_name(dotted: object) -> str:
    """Return `b` for `a.b` and `a.b(c)`."""
    return str(dotted).partition("(")[0].rpartition(".")[2]


def decorators(definition: griffe.Function | griffe.Class) -> set[str]:
    return {last_name(decorator.value) for decorator in definition.decorators}


def is_harmless(decorator: str) -> bool:
    """Whether it is no change of its own if a decorator of this name comes or goes."""
    return decorator in KNOWN_DECORATORS or "deprecat" in decorator.lower()


def signatures(function: griffe.Function) -> list[Signature]:
    """Return the function's parameters, or each overload's if it leaves them to its overloads."""
    own = _signature(function)
    vague = "overload" in decorators(function) or all(p.passing in _STARS for p in own)
    return list(map(_signature, function.overloads)) if function.overloads and vague else [own]


def _signature(function: griffe.Function) -> Signature:
    found = []
    for parameter in function.parameters:
        passing = _PASSING.get(parameter.kind, "place" if parameter.name[:2] == "__" else "either")
        stars = _STARS.get(passing, "")
        default = "" if parameter.default is None or stars else str(parameter.default)
        found.append(
            Parameter(stars + parameter.name, "", bool(stars or default), passing, default)
        )
    bound = isinstance(function.parent, griffe.Class) and "staticmethod" not in function.labels
    if (bound or function.name == "__new__") and found and found[0].passing in ("place", "either"):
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
                passing: Passing = (
                    "name" if options.get("kw_only", keyword_only) == "True" else "either"
                )
                found[name] = Parameter(name, "", default is not None, passing, default or "")
    return sorted(found.values(), key=lambda parameter: parameter.passing == "name")


def _options(cls: griffe.Class) -> dict[str, str]:
    calls = (d.value for d in cls.decorators if last_name(d.value) in _RECORD_DECORATORS)
    return _keywords(next(calls, None))


def _keywords(call: object) -> dict[str, str]:
    arguments = call.arguments if isinstance(call, griffe.ExprCall) else ()
    return {a.name: str(a.value) for a in arguments if isinstance(a, griffe.ExprKeyword)}
