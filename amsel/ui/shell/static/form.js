// Draws a form of forms.py: settings, and rows of fields with buttons.

import { element } from "./elements.js";
import { Field } from "./field.js";
import { reasonLine } from "./refusals.js";
import { Form } from "./typing.js";

const RESTORED = "Not entered yet. Press Enter to use it, or Esc to drop it.";

const idOf = (spec) => spec.fields.map(({ id }) => id).join();

class Row {
  heading = element("p", { className: "amsel-heading" });
  reason = reasonLine();

  constructor(form, spec) {
    this.form = form;
    this.isSetting = !spec.buttons[0].label;
    this.isEntry = spec.fields[0].initial === null;
    const typed = () => {
      form.last = null;
      this.reason.textContent = "";
    };
    this.fields = spec.fields.map((field, i) =>
      new Field(field, { typed, entered: (event) => this.enterIn(i, event), stepped: () => this.send(0) }));
    const buttons = spec.buttons.map(({ label }, i) =>
      element("button", { type: "button", onclick: (event) => this.press(i, event) }, label));
    const parts = [this.heading, ...this.fields.map((field) => field.element), ...(this.isSetting ? [] : buttons), this.reason];
    this.element = element("div", { className: this.isSetting ? "amsel-row amsel-setting" : "amsel-row" }, ...parts);
    // Turning to another window does not leave the field.
    if (this.isSetting) this.fields[0].input.onblur = () => document.hasFocus() && !this.reason.textContent && this.send(0);
  }

  show(spec, study) {
    const before = this.fields.map((field) => field.text).join();
    this.spec = spec;
    this.heading.textContent = spec.heading;
    this.fields.forEach((field, i) => field.show(spec.fields[i], study));
    if (this.fields.map((field) => field.text).join() !== before) {
      this.reason.textContent = this.isSetting && this.fields[0].isUnsent ? RESTORED : "";
    }
  }

  enterIn(index, event) {
    const others = [...this.fields.slice(index + 1), ...this.fields.slice(0, index)];
    const next = this.isEntry && this.fields[index].text && others.find((field) => !field.text && !field.spec.optional);
    if (next) next.input.focus();
    else this.press(0, event);
  }

  press(button, event) {
    const isEmpty = this.isEntry && button === 0 && !this.fields.some((field) => field.text);
    if (this.isSetting || !this.form.isDouble(button, event, isEmpty)) this.send(button);
  }

  send(button) {
    if (this.isSetting && !this.fields[0].isUnsent) return;
    const texts = this.fields.map((field) => field.text);
    const receipts = this.fields.map((field) => (this.isEntry ? field.take() : field.send()));
    if (this.isEntry && this.fields.some((field) => field.hasFocus)) this.form.nextAfter(this).fields[0].input.focus();
    this.reason.textContent = "";
    this.form.send(this.spec.buttons[button].name, texts, (refusal) => {
      for (const receipt of receipts) receipt(!refusal);
      if (refusal) this.refuse(texts, refusal);
    });
  }

  refuse(texts, reason) {
    if (this.isSetting && this.fields[0].text !== texts[0]) return; // it has been typed over
    if (this.isEntry && !this.fields.some((field) => field.text)) this.fields.forEach((field, i) => field.write(texts[i]));
    else if (this.isEntry && texts.some(Boolean)) this.form.enlist(texts.join(", "));
    this.reason.textContent = reason;
  }
}

class Rows extends Form {
  rows = [];

  get fields() {
    return this.rows.flatMap((row) => row.fields);
  }

  // A row with a heading asks one question, so typing goes on in the next row. Any other takes entry after entry.
  nextAfter(row) {
    return (row.spec.heading && this.rows[this.rows.indexOf(row) + 1]) || row;
  }

  draw() {
    const { rows, study } = this.data;
    const typedIn = this.rows.find((row) => row.fields.some((field) => field.hasFocus && field.isUnsent));
    const itsSuccessor = rows[this.rows.indexOf(typedIn)];
    if (typedIn && !typedIn.reason.textContent && (!itsSuccessor || idOf(itsSuccessor) !== idOf(typedIn.spec))) {
      // The row would move or go. That waits until it is entered or left.
      return typedIn.element.addEventListener("focusout", () => setTimeout(() => this.refresh()), { once: true });
    }
    this.enlistDisplaced();
    const isNew = !this.rows.length;
    const focused = this.rows.findIndex((row) => row.isSetting && row.fields[0].hasFocus);
    this.rows = rows.map((spec) => this.rows.find((row) => idOf(row.spec) === idOf(spec)) ?? new Row(this, spec));
    this.rows.forEach((row, i) => row.show(rows[i], study));
    this.arrange(this.rows);
    // A popover stands at the end of the page, many Tabs from the button that opens it.
    if (isNew && this.element.closest('[data-testid="stPopoverBody"]')) this.fields[0].input.focus();
    // Tab from a formula may reach the old formula's first range. Typing goes on in the new one's.
    const successor = this.rows[focused]?.fields[0];
    if (successor && !this.element.contains(document.activeElement)) successor.select();
  }

  // A refused text whose field goes, or turns to another owner, just as the refusal arrives.
  enlistDisplaced() {
    const { rows, study } = this.data;
    const specs = rows.flatMap((row) => row.fields);
    for (const field of this.fields.filter((each) => each.wasAnswered && each.isUnsent)) {
      if (specs.some((spec) => field.keepsText(spec, study))) continue;
      this.enlist(`${field.text} as “${field.spec.label}”`);
      field.write(field.base);
    }
  }
}

export default (component) => Rows.mount(component);
