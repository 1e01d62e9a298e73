"use strict";
const table = document.getElementById("documents");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const [search, standing, shown] = ["search", "standing", "shown"].map((id) => document.getElementById(id));
// The Latin letters that Unicode does not decompose into a plain letter and an accent.
const plain = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const fold = (text) =>
  text.toLowerCase().replace(/['’‘ʼʻ`´]/g, "").normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(/[^ -~]/gu, (letter) => plain[letter] ?? letter).replace(/[^\p{L}\p{N}]+/gu, " ");
const cells = (row) => [...row.querySelectorAll(".name, .folder")].map((cell) => cell.textContent);
const texts = rows.map((row) => fold(cells(row).join(" ")));
const view = { search: "", standing: "", column: -1, sign: 1, ...history.state?.index };

function filter() {
  const words = fold(view.search).split(" ");
  rows.forEach((row, i) => {
    const found = words.every((word) => texts[i].includes(word));
    row.hidden = !found || !["", row.dataset.standing].includes(view.standing);
  });
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sort() {
  const heading = headings[view.column];
  if (!heading) return;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = view.sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = heading.matches(".number") ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => {
    const cell = row.cells[view.column];
    return [cell.dataset.sort ?? cell.textContent, row];
  });
  // Empty cells go last in either direction.
  keyed.sort(([a], [b]) => !a - !b || view.sign * compare(a, b));
  for (const [, row] of keyed) table.tBodies[0].append(row);
}

// The view is kept in the history, so that Back returns to it.
function change(values, apply) {
  Object.assign(view, values);
  apply();
  history.replaceState({ ...history.state, index: view }, "");
}

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => change({ column, sign: column === view.column ? -view.sign : 1 }, sort));
});
for (const control of [search, standing]) {
  control.value = view[control.id];
  for (const event of ["input", "change"]) {
    control.addEventListener(event, () => change({ [control.id]: control.value }, filter));
  }
}
sort();
filter();
document.querySelector(".filters").hidden = false;
