"""The reader for Bazel's repository rules and modules."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import count

from commitlens.semantics.dependencies.git_sources import checkout_entry, download_entry, pin
from commitlens.semantics.dependencies.listing import ANY, Entry, FindManifest, Listing
from commitlens.semantics.dependencies.syntax import MAX_VALUE

_GIT_RULES = ("git_repository", "new_git_repository", "git_override")
_ARCHIVE_RULES = ("http_archive", "new_http_archive", "archive_override")

#: The strings that each name holds: one, or those of a list. `NAME['key']` is a name too.
Constants = dict[str, list[str]]


def read_bazel(text: str, _: FindManifest) -> Listing:
    """Read the rules that fetch, also through `maybe`, with the constants of the same file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
            tree = ast.parse(text)
    except (SyntaxError, MemoryError) as error:
        raise ValueError(f"it is not Starlark: {error}") from error
    listing = Listing()
    constants: Constants = {}
    for statement in sorted(tree.body, key=lambda node: isinstance(node, ast.FunctionDef)):
        # A function runs once the file's constants are set, and keeps its own to itself.
        known = dict(constants) if isinstance(statement, ast.FunctionDef) else constants
        for node in _in_order(statement):
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                _assign(node.targets[0].id, node.value, known)
            elif isinstance(node, ast.Call) and (entry := _entry(node, known)):
                listing.entries.append(entry)
    return listing.keeping_rest(text)


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _in_order(child)


def _assign(name: str, value: ast.expr, constants: Constants) -> None:
    if isinstance(value, ast.Dict):
        for key, inner in zip(value.keys, value.values, strict=True):
            if key:
                _assign(f"{name}[{ast.unparse(key)}]", inner, constants)
    else:
        constants[name] = _strings(value, constants)


def _entry(call: ast.Call, constants: Constants) -> Entry | None:
    names = [getattr(n, "id", None) or getattr(n, "attr", "") for n in [call.func, *call.args[:1]]]
    rule = (names[-1] if names[0].endswith("maybe") else names[0]).lstrip("_")
    if rule not in (*_GIT_RULES, *_ARCHIVE_RULES, "bazel_dep"):
        return None
    lists = {keyword.arg: _strings(keyword.value, constants) for keyword in call.keywords}
    given = {key: strings[0] for key, strings in lists.items() if strings}
    if not (name := given.get("name") or given.get("module_name")):
        return None
    if rule == "bazel_dep":
        return Entry(name, given.get("version") or ANY, True, "dev_dependency" in given, rule)
    if rule in _ARCHIVE_RULES:
        urls = lists.get("url", []) + lists.get("urls", [])
        return download_entry("bazel", name, urls) if urls else None
    url, branch = given.get("remote", ""), given.get("branch") or None
    ref = given.get("commit") or given.get("tag", "")
    return checkout_entry(name, url, ref or branch or ANY, pin("bazel", name, url, ref, branch))


def _strings(node: ast.expr, constants: Constants) -> list[str]:
    """Return the strings of a list, or the one that an expression gives. Unknown is `${NAME}`."""

    def text(part: ast.expr) -> str:
        return "".join(_strings(part, constants)[:1])

    match node:
        case ast.Constant(value):
            return [str(value)] if value else []
        case ast.List(items) | ast.Tuple(items):
            return [text(item) for item in items]
        case ast.BinOp(left, ast.Add(), right):
            value = text(left) + text(right)
        case ast.BinOp(left, ast.Mod(), right):
            parts = iter(_strings(right, constants))
            value = re.sub("%[sd]", lambda match: next(parts, match[0]), text(left))
        case ast.Call(ast.Attribute(template, "format"), positional, keywords):
            fields = {str(place): text(part) for place, part in enumerate(positional)}
            fields |= {str(keyword.arg): text(keyword.value) for keyword in keywords}
            places = map(str, count())
            value = re.sub(
                r"\{(\w*+)\}", lambda m: fields.get(m[1] or next(places), m[0]), text(template)
            )
        case _:
            written = ast.unparse(node)
            return constants.get(written, [f"${{{written}}}"])
    return [value[:MAX_VALUE]]
