// Making elements. Children that are not nodes become text, so nothing is ever parsed as markup.

/** `h("p.hint", { id: "a" }, "Text")`. Attributes are optional; `onclick` and the like listen. */
export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/** Replaces the children. Arrays are flattened; null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function builder(namespace) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    if (classes.length) element.classList.add(...classes);
    for (const [name, value] of Object.entries(attributes)) {
      if (value == null || value === false) continue;
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value === true ? "" : value);
    }
    return fill(element, children);
  };
}

/** Like `fill`, but the focus stays in its place, or as near to it as the new children allow. */
export function refill(element, ...children) {
  const places = [];
  let node = document.activeElement;
  for (; node !== element && element.contains(node); node = node.parentElement) {
    places.unshift([...node.parentElement.children].indexOf(node));
  }
  fill(element, children);
  if (node !== element) return;
  for (const place of places) node = node.children[place] ?? node;
  if (node.disabled) node = node.parentElement;
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}
