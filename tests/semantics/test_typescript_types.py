"""A changed TypeScript type is judged by what can be assigned to it, and by where it stands."""

import pytest

from tests.semantics.declared import compared, verdicts

TYPES = """
export interface Gauge { level: number }
export interface Buoy extends Gauge { drift: number }
export interface Box<T, U = string> { value: T; label?: U }
export interface Chain<T> { value: T; next: Chain<T> }
export class Tide { private height = 1 }
export class Flood extends Tide {}
export type Maybe<T> = T | null
type Side = 'port' | 'starboard'
"""
#: Each holds two types, of which the first fits the second, but not the reverse.
WIDER = [
    ("string[]", "readonly string[]"),
    ("readonly 1[]", "readonly 1[] | null"),
    ("Array<'a'>", "(string | 1)[]"),
    ("Set<1>", "Iterable<1>"),
    ("Promise<string>", "Promise<string | undefined>"),
    ("[1, 2]", "[1, 2, 3?]"),
    ("[a: 1]", "readonly [number]"),
    ("{ a: 1 }", "{ a?: 1 }"),
    ("{ a: { b: true } }", "{ a: { b: boolean } }"),
    ("() => 1", "(a: string) => number"),
    ("(a: number) => void", "(a: 1) => void"),
    ("boolean", "boolean | (() => boolean)"),
    ("Gauge", "Gauge | undefined"),
    ("Gauge", "Maybe<Gauge>"),
    ("Box<1>", "Box<number>"),
    ("Chain<1>", "Chain<number>"),
    ("Side[]", "string[]"),
    ("Record<string, 1>", "{ [key: string]: number }"),
    ("Uint8Array", "Uint8Array | null"),
    ("Date", "unknown"),
    ("never", "1"),
]
SAME = [
    ("'a' | 1 | null", 'null | (1 | "a")'),
    ("boolean[]", "Array<false | true>"),
    ("{ a: 1, b(c: 2): 3 }", "{ b: (d: 2) => 3; a: 1 }"),
    ("<T>(a: T) => T", "<U>(b: U) => U"),
    ("[a: 1, ...b: 2[]]", "[1, ...2[]]"),
    ("Box<1>", "Box<1, string>"),
    ("Gauge", "{ level: number }"),
    ("unknown | Promise<1>", "unknown"),
    ("globalThis.Request | 1", "1 | Request"),
]
UNDECIDED = [
    ("Request", "Response"),
    ("string", "{ length: number }"),
    ("Gauge", "Tide"),
    ("keyof Gauge", "keyof Buoy"),
    ("{ a: 1 | 2 }", "{ a: 1 } | { a: 2 }"),
]


def changed(old, new):
    files = {"package.json": '{"main": "index.js"}', "index.ts": TYPES + old + "\n"}
    return files, {"index.ts": TYPES + new + "\n"}


def judged(repo, template, pairs):
    """Return the verdict on each pair, from one commit that changes them all."""
    old, new = (
        "\n".join(template.replace("NAME", f"n{at}") % pair[side] for at, pair in enumerate(pairs))
        for side in (0, 1)
    )
    found = {
        c.name.split(".")[0]: c.breaking for c in compared(repo, *changed(old, new)).api_changes
    }
    return {pair: found.get(f"n{at}", False) for at, pair in enumerate(pairs)}


@pytest.mark.parametrize(
    ("template", "widened", "narrowed"),
    [
        ("export function NAME(a: %s) {}", False, True),
        ("export function NAME(): %s {}", True, False),
        ("export function NAME(back: (a: %s) => void) {}", True, False),
        ("export function NAME<T extends %s>(a: T) {}", False, True),
        ("export class NAME { readonly a: %s }", True, False),
        ("export class NAME { a: %s }", True, None),
        ("export interface NAME { a: %s }", True, True),
        ("export interface NAME { f(a: %s): void }", None, True),
        ("export type NAME = Promise<%s>", None, True),
    ],
)
def test_a_wider_or_narrower_type_is_judged_by_its_position(repo, template, widened, narrowed):
    is_property = template.endswith("a: %s }")  # one that holds a function counts as a method
    pairs = [pair for pair in WIDER if not (is_property and "=>" in pair[0])]
    wanted = dict.fromkeys(pairs, widened) | {pair[::-1]: narrowed for pair in pairs}
    wanted |= dict.fromkeys(SAME, False)
    assert judged(repo, template, list(wanted)) == wanted


def test_what_the_source_does_not_decide_may_break(repo):
    found = judged(repo, "export function NAME(a: %s) {}", UNDECIDED)
    assert found == dict.fromkeys(UNDECIDED)


@pytest.mark.parametrize(
    ("template", "old", "new", "wanted"),
    [
        ("export function f(a: %s) {}", "Flood", "Tide", ["fine f"]),
        ("export function f(a: %s) {}", "any", "string", ["breaks f"]),
        ("export function f(): %s {}", "any", "string", ["may f"]),
        ("export function f(a: 1): %s {}", "boolean", "a is 1", ["fine f"]),
        ("export function f(): %s {}", "void", "string", ["fine f"]),
        ("export function f<T>(a: T): %s {}", "T", "T | undefined", ["breaks f"]),
        ("export function f(a: { b?: 1; %s }) {}", "c?: 1", "", ["breaks f"]),
        ("export function f(): { b: 1; %s } {}", "c?: 1", "", ["breaks f"]),
        ("export function f(): { %s b: 1 } {}", "", "readonly", ["breaks f"]),
        ("export function f(%s, b: 1) {}", "a: 1 | undefined", "a: 1 = 1", []),
        ("export interface A { a?: %s }", "1", "1 | 2", ["may A.a"]),
        ("export interface A { a?: %s }", "1 | 2", "1", ["breaks A.a"]),
        ("export interface A { f(%s): 1 }", "", "a?: 1", ["fine A.f"]),
        ("export interface A%s }", " { f(): 1", "<R = 1> { f(): R", ["fine A"]),
        ("export function f<A%s): A {}", ">(a: A, b: A", ", B = A>(a: A, b: B", ["fine f"]),
        ("export class A { %s }", "a?: 1", "}\nexport interface A { a?: 1", []),
        ("export class A { %s a = 1 }", "", "static", ["breaks A.a"]),
        ("type F = (a: 1) => 2\nexport %s", "const f: F = g", "function f(a: 1): 2 {}", []),
        ("type F = (%s) => 2\nexport const f: F = g", "", "a: 1", ["breaks f"]),
        ("export %s { A } from 'sea'", "", "type", ["may A"]),
        ("export { a } from './gone%s'", ".js", ".ts", []),
    ],
)
def test_verdicts(repo, template, old, new, wanted):
    assert verdicts(repo, *changed(template % old, template % new)) == wanted


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("enum E { %s }\nexport function f(): E {}", "A, B, C", "C"),
        ("export function f<%s {}", "T>(a: T[]): T", "U, T>(a: T): U"),
        ("export function* f()%s {}", "", ": Generator<1>"),
        ("export interface A { f%s }", "(): 1", ": Hook"),
    ],
)
def test_one_cause_is_told_once(repo, template, old, new):
    found = compared(repo, *changed(template % old, template % new)).api_changes
    assert [change.breaking for change in found] == [None]


def test_a_type_that_grows_without_end_may_break(repo):
    code = (
        "export type N<T> = [N<[T, T, T, T, T, T, T, T]>, N<T[]>]\nexport function f(a: N<%s>) {}"
    )
    assert verdicts(repo, *changed(code % 1, code % 2)) == ["may f"]
