import pytest

from tests.semantics.declared import compared, verdicts

MAIN = '{"main": "dist/cjs/index.js"}'
READ = "export function read(scale: number) {}\n"


def index(code):
    return {"package.json": MAIN, "src/index.ts": code + "\n"}


@pytest.mark.parametrize(
    ("template", "old", "new", "wanted"),
    [
        ("export function f(%s) {}", "a: string", "b: string", []),
        ("export function f(%s) {}", "a?: string", "a: string", ["breaks f"]),
        ("export function f(%s) {}", "a: string", "a: number", ["breaks f"]),
        ("export function f(%s) {}", "a: string", "a: string | URL, b = 1", ["fine f"]),
        ("export function f(%s) {}", "a: Set<1>", "a: Bag<1>", ["may f"]),
        ("export function f(%s) {}", "a: (b: 1) => 2", "a: (c: 1) => 2", ["fine f"]),
        ("export function f(a: { %s }) {}", "b: 1", "b: 1, c?: 1", ["fine f"]),
        ("export function f(a: { %s }) {}", "b: 1", "b: 1, c: 1", ["breaks f"]),
        ("export class A extends Error { %s }", "", "constructor(a: 1) {}", ["may A.constructor"]),
        ("export function f(): %s {}", "string", "string | null", ["breaks f"]),
        ("export function f(): %s {}", "string", "'a'", ["fine f"]),
        ("%s function f() {}", "export", "", ["breaks f"]),
        ("const f = (%s) => 1\nexport { f }", "a: 1", "", ["breaks f"]),
        ("export const f = () => %s", "1", "2", []),
        ("export %s {}", "function f(a: 1)", "const f = (a: 1) =>", []),
        ("export default function (%s) {}", "", "a: 1", ["breaks default"]),
        ("export function f(a: 1): 1\nexport function f(%s) {}", "a", "a, b", []),
        ("export class A { f(a?: 1): 1; f(%s: 2): 1 }", "b?", "b", ["may A.f"]),
        ("/** @internal */\nexport function f(%s) {}", "", "a: 1", []),
        ("export class A { private f(%s) {} }", "", "a: 1", []),
        ("export class A { %s f() {} }", "static", "", ["breaks A.f"]),
        ("export class A { %s f() {} }", "", "protected", ["breaks A.f"]),
        ("export class A { %s }", "", "constructor(a: 1) {}", ["breaks A.constructor"]),
        ("export class A { %s }", "readonly a: 1", "get a(): 1 { return 1 }", []),
        ("export class A { constructor(%s a: 1) {} }", "public", "", ["breaks A.a"]),
        ("export abstract class A { %s }", "", "abstract f(): 1", ["breaks A.f"]),
        ("class A {}\nexport %s { A }", "", "type", ["breaks A"]),
        ("export interface A { %s }", "", "a: 1; b?: 1", ["breaks A.a", "fine A.b"]),
        ("export interface A { %s }", "a?: 1", "a: 1", ["breaks A.a"]),
        ("export interface A { %s }", "a: 1", "a?: 1", ["may A.a"]),
        ("export interface A { %s }", "f(a: 1): 2", "f: (a: 1) => 2", []),
        ("export %s { a: 1 }", "interface A", "type A =", []),
        ("type B = { %s }\nexport type A = B & { a: 1 }", "b?: 1", "", ["breaks A.b"]),
        ("interface B { %s }\nexport function f(b: B) {}", "b?: 1", "", ["may B.b"]),
        ("type B = %s\nexport function f(b: B) {}", "string", "number", ["breaks f"]),
        ("export interface A extends Omit<B, %s> {}", "'a'", "'b'", ["may A"]),
        ("export type A = %s", "'a' | 'b'", "'a'", ["breaks A"]),
        ("export type A = %s", "'a' | 'b'", '\n  | "a"\n  | "b"', []),
        ("export type A%s = 1", "", "<T = 1>", ["fine A"]),
        ("export enum E { %s }", "A, B", "B", ["breaks E.A", "may E.B"]),
        ("export namespace N { %s const a = 1 }", "export", "", ["breaks N", "breaks N.a"]),
        ("export const { %s } = make()", "a, b", "a", ["breaks b"]),
        ("export const a = 1\nexport type a = %s", "1", "2", ["breaks a"]),
        ("export %s", "class A { f() {} }", "{ A } from 'sea'", ["may A"]),
        ("export %s", "function f() {}", "* from 'sea'", ["fine * from sea", "may f"]),
        ("export type A = {\n  (): 1\n  // b\n  <U>(u: U): U\n  %s\n}", "a: 1", "", ["breaks A.a"]),
        ("export interface A<in T, out U> { %s }", "a: T", "", ["breaks A.a"]),
    ],
)
def test_verdicts(repo, template, old, new, wanted):
    assert verdicts(repo, index(template % old), {"src/index.ts": template % new + "\n"}) == wanted


