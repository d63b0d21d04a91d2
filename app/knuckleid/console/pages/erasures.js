import { h } from "../parts/dom.js";
import { status, time, words } from "../parts/format.js";
import { page } from "../parts/layout.js";
import { pagedTable } from "../parts/lists.js";

const POLL_MS = 2000;

export function erasuresPage(visit) {
  let isPending = false;
  const list = pagedTable({
    load: async (paging) => {
      const found = await visit.gallery.at("erasures").get(paging);
      isPending = found.items.some((erasure) => !erasure.completed_at);
      return found;
    },
    nothing: () => "Nobody has been erased.",
    columns: {
      Erasure: (erasure) => erasure.id,
      Status: (erasure) => status(erasure.status),
      Cause: (erasure) => words(erasure.cause),
      Requested: (erasure) => time(erasure.requested_at),
      Completed: (erasure) => time(erasure.completed_at),
    },
  });
  visit.repeat(async () => {
    if (isPending) await list.refresh();
    return POLL_MS;
  });
  const lead =
    "An erased subject stops matching at once. The erasure is complete when the database is " +
    "scrubbed and no model that saw the person is left.";
  return page({ title: "Erasures", lead }, h("div.card", list.element));
}
