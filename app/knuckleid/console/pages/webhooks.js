import { eventTypes } from "../api.js";
import { askingButton, showSecret } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { checklist, field } from "../parts/fields.js";
import { badge, page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

export async function webhooksPage(visit) {
  const webhooks = visit.gallery.at("webhooks");
  const refresh = () => list.refresh();
  const list = pagedTable({
    load: (paging) => webhooks.get(paging),
    nothing: () => "No webhooks yet. Add one to tell a door controller of each match.",
    columns: {
      Address: (webhook) => webhook.url,
      Events: (webhook) => webhook.event_types?.join(", ") ?? "all",
      Status: (webhook) =>
        webhook.enabled ? badge("enabled", "good") : badge("ended by the receiver", "bad"),
      "": (webhook) =>
        row(
          h(
            "a.button",
            { href: visit.address("deliveries", { webhook: webhook.id }) },
            "Deliveries",
          ),
          askingButton("Delete", () => deletion(webhooks, webhook), refresh),
        ),
    },
  });
  const types = await eventTypes();
  const actions = askingButton("New webhook", () => creation(webhooks, types), refresh, "primary");
  const lead = "This gallery's events, signed and posted to your own systems.";
  return page({ title: "Webhooks", lead, actions }, h("div.card", list.element));
}

function creation(webhooks, types) {
  const hint = "An address on your own network must be listed in KNUCKLEID_WEBHOOK_ALLOW.";
  return {
    title: "New webhook",
    fields: [
      field("Address", "url", { type: "url", required: true, hint }),
      checklist("Events", "event_types", types, { hint: "With none ticked, all are sent." }),
    ],
    submit: "Create",
    run: async (values) => showSecret("The signing secret", (await webhooks.post(values)).secret),
  };
}

function deletion(webhooks, { id, url }) {
  return {
    title: "Delete this webhook?",
    text: `Nothing more is sent to ${url}, and its delivery log goes too.`,
    submit: "Delete webhook",
    look: "danger",
    run: () => webhooks.at(id).delete(),
  };
}
