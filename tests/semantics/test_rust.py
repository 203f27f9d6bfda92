import pytest

from tests.semantics.declared import compared, verdicts

MANIFEST = '[package]\nname = "sea"\nedition = "2021"\n'
CRATE = {"Cargo.toml": MANIFEST}
F = "pub fn f() {}"
G = "pub struct G(u8); "
SEALED = "mod p { pub trait S {} } pub trait T: p::S { %s }"
FROM = "macro_rules! m { ($($t:ty),*) => { $(impl From<$t> for G { fn from(_: $t) {} })* } }"
LEAK = "mod p { pub enum E { %s } } pub fn f() -> p::E {}"
METHOD = "pub struct G<T>(T); impl%s { pub fn f(%s) {} }"

# ruff: noqa: E501
# fmt: off
CHANGES = [
    ("pub fn f(a: u8) {}", "#[inline] pub fn f(mut b: u8) { g() }", []),
    ("pub fn f(a: u8) {}", "pub fn f() {}", ["breaks f"]),
    ("pub fn f(a: u8) {}", "pub fn f(a: u16) {}", ["breaks f"]),
    ("pub fn f(a: u8) {}", "pub fn f(a: impl Into<u8>) {}", ["may f"]),
    ("pub fn f(a: &Vec<u8>) {}", "pub fn f(a: &[u8]) {}", ["may f"]),
    ("pub fn f() -> a::X {}", "pub fn f() -> b::X {}", ["may f"]),
    ("pub fn f() {}", "pub(crate) fn f() {}", ["breaks f"]),
    ("pub fn f() {}", "pub unsafe fn f() {}", ["breaks f"]),
    ("pub fn f() {}", "pub async fn f() {}", ["breaks f"]),
    ("pub const fn f() {}", "pub fn f() {}", ["breaks f"]),
    ("pub fn f() {}", "#[doc(hidden)] pub fn f() {}", ["may f"]),
    ("pub fn f() {}", "pub use sys::f;", ["may f"]),
    ("#[cfg(test)] pub fn f() {}", "", []),
    ("pub fn f<'a>(a: &'a str) -> &'a str {}", "pub fn f(a: &str) -> &str {}", []),
    ("pub fn f(a: &str) {}", "pub fn f(a: &'static str) {}", ["may f"]),
    ("use std::io; pub fn f() -> io::Result<u8> {}", "pub fn f() -> Result<u8, std::io::Error> {}", []),
    ("pub fn f<T: Clone>(a: T) {}", "pub fn f<U>(a: U) where U: Clone {}", []),
    ("pub fn f<T: Clone>(a: T) {}", "pub fn f<T: Copy>(a: T) {}", ["breaks f"]),
    ("pub fn f<T: Copy>(a: T) {}", "pub fn f<T: Clone>(a: T) {}", ["fine f"]),
    ("pub fn f() {}", '#[cfg(feature = "a")] pub fn f() {}', ["may f"]),
    ("#[cfg(unix)] pub fn f() {}", "#[cfg(any(unix, windows))] pub fn f() {}", ["fine f"]),
    ("cfg_unix! { pub fn f(a: u8) {} }", "cfg_unix! { pub fn f() {} }", ["breaks f"]),
    ("pub fn f() {}", "cfg_if! { if #[cfg(a)] { pub fn f() {} } else { pub fn f() {} } }", []),
    ("pub enum E { A }", "pub enum E { A, B }", ["breaks E.B"]),
    ("#[non_exhaustive] pub enum E { A }", "#[non_exhaustive] pub enum E { A, B }", ["fine E.B"]),
    ("pub enum E { A }", "#[non_exhaustive] pub enum E { A }", ["breaks E"]),
    ("pub enum E { A(u8) }", "pub enum E { A(u8, u8) }", ["breaks E.A.1"]),
    ("pub struct S { pub a: u8 }", "pub struct S { pub a: u8, b: u8 }", ["breaks S"]),
    ("pub struct S(pub u8, u8);", "pub struct S(pub i8, i8);", ["breaks S.0"]),
    ("pub struct S(u8);", "pub struct S { a: u16 }", []),
    (G, "pub struct G(Box<dyn Send + Sync>);", ["may G.impl(RefUnwindSafe)", "may G.impl(UnwindSafe)"]),
    ("#[derive(Clone)] " + G, G, ["breaks G.impl(Clone)"]),
    ("#[derive(Debug)] " + G, G + "impl core::fmt::Debug for G {}", []),
    (G + "impl From<u8> for G {}", G + "impl<T: Into<u8>> From<T> for G {}", ["may G.impl(From)"]),
    (G + "impl From<u8> for G {}", G + FROM + " m!(u8);", []),
    (G + FROM + " m!(u8, Vec<u8>);", G + FROM + " m!(u8);", ["breaks G.impl(From)"]),
    (G + "impl G { pub fn f() -> G {} }", G + "mod m { impl super::G { pub fn f() -> Self {} } }", []),
    (METHOD % ("<T> G<T>", "a: T"), METHOD % ("<U> G<U>", "a: U"), []),
    (METHOD % ("<T> G<T>", ""), METHOD % ("<T: Send> G<T>", ""), ["breaks G.f"]),
    (METHOD % ("<T> G<T>", "&self"), METHOD % ("<T> G<T>", "&mut self"), ["breaks G.f"]),
    ("pub trait T {}", "pub trait T { fn f(&self); }", ["breaks T.f"]),
    ("pub trait T {}", "pub trait T { fn f(&self) {} }", ["fine T.f"]),
    ("pub trait T {}", "pub trait T { fn f<A>(&self) {} }", ["breaks T", "fine T.f"]),
    ("pub trait T {}", "pub trait T: Send {}", ["breaks T"]),
    ("pub trait T {}", SEALED % "", ["breaks T"]),
    ("pub trait T { #[doc(hidden)] fn h(); }", "pub trait T { #[doc(hidden)] fn h(); fn f(); }", ["may T.f"]),
    (SEALED % "", SEALED % "fn f(&self);", ["fine T.f"]),
    (G, "mod m { pub struct G(u8); } pub use m::*;", []),
    (G, "pub struct H(u8); pub use H as G;", ["fine H"]),
    (G, "pub struct H(u8); pub type G = H;", ["fine H"]),
    ("pub use b::pin;", "#[macro_export] macro_rules! pin { () => {} }", ["fine pin!", "may pin"]),
    ("pub use b::*;", "", ["may b::*"]),
    ("#[macro_export] macro_rules! m { () => {} }", "macro_rules! m { () => {} }", ["breaks m!"]),
    ("macro_rules! m { () => { n!(~ ~) } } pub fn f() {}", "macro_rules! m { () => { n!(~) } }", ["breaks f"]),
    (G + "impl G { pub fn a(@) {} pub fn b() {} }", G + "impl G { pub fn a(@) {} }", ["breaks G.b"]),
    ("pub mod a { pub use super::*; } pub use a::*; pub fn f() {}", "pub mod a {}", ["breaks a", "breaks f"]),
    ("pub fn f() {}", "mod f { pub fn f() {} } pub use f::f;", []),
    ("pub fn f() {}", "pub fn f() -> u8 {}", ["breaks f"]),
    ("pub fn f() -> u8 {}", "#[cfg(a)] type N = u16; #[cfg(not(a))] type N = u8; pub fn f() -> N {}", ["may f"]),
    ("pub fn f<T>() where u8: TryFrom<T>, <u8 as TryFrom<T>>::Error: Send {}", "pub fn f<T: TryInto<u8>>() where <T as TryInto<u8>>::Error: Send {}", ["fine f"]),
    ("pub fn f<T: Into<u8>>() {}", "pub fn f<T>() where u8: From<T> {}", ["may f"]),
    ("pub fn f<T: Fn(u8)>() {}", "pub fn f<T: FnOnce(u8)>() {}", ["fine f"]),
    ("pub fn f<T: AsRef<str>>() {}", "pub fn f<T: AsRef<str> + Send>() {}", ["breaks f"]),
    ("pub struct G<T: Copy>(T); impl<T: Copy> X for G<T> {}", "pub struct G<T>(T); impl<T: Copy> X for G<T> {}", ["fine G"]),
    (METHOD % ("<T> G<T>", ""), "pub struct G<T, S = u8>(T); impl<T, S: Copy> G<T, S> { pub fn f() {} }", ["fine G", "fine G.default(2)", "may G.f"]),
    (G + "impl<A> From<Vec<A>> for G {}", G + "impl<B: Send> From<Vec<B>> for G {}", ["breaks G.impl(From)"]),
    (G + "impl<A> From<[A; 2]> for G {}", G + "impl<const N: usize, A> From<[A; N]> for G {}", ["fine G.impl(From)"]),
    ("pub struct G<T>(T); impl X for G<u8> {}", "pub struct G<T>(T); impl<T: Copy> X for G<T> {}", ["may G.impl(X)"]),
    (G + "impl G { pub fn default() -> G {} }", "#[derive(Default)] " + G, ["fine G.impl(Default)", "may G.default"]),
    (G + "impl G { pub fn len(&self) {} }", G + "impl Deref for G { type Target = str; }", ["fine G.impl(Deref)", "may G.len"]),
    (G, "#[repr(C)] " + G, ["fine G"]),
    ("#[non_exhaustive] pub enum E { A, C, D }", "#[non_exhaustive] pub enum E { A, B, C, D }", ["fine E.B", "may E.C"]),
    ("pub struct U;", "#[repr(align(8))] pub struct U;", ["may U"]),
    (METHOD % ("<T> G<T>", "&self"), METHOD % ("<T> G<T>", "this: &Self"), ["breaks G.f"]),
    (G + "impl Iterator for G { type Item = u8; }", G + "impl Iterator for G { type Item = i8; }", ["breaks G.impl(Iterator)"]),
    ("pub struct G<T>(T); impl G<u8> { pub fn f() -> Self {} }", "pub struct G<T>(T); impl<T> G<T> { pub fn f() -> Self {} }", ["may G.f"]),
    (METHOD % ("<T> G<T>", "a: T"), "pub struct G<T, U>(T, U); impl<T, U> G<T, U> { pub fn f(a: U) {} }", ["breaks G", "may G.f"]),
    (LEAK % "A", LEAK % "A, B", ["fine E.B"]),
]
#: The old and the new features, and the old and the new condition of a function.
GATES = [
    ("a = []", "a = []", "all()", 'feature = "a"', ["breaks f"]),
    ("", 'default = ["std"]\nstd = []', "all()", 'feature = "std"', ["breaks f"]),
    ("std = []", "std = []", "all()", 'feature = "std"', ["may f"]),
    ('a = ["b"]\nb = []', 'a = ["b"]\nb = []', 'feature = "a"', 'feature = "b"', ["fine f"]),
    ('a = ["b"]\nb = []', 'a = ["b"]\nb = []', 'feature = "b"', 'feature = "a"', ["breaks f"]),
    ("a = []", 'a = ["b"]\nb = []', 'feature = "a"', 'feature = "b"', ["fine f"]),
    ("", "a = []", "all()", 'not(feature = "a")', ["fine f"]),
    ("a = []", "a = []", "all()", 'any(unix, feature = "a")', ["may f"]),
    ("a = []\nb = []", "a = []\nb = []", 'all(feature = "a", feature = "b")', "any()", ["may f"]),
]
# fmt: on


