// A measurement as the browser holds it. The angles here are for showing while a person drags; the server computes its own.

export const LEVELS = [...Array.from({ length: 12 }, (_, n) => `T${n + 1}`), ...Array.from({ length: 5 }, (_, n) => `L${n + 1}`)];

const rank = (level) => LEVELS.indexOf(level);
const mean = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
export const centre = (vertebra) => mean(vertebra.corners);

export function spineFrom({ vertebrae, curves }) {
  return structuredClone({
    vertebrae,
    curves: curves.map(({ id, upper, lower, apex, is_by_hand, upper_line, lower_line }) => ({
      id,
      upper,
      lower,
      apex: is_by_hand ? apex : null,
      lines: is_by_hand ? [upper_line, lower_line] : null,
    })),
  });
}

function tiltDeg(line) {
  const [left, right] = line.toSorted((a, b) => a[0] - b[0]);
  return (Math.atan2(right[1] - left[1], right[0] - left[0]) * 180) / Math.PI;
}

function apexOf(span, curve) {
  if (curve.lines || span.length < 3) return curve.apex ?? LEVELS[Math.floor((rank(curve.upper) + rank(curve.lower) + 1) / 2)];
  const [[x0, y0], [x1, y1]] = [centre(span[0]), centre(span.at(-1))];
  const offset = ([x, y]) => Math.abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0));
  return span.slice(1, -1).reduce((best, next) => (offset(centre(next)) > offset(centre(best)) ? next : best)).level;
}

/** A curve's lines (the very points that it is stored with), angle, convexity and apex. */
export function measured(curve, { vertebrae }) {
  const span = vertebrae.filter(({ level }) => rank(level) >= rank(curve.upper) && rank(level) <= rank(curve.lower));
  const lines = curve.lines ?? [span[0].corners.slice(0, 2), span.at(-1).corners.slice(2)];
  const [above, below] = lines.toSorted((a, b) => mean(a)[1] - mean(b)[1]);
  const opening = tiltDeg(above) - tiltDeg(below);
  const hasLength = lines.every(([a, b]) => a[0] !== b[0] || a[1] !== b[1]);
  const shown = hasLength ? `${Math.round(Math.round(Math.abs(opening) * 10) / 10)}°` : "no value";
  return { lines, shown, hasLength, convexity: opening >= 0 ? "left" : "right", apex: apexOf(span, curve) };
}

export function curveName({ convexity, apex }, { facing, isSideConfirmed }) {
  const region = rank(apex) <= rank("T11") ? "thoracic" : rank(apex) <= rank("L1") ? "thoracolumbar" : "lumbar";
  const side = (convexity === "right") === (facing === "behind") ? "Right" : "Left";
  return isSideConfirmed ? `${side} ${region}` : region[0].toUpperCase() + region.slice(1);
}

/** The levels that one end of a curve may move to. */
export function choicesFor(end, curve, { vertebrae }) {
  const levels = curve.lines ? LEVELS : vertebrae.map(({ level }) => level);
  const fits = { upper: (at) => at < rank(curve.lower), lower: (at) => at > rank(curve.upper), apex: (at) => at >= rank(curve.upper) && at <= rank(curve.lower) };
  return levels.filter((level) => fits[end](rank(level)));
}

/** A new curve over the longest stretch that no curve covers. */
export function addCurve(spine) {
  const levels = spine.vertebrae.map(({ level }) => level);
  const isCovered = (level) => spine.curves.some(({ upper, lower }) => rank(level) >= rank(upper) && rank(level) < rank(lower));
  let [best, start] = [[0, 0], 0];
  for (let at = 0; at < levels.length - 1; at++) {
    if (isCovered(levels[at])) start = at + 1;
    else if (at + 1 - start > best[1] - best[0]) best = [start, at + 1];
  }
  spine.curves.push({ id: null, upper: levels[best[0]], lower: levels[best[1] || levels.length - 1], apex: null, lines: null });
}

/** Give each vertebra its new level, or drop it. Curves keep their vertebrae, and shorten if an end is dropped. */
function relabel(spine, levelOf) {
  const renamed = spine.vertebrae.map((vertebra) => [rank(vertebra.level), levelOf(rank(vertebra.level)), vertebra]).filter(([, level]) => level);
  spine.curves = spine.curves.flatMap((curve) => {
    if (curve.lines) return curve;
    const span = renamed.filter(([was]) => was >= rank(curve.upper) && was <= rank(curve.lower));
    return span.length < 2 ? [] : { ...curve, upper: span[0][1], lower: span.at(-1)[1] };
  });
  spine.vertebrae = renamed.map(([, level, vertebra]) => ({ ...vertebra, level }));
}

/** Those below follow. Those above move only to make room, so a missed vertebra can be left as a gap. */
export function renumber(spine, from, to) {
  const shift = rank(to) - rank(from);
  const above = spine.vertebrae.findLast(({ level }) => rank(level) < rank(from));
  const room = above ? Math.min(0, rank(to) - 1 - rank(above.level)) : 0;
  relabel(spine, (at) => LEVELS[at + (at >= rank(from) ? shift : room)]);
}

export function removeVertebra(spine, level) {
  relabel(spine, (at) => at !== rank(level) && LEVELS[at]);
}
