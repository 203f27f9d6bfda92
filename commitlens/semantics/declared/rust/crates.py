"""The modules of a repository's crates, and what a path means in each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from posixpath import basename, dirname, join, normpath

from commitlens.semantics.declared.declarations import ALIAS, WILDCARD, Sources
from commitlens.semantics.declared.rust.items import Item
from commitlens.semantics.declared.rust.macros import Macros
from commitlens.semantics.declared.rust.manifest import ENABLES, SETTING, SIBLING

TYPES = ("struct", "enum", "union", "trait", ALIAS)
_DEPTH = 24  # of modules, and of imports that lead to imports
_MOST_MODULES = 20_000
_MOST_STEPS = 1000  # of one lookup


@dataclass(eq=False)
class Definition:
    """An item in its module. A module, and an enum, also has names inside it."""

    item: Item
    crate: Crate
    parent: Definition | None
    inside: dict[str, list[Definition]] = field(default_factory=dict)

    @property
    def conditions(self) -> frozenset[str]:
        """Its `cfg` attributes, and those of the modules around it."""
        return frozenset(self.item.marked("cfg")).union(
            self.parent.conditions if self.parent else ()
        )


@dataclass(frozen=True)
class Binding:
    """What a name stands for: a definition, or a path that leads out of the repository."""

    target: Definition | str
    #: The item or import that gives the name.
    giver: Item
    is_public: bool
    is_hidden: bool
    #: The `cfg` attributes of the imports on the way.
    conditions: tuple[str, ...] = ()


class Crates:
    """The crates in one version of a repository. Each is read when it is first needed."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._crates: dict[str, Crate] = {}
        self._found: dict[tuple[Definition, str], list[Binding]] = {}
        self._open: set[tuple[Definition, str]] = set()
        self._steps = 0

    def holding(self, path: str) -> Crate:
        """Return the crate of the nearest manifest, or else of the `src` folder."""
        folder = dirname(path)
        while join(folder, "Cargo.toml") not in self.sources.tree:
            if not folder:
                folder = f"/{path}".rpartition("/src/")[0].lstrip("/")
                break
            folder = dirname(folder)
        if folder not in self._crates:
            self._crates[folder] = Crate(self.sources, folder)
        return self._crates[folder]

    @cached_property
    def _packages(self) -> dict[str, Crate]:
        crates = (self.holding(p) for p in self.sources.tree if basename(p) == "Cargo.toml")
        return {crate.settings.get("package", ""): crate for crate in crates if crate.is_library}

    def follow(self, path: str, module: Definition, *, is_use: bool = False) -> list[Binding]:
        """Return what `path` means in `module`. There may be one meaning for each `cfg`."""
        first, *rest = path.split("::")
        crate = module.crate
        if is_old := crate.settings.get("edition") == "2015" and (is_use or not first):
            is_old = bool(self.lookup(crate.root, first or "".join(rest[:1])))
        if not first and rest:
            first, *rest = rest
            found = self.lookup(crate.root, first) if is_old else []
        elif first in ("crate", "self", "super", ""):
            found, rest = [_bound(module)], [first or "crate", *rest]
        else:
            found = self.lookup(crate.root if is_old else module, first)
            found = [each for each in found if not rest or _is_type(each.target)]
        if not found:
            name = crate.extern_names.get(first, first)
            other = self._packages.get(crate.siblings[name]) if name in crate.siblings else None
            found = [_bound(other.root) if other else replace(_bound(module), target=name)]
        for at, name in enumerate(rest):
            found = [step for each in found[:8] for step in self._step(each, name)]
            found = [each for each in found if at == len(rest) - 1 or _is_type(each.target)]
        return found

    def _step(self, binding: Binding, name: str) -> list[Binding]:
        owner = binding.target
        if isinstance(owner, str):
            return [replace(binding, target=f"{owner}::{name}")]
        places = {"crate": owner.crate.root, "self": owner, "super": owner.parent or owner}
        if name in places:
            return [_bound(places[name])]
        return self.lookup(owner, name) + self.lookup(owner, f"{name}!")

    def lookup(self, module: Definition, name: str) -> list[Binding]:
        """Return what a module calls `name`. Its own items and imports hide those of globs."""
        if (key := (module, name)) in self._found:
            return self._found[key]
        if key in self._open or len(self._open) > 2 * _DEPTH:
            # In `mod a; use a::a;`, the import needs the module of its own name.
            return [_bound(own) for own in module.inside.get(name, ()) if own.item.kind != "use"]
        self._open.add(key)
        found = [each for own in module.inside.get(name, ()) for each in self._bindings(own)]
        for glob, source in () if found else self.globs(module):
            if isinstance(source, Definition):
                inner = self.lookup(source, name)
                is_near = _is_within(module, source)
                found += [
                    _through(glob, each, is_public=each.is_public)
                    for each in inner
                    if each.is_public or is_near or each.giver.is_restricted
                ]
        self._open.remove(key)
        found.sort(key=lambda each: (not each.is_public, each.is_hidden))
        found = list({each.target: each for each in reversed(found)}.values())[::-1]
        # Among globs that lead to each other, an answer is whole only for the first one asked.
        self._steps += 1
        is_first = not self._open or not any(other == name for _, other in self._open)
        if found or is_first or self._steps > _MOST_STEPS:
            self._found[key] = found
        self._steps *= bool(self._open)
        return found

    def _bindings(self, own: Definition) -> list[Binding]:
        if own.item.kind != "use" or not own.parent:
            return [_bound(own)]
        path = own.item.rest
        if "crate" in own.item.words and path.startswith("::"):
            path = path[2:]
            other = self._packages.get(own.crate.siblings.get(path, "?"))
            found = [_bound(other.root) if other else replace(_bound(own), target=path)]
        else:
            found = self.follow(path, own.parent, is_use=True)
        # A name that cannot be found may come from a macro.
        found = found or [replace(_bound(own), target=f"crate::{path.rpartition('::')[2]}")]
        return [_through(own.item, each) for each in found]

    def globs(self, module: Definition) -> list[tuple[Item, Definition | str]]:
        """Return each glob import of a module, with where it leads."""
        if (key := (module, "*")) not in self._found:
            self._found[key] = []
            for own in module.inside.get("*", ()):
                self._found[key] += [
                    replace(each, giver=own.item)
                    for each in self.follow(own.item.rest, module, is_use=True)
                    if _is_type(each.target)
                ]
        return [(each.giver, each.target) for each in self._found[key]]

    def exports(self, module: Definition) -> Iterator[tuple[str, Binding]]:
        """Yield the names that a module says `pub` of. A glob from outside is called `*`."""
        sources, names = [module], dict[str, None]()
        for source in sources:
            names |= dict.fromkeys(source.inside)
            for glob, target in self.globs(source):
                if glob.is_public and isinstance(target, str):
                    yield "*", Binding(target, glob, True, glob.is_hidden)
                elif glob.is_public and isinstance(target, Definition) and target not in sources:
                    sources.append(target)
        for name in (name for name in names if name not in ("*", "_")):
            yield from ((name, each) for each in self.lookup(module, name) if each.is_public)


