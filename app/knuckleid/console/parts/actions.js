// Buttons and forms that call the API: one call at a time, and a failure is always shown.

import { fill, h } from "./dom.js";
import { valuesOf } from "./fields.js";
import { row } from "./layout.js";
import { failure, toast } from "./notices.js";

const TYPING_MS = 250;
const SAVING_MS = 60_000; // the browser may first ask where to save a download

/** `look` is plain, primary, danger or link. */
export function button(label, run, look = "plain") {
  const onclick = ({ currentTarget }) =>
    whileBusy(currentTarget, run, (error) => toast(error.message, "bad"));
  return h(`button.${look}`, { type: "button", onclick }, label);
}

/** `run` gets the fields' values by name. `others` are buttons beside the one that submits. */
export function form({ fields, submit, run, look = "primary", others }) {
  const problem = h("div");
  const submitter = h(`button.${look}`, submit);
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(
      submitter,
      () => run(valuesOf(event.target)),
      (error) => fill(problem, failure(error)),
    );
  };
  return h(
    "form.stack",
    { onsubmit, autocomplete: "off" },
    fields,
    problem,
    row(submitter, others),
  );
}

/** Fields that narrow a list as they are changed. */
export function filters(fields, apply) {
  let timer;
  const soon = (event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(() => apply(valuesOf(element)), TYPING_MS);
  };
  const element = h("form.fields", { role: "search", oninput: soon, onsubmit: soon }, fields);
  return element;
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

// Not `disabled`, which would throw the keyboard's focus off the button.
async function whileBusy(control, run, report) {
  if (control.hasAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  try {
    await run();
  } catch (error) {
    if (error.name !== "AbortError") report(error);
  } finally {
    control.removeAttribute("aria-disabled");
  }
}
