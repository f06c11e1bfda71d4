// When controls.py puts a new widget in an old one's place, Streamlit shows both until the run ends.

const controlOf = (node) => node?.className?.match?.(/st-key-(\S+)--/)?.[1];

export function hideReplacedWidgets() {
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (controlOf(node) && controlOf(node) === controlOf(node.nextSibling)) node.nextSibling.style.display = "none";
    }
  }).observe(document.body, { childList: true, subtree: true });
}
