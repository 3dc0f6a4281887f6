// Preview, answer and import without leaving the page, so that the chosen file is still there for each step.

import { html } from "./elements.js";
import { parsed } from "./requests.js";

const form = document.getElementById("history");
const plan = document.getElementById("plan");
let latestRequest = 0;

async function answerTo(body) {
  try {
    const page = await parsed(await fetch(location.href, { method: "POST", body }));
    return [...(page.getElementById("plan") ?? page.querySelector("main")).children];
  } catch {
    const advice = "If you have changed the file, choose it again. Previewing it shows whether it was imported.";
    return [html("p", { class: "notice error" }, `No answer came. ${advice}`)];
  }
}

form.addEventListener("change", ({ target }) => {
  if (target.type === "file") plan.replaceChildren(); // the answers were about another file
  if (form.checkValidity()) form.requestSubmit();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  const request = ++latestRequest;
  if (body.has("confirm")) plan.replaceChildren(html("p", { class: "notice" }, "Importing… A large file takes up to a minute."));
  else if (!plan.children.length) plan.append(html("p", { class: "notice" }, "Reading the file…"));
  plan.ariaBusy = "true";
  plan.querySelector("[name=confirm]")?.setAttribute("disabled", ""); // its counts are for the earlier answers
  const answer = await answerTo(body);
  if (request !== latestRequest) return;
  const focused = document.activeElement.id;
  plan.replaceChildren(...answer);
  plan.ariaBusy = "false";
  document.getElementById(focused)?.focus();
});
