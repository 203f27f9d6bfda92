import pytest

from tests.semantics.declared import compared, verdicts

MODULE = {"go.mod": "module example.org/sea\n\ngo 1.21\n"}
HIDDEN = "type t struct{}\n"
READER = "type R interface {\nRead() int\n%s}"


def source(code):
    return f"package sea\n\n{code}\n"


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("func F(a int) {}", "func F(b int) {}", []),
        ("type S struct{ a int }", "type S struct{ b string }", []),
        ("type S struct{ a int }", "type t map[int]int\ntype S struct{ a t }", ["may S"]),
        ("func f(a int) {}", "func f(a string) {}", []),
        ("func F(a int) {}", "func F(a string) {}", ["breaks F"]),
        ("func F(a int) {}", "func F(a, b int) {}", ["breaks F"]),
        ("func F(a int) {}", "func F(a int, b ...int) {}", ["may F"]),
        ("func F() interface{} {}", "func F() any {}", []),
        ("func F() os.FileMode {}", "func F() fs.FileMode {}", ["may F"]),
        ("func F() []int {}", "type N = int\nfunc F() []N {}", ["fine F", "fine N"]),
        (
            "type A struct{}\nfunc F(A) {}",
            "type B struct{}\ntype A = B\nfunc F(B) {}",
            ["fine B", "fine F"],
        ),
        (READER % "", READER % "Seek()\n", ["breaks R.Seek"]),
        (READER % "x()\n", READER % "x()\nSeek()\n", ["fine R.Seek"]),
        (READER % "", READER % "x()\n", ["breaks R"]),
        (READER % "", READER % "io.Closer\n", ["may R"]),
        (
            "type T struct{}\nfunc (T) M() {}",
            "type T struct{ t }\ntype t struct{}\nfunc (t) M() {}",
            [],
        ),
        ("type T struct{}\nfunc (T) M() {}", "type T struct{}\nfunc (*T) M() {}", ["breaks T.M"]),
        ("type T struct{ A int }", "type T struct{ A int; b []int }", ["may T"]),
        (
            "type T[A any] struct{}\nfunc (T[A]) M(A) {}",
            "type T[B any] struct{}\nfunc (T[C]) M(C) {}",
            [],
        ),
        ("const (\nA = iota\nB\n)", "const (\nA = iota\nC\nB\n)", ["fine C", "may B"]),
        ("const A = 1", "var A = 1", ["breaks A"]),
        (HIDDEN + "func (t) M() {}", HIDDEN, []),
        (f"{HIDDEN}func F() *t {{}}\nfunc (t) M() {{}}", HIDDEN + "func F() *t {}", ["may t.M"]),
        (f"{HIDDEN}var V = &t{{}}\nfunc (t) M() {{}}", HIDDEN + "var V = &t{}", ["may t.M"]),
        (HIDDEN + "func F() *t {}", "type u struct{}\nfunc F() *u {}", ["may F"]),
    ],
)
def test_verdicts(repo, old, new, wanted):
    assert verdicts(repo, MODULE | {"a.go": source(old)}, {"a.go": source(new)}) == wanted


@pytest.mark.parametrize(("path", "wanted"), [("b.go", []), ("internal/x/a.go", ["breaks F"])])
def test_a_move_breaks_only_if_it_leaves_the_package(repo, path, wanted):
    code = source("func F() {}")
    assert verdicts(repo, MODULE | {"a.go": code}, {"a.go": None, path: code}) == wanted


@pytest.mark.parametrize(
    ("use", "wanted"),
    [
        ("type T = core.Gauge", ["breaks T.Read"]),
        ("type T struct{ *core.Gauge }", ["breaks T.Read"]),
        ("func F() core.Gauge {}", ["may Gauge.Read"]),
        ("func f() core.Gauge {}", []),
    ],
)
def test_an_internal_type_counts_where_a_package_exposes_it(repo, use, wanted):
    path, gauge = "internal/core/a.go", "package core\n\ntype Gauge struct{}\n"
    user = source(f'import "example.org/sea/internal/core"\n\n{use}')
    old = MODULE | {"a.go": user, path: gauge + "func (Gauge) Read() {}\n"}
    assert verdicts(repo, old, {path: gauge}) == wanted


def test_a_namesake_from_another_package_is_another_type(repo):
    user = source('import "example.org/sea/{0}"\n\nfunc F() {0}.T')
    old = MODULE | {f"{name}/t.go": f"package {name}\n\ntype T int\n" for name in "ab"}
    assert verdicts(repo, old | {"f.go": user.format("a")}, {"f.go": user.format("b")}) == ["may F"]


def test_a_parameter_may_widen_to_an_interface_of_another_package(repo):
    user = source('import "example.org/sea/a"\n\nfunc F(a.{})')
    old = MODULE | {"a/t.go": "package a\n\ntype T int\ntype I any\n", "f.go": user.format("T")}
    assert verdicts(repo, old, {"f.go": user.format("I")}) == ["may F"]


def test_a_programs_module_that_goes_breaks_nothing(repo):
    tool = {
        "pipe/go.mod": "module pipe\n\ngo 1.21\n",
        "pipe/main.go": "package main\nfunc Run() {}\n",
    }
    assert verdicts(repo, MODULE | tool, dict.fromkeys(tool)) == []


def test_a_package_called_testing_is_public(repo):
    files = {
        "testing/test.go": source("func Fake() {}"),
        "testing/a_test.go": source("func T() {}"),
    }
    assert verdicts(repo, MODULE | files, dict.fromkeys(files)) == ["breaks Fake"]


@pytest.mark.parametrize(
    ("tags", "wanted"),
    [("fuzz && !js", "may F"), ("linux || fuzz", "breaks F"), ("!fuzz", "breaks F")],
)
def test_code_behind_a_tag_of_the_projects_own_may_break(repo, tags, wanted):
    old = {"a.go": f"//go:build {tags}\n\n" + source("func F() {}")}
    assert verdicts(repo, MODULE | old, {"a.go": None}) == [wanted]


def test_the_module_path_and_the_minimum_version(repo):
    new = {"go.mod": "module example.org/sea/v2\n\ngo 1.23\n"}
    assert verdicts(repo, MODULE, new) == ["breaks module", "may go"]


def test_a_removal_has_its_line_and_tells_of_deprecation(repo):
    old = MODULE | {"a.go": source("// Deprecated: use G.\nfunc F() {}")}
    (change,) = compared(repo, old, {"a.go": source("")}).api_changes
    assert (change.change, change.line, change.deprecated) == ("removed", 4, True)


def test_unknown_syntax_costs_only_its_declaration(repo):
    old = MODULE | {"a.go": source("type A ?? 1\n\nfunc F() {}")}
    assert verdicts(repo, old, {"a.go": source("type A ?? 1")}) == ["breaks F"]
    diff = compared(repo, {}, {"a.go": source("type A ?? 2")})
    assert "a.go:3" in diff.unjudged[0]
