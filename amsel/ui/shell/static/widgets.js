// Hides the seams where Streamlit puts a new element in an old one's place, as it does when controls.py replaces a
// widget. It shows both until the run ends, and drops the focus.

import { controlAround, controlWith, keyOf } from "./controls.js";

const FOCUSABLE = 'input, textarea, button, summary, [tabindex="0"]';

let focused = null; // the element, its control's key, and its place in the control

// A field's focus never passes to another field, where the rest of a number would be recorded.
const peersOf = (target, control) => [...control.querySelectorAll(FOCUSABLE)].filter((each) => each.dataset.field === target.dataset.field);

function noteFocus({ target }) {
  const control = controlAround(target);
  focused = control && { target, key: keyOf(control), index: peersOf(target, control).indexOf(target) };
}

function restoreFocus() {
  if (!focused || (focused.target.isConnected && !focused.target.closest(".amsel-replaced"))) return;
  const control = controlWith(focused.key);
  const successor = control && peersOf(focused.target, control)[focused.index];
  if (successor) successor.focus({ preventScroll: true });
  else if (document.body.dataset.amsel === "idle") focused = null;
}

// The user left it, and it was not taken away.
function noteBlur({ target }) {
  queueMicrotask(() => {
    if (focused?.target === target && target.checkVisibility() && document.hasFocus()) focused = null;
  });
}

export function watchReplacements() {
  window.addEventListener("focusin", noteFocus);
  window.addEventListener("focusout", noteBlur);
  window.addEventListener("pointerdown", () => (focused = null), true);
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (keyOf(node) && keyOf(node) === keyOf(node.nextSibling)) node.nextSibling.classList.add("amsel-replaced");
    }
    restoreFocus();
  }).observe(document.body, { childList: true, subtree: true });
}
