import pytest

from commitlens.semantics.cosmetic import changes_only_tests, is_cosmetic
from tests.semantics.changes import edited

PYTHON = '''#!/bin/python
"""Gauges."""
def read(x):
    """Read it.

    >>> y = read(1)
    """
    if x:
        x = f(x, "a b")  # twice
        g(x)
    return x
'''
C = '#define TOP (x)\n/* The\n   top */\nint *top(int a) { return a + +1 + "b c"; }\n'
GO = "//go:build unix\n\npackage a\n\n// Read reads.\nfunc Read() {}\n"
JAVASCRIPT = "function f(a) {\n  return `b ${a} c`\n}\n"
RUST = """\
/// Reads.
pub fn read() -> u8 { 1 }

#[cfg(not(test))]
fn live() -> u8 { 2 }

#[tokio::test]
async fn alone() { 3; }

#[cfg(all(test, unix))]
mod tests {
    fn helper() { 4; }
}
"""


@pytest.mark.parametrize(
    ("path", "source", "before", "after", "expected"),
    [
        ("a.py", PYTHON, "Gauges", "Meters", True),
        ("a.py", PYTHON, "y = read(1)", "y = read(2)", True),
        ("a.py", PYTHON, "  # twice", "", True),
        ("a.py", PYTHON, "f(x, ", "f(\n    x, ", True),
        ("a.py", PYTHON, "    g(x)", "g(x)", False),
        ("a.py", PYTHON, "a b", "a  b", False),
        ("a.py", PYTHON, "/bin/python", "/bin/python3", False),
        ("a.py", PYTHON, "return x", "return x ?", False),
        ("a.c", C, "   top", "   highest", True),
        ("a.c", C, "int *top(int a) {", "int* top(int a)\n{", True),
        ("a.c", C, "TOP (", "TOP(", False),
        ("a.c", C, "TOP (", "TOP\n(", False),
        ("a.c", C, "+ +", "++", False),
        ("a.c", C, "b c", "b  c", False),
        ("a.go", GO, "reads", "looks", True),
        ("a.go", GO, "unix", "linux", False),
        ("a.go", 'package a\n\n// #define N 1\nimport "C"\n', "N 1", "N 2", False),
        ("a.go", '// One\npackage a\n\n// #define N 1\nimport "C"\n', "One", "Two", True),
        ("a.js", JAVASCRIPT, "f(a) {", "f(a) { // why", True),
        ("a.js", JAVASCRIPT, "return ", "return\n", False),
        ("a.js", JAVASCRIPT, "} c", "}  c", False),
        ("a.rs", RUST, "Reads", "Looks", True),
        ("a.rb", "# One\n", "One", "Two", False),
    ],
)
def test_is_cosmetic(repo, path, source, before, after, expected):
    assert is_cosmetic(*edited(repo, path, source, before, after)) is expected


def test_a_change_to_code_is_rejected_without_reading_the_file(repo):
    file, _ = edited(repo, "a.py", "x = 1\n", "1", "2")
    assert not is_cosmetic(file, pytest.fail)


def test_without_the_file_nothing_is_sure(repo):
    file, _ = edited(repo, "a.rs", RUST, "Reads", "Looks")
    assert not is_cosmetic(file, None) and not changes_only_tests(file, None)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (("3", "9"), True),
        (("4", "9"), True),
        (("/// Reads", "#[test]\nfn new() {}\n\n/// Reads"), True),
        (("2", "9"), False),
        (("1", "9", "4", "9"), False),
        (("Reads", "Looks"), False),
        (("#[tokio::test]\n", ""), False),
    ],
)
def test_changes_only_tests(repo, edits, expected):
    assert changes_only_tests(*edited(repo, "src/a.rs", RUST, *edits)) is expected
