// Draws a notice of notices.py.

import { element, root } from "./elements.js";
import { press } from "./queue.js";

export default function ({ data, parentElement }) {
  const box = root(parentElement, "amsel-form");
  if (box.firstChild?.textContent === data.words) return;
  const buttons = Object.entries(data.buttons).map(([name, label]) =>
    element("button", { type: "button", onclick: ({ detail: clicks }) => clicks > 1 || press(name) }, label));
  Object.assign(box, { className: "amsel-form amsel-notice", role: "status" });
  box.replaceChildren(element("p", {}, data.words), element("div", { className: "amsel-row" }, ...buttons));
}
