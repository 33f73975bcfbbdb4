// Keeps a page up with its run. The server says when to ask again, in data-again. Every page works without this.
"use strict";

let shown = document.querySelector("main").outerHTML;

function isInUse() {
  const focused = document.activeElement;
  return document.hidden || !getSelection().isCollapsed || focused.matches("select, input");
}

function replace(main) {
  const old = document.querySelector("main");
  for (const details of old.querySelectorAll("details[id]")) {
    main.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  const typed = old.querySelector("#episode")?.value;
  const across = [...old.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  const focused = document.activeElement.getAttribute("href");
  old.replaceWith(main);
  if (typed) main.querySelector("#episode").value = typed;
  main.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = across[index] ?? 0));
  if (focused) main.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

async function follow() {
  if (!isInUse()) {
    try {
      const reply = await fetch(location.href, { headers: { "X-Following": "1" } });
      const main = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
      if (reply.ok && main.outerHTML !== shown && !isInUse()) {
        shown = main.outerHTML;
        replace(main);
      }
      document.getElementById("lost").hidden = reply.ok;
    } catch {
      document.getElementById("lost").hidden = false;
    }
  }
  later();
}

function later() {
  const again = Number(document.querySelector("main").dataset.again);
  if (again) setTimeout(follow, document.getElementById("lost").hidden ? again : 5000);
}

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});
later();
