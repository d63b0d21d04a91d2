// Values of the API, for people to read.

import { h } from "./dom.js";
import { badge } from "./layout.js";

const TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
  hourCycle: "h23",
});
const TONES = {
  succeeded: "good",
  delivered: "good",
  complete: "good",
  queued: "warn",
  running: "warn",
  pending: "warn",
  failed: "bad",
  expired: "bad",
};

export function time(moment) {
  return moment && h("time", { datetime: moment }, TIME.format(new Date(moment)));
}

export function isPast(moment) {
  return moment != null && new Date(moment) <= new Date();
}

export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

export function percent(share) {
  return share == null ? null : `${(100 * share).toFixed(1)}%`;
}

export function words(code) {
  return code?.replaceAll(/[._]/g, " ");
}

/** Of a training, a delivery or an erasure. */
export function status(code) {
  return badge(code, TONES[code]);
}

/** What keeps a subject from matching, as badges. */
export function standing({ suspended, valid_from, valid_until, consent, samples }) {
  const obstacles = [
    suspended && badge("suspended", "bad"),
    consent?.withdrawn_at && badge("consent withdrawn", "bad"),
    isPast(valid_until) && badge("expired", "bad"),
    valid_from && !isPast(valid_from) && badge("not yet valid", "warn"),
    !samples && badge("no samples", "warn"),
  ].filter(Boolean);
  return h("span.row", obstacles.length ? obstacles : badge("enrolled", "good"));
}
