// Draws `measurements` of forms.py: a row for each measurement that is asked for.
//
// Enter sends the filled rows and moves to the next empty one at once. Rows that are done stay until their batch is
// over, so nothing moves. After the last one, typing goes on *ahead* in the first row, for whatever will be asked next.

import { draftOf, moveDraft } from "./drafts.js";
import { element } from "./elements.js";
import { Field } from "./field.js";
import { reasonLine } from "./refusals.js";
import { Form } from "./typing.js";

const AHEAD = { id: "typed ahead", heading: "Next:", where: "working it out…" };
const RECORD = 0; // the first button; the second is for a measurement that cannot be made

class Row {
  heading = element("strong");
  where = element("span");
  reason = reasonLine();
  isOpen = true;

  constructor(form) {
    const typed = () => {
      form.last = null;
      form.refusals.delete(this.request.id);
      this.reason.textContent = "";
      if (!this.field.text) form.refresh();
    };
    const [entered, pasted] = [(event) => form.press(this, RECORD, event), (cells) => form.fillFrom(this, cells)];
    this.field = new Field(form.data.field, { typed, entered, pasted });
    this.field.input.enterKeyHint = "next";
    this.field.input.onblur = () => setTimeout(() => form.refresh());
    const buttons = form.data.buttons.map(({ label }, i) =>
      element("button", { type: "button", onclick: (event) => form.press(this, i, event) }, label));
    buttons[RECORD].className = "amsel-primary";
    const words = element("div", {}, element("p", {}, this.heading, " ", this.where), this.reason);
    this.element = element("div", { className: "amsel-row amsel-request" }, words, this.field.element, ...buttons);
    // A button takes no focus from the field that is typed in next. Nor does a closed row, where the second half of a
    // double click lands.
    this.element.onmousedown = (event) => {
      if (!this.isOpen || buttons.includes(event.target)) event.preventDefault();
    };
  }

  open(request, field, study, reason = "") {
    this.request = request;
    this.heading.textContent = request.heading;
    this.where.textContent = request.where;
    this.field.show({ ...field, id: request.id }, study);
    this.mark(null, reason);
  }

  // With a `status`, the row is closed, and says that where its buttons were.
  mark(status, reason = "") {
    this.isOpen = !status;
    Object.assign(this.field.input, { readOnly: !this.isOpen, tabIndex: this.isOpen ? 0 : -1 });
    this.element.dataset.status = status ?? "";
    this.reason.textContent = reason;
  }
}

class Measurements extends Form {
  rows = [];
  refusals = new Map(); // reasons, by the request's id
  asked = new Set(); // the ids of all requests so far
  // While typing goes on ahead: the press that it comes `after`, what the first row showed `before`, whether a refusal
  // has `stopped` it, and the `culprit` if that was itself typed ahead.
  ahead = null;
  hiddenDrafts = this.element.appendChild(element("small"));

  get fields() {
    return this.rows.map((row) => row.field);
  }

  press(row, button, event) {
    const isRefused = (each) => this.refusals.has(each.request.id);
    const filled = this.rows.filter((each) => each.isOpen && each.field.text.trim() && (each === row || !isRefused(each)));
    const isEmpty = button === RECORD && !filled.length;
    if (isEmpty && event.key && this.nextAfter(row)) return this.nextAfter(row).field.input.focus();
    if (!row.isOpen || this.isDouble(button, event, isEmpty)) return;
    if (isEmpty) {
      row.reason.textContent = `Type a value first, or press “${this.data.buttons[1].label}” if it cannot be measured.`;
    } else if (button !== RECORD && filled.includes(row) && !isRefused(row)) {
      row.reason.textContent = "That field holds a value. Record it, or empty the field first.";
    } else if (this.ahead) {
      this.sendAhead(button);
    } else {
      for (const each of button === RECORD ? filled : [row]) this.sendRow(each, button);
      this.goOnFrom(row);
    }
  }

  // Pasted cells fill the rows from this one down, if those are enough and empty.
  fillFrom(row, cells) {
    const rows = this.rows.slice(this.rows.indexOf(row)).slice(0, cells.length);
    const fits = rows.length === cells.length && rows.every((each) => each.isOpen && (each === row || !each.field.text));
    if (fits) rows.forEach((each, i) => each.field.type(cells[i]));
    return fits;
  }

  // An empty row comes before one whose text was refused.
  nextAfter(row) {
    const at = this.rows.indexOf(row);
    const open = [...this.rows.slice(at + 1), ...this.rows.slice(0, at)].filter((each) => each.isOpen);
    return open.find((each) => !each.field.text) ?? open[0];
  }

  goOnFrom(row) {
    const [first, next] = [this.rows[0], this.nextAfter(row)];
    if (!next) {
      const { request, field: { text }, element: { dataset: { status } } } = first;
      this.ahead = { after: [...this.underway][0].number, before: { request, text, status }, stopped: false };
      first.open(AHEAD, first.field.spec, this.data.study);
    }
    if (next || row !== first) (next ?? first).field.input.focus();
  }

