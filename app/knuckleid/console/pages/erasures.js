import { button } from "../parts/actions.js";
import { h } from "../parts/dom.js";
import { status, time, words } from "../parts/format.js";
import { page, row } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

export function erasuresPage(visit) {
  const list = pagedTable({
    load: (paging) => visit.gallery.at("erasures").get(paging),
    nothing: () => "Nobody has been erased.",
    columns: {
      Erasure: (erasure) => erasure.id,
      Status: (erasure) => status(erasure.status),
      Cause: (erasure) => words(erasure.cause),
      Requested: (erasure) => time(erasure.requested_at),
      Completed: (erasure) => time(erasure.completed_at) ?? awaited(visit, erasure),
    },
  });
  const lead =
    "An erased subject stops matching at once. The erasure is complete when the database is " +
    "scrubbed and no model that saw the person is left.";
  return page({ title: "Erasures", lead }, h("div.card", list));
}

function awaited(visit, { waiting_for, next_training_at }) {
  if (waiting_for !== "training") return "Waits for the background worker.";
  if (!next_training_at) return "Waits for a training.";
  return row(
    h(
      "span",
      "Stalled: its training was cancelled or failed. The next is at ",
      time(next_training_at),
    ),
    button("Train now", () => visit.gallery.at("trainings").post()),
  );
}