@pytest.mark.parametrize(("old", "new", "wanted"), CHANGES)
def test_verdicts(repo, old, new, wanted):
    assert verdicts(repo, CRATE | {"src/lib.rs": old}, {"src/lib.rs": new + "\n"}) == wanted


@pytest.mark.parametrize(
    ("root", "name"),
    [
        ("pub mod sea;", "Gauge"),
        ("cfg_net! { pub mod sea; }", "Gauge"),
        ("mod sea; pub use sea::gauge::{Gauge as Meter};", "Meter"),
        ("mod sea; pub use crate::sea::gauge::*;", "Gauge"),
        ("mod sea; pub type Meter = sea::gauge::Gauge;", "Meter"),
        ("mod sea; use sea::gauge as imp; pub use imp::Gauge;", "Gauge"),
        ("pub(crate) mod sea; // pub mod sea;", None),
        ("#[doc(hidden)]\npub mod sea;", None),
        ("mod sea; pub use other::Gauge;", None),
    ],
)
def test_items_count_if_the_crate_leads_to_them(repo, root, name):
    old = {
        "src/lib.rs": f'#[path = "far.rs"] mod detached;\n{root}\n',
        "src/sea/mod.rs": "pub mod gauge;\n",
        "src/sea/gauge.rs": "pub struct Gauge;\n",
        "src/far.rs": "use crate::sea::gauge::Gauge;\nimpl Gauge { pub fn read(&self) {} }\n",
    }
    assert verdicts(repo, old, {"src/far.rs": "\n"}) == [f"breaks {name}.read"] * bool(name)


