// Draws a figure with Plotly.react, which updates it in place: no blank frame, and zoom is kept.

import { root } from "./elements.js";
import { arrange } from "./panels.js";
import { heightOf, isNote, isPhone, zoomOf } from "./room.js";
import { onTaps } from "./taps.js";

const BUTTONS = 24; // the width of the strip beside a figure that holds its buttons
const isTouch = () => matchMedia("(pointer: coarse)").matches;

let loading = null;

function loadPlotly() {
  return (loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: new URL("../plotly.min.js", import.meta.url) });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => { loading = null; reject(error); };
    document.head.append(script);
  }));
}

// In a figure, "black" stands for the theme's text colour and "white" for its background.
function themed(element, plain) {
  const style = getComputedStyle(element);
  const theme = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const colours = { black: theme("text-color"), white: theme("background-color") };
  const zoom = zoomOf(element); // presenter view
  const figure = JSON.parse(JSON.stringify(plain), (key, value) => {
    if (key.endsWith("font") && value.size) return { ...value, size: value.size * zoom };
    if (key === "margin") return { ...value, l: value.l * zoom, r: value.r * zoom, b: value.b * zoom };
    return key.endsWith("color") && (value === "black" || value === "white") ? colours[value] : value;
  });
  figure.layout.font.family = theme("font");
  return figure;
}

const sizeOf = (plot) => ({ width: plot.offsetWidth - BUTTONS, height: heightOf(plot) });

async function draw(plot) {
  const Plotly = await loadPlotly();
  const { data } = plot.state;
  // Measuring makes the browser lay the page out, so it is done only when the room may have changed.
  if (!plot.isConnected || !(plot.state.size ??= plot.offsetWidth ? sizeOf(plot) : null)) return;
  const figure = themed(plot, data.figure);
  figure.layout.uirevision += ` ${plot.state.zoomsOut}`;
  if (isTouch()) figure.layout.dragmode = false; // a swipe scrolls the page
  Object.assign(figure.layout, plot.state.size);
  arrange(figure, isPhone(), zoomOf(plot));
  plot.style.height = `${figure.layout.height}px`;
  const save = (format) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
    click: () => Plotly.downloadImage(plot, { format, filename: "amsel", scale: format === "png" ? 2 : 1 }),
  });
  const zooming = figure.layout.xaxis?.fixedrange ? [] : ["zoom2d", "pan2d", "resetScale2d"];
  plot.state.config ??= {
    displaylogo: false,
    displayModeBar: isTouch() || "hover",
    showSendToCloud: false,
    showTips: false,
    doubleClick: false,
    modeBarButtons: [[save("png"), save("svg"), ...zooming]],
  };
  await Plotly.react(plot, figure.data, figure.layout, plot.state.config);
  if (!plot.dataset.draws) plot.on("plotly_relayout", (change) => endTouchDrag(plot, change));
  plot.dataset.draws = Number(plot.dataset.draws ?? 0) + 1;
}

// On a touch screen the zoom and pan buttons hold for one drag.
function endTouchDrag(plot, change) {
  if (isTouch() && !("dragmode" in change)) window.Plotly.relayout(plot, { dragmode: false });
}

function refit(plot) {
  if (!plot.offsetWidth) return;
  const [drawn, { width, height }] = [plot.state.size, sizeOf(plot)];
  if (drawn?.width === width && Math.abs(drawn.height - height) <= 1) return;
  plot.state.size = { width, height };
  draw(plot);
}

// The room changes with the window, and with whatever stands above the chart or beside it.
function watchRoom(plot) {
  let frame = null;
  const changed = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => window.Plotly && refit(plot));
  };
  const sizer = new ResizeObserver(changed);
  for (const id of ["stMain", "stMainBlockContainer"]) sizer.observe(document.querySelector(`[data-testid="${id}"]`));
  sizer.observe(plot);
  return sizer;
}

function setUp(plot) {
  plot.setAttribute("role", "img");
  onTaps(plot, () => plot.state.data.click, () => {
    plot.state.zoomsOut += 1;
    draw(plot);
  });
  return { sizer: watchRoom(plot), zoomsOut: 0 };
}

export default function ({ data, parentElement }) {
  const plot = root(parentElement, "amsel-chart");
  plot.state ??= setUp(plot);
  if (plot.state.data?.height !== data.height || isNote(plot.state.data) !== isNote(data)) plot.state.size = null;
  plot.state.data = data;
  plot.style.height ||= `${data.height}px`;
  plot.setAttribute("aria-label", data.label);
  plot.toggleAttribute("data-note", isNote(data));
  draw(plot);

  return () => {
    plot.state.sizer.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  };
}
