import pytest

from tests.semantics.declared import compared, verdicts

HEADER = "include/sea.h"
CLASS = "namespace sea {\nclass SEA_API Gauge {\n%s\n};\n}"
GUARDED = (
    '#ifndef {0}\n#define {0}\n#ifdef __cplusplus\nextern "C" {{\n#endif\n{1}\n'
    "#ifdef __cplusplus\n}}\n#endif\n#endif\n"
)
OPENS = "#define SEA_BEGIN_NAMESPACE namespace sea { inline namespace v2 {\n"


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("int f(void);\nint g(void);", "int f();", ["breaks g"]),
        (
            "int f(unsigned a, char const *b);",
            "extern int f(const unsigned int, const char b[]);",
            [],
        ),
        ("int f(int a);", "int f(int a, int b);", ["breaks f"]),
        ("int f(int a);", "int f(long a);", ["may f"]),
        ("int f(int a);", "int f(char *a);", ["breaks f"]),
        ("int f(char *a);", "int f(const char *a);", ["fine f"]),
        ("int f(const char *a);", "int f(char *a);", ["breaks f"]),
        ("int f(HANDLE a);", "int f(char *a);", ["may f"]),
        ("void f(void);", "int f(void);", ["fine f"]),
        ("int f(void);", "void f(void);", ["breaks f"]),
        ("int f(int (*cb)(int a));", "int f(int (*each)(int b));", []),
        ("typedef int (*cb)(int);", "typedef int (*cb)(int, int);", ["breaks cb"]),
        ("int f(int a);", "typedef int n;\nint f(n a);", ["fine f", "fine n"]),
        ("API(int) f(int);\nAPI(char *)\ng(int);", "API(int) f(int);", ["breaks g"]),
        ("int (f)(int);\nint g OF((int a));", "int f(int);\nint g(int);", []),
        ("int f(int);", "SEA_API int f(int);", ["fine f"]),
        ("SEA_API int f(int);", "int f(int);", ["may f"]),
        ("int f(int);", "int f(int) __attribute__((deprecated));", ["fine f"]),
        ("static inline int f(void) { return 1; }", "static inline int f(void) { return 2; }", []),
        ("int a, *b;", "int a;", ["breaks b"]),
        (
            "typedef struct { int a, b; } s;",
            "typedef struct { int a, c; } s;",
            ["breaks s.b", "fine s.c"],
        ),
        ("typedef struct t { int a; } s;", "struct t { int a; };\ntypedef struct t s;", []),
        ("typedef struct s { int a; } s;", "typedef struct s s;", ["breaks s", "breaks s.a"]),
        ("struct s { int a; };", "struct s { union { int a; int b; }; };", ["fine s.b"]),
        ("enum e { A, B };", "enum e { A, C, B };", ["fine C", "may B"]),
        (
            "enum e { A, B };",
            "enum class e { A, B };",
            ["breaks A", "breaks B", "fine e.A", "fine e.B"],
        ),
        ("#define A 1\n#define B 2", "#define A 3", ["breaks B", "may A"]),
        ("#define A(x) (x)", "#define A(y) (y) /* same */", []),
        ("#define A(x) x", "#define A(x, y) x", ["breaks A"]),
        ("#define SEA_VERSION 1", "#define SEA_VERSION 2", []),
        ("#define A 1\n#undef A", "", []),
        ("int f(int);", "#define f(x) g(x)", ["may f"]),
        (GUARDED.format("A_H", "int f();"), GUARDED.format("B_H", ""), ["breaks f"]),
        ("#ifdef X\nint f();\n#endif", "", ["may f"]),
        ("int f();", "#ifdef X\nint f();\n#endif", ["may f"]),
        ("#ifdef X\nint f();\n#endif", "int f();", ["fine f"]),
        ("int f();", "#include <tide/all.h>", ["may f"]),
        ("int f();", "#ifdef X\n#include <tide/all.h>\n#endif", ["breaks f"]),
        ("sea_export char *f();", "sea_nodiscard sea_export char *f();", ["fine f"]),
        ("struct s { _Atomic(int) a; int b; };", "struct s { _Atomic(int) a; };", ["breaks s.b"]),
        ("const int a = 1;", "constexpr int a = 1;", ["fine a"]),
        ("void f() throw();", "void f() noexcept;", []),
        ("template <> void swap(A &a, A &b);", "", ["may swap"]),
        (
            "struct A { A(); virtual void f() = 0; };",
            "struct A { virtual void f() = 0; protected: A(); };",
            [],
        ),
        ("#if 0\nint f(;\n#endif\nint g();", "", ["breaks g"]),
        ("int f();", "DECLARE(f)\n", ["fine DECLARE(f)", "may f"]),
        ("int f();", "#include <other/f.h>\n", ["may f"]),
        ("int f();", "#include <stdio.h>\n", ["breaks f"]),
        ("namespace a::detail { int f(); }", "", []),
        ("namespace a { int f(); }", "namespace b { int f(); }", ["breaks f", "fine f"]),
        ("namespace a { int f(); }", "namespace a { inline namespace v { int f(); } }", []),
        (
            OPENS + "namespace sea { int f(); }",
            OPENS + "SEA_BEGIN_NAMESPACE\nint f();\nSEA_END_NAMESPACE",
            [],
        ),
        ("int f(int);\nint f(char *);", "int f(int);", ["breaks f"]),
        ("int f(int);", "int f(int, int b = 0);", ["fine f"]),
        ("int f(int a = 1);", "int f(int a);", ["breaks f"]),
        ("int f(int a = 1);", "int f(int a = 2);", ["may f"]),
        ("int f(std::string);", "int f(const std::string& s);", ["fine f"]),
        ("template <class T> T f(T);", "template <typename U>\nU f(U u);", []),
        (
            "struct B { int a; };\nstruct D : B {};",
            "struct B { int a; };\nstruct D { int a; };",
            ["breaks D"],
        ),
        (
            "struct B {};\nstruct D : B { int a; };",
            "struct B { int a; };\nstruct D : B {};",
            ["fine B.a"],
        ),
    ],
)
def test_declarations(repo, old, new, wanted):
    assert verdicts(repo, {HEADER: f"{old}\n"}, {HEADER: f"{new}\n"}) == wanted


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("int a;", "long b;", []),
        ("public: int a;", "int a;", ["breaks Gauge.a"]),
        ("public: int a;", "protected: int a;", ["breaks Gauge.a"]),
        ("public: int f() const;", "public: int f();", ["breaks Gauge.f"]),
        ("public: static int f();", "public: int f();", ["breaks Gauge.f"]),
        ("public: int f() noexcept;", "public: int f();", ["may Gauge.f"]),
        ("", "virtual void f() = 0;", ["breaks Gauge.f"]),
        ("public: virtual void f();", "public: virtual void f() = 0;", ["breaks Gauge.f"]),
        ("public: Gauge(int);", "public: explicit Gauge(int);", ["breaks Gauge.constructor"]),
        ("", "public: Gauge(int);", ["breaks Gauge.constructor"]),
        ("public: Gauge() = default;", "", []),
        ("public: Gauge() : a{1}, b(2) {}\nint f();", "public: Gauge();", ["breaks Gauge.f"]),
        (
            "public: bool operator<(int) const;\nint f();",
            "public: int f();",
            ["breaks Gauge.operator<"],
        ),
        ("public: explicit operator bool();", "", ["breaks Gauge.operator bool"]),
        ("Q_OBJECT\npublic:\nINFO(a)\nint f();", "Q_OBJECT\npublic:\nINFO(a)", ["breaks Gauge.f"]),
        ("void operator=(const Gauge&);", "public: Gauge& operator=(const Gauge&) = delete;", []),
        ("public: virtual void f(char*);", "public: virtual void f(const char*);", ["may Gauge.f"]),
        ("public: int a;", "public: int a = 1;", ["fine Gauge.a"]),
        ("public: using B::operator();\nprivate: int f();", "public: using B::operator();", []),
        ("friend int f(Gauge);", "", ["breaks f"]),
    ],
)
def test_members(repo, old, new, wanted):
    assert verdicts(repo, {HEADER: CLASS % old}, {HEADER: CLASS % new}) == wanted


