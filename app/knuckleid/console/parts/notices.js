// Saying that something worked, failed, or is not there yet.

import { fill, h } from "./dom.js";

const TOAST_MS = { good: 5000, warn: 12000, bad: 12000 };

/** `tone` is good, warn, bad or plain. */
export function notice(tone, ...content) {
  return h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, content);
}

export function failure(error, retry) {
  const again = retry && h("button", { type: "button", onclick: () => retry() }, "Try again");
  return notice("bad", h("span", error.message), error.retryAt && countdown(error.retryAt), again);
}

/** The wait until a time, which runs down for as long as it is in the page. */
export function countdown(until) {
  const element = h("span", { role: "timer", "aria-live": "off" });
  const tick = () => {
    const seconds = Math.ceil((new Date(until) - Date.now()) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    fill(element, seconds > 0 ? `Try again in ${clock}.` : "The wait is over.");
    if (seconds > 0) setTimeout(() => element.isConnected && tick(), 500);
  };
  tick();
  return element;
}

export function empty(...content) {
  return h("div.empty", h("p", content));
}

export function toast(text, tone = "good") {
  const shown = notice(tone, text);
  document.getElementById("toasts").replaceChildren(shown);
  setTimeout(() => shown.remove(), TOAST_MS[tone]);
}
