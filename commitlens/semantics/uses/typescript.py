"""Find what a TypeScript or JavaScript file refers to in the modules that it imports."""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, normpath

from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import REACHED
from commitlens.semantics.uses.references import Name, Projects, Reference
from commitlens.semantics.uses.scopes import DeclaredReader, Scope
from commitlens.semantics.uses.tokens import TYPESCRIPT, Tokens, is_word

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_ENDING = lazy_regex(r"(?:/index)?(?:\.d)?(?:\.[cm]?[jt]sx?)?\Z")
_DECLARING = ("function", "class", "const", "let", "var", "interface", "enum")


class TypeScriptReader(DeclaredReader):
    language = "typescript"

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._modules = {name[0] for change in changes for name in self.names(change)}
        self._words = {each.encode() for each in (*self._modules, basename(projects.mount))}

    def names(self, change: ApiChange) -> list[Name]:
        """Return the name in its package, and in its file as a relative import reaches it."""
        module, mount = (change.module or "").removeprefix(REACHED), self.projects.mount
        modules = {_stem(module), _stem(join(mount, change.path))}
        if module.endswith("/.") and "/" not in dirname(change.path):
            modules |= {mount, join(mount, dirname(change.path)).rstrip("/")}
        return [(each, *change.name.split(".")) for each in modules]

    def references(self, path: str, content: bytes) -> list[Reference]:
        if not any(word in content for word in self._words):
            return []
        tokens, scope = Tokens(content.decode("utf-8-sig", "replace"), TYPESCRIPT), Scope()
        for at in tokens.places("from", "require", "import"):
            is_call = tokens[at] != "from"
            written = tokens[at + 1 + is_call]
            if not written.startswith(("'", '"')) or (is_call and tokens[at + 1] != "("):
                continue
            written = written[1:-1]
            module = _stem(join(dirname(path), written) if written.startswith(".") else written)
            if module in self._modules:
                (_required if is_call else _imported)(tokens, at, module, scope)
        if not scope.imported:
            return []
        scope.declare(tokens, (at for at in _declarations(tokens) if at not in scope.skipped))
        return list(scope.references(tokens, (".", "?.")))


def _stem(module: str) -> str:
    return _ENDING.sub("", normpath(module), 1)


def _imported(tokens: Tokens, end: int, module: str, scope: Scope) -> None:
    """Bind the names of the `import` or `export` whose `from` is at `end`."""
    start = end
    while start > 0 and tokens[start] not in ("import", "export", ";"):
        start -= 1
        if tokens[start] == "from" and tokens[start + 1].startswith(("'", '"')):
            return
    scope.skipped.update(range(start, end))
    before = dict(scope.bindings)
    for at in range(start + 1, end):
        if tokens[at] == "{":
            _bind_list(tokens, at, (module,), scope)
        elif tokens[at] == "*" and tokens[at + 1] == "as":
            scope.bind(tokens[at + 2], (module,), tokens.lines[at])
        elif (
            tokens[at - 1] in ("import", "type")
            and tokens[at + 1] in (",", "from")
            and tokens.parents[at] == tokens.parents[end]
        ):
            scope.bind(tokens[at], (module, "default"), tokens.lines[at])
    if tokens[start] == "export":
        scope.bindings = before


def _required(tokens: Tokens, at: int, module: str, scope: Scope) -> None:
    """Bind what is assigned from the `require(...)` or `await import(...)` at `at`."""
    parts, end = tokens.chain(at + 3, (".",))
    name = (module, *parts[1:]) if tokens[at] == "require" else (module,)
    scope.imported.append(Reference(name, tokens.lines[at], tokens.call(end)))
    is_awaited = tokens[at - 1] == "await"
    target = at - 2 - is_awaited
    if tokens[target + 1] != "=" or tokens[end] == "(" or (tokens[at] == "import") != is_awaited:
        return
    start = tokens.parents[target - 1] if tokens[target] == "}" else target
    scope.skipped.update(range(start, at))
    if tokens[target] == "}":
        _bind_list(tokens, start, name, scope)
    elif tokens[target - 1] != ".":
        scope.bindings[tokens[target]] = name


def _bind_list(tokens: Tokens, at: int, owner: Name, scope: Scope) -> None:
    """Bind each name of `{a, b as c, type d}` or `{a, b: c}`."""
    for item in tokens.items(at):
        first = item[1] if tokens[item[0]] == "type" and len(item) in (2, 4) else item[0]
        alias = tokens[first + 2] if tokens[first + 1] in ("as", ":") else tokens[first]
        scope.bind(alias, (*owner, tokens[first]), tokens.lines[first])


def _declarations(tokens: Tokens) -> Iterator[int]:
    """Yield the places of the variables, functions, types and parameters that a file declares."""
    for at in tokens.places(*_DECLARING):
        if is_word(tokens[at + 1]):
            yield at + 1
    for at in tokens.places("("):
        is_control = tokens[at - 1] in ("if", "while", "switch", "for")
        after = tokens[tokens.end(at) + 1]
        is_typed = after == ":" and "function" in (tokens[at - 1], tokens[at - 2])
        if (after in ("{", "=>") or is_typed) and not is_control:
            yield from (item[0] for item in tokens.items(at) if is_word(tokens[item[0]]))
