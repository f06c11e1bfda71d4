// Draws the forms of forms.py. Fields keep their place, and so the focus, when the page is redrawn.

import * as drafts from "./drafts.js";
import { element, root } from "./elements.js";
import { press } from "./queue.js";

const DOUBLE_MS = 500;

// Drafts that are on their way to the server. They stay stored until it has them, but leave their fields at once.
const underway = new Map();

const inputsOf = (parent) => [...parent.querySelectorAll("input, textarea")];
const idOf = ({ id, initial }) => (initial === null ? id : `${id} ${initial}`);

function shownText(field) {
  const draft = drafts.get(idOf(field));
  const gone = field.initial === null && underway.get(idOf(field)) === draft;
  return (gone ? null : draft) ?? field.initial ?? "";
}

function write(input, text) {
  input.value = text;
  drafts.set(idOf(input.field), text);
  if (text === (input.field.initial ?? "")) drafts.remove(idOf(input.field), text);
}

async function submit(form, row, button, time) {
  // The second half of a double click or a double Enter: nothing has been typed since the first.
  const { last } = form;
  const inputs = inputsOf(form);
  const empty = button === row.querySelector("button") && !inputs.some((input) => input.value);
  if (last && (button === last.button || empty) && (time - last.time < DOUBLE_MS || (empty && last.pending))) return;

  const sent = inputs.map((input) => ({ input, field: input.field, text: input.value }));
  const entry = (form.last = { button, time, pending: true });
  for (const { input, field, text } of sent.filter(({ field }) => field.initial === null)) {
    underway.set(idOf(field), text);
    Object.assign(input, { value: "", entered: true });
  }
  const texts = Object.fromEntries(sent.map(({ field, text }) => [field.id, text]));
  const accepted = await press(form.name, { button: button.textContent, field: inputsOf(row)[0].field.id, texts });
  entry.pending = false;
  for (const { input, field, text } of sent) {
    underway.delete(idOf(field));
    if (accepted) drafts.remove(idOf(field), text);
    else if (text && !input.value) write(input, text);
  }
}

function makeRow(form, { heading, fields, buttons }) {
  const row = element("div", { className: heading ? "amsel-row amsel-request" : "amsel-row" });
  if (heading) row.append(element("p", {}, element("strong"), " ", element("span")));
  for (const { lines } of fields) {
    const input = lines > 1 ? element("textarea", { rows: lines }) : element("input", { type: "text" });
    input.autocomplete = "off";
    input.oninput = () => {
      form.last = null;
      underway.delete(idOf(input.field));
      write(input, input.value);
    };
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || (lines > 1 && !event.ctrlKey && !event.metaKey)) return;
      if (!event.repeat) submit(form, row, row.querySelector("button"), event.timeStamp);
    };
    row.append(element("label", {}, element("span"), input));
  }
  for (const { label, primary } of buttons) {
    const button = element("button", { type: "button", className: primary ? "amsel-primary" : "" }, label);
    button.onclick = (event) => submit(form, row, button, event.timeStamp);
    button.onkeydown = (event) => event.repeat && event.preventDefault();
    row.append(button);
  }
  return row;
}

function fill(input, field, listed) {
  const { field: old, value, entered } = input;
  input.previousSibling.textContent = field.label;
  Object.assign(input, { field, placeholder: field.placeholder });
  if (old && idOf(old) === idOf(field)) return;
  input.entered = false;
  // What was typed after an entry, and before this redraw, is meant for whatever comes next.
  if (entered && value && !listed.has(old.id) && !shownText(field)) {
    drafts.remove(idOf(old), value);
    write(input, value);
  } else {
    input.value = shownText(field);
  }
}

export default function ({ data, parentElement }) {
  const form = root(parentElement, "amsel-form");
  const listed = new Set(data.rows.flatMap((row) => row.fields.map((field) => field.id)));
  form.name = data.name;
  data.rows.forEach((spec, index) => {
    let row = form.children[index];
    if (!row || inputsOf(row).length !== spec.fields.length) {
      const made = makeRow(form, spec);
      row ? row.replaceWith(made) : form.append(made);
      row = made;
    }
    if (spec.heading) {
      row.querySelector("strong").textContent = spec.heading;
      row.querySelector("p span").textContent = spec.text;
    }
    inputsOf(row).forEach((input, i) => fill(input, spec.fields[i], listed));
  });
  while (form.children.length > data.rows.length) form.lastChild.remove();
}
