"""The fields and variants of Rust types, and what `impl` blocks and derives add to them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from zlib import crc32

from commitlens.semantics.declared.declarations import ALIAS, WILDCARD, Declaration, Parameter
from commitlens.semantics.declared.rust.conditions import condition
from commitlens.semantics.declared.rust.crates import Definition
from commitlens.semantics.declared.rust.items import Item, impl_name
from commitlens.semantics.declared.rust.signatures import (
    HIDDEN,
    attributes,
    declare,
    joined,
    spelt_bounds,
)
from commitlens.semantics.declared.rust.spelling import Speller
from commitlens.semantics.declared.rust.standard import AUTO_TRAITS, PRELUDE_METHOD, TRAITS
from commitlens.semantics.declared.rust.tokens import arguments_at, split

_MOST_HELD = 200  # types whose fields are searched for what rules out an auto trait


def add_fields(own: Declaration, item: Item, spell: Speller) -> None:
    """Give a struct, union, enum or variant its fields or variants, and what they promise."""
    inner = [each for each in item.inner if each.kind in ("field", "variant")]
    shown = [each for each in inner if each.is_public or item.kind in ("enum", "variant")]
    layouts = [each for mark in item.marked("repr") for each in split(mark[5:-1])]
    own.is_exhaustive = not item.marked("non_exhaustive") and len(shown) == len(inner)
    own.is_exhaustive &= not any(each.is_hidden for each in inner) and item.kind != "union"
    is_open = own.is_exhaustive or bool(shown)
    promises = [f"{'an' if item.kind == 'enum' else 'a'} {item.kind}"] * is_open
    if own.is_exhaustive:
        promises.append("exhaustive")
        promises += [f"a {form} {item.kind}" for form in ("unit", "tuple") if form in item.words]
    # With private fields, a layout is promised only if the documentation says so.
    named = {f"`repr({each})`" for each in layouts if each != "Rust"}
    if len(shown) == len(inner):
        promises += named
    else:
        own.assurances = frozenset(named)
    own.rest = joined(own.rest, *sorted(e for e in layouts if e.startswith(("align", "packed"))))
    own.promises |= set(promises)
    own.demands |= {"packed" for each in layouts if each.startswith("packed") and shown}
    is_numbered = item.kind == "enum" and (layouts or not any(each.members for each in inner))
    base, step, previous = "", -1, ""
    for each in inner:
        following = _discriminant(base, step + 1)
        base, step = (each.rest, 0) if each.rest else (base, step + 1)
        if each.is_public or item.kind in ("enum", "variant"):
            own.members.append(member := declare(each, spell))
            member.required = True
            if each.kind == "variant":
                add_fields(member, each, spell)
            # A place is told from the one before it, so that an insertion is one change.
            if is_numbered:
                value = _discriminant(base, step)
                value = f"{previous} + 1" if previous and value == following else value
                member.rest = joined(member.rest, f"= {value}")
            elif "C" in layouts and item.kind == "struct":
                member.assurances = frozenset(
                    {f"laid out after `{previous}`" if previous else "laid out first"}
                )
        previous = each.name


def _discriminant(base: str, step: int) -> str:
    try:
        return str(int(base or "0", 0) + step)
    except ValueError:
        return f"{base} + {step}"


def wildcard(call: Item, macros: list[Definition]) -> Declaration:
    """Return what stands for the items that a macro makes. `macros` may define it."""
    words = " ".join(re.findall(r"\w+", re.sub(r"#\[[^\]]*\]", "", call.rest))[:4])
    rest = joined(attributes(call.attributes), call.rest, *(m.item.type or "" for m in macros))
    # The name differs whenever the items may, so that the macro may supply what seems removed.
    name = f"{call.name}({words} #{crc32(rest.encode()) % 0x10000:04x})"
    own = Declaration(name, WILDCARD, call.path, call.line, rest=rest)
    own.condition = condition(call.attributes)
    return own


def implemented(impl: Item, owner: Item, spell: Speller, name: str) -> Iterator[Declaration]:
    """Yield the members that an `impl` block gives to `owner`, which is spelt `name`."""
    written = [each.name for each in impl.generics]
    spell = spell.within({each: each for each in written})
    target = spell(impl.type or "")
    arguments, _ = arguments_at(target, len(name))
    is_plain = target.partition("<")[0] == name and set(arguments) <= set(written)
    is_plain &= len(set(arguments)) == len(arguments)
    # The block's type parameters take the names that the type gives them.
    names = {a: b.name for a, b in zip(arguments * is_plain, owner.generics, strict=False)}
    free = [each for each in written if each not in names]
    if impl.bases:  # the others are numbered as they appear
        order = re.findall(r"\w+", f"{impl.bases[0]} {target}") + free
        names |= {each: f"_{at}" for at, each in enumerate(sorted(free, key=order.index), 1)}
    elif is_plain:
        names |= {each.name: f"{each.name}_" for each in owner.generics if each.name in free}
    spell = spell.within(names)
    target = spell(impl.type or "")
    spell = spell.within({"Self": "Self"}, target) if is_plain else spell.within({"Self": target})
    bounds = _bounds(impl, spell, owner if is_plain else None)
    if impl.bases:
        if "!" not in impl.words:
            own = _trait_impl(impl, spell, bounds)
            yield replace(own, name="impl()") if own.name == impl_name(name) else own
            if own.name == "impl(Deref)":
                yield Declaration("Deref", WILDCARD, impl.path, impl.line, is_public=False)
        return
    bounds |= set() if is_plain else {f"Self: {target}"}
    for item in impl.inner:
        if item.is_public:
            own = declare(item, spell, bounds, impl.attributes)
            if re.fullmatch(PRELUDE_METHOD, own.name):
                own.doubt = own.doubt or "a trait may give a method of that name"
            yield replace(own, kind="method") if own.kind == "function" else own


def _bounds(item: Item, spell: Speller, owner: Item | None) -> set[str]:
    """Return the bounds of an implementation for `owner`.

    A parameter with a default may be new to the type, and then old code meets its bounds. So they
    are written `(S): Bound`, and are left out if the type has them too.
    """
    optional = {each.name for each in owner.generics if each.optional} if owner else set()
    given = spell.within({name: name for name in optional})
    known = spelt_bounds(owner, given) if owner and optional else []
    return {
        f"({on}): {bound}" if on in optional else f"{on}: {bound}"
        for on, bound in spelt_bounds(item, spell)
        if not bound.startswith("const ") and not (on in optional and (on, bound) in known)
    }


def _trait_impl(impl: Item, spell: Speller, bounds: set[str]) -> Declaration:
    trait, target = spell(impl.bases[0]), spell(impl.type or "")
    path, bracket, arguments = trait.partition("<")
    if path == "Into":
        path, arguments, target = "From", f"{target}>", arguments[:-1]
    if arguments == "Self>" and re.fullmatch(r"Partial(?:Eq|Ord)|(?:Add|Sub|Mul|Div)\w*", path):
        bracket = arguments = ""
    if not path.endswith("::Write"):
        path = path.rpartition("::")[2]
    own = _header(impl, path + bracket + arguments, target, bounds)
    own.condition = condition(impl.attributes, spell.given)
    own.type = ", ".join(sorted(f"{each.name} = {spell(each.type or '')}" for each in impl.inner))
    if path in ("Drop", "ToString"):
        own.doubt = "code can hardly depend on it" if path == "Drop" else "`Display` gives it"
    return own


def _header(at: Item, trait: str, target: str, bounds: set[str]) -> Declaration:
    """Return an implementation of a trait. Those of one trait are told apart as overloads are."""
    own = Declaration(impl_name(trait), "trait implementation", at.path, at.line, type="")
    where = f" where {', '.join(sorted(bounds))}" * bool(bounds)
    own.parameters = [Parameter("impl", f"{trait} for {target}{where}")]
    if at.kind == "impl":
        own.is_public = not at.is_hidden
        own.doubt = None if own.is_public else HIDDEN
    return own


def derived(item: Item, spell: Speller) -> Iterator[Declaration]:
    """Yield the implementations that a type derives."""
    consts = {on for on, bound in item.bounds if bound.startswith("const ")}
    types = [each.name for each in item.generics if each.name not in consts]
    for mark in item.marked("derive"):
        listed, _, test = mark.partition(" if ")
        for path in split(listed[7:-1]):
            name = path.rpartition("::")[2]
            impl = replace(item, bounds=(*item.bounds, *((each, name) for each in types)))
            own = _header(item, name, "Self", _bounds(impl, spell, item))
            own.condition = condition([f"cfg({test})"] * bool(test), spell.given)
            if name == "Error" or name not in (*TRAITS, "Serialize", "Deserialize"):
                own.doubt = "a macro decides what it gives"
                yield Declaration(f"derive({name})", WILDCARD, item.path, item.line)
            yield own


def automatic(own: Definition, spell: Speller, explicit: set[str]) -> Iterator[Declaration]:
    """Yield the auto traits that no field of a type rules out, apart from `explicit` names."""
    held, types = [own], []
    for each in held:
        inner = replace(spell, module=each.parent or each)
        fields = [f for member in each.item.inner for f in (member, *member.inner)]
        for written in (f.type for f in (each.item, *fields) if f.type):
            if re.match(r"(?:[\w:]*PhantomData<)?fn\(", written):
                continue
            types.append(re.sub(r"'\w+ ", "", written))
            for path in re.findall(r"(?<![\w':])(?:\w+::)*+[A-Z]\w++", written):
                found = inner.find(path)
                if isinstance(found, Definition) and found not in held and len(held) < _MOST_HELD:
                    held += [found] * (found.item.kind in ("struct", "enum", "union", ALIAS))
    for trait, pattern in AUTO_TRAITS.items():
        is_lacking = any(
            re.search(pattern, type) or (trait != "Unpin" and "dyn " in type and trait not in type)
            for type in types
        )
        if not is_lacking and impl_name(trait) not in explicit:
            implementation = _header(own.item, trait, "Self", set())
            implementation.doubt = "the types of its fields decide that"
            yield implementation
