"""The declarations that a module's public names stand for, before and after a change."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import griffe

from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.python.declare import Declarer, supplied
from commitlens.semantics.python.layout import Source
from commitlens.semantics.python.outline import is_private
from commitlens.semantics.python.tree import Opaque, Target, Tree, Unreadable, is_incidental

#: A name's declarations in the old version and in the new.
Both = tuple[list[Declaration], list[Declaration]]


class Names:
    def __init__(self, old: Tree, new: Tree) -> None:
        self._old, self._new = old, new
        self.declarers = Declarer(old, new, is_old=True), Declarer(new, old, is_old=False)

    def of(self, module: str, names: set[str]) -> Iterator[tuple[tuple[str, str], Both]]:
        """Yield a table's rows for `names`, and for each name that came or went."""
        old, new = self._old, self._new
        if module not in old.sources or module not in new.sources:
            both = _whole(module, old, new), _whole(module, new, old)
            yield from ((("", own.name), both) for own in both[0] + both[1])
            return
        before, after = old.public_names(module), new.public_names(module)
        members, chosen = new.module(module).members, (before | after) & names | before ^ after
        if (loaded := old.module(module)).outline.all is None:
            unoffered = (
                n for n, own in loaded.members.items() if is_incidental(own) and not is_private(n)
            )
            chosen |= {name for name in unoffered if name in names and name not in members}
        # A definition comes before another name for it.
        for name in sorted(chosen, key=lambda n: (isinstance(members.get(n), griffe.Attribute), n)):
            with suppress(Unreadable):
                yield (module, name), self._name(module, name, name in before, name in after)

    def _name(self, module: str, name: str, was_public: bool, is_public: bool) -> Both:
        trees = self._old, self._new
        old, new = (tree.lookup(module, name) for tree in trees)
        paths = [tree.sources[module].path for tree in trees]
        if old is None:
            is_added = is_public and new is not None and not isinstance(new, Source)
            return [], [self._alone(1, module, name, new)] if new and is_added else []
        if isinstance(old, Source):  # a module that goes is told itself, but not its other name
            is_other = old.name.startswith(f"{module}.") and old.name != f"{module}.{name}"
            return [Declaration(name, "name", paths[1])] * (was_public and is_other and not new), []
        if not was_public:  # such as a type variable or a logger
            is_gone = new is None and isinstance(old, griffe.Object) and is_incidental(old)
            unoffered = replace(
                self._alone(0, module, name, old), doubt="it seems to have been internal"
            )
            return [unoffered] * is_gone, []
        if new is None:
            gone = self._alone(0, module, name, old)
            return [replace(gone, doubt=self._doubt(module, name, old))], []
        if any(isinstance(each, Opaque) and self._new.is_own(each.path) for each in (old, new)):
            return [], []  # compiled, generated or not parsed
        if is_public and self.declarers[0].is_same(old, new):
            return [], []
        before = self.declarers[0].declare(old, new, paths[0])
        if not is_public and name in (self._old.module(module).outline.all or ()):
            before[0].assurances |= {"in `__all__`"}
        return before, self.declarers[1].declare(new, old, paths[1])

    def _alone(self, side: int, module: str, name: str, own: Target) -> Declaration:
        """Return a name that only one version has: at its definition, if that came or went too."""
        tree, other = (self._new, self._old) if side else (self._old, self._new)
        here = tree.sources[module].path
        found = self.declarers[side].declare(own, None, here)[0]
        if found.path == here or _defines(other, own):
            line = tree.module(module).outline.find([name])[1]  # an alias has a line of its own
            found.line, found.path = line or found.line * (found.path == here), here
        return found

    def _doubt(self, module: str, name: str, old: Target) -> str | None:
        """Return why code may work although a module has lost a name."""
        before, after = self._old.module(module), self._new.module(module)
        was_only_used = (
            isinstance(old, griffe.Object)
            and isinstance(before.members.get(name), griffe.Alias)
            and name not in before.outline.exported
            and not is_private(old.path)
            and self._new.lookup(old.module.path, old.name) is not None
            and before.outline.uses(name)
        )
        if was_only_used:
            return f"it is still `{old.path}`"
        suppliers = [star for star in after.wildcards if not self._new.is_own(star)]
        return supplied(suppliers + ["__getattr__"] * after.outline.serves_any)


def _defines(tree: Tree, own: Target) -> bool:
    """Whether `tree` has a definition of that name in the same module."""
    if not isinstance(own, griffe.Object) or own.module.path not in tree.sources:
        return False
    return isinstance(tree.module(own.module.path).members.get(own.name), griffe.Object)


def _whole(module: str, having: Tree, lacking: Tree) -> list[Declaration]:
    """Return the outermost package that only one version has, if `module` has public names."""
    if module not in having.sources or not having.public_names(module):
        return []
    parent = module.rpartition(".")[0]
    while parent in having.sources and not any(
        f"{name}.".startswith(f"{parent}.") for name in lacking.sources
    ):
        module, parent = parent, parent.rpartition(".")[0]
    source = having.sources[module]
    return [Declaration(module, "package" if source.is_package else "module", source.path)]
