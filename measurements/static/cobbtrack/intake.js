// Dropping files: each is sent by itself, and its outcome listed.

import { html } from "./elements.js";
import { ask, csrf, freshPage } from "./requests.js";

const WORDS = { waiting: "Received", held: "Held", duplicate: "Duplicate", skipped: "Skipped", refused: "Not received" };
const [zone, sending, outcomes, waiting, arrivals] = ["drop", "sending", "outcomes", "waiting", "arrivals"].map((id) => document.getElementById(id));

async function* filesIn(entry) {
  if (entry.isFile) return yield await new Promise((resolve, reject) => entry.file(resolve, reject));
  const reader = entry.createReader();
  // A folder gives its entries a hundred at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

function send(file, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", zone.dataset.url);
    request.responseType = "json";
    for (const header of Object.entries({ ...csrf, Accept: "application/json" })) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const message = request.response?.message ?? "The upload was cut off: the file may be too large, or the server out of reach or of space. Try again.";
      resolve(request.response?.outcomes ?? [{ file_name: file.name, kind: "refused", message }]);
    };
    const body = new FormData();
    body.append("file", file);
    request.send(body);
  });
}

function list({ file_name, kind, message }) {
  const badge = html("span", { class: `badge ${kind === "held" || kind === "refused" ? "doubt" : ""}` }, WORDS[kind]);
  outcomes.querySelector("tbody").append(html("tr", {}, html("td", {}, file_name), html("td", {}, badge), html("td", {}, message)));
  outcomes.hidden = false;
}

/** Add new films and pictures, and leave alone whatever has been typed. */
async function refresh() {
  const page = await freshPage();
  for (const fresh of page.querySelectorAll(".arrival")) {
    const shown = document.getElementById(fresh.id);
    if (!shown) arrivals.append(fresh);
    else if (shown.querySelector("[data-pending]")) {
      for (const part of ["[data-picture]", "[data-damage]"]) shown.querySelector(part).replaceWith(fresh.querySelector(part));
      if (shown.querySelector("[data-damage] p")) shown.querySelector("[name$=-include]").checked = false;
    }
  }
  document.getElementById("more").textContent = page.getElementById("more")?.textContent ?? "";
  waiting.hidden = !arrivals.children.length;
}

async function awaitPictures(pauseMs = 700) {
  if (!arrivals.querySelector("[data-pending]") || pauseMs > 30_000) return;
  await new Promise((resolve) => setTimeout(resolve, pauseMs));
  await refresh();
  return awaitPictures(pauseMs * 1.3);
}

async function sendAll(files) {
  const [bar, words] = sending.children;
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  sending.hidden = false;
  bar.max = files.length;
  for (const [done, file] of files.entries()) {
    words.textContent = `Sending ${done + 1} of ${files.length}`;
    (await send(file, (share) => (bar.value = done + share))).forEach(list);
  }
  removeEventListener("beforeunload", stay);
  bar.value = files.length;
  await refresh();
  words.textContent = `Sent ${files.length} of ${files.length}`;
  awaitPictures();
}

let queue = Promise.resolve();
const enqueue = (files) => (queue = queue.then(() => sendAll(files)).catch(() => {}));

zone.addEventListener("change", ({ target }) => {
  enqueue([...target.files]);
  target.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const dropped = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile()).filter(Boolean);
  const files = [];
  for (const item of dropped) {
    if (item instanceof File) files.push(item);
    else for await (const file of filesIn(item)) files.push(file);
  }
  enqueue(files);
});

const setForAll = new WeakSet();
waiting.addEventListener("change", ({ target }) => {
  if (target.matches("[data-overrules]")) target.closest(".arrival").querySelector("[name$=-include]").checked = target.checked;
  setForAll.delete(target);
  if (!target.dataset.sets || !target.value) return;
  for (const field of arrivals.querySelectorAll(`.arrival:has([name$=-include]:checked) [name$=-${target.dataset.sets}]`)) {
    if (field.selectedIndex > 0 && !setForAll.has(field)) continue; // the header or a person has said
    field.value = target.value;
    setForAll.add(field);
  }
});
waiting.addEventListener("click", async ({ target }) => {
  if (!target.dataset.discard || !confirm("Delete this file? It has not been filed.")) return;
  await ask(target.dataset.discard, { method: "POST" }).catch((error) => error.status === 404 || alert(error.message));
  target.closest(".arrival").remove();
  refresh();
});
awaitPictures();
