// Says where the user's data is kept, lists their recent studies, and forgets them.

import { element, root } from "./elements.js";
import { press } from "./queue.js";
import * as storage from "./storage.js";

const WHERE = "This browser keeps your uploads, lessons and typed values, on this device. The server writes none to disk.";
const HOW_LONG = {
  persistent: "It has agreed to keep them until you clear its data.",
  evictable: "It may clear them when it is short of space, or when a private window closes.",
};
const ADVICE = "Safari may clear them after seven days without a visit. A study file is the safe copy.";

const counted = (count, what) => count && `${count.toLocaleString()} ${what}${count === 1 ? "" : "s"}`;

function entry({ id, title, measured, typed, time, open }) {
  const when = open ? "open now" : new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const details = [counted(measured, "measurement"), counted(typed, "typed value"), when].filter(Boolean);
  const button = element("button", { type: "button" }, title, element("small", {}, details.join(", ")));
  button.onclick = async ({ detail: clicks }) => clicks > 1 || press("reopen", await storage.documentOf(id));
  return button;
}

function forgetting() {
  const button = (label, onclick) => element("button", { type: "button", onclick }, label);
  const question = element("div", { className: "amsel-row", hidden: true }, "All studies, on every page?");
  question.append(
    button("Yes, forget", async () => {
      question.hidden = true;
      await press("forget").answer;
      await storage.forget();
    }),
    button("Keep", () => (question.hidden = true)),
  );
  return [button("Forget my data", () => (question.hidden = false)), question];
}

export default function ({ data, parentElement }) {
  const box = root(parentElement, "amsel-form");
  const [words, list] = [element("small"), element("div", { className: "amsel-recent" })];
  async function draw() {
    words.textContent = [WHERE, HOW_LONG[(await storage.isPersistent()) ? "persistent" : "evictable"], ADVICE].join(" ");
    list.replaceChildren(...(await storage.recent(data.kind)).map(entry));
  }
  box.replaceChildren(words, list, ...forgetting());
  draw();
  return storage.onChange(draw);
}
