// The film page. The template decides which tools this film and this person get.

import { CurveList } from "./curve-list.js";
import { CurveTools } from "./curve-tools.js";
import { Editor } from "./editor.js";
import { byId, dataOf } from "./elements.js";
import { FilmView } from "./film-view.js";
import { LandmarkTools } from "./landmark-tools.js";
import { Lightbox } from "./lightbox.js";
import { Ruler } from "./ruler.js";
import { LiveValues, SignOff } from "./signing.js";

function open() {
  if (!byId("stage") || byId("stage").hasChildNodes()) return;
  const view = new FilmView(byId("stage"), dataOf("drawing"), new Lightbox(document.querySelector(".tools")));
  const editor = new Editor(view);
  const signing = byId("signing")?.dataset;
  if (byId("curves")) editor.tools.push(new CurveList(editor, Boolean(signing)));
  if (byId("by-hand")) editor.tools.push(new CurveTools(editor));
  const landmarks = signing && new LandmarkTools(editor);
  if (signing) editor.tools.push(landmarks, new LiveValues(editor, signing.valuesUrl), new SignOff(editor, signing));
  editor.tools.push(new Ruler(editor, Boolean(signing)));
  editor.show();
  if (signing && "leads" in signing) landmarks.lead();
}

open();
document.addEventListener("refreshed", open);
