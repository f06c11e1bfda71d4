// Clicks on amsel's buttons and its keys go to the queue, and not to Streamlit.

import { press } from "./queue.js";

const KEEPS_ARROWS =
  'textarea, [role="slider"], [role="option"], [role="tab"], [aria-expanded="true"][role="combobox"], ' +
  'input:not([type="checkbox"], [type="radio"], [role="combobox"])';
const STREAMLITS_OWN = 'a, input, summary, label, [data-testid="stSlider"], [data-testid="stButtonGroup"], button';

// The name that a button was given in Python.
function nameOf(target) {
  const classes = target.closest?.('[data-testid="stButton"]')?.closest('[class*="st-key-"]')?.classList ?? [];
  return [...classes].find((each) => each.startsWith("st-key-"))?.slice("st-key-".length);
}

function nameOfKey({ key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  const command = ctrlKey || metaKey;
  if (altKey) return null;
  if (key.startsWith("Page") && !command && document.querySelector(".st-key-leave")) {
    return key === "PageDown" ? "step" : "undo"; // a clicker, in presenter view
  }
  if (target.closest(KEEPS_ARROWS)) return null;
  if (command) return { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
  return shiftKey ? null : { ArrowRight: "step", ArrowLeft: "undo" }[key];
}

function take(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function listen({ knows, isIdle, flush }) {
  const reachFor = ({ target }) => {
    if (target.closest?.(STREAMLITS_OWN) && !knows(nameOf(target)) && !target.closest(".amsel-form")) flush();
  };

  const onClick = (event) => {
    const name = nameOf(event.target);
    if (!knows(name)) return;
    take(event);
    press(name);
    // On a phone the sidebar covers the tour.
    if (name === "start-tour" && innerWidth < 768) {
      document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
    }
  };

  const onKey = (event) => {
    const name = event.key && nameOfKey(event);
    if (!name || !document.querySelector(`.st-key-${name}`)) return reachFor(event);
    take(event);
    // A held key acts at the pace of the page, so nothing is left in the queue when it is let go.
    if (!event.repeat || isIdle()) press(name);
  };

  // A slider that was dragged gives the arrow keys back. One reached by Tab keeps them.
  const onRelease = () =>
    setTimeout(() => document.activeElement?.closest('[data-testid="stSlider"]') && document.activeElement.blur());

  window.addEventListener("click", onClick, true);
  window.addEventListener("keydown", onKey, true);
  window.addEventListener("pointerdown", reachFor, true);
  window.addEventListener("pointerup", onRelease, true);
}
