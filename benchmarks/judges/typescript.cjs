// Usage: node typescript.cjs OLD_ENTRIES NEW_ENTRIES, each a JSON object of files by subpath.
// Prints each name or member that is gone, newly required, or no longer assignable. A member is
// named on the type that declares it. Both versions are first compiled to declaration files.
const ts = require("typescript");

const { Alias, Class, Enum, Interface, Module, Optional, Type, TypeAlias, Value } = ts.SymbolFlags;
const OPTIONS = {
  strict: true,
  types: [],
  declaration: true,
  stripInternal: true,
  allowImportingTsExtensions: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const NAMED = Class | Enum | Interface | TypeAlias;
const PROBE = "/probe.ts";
const entries = process.argv.slice(2).map((each) => JSON.parse(each));
const files = entries.flatMap(Object.values);
const texts = new Map();
const parsed = new Map();
const broken = new Set();

function compile(roots) {
  const host = ts.createCompilerHost(OPTIONS);
  host.getSourceFile = (name, version) => {
    const text = texts.get(name) ?? ts.sys.readFile(name);
    if (parsed.get(name)?.text !== text) {
      parsed.set(name, ts.createSourceFile(name, text, version, true));
      if (texts.has(name)) parsed.get(name).isDeclarationFile = name !== PROBE;
    }
    return parsed.get(name);
  };
  return ts.createProgram(roots, OPTIONS, host);
}

// Two copies of a class with private members are never assignable, so those members are dropped.
// The same goes for unique symbols. Each type is also exported under a second name, for the probe.
function opened(text) {
  const types = text.matchAll(
    /^(?:(?:export|default|declare|abstract) )*(?:class|interface|type) ([\w$]+)/gm,
  );
  const exports = [...new Set([...types].map(([, name]) => `${name} as __${name}`))];
  const open = text
    .replaceAll("unique symbol", "symbol")
    .replace(/^\s+(private (?!constructor)|#private).*;$/gm, "");
  return `${open.replace(/^(\s+)protected (?!constructor)/gm, "$1/** @protected */ ")}\nexport type { ${exports} };`;
}

const sources = compile(files);
for (const file of sources.getSourceFiles()) {
  if (sources.isSourceFileDefaultLibrary(file)) continue;
  const keep = (_, text) => texts.set(file.fileName, opened(text));
  if (file.isDeclarationFile) keep(null, file.text);
  else sources.emit(file, keep, undefined, true, undefined, true); // even if it has errors
}

let program = compile(files);
let checker = program.getTypeChecker();
const typeOf = (symbol) => checker.getTypeOfSymbol(symbol);
const target = (symbol) => (symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol);
const nameOf = (symbol) => symbol.name.replace(/^__@(\w+)@\d+$/, "[$1]");
const isPublic = (symbol) => !/^(_|#|prototype$)/.test(nameOf(symbol));
const byName = (symbols) => new Map(symbols.filter(isPublic).map((s) => [nameOf(s), s]));
const isOwn = (symbol) => texts.has(symbol.declarations?.[0]?.getSourceFile().fileName);
const generics = (symbol) =>
  symbol.declarations.find((d) => d.typeParameters)?.typeParameters ?? [];
const flagged = (symbol, flag) =>
  Boolean(symbol.valueDeclaration && ts.getCombinedModifierFlags(symbol.valueDeclaration) & flag);
const isProtected = (symbol) => symbol.getJsDocTags().some((tag) => tag.name === "protected");
const exportsOf = (module) => byName(module ? checker.getExportsOfModule(module) : []);
const moduleOf = (file) => file && checker.getSymbolAtLocation(program.getSourceFile(file));

// Returns the types that the exports mention, each with whether users pass it to the library.
function reached(side) {
  const found = new Map();
  const seen = [new Set(), new Set()];
  function enter(symbol, isTaken, isBase) {
    if (!isOwn(symbol)) return;
    if (symbol.flags & NAMED && !isBase) found.set(symbol, isTaken || Boolean(found.get(symbol)));
    if (seen[+isTaken].has(symbol)) return;
    seen[+isTaken].add(symbol);
    if (symbol.flags & Module) exportsOf(symbol).forEach((each) => enter(target(each), isTaken));
    else symbol.declarations.forEach((node) => visit(node, isTaken));
  }
  function visit(node, isTaken) {
    if (/^_/.test(node.name?.text) && !ts.isParameter(node)) return;
    if (node.token === ts.SyntaxKind.ImplementsKeyword) return;
    const symbol =
      ts.isIdentifier(node) && node !== node.parent.name && checker.getSymbolAtLocation(node);
    if (symbol && target(symbol).flags & NAMED) {
      const user = node.parent.parent;
      const isBase =
        ts.isHeritageClause(user) ||
        (ts.isIntersectionTypeNode(user) && ts.isTypeAliasDeclaration(user.parent));
      enter(target(symbol), isTaken, isBase);
    }
    ts.forEachChild(node, (child) => visit(child, isTaken !== ts.isParameter(node)));
  }
  Object.values(side).forEach((file) => enter(moduleOf(file), false));
  return found;
}

// Returns [name, old, new] for each export. Each other type that both versions mention comes with
// a fourth item, which tells how it is used.
function pairs() {
  const found = [];
  function add(prefix, before, after) {
    for (const [name, symbol] of before) {
      const [old, now] = [symbol, after.get(name)].map((each) => each && target(each));
      const isValue = (each) =>
        !checker.getTypeOnlyAliasDeclaration?.(each) &&
        !each.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration);
      if (now && old.flags & Value && isValue(symbol) && !isValue(after.get(name)))
        broken.add(prefix + name);
      if (!now || (isOwn(old) && isOwn(now))) found.push([prefix + name, old, now]);
      if (now && old.flags & now.flags & Module && prefix.length < 99)
        add(`${prefix}${name}.`, exportsOf(old), exportsOf(now));
    }
  }
  for (const subpath in entries[0])
    add("", ...entries.map((side) => exportsOf(moduleOf(side[subpath]))));
  const [before, after] = entries.map(reached);
  for (const [old, isTaken] of before) {
    const now = [...after.keys()].filter((each) => each.name === old.name);
    if (now.length === 1 && !found.some((pair) => pair[1] === old))
      found.push([old.name, old, now[0], { isTaken }]);
  }
  return found;
}

// The probe gives the old and the new version of each generic type the same type arguments.
function probe([, old, now], at) {
  const count = now && old.flags & Type ? generics(old).length : 0;
  if (!count) return `type P${at} = [];`;
  const names = generics(old).map((each) => each.name.text);
  const applied = (symbol) => {
    const node = symbol.declarations.find((each) => each.name) ?? symbol.declarations[0];
    let name = `__${node.name?.text}`;
    for (let up = node.parent; ts.isModuleBlock(up); up = up.parent.parent)
      name = `${up.parent.name.text}.${name.replace(/^__/, "")}`;
    const file = node.getSourceFile().fileName;
    return `import(${JSON.stringify(file)}).${name}<${names}>`;
  };
  return `type P${at}<${names}> = [${applied(old)}, ${applied(now)}];`;
}

texts.set(PROBE, pairs().map(probe).join("\n"));
texts.forEach((_, name) => parsed.delete(name));
program = compile([...files, PROBE]);
checker = program.getTypeChecker();

// Types that print alike count as the same, because a named type is judged by itself.
function printed(type, flag = 0) {
  const { NoTruncation, UseAliasDefinedOutsideCurrentScope, IgnoreErrors } = ts.NodeBuilderFlags;
  const flags = NoTruncation | UseAliasDefinedOutsideCurrentScope | IgnoreErrors | flag;
  return outline(checker.typeToTypeNode(type, undefined, flags));
}

// Returns a type's syntax without the order of unions, parameters' names, or a last `any` argument.
function outline(node) {
  const parts = [];
  ts.forEachChild(node, (child) => {
    const isSkipped =
      (ts.isParameter(node) && child === node.name) ||
      (ts.isImportTypeNode(node) && child === node.argument) ||
      (child === node.typeArguments?.slice(1).at(-1) && child.kind === ts.SyntaxKind.AnyKeyword);
    if (!isSkipped) parts.push(outline(child));
  });
  if (ts.isUnionTypeNode(node)) parts.sort();
  return `${node.kind}:${node.text ?? node.operator ?? ""}(${parts})`;
}

// The alias that is being judged is compared by what it stands for, and not by its name.
let judged;
const isAlike = (one, other) =>
  printed(one, ts.TypeFormatFlags.InTypeAlias) === printed(other, ts.TypeFormatFlags.InTypeAlias) ||
  (one !== judged && other !== judged && printed(one) === printed(other));

function fits(given, wanted) {
  if (checker.isTypeAssignableTo(given, wanted) || isAlike(given, wanted)) return true;
  if (given.isUnion()) return given.types.every((each) => fits(each, wanted));
  return wanted.isUnion() && wanted.types.some((each) => fits(given, each));
}

// Whether a call of the old signature still compiles. The checker alone would let a method's
// parameter narrow, and let a parameter go.
function serves(old, now) {
  const hasRest = now.declaration && ts.hasRestParameter(now.declaration);
  if (now.minArgumentCount > old.minArgumentCount) return false;
  if (now.parameters.length < old.parameters.length && !hasRest) return false;
  const required = now.typeParameters?.filter((each) => !each.getDefault()).length ?? 0;
  const count = old.typeParameters?.length ?? 0;
  if (count && (count < required || count > (now.typeParameters?.length ?? 0))) return false;
  if (count || now.typeParameters) {
    const whole = (each) => checker.createAnonymousType(undefined, new Map(), [each], [], []);
    if (checker.isTypeAssignableTo(whole(now), whole(old))) return true;
    const bound = (each) => each.getConstraint() ?? checker.getUnknownType();
    if (old.typeParameters?.some((each, n) => !fits(bound(each), bound(now.typeParameters[n]))))
      return false;
  }
  const takes = (_, n) => fits(checker.getParameterType(old, n), checker.getParameterType(now, n));
  const result = old.getReturnType();
  const isIgnored =
    result.flags & ts.TypeFlags.Void || ts.isConstructorDeclaration(old.declaration ?? {});
  return old.parameters.every(takes) && Boolean(isIgnored || fits(now.getReturnType(), result));
}

const allServed = (old, now) => old.every((one) => now.some((other) => serves(one, other)));
const calls = (type) => type.getNonNullableType().getCallSignatures();

function holds(old, now, isWritten) {
  if (isAlike(old, now)) return true;
  if (calls(old).length) return allServed(calls(old), calls(now)) && (!isWritten || fits(old, now));
  return fits(now, old) && (!isWritten || fits(old, now));
}

function compareMembers(name, old, now, isBuilt, names) {
  const [before, after] = [old, now].map((type) => byName(checker.getPropertiesOfType(type)));
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(key), after.get(key)];
    const gained = (test) => is && test(is) && !(was && test(was));
    const isDue = (each) =>
      !(each.flags & Optional) && (isBuilt || flagged(each, ts.ModifierFlags.Abstract));
    const isFixed = (each) =>
      flagged(each, ts.ModifierFlags.Readonly) ||
      (each.flags & ts.SymbolFlags.Accessor) === ts.SymbolFlags.GetAccessor;
    const isChanged = () =>
      !is || gained(isFixed) || gained(isProtected) || !holds(typeOf(was), typeOf(is), isBuilt);
    if (!isOwn(was ?? is) || !(gained(isDue) || (was && isChanged()))) continue;
    const parent = (was ?? is).declarations[0].parent;
    const owner = ts.findAncestor(parent, (node) => node.name)?.symbol;
    // A base that lost nothing itself is not to blame for a member that is no longer inherited.
    const isBlamed =
      names.has(owner) && ((was && is) || blames(names.get(owner), key, Boolean(was)));
    broken.add(`${isBlamed ? names.get(owner)[0] : name}.${key}`);
  }
  if (!allServed(calls(old), calls(now))) broken.add(`${name}.()`);
}

const blames = ([, old, now], key, isLost) => {
  const other = isLost ? now : old;
  return (
    !other ||
    ![checker.getDeclaredTypeOfSymbol(other), typeOf(other)].some((type) => type.getProperty(key))
  );
};
const hasMembers = (type) =>
  type.isIntersection()
    ? type.types.every(hasMembers)
    : type.flags & ts.TypeFlags.Object &&
      !checker.isArrayLikeType(type) &&
      !checker.isGenericMappedType?.(type) &&
      checker.getPropertiesOfType(type).length +
        (type.objectFlags & ts.ObjectFlags.ClassOrInterface);

const all = pairs();
const names = new Map(
  all.toReversed().flatMap((pair) => [
    [pair[1], pair],
    [pair[2], pair],
  ]),
);
names.delete(undefined);
const probes = program.getSourceFile(PROBE).statements;
all.forEach(([name, old, now, hidden], at) => {
  if (!now || [Value, Type].some((meaning) => old.flags & meaning && !(now.flags & meaning))) {
    return broken.add(name);
  }
  if (old.flags & (Class | Interface | TypeAlias)) {
    const given = probes[at].type.elements.map((node) => checker.getTypeFromTypeNode(node));
    const [one, other] = given.length ? given : [old, now].map(checker.getDeclaredTypeOfSymbol);
    judged = one;
    const isBuilt = !(old.flags & Class) && (hidden?.isTaken ?? true);
    const required = (symbol) => generics(symbol).filter((each) => !each.default).length;
    if (required(now) > required(old) || generics(now).length < generics(old).length) {
      if (!hidden) broken.add(name);
    } else if (hasMembers(one) && hasMembers(other))
      compareMembers(name, one, other, isBuilt, names);
    else if (!holds(one, other, isBuilt)) broken.add(name);
  }
  if (
    !hidden &&
    old.flags & Value &&
    !(old.flags & Module && !(old.flags & (Class | ts.SymbolFlags.Function)))
  ) {
    const [one, other] = [typeOf(old), typeOf(now)];
    if (
      old.flags & (Class | Enum) ||
      (hasMembers(one) && !names.has(one.aliasSymbol ?? one.symbol))
    )
      compareMembers(name, one, other, false, names);
    else if (!holds(...[one, other].map(checker.getBaseTypeOfLiteralType), false)) broken.add(name);
    if (!allServed(one.getConstructSignatures(), other.getConstructSignatures())) {
      broken.add(`${name}.constructor`);
    }
  }
});
broken.forEach((name) => console.log(name));
