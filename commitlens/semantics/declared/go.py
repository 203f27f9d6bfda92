"""Go exports the capitalised names of a package that is neither `main` nor internal.

The rules are those of golang.org/x/exp/apidiff.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import (
    ALIAS,
    MINIMUM,
    REACHED,
    UNREAD,
    Declaration,
    Language,
    Parameter,
    Sources,
    Table,
    Types,
    Verdict,
)
from commitlens.semantics.declared.resolve import DEPTH, NAME
from commitlens.semantics.declared.syntax import children, code, comments_above, line_of, top_level
from commitlens.semantics.grammars import GRAMMARS, field, text

if TYPE_CHECKING:
    from tree_sitter import Node

_SYNONYMS = {"interface{}": "any", "uint8": "byte", "int32": "rune"}
_TYPES = ("struct", "interface", "type", ALIAS)
_ERROR = Declaration(
    "error", "interface", "", is_exhaustive=True,
    members=[Declaration("Error", "method", "", type="string", parameters=[], required=True)],
)  # fmt: skip


#: The build tags that the go command sets by itself.
_PLATFORM = lazy_regex(
    r"go1\.\d+|cgo|gc|gccgo|unix|linux|darwin|windows|\w+bsd|dragonfly|solaris|illumos|aix|zos|plan9"
    r"|android|ios|js|wasip1|wasm|386|amd64|arm(?:64)?|loong64|mips\w*|ppc64\w*|riscv64|s390x"
)


def read(source: bytes, path: str) -> list[Declaration]:
    if path.endswith("go.mod"):
        return list(_settings(source.decode(errors="replace"), path))
    if re.search(rb"(?m)^(?:package main\b|//go:build ignore\b)", source):
        return []
    found: list[Declaration] = []
    for node in top_level(source, GRAMMARS["Go"], path):
        if isinstance(node, Declaration):
            node.is_public = not re.match(r"(?:var|const|func) [a-z_]", node.rest)
            found.append(node)
        else:
            found += _declared(node, path)
    constraint = re.search(rb"(?m)^//(?:go:| \+)build (.{1,300})", source)
    tags = (
        re.findall(r"(?<![!\w.])[\w.]+", constraint[1].decode(errors="replace"))
        if constraint
        else []
    )
    if tags and not any(map(_PLATFORM.fullmatch, tags)):
        for own in (each for declared in found for each in (declared, *declared.members)):
            own.doubt = f"it is built only with the tag `{tags[0]}`"
    return found


def _settings(manifest: str, path: str) -> Iterator[Declaration]:
    for match in re.finditer(r'(?m)^(module|go) +"?([^\s"]+)', manifest):
        line = manifest.count("\n", 0, match.start()) + 1
        if match[1] == "go":
            yield Declaration("go", MINIMUM, path, line, type=match[2])
        else:
            yield Declaration(
                "module", "module", path, line, promises=frozenset({f"imported as `{match[2]}`"})
            )


def _declared(node: Node, path: str) -> Iterator[Declaration]:
    """Yield what one statement declares. A method comes as the one member of a "receiver"."""
    if node.type == "function_declaration" and field(node, "name")[:1].isupper():
        yield _function(node, "function", path)
    elif node.type == "method_declaration" and field(node, "name")[:1].isupper():
        for receiver in children(node.child_by_field_name("receiver"), "parameter_declaration"):
            owner, _, generics = field(receiver, "type").partition("[")
            method = _function(node, "method", path)
            method.promises = frozenset(() if owner[0] == "*" else ["a method of the value"])
            names = [Parameter(name, "") for name in re.findall(r"\w+", generics)]
            yield Declaration(owner.lstrip("*"), "receiver", path, generics=names, members=[method])
    for group in (node, *children(node, "var_spec_list", "import_spec_list")):
        for spec in children(group, "import_spec"):
            imported = field(spec, "path").strip('"`')
            name = field(spec, "name") or re.sub(r"[/.]v\d+$", "", imported).rpartition("/")[2]
            yield Declaration(name, "import", path, is_public=False, rest=imported)
        for spec in children(group, "type_spec", "type_alias"):
            yield _type(spec, path)
        yield from _values(children(group, "const_spec", "var_spec"), path)


def _named(node: Node, name: str, kind: str, path: str) -> Declaration:
    statement = node.parent if node.parent and node.type.endswith(("_spec", "_alias")) else node
    comments = comments_above(node) or comments_above(statement)
    return Declaration(
        name, kind, path, line_of(node), name[:1].isupper(), deprecated="Deprecated:" in comments
    )


def _values(specs: list[Node], path: str) -> Iterator[Declaration]:
    """Yield constants and variables. A constant with no value repeats the one above it."""
    type, value = "", ""
    for place, spec in enumerate(specs):
        is_constant = spec.type == "const_spec"
        if not is_constant or field(spec, "value"):
            type, value = _written(spec), code(spec.child_by_field_name("value"))
        for name in map(text, spec.children_by_field_name("name")):
            own = _named(spec, name, "constant" if is_constant else "variable", path)
            own.type = type or None
            if is_constant:
                own.promises, own.rest = (
                    frozenset({"a constant"}),
                    re.sub(r"\biota\b", str(place), value),
                )
            elif not type:  # what makes the value decides its type
                own.rest = re.split(r"[^&\w.\[\]*]", re.sub(r'^["`].*', "string", value))[0]
                own.rest = (
                    "error"
                    if own.rest in ("errors.New", "fmt.Errorf")
                    else re.sub(r"^\d+$", "int", own.rest)
                )
            if own.is_public:
                yield own


def _type(spec: Node, path: str) -> Declaration:
    node = spec.child_by_field_name("type")
    kind = {"struct_type": "struct", "interface_type": "interface"}.get(node.type if node else "")
    kind = ALIAS if spec.type == "type_alias" else "interface" if text(node) == "any" else kind
    own = _named(spec, field(spec, "name"), kind or "type", path)
    own.generics = _parameters(spec.child_by_field_name("type_parameters"))
    if kind == "interface":
        own.members = [_function(each, "method", path) for each in children(node, "method_elem")]
        for method in own.members:
            method.required, method.promises = True, frozenset({"a method of the value"})
        elements = [code(each) for each in children(node, "type_elem")]
        own.bases = [each for each in elements if not re.search(r"[|~]", each)]
        own.rest = "; ".join(each for each in elements if each not in own.bases)
        own.is_exhaustive = all(method.is_public for method in own.members)
        own.promises = frozenset(["an interface", *["open to implement"] * own.is_exhaustive])
    elif kind == "struct":
        for fields in children(node, "field_declaration_list"):
            for each in children(fields, "field_declaration"):
                type = _written(each)
                names = [text(name) for name in each.children_by_field_name("name")]
                if not names:
                    own.bases.append(type)
                    names = [type.partition("[")[0].rpartition(".")[2]]
                    type = "*" * text(each).startswith("*") + type
                members = (_named(each, name, "field", path) for name in names)
                own.members += [replace(member, type=type) for member in members]
        own.promises = frozenset({"a struct"})
    else:
        own.type = _written(spec)
    return own


def _written(node: Node, name: str = "type") -> str:
    """Return the type that `node` declares, without the names of a function type's parameters."""
    type = node.child_by_field_name(name)
    written = code(type)
    if "func" in written or "struct" in written:
        written = code(type, without=("identifier", "raw_string_literal"))
    return re.sub(
        r"interface ?\{ ?\}|\b(?:uint8|int32)\b",
        lambda m: _SYNONYMS[m[0].replace(" ", "")],
        written,
    )


