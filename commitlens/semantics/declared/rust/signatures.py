"""Turn a Rust item's signature into a declaration that can be compared."""

import re
from collections.abc import Iterable

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import ALIAS, Declaration, Parameter
from commitlens.semantics.declared.rust.conditions import condition
from commitlens.semantics.declared.rust.items import Item
from commitlens.semantics.declared.rust.spelling import Speller

HIDDEN = "it is hidden from the documentation"
_CONVERSION = lazy_regex(r"^<(.{1,200}) as TryFrom<(.{1,200})>>::")
#: Attributes that have a rule of their own, or that only configure a derive.
_HANDLED = (
    "cfg", "doc", "deprecated", "derive", "non_exhaustive", "repr", "path", "macro_export", "serde",
    "error", "from", "source", "feature", "no_std", "recursion_limit",
)  # fmt: skip


def declare(
    item: Item, spell: Speller, outer: Iterable[str] = (), marks: tuple[str, ...] = ()
) -> Declaration:
    """Return `item` without members. `outer` and `marks` are its impl's bounds and attributes."""
    own = Declaration(item.name, item.kind, item.path, item.line, deprecated=item.deprecated)
    own.doubt, own.condition = item.doubt, condition((*marks, *item.attributes), spell.given)
    if item.is_hidden or "doc(hidden)" in marks:
        own.is_public, own.doubt = False, HIDDEN
    rest = [attributes((*marks, *item.attributes))]
    if item.kind in ("macro", "module"):
        own.rest = joined(*rest, item.rest)
        return own
    spell = spell.within({each.name: each.name for each in item.generics})
    bounds = spelt_bounds(item, spell)
    own.generics = [
        Parameter(name, ", ".join(bound for on, bound in bounds if on == name), is_optional)
        for name, _, is_optional, *_ in item.generics
    ]
    names = {each.name for each in item.generics} | ({"Self"} if item.kind == "trait" else set())
    others = sorted({*outer, *(f"{on}: {bound}" for on, bound in bounds if on not in names)})
    own.type = item.type and spell(item.type)
    if item.parameters is None:
        rest += others
    else:
        own.parameters = [each._replace(type=spell(each.type)) for each in item.parameters]
        own.generics.insert(0, Parameter("where", ", ".join(others)))
        if "async" in item.words:
            own.type = f"impl Future<Output = {own.type}>"
        rest += sorted(word for word in item.words if word.startswith("extern"))
    promises = ["const"] * ("const" in item.words) + ["a constant"] * (item.kind == "constant")
    promises += {"called on a value" for each in item.parameters or () if each.name == "self"}
    demands = ["unsafe"] * ("unsafe" in item.words)
    if "mutable_specifier" in item.words:
        promises, demands = ["mutable"], ["unsafe"]
    if item.kind in ("struct", "enum", "union", "trait", ALIAS) and item.lifetimes:
        count = len(item.lifetimes)
        words = f"generic over {count} lifetime{'s' * (count > 1)}"
        promises, demands = [*promises, words], [*demands, words]
    own.promises, own.demands = frozenset(promises), frozenset(demands)
    own.rest = joined(*rest, _lifetimes(item), item.rest * (item.kind == "constant"))
    return own


def defaults(item: Item, spell: Speller) -> list[Declaration]:
    """Return a member for the default of each type parameter that has one."""
    return [
        Declaration(f"default({at})", "default type", item.path, item.line, rest=spell(each.type))
        for at, each in enumerate(item.generics, 1)
        if each.optional
    ]


def spelt_bounds(item: Item, spell: Speller) -> list[tuple[str, str]]:
    """Return an item's bounds in order, apart from those that `_lifetimes` tells of."""
    found = {
        (_CONVERSION.sub(r"<\2 as TryInto<\1>>::", spell(on)), spell(bound) or bound)
        for on, bound in item.bounds
        if on[:1] != "'" and (bound[0] != "'" or bound == "'static")
        if bound != "Sized" or on == "Self"
    }
    # `A: From<B>` gives `B: Into<A>`.
    sources = ((on, re.fullmatch(r"(Try|)From<(.+)>", bound)) for on, bound in found)
    return sorted(found | {(match[2], f"{match[1]}Into<{on}>") for on, match in sources if match})


def attributes(marks: Iterable[str]) -> str:
    """Return the attributes that have no rule."""
    kept = {mark for mark in marks if re.split(r"[(=]", mark)[0] not in _HANDLED}
    return " ".join(f"#[{mark}]" for mark in sorted(kept))


def joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _lifetimes(item: Item) -> str:
    """Return where each lifetime is used, unless leaving it out would mean the same."""
    types = {f"parameter {at}": each.type for at, each in enumerate(item.parameters or (), 1)}
    types["type" if item.parameters is None else "result"] = item.type or ""
    types["bounds"] = " ".join(f"{on} {bound}" for on, bound in item.bounds if bound != "'static")
    uses: dict[str, list[str]] = {}
    for place, type in types.items():
        for name in re.findall(r"'(?!_\b)\w+", type):
            uses.setdefault(name, []).append(place)
    if item.kind in ("constant", "static"):
        uses.pop("'static", None)
    borrowers = [place for place, type in types.items() if re.search("[&']", type)]
    has_self = any(each.name == "self" and "&" in each.type for each in item.parameters or ())
    is_sole = len([place for place in borrowers if place.startswith("parameter")]) == 1
    told = []
    for name, places in uses.items():
        inputs = [place for place in places if place != "result"]
        is_elided = name in item.lifetimes and len(inputs) == 1 and inputs != ["bounds"]
        if item.parameters is None or not (
            is_elided and (places == inputs or is_sole or (has_self and inputs == ["parameter 1"]))
        ):
            label = name if name == "'static" else "a lifetime"
            told.append(f"{label} in {' and '.join(dict.fromkeys(places))}")
    return ", ".join(told)
