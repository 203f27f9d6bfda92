import subprocess
import sys
from functools import partial

import pytest

from benchmarks.public_api import listing
from commitlens.git.changes import changed_paths, load
from commitlens.git.clone import Clone
from commitlens.model import Detail, FileChange
from commitlens.semantics.public_api import ApiReader

INIT, CORE, IMPL = "tide/__init__.py", "tide/core.py", "tide/_impl.py"
MARKS = {True: "!", None: "?", False: ""}
READ = "def read(scale): ...\n"


def between(repo, old, warn=pytest.fail, lacking=()):
    """The changes from `old` to HEAD, each with its commit."""
    clone = Clone(repo.path)
    (files,) = changed_paths(clone, [(repo.id(), old)])
    commits = clone.history.walk([repo.id(), f"^{old}"], "--no-merges")
    load(clone, commits, Detail.PATHS)

    def blobs(id):
        return None if id in lacking else clone.read(id)

    reader = ApiReader(blobs)
    changes = reader.changes(files, partial(listing, clone, old), warn)
    reader.attribute(changes, commits, partial(listing, clone))
    return changes


def told(repo, before, after, warn=pytest.fail):
    """Each change as a line, which opens with `!` if it breaks and `?` if it may."""
    old = repo.commit("Before", before)
    new = repo.commit("After", after)
    changes = between(repo, old, warn)
    assert {change.commit for change in changes} <= {new}
    return [f"{MARKS[c.breaking]}{c.name}: {c.message}" for c in changes]


def in_core(repo, before, after):
    lines = told(repo, {INIT: "", CORE: before + "\n"}, {CORE: after + "\n"})
    return [line.replace("tide.core.", "") for line in lines]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a, b=1", "a", "!f: parameter `b` was removed"),
        ("a, b=1, c=2", "a, c=2", "!f: parameter `b` was removed, which shifts `c`"),
        ("a=0, b=1", "n=1, a=0, b=1", "!f: parameter `n` was added, which shifts `a` and `b`"),
        ("a", "a, b", "!f: required parameter `b` was added"),
        ("a", "b", "!f: parameter `a` was renamed to `b`"),
        ("a=1", "a", "!f: parameter `a` is now required"),
        ("a", "*, a", "!f: parameter `a` is now keyword-only"),
        ("a", "a, /", "!f: parameter `a` is now positional-only"),
        ("a", "a, b=1", "f: optional parameter `b` was added"),
        ("*, a=1", "*, n=0, a=1", "f: optional parameter `n` was added"),
        ("a=1", "a=2", "?f: the default of parameter `a` is now `2`, not `1`"),
        ("a, /", "b, /", None),
        ("__a", "b, /", None),
        ("a: int", "a: 'int'", None),
        ("a: int", "a: str", "?f: parameter `a` now takes `str`, not `int`"),
        ("a: A", "a: A | B", "f: parameter `a` now takes `A | B`, not `A`"),
        ("a", "a: int", "f: parameter `a` now takes `int`"),
        ("a, b", "a: int, b: str", "f: its types changed, and allow what they did"),
        ("*args, **kwargs", "*rest, **options", None),
        ("a, _cache=None", "a", None),
    ],
)
def test_parameters(repo, before, after, expected):
    found = in_core(repo, f"def f({before}): ...", f"def f({after}): ...")
    assert found == ([expected] if expected else [])


