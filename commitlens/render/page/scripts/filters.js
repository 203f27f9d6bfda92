// The filters above the table, and the line that says what they let through.
import { rows } from "./data.js";
import { byId, counted, number } from "./dom.js";
import { FACETS, FILTERS, NO_FILTERS, alphabetical, kindSearched, select } from "./query.js";
import { hasMessages, readMessages } from "./search.js";
import { addressOf, changeView, currentView, onView, showView } from "./view.js";

const form = byId("filters");
const FEW_OPTIONS = 50;
let awaited;

/** Offer the values that would leave some commits, each with how many. */
function offerValues(facet, view, { whole }) {
  const { matches, counts: { [facet]: counts } } = select(view);
  const chosen = view[facet] ? [view[facet]] : [];
  const values = new Set([...chosen, ...(whole || counts.size <= FEW_OPTIONS ? counts.keys() : [])]);
  const options = [...values]
    .sort(alphabetical)
    .map((value) => new Option(`${value} (${number(counts.get(value) ?? matches.length)})`, value));
  const menu = form.elements[facet];
  const offered = [...menu.options].slice(1);
  const same = options.length === offered.length && options.every((o, n) => o.isEqualNode(offered[n]));
  if (!same || !menu.length) menu.replaceChildren(new Option("Any", ""), ...options);
  menu.value = view[facet] ?? "";
}

const hasInnerAreas = (name) => rows.some((row) => row.area.some((area) => area.startsWith(`${name}/`)));

function describe(view) {
  const words = {
    q: () => (kindSearched(view) ? `kind ${kindSearched(view)}` : `matching ${view.q}`),
    from: () => `from ${view.from.replace(/T(\d\d)$/, " $1:00")}`,
    to: () => `to ${view.to.replace(/T(\d\d)$/, " $1:59")}`,
    area: () => `area ${view.area}${hasInnerAreas(view.area) ? " with its sub-folders" : ""}`,
    own: () => "without imported history",
  };
  return FILTERS.filter((name) => view[name]).map((name) => words[name]?.() ?? `${name} ${view[name]}`);
}

onView((view) => {
  for (const name of FILTERS) {
    const control = form.elements[name];
    const value = (view[name] ?? "").slice(0, control.type === "date" ? 10 : Infinity);
    // A long menu is filled only once it is in use, so that typing a search stays quick.
    if (FACETS.includes(name)) offerValues(name, view, { whole: control === document.activeElement });
    else if (name === "own") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    control.classList.toggle("set", Boolean(value));
  }
  const described = describe(view);
  if (view.q && !hasMessages) {
    described.push("still reading messages and paths");
    awaited ??= readMessages().then(showView);
  }
  const share = described.length ? `${number(select(view).matches.length)} of ` : "";
  byId("tally").textContent = share + counted(rows.length, "commit");
  byId("described").textContent = described.join(" · ");
  byId("clear").hidden = !described.length;
  byId("as-word").hidden = !kindSearched(view);
  byId("as-word").href = addressOf({ ...view, q: `"${kindSearched(view)}"`, page: "" }, "commits");
});

for (const event of ["focusin", "pointerdown"]) {
  form.addEventListener(event, ({ target: { name } }) => {
    if (FACETS.includes(name)) offerValues(name, currentView(), { whole: true });
  });
}

form.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  const stillTyping = target.matches("input") && Boolean(currentView()[target.name]);
  changeView({ [target.name]: value, page: "" }, { section: "commits", step: !stillTyping });
});

form.addEventListener("submit", (event) => event.preventDefault());

// A narrow screen shows only the search until this is pressed.
byId("more-filters").addEventListener("click", ({ target }) => {
  target.ariaExpanded = target.ariaExpanded !== "true";
});

byId("clear").addEventListener("click", () => {
  changeView(NO_FILTERS);
  byId("commits").focus({ preventScroll: true }); // the button itself goes away
});

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "/" && !modified && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    form.elements.q.focus();
  }
});
