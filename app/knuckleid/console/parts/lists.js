// Lists of the API, a page at a time, so that a large gallery costs no more than a small one.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";
import { empty, failure } from "./notices.js";

const ROWS = 25;

export class PagedList {
  #options;
  #cursors = [null]; // of each page up to the one shown
  #next = null;
  #latest;
  #body = h("div");
  #number = h("span.hint");
  #back = button("Previous", () => this.#show(this.#cursors.slice(0, -1)));
  #forward = button("Next", () => this.#show([...this.#cursors, this.#next]));
  #pager = h("div.pager", { hidden: true }, this.#back, this.#number, this.#forward);
  element = h("div.stack", this.#body, this.#pager);

  /** `load` fetches a page, `render` shows its items, and `nothing` says why there are none. */
  constructor(options) {
    this.#options = options;
    this.restart();
  }

  restart() {
    return this.#show([null]);
  }

  refresh() {
    return this.#show(this.#cursors);
  }

  async #show(cursors) {
    const { load, limit = ROWS } = this.#options;
    const request = load({ cursor: cursors.at(-1), limit });
    this.#latest = request; // a slow answer must not replace that of a later search
    try {
      const page = await request;
      if (request === this.#latest) await this.#present(cursors, page);
    } catch (error) {
      if (request === this.#latest)
        fill(
          this.#body,
          failure(error, () => this.#show(cursors)),
        );
    }
  }

  async #present(cursors, { items, next_cursor }) {
    const { render, nothing } = this.#options;
    const isFirst = cursors.length === 1;
    if (!items.length && !isFirst) return this.#show(cursors.slice(0, -1));
    this.#cursors = cursors;
    this.#next = next_cursor;
    fill(this.#body, items.length ? render(items) : empty(nothing()));
    fill(this.#number, `Page ${cursors.length}`);
    this.#back.disabled = isFirst;
    this.#forward.disabled = !next_cursor;
    this.#pager.hidden = isFirst && !next_cursor;
  }
}

export function pagedTable({ columns, ...options }) {
  return new PagedList({ ...options, render: (items) => table(columns, items) });
}

/** `columns` maps each heading to a function from an item to its cell. "" heads the buttons. */
export function table(columns, items) {
  const entries = Object.entries(columns);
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
