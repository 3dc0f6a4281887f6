// The points that a person can drag, or move with the arrow keys.

import { svg } from "./elements.js";
import { distance } from "./spine.js";

const APART_PX = 13;
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Two curves or endplates meet at one disc, where their handles would hide each other. Each is set back a little, on a stalk. */
function setApart(handles) {
  const large = handles.filter(({ kind }) => kind !== "corners");
  for (const [at, one] of large.entries()) {
    for (const other of large.slice(at + 1)) {
      if (distance(one.at, other.at) >= APART_PX || one.name === other.name) continue;
      const [above, below] = one.at[1] <= other.at[1] ? [one, other] : [other, one];
      const lacking = (APART_PX - (below.at[1] - above.at[1])) / 2;
      above.at = [above.at[0], above.at[1] - lacking];
      below.at = [below.at[0], below.at[1] + lacking];
    }
  }
}

export class Handles {
  #all = [];

  constructor(view) {
    this.view = view;
  }

  /** `groups` have a `kind` (their class), a `name` and `points`. A point that is in two belongs to the first. */
  draw(groups, isPlacing) {
    this.#all = [];
    for (const { points, ...group } of groups) {
      for (const [number, point] of points.entries()) {
        if (!this.#all.some((handle) => handle.point === point)) this.#all.push({ ...group, point, number, at: this.view.toScreen(point) });
      }
    }
    if (!isPlacing) setApart(this.#all); // a point that was just placed must show where it fell
    return this.#all.map((handle, index) => {
      const [[x1, y1], [cx, cy]] = [this.view.toScreen(handle.point), handle.at];
      const named = { id: `handle-${index}`, tabindex: 0, role: "button", "aria-label": `${handle.name}, point ${handle.number + 1}. Arrow keys move it.` };
      handle.element = svg("circle", { class: "handle", cx, cy, r: handle.kind === "corners" ? 2.5 : 4, ...named });
      return svg("g", { class: handle.kind }, svg("line", { class: "stalk", x1, y1, x2: cx, y2: cy }), handle.element);
    });
  }

  /** By distance, and not by which was drawn last. */
  nearest(at, reachPx) {
    const near = this.#all.filter((handle) => handle.element.isConnected && distance(handle.at, at) <= reachPx);
    return near.sort((a, b) => distance(a.at, at) - distance(b.at, at))[0];
  }

  /** Show which handle a press would take. */
  highlight(chosen) {
    for (const handle of this.#all) handle.element.classList.toggle("near", handle === chosen);
    this.view.stage.classList.toggle("on-handle", Boolean(chosen));
  }

  of(element) {
    return this.#all.find((handle) => handle.element === element);
  }
}
