// Hands each script its data, which comes when Streamlit mounts it or, after a step, in the report. See scripts.py.

const latest = new Map(); // by key: the part as the server last sent it
const drawers = new Map();

// Streamlit repeats the data that it knows when the theme changes, and a step may have overtaken that.
export function mount(script, component) {
  const part = JSON.parse(new TextDecoder().decode(component.data));
  const known = latest.get(part.key);
  if (known?.visit !== part.visit || known.serial <= part.serial) latest.set(part.key, part);
  const draw = () => script({ ...component, data: latest.get(part.key).data });
  drawers.set(part.key, () => component.parentElement.isConnected && draw());
  return draw();
}

export function update(parts) {
  for (const part of parts) {
    latest.set(part.key, part);
    drawers.get(part.key)?.();
  }
}
