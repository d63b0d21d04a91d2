// Questions that need an answer before anything else happens.

import { button, form } from "./actions.js";
import { h } from "./dom.js";
import { changedOnly, valuesOf } from "./fields.js";
import { row } from "./layout.js";

/**
 * A form in a dialog, which stays open if `run` fails. `run` gets all values and the changed.
 * Resolves to whether it ran.
 */
export function ask({ title, text, fields, run = () => {}, ...options }) {
  const cancel = button("Cancel", () => dialog.close());
  cancel.autofocus = !fields; // so that a stray Enter confirms nothing
  const questions = form({
    ...options,
    fields: [text && h("p", text), fields],
    others: cancel,
    run: async (values) => {
      await run(values, changedOnly(before, values));
      dialog.close("done");
    },
  });
  const before = valuesOf(questions);
  const dialog = open(title, questions);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done"));
  });
}

/** A button that asks first, and calls `after` once the deed is done. */
export function askingButton(label, question, after, look = "plain") {
  return button(label, async () => (await ask(question())) && after(), look);
}

export function showSecret(title, secret) {
  const shown = h("input.secret", { readonly: true, value: secret, "aria-label": title });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(secret);
    copy.textContent = "Copied";
  });
  const done = button("Done", () => dialog.close(), "primary");
  const warning = h("p", "Store it now. It is shown only this once.");
  // Browsers keep the clipboard, like the camera, from pages that are not on localhost or HTTPS.
  const dialog = open(
    title,
    h("div.stack", warning, shown, row(navigator.clipboard && copy, done)),
  );
  shown.select();
}

function open(title, content) {
  const onclose = () => dialog.remove();
  const dialog = h("dialog", { "aria-label": title, onclose }, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
