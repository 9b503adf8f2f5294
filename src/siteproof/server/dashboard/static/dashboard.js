// Conveniences only: every page and form works without this. All HTML comes from the server.
"use strict";

const REFRESH_MS = 1000;

async function fetchPage(url) {
  const response = await fetch(url, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  showLocalTimes(page);
  return { page, isAsAsked: response.ok && !response.redirected, status: response.status };
}

function showLocalTimes(root) {
  const style = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", style);
  }
}

// A part with data-refresh is fetched again for as long as the server marks it so.
async function keepFresh(part) {
  while (part.hasAttribute("data-refresh")) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (document.hidden) continue;
    const fetched = await fetchPage(part.dataset.refresh || location.href).catch(() => null);
    if (!fetched || fetched.status >= 500) continue; // The server may be restarting.
    const next = fetched.page.getElementById(part.id);
    if (!next) return location.reload();
    if (next.outerHTML === part.outerHTML) continue;
    const focused = [...part.querySelectorAll("a, [tabindex]")].indexOf(document.activeElement);
    part.replaceWith(next);
    next.querySelectorAll("a, [tabindex]")[focused]?.focus({ preventScroll: true });
    part = next;
  }
}

async function openDialog(link) {
  const fetched = await fetchPage(link.href).catch(() => null);
  const content = fetched?.page.querySelector("[data-dialog-content]");
  if (!content) return location.assign(link.href);
  const dialog = document.createElement("dialog");
  const cancel = Object.assign(document.createElement("button"), { type: "button", textContent: "Cancel" });
  cancel.addEventListener("click", () => dialog.close());
  content.querySelector(".actions").append(cancel);
  dialog.setAttribute("aria-labelledby", "dialog-title");
  dialog.addEventListener("close", () => dialog.remove());
  dialog.append(content);
  document.querySelector("dialog")?.remove();
  document.body.append(dialog);
  dialog.querySelectorAll("[data-preview]").forEach(followWithPreview);
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-dialog]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    openDialog(link);
  }
  const kept = event.target.closest(".menu > summary, .menu > .panel")?.parentElement;
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === kept;
});

showLocalTimes(document);
document.querySelectorAll("[data-refresh]").forEach(keepFresh);
