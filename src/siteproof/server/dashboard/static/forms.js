// Forms: live previews, the level's defaults, confirmations, and the Enter key on a page of several cards.

const TYPING_MS = 200;

// The cards of a page share one form, so a card sends only its own fields: another may hold a password.
function fieldsOf(card) {
  const names = new Set([...card.querySelectorAll("[name]")].map((field) => field.name));
  const isOwn = ([name]) => names.has(name) && !name.startsWith("saved:");
  return new URLSearchParams([...new FormData(card.closest("form"))].filter(isOwn));
}

function followWithPreview(card) {
  let edits = 0;
  card.addEventListener("input", async () => {
    const edit = ++edits;
    await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
    if (edit !== edits) return;
    const fetched = await fetchPage(`${card.dataset.preview}?${fieldsOf(card)}`).catch(() => null);
    if (edit !== edits) return;
    const shown = fetched?.isAsAsked ? fetched.page.body.childNodes : ["This could not be brought up to date."];
    card.querySelector("[data-live]").replaceChildren(...shown);
  });
}

// A setting that was not changed follows the level. One that was keeps its value, and its tag.
function followLevel(card) {
  const levels = JSON.parse(card.dataset.levels);
  const fields = card.closest("form").elements;
  const { level, shown_level: shownLevel } = fields;
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const holds = (field, value) => String(field[property(field)]) === String(value);
  card.addEventListener("input", () => {
    for (const [name, value] of Object.entries(levels[level.value])) {
      const field = fields[name];
      if (holds(field, levels[shownLevel.value][name])) field[property(field)] = value;
      card.querySelector(`[data-changed="${name}"]`).hidden = holds(field, value);
    }
    shownLevel.value = level.value;
  });
}

// The reader's time zone is a default and no edit, so it joins the values that the card was drawn with.
function useOwnTimeZone(field) {
  const saved = field.closest("[data-card]").querySelector("[name^='saved:']");
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  saved.value = JSON.stringify({ ...JSON.parse(saved.value), time_zone: field.value });
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const card = event.target.closest("[data-card]");
  if (card && event.key === "Enter" && !event.isComposing && event.target.matches("input")) {
    event.preventDefault();
    card.querySelector(event.target.dataset.enter ?? "button.primary").click();
  }
});

document.addEventListener("input", (event) => event.target.closest("[data-card], form")?.querySelector("[data-done]")?.remove());

document.querySelectorAll("[data-levels]").forEach(followLevel);
document.querySelectorAll("[data-preview]").forEach(followWithPreview);
for (const field of document.querySelectorAll("[data-card] [name=time_zone]")) {
  if (!field.value) useOwnTimeZone(field);
}
