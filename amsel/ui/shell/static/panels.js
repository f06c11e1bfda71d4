// Arranges panels that stand side by side, with gaps in pixels for their labels. On a phone they wrap onto more rows.
// A panel keeps its axes' ids, by which clicks report it.

import { fitHeading, isHeading } from "./headings.js";

const GAP = 12;
const X_LABELS = 42;
const KEY = 64; // a colour bar
const PHONE_HEIGHTS = { alone: 230, paired: 125 };

const sum = (values) => values.reduce((a, b) => a + b, 0);

// `layout.meta.names` holds the axis titles of maps, which label an axis once for neighbours that share it.
function rowsOf(layout) {
  const rows = new Map();
  for (let index = 0, id = ""; layout[`xaxis${id}`]; id = ++index + 1) {
    const [x, y] = [layout[`xaxis${id}`], layout[`yaxis${id}`]];
    const heading = layout.annotations?.find((note) => isHeading(note) && note.xref === `x${id} domain`);
    const level = String(y.domain);
    rows.set(level, [...(rows.get(level) ?? []), { x, y, heading, names: layout.meta?.names[index] }]);
  }
  return [...rows.values()];
}

const widest = (rows) => Math.max(...rows.map((row) => row.length));

function wrapped(rows) {
  const size = rows[0][0].names && widest(rows) > 2 ? 2 : 1;
  return rows.flatMap((row) => row.flatMap((_, i) => (i % size ? [] : [row.slice(i, i + size)])));
}

function label(rows) {
  rows.forEach((row, r) => row.forEach(({ x, y, names }, c) => {
    if (!names) return;
    const below = rows.slice(r + 1).find((lower) => lower[c])?.[c];
    [[x, below], [y, row[c - 1]]].forEach(([axis, neighbour], k) => {
      axis.showticklabels = neighbour?.names[k] !== names[k];
      axis.title.text = axis.showticklabels ? names[k] : "";
    });
  }));
}

const isLabelled = (axis) => Boolean(axis) && axis.visible !== false && axis.showticklabels !== false;

// Domains of equal length within `total` pixels, each after its gap.
function domains(gaps, total) {
  const length = Math.max(total - sum(gaps), gaps.length) / gaps.length;
  const whole = sum(gaps) + length * gaps.length;
  return gaps.map((_, i) => {
    const start = sum(gaps.slice(0, i + 1)) + i * length;
    return [start / whole, Math.min((start + length) / whole, 1)];
  });
}

function spreadAcross(rows, width, yLabels) {
  const gaps = Array.from({ length: widest(rows) }, (_, c) =>
    c && (rows.some((row) => isLabelled(row[c]?.y)) ? yLabels : GAP));
  const across = domains(gaps, width);
  rows.forEach((row) => row.forEach(({ x }, c) => { x.domain = across[c]; }));
}

// A heading may run on to the next one in its row.
function headingsHeight(row, width, family) {
  const headed = row.filter(({ heading }) => heading?.text);
  const room = (i) => ((headed[i + 1]?.x.domain[0] ?? 1) - headed[i].x.domain[0]) * width;
  return Math.max(0, ...headed.map(({ heading }, i) => fitHeading(heading, room(i), family)));
}

// Sets the domains, and on a phone the height, of a figure whose `layout` has its width and height.
export function arrange({ data, layout }, wraps, zoom) {
  const { margin, font } = layout;
  if (!layout.xaxis2 && !layout.meta) {
    const width = layout.width - margin.l;
    return layout.annotations?.filter(isHeading).forEach((note) => fitHeading(note, width, font.family));
  }
  const rows = wraps ? wrapped(rowsOf(layout)) : rowsOf(layout);
  const key = data.map((trace) => trace.colorbar ?? trace.marker?.colorbar).find(Boolean);
  const width = layout.width - margin.l - (key ? KEY * zoom : margin.r);
  label(rows);
  spreadAcross(rows, width, margin.l - (layout.meta ? 6 * zoom : -GAP));

  const gaps = rows.map((row, r) => {
    const above = rows[r - 1]?.some(({ x }) => isLabelled(x)) ? X_LABELS * zoom : 0;
    return above + headingsHeight(row, width, font.family) + (r ? GAP / 2 : 2);
  });
  if (wraps) {
    const each = widest(rows) > 1 ? PHONE_HEIGHTS.paired : PHONE_HEIGHTS.alone;
    layout.height = Math.round(margin.t + margin.b + sum(gaps) + each * rows.length);
    if (key) Object.assign(key, { lenmode: "pixels", len: 200, y: 1, yanchor: "top" });
  }
  const down = domains(gaps, layout.height - margin.t - margin.b);
  rows.forEach((row, r) => row.forEach(({ y }) => { y.domain = [1 - down[r][1], 1 - down[r][0]]; }));
}
