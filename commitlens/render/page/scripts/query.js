// The rows that a view selects, in its order.
import { rows } from "./data.js";
import { hasMessages, searchFor } from "./search.js";

export const FACETS = ["kind", "area", "role", "author", "pusher", "branch", "mark"];
export const FILTERS = ["q", "from", "to", "own", ...FACETS];
export const NO_FILTERS = Object.fromEntries([...FILTERS, "page"].map((name) => [name, ""]));
export const DEFAULT_SORT = "-landed";

const KINDS = new Set(rows.map((row) => row.kind[0]));
export const alphabetical = new Intl.Collator("en").compare;

/** A search for nothing but a kind's name means that kind, and so agrees with its chart. */
export function kindSearched({ q = "" }) {
  const word = q.trim().toLowerCase();
  return KINDS.has(word) ? word : null;
}

/** Return a test for each filter that the view sets, by the filter's name. */
function testsOf(view) {
  const { q, from, to } = view;
  const kind = kindSearched(view);
  const tests = {
    from: (row) => row.landed >= from,
    to: (row) => row.landed && row.landed.slice(0, to.length) <= to,
    own: (row) => row.kind[0] !== "imported",
    q: kind ? (row) => row.kind[0] === kind : searchFor(q ?? ""),
  };
  for (const facet of FACETS) tests[facet] = (row) => row[facet].includes(view[facet]);
  const folder = view.area?.replace(/\/*$/, "/");
  tests.area = (row) => row.area.some((area) => `${area}/`.startsWith(folder));
  return Object.entries(tests).filter(([name]) => view[name]);
}

function sorted(matches, sort) {
  const column = sort.replace(/^-/, "");
  const sign = column === sort ? 1 : -1;
  if (column === "lines") {
    const size = (row) => (row.lines ? row.lines[0] + row.lines[1] : -1);
    return matches.sort((a, b) => sign * (size(a) - size(b)));
  }
  if (["id", "subject", ...FACETS].includes(column)) {
    const keyed = matches.map((row) => [String(row[column]), row]);
    return keyed.sort((a, b) => sign * alphabetical(a[0], b[0])).map(([, row]) => row);
  }
  return sign > 0 ? matches.reverse() : matches;
}

let lastResult = {};

/** Return the `matches`, and the `counts` of matches that each value of each facet would give. */
export function select(view) {
  const key = JSON.stringify([hasMessages, ...[...FILTERS, "sort"].map((name) => view[name])]);
  if (lastResult.key === key) return lastResult;
  const tests = testsOf(view);
  const counts = Object.fromEntries(FACETS.map((facet) => [facet, new Map()]));
  const matches = [];
  for (const row of rows) {
    const failed = tests.filter(([, test]) => !test(row));
    if (failed.length === 0) matches.push(row);
    for (const facet of FACETS) {
      if (failed.length > 1 || (failed.length && failed[0][0] !== facet)) continue;
      for (const value of row[facet]) counts[facet].set(value, (counts[facet].get(value) ?? 0) + 1);
    }
  }
  return (lastResult = { key, counts, matches: sorted(matches, view.sort ?? DEFAULT_SORT) });
}
