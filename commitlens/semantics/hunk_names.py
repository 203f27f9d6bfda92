"""Guess the definitions that a patch changes from its hunk headers and its own lines."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from commitlens.diff.rawhunk import HUNK_HEADER, RawHunk
from commitlens.model import Definition
from commitlens.semantics.tokens import one_line

_MAX_LINE = 300
_KEYWORDS = {
    **dict.fromkeys(["def", "defp", "defn", "defn-", "fn", "fun", "func", "function"], "function"),
    **dict.fromkeys(["sub", "proc"], "function"),
    **dict.fromkeys(["macro", "defmacro", "macro_rules!", "#define"], "macro"),
    **dict.fromkeys(["module", "defmodule", "mod"], "module"),
    **{word: word for word in ("class", "struct", "union", "enum", "interface", "trait")},
    **{word: word for word in ("object", "type")},
}
_MODIFIERS = (
    r"(?:(?:pub(?:\(\w++\))?|public|(?:private|protected)(?:\[\w++\])?|internal|static|export"
    r"|default|async|abstract|final|sealed|case|override|implicit|unsafe|const|inline|local"
    r"|mutable|data|open|typedef) ++)*+"
)
#: Each is matched against a stripped line, and gives a `name` and perhaps a `keyword`.
_SHAPES = (
    r"func \((?:\w++ )?\*?(?P<owner>\w++)[^()]*+\) (?P<name>\w++)",
    rf"\(?{_MODIFIERS}(?P<keyword>{'|'.join(_KEYWORDS)})\*?[ (] *+(?:self\.)?"
    r"(?P<name>[^\W\d][\w.!?-]*+(?<!\.))(?!.*[.,]$(?<!\w,))"
    r"(?: *+(?:$|[({\[<:=\\])| (?:extends|implements|struct|interface|do|with)\b)",
    r"(?P<name>(?P<call>[A-Z][A-Z0-9_]{2,}+)\([^(),]*+(?:, \w++(?=\) *+\{))?)[,)]",
    rf"{_MODIFIERS}(?:let |var )?(?P<name>[\w.$]++) *+(?:<-|=) *+(?:async )?"
    r"(?:function\b|\([^()]*+\) *+=>)",
    r"(?P<name>[\w:-]++) *+\(\) *+\{$",
    # A type, then a name and its parameters, as in C, Java and C#.
    r"(?!(?:return|else|new|throw|await|raise|yield|assert|if|elif|for|while|with|case|not|and|or"
    r"|in|go|defer|match|delete)\b)(?P<typed>\w[\w:<>,\[\]]*+[ *&]++){1,8}(?P<name>[\w:~]++)"
    r"\((?:[^;()]*+\)(?: const| override| throws [\w, ]++)*+ *+\{?|[^;()]*+(?<=[,(]))$",
)
# Lines that go on with a definition although they are not indented below it.
_CONTINUES = (")", "]", "{", ".", "#", "where", "public:", "private:", "protected:")
_CLOSES = ("}", "end")
_COMMENTS = ("//", "/*", "* ", "*/", "# ", ";;")
_SCOPES = ("class", "struct", "enum", "interface", "trait", "object", "module")


class _Opening(NamedTuple):
    name: str
    kind: str
    signature: str
    indent: int


def _opening(line: str) -> _Opening | None:
    """Return the definition that `line` seems to open."""
    stripped, indent = line.strip(), len(line) - len(line.lstrip())
    if len(stripped) > _MAX_LINE or not stripped:
        return None
    for shape in _compiled():
        if not (match := shape.match(stripped)):
            continue
        parts = match.groupdict()
        name, kind = match["name"].replace("::", "."), _KEYWORDS.get(parts.get("keyword", ""))
        if parts.get("owner"):
            name, kind = f"{parts['owner']}.{name}", "method"
        elif parts.get("call"):
            if indent:
                return None
            name, kind = f"{name})", "macro"
        elif parts.get("keyword") == "#define" and stripped.endswith(f" {name}"):
            return None  # an include guard
        elif kind in _SCOPES and stripped.endswith((";", ",")):
            return None
        return _Opening(name, kind or "function", one_line(stripped), indent)
    return None


@cache
def _compiled() -> list[re.Pattern[str]]:
    return [re.compile(shape) for shape in _SHAPES]


def _changed(hunk: RawHunk, marker: str) -> Iterator[tuple[_Opening, str, bool]]:
    """Yield the definition around each changed line of a side, the line, and if it opens it."""
    heading = _opening(HUNK_HEADER.sub("", hunk.header, 1).removeprefix(" "))
    around = [heading] if heading else []
    for line in hunk.lines:
        text = line[1:]
        if line[:1] not in (" ", marker) or not (stripped := text.strip()):
            continue
        indent, opening = len(text) - len(text.lstrip()), _opening(text)
        closes = stripped.startswith(_CLOSES)
        if opening or not stripped.startswith(_CONTINUES):
            # A macro's chain of calls, and the strings in it, keep to no indentation.
            while around and indent + closes <= around[-1].indent:
                if not opening and around[-1].name.endswith(")"):
                    break
                around.pop()
        if opens := bool(opening and (not around or around[-1].kind in _SCOPES)):
            assert opening
            if around:
                kind = "method" if opening.kind == "function" else opening.kind
                opening = opening._replace(name=f"{around[-1].name}.{opening.name}", kind=kind)
            around.append(opening)
        if around and line[0] == marker:
            yield around[-1], text, opens
        if around and around[-1].signature.startswith("#") and not stripped.endswith("\\"):
            around.pop()
        elif around and indent <= around[-1].indent:
            macro = around[-1].name.endswith(")")
            if stripped.endswith(");") or (stripped == "}" if macro else closes):
                around.pop()


def guess_definitions(hunks: Iterable[RawHunk]) -> list[Definition]:
    """Return the definitions that the hunks seem to change, each marked as guessed."""
    kinds: dict[str, str] = {}
    signatures: dict[tuple[str, str], str] = {}
    lines: dict[tuple[str, str], list[str]] = {}
    for hunk in hunks:
        for marker in "-+":
            for opening, text, opens in _changed(hunk, marker):
                kinds.setdefault(opening.name, opening.kind)
                if opens:
                    signatures[opening.name, marker] = opening.signature
                if not text.lstrip().startswith(_COMMENTS):
                    lines.setdefault((opening.name, marker), []).append(text.rstrip())
    found = []
    for name, kind in kinds.items():
        old, new = signatures.get((name, "-")), signatures.get((name, "+"))
        definition = Definition(name, kind, "modified", signature=new, guessed=True)
        definition.old_signature = old if old != new else None
        if bool(old) != bool(new):
            definition.change = "removed" if old else "added"
        else:
            # Without the file, only comment lines and the ends of lines are safe to pass over.
            definition.cosmetic = lines.get((name, "-")) == lines.get((name, "+"))
        found.append(definition)
    return found
