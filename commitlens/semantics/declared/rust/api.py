"""The public API of a repository's library crates."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from commitlens.semantics.declared.declarations import (
    ALIAS,
    MINIMUM,
    REACHED,
    WILDCARD,
    Declaration,
    Sources,
    Table,
)
from commitlens.semantics.declared.rust import members
from commitlens.semantics.declared.rust.conditions import condition, merged, placed
from commitlens.semantics.declared.rust.crates import TYPES, Binding, Crate, Crates, Definition
from commitlens.semantics.declared.rust.items import Item
from commitlens.semantics.declared.rust.signatures import (
    HIDDEN,
    declare,
    defaults,
    joined,
)
from commitlens.semantics.declared.rust.spelling import Speller
from commitlens.semantics.declared.rust.standard import NOT_DYN, implied, short

_MOST_PATHS = 5000  # to the modules of one crate
_DEPTH = 8


class Api:
    def __init__(self, sources: Sources) -> None:
        self._crates = Crates(sources)
        #: The types that have been spelt, by that name.
        self._spelt: dict[str, list[Definition]] = defaultdict(list)
        self._exports = cache(self._read_exports)
        self._public_paths = cache(self._read_public_paths)
        self._bindings = cache(self._read_bindings)
        self._additions = cache(self._read_additions)
        self._declaration = cache(self._declare)

    def table(self, changed: Collection[str]) -> Table:
        table: Table = defaultdict(list)
        for crate in dict.fromkeys(map(self._crates.holding, sorted(changed))):
            package = crate.settings.get("package") or crate.folder
            is_api = crate.is_library and not (crate.folder and crate.settings.get("unpublished"))
            for own in crate.manifest:
                if own.kind == MINIMUM and (is_api or not crate.settings.get("package")):
                    table[f"{crate.folder} manifest", own.name].append(own)
                elif own.kind == "feature" and is_api:
                    table[f"{package} features", own.name].append(own)
            if is_api:
                for (module, name), found in self._crate(crate).items():
                    table[module + package if module == REACHED else package + module, name] = found
        return dict(table)

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        """Return the type that is spelt `name`, or that the crate exports under that name."""
        crate = self._crates.holding(user.path)
        found = [own for own in self._spelt.get(name, ()) if own.crate is crate]
        found = found or self._spelt.get(name, [])
        if not found and name.isidentifier():
            bindings = self._bindings(crate).get(name, ())
            found = [each.target for each in bindings if isinstance(each.target, Definition)]
        if not found or found[0].item.kind not in TYPES:
            return None
        own, is_public = self._declaration(found[0]), self._is_public(found[0])
        if own.kind == ALIAS and own.type and found[0].parent:  # it may differ by `cfg`
            aliases = (e for e in found[0].parent.inside[own.name] if e.item.kind == ALIAS)
            types = {self._declaration(each).type or "" for each in aliases}
            own = replace(own, type=" | ".join(sorted(types)))
        return replace(own, name=self._name_of(found[0]), is_public=is_public)

    def _crate(self, crate: Crate) -> Table:
        """Return the declarations that a crate exports."""
        root = crate.root.item
        promises = ["usable without `std`"] * bool(root.marked("no_std"))
        promises += [f"imported as `{root.name}`"]
        name = crate.settings.get("package") or "crate"
        own = Declaration(name, "crate", crate.path, 1, promises=frozenset(promises))
        table, outer = {(" root", name): [own]}, dict[str, frozenset[str]]()
        shown = []
        for path, name, binding, module in self._exports(crate):
            if each := self._exported(name, binding, module):
                shown += [each] * each.is_public
                table.setdefault((path, each.name), []).append(each)
                outer[path] = module.conditions & outer.get(path, module.conditions)
        for key, found in table.items():
            table[key] = placed(merged(found), condition(outer.get(key[0], ())), crate.features)
        # Users can call the methods of a type that they get from the API and cannot name.
        seen = set()
        for own in shown:
            shown += [member for member in own.members if member.is_public]
            is_given = own.kind != ALIAS and own.type
            for name in re.findall(r"\w+(?:::\w+)*", own.type or "") if is_given else ():
                for held in list(self._spelt.get(name, ())):
                    is_value = held.item.kind in ("struct", "enum") and held.item.is_public
                    if is_value and held not in seen and not self._is_public(held):
                        seen.add(held)
                        shown.append(leaked := self._declaration(held))
                        leaked = replace(leaked, is_exhaustive=False, doubt="users cannot name it")
                        found = placed([leaked], condition(held.conditions), crate.features)
                        table.setdefault((REACHED, leaked.name), []).extend(found)
        return table

    def _exported(self, name: str, binding: Binding, module: Definition) -> Declaration | None:
        target, giver = binding.target, binding.giver
        if isinstance(target, str):
            own = Declaration(name, ALIAS, giver.path, giver.line, type=short(target))
            if name == "*":
                own = Declaration(f"{target}::*", WILDCARD, giver.path, giver.line)
        elif target.item.kind == WILDCARD:
            own = members.wildcard(target.item, target.crate.by_name.get(target.item.name, []))
            may_export = re.search(r"\bpub (?!fn)|^include|\$vis", own.name + own.rest)
            is_free = "impl" not in own.rest and "pub fn" in own.rest
            is_foreign = target.item.name not in target.crate.by_name
            return own if (may_export or is_free or is_foreign) and not binding.is_hidden else None
        else:
            own = self._declaration(target)
            own = replace(own, name=own.name if own.kind == "macro" else name)
            own.name += "!" * (own.kind == "macro" and not own.name.endswith("!"))
        marks = [*binding.conditions, *giver.marked("cfg")]
        marks += target.conditions if isinstance(target, Definition) else ()
        own.condition = condition(marks, module.conditions)
        own.deprecated |= giver.deprecated
        if binding.is_hidden:
            own.is_public, own.doubt = False, HIDDEN
        return own

    def _read_exports(self, crate: Crate) -> list[tuple[str, str, Binding, Definition]]:
        """Return each export's module path, name, meaning and module, the nearest first."""
        found = []
        waiting = [("", [crate.root], False)]
        for path, modules, is_hidden in waiting:
            for name, each in self._crates.exports(modules[-1]):
                binding = replace(each, is_hidden=True) if is_hidden else each
                found.append((path, name, binding, modules[-1]))
                target = binding.target
                is_module = isinstance(target, Definition) and target.item.kind == "module"
                if is_module and target not in modules and len(waiting) < _MOST_PATHS:
                    assert isinstance(target, Definition)
                    waiting.append((f"{path}::{name}", [*modules, target], binding.is_hidden))
        return found

    def _read_bindings(self, crate: Crate) -> dict[str, list[Binding]]:
        found = defaultdict(list)
        for _, name, binding, _ in self._exports(crate):
            found[name].append(binding)
        return found

    def _read_public_paths(self, crate: Crate) -> dict[Definition | str, str]:
        return {
            binding.target: f"{module}::{name}"[2:]
            for module, name, binding, _ in reversed(self._exports(crate))
            if not binding.is_hidden
        }

    def _is_public(self, own: Definition) -> bool:
        return own in self._public_paths(own.crate)

    def _name_of(self, own: Definition) -> str:
        """Return a type's name, or its public path if another public type has that name too."""
        name, paths = own.item.name, self._public_paths(own.crate)
        if len({paths[each] for each in own.crate.by_name[name] if each in paths}) > 1:
            name = paths.get(own, name)
        if own not in self._spelt[name]:
            self._spelt[name].append(own)
            self._spelt[name].sort(key=lambda each: not self._is_public(each))
        return name

    def _speller(self, own: Definition) -> Speller:
        names = {each.name: each.name for each in own.item.generics}
        return Speller(self._crates, own.parent or own, self._name_of, names, given=own.conditions)

    def _declare(self, definition: Definition) -> Declaration:
        item, spell = definition.item, self._speller(definition)
        for mark in (mark for mark in item.attributes if mark.startswith("proc_macro")):
            name, *helpers = re.findall(r"\w+", mark)[1:] or [item.name]
            own = Declaration(name, "macro", item.path, item.line, deprecated=item.deprecated)
            own.promises = frozenset(f"taking `#[{each}]`" for each in helpers[1:])
            return own
        own = declare(item, spell)
        if item.kind in ("struct", "enum", "union", "variant"):
            members.add_fields(own, item, spell)
        if item.kind == "trait":
            self._add_trait(own, definition)
        if item.kind in ("struct", "enum", "union", "trait"):
            own.members += [*defaults(item, spell), *members.derived(item, spell)]
            for each in self._additions(definition.crate).get(definition, ()):
                own.members += self._added(each, definition)
        if item.kind in ("struct", "enum", "union"):
            own.members += members.automatic(definition, spell, {m.name for m in own.members})
        own.members = merged(own.members)
        return own

    def _added(self, addition: Definition, owner: Definition) -> Iterator[Declaration]:
        """Yield the members that an `impl` block or a macro gives to `owner`."""
        item, spell = addition.item, self._speller(addition)
        for call in (each for each in (item, *item.inner) if each.kind == WILDCARD):
            own = members.wildcard(call, addition.crate.by_name.get(call.name, []))
            if re.search(r"\b(?:pub|impl)\b", own.rest) or call.name not in addition.crate.by_name:
                yield own
        if item.kind == "impl":
            item = replace(item, attributes=(*item.attributes, *addition.conditions))
            spell.given = owner.conditions
            yield from members.implemented(item, owner.item, spell, self._name_of(owner))

    def _read_additions(self, crate: Crate) -> dict[Definition, list[Definition]]:
        """Return the `impl` blocks and the macro calls that add to each type."""
        found = defaultdict(list)
        for own in crate.root.crate.definitions:
            item = own.item
            if item.kind == WILDCARD:
                bodies = (each.item.type or "" for each in crate.by_name.get(item.name, ()))
                targets = re.findall(r"\b(?:impl|for)\b[^{;]{0,200}", " ".join(bodies))
                named = self._types_in(" ".join([item.rest, *targets]), own)
                # A trait that a macro implements for a type is told at that type.
                for owner in [t for t in named if t.item.kind != "trait"] or named:
                    found[owner].append(own)
            elif item.kind == "impl":
                named = self._types_in(" ".join([item.type or "", *item.bases]), own)
                traits = self._types_in("".join(item.bases).partition("<")[0], own)
                others = named[1:] if named and named[0].item.is_public else named
                if named and all(map(self._is_public, [*traits, *others] if item.bases else ())):
                    found[named[0]].append(own)
        return found

    def _types_in(self, written: str, user: Definition) -> list[Definition]:
        """Return the repository's types that `written` names, with aliases followed."""
        spell, found = self._speller(user), []
        for path in dict.fromkeys(re.findall(r"(?<![\w'$])\w++(?:::\w++)*+", written)):
            target = path if path in spell.names else spell.find(path)
            for _ in range(_DEPTH):
                if isinstance(target, Definition) and target.item.kind == ALIAS:
                    target = self._speller(target).find(target.item.type or "")
            found += [target] if isinstance(target, Definition) and target not in found else []
        return found

    def _supertraits(self, trait: Definition) -> tuple[set[str], list[Definition]]:
        """Return the spelling of a trait's public supertraits, and it with all that are here."""
        names, traits = set(), [trait]
        for own in traits:
            spell = self._speller(own)
            for bound in (bound for on, bound in own.item.bounds if on == "Self"):
                found = bound if bound[0] == "'" else spell.find(bound)
                if isinstance(found, Definition) and found not in traits:
                    traits.append(found)
                if isinstance(found, str) or self._is_public(found):
                    names |= {bound} & {"'static"} if bound[0] == "'" else {spell(bound)}
        return implied(names), traits

    def _is_sealed(self, traits: list[Definition], *, by_hiding: bool = True) -> bool:
        """Whether users cannot implement all of `traits`. `by_hiding` counts hidden members."""
        for own in traits:
            if not self._is_public(own) and not self._is_blanket(own):
                return True
            for item in (item for item in own.item.inner if "body" not in item.words):
                written = " ".join(each.type for each in item.parameters or ())
                named = self._types_in(f"{written} {item.type or ''}", own)
                if (by_hiding and item.is_hidden) or not all(map(self._is_public, named)):
                    return True
        return False

    def _is_blanket(self, trait: Definition) -> bool:
        """Whether a trait is implemented for a bare type parameter."""
        return any(
            own.item.type in {each.name for each in own.item.generics}
            and self._speller(own).find(own.item.bases[0]) is trait
            for own in trait.crate.definitions
            if own.item.kind == "impl" and own.item.bases
        )

    def _add_trait(self, own: Declaration, trait: Definition) -> None:
        """Give a trait its members, and what it promises to callers and demands of implementers."""
        spell = self._speller(trait)
        names, traits = self._supertraits(trait)
        own.is_exhaustive = not self._is_sealed(traits)
        # A supertrait that is not known here may bring the old ones with it.
        unknown = {name for name in names if "::" in name and not name.startswith("std::")}
        own.rest = joined(own.rest, *sorted(unknown | {n for n in names if "<" in n}))
        subtraits = {f"a subtrait of `{re.sub(r'<.*', '', name)}`" for name in names - unknown}
        is_dyn = not NOT_DYN.intersection(name.partition("<")[0] for name in names) and all(
            _suits_dyn(item) for each in traits for item in each.item.inner
        )
        own.promises |= subtraits | {"a trait", *["dyn compatible"] * is_dyn}
        if own.is_exhaustive:
            own.promises |= {"open to implement"} | (own.demands & {"unsafe"})
            own.demands |= subtraits
        else:
            own.demands -= {"unsafe"}
        for item in (item for item in trait.item.inner if item.kind != "attributes"):
            if item.kind == WILDCARD:
                member = members.wildcard(item, trait.crate.by_name.get(item.name, []))
                member.required = None
            else:
                member = declare(item, spell)
                member.kind = {"function": "method", ALIAS: "type"}.get(item.kind, item.kind)
                member.required = "body" not in item.words
                member.promises |= member.demands if own.is_exhaustive else set()
            own.members.append(member)
        # Users can implement hidden members, but are not meant to.
        if not own.is_exhaustive and not self._is_sealed(traits, by_hiding=False):
            own.is_exhaustive = True
            for member in own.members:
                member.required = None if member.required else member.required


def _suits_dyn(item: Item) -> bool:
    """Whether a trait with this member can still be used as `dyn Trait`."""
    if item.kind == "constant":
        return False
    if ("Self", "Sized") in item.bounds or item.kind == WILDCARD:
        return True
    if item.parameters is None:
        return not (item.generics or item.lifetimes)
    if not item.parameters or item.parameters[0].name != "self":
        return False
    types = " ".join([item.type or "", *(each.type for each in item.parameters[1:])])
    return item.parameters[0].type == "Self" or not (
        item.generics or "async" in item.words or re.search(r"\bimpl\b|\bSelf\b(?!::| as)", types)
    )
