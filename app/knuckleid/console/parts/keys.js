// Listing, making and revoking keys, for the page of keys and for that of a door.

import { askingButton, showSecret } from "./dialogs.js";
import { status, time } from "./format.js";
import { badge, row } from "./layout.js";
import { timeField } from "./times.js";

export function keyColumns(visit) {
  return {
    Status: (key) => row(status(key.status), key.id === visit.caller.id && badge("signed in")),
    Made: (key) => time(key.created_at),
    Expires: (key) => time(key.expires_at) ?? "never",
    "": (key) => !key.revoked_at && askingButton("Revoke", () => revocation(visit, key)),
  };
}

/** `complete` makes the new key's values from those of the `fields`. */
export function keyCreation(visit, { fields, complete, ...options }) {
  return {
    ...options,
    fields: [fields, timeField("Expires (optional)", "expires_at", null, { closes: true })],
    submit: "Create",
    run: (values) => visit.api.at("keys").post(complete(values)),
    after: ({ key }) => showSecret("The new key", key),
  };
}

async function revocation(visit, { id, name }) {
  const keys = visit.api.at("keys");
  const isLast = (await keys.all()).some((key) => key.id === id && key.last_admin);
  const sentences = [
    isLast &&
      "This is the last admin key for all galleries. Without it, only the command line on the service's machine can make another.",
    id === visit.caller.id && "You are signed in with this key.",
    "It stops working at once, and for good.",
  ];
  return {
    title: `Revoke ${name}?`,
    text: sentences.filter(Boolean).join(" "),
    submit: isLast ? "Revoke the last admin key" : "Revoke key",
    look: "danger",
    run: () => keys.at(id).delete(),
  };
}
