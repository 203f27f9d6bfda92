// Usage: node typescript.cjs OLD_ENTRY NEW_ENTRY
// Prints each exported name or member that is gone, newly required, or no longer assignable.
const path = require("path");
const ts = require("typescript");

const entries = process.argv.slice(2);
const program = ts.createProgram(entries, {
  strict: true,
  types: [],
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
});
const checker = program.getTypeChecker();
const { Alias, Class, Interface, Optional, Type, TypeAlias, Value } = ts.SymbolFlags;
const roots = entries.map((entry) => path.dirname(entry));

const typeOf = (symbol) => checker.getTypeOfSymbol(symbol);
const target = (symbol) => (symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol);
const nameOf = (symbol) => symbol.name.replace(/^__@(\w+)@\d+$/, "[$1]");
const byName = (symbols) => new Map(symbols.filter(isPublic).map((s) => [nameOf(s), s]));
const modifiers = (symbol) =>
  symbol.valueDeclaration ? ts.getCombinedModifierFlags(symbol.valueDeclaration) : 0;

function isPublic(symbol) {
  return (
    !/^(_|#|prototype$)/.test(nameOf(symbol)) &&
    !(modifiers(symbol) & ts.ModifierFlags.Private) &&
    !symbol.getJsDocTags().some((tag) => tag.name === "internal")
  );
}

// Two copies of a class with private members, or of a type parameter, are never assignable.
// So types that print alike count as the same, and a named type is judged where it is exported.
function printed(type) {
  const flags = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias;
  const text = checker.typeToString(type, undefined, flags);
  return roots.reduce((text, root) => text.replaceAll(root, ""), text);
}

function fits(given, wanted) {
  if (printed(given) === printed(wanted) || checker.isTypeAssignableTo(given, wanted)) return true;
  if (given.isUnion()) return given.types.every((each) => fits(each, wanted));
  return wanted.isUnion() && wanted.types.some((each) => fits(given, each));
}

function serves(old, now) {
  const rest = (signature) => signature.declaration && ts.hasRestParameter(signature.declaration);
  if (now.minArgumentCount > old.minArgumentCount) return false;
  if (now.parameters.length < old.parameters.length && !rest(now)) return false;
  const takes = (each, n) => !now.parameters[n] || fits(typeOf(each), typeOf(now.parameters[n]));
  const result = old.getReturnType();
  return (
    old.parameters.every(takes) &&
    (Boolean(result.flags & ts.TypeFlags.Void) || fits(now.getReturnType(), result))
  );
}

const allServed = (old, now) => old.every((one) => now.some((other) => serves(one, other)));

function compareValues(name, old, now, isWritten) {
  const calls = old.getCallSignatures();
  const holds = calls.length
    ? allServed(calls, now.getCallSignatures())
    : fits(now, old) && (!isWritten || fits(old, now));
  if (!holds) console.log(name);
}

function compareMembers(name, old, now, isImplemented) {
  const [before, after] = [old, now].map((type) => byName(checker.getPropertiesOfType(type)));
  for (const [key, member] of before) {
    if (!after.has(key)) console.log(`${name}.${key}`);
    else compareValues(`${name}.${key}`, typeOf(member), typeOf(after.get(key)), isImplemented);
  }
  for (const [key, member] of isImplemented ? after : []) {
    if (!before.has(key) && !(member.flags & Optional)) console.log(`${name}.${key}`);
  }
  if (!allServed(old.getCallSignatures(), now.getCallSignatures())) console.log(name);
}

const hasMembers = (type) => type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
const [before, after] = entries.map((entry) =>
  byName(checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))),
);
for (const [name, symbol] of before) {
  const [old, now] = [target(symbol), after.has(name) && target(after.get(name))];
  if (!now || [Value, Type].some((meaning) => old.flags & meaning && !(now.flags & meaning))) {
    console.log(name);
    continue;
  }
  if (old.flags & (Class | Interface | TypeAlias)) {
    const [one, other] = [old, now].map((each) => checker.getDeclaredTypeOfSymbol(each));
    if (hasMembers(one) && hasMembers(other)) compareMembers(name, one, other, !(old.flags & Class));
    else compareValues(name, one, other, true);
  }
  if (old.flags & Value) {
    const [one, other] = [typeOf(old), typeOf(now)];
    if (one.flags & ts.TypeFlags.Object) compareMembers(name, one, other, false);
    else compareValues(name, ...[one, other].map(checker.getBaseTypeOfLiteralType), false);
    if (!allServed(one.getConstructSignatures(), other.getConstructSignatures())) {
      console.log(`${name}.constructor`);
    }
  }
}
