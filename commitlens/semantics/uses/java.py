"""Find what a Java file refers to, through its imports and its package."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import split

from commitlens.model import ApiChange
from commitlens.semantics.uses.references import Name, Projects, Reference
from commitlens.semantics.uses.scopes import DeclaredReader, Scope, block, typed_declarations
from commitlens.semantics.uses.tokens import JAVA, Tokens


class JavaReader(DeclaredReader):
    language = "java"

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._packages = {change.module.encode() for change in changes if change.module}
        self._classes = defaultdict(list)
        for folder, name in (split(path) for path in projects.ours.tree if path.endswith(".java")):
            self._classes[folder].append(name.removesuffix(".java"))

    def names(self, change: ApiChange) -> list[Name]:
        return [tuple(f"{change.module}.{change.name}".split("."))] if change.module else []

    def references(self, path: str, content: bytes) -> list[Reference]:
        if not any(package in content for package in self._packages):
            return []
        tokens, scope = Tokens(content.decode("utf-8-sig", "replace"), JAVA), Scope()
        scope.open((), tokens)
        for at in tokens.places("import", "package"):
            name, end = tokens.chain(at + 1 + (tokens[at + 1] == "static"), (".",))
            scope.skipped.update(range(at, end))
            if tokens[at] == "package" or tokens[end + 1] == "*":
                scope.open(name, tokens)
                scope.imported.append(Reference(name, tokens.lines[at]))
            elif name:
                scope.bind(name[-1], name, tokens.lines[at])
        # A class of our own package hides one that `*` imports.
        for sibling in self._classes[split(path)[0]]:
            if sibling not in scope.bindings:
                scope.own[sibling] = [block(tokens, -1)]
        scope.declare(tokens, typed_declarations(tokens))
        return list(scope.references(tokens, (".",)))
