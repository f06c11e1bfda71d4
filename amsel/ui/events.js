const PACE_MS = 550;
const KEYS = { ArrowRight: "step", ArrowLeft: "undo", PageDown: "step", PageUp: "undo" };

// Streamlit's own shortcuts pause while any field has the focus, even a switch or a closed list.
function onKey(event) {
  const button = document.querySelector(`.st-key-${KEYS[event.key]} button`);
  const resting = event.key.startsWith("Page")
    ? document.querySelector(".st-key-leave") // a clicker, in presenter view
    : event.target.matches('[type="checkbox"], [role="combobox"][aria-expanded="false"]');
  if (!button || !resting || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  button.click();
}

// A slider that was dragged gives the arrow keys back. One reached by Tab keeps them.
function onRelease() {
  setTimeout(() => document.activeElement?.closest('[data-testid="stSlider"]') && document.activeElement.blur());
}

function setUp() {
  document.addEventListener("keydown", onKey, true);
  document.addEventListener("pointerup", onRelease, true);
  window.addEventListener("beforeunload", (event) => {
    const typing = [...document.querySelectorAll(".st-key-entry input[type=text]")].some((field) => field.value);
    if (window.amselUnsaved || typing) event.preventDefault();
  });
  // Every step rewrites the link. That must not fill the Back button's history.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
  return true;
}

export default function ({ data, parentElement, setTriggerValue }) {
  window.amselEvents ??= setUp();
  window.amselUnsaved = data.unsaved ?? window.amselUnsaved;
  // Play asks for the next step only once this one has arrived, so steps never pile up behind Pause.
  clearTimeout(parentElement.timer);
  if (data.playing) {
    parentElement.timer = setTimeout(() => setTriggerValue("tick", data.count + 1), PACE_MS);
  }
  return () => clearTimeout(parentElement.timer);
}
