"use strict";
const table = document.getElementById("documents");
const rows = [...table.tBodies[0].rows];
const [search, standing, shown] = ["search", "standing", "shown"].map((id) => document.getElementById(id));
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = rows.map((row) => fold([...row.querySelectorAll(".name")].map((c) => c.textContent).join(" ")));

function filter() {
  const wanted = fold(search.value.trim());
  rows.forEach((row, i) => {
    row.hidden = !words[i].includes(wanted) || !["", row.dataset.standing].includes(standing.value);
  });
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sort(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = heading.matches(".number") ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [cell.dataset.sort ?? cell.textContent, row];
  });
  // Empty cells go last in either direction.
  keyed.sort(([a], [b]) => !a - !b || sign * compare(a, b));
  for (const [, row] of keyed) table.tBodies[0].append(row);
}

for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sort(heading));
for (const control of [search, standing]) control.addEventListener("input", filter);
// Going back to this page restores the controls only after this script has run.
addEventListener("pageshow", filter);
document.querySelector(".filters").hidden = false;
