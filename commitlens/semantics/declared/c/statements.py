"""Read what the statements of a header declare."""

import re
from dataclasses import replace

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.c.declarators import (
    TAGS,
    declarator,
    generics,
    parameter_list,
    parameters,
    type_of,
    unwrapped,
)
from commitlens.semantics.declared.c.tokens import (
    ADORNMENT,
    Header,
    Token,
    cut,
    folded,
    is_version,
    split,
    under,
    written,
)
from commitlens.semantics.declared.declarations import ALIAS, UNREAD, WILDCARD, Declaration

NAMESPACE = "namespace"
#: The promise of a type whose members are declared.
COMPLETE = "a complete type"
_ACCESS = ("public", "protected", "private")
_PRAGMA = lazy_regex(
    r"(?:\b|_)(?:BEGIN|END|START|PUSH|POP|PRAGMA|WARNINGS?|DIAGNOSTIC|ASSERT)(?:\b|_)"
)
_IS_CPP = lazy_regex(rb"(?m)^[ \t]*+(?:namespace \w++\s*+[{:]|template ?<|public:)")
_UNSEEN = frozenset({"inline", "extern", "typedef", "friend", "override", "register"})
_SYNONYMS = {"throw()": "noexcept", "noexcept(true)": "noexcept"}
_IMPLIED = "the compiler may supply it"
_MOST_TOKENS = 500  # in a statement, outside its brackets
_MOST_WORK = 10_000  # tokens looked at again to tell a statement's initializers from its body
_END = Token(";")


def read(source: bytes, path: str) -> list[Declaration]:
    """Return a header's includes, macros and declarations. A namespace has its own as members."""
    header = Header(source.decode(errors="replace"), path)
    reader = _Reader(header, is_cpp=bool(_IS_CPP.search(source)))
    return header.includes + header.macros + reader.block(header.tokens, None, "")


