// Finds a control by the key that it was given in Python. Streamlit puts the key into a class of the control's
// container. A widget's key goes on with "--" and its generation; see controls.py.

const CONTROL = '[class*="st-key-"]';

export const keyOf = (control) => control?.className?.match?.(/st-key-(\S+?)(--|\s|$)/)?.[1];

export const controlAround = (node) => node?.closest?.(CONTROL);

// Not one that widgets.js has marked as replaced.
export const controlWith = (key) =>
  [...document.querySelectorAll(`${CONTROL}:not(.amsel-replaced)`)].find((control) => keyOf(control) === key);
