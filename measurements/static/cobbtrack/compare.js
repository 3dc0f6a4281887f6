// Two films in one lightbox.

import { FilmView } from "./film-view.js";
import { Lightbox } from "./lightbox.js";

const lightbox = new Lightbox(document.querySelector(".tools"));
for (const stage of document.querySelectorAll("[data-drawing]")) {
  new FilmView(stage, JSON.parse(document.getElementById(stage.dataset.drawing).textContent), lightbox);
}
