// For browsers whose style sheets cannot open a disclosure on paper. It waits for the lists, which add theirs first.
window.addEventListener("load", () =>
  window.addEventListener("beforeprint", () => {
    const closed = document.querySelectorAll("details.cause:not([open])");
    for (const cause of closed) cause.open = true;
    window.addEventListener("afterprint", () => closed.forEach((cause) => (cause.open = false)), { once: true });
  }),
);
