"""Turn a header into nested tokens, and read its directives."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Declaration, Parameter

_COMMENT = r"//(?:[^\n\\]++|\\.)*+|/\*.*?(?:\*/|\Z)"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = lazy_regex(
    rf"(?:\s++|\\\n|{_COMMENT})*+"
    rf"""(R"([^\s()\\]{{0,16}})\(.*?(?:\)\2"|\Z)|\d[\w.']*+|\w++|{_STRING}"""
    rf"""|'(?:[^'\\\n]|\\.){{1,8}}+'|#(?:[^\n\\/"]++|\\\n|{_STRING}|{_COMMENT}|[\\/])*+"""
    r"|::|->|\.\.\.|&&|<<|[=!<]=|.|\Z)",
    re.S,
)
_BLANKS = lazy_regex(rf"({_STRING})|(?:\s++|\\\n|{_COMMENT})++", re.S)
_DIRECTIVE = lazy_regex(r"# ?(\w*+) ?(.*)", re.S)
_DEFINE = lazy_regex(r"(\w++)(?:\(([^()]*+)\))? ?(.*)", re.S)
_UNDEFINED = lazy_regex(r"(?:ifndef |if ! ?defined ?\(? ?)(\w++) ?\)?")
_IS_CPP = lazy_regex(r"if(?:def| defined)? ?\(? ?__cplusplus ?\)?(?: ?\|\|.*)?")
#: Where it is false, an `#include` supplies no names. So it cannot make up for a removal.
_OPT_IN = lazy_regex(r"(?<!of )#(?:ifdef|if|elif) (?!!|__has_include)")
#: A macro whose name shows that it only adorns a declaration.
ADORNMENT = lazy_regex(
    r"(?i)API|EXPORT|EXTERN|DLL|PUBLIC|DEPRECAT|ATTR(?!S)|INLINE|CONSTEXPR|NODISCARD|UNUSED"
    r"|NORETURN|CDECL|CALL\b|VISIB|GUARDED|ALIGN|PACKED|NONNULL|RESTRICT|_DECL_|^__(?!int)"
)
_MACRO = lazy_regex(r"_*+[A-Z][A-Z0-9_]{2,}+|__(?!int\d)[a-z_]++(?<!_t)|_[A-Z][a-z]\w*_")
_VERSION = lazy_regex(
    r"(?:\b|_)(?:VER|VERSION|VERNUM|MAJOR|MINOR|PATCH|PATCHLEVEL|SONAME)(?:\b|_)|Version$"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


@dataclass(slots=True)
class Token:
    """A word, a sign, or an opening bracket with what it encloses."""

    text: str
    offset: int = 0
    #: The directives that it depends on.
    condition: str = ""
    inner: list[Token] | None = None
    #: Whether the header has defined it as a macro that only adorns.
    is_adornment: bool = False

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()

    @property
    def is_macro(self) -> bool:
        """Whether it is spelt as macros are, or is known to be one."""
        return self.is_adornment or bool(_MACRO.fullmatch(self.text))


@dataclass(slots=True)
class _Branch:
    directive: str
    condition: str
    depth: int
    start: int
    #: The text of a branch that is left out, as it is dead or repeats part of a declaration.
    skipped: list[str] | None = None


class Header:
    """A header's `tokens`, `macros` and `includes`."""

    def __init__(self, source: str, path: str) -> None:
        self.path = path
        self.tokens: list[Token] = []
        self.macros: list[Declaration] = []
        self.includes: list[Declaration] = []
        self._breaks = [match.start() for match in re.finditer("\n", source)]
        self._open = [self.tokens]
        self._branches = [_Branch("", "", 1, 0)]
        self._previous = ""
        self._adornments: set[str] = set()
        self._scan(source)

    def line(self, token: Token) -> int:
        return bisect(self._breaks, token.offset) + 1

    def _scan(self, source: str) -> None:
        stack, branch = self._open, self._branches[-1]
        for match in _TOKEN.finditer(source):
            if not (text := match[1]):
                break
            if text[0] == "#":
                line = _BLANKS.sub(lambda blank: blank[1] or " ", text).strip()
                self._directive(line, match.start(1))
                branch = self._branches[-1]
            elif branch.skipped is not None:
                branch.skipped.append(text)
            elif text in ")]}":
                if len(stack) > 1:
                    stack.pop()
            else:
                stack[-1].append(token := Token(text, match.start(1), branch.condition))
                token.is_adornment = text in self._adornments
                if text in "([{":
                    token.inner = []
                    stack.append(token.inner)

    def _directive(self, line: str, offset: int) -> None:
        match = _DIRECTIVE.match(line)
        assert match
        word, rest = match.groups()
        directive, branch = f"{word} {rest}".strip(), self._branches[-1]
        if word.startswith("if"):
            self._enter(directive, is_skipped=directive == "if 0")
        elif word.startswith(("el", "endif")) and len(self._branches) > 1:
            self._branches.pop()
            level = self._open[-1]
            if branch.skipped and branch.directive != "if 0" and self._branches[-1].skipped is None:
                level.append(Token(f"#else {' '.join(branch.skipped)}", offset, branch.condition))
            if word != "endif":
                last = level[-1].text if len(level) > branch.start else ";"
                is_whole = len(self._open) == branch.depth and last in (";", "{", ",")
                self._enter(f"{directive} of #{branch.directive}"[:200], is_skipped=not is_whole)
        elif word == "define" and (define := _DEFINE.match(rest)):
            if branch.skipped is None or "if 0" not in branch.condition:
                self._define(define, offset)
        elif word == "undef" and not branch.condition:
            self.macros = [own for own in self.macros if own.name != rest]
        elif word == "include" and not _OPT_IN.search(branch.condition):
            self.includes.append(Declaration(rest, "include", self.path, is_public=False))
        self._previous = directive

    def _enter(self, directive: str, *, is_skipped: bool) -> None:
        outer = self._branches[-1]
        is_certain = _IS_CPP.fullmatch(directive) or directive in ("if 1", "else of #if 0")
        condition = outer.condition if is_certain else f"{outer.condition} #{directive}"[-400:]
        skipped: list[str] | None = [] if is_skipped or outer.skipped is not None else None
        self._branches.append(
            _Branch(directive, condition.strip(), len(self._open), len(self._open[-1]), skipped)
        )

    def _define(self, define: re.Match[str], offset: int) -> None:
        name, listed, value = define.groups()
        branch, tested = self._branches[-1], _UNDEFINED.fullmatch(self._previous)
        if tested and tested[1] == name and len(self._branches) > 1:
            branch.condition = self._branches[-2].condition
            is_named_so = re.search(r"_(?:H|HH|HPP|HXX|INCLUDED)_*$", name)
            if listed is None and (is_named_so or (not value and not self.macros)):
                return  # an include guard
        own = Declaration(name, "macro", self.path, self.line(Token("", offset)))
        if ADORNMENT.search(name) and name not in ("inline", "constexpr", "extern", "restrict"):
            self._adornments.add(name)
        if listed is not None:
            names = [each.strip() for each in listed.split(",") if each.strip()]
            own.parameters = [
                Parameter(each, "..." * ("..." in each), "..." in each) for each in names
            ]
            places = {each: f"${n + 1}" for n, each in enumerate(names)}
            value = re.sub(r"\w+", lambda word: places.get(word[0], word[0]), value)
        elif is_version(name, value):
            value = ""
        own.rest = value
        self.macros.append(under(branch.condition, own))


def is_version(name: str, value: str) -> bool:
    """Whether a constant is a version number, whose value is meant to change."""
    return bool(_VERSION.search(name) and re.match(r'[=("]*v?\d', value))


def under(condition: str, own: Declaration) -> Declaration:
    """Return `own`, in doubt if a directive or its name gives a reason."""
    if condition:
        if own.kind == "macro":  # its definitions are compared together
            own.rest = f"{own.rest} {condition}".strip()
        else:
            own.condition = f"{condition} {own.condition}".strip()
        own.doubt = own.doubt or f"it depends on `#{condition.rpartition('#')[2][:60]}`"
    elif own.name.startswith("_"):
        own.doubt = own.doubt or "its name marks it as internal"
    return own


def folded(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with each operator's name and each list of template arguments as one."""
    found: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        text, last = token.text, found[-1].text if found else ""
        is_operator = last == "operator" or (last.startswith("operator") and not found[-1].is_word)
        if is_operator and text != ";" and (text != "(" or last == "operator"):
            name = last + " " * token.is_word + written([token])
            found[-1] = Token(name, found[-1].offset, token.condition)
        elif text == ">" and opened:
            at = opened.pop()
            found[at:] = [Token("<", found[at].offset, token.condition, found[at + 1 :])]
        else:
            if text == "<" and last.isidentifier() and token.inner is None:
                opened.append(len(found))
            elif text == ";":
                opened.clear()
            found.append(token)
    return found


def split(tokens: list[Token]) -> list[list[Token]]:
    """Return the parts between commas."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def cut(tokens: list[Token], *signs: str) -> tuple[list[Token], list[Token]]:
    """Return what stands before the first of `signs`, and the rest."""
    for at, token in enumerate(tokens):
        if token.text in signs:
            return tokens[:at], tokens[at:]
    return tokens, []


def written(tokens: Iterable[Token]) -> str:
    """Return the text of `tokens`, with spaces only after commas and between words."""
    text = ""
    for token in tokens:
        last = text[-1:]
        if (
            last == ","
            or ((last.isalnum() or last in ("_", ">")) and token.text[0].isalnum())
            or (last.isalnum() and token.text[0] == "_")
        ):
            text += " "
        text += token.text
        if token.inner is not None:
            text += written(token.inner) + _CLOSERS[token.text]
    return text
