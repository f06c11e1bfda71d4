// A button whose press is answered with a file; see files.py. The file holds what the page showed at the click, or
// the button says why it cannot.

import { element, root } from "./elements.js";
import { hold } from "./queue.js";
import { reasonLine } from "./refusals.js";
import { unentered } from "./typing.js";

function save({ name, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function answerTo(name) {
  const held = hold(name);
  const refusal = await unentered();
  refusal ? held.withdraw() : held.release();
  return refusal ? { refusal } : held.answer;
}

export default function ({ data, parentElement }) {
  const box = root(parentElement, "amsel-form");
  if (box.firstChild) return;
  const button = element("button", { type: "button", className: "amsel-download" }, data.label);
  const reason = reasonLine();
  button.onclick = async ({ detail: clicks }) => {
    if (clicks > 1) return;
    button.ariaBusy = "true";
    reason.textContent = "";
    const { file, refusal } = await answerTo(data.name);
    button.ariaBusy = "false";
    if (file) return save(file);
    reason.textContent = `No file was made. ${refusal}`;
    reason.scrollIntoView({ block: "nearest" });
    window.addEventListener("input", () => (reason.textContent = ""), { once: true });
  };
  box.append(button, reason);
}
