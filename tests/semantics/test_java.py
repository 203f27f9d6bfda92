import pytest

from tests.semantics.declared import compared, verdicts

ROOT = "src/main/java/"


def files(package="sea", **types):
    folder = ROOT + package.replace(".", "/")
    return {
        f"{folder}/{name}.java": f"package {package};\n{code}\n" for name, code in types.items()
    }


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("public void f(int a) {}", "public void f(final int b) { b++; }", []),
        ("public void f(int a) {}", "public void f(@Positive int a) {}", ["may A.f"]),
        ("public void f(int a, String b) {}", "public void f(int a) {}", ["breaks A.f"]),
        ("public void f(int a) {}", "public void f(long a) {}", ["breaks A.f"]),
        ("void f(int a) {}", "private void f() {}", []),
        ("public void f() {}", "public void f() {} public void f(int a) {}", ["fine A.f"]),
        ("public void f() {} public void f(int a) {}", "public void f() {}", ["breaks A.f"]),
        ("public static void f() {}", "public void f() {}", ["breaks A.f"]),
        ("public void f() {}", "public static void f() {}", ["breaks A.f"]),
        ("public void f() {}", "protected void f() {}", ["breaks A.f"]),
        ("protected void f() {}", "public void f() {}", ["fine A.f"]),
        ("public void f() {}", "public final void f() {}", ["breaks A.f"]),
        ("public void f() {}", "public synchronized void f() {}", []),
        ("public void f(int[] a) {}", "public void f(int... a) {}", ["fine A.f"]),
        ("public void f(int... a) {}", "public void f(int a[]) {}", ["breaks A.f"]),
        ("public void f() {}", "public void f() throws java.io.IOException {}", ["breaks A.f"]),
        ("public void f() {}", "public void f() throws IllegalStateException {}", []),
        ("public void f() {}", "public void f() throws org.x.Fault {}", ["may A.f"]),
        ("public void f() throws IOException {}", "public void f() {}", ["breaks A.f"]),
        ("public void f() throws Exception {}", "public void f() {}", ["may A.f"]),
        ("public void f() {}", "public <T> void f() {}", ["fine A.f"]),
        ("public <T> void f() {}", "public <T, U> void f() {}", ["may A.f"]),
        ("public List<String> f() {}", "public java.util.List<java.lang.String> f() {}", []),
        ("public List<String> f() {}", "public List<Long> f() {}", ["breaks A.f"]),
        ("public List f() {}", "public List<Long> f() {}", ["may A.f"]),
        ("public void f(List<B> a) {}", "public void f(List<? extends B> a) {}", ["may A.f"]),
        ("public A(List<B> a) {}", "public A(List<? extends B> a) {}", ["fine A.A"]),
        ("public <T> T f(T a) {}", "public <U> U f(U a) {}", []),
        ("public String toString() {}", "", []),
        ("public A() {}", "", []),
        ("", "public A(int a) {}", ["breaks A.A"]),
        ("public int n;", "public final int n = f();", ["breaks A.n"]),
        ("public static final int N = 1;", "public static final int N = 2;", ["may A.N"]),
        ("public int n; public int n() {}", "public int n() {}", ["breaks A.n"]),
        ("public static class B {}", "public class B {}", ["breaks A.B.B"]),
        ("@Beta public void f() {}", "", ["may A.f"]),
    ],
)
def test_members(repo, old, new, wanted):
    before, after = (files(A=f"public class A {{ {code} }}") for code in (old, new))
    assert verdicts(repo, before, after) == wanted


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("class A {}", "final class A {}", ["breaks A"]),
        ("class A {}", "abstract class A {}", ["breaks A"]),
        ("class A { private A() {} }", "final class A { private A() {} }", []),
        ("final class A { protected void f() {} }", "final class A {}", []),
        ("class A {}", "class A<T> {}", ["fine A"]),
        ("class A<T> {}", "class A<T, U> {}", ["breaks A"]),
        ("class A<T> {}", "class A<T extends Number> {}", ["breaks A"]),
        ("class A implements Serializable {}", "class A {}", ["breaks A"]),
        ("class A extends Thread implements Runnable {}", "class A extends Thread {}", []),
        ("class A extends Vector implements List {}", "class A extends Vector {}", ["may A"]),
        ("class A extends Exception {}", "class A extends IOException {}", ["fine A"]),
        ("class A extends B { public void f() {} }", "class A extends B {}", ["may A.f"]),
        (
            "class A extends B { @Override public void f() {} }",
            "class A extends B {}",
            ["fine A.f"],
        ),
        ("interface A extends B, C {}", "interface A extends C, D {}", ["may A"]),
        ("interface A extends List<B> {}", "interface A extends List<C> {}", ["may A"]),
        ("interface A {}", "interface A { void f(); }", ["breaks A.f"]),
        ("interface A {}", "interface A { default void f() {} }", ["fine A.f"]),
        ("interface A {}", "interface A { String toString(); }", []),
        ("interface A { default void f() {} }", "interface A { void f(); }", ["breaks A.f"]),
        ("sealed interface A {}", "sealed interface A { void f(); }", ["fine A.f"]),
        ("abstract class A {}", "abstract class A { public abstract void f(); }", ["breaks A.f"]),
        ("abstract class A {}", "abstract class A { protected A() {} }", []),
        ("abstract class A {}", "abstract class A { abstract void f(); }", ["breaks A"]),
        ("enum A { X }", "enum A { X, Y }", ["may A.Y"]),
        ("enum A { X, Y }", "enum A { X }", ["breaks A.Y"]),
        ("@interface A {}", "@interface A { int n(); }", ["breaks A.n"]),
        ("@interface A {}", "@interface A { int n() default 1; }", ["fine A.n"]),
        ("record A(int n) {}", "record A(int n) { public A {} public int n() {} }", []),
        ("record A(int n) {}", "record A(long n) {}", ["breaks A.A", "breaks A.n"]),
    ],
)
def test_types(repo, old, new, wanted):
    assert verdicts(repo, files(A=f"public {old}"), files(A=f"public {new}")) == wanted


