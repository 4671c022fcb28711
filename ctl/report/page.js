// Sorts the tables, filters the kernels and switches the colours. The page is whole without it. It
// only moves and hides what is there, and never makes markup out of text.
"use strict";

const KERNELS_AT_FIRST = 15;
const collator = new Intl.Collator(undefined, { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// A number, a text, or null for a value that is not known.
function valueOf(cell) {
  if ("value" in cell.dataset) return Number(cell.dataset.value);
  if (cell.querySelector(":scope > .unknown")) return null;
  return (cell.querySelector("summary") ?? cell).textContent;
}

function compare(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null);
  return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

// Numbers fall at first and texts rise. What is not known comes last either way.
function sortBy(heading) {
  const table = heading.closest("table");
  const order = heading.getAttribute("aria-sort");
  const rising = order ? order === "descending" : heading.classList.contains("text");
  const rows = [...table.tBodies[0].rows].map((row) => [valueOf(row.cells[heading.cellIndex]), row]);

  rows.sort(([a], [b]) => compare(a, b, rising ? 1 : -1));
  for (const [, row] of rows) table.tBodies[0].append(row);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  table.dispatchEvent(new Event("sorted"));
}

function makeSortable(heading) {
  heading.replaceChildren(element("button", { type: "button", textContent: heading.textContent }));
  heading.addEventListener("click", () => sortBy(heading));
}

function namesOf(row) {
  return [...row.querySelectorAll(".whole")].map((name) => name.textContent.toLowerCase());
}

function makeFilterable(table) {
  const names = new Map([...table.tBodies[0].rows].map((row) => [row, namesOf(row).join("\n")]));
  const filter = element("input", {
    type: "search",
    placeholder: "Filter by name",
    ariaLabel: "Filter the kernels by name",
  });
  const tally = element("output");
  const more = element("button", { type: "button", className: "more" });
  let most = table.querySelector("details[open]") ? Infinity : KERNELS_AT_FIRST;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const row of table.tBodies[0].rows) {
      row.hidden = !words.every((word) => names.get(row).includes(word));
      row.classList.toggle("folded", !row.hidden && ++matches > most);
    }
    tally.value = filter.value ? `${matches} of the ${names.size} on this page match` : "";
    more.hidden = matches <= most;
    more.textContent = `Show ${matches - most} more`;
  }

  function unfold() {
    most = Infinity;
    show();
  }

  // A link to a kernel opens it, wherever sorting and filtering have put it.
  function reveal(id) {
    const row = document.getElementById(id);
    if (!names.has(row)) return;
    filter.value = "";
    show();
    if (row.classList.contains("folded")) unfold();
    row.querySelector("details").open = true;
    row.scrollIntoView();
  }

  const tools = element("div", { className: "tools" });
  tools.append(tally, filter);
  table.parentElement.before(tools);
  table.parentElement.after(more);
  table.querySelector("[data-key=total_ns]").setAttribute("aria-sort", "descending");

  filter.addEventListener("input", show);
  table.addEventListener("sorted", show);
  more.addEventListener("click", unfold);
  for (const link of document.querySelectorAll("a[href^='#kernel-']"))
    link.addEventListener("click", () => reveal(link.hash.slice(1)));
  show();
  if (location.hash) reveal(location.hash.slice(1));
}

function addColourSwitch() {
  const button = element("button", { type: "button", id: "colours", textContent: "Light/dark" });
  button.addEventListener("click", () => document.documentElement.classList.toggle("switched"));
  document.querySelector("nav").append(button);
}

document.querySelectorAll("th[data-key]").forEach(makeSortable);
document.querySelectorAll("#kernel-table").forEach(makeFilterable);
addColourSwitch();