def _function(node: Node, kind: str, path: str) -> Declaration:
    own = _named(node, field(node, "name"), kind, path)
    result = node.child_by_field_name("result")
    if result and result.type == "parameter_list":
        types = [parameter.type for parameter in _parameters(result)]
        own.type = types[0] if len(types) == 1 else f"({', '.join(types)})"
    else:
        own.type = _written(node, "result")
    own.parameters = _parameters(node.child_by_field_name("parameters"))
    own.generics = _parameters(node.child_by_field_name("type_parameters"))
    return own


def _parameters(listed: Node | None) -> list[Parameter]:
    found = []
    for node in listed.named_children if listed else ():
        if node.type.endswith("parameter_declaration"):
            is_variadic = node.type.startswith("variadic")
            names = [text(name) for name in node.children_by_field_name("name")] or [""]
            found += [
                Parameter(name, "..." * is_variadic + _written(node), is_variadic) for name in names
            ]
    return found


class _Packages:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._files: dict[str, list[str]] = defaultdict(list)
        for path in sources.tree:
            if path.endswith(".go") and not path.endswith("_test.go"):
                self._files[posixpath.dirname(path)].append(path)
        self._package = cache(self._read_package)

    def table(self, changed: Collection[str]) -> Table:
        table: Table = {}
        for path in filter(_is_importable, changed):
            if path.endswith("go.mod"):
                # A module that comes or goes changes only what its packages export.
                rows = self._sources.declarations(path)
                table |= {(REACHED + path, own.name): [own] for own in rows}
        folders = {posixpath.dirname(path) for path in changed if path.endswith(".go")}
        internal = {folder for folder in folders if not _is_importable(f"{folder}/")}
        for folder in sorted(folders - internal | self._exposing(internal)):
            # The other version may not expose the same packages, so only shared names are compared.
            module = folder if folder in folders else REACHED + folder
            for name, found in self._package(folder).items():
                table[module, name] = list(map(self._with_comparability, found))
        for own in self._reached([own for found in table.values() for own in found]):
            shown = replace(own, is_public=True, doubt="users cannot name the type")
            table[REACHED + posixpath.dirname(own.path), own.name] = [shown]
        return table

    def _with_comparability(self, own: Declaration) -> Declaration:
        """Return a struct with a mark if `==` does not work on it.

        A field of another module's type may have prevented that before, so this only may break.
        """
        is_marked = own.kind == "struct" and own.is_public and self._holds_reference(own, DEPTH)
        return replace(own, rest="fields that cannot be compared") if is_marked else own

    def _holds_reference(self, own: Declaration, depth: int) -> bool:
        """Whether a type is or holds a slice, a map or a function."""
        if own.kind == "struct":
            return any(self._holds_reference(m, depth) for m in own.members if m.kind == "field")
        type = own.type or ""
        named = self.resolve(type, own) if depth and NAME.fullmatch(type) else None
        if named:
            return self._holds_reference(named, depth - 1)
        return type.startswith(("[]", "map[", "func("))

    def _exposing(self, internal: set[str]) -> set[str]:
        """Return the importable packages that mention a type of these internal ones."""
        found: set[str] = set()
        for hidden in internal:
            named = self._package(hidden).items()
            types = [name for name, (own, *_) in named if own.is_public and own.kind in _TYPES]
            mention = re.compile(rf"\.(?:{'|'.join(types)})\b")
            found.update(
                folder
                for folder, paths in (self._files.items() if types else ())
                if _is_importable(f"{folder}/")
                for source in map(self._sources.text, paths)
                if f'/{posixpath.basename(hidden)}"' in source and mention.search(source)
            )
        return found

    def _reached(self, declared: list[Declaration]) -> Iterator[Declaration]:
        """Yield the unexported and internal types that public declarations lead to.

        One that is only embedded or aliased is left out, as its members show under the other name.
        """
        users, seen = [own for own in declared if own.is_public], set[tuple[str, str]]()
        for user in users:
            users += (
                each
                for each in user.members
                if each.is_public
                and (each.parameters is not None or (each.type or "").lstrip("*") not in user.bases)
            )
            merged = [*user.bases, *[user.type] * (user.kind == ALIAS)]
            written = [each.type for each in (*user.generics, *(user.parameters or ()))]
            written += [*user.bases, user.type or "", user.rest * (user.kind == "variable")]
            for name in NAME.findall(" ".join(written)):
                if (own := self.resolve(name, user)) and not own.is_public:
                    users += [own] * ((own.path, own.name) not in seen)
                    seen.add((own.path, own.name))
                    yield from [own] * (name not in merged)

    def _read_package(self, folder: str) -> dict[str, list[Declaration]]:
        """Return a package's declarations by name, the types with their methods."""
        found = [
            own for path in self._files.get(folder, ()) for own in self._sources.declarations(path)
        ]
        receivers: dict[str, list[Declaration]] = defaultdict(list)
        for own in found:
            receivers[own.name] += [own] * (own.kind == "receiver")
        named = defaultdict(list)
        for own in found:
            if own.kind not in ("receiver", "import", UNREAD):
                methods = [_with_names(each, own) for each in receivers[own.name]]
                named[own.name].append(
                    replace(own, members=own.members + methods) if methods else own
                )
        return named

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        package, _, name = name.rpartition(".")
        folder: str | None = posixpath.dirname(user.path)
        if package:
            imports = (own for own in self._sources.declarations(user.path) if own.kind == "import")
            folder = self._folder_of(
                next((own.rest for own in imports if own.name == package), ""), user.path
            )
        found = self._package(folder).get(name, ()) if folder is not None else ()
        own = next(
            (own for own in found if own.kind in _TYPES), _ERROR if name == "error" else None
        )
        if own and not _is_importable(own.path):
            return replace(own, is_public=False)
        # Two packages may each have a type of this name.
        qualifier = posixpath.basename(folder or "") or package
        return replace(own, name=f"{qualifier}.{name}") if own and package else own

    def _folder_of(self, imported: str, path: str) -> str | None:
        """Return the folder of an imported package, if it is in the module that has `path`."""
        while path:
            path = posixpath.dirname(path)
            if module := re.search(
                r'(?m)^module +"?([^\s"]+)', self._sources.text(posixpath.join(path, "go.mod"))
            ):
                is_inside = f"{imported}/".startswith(f"{module[1]}/")
                return (path + imported.removeprefix(module[1])).lstrip("/") if is_inside else None
        return None