def test_a_program_has_no_api(repo):
    assert verdicts(repo, CRATE | {"src/main.rs": G}, {"src/main.rs": "\n"}) == []


def test_an_item_may_move_to_another_crate_of_the_workspace(repo):
    new = {
        "Cargo.toml": MANIFEST + '[dependencies]\nsea-core = { path = "base" }\n',
        "src/lib.rs": "pub use sea_core::G;\n",
        "base/Cargo.toml": '[package]\nname = "sea-core"\n',
        "base/src/lib.rs": G,
    }
    found = verdicts(repo, CRATE | {"src/lib.rs": G}, new)
    assert [each for each in found if not each.startswith("fine")] == []


def test_features_and_the_minimum_version(repo):
    old = MANIFEST + 'rust-version = "1.60"\n[features]\ndefault = ["std"]\nstd = []\nold = []\n'
    new = MANIFEST + 'rust-version = "1.70"\n[features]\nstd = []\nnew = []\n'
    found = verdicts(repo, {"Cargo.toml": old, "src/lib.rs": G}, {"Cargo.toml": new})
    assert found == ["breaks default", "breaks old", "fine new", "may rust-version"]


@pytest.mark.parametrize(("had", "has", "old", "new", "wanted"), GATES)
def test_a_condition_is_judged_by_what_features_turn_on(repo, had, has, old, new, wanted):
    before, after = (
        {"Cargo.toml": f"{MANIFEST}[features]\n{features}\n", "src/lib.rs": f"#[cfg({test})] {F}"}
        for features, test in ((had, old), (has, new))
    )
    assert [each for each in verdicts(repo, before, after) if each.endswith(" f")] == wanted