class _Reader:
    def __init__(self, header: Header, *, is_cpp: bool) -> None:
        self._header, self._is_cpp = header, is_cpp
        self._friends: list[Declaration] = []

    def _new(self, name: str, kind: str, place: Token) -> Declaration:
        return Declaration(name, kind, self._header.path, self._header.line(place))

    def block(
        self, tokens: list[Token], owner: Declaration | None, outer: str
    ) -> list[Declaration]:
        """Return the members of `owner` or of a namespace, whose own condition is `outer`."""
        tokens, at = [*folded(tokens), _END, _END, _END], 0
        levels: list[list[Declaration]] = [[]]
        access = "private" if owner and owner.kind == "class" else "public"
        while at < len(tokens) - 3:
            first, start = tokens[at], at
            if first.text in _ACCESS:
                access = first.text
                at += 2 if tokens[at + 1].text == ":" else 3
                continue
            if first.text == ";" or first.text[0] == "#":
                at += 1
                continue
            if end := self._macro_end(tokens, at, owner):
                at = end
                if "NAMESPACE" in first.text and re.search("BEGIN|START|OPEN", first.text):
                    levels[-1].append(opened := self._new(first.text, NAMESPACE, first))
                    levels.append(opened.members)
                    continue
                if "NAMESPACE" in first.text and len(levels) > 1:
                    levels.pop()
                if _PRAGMA.search(first.text) or first.text == "_Pragma":
                    continue
                found = [self._wildcard(first.text, tokens[start:end])]
            else:
                at = _statement_end(tokens, at)
                if (inside := self._namespace(tokens[start:at])) is not None:
                    levels[-1] += inside
                    continue
                found = self._statement(tokens[start:at], owner)
            conditions = (each.condition for each in tokens[start:at] if each.text != ";")
            condition = max(conditions, key=len, default="").removeprefix(outer).strip()
            for own in found:
                if access == "protected":
                    own.demands |= {"protected"}
                is_sealed = access == "protected" and owner and "final" in owner.demands
                if access == "private" and own.doubt == _IMPLIED and own.kind != "destructor":
                    _delete(own)
                elif (access == "private" or is_sealed) and not own.required:
                    own.is_public = "deleted" in own.demands
                levels[-1].append(under(condition, own))
            if not owner:
                levels[-1] += self._friends
                self._friends = []
        return levels[0]

    def _macro_end(self, tokens: list[Token], at: int, owner: Declaration | None) -> int | None:
        """Return the end of a statement that is only a macro, if one starts `at`."""
        first = tokens[at]
        if not (first.is_macro or first.text == "_Pragma") or (owner and first.text == owner.name):
            return None
        end = at + 1 + (tokens[at + 1].text == "(")
        after, is_call = tokens[end], end > at + 1
        if after.text in (";", "namespace", *_ACCESS) or _PRAGMA.search(first.text):
            return end
        if is_call and after.text in ("{", "."):
            return end + 1 if after.text == "{" else _statement_end(tokens, end)
        if ADORNMENT.search(first.text) and not re.search("DECLARE_|DEFINE_", first.text):
            return None
        is_result = after.is_word and not after.is_macro and tokens[end + 1].text == "("
        is_alone = self._header.line(after) > self._header.line(first)
        is_result = is_result and not (owner and after.text == owner.name)
        return end if (is_call and is_alone and not is_result) or first.text == "_Pragma" else None

    def _wildcard(self, name: str, tokens: list[Token]) -> Declaration:
        own = self._new(name, WILDCARD, tokens[0])
        own.rest = written(each for each in tokens[1:] if each.text != ";")
        if own.rest.startswith("("):  # the first argument tells one use from another
            own.name += "({})".format(re.split(r"[,)]", own.rest[1:])[0][:60].replace(".", ""))
        return own

    def _namespace(self, tokens: list[Token]) -> list[Declaration] | None:
        """Return what a `namespace` or `extern "C"` block declares; None for other statements."""
        if tokens[-1].text != "{" or not _opens_namespace(tokens[:-1]):
            return None
        head, named = cut(tokens[:-1], "namespace")
        members = self.block(tokens[-1].inner or [], None, "")
        words = [each.text for each in cut(named[1:], "(")[0] if each.is_word]
        words = [word for word in words if word != "__attribute__"]
        if head and head[-1].text == "inline":
            return members
        for word in reversed(words[: words.index("inline")] if "inline" in words else words):
            members = [replace(self._new(word, NAMESPACE, tokens[0]), members=members)]
        return members

    def _statement(self, whole: list[Token], owner: Declaration | None) -> list[Declaration]:
        tokens = [each for each in whole if each.text != ";" and each.text[0] != "#"]
        before, template = cut(tokens, "template")
        listed = None
        if len(template) > 1 and all(each.is_macro or each.inner is not None for each in before):
            if template[1].inner is None:
                return []  # an instantiation declares no name
            listed, tokens = template[1], before + template[2:]
        texts = [each.text for each in tokens]
        if not texts or {"static_assert", "_Static_assert", "template"}.intersection(texts[:2]):
            return []
        if len(texts) > _MOST_TOKENS:
            return self._unread(tokens)
        if "using" in texts or texts[0] == "namespace" or texts[0] == "concept":
            found = self._using(cut(tokens, "using", "namespace", "concept")[1], owner)
        elif (tag := _tag(tokens)) is not None:
            found = [] if "friend" in texts else self._type(tokens, tag, owner)
        elif (at := parameter_list(tokens := unwrapped(tokens))) and "typedef" not in texts:
            found = self._function(tokens, at, owner)
        else:
            found = [] if "friend" in texts else self._variables(tokens, owner)
        for own in found[:1]:
            if listed:
                own.generics, notes = generics(listed)
                own.assurances |= set(notes)
                own.doubt = own.doubt if listed.inner else "it is a specialization"
            if others := [each.text for each in whole if each.text[0] == "#"]:
                own.rest, own.doubt = " ".join([own.rest, *others]), "it depends on `#if`"
        if "friend" in texts:
            self._friends += [under(whole[0].condition, own) for own in found]
            return []
        return found

    def _unread(self, tokens: list[Token]) -> list[Declaration]:
        return [replace(self._new("", UNREAD, tokens[0]), rest=written(tokens))]

    def _using(self, tokens: list[Token], owner: Declaration | None) -> list[Declaration]:
        head, value = cut(tokens[1:], "=")
        if not head:
            return self._unread(tokens)
        if value and tokens[0].text != "namespace":
            own = self._new(head[0].text, ALIAS, head[0])
            if tokens[0].text == "concept":
                own.kind, own.rest = "concept", written(value[1:])
            else:
                own.type = declarator(value[1:]).type
            return [_marked(own, [written(head[1:])] if head[1:] else [])]
        if owner or value or head[0].text in ("namespace", "enum"):
            return [self._new(written(tokens), WILDCARD, tokens[0])]
        return [replace(self._new(head[-1].text, ALIAS, head[-1]), type=written(head))]

    def _type(self, tokens: list[Token], tag: int, owner: Declaration | None) -> list[Declaration]:
        """Return a class or enum, and the names that its statement gives to it or its values."""
        kind = tokens[tag].text
        head, body = cut(tokens[tag + 1 :], "{")
        head, bases = cut(head, ":")
        is_scoped = kind == "enum" and bool(head) and head[0].text in TAGS
        is_final = bool(head) and head[-1].text == "final"
        head = head[is_scoped : len(head) - is_final]
        size = 1 + (len(head) > 1 and head[-1].text == "<")
        while len(head) > size + 1 and head[-size - 1].text == "::":
            size += 2
        named = head[-size:] if head and head[-size].is_word else []
        own = self._new(written(named), kind, named[0] if named else tokens[tag])
        _marked(own, type_of(tokens[:tag] + head[: len(head) - len(named)], is_typed=False)[1])
        if not body:
            return [replace(own, doubt="it is only declared" if self._is_cpp else None)]
        if size > 1:
            own.doubt = "it completes a declaration that stands elsewhere"
        own.promises, own.demands = frozenset({COMPLETE}), frozenset(["final"] * is_final)
        found, inner = [own], body[0].inner or []
        if kind == "enum":
            own.rest += written(bases)
            values = self._enumerators(inner, body[0].condition if is_scoped else "")
            (own.members if is_scoped else found).extend(values)
        else:
            self._fill(own, bases[1:], body[0])
        specifiers = [each for each in tokens[:tag] if each.text in ("typedef", "static", "const")]
        stand_in = Token(own.name if own.name.isidentifier() else "unnamed")
        names = self._variables([*specifiers, stand_in, *body[1:]], owner) if body[1:] else []
        names = [each for each in names if each.kind != UNREAD]
        plain = next((e for e in names if e.kind == ALIAS and e.type == stand_in.text), None)
        if plain:  # users know the type by this name
            tag_name, own.name = own.name, plain.name
            for each in names:
                each.type = (each.type or "").replace(stand_in.text, own.name)
            names.remove(plain)
            if tag_name not in ("", own.name):
                names.append(replace(plain, name=tag_name, type=own.name))
        elif not own.name:
            fields = [each for each in own.members if each.kind != "constructor"]
            for each in names:
                each.members = fields
            return found[1:] + (names or fields)
        return found + names

    def _fill(self, own: Declaration, bases: list[Token], body: Token) -> None:
        """Give a class its public base types and its members."""
        for base in split(bases):
            words = {each.text for each in base}
            if "public" in words or (own.kind != "class" and words.isdisjoint(_ACCESS)):
                name = written(each for each in base if each.text not in ("public", "virtual"))
                own.bases.append(name.removeprefix("::"))
        own.members = self.block(body.inner or [], own, body.condition)
        own.is_exhaustive = "final" not in own.demands
        for each in own.members if any(each.required for each in own.members) else ():
            if each.kind == "constructor":  # only subclasses call it in either case
                each.demands -= {"protected"}
        if self._is_cpp and all(each.kind not in ("constructor", WILDCARD) for each in own.members):
            implied = Declaration("constructor", "constructor", own.path, own.line, parameters=[])
            own.members.append(replace(implied, overrides=False))

    def _enumerators(self, tokens: list[Token], outer: str) -> list[Declaration]:
        found, base, step = [], "", -1
        for part in split(folded([each for each in tokens if each.text[0] != "#"])):
            head, value = cut(part, "=")
            step += 1
            if value:
                base, step = written(value[1:]), 0
                if re.fullmatch(r"-?(?:0|[1-9]\d{0,20}|0[xX][\da-fA-F]{1,16})", base):
                    base, step = "", int(base, 0)
            if not head or (len(head) > 1 and head[1].text == "("):
                found.append(self._wildcard(part[0].text, part))
                continue
            own = self._new(head[0].text, "enumerator", head[0])
            own.rest = f"= {base} + {step}" if base and step else f"= {base or step}"
            _marked(own, type_of(head[1:], is_typed=False)[1])
            found.append(under(head[0].condition.removeprefix(outer).strip(), own))
        return found

    def _function(
        self, tokens: list[Token], at: int, owner: Declaration | None
    ) -> list[Declaration]:
        start = at - 1 - (tokens[at - 1].text == "<")
        name, head = written(tokens[start:at]), tokens[:start]
        last = head[-1].text if head else ""
        if last == "::" or (last == "~" and not owner):
            return []  # it is declared in its class or namespace
        own = self._new(name, "method" if owner else "function", tokens[start])
        own.parameters, notes = parameters(tokens[at])
        is_special = bool(owner and name == re.sub(r"<.*", "", owner.name).rpartition(":")[2])
        if is_special:
            own.name = own.kind = "destructor" if last == "~" else "constructor"
            own.overrides = False
        is_typed = not is_special and not name.startswith("operator ")
        type, marks = type_of(head[: len(head) - (last == "~")], is_typed=is_typed)
        if is_typed and not type:
            return [self._wildcard(name, tokens[start:])]
        tail, value = cut(cut(tokens[at + 1 :], "{", ":", "try")[0], "=")
        tail, result = cut(tail, "->")
        result, more = cut(result, "override", "final", "requires")
        own.type = None if is_special else type_of(result[1:])[0] if result else type
        for token in tail + more:
            if token.inner is not None and token.text != "[" and marks:
                marks[-1] += written([token])
            else:
                marks.append(written([token]))
        ending = written(value[1:])
        if "override" in marks or "final" in marks:
            own.overrides, marks = True, [*marks, "virtual"]
        if "virtual" in marks and not is_special:  # what suits callers need not suit overriders
            signature = f"{own.type} ({', '.join(each.type for each in own.parameters)})"
            shape = re.sub(r"(?!const\b|void\b)\b[\w:]+(?:<[^()]*>)?", "T", signature)
            notes.append(f"overridden in the form `{shape}{' const' * ('const' in marks)}`")
        if not owner or "friend" in marks:
            own.kind, marks = "function", [mark for mark in marks if mark != "static"]
        if ending == "0" and own.kind != "destructor":
            own.required = True
        elif ending == "delete":
            _delete(own)
        copied = [re.sub(r"^const |&+$", "", each.type) for each in own.parameters]
        is_copy = owner and own.name in ("constructor", "operator=") and copied == [owner.name]
        if own.kind == "destructor" or is_copy:
            own.doubt = own.doubt or _IMPLIED
        if tokens[at - 1].text == "<":
            own.doubt = "it is a specialization"
        own.assurances = frozenset(notes)
        return [_marked(own, marks)]

    def _variables(self, tokens: list[Token], owner: Declaration | None) -> list[Declaration]:
        found: list[Declaration] = []
        shared: list[Token] = []
        is_alias = any(each.text == "typedef" for each in tokens)
        for part in split(tokens):
            head, value = cut(shared + part, "=", ":", "{")
            if is_alias and (at := parameter_list(head)):  # the type of a function
                head = [*head[: at - 1], Token("(", inner=[Token("^"), head[at - 1]]), *head[at:]]
            arguments = written([head.pop()]) if len(head) > 2 and head[-1].text == "<" else ""
            name, type, marks = declarator(head)
            if not name:
                if value and value[0].text == ":":
                    continue  # padding
                if len(head) > 2 and head[-2].text == "::":
                    return []
                if macro := next((each for each in tokens if each.is_macro), None):
                    return [self._wildcard(macro.text, [macro, *tokens])]
                return self._unread(tokens)
            shared = shared or cut(head, "*", "&", "(", name.text)[0]
            kind = ALIAS if is_alias else "field" if owner else "variable"
            own = self._new(name.text + arguments, kind, name)
            own.doubt = "it is a specialization" if arguments else None
            own.type, initial = type.replace("(^)", ""), written(value)
            if "constexpr" in marks and "*" not in type and not type.startswith("const "):
                own.type = f"const {own.type}"
            if owner and "static" not in marks and initial.startswith(("=", "{")):
                own.assurances = frozenset({f"initialized to `{initial.removeprefix('=')}`"})
            elif not is_version(own.name, initial):
                own.rest = initial
            if is_alias and type == name.text:  # as in `typedef struct a a;`
                own.kind = next((each.text for each in head if each.text in TAGS), "struct")
                own.type = None
            if not owner:
                marks = [mark for mark in marks if mark != "static"]
            found.append(_marked(own, marks))
        return found