def _with_names(receiver: Declaration, owner: Declaration) -> Declaration:
    """Return a receiver's method, with the type parameters named as its type names them."""
    (method,) = receiver.members
    names = {
        a.name: b.name
        for a, b in zip(receiver.generics, owner.generics, strict=False)
        if a.name != b.name
    }
    if not names:
        return method

    def renamed(type: str | None) -> str:
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), type or "")

    parameters = [each._replace(type=renamed(each.type)) for each in method.parameters or ()]
    return replace(method, type=renamed(method.type), parameters=parameters)


def _is_importable(path: str) -> bool:
    folders = path.split("/")[:-1]
    return not any(
        name in ("internal", "testdata") or name.startswith(("_", ".")) for name in folders
    )


def judge_types(types: Types) -> Verdict:
    """Different types break, unless one may be another package's alias of the other."""
    if types.position == "bound":
        return False if types.new == "any" else None
    same_shape = re.sub(r"[\w.]+", "", types.old) == re.sub(r"[\w.]+", "", types.new)
    is_one_name = any(re.fullmatch(r"\w+\.\w+", type) for type in (types.old, types.new))
    if any("." in name for name in types.outside) and (same_shape or is_one_name):
        return None
    # Users cannot write an unexported name, and a declaration may have moved to another package.
    differing = set(NAME.findall(types.old)) ^ set(NAME.findall(types.new))
    bare = [name.rpartition(".")[2] for name in differing - types.outside - {"error"}]
    if same_shape and any(name[0].islower() or bare.count(name) > 1 for name in bare):
        return None
    # Calls may still compile where a parameter became an interface or variadic.
    is_wider = types.new in ("any", f"...{types.old}") or (
        NAME.fullmatch(types.new) and types.new not in types.outside
    )
    return None if types.position == "parameter" and is_wider else True


LANGUAGE = Language(read, _Packages, judge_types=judge_types, optional_parameter=None)
