// Values of the API, for people to read.

import { h } from "./dom.js";
import { badge } from "./layout.js";

const TONES = {
  good: ["succeeded", "delivered", "complete", "enrolled", "valid", "ok", "online", "created"],
  warn: ["queued", "running", "pending", "not_enrolled", "not_yet_valid", "awaits_photos"],
  bad: [
    ...["failed", "expired", "suspended", "no_consent", "locked", "revoked", "refused"],
    ...["failing", "disabled", "faulty", "offline"],
  ],
};

/** Why a decision is no match. */
export const REFUSALS = {
  below_threshold: "No enrolled hand is alike enough.",
  ambiguous: "Two subjects are too alike to tell apart.",
  unknown_subject: "There is no such subject.",
  unknown_card: "Nobody holds that card.",
  suspended: "The hand is known, but its subject is suspended.",
  not_yet_valid: "The hand is known, but its subject is not valid yet.",
  expired: "The hand is known, but its subject's validity has ended.",
  no_consent: "The hand is known, but its subject's consent is missing or withdrawn.",
  replay: "This very image was seen before. Take a new one.",
  not_in_group: "The door has no rule for any of the subject's groups.",
  outside_hours: "The door does not admit the subject's groups at this hour.",
  not_live: "The hand is known, but did not move as it was asked to. It may be a picture.",
  locked: "The subject is locked out after failed attempts.",
};

/** In the browser's zone, unless another is given. */
export function time(moment, timeZone) {
  const style = { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23", timeZone };
  return moment && h("time", { datetime: moment }, new Date(moment).toLocaleString([], style));
}

export function isPast(moment) {
  return moment != null && new Date(moment) <= new Date();
}

export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

export function knucklesText(knuckles) {
  const [{ hand }] = knuckles;
  return `${count(knuckles.length, "knuckle")}${hand ? ` of a ${hand} hand` : ""}`;
}

export function percent(share) {
  return share == null ? null : `${(100 * share).toFixed(1)}%`;
}

export function words(code) {
  return code?.replaceAll(/[._]/g, " ");
}

export function liveness(live) {
  return live ? "live hand" : "not shown to be live";
}

/** A state that the service names, of a subject, key, door, training or the like. */
export function status(code) {
  return badge(
    words(code),
    Object.keys(TONES).find((tone) => TONES[tone].includes(code)),
  );
}

/** Old and new values by field, as an event or an import gives them. */
export function changesText(changes) {
  const change = ([name, both]) => `${words(name)}: ${plain(both.old)} → ${plain(both.new)}`;
  return Object.entries(changes).map(change).join(" · ");
}

/** Any value of JSON, on one line. */
export function plain(value) {
  if (value == null) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(plain).join(", ") || "empty";
  if (typeof value !== "object") return String(value);
  const given = Object.entries(value).filter(([, each]) => each != null);
  return `(${given.map(([name, each]) => `${words(name)} ${plain(each)}`).join("; ")})`;
}
