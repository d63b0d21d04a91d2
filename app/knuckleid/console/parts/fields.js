// Labelled inputs, and their values as the API takes them. An empty one is null.

import { h } from "./dom.js";

export function field(label, name, { hint, ...attributes } = {}) {
  return labelled(label, h("input", { name, spellcheck: "false", ...attributes }), hint);
}

export function idField(label, name, options) {
  return field(label, name, { maxlength: 128, autocapitalize: "off", ...options });
}

export function timeField(label, name, moment, hint) {
  const value = moment && inLocalTime(new Date(moment));
  return field(label, name, { type: "datetime-local", max: "9998-12-31T00:00", value, hint });
}

export function textField(label, name, { hint, value, ...attributes }) {
  return labelled(label, h("textarea", { name, rows: 4, ...attributes }, value), hint);
}

/** An option is a value, or a value and its text. */
export function choice(label, name, options, { hint, value, ...attributes } = {}) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  const option = ([own, text]) =>
    h("option", { value: own, selected: String(own) === value }, text);
  return labelled(label, h("select", { name, ...attributes }, pairs.map(option)), hint);
}

export function checkbox(label, name, attributes) {
  return h("label.check", h("input", { type: "checkbox", name, ...attributes }), label);
}

/** Its value is the list of those ticked. */
export function checklist(label, name, values, { hint, ticked = [] }) {
  const boxes = values.map((value) =>
    checkbox(value, name, { value, checked: ticked.includes(value) }),
  );
  return h("fieldset", h("legend", label), h("div.checklist", boxes), h("small.hint", hint));
}

export function valuesOf(form) {
  const controls = [...form.elements].filter(({ name }) => name);
  return Object.fromEntries(controls.map((control) => [control.name, valueOf(control)]));
}

/** Sending only these cannot undo another operator's change, or round a time. */
export function changedOnly(before, after) {
  return Object.fromEntries(
    Object.entries(after).filter(([name, value]) => value !== before[name]),
  );
}

function valueOf(control) {
  if (control.type === "checkbox") {
    if (!control.hasAttribute("value")) return control.checked;
    const ticked = new FormData(control.form).getAll(control.name);
    return ticked.length ? ticked : null;
  }
  const text = control.value.trim();
  if (!text) return null;
  if (control.type === "datetime-local") return new Date(text).toISOString();
  return control.type === "number" ? Number(text) : text;
}

function labelled(label, control, hint) {
  if (hint) control.setAttribute("aria-description", hint);
  return h("div.field", h("label", h("span", label), control), hint && h("small.hint", hint));
}

function inLocalTime(date) {
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, "2030-01-31T09:00".length);
}
