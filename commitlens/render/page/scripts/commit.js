// The panel that shows one commit: #commit=1a2b3c4
import { kindLabel, lineCounts, markTags } from "./cells.js";
import { FEWEST_DIGITS, detailsOf, hasId, rows, uniqueId } from "./data.js";
import { byId, counted, idle, make } from "./dom.js";
import { select } from "./query.js";
import { changeView, currentView, onView } from "./view.js";

const panel = byId("commit");
let neighbours = [];

const panelTitle = (text) => make("h2", { id: "commit-title" }, text);

function factList(facts) {
  const items = facts.flatMap(([label, text, href], place) => [
    label !== facts[place - 1]?.[0] && make("dt", {}, label),
    make("dd", { className: label === "Commit" ? "id" : "" }, href ? make("a", { href }, text) : text),
  ]);
  return make("dl", { className: "facts" }, items);
}

function fileList(files) {
  if (!files) return [make("p", { className: "quiet" }, "Its files are not known.")];
  const item = ([path, change]) =>
    make("li", {}, make("bdi", {}, path), make("span", {}, Array.isArray(change) ? lineCounts(change) : change));
  const list = make("ul", { className: "files" });
  for (const file of files) list.append(item(file));
  return [make("h3", {}, counted(files.length, "file")), list];
}

/** Say why `id` opens no commit, and list those that it may mean. */
function notOne(id, found) {
  if (id.length < FEWEST_DIGITS) {
    const hint = `An id needs at least ${FEWEST_DIGITS} digits. The address may have been cut.`;
    return [panelTitle("This id is too short to name a commit"), make("p", {}, hint)];
  }
  if (!found.length) return [panelTitle("This report has no such commit")];
  const item = (row) =>
    make("li", {}, make("a", { className: "id", href: `#commit=${row.id}` }, uniqueId(row)), " ", row.subject);
  return [panelTitle(`${found.length} commits begin with ${id}`), make("ul", { className: "entries" }, found.map(item))];
}

async function contentOf(row) {
  const { facts, body, files } = await detailsOf(row);
  return [
    panelTitle(row.subject),
    make("p", { className: "marks" }, kindLabel(row), markTags(row)),
    factList(facts),
    body && make("pre", {}, body),
    ...fileList(files),
  ];
}

onView(async (view) => {
  if (!view.commit) return panel.close();
  const id = view.commit.toLowerCase();
  const found = rows.filter((row) => hasId(row, id));
  const row = found.length === 1 ? found[0] : found.find((row) => row.id === id);
  const content = row ? await contentOf(row) : notOne(id, found);
  if (currentView().commit !== view.commit) return; // the view moved on meanwhile

  const { matches } = select(view);
  const place = matches.indexOf(row);
  neighbours = place < 0 ? [] : [matches[place - 1], matches[place + 1]];
  idle(byId("previous-commit"), !neighbours[0]);
  idle(byId("next-commit"), !neighbours[1]);
  byId("commit-content").replaceChildren(...content.filter(Boolean));
  const entering = !panel.contains(document.activeElement) || !panel.open;
  if (!panel.open) panel.showModal();
  if (entering) byId("close-commit").focus();
  panel.scrollTop = 0;
});

const stepTo = (row) => row && changeView({ commit: uniqueId(row) }, { step: false });
const closePanel = () => changeView({ commit: "" });

byId("previous-commit").addEventListener("click", () => stepTo(neighbours[0]));
byId("next-commit").addEventListener("click", () => stepTo(neighbours[1]));
byId("close-commit").addEventListener("click", closePanel);
panel.addEventListener("cancel", closePanel);
panel.addEventListener("pointerdown", ({ clientX }) => {
  if (clientX < panel.getBoundingClientRect().left) closePanel();
});
panel.addEventListener("keydown", ({ key, altKey, metaKey, shiftKey }) => {
  if (!(altKey || metaKey || shiftKey)) stepTo(neighbours[["ArrowLeft", "ArrowRight"].indexOf(key)]);
});
