// One film in a lightbox, with its overlay. It pans and zooms; an editor may take over the pointer.

import { html, svg } from "./elements.js";
import { centre, measured, spineFrom } from "./spine.js";

const SPINE_FILL = 0.8;
const pairs = (points) => points.map((point) => point.join(",")).join(" ");

export class FilmView {
  /** An editor sets these: more to draw, and what a press means. `onPress` may give a function that follows the drag. */
  extras = () => [];
  onPress = () => null;
  #pointers = new Map();
  #drag = null;

  constructor(stage, drawing, lightbox) {
    Object.assign(this, { stage, drawing, lightbox, spine: spineFrom(drawing) });
    this.image = html("img", { src: drawing.imageUrl, alt: "The radiograph", width: drawing.width, height: drawing.height });
    this.overlay = svg("svg", { role: "group", "aria-label": "Vertebrae and Cobb lines" });
    stage.replaceChildren(this.image, this.overlay);

    const points = drawing.vertebrae.length > 3 ? drawing.vertebrae.flatMap(({ corners }) => corners) : [[0, 0], [drawing.width, drawing.height]];
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    this.middle = [xs, ys].map((values) => (Math.min(...values) + Math.max(...values)) / 2);
    this.length = (Math.max(...ys) - Math.min(...ys)) * (points.length > 2 ? 1 : SPINE_FILL);

    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      lightbox.zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(0.2, Math.abs(event.deltaY) / 200)), this.#fromMiddle(this.#at(event)));
    });
    stage.addEventListener("pointerdown", (event) => this.#press(event));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    for (const kind of ["pointerup", "pointercancel"]) stage.addEventListener(kind, (event) => this.#pointers.delete(event.pointerId));
    lightbox.films.push(this);
    new ResizeObserver(() => this.draw()).observe(stage);
  }

  /** -1 where the picture is shown mirrored. */
  get flip() {
    return this.lightbox.look.behind === (this.drawing.facing === "behind") ? 1 : -1;
  }

  /** Screen pixels for one length of the spine. */
  get #unit() {
    return SPINE_FILL * this.stage.clientHeight * this.lightbox.look.zoom;
  }

  get scale() {
    return this.#unit / this.length;
  }

  toScreen([x, y]) {
    const { look } = this.lightbox;
    return [
      this.stage.clientWidth / 2 + (x - this.middle[0]) * this.scale * this.flip - look.x * this.#unit,
      this.stage.clientHeight / 2 + (y - this.middle[1]) * this.scale - look.y * this.#unit,
    ];
  }

  #toFilm([x, y]) {
    const [left, top] = this.toScreen([0, 0]);
    return [((x - left) / this.scale) * this.flip, (y - top) / this.scale];
  }

  #at({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #fromMiddle([x, y]) {
    return [(x - this.stage.clientWidth / 2) / this.#unit, (y - this.stage.clientHeight / 2) / this.#unit];
  }

  #press(event) {
    if (event.button !== 0) return;
    this.stage.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#at(event));
    this.#drag = this.#pointers.size === 1 ? this.onPress(event, this.#toFilm(this.#at(event))) : null;
  }

  #move(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#at(event)];
    if (!from) return;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, to);
    const { lightbox } = this;
    if (this.#drag) this.#drag(this.#toFilm(to));
    else if (other) {
      const [before, after] = [from, to].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1);
      lightbox.zoomBy(after / before, this.#fromMiddle(other));
    } else lightbox.set({ x: lightbox.look.x - (to[0] - from[0]) / this.#unit, y: lightbox.look.y - (to[1] - from[1]) / this.#unit });
  }

  /** The two lines, drawn out on the convex side and joined there by a bow that carries the label. */
  #cobbLines(curve, at) {
    const { lines, shown, convexity } = measured(curve, this.spine);
    const outward = (convexity === "left" ? -1 : 1) * this.flip;
    const reach = Math.min(70, 0.06 * this.#unit);
    const drawn = lines.map((line) => {
      const [inner, outer] = line.map((point) => this.toScreen(point)).sort((a, b) => (a[0] - b[0]) * outward);
      const length = Math.hypot(outer[0] - inner[0], outer[1] - inner[1]) || 1;
      return [inner, [0, 1].map((axis) => outer[axis] + ((outer[axis] - inner[axis]) / length) * reach)];
    });
    const [[, top], [, bottom]] = drawn;
    const [x, y] = [0, 1].map((axis) => (top[axis] + bottom[axis]) / 2);
    const bulge = outward * 0.11 * Math.hypot(top[0] - bottom[0], top[1] - bottom[1]);
    const labelX = Math.min(this.stage.clientWidth - 34, Math.max(34, x + bulge + outward * 36));
    return svg(
      "g",
      { class: `cobb curve-${at % 4}` },
      ...drawn.map(([[x1, y1], [x2, y2]]) => svg("line", { x1, y1, x2, y2 })),
      svg("path", { d: `M${top} Q${x + 2 * bulge},${y} ${bottom}` }),
      svg("text", { class: "angle", x: labelX, y: y - 10 }, shown),
      svg("text", { x: labelX, y: y + 11 }, `${curve.upper}–${curve.lower}`),
    );
  }

  #anatomy() {
    const outlines = this.spine.vertebrae.flatMap((vertebra) => {
      const [x, y] = this.toScreen(centre(vertebra));
      const points = pairs([0, 1, 3, 2].map((corner) => this.toScreen(vertebra.corners[corner])));
      return [svg("polygon", { class: "vertebra", points }), svg("text", { x, y }, vertebra.level)];
    });
    const centreline = svg("polyline", { class: "centreline", points: pairs(this.drawing.centreline.map((point) => this.toScreen(point))) });
    return [centreline, ...outlines, ...this.spine.curves.map((curve, at) => this.#cobbLines(curve, at)), ...this.extras()];
  }

  draw() {
    const { brightness, contrast, invert, behind, overlay } = this.lightbox.look;
    const [left, top] = this.toScreen([0, 0]);
    this.image.style.transform = `translate(${left}px, ${top}px) scale(${this.scale * this.flip}, ${this.scale})`;
    this.image.style.filter = `invert(${Number(invert)}) brightness(${brightness}) contrast(${contrast})`;
    const markers = [...(behind ? "LR" : "RL")].map((letter, side) =>
      svg("text", { class: "marker", x: side ? this.stage.clientWidth - 26 : 26, y: 24 }, this.drawing.isSideConfirmed ? letter : `${letter}?`),
    );
    const focused = document.activeElement?.dataset.handle;
    this.overlay.replaceChildren(...(overlay ? this.#anatomy() : []), ...markers);
    if (focused) this.overlay.querySelector(`[data-handle="${focused}"]`)?.focus({ preventScroll: true });
  }
}
