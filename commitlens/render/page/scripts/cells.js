// How a commit looks in each column of the table.
import { shortId, uniqueId } from "./data.js";
import { make, number } from "./dom.js";

export const lineCounts = ([added, deleted]) => [
  make("span", { className: "added" }, `+${number(added)}`),
  " ",
  make("span", { className: "deleted" }, `−${number(deleted)}`),
];

export const kindLabel = ({ kind: [kind] }) => make("span", { className: `kind kind-${kind}` }, kind);

export const markTags = ({ mark, flags }) =>
  mark.flatMap((word) => [" ", make("span", { className: flags.includes(word) ? "tag bad" : "tag" }, word)]);

const below = (text) => text && make("span", { className: "below" }, text);
const firstFew = (names) =>
  names.length > 4 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", ");
const innermost = (areas) => areas.filter((area) => !areas.some((other) => other.startsWith(`${area}/`)));

export const CELLS = {
  id: (row) => make("a", { className: "id", href: `#commit=${uniqueId(row)}` }, shortId(row) || "none"),
  subject: (row) => [make("bdi", {}, row.subject), ...markTags(row), below(firstFew(innermost(row.area)))],
  kind: kindLabel,
  author: (row) => row.author,
  pusher: ({ pusher, branch }) => [pusher.join(", "), below(branch.length && `to ${firstFew(branch)}`)],
  landed: ({ landed }) => [landed.slice(0, 10) || "unknown", below(landed.slice(11))],
  lines: (row) => (row.lines ? lineCounts(row.lines) : "unknown"),
};
