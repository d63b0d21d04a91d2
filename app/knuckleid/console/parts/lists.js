// Lists of the API, a page at a time, so that a large gallery costs no more than a small one.

import { button, filters } from "./actions.js";
import { h } from "./dom.js";
import { fresh } from "./fresh.js";
import { empty } from "./notices.js";

const ROWS = 25;

/**
 * `load` fetches a page, `render` shows its items, and `nothing` says why there are none.
 * `cursors` are those of each page up to the one to show; `onTurn` gets them when they change.
 */
export function pagedList({ load, render, nothing, limit = ROWS, cursors = [null], onTurn }) {
  const read = async () => {
    const asked = cursors;
    const page = await load({ cursor: asked.at(-1), limit });
    if (page.items.length || asked.length === 1 || asked !== cursors) return { ...page, asked };
    cursors = asked.slice(0, -1); // the page's last item has gone
    return read();
  };
  const turn = (to) => {
    cursors = to;
    onTurn?.(to);
    element.setAttribute("aria-busy", "true");
    return element.reload();
  };
  const step = (label, to) =>
    Object.assign(
      button(label, () => turn(to)),
      { disabled: !to },
    );
  const element = fresh(read, ({ items, next_cursor, asked }) => [
    h("div", items.length ? render(items) : empty(nothing())),
    (asked.length > 1 || next_cursor) &&
      h(
        "div.pager",
        step("Previous", asked.length > 1 && asked.slice(0, -1)),
        h("span.hint", `Page ${asked.length}`),
        step("Next", next_cursor && [...asked, next_cursor]),
      ),
  ]);
  return Object.assign(element, { restart: () => turn([null]) });
}

export function pagedTable({ columns, ...options }) {
  return pagedList({ ...options, render: (items) => table(columns, items) });
}

/** A page of a list that is here whole, as the API would give it. */
export function pageOf(all, { cursor, limit }) {
  const end = (cursor ?? 0) + limit;
  return { items: all.slice(cursor ?? 0, end), next_cursor: end < all.length ? end : null };
}

/**
 * A table under the `fields` that narrow it. Their values are the visit's parameters, and they
 * and the page are kept in the browser's history, so that Back and Reload return to them.
 */
export function searchableTable(visit, { fields, load, ...options }) {
  const list = pagedTable({
    ...options,
    // With the parameters, so that it is drawn again if only they differ, as a time zone may.
    load: async (paging) => ({ ...(await load(paging)), parameters: visit.parameters }),
    cursors: history.state?.cursors,
    onTurn: (cursors) => visit.remember(visit.parameters, { cursors }),
  });
  const narrow = filters(fields, (values) => {
    list.hidden = !values;
    if (!values) return;
    visit.remember(values);
    list.restart();
  });
  return Object.assign(h("div.card.stack", narrow, list), { applyFilters: narrow.apply });
}

/** `columns` maps each heading to a function from an item to its cell. "" heads the buttons. */
export function table(columns, items) {
  const entries = Object.entries(columns).filter(([, cell]) => cell);
  const heading = ([name]) => (name ? h("th", { scope: "col" }, name) : h("td"));
  const cells = (item) =>
    entries.map(([name, cell]) => h("td", { "data-label": name }, cell(item)));
  return h(
    "table",
    h("thead", h("tr", entries.map(heading))),
    h(
      "tbody",
      items.map((item) => h("tr", cells(item))),
    ),
  );
}
