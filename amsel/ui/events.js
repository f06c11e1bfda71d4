// Play asks for the next step only once this one has arrived, so steps never pile up behind Pause.
const PACE_MS = 550;

export default function ({ data, parentElement, setTriggerValue }) {
  clearTimeout(parentElement.timer);
  if (data.playing) {
    parentElement.timer = setTimeout(() => setTriggerValue("tick", data.count + 1), PACE_MS);
  }
  return () => clearTimeout(parentElement.timer);
}