def _delete(own: Declaration) -> None:
    """Mark a function as one that cannot be called."""
    own.required, own.doubt, own.type = None, "it could not be called", None
    own.demands |= {"deleted"}


def _marked(own: Declaration, marks: list[str]) -> Declaration:
    """Return `own`, with each of its specifiers, attributes and macros in the field for it."""
    for mark in sorted({_SYNONYMS.get(mark, mark) for mark in marks} - _UNSEEN):
        if "deprecated" in mark.lower():
            own.deprecated = True
        elif mark in ("static", "const", "virtual") and own.kind != "destructor":
            own.promises |= {mark}
        elif mark == "final" or (mark == "explicit" and len(own.parameters or ()) < 2):
            own.demands |= {mark}
        elif mark in ("noexcept", "constexpr", "mutable", "virtual"):
            own.assurances |= {mark}
        elif ADORNMENT.search(mark) or "nodiscard" in mark:
            own.assurances |= {f"marked `{mark}`"}
        else:
            own.rest = f"{own.rest} {mark}".strip()
    return own


def _opens_namespace(head: list[Token]) -> bool:
    is_linkage = len(head) > 1 and head[-2].text == "extern" and head[-1].text[0] == '"'
    return is_linkage or any(each.text == "namespace" for each in head)


def _tag(tokens: list[Token]) -> int | None:
    """Return the place of `struct` or its like, if the statement declares that type."""
    before, tagged = cut(tokens, *TAGS)
    if not tagged or parameter_list(before) or cut(before, "=")[1]:
        return None
    head, body = cut(tagged, "{", ":")
    if body:
        is_called = any(
            each.text == "(" and not head[at - 1].is_macro and head[at - 1].text != "alignas"
            for at, each in enumerate(head)
        )
        is_field = not cut(body, "{")[1] and body[-1].text.isdigit()
        return None if is_called or is_field or cut(head, "=", "*")[1] else len(before)
    words = [each for each in head[1:] if each.text not in TAGS and each.text != "<"]
    is_bare = bool(words) and all(each.is_macro and "_" in each.text for each in words[:-1])
    is_typedef = any(each.text == "typedef" for each in before)
    return len(before) if is_bare and not is_typedef and words[-1].is_word else None


def _statement_end(tokens: list[Token], start: int) -> int:
    """Return the place after the `;` or the body that ends a statement."""
    at, work = start, 0
    while tokens[at].text != ";":
        if at > start and tokens[at].text in _ACCESS and tokens[at + 1].text == ":":
            return at
        at += 1
        if tokens[at - 1].text != "{":
            continue
        head = tokens[start : at - 1]
        work += len(head)
        if not head or work > _MOST_WORK or _opens_namespace(head):
            return at
        if _tag(tokens[start:at]) is not None or cut(head, "=")[1]:
            continue
        is_initializer = cut(head, ":")[1] and (head[-1].is_word or head[-1].text == "<")
        if cut(head, "(")[1] and not is_initializer:
            return at
    return at + 1
