"""Tell a declarator's name from its type, and both from the macros around them."""

from itertools import takewhile
from typing import NamedTuple

from commitlens.semantics.declared.c.tokens import ADORNMENT, Token, cut, folded, split, written
from commitlens.semantics.declared.declarations import Parameter

TAGS = frozenset({"struct", "class", "union", "enum"})
_INTEGER = ("unsigned", "signed", "short", "long", "int")
BUILT_IN = frozenset({*_INTEGER, "char", "float", "double", "bool", "_Bool", "void", "wchar_t"})
_QUALIFIERS = frozenset({"const", "volatile"})
_SPECIFIERS = frozenset({
    "static", "extern", "inline", "virtual", "explicit", "constexpr", "consteval", "constinit",
    "mutable", "friend", "typedef", "register", "thread_local", "_Noreturn", "restrict",
})  # fmt: skip
_ATTRIBUTES = frozenset({"__attribute__", "__declspec", "alignas", "_Alignas"})
_NO_NAMES = BUILT_IN | _QUALIFIERS | _SPECIFIERS | TAGS | _ATTRIBUTES | {
    "auto", "decltype", "typeof", "noexcept", "throw", "requires", "typename", "sizeof",
    "_Atomic",
}  # fmt: skip


class Declarator(NamedTuple):
    name: Token | None
    type: str
    #: The specifiers, attributes and macros that are no part of the type.
    marks: list[str]


def is_pointer_group(tokens: list[Token], at: int) -> bool:
    """Whether `tokens[at]` is the `(*name)` of a pointer to a function or an array."""
    if tokens[at].text != "(" or at + 1 == len(tokens) or tokens[at + 1].text not in "([":
        return False
    before, after = cut(tokens[at].inner or [], "*", "&", "^")
    is_type = after and after[-1].text == "*" and before and tokens[at - 1].is_macro
    return bool(after and not is_type) and (
        all(each.is_macro for each in before) or before[-1].text == "::"
    )


def parameter_list(tokens: list[Token]) -> int | None:
    """Return where a function's parameters stand; None if `tokens` declare no function."""
    doubtful = None
    for at, token in enumerate(tokens):
        if token.text in ("=", "{", ":"):
            break
        if token.text != "(" or not at:
            continue
        if is_pointer_group(tokens, at):
            return None
        name = tokens[at - 1]
        if name.text == "<" and at > 1:
            name = tokens[at - 2]
        if name.is_macro:
            is_typed = at > 1 and not ADORNMENT.search(name.text)
            doubtful = doubtful or (at if is_typed or at == len(tokens) - 1 == 1 else None)
        elif name.text.startswith("operator") or (name.is_word and name.text not in _NO_NAMES):
            first = token.inner[0].text[0] if token.inner else ""
            return None if first.isdigit() or first == '"' else at
    return doubtful


def unwrapped(tokens: list[Token]) -> list[Token]:
    """Return `f(x)` for both `(f)(x)` and `f MACRO((x))`."""
    for at, token in enumerate(tokens[:-1]):
        after = tokens[at + 1]
        if after.text != "(" or not at:
            continue
        if token.inner and len(token.inner) == 1 and token.text == "(" and token.inner[0].is_word:
            return [*tokens[:at], *token.inner, *tokens[at + 1 :]]
        is_doubled = after.inner and [each.text for each in after.inner] == ["("]
        if is_doubled and token.text in ("OF", "__P", "_P", "PARAMS", "Z_ARG"):
            return [*tokens[:at], *(after.inner or ()), *tokens[at + 2 :]]
    return tokens


def declarator(tokens: list[Token]) -> Declarator:
    """Read a variable, parameter or type that has no initial value."""
    for at, token in enumerate(tokens):
        if token.inner and is_pointer_group(tokens, at):
            result, marks = type_of(tokens[:at])
            inner = [each for each in token.inner if not each.is_macro or each is token.inner[-1]]
            name = next((each for each in reversed(inner) if _is_name(each)), None)
            pointer = written(each for each in inner if each is not name)
            after = written(tokens[at + 1 :])
            if tokens[at + 1].text == "(":
                listed = ", ".join(each.type for each in parameters(tokens[at + 1])[0])
                after = f"({listed}){written(tokens[at + 2 :])}"
            return Declarator(name, f"{result}({pointer}){after}", marks)
    end, marks = len(tokens), []
    while end > 2:
        start = end - 1 - (tokens[end - 1].text == "(")
        if not (tokens[start].is_macro and ADORNMENT.search(tokens[start].text)):
            break
        if start == end - 1 and not _is_name(tokens[start - 1]):
            break
        marks.append(written(tokens[start:end]))
        end = start
    last = end
    while end and tokens[end - 1].text == "[":
        end -= 1
    is_named = (
        end > 1
        and _is_name(tokens[end - 1])
        and tokens[end - 2].text not in (*TAGS, "::")
        and any(each.text not in _QUALIFIERS and each.text not in _SPECIFIERS
                for each in tokens[: end - 1])
    )  # fmt: skip
    type, more = type_of(tokens[: end - is_named])
    name = tokens[end - 1] if is_named else None
    return Declarator(name, type + written(tokens[end:last]), more + marks)


