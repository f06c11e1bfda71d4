// Draws a figure with Plotly.react, which updates it in place: no blank frame, and zoom is kept.

function loadPlotly() {
  return (window.amselPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "/amsel/plotly.min.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => { window.amselPlotly = null; reject(error); };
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

export default function ({ data, parentElement, setTriggerValue }) {
  let plot = parentElement.querySelector(".amsel-chart");
  if (!plot) {
    plot = Object.assign(document.createElement("div"), { className: "amsel-chart" });
    plot.setAttribute("role", "img");
    parentElement.append(plot);
  }
  plot.style.height = `${data.height}px`;
  plot.setAttribute("aria-label", data.label);
  plot.latest = data;

  loadPlotly().then(async (Plotly) => {
    if (plot.latest !== data || !plot.isConnected) return;
    const figure = themed(plot, data.figure);
    // Panels side by side scroll on a phone, and are not squeezed.
    plot.style.minWidth = figure.layout.xaxis2 ? "560px" : "";
    parentElement.style.overflow = figure.layout.xaxis2 ? "auto hidden" : "";
    const save = (format) => ({
      name: `Save as ${format.toUpperCase()}`,
      icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
      click: () => Plotly.downloadImage(plot, { format, filename: "amsel", scale: format === "png" ? 2 : 1 }),
    });
    plot.config ??= {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      doubleClick: "reset",
      modeBarButtons: [[save("png"), save("svg"), "zoom2d", "pan2d", "resetScale2d"]],
    };
    await Plotly.react(plot, figure.data, figure.layout, plot.config);
    plot.dataset.draws = Number(plot.dataset.draws ?? 0) + 1;
    plot.report = (click) => setTriggerValue("click", click);
    if (plot.sizer) return;

    plot.sizer = new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot));
    plot.sizer.observe(plot);
    // A double click resets the zoom, so a click waits to see whether a second follows.
    plot.on("plotly_click", ({ xvals, yvals, xaxes, event }) => {
      clearTimeout(plot.waiting);
      if (!plot.layout.clickanywhere || !xvals?.length || event.detail > 1) return;
      plot.waiting = setTimeout(() => plot.report({ x: xvals[0], y: yvals[0], axis: xaxes[0]._id }), 250);
    });
    plot.on("plotly_doubleclick", () => clearTimeout(plot.waiting));
  });

  return () => {
    plot.sizer?.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  };
}
