// A patient's studies in the PACS: list them once the page is up, fetch the ticked ones, and follow the fetch.

import { ask } from "./requests.js";

const FOLLOW_EVERY_MS = 1000;
const panel = document.getElementById("priors");
const [studies, progress, error] = ["studies", "progress", "error"].map((part) => document.getElementById(`priors-${part}`));
let shown = { html: "", state: null };
let timer;

const isUnderWay = (fetch) => ["queued", "running"].includes(fetch.state);

async function sayingWhatFails(action) {
  try {
    await action();
    error.hidden = true;
  } catch (failure) {
    error.textContent = failure.message;
    error.hidden = false;
  }
}

async function listStudies() {
  studies.innerHTML = (await ask(panel.dataset.studiesUrl)).html;
}

async function show(fetch) {
  const hasEnded = isUnderWay(shown) && !isUnderWay(fetch);
  if (fetch.html !== shown.html) progress.innerHTML = fetch.html;
  shown = fetch;
  if (hasEnded) await listStudies();
}

async function follow() {
  await sayingWhatFails(async () => show(await ask(panel.dataset.progressUrl)));
  followIfUnderWay();
}

function followIfUnderWay() {
  clearTimeout(timer);
  if (isUnderWay(shown)) timer = setTimeout(follow, FOLLOW_EVERY_MS);
}

panel.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target));
  await sayingWhatFails(async () => show(await ask(panel.dataset.fetchUrl, { method: "POST", body })));
  followIfUnderWay();
  progress.scrollIntoView({ block: "nearest" });
});

panel.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-search-again]")) return;
  target.disabled = true;
  await sayingWhatFails(listStudies);
  target.disabled = false;
});

await follow();
await sayingWhatFails(listStudies);
