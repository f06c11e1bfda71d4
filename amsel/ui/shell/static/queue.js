// The user's presses, in order. Each stays here until the server says that it is done, so none is lost to a busy
// page or a broken connection. Each has a number, so none counts twice.

const presses = [];
let count = 0;

// Set by the bridge: the page that is on screen, and what to call when there is something to send.
export const outlet = { page: "", wake() {} };

// Resolves to whether the server accepted the press.
export function press(name, detail) {
  const held = hold(name, detail);
  held.release();
  return held.answer;
}

// Takes a place in the queue for a press that may yet be withdrawn. Later ones wait behind it.
export function hold(name, detail) {
  const entry = { number: ++count, page: outlet.page, name, detail, held: true };
  presses.push(entry);
  return {
    answer: new Promise((resolve) => (entry.resolve = resolve)),
    release() {
      entry.held = false;
      outlet.wake();
    },
    withdraw() {
      if (entry.held) presses.splice(presses.indexOf(entry), 1);
      outlet.wake();
    },
  };
}

export function releaseAll() {
  for (const entry of presses) entry.held = false;
}

export const isEmpty = () => !presses.length;

export function ready() {
  const firstHeld = presses.findIndex((entry) => entry.held);
  return presses
    .slice(0, firstHeld < 0 ? undefined : firstHeld)
    .map(({ number, page, name, detail }) => ({ number, page, name, detail }));
}

export function settle(done, refused) {
  while (presses.length && presses[0].number <= done) {
    const { number, resolve } = presses.shift();
    resolve(!refused.includes(number));
  }
}
