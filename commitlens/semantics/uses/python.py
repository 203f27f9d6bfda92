"""Find what a Python file refers to, by the language's rules of scope."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

from commitlens.model import ApiChange
from commitlens.semantics.uses.python_calls import affects
from commitlens.semantics.uses.python_modules import (
    SUFFIXES,
    Function,
    Modules,
    Scope,
    origin,
    parse,
    scope_of,
)
from commitlens.semantics.uses.python_reach import imported_words
from commitlens.semantics.uses.references import Call, Name, Projects, Reader, Reference

__all__ = ["SUFFIXES", "PythonReader"]

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CAUGHT = {"ImportError", "ModuleNotFoundError", "AttributeError"}


class PythonReader(Reader):
    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._ours, self._old, self._new = map(Modules, projects[:3])
        self._roots = {change.name.partition(".")[0] for change in changes}
        self._words = [root.encode() for root in self._roots]
        self._mount = tuple(projects.mount.split("/"))

    def names(self, change: ApiChange) -> list[Name]:
        name = tuple(change.name.split("."))
        modules = (n for n in range(len(name), 0, -1) if name[:n] in self._old.paths)
        inner = name[next(modules, len(name)) :]
        if not inner:
            return [name]
        is_in_place = change.path in self.projects.old.tree
        defined = self._old.name_of(change.path) + inner if is_in_place else name
        return list({name, defined, defined if is_in_place else self._old.canonical(name)})

    def spellings(self, name: Name) -> Iterator[tuple[Name, bool]]:
        return ((each, True) for each in {name, self._old.canonical(name)})

    def confirm(self, change: ApiChange, path: str, reference: Reference, length: int) -> bool:
        name = reference.name[:length]
        if change.change != "removed" or not name[0]:
            return True
        if length <= reference.modules:
            return name not in self._new.paths
        is_literal = ".".join(name) == change.name and name not in self._old.paths
        # What moved may still be offered under the name that we use.
        return is_literal or change.name.endswith(".__init__") or not self._new.find(name)

    def judge_call(self, change: ApiChange, reference: Reference) -> bool | None:
        is_bound = not reference.name[0]
        name = tuple(change.name.split(".")) if is_bound else reference.name
        versions = self._old, self._new
        return reference.call and affects(change, reference.call, name, versions, is_bound=is_bound)

    def references(self, path: str, content: bytes) -> list[Reference]:
        if not any(word in content for word in self._words):
            return []
        if self._roots.isdisjoint(imported_words(content.decode("utf-8-sig", "replace"))):
            return []
        found = []
        for reference in _Walk(self._ours.package_of(path)).module(parse(content)):
            name = reference.name
            if name[: len(self._mount)] == self._mount and len(name) > len(self._mount):
                inner = name[len(self._mount) :]
                if inner[0] in self._roots:
                    name, reference = inner, reference._replace(modules=0)
            if name[0] and name[0] not in self._roots:
                name, reference = self._ours.canonical(name), reference._replace(modules=0)
            if not name[0]:
                found.append(reference)
            elif name[0] in self._roots and not self._is_ours(name[0], path):
                namesake = self._ours.paths.get(name[:1], "")
                is_sure = reference.certain and "/__init__." not in namesake
                found.append(reference._replace(name=name, certain=is_sure))
        return found

    def _is_ours(self, root: str, path: str) -> bool:
        """Whether a top-level name is a module of our own for the file at `path`."""
        package = self._ours.package_of(path)
        folders = ["", "src", *([] if package else [dirname(path)])]
        files = (join(at, root + end) for at in folders for end in (".py", "/__init__.py"))
        return package[:1] == (root,) or any(file in self.projects.ours.tree for file in files)


class _Walk:
    """Lists the references of one file."""

    def __init__(self, package: Name) -> None:
        self._package = package

    def module(self, node: ast.Module) -> list[Reference]:
        self._found: list[Reference] = []
        self._is_guarded = False
        self._visit_all(node.body, [scope_of(node.body, self._package)])
        return self._found

    def _visit_all(self, nodes: Sequence[ast.AST], scopes: list[Scope]) -> None:
        for node in nodes:
            self._visit(node, scopes)

    def _visit(self, node: ast.AST, scopes: list[Scope], call: Call | None = None) -> None:
        if isinstance(node, ast.Name | ast.Attribute):
            self._chain(node, scopes, call)
        elif isinstance(node, ast.Call):
            self._visit(node.func, scopes, _call(node))
            self._visit_all([*node.args, *node.keywords], scopes)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                name = tuple(alias.name.split("."))
                self._add(Reference(name, alias.lineno, modules=len(name)))
        elif isinstance(node, ast.ImportFrom):
            module = origin(node, self._package)
            for alias in node.names:
                self._add(Reference((*module, alias.name), alias.lineno, modules=len(module)))
        elif isinstance(node, Function | ast.Lambda | ast.ClassDef):
            self._definition(node, scopes)
        elif isinstance(node, _COMPREHENSIONS):
            targets = (each for loop in node.generators for each in ast.walk(loop.target))
            own = Scope({each.id: [None] for each in targets if isinstance(each, ast.Name)}, [])
            self._visit_all(list(ast.iter_child_nodes(node)), [own, *scopes])
        elif isinstance(node, ast.Try) and _has_fallback(node):
            was_guarded, self._is_guarded = self._is_guarded, True
            self._visit_all([*node.body, *node.handlers], scopes)
            self._is_guarded = was_guarded
            self._visit_all([*node.orelse, *node.finalbody], scopes)
        else:
            self._visit_all(list(ast.iter_child_nodes(node)), scopes)

    def _definition(self, node: Function | ast.Lambda | ast.ClassDef, scopes: list[Scope]) -> None:
        body: list[ast.stmt] = node.body if isinstance(node.body, list) else [ast.Expr(node.body)]
        inside = {id(node.body), *map(id, body)}
        self._visit_all([n for n in ast.iter_child_nodes(node) if id(n) not in inside], scopes)
        own = scope_of(body, self._package)
        if isinstance(node, ast.ClassDef):
            for each in body:  # a method does not see the names of its class
                self._visit(each, scopes if isinstance(each, Function) else [own, *scopes])
            return
        for child in ast.iter_child_nodes(node.args):
            if isinstance(child, ast.arg):
                own.bound.setdefault(child.arg, []).append(None)
        self._visit_all(body, [own, *scopes])

    def _chain(
        self, last: ast.Name | ast.Attribute, scopes: list[Scope], call: Call | None
    ) -> None:
        node: ast.expr = last
        parts: Name = ()
        while isinstance(node, ast.Attribute):
            line = node.end_lineno or node.lineno
            self._add(Reference(("", node.attr), line, None if parts else call))
            parts = (node.attr, *parts)
            node = node.value
        if not isinstance(node, ast.Name):
            self._visit(node, scopes)
            return
        if not isinstance(last.ctx, ast.Load):  # to assign to an attribute needs only its owner
            if not parts:
                return
            parts = parts[:-1]
        targets = next((scope.bound[node.id] for scope in scopes if node.id in scope.bound), None)
        if targets is None:
            stars = scopes[-1].stars
            for star in stars:
                is_sure = len(stars) == 1 and not hasattr(builtins, node.id)
                self._add(Reference((*star, node.id, *parts), node.lineno, call, is_sure))
            return
        # `except ImportError: name = None` leaves the import as the only value that can be used.
        is_sure = len(set(filter(None, targets))) == 1 and (bool(parts) or all(targets))
        for target in {each for each in targets if isinstance(each, tuple)}:
            self._add(Reference(target + parts, node.lineno, call, is_sure))

    def _add(self, reference: Reference) -> None:
        self._found.append(reference._replace(certain=False) if self._is_guarded else reference)


def _call(node: ast.Call) -> Call:
    keywords = frozenset(each.arg for each in node.keywords if each.arg)
    is_starred = any(isinstance(each, ast.Starred) for each in node.args)
    return Call(len(node.args), keywords, is_starred or len(keywords) < len(node.keywords))


def _has_fallback(node: ast.Try) -> bool:
    """Whether a statement catches the error of a missing name."""
    caught = (each for handler in node.handlers if handler.type for each in ast.walk(handler.type))
    return any(isinstance(each, ast.Name) and each.id in _CAUGHT for each in caught)
