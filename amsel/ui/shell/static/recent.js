// Says where the user's data is kept, lists their recent studies, and forgets them.

import { element, root } from "./elements.js";
import { press } from "./queue.js";
import * as storage from "./storage.js";

const WHERE =
  "Your uploads, lessons and typed values are kept in this browser, on this device, and come back when you return. " +
  "The server writes none of them to disk. Clearing the browser's data removes them: a study file is the safe copy.";

function entry({ id, title, typed, time, open }) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const values = typed ? `${typed} typed value${typed === 1 ? "" : "s"}, ` : "";
  const button = element("button", { type: "button" }, title, element("small", {}, values + (open ? "open now" : when)));
  button.onclick = async () => press("reopen", await storage.documentOf(id));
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
  const list = element("div", { className: "amsel-recent" });
  const draw = async () => list.replaceChildren(...(await storage.recent(data.kind)).map(entry));
  box.replaceChildren(element("small", {}, WHERE), list, ...forgetting());
  draw();
  return storage.onChange(draw);
}
