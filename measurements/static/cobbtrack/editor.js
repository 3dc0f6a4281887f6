// Working on one film: edits that can be undone, handles, and the guide. The tools plug in here.
//
// A tool may have `show()`, called after every change; `handles()` and `draw()`; and `hindrance()`, why not to sign yet.

import { byId } from "./elements.js";
import { Guide } from "./guide.js";
import { ARROWS, Handles } from "./handles.js";

const REACH_PX = { mouse: 12, touch: 22, placing: 7 };

export class Editor {
  tools = [];
  #past = [];

  constructor(view) {
    this.view = view;
    this.handles = new Handles(view);
    this.guide = new Guide(view, () => this.show());
    view.extras = () => [...this.ask("draw"), ...this.handles.draw(this.ask("handles"), Boolean(this.guide.step)), ...this.guide.draw()];
    view.onGrab = (at, pointerType) => this.#grab(at, pointerType);
    view.onTap = (at) => (this.guide.step ? this.guide.tap(view.toFilm(at)) : this.#handleAt(at, "mouse")?.element.focus());
    view.onHover = (at) => this.handles.highlight(this.guide.step ? null : this.#handleAt(at, "mouse"));
    view.image.addEventListener("load", () => this.show());
    document.addEventListener("keydown", (event) => this.#key(event) && event.preventDefault());
  }

  get spine() {
    return this.view.spine;
  }

  get isEdited() {
    return this.#past.length > 0;
  }

  /** What the tools answer, in one list. */
  ask(question) {
    return this.tools.flatMap((tool) => tool[question]?.() ?? []);
  }

  say(text) {
    byId("editor-message").textContent = text;
  }

  show() {
    this.ask("show");
    this.view.draw();
  }

  change(edit) {
    this.#past.push(structuredClone(this.spine));
    this.say("");
    edit(this.spine);
    this.show();
  }

  undo() {
    if (!this.isEdited) return;
    this.view.spine = this.#past.pop();
    this.say("");
    this.show();
  }

  #handleAt(at, pointerType) {
    return this.handles.nearest(at, this.guide.step ? REACH_PX.placing : (REACH_PX[pointerType] ?? REACH_PX.touch));
  }

  #moveTo(point, [x, y]) {
    point.splice(0, 2, Math.round(x * 10) / 10, Math.round(y * 10) / 10);
    const vertebra = this.spine.vertebrae.find(({ corners }) => corners.includes(point));
    if (vertebra) vertebra.confidence = null;
    this.show();
  }

  #grab(at, pointerType) {
    const handle = this.#handleAt(at, pointerType);
    if (!handle) return null;
    const [pressed, start] = [this.view.toFilm(at), [...handle.point]];
    let isChange = false;
    return {
      move: ([x, y]) => {
        if (!isChange && !handle.isScratch) this.change(() => (isChange = true));
        this.#moveTo(handle.point, [start[0] + x - pressed[0], start[1] + y - pressed[1]]);
      },
      cancel: () => isChange && this.undo(),
    };
  }

  #nudge({ point, isScratch }, [across, down], isLong) {
    const stride = (isLong ? 5 : 0.5) / this.view.scale;
    const move = () => this.#moveTo(point, [point[0] + across * stride * this.view.flip, point[1] + down * stride]);
    if (isScratch) move();
    else this.change(move);
  }

  /** Gives whether the key was used. */
  #key(event) {
    const [handle, arrow] = [this.handles.of(event.target), ARROWS[event.key]];
    const isUndo = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input[type=number]");
    if (isUndo && this.guide.step) this.guide.back();
    else if (isUndo) this.undo();
    else if (handle && arrow) this.#nudge(handle, arrow, event.shiftKey);
    else return this.guide.key(event);
    return true;
  }
}
