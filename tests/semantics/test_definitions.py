import sys

import pytest

from commitlens.model import FileChange
from commitlens.semantics.definitions import definitions_by_path
from commitlens.semantics.grammars import MAX_BYTES
from tests.semantics.changes import changed, edited


def find_definitions(file, blobs):
    return definitions_by_path([file], blobs).get(file.path)


GAUGE = '''\
class Gauge:
    unit = "m"

    @property
    def level(self):
        return self._level

    @level.setter
    def level(self, value):
        self._level = value

    def read(self, scale):
        """Read the gauge."""
        def clamp(value):
            return min(value, 9)

        if scale:
            self.warm_up()
            self.reset()
        return clamp(self.level) * scale


def describe(gauge):
    return "level: " + str(gauge.level)
'''
OPERATORS = """\
namespace tide {
REGISTER_OP(rise)
.describe(R"doc(Raises the level; see fall(x. \n)doc" FILE_LINE)
#if USE_FAST
.set<Fast>("fast", [](int x) { return x; })
#endif
.inputs(1);

REGISTER_UNARY(fall)
ADD_ALIAS(fall)
.inputs(2);

TEST(Tide, Turns) {
CHECK_EQ(turns(), 4);
}
}
"""


def summary(definitions):
    return [
        " ".join([d.change, d.name] + ["cosmetic"] * d.cosmetic + ["guessed"] * d.guessed)
        for d in definitions
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("value, 9", "value, 8", ["modified Gauge.read"]),
        ('"m"', '"cm"', ["modified Gauge"]),
        ("= value", "= +value", ["modified Gauge.level"]),
        ("@property", "@cached", ["modified Gauge.level"]),
        ("Read the", "Look at the", ["modified Gauge.read cosmetic"]),
        ("value, 9)", "value,\n  9)  # the top", ["modified Gauge.read cosmetic"]),
        ("    self.reset()", "self.reset()", ["modified Gauge.read"]),
        ("level: ", "level:  ", ["modified describe"]),
        ("    def read", "    def stop(self):\n        pass\n\n    def read", ["added Gauge.stop"]),
        ("class Gauge", "import os\nclass Gauge", []),
        ("class Gauge", "class Meter", ["renamed Meter"]),
        ("def read", "def measure", ["renamed Gauge.measure"]),
    ],
)
def test_python(repo, before, after, expected):
    assert summary(find_definitions(*edited(repo, "gauge.py", GAUGE, before, after))) == expected


def test_signatures_are_on_one_line_without_comments(repo):
    longer = "read(\n        self,  # why not\n        scale, mark='#',\n    )"
    (found,) = find_definitions(*edited(repo, "gauge.py", GAUGE, "read(self, scale)", longer))
    assert (found.kind, found.signature) == ("method", "def read(self, scale, mark='#')")
    assert found.old_signature == "def read(self, scale)"


