// Clicks and taps on a plot. Plotly's own take any two quick ones for a double click, wherever they fall.

import { hold } from "./queue.js";

const DOUBLE_MS = 300;

// The panel under a pointer, and the point in the data's units.
function located(plot, { clientX, clientY }) {
  const box = plot.getBoundingClientRect();
  for (const { xaxis, yaxis } of Object.values(plot._fullLayout?._plots ?? {})) {
    const [across, down] = [clientX - box.left - xaxis._offset, clientY - box.top - yaxis._offset];
    if (across >= 0 && across <= xaxis._length && down >= 0 && down <= yaxis._length) {
      return { x: xaxis.p2d(across), y: yaxis.p2d(down), panel: Number(xaxis._id.slice(1) || 1) - 1 };
    }
  }
  return null;
}

const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < (a.pointerType === "mouse" ? 5 : 20);

// `name` gives what a click is called on the server, if it does anything. A second click at the same place
// withdraws the first, and calls `doubled`.
export function onTaps(plot, name, doubled) {
  let first = null;

  function tapped(event, point) {
    const held = name() ? hold(name(), point) : null;
    first = { event, held, timer: setTimeout(() => held?.release(), DOUBLE_MS) };
  }

  plot.addEventListener("pointerdown", (down) => {
    const point = !down.button && !down.target.closest(".legend, .modebar") && located(plot, down);
    if (!point) return;
    const second = first && down.timeStamp - first.event.timeStamp < DOUBLE_MS && isNear(down, first.event);
    if (second) {
      clearTimeout(first.timer);
      first.held?.withdraw();
    }
    first = null;

    const pointer = new AbortController();
    const options = { capture: true, signal: pointer.signal };
    window.addEventListener("pointercancel", () => pointer.abort(), options);
    window.addEventListener("pointerup", (up) => {
      pointer.abort();
      if (isNear(down, up)) second ? doubled() : tapped(up, point);
    }, options);
  }, true);
}
