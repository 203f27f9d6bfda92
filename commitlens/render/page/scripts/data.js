// The data that the page carries: JSON, as gzip in base64, unpacked when first asked for.
import { byId } from "./dom.js";

const unpacked = new Map();

async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export function unpack(name) {
  if (!unpacked.has(name)) unpacked.set(name, inflate(byId(`data-${name}`).textContent));
  return unpacked.get(name);
}

/** Every commit, the last to land first. rows.py has the fields. */
export const { rows, batch } = await unpack("rows");
rows.forEach((row, place) => (row.place = place));

export const shortId = (row) => row.id.slice(0, 7);

export const FEWEST_DIGITS = 4;

/** Whether `id` begins a row's id, or goes on from one that a mail has cut. */
export const hasId = (row, id) =>
  id.length >= FEWEST_DIGITS && Boolean(row.id) && (row.id.startsWith(id) || id.startsWith(row.id));

const sharing = new Map();
for (const id of rows.map(shortId)) sharing.set(id, (sharing.get(id) ?? 0) + 1);

/** Return the short id, or the whole one if another commit has the same short id. */
export const uniqueId = (row) => (sharing.get(shortId(row)) > 1 ? row.id : shortId(row));

/** What details.py says of a row's commit. */
export async function detailsOf(row) {
  return (await unpack(`details-${Math.floor(row.place / batch)}`))[row.place % batch];
}
