import pytest

from commitlens.semantics.exports import export_changes
from tests.semantics.changes import changed, edited

GO = """\
package gauge

type Gauge struct {
	Unit string
	raw  int
}

func (g *Gauge) Read(scale, offset int) (level int, err error) { return }

func Open(r io.Reader, v interface{}) {}

func reset(hard bool) {}
"""
RUST = """\
pub struct Gauge<T> { pub unit: T, raw: u8 }
pub enum Tide { High, Low }
impl<T> Gauge<T> {
    pub fn read(&self, scale: T) -> io::Result<u8> { todo!() }
    pub(crate) fn reset(hard: bool) {}
}
cfg_unix! {
    pub fn open(path: &str) {}
}
#[cfg(test)]
pub fn sample(size: u8) {}
"""
JAVA = """\
public class Gauge {
  public static int read(int scale, String unit) { return 1; }
  public void open() {}
  public void open(long wait) {}
  @Override public String toString() { return ""; }
  void reset(boolean hard) {}
}
"""
TYPESCRIPT = """\
export function read(scale: number, unit?: string): number { return 1 }
export class Gauge {
  open(path: string) {}
  private reset(hard: boolean) {}
}
const close = (force: boolean) => {}
export { close }
"""
SOURCES = {"go": GO, "rs": RUST, "java": JAVA, "ts": TYPESCRIPT}


def breaks(files, blobs):
    return [
        f"{c.name}: {c.message}" for c in export_changes(files, blobs, pytest.fail) if c.breaking
    ]


@pytest.mark.parametrize(
    ("extension", "before", "after", "message"),
    [
        ("go", "scale, offset", "offset", "Gauge.Read: no longer takes parameter `scale`"),
        ("go", "scale, ", "scale, n, ", "Gauge.Read: takes a new parameter `n`"),
        ("go", ", err error", "", "Gauge.Read: now returns `int`, not `(int, error)`"),
        ("go", "\tUnit string\n", "", "Gauge.Unit: field was removed"),
        ("go", "Gauge", "Meter", "Gauge: type was removed"),
        ("go", "io.", "b.", "Open: now takes `b.Reader`, not `io.Reader`, for parameter `r`"),
        ("go", "scale", "factor", None),
        ("go", "level int, err error", "int, error", None),
        ("go", "interface{}", "any", None),
        ("go", "hard bool", "", None),
        ("rs", "path: &str", "", "open: no longer takes parameter `path`"),
        ("rs", "pub fn open", "pub(crate) fn open", "open: function was removed"),
        ("rs", "pub fn open", "pub unsafe fn open", "open: is no longer safe"),
        ("rs", "&self", "&mut self", "Gauge.read: now takes `&mut self`, not `&self`"),
        ("rs", ", Low", "", "Tide.Low: variant was removed"),
        ("rs", "scale", "mut factor", None),
        ("rs", "io::Result<u8>", "Result<u8, io::Error>", None),
        ("rs", "pub fn open", "#[doc(hidden)] pub fn open", None),
        ("rs", "pub fn open(path: &str) {}", "pub use sys::open;", None),
        ("rs", "hard: bool", "", None),
        ("rs", "size: u8", "", None),
        ("java", ", String unit", "", "Gauge.read: no longer takes parameter `unit`"),
        ("java", "static ", "", "Gauge.read: is no longer static"),
        (
            "java",
            "public void open(long",
            "void open(long",
            "Gauge.open: overload `(long)` was removed",
        ),
        ("java", "int scale", "@Positive final int factor", None),
        ("java", "  void reset", "  public void open(int n) {}\n  void reset", None),
        ("java", "@Override public String toString", "String other", None),
        ("ts", "unit?", "unit", "read: now requires parameter `unit`"),
        ("ts", "path: string", "path: string, n: 1", "Gauge.open: takes a new parameter `n`"),
        ("ts", "force: boolean", "", "close: no longer takes parameter `force`"),
        ("ts", "export function", "function", "read: function was removed"),
        ("ts", "path: string", "file: string | URL, mode = 1, wait?: number", None),
        ("ts", "hard: boolean", "", None),
    ],
)
def test_what_breaks_callers(repo, extension, before, after, message):
    file, blobs = edited(repo, f"src/gauge.{extension}", SOURCES[extension], before, after)
    assert breaks([file], blobs) == ([message] if message else [])


