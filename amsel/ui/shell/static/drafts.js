// Text that is typed but not yet recorded, by what it is meant for. A tab's own copy comes before the browser's,
// which outlasts the tab.

const PREFIX = "amsel-draft ";

const unstored = new Map();

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export function get(id) {
  return unstored.get(id) ?? attempt(() => sessionStorage.getItem(PREFIX + id) ?? localStorage.getItem(PREFIX + id));
}

export function set(id, text) {
  try {
    for (const values of [sessionStorage, localStorage]) values.setItem(PREFIX + id, text);
    unstored.delete(id);
  } catch {
    unstored.set(id, text);
  }
}

// Only where it still is `text`: something else may have been typed since, here or in another tab.
export function remove(id, text) {
  if (unstored.get(id) === text) unstored.delete(id);
  attempt(() => {
    for (const values of [sessionStorage, localStorage]) {
      if (values.getItem(PREFIX + id) === text) values.removeItem(PREFIX + id);
    }
  });
}

export function forget() {
  unstored.clear();
  attempt(() => {
    for (const values of [sessionStorage, localStorage]) {
      for (const key of Object.keys(values).filter((key) => key.startsWith(PREFIX))) values.removeItem(key);
    }
  });
}

export const atRisk = () => [...unstored.values()].some(Boolean);
