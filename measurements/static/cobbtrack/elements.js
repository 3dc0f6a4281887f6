// Building elements. Text always goes in as text.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export const dataOf = (id) => JSON.parse(byId(id).textContent);

export function button(label, onclick, attributes = {}) {
  return Object.assign(html("button", { type: "button", ...attributes }, label), { onclick });
}

/** Draw a part again without taking the keyboard's place from it. */
export function refill(parent, children) {
  const focusedId = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children);
  if (focusedId) byId(focusedId)?.focus({ preventScroll: true });
}

/** Whether a key was meant as a shortcut, and not for a field or the browser. */
export function isShortcut({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  // A list of levels takes the keys that spell a level, and leaves the others.
  if (target.matches("select.levels")) return /^[^\dtl]$/i.test(key);
  return !target.matches("select, textarea, input:not([type=range], [type=checkbox], [type=radio])");
}
