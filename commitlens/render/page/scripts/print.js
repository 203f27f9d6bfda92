// On paper, nothing is folded, and the table has all that its filters let through.
// An open commit prints alone.
import { all } from "./dom.js";
import { unfold } from "./folds.js";
import { select } from "./query.js";
import { drawRows } from "./table.js";
import { currentView, showView } from "./view.js";

const MOST_PRINTED = 2000; // rows; the line below the table says so if there are more
let unfolded = [];

addEventListener("beforeprint", () => {
  if (currentView().commit) return;
  unfolded = all("section:not(#charts) .more:not([open], [hidden] *)");
  for (const details of unfolded) unfold(details);
  drawRows(select(currentView()).matches, 0, MOST_PRINTED);
});

addEventListener("afterprint", () => {
  if (currentView().commit) return;
  for (const details of unfolded) details.open = false;
  showView();
});
