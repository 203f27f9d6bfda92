"""Find what a Rust file refers to, through its `use` declarations and paths."""

from collections.abc import Iterator, Sequence

from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.uses.references import Name, Projects, Reference
from commitlens.semantics.uses.scopes import DeclaredReader, Scope
from commitlens.semantics.uses.tokens import RUST, Tokens, is_word

_ITEMS = ("fn", "struct", "enum", "union", "trait", "type", "mod", "static", "let")
_PACKAGE = lazy_regex(r'(?m)^\[package\][^\[]{0,2000}?^name *+= *+"([^"]++)')
_LIBRARY = lazy_regex(r'(?m)^\[lib\][^\[]{0,2000}?^name *+= *+"([^"]++)')
#: Stands for any module of a crate. A change is listed under only one of an item's paths.
_ANY = "*"


class RustReader(DeclaredReader):
    language = "rust"

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._libraries = {}
        for text in (projects.old.text(p) for p in projects.old.tree if p.endswith("Cargo.toml")):
            if (package := _PACKAGE.search(text)) and (library := _LIBRARY.search(text)):
                self._libraries[package[1]] = library[1]
        self._crates = {name[0] for change in changes for name in self.names(change)}

    def names(self, change: ApiChange) -> list[Name]:
        package, *modules = (change.module or "").removesuffix(" unnamed").split("::")
        crate = self._libraries.get(package, package).replace("-", "_")
        name = change.name.removesuffix("!").split(".")
        # An item that was removed from one module may have moved to another.
        elsewhere = [] if change.change == "removed" and len(name) == 1 else [(crate, _ANY, *name)]
        return [(crate, *modules, *name), *elsewhere] if crate else []

    def spellings(self, name: Name) -> Iterator[tuple[Name, bool]]:
        yield name, True
        if name[0] in self._crates:
            for start in range(max(len(name) - 2, 1), len(name)):
                if start == len(name) - 1 or name[start][0].isupper():
                    yield (name[0], _ANY, *name[start:]), False
                if name[start][0].isupper():
                    break

    def references(self, path: str, content: bytes) -> list[Reference]:
        if not any(crate.encode() in content for crate in self._crates):
            return []
        tokens, scope = Tokens(content.decode("utf-8-sig", "replace"), RUST), Scope()
        scope.open((), tokens)
        for at in tokens.places("use"):
            end = _use_tree(tokens, at + 1 + (tokens[at + 1] == "::"), (), scope, at)
            scope.skipped.update(range(at, end))
        for at in tokens.places("extern"):
            if tokens[at + 1] == "crate" and tokens[at + 3] == "as":
                scope.bindings[tokens[at + 4]] = (tokens[at + 2],)
        places = (at + 1 + (tokens[at + 1] == "mut") for at in tokens.places(*_ITEMS))
        scope.declare(tokens, (at for at in places if _hides(tokens, at, scope)))
        return list(scope.references(tokens, ("::",)))

    def confirm(
        self, change: ApiChange, path: str, reference: Reference, length: int
    ) -> bool | None:
        return not (reference.call and change.name.endswith("!"))


def _hides(tokens: Tokens, at: int, scope: Scope) -> bool:
    """Whether the word after a keyword declares a name that hides one from outside."""
    if not is_word(word := tokens[at]) or tokens[at + 1] == "::":
        return False
    if tokens[at - 1] in ("let", "mut"):  # neither a pattern, nor in the way of a crate's name
        is_variable = tokens[at + 1] in ("=", ":", ";")
        return is_variable and (word in scope.bindings or len(scope.opened) > 1)
    # A method is not in scope by its bare name.
    return tokens[at - 1] != "fn" or tokens.parents[at] < 0 or word not in scope.bindings


def _use_tree(tokens: Tokens, at: int, prefix: Name, scope: Scope, statement: int) -> int:
    """Bind what the tree at `at` imports, and return the place after it.

    tree = [path "::"] ("*" | "{" tree,* "}") | path ["as" name]
    """
    name, end = tokens.chain(at, ("::",)) if is_word(tokens[at]) else ((), at)
    if not prefix and name and name[0] in scope.bindings:
        name = scope.bindings[name[0]] + name[1:]
    name = prefix if name == ("self",) and prefix else prefix + name
    end += tokens[end] == "::"
    if tokens[end] == "{":
        for item in tokens.items(end):
            _use_tree(tokens, item[0], name, scope, statement)
        return tokens.end(end)
    if name and tokens[end] == "*":
        scope.open(name, tokens, statement)
        scope.imported.append(Reference(name, tokens.lines[at]))
    elif name:
        is_renamed = tokens[end] == "as"
        scope.bind(tokens[end + 1] if is_renamed else name[-1], name, tokens.lines[at])
        end += 2 * is_renamed
    return end
