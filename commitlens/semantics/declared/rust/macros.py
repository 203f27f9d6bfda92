"""Expand calls of a crate's own `macro_rules!`, to find the items that they make."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from commitlens.semantics.declared.declarations import WILDCARD
from commitlens.semantics.declared.rust.items import Item, read_items
from commitlens.semantics.declared.rust.tokens import words

#: A token, or a group that starts and ends with its brackets.
Token = str | list["Token"]
#: What each variable matched: its text, or for each repetition what it matched there.
Match = str | list["Match"]

_DEPTH = 8
_BUDGET = 2_000_000  # characters of expansions in one crate
_LONGEST = 100_000  # of one expansion
#: The tokens that end a fragment of each kind.
_ENDS = {
    "expr": (",", ";", "=>"),
    "stmt": (",", ";", "=>"),
    "meta": (",",),
    "pat": (",", "=>", "="),
}
_TYPE_ENDS = (",", ";", "=>", "=", ":", ">", "|", "as", "where")


class _MismatchError(Exception):
    """A call does not fit a rule."""


class Macros:
    """The macros of one crate, as far as it has been read."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._budget = _BUDGET

    def expanded(self, items: list[Item], depth: int = 0) -> Iterator[Item]:
        """Yield `items`, with what each call makes in its place. One that cannot be told stays."""
        for item in items:
            if item.kind == "macro":
                self._known[item.name] = item.type or ""
            if item.kind in ("impl", "trait") and any(m.kind == WILDCARD for m in item.members):
                yield replace(item, members=list(self.expanded(item.inner, depth)))
            elif item.kind != WILDCARD:
                yield item
            elif depth < _DEPTH and (made := self._made(item)) is not None:
                yield from self.expanded(made, depth + 1)
            elif "wraps" in item.words:
                yield from self.expanded(item.inner, depth)
            else:
                yield item

    def _made(self, call: Item) -> list[Item] | None:
        if call.name not in self._known or self._budget < 0:
            return None
        size, items = _expansion(self._known[call.name], call.rest)
        self._budget -= size
        if items is None:
            return None
        return [_placed(own, call, call.attributes) for own in items]


def _placed(own: Item, call: Item, attributes: tuple[str, ...] = ()) -> Item:
    """Return `own` as if it were written where `call` is."""
    return replace(
        own, path=call.path, line=call.line, attributes=(*attributes, *own.attributes),
        members=[_placed(member, call) for member in own.inner],
    )  # fmt: skip


@lru_cache(maxsize=2000)
def _expansion(macro: str, arguments: str) -> tuple[int, list[Item] | None]:
    """Return the size of what a call makes, and its items; None if they cannot be told."""
    try:
        rules = [each for each in _trees(macro)[-1][1:-1] if isinstance(each, list)]
        tokens = _trees(arguments)
        for pattern, body in zip(rules[::2], rules[1::2], strict=False):
            found: dict[str, Match] = {}
            try:
                if _match(pattern[1:-1], tokens, 0, found) < len(tokens):
                    continue
            except _MismatchError:
                continue
            text = re.sub(r"(?<!:) :: ", "::", _written(body[1:-1], found))
            text = re.sub(r"\b(dyn|impl|for|as|mut|use|where)::", r"\1 ::", text)
            text = re.sub(r" (?=[<>,!(])", "", text).replace(">=", "> =")
            made = read_items(text.encode(), "")
            items = [own for own in made if isinstance(own, Item)]
            return len(text), items if len(items) == len(made) else None
    except (_MismatchError, IndexError, RecursionError):
        pass
    return 0, None


def _trees(text: str) -> list[Token]:
    stack: list[list[Token]] = [[]]
    for word in words(text):
        if word in ("(", "[", "{"):
            stack.append([])
        stack[-1].append(word)
        if word in (")", "]", "}"):
            group = stack.pop()
            stack[-1].append(group)
    return stack[0]


def _repetition(tokens: list[Token], at: int) -> tuple[list[Token], str, str, int] | None:
    """Return the inside, separator, operator and end of a `$(...),*` that starts at `at`."""
    group = tokens[at + 1] if tokens[at] == "$" and at + 2 < len(tokens) else None
    if not isinstance(group, list):
        return None
    first, second = tokens[at + 2], tokens[at + 3 : at + 4]
    if first in ("*", "+", "?") and not (first == "+" and second in (["*"], ["+"])):
        return group[1:-1], "", str(first), at + 3
    return group[1:-1], str(first), str(second[0]), at + 4


