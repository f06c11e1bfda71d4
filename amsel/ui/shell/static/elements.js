export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A component's one element, made on its first call.
export function root(parent, className) {
  return parent.querySelector(`.${className}`) ?? parent.appendChild(element("div", { className }));
}
