// Whether a row has the words of a search.
import { detailsOf, hasId, rows } from "./data.js";

// The letters that Unicode does not take apart into a plain one and an accent.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** Drop case and accents, so that "michal" finds "Michał". */
function fold(text) {
  const lower = text.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower;
  const bare = lower.normalize("NFKD").replace(/\p{M}/gu, "");
  return bare.replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter);
}

function textOf(row) {
  const { subject, also, author, pusher, branch, area, mark } = row;
  return (row.text ??= fold([subject, also, ...author, ...pusher, ...branch, ...area, ...mark].join(" ")));
}

const READ_AT_ONCE = 2000; // commits; a longer report unpacks its messages at the first search
let reading;
export let hasMessages = false;

/** Add each commit's message and paths to the text that a search looks in. */
export function readMessages() {
  return (reading ??= (async () => {
    for (const row of rows) {
      const { body, files } = await detailsOf(row);
      const paths = (files ?? []).map(([path]) => path);
      row.text = [textOf(row), fold(body.replace(/\s+/g, " ")), fold(paths.join("\n"))].join("\n");
    }
    hasMessages = true;
  })());
}

if (rows.length <= READ_AT_ONCE) await readMessages();

const REQUEST_URL = /^https?:\/\/.*\/(?:pulls?|merge_requests|pull-requests|pullrequest)\/(\d+)\b/;
const COMMIT_URL = /^https?:\/\/.*\/(?:commits?|\+)\/([0-9a-f]{7,})\b/;

/** Return a test for one word. A number after # must be whole, and a URL stands for what it names. */
function testOf(word) {
  const id = word.match(COMMIT_URL)?.[1] ?? word;
  const request = id === word && (word.match(/^#(\d+)$/) ?? word.match(REQUEST_URL))?.[1];
  if (request) {
    const cited = new RegExp(`(?:#|/pull/)${request}(?!\\d)`);
    return (row) => cited.test(textOf(row));
  }
  return (row) => textOf(row).includes(word) || hasId(row, id);
}

/** Return a test for rows that have every word and "quoted phrase", or an id that begins so. */
export function searchFor(query) {
  const words = Array.from(fold(query).matchAll(/["“]([^"”]*)["”]?|\S+/g), (m) => m[1] ?? m[0]);
  const tests = words.map(testOf);
  return (row) => tests.every((test) => test(row));
}