def test_a_new_type_is_named_without_its_members(repo):
    new = files(A="public class A { public void f() {} }")
    assert verdicts(repo, {"README": "Sea\n"}, new) == ["fine A"]


def test_members_come_through_a_package_private_base(repo):
    old = files(A="public class A extends B<String> {}", B="class B<T> { public void f(T a) {} }")
    assert verdicts(repo, old, files(B="class B<T> {}")) == ["breaks A.f"]


def test_members_come_through_a_base_in_a_hidden_package(repo):
    old = files(A="import sea.internal.*; public class A extends B {}")
    old |= files("sea.internal", B="public class B { public void f() {} }")
    assert verdicts(repo, old, files("sea.internal", B="public class B {}")) == ["breaks A.f"]


def test_an_overload_moves_to_the_base(repo):
    code = "public class A extends B { public void f() {} %s }"
    old = files(A=code % "public void f(int a) {}", B="class B {}")
    assert verdicts(repo, old, files(A=code % "", B="class B { public void f(int a) {} }")) == []


def test_a_narrowed_result_only_troubles_those_who_override_it(repo):
    old = files(A="public class A extends B {}", B="public class B { public B f() {} }")
    new = files(A="public class A extends B { public A f() {} }")
    assert verdicts(repo, old, new) == ["may A.f"]
    assert "breaks A.f" in verdicts(repo, {"README": "Sea\n"}, old)


def test_an_import_changes_what_a_name_means(repo):
    code = "import %s.Date; public class A { public Date f() {} }"
    assert verdicts(repo, files(A=code % "java.util"), files(A=code % "java.sql")) == ["breaks A.f"]


def test_nested_types_of_one_name_are_told_apart(repo):
    code = "public interface A { interface B { interface N {} %s f(); } interface N {} }"
    assert verdicts(repo, files(A=code % "N"), files(A=code % "A.B.N")) == []
    assert verdicts(repo, {"README": "Sea\n"}, files(A=code % "A.N")) == ["breaks A.B.f"]


def test_an_inherited_nested_type(repo):
    code = "public class A extends B { public %s f() {} }"
    old = files(A=code % "N", B="public class B { public static class N extends B {} }")
    assert verdicts(repo, old, files(A=code % "sea.B.N")) == []


@pytest.mark.parametrize("folder", [ROOT, "src/main/java9/"])
def test_a_module_hides_packages(repo, folder):
    module = f"{folder}module-info.java"
    old = files(A="public class A {}") | files("sea.deep", B="public class B { public int n; }")
    old[module] = "module sea { exports sea; exports sea.deep to friend; }\n"
    assert verdicts(repo, old, files("sea.deep", B="public class B {}")) == []
    assert verdicts(repo, {"README": "Sea\n"}, {module: "module sea {}\n"}) == ["breaks A"]


def test_a_file_moves_to_another_source_folder(repo):
    ((path, code),) = files(A="public class A {}").items()
    assert verdicts(repo, {path: code}, {path: None, f"core/{path}": code}) == []


def test_types_that_extend_each_other(repo):
    old = files(A="public class A extends B { public X n; }", B="public class B extends A {}")
    assert "breaks A.n" in verdicts(repo, old, files(A="public class A extends B {}"))


def test_unknown_syntax_costs_one_member(repo):
    code = "public class A {\n  public void odd(int # a) {}\n  %s\n}"
    old = files(A=code % "@Deprecated public void f() {}")
    diff = compared(repo, old, files(A=code % ""))
    assert diff.unjudged == []
    assert [(c.name, c.breaking, c.deprecated) for c in diff.api_changes] == [("A.f", True, True)]


def test_changed_unknown_syntax_is_told(repo):
    code = "public class A {\n  public void odd(%s # a) {}\n}"
    (warning,) = compared(repo, files(A=code % "int"), files(A=code % "long")).unjudged
    assert "A.java:3" in str(warning)


def test_a_final_class_may_gain_clone(repo):
    old = files(A="public final class A {}")
    new = files(A="public final class A { public A clone() {} }")
    assert verdicts(repo, old, new) == ["may A.clone"]
