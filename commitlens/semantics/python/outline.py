"""Reduce a module to the statements that bind its names, without bodies.

Two versions with equal outlines have the same API. Griffe reads the outline in place of the source.
"""

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from keyword import iskeyword
from typing import NamedTuple

from commitlens.regex import lazy_regex
from commitlens.semantics.python.statements import guess_names, split_statements

MAX_BYTES = 2 * 1024 * 1024

#: The values that an outline gives to names which exist but are not offered to users, and to
#: names which `__getattr__` serves. `OVERRIDE` decorates a method that also exists in a base.
INCIDENTAL, SERVED, OVERRIDE = "'incidental'", "'served'", "override"
#: The value of a name whose statement does not parse.
UNREAD = "'unread'"
#: The keys of `Details.annotations` that are no parameter.
RESULT, VALUE = "->", ":"

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Definition = _Function | ast.ClassDef
_INCIDENTAL_CALLS = {"TypeVar", "ParamSpec", "TypeVarTuple", "getLogger", "get_logger"}
_FIELD_MARKERS = lazy_regex(r"\b(?:ClassVar|KW_ONLY)\b")
_PLAIN_TYPES = {"none", "bool", "int", "float", "str", "bytes", "list", "dict", "set", "tuple"}
_OF_ANY_TYPE = (
    ast.Call | ast.Name | ast.Attribute | ast.Subscript | ast.IfExp | ast.BoolOp | ast.GeneratorExp
)
_DEPRECATED = lazy_regex(r"(?i)\A\W*+deprecated\b|\.\. deprecated::")
_OF_PARAMETERS = lazy_regex(r"(?i)arg|param|keyword|positional")
_LINE_NUMBER = lazy_regex(r" \(detected at line \d++\)| on line \d++")
_BLOCKS = ("handlers", "orelse", "body", "finalbody")
# The line break above a top-level definition or its first decorator. A string may hold one too.
_DEFINITION = lazy_regex(r"\n(?=@|(?:class|def|async def) )")


@dataclass(slots=True)
class Details:
    """What one definition says, besides the names and defaults that griffe is given."""

    #: Counted from the start of its top-level block.
    line: int = field(compare=False)
    decorators: tuple[str, ...] = ()
    #: By parameter, `RESULT` or `VALUE`; empty where none is written.
    annotations: dict[str, str] = field(default_factory=dict)
    value: str = ""
    deprecated: bool = False
    #: Whether `await` or `async for` may take what a plain function returns.
    may_be_awaited: bool = field(default=False, compare=False)
    is_generator: bool = field(default=False, compare=False)
    members: dict[str, list["Details"]] = field(default_factory=dict)


class _Block(NamedTuple):
    statements: list[ast.stmt]
    details: dict[str, list[Details]]
    lines: int
    #: If it does not parse: its text, the line of the error in it, and the error.
    error: tuple[str, int, str] | None = None


@dataclass
class Outline:
    #: The source that binds each name. A wildcard import is under "*" and its module.
    statements: dict[str, str] = field(default_factory=dict)
    #: The names in `__all__`, and those imported in a way that only a re-export explains.
    exported: set[str] = field(default_factory=set)
    #: The names in `__all__`, if it is there and holds only literals.
    all: set[str] | None = None
    #: Whether the module defines no function or class of its own.
    only_imports: bool = True
    #: Whether `__getattr__` answers for names that the source does not list.
    serves_any: bool = False
    #: Each name's definitions. There are several for overloads, setters and alternatives.
    details: dict[str, list[Details]] = field(default_factory=dict)
    #: The text of each statement that does not parse.
    unread: set[str] = field(default_factory=set)
    #: The line and the error for each of those.
    errors: dict[str, tuple[int, str]] = field(default_factory=dict, compare=False)
    #: The number of lines above the block that last defines each name.
    offsets: dict[str, int] = field(default_factory=dict, compare=False)
    content: bytes = field(default=b"", compare=False, repr=False)

    def find(self, path: Sequence[str]) -> tuple[list[Details], int | None]:
        """Return the definitions of a name or member, the one that counts last, and its line."""
        found = self.details.get(path[0], [])
        for name in path[1:]:
            found = found[-1].members.get(name, []) if found else []
        return found, found[-1].line + self.offsets[path[0]] if found else None

    def uses(self, name: str) -> bool:
        """Whether the module's own functions or classes refer to `name`."""
        return name in self._used

    @cached_property
    def _tree(self) -> ast.Module:
        if not self.unread:
            return _parse(self.content)
        texts = split_statements(decode_source(self.content))
        return _parse(
            "\n".join("\n" * t.count("\n") if t.strip() in self.unread else t for t in texts)
        )

    @cached_property
    def _used(self) -> set[str]:
        scopes = (n for n in _flatten(self._tree.body) if isinstance(n, _Definition))
        return {node.id for s in scopes for node in ast.walk(s) if isinstance(node, ast.Name)}