@pytest.mark.parametrize(
    ("path", "source", "name", "kind"),
    [
        ("a.c", "static char *\nread(void)\n{\n\treturn 1;\n}\n", "read", "function"),
        ("a.c", "typedef struct {\n\tint x[1];\n} Gauge;\n", "Gauge", "type"),
        ("a.c", "#define TOP(x) \\\n\t(x + 1)\n", "TOP", "macro"),
        ("a.c", "int f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n1;}\n}\n", "f", "function"),
        ("a.h", "class API Gauge {\n int read() const { return 1; }\n};\n", "Gauge.read", "method"),
        ("a.h", "int read(int x = 1);\n", "read", "declaration"),
        ("a.cc", "template <class T>\nT& Gauge<T>::\nread() { 1; }\n", "Gauge.read", "method"),
        ("a.go", "package a\nfunc (g *Gauge[T]) Read() { _ = 1 }\n", "Gauge.Read", "method"),
        ("a.go", "package a\ntype (\n\tA int\n\tB [1]int\n)\n", "B", "type"),
        ("a.rs", "impl<T> Read for &Gauge<T> {\n fn read() { 1; }\n}\n", "Gauge.read", "method"),
        ("a.rs", "cfg_unix! {\n mod sys { fn read() { 1; } }\n}\n", "sys.read", "function"),
        ("a.rs", "#[repr(align(1))]\nstruct Gauge;\n", "Gauge", "struct"),
        ("A.java", "class A { enum B { X; int f() { return 1; } } }\n", "A.B.f", "method"),
        ("a.js", "export const read = async () => { function f() { 1 } }\n", "read", "function"),
        ("a.js", "Gauge.prototype.read = function () { 1 }\n", "Gauge.read", "method"),
        ("a.ts", "export class Gauge { read = (): number => 1 }\n", "Gauge.read", "method"),
        ("a.tsx", "export default function () { return <b>1</b> }\n", "default", "function"),
    ],
)
def test_each_language(repo, path, source, name, kind):
    (found,) = find_definitions(*edited(repo, path, source, "1", "2"))
    assert (found.name, found.kind, found.change) == (name, kind, "modified")
    assert not found.guessed and not found.cosmetic


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("return x", "return -x", "modified REGISTER_OP(rise)"),
        ("x. \n", "x.\n", "modified REGISTER_OP(rise) cosmetic"),
        ("the level", "the  level", "modified REGISTER_OP(rise)"),
        ("inputs(2)", "inputs(3)", "modified REGISTER_UNARY(fall)"),
        ("4", "5", "modified TEST(Tide, Turns)"),
    ],
)
def test_macro_style_definitions(repo, before, after, expected):
    assert summary(find_definitions(*edited(repo, "a.cc", OPERATORS, before, after))) == [expected]


def test_a_new_overload_leaves_the_others_alone(repo):
    source = "class A {\n  void f(int x) {}\n}\n"
    found = find_definitions(*edited(repo, "A.java", source, "  void", "  void f() {}\n  void"))
    assert [(d.change, d.signature) for d in found] == [("added", "void f()")]


def test_a_move_within_a_file(repo):
    a, b, c = (f"def {name}():\n    return {name!r}\n" for name in "abc")
    assert summary(find_definitions(*edited(repo, "a.py", a + b + c, a + b + c, b + c + a))) == [
        "moved a"
    ]


def test_a_move_between_files(repo):
    gauge, _, describe = GAUGE.partition("\n\n\n")
    files, blobs = changed(repo, {"a.py": GAUGE}, {"a.py": gauge + "\n", "b.py": describe})
    found = definitions_by_path(files, blobs)
    assert summary(found["a.py"]) == summary(found["b.py"]) == ["moved describe"]
    assert found["b.py"][0].old_name == "a.py:describe"


def test_unlike_stubs_are_no_rename(repo):
    file, blobs = edited(repo, "a.py", "def a():\n    pass\n", "a()", "b()")
    assert summary(find_definitions(file, blobs)) == ["added b", "removed a"]


