// Draws a figure with Plotly.react, which updates it in place: no blank frame, and zoom is kept.

import { root } from "./elements.js";
import { onTaps } from "./taps.js";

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
function themed(element, json) {
  const style = getComputedStyle(element);
  const theme = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const colours = { black: theme("text-color"), white: theme("background-color") };
  const zoom = Number(style.getPropertyValue("--amsel-zoom")) || 1; // presenter view
  const figure = JSON.parse(json, (key, value) => {
    if (key.endsWith("font") && value.size) return { ...value, size: value.size * zoom };
    if (key === "margin") return { ...value, l: value.l * zoom, b: value.b * zoom };
    return key.endsWith("color") && (value === "black" || value === "white") ? colours[value] : value;
  });
  figure.layout.font.family = theme("font");
  return figure;
}

async function draw(plot) {
  const Plotly = await loadPlotly();
  const { data } = plot.state;
  if (!plot.isConnected) return;
  const figure = themed(plot, data.figure);
  figure.layout.uirevision += ` ${plot.state.zoomsOut}`;
  const save = (format) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
    click: () => Plotly.downloadImage(plot, { format, filename: "amsel", scale: format === "png" ? 2 : 1 }),
  });
  plot.state.config ??= {
    displaylogo: false,
    showSendToCloud: false,
    showTips: false,
    doubleClick: false,
    modeBarButtons: [[save("png"), save("svg"), "zoom2d", "pan2d", "resetScale2d"]],
  };
  await Plotly.react(plot, figure.data, figure.layout, plot.state.config);
  plot.dataset.draws = Number(plot.dataset.draws ?? 0) + 1;
}

function setUp(plot) {
  const sizer = new ResizeObserver(() => plot.dataset.draws && plot.offsetWidth && window.Plotly.Plots.resize(plot));
  sizer.observe(plot);
  plot.setAttribute("role", "img");
  onTaps(plot, () => plot.state.data.click, () => {
    plot.state.zoomsOut += 1;
    draw(plot);
  });
  return { sizer, zoomsOut: 0 };
}

export default function ({ data, parentElement }) {
  const plot = root(parentElement, "amsel-chart");
  plot.state ??= setUp(plot);
  plot.state.data = data;
  plot.style.height = `${data.height}px`;
  plot.setAttribute("aria-label", data.label);
  draw(plot);

  return () => {
    plot.state.sizer.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  };
}
