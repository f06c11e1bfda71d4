// Explains a term where it stands, on a hover, a tap or the keyboard's focus. Terms are marked by `prose.explained`
// and `prose.sentence` on a page, and by `text.term` in a figure.

import explanations from "../glossary.js";
import { element } from "./elements.js";

const TERM = 'a[href="#term"], .amsel-term, .amsel-chart tspan[style*="help"]';
const EDGE = 8;

const tip = element("div", { id: "amsel-tip", role: "tooltip", hidden: true });

function explain(term) {
  tip.textContent = explanations[term?.textContent.toLowerCase()] ?? "";
  tip.hidden = !tip.textContent;
  if (tip.hidden) return;
  term.setAttribute("aria-describedby", tip.id);
  const { left, top, bottom } = term.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + 2 * EDGE < innerHeight;
  tip.style.left = `${Math.max(Math.min(left, innerWidth - tip.offsetWidth - EDGE), EDGE)}px`;
  tip.style.top = `${fitsBelow ? bottom + EDGE : top - tip.offsetHeight - EDGE}px`;
}

const follow = ({ target }) => explain(target.closest?.(TERM));

// The term is no link to follow, and no key of a legend to switch.
function keepToItself(event) {
  if (!event.target.closest?.(TERM)) return;
  event.preventDefault();
  event.stopPropagation();
  follow(event);
}

export function explainTerms() {
  document.body.append(tip);
  for (const name of ["pointerover", "pointerdown", "focusin"]) window.addEventListener(name, follow, true);
  window.addEventListener("click", keepToItself, true);
  window.addEventListener("scroll", () => explain(null), true);
  window.addEventListener("keydown", ({ key }) => key !== "Enter" && explain(null), true);
}
