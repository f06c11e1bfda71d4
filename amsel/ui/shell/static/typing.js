// What all forms share. A form shows the server's data only once the server has answered all that the form sent, so
// no redraw brings back what the user has typed past.

import { draftOf } from "./drafts.js";
import { element } from "./elements.js";
import { press } from "./queue.js";
import { reasonLine } from "./refusals.js";

const DOUBLE_MS = 500;
const SCROLLS = '[data-testid="stMain"], [data-testid="stSidebarContent"]';

const forms = new Map(); // by key

// A subclass has `fields` and `draw()`, which puts its rows into `list`.
export class Form {
  list = element("div", { className: "amsel-rows" });
  leftOut = reasonLine();
  element = element("div", { className: "amsel-form" }, this.list, this.leftOut);
  underway = new Set(); // the presses that have no answer yet
  awaited = 0; // the number of a press whose result the data must hold
  last = null; // the last button pressed, and when, unless something was typed since

  // Streamlit may mount a form anew, and answers may be due to the old one.
  static mount({ data, parentElement }) {
    let form = forms.get(data.key);
    if (!form || !(parentElement.contains(form.element) || form.underway.size)) forms.set(data.key, (form = new this()));
    if (!parentElement.contains(form.element)) parentElement.append(form.element);
    form.data = data;
    if (!form.underway.size) form.awaited = 0;
    form.refresh();
  }

  refresh() {
    if (this.underway.size || this.data.done < this.awaited) return;
    this.holdingStill(() => {
      this.draw();
      this.drawLeftOut();
    });
  }

  // Calls `answered` with the reason for a refusal, if there is one.
  async send(name, detail, answered, after) {
    const sent = press(name, detail, after);
    this.underway.add(sent);
    this.awaited = sent.number;
    const { refusal } = await sent.answer;
    this.underway.delete(sent);
    this.holdingStill(() => answered(refusal));
    this.refresh();
    const row = refusal && this.element.contains(document.activeElement) && document.activeElement.closest(".amsel-row");
    if (row) row.querySelector(".amsel-reason").scrollIntoView({ block: "nearest" });
  }

  // Whether this is the second half of a double click or a double Enter. `isEmpty` is for a press that needs text.
  isDouble(button, { timeStamp }, isEmpty) {
    const { last } = this;
    const isQuick = last && timeStamp - last.timeStamp < DOUBLE_MS;
    if (isEmpty ? last && (isQuick || this.underway.size) : isQuick && button === last.button) return true;
    this.last = { button, timeStamp };
    return false;
  }

  // Scrolls by as much as `change` moves the field that is being typed in.
  holdingStill(change) {
    const field = this.fields.find((each) => each.hasFocus)?.input;
    const top = field?.getBoundingClientRect().top;
    change();
    if (field && field === document.activeElement) field.closest(SCROLLS)?.scrollBy(0, field.getBoundingClientRect().top - top);
  }

  // Puts the rows' elements in this order, and never moves the one that has the focus, which would take it away.
  arrange(rows) {
    const wanted = rows.map((row) => row.element);
    for (const old of Array.from(this.list.children)) if (!wanted.includes(old)) old.remove();
    if (wanted.every((each, i) => this.list.children[i] === each)) return;
    const at = wanted.findIndex((each) => each.contains(document.activeElement));
    if (at < 0) return this.list.replaceChildren(...wanted);
    wanted[at].before(...wanted.slice(0, at));
    wanted[at].after(...wanted.slice(at + 1));
  }

  // Entries that were refused and cannot go back into a field, because the next ones are being typed there.
  // They are listed until the user dismisses them.
  get unplaced() {
    return this.unplacedDraft.get()?.split("\n") ?? [];
  }

  set unplaced(texts) {
    this.unplacedDraft.remove(this.unplacedDraft.get());
    if (texts.length) this.unplacedDraft.set(texts.join("\n"));
  }

  enlist(text) {
    if (text) this.unplaced = [...this.unplaced, text];
  }

  unlist(text) {
    const at = this.unplaced.lastIndexOf(text);
    this.unplaced = this.unplaced.filter((_, i) => i !== at);
  }

  get unplacedDraft() {
    return draftOf(this.data.study, `not recorded in ${this.data.key}`);
  }

  drawLeftOut() {
    const words = this.unplaced.length ? `Not recorded: ${this.unplaced.join("; ")}. ` : "";
    if (words === (this.leftOut.firstChild?.textContent ?? "")) return;
    const dismiss = () => {
      this.unplaced = [];
      this.drawLeftOut();
    };
    this.leftOut.replaceChildren(...(words ? [words, element("button", { type: "button", onclick: dismiss }, "Dismiss")] : []));
  }
}

// Resolves to why the study will lack something that a field on the page now shows, if it will.
export async function unentered() {
  const shown = [...forms.values()].filter((form) => form.element.checkVisibility());
  const field = shown.flatMap((form) => form.fields).find((each) => each.isUnsent);
  if (field) {
    const remedy = field.spec.initial === null ? "delete it" : "press Esc there to drop it";
    return `“${field.spec.label}” holds text that is not entered. Enter it, or ${remedy}.`;
  }
  const answers = await Promise.all(shown.flatMap((form) => [...form.underway].map((sent) => sent.answer)));
  const refused = answers.find((answer) => answer.refusal);
  return refused && `What you typed was refused. ${refused.refusal}`;
}
