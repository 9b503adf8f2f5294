// Copying a cause, and the fields of the Report tab.

// The Clipboard API exists only on https and localhost, and a server on a private network is often neither.
async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const box = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  document.body.append(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  if (!isCopied) throw new Error("The browser did not copy.");
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-copy]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  try {
    const response = await fetch(link.href);
    if (!response.ok || response.redirected) throw new Error("The server refused.");
    await copyText(await response.text());
  } catch {
    return location.assign(link.href); // That shows the text to copy by hand, or the reason.
  }
  link.dataset.copy ||= link.textContent;
  link.ariaLive = "polite";
  link.textContent = "Copied";
  link.focus();
  setTimeout(() => (link.textContent = link.dataset.copy), 2000);
});

for (const text of document.querySelectorAll("input[data-colour]")) {
  const picker = Object.assign(document.createElement("input"), { type: "color", ariaLabel: "Pick a shade" });
  const pair = Object.assign(document.createElement("div"), { className: "colour-pair" });
  const follow = () => (picker.value = /^#[0-9a-f]{6}$/i.test(text.value) ? text.value : text.placeholder);
  const hadFocus = document.activeElement === text;
  text.replaceWith(pair);
  pair.append(text, picker);
  if (hadFocus) text.focus();
  text.addEventListener("input", follow);
  picker.addEventListener("input", () => (text.value = picker.value));
  follow();
}

// The server refuses a very large request before it reads the form, which would lose what was typed.
for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => {
    input.parentElement.querySelector(".error")?.remove();
    if (!(input.files[0]?.size > Number(input.dataset.maxBytes))) return;
    const textContent = `${input.files[0].name} is over ${input.dataset.maxBytes / 1000} KB. Choose a smaller file.`;
    input.after(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent }));
    input.value = "";
  });
}
