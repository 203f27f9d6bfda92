"""Where our own tree uses what a bump broke."""

import pytest

import commitlens
from tests.submodules.test_pins import lamp  # noqa: F401


@pytest.fixture
def impact(repo, lamp):  # noqa: F811
    """Bump a pin from `old` to `new`, and return the report."""

    def bump(old, new, ours):
        repo.pin("ext/lamp", lamp.commit("Old", old))
        repo.commit("Start", ours)
        repo.pin("ext/lamp", lamp.commit("New", new))
        repo.commit("Bump")
        given = {"ext/lamp": lamp}
        return commitlens.submodules("HEAD", fail_on=["impact"], repo=repo, submodule_repos=given)

    return bump


@pytest.fixture
def check(impact):
    """Assert that our lines that end in `USE` are the certain uses, and in `MAY` the others."""

    def run(old, new, ours):
        found = {}
        for change in impact(old, new, ours).changes[0].impact:
            for use in change.uses:
                found[use.path, use.line] = use.certain or found.get((use.path, use.line), False)
        assert found == {
            (path, number): line.endswith("USE")
            for path, text in ours.items()
            for number, line in enumerate(text.split("\n"), 1)
            if line.endswith(("USE", "MAY"))
        }

    return run


@pytest.mark.parametrize("others", [0, 501])
def test_python_follows_imports_and_scopes(check, others):
    kept = "class Lamp:\n    def on(self): pass\n"
    old = {
        "lamp/__init__.py": "from .core import dim, Lamp\nfrom .old import stay\n",
        "lamp/core.py": f"def dim(): pass\n{kept}    def off(self): pass\n",
        "lamp/old.py": "def stay(): pass\n",
    }
    new = {
        "lamp/__init__.py": "from .core import Lamp\nfrom .new import stay\n",
        "lamp/core.py": kept,
        "lamp/old.py": None,
        "lamp/new.py": "def stay(): pass\n",
    }
    code = """import lamp as light, lamp.core
from lamp import dim as fade  # USE
from lamp.old import stay  # USE
light.dim()  # USE
f"{lamp.core.dim()}"  # USE
"lamp.dim()"  # lamp.dim()
lamp.stay()
def own(light, dim):
    light.dim(), dim()
    fade()  # USE
lamp.Lamp().off()  # MAY
try:
    lamp.dim()  # MAY
except AttributeError:
    pass
"""
    ours = {
        "a.py": code,
        "b.py": "from lamp import *\ndim()  # USE\nthing.off()\n",
        "app/__init__.py": "",
        "app/compat.py": "import lamp\n",
        "app/c.py": "from .compat import lamp\nlamp.dim()  # USE\n",
        "tool/lamp.py": "def dim(): pass\n",
        "tool/d.py": "import lamp\nlamp.dim()\n",
    }
    check(old, new | {f"{n}.txt": "" for n in range(others)}, ours)


def test_python_parameter_counts_only_where_the_call_is_affected(check):
    old = "def dim(a, b=1): pass\ndef glow(a): pass\nclass Lamp:\n  def __init__(self, a=1): pass\n"
    new = "def dim(a): pass\ndef glow(a, b): pass\nclass Lamp:\n    def __init__(self, z=1): pass\n"
    code = """import lamp
lamp.dim(1)
lamp.dim(1, 2)  # USE
lamp.dim(1, b=2)  # USE
lamp.dim(*some)  # MAY
lamp.glow(1)  # USE
lamp.glow(1, 2)
lamp.Lamp(1)
lamp.Lamp(a=1)  # USE
"""
    check({"lamp/__init__.py": old, "apps/lamp.py": ""}, {"lamp/__init__.py": new}, {"a.py": code})


def test_a_file_that_does_not_parse_is_named(impact):
    old, new = {"lamp/__init__.py": "def dim(): pass\n"}, {"lamp/__init__.py": ""}
    assert impact(old, new, {"a.py": "import lamp\nprint 1\n"}).verdict == "could-not-look"


C_OLD = """int lamp_dim(int a);
int lamp_glow(int a);
namespace lamp { int fade(); class Lamp { public: void on(); void off(); }; }
"""
C_NEW = "int lamp_glow(int a, int b);\nnamespace lamp { class Lamp { public: void on(); }; }\n"


