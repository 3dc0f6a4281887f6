// What every signed-in page does: stay current, leave when the session ends, and a few small controls.

import { ask, freshPage } from "./requests.js";

const SESSION_CHECK_MS = 20_000;
const ACTIVITY_REPORT_MS = 30_000;

function leaveIfSignedOut(error) {
  if (error.status !== 401) return;
  document.querySelector("main").replaceChildren(); // so that no record stays on an unattended screen
  location.reload();
}

async function refreshWhenChanged() {
  const watched = document.querySelector("[data-pulse-url]");
  if (!watched) return;
  try {
    if (!document.hidden && (await ask(watched.dataset.pulseUrl)).pulse !== watched.dataset.pulse) {
      const page = await freshPage();
      if (page.getElementById(watched.id)) {
        for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(page.getElementById(part.id));
        document.dispatchEvent(new Event("refreshed"));
      }
    }
  } catch (error) {
    leaveIfSignedOut(error);
  }
  setTimeout(refreshWhenChanged, watched.dataset.every);
}
setTimeout(refreshWhenChanged, 500);
setInterval(() => ask(document.body.dataset.sessionUrl).catch(leaveIfSignedOut), SESSION_CHECK_MS);

let reportedAt = Date.now();
function reportActivity() {
  if (Date.now() - reportedAt < ACTIVITY_REPORT_MS) return;
  reportedAt = Date.now();
  ask(document.body.dataset.activityUrl).catch(leaveIfSignedOut);
}
for (const kind of ["pointerdown", "keydown", "wheel"]) document.addEventListener(kind, reportActivity, { passive: true });

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  const button = event.target.closest("button");
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if (button?.dataset.copy) {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  }
});

document.addEventListener("change", ({ target }) => target.matches("[data-submits]") && target.form.requestSubmit());

document.addEventListener("input", async ({ target }) => {
  if (!target.list?.dataset.url) return;
  const typed = target.value;
  const { patients } = await ask(`${target.list.dataset.url}?${new URLSearchParams({ q: typed })}`);
  if (typed === target.value) target.list.replaceChildren(...patients.map(({ mrn, identity }) => new Option(identity, mrn)));
});
