// Buttons and forms that call the API: one call at a time, and a failure is always shown.

import { fill, h } from "./dom.js";
import { clearFaults, requireValid, showFaults } from "./faults.js";
import { valuesOf } from "./fields.js";
import { refreshIfOutdated } from "./fresh.js";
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

/**
 * `run` gets the fields' values by name. Meanwhile the fields are locked, and so are the `others`,
 * which are buttons beside the one that submits. The form's `submitWith` takes another `run`.
 */
export function form({ fields, submit, run, look = "primary", others }) {
  const problem = h("div");
  const submitter = h(`button.${look}`, submit);
  const lockable = [h("fieldset.stack", fields), h("fieldset.row", others)];
  const lock = (isLocked) => lockable.forEach((each) => (each.disabled = isLocked));
  const attempt = async (action) => {
    fill(problem);
    const values = checkedValuesOf(element);
    if (action === run) submitter.focus(); // a locked field would lose it
    lock(true);
    await (async () => action(values))().finally(() => lock(false));
  };
  const report = (error) => {
    const [first] = showFaults(element, error);
    if (first) first.focus();
    else fill(problem, failure(error)).scrollIntoView({ block: "nearest" });
  };
  const submitWith = (action) => whileBusy(submitter, () => attempt(action), report);
  const onsubmit = (event) => {
    event.preventDefault();
    submitWith(run);
  };
  const element = h(
    "form.stack",
    { onsubmit, autocomplete: "off", novalidate: true },
    lockable[0],
    problem,
    row(submitter, lockable[1]),
  );
  return Object.assign(element, { submitWith });
}

/**
 * Fields that are applied as they are changed. `apply` gets null while one is at fault. The form's
 * own `apply` does it at once, and returns the values.
 */
export function filters(fields, apply) {
  let timer, applied;
  const now = () => {
    let values = null;
    try {
      values = checkedValuesOf(element);
    } catch (error) {
      showFaults(element, error);
    }
    if (JSON.stringify(values) !== applied) apply(values);
    applied = JSON.stringify(values);
    return values;
  };
  const soon = (event) => {
    if (event.type === "submit") event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(now, event.target.matches("select, [type=checkbox]") ? 0 : TYPING_MS);
  };
  // Half a date fires no `input`, so that is caught when its field is left.
  const onfocusout = (event) => event.target.matches("[type=date], [type=time]") && soon(event);
  const listeners = { oninput: soon, onsubmit: soon, onfocusout };
  const element = h("form.fields", { role: "search", novalidate: true, ...listeners }, fields);
  return Object.assign(element, { apply: now });
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** A double click, or a held key, would also press whatever has taken the first button's place. */
export function ignoreRepeatedPresses() {
  const ignore = (event) => {
    const isRepeated =
      event.type === "click" ? event.detail > 1 : event.key === "Enter" && event.repeat;
    if (!isRepeated || !event.target.closest("button:not(.pager *), .button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["click", "keydown"]) window.addEventListener(type, ignore, { capture: true });
}

function checkedValuesOf(element) {
  clearFaults(element);
  requireValid(element);
  return valuesOf(element);
}

// Not `disabled`, which would throw the keyboard's focus off the button.
async function whileBusy(control, run, report) {
  if (control.hasAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  try {
    await run();
  } catch (error) {
    if (error.name !== "AbortError") report(error);
  }
  await refreshIfOutdated(); // after a failure too: part of it may have been done
  control.removeAttribute("aria-disabled");
}
