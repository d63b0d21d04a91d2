// Saying beside a field what is wrong with it, whether the browser or the service found that.

import { Problem } from "../api.js";
import { h } from "./dom.js";

export function fault(name, advice) {
  return new Problem({ fields: { [name]: advice } });
}

/** For a `catch`: an error of this code is the fault of that field. */
export function blame(name, code) {
  return (error) => Promise.reject(error.code === code ? fault(name, error.message) : error);
}

export function requireValid(form) {
  const invalid = [...form.elements].find((each) => each.willValidate && !each.validity.valid);
  if (invalid) throw fault(invalid.closest("[name]").name, adviceFor(invalid));
}

export function clearFaults(form) {
  for (const each of form.querySelectorAll(".fault")) each.remove();
  for (const each of form.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
}

/** Returns the controls at fault. With none, the error is not one of this form's fields. */
export function showFaults(form, error) {
  return faultsOf(form, error).map(([control, advice]) => {
    control.setAttribute("aria-invalid", "true");
    control.closest(".field").append(h("small.fault", { role: "alert" }, inLabels(form, advice)));
    return control.querySelector("input") ?? control;
  });
}

function faultsOf(form, { fields, code, message }) {
  // The service's checks across fields name them in a sentence, as "valid_from must be before".
  const named = fields ?? (code === "invalid_request" ? { "": message } : {});
  return Object.entries(named)
    .map(([path, advice]) => [
      path.replace(/^enrol\./, "").split(".")[0] || advice.match(/\b[a-z]+_\w+/)?.[0],
      advice,
    ])
    .map(([name, advice]) => [name && form.elements.namedItem(name), advice])
    .filter(([control]) => control?.closest?.(".field"));
}

function inLabels(form, advice) {
  return advice.replaceAll(/\b[a-z]+_\w+/g, (name) => {
    const label = form.elements.namedItem(name)?.closest(".field").querySelector("legend, span");
    return label ? `“${label.textContent}”` : name;
  });
}

function adviceFor({ validity, type, title, validationMessage }) {
  if (validity.badInput) return `Finish this ${type}, or clear it.`;
  if (validity.valueMissing) return "Fill this in.";
  return (validity.patternMismatch && title) || validationMessage;
}
