import { askingButton, showSecret } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { checklist, choice, field, timeField } from "../parts/fields.js";
import { isPast, time } from "../parts/format.js";
import { badge, page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const ROLES = [
  ["door", "door: identifies and verifies"],
  ["enroller", "enroller: also manages subjects"],
  ["admin", "admin: does everything"],
];

export function keysPage(visit) {
  const keys = visit.api.at("keys");
  const refresh = () => list.refresh();
  const list = pagedTable({
    load: (paging) => keys.get(paging),
    nothing: () => "There is no key.",
    columns: {
      Name: (key) => key.name,
      Role: (key) => key.role,
      Galleries: (key) => key.galleries?.join(", ") ?? "all",
      Status: (key) => statusOf(visit, key),
      Expires: (key) => time(key.expires_at) ?? "never",
      "": (key) =>
        !key.revoked_at && askingButton("Revoke", () => revocation(visit, keys, key), refresh),
    },
  });
  const actions = askingButton("New key", () => creation(visit, keys), refresh, "primary");
  const lead =
    "Give each door and each person a key of their own, with the least role that will do.";
  return page({ title: "Keys", lead, actions }, h("div.card", list.element));
}

function statusOf(visit, key) {
  if (key.revoked_at) return badge("revoked", "bad");
  if (isPast(key.expires_at)) return badge("expired", "bad");
  return badge(key.id === visit.caller.id ? "signed in" : "valid", "good");
}

function creation(visit, keys) {
  const hint = "With none ticked, an admin key gets all galleries, and any other gets default.";
  return {
    title: "New key",
    fields: [
      field("Name", "name", {
        required: true,
        maxlength: 200,
        hint: "The log shows it, such as front-door.",
      }),
      choice("Role", "role", ROLES),
      checklist("Galleries", "galleries", visit.galleryNames, {
        hint,
        ticked: [visit.galleryName],
      }),
      timeField("Expires (optional)", "expires_at"),
    ],
    submit: "Create",
    run: async (values) => showSecret("The new key", (await keys.post(values)).key),
  };
}

function revocation(visit, keys, { id, name }) {
  const isOwn = id === visit.caller.id;
  return {
    title: `Revoke ${name}?`,
    text: `${isOwn ? "You are signed in with this key. " : ""}It stops working at once, and for good.`,
    submit: "Revoke key",
    look: "danger",
    run: () => keys.at(id).delete(),
  };
}