METHOD = "\n def m(self): ..."
PROPERTY = "class A:\n @property\n def p(self): ..."
RECORD = "from dataclasses import dataclass, field\n@dataclass\nclass A:\n x: int"
DIAMOND = "class _B(_A): ...\nclass _C(_A):\n def m(self): ...\nclass D(_B, _C): ..."
OVERLOADS = "@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...\ndef f(*args): ..."


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("def f(): ...", "def g(): ...", ["!f: function was removed", "g: function was added"]),
        ("def f(): ...", "async def f(): ...", ["!f: is now async"]),
        ("def _f(): ...\nimport os", "T = TypeVar('T')", []),
        ("T = TypeVar('T')", "", ["?T: variable was removed, but it seems to have been internal"]),
        (
            "class A:\n def __hash__(self): ...",
            "class A:\n def __repr__(self): ...",
            ["?A.__hash__: method was removed, but Python does without it"],
        ),
        ("def f(): ...", "def _f(): ...\nf = _f", []),
        ("__all__ = ['f']\nf = g = 1", "__all__ = ['f']\nf = 1", []),
        ("__all__ = ['f']\nf = 1", "__all__ = []", ["!f: variable was removed"]),
        (
            "class A: ...",
            "def __getattr__(n):\n if n == 'A': return 1\n raise KeyError",
            ["?A: class is now a name that `__getattr__` serves"],
        ),
        (
            "class A: ...",
            "def __getattr__(n):\n if n == 'B': return 1\n raise AttributeError",
            ["!A: class was removed", "B: name that `__getattr__` serves was added"],
        ),
        (f"class A:{METHOD}", "class A: ...", ["!A.m: method was removed"]),
        (f"class A:{METHOD}", f"class _B:{METHOD}\nclass A(_B): ...", []),
        (
            f"class _B:{METHOD}\nclass A(_B): ...",
            "class _B: ...\nclass A(_B): ...",
            ["!A.m: method was removed"],
        ),
        ("class A(dict):\n def get(self): ...", "class A(dict): ...", []),
        (
            "class A(KeyError): ...",
            "class A(Exception): ...",
            ["!A: base type `KeyError` was removed"],
        ),
        (
            "class A:\n def __init__(self): self.p = 1",
            PROPERTY,
            ["?A.p: attribute is now a read-only property"],
        ),
        (PROPERTY, "class A:\n def p(self): ...", ["!A.p: read-only property is now a method"]),
        (
            f"{PROPERTY}\n @p.setter\n def p(self, v): ...",
            PROPERTY,
            ["!A.p: property is now a read-only property"],
        ),
        (
            RECORD,
            f"{RECORD}\n y: int",
            ["!A: required parameter `y` was added", "A.y: attribute was added"],
        ),
        (RECORD, f"{RECORD}\n _y: int = field(init=False)", []),
        (
            "class A:\n def __init__(self, x): self.x = x",
            RECORD,
            ["?A: is now written with `@dataclass`", "A.x: now has type `int`"],
        ),
        ("N = 1", "N = 2", ["?N: its value is now `2`, not `1`"]),
        ("N = 'a'", 'N = ("a")', []),
        ("def f(): ...", "@cache\ndef f(): ...", ["?f: is now written with `@cache`"]),
        ("def f(): ...", "@deprecated('')\ndef f(): ...", ["f: is now deprecated"]),
        ("async def f(): yield", "def f(): return _f()", ["?f: is no longer async"]),
        (
            "async def f() -> AsyncIterator: yield",
            "def f() -> AsyncIterator: return _f()",
            ["f: is no longer async"],
        ),
        ("async def f() -> int: ...", "def f() -> int: return _f()", ["!f: is no longer async"]),
        ("class A: ...\nb = A", "", ["!A: class was removed", "!b: class was removed"]),
        ("N = 1", "from sea import *", ["?N: variable was removed, but `sea` may supply it"]),
        (
            OVERLOADS,
            "def f(a, b=0): ...",
            ["f: parameter `b` is now optional", "f: optional parameter `b` was added"],
        ),
        (OVERLOADS, "def f(a): ...", ["!f: overload `(a, b)` was removed"]),
        (
            f"class A:{METHOD}",
            f"class A:\n @abstractmethod{METHOD}",
            ["?A.m: must now be given by those who implement it"],
        ),
        (
            f"class A:\n @staticmethod{METHOD}",
            "class A:\n def m(_, self): ...",
            ["!A.m: static method is now a method"],
        ),
        (
            "class A(Sea):\n def __init__(self, a): ...",
            "class A(Sea): ...",
            ["?A: constructor is now an inherited or generated constructor"],
        ),
        (
            "class A(dict): ...\nclass B(A): ...",
            "class A: ...\nclass B(A): ...",
            [
                "!A: base type `dict` was removed",
                "?A: inherited or generated constructor is now a constructor",
            ],
        ),
        (
            f"class A:{METHOD}\nclass B(A): ...",
            f"class A:{METHOD}\nclass B: ...",
            ["!B: base type `A` was removed"],
        ),
        (f"class A:{METHOD}", "A = make()", ["?A: class is now a variable"]),
        (
            f"class _A:\n def m(self, a): ...\n{DIAMOND}",
            f"class _A:\n def m(self, b): ...\n{DIAMOND}",
            [],
        ),
    ],
)
def test_definitions(repo, before, after, expected):
    assert in_core(repo, before, after) == expected


