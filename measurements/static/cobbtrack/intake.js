// Add films: sending what is dropped, one file at a time, and listing what became of each.

import { refresh } from "./batch.js";
import { html } from "./elements.js";
import { ask, csrf } from "./requests.js";

const WORDS = { waiting: "Received", held: "Held", duplicate: "Duplicate", skipped: "Skipped", refused: "Not received" };
const CUT_OFF = "The upload was cut off: the file may be too large, or the server out of reach or of space. Try again.";
const [zone, sending, outcomes] = ["drop", "sending", "outcomes"].map((id) => document.getElementById(id));

async function* filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    yield { file, path: entry.fullPath.slice(1) };
    return;
  }
  const reader = entry.createReader();
  // A folder gives its entries a hundred at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

function send({ file, path }, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", zone.dataset.url);
    request.responseType = "json";
    for (const header of Object.entries({ ...csrf, Accept: "application/json" })) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const message = request.response?.message ?? CUT_OFF;
      resolve(request.response?.outcomes ?? [{ file_name: path, kind: "refused", message }]);
    };
    const body = new FormData();
    body.append("path", path);
    body.append("file", file);
    request.send(body);
  });
}

function list({ file_name, kind, message }) {
  const badge = html("span", { class: `badge ${kind === "held" || kind === "refused" ? "doubt" : ""}` }, WORDS[kind]);
  const cells = [file_name, badge, message].map((content) => html("td", {}, content));
  outcomes.querySelector("tbody").append(html("tr", { "data-kind": kind }, ...cells));
  const counts = Object.entries(WORDS).map(([each, word]) => [outcomes.querySelectorAll(`[data-kind=${each}]`).length, word]);
  const told = counts.filter(([count]) => count).map(([count, word]) => `${count} ${word.toLowerCase()}`);
  outcomes.querySelector("summary span").textContent = told.join(", ");
  outcomes.hidden = false;
}

/** Why a disc's logos, programs and web copies need not be sent, by path. */
async function sift(files) {
  const body = new URLSearchParams({ paths: files.map(({ path }) => path).join("\n") });
  const { skipped } = await ask(zone.dataset.siftUrl, { method: "POST", body });
  return new Map(Object.entries(skipped));
}

async function sendAll(files) {
  const [bar, words] = sending.children;
  const skipped = await sift(files);
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  bar.max = files.length;
  for (const [done, each] of files.entries()) {
    words.textContent = `Sending ${done + 1} of ${files.length}`;
    if (skipped.has(each.path)) list({ file_name: each.path, kind: "skipped", message: skipped.get(each.path) });
    else (await send(each, (share) => (bar.value = done + share))).forEach(list);
  }
  removeEventListener("beforeunload", stay);
  bar.value = files.length;
  await refresh();
  words.textContent = `Sent ${files.length} of ${files.length}`;
}

let queue = Promise.resolve();
function enqueue(files) {
  if (!files.length) return;
  files.sort((one, other) => one.path.localeCompare(other.path, "en", { numeric: true }));
  sending.hidden = false;
  queue = queue.then(() => sendAll(files)).catch((error) => (sending.lastElementChild.textContent = error.message));
}

function takeChosen(input) {
  enqueue([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
  input.value = "";
}

zone.addEventListener("change", ({ target }) => takeChosen(target));
// On a slow network, files can be chosen before this script has come.
zone.querySelectorAll("[type=file]").forEach(takeChosen);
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
    if (item instanceof File) files.push({ file: item, path: item.name });
    else for await (const each of filesIn(item)) files.push(each);
  }
  enqueue(files);
});
