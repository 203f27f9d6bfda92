"""Follow a dotted name through the imports of one Python project."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from posixpath import dirname, splitext
from typing import NamedTuple

from commitlens.semantics.uses.references import Files, Name, UnreadableError

SUFFIXES = (".py", ".pyi")
Function = ast.FunctionDef | ast.AsyncFunctionDef
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DEPTH = 12  # of imports that pass a name on


class Scope(NamedTuple):
    #: What each name is bound to: an import's target, a definition, or None for any other value.
    bound: dict[str, list[Name | ast.AST | None]]
    #: The modules that it imports everything from.
    stars: list[Name]


def parse(content: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError from error


def origin(node: ast.ImportFrom, package: Name) -> Name:
    """Return the module that a statement in `package` imports from."""
    base = (package[: max(len(package) - node.level + 1, 0)] or (".",)) if node.level else ()
    return (*base, *(node.module.split(".") if node.module else ()))


def scope_of(body: list[ast.stmt], package: Name) -> Scope:
    """Return what the statements of a module, class or function bind."""
    scope, outer = Scope({}, []), set()
    for node in _walk(body):
        if isinstance(node, ast.Import):
            for alias in node.names:
                parts = tuple(alias.name.split("."))
                target = parts if alias.asname else parts[:1]
                scope.bound.setdefault(alias.asname or parts[0], []).append(target)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    scope.stars.append(origin(node, package))
                else:
                    target = (*origin(node, package), alias.name)
                    scope.bound.setdefault(alias.asname or alias.name, []).append(target)
        elif isinstance(node, _SCOPES):
            scope.bound.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.bound.setdefault(node.id, []).append(None)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer.update(node.names)
    for name in outer:
        if not any(scope.bound.get(name, ())):
            scope.bound.pop(name, None)
    return scope


def _walk(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """Yield the nodes of one scope, without those of the scopes inside it."""
    waiting: list[ast.AST] = [*reversed(body)]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*_SCOPES, ast.Lambda, ast.comprehension, ast.Expr)):
            waiting += reversed(list(ast.iter_child_nodes(node)))


class Modules:
    """The modules of one version of a project. Each is parsed when a name leads to it."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._scopes: dict[Name, Scope] = {}
        self._found: dict[Name, tuple[Name, ast.AST | None] | None] = {}
        sources = sorted((path for path in files.tree if path.endswith(SUFFIXES)), reverse=True)
        self._packages = {dirname(p) for p in sources if splitext(p)[0].endswith("/__init__")}
        # Of two modules with one name, a package counts before a lone script.
        sources.sort(key=lambda path: "/__init__." in path)
        self.paths = {self.name_of(path): path for path in sources}

    def name_of(self, path: str) -> Name:
        """Return the name that a file has when imported from above its outermost package."""
        parts = splitext(path)[0].split("/")
        inside = (n for n in range(len(parts)) if "/".join(parts[: n + 1]) in self._packages)
        parts = parts[next(inside, len(parts) - 1) :]
        return tuple(parts[:-1] if parts[-1] == "__init__" else parts)

    def package_of(self, path: str) -> Name:
        name = self.name_of(path)
        return name if splitext(path)[0].endswith("/__init__") else name[:-1]

    def scope(self, module: Name) -> Scope:
        if module not in self._scopes:
            path, body = self.paths[module], []
            with suppress(UnreadableError):
                body = parse(self._files.content(path) or b"").body
            self._scopes[module] = scope_of(body, self.package_of(path))
        return self._scopes[module]

    def canonical(self, name: Name) -> Name:
        """Return `name` as it is spelt where it is defined, as far as that can be followed."""
        for length in range(len(name), 0, -1):
            if found := self.find(name[:length]):
                return found[0] + name[length:]
        return name

    def find(self, name: Name, depth: int = 0) -> tuple[Name, ast.AST | None] | None:
        """Return the defining name, with its class or function if it is one; None if unbound."""
        if name in self.paths:
            return name, None
        if len(name) < 2 or depth > _DEPTH:
            return None
        if name not in self._found:
            self._found[name] = None  # imports may form a cycle
            self._found[name] = self._find_in_owner(name, depth)
        return self._found[name]

    def _find_in_owner(self, name: Name, depth: int) -> tuple[Name, ast.AST | None] | None:
        if not (found := self.find(name[:-1], depth)):
            return None
        (owner, node), last = found, name[-1]
        if isinstance(node, ast.ClassDef):
            scope = scope_of(node.body, ())
        elif node or owner not in self.paths:
            return None
        elif (*owner, last) in self.paths:
            return (*owner, last), None
        else:
            scope = self.scope(owner)
        if targets := scope.bound.get(last):
            target = next(filter(None, reversed(targets)), None)
            if isinstance(target, tuple):
                return self.find(target, depth + 1) or (target, None)
            return (*owner, last), target
        offers = (self.find((*star, last), depth + 1) for star in reversed(scope.stars))
        return None if last.startswith("_") else next(filter(None, offers), None)
