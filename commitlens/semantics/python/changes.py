"""Compare the modules that a diff touches, and report each change under one name."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import griffe

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.declared.compare import Comparison
from commitlens.semantics.declared.declarations import Table
from commitlens.semantics.findings import gravity
from commitlens.semantics.python.declare import CONSTRUCTOR
from commitlens.semantics.python.layout import Source
from commitlens.semantics.python.names import Names
from commitlens.semantics.python.outline import MAX_BYTES, Outline, is_private
from commitlens.semantics.python.rules import RULES
from commitlens.semantics.python.signatures import last_name
from commitlens.semantics.python.tree import Module, Tree, Unreadable


class Versions:
    """The importable files of a project before and after a diff."""

    def __init__(
        self,
        old: list[Source],
        new: list[Source],
        blobs: Blobs,
        outlines: Callable[[str], Outline | str],
        modules: dict[Source, Module],
        warn: Callable[[str], None],
    ) -> None:
        """Prepare a comparison. It takes the `modules` already loaded, and adds those it loads."""
        self._modules = modules
        self._old, self._new = old, new
        self._blobs, self._outlines, self._warn = blobs, outlines, warn
        self._warned: set[str] = set()
        self._unsearched: set[str] = set()

    def changes(self) -> list[ApiChange]:
        """Return the changes, the breaks first."""
        touched = [source for source in set(self._old) ^ set(self._new) if source.shipped]
        found: list[ApiChange] = []
        for root in sorted({source.root for source in touched}):
            found += self._under(root, {source.name for source in touched if source.root == root})
        if unsearched := sorted(self._unsearched - self._warned):
            more = f" and {len(unsearched) - 1} more" if len(unsearched) > 1 else ""
            self._warn(
                f"could not search {unsearched[0]}{more} for re-exports of the Python API: "
                f"missing from the clone, or over {MAX_BYTES >> 20} MiB"
            )
        return sorted(found, key=lambda change: (gravity(change.breaking), change.name))

    def changes_to(self, names: Iterable[str]) -> list[ApiChange]:
        """Return the changes to these dotted names, and perhaps to others beside them."""
        found: list[ApiChange] = []
        for root in {source.root for source in set(self._old) ^ set(self._new) if source.shipped}:
            old, new = self._trees(root)
            wanted: dict[str, set[str]] = defaultdict(set)
            for name in names:
                module, member = name, ""
                while module and module not in old.sources and module not in new.sources:
                    module, _, member = module.rpartition(".")
                if member and module:
                    wanted[module].add(member)
                elif module:  # a package comes or goes with the modules in it
                    for inner in old.sources.keys() ^ new.sources.keys():
                        if f"{inner}.".startswith(f"{module}."):
                            wanted.setdefault(inner, set())
            found += self._compare(old, new, wanted)
        return found

    def _compare(self, old: Tree, new: Tree, wanted: dict[str, set[str]]) -> list[ApiChange]:
        """Return the changes to these names of each module, and to which names it has."""
        names = Names(old, new)
        tables: tuple[Table, Table] = {}, {}
        # A change is told under the first name that leads to it, so the shortest comes first.
        for module in sorted(wanted, key=lambda name: (name.count("."), len(name), name)):
            try:
                for key, found in names.of(module, wanted[module]):
                    for table, own in zip(tables, found, strict=True):
                        table |= {key: own} if own else {}
            except Unreadable:
                continue
            except RecursionError:
                source = old.sources.get(module) or new.sources[module]
                self._skip(source, "its imports or classes are nested too deeply")
        changes = Comparison(RULES, *(side.resolve for side in names.declarers)).changes(*tables)
        for change in changes:
            dotted = f"{change.module}.{change.name}".lstrip(".")
            change.name, change.module = dotted.removesuffix(f".{CONSTRUCTOR}"), None
        return changes

    def _trees(self, root: str) -> tuple[Tree, Tree]:
        def tree(sources: list[Source], gone: set[str]) -> Tree:
            # Where two folders have a module of one name, the one in `root` counts.
            return Tree(sorted(sources, key=lambda s: s.root == root), self._load, gone)

        old = tree(self._old, set())
        return old, tree(self._new, old.sources.keys() - {source.name for source in self._new})

    def _under(self, root: str, touched: set[str]) -> list[ApiChange]:
        old, new = self._trees(root)
        changed = {}
        for module in sorted(touched):
            with suppress(Unreadable):
                if (names := self._changed_names(old, new, module)) is not None:
                    changed[module] = names
        if not changed:
            return []
        others = [s for s in new.sources.values() if s.root == root and s.shipped]
        modules, names = reach((old, new), changed, others, self._text)
        sources = (old.sources.get(module) or new.sources[module] for module in modules)
        public = (s.name for s in sources if s.shipped and not is_private(s.name))
        return self._compare(old, new, dict.fromkeys(public, names))

    def _load(self, source: Source) -> Module:
        if source not in self._modules:
            self._modules[source] = Module(source, self._outline(source))
        return self._modules[source]

    def _outline(self, source: Source) -> Outline:
        outline = self._outlines(source.blob)
        if isinstance(outline, str):
            self._skip(source, outline)
            raise Unreadable
        return outline

    def _skip(self, source: Source, reason: str) -> None:
        if source.path not in self._warned:
            self._warned.add(source.path)
            self._warn(f"could not judge the API of {source.path}: {reason}")

    def _text(self, source: Source) -> str:
        content = self._blobs(source.blob)
        if content is None or len(content) > MAX_BYTES:
            self._unsearched.add(source.path)
            return ""
        return content.decode(errors="replace")

    def _changed_names(self, old: Tree, new: Tree, module: str) -> set[str] | None:
        """Return the names that a module binds differently; None if its outline is the same."""
        before, after = (
            self._outline(tree.sources[module]) if module in tree.sources else None
            for tree in (old, new)
        )
        if before == after:
            return None
        before, after = before or Outline(), after or Outline()
        names = {name for name, _ in before.statements.items() ^ after.statements.items()}
        names |= before.exported ^ after.exported
        names.update(n for n, own in after.details.items() if own != before.details.get(n))
        tree, side, other = (
            (new, after, before) if after.unread - before.unread else (old, before, after)
        )
        for line, why in sorted(side.errors[text] for text in side.unread - other.unread)[:5]:
            self._warn(
                f"could not judge the statement at {tree.sources[module].path}:{line}:"
                f" it changed, and does not parse ({why})"
            )
        if before.all != after.all or any(name.startswith("*") for name in names):
            for tree in (old, new):
                names |= tree.public_names(module)
        return names


_STATEMENT = lazy_regex(
    r"\n *+(?:from ([\w.]++) import ++(\([^)]{0,20000}+|(?:[^\n\\]|\\\r?\n)*+)"
    r"|class \w++[(\[]([^:]{0,2000}+))|\n\w++ = (?:\w++\.)*+(\w++)\r?(?=\n)"
)
_ALL = lazy_regex(r"__all__[^\[(\n]{0,80}+[\[(]([^\])]{0,50000}+)")
_RENAMED = lazy_regex(r"\b(\w++) as ")
_WORD = lazy_regex(r"\w+")


@dataclass(slots=True)
class _Mentions:
    #: Names that the module may offer again, perhaps under another name.
    forwarded: set[str]
    bases: set[str]
    #: The last parts of the modules that it imports everything from.
    wildcards: set[str]


def _mentions(source: Source, text: str) -> _Mentions:
    found = _Mentions(set(), set(), set())
    listed = set(_WORD.findall(" ".join(_ALL.findall(text))))
    forwards = source.is_package or ("def " not in text and "class " not in text)
    for module, names, bases, value in _STATEMENT.findall(f"\n{text}\n"):
        if names.startswith("*"):
            if forwards or listed or is_private(module):
                found.wildcards.add(last_name(module))
                found.forwarded |= listed
        elif names:
            words = set(_WORD.findall(names))
            found.forwarded |= words if forwards or is_private(module) else words & listed
            found.forwarded.update(_RENAMED.findall(names))
        found.bases.update(_WORD.findall(bases))
        found.forwarded.add(value)
    return found


def reach(
    trees: tuple[Tree, Tree],
    changed: dict[str, set[str]],
    others: list[Source],
    text: Callable[[Source], str],
) -> tuple[set[str], set[str]]:
    """Return the modules and the names to compare, given the changed names of each module."""
    modules, names = set(changed), set[str]().union(*changed.values())
    waiting = {source.name: _mentions(source, text(source)) for source in others}
    size = -1
    while size != len(modules) + len(names):
        size = len(modules) + len(names)
        # A change to a public class is reported there, so its subclasses need no visit.
        hidden: set[str] = set()
        for tree in trees:
            for module in modules & tree.sources.keys():
                with suppress(Unreadable):
                    hidden |= _follow(tree, module, names)
        stems = set(map(last_name, modules))
        for module, found in waiting.items():
            if found.forwarded & names or found.bases & hidden or found.wildcards & stems:
                modules.add(module)
    return modules, names


def _follow(tree: Tree, module: str, names: set[str]) -> set[str]:
    """Add the module's aliases and subclasses of `names` to them. Return its hidden classes."""
    members = tree.module(module).members
    for name, member in members.items():
        sources: list[object] = []
        if isinstance(member, griffe.Alias):
            sources = [member.target_path]
        elif isinstance(member, griffe.Class):
            sources = [*member.bases]
        elif isinstance(member, griffe.Attribute):
            sources = [member.value]
        if not names.isdisjoint(map(last_name, sources)):
            names.add(name)
    classes = {name for name in names & members.keys() if isinstance(members[name], griffe.Class)}
    return classes if is_private(module) else classes - tree.public_names(module)
