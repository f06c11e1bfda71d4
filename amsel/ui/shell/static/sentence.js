// A paragraph of prose.py that a step rewrites.

import { element, root } from "./elements.js";

const written = (pieces) => pieces.map(([text, isTerm]) => (isTerm ? element("span", { className: "amsel-term" }, text) : text));

export default function ({ data: { before, bold, after }, parentElement }) {
  const parts = [...written(before), " ", element("strong", {}, bold), " ", ...written(after)];
  root(parentElement, "amsel-sentence").replaceChildren(...parts);
}
