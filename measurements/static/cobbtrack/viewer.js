// The film page.

import { curveList } from "./curve-list.js";
import { Editor } from "./editor.js";
import { FilmView } from "./film-view.js";
import { Lightbox } from "./lightbox.js";

function open() {
  const [stage, panel] = ["stage", "editor"].map((id) => document.getElementById(id));
  if (!stage) return;
  const view = new FilmView(stage, JSON.parse(document.getElementById("drawing").textContent), new Lightbox(document.querySelector(".tools")));
  if (panel?.dataset.url) new Editor(panel, view);
  else if (panel) document.getElementById("curves").replaceChildren(...curveList(view, null, true));
}

open();
document.addEventListener("refreshed", open);
