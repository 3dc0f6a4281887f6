// Deciding: dates to choose from, keys, and a page that notices when it has gone stale.

import { ask } from "./requests.js";

const form = document.getElementById("decision");
const growth = document.getElementById("growth");
const offers = document.querySelector("[data-offers-for]");
const nextVisit = document.getElementById(offers?.dataset.offersFor);
let isTyped = form?.matches("[data-is-typed]");
let isDateChosen = isTyped;

function markOffered() {
  for (const button of offers.querySelectorAll("button")) button.setAttribute("aria-pressed", button.dataset.day === nextVisit.value);
}

function chooseDate({ target }) {
  if (!target.dataset.day) return;
  nextVisit.value = target.dataset.day;
  nextVisit.dispatchEvent(new Event("input", { bubbles: true }));
}

/** A value that is thought to be wrong is not signed unasked. */
function unsignOnNoTrueChange({ target }) {
  if (target.value === "measurement_error" && form.elements.signs_film) form.elements.signs_film.checked = false;
}

function followDecision() {
  document.getElementById("next-visit").disabled = form.elements.kind.value === "discharge";
}

/** Today's height or stage can change the usual interval. */
async function followGrowth() {
  const typed = [...growth.querySelectorAll("[name]")].map(({ name, value }) => [name, value]);
  const offer = await ask(form.dataset.usualUrl, { method: "POST", body: new URLSearchParams(typed) });
  const usual = document.getElementById("usual");
  usual.dataset.day = offer.usual_on;
  usual.textContent = `Usual: ${offer.reason}`;
  if (!isDateChosen) nextVisit.value = offer.offered_on;
  markOffered();
}

function press(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
  const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox], [type=range])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
  const choice = form.elements.kind[event.key - 1];
  choice?.focus(); // so that Enter saves
  choice?.click();
}

/** Looking at a film or an alert must not cost what has been typed. */
function openBeside({ target }) {
  const link = target.closest(".deciding a:not(.button)");
  if (link && isTyped) link.target = "_blank";
}

function noticeChanges() {
  const now = document.querySelector("[data-evidence]").dataset;
  const { evidence, last_decision, planned_on } = form.elements;
  if (now.evidence === evidence.value && now.lastDecision === last_decision.value && now.plannedOn === planned_on.value) return;
  if (isTyped) document.getElementById("changed").hidden = false;
  else location.reload();
}

if (offers) {
  offers.addEventListener("click", chooseDate);
  nextVisit.addEventListener("input", () => {
    isDateChosen = true;
    markOffered();
  });
  markOffered();
}
if (form) {
  form.addEventListener("input", () => (isTyped = true));
  form.addEventListener("submit", () => (isTyped = true));
  form.addEventListener("change", followDecision);
  form.addEventListener("change", unsignOnNoTrueChange);
  growth?.addEventListener("change", followGrowth);
  document.addEventListener("click", openBeside);
  document.addEventListener("keydown", press);
  document.addEventListener("refreshed", noticeChanges);
  followDecision();
}
