"""Resolve the names in a file of tokens, given what its imports bind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from commitlens.model import ApiChange
from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.uses.references import Name, Projects, Reader, Reference
from commitlens.semantics.uses.tokens import Tokens, is_word

_ACCESS = (".", "->", "?.")
_TYPES = ("class", "struct", "enum", "union", "interface", "record")
#: After these words, and after `#define`, a name is not being declared.
_NOT_TYPES = frozenset((
    *_TYPES, "return", "new", "delete", "else", "do", "case", "throw", "throws", "goto", "sizeof",
    "const", "using", "namespace", "typename", "public", "private", "protected", "virtual",
    "extends", "implements", "instanceof", "import", "assert", "yield", "co_return", "co_await",
    "and", "or", "not", "operator",
))  # fmt: skip
_LOOK_BACK = 40  # tokens of a type


@dataclass
class Scope:
    """What the first part of a name can mean in one file."""

    bindings: dict[str, Name] = field(default_factory=dict)
    #: The modules whose names need no qualifier, each with the places where that holds.
    opened: list[tuple[Name, range]] = field(default_factory=list)
    #: Where each name that the file declares is in scope.
    own: dict[str, list[range]] = field(default_factory=dict)
    #: The places of import statements, and the references that they make.
    skipped: set[int] = field(default_factory=set)
    imported: list[Reference] = field(default_factory=list)

    def bind(self, alias: str, name: Name, line: int) -> None:
        self.bindings[alias] = name
        self.imported.append(Reference(name, line))

    def open(self, module: Name, tokens: Tokens, at: int = -1) -> None:
        """Open `module` in the block around the place `at`, or else in the whole file."""
        self.opened.append((module, block(tokens, at)))

    def declare(self, tokens: Tokens, places: Iterable[int]) -> None:
        for at in places:
            self.own.setdefault(tokens[at], []).append(block(tokens, at))
            self.skipped.add(at)

    def references(self, tokens: Tokens, separators: tuple[str, ...]) -> Iterator[Reference]:
        yield from self.imported
        for at, word in enumerate(tokens.texts):
            if at in self.skipped or not is_word(word):
                continue
            before, line = tokens[at - 1], tokens.lines[at]
            if before in _ACCESS or (before == "::" and "::" not in separators):
                yield Reference(("", word), line, tokens.call(at + 1))
                continue
            is_rooted = before == "::"
            if is_rooted and _is_qualifier(tokens[at - 2]):
                continue
            if tokens[at + 1] == ":" and before in ("{", ","):  # a field or a key
                yield Reference(("", word), line)
                continue
            if not is_rooted and any(at in span for span in self.own.get(word, ())):
                continue
            name, end = tokens.chain(at, separators)
            call = tokens.call(end)
            if is_rooted:
                yield Reference(name, line, call)
            elif word in self.bindings:
                yield Reference(self.bindings[word] + name[1:], line, call)
            else:
                modules = {module for module, span in self.opened if at in span}
                yield from (Reference(module + name, line, call) for module in modules)


def _is_qualifier(token: str) -> bool:
    return token == ">" or (is_word(token) and token not in _NOT_TYPES)


def block(tokens: Tokens, at: int) -> range:
    """Return the places where a declaration at `at` holds. A parameter holds in the next block."""
    parent = tokens.parents[at] if at >= 0 else -1
    while parent >= 0 and tokens[parent] != "{":
        end = tokens.end(parent)
        for place in range(end + 1, end + _LOOK_BACK):
            if tokens[place] == "{":
                return range(place, tokens.end(place))
            if tokens[place] in (";", "}"):
                return range(parent, place)
        parent = tokens.parents[parent]
    return range(parent, tokens.end(parent))


def typed_declarations(tokens: Tokens) -> Iterator[int]:
    """Yield the places of the names that C, C++ or Java code seems to declare."""
    for at, word in enumerate(tokens.texts):
        if not is_word(word):
            continue
        before, after = tokens[at - 1], tokens[at + 1]
        if before in _TYPES:
            if after in ("{", ":", ";", "<", "(", "final", "extends", "implements"):
                yield at
        elif (
            before == "define"
            or (before == "using" and after == "=")
            or (after in ("(", "=", ";", ",", ")", "[", "{", ":") and _follows_type(tokens, at))
        ):
            yield at


def _follows_type(tokens: Tokens, at: int) -> bool:
    place = at - 1
    while tokens[place] in ("*", "&") and at - place < _LOOK_BACK:
        place -= 1
    if tokens[place] == ">":
        earlier = (tokens[n] for n in range(place, place - _LOOK_BACK, -1))
        return next((each for each in earlier if each in ("<", ";", "(", "{", "&&")), "") == "<"
    if not _is_qualifier(tokens[place]) or tokens[place - 1] == "define":
        return False
    if place == at - 1:
        return True
    # `a * b` is a product, unless it opens a statement or a parameter.
    while tokens[place - 1] == "::" and at - place < _LOOK_BACK:
        place -= 2
    opener = tokens[place - 1]
    if opener in ("(", ","):
        return tokens[at + 1] != "(" and not tokens[at].isupper()
    return opener in ("", ";", "{", "}", "const", "struct") or _is_qualifier(opener)


class DeclaredReader(Reader):
    """A reader of a language whose API `semantics.declared` compares."""

    #: The module of `semantics.declared` for the language.
    language: str

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._declared: dict[str, list[Declaration]] = {}

    def judge_call(self, change: ApiChange, reference: Reference) -> bool | None:
        """Judge by the number of arguments, as their types are not known."""
        call, overloads = reference.call, self._overloads(change)
        if not call or call.is_open or not overloads or change.message.startswith("type param"):
            return None
        counts = []
        for own in overloads:
            parameters = own.parameters or []
            fixed = [each for each in parameters if "..." not in each.type + each.name]
            most = len(fixed) if len(fixed) == len(parameters) else call.positional
            least = sum(not each.optional for each in fixed)
            counts.append(range(least, most + 1))
        if not any(call.positional in each for each in counts):
            # A method that is called by its path takes its object as one more argument.
            is_method = self.language in ("go", "rust") and "." in change.name
            is_near = any({call.positional - 1, call.positional + 1} & {*each} for each in counts)
            return None if is_method and is_near else True
        is_about_count = change.is_addition or change.change == "parameter-removed"
        is_settled = is_about_count or change.message.endswith("is now required")
        return False if is_settled and change.breaking and len(overloads) == 1 else None

    def _overloads(self, change: ApiChange) -> list[Declaration]:
        """Return the functions with the changed name in the new version of its file."""
        if change.path not in self._declared:
            read = import_module(f"commitlens.semantics.declared.{self.language}").LANGUAGE.read
            found = [*read(self.projects.new.content(change.path) or b"", change.path)]
            for own in found:
                found += own.members
            self._declared[change.path] = [own for own in found if own.parameters is not None]
        name = change.name.rpartition(".")[2]
        return [own for own in self._declared[change.path] if own.name == name]
