// One field of a form, and the draft that keeps its text until the server has accepted it.

import { draftOf } from "./drafts.js";
import { element } from "./elements.js";

let count = 0;

export class Field {
  base = ""; // the text that the server has: the initial one, or the last that it accepted
  sent = null; // a text on its way to the server
  wasTypedIn = false; // since it last took the focus
  wasAnswered = false; // since it was last shown

  // `typed` and `entered` are called at each change of the text, and at Enter; `stepped` at − or +. `pasted` may take
  // several cells of a spreadsheet, and says whether it did.
  constructor({ lines, limits, help }, { typed, entered, stepped, pasted }) {
    const id = `amsel-field-${++count}`;
    const input = lines > 1 ? element("textarea", { rows: lines }) : element("input", { type: "text" });
    this.input = Object.assign(input, { id, autocomplete: "off", spellcheck: false });
    this.label = element("label", { htmlFor: id });
    this.typed = typed;
    const box = element("div", { className: "amsel-box" }, input);
    this.element = element("div", { className: "amsel-field" }, this.label, box);
    if (help) this.addHelp(help);

    const step = (direction) => {
      this.stepBy(direction);
      stepped();
    };
    if (limits) {
      input.inputMode = "decimal";
      for (const [sign, ariaLabel, direction] of [["−", "Less", -1], ["+", "More", 1]]) {
        box.append(element("button", { type: "button", tabIndex: -1, ariaLabel, onclick: () => step(direction) }, sign));
      }
    }
    input.onfocus = () => (this.wasTypedIn = false);
    input.oninput = () => this.type(input.value);
    // The browser would join the cells by spaces, and 98 102 reads as one number.
    input.onpaste = (event) => {
      const cells = event.clipboardData.getData("text").trimEnd().split(/\r?\n|[\r\t]/);
      if (lines > 1 || cells.length < 2) return;
      event.preventDefault();
      if (pasted?.(cells)) return;
      const isNumbers = cells.every((cell) => !/\p{L}{2}/u.test(cell));
      input.setRangeText(cells.join(isNumbers ? "; " : " "), input.selectionStart, input.selectionEnd, "end");
      this.type(input.value);
    };
    input.onkeydown = (event) => {
      const direction = limits && { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (event.isComposing) return;
      if (direction) {
        event.preventDefault();
        step(direction);
      } else if (event.key === "Escape" && this.spec.initial !== null) {
        this.type(this.sent ?? this.base);
      } else if (event.key === "Enter" && !event.repeat && (lines === 1 || event.ctrlKey || event.metaKey)) {
        entered(event);
      }
    };
  }

  // A click shows it, for those who cannot hover.
  addHelp(help) {
    const text = element("small", { id: `${this.input.id}-help`, hidden: true }, help);
    const button = element("button", { type: "button", className: "amsel-help", tabIndex: -1, title: help }, "?");
    button.onclick = () => (text.hidden = !text.hidden);
    this.input.setAttribute("aria-describedby", text.id);
    this.label.after(button);
    this.element.append(text);
  }

  get text() {
    return this.input.value;
  }

  get isUnsent() {
    return this.text !== (this.sent ?? this.base);
  }

  get hasFocus() {
    return document.activeElement === this.input;
  }

  select() {
    this.input.focus();
    this.input.select();
  }

  // Keeps the caret, and a selection of the whole text, which the next key is meant to replace.
  display(text) {
    const { input } = this;
    const allSelected = this.hasFocus && input.value && input.selectionEnd - input.selectionStart === input.value.length;
    if (input.value !== text) input.value = text;
    if (allSelected) input.select();
    this.element.classList.toggle("amsel-unsent", this.spec.initial !== null && this.isUnsent);
  }

  write(text) {
    this.draft.set(text);
    if (text === (this.spec.initial ?? "")) this.draft.remove(text);
    this.display(text);
  }

  type(text) {
    this.wasTypedIn = true;
    this.write(text);
    this.typed();
  }

  stepBy(direction) {
    const [low, high, step] = this.spec.limits;
    const from = [this.text, this.base].map((text) => Number(text.replace(",", ".") || NaN)).find(Number.isFinite);
    this.type(String(Number(Math.min(Math.max(from + direction * step, low), high).toPrecision(12))));
  }

  // Whether the text stays when the field is shown anew. If not, it waits in its draft.
  keepsText(spec, study) {
    if (this.spec?.id !== spec.id || this.study?.id !== study?.id) return false;
    // Switching to another owner takes the focus, so what is being typed now is for the new one.
    if (this.spec.owner !== spec.owner) return this.hasFocus && this.wasTypedIn;
    // A draft is for one initial text, so that a field that is not in use follows an Undo.
    return this.hasFocus || this.wasAnswered || this.spec.initial === spec.initial;
  }

  show(spec, study) {
    const stays = this.keepsText(spec, study);
    const unsent = stays && this.isUnsent ? this.text : null;
    if (unsent !== null) this.draft.remove(unsent);
    Object.assign(this, { spec, study, base: spec.initial ?? "", sent: null, wasAnswered: false });
    this.draft = draftOf(study, spec.initial === null ? spec.id : `${spec.id} ${spec.initial}`, spec.owner);
    this.label.textContent = spec.label;
    this.input.dataset.field = spec.id;
    Object.assign(this.input, { placeholder: spec.placeholder, disabled: spec.disabled });
    if (unsent !== null) this.write(unsent);
    else this.display((stays ? null : this.draft.get()) ?? this.base);
  }

  // Marks the text as sent, and returns what to call with whether it was accepted.
  send() {
    const { text, draft } = this;
    this.sent = text;
    this.display(text);
    return (accepted) => {
      if (accepted) draft.remove(text);
      if (this.draft !== draft) return;
      this.wasAnswered = true;
      if (accepted) this.base = text;
      if (this.sent === text) this.sent = null;
      this.display(this.text);
    };
  }

  // As `send`, but leaves the field empty for the next entry.
  take() {
    const { text, draft } = this;
    this.display("");
    return (accepted) => accepted && this.text !== text && draft.remove(text);
  }
}
