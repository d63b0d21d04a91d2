// Labelled inputs, and their values as the API takes them. An empty one is null.

import { h } from "./dom.js";

export function field(label, name, { hint, ...attributes } = {}) {
  return labelled(label, h("input", { name, spellcheck: "false", ...attributes }), hint);
}

/** For what becomes a part of a path: a subject's id, or a card. */
export function idField(label, name, options) {
  const rule = {
    pattern: "[^\\/]*[^\\/. ][^\\/]*",
    title: "Leave out slashes, and do not use dots alone.",
  };
  return field(label, name, { maxlength: 128, autocapitalize: "off", ...rule, ...options });
}

/** Its value is the list of what is typed between commas. */
export function listField(label, name, items, hint) {
  const element = field(label, name, { value: items.join(", "), autocapitalize: "off", hint });
  const input = element.querySelector("input");
  input.read = () => input.value.split(/[,;]/).flatMap((item) => item.trim() || []);
  return element;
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

export function hidden(name, value) {
  return h("input", { type: "hidden", name, value });
}

export function checkbox(label, name, { hint, ...attributes } = {}) {
  const input = h("input", { type: "checkbox", name, "aria-description": hint, ...attributes });
  const box = h("label.check", input, label);
  return hint ? h("div", box, h("small.hint", hint)) : box;
}

/** Its value is the list of those ticked. */
export function checklist(label, name, values, { hint, ticked = [], text = (value) => value }) {
  const boxes = h(
    "div.checklist",
    values.map((value) => checkbox(text(value), null, { value, checked: ticked.includes(value) })),
  );
  const read = () => {
    const chosen = [...boxes.querySelectorAll(":checked")].map(({ value }) => value);
    return chosen.length ? chosen : null;
  };
  return compound(label, name, { read, hint }, boxes);
}

/** Several controls, with no names of their own, whose one value `read` gives. */
export function compound(label, name, { read, hint }, ...controls) {
  const parts = [h("legend", label), controls, hint && h("small.hint", hint)];
  return Object.assign(h("fieldset.field", { name }, parts), { read });
}

export function valuesOf(form) {
  const controls = [...form.elements].filter(({ name }) => name);
  return Object.fromEntries(controls.map((control) => [control.name, valueOf(control)]));
}

/** Sending only these cannot undo another operator's change, or round a time. */
export function changedOnly(before, after) {
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]);
  return Object.fromEntries(Object.entries(after).filter(differs));
}

function valueOf(control) {
  if (control.read) return control.read();
  if (control.type === "checkbox") return control.checked;
  const text = control.value.trim();
  if (!text) return null;
  return control.type === "number" ? Number(text) : text;
}

function labelled(label, control, hint) {
  if (hint) control.setAttribute("aria-description", hint);
  return h("div.field", h("label", h("span", label), control), hint && h("small.hint", hint));
}
