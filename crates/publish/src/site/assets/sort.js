// Lets a reader sort the list of reviews by any column.
"use strict";
function sortBy(heading) {
  const table = heading.closest("table");
  const isNumber = heading.classList.contains("n");
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : isNumber;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const count = (row) => Number(text(row).replace(/\D/g, ""));
  const order = (a, b) => (isNumber ? count(a) - count(b) : text(a).localeCompare(text(b)));
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => (descending ? order(b, a) : order(a, b))));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