ABC = "from abc import ABC\nclass A(ABC):"
ABSTRACT = "\n @abstractmethod\n def {}(self): ..."
STUB = "@overload\ndef f(a: int): ...\n@overload\ndef f(a: {}): ..."
PARENT = f"{ABC} ...\nclass B(A):{ABSTRACT.format('m')}"
ENUM = "import enum\nclass A(enum.Enum):\n def __init__(self, {}): ..."


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (ABC + METHOD, ABC + ABSTRACT.format("m"), "!A.m"),
        (ABC + "\n @abstractproperty" + METHOD, ABC + "\n @property" + ABSTRACT.format("m"), ""),
        (
            "class A(metaclass=ABCMeta): ...",
            "class A(metaclass=ABCMeta):" + ABSTRACT.format("m"),
            "!A.m",
        ),
        (f"{PARENT}\nclass C(A): ...", f"{PARENT}\nclass C(B): ...", "!C.m C"),
        ("class A(Protocol): ...", "class A(Protocol):" + METHOD, "?A.m"),
        ("class A(TypedDict):\n a: int", "class A(TypedDict):\n a: int\n b: int", "?A.b"),
        ("class A(TypedDict, total=False): ...", "class A(TypedDict): ...", "?A"),
        (
            "import asyncio\nclass A(asyncio.Protocol): ...",
            "import asyncio\nclass A(asyncio.Protocol):" + METHOD,
            "A.m",
        ),
        ("class A(Generic[T]): ...", "class A: ...", "?A"),
        (
            "from typing import Dict\nclass A(Dict[str, int]): ...",
            "class A(dict[str, int]): ...",
            "",
        ),
        ("class A: ...", "@deprecated('')\nclass A: ...", "A"),
        (ENUM.format("a"), ENUM.format("a, b"), ""),
        ("def f(a): ...", "class f:\n def __init__(self, a, b): ...", "!f"),
        ("def f(a, b, /): ...", "def f(b, a, /): ...", "!f"),
        ("def f(a, /): ...", "def f(x, y=None, /): ...", "f"),
        ("def f(b=0): ...", "@renamed(b='c')\ndef f(c=0): ...", "?f f"),
        (STUB.format("str"), STUB.format("bytes"), "?f"),
        (
            "class A:\n @staticmethod\n def m(): ...",
            "class A:\n @classmethod\n async def m(c): ...",
            "!A.m",
        ),
        (
            "class A:\n def __iter__(self): ...",
            "class A:\n async def __iter__(self): ...",
            "!A.__iter__",
        ),
        (
            "class A:\n def __exit__(self, *a): ...",
            "class A:\n def __exit__(s, a, b, c): ...",
            "?A.__exit__",
        ),
        ("class A:\n def __lt__(self, b): ...", "class A: ...", "!A.__lt__"),
        ("class A:\n __radd__ = __add__", "class A: ...", "!A.__radd__"),
    ],
)
def test_verdicts(repo, before, after, expected):
    found = dict.fromkeys(line.partition(":")[0] for line in in_core(repo, before, after))
    assert " ".join(found) == expected


def test_a_renamed_base_whose_old_name_stays_is_not_lost(repo):
    code = "class {0}: ...\nclass Sub({0}): ...\n"
    before = {INIT: "from ._impl import Old, Sub\n", IMPL: code.format("Old")}
    after = {INIT: "from ._impl import New, Sub\nOld = New\n", IMPL: code.format("New")}
    assert told(repo, before, after) == ["tide.New: class was added"]


@pytest.mark.parametrize("line", ["from ._impl import read", "from tide._impl import *"])
def test_a_move_that_keeps_a_re_export_is_no_change(repo, line):
    assert told(repo, {INIT: "", CORE: READ}, {CORE: line + "\n", IMPL: READ}) == []


def test_a_private_module_is_judged_under_the_name_that_offers_it(repo):
    before = {INIT: "from ._impl import read\n", IMPL: READ + "def helper(): ...\n"}
    found = told(repo, before, {IMPL: "def read(): ...\n"})
    assert found == ["!tide.read: parameter `scale` was removed"]


@pytest.mark.parametrize(("body", "mark"), [("read(1)", "?"), ("...", "!")])
def test_a_package_that_imports_a_name_for_its_own_use_does_not_offer_it(repo, body, mark):
    before = {INIT: f"from .core import read\ndef run(): {body}\n", CORE: READ}
    (line,) = told(repo, before, {INIT: "def run(): ...\n"})
    assert line.startswith(mark + "tide.read:")


