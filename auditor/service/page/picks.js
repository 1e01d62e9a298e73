// What the user chose or dropped, as picks: { path, file }, where a folder's files have their paths in it.

import { Problem } from "./server.js";

export function chosen(input) {
  const picks = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  input.value = ""; // so that the same file can be chosen again
  return picks;
}

export const pasted = (text) => [{ path: "Pasted text.txt", file: new Blob([text]) }];

/** Must be called during the drop event, after which the browser empties `transfer`. */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  try {
    const picks = found.map(([entry, file]) => (entry?.isDirectory ? within(entry) : { path: file.name, file }));
    return (await Promise.all(picks)).flat();
  } catch {
    throw new Problem("The browser cannot read what you dropped. Copy it to your desktop, and drop that copy.");
  }
}

async function within(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  const [reader, entries] = [entry.createReader(), []];
  // Each call gives only some of the entries: 100 in Chromium.
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) entries.push(...some);
  return (await Promise.all(entries.map(within))).flat();
}

/** The name of the one file or folder, or else a count. */
export function described(picks) {
  const tops = new Set(picks.map(({ path }) => path.split("/")[0]));
  return tops.size === 1 ? [...tops][0] : `${picks.length.toLocaleString("en")} files`;
}