  sendRow(row, button) {
    const { request, field } = row;
    const { label, name } = this.data.buttons[button];
    if (button !== RECORD) field.write("");
    const receipt = field.send();
    this.refusals.delete(request.id);
    row.mark("…");
    this.send(name, { id: request.id, text: field.text }, (refusal) => {
      receipt(!refusal);
      if (refusal) this.refusals.set(request.id, refusal);
      if (refusal && this.ahead) this.ahead.stopped = true;
      const status = `✓ ${button === RECORD ? "Recorded" : label}`;
      if (!refusal && row.request === request) row.mark(status);
      else if (!refusal) this.ahead.before.status = status;
      else if (this.ahead) row.reason.textContent = refusal;
      else row.mark(null, refusal);
    });
  }

  // It is listed as not recorded until it is, in case the page is reloaded meanwhile.
  sendAhead(button) {
    const { ahead, rows: [{ field, reason }] } = this;
    const { text } = field;
    field.write("");
    this.enlist(text);
    const answered = (refusal) => {
      if (!refusal) return this.unlist(text);
      if (ahead.stopped) return;
      Object.assign(ahead, { stopped: true, culprit: { text, refusal } });
      reason.textContent = refusal;
    };
    this.send(this.data.buttons[button].name, { id: null, text }, answered, ahead.after);
  }

  draw() {
    const { requests } = this.data;
    for (const request of requests.filter(({ formerly }) => formerly)) this.takeOver(request);
    const typedIn = this.rows.find(({ field, request }) => field.hasFocus && field.isUnsent && !this.refusals.has(request.id));
    const nextIsFree = this.ahead && !this.ahead.stopped && requests.length && !draftOf(null, requests[0].id).get();
    const isStillAsked = requests.some(({ id }) => id === typedIn?.request.id);
    if (typedIn && !isStillAsked && !nextIsFree) return; // its row stays until it is entered, emptied or left

    const hadFocus = this.element.contains(document.activeElement);
    const isTypingOn = nextIsFree && this.rows[0].field.text;
    if (this.ahead) this.comeBack(isTypingOn);
    this.drawRows(isTypingOn);
    // If Undo brings a request back, the reason may no longer hold.
    this.refusals = new Map([...this.refusals].filter(([refused]) => requests.some(({ id }) => id === refused)));
    if (hadFocus && !this.rows.some((row) => row.isOpen && row.element.contains(document.activeElement))) {
      this.rows.find((row) => row.isOpen)?.field.input.focus();
    }
    this.drawHiddenDrafts();
  }

  // The row and the draft that a request had under its former id are its own.
  takeOver(request) {
    const row = this.rows.find((each) => each.request.id === request.formerly);
    if (row) row.request = request;
    moveDraft(request.formerly, request.id);
  }

  // Ends typing ahead. The text that `isTypingOn`, or else the one that was refused, is for the request that has come.
  comeBack(isTypingOn) {
    const [{ before, culprit }, [first], [next]] = [this.ahead, this.rows, this.data.requests];
    const typed = first.field.text;
    first.field.draft.remove(typed);
    this.ahead = null;
    if (isTypingOn) return draftOf(null, next.id).set(typed);

    this.enlist(typed);
    if (culprit?.text && next) {
      this.unlist(culprit.text);
      draftOf(null, next.id).set(culprit.text);
      this.refusals.set(next.id, culprit.refusal);
    }
    first.open(before.request, first.field.spec, null);
    if (this.refusals.has(before.request.id)) return;
    first.field.base = before.text;
    first.field.display(before.text);
    first.mark(before.status);
  }

  // A row stays with its request. Those whose request has gone serve the new ones, from the top.
  drawRows(isTypingOn) {
    const { requests, field, corrections } = this.data;
    const rowOf = ({ id }) => !isTypingOn && this.rows.find((row) => row.request.id === id);
    const spare = this.rows.filter((row) => !requests.some((request) => rowOf(request) === row));
    // After a correction, a row that is done may show a value that no longer holds.
    const goesOn = requests.length && requests.every(rowOf) && corrections === this.corrections;
    this.corrections = corrections;
    const open = requests.map((request) => rowOf(request) || spare.shift() || new Row(this));
    const isDone = (row) => !row.isOpen && !this.refusals.has(row.request.id);
    this.rows = goesOn ? this.rows.filter((row) => open.includes(row) || isDone(row)) : open;
    open.forEach((row, i) => {
      const label = this.rows.length > 1 ? `${field.label} ${this.rows.indexOf(row) + 1}` : field.label;
      const reason = row.request?.id === requests[i].id && row.isOpen ? row.reason.textContent : "";
      row.open(requests[i], { ...field, label }, null, this.refusals.get(requests[i].id) ?? reason);
    });
    this.arrange(this.rows);
  }

  drawHiddenDrafts() {
    const shown = this.data.requests.map(({ id }) => id);
    for (const id of shown) this.asked.add(id);
    const texts = [...this.asked].filter((id) => !shown.includes(id)).map((id) => draftOf(null, id).get()).filter(Boolean);
    this.hiddenDrafts.textContent = texts.length ? `Not recorded: ${texts.join("; ")}. Undo brings back what that was typed for.` : "";

    const ahead = draftOf(this.data.study, AHEAD.id); // from before a reload
    this.enlist(ahead.get());
    ahead.remove(ahead.get());
  }
}

export default (component) => Measurements.mount(component);
