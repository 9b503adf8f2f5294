// The server may take minutes to write a large file, and a browser shows nothing until its first byte.

const DOWNLOAD_LINKS = "a[data-download], a[href^='/v1/'][href*='/report?']";

function downloadName(response) {
  const [, encoded, plain] = /filename(?:\*=utf-8''([^;]+)|="([^"]+)")/i.exec(response.headers.get("Content-Disposition")) ?? [];
  return encoded ? decodeURIComponent(encoded) : (plain ?? "download");
}

// The API says why it refused in JSON, and the dashboard in a page.
async function downloadRefusal(response) {
  if (response.redirected) return "Sign in again.";
  const error = (await response.json().catch(() => null))?.error;
  return error ? `${error.message} ${error.next_action}` : `The server answered ${response.status}. Try again.`;
}

function downloadPanel(label) {
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const list = document.querySelector(".downloads") ?? add(document.querySelector("main"), "div", { className: "downloads" });
  const panel = add(list, "div", { className: "download" });
  return {
    panel,
    status: add(panel, "p", { role: "status", textContent: `Preparing: ${label}` }),
    button: add(panel, "button", { type: "button", className: "as-link", textContent: "Cancel" }),
    bar: add(panel, "progress", { ariaLabel: label }),
    detail: add(panel, "p", { className: "aside", textContent: "A large audit can take minutes." }),
  };
}

async function downloadWithProgress(link) {
  const label = link.textContent.trim();
  const { panel, status, button, bar, detail } = downloadPanel(label);
  const [abort, started] = [new AbortController(), Date.now()];
  const clock = setInterval(() => (detail.textContent = `${Math.round((Date.now() - started) / 1000)} s so far. Stay on this page.`), 1000);
  button.addEventListener("click", () => {
    abort.abort();
    panel.remove();
  });
  link.ariaBusy = "true";
  try {
    const response = await fetch(link.href, { signal: abort.signal });
    clearInterval(clock);
    if (!response.ok || response.redirected) throw new Error(await downloadRefusal(response));
    const [name, total] = [downloadName(response), Number(response.headers.get("Content-Length"))];
    let received = 0;
    status.textContent = `Downloading: ${name}`;
    const counted = new TransformStream({
      transform(chunk, controller) {
        received += chunk.length;
        if (total) bar.value = received / total;
        detail.textContent = `${(received / 1e6).toFixed(1)}${total ? ` of ${(total / 1e6).toFixed(1)}` : ""} MB`;
        controller.enqueue(chunk);
      },
    });
    const type = { "Content-Type": "application/octet-stream" };
    const href = URL.createObjectURL(await new Response(response.body.pipeThrough(counted), { headers: type }).blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    status.textContent = `Downloaded: ${name}`;
    detail.remove();
    setTimeout(() => panel.remove(), 5000);
  } catch (error) {
    panel.classList.add("bad");
    status.textContent = `The download failed: ${label}`;
    detail.textContent = error instanceof TypeError ? "The connection to the server was lost. Try again." : error.message;
  } finally {
    clearInterval(clock);
    bar.remove();
    button.textContent = "Close";
    link.ariaBusy = null;
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(DOWNLOAD_LINKS);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.ariaBusy) downloadWithProgress(link);
});