@pytest.mark.parametrize("others", [0, 501])
def test_c_follows_includes_and_namespaces(check, others):
    code = """#include "own.h"
namespace light = lamp;
int f(lamp::Lamp *it) {
  lamp_dim(1);  // USE
  puts("lamp_dim(1)"); /* lamp_dim(1) */
  lamp_glow(1);  // USE
  lamp_glow(1, g(2, 3));
  light::fade();  // USE
  fade(); other::fade();
  it->off();  // MAY
}
int g() {
  using namespace lamp;
  return 2 * fade();  // USE
}
"""
    ours = {
        "src/own.h": "#include <lamp/all.h>\n",
        "src/a.cc": code,
        "src/b.c": "int f() { return lamp_dim(1); }\n",
        "src/c.c": '#include "own.h"\nstatic int lamp_dim(int a) { return lamp_dim(a); }\n',
    }
    old = {"include/lamp/all.h": '#include "core.h"\n', "include/lamp/core.h": C_OLD}
    check(old, {"include/lamp/core.h": C_NEW} | {f"{n}.txt": "" for n in range(others)}, ours)


def test_go(check):
    kept = "package wick\ntype Wick struct{}\n"
    old = {
        "go.mod": "module example.com/lamp\n",
        "go-wick/w.go": kept + "func Dim() {}\nfunc Glow(a int) {}\nfunc (w Wick) Off() {}\n",
    }
    code = """package main
import (
    "example.com/lamp/go-wick"
    w "example.com/lamp/go-wick"
    other "example.com/other"
)
func f(it wick.Wick) {
    wick.Dim() // USE
    w.Glow(1) // USE
    w.Glow(1, 2)
    other.Dim(`wick.Dim()`)
    it.Off() // MAY
    w := own()
    w.Dim()
}
"""
    check(old, {"go-wick/w.go": kept + "func Glow(a, b int) {}\n"}, {"main.go": code})


def test_rust(check):
    old = {
        "Cargo.toml": '[package]\nname = "oil-lamp"\nversion = "1.0.0"\n',
        "src/lib.rs": "pub fn dim() {}\npub mod wick { pub fn trim() {} pub fn glow() {} }\n",
    }
    code = """use oil_lamp::{
    dim as fade, // USE
    wick::{self},
};
fn dim<'a>(a: &'a str) {
    fade(); // USE
    wick::trim(); // USE
    oil_lamp::dim(); // USE
    wick::glow(); // USE
    wick::glow(1);
    dim(r#"oil_lamp::dim()"#);
}
"""
    check(old, {"src/lib.rs": "pub mod wick { pub fn glow(a: u8) {} }\n"}, {"src/main.rs": code})


def test_java(check):
    path, start = "src/main/java/org/lamp/Lamp.java", "package org.lamp;\npublic class Lamp {\n"
    old = start + "public Lamp() {}\npublic static void dim() {}\npublic void off() {}\n}\n"
    code = """package app;
import org.lamp.*;
import static org.lamp.Lamp.dim; // USE
class A {
    void f(Lamp it) {
        Lamp.dim(); // USE
        dim(); // USE
        org.lamp.Lamp.dim(); // USE
        it.off(); // MAY
        new Lamp(); // USE
        new Lamp("Lamp.dim()");
    }
}
"""
    ours = {
        "app/A.java": code,
        "own/Lamp.java": "package own;\nclass Lamp {}\n",
        "own/B.java": "package own;\nimport org.lamp.*;\nclass B { { Lamp.dim(); } }\n",
    }
    check({path: old}, {path: start + "public Lamp(String a) {}\n}\n"}, ours)


def test_typescript_and_javascript(check):
    kept = "export function on(): void {}\n"
    old = {
        "package.json": '{"name": "@oil/lamp", "types": "src/index.ts"}',
        "src/index.ts": kept + "export function dim(): void {}\n",
    }
    code = """import * as lamp from "@oil/lamp"
import { on, dim as fade } from '@oil/lamp' // USE
import { dim } from "./own"
lamp.dim() // USE
const text = `lamp.dim() ${on()}`, keys = { fade: 1 }
const more = `${fade()}` // USE
function own(fade) { fade(); dim() }
"""
    script = """const { dim } = require("../ext/lamp") // USE
const lamp = require("@oil/lamp")
lamp.dim() // USE
"""
    check(old, {"src/index.ts": kept}, {"src/a.ts": code, "src/b.js": script})