NAMED = {"pyproject.toml": '[project]\nname = "tide"\n'}


@pytest.mark.parametrize(
    ("path", "others", "module"),
    [
        ("src/tide/core.py", {"src/tide/__init__.py": ""}, "tide.core"),
        ("python/tide/core.py", {"python/tide/__init__.py": ""}, "tide.core"),
        ("tide/core.pyi", {INIT: ""}, "tide.core"),
        ("tide/core.py", NAMED, "tide.core"),
        ("tide/sea/core.py", {**NAMED, "tide/sea/__init__.py": ""}, "sea.core"),
        ("src/tide.py", NAMED, "tide"),
        ("tide.py", NAMED, "tide"),
        ("tide.py", {}, "tide"),
        ("release.py", {**NAMED, "tide.py": ""}, None),
        ("generate.py", {"a.c": "", "b.c": ""}, None),
        ("scripts/release.py", {"scripts/__init__.py": ""}, None),
        ("tests/helpers.py", {"tests/__init__.py": ""}, None),
        ("tide/tests/helpers.py", {INIT: ""}, None),
        ("examples/demo.py", {}, None),
        (IMPL, {INIT: ""}, None),
    ],
)
def test_which_files_are_api(repo, path, others, module):
    found = told(repo, {path: READ, **others}, {path: "def read(): ...\n"})
    assert found == ([f"!{module}.read: parameter `scale` was removed"] if module else [])


def test_a_script_is_no_api(repo):
    assert told(repo, {"run.py": "#!/usr/bin/env python\n" + READ}, {"run.py": None}) == []


def test_a_package_that_goes_is_named_once(repo):
    files = {"tide/sub/__init__.py": "", "tide/sub/a.py": READ, "tide/sub/b.py": READ}
    found = told(repo, {INIT: "", **files}, dict.fromkeys(files))
    assert found == ["!tide.sub: package was removed"]


def test_a_move_to_the_src_layout_is_no_change(repo):
    before = {INIT: "", CORE: READ}
    after = dict.fromkeys(before) | {f"src/{path}": text for path, text in before.items()}
    assert told(repo, before, after) == []


def test_files_that_stay_keep_their_names(repo):
    before = {**NAMED, "tide.py": READ, "sea/__init__.py": "", "sea/a.py": READ}
    assert told(repo, before, {"pyproject.toml": None, "sea/__init__.py": None}) == []


def test_a_file_saved_on_windows_is_the_same(repo):
    assert told(repo, {INIT: READ}, {INIT: "\ufeff" + READ.replace("\n", "\r\n")}) == []


def test_the_code_is_never_run(repo, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    assert told(repo, {INIT: code + READ}, {INIT: code}) == ["!tide.read: function was removed"]
    assert not (tmp_path / "ran").exists()


def test_a_file_that_does_not_parse_gives_a_warning_and_costs_no_other(repo):
    before = {INIT: "from ._impl import read\n", IMPL: READ, CORE: "LEVEL = 1\n"}
    found = told(repo, before, {IMPL: "def read(\n", CORE: ""}, (warnings := []).append)
    assert found == ["!tide.core.LEVEL: variable was removed"]
    assert warnings == [
        f"could not judge the statement at {IMPL}:1: it changed, and does not parse"
        " ('(' was never closed)"
    ]


@pytest.mark.parametrize("odd", ["def odd(:\n  pass", "@a\nclass Odd[T $]:\n  x = (", "print 'a'"])
def test_a_syntax_error_costs_only_its_statement(repo, odd):
    head = f'HELP = """\ndef f(): ...\n"""\n{odd}\n'
    found = told(repo, {INIT: f"{head}N = 1\n{READ}"}, {INIT: head + "async " + READ})
    assert found == ["!tide.N: variable was removed", "!tide.read: is now async"]


def test_a_change_has_its_line_and_tells_of_deprecation(repo):
    head = "import os\n\nclass A:\n def a(self): ...\n"
    gone = " def b(self):\n  warn('old', DeprecationWarning)\n"
    old = repo.commit("Before", {INIT: head + gone + READ})
    repo.commit("After", {INIT: head + "\n\n\ndef read(): ...\n"})
    found = [(c.name, c.line, c.deprecated) for c in between(repo, old)]
    assert found == [("tide.A.b", 5, True), ("tide.read", 8, False)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", '[project]\nrequires-python = "<4,>={}"\n'),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^{}"\n'),
        ("setup.cfg", "[options]\npython_requires = >= {}\n"),
        ("setup.py", "setup(name='tide', python_requires='>={}')\n"),
    ],
)
def test_a_raised_minimum_version_may_break(repo, path, text):
    found = told(repo, {INIT: "", path: text.format("3.9")}, {path: text.format("3.10")})
    assert found == ["?python: is now 3.10, not 3.9"]