def _bound(own: Definition) -> Binding:
    is_public = own.item.is_public or own.item.kind in ("variant", WILDCARD)
    return Binding(own, own.item, is_public, own.item.is_hidden)


def _through(use: Item, binding: Binding, *, is_public: bool = True) -> Binding:
    """Return `binding` as the import `use` passes it on."""
    target = binding.target
    is_hidden = use.is_hidden or (isinstance(target, Definition) and target.item.is_hidden)
    is_hidden |= use.name == "*" and binding.is_hidden
    conditions = (*binding.conditions, *use.marked("cfg"))
    return Binding(target, use, use.is_public and is_public, is_hidden, conditions)


def _is_type(target: Definition | str) -> bool:
    return isinstance(target, str) or target.item.kind in (*TYPES, "module")


def _is_within(module: Definition | None, outer: Definition) -> bool:
    while module and module is not outer:
        module = module.parent
    return module is outer


class Crate:
    def __init__(self, sources: Sources, folder: str) -> None:
        self._sources, self.folder = sources, folder
        self.manifest = sources.declarations(join(folder, "Cargo.toml"))
        self.settings = {own.name: own.rest for own in self.manifest if own.kind == SETTING}
        self.siblings = {own.name: own.rest for own in self.manifest if own.kind == SIBLING}
        self.features = {"": frozenset[str]()} | {
            own.name: frozenset(f'feature="{name}"' for name in own.rest.split())
            for own in self.manifest
            if own.kind == ENABLES
        }
        self.path = normpath(join(folder, self.settings.get("root", "src/lib.rs")))
        self.is_library = self.path in sources.tree
        #: Every item, once `root` has been read.
        self.definitions: list[Definition] = []
        self._modules, self._macros = 0, Macros()

    @cached_property
    def root(self) -> Definition:
        root = Definition(
            Item(self.settings.get("name") or "crate", "module", self.path), self, None
        )
        self._fill(root, self._file(self.path), dirname(self.path), dirname(self.path), [self.path])
        for own in self.definitions:
            if own.item.kind == "macro" and own.item.is_public:
                root.inside.setdefault(own.item.name, []).append(own)
        return root

    @cached_property
    def extern_names(self) -> dict[str, str]:
        """The names that `extern crate` gives in the root, which hold in every module."""
        items = (own.item for each in self.root.inside.values() for own in each)
        return {
            own.name: own.rest[2:] for own in items if "crate" in own.words and own.rest[0] == ":"
        }

    @cached_property
    def by_name(self) -> dict[str, list[Definition]]:
        """The types and macros of all modules."""
        named = defaultdict(list)
        for own in self.root.crate.definitions:
            if own.item.kind in (*TYPES, "macro"):
                named[own.item.name].append(own)
        return dict(named)

    def _file(self, path: str) -> list[Item]:
        return [own for own in self._sources.declarations(path) if isinstance(own, Item)]

    def _fill(
        self, module: Definition, items: list[Item], folder: str, base: str, files: list[str]
    ) -> None:
        """Put `items` into `module`. Submodules are in `folder`; a `#[path]` starts at `base`."""
        self._modules += 1
        for item in self._macros.expanded(items):
            if item.kind == "attributes":
                marks = module.item.attributes + item.attributes
                module.item = replace(module.item, attributes=marks)
                module.item.deprecated = bool(module.item.marked("deprecated"))
                continue
            self.definitions.append(own := Definition(item, self, module))
            if item.kind == WILDCARD:
                module.inside.setdefault(f"{item.name}()", []).append(own)
            elif item.kind not in ("impl", "macro"):
                module.inside.setdefault(item.name, []).append(own)
            for variant in item.inner if item.kind == "enum" else ():
                own.inside[variant.name] = [Definition(variant, self, own)]
            if item.kind == "module" and len(files) < _DEPTH and self._modules < _MOST_MODULES:
                self._module(own, folder, base, files)

    def _module(self, own: Definition, folder: str, base: str, files: list[str]) -> None:
        item = own.item
        given = [normpath(join(base, mark[5:].strip('"'))) for mark in item.marked("path")]
        inner = join(folder, item.name)
        if "body" in item.words:
            inner = given[0] if given else inner
            self._fill(own, item.inner, inner, inner, files)
            return
        for path in dict.fromkeys([*given, f"{inner}.rs", f"{inner}/mod.rs"]):
            if path in self._sources.tree and path not in files:
                below = dirname(path) if path in given else inner
                self._fill(own, self._file(path), below, dirname(path), [*files, path])
                return
        own.item = replace(item, doubt="its file is not in the repository")
