// Clicks on amsel's buttons and its keys go to the queue, and not to Streamlit.

import { controlAround, keyOf } from "./controls.js";
import { press } from "./queue.js";

const TAKES_TEXT = 'textarea, input[type="text"]:not([role="combobox"]), [role="combobox"][aria-expanded="true"]';
const TAKES_ARROWS = 'input:not([type="checkbox"]), [role="slider"], [role="radiogroup"], [role="option"], [role="tab"]';
const POINTED_AT = '[data-testid="stSlider"], [data-testid="stSelectbox"], [role="radiogroup"], [role="tab"], .amsel-history';
const STREAMLITS_OWN = 'a, input, summary, label, button, [data-testid="stSlider"], [role="option"]';
const AMSELS_OWN = ".amsel-form, .amsel-bar";

// A button's action is named by its key.
const nameOf = (target) => keyOf(controlAround(target.closest?.('[data-testid="stButton"]')));

// Where the steps are typed or clicked, the page keys scroll, unless they come from a presenter's clicker.
const pageKeysStep = () => document.querySelector(".amsel-bar[data-steps], .st-key-leave");

function nameOfKey({ key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  const command = ctrlKey || metaKey;
  if (altKey) return null;
  if (key.startsWith("Page")) return !command && pageKeysStep() && (key === "PageDown" ? "step" : "undo");
  if (target.closest(TAKES_TEXT)) return null;
  if (command) return { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
  return !shiftKey && !document.activeElement.closest(TAKES_ARROWS) && { ArrowRight: "step", ArrowLeft: "undo" }[key];
}

function take(event) {
  event.preventDefault();
  event.stopPropagation();
}

// A control that was set with the mouse gives up the focus, so that the arrow keys step. One reached by Tab keeps it.
let released = false;

function giveUpFocus() {
  const active = document.activeElement;
  if (released && active.closest(POINTED_AT) && active.ariaExpanded !== "true") active.blur();
  released = false;
}

function onRelease({ target, pointerType }) {
  released = pointerType === "mouse" && !target.closest?.('[data-testid="stSelectbox"]');
  setTimeout(giveUpFocus);
}

// A tap on a button need not take the focus from a field, and a setting is entered when its field is left.
function leaveField({ target }) {
  const row = document.activeElement.closest(".amsel-setting");
  if (row && !row.contains(target)) document.activeElement.blur();
}

export function listen({ knows, isIdle, flush }) {
  const reachFor = ({ target }) => {
    if (target.closest?.(STREAMLITS_OWN) && !knows(nameOf(target)) && !target.closest(AMSELS_OWN)) flush();
  };

  const onClick = (event) => {
    leaveField(event);
    const name = nameOf(event.target);
    if (!knows(name)) return;
    take(event);
    press(name);
  };

  // A held key acts at the pace of the page, so nothing is left in the queue when it is let go.
  const onKey = (event) => {
    if (!event.key) return;
    giveUpFocus();
    const name = nameOfKey(event);
    const isEarly = event.repeat && !isIdle();
    if (name && document.querySelector(`.amsel-bar [name="${name}"]`)) {
      take(event);
      if (!isEarly) press(name);
    } else if (isEarly && event.key === "Enter" && event.target.closest("button")) {
      take(event);
    } else {
      reachFor(event);
    }
  };

  window.addEventListener("click", onClick, true);
  window.addEventListener("keydown", onKey, true);
  window.addEventListener("pointerdown", reachFor, true);
  window.addEventListener("pointerup", reachFor, true); // leaving a field has queued its text by now
  window.addEventListener("pointerup", onRelease, true);
}