def _is_name(token: Token) -> bool:
    return token.is_word and token.text not in _NO_NAMES


def type_of(tokens: list[Token], *, is_typed: bool = True) -> tuple[str, list[str]]:
    """Return a type in one spelling, and the marks that stood among its words."""
    units: list[list[Token]] = []
    for token in tokens:
        last = units[-1][-1] if units else None
        if last and token.text == "(" and (last.is_macro or last.text in _SPECIFIERS | _ATTRIBUTES):
            units[-1].append(token)
        elif token.text not in TAGS and token.text != "typename" and token.text[0] != '"':
            units.append([token])
    # Before the name of a type, an adornment is a macro however it is spelt.
    head = [unit[0] for unit in takewhile(lambda unit: unit[0].is_word, units)]
    named = (n for n, word in enumerate(head) if word.text in BUILT_IN or _is_name(word))
    first = next((n for n in named if not (head[n].is_macro or ADORNMENT.search(head[n].text))), 0)
    marks = [
        unit
        for at, (unit, after) in enumerate(zip(units, [*units[1:], [Token(";")]], strict=False))
        if (unit[0].is_macro and after[0].text not in ("::", "<"))
        or (at < first and _is_name(unit[0]))
        or unit[0].text in _SPECIFIERS
        or unit[0].text in _ATTRIBUTES
        or (unit[0].text == "[" and unit[0].inner and unit[0].inner[0].text == "[")
    ]
    plain = [unit for unit in units if not any(unit is mark for mark in marks)]
    has_type = any(unit[0].is_word and unit[0].text not in _QUALIFIERS for unit in plain)
    if is_typed and not has_type and (macros := [unit for unit in marks if unit[0].is_macro]):
        chosen = max(reversed(macros), key=lambda u: (not ADORNMENT.search(u[0].text), len(u)))
        marks = [unit for unit in marks if unit is not chosen]
        plain = [unit for unit in units if not any(unit is mark for mark in marks)]
        if len(chosen) == 2 and len(split(inner := folded(chosen[1].inner or []))) == 1:
            plain = [inner if unit is chosen else unit for unit in plain]  # as in `API(int) f()`
            marks.append(chosen[:1])
    base, pointers = cut([token for unit in plain for token in unit], "*", "&", "&&")
    qualifiers = sorted({each.text for each in base} & _QUALIFIERS)
    words = [each.text for each in base if each.text not in _QUALIFIERS]
    if words and all(word in _INTEGER for word in words):
        sizes = [word for word in words if word in ("short", "long")] or ["int"]
        name = " ".join(["unsigned"] * ("unsigned" in words) + sizes)
    else:
        name = written(each for each in base if each.text not in _QUALIFIERS).removeprefix("::")
    return " ".join([*qualifiers, name]) + written(pointers), list(map(written, marks))


def parameters(group: Token) -> tuple[list[Parameter], list[str]]:
    """Return a function's parameters, and the macros that mark them."""
    found, notes = [], []
    for place, part in enumerate(split(folded(group.inner or [])), 1):
        head, default = cut(part, "=")
        name, type, marks = declarator(head)
        if type.endswith("]") and type.count("[") == 1 and "(" not in type.partition("[")[0]:
            type = type.partition("[")[0] + "*"
        elif type.endswith("*const"):
            type = type.removesuffix("const")
        elif not type.endswith(("*", "&", ")", "]")):
            type = type.removeprefix("const ")
        if type != "void":
            is_optional = bool(default) or "..." in type
            found.append(
                Parameter(
                    name.text if name else "", type, is_optional, default=written(default[1:])
                )
            )
        notes += [f"marked `{mark}` at parameter {place}" for mark in marks]
    return found, notes


def generics(group: Token) -> tuple[list[Parameter], list[str]]:
    """Return a template's parameters, and their default values."""
    found, notes = [], []
    for place, part in enumerate(split(group.inner or []), 1):
        head, default = cut(part, "=")
        name = head[-1].text if len(head) > 1 and _is_name(head[-1]) else ""
        bound = written(e for e in head if e.text not in (name, "class", "typename"))
        found.append(Parameter(name, bound, bool(default) or "..." in bound))
        if default:
            notes.append(f"given a default for type parameter {place}, `{written(default[1:])}`")
    return found, notes
