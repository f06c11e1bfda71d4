// Text that is typed but not yet entered, by what it is meant for. A tab's own copy comes before the browser's,
// which outlasts the tab.
//
// A draft belongs to a study. It is filed under the study's version, which a reload finds again, and moves along
// as edits make new versions. A measurement's draft needs no study: its id names the table and the row.

const PREFIX = "amsel-draft ";

const unstored = new Map();
const versions = new Map(); // by the study's id

// The browser may refuse any use of its storage.
function inStorage(action) {
  try {
    return [sessionStorage, localStorage].map(action);
  } catch {
    return null;
  }
}

const read = (key) => unstored.get(key) ?? inStorage((values) => values.getItem(key))?.find((text) => text !== null);

function write(key, text) {
  if (inStorage((values) => values.setItem(key, text))) unstored.delete(key);
  else unstored.set(key, text);
}

// Only where it still is `text`: something else may have been typed since, here or in another tab.
function erase(key, text) {
  if (unstored.get(key) === text) unstored.delete(key);
  inStorage((values) => values.getItem(key) === text && values.removeItem(key));
}

function move(from, to) {
  const text = read(from);
  if (text === undefined) return;
  write(to, text);
  erase(from, text);
}

function keysFrom(prefix) {
  const keys = new Set([...unstored.keys(), ...(inStorage(Object.keys) ?? []).flat()]);
  return [...keys].filter((key) => key.startsWith(prefix));
}

const folderOf = (version) => `${PREFIX}@${version} `;

export function follow(study) {
  const before = versions.get(study?.id);
  if (study) versions.set(study.id, study.version);
  if (!before || before === study.version) return;
  for (const key of keysFrom(folderOf(before))) move(key, key.replace(before, study.version));
}

// `owner` is for a field that edits now one thing and now another; see forms.py.
export function draftOf(study, id, owner = "") {
  if (study && !versions.has(study.id)) follow(study);
  const folder = () => (study ? folderOf(versions.get(study.id)) : PREFIX);
  const key = () => folder() + id + (owner && ` of ${owner}`);
  if (study) move(PREFIX + id, key()); // version 1 of the storage files no draft under a study,
  if (owner) move(folder() + id, key()); // and version 2 none under an owner
  return {
    get: () => read(key()),
    set: (text) => write(key(), text),
    remove: (text) => erase(key(), text),
  };
}

export const moveDraft = (from, to) => move(PREFIX + from, PREFIX + to);

export function forget() {
  unstored.clear();
  for (const key of keysFrom(PREFIX)) inStorage((values) => values.removeItem(key));
}

export const atRisk = () => [...unstored.values()].some(Boolean);
