// Keeps a panel's heading within its width: by smaller type, and then by a second line.

const ruler = document.createElement("canvas").getContext("2d");

function measured(text, size, family) {
  ruler.font = `${size}px ${family}`;
  return 1.05 * ruler.measureText(text.replace(/<[^>]*>/g, "")).width; // some of it is bold
}

function inTwoLines(text) {
  const offCentre = (index) => Math.abs(index - text.length / 2);
  const [at] = [...text.matchAll(/ /g)].map(({ index }) => index).sort((a, b) => offCentre(a) - offCentre(b));
  return at ? `${text.slice(0, at)}<br>${text.slice(at + 1)}` : text;
}

export const isHeading = (note) => note.xanchor === "left" && note.yanchor === "bottom" && note.x === 0;

// Returns the height that the heading then needs.
export function fitHeading(note, width, family) {
  const line = 1.3 * note.font.size;
  const fits = () => measured(note.text, note.font.size, family) <= width;
  if (!fits()) note.font.size *= 0.85;
  if (!fits()) Object.assign(note, { text: inTwoLines(note.text), align: "left" });
  return line * note.text.split("<br>").length;
}
