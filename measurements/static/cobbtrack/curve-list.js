// The curves beside the film, with the controls of each.

import { html } from "./elements.js";
import { choicesFor, curveName, measured } from "./spine.js";

const ENDS = { upper: "Upper end vertebra", lower: "Lower end vertebra", apex: "Apex" };

function controls(curve, at, { spine }, apex, change) {
  const choose = (end) => {
    const select = html("select", { id: `${end}-${at}`, "aria-label": `${ENDS[end]} of curve ${at + 1}` });
    select.append(...choicesFor(end, curve, spine).map((level) => new Option(level, level, false, level === (curve[end] ?? apex))));
    select.onchange = () => change(() => Object.assign(curve, { apex: null, [end]: select.value }));
    return select;
  };
  const remove = html("button", { "aria-label": `Remove curve ${at + 1}` }, "Remove");
  remove.onclick = () => change(() => spine.curves.splice(at, 1));
  return [choose("upper"), "to", choose("lower"), ...(curve.lines ? ["apex", choose("apex")] : [`apex ${apex}`]), remove];
}

/** `change` makes an edit that can be undone; without it the list is read-only. */
export function curveList(view, change, isUntouched) {
  if (!view.spine.curves.length) return [html("p", { class: "quiet" }, change ? "No curve yet. Measure by hand, or fix the film below." : "No curve.")];
  return view.spine.curves.map((curve, at) => {
    const values = measured(curve, view.spine);
    const uncertainty = isUntouched && view.drawing.curves[at].uncertainty_deg;
    const margin = uncertainty ? [html("span", { class: "quiet", title: "Nine in ten validation films fell within this of their labelled angle." }, `± ${Math.round(uncertainty)}°`)] : [];
    const swatch = html("span", { class: `swatch curve-${at % 4}` });
    const heading = html("p", {}, swatch, html("strong", {}, curveName(values, view.drawing)), html("output", { "aria-live": "off" }, values.shown), ...margin);
    const details = change ? controls(curve, at, view, values.apex, change) : [`${curve.upper} to ${curve.lower}, apex ${values.apex}`];
    return html("div", { class: "curve" }, heading, html("div", { class: "actions" }, ...details));
  });
}
