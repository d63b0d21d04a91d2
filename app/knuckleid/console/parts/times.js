// Fields for days, times and time zones. A day without a time means that whole day.

import { h } from "./dom.js";
import { fault } from "./faults.js";
import { choice, compound } from "./fields.js";

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const DAY_MS = 86_400_000;

/**
 * A day and perhaps a time, in the form's `time_zone` if it has one; `zone` is that at the start.
 * Without a time it is the day's beginning or, if the field `closes` a span, its end.
 */
export function timeField(label, name, moment, { hint, closes, zone } = {}) {
  const [day, time] = moment ? partsOf(Date.parse(moment), zone, closes) : [];
  const bounds = { min: "1900-01-01", max: "9998-12-30" };
  const dayInput = h("input", {
    type: "date",
    value: day,
    "aria-label": `${label}: day`,
    ...bounds,
  });
  const timeInput = h("input", { type: "time", value: time, "aria-label": `${label}: time` });
  const read = () => {
    if (!dayInput.value && timeInput.value) throw fault(name, "Add the day, or clear the time.");
    if (!dayInput.value) return null;
    const wall =
      dayInput.valueAsNumber + (timeInput.value ? timeInput.valueAsNumber : closes ? DAY_MS : 0);
    return new Date(instantOf(wall, element.form.elements.time_zone?.value)).toISOString();
  };
  const element = compound(label, name, { read, hint }, h("div.moment", dayInput, timeInput));
  /** Sets the field to a whole day, counted from today. */
  element.setDay = (days) => {
    const today = wallOf(Date.now(), element.form.elements.time_zone?.value);
    dayInput.valueAsNumber = today + days * DAY_MS;
    timeInput.value = "";
    dayInput.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return element;
}

/** `none` is the text of an option that leaves the zone open. */
export function zoneField(value, { none, ...options } = {}) {
  const zones = new Set([value, OWN_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  const all = [none && ["", none], ...zones].filter(Boolean);
  return choice("Time zone", "time_zone", all, { value, ...options });
}

function partsOf(instant, zone, closes) {
  const wall = wallOf(instant, zone);
  const text = (ms) => new Date(ms).toISOString().slice(0, "2030-01-31T09:00".length).split("T");
  return wall % DAY_MS ? text(wall) : [text(closes ? wall - DAY_MS : wall)[0]];
}

/** What the clocks of a zone show at an instant, as the milliseconds of that time in UTC. */
function wallOf(instant, zone) {
  const format = new Intl.DateTimeFormat("en", {
    timeZone: zone || OWN_ZONE,
    timeZoneName: "longOffset",
  });
  const [, sign = "+", hours = 0, minutes = 0] =
    format.format(instant).match(/([+-])(\d+):(\d+)/) ?? [];
  return instant + Number(`${sign}1`) * (60 * hours + Number(minutes)) * 60_000;
}

/** Of a time that the clocks show twice, the first. One that they skip moves forward with them. */
function instantOf(wall, zone) {
  const guesses = [wall - DAY_MS, wall + DAY_MS].map((near) => wall - (wallOf(near, zone) - near));
  return guesses.find((guess) => wallOf(guess, zone) === wall) ?? guesses[0];
}
