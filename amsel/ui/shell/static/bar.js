// The step bar of stepping.py. Its elements are made once and speak only through the queue, so a step replaces none.

import { element, root } from "./elements.js";
import { press } from "./queue.js";

function makeButton({ name, hint }) {
  const button = element("button", { type: "button", name, title: hint ?? "" }, element("span"), element("small"));
  button.onclick = () => press(name, button.sends);
  return button;
}

// It only looks disabled: it keeps the focus, and the presses queued before its own may enable it.
function fillButton(button, { label, detail, disabled, sends }) {
  button.sends = sends;
  button.firstChild.textContent = label;
  button.lastChild.textContent = detail ?? "";
  button.ariaDisabled = String(disabled);
}

function makeHistory(bar) {
  const slider = element("input", { type: "range", min: 0, ariaLabel: "History" });
  const history = element("div", { className: "amsel-history" }, element("output"), slider);
  slider.oninput = async () => {
    showPlace(history);
    const move = (bar.move = press("history", Number(slider.value)));
    await move.answer;
    if (bar.move === move) bar.move = null;
    if (bar.data.done >= move.number) draw(bar);
  };
  return history;
}

function showPlace(history) {
  const [output, { value, max }] = history.children;
  output.textContent = `step ${value}`;
  history.style.setProperty("--share", value / max);
}

function fillHistory(history, { at, last }) {
  const slider = history.lastChild;
  Object.assign(slider, { max: Math.max(last, 1), disabled: !last });
  slider.value = at;
  showPlace(history);
}

function draw(bar) {
  const { buttons, history, note, steps } = bar.data;
  const shape = buttons.map(({ name }) => name).join();
  if (bar.shape !== shape) {
    bar.replaceChildren(...buttons.map(makeButton), history ? makeHistory(bar) : element("p"));
    bar.shape = shape;
  }
  bar.toggleAttribute("data-steps", Boolean(steps));
  buttons.forEach((button, i) => fillButton(bar.children[i], button));
  if (!history) Object.assign(bar.lastChild, { textContent: note, title: note });
  else if (!bar.move) fillHistory(bar.lastChild, history); // while it is being moved, the server's place is behind
}

export default function ({ data, parentElement }) {
  const bar = root(parentElement, "amsel-bar");
  bar.data = data;
  draw(bar);
}
