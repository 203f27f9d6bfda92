"""Find what a C or C++ file refers to, among the headers that it includes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from posixpath import basename, dirname, join, normpath

from commitlens.model import ApiChange
from commitlens.regex import lazy_regex
from commitlens.semantics.uses.references import Name, Projects, Reference
from commitlens.semantics.uses.scopes import DeclaredReader, Scope, typed_declarations
from commitlens.semantics.uses.tokens import C, Tokens, is_word

SUFFIXES = (
    ".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tcc", ".inc",
    ".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm",
)  # fmt: skip
_INCLUDE = lazy_regex(rb'\n[ \t]*+#[ \t]*+(?:include|import)[ \t]*+(["<])([^">\n]++)')
_WORD = lazy_regex(rb"[A-Za-z_]\w*+")
_USING = lazy_regex(r"(?m)^using namespace (?:::)?([\w:]++);")
#: A file, and whether it is ours.
_File = tuple[str, bool]


class CReader(DeclaredReader):
    language = "c"

    def __init__(self, projects: Projects, changes: Sequence[ApiChange]) -> None:
        super().__init__(projects, changes)
        self._ours = _by_file_name(projects.ours.tree)
        self._theirs = _by_file_name({*projects.old.tree, *projects.new.tree})
        self._includes, self._reach = cache(self._read_includes), cache(self._reach_of)
        self._opens, self._declares = cache(self._opened_in), cache(self._declared_in)
        self._words: dict[str, set[bytes]] = defaultdict(set)
        for change in changes:
            self._words[change.path].add(change.name.partition(".")[0].encode())

    def names(self, change: ApiChange) -> list[Name]:
        space = change.module.split("::") if change.module else []
        # What a project declares in `std` is a specialisation, and shares the template's name.
        return [] if space == ["std"] else [(*space, *change.name.split("."))]

    def included_anywhere(self) -> set[str]:
        """Return the other project's headers that any file of ours leads to."""
        starts = [(path, True) for path in self.projects.ours.tree if path.endswith(SUFFIXES)]
        return {path for path, is_ours in self._closure(starts) if not is_ours}

    def references(self, path: str, content: bytes) -> list[Reference]:
        reach = self._reach(path)
        words = [
            self._words[file] for file, is_ours in reach if not is_ours and file in self._words
        ]
        if not words or set(_WORD.findall(content)).isdisjoint(set[bytes]().union(*words)):
            return []
        tokens = Tokens(content.decode("utf-8-sig", "replace"), C)
        scope = _scope(tokens)
        for header in (file for file, is_ours in reach if is_ours and file != path):
            for space in self._opens(header):
                scope.open(space, tokens)
        return list(scope.references(tokens, ("::",)))

    def confirm(
        self, change: ApiChange, path: str, reference: Reference, length: int
    ) -> bool | None:
        reach = self._reach(path)
        if (change.path, False) not in reach:
            return False
        word = change.name.partition(".")[0]
        ours = (file for file, is_ours in reach if is_ours and file != path)
        if not any(self._declares(file, word) for file in ours):
            return True
        return None if change.module else False

    def _opened_in(self, header: str) -> list[Name]:
        return [tuple(each.split("::")) for each in _USING.findall(self.projects.ours.text(header))]

    def _declared_in(self, header: str, word: str) -> bool:
        """Whether a header of ours declares `word` outside any class or function."""
        if word not in (text := self.projects.ours.text(header)):
            return False
        tokens = Tokens(text, C)
        spaces = {-1, *(at for _, at in _namespaces(tokens))}
        places = (at for at in typed_declarations(tokens) if tokens[at] == word)
        return any(tokens.parents[at] in spaces for at in places)

    def _reach_of(self, path: str) -> set[_File]:
        return self._closure([(path, True)])

    def _closure(self, files: list[_File]) -> set[_File]:
        found = set(files)
        while files:
            fresh = self._includes(*files.pop()) - found
            found |= fresh
            files += fresh
        return found

    def _read_includes(self, path: str, is_ours: bool) -> set[_File]:
        """Return what a file includes; for one of theirs, in either version."""
        sides = [self.projects.ours] if is_ours else [self.projects.old, self.projects.new]
        content = b"".join(b"\n" + (side.content(path) or b"") for side in sides)
        return {
            file
            for quote, name in _INCLUDE.findall(content.replace(b"\xef\xbb\xbf", b""))
            for file in self._resolve(name.decode(errors="replace"), quote == b'"', path, is_ours)
        }

    def _resolve(self, name: str, is_quoted: bool, user: str, is_ours: bool) -> list[_File]:
        """Return the files that an include may mean. A header of our own goes first."""
        beside = normpath(join(dirname(user), name))
        ours, theirs = (side.get(basename(name), []) for side in (self._ours, self._theirs))
        if is_quoted and beside in (ours if is_ours else theirs):
            return [(beside, is_ours)]
        end = f"/{normpath(name).replace('../', '')}"
        if not is_quoted and "/" not in name:  # it may be the system's
            folders = ("", "include", "src", "lib")
            ours, theirs = (
                [path for path in side if basename(dirname(path)) in folders]
                for side in (ours, theirs)
            )
        if is_ours and (own := [(path, True) for path in ours if f"/{path}".endswith(end)]):
            return own
        return [(p, False) for p in theirs if f"/{self.projects.mount}/{p}".endswith(end)]


def _by_file_name(paths: Iterable[str]) -> dict[str, list[str]]:
    named = defaultdict(list)
    for path in paths:
        named[path.rpartition("/")[2]].append(path)
    return named


def _namespaces(tokens: Tokens) -> list[tuple[Name, int]]:
    """Return the full name of each namespace that a file defines, and the place of its brace."""
    found: dict[int, Name] = {}
    for at in tokens.places("namespace"):
        name, end = tokens.chain(at + 1, ("::",)) if is_word(tokens[at + 1]) else ((), at + 1)
        if tokens[end] == "{":
            found[end] = found.get(tokens.parents[at], ()) + name
    return [(name, at) for at, name in found.items()]


def _scope(tokens: Tokens) -> Scope:
    scope = Scope()
    scope.open((), tokens)
    for name, at in _namespaces(tokens):
        spaces = (name[: length + 1] for length in range(len(name)))
        scope.opened += [(space, range(at, tokens.end(at))) for space in spaces]
    enclosing = [*scope.opened]
    for at in tokens.places("using", "namespace"):
        is_alias = tokens[at] == "namespace" and tokens[at + 2] == "="
        start = at + (3 if is_alias else 1)
        name, end = tokens.chain(start + (tokens[start] == "::"), ("::",))
        if tokens[end] != ";":
            continue
        if name[0] in scope.bindings:
            name = scope.bindings[name[0]] + name[1:]
        if tokens[at - 1] == "using":
            for outer in {space for space, span in enclosing if at in span}:
                scope.open(outer + name, tokens, at)
        else:
            scope.bindings[tokens[at + 1] if is_alias else name[-1]] = name
    scope.declare(tokens, typed_declarations(tokens))
    return scope