def is_private(dotted: str) -> bool:
    return dotted.startswith("_") or "._" in dotted


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Outliner:
    """Outlines modules. A top-level block that several versions share is parsed only once."""

    def __init__(self) -> None:
        self._blocks: dict[str, _Block] = {}

    def outline(self, content: bytes | None) -> Outline | str:
        """Return the outline of a module's source, or the reason why there is none."""
        if content is None:
            return "the clone lacks its content"
        if len(content) > MAX_BYTES:
            return f"it is over {MAX_BYTES >> 20} MiB"
        try:
            return _joined(self._cut(decode_source(content)), content)
        except (SyntaxError, ValueError, LookupError):
            return "its encoding is not known"
        except (RecursionError, MemoryError):
            return "it is nested too deeply"

    def _cut(self, source: str) -> list[_Block]:
        blocks = list(map(self._block, _split(source)))
        if not any(block.error for block in blocks):
            return blocks
        # A cut inside a string leaves it unclosed. Only the whole file tells a real error.
        whole = self._block(source)
        return list(map(self._block, split_statements(source))) if whole.error else [whole]

    def _block(self, text: str) -> _Block:
        if text not in self._blocks:
            lines = text.count("\n") + 1
            try:
                body = _parse(text).body
            except (SyntaxError, ValueError) as error:
                line, why = getattr(error, "lineno", 1) or 1, getattr(error, "msg", str(error))
                names = "\n".join(f"{name} = {UNREAD}" for name in guess_names(text))
                # Line numbers in the message count from the statement, not from the file.
                problem = text.strip(), line, _LINE_NUMBER.sub("", why)
                self._blocks[text] = _Block(_parse(names).body, {}, lines, problem)
            else:
                details = _details(body)  # first, as `_reduced` drops annotations
                self._blocks[text] = _Block(list(map(_reduced, body)), details, lines)
        return self._blocks[text]


def _joined(blocks: list[_Block], content: bytes) -> Outline:
    result = _module([node for block in blocks for node in block.statements], content)
    offset = 0
    for block in blocks:
        for name, details in block.details.items():
            result.details[name] = result.details.get(name, []) + details
            result.offsets[name] = offset
        if block.error:
            text, line, why = block.error
            result.unread.add(text)
            result.errors[text] = offset + line, why
        offset += block.lines
    return result


def _details(body: list[ast.stmt], in_class: bool = False) -> dict[str, list[Details]]:
    found: dict[str, list[Details]] = {}
    for node in _flatten(body):
        for name in _bound(node):
            is_hidden = is_private(name) and not (is_dunder(name) and isinstance(node, _Function))
            if (in_class and is_hidden) or (is_hidden and not isinstance(node, _Definition)):
                continue
            own, others = Details(node.lineno), found.setdefault(name, [])
            if isinstance(node, _Definition):
                own.decorators = tuple(map(_text, node.decorator_list))
                own.deprecated = _is_deprecated(node)
            if isinstance(node, ast.ClassDef):
                own.members = _details(node.body, in_class=True)
                own.deprecated |= any(
                    d.deprecated
                    for key in ("__init__", "__new__")
                    for d in own.members.get(key, ())
                )
            elif isinstance(node, _Function):
                own.annotations = {a.arg: _annotation(a.annotation) for a in _arguments(node)}
                own.annotations[RESULT] = _annotation(node.returns)
                own.may_be_awaited, own.is_generator = _results(node, own.annotations[RESULT])
            else:
                own.annotations[VALUE] = _annotation(getattr(node, "annotation", None))
                own.value = _text(getattr(node, "value", None))
            is_accessor = any(d.endswith((".setter", ".deleter")) for d in own.decorators)
            is_minor = is_accessor or (others and _wraps(node, name))
            others.insert(0 if is_minor else len(others), own)
    return found


