// Shows why an action was refused, beside the control that asked for it. Forms and downloads show their own reasons.

import { controlWith } from "./controls.js";
import { element } from "./elements.js";

const UNSTORED = "This browser refuses to store your data. Before you leave, use Save study, under Save and share.";

export const reasonLine = () => element("div", { className: "amsel-reason", role: "alert" });

const line = reasonLine();
const banner = element("div", { className: "amsel-refusal", role: "alert" }, UNSTORED);

export function showRefusal(refusal) {
  if (!refusal) return line.remove();
  const [key, reason] = refusal;
  const place = controlWith(key) ?? document.querySelector('[data-testid="stMainBlockContainer"]');
  const isNew = !line.isConnected || line.textContent !== reason;
  line.textContent = reason;
  if (line.parentElement !== place) place.append(line);
  if (isNew) line.scrollIntoView({ block: "nearest" });
}

export const showStorageRefusal = (wanted) => (wanted ? document.body.append(banner) : banner.remove());
