// The user's own studies, in IndexedDB. docs/formats.md describes the records.
//
// A tab changes only the records that it wrote, and only if they still are as it left them. Otherwise it writes
// a new one, so that no tab overwrites another's work.

import * as drafts from "./drafts.js";

const SPARE = 8; // records of a kind that are kept though they hold no typed value of their own

export const status = { refused: false };

const inMemory = new Map(); // each page's present study, which outlasts a restart even if nothing can be stored
const changes = new BroadcastChannel("amsel");
const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

function session(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null;
  }
}

// A reload hands the tab's name on. A duplicated tab copies the session while the name is not in it.
const tab = session((values) => values.getItem("amsel-tab")) ?? newId();
const withhold = () => session((values) => values.removeItem("amsel-tab"));
withhold();
window.addEventListener("pageshow", withhold);
window.addEventListener("pagehide", () => session((values) => values.setItem("amsel-tab", tab)));

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Runs `action` on the two stores in one transaction, and waits until that is written.
async function transaction(mode, action) {
  const opening = indexedDB.open("amsel", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("studies", { keyPath: "id" });
    opening.result.createObjectStore("documents");
  };
  const database = await result(opening);
  try {
    const open = database.transaction(["studies", "documents"], mode, { durability: "strict" });
    const written = new Promise((resolve, reject) => {
      open.oncomplete = resolve;
      open.onabort = () => reject(open.error);
    });
    const acted = action(open.objectStore("studies"), open.objectStore("documents"));
    acted.catch(() => open.abort()).catch(() => {});
    return (await Promise.all([acted, written]))[0];
  } finally {
    database.close();
  }
}

async function newestFirst(studies, kind) {
  return (await result(studies.getAll())).filter((study) => study.kind === kind).sort((a, b) => b.time - a.time);
}

const ownId = (kind) => session((values) => values.getItem(`amsel-${kind}`));

async function write(studies, documents, { kind, document, digest, follows, about }) {
  const all = await newestFirst(studies, kind);
  const earlier = all.find((study) => study.id === ownId(kind));
  const continues = earlier && follows.includes(earlier.digest);
  const inPlace = document && continues && earlier.tab === tab;
  const same = all.find((study) => study.digest === digest);
  if (earlier && !inPlace && earlier !== same) {
    studies.put(Object.assign(earlier, document && continues ? { continued: true } : { replaced: true }));
  }
  if (!document) return null;

  const { id, tab: owner } = inPlace ? earlier : (same ?? { id: newId(), tab });
  studies.put({ id, tab: owner, kind, digest, ...about, time: Date.now(), replaced: false, continued: false });
  documents.put(document, id);
  for (const spare of all.filter((study) => study.id !== id && (study.continued || !study.typed)).slice(SPARE)) {
    studies.delete(spare.id);
    documents.delete(spare.id);
  }
  return id;
}

function announce() {
  changes.postMessage(null);
  changes.dispatchEvent(new Event("message"));
}

// Carries out an order of keeping.py.
export async function obey(order) {
  inMemory.set(order.kind, order.document);
  try {
    const id = await transaction("readwrite", (studies, documents) => write(studies, documents, order));
    session((values) => values.setItem(`amsel-${order.kind}`, id ?? "none"));
    status.refused = false;
  } catch {
    status.refused = true;
  }
  announce();
}

// The document that a page goes on with: this tab's own, or else the newest that was not replaced.
export async function resumed(kind) {
  if (inMemory.has(kind)) return inMemory.get(kind);
  const document = await transaction("readonly", async (studies, documents) => {
    const all = await newestFirst(studies, kind);
    const study = all.find(({ id }) => id === ownId(kind)) ?? all.find(({ replaced, continued }) => !replaced && !continued);
    if (!study) return null;
    session((values) => values.setItem(`amsel-${kind}`, study.id));
    return result(documents.get(study.id));
  }).catch(() => null);
  inMemory.set(kind, document);
  return document;
}

export async function recent(kind) {
  const all = await transaction("readonly", (studies) => newestFirst(studies, kind)).catch(() => []);
  return all.map((study) => ({ ...study, open: study.id === ownId(kind) }));
}

export const documentOf = (id) => transaction("readonly", (_, documents) => result(documents.get(id)));

export async function forget() {
  inMemory.clear();
  drafts.forget();
  await transaction("readwrite", async (...stores) => stores.forEach((store) => store.clear())).catch(() => {});
  announce();
}

export function onChange(listener) {
  changes.addEventListener("message", listener);
  return () => changes.removeEventListener("message", listener);
}