def test_a_new_type_is_named_without_its_members(repo):
    (change,) = export_changes(*changed(repo, {}, {"src/Gauge.java": JAVA}), pytest.fail)
    assert (change.name, change.breaking, change.path) == ("Gauge", False, "src/Gauge.java")


@pytest.mark.parametrize(
    ("path", "expected"), [("gauge/open.go", []), ("other/open.go", ["Open: function was removed"])]
)
def test_a_move_breaks_only_if_it_leaves_the_package(repo, path, expected):
    line = "func Open(r io.Reader, v interface{}) {}\n"
    after = {"gauge/a.go": GO.replace(line, ""), path: f"package gauge\n{line}"}
    assert breaks(*changed(repo, {"gauge/a.go": GO}, after)) == expected


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("internal/a.go", GO),
        ("a_test.go", GO),
        ("examples/a.go", GO),
        ("cmd/a.go", GO.replace("package gauge", "package main")),
        ("src/main.rs", RUST),
    ],
)
def test_what_is_never_api(repo, path, source):
    assert export_changes(*changed(repo, {path: source}, {path: None}), pytest.fail) == []


def test_a_file_that_does_not_parse_is_named_in_a_warning(repo):
    file, blobs = edited(repo, "a.go", GO, "func Open(", "func Open((((")
    assert export_changes([file], blobs, (warnings := []).append) == []
    assert "a.go is unknown" in warnings[0]


READER = "package a\ntype R struct {\n\tName string\n}\n"
CLOSER = "package a\ntype R interface {\n\tio.Closer\n\tRead()\n}\n"
BASE = "package a\ntype Base struct {\n\tName string\n}\ntype R struct {\n\tBase\n}\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "message"),
    [
        (
            "a.go",
            READER,
            READER.replace("Name string", "sync.Mutex"),
            "R.Name: field was removed, unless `sync.Mutex` supplies it",
        ),
        ("a.go", READER, BASE, None),
        (
            "a.go",
            CLOSER,
            CLOSER.replace("\tio.Closer\n", ""),
            "R: no longer offers the members of `io.Closer`",
        ),
        (
            "a.go",
            "package a\nfunc F() any {}\n",
            "package a\nfunc F() {}\n",
            "F: now returns nothing, not `any`",
        ),
        (
            "a.ts",
            "export function f() {}\n",
            "export * from './b'\n",
            "f: function was removed, unless `./b` supplies it",
        ),
        ("a.ts", "export * from './b'\n", "\n", "src/a.ts: no longer offers all of `./b`"),
        ("a.ts", "export * from './b'\n", 'export * from "./b.js"\n', None),
        ("a.ts", "export class A extends B<C> {}\n", "export class A extends B<D> {}\n", None),
        ("a.rs", "pub use b::*;\n", "\n", "src/a.rs: no longer offers all of `b`"),
        ("a.rs", "pub use b::*;\n", "pub use self::b::*;\n", None),
        ("a.rs", "pub enum E { A(u8) }\n", "pub enum E { A }\n", "E.A.0: field was removed"),
        (
            "a.rs",
            "pub struct S(pub u8, u8);\n",
            "pub struct S(pub i8, i8);\n",
            "S.0: now has type `i8`, not `u8`",
        ),
        (
            "A.java",
            "public interface A extends B, C {}\n",
            "public interface A extends C, D {}\n",
            "A: no longer offers the members of `B`, unless what replaces it has them",
        ),
    ],
)
def test_names_that_come_from_elsewhere_or_are_numbers(repo, path, before, after, message):
    files = changed(repo, {f"src/{path}": before}, {f"src/{path}": after})
    assert breaks(*files) == ([message] if message else [])
