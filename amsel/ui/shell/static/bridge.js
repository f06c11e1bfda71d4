// The browser's end of bridge.py. It keeps one request in flight, and answers for the studies that it stores.

import * as drafts from "./drafts.js";
import { listen } from "./input.js";
import { update } from "./parts.js";
import * as queue from "./queue.js";
import { showRefusal, showStorageRefusal } from "./refusals.js";
import * as storage from "./storage.js";
import { explainTerms } from "./terms.js";
import { watchReplacements } from "./widgets.js";

const PLAY_PAUSE_MS = 550;
const PATIENCE_MS = 1000; // with no answer from an idle server, after which a request is sent again
const CHARACTERS_A_MS = 500; // on a slow network. A large study gets that time too, or its copies would pile up
const HEAVY = 1e6; // characters of a study

const triggers = { page: null, report: null }; // by what a request through it runs
let server = null; // its last report
let steps = []; // the presses for which the report is enough
let obeyed = 0; // the last order that is carried out
let rival = null; // another tab's version of a study, which the server must merge before the next order can be
let settled = 0; // the last press whose answer is taken
let flight = null; // the request that has not been answered
let reading = Promise.resolve();
let unread = 0; // reports whose orders are still being stored
let idleSince = 0;
let wasConnected = true;

const appSays = (what) => document.querySelector(`[data-test-${what}]`)?.getAttribute(`data-test-${what}`);
const isConnected = () => appSays("connection-state") === "CONNECTED";
const isDrawing = () => appSays("script-state") !== "notRunning";
const isIdle = () => Boolean(server && triggers.page) && !flight && !unread && !rival && queue.isEmpty() && isConnected() && !isDrawing();

function request(presses, { kept = {}, first = false } = {}) {
  const texts = [...Object.values(kept), rival?.document, ...presses.map(({ detail }) => detail)];
  const sending = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0) / CHARACTERS_A_MS;
  flight = { last: presses.at(-1)?.number ?? 0, kinds: Object.keys(kept), since: Date.now(), sending };
  const onlySteps = presses.length && presses.every(({ name }) => steps.includes(name));
  // `at` makes a message that is sent again differ from the first.
  const message = { visit: server.visit, settled, obeyed, rival, presses, kept, first, at: flight.since };
  (onlySteps ? triggers.report : triggers.page)("message", message);
}

// With `first`, it does not wait for the request in flight: the user is reaching for a control that Streamlit
// handles, and what they pressed before must count first.
async function pump(first = false) {
  const state = isIdle() && !server.wanted.length ? "idle" : "busy";
  if (document.body.dataset.amsel !== state) document.body.dataset.amsel = state;
  if (!server || !triggers.page) return; // the two parts' scripts load in either order
  if (!isConnected() || (!first && (unread || flight))) return;
  const presses = queue.ready();
  if (rival) {
    if (!flight) request([]);
  } else if (server.wanted.length) {
    if (flight) return;
    flight = { last: 0, kinds: server.wanted, since: Date.now() };
    const kept = await Promise.all(server.wanted.map(async (kind) => [kind, await storage.resumed(kind)]));
    request([], { kept: Object.fromEntries(kept) });
  } else if (presses.length) {
    request(presses, { first });
  }
}

// A press is done only when the study that it led to is stored.
async function read(report) {
  if (report.visit !== server?.visit) [obeyed, settled, flight] = [0, 0, null];
  rival = null;
  for (const order of report.orders.filter(({ serial }) => serial > obeyed)) {
    rival = (await storage.obey(order)) ?? null;
    if (rival) break;
    obeyed = order.serial;
  }
  [server, steps] = [report, report.steps];
  drafts.follow(report.study);
  if (!rival) queue.settle((settled = report.done), report.answers);
  if (flight && flight.last <= report.done && !flight.kinds.some((kind) => report.wanted.includes(kind))) flight = null;
  // The server repeats a file or an order in each report, until a request tells it that it is here.
  const isHeavy = Object.values(report.answers).some(({ file }) => file) || report.orders.some(({ document }) => document?.length > HEAVY);
  if (!flight && !rival && isHeavy) request(queue.ready());
  showRefusal(report.refusal);
  showStorageRefusal(storage.status.refused && report.unfiled);
}

// A new session has no fragment to run, so after any silence the whole page is asked for.
function giveUpFlight() {
  [flight, steps] = [null, []];
}

function watch() {
  const connected = isConnected();
  if (!connected) giveUpFlight();
  // The session may be gone. Any request makes the server say which one it has now.
  if (connected && !wasConnected && server) request([]);
  wasConnected = connected;
  if (flight && isDrawing()) flight.since = Date.now();
  if (flight && Date.now() - flight.since > PATIENCE_MS + (flight.sending ?? 0)) giveUpFlight();
  if (!isIdle()) idleSince = Date.now();
  if (server?.playing && Date.now() - idleSince > PLAY_PAUSE_MS) queue.press("tick");
  pump();
}

function warnOfLoss(event) {
  const unstored = server?.unfiled && (storage.status.refused || unread || rival);
  if (unstored || drafts.atRisk()) event.preventDefault();
}

function start() {
  queue.outlet.wake = pump;
  listen({
    knows: (name) => server?.names.includes(name),
    isIdle,
    flush() {
      queue.releaseAll();
      pump(true);
    },
  });
  setInterval(watch, 50);
  watchReplacements();
  explainTerms();
  window.addEventListener("beforeunload", warnOfLoss);
  // Every step rewrites the link. That must not fill the Back button's history.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
}

export function connect({ data, setTriggerValue }) {
  if (!triggers.page) start();
  if (queue.outlet.page !== data.page) steps = [];
  triggers.page = setTriggerValue;
  queue.outlet.page = data.page;
}

export default function ({ data, setTriggerValue }) {
  triggers.report = setTriggerValue;
  update(data.updates);
  unread += 1;
  reading = reading.then(() => read(data)).catch(reportError).finally(() => {
    unread -= 1;
    pump();
  });
}