@pytest.mark.parametrize(
    ("path", "source", "name"),
    [
        ("a.rb", "class Gauge\n  def read(x)\n    1\n  end\nend\n", "Gauge.read"),
        ("a.sh", "read_gauge() {\n" + "  :\n" * 9 + "  echo 1\n}\n", "read_gauge"),
        ("a.R", "gauge.read <- function(x) {\n  1\n}\n", "gauge.read"),
        ("a.py", "def read(x):\n    return 1 ?? $\n", "read"),
        ("a.py", "def read(x):\n    return 1\n" + "#\n" * (MAX_BYTES // 2), "read"),
    ],
    ids=["Ruby", "shell", "R", "broken", "large"],
)
def test_what_is_not_parsed_is_guessed(repo, path, source, name):
    found = find_definitions(*edited(repo, path, source, "1", "2"))
    assert summary(found) == [f"modified {name} guessed"]


def test_without_the_blobs_a_signature_is_guessed(repo):
    file, _ = edited(repo, "a.py", GAUGE, "describe(gauge)", "describe(gauge, unit)")
    (found,) = find_definitions(file, lambda id: None)
    assert (found.old_signature, found.guessed) == ("def describe(gauge)", True)
    assert find_definitions(file, None) == [found]


@pytest.mark.parametrize(
    ("heading", "expected"), [("Example::", None), ("REGISTER_OP(rise)", ["REGISTER_OP(rise)"])]
)
def test_a_hunk_header_counts_only_if_it_looks_like_a_definition(heading, expected):
    patch = f"@@ -9,3 +9,2 @@ {heading}\n }})\n-.inputs(1)\n .outputs(1);\n"
    found = find_definitions(FileChange("a.cc", language="C++", patch=patch), None)
    assert (found and [definition.name for definition in found]) == expected


@pytest.mark.parametrize("path", ["README.md", "uv.lock", "a.yaml", "a.png"])
def test_nothing_is_said_of_what_is_not_code(repo, path):
    assert find_definitions(*edited(repo, path, GAUGE, "9", "8")) is None


def test_deep_nesting_is_guessed(repo):
    source = "mod a {\n" * 2000 + "fn read() { 1; }\n" + "}\n" * 2000
    found = find_definitions(*edited(repo, "a.rs", source, "1", "2"))
    assert found[-1].name == "read" and found[-1].guessed


def test_a_class_that_opens_with_a_method_still_has_its_other_statements(repo):
    source = "class Gauge:\n    def read(self):\n        pass\n\n    LIMIT = 5\n"
    (found,) = find_definitions(*edited(repo, "a.py", source, "= 5", "= 500"))
    assert (found.name, found.cosmetic) == ("Gauge", False)


@pytest.mark.parametrize("python", [sys.executable, "/missing/python"])
def test_a_worker_changes_nothing_whether_or_not_it_starts(repo, monkeypatch, python):
    before = {f"m{n}.py": f"def read_{n}():\n    return 1\n" for n in range(25)}
    files, blobs = changed(repo, before, {p: s.replace("n 1", "n 2") for p, s in before.items()})
    alone = definitions_by_path(files, blobs)
    monkeypatch.setattr("commitlens.semantics.definitions.WORKER_BYTES", 0)
    monkeypatch.setattr(sys, "executable", python)
    assert list(definitions_by_path(files, blobs).items()) == list(alone.items())


@pytest.mark.parametrize(
    ("path", "code", "names"),
    [
        ("a.h", "A_BEGIN\nnamespace b {\nint f() { return @; }\n}\nA_END\n", ["f"]),
        ("a.h", "A_EXPORT\ntemplate <typename T>\nstruct S : B<T, @> {};\n", ["S"]),
        ("a.h", "struct S {\n  A_INLINE S(int n) : a(n), b(@) {}\n};\n", ["S.S"]),
        ("a.h", 'class A_API("b") S : B {\n  int f() { return @; }\n};\n', ["S.f"]),
        ("a.h", "template <class T>\nstruct S<decltype(T().operator[](@))> {};\n", ["S"]),
        ("a.h", "A_PRAGMA(warning(disable : @))\n", []),
        ("a.c", "A_RESULT\nf(void) { return @; }\n", ["f"]),
        ("a.ts", "test.serial('a.b', t => { t.is(@); });\n", ['test("a.b")']),
        ("a.js", "describe('A', () => { it('b', () => @); });\n", ['describe("A").it("b")']),
        (
            "a.rs",
            "impl R for G { fn f() { @; } }\nimpl R for &G { fn f() { @; } }\n",
            ["<G as R>.f", "<&G as R>.f"],
        ),
    ],
)
def test_names_among_macros_tests_and_impls(repo, path, code, names):
    found = find_definitions(*edited(repo, path, code.replace("@", "1"), "1", "2"))
    assert [(d.change, d.name) for d in found] == [("modified", name) for name in names]


def test_a_signature_that_is_cut_says_so(repo):
    code = "type A = {\n" + f"/** {'tide ' * 200}*/ a?: string;\n" * 20 + "last: number };\n"
    (found,) = find_definitions(*edited(repo, "a.ts", code, "number", "string"))
    assert found.signature.endswith("...")
