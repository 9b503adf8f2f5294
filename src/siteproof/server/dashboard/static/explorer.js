// The lists, the folder tree and the link map. Each works without this, with a few more clicks.

const WITHOUT_VALUE = ["empty", "filled"];

// A filter offers only the comparisons and the values that suit its column.
function fitFilterToColumn(row) {
  const { columns, operators } = row.closest("form").dataset;
  const [column, operator, value] = row.querySelectorAll("[name]");
  const [allowed, values] = JSON.parse(columns)[column.value] ?? [[], []];
  const labels = JSON.parse(operators);
  if (!allowed.length) return;
  const kept = row.classList.contains("new") ? null : operator.value;
  operator.replaceChildren(...allowed.map((name) => new Option(labels[name], name, false, name === kept)));
  const field = Object.assign(document.createElement(values.length ? "select" : "input"), { name: "value", ariaLabel: "Value" });
  if (values.length) field.append(...values.map((one) => new Option(one)));
  else field.value = value.matches("input") ? value.value : "";
  value.replaceWith(field);
}

function showFilterFields(row) {
  const [column, operator, value] = row.querySelectorAll("[name]");
  operator.hidden = !column.value;
  value.hidden = !column.value || WITHOUT_VALUE.includes(operator.value);
}

// Opening a folder replaces only the tree, so the reader keeps their place. The address still changes.
async function swapPart(link) {
  const id = link.dataset.swap;
  const part = (await fetchPage(link.href).catch(() => null))?.page.getElementById(id);
  if (!part) return location.assign(link.href);
  history.replaceState({ swapped: true }, "");
  history.pushState({ swapped: true }, "", link.href);
  document.getElementById(id).replaceWith(part);
  [...part.querySelectorAll("[data-key]")].find((one) => one.dataset.key === link.dataset.key)?.focus({ preventScroll: true });
}

function showLinesOf(map, node) {
  const number = node?.dataset.node;
  map.classList.toggle("pointed", Boolean(node));
  for (const line of map.querySelectorAll(".line")) {
    line.classList.toggle("out", line.dataset.from === number);
    line.classList.toggle("in", line.dataset.to === number);
  }
}

// Arrow keys change a closed <select> at each press, so they apply nothing until Enter or the button does.
let isChoosingByKey = false;
document.addEventListener("pointerdown", () => (isChoosingByKey = false));
document.addEventListener("keydown", (event) => {
  isChoosingByKey = event.key !== "Enter";
  if (event.key === "Enter" && event.target.matches("select[data-apply], .filter select")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

document.addEventListener("change", (event) => {
  const row = event.target.closest(".filter");
  if (row && event.target.name === "column") fitFilterToColumn(row);
  if (row) showFilterFields(row);
  if (event.target.matches("[data-apply]") && !isChoosingByKey) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  swapPart(link);
});

addEventListener("popstate", (event) => event.state?.swapped && location.reload());

// After Back, a browser would restore what was typed before leaving, which is not what the rows show.
addEventListener("pageshow", (event) => event.persisted && document.querySelector("[data-apply]") && location.reload());

document.querySelectorAll(".filter").forEach(showFilterFields);
for (const map of document.querySelectorAll(".link-map")) {
  for (const type of ["pointerover", "focusin"]) map.addEventListener(type, (event) => showLinesOf(map, event.target.closest(".node")));
  for (const type of ["pointerleave", "focusout"]) map.addEventListener(type, () => showLinesOf(map, null));
}