@pytest.mark.parametrize(
    ("manifest", "code", "name"),
    [
        (MAIN, "export * from './sea'", "read"),
        (MAIN, "export type * from './sea'", "read"),
        (MAIN, "export { type A, read as look } from './sea/index.js'", "look"),
        (MAIN, "export * as sea from './sea'", "sea.read"),
        (MAIN, "export * from '@/sea'", "read"),
        (MAIN, "import { read } from './sea'\nexport { read }", "read"),
        (MAIN, "import { read } from './sea'\nexport const api = { read }", "api.read"),
        ('{"exports": {"./*": {"import": "./dist/*.js"}}}', "", "read"),
        ('{"exports": {"./*": "./dist/*.js", "./sea/*": null}}', "", None),
        ("not json", "export * from './sea'", "read"),
        (MAIN, "export { other } from './sea'", None),
        (MAIN, "import { read } from './sea'\n// export * from './sea'", None),
        ('{"private": true}', "export * from './sea'", None),
    ],
)
def test_exports_count_if_an_entry_point_leads_to_them(repo, manifest, code, name):
    old = index(code) | {
        "package.json": manifest,
        "src/sea/index.ts": "export * from './gauge'\nexport * from '.'\n",
        "src/sea/gauge.ts": READ,
    }
    found = verdicts(repo, old, {"src/sea/gauge.ts": "export function read() {}\n"})
    assert found == ([f"breaks {name}"] if name else [])


def test_a_wildcard_may_be_spelt_out(repo):
    old = index("export * from './gauge'") | {"src/gauge.ts": READ}
    assert verdicts(repo, old, {"src/index.ts": "export { read } from './gauge.js'\n"}) == []


def test_a_subpath_that_is_no_longer_exported_breaks(repo):
    manifest = '{"exports": {".": "./dist/index.js"%s}}'
    old = index("") | {"package.json": manifest % ', "./g": "./dist/g.js"', "src/g.ts": READ}
    assert verdicts(repo, old, {"package.json": manifest % ""}) == ["breaks read"]


def test_a_new_condition_for_one_platform_removes_nothing(repo):
    manifest = '{"exports": {%s"node": "./dist/node.js", "default": "./dist/index.js"}}'
    old = index("") | {"package.json": manifest % "", "src/node.ts": READ}
    assert verdicts(repo, old, {"package.json": manifest % '"browser": "./dist/index.js", '}) == []


def test_a_newer_node_may_break(repo):
    manifest = '{"main": "index.js", "engines": {"node": "%s"}}'
    old = index(READ) | {"package.json": manifest % "^18.0.0 || >=20"}
    assert verdicts(repo, old, {"package.json": manifest % ">=20"}) == ["may node"]


def test_unknown_syntax_costs_only_its_declaration(repo):
    code = "export type A = %% %d ^^\n\n"
    diff = compared(repo, index(code % 1 + READ), {"src/index.ts": code % 2})
    assert [change.name for change in diff.api_changes if change.breaking] == ["read"]
    assert len(diff.unjudged) == 1


def test_unknown_syntax_in_a_member_costs_only_that_member(repo):
    code = "export interface A {\n  odd: number ^^;\n%s}"
    assert verdicts(repo, index(code % "  b: 1;\n"), {"src/index.ts": code % ""}) == ["breaks A.b"]


def test_a_global_declaration_may_break(repo):
    code = "export {}\ndeclare global { interface Window { %s } }"
    found = verdicts(repo, index(code % "tide: 1"), {"src/index.ts": code % ""})
    assert found == ["may global.Window.tide"]
