// Search and filter the table of commits. Without this script, the table is simply whole.
"use strict";

const FIRST_ROWS = 50;
const [filters, search, area, tally, noMatch, showAll] =
  ["filters", "search", "area", "tally", "no-match", "show-all"]
    .map((id) => document.getElementById(id));

// Case and accents do not count, so "jose" finds "José".
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const number = (value) => value.toLocaleString("en");

const rows = Array.from(document.querySelectorAll(".commits tbody tr"), (element) => ({
  element,
  text: folded(`${element.dataset.id} ${element.textContent}`),
  areas: element.dataset.areas.split(" "),
}));
let limit = FIRST_ROWS;

function update() {
  const words = folded(search.value).split(/\s+/);
  const matches = rows.filter((row) =>
    (!area.value || row.areas.includes(area.value)) &&
    words.every((word) => row.text.includes(word)));
  const shown = new Set(matches.slice(0, limit));
  for (const row of rows) row.element.hidden = !shown.has(row);

  const all = `${number(rows.length)} commit${rows.length === 1 ? "" : "s"}`;
  tally.textContent = matches.length < rows.length ? `${number(matches.length)} of ${all}` : all;
  noMatch.hidden = matches.length > 0;
  showAll.hidden = matches.length <= limit;
  showAll.textContent = `Show all ${number(matches.length)}`;
  return matches;
}

function showEverything() {
  limit = Infinity;
  return update();
}

search.addEventListener("input", update);
area.addEventListener("change", update);
window.addEventListener("beforeprint", showEverything);

showAll.addEventListener("click", () => {
  // The button goes away, so the keyboard carries on from the first new row.
  const next = showEverything()[FIRST_ROWS].element;
  next.tabIndex = -1;
  next.focus();
});

for (const link of document.querySelectorAll("a[data-area]")) {
  link.addEventListener("click", () => {
    area.value = link.dataset.area;
    search.value = "";
    update();
  });
}

document.addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "/" && !modified && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});

filters.hidden = false;
update();
