// Measuring a length, which is not kept; and, for a surgeon, making it the film's scale, which is.

import { byId, isShortcut } from "./elements.js";
import { length } from "./overlays.js";
import { distance } from "./spine.js";

export class Ruler {
  #ends = null;

  constructor(editor, canEdit) {
    Object.assign(this, { editor, canEdit });
    byId("ruler").onclick = () => this.#start();
    byId("ruler-clear").onclick = () => this.#set(null);
    document.addEventListener("keydown", (event) => isShortcut(event) && event.key.toLowerCase() === "r" && this.#start());
    if (!canEdit) return;
    byId("ruler-remove").onclick = () => editor.change((spine) => (spine.ruler = null));
    byId("calibrate").onsubmit = (event) => {
      event.preventDefault();
      editor.change((spine) => (spine.ruler = { ends: this.#ends, length_mm: byId("known-length").valueAsNumber }));
      event.target.reset();
      this.#set(null);
    };
  }

  #start() {
    const step = { prompts: ["one end of the length", "its other end"], take: (ends) => (this.#ends = ends) };
    this.editor.guide.start([step], () => byId("ruler-panel").scrollIntoView({ block: "nearest" }));
  }

  #set(ends) {
    this.#ends = ends;
    this.editor.show();
  }

  get #text() {
    const { scale } = this.editor.view.drawing;
    return scale ? `${Math.round(distance(...this.#ends) * scale.mmPerPx)} mm` : "no scale";
  }

  show() {
    const { scale } = this.editor.view.drawing;
    byId("ruler-panel").hidden = !this.#ends;
    byId("ruler-scale").textContent = scale ? `Scale: ${scale.name}.` : "";
    if (this.#ends) byId("ruler-length").textContent = this.#text;
    if (this.canEdit) byId("ruler-remove").hidden = !this.editor.spine.ruler;
  }

  draw() {
    return this.#ends && length(this.editor.view, this.#ends, this.#text);
  }

  handles() {
    const { ruler } = this.editor.spine;
    const groups = this.#ends ? [{ kind: "length", name: "Ruler", points: this.#ends, isScratch: true }] : [];
    return ruler && this.canEdit ? [...groups, { kind: "length", name: "Scale", points: ruler.ends }] : groups;
  }
}
