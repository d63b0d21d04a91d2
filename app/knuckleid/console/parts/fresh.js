// Keeping what is on screen true: it is read again after each change, and every few seconds.

import { h, refill } from "./dom.js";
import { failure } from "./notices.js";

const LEAST_REST_MS = 5000;
const REST_FACTOR = 10; // so that a costly list keeps the service busy a tenth of the time at most

let isOutdated = false;

/**
 * An element that shows `render(await load())` for as long as it is in the page, or else why it
 * cannot. It is drawn again only if the data differs. Its `reload` reads the data at once.
 */
export function fresh(load, render) {
  let latest, shown;
  const reload = async () => {
    const request = (latest = (async () => load())());
    const [state, draw] = await request.then(
      (data) => [JSON.stringify(data), () => render(data)],
      (error) => [error.message, () => failure(error, reload)],
    );
    if (request !== latest) return; // a slow answer must not replace that of a later search
    element.removeAttribute("aria-busy");
    if (state !== shown) refill(element, draw());
    shown = state;
  };
  const element = Object.assign(h("div.stack.fresh", { "aria-busy": "true" }), { reload });
  reload();
  return element;
}

export function refresh() {
  isOutdated = false;
  return Promise.all([...document.querySelectorAll(".fresh")].map((each) => each.reload()));
}

export function markOutdated() {
  isOutdated = true;
}

export async function refreshIfOutdated() {
  if (isOutdated) await refresh();
}

export async function keepFresh() {
  // Not behind a dialog, which could then not give the focus back to its button.
  const refreshInView = () => document.hidden || document.querySelector("dialog") || refresh();
  document.addEventListener("visibilitychange", refreshInView);
  window.addEventListener("online", refreshInView);
  for (;;) {
    const began = performance.now();
    await refreshInView();
    const rest = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, Math.min(rest, 12 * LEAST_REST_MS)));
  }
}
