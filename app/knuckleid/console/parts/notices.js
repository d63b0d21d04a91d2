// Saying that something worked, failed, or is not there yet.

import { h } from "./dom.js";

const TOAST_MS = { good: 5000, bad: 12000 };

/** `tone` is good, warn, bad or plain. */
export function notice(tone, ...content) {
  return h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, content);
}

export function failure(error, retry) {
  const again = retry && h("button", { type: "button", onclick: () => retry() }, "Try again");
  return notice("bad", h("span", error.message), again);
}

export function empty(...content) {
  return h("div.empty", h("p", content));
}

export function toast(text, tone = "good") {
  const shown = notice(tone, text);
  document.getElementById("toasts").replaceChildren(shown);
  setTimeout(() => shown.remove(), TOAST_MS[tone]);
}
