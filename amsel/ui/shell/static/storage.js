// The user's own studies, in IndexedDB. docs/formats.md describes the records.
//
// A study has one record, whichever tabs work on it. A tab replaces only the version that it went on from. If it
// finds another, the server merges the two first, so that no tab overwrites another's work.

import * as drafts from "./drafts.js";

const SPARE = 8; // records of a kind that are kept though they hold no typed work
const LEFT_OUT = { title: "Too long for the link", spare: true, replaced: true };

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

// The record that this tab has open, and the digest that it last saw there.
const own = (kind, what = "") => session((values) => values.getItem(`amsel-${kind}${what}`));

function setOwn(kind, study) {
  session((values) => {
    values.setItem(`amsel-${kind}`, study?.id ?? "none");
    values.setItem(`amsel-${kind}-digest`, study?.digest ?? "");
  });
}

// Gives the `study` that the tab is on afterwards, or the `rival` version that stands in the way.
async function write(studies, documents, { kind, document, digest, follows, about }) {
  const all = await newestFirst(studies, kind);
  const [open, base] = [all.find(({ id }) => id === own(kind)), own(kind, "-digest")];
  const withDigest = (wanted) => all.find((study) => wanted.includes(study.digest));
  const kept = (follows.includes(base) && open) || withDigest(follows) || withDigest([digest]);
  if (kept && ![...follows, digest].includes(kept.digest)) {
    return { rival: { kind, base, document: await result(documents.get(kept.id)) } };
  }
  if (digest && !document) return { study: kept };
  if (open && open !== kept) studies.put({ ...open, replaced: true });
  if (!document) return {};

  const described = about ? { ...about, replaced: false } : (kept ?? LEFT_OUT);
  const study = { ...described, id: kept?.id ?? newId(), kind, digest, time: Date.now() };
  studies.put(study);
  documents.put(document, study.id);
  for (const { id } of all.filter((other) => other.spare && other.id !== study.id).slice(SPARE)) {
    studies.delete(id);
    documents.delete(id);
  }
  return { study };
}

function announce() {
  changes.postMessage(null);
  changes.dispatchEvent(new Event("message"));
}

// Carries out an order of keeping.py, or gives the rival version that must be merged first.
export async function obey(order) {
  try {
    const { study, rival } = await transaction("readwrite", (studies, documents) => write(studies, documents, order));
    if (rival) return rival;
    if (study || !order.digest) setOwn(order.kind, study);
    if (order.about && !order.about.spare) askToPersist();
    status.refused = false;
  } catch {
    status.refused = true;
  }
  if (order.document || !order.digest) inMemory.set(order.kind, order.document);
  announce();
}

// Only pages on https or on this machine may ask. The browser decides, and some ask the user.
let persisting = null;
const askToPersist = () => (persisting ??= navigator.storage?.persist?.().then(announce, () => {}));
export const isPersistent = async () => Boolean(await navigator.storage?.persisted?.().catch(() => false));

// The document that a page goes on with: this tab's own, or else the newest that was not replaced.
export async function resumed(kind) {
  if (inMemory.has(kind)) return inMemory.get(kind);
  const document = await transaction("readonly", async (studies, documents) => {
    const all = await newestFirst(studies, kind);
    const study = all.find(({ id }) => id === own(kind)) ?? all.find(({ replaced, continued }) => !replaced && !continued);
    if (!study) return null;
    setOwn(kind, study);
    return result(documents.get(study.id));
  }).catch(() => null);
  inMemory.set(kind, document);
  return document;
}

export async function recent(kind) {
  const all = await transaction("readonly", (studies) => newestFirst(studies, kind)).catch(() => []);
  return all.map((study) => ({ ...study, open: study.id === own(kind) }));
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
