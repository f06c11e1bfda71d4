// Hides the seams where Streamlit puts a new element in an old one's place, as it does when controls.py replaces a
// widget. It shows both until the run ends, and drops the focus.

import { controlAround, controlWith, keyOf } from "./controls.js";

const FOCUSABLE = 'input, textarea, button, summary, [tabindex="0"]';

// A button that goes when it is pressed hands the focus to the control that takes over.
const HEIRS = {
  preview: "leave-preview",
  "leave-preview": "preview",
  present: "leave",
  "start-tour": "tour-task",
  "tour-again": "tour-task",
  "tour-end": "start-tour",
};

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
  if (successor) return successor.focus({ preventScroll: true });
  if (document.body.dataset.amsel !== "idle") return;
  const heir = focused.key in HEIRS && controlWith(HEIRS[focused.key]);
  focused = null;
  if (heir) handOver(heir);
}

// What stands above it may yet be drawn, and push it out of view. It is kept in view until the user goes elsewhere.
function handOver(heir) {
  heir.querySelector(FOCUSABLE)?.focus();
  const sidebar = heir.closest('[data-testid="stSidebarUserContent"]');
  if (!sidebar) return;
  const sizer = new ResizeObserver(() => heir.scrollIntoView({ block: "center" }));
  sizer.observe(sidebar);
  const stop = () => sizer.disconnect();
  heir.addEventListener("focusout", stop, { once: true });
  sidebar.addEventListener("wheel", stop, { once: true, passive: true });
  setTimeout(stop, 2000);
}

// The user left it, and it was not taken away.
function noteBlur({ target }) {
  queueMicrotask(() => {
    if (focused?.target === target && target.checkVisibility() && document.hasFocus()) focused = null;
  });
}

// A click on the button that has the focus already brings no new focusin.
function notePointer({ target }) {
  if (!(focused?.key in HEIRS && focused.target.contains(target))) focused = null;
}

export function watchReplacements() {
  window.addEventListener("focusin", noteFocus);
  window.addEventListener("focusout", noteBlur);
  window.addEventListener("pointerdown", notePointer, true);
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (keyOf(node) && keyOf(node) === keyOf(node.nextSibling)) node.nextSibling.classList.add("amsel-replaced");
    }
    restoreFocus();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-amsel"] });
}
