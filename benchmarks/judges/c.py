"""Clang's view of the public headers: `pip install libclang`.

A name is broken if it is gone, if one of its canonical types is, or if it is no longer `public`,
`static`, `virtual` or implicit. That counts changes which an implicit conversion hides from most
callers, except a new default argument, a new result and a parameter that becomes a pointer or
reference to `const`. System headers are found through `g++`.
"""

import re
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, Index, TranslationUnit

from benchmarks.judges.errors import CannotJudgeError

_TYPES = ("STRUCT_DECL", "CLASS_DECL", "UNION_DECL", "CLASS_TEMPLATE", "ENUM_DECL")
_FUNCTIONS = ("FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "FUNCTION_TEMPLATE")
_ALIASES = ("TYPEDEF_DECL", "TYPE_ALIAS_DECL")
_VALUES = ("FIELD_DECL", "VAR_DECL", *_ALIASES)
_WORDS = ("public", "static", "virtual", "converting")
_WRITTEN = "written as "  # comes before a type whose aliases are not expanded
#: The types and properties of each name, and the bases of a class.
Api = dict[str, set[str]]


def breaks(old: Path, new: Path) -> list[str]:
    before, after = _api(old), _api(new)
    for forms in after.values():
        forms.update(
            [narrower for form in forms if _WRITTEN not in form for narrower in _also_serves(form)]
        )
    if not before:
        raise CannotJudgeError("it has no headers")
    lost = {
        name: forms - after.get(name, set()) - {"pure", "alias", "own"}
        for name, forms in before.items()
    }
    found = {n for n in before if n not in after or any(_WRITTEN not in form for form in lost[n])}
    found.update(
        name
        for name, forms in after.items()
        if "pure" in forms - before.get(name, set()) and name.rpartition(".")[0] in before
    )
    causes = {name.rpartition(".")[2] for name in found if "alias" in before.get(name, ())}

    def is_echo(name: str) -> bool:
        """Whether it only repeats the break of an inherited member or of an alias in its type."""
        owner, _, member = name.rpartition(".")
        is_own = "own" in before.get(name, set()) | after.get(name, set())
        if not is_own and any(f"{base}.{member}" in found for base in before.get(owner, ())):
            return True
        written = " ".join(form for form in before.get(name, ()) if _WRITTEN in form)
        is_kept = not any(form.startswith((_WRITTEN, *_WORDS)) for form in lost.get(name, ()))
        return is_kept and not (causes - {member}).isdisjoint(re.findall(r"\w+", written))

    return [name for name in found if not is_echo(name)]


def _also_serves(form: str) -> list[str]:
    """Return the types of functions whose callers a function of type `form` serves too."""
    result, bracket, rest = form.partition("(")
    pieces = re.split(r"const (?=[\w: ]+\*)", rest)
    lists = [pieces[0]]
    for piece in pieces[1:8]:
        lists = [start + word + piece for start in lists for word in ("", "const ")]
    lists += [re.sub(r"const ([^,()]+) &", r"\1", rest)]
    return [f"{first}({each}" for first in (result, "void ") for each in lists if bracket]


@cache
def _system() -> list[str]:
    done = subprocess.run(
        ["g++", "-xc++", "-E", "-v", "-"], input="", capture_output=True, text=True
    )
    return [f"-isystem{path}" for path in re.findall(r"(?m)^ (/\S+)$", done.stderr)]


def _api(folder: Path) -> Api:
    root = next((folder / name for name in ("include", "src") if (folder / name).is_dir()), folder)
    found = root.glob("*.h*") if root == folder else root.rglob("*.h*")
    headers = sorted(
        str(path)
        for path in found
        if path.suffix in (".h", ".hpp")
        and not re.search("internal|priv|detail|win32", str(path.relative_to(root)))
    )
    text = "".join(Path(path).read_text(errors="replace") for path in headers)
    is_cpp = re.search(r"(?m)^namespace \w+", text)
    # Headers that the build would generate are left empty, and their export macros too.
    missing = {name for name in re.findall(r'#include "(.+)"', text) if not (root / name).exists()}
    elsewhere = {name: next(folder.rglob(f"include/{name}"), None) for name in missing}
    folders = [f"-I{str(path).removesuffix(name)}" for name, path in elsewhere.items() if path]
    for name in missing:
        (stub := folder / "generated" / name).parent.mkdir(parents=True, exist_ok=True)
        stub.touch()
    exports = [f"-D{name}=" for name in set(re.findall(r"\b[A-Z_]+_(?:EXPORT|API)\b", text))]
    unit = Index.create().parse(
        "all.cc" if is_cpp else "all.c",
        [
            f"-I{root}",
            *folders,
            f"-I{folder}/generated",
            "-ferror-limit=0",
            "-Uunix",
            *exports,
            *_system(),
        ],
        [("all.cc" if is_cpp else "all.c", "".join(f'#include "{h}"\n' for h in headers))],
        TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    api: Api = defaultdict(set)
    for cursor in unit.cursor.get_children():
        if cursor.location.file and cursor.location.file.name in headers:
            _add(cursor, "", api)
    return dict(api)


def _is_named(cursor: Cursor) -> bool:
    return bool(cursor.spelling) and not re.search(r"\((?:unnamed|anonymous)", cursor.spelling)


def _rename_members(typedef: Cursor, prefix: str, api: Api) -> None:
    """Move the members of `typedef struct tag {...} name;` to the name that users write."""
    record = typedef.underlying_typedef_type.get_declaration()
    if record.is_definition() and record in list(typedef.get_children()):
        tag = f"{prefix}{record.spelling}."
        for name in [name for name in api if name.startswith(tag)]:
            api[f"{prefix}{typedef.spelling}.{name.removeprefix(tag)}"] = api.pop(name)


def _macro_arity(cursor: Cursor) -> list[str]:
    """Return the number of parameters, if `cursor` is a macro that has a fixed number."""
    tokens = list(cursor.get_tokens())
    head = "".join(token.spelling for token in tokens[1:]).partition(")")[0]
    is_called = head[:1] == "(" and tokens[0].extent.end.offset == tokens[1].extent.start.offset
    return [f"{len(re.findall(r'[(,][^,]', head))} parameters"] * (is_called and "..." not in head)


def _add(cursor: Cursor, prefix: str, api: Api) -> None:
    kind, name = cursor.kind.name, cursor.spelling
    if kind in ("STRUCT_DECL", "CLASS_DECL"):  # a specialization has its arguments
        name = re.sub(r" (?=[*&>\[])", "", cursor.displayname)
    if cursor.access_specifier == AccessSpecifier.PRIVATE or name in ("detail", "internal"):
        return
    if kind in _FUNCTIONS and cursor.availability.name == "NOT_AVAILABLE":
        return
    is_named = _is_named(cursor)
    if kind in ("NAMESPACE", "LINKAGE_SPEC", "UNEXPOSED_DECL", *_TYPES):
        if kind in _TYPES and is_named and not cursor.is_definition() and prefix:
            return
        if kind in _TYPES and is_named:
            api[prefix + name].update(["defined"] * cursor.is_definition())
            is_open = kind == "ENUM_DECL" and not cursor.is_scoped_enum()
            prefix += "" if is_open else f"{name}."
        children = list(cursor.get_children())
        # The members of an unnamed struct belong to the field that has it as its type.
        fields = {
            type.hash: f"{field.spelling}."
            for field in children
            if field.kind.name == "FIELD_DECL" and _is_named(field)
            for type in field.get_children()
            if type.kind.name in ("STRUCT_DECL", "UNION_DECL") and not _is_named(type)
        }
        for child in children:
            _add(child, prefix + fields.get(child.hash, ""), api)
        kinds = {child.kind.name for child in children}
        if "CXX_METHOD" in kinds and "CONSTRUCTOR" not in kinds and kind in _TYPES:
            api[f"{prefix}constructor"].update(["own", "void ()"])
    elif kind == "CXX_BASE_SPECIFIER":
        base = name.rpartition(":")[2]
        api[prefix[:-1]].add(base)
        for member in [each for each in api if each.startswith(f"{base}.")]:
            if not member.endswith(".constructor"):
                api[prefix + member.removeprefix(f"{base}.")] |= api[member] - {"pure", "own"}
    elif kind == "ENUM_CONSTANT_DECL" or (
        kind == "MACRO_DEFINITION" and not re.search(r"_H(?:PP)?_*$|_INCLUDED|_H_\w+$", name)
    ):
        api[prefix + name].update(["named", *_macro_arity(cursor)])
    elif kind in (*_FUNCTIONS, *_VALUES) and cursor.semantic_parent == cursor.lexical_parent:
        type = re.sub(r"\((?:unnamed|anonymous)[^)]*\)", "", cursor.type.get_canonical().spelling)
        forms = api[prefix + ("constructor" if kind == "CONSTRUCTOR" else name)]
        if "own" not in forms:  # it hides what was inherited
            forms.clear()
        type = re.sub(r"\b(?:struct|enum|union) | noexcept", "", type).replace("(void)", "()")
        written = cursor.underlying_typedef_type if kind in _ALIASES else cursor.type
        properties = {
            "alias": kind in _ALIASES,
            "pure": cursor.is_pure_virtual_method(),
            "public": cursor.access_specifier == AccessSpecifier.PUBLIC,
            "static": cursor.is_static_method(),
            "virtual": cursor.is_virtual_method(),
            f"converting {type}": cursor.is_converting_constructor(),
        }
        forms.update(["own", type, _WRITTEN + written.spelling], filter(properties.get, properties))
        if kind == "TYPEDEF_DECL":
            _rename_members(cursor, prefix, api)
        arguments = list(cursor.get_arguments())
        while arguments and any(each.spelling == "=" for each in arguments.pop().get_tokens()):
            listed = ", ".join(
                each.get_canonical().spelling
                for each in list(cursor.type.argument_types())[: len(arguments)]
            )
            forms.add(f"{type.partition('(')[0]}({listed}){type.rpartition(')')[2]}")
