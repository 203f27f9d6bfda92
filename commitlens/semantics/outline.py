"""The definitions in one version of a file, without those that are local to a function."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.grammars import Grammar, field, macro_items, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

#: Definitions nested deeper than this count as code that does not parse.
MAX_DEPTH = 60
_SCOPES = {"class", "struct", "union", "enum", "interface", "trait", "impl", "module", "object"}
_TYPE_NAME = lazy_regex(r"(?:&|\*|'\w++|\b(?:mut|dyn|const)\b|\w++::|\s)*+(\w++)")
_TEMPLATE_ARGUMENTS = lazy_regex(r"<[^<>]*+>")
#: A call of such a macro speaks to the compiler, and defines nothing.
_PRAGMA = lazy_regex(r"\w*?(?:PRAGMA|DIAGNOSTIC|WARNING)\w*+\(")
#: Names that only a misreading gives to a definition in C or C++.
_C_KEYWORDS = {
    "namespace", "template", "typename", "struct", "enum", "union", "if", "else", "for", "while",
    "switch", "return", "sizeof", "decltype", "noexcept", "requires", "static_assert", "const",
    "constexpr", "auto", "void", "int", "bool", "char", "__attribute__", "__declspec", "alignas",
}  # fmt: skip
_TEST_CALL = lazy_regex(r"(describe|suite|context|it|test|bench)(?:\.\w++)*+(?:[(`]|$)")


class Span:
    """A definition and the bytes that it takes, with its decorators and the comments above it."""

    __slots__ = (
        "children", "doubtful", "end", "head", "kind", "name", "nodes", "parent", "short", "source",
        "start",
    )  # fmt: skip

    def __init__(
        self, short: str, kind: str, parent: Span | None, source: bytes, start: int, end: int
    ) -> None:
        self.short, self.kind, self.parent = short, kind, parent
        self.name: str = f"{parent.name}.{short}" if parent else short
        self.source, self.start, self.end = source, start, end
        #: Where the signature starts and ends.
        self.head = (start, end)
        self.nodes: list[Node] = []
        self.children: list[Span] = []
        #: Whether the parser met an error in or around it.
        self.doubtful = False
        if parent:
            parent.children.append(self)

    @property
    def whole_text(self) -> bytes:
        return self.source[self.start : self.end]

    @property
    def own_text(self) -> bytes:
        """Its text without that of the definitions in it."""
        holes = sorted((child.start, child.end) for child in self.children)
        return without(self.source, holes, self.start, self.end)


def without(source: bytes, holes: list[tuple[int, int]], start: int, end: int) -> bytes:
    """Return `source[start:end]` without the sorted `holes` and the white space around them."""
    edges = [start, *(edge for hole in holes for edge in hole), end]
    pieces = (source[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True))
    return b"\n".join(piece for piece in pieces if piece not in (b"", b";", b","))


class Outline:
    """`spans` are the definitions in order, and `errors` the byte ranges that did not parse."""

    def __init__(self, source: bytes, grammar: Grammar) -> None:
        self.source, self.grammar = source, grammar
        self.spans: list[Span] = []
        self.errors: list[tuple[int, int]] = []
        self._wrappers, self._leading = set(grammar.wrappers.split()), set(grammar.leading.split())
        self._containers = {*grammar.containers.split(), *self._wrappers, "ERROR"}
        #: The syntax tree, unless the source is empty or goes through the C preprocessor.
        self.root: Node | None = None
        if not source:
            return
        if grammar.preprocessed:
            self._read_c()
        else:
            self.root = parse(source, grammar)
            self._visit([self.root], None, 0, False)
            self._tell_impls_apart()

    def _tell_impls_apart(self) -> None:
        """Put the trait and the whole type in the names that Rust `impl` blocks would share."""
        impls = [span for span in self.spans if span.kind == "impl"]
        written = {span: _qualified_type(span.nodes[-1]) for span in impls}
        owners: dict[str, set[str]] = {}
        for impl in impls:
            for span in (impl, *impl.children):
                owners.setdefault(span.name, set()).add(written[impl])
        for impl in impls:
            full = impl.name.removesuffix(impl.short) + written[impl]
            for span in (impl, *impl.children):
                if len(owners[span.name]) > 1:
                    span.name = full if span is impl else f"{full}.{span.short}"

    def _read_c(self) -> None:
        from commitlens.semantics.bare_macros import without_bare_macros
        from commitlens.semantics.preprocessor import simplify

        plain, macros = simplify(self.source)
        bare = without_bare_macros(plain)
        self._visit([parse(bare, self.grammar)], None, 0, False)
        for span in self.spans:
            start = span.head[0]
            line = plain.rfind(b"\n", max(start - 200, 0), start) + 1
            if (line or start < 200) and not bare[line:start].strip():
                start -= len(plain[line:start].lstrip())  # its macros belong to it
                span.start, span.head = min(span.start, start), (start, span.head[1])
        starts = [span.start for span in self.spans]
        for macro in macros:
            before = bisect_right(starts, macro.start)
            parent = self.spans[before - 1] if before else None
            while parent and parent.end < macro.end:
                parent = parent.parent
            if (not parent or parent.kind in _SCOPES) and not _PRAGMA.match(macro.name):
                span = Span(macro.name, "macro", parent, self.source, macro.start, macro.end)
                span.head = (macro.start, macro.head)
                self.spans.append(span)
        self.spans.sort(key=lambda span: span.start)

    def _visit(self, nodes: list[Node], parent: Span | None, depth: int, doubtful: bool) -> None:
        for index, outer in enumerate(nodes):
            node = self._unwrap(outer)
            type = node.type
            if type == "ERROR" or depth > MAX_DEPTH:
                self.errors.append((node.start_byte, node.end_byte))
                if depth > MAX_DEPTH:
                    continue
            found = _identify(node, self.grammar) if depth else None
            if found:
                name, kind, body = found
                is_member = "." in name or (parent and parent.kind != "module")
                if kind == "function" and is_member and type != "call_expression":
                    kind = "method"
                own = [*self._above(nodes, index), outer]
                span = Span(name, kind, parent, self.source, own[0].start_byte, outer.end_byte)
                span.nodes, span.head = own, _head(outer, node, body)
                span.doubtful = doubtful or (outer.has_error and not self.grammar.preprocessed)
                self.spans.append(span)
                if body and kind in _SCOPES:
                    self._visit(body.named_children, span, depth + 1, doubtful)
            elif type in self._containers or not depth:
                macro = type == "macro_invocation"
                inner = macro_items(node, self.source) if macro else node.named_children
                self._visit(inner, parent, depth + 1, doubtful or type == "ERROR")

    def _unwrap(self, node: Node) -> Node:
        while node.type in self._wrappers:
            kinds, wrappers = self.grammar.kinds, self._wrappers
            inner = [n for n in node.named_children if n.type in kinds or n.type in wrappers]
            if len(inner) != 1:
                break
            node = inner[0]
        return node

    def _above(self, nodes: list[Node], index: int) -> list[Node]:
        """Return the comments and attributes that lead up to `nodes[index]` with no blank line."""
        first = index
        while first and (node := nodes[first - 1]).type in self._leading:
            if node.type.endswith("comment"):
                line_start = self.source.rfind(b"\n", 0, node.start_byte) + 1
                if self.source[line_start : node.start_byte].strip():
                    break
                if self.source.count(b"\n", node.end_byte - 1, nodes[first].start_byte) > 1:
                    break
            first -= 1
        return nodes[first:index]


def _identify(node: Node, grammar: Grammar) -> tuple[str, str, Node | None] | None:
    """Return the name, kind and body of the definition that `node` is, if it is one."""
    if not (kind := grammar.kinds.get(node.type)):
        return None
    if kind == "test":
        return _test_block(node)
    child = node.child_by_field_name
    body, name = child("body"), field(node, "name")
    if kind == "binding":
        if not (value := child("value") or child("right")):
            return None
        name = name or field(node, "left") or field(node, "key") or field(node, "property")
        name = name.strip("'\"").replace(".prototype.", ".")
        if value.type == "object" and "field" not in node.type:
            return name, "object", value
        kind, body = grammar.kinds.get(value.type, "binding"), value.child_by_field_name("body")
        return (name, kind, body) if kind != "binding" else None
    if declarator := child("declarator"):
        name, callable = _declared(declarator)
        if kind == "declaration" and not callable:
            return None
        if kind == "type" and (defined := child("type")):
            body = defined.child_by_field_name("body")
    elif kind == "impl":
        name = implemented_type(node)
    elif (receiver := child("receiver")) and receiver.named_children:
        owner = field(receiver.named_children[0], "type").lstrip("*").partition("[")[0]
        name = f"{owner}.{name}"
    elif kind in _SCOPES and not body and node.type != "struct_item":
        return None  # only declared here
    elif not name and node.parent and node.parent.type == "export_statement":
        name = "default"
    if grammar.preprocessed:
        name = _c_name(name).replace("::", ".")
        if name in _C_KEYWORDS or field(node, "type") in ("namespace", "template", "using"):
            return None
    return (name, kind, body) if name else None


def _test_block(call: Node) -> tuple[str, str, Node | None] | None:
    """Return what `_identify` does for a call such as `test("title", () => {...})`."""
    arguments = call.child_by_field_name("arguments")
    given = arguments.named_children if arguments else []
    if not given or given[0].type not in ("string", "template_string"):
        return None
    body = next(filter(None, (each.child_by_field_name("body") for each in given[1:])), None)
    if not body or not (match := _TEST_CALL.match(field(call, "function"))):
        return None
    is_group = match[1] in ("describe", "suite", "context") or ".describe" in match[0]
    return f'{match[1]}("{text(given[0])[1:-1]}")', "module" if is_group else "function", body


def _qualified_type(impl: Node) -> str:
    """Return `<&Gauge as Read>` for `impl Read for &Gauge`, and the type if there is no trait."""
    type, trait = field(impl, "type"), field(impl, "trait")
    return f"<{type} as {trait}>" if trait else type


def implemented_type(impl: Node) -> str:
    """Return the bare name of the type that a Rust `impl` is for."""
    written = field(impl, "type")
    return match[1] if (match := _TYPE_NAME.match(written)) else written


def _declared(node: Node) -> tuple[str, bool]:
    """Return the name in a C declarator, and whether it names a function."""
    callable = False
    while node.type.endswith("declarator") and node.named_child_count:
        callable = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    if node.type == "operator_cast":
        return text(node).partition("(")[0], True
    return text(node), callable


def _c_name(written: str) -> str:
    """Return a C++ name without its template arguments, and without macros in front of it."""
    name, operator, symbol = re.split(r"(\boperator\b|$)", written, maxsplit=1)
    if name.count("<") > name.count(">"):  # the operator is in a template argument
        name, operator, symbol = name.partition("<")[0], "", ""
    for _ in range(min(name.count("<"), MAX_DEPTH)):
        name = _TEMPLATE_ARGUMENTS.sub("", name)
    name = re.sub(r" ?:: ?", "::", name).strip().rpartition(" ")[2]
    return name + operator + re.sub(r" (?!\w)", "", symbol)


def _head(outer: Node, node: Node, body: Node | None) -> tuple[int, int]:
    """Return where the signature starts and ends: after any decorators, and before the body."""
    start = node.start_byte if outer.type == "decorated_definition" else outer.start_byte
    if node.child_count and (first := node.children[0]).type == "modifiers":
        words = (n for n in (*first.children, *node.children[1:]) if "annotation" not in n.type)
        start = next(words, first).start_byte
    if body:
        before = body.prev_sibling
        while before and before.type.endswith("comment"):
            before = before.prev_sibling
        return start, before.end_byte if before else body.start_byte
    braced = node.type in ("type_spec", "macro_definition")
    brace = (node.text or b"").find(b"{") if braced else -1
    return start, node.start_byte + brace if brace >= 0 else node.end_byte