def test_a_condition_is_judged_with_those_around_it(repo):
    manifest = {"Cargo.toml": MANIFEST + "[features]\na = []\n"}
    gate = '#[cfg(feature = "a")]'
    old = f"{gate} pub mod m {{ {F} }} pub fn g() {{}}"
    new = f"pub mod m {{ {gate} {F} }} {gate} pub fn g() {{}}"
    new += '#[cfg(not(feature = "a"))] pub const fn g() {}'
    found = verdicts(repo, manifest | {"src/lib.rs": old}, {"src/lib.rs": new})
    assert found == ["fine f", "fine m", "may g"]


def test_an_optional_dependency_is_a_feature_unless_another_uses_it(repo):
    old = MANIFEST + "[dependencies]\na = { optional = true }\nb = { optional = true }\n"
    old += '[features]\nc = ["b/std"]\n'
    new = {"Cargo.toml": MANIFEST + "[features]\nc = []\n"}
    assert verdicts(repo, {"Cargo.toml": old, "src/lib.rs": G}, new) == ["breaks a", "may b"]


def test_a_changed_member_that_does_not_parse_is_named_by_its_line(repo):
    code = G + "\nimpl G {\n    pub fn a(@ %s) {}\n}\n"
    diff = compared(repo, CRATE | {"src/lib.rs": code % "a"}, {"src/lib.rs": code % "b"})
    assert diff.api_changes == []
    assert "src/lib.rs:3" in diff.unjudged[0]