INSTALL = {"CMakeLists.txt": "install(FILES src/a.h DESTINATION include)\n"}


@pytest.mark.parametrize(
    ("path", "others", "is_public"),
    [
        ("sea.h", {}, True),
        ("sea.h", {"main.c": ""}, False),
        ("src/sea.h", {"include/a.h": ""}, False),
        ("src/ctc/include/sea.h", {"include/a.h": ""}, False),
        ("include/detail/sea.h", {}, False),
        ("tests/include/sea.h", {}, False),
        ("src/sea.h", INSTALL | {"src/a.h": ""}, False),
        ("src/sea.h", INSTALL | {"src/a.h": '#include "sea.h"\n'}, True),
    ],
)
def test_which_headers_are_public(repo, path, others, is_public):
    found = verdicts(repo, others | {path: "int f();\n"}, {path: "\n"})
    assert found == ["breaks f"] * is_public


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ({}, {"include/b.h": "int f();\n"}, []),
        ({"include/b.h": "int f();\n"}, {}, []),
        ({}, {"include/detail/b.h": "int f();\n"}, ["may f"]),
    ],
)
def test_a_declaration_in_another_header_is_not_removed(repo, old, new, wanted):
    assert verdicts(repo, old | {HEADER: "int f();\n"}, new | {HEADER: "\n"}) == wanted


@pytest.mark.parametrize(("build", "wanted"), [("part/CMakeLists.txt", "breaks"), ("a.txt", "may")])
def test_a_further_include_folder_is_certain_only_with_its_own_build(repo, build, wanted):
    old = {HEADER: "int g();", "part/include/part.h": "int f();", build: "\n"}
    assert verdicts(repo, old, {"part/include/part.h": "\n"}) == [f"{wanted} f"]


def test_unknown_syntax_costs_one_declaration(repo):
    diff = compared(repo, {HEADER: "int f();\n1 + 1;\n"}, {HEADER: "\n1 + 2;\n"})
    assert [(change.name, change.breaking) for change in diff.api_changes] == [("f", True)]
    assert f"{HEADER}:2" in str(diff.unjudged)


@pytest.mark.parametrize("folder", ["benchmark", "sea/tools", "sea/testing"])
def test_folders_below_include_only_spell_a_name(repo, folder):
    old = {f"include/{folder}/sea.h": "int f(void);\n", "src/util.h": "int g(void);\n"}
    assert verdicts(repo, old, dict.fromkeys(old, "\n")) == ["breaks f"]


def test_a_macro_in_lower_case_is_known_by_its_definition(repo):
    defined = "#define sea_deprecated(why)\n#define sea_api extern\n"
    old, new = (f"{defined}{mark}sea_api int *f(void);\n" for mark in ("", 'sea_deprecated("")\n'))
    assert verdicts(repo, {HEADER: old}, {HEADER: new}) == ["fine f"]
