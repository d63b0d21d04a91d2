// Questions that need an answer before anything else happens.

import { button, form } from "./actions.js";
import { h } from "./dom.js";
import { changedOnly, valuesOf } from "./fields.js";
import { row } from "./layout.js";

/**
 * A form in a dialog, which stays open while `run` runs and if it fails. `run` gets all values and
 * the changed; `after` gets its result. Each of `ways` is a button that closes the dialog.
 * Resolves to "done", to the way that was taken, or to "" for Escape.
 */
export function ask({ title, text, fields, run = () => {}, after, ways = ["Cancel"], ...options }) {
  const exits = ways.map((way) => button(way, () => dialog.close(way)));
  exits.at(-1).autofocus = !fields; // so that a stray Enter confirms nothing
  const questions = form({
    ...options,
    fields: [text && h("p", text), fields],
    others: exits,
    run: async (values) => {
      const result = await withoutEscape(dialog, () => run(values, changedOnly(before, values)));
      dialog.close("done");
      after?.(result);
    },
  });
  const before = valuesOf(questions);
  const dialog = open(title, questions);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue));
  });
}

/** A further question within an action. Declining it ends the action and leaves its form as is. */
export async function confirm(question) {
  if ((await ask(question)) !== "done") throw new DOMException("Declined.", "AbortError");
}

/** `question` is called at the press, and may read what it must say afresh. */
export function askingButton(label, question, look = "plain") {
  return button(label, async () => ask(await question()), look);
}

export function showSecret(title, secret, words = "Store it now. It is shown only this once.") {
  const shown = h("input.secret", { readonly: true, value: secret, "aria-label": title });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(secret);
    copy.textContent = "Copied";
  });
  const done = button("Done", () => dialog.close(), "primary");
  // Browsers keep the clipboard, like the camera, from pages that are not on localhost or HTTPS.
  const buttons = row(navigator.clipboard && copy, done);
  const dialog = open(title, h("div.stack", h("p", words), shown, buttons));
  shown.select();
}

/** What has been sent cannot be called back, so the dialog must stay until the outcome is known. */
async function withoutEscape(dialog, run) {
  // Preventing `cancel` alone does not hold against a second Escape.
  const hold = (event) =>
    (event.type === "cancel" || event.key === "Escape") && event.preventDefault();
  const holding = new AbortController();
  for (const type of ["cancel", "keydown"]) {
    dialog.addEventListener(type, hold, { signal: holding.signal });
  }
  try {
    return await run();
  } finally {
    holding.abort();
  }
}

function open(title, content) {
  const onclose = () => {
    dialog.remove();
    // The button that opened it may have gone meanwhile.
    if (document.activeElement === document.body) document.querySelector("main").focus();
  };
  const dialog = h("dialog", { "aria-label": title, onclose }, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
