// A surgeon's corrections and sign-off.

import { curveList } from "./curve-list.js";
import { isShortcut, svg } from "./elements.js";
import { ask } from "./requests.js";
import { LEVELS, addCurve, measured, removeVertebra, renumber } from "./spine.js";

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PROMPTS = ["Click one end of the upper endplate.", "Click its other end.", "Click one end of the lower endplate.", "Click its other end."];
const byId = (id) => document.getElementById(id);

export class Editor {
  #past = [];
  #handles = [];
  #placed = null; // the points clicked so far, while measuring by hand
  #isSending = false;

  constructor(panel, view) {
    Object.assign(this, { panel, view });
    view.extras = () => this.#drawHandles();
    view.onPress = (event, point) => this.#press(event, point);
    byId("sign").onclick = () => this.#sign();
    byId("undo").onclick = () => this.#undo();
    byId("add-curve").onclick = () => this.#change(() => addCurve(view.spine));
    byId("by-hand").onclick = () => this.#place(this.#placed ? null : []);
    byId("renumber").onclick = () => this.#change(() => renumber(view.spine, byId("renumber-from").value, byId("renumber-to").value));
    byId("remove-vertebra").onclick = () => this.#change(() => removeVertebra(view.spine, byId("renumber-from").value));
    byId("all-corners").onchange = () => view.draw();
    byId("renumber-to").append(...LEVELS.map((level) => new Option(level)));
    document.addEventListener("keydown", (event) => this.#key(event));
    addEventListener("beforeunload", (event) => this.#past.length && !this.#isSending && event.preventDefault());
    view.image.addEventListener("load", () => this.#show());
    this.#show();
  }

  get #isCorrection() {
    return this.#past.length > 0 || this.view.drawing.version !== Number(this.panel.dataset.currentVersion);
  }

  #say(text) {
    byId("editor-message").textContent = text;
  }

  #show() {
    const { spine, image } = this.view;
    const focused = document.activeElement?.id;
    byId("curves").replaceChildren(...curveList(this.view, (edit) => this.#change(edit), !this.#past.length));
    if (focused) byId(focused)?.focus();
    const isSigned = "signed" in this.panel.dataset && !this.#isCorrection;
    const isSound = spine.curves.length > 0 && spine.curves.every((curve) => measured(curve, spine).hasLength);
    byId("sign").textContent = isSigned ? "Signed off" : this.#isCorrection ? "Save and sign off (A)" : "Accept and go on (A)";
    // Nobody accepts a film that they cannot see yet.
    byId("sign").disabled = isSigned || !isSound || !image.naturalWidth || this.#isSending || Boolean(this.#placed);
    byId("undo").disabled = !this.#past.length;
    byId("add-curve").hidden = byId("levels").hidden = spine.vertebrae.length < 2;
    byId("by-hand").textContent = this.#placed ? "Cancel (Esc)" : "Measure by hand";
    byId("renumber-from").replaceChildren(...spine.vertebrae.map(({ level }) => new Option(level)));
    if (spine.curves.length && !isSound) this.#say("An endplate line has no length. Move one of its ends.");
    this.view.draw();
  }

  #change(edit) {
    this.#past.push(structuredClone(this.view.spine));
    this.#say("");
    edit();
    this.#show();
  }

  #undo() {
    if (!this.#past.length) return;
    this.view.spine = this.#past.pop();
    this.#say("");
    this.#show();
  }

  #place(points) {
    this.#placed = points;
    this.view.stage.classList.toggle("placing", Boolean(points));
    this.view.lightbox.set({ overlay: true });
    this.#say(points ? PROMPTS[points.length] : "");
    this.#show();
  }

  #drawHandles() {
    const { spine } = this.view;
    const group = (kind, points, name) =>
      svg("g", { class: kind }, ...points.map((point, at) => {
        const [cx, cy] = this.view.toScreen(point);
        const handle = this.#handles.push(point) - 1;
        return svg("circle", { class: "handle", cx, cy, r: kind === "corners" ? 2.5 : 4, tabindex: 0, role: "button", "data-handle": handle, "aria-label": `${name}, point ${at + 1}. Arrow keys move it.` });
      }));
    this.#handles = [];
    return [
      ...(byId("all-corners").checked ? spine.vertebrae : []).map(({ corners, level }) => group("corners", corners, level)),
      ...spine.curves.map((curve, at) => group(`curve-${at % 4}`, measured(curve, spine).lines.flat(), `Curve ${at + 1}`)),
      group(`curve-${spine.curves.length % 4}`, this.#placed ?? [], "New curve"),
    ];
  }

  #moveTo(point, [x, y]) {
    point.splice(0, 2, Math.round(x * 10) / 10, Math.round(y * 10) / 10);
    const vertebra = this.view.spine.vertebrae.find(({ corners }) => corners.includes(point));
    if (vertebra) vertebra.confidence = null;
  }

  #press(event, pressed) {
    if (this.#placed) {
      const points = [...this.#placed, pressed];
      this.#place(points.length < 4 ? points : null);
      if (points.length === 4) {
        this.#change(() => this.view.spine.curves.push({ id: null, upper: "T5", lower: "T12", apex: null, lines: [points.slice(0, 2), points.slice(2)] }));
        this.#say("Now choose the new curve's end vertebrae: T5 to T12 is only a start.");
      }
      return () => {};
    }
    const point = this.#handles[event.target.dataset.handle];
    if (!point) return null;
    const grip = [point[0] - pressed[0], point[1] - pressed[1]];
    let hasMoved = false;
    return ([x, y]) => {
      if (!hasMoved) this.#change(() => (hasMoved = true));
      this.#moveTo(point, [x + grip[0], y + grip[1]]);
      this.#show();
    };
  }

  #key(event) {
    const key = event.key.toLowerCase();
    const [point, nudge] = [this.#handles[event.target.dataset?.handle], NUDGES[event.key]];
    if (key === "z" && (event.ctrlKey || event.metaKey)) this.#undo();
    else if (key === "escape") this.#place(null);
    else if (key === "a" && isShortcut(event) && !event.repeat) this.#sign();
    else if (point && nudge) {
      event.preventDefault();
      const step = (event.shiftKey ? 5 : 0.5) / this.view.scale;
      this.#change(() => this.#moveTo(point, [point[0] + nudge[0] * step * this.view.flip, point[1] + nudge[1] * step]));
    }
  }

  async #sign() {
    if (byId("sign").disabled) return;
    const correction = this.#isCorrection ? { ...this.view.spine, drawn_on: this.view.drawing.version } : {};
    const body = JSON.stringify({ version: Number(this.panel.dataset.currentVersion), ...correction });
    this.#isSending = true;
    this.#show();
    try {
      location.assign((await ask(this.panel.dataset.url, { method: "POST", body, headers: { "Content-Type": "application/json" } })).next);
    } catch (error) {
      this.#isSending = false;
      this.#show();
      this.#say(error.message);
    }
  }
}
