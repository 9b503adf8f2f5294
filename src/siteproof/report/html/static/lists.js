// Search, filters, sorting and paging for each [data-list]. It only moves and hides what is already in the page.
"use strict";

document.documentElement.classList.add("scripted");

const collator = new Intl.Collator("en", { numeric: true });
const format = (count) => count.toLocaleString("en");

class List {
  constructor(root) {
    this.root = root;
    this.holder = root.querySelector("[data-items]");
    this.items = Array.from(this.holder.children, (element) => ({
      element,
      tags: element.dataset.tags.split(" "),
      text: null,
    }));
    this.search = root.querySelector("input[type=search]");
    this.choices = [...root.querySelectorAll("select")];
    this.more = root.querySelector("[data-more]");
    this.step = Number(root.dataset.step);
    this.limit = this.step;

    root.querySelector(".controls").addEventListener("input", () => this.show(this.step));
    this.more.addEventListener("click", () => this.show(this.limit + 4 * this.step));
    root.querySelector("[data-expand]")?.addEventListener("click", (event) => this.expand(event.target));
    for (const heading of root.querySelectorAll("th[data-sort]")) {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...heading.childNodes);
      button.addEventListener("click", () => this.sort(heading));
      heading.append(button);
    }
    this.show(this.step);
    root.classList.add("ready");
  }

  matching() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const tags = this.choices.map((choice) => choice.value).filter(Boolean);
    return this.items.filter(
      (item) =>
        tags.every((tag) => item.tags.includes(tag)) &&
        words.every((word) => (item.text ??= searchText(item.element)).includes(word)),
    );
  }

  show(limit) {
    const matching = this.matching();
    const shown = matching.slice(0, limit);
    this.limit = limit;
    this.holder.replaceChildren(...shown.map((item) => item.element));
    this.more.hidden = shown.length === matching.length;

    const noun = this.root.dataset.list;
    const among = matching.length < this.items.length ? `matching ${noun}` : noun;
    this.root.querySelector("[role=status]").textContent = matching.length
      ? `Showing ${format(shown.length)} of ${format(matching.length)} ${among}`
      : `No ${noun} match`;
  }

  sort(heading) {
    const isNumber = heading.dataset.sort === "number";
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : isNumber;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

    for (const item of this.items) item.key = sortKey(item.element.cells[heading.cellIndex], isNumber);
    const compare = isNumber ? (a, b) => a - b : collator.compare;
    this.items.sort((a, b) => {
      // Empty cells go last in both directions.
      if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
      return descending ? compare(b.key, a.key) : compare(a.key, b.key);
    });
    this.show(this.limit);
  }

  // Clears the search and the choices, except for one that has this value.
  choose(value) {
    this.search.value = "";
    for (const choice of this.choices) {
      choice.value = [...choice.options].some((option) => option.value === value) ? value : "";
    }
    this.show(this.step);
  }

  // Shows and opens an item that a filter or the limit may have hidden.
  reveal(id) {
    const position = this.items.findIndex((item) => item.element.firstElementChild.id === id);
    if (position < 0) return;
    this.choose("");
    this.show(Math.max(this.step, position + 1));
    this.items[position].element.firstElementChild.open = true;
  }

  expand(button) {
    const open = button.textContent === "Expand all";
    for (const item of this.items) item.element.querySelector("details").open = open;
    button.textContent = open ? "Collapse all" : "Expand all";
  }
}

// Links count by their full address too, so that a URL pasted from a browser is found.
function searchText(element) {
  const parts = Array.from(element.cells ?? [element], (part) => part.textContent);
  const addresses = Array.from(element.querySelectorAll("a.url"), (link) => link.href);
  return [...parts, ...addresses].join(" ").toLowerCase();
}

function sortKey(cell, isNumber) {
  const text = cell.textContent.trim();
  if (!isNumber) return text === "" || text === "–" ? null : text;
  const number = parseFloat(text.replaceAll(",", ""));
  return Number.isNaN(number) ? null : number;
}

document.addEventListener("DOMContentLoaded", () => {
  const lists = Array.from(document.querySelectorAll("[data-list]"), (root) => new List(root));
  // Paper has no "Show more", so it gets every cause that matches.
  for (const list of lists.filter((one) => one.root.dataset.list === "causes")) {
    window.addEventListener("beforeprint", () => {
      const limit = list.limit;
      list.show(Infinity);
      window.addEventListener("afterprint", () => list.show(limit), { once: true });
    });
  }
  // The opening's and the templates' links lead into the lists. This runs before the browser scrolls to the link's target.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(":is(#opening, #templates) a[href^='#']");
    if (!link) return;
    const id = link.hash.slice(1);
    for (const list of lists) {
      if (!link.dataset.choose) list.reveal(id);
      else if (list.root.closest("section").id === id) list.choose(link.dataset.choose);
    }
  });
});
