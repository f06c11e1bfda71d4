// A paragraph of prose.py that a step rewrites.

import { element, root } from "./elements.js";

export default function ({ data: { before, bold, after }, parentElement }) {
  root(parentElement, "amsel-sentence").replaceChildren(before, " ", element("strong", {}, bold), " ", after);
}