def _variables(tokens: list[Token]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        if isinstance(token, list):
            yield from _variables(token)
        elif at and tokens[at - 1] == "$":
            yield token


def _match(pattern: list[Token], tokens: list[Token], at: int, found: dict[str, Match]) -> int:
    """Match `pattern` from `at` on, add its variables to `found`, and return where it ends."""
    place = 0
    while place < len(pattern):
        wanted, token = pattern[place], tokens[at] if at < len(tokens) else ""
        if repetition := _repetition(pattern, place):
            inside, separator, operator, place = repetition
            rounds: list[dict[str, Match]] = []
            while at < len(tokens) and not (rounds and operator == "?"):
                start, own = at + bool(rounds and separator), dict[str, Match]()
                if start > at and (tokens[at] != separator or start == len(tokens)):
                    break
                try:
                    end = _match(inside, tokens, start, own)
                except _MismatchError:
                    break
                if end == at:
                    break
                at, rounds = end, [*rounds, own]
            if operator == "+" and not rounds:
                raise _MismatchError
            found |= {name: [own.get(name, "") for own in rounds] for name in _variables(inside)}
        elif wanted == "$" and pattern[place + 2 : place + 3] == [":"]:
            end = _fragment(str(pattern[place + 3]), tokens, at)
            found[str(pattern[place + 1])] = _written(tokens[at:end], {})
            at, place = end, place + 4
        elif wanted == token or (
            isinstance(wanted, list)
            and isinstance(token, list)
            and wanted[0] == token[0]
            and _match(wanted[1:-1], token[1:-1], 0, found) == len(token) - 2
        ):
            at, place = at + 1, place + 1
        else:
            raise _MismatchError
    return at


def _fragment(kind: str, tokens: list[Token], start: int) -> int:
    """Return where a fragment such as `ty` or `ident` ends."""
    first = tokens[start] if start < len(tokens) else ""
    if kind == "vis":
        is_restricted = first == "pub" and isinstance(tokens[start + 1], list)
        return start + (first == "pub") + is_restricted
    shape = {"ident": r"[^\W\d]", "lifetime": "'", "literal": r"[-\d'\"]|true|false|[br]#*['\"]"}
    if not first or (
        kind in shape and not (isinstance(first, str) and re.match(shape[kind], first))
    ):
        raise _MismatchError
    if kind in (*shape, "tt", "block"):
        return start + 1 + (kind == "literal" and first == "-")
    depth = 0
    for at in range(start, len(tokens)):
        token, is_braces = tokens[at], isinstance(tokens[at], list) and tokens[at][0] == "{"
        if kind == "item":
            if token == ";" or (is_braces and tokens[at + 1 : at + 2] != [";"]):
                return at + 1
        elif not depth and (
            token in _ENDS.get(kind, _TYPE_ENDS) or (is_braces and kind not in _ENDS)
        ):
            if at == start:
                raise _MismatchError
            return at
        elif kind not in _ENDS:
            depth += (token == "<") - (token == ">")
    return len(tokens)


def _written(tokens: list[Token], found: dict[str, Match]) -> str:
    """Return the text of `tokens`, with the variables in `found` replaced."""
    pieces, at, size = [], 0, 0
    while at < len(tokens):
        token, name = tokens[at], tokens[at + 1] if at + 1 < len(tokens) else ""
        if repetition := _repetition(tokens, at):
            inside, separator, _, at = repetition
            lists = {n: own for n in _variables(inside) if isinstance(own := found.get(n), list)}
            piece = ""
            for count, values in enumerate(zip(*lists.values(), strict=False)):
                piece += f" {separator} " * bool(count)
                piece += _written(inside, found | dict(zip(lists, values, strict=True)))
                if len(piece) > _LONGEST:
                    raise _MismatchError
        elif token == "$" and isinstance(name, str) and (name in found or name == "crate"):
            piece, at = str(found.get(name, name)), at + 2
        else:
            piece, at = token if isinstance(token, str) else _written(token, found), at + 1
        pieces.append(piece)
        if (size := size + len(piece)) > _LONGEST:
            raise _MismatchError
    return " ".join(pieces)
