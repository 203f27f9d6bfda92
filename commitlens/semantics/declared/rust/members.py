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
from commitlens.semantics.declared.rust.standard import AUTO_TRAITS, TRAITS, implied
from commitlens.semantics.declared.rust.tokens import arguments_at, split

_MOST_HELD = 200  # types whose fields are searched for what rules out an auto trait


def add_fields(own: Declaration, item: Item, spell: Speller) -> None:
    """Give a struct, union, enum or variant its fields or variants, and what they promise."""
    inner = [each for each in item.inner if each.kind in ("field", "variant")]
    shown = [each for each in inner if each.is_public or item.kind in ("enum", "variant")]
    layouts = [each for mark in item.marked("repr") for each in split(mark[5:-1])]
    own.is_exhaustive = not item.marked("non_exhaustive") and len(shown) == len(inner)
    own.is_exhaustive &= not any(each.is_hidden for each in inner) and item.kind != "union"
    is_open = own.is_exhaustive or (bool(shown) and item.kind != "enum")
    promises = [f"{'an' if item.kind == 'enum' else 'a'} {item.kind}"] * is_open
    if own.is_exhaustive:
        promises.append("exhaustive")
        promises += [f"a {form} {item.kind}" for form in ("unit", "tuple") if form in item.words]
    # With private fields, a layout is promised only if the documentation says so.
    if len(shown) == len(inner):
        promises += [f"`repr({each})`" for each in layouts if each != "Rust"]
    else:
        own.rest = joined(own.rest, *(f"repr({each})" for each in sorted(layouts)))
    own.promises |= set(promises)
    own.demands |= {"packed" for each in layouts if each.startswith("packed") and shown}
    is_numbered = item.kind == "enum" and (layouts or not any(each.members for each in inner))
    base, step = "", -1
    for at, each in enumerate(inner):
        base, step = (each.rest, 0) if each.rest else (base, step + 1)
        if each.is_public or item.kind in ("enum", "variant"):
            own.members.append(member := declare(each, spell))
            member.required = True
            if each.kind == "variant":
                add_fields(member, each, spell)
            if is_numbered:
                member.rest = joined(member.rest, f"= {_discriminant(base, step)}")
            elif "C" in layouts and item.kind == "struct":
                member.rest = joined(member.rest, f"field {at + 1}")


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
    taken = {each.name for each in owner.generics} & set(free) if is_plain else set()
    names |= {each: f"{each}_" for each in taken}
    spell = spell.within(names)
    target = spell(impl.type or "")
    spell = spell.within({"Self": "Self"}, target) if is_plain else spell.within({"Self": target})
    given = spell.within({each.name: each.name for each in owner.generics})
    known = {f"{on}: {bound}" for on, bound in spelt_bounds(owner, given) if bound != "?Sized"}
    bounds = {f"{on}: {bound}" for on, bound in spelt_bounds(impl, spell)} - known
    bounds = {each for each in bounds if not re.match(r"\w+: const ", each)}
    if impl.bases:
        if "!" not in impl.words:
            free = [names.get(each, each) for each in free]
            own = _trait_impl(impl, spell, bounds, free)
            yield replace(own, name="impl()") if own.name == impl_name(name) else own
        return
    bounds |= set() if is_plain else {f"Self: {target}"}
    for item in impl.inner:
        if item.is_public:
            own = declare(item, spell, bounds, impl.attributes)
            yield replace(own, kind="method") if own.kind == "function" else own


def _trait_impl(impl: Item, spell: Speller, bounds: set[str], free: list[str]) -> Declaration:
    trait, target = spell(impl.bases[0]), spell(impl.type or "")
    path, bracket, arguments = trait.partition("<")
    if path == "Into":
        path, arguments, target = "From", f"{target}>", arguments[:-1]
    if arguments == "Self>" and re.fullmatch(r"Partial(?:Eq|Ord)|(?:Add|Sub|Mul|Div)\w*", path):
        bracket = arguments = ""
    if not path.endswith("::Write"):
        path = path.rpartition("::")[2]
    shared = {each for each in bounds if each.partition(": ")[0] not in free}
    own = _header(impl, path + bracket + arguments, target, shared)
    own.condition = condition(impl.attributes, spell.given)
    for name in free:
        needs = (each.partition(": ") for each in sorted(bounds))
        own.generics.append(Parameter(name, ", ".join(b for on, _, b in needs if on == name)))
    types = sorted(f"{each.name} = {spell(each.type or '')}" for each in impl.inner)
    own.rest = joined(own.rest, *types)
    if path in ("Drop", "ToString"):
        own.doubt = "code can hardly depend on it" if path == "Drop" else "`Display` gives it"
    return own


def _header(at: Item, trait: str, target: str, bounds: set[str]) -> Declaration:
    """Return an implementation of a trait. Those of one trait are told apart as overloads are."""
    own = Declaration(impl_name(trait), "trait implementation", at.path, at.line)
    own.parameters = [Parameter("impl", f"{trait} for {target}")]
    own.generics = [Parameter("where", ", ".join(sorted(bounds)))]
    if at.kind == "impl":
        own.is_public = not at.is_hidden
        own.doubt = None if own.is_public else HIDDEN
    return own


def derived(item: Item, spell: Speller) -> Iterator[Declaration]:
    """Yield the implementations that a type derives."""
    known = spelt_bounds(item, spell)
    consts = {on for on, bound in known if bound.startswith("const ")}
    for mark in item.marked("derive"):
        listed, _, test = mark.partition(" if ")
        for path in split(listed[7:-1]):
            name = path.rpartition("::")[2]
            bounds = {
                f"{each.name}: {name}"
                for each in item.generics
                if each.name not in consts
                if name not in implied({bound for on, bound in known if on == each.name})
            }
            own = _header(item, name, "Self", bounds)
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
