// The user's presses, in order. Each stays here until the server says that it is done, so none is lost to a busy
// page or a broken connection. Each has a number, so none counts twice.

const presses = [];
let count = 0;

// Set by the bridge: the page that is on screen, and what to call when there is something to send.
export const outlet = { page: "", wake() {} };

// Gives the press's `number`, and a promise of its `answer`, which may hold a `refusal` or a `file`.
// `after` is the number of an earlier press. If the server refuses that one, or any since, it refuses this one too.
export function press(name, detail, after) {
  const held = hold(name, detail, after);
  held.release();
  return held;
}

// Takes a place in the queue for a press that may yet be withdrawn. Later ones wait behind it.
export function hold(name, detail, after) {
  const entry = { number: ++count, page: outlet.page, name, detail, after, held: true };
  presses.push(entry);
  return {
    number: entry.number,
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
    .map(({ number, page, name, detail, after }) => ({ number, page, name, detail, after }));
}

export function settle(done, answers) {
  while (presses.length && presses[0].number <= done) {
    const { number, resolve } = presses.shift();
    resolve(answers[number] ?? {});
  }
}
