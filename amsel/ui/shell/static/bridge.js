// The browser's end of bridge.py. It keeps one request in flight, and answers for the studies that it stores.

import * as drafts from "./drafts.js";
import { listen } from "./input.js";
import { hideReplacedWidgets } from "./widgets.js";
import * as queue from "./queue.js";
import * as storage from "./storage.js";

const PLAY_PAUSE_MS = 550;
const PATIENCE_MS = 1000; // with no answer from an idle server, after which a request is sent again

let server = null; // its last report
let send = null;
let obeyed = {}; // by kind of study, the last order that is carried out
let flight = null; // the request that has not been answered
let reading = Promise.resolve();
let unread = 0; // reports whose orders are still being stored
let idleSince = 0;
let wasConnected = true;

const appSays = (what) => document.querySelector(`[data-test-${what}]`)?.getAttribute(`data-test-${what}`);
const isConnected = () => appSays("connection-state") === "CONNECTED";
const isDrawing = () => appSays("script-state") !== "notRunning";
const isIdle = () => !flight && !unread && queue.isEmpty() && isConnected() && !isDrawing();

function request(presses, kept = {}) {
  flight = { last: presses.at(-1)?.number ?? 0, kinds: Object.keys(kept), since: Date.now() };
  send({ visit: server.visit, obeyed, presses, kept, at: flight.since });
}

// With `now`, it does not wait for the request in flight: the user is reaching for a control that Streamlit
// handles, and what they pressed before must arrive first.
async function pump(now = false) {
  const state = isIdle() && !server.wanted.length ? "idle" : "busy";
  if (document.body.dataset.amsel !== state) document.body.dataset.amsel = state;
  if (!isConnected() || unread || (flight && !now)) return;
  const presses = queue.ready();
  if (server.wanted.length) {
    if (flight) return;
    flight = { last: 0, kinds: server.wanted, since: Date.now() };
    const kept = await Promise.all(server.wanted.map(async (kind) => [kind, await storage.resumed(kind)]));
    request([], Object.fromEntries(kept));
  } else if (presses.length && presses.at(-1).number > (flight?.last ?? 0)) {
    request(presses);
  }
}

// A press is done only when the study that it led to is stored.
async function read(report) {
  if (report.visit !== server.visit) [obeyed, flight] = [{}, null];
  server = report;
  for (const order of report.orders.filter(({ kind, serial }) => serial > (obeyed[kind] ?? 0))) {
    await storage.obey(order);
    obeyed[order.kind] = order.serial;
  }
  queue.settle(report.done, report.refused);
  if (flight && flight.last <= report.done && !flight.kinds.some((kind) => report.wanted.includes(kind))) flight = null;
  showRefusal();
}

function watch() {
  const connected = isConnected();
  if (!connected) flight = null;
  // The session may be gone. Any request makes the server say which one it has now.
  if (connected && !wasConnected) request([]);
  wasConnected = connected;
  if (flight && isDrawing()) flight.since = Date.now();
  if (flight && Date.now() - flight.since > PATIENCE_MS) flight = null;
  if (!isIdle()) idleSince = Date.now();
  if (server.playing && Date.now() - idleSince > PLAY_PAUSE_MS) queue.press("tick");
  pump();
}

function showRefusal() {
  const wanted = storage.status.refused && server.unfiled;
  document.querySelector(".amsel-refusal")?.remove();
  if (!wanted) return;
  const notice = Object.assign(document.createElement("div"), { className: "amsel-refusal", role: "alert" });
  notice.textContent = "This browser refuses to store your data. Before you leave, use Save study, under Save and share.";
  document.body.append(notice);
}

function warnOfLoss(event) {
  const unstored = server.unfiled && (storage.status.refused || unread);
  if (unstored || drafts.atRisk()) event.preventDefault();
}

function start() {
  queue.outlet.wake = pump;
  listen({
    knows: (name) => server.names.includes(name),
    isIdle,
    flush() {
      queue.releaseAll();
      pump(true);
    },
  });
  setInterval(watch, 50);
  hideReplacedWidgets();
  window.addEventListener("beforeunload", warnOfLoss);
  // Every step rewrites the link. That must not fill the Back button's history.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
}

export default function ({ data, setTriggerValue }) {
  send = (message) => setTriggerValue("message", message);
  queue.outlet.page = data.page;
  if (!server) {
    server = data;
    start();
  }
  unread += 1;
  reading = reading.then(() => read(data)).finally(() => {
    unread -= 1;
    pump();
  });
}
