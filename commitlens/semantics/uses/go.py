"""Find what a Go file refers to in the packages that it imports."""

from collections.abc import Sequence
from posixpath import basename, dirname, join

from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import REACHED
from commitlens.semantics.uses.references import Files, Name, Projects, Reference
from commitlens.semantics.uses.scopes import DeclaredReader, Scope, block
from commitlens.semantics.uses.tokens import GO, Tokens, is_word

_MODULE = lazy_regex(r'(?m)^module[ \t]++"?([^\s"]++)')
_PACKAGE = lazy_regex(r"(?m)^package[ \t]++(\w++)")


class GoReader(DeclaredReader):
    language = "go"

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._imports: dict[str, set[str]] = {}
        #: The name of the package at each import path.
        self._packages: dict[str, str] = {}
        for module, path in {change.module or "": change.path for change in changes}.items():
            folder = module.removeprefix(REACHED)
            paths = {_import_path(side, folder) for side in (projects.old, projects.new)} - {""}
            paths = paths or {_import_path(projects.ours, join(projects.mount, folder))} - {""}
            clause = _PACKAGE.search(projects.old.text(path) or projects.new.text(path))
            self._imports[module] = paths
            self._packages |= {each: clause[1] if clause else basename(each) for each in paths}

    def names(self, change: ApiChange) -> list[Name]:
        return [(path, *change.name.split(".")) for path in self._imports[change.module or ""]]

    def references(self, path: str, content: bytes) -> list[Reference]:
        if not any(each.encode() in content for each in self._packages):
            return []
        tokens, scope = Tokens(content.decode(errors="replace"), GO), Scope()
        for start in tokens.places("import"):
            end = tokens.end(start + 1) if tokens[start + 1] == "(" else start + 3
            for at in range(start + 1, end):
                if tokens[at][:1] in '"`' and (imported := tokens[at][1:-1]) in self._packages:
                    alias = tokens[at - 1]
                    if alias == ".":
                        scope.open((imported,), tokens)
                    is_named = is_word(alias) and alias != "import"
                    scope.bindings[alias if is_named else self._packages[imported]] = (imported,)
        for at in tokens.places(":="):
            # In `lamp := lamp.New()`, the package is hidden only from the next line on.
            place, span = at - 1, block(tokens, at)
            after = (n for n in range(at, span.stop) if tokens.lines[n] > tokens.lines[at])
            hidden = range(next(after, span.stop), span.stop)
            scope.own.setdefault(tokens[place], []).append(hidden)
            while tokens[place - 1] == ",":
                place -= 2
                scope.own.setdefault(tokens[place], []).append(hidden)
        declared = [at + 1 for at in tokens.places("var", "const", "type", "func")]
        parameters = [at + 1 for at in tokens.places("(", ",") if _is_parameter(tokens, at + 1)]
        scope.declare(tokens, (at for at in declared + parameters if is_word(tokens[at])))
        return list(scope.references(tokens, (".",)))


def _is_parameter(tokens: Tokens, at: int) -> bool:
    is_typed = is_word(tokens[at + 1]) or (tokens[at + 1] == "*" and tokens[at][:1].islower())
    return is_typed and tokens[tokens.parents[at]] == "("


def _import_path(files: Files, folder: str) -> str:
    """Return the path by which a folder is imported; "" if no go.mod says it."""
    root = folder = folder.rstrip("/")
    while root and join(root, "go.mod") not in files.tree:
        root = dirname(root)
    module = _MODULE.search(files.text(join(root, "go.mod")))
    return f"{module[1]}/{folder[len(root) :].lstrip('/')}".rstrip("/") if module else ""
