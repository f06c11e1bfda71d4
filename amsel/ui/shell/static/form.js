// Draws the forms of forms.py. Fields keep their text and the focus when the page is redrawn.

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

function move(field, text, input) {
  drafts.remove(idOf(field), text);
  write(input, text);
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
    input.entered = false;
    const place = inputsOf(form).find((each) => each.field.id === field.id) ?? input;
    if (accepted) drafts.remove(idOf(field), text);
    else if (text && !place.value) move(field, text, place);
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
    button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    row.append(button);
  }
  return row;
}

function fill(input, field) {
  const { field: old, value, entered } = input;
  input.previousSibling.textContent = field.label;
  Object.assign(input, { field, placeholder: field.placeholder });
  if (old && idOf(old) === idOf(field)) return;
  // What was typed while an entry was on its way is meant for whatever comes next.
  if (entered && value && !shownText(field)) move(old, value, input);
  else input.value = shownText(field);
}

// A row stays with its request. Those whose request has gone serve the new ones.
function arrange(form, specs) {
  const old = [...form.querySelectorAll(".amsel-row")];
  const own = specs.map(({ fields }) => old.find((row) => inputsOf(row)[0].field.id === fields[0].id));
  const spare = old.filter((row) => !own.includes(row));
  const fits = (spec) => spare.length && inputsOf(spare[0]).length === spec.fields.length;
  const rows = specs.map((spec, i) => (own[i] ?? (fits(spec) ? spare.shift() : makeRow(form, spec))));
  const hadFocus = form.contains(document.activeElement);
  for (const row of spare) row.remove();
  rows.forEach((row, i) => form.children[i] === row || form.insertBefore(row, form.children[i] ?? null));
  if (hadFocus && !form.contains(document.activeElement)) inputsOf(form)[0]?.focus();
  return rows;
}

function noteHiddenDrafts(form) {
  const shown = inputsOf(form).map((input) => input.field.id);
  for (const id of shown) form.asked.add(id);
  const hidden = [...form.asked].filter((id) => !shown.includes(id) && !underway.has(id) && drafts.get(id));
  form.querySelector(":scope > small")?.remove();
  if (!hidden.length) return;
  const values = hidden.map(drafts.get).join("; ");
  form.append(element("small", {}, `Not recorded: ${values}. Undo brings back what that was typed for.`));
}

export default function ({ data, parentElement }) {
  const form = root(parentElement, "amsel-form");
  form.name = data.name;
  form.asked ??= new Set();
  arrange(form, data.rows).forEach((row, index) => {
    const { heading, text, fields } = data.rows[index];
    if (heading) {
      row.querySelector("strong").textContent = heading;
      row.querySelector("p span").textContent = text;
    }
    inputsOf(row).forEach((input, i) => fill(input, fields[i]));
  });
  if (data.rows[0]?.heading) noteHiddenDrafts(form);
}
