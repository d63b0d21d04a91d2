import { button, filters } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { choice } from "../parts/fields.js";
import { status, time } from "../parts/format.js";
import { page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const STATUSES = [["", "Any"], "delivered", "pending", "expired", "cancelled"];

export async function deliveriesPage(visit) {
  const webhook = visit.gallery.at("webhooks", visit.parameters.webhook);
  const { url } = await webhook.get();
  let wanted = {};
  const list = pagedTable({
    load: (paging) => webhook.at("deliveries").get({ ...wanted, ...paging }),
    nothing: () => (wanted.status ? "No delivery has this status." : "Nothing has been sent yet."),
    columns: {
      Event: (delivery) => `${delivery.event_type} (${delivery.event_id})`,
      Status: (delivery) => status(delivery.status),
      Attempts: (delivery) => delivery.attempts,
      "Last attempt": (delivery) => time(delivery.last_attempt_at),
      Result: (delivery) => delivery.last_result,
      "Next attempt": (delivery) => time(delivery.next_attempt_at),
    },
  });
  const narrow = filters(choice("Status", "status", STATUSES), (values) => {
    wanted = values;
    list.restart();
  });
  const actions = button("Refresh", () => list.restart());
  return page(
    { title: "Deliveries", lead: url, actions },
    h("div.card.stack", narrow, list.element),
  );
}
