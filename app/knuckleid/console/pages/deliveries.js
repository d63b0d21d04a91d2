import { choice, hidden } from "../parts/fields.js";
import { status, time } from "../parts/format.js";
import { page } from "../parts/layout.js";
import { searchableTable } from "../parts/lists.js";

const STATUSES = [["", "Any"], "delivered", "pending", "expired", "cancelled"];

export async function deliveriesPage(visit) {
  const id = visit.parameters.webhook;
  const webhook = visit.gallery.at("webhooks", id);
  const { url } = await webhook.get();
  const list = searchableTable(visit, {
    fields: [
      choice("Status", "status", STATUSES, { value: visit.parameters.status }),
      hidden("webhook", id),
    ],
    load: (paging) => webhook.at("deliveries").get({ status: visit.parameters.status, ...paging }),
    nothing: () =>
      visit.parameters.status ? "No delivery has this status." : "Nothing has been sent yet.",
    columns: {
      Event: (delivery) => `${delivery.event_type} (${delivery.event_id})`,
      Status: (delivery) => status(delivery.status),
      Attempts: (delivery) => delivery.attempts,
      "Last attempt": (delivery) => time(delivery.last_attempt_at),
      Result: (delivery) => delivery.last_result,
      "Next attempt": (delivery) => time(delivery.next_attempt_at),
    },
  });
  return page({ title: "Deliveries", lead: url }, list);
}
