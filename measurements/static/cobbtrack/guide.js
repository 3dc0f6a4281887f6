// Asking for points, one at a time, by mouse, touch or keyboard.
//
// A step has `prompts`, one for each of its points, and `take(points)`, which is called once all are placed.
// It may have `undo()`, `canCoincide`, `sketch(number)` and `expected(pointsSoFar)`, the likely place of the next point.

import { byId, isShortcut, svg } from "./elements.js";
import { ARROWS } from "./handles.js";
import { distance } from "./spine.js";

const SAME_PLACE_PX = 3;

export class Guide {
  #steps = [];
  #at = 0;
  #points = []; // of the present step
  #taken = new Map(); // each finished step's points
  #cross = null; // where Enter would place a point, once an arrow key has been used

  constructor(view, onChange) {
    Object.assign(this, { view, onChange });
    byId("guide-back").onclick = () => this.back();
    byId("guide-skip").onclick = () => this.#goTo(this.#at + 1);
    byId("guide-stop").onclick = () => this.stop();
  }

  get step() {
    return this.#steps[this.#at];
  }

  get isMidStep() {
    return this.#points.length > 0;
  }

  start(steps, then = () => {}) {
    Object.assign(this, { then });
    this.#steps = steps;
    this.#taken.clear();
    this.#cross = null;
    this.view.lightbox.set({ overlay: true });
    this.#goTo(0);
    this.view.stage.scrollIntoView({ block: "nearest" });
  }

  stop() {
    this.#goTo(this.#steps.length);
  }

  /** One point back. */
  back() {
    if (this.#points.length) return this.#goTo(this.#at, this.#points.slice(0, -1));
    const last = this.#steps[this.#at - 1];
    if (!last) return;
    const points = this.#taken.get(last) ?? [];
    if (this.#taken.delete(last)) last.undo();
    this.#goTo(this.#at - 1, points.slice(0, -1));
  }

  place(point) {
    const { step, view } = this;
    const isOffTheFilm = distance(point, view.within(point)) > 0;
    const isDoubleClick = this.#points.length && distance(point, this.#points.at(-1)) * view.scale < SAME_PLACE_PX;
    if (isOffTheFilm || (isDoubleClick && !step.canCoincide)) return;
    const points = [...this.#points, point.map((value) => Math.round(value * 10) / 10)];
    if (points.length < step.prompts.length) return this.#goTo(this.#at, points);
    this.#taken.set(step, points);
    step.take(structuredClone(points));
    this.#goTo(this.#at + 1);
  }

  #goTo(at, points = []) {
    this.#at = at;
    this.#points = points;
    const { step, view } = this;
    byId("guide").hidden = !step;
    view.stage.classList.toggle("placing", Boolean(step));
    if (step) {
      byId("guide-count").textContent = this.#steps.length > 1 ? `${at + 1} of ${this.#steps.length}` : "";
      byId("guide-prompt").textContent = `Mark ${step.prompts[points.length]}.`;
      byId("guide-sketch").replaceChildren(...(step.sketch?.(points.length) ?? []));
      byId("guide-back").disabled = !at && !points.length;
      byId("guide-skip").hidden = this.#steps.length < 2;
      byId("guide-stop").textContent = this.#steps.length > 1 ? "Done" : "Cancel";
      view.stage.focus({ preventScroll: true });
      // Small endplates are marked zoomed in, where the next one may be out of sight.
      if (at && !points.length && view.lightbox.look.zoom > 1) view.bringUp(view.within(this.#expected()));
      if (this.#cross) this.#aim(this.#expected());
    }
    this.onChange();
    if (!step) this.then();
  }

  #expected() {
    const { stage } = this.view;
    const inTheMiddle = this.view.toFilm([stage.clientWidth / 2, stage.clientHeight / 2]);
    return this.step.expected?.(this.#points) ?? this.#points.at(-1) ?? inTheMiddle;
  }

  #aim(point) {
    this.#cross = this.view.within(point);
    this.view.reveal(this.#cross);
  }

  /** Gives whether the key was used. */
  key(event) {
    const [arrow, isOnFilm] = [ARROWS[event.key], event.target === this.view.stage];
    if (!this.step || !isShortcut(event)) return false;
    if (event.key === "Escape") this.stop();
    else if (event.key === "Backspace") this.back();
    else if (event.key.toLowerCase() === "s") this.#goTo(this.#at + 1);
    else if (isOnFilm && !this.#cross && (arrow || event.key === "Enter")) this.#aim(this.#expected());
    else if (isOnFilm && event.key === "Enter" && !event.repeat) this.place(this.#cross);
    else if (isOnFilm && arrow) {
      const stride = (event.shiftKey ? 10 : 1) / this.view.scale;
      this.#aim([this.#cross[0] + arrow[0] * stride * this.view.flip, this.#cross[1] + arrow[1] * stride]);
    } else return false;
    return true;
  }

  /** A tap puts the keyboard's cross away. */
  tap(point) {
    this.#cross = null;
    this.place(point);
  }

  draw() {
    if (!this.step) return [];
    const drawn = this.#points.map((point) => this.view.toScreen(point)).map(([cx, cy]) => svg("circle", { class: "pending", cx, cy, r: 4 }));
    if (this.#cross) drawn.push(svg("path", { class: "cross", d: `M${this.view.toScreen(this.#cross)} m-14,0 h10 m8,0 h10 m-14,-14 v10 m0,8 v10` }));
    return drawn;
  }
}
