"""Follow imports and exports from a package's entry points to its declarations."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from posixpath import join

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import (
    ALIAS,
    MINIMUM,
    REACHED,
    UNREAD,
    WILDCARD,
    Declaration,
    Parameter,
    Sources,
    Table,
)
from commitlens.semantics.declared.typescript.packages import MANIFEST, Packages, is_hidden
from commitlens.semantics.declared.typescript.parsing import parse_type
from commitlens.semantics.declared.typescript.reader import AUGMENTATION, EXPORT, IMPORT
from commitlens.semantics.declared.typescript.shapes import TYPE, VALUE, read_value

_Named = dict[str, list[Declaration]]
_NAME = lazy_regex(r"(?<![\w$'.])(typeof )?([^\W\d][\w$]*+(?:\.[\w$]++)*+)(?!\??: )")
_SUFFIX = lazy_regex(r"\.[jt]s$")
_DEPTH = 30  # of exports that lead to exports
_SHORT = 60  # characters of an unexported alias that is replaced by what it stands for


class Modules:
    """Resolves names in one version. A file is read only if an export or a type leads to it."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._packages = sources, Packages(sources)
        self._file, self._exports = cache(self._read_file), cache(self._all_exports)
        self._links = cache(self._find_links)
        self._open: set[tuple[str, str]] = set()
        self._public: set[tuple[str, int]] = set()

    def table(self, changed: Collection[str]) -> Table:
        table: Table = {}
        for folder in sorted({self._packages.folder_of(path) or "" for path in changed}):
            table |= self._package(folder, changed)
        return table

    def _package(self, folder: str, changed: Collection[str]) -> Table:
        manifest, doubt = join(folder, MANIFEST), None
        entries = self._packages.entries(folder)
        if entries is None:
            own = (path for path in changed if (self._packages.folder_of(path) or "") == folder)
            entries = {path: path for path in sorted(own) if not is_hidden(path)}
            doubt = "the entry points are unknown" if manifest in self._sources.tree else None
        package, table = self._packages.fields(folder).get("name") or folder, Table()
        for subpath, path in entries.items():
            named = self._exports(path) if path else _wildcard(subpath, manifest, 0)
            for name, found in named.items():
                if not name.startswith("_"):
                    self._public |= {(each.path, each.line) for each in found}
                    table[f"{package}/{subpath}", name] = [
                        replace(each, doubt=doubt or each.doubt) for each in found
                    ]
        for path in self._loaded(filter(None, entries.values())):
            for each in self._sources.declarations(path):
                if each.kind == AUGMENTATION:
                    table.setdefault((path, each.name), []).append(each)
        table |= {
            (f"{REACHED}{package}", name): found for name, found in self._reached(table).items()
        }
        for each in self._sources.declarations(manifest) if table else ():
            if each.kind == MINIMUM:
                table[f"{REACHED}{manifest}", each.name] = [each]
        return table

    def _loaded(self, entries: Iterable[str]) -> list[str]:
        """Return the entry points, and the files that they export from."""
        files = sorted(seen := set(entries))
        for file in files:
            for link in (link for links in self._file(file)[1].values() for link in links):
                if (other := self._packages.imported(link.rest, file)) and other not in seen:
                    seen.add(other)
                    files.append(other)
        return files

    def _reached(self, table: Table) -> _Named:
        """Return the declarations that the exported ones mention, however indirectly."""
        stack = [each for found in table.values() for each in found]
        exported = {name for _, name in table}
        reached: _Named = {}
        asked: set[tuple[str, str, str]] = set()
        listed: set[tuple[str, int, str]] = set()
        while stack:
            user = stack.pop()
            stack += (member for member in user.members if member.is_public)
            for name, role in _mentions(user):
                if (user.path, name, role) in asked:
                    continue
                asked.add((user.path, name, role))
                for own in self._lookup(name, user.path):
                    is_public = (own.path, own.line) in self._public
                    if (VALUE if role == "value" else TYPE) not in own.promises:
                        continue
                    stack += [] if is_public else [own]
                    is_told = own.name not in exported if is_public else _is_short(own)
                    if role == "base" or is_told or (own.path, own.line, own.name) in listed:
                        continue
                    listed.add((own.path, own.line, own.name))
                    doubt = own.doubt if is_public else "users cannot import it"
                    if doubt and own.kind == "enum":  # users cannot name its members
                        values = (f"{each.name} = {each.rest}" for each in own.members)
                        own = replace(own, members=[], rest=", ".join(values))
                    reached.setdefault(own.name, []).append(
                        replace(own, is_public=True, doubt=doubt)
                    )
        return reached

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        for own in self._lookup(name, user.path):
            if TYPE in own.promises:
                is_named = own.kind == ALIAS and not _is_short(own)
                return replace(own, is_public=is_named or (own.path, own.line) in self._public)
        return None

    def _read_file(self, path: str) -> tuple[_Named, _Named]:
        """Return a file's own and imported names, and its exports."""
        local: _Named = {}
        exports: _Named = {}
        for own in self._sources.declarations(path):
            if own.kind != UNREAD:
                (exports if own.kind == EXPORT else local).setdefault(own.name, []).append(own)
        return local, exports

    def _find_links(self, path: str) -> _Named:
        """Return a file's exports by name, with those of the files that `export *` names."""
        named: _Named = {}
        files, seen = [(path, frozenset({VALUE}))], {path}
        for file, passed in files:
            exports = self._file(file)[1]
            for name, links in exports.items():
                if name != "*" and name not in named and (name != "default" or file == path):
                    named[name] = links if passed else _as_types(links)
            for link in exports.get("*", ()):
                if not (other := self._packages.imported(link.rest, file)):
                    named |= _wildcard(link.rest, file, link.line)
                elif other not in seen:
                    seen.add(other)
                    files.append((other, passed & link.promises))
        return named

    def _all_exports(self, path: str) -> _Named:
        named = ((name, self._exported(name, path)) for name in self._links(path))
        return {name: found for name, found in named if found}

    def _exported(self, name: str, path: str) -> list[Declaration]:
        """Return what a file exports under a name."""
        if (path, name) in self._open or len(self._open) > _DEPTH:
            return []
        self._open.add((path, name))
        found = [
            own
            for link in self._links(path).get(name, ())
            for own in ([link] if link.kind == WILDCARD else self._follow(link))
        ]
        self._open.remove((path, name))
        return found

    def _follow(self, link: Declaration) -> list[Declaration]:
        """Return what an import or export stands for. What lies outside comes as an alias."""
        name, found = link.type or "", []
        if not link.rest:
            found = [
                self._constructible(self._copied(own)) for own in self._lookup(name, link.path)
            ]
        elif path := self._packages.imported(link.rest, link.path):
            found = self._namespace(link, path) if name == "*" else self._exported(name, path)
        if not found:
            outside = (
                f"import('{_SUFFIX.sub('', link.rest)}').{name}" if link.rest else f"typeof {name}"
            )
            found = [Declaration(link.name, ALIAS, link.path, link.line, type=outside)]
            found[0].assurances = frozenset({VALUE})  # it may have been one
        return found if VALUE in link.promises else _as_types(found)

    def _namespace(self, link: Declaration, path: str) -> list[Declaration]:
        if (path, "*") in self._open:
            return []
        self._open.add((path, "*"))
        named = self._exports(path)
        self._open.remove((path, "*"))
        members = [replace(each, name=name) for name, found in named.items() for each in found]
        return [Declaration(link.name, "namespace", link.path, link.line, members=members,
                            promises=frozenset({VALUE}))]  # fmt: skip

    def _constructible(self, own: Declaration) -> Declaration:
        """Return a class with a constructor in doubt, if it inherits one from outside."""
        if own.kind != "class" or any(each.name == "constructor" for each in own.members):
            return own
        if any(self.resolve(base.partition("<")[0], own) for base in own.bases):
            return own
        inherited = Declaration(
            "constructor", "method", own.path, own.line,
            parameters=[Parameter("args", "...Inherited", True)],
            doubt="it is inherited from outside the repository",
        )  # fmt: skip
        return replace(own, members=[*own.members, inherited])

    def _copied(self, own: Declaration) -> Declaration:
        """Return a value as what it is a copy of, as in `const a = b` or `const api = { b }`.

        One whose type is a function type with a private name comes as that function.
        """
        if own.kind == "variable" and own.members:
            return replace(own, members=list(map(self._copied, own.members)))
        if own.kind == "variable" and (own.type or "") not in self._file(own.path)[1]:
            for alias in self._file(own.path)[0].get(own.type or "", ()):
                node = parse_type(alias.type) if alias.kind == ALIAS else None
                if node and node.type == "function_type" and not alias.generics:
                    function = read_value(own.name, node, node, None, own.path)
                    return replace(function, line=own.line, deprecated=own.deprecated)
        if own.kind in ("variable", "property") and not own.type and own.rest.isidentifier():
            found = [each for each in self._lookup(own.rest, own.path) if VALUE in each.promises]
            if len(found) == 1 and found[0].kind in ("function", "variable"):
                kind = "method" if (own.kind, found[0].kind) == ("property", "function") else None
                return replace(
                    found[0], name=own.name, kind=kind or found[0].kind, is_public=own.is_public,
                    promises=own.promises, assurances=own.assurances, deprecated=own.deprecated,
                )  # fmt: skip
        return own

    def _lookup(self, name: str, path: str) -> list[Declaration]:
        """Return what a dotted name means in a file."""
        first, *others = name.split(".")
        found = [
            each
            for own in self._file(path)[0].get(first, ())
            for each in (self._follow(own) if own.kind == IMPORT else [own])
        ]
        for other in others:
            found = [member for own in found for member in own.members if member.name == other]
        return found


def _wildcard(source: str, path: str, line: int) -> _Named:
    name = f"* from {_SUFFIX.sub('', source)}"
    return {name: [Declaration(name, WILDCARD, path, line)]}


def _as_types(found: list[Declaration]) -> list[Declaration]:
    return [
        replace(own, promises=own.promises - {VALUE}, assurances=own.assurances - {VALUE})
        for own in found
    ]


def _is_short(own: Declaration) -> bool:
    return own.kind == ALIAS and not own.generics and len(own.type or "") <= _SHORT


def _mentions(own: Declaration) -> Iterator[tuple[str, str]]:
    """Yield each name in a declaration, and whether it is a "base", a "type" or a "value"."""
    yield from ((base.partition("<")[0], "base") for base in own.bases)
    parameters = (each.type for each in (*own.generics, *(own.parameters or ())))
    generics = {each.name for each in own.generics}
    for written in (own.type or "", own.rest, *parameters):
        for typeof, name in _NAME.findall(written.replace("...", " ")):
            if name not in generics:
                yield name, "value" if typeof else "type"
                if written is own.rest and own.kind in ("variable", "property"):
                    yield name, "value"
