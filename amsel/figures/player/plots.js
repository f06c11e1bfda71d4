// Plain SVG panels. Text is only ever set as text.
{
  const MARGIN = { left: 66, right: 14, top: 22 };
  const DASHES = { solid: "none", dot: "2 4", dash: "9 6", dashdot: "9 4 2 4", longdash: "15 7", longdashdot: "15 5 3 5" };
  const number = (value) => (value && Math.abs(value) < 1e-4 ? Number(value.toPrecision(3)).toExponential() : `${Number(value.toPrecision(6))}`);

  function add(parent, tag, attributes, text = "") {
    const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  }

  // Round values within an axis's range, about `count` of them.
  function ticks({ low, high, log, whole }, count) {
    if (log && high > 5 * low) {
      const first = Math.floor(Math.log10(low));
      const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, i) => 10 ** (first + i));
      return decades.flatMap((each) => (high > 300 * low ? [each] : [each, 2 * each, 5 * each])).filter((each) => low <= each && each <= high);
    }
    const rough = Math.max((high - low) / count, whole ? 1 : 1e-300);
    const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  }

  const share = ({ low, high, log }, value) => (log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));

  // `x` and `y` are axes: { low, high, title, log }. An x without a title has no labels either.
  globalThis.Panel = class {
    constructor(svg, { width, height }, x, y, heading = "") {
      const [right, bottom] = [width - MARGIN.right, height - (x.title ? 40 : 6)];
      this.across = (value) => MARGIN.left + share(x, value) * (right - MARGIN.left);
      this.down = (value) => bottom - Math.min(Math.max(share(y, value), -9), 9) * (bottom - MARGIN.top);
      svg.replaceChildren();
      svg.shareAt = (pixel) => (pixel - MARGIN.left) / (right - MARGIN.left);
      for (const value of ticks(x, width / 90)) {
        add(svg, "path", { class: "grid", d: `M${this.across(value)} ${MARGIN.top}V${bottom}` });
        if (x.title) add(svg, "text", { class: "tick", x: this.across(value), y: bottom + 15 }, number(value));
      }
      for (const value of ticks(y, Math.max(height / 55, 2.5))) {
        add(svg, "path", { class: "grid", d: `M${MARGIN.left} ${this.down(value)}H${right}` });
        add(svg, "text", { class: "tick side", x: MARGIN.left - 4, y: this.down(value) + 4 }, number(value));
      }
      add(svg, "path", { class: "frame", d: `M${MARGIN.left} ${MARGIN.top}V${bottom}H${right}` });
      add(svg, "text", { x: (MARGIN.left + right) / 2, y: height - 5 }, x.title);
      add(svg, "text", { transform: `translate(13 ${(MARGIN.top + bottom) / 2}) rotate(-90)` }, y.title);
      add(svg, "text", { class: "heading", x: MARGIN.left, y: 15 }, heading);
      const box = { x: MARGIN.left - 7, y: MARGIN.top - 2, width: right - MARGIN.left + 14, height: bottom - MARGIN.top + 4 };
      this.inside = add(svg, "svg", { ...box, viewBox: Object.values(box).join(" ") });
      this.y = y;
    }

    path(xs, ys) {
      return `M${xs.map((x, i) => `${this.across(x).toFixed(1)} ${this.down(ys[i]).toFixed(1)}`).join("L")}`;
    }

    line(xs, ys, { colour, dash = "solid" }, width = 2.5, opacity = 1) {
      const stroke = { stroke: colour, "stroke-width": width, "stroke-dasharray": DASHES[dash] ?? dash };
      add(this.inside, "path", { d: this.path(xs, ys), fill: "none", "stroke-opacity": opacity, ...stroke });
    }

    band(xs, low, high, { colour }, opacity) {
      const d = this.path([...xs, ...[...xs].reverse()], [...high, ...[...low].reverse()]);
      add(this.inside, "path", { d, fill: colour, "fill-opacity": opacity });
    }

    upright(x, { colour }, opacity = 1) {
      this.line([x, x], [this.y.low, this.y.high], { colour }, 2, opacity);
    }

    dot(x, y, radius, label = "") {
      add(this.inside, "circle", { cx: this.across(x), cy: this.down(y), r: radius, fill: "currentColor" });
      if (label) add(this.inside, "text", { class: "tick", x: this.across(x), y: this.down(y) - 9 }, label);
    }
  };
}
