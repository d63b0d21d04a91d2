import { schemas } from "../api.js";
import { button } from "../parts/actions.js";
import { askingButton, showSecret } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { blame } from "../parts/faults.js";
import { checklist, field } from "../parts/fields.js";
import { status, time } from "../parts/format.js";
import { page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

export function webhooksPage(visit) {
  const webhooks = visit.gallery.at("webhooks");
  const list = pagedTable({
    load: (paging) => webhooks.get(paging),
    nothing: () => "No webhooks yet. Add one to tell a door controller of each match.",
    columns: {
      Address: (webhook) => webhook.url,
      Events: (webhook) => webhook.event_types?.join(", ") ?? "all",
      Status: (webhook) => status(webhook.health),
      "Last try": ({ last_attempt_at, last_result }) =>
        last_attempt_at && h("span", time(last_attempt_at), `: ${last_result}`),
      Waiting: (webhook) => webhook.pending,
      "": (webhook) =>
        row(
          !webhook.enabled && button("Resume", () => webhooks.at(webhook.id, "resume").post()),
          h(
            "a.button",
            { href: visit.address("deliveries", { webhook: webhook.id }) },
            "Deliveries",
          ),
          askingButton("Delete", () => deletion(webhooks, webhook)),
        ),
    },
  });
  const actions = askingButton("New webhook", () => creation(webhooks), "primary");
  const lead = "This gallery's events, signed and posted to your own systems.";
  return page({ title: "Webhooks", lead, actions }, h("div.card", list));
}

async function creation(webhooks) {
  const types = (await schemas()).NewWebhook.properties.event_types.anyOf[0].items.enum;
  const hint = "An address on your own network must be listed in KNUCKLEID_WEBHOOK_ALLOW.";
  return {
    title: "New webhook",
    fields: [
      field("Address", "url", { inputmode: "url", required: true, hint }),
      checklist("Events", "event_types", types, { hint: "With none ticked, all are sent." }),
    ],
    submit: "Create",
    run: (values) => webhooks.post(values).catch(blame("url", "target_not_allowed")),
    after: ({ secret }) => showSecret("The signing secret", secret),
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