def _results(node: _Function, result: str) -> tuple[bool, bool]:
    """Return whether a function may return something to await, and is an async generator."""
    body = _flatten(node.body)
    if isinstance(node, ast.AsyncFunctionDef):
        return True, any(isinstance(getattr(each, "value", None), ast.Yield) for each in body)
    if set(map(_last, node.decorator_list)) - {"staticmethod", "classmethod"}:
        return True, False
    results = (each.value for each in body if isinstance(each, ast.Return))
    is_plain = result.partition("[")[0].lower() in _PLAIN_TYPES
    return not is_plain and any(isinstance(value, _OF_ANY_TYPE) for value in results), False


def _text(node: ast.expr | None) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str | None):
        return repr(node.value)
    return "" if node is None else _dotted(node) or ast.unparse(node)


def _annotation(node: ast.expr | None) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return " ".join(node.value.split())
    return _text(node)


def _is_deprecated(node: _Definition) -> bool:
    """Whether a decorator or the docstring says so, or the body always warns of it."""
    words = list(map(_last, node.decorator_list))
    for statement in node.body:
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.Call) and "warn" in _last(call):
            words += map(_last, [call, *call.args, *(k.value for k in call.keywords)])
    docstring = ast.get_docstring(node, clean=False) or ""
    if "eprecated" in docstring and _DEPRECATED.search(docstring):
        return True
    return any("deprecat" in w.lower() and not _OF_PARAMETERS.search(w) for w in words)


def _arguments(node: _Function) -> list[ast.arg]:
    every = node.args
    named = *every.posonlyargs, *every.args, *every.kwonlyargs
    return [argument for argument in (*named, every.vararg, every.kwarg) if argument]


class _Reduced(ast.stmt):
    """A top-level function or class, of which only the outline is kept."""

    name: str
    text: str
    is_function: bool


def _reduced(node: ast.stmt) -> ast.stmt:
    """Return `node`, or its outline if no other statement of the module can affect that."""
    if not isinstance(node, _Definition) or node.name == "__getattr__":
        return node
    if isinstance(node, _Function) and node.decorator_list:  # perhaps one of several overloads
        return node
    reduced = _Reduced()
    reduced.name, reduced.is_function = node.name, isinstance(node, _Function)
    reduced.text = _class(node) if isinstance(node, ast.ClassDef) else _function(node)
    return reduced


def _split(source: str) -> Iterator[str]:
    """Yield the source in blocks, each but the first starting with a top-level definition."""
    decorators = []
    for piece in _DEFINITION.split(source):
        decorators.append(piece)
        if not piece.startswith("@"):
            yield "\n".join(decorators)
            decorators = []
    yield "\n".join(decorators)


