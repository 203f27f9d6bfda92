"""One spelling for each Rust type, whatever imports and aliases it is written with."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import ALIAS
from commitlens.semantics.declared.rust.crates import TYPES, Crates, Definition
from commitlens.semantics.declared.rust.standard import ALIASES, short
from commitlens.semantics.declared.rust.tokens import arguments_at

_PATH = lazy_regex(r"(?<![\w'$:])(?:(?<!>)::)?[^\W\d]\w*+(?:::[^\W\d]\w*+)*+")
_LIFETIME = lazy_regex(r"\bfor ?<[^<>]*+> ?| ?\+ ?'\w++|'\w++ ?[,+]? ?")
_KEYWORDS = {"dyn", "impl", "mut", "const", "fn", "for", "as", "unsafe", "extern"}
_DEPTH = 8
_LONGEST = 2000


@dataclass
class Speller:
    """Spells the types that are written in one module."""

    crates: Crates
    module: Definition
    #: Gives the name by which messages know a type of the repository.
    name_of: Callable[[Definition], str]
    #: What each type parameter in scope, and `Self`, stands for.
    names: dict[str, str] = field(default_factory=dict)
    #: The spelling of the type that is to be called `Self`.
    own: str = ""
    #: The `cfg` attributes that hold wherever these types are seen.
    given: frozenset[str] = frozenset()

    def within(self, names: dict[str, str], own: str = "") -> Speller:
        return replace(self, names=self.names | names, own=own or self.own)

    def find(self, type: str) -> Definition | str:
        """Return what the path at the start of `type` names."""
        path = match[0] if (match := _PATH.match(type)) else type
        for each in self.crates.follow(path, self.module):
            if isinstance(each.target, str):
                return short(each.target)
            if each.target.item.kind in TYPES:
                return each.target
        return f"crate::{path.rpartition('::')[2]}"

    def __call__(self, type: str, depth: int = 0) -> str:
        """Return `type` without lifetimes, with paths resolved and generic aliases replaced."""
        if "'" in type:
            type = _LIFETIME.sub("", type).replace(", >", ">").replace("<>", "")
        type = re.sub(r"(?<=[&*]) | (?=[,;])", "", type.replace("::<", "<"))
        spelt, at = "", 0
        while match := _PATH.search(type, at):
            arguments, end = arguments_at(type, match.end())
            if match[0] in _KEYWORDS or re.match(" ?=", type[match.end() : match.end() + 2]):
                name, end = match[0], match.end()
            else:
                name = self._applied(match[0], [self(each, depth) for each in arguments], depth)
            spelt += type[at : match.start()] + ("Self" if name == self.own else name)
            at = end
        return spelt + type[at:]

    def _applied(self, path: str, arguments: list[str], depth: int) -> str:
        first, colons, rest = path.partition("::")
        if path in self.names:
            return self.names[path]
        if first in self.names or first == "Self":
            found: Definition | str = (
                ("Self" if first == "Self" else self.names[first]) + colons + rest
            )
        else:
            found = self.find(path)
        if isinstance(found, str) and found in ALIASES:
            names, meaning = ALIASES[found]
            given = dict(zip(names, arguments, strict=False))
            return re.sub(r"\w+", lambda word: given.get(word[0], word[0]), meaning)
        if isinstance(found, Definition):
            item, module = found.item, found.parent or found
            inner = Speller(self.crates, module, self.name_of)
            is_small = depth < _DEPTH and sum(map(len, arguments)) < _LONGEST
            if item.kind == ALIAS and item.generics and item.type and is_small:
                for at, each in enumerate(item.generics):
                    argument = arguments[at] if at < len(arguments) else inner(each.type, depth + 1)
                    inner.names[each.name] = argument
                return inner(item.type, depth + 1)
            found = self.name_of(found)
        return f"{found}<{', '.join(arguments)}>" if arguments else found