@pytest.mark.parametrize("side", ["HEAD^", "HEAD"])
def test_a_blob_that_the_clone_lacks_gives_a_warning(repo, side):
    old = repo.commit("Before", {INIT: "", CORE: READ})
    repo.commit("After", {CORE: "LEVEL = 1\n"})
    assert between(repo, old, (warnings := []).append, [repo.id(f"{side}:{CORE}")]) == []
    assert warnings == [f"could not judge the API of {CORE}: the clone lacks its content"]


def test_a_tree_that_the_clone_lacks_gives_a_warning():
    files, warnings = [FileChange(CORE, status="deleted")], []
    assert ApiReader(lambda id: None).changes(files, lambda: None, warnings.append) == []
    assert "not at hand" in warnings[0]


def test_other_files_load_no_parser():
    code = (
        "import sys\n"
        "from commitlens.semantics.public_api import ApiReader, FileChange\n"
        "assert ApiReader(None).changes([FileChange('a.cc', status='added')], None, None) == []\n"
        "print(*(m for m in sys.modules if 'griffe' in m or 'tree_sitter' in m))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_each_change_goes_to_the_commit_that_made_it(repo):
    go = "package tide\nfunc Open() {}\n"
    old = repo.commit("Start", {INIT: "", CORE: "def f(a, b): ...\n" + READ, "a.go": go})
    keyword = repo.commit("Keyword", {CORE: "def f(a, *, b): ...\n" + READ})
    removal = repo.commit("Remove", {CORE: "def f(a, *, b): ...\n"})
    signature = repo.commit("Go", {"a.go": go.replace("()", "(n int)")})
    repo.commit("Move", {"a.go": None, "b.go": go.replace("()", "(n int)")})
    addition = repo.commit("Add", {CORE: "def f(a, *, b, c=1): ...\n"})
    repo.commit("Tidy", {CORE: "def f(a, *, b, c=1):\n    return read\n"})
    assert [(c.name, c.breaking, c.commit) for c in between(repo, old)] == [
        ("tide.core.f", True, keyword),
        ("tide.core.read", True, removal),
        ("Open", True, signature),
        ("tide.core.f", False, addition),
    ]


def test_a_change_that_only_a_merge_made_has_no_commit(repo):
    old = repo.commit("Start", {INIT: READ})
    repo.git("checkout", "-qb", "side")
    repo.commit("Comment", {INIT: READ + "# read\n"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit("Merge", {INIT: ""})
    assert [(c.name, c.commit) for c in between(repo, old)] == [("tide.read", None)]


@pytest.mark.parametrize(
    ("after", "code"),
    [
        ("def f(padded=1): ...\ndef g(): ...", "added"),
        ("", "removed"),
        ("def f(padded=2): ...", "changed"),
        ("def f(padded=1, b=2): ...", "parameter-added"),
        ("def f(): ...", "parameter-removed"),
    ],
)
def test_a_change_has_a_code(repo, after, code):
    old = repo.commit("Before", {INIT: "def f(padded=1): ...\n"})
    repo.commit("After", {INIT: f"{after}\n"})
    assert [change.change for change in between(repo, old)] == [code]


def test_a_definition_inside_a_string_is_none(repo):
    text = '_HELP = """\ndef {}(): ...\nclass A: ...\n"""\ndef read(): ...\n'
    assert told(repo, {INIT: text.format("f")}, {INIT: text.format("g")}) == []


def test_a_member_that_is_now_inherited_changes_for_its_own_class(repo):
    before = "class A:\n def m(self): ...\nclass B(A):\n def m(self, a): ...\nclass C(A): ..."
    after = "class A:\n def m(self, *, b=0): ...\nclass B(A): ...\nclass C(A): ..."
    assert in_core(repo, before, after) == [
        "!B.m: parameter `a` was removed",
        "A.m: optional parameter `b` was added",
    ]
