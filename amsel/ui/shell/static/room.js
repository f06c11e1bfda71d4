// Gives charts their height. The page's first row of columns fills the window: in each column the fixed charts keep
// their height, and the others share what is left, in proportion to the heights they were designed with.

const DESIGNED_FOR = 768; // the window's height
const FLOOR = 0.45; // of the designed height: below this, the page scrolls instead
const LEAST = 130; // nor does any chart shrink below this
const MOST = 1.4; // of its own height: no chart grows beyond this
const GLIMPSE = 48; // of what follows the plots, once they have the room that shell.css calls ample
const NOTE = 80;
const EDGE = 6;
const SLACK = 64; // a text that gets shorter by less than this does not move the plots

const chartsIn = (element) => [...element.querySelectorAll(".amsel-chart")];
const sum = (values) => values.reduce((a, b) => a + b, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Streamlit stacks its columns on such a screen.
export const isPhone = () => innerWidth <= 640;

export const zoomOf = (element) => Number(getComputedStyle(element).getPropertyValue("--amsel-zoom")) || 1;

// Of placeholders.py. On a phone it takes only the room of its words.
export const isNote = (data) => data?.figure.data.length === 1 && data.figure.data[0].name === "note";

function ownHeight(chart) {
  const { height, fixed } = chart.state.data;
  if (isPhone() && isNote(chart.state.data)) return NOTE;
  const growth = clamp(innerHeight / DESIGNED_FOR, 1, fixed ? 1.25 : 2);
  const forType = fixed ? zoomOf(chart) : Math.sqrt(zoomOf(chart)); // a fixed chart is mostly lines of text
  return Math.round(height * (isPhone() ? 1 : Math.max(growth, forType)));
}

function roomOf(row) {
  const top = row.getBoundingClientRect().top + row.closest('[data-testid="stMain"]').scrollTop;
  const free = innerHeight - EDGE - top;
  const ample = Number(getComputedStyle(row).getPropertyValue("--amsel-ample")) * zoomOf(row);
  const room = Math.floor(free - clamp(free - ample, 0, GLIMPSE));
  const { height, room: held } = row.held ?? {};
  if (height !== innerHeight || held > free || held < room - SLACK) row.held = { height: innerHeight, room };
  return row.held.room;
}

function share(column, room) {
  const charts = chartsIn(column);
  const last = column.querySelector('[data-testid="stVerticalBlock"]').lastElementChild;
  const used = last.getBoundingClientRect().bottom - column.getBoundingClientRect().top;
  const besides = Math.round(used - sum(charts.map((chart) => chart.offsetHeight)));
  const fixed = sum(charts.filter((chart) => chart.state.data.fixed).map(ownHeight));
  const designed = sum(charts.map(({ state: { data } }) => (data.fixed ? 0 : data.height)));
  return Math.max((room - besides - fixed) / designed, FLOOR);
}

export function heightOf(chart) {
  const { height, fixed } = chart.state.data;
  const row = chart.closest('[data-testid="stColumn"]')?.parentElement;
  const fills = !fixed && !isPhone() && row?.contains(document.querySelector(".amsel-chart"));
  if (!fills) return ownHeight(chart);
  const fitted = Math.floor(height * share(chart.closest('[data-testid="stColumn"]'), roomOf(row)));
  return clamp(fitted, LEAST, Math.round(MOST * ownHeight(chart)));
}