def _parse(content: bytes | str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(content)


def _module(top: list[ast.stmt], content: bytes) -> Outline:
    hook = next((node for node in top if "__getattr__" in _bound(node)), None)
    # A package that loads its names on first use lists them for type checkers.
    body = list(_flatten(top, type_checking=hook is not None))
    result = Outline(_statements(body, in_class=False), content=content)
    result.only_imports = not any(isinstance(node, _Definition | _Reduced) for node in body)
    result.exported, closed = _all(body)
    result.all = set(result.exported) if closed else None
    for node in body:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = alias.asname or alias.name
                private = node.module != "__future__" and is_private(node.module or "")
                if alias.asname == alias.name or (private and _occurs_once(name, content)):
                    result.exported.add(name)
    if hook:
        for name in _served(hook, body):
            result.statements.setdefault(name, f"{name} = {SERVED}")
        refuses = any(isinstance(node, ast.Raise | ast.Subscript) for node in ast.walk(hook))
        result.serves_any = isinstance(hook, _Function) and not refuses
    return result


def _occurs_once(name: str, content: bytes) -> bool:
    first = content.find(name.encode())
    return content.find(name.encode(), first + 1) < 0


def _flatten(body: list[ast.stmt], type_checking: bool = True) -> Iterator[ast.stmt]:
    """Yield the statements that may run in a scope, with fallbacks before what they stand for."""
    for node in body:
        if isinstance(node, ast.Match):
            yield node
            for case in node.cases:
                yield from _flatten(case.body, type_checking)
        elif not hasattr(node, "body") or isinstance(node, _Definition):
            yield node
        elif isinstance(node, ast.If) and _never_runs(node.test, type_checking):
            yield from _flatten(node.orelse, type_checking)
        else:
            for block in _BLOCKS:
                if inner := getattr(node, block, None):
                    yield from _flatten(inner, type_checking)


def _never_runs(test: ast.expr, type_checking: bool) -> bool:
    if isinstance(test, ast.Compare):
        return _last(test.left) == "__name__" and isinstance(test.ops[0], ast.Eq)
    return not type_checking and _last(test) == "TYPE_CHECKING"


def _last(node: ast.AST | None) -> str:
    """Return `b` for `a.b` and `a.b()`."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _dotted(node: ast.AST | None) -> str | None:
    if isinstance(node, ast.Attribute):
        return (left := _dotted(node.value)) and f"{left}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _targets(node: ast.stmt) -> Iterator[ast.expr]:
    todo: list[ast.expr] = []
    if isinstance(node, ast.Assign):
        todo = node.targets[::-1]
    elif isinstance(node, ast.AnnAssign):
        todo = [node.target]
    elif type(node).__name__ == "TypeAlias":  # from Python 3.12
        todo = [vars(node)["name"]]
    while todo:
        target = todo.pop()
        if isinstance(target, ast.Tuple | ast.List):
            todo += target.elts[::-1]
        else:
            yield target


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, _Definition | _Reduced):
        return [node.name]
    return [target.id for target in _targets(node) if isinstance(target, ast.Name)]


def _statements(body: list[ast.stmt], in_class: bool) -> dict[str, str]:
    found: dict[str, str] = {}
    continued: set[str] = set()
    for node in body:
        if isinstance(node, ast.Import):
            for alias in node.names:
                found[alias.asname or alias.name.partition(".")[0]] = f"import {ast.unparse(alias)}"
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            source = "." * node.level + (node.module or "")
            for alias in node.names:
                name = f"*{source}" if alias.name == "*" else alias.asname or alias.name
                found[name] = f"from {source} import {ast.unparse(alias)}"
        elif isinstance(node, ast.Delete):
            for target in node.targets:
                found.pop(_dotted(target) or "", None)
        elif isinstance(node, _Reduced):
            is_function = node.is_function
            follows = is_function and node.name in found and node.name in continued
            found[node.name] = f"{found[node.name]}\n{node.text}" if follows else node.text
            continued = set() if is_function else continued
        elif isinstance(node, ast.ClassDef):
            found[node.name] = _class(node)
        elif isinstance(node, _Function):
            decorators = set(map(_last, node.decorator_list))
            if in_class and is_private(node.name) and not is_dunder(node.name):
                continue
            if node.name in found and (
                node.name in continued or decorators & {"setter", "deleter"}
            ):
                found[node.name] += "\n" + _function(node)
            else:
                found[node.name] = _function(node)
            continued = {node.name} if "overload" in decorators else set()
        else:
            for name in _bound(node):
                if name != "__all__" and not (name in found and _wraps(node, name)):
                    found[name] = _assignment(node, name, in_class)
    return found


def _wraps(node: ast.stmt, name: str) -> bool:
    """Whether this is `name = decorator(name)`."""
    value = getattr(node, "value", None)
    decorates = isinstance(value, ast.Call) and name in map(_dotted, value.args)
    return decorates and _last(value) not in ("property", "staticmethod", "classmethod")


def _assignment(node: ast.stmt, name: str, in_class: bool) -> str:
    value = getattr(node, "value", None)
    if isinstance(value, ast.Constant) and value.value == UNREAD.strip("'") and not in_class:
        return f"{name} = {UNREAD}"
    if in_class and isinstance(node, ast.AnnAssign):
        marker = _FIELD_MARKERS.search(ast.unparse(node.annotation))
        default = f" = {ast.unparse(value)}" if value else ""
        return f"{name}: {f'{marker[0]}_' if marker else 'object'}{default}"
    if isinstance(value, ast.Call) and _last(value) in _INCIDENTAL_CALLS:
        return f"{name} = {INCIDENTAL}"
    return f"{name} = {_dotted(value) or '...'}"


def _function(node: _Function) -> str:
    for argument in _arguments(node):
        argument.annotation = None
    lines = [
        f"@{'typing.overload' if _last(decorator) == 'overload' else name}"
        for decorator in node.decorator_list
        if (name := _dotted(decorator.func if isinstance(decorator, ast.Call) else decorator))
    ]
    if any(_calls_super(statement, node.name) for statement in _flatten(node.body)):
        lines.append(f"@{OVERRIDE}")
    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    return "\n".join([*lines, f"{keyword} {node.name}({ast.unparse(node.args)}): ..."])


def _calls_super(statement: ast.stmt, name: str) -> bool:
    value = getattr(statement, "value", None)
    while isinstance(value, ast.Call | ast.Await | ast.Attribute):
        inner = value.func if isinstance(value, ast.Call) else value.value
        if isinstance(value, ast.Attribute) and value.attr == name and _last(inner) == "super":
            return True
        value = inner
    return False


def _class(node: ast.ClassDef) -> str:
    body = list(_flatten(node.body))
    members = _statements(body, in_class=True)
    methods = (method for method in body if isinstance(method, _Function))
    attributes: dict[str, str] = {}
    for method in sorted(methods, key=lambda method: method.name != "__init__"):
        for statement in _flatten(method.body):
            for target in _targets(statement):
                if isinstance(target, ast.Attribute) and _dotted(target.value) == "self":
                    value = "..." if method.name == "__init__" else INCIDENTAL
                    attributes.setdefault(target.attr, value)
    for name, value in sorted(attributes.items()):
        if not is_private(name):
            members.setdefault(name, f"{name} = {value}")
    bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
    lines = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
    lines.append(f"class {node.name}({', '.join(map(ast.unparse, [*bases, *node.keywords]))}):")
    return "\n".join(lines) + "\n".join(["", *members.values(), "pass"]).replace("\n", "\n ")


def _all(body: list[ast.stmt]) -> tuple[set[str], bool]:
    """Return the literal names in `__all__`, and whether they are all that it holds."""
    parts: list[ast.expr] = []
    for node in body:
        value = getattr(node, "value", None)
        if value and "__all__" in (*_bound(node), _dotted(getattr(node, "target", None))):
            parts.append(value)
        elif isinstance(value, ast.Call) and _dotted(value.func) in (
            "__all__.extend",
            "__all__.append",
        ):
            parts += value.args
    nodes = [node for part in parts for node in ast.walk(part)]
    computed = any(isinstance(node, ast.Name) for node in nodes)
    computed |= any(isinstance(part, ast.Constant) and _text(part) == UNREAD for part in parts)
    return _names(nodes), bool(parts) and not computed


def _served(hook: ast.stmt, body: list[ast.stmt]) -> list[str]:
    """Return the names that `__getattr__` compares with, or looks up in a table."""
    tables = {name: getattr(node, "value", None) for node in body for name in _bound(node)}
    found: list[ast.AST | None] = []
    for node in ast.walk(hook):
        if isinstance(node, ast.Compare):
            found += node.comparators
        elif isinstance(node, ast.MatchValue):
            found.append(node.value)
        elif isinstance(node, ast.Name):
            found.append(tables.get(node.id))
        elif isinstance(node, ast.Dict):
            found.append(node)
    items: list[ast.AST | None] = []
    for value in found:
        if isinstance(value, ast.Call) and value.args and not _names(value.args[:1]):
            value = value.args[0]  # as in `frozenset({...})`
        items += getattr(value, "keys", None) or getattr(value, "elts", [value])
    return sorted(_names(items))


def _names(nodes: Sequence[ast.AST | None]) -> set[str]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {v for v in values if isinstance(v, str) and v.isidentifier() and not iskeyword(v)}
