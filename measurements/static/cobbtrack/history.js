// Preview and import without leaving the page, so that the chosen file is still there for the second step.

import { html } from "./elements.js";
import { parsed } from "./requests.js";

const form = document.getElementById("history");
const plan = document.getElementById("plan");

form.addEventListener("change", () => plan.replaceChildren());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  plan.replaceChildren(html("p", { class: "notice" }, "Reading the file…"));
  try {
    const page = await parsed(await fetch(location.href, { method: "POST", body }));
    plan.replaceChildren(...(page.getElementById("plan") ?? page.querySelector("main")).children);
  } catch {
    plan.replaceChildren(html("p", { class: "notice error" }, "The file could not be sent. If you have changed it, choose it again."));
  }
});
